//! Compares an agent's words with the register, while the words are at hand.

use super::{Facts, Rules};
use crate::records::check::{CheckText, Cited, Findings, ParsedCheck};

impl Rules {
    pub fn findings(&self, asked: &ParsedCheck, texts: &CheckText, facts: &Facts) -> Findings {
        let action = &texts.action;
        let worded_otherwise = |(index, (cited, quoted)): (usize, (&Cited, &Option<String>))| {
            let claim = &facts.claim(&cited.key)?.claim;
            let next = claim.next.as_ref().filter(|next| next.announced && Some(next.from) <= cited.at);
            let differs = !self.wording_matches(quoted.as_deref()?, next.map_or(&claim.value, |next| &next.value));
            differs.then_some(index)
        };
        let cited_subject = |named: &Option<String>| {
            let named = named.as_deref()?.trim();
            let subjects = facts
                .claims
                .iter()
                .chain(&facts.found)
                .filter_map(|(_, resolved)| resolved.as_ref()?.claim.subject.as_ref());
            subjects
                .filter(|subject| subject.eq_ignore_ascii_case(named))
                .max_by_key(|subject| ***subject == *named)
                .cloned()
        };
        let held =
            facts.grant.filter(|grant| action.recipient.as_ref().is_some_and(|recipient| grant.is_held_by(recipient)));
        Findings {
            other_wording: asked.citations.iter().zip(&texts.quoted).enumerate().filter_map(worded_otherwise).collect(),
            grant: held.map(|grant| grant.id.clone()),
            focus: cited_subject(&action.focus),
            recommends: cited_subject(&action.recommends),
        }
    }
}
