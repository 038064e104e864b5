//! Works out whether a claim is usable. That is never stored: it is worked out at the moment of asking.

use std::borrow::Cow;
use std::sync::Arc;

use super::Claim;
use crate::types::serde_text::string_enum;
use crate::types::time::Time;

string_enum! {
    /// Derived at the moment of asking. Only `usable` claims may be quoted.
    ClaimState { Usable = "usable", Overdue = "overdue", Unowned = "unowned", Disputed = "disputed", Retired = "retired" }
}

string_enum! {
    Reason {
        Retired = "retired",
        Disputed = "disputed",
        Unowned = "unowned",
        Overdue = "overdue",
        TooOldToCommit = "too_old_to_commit",
    }
}

string_enum! {
    /// What a claim is wanted for, from the least demanding to the most.
    Purpose { Mention = "mention", Commit = "commit", ChangeCart = "change_cart" }
}

/// A claim with the two outside facts that its state depends on.
#[derive(Clone, Debug)]
pub struct ResolvedClaim {
    pub claim: Arc<Claim>,
    pub owner_is_active: bool,
    pub source_read_at: Option<Time>,
}

impl ResolvedClaim {
    /// Returns the claim with the value that it has at this time.
    pub fn at(&self, now: Time) -> Cow<'_, Self> {
        self.claim.at(now).map_or(Cow::Borrowed(self), |claim| Cow::Owned(Self { claim: Arc::new(claim), ..*self }))
    }

    pub fn last_checked_at(&self) -> Option<Time> {
        if self.claim.follows_source { self.source_read_at } else { self.claim.last_checked_at }
    }

    pub fn due_at(&self) -> Option<Time> {
        self.claim.due_after(self.last_checked_at())
    }

    /// Returns what keeps the claim from being mentioned. The rules add what keeps it from being committed to.
    pub fn reasons(&self, now: Time) -> Vec<Reason> {
        [
            (Reason::Retired, !self.claim.is_live()),
            (Reason::Disputed, !self.claim.disputes.is_empty()),
            (Reason::Unowned, !self.owner_is_active),
            (Reason::Overdue, self.due_at().is_none_or(|due| now >= due)),
        ]
        .into_iter()
        .filter_map(|(reason, holds)| holds.then_some(reason))
        .collect()
    }

    pub fn state(&self, now: Time) -> ClaimState {
        ClaimState::given(&self.reasons(now))
    }

    /// Returns a copy to change.
    /// The copy carries its own last check, since the source has not seen what it will become.
    pub fn detached(&self, now: Time) -> Claim {
        Claim { last_checked_at: self.last_checked_at(), follows_source: false, ..(*self.at(now).claim).clone() }
    }
}

impl ClaimState {
    pub fn given(reasons: &[Reason]) -> Self {
        match reasons.first() {
            None => Self::Usable,
            Some(Reason::Retired) => Self::Retired,
            Some(Reason::Disputed) => Self::Disputed,
            Some(Reason::Unowned) => Self::Unowned,
            Some(Reason::Overdue | Reason::TooOldToCommit) => Self::Overdue,
        }
    }
}
