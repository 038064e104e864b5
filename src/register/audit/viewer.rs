//! Decides which checks someone may see, and how much of each.
//! An owner sees the refusals that concern their own claims, and never who the buyer was.

use super::check_query::CheckQuery;
use super::check_record::CheckRecord;
use crate::error::Result;
use crate::register::Register;
use crate::register::claims::queue::acted_for;
use crate::store::Connection;
use crate::store::tables::{claims, records};
use domain::answers::claim::Audience;
use domain::records::people::{Caller, Role};
use domain::types::names::{ClaimKey, Email};
use domain::types::rejection::Rejection;

#[derive(Clone)]
pub enum Viewer {
    Everything(Audience),
    /// The viewer is an owner. The list holds them and everyone whose delegate they are.
    Owners(Vec<Email>),
}

impl CheckRecord {
    /// Gives the claims that the check cited or used, and those that its figures were tied or traced to.
    fn concerned_keys(&self) -> impl Iterator<Item = &ClaimKey> {
        let (answer, figures) = (&self.answer, self.answer.figures.iter());
        let stated = answer.terms.iter().chain(&answer.promises).map(|term| &term.backing);
        let tied = figures.clone().map(|figure| &figure.backing).chain(stated).flat_map(|backing| &backing.about);
        let traced = figures.filter_map(|figure| figure.cause_key.as_ref());
        let refused = answer.refusals.iter().filter_map(|refusal| refusal.key.as_ref());
        answer.claims.iter().map(|claim| &claim.key).chain(tied).chain(traced).chain(refused)
    }

    /// Clears or masks every field in which an agent may have put the buyer's name or address.
    fn forget_the_buyer(&mut self) {
        (self.grant, self.trace_id) = (None, None);
        let Some(action) = &mut self.action else { return };
        (action.conversation, action.grant, action.id, action.customer) = (None, None, None, None);
        action.metadata.clear();
        if action.message.is_some() {
            action.description.clear();
        }
        let recipient = action.recipient.take().unwrap_or_default();
        let texts = action
            .message
            .iter_mut()
            .chain([&mut action.description])
            .chain(&mut self.sent_messages)
            .chain(&mut self.sent_message);
        for text in texts {
            recipient.split(['<', '>']).for_each(|part| mask(text, part.trim_matches([' ', '"'])));
        }
    }
}

/// Hides the name character for character, so that the figures stay where the answer says they are.
fn mask(text: &mut String, name: &str) {
    const SHORTEST: usize = 3;
    let (mut letters, name): (Vec<char>, Vec<char>) = (text.chars().collect(), name.chars().collect());
    if name.len() < SHORTEST {
        return;
    }
    for start in 0..(letters.len() + 1).saturating_sub(name.len()) {
        let (end, is_a_letter) =
            (start + name.len(), |at: usize| letters.get(at).is_some_and(char::is_ascii_alphanumeric));
        let stands_alone = !is_a_letter(start.wrapping_sub(1)) && !is_a_letter(end);
        if stands_alone
            && letters[start..end].iter().zip(&name).all(|(one, other)| one.to_lowercase().eq(other.to_lowercase()))
        {
            letters[start..end].fill('•');
        }
    }
    *text = letters.into_iter().collect();
}

impl Viewer {
    pub fn audience(&self) -> Audience {
        if let Self::Everything(audience) = self { *audience } else { Audience::Staff }
    }

    pub fn is_an_owner(&self) -> bool {
        matches!(self, Self::Owners(_))
    }

    /// Refuses an owner's search by buyer, since the result would tell them who the buyer was.
    pub(super) fn may_ask(&self, query: &CheckQuery) -> Result<(), Rejection> {
        let by_buyer = [&query.recipient, &query.recipient_has, &query.conversation, &query.trace_id, &query.grant];
        if self.is_an_owner() && by_buyer.iter().any(|filter| filter.is_some()) {
            return Err(Rejection::forbidden("An owner may not search by buyer, conversation, trace or grant."));
        }
        Ok(())
    }

    /// Removes the checks that concern none of an owner's claims, and hides the buyer in the others.
    pub(super) async fn narrow(&self, db: &mut Connection, checks: &mut Vec<CheckRecord>) -> Result<()> {
        let Self::Owners(owners) = self else { return Ok(()) };
        let mut keys: Vec<&ClaimKey> = checks.iter().flat_map(CheckRecord::concerned_keys).collect();
        keys.sort_unstable();
        keys.dedup();
        let mut theirs = claims::get(db, &keys, None).await?;
        theirs.retain(|resolved| resolved.claim.owner.as_ref().is_some_and(|owner| owners.contains(owner)));
        let is_theirs = |key: &ClaimKey| theirs.binary_search_by_key(&key, |resolved| &resolved.claim.key).is_ok();
        checks.retain(|check| check.concerned_keys().any(is_theirs));
        checks.iter_mut().for_each(CheckRecord::forget_the_buyer);
        Ok(())
    }
}

impl Register {
    pub(super) async fn viewer(&self, caller: &Caller) -> Result<Viewer> {
        if caller.role != Role::Owner {
            return Ok(Viewer::Everything(Audience::Staff));
        }
        let everyone = records::all(&mut self.db().await?).await?;
        Ok(Viewer::Owners(caller.actor.email().map(|me| acted_for(me, &everyone)).unwrap_or_default()))
    }
}
