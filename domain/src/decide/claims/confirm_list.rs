//! Confirming a list of claims that a person has just looked through.

use super::SeenClaim;
use super::invariants::{finished, may_keep};
use crate::decide::{Command, Context, Decided, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::limits;
use crate::types::rejection::Rejection;

/// Confirms the listed claims, except any that have changed since the person saw them or that they cannot confirm.
pub struct ConfirmList {
    pub claims: Vec<SeenClaim>,
    /// The person was told that the claims with no owner become theirs.
    pub takes_unowned: bool,
}

impl Command for ConfirmList {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(self.claims.iter().map(|seen| &seen.key));
    }

    fn decide(&self, cx: &Context) -> Decided {
        if self.claims.len() > limits::BULK_CONFIRM {
            return Err(Rejection::over_limit("claims", limits::BULK_CONFIRM, "claims"));
        }
        let mut claims = std::collections::BTreeMap::new();
        for seen in &self.claims {
            let Some(resolved) = cx.state.live_claim(&seen.key)? else { continue };
            let mut claim = resolved.detached(cx.now);
            if !resolved.owner_is_active {
                claim.owner = cx.caller.actor.email().filter(|_| self.takes_unowned).cloned();
            }
            let can_be_confirmed = claim.disputes.is_empty() && claim.expires_at.is_none_or(|end| cx.now < end);
            let is_theirs = claim.owner.is_some() && may_keep(cx, claim.owner.as_ref(), &seen.key).is_ok();
            if claim.version == seen.version && can_be_confirmed && is_theirs {
                claim.confirm(&cx.caller.actor, cx.now);
                claims.insert(&seen.key, finished(cx, claim)?);
            }
        }
        let claims: Vec<_> = claims.into_values().collect();
        record_if(!claims.is_empty(), EntryType::ClaimConfirmed, Change { claims, ..Change::default() })
    }
}
