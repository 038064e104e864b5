//! Compares an agent's words with the register, while the words are at hand.

use super::quote;
use crate::domain::ledger::state::State;
use crate::domain::records::check::{CheckText, Cited, Findings, ParsedCheck};

impl Findings {
    pub fn establish(asked: &ParsedCheck, texts: &CheckText, state: &State) -> Self {
        let action = &texts.action;
        let worded_otherwise = |(index, (cited, quoted)): (usize, (&Cited, &Option<String>))| {
            let differs = !quote::wording_matches(quoted.as_deref()?, &state.claims.get(&cited.key)?.value);
            differs.then_some(index)
        };
        let cited_subject = |named: &Option<String>| {
            let named = named.as_deref()?.trim();
            let subjects = asked.keys().into_iter().filter_map(|key| state.claims.get(key)?.subject.as_ref());
            subjects
                .filter(|subject| subject.eq_ignore_ascii_case(named))
                .max_by_key(|subject| ***subject == *named)
                .cloned()
        };
        let grant = action.grant.as_ref().and_then(|id| state.grants.get(id));
        let held = grant.filter(|grant| action.recipient.as_ref().is_some_and(|recipient| grant.is_held_by(recipient)));
        Self {
            other_wording: asked.citations.iter().zip(&texts.quoted).enumerate().filter_map(worded_otherwise).collect(),
            grant: held.map(|grant| grant.id.clone()),
            focus: cited_subject(&action.focus),
            recommends: cited_subject(&action.recommends),
        }
    }
}
