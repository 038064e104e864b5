//! Decides whether a claim is good enough for what it is wanted for.

use super::Rules;
use crate::claim::state::{Purpose, Reason, ResolvedClaim};
use crate::records::snapshot::Snapshot;
use crate::types::interval::Interval;
use crate::types::time::Time;

impl Rules {
    /// Returns when the claim becomes too old for this purpose, if a limit applies.
    /// For a mention, that is the time from which its age must be stated.
    pub(super) fn commit_by(&self, resolved: &ResolvedClaim, purpose: Purpose) -> Option<Time> {
        let for_a_cart =
            (purpose == Purpose::ChangeCart).then_some(Interval::seconds(self.cart_commit_within.as_secs()));
        Some(resolved.claim.commit_within.or(for_a_cart)?.after(resolved.last_checked_at()?))
    }

    pub fn snapshot(&self, resolved: &ResolvedClaim, purpose: Purpose, now: Time) -> Snapshot {
        let resolved = &*resolved.at(now);
        let (claim, mut reasons) = (&resolved.claim, resolved.reasons(now));
        let is_past_limit = self.commit_by(resolved, purpose).is_some_and(|limit| now >= limit);
        reasons.extend((is_past_limit && purpose != Purpose::Mention).then_some(Reason::TooOldToCommit));
        Snapshot {
            key: claim.key.clone(),
            version: claim.version,
            statement: claim.statement.clone(),
            value: claim.value.clone(),
            r#use: claim.r#use,
            conditions: claim.conditions.clone(),
            tags: Vec::new(),
            next: claim.next.clone().filter(|next| next.announced),
            customer: claim.customer.clone(),
            owner: claim.owner.clone(),
            checked_by: claim.checked_by.clone(),
            last_checked_at: resolved.last_checked_at(),
            due_at: resolved.due_at(),
            subject: claim.subject.clone(),
            must_state_age: reasons.is_empty() && is_past_limit,
            reasons,
        }
    }
}
