//! Takes the register back to the present after its clock has been ahead.
//!
//! Nobody knows when the things that are dated in the future really happened. So a claim's last check that is dated
//! in the future does not count, and every other such date becomes the present time.

use crate::claim::Claim;
use crate::claim::state::ResolvedClaim;
use crate::decide::claims::invariants::finished;
use crate::decide::{Command, Context, Decided, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::records::escalation::Escalation;
use crate::records::revisit::Revisit;
use crate::records::source::Source;
use crate::types::names::ClaimKey;
use crate::types::time::{DAY, Time};

/// One part of a reset of the clock. The ledger's part comes first, and is recorded even if it changes no record.
pub enum ResetClock {
    Ledger,
    Claims(Vec<ClaimKey>),
    Escalations(Vec<String>),
    Revisits(Vec<String>),
}

impl Command for ResetClock {
    fn needs(&self, needs: &mut Needs) {
        match self {
            Self::Ledger => {}
            Self::Claims(keys) => needs.claims(keys),
            Self::Escalations(ids) => ids.iter().for_each(|id| _ = needs.escalation(id)),
            Self::Revisits(ids) => ids.iter().for_each(|id| _ = needs.revisit(id)),
        }
    }

    fn resets_clock(&self) -> bool {
        true
    }

    fn decide(&self, cx: &Context) -> Decided {
        let (mut change, now) = (Change::default(), cx.now);
        match self {
            Self::Ledger => {
                change.sources.extend(cx.state.sources.all().filter_map(|source| source_at(source, now)));
                change.sources.sort_by(|one, other| one.name.cmp(&other.name));
            }
            Self::Claims(keys) => {
                for key in keys {
                    if let Some(claim) = cx.state.resolved(key)?.and_then(|resolved| claim_at(&resolved, now)) {
                        change.claims.push(finished(cx, claim)?);
                    }
                }
            }
            Self::Escalations(ids) => {
                for id in ids {
                    let early = cx.state.escalations.get(id)?.filter(|open| open.is_open() && open.opened_at > now);
                    change.escalations.extend(early.map(|open| Escalation { opened_at: now, ..open.clone() }));
                }
            }
            Self::Revisits(ids) => {
                for id in ids {
                    let late =
                        cx.state.revisits.get(id)?.filter(|revisit| revisit.next_due_at > revisit.every.after(now));
                    change.revisits.extend(late.map(|revisit| Revisit { next_due_at: now, ..revisit.clone() }));
                }
            }
        }
        let records = change.claims.len() + change.escalations.len() + change.revisits.len();
        record_if(records > 0 || matches!(self, Self::Ledger), EntryType::ClockReset, change)
    }
}

/// Returns the source with its future dates corrected, or `None` if it needs no correction.
fn source_at(old: &Source, now: Time) -> Option<Source> {
    let mut source = Source { created_at: old.created_at.min(now), ..old.clone() };
    source.last_good_read_at.take_if(|at| *at > now);
    source.last_read.take_if(|read| read.at > now);
    source.lapse_announced &= source.due_at().is_some_and(|due| due <= now);
    (source != *old).then_some(source)
}

/// Returns the claim with its future dates corrected, or `None` if it needs no correction.
pub fn claim_at(resolved: &ResolvedClaim, now: Time) -> Option<Claim> {
    let old = &*resolved.claim;
    let loses_check = loses_its_check(resolved, now);
    let mut claim = if loses_check { resolved.detached(now) } else { old.clone() };
    if old.changed_at > now {
        claim.void_check();
    } else if loses_check {
        // The claim's value is no newer than before, so an import may confirm it with any true date.
        (claim.last_checked_at, claim.checked_by) = (None, None);
    }
    claim.changed_at = claim.changed_at.min(now);
    claim.voided_check = claim.voided_check.min(Some(now));
    claim.retired_at = claim.retired_at.min(Some(now));
    claim.disputes.iter_mut().for_each(|dispute| dispute.at = dispute.at.min(now));
    // A feed's own clock may be a little ahead. A timestamp far ahead would make every later reading count as older.
    claim.source_time = claim.source_time.map(|at| if at > now + DAY { now } else { at });
    claim.announced = claim.announced.min(claim.stage_at(now));
    (claim != *old).then_some(claim)
}

/// Returns whether a reset takes away the claim's last check. A change that is dated in the future takes it away too,
/// because the wrong clock may have chosen the value, as when an import chooses a sale price.
pub fn loses_its_check(resolved: &ResolvedClaim, now: Time) -> bool {
    let was_read = resolved.source_read_at.is_some_and(|at| at <= now);
    resolved.last_checked_at() > Some(now)
        || resolved.claim.changed_at > now
        || (resolved.claim.follows_source && !was_read)
}
