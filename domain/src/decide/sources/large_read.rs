//! The commands of a read that is too large for one entry. Its claims count as confirmed only when it ends.

use super::read::{claims_read, record_read};
use super::reading_effects::ReadTally;
use super::{live, no_longer_following};
use crate::claim::Claim;
use crate::decide::claims::invariants::brought_up_to_date;
use crate::decide::{Command, Context, Decided, Decision, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::ledger::partial::NotLoaded;
use crate::records::source::{ReadReport, Source, SourceReading};
use crate::types::names::{ClaimKey, Name};
use crate::types::time::Time;

#[derive(Clone)]
pub struct TakeReadings {
    /// This is the source as it was when the read began to be applied, so that all slices use the same settings.
    pub source: Source,
    pub at: Time,
    pub readings: Vec<SourceReading>,
}

impl TakeReadings {
    fn claims(&self, cx: &Context) -> Result<Vec<Claim>, NotLoaded> {
        let claims = ReadTally::new(self.at).take(&cx.as_of(self.at), &self.source, &self.readings, false)?;
        claims.into_iter().map(|claim| brought_up_to_date(cx, claim)).collect()
    }
}

impl Command for TakeReadings {
    fn needs(&self, needs: &mut Needs) {
        claims_read(needs, &self.readings, &self.source.name, false);
    }

    fn decide(&self, cx: &Context) -> Decided {
        record_claims(self.claims(cx)?)
    }
}

/// Makes claims stop following their source. Each claim keeps the time of the last read that saw it.
pub struct LeaveBehind {
    pub source: Name,
    pub keys: Vec<ClaimKey>,
}

impl LeaveBehind {
    fn claims(&self, cx: &Context) -> Result<Vec<Claim>, NotLoaded> {
        let mut claims = Vec::new();
        for key in &self.keys {
            if let Some(resolved) = cx.state.resolved(key)?
                && resolved.claim.follows_source
                && resolved.claim.source.as_ref() == Some(&self.source)
            {
                claims.push(no_longer_following(cx, &resolved.claim)?);
            }
        }
        Ok(claims)
    }
}

impl Command for LeaveBehind {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(&self.keys);
    }

    fn decide(&self, cx: &Context) -> Decided {
        record_claims(self.claims(cx)?)
    }
}

fn record_claims(claims: Vec<Claim>) -> Decided {
    record_if(!claims.is_empty(), EntryType::SourceRead, Change { claims, ..Change::default() })
}

pub struct EndRead {
    pub source: Name,
    pub report: ReadReport,
    /// This is false if a later read or an edit of the source came first. The read then confirms nothing.
    pub counts: bool,
}

impl Command for EndRead {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let report = ReadReport { at: self.report.at.min(cx.now), ..self.report.clone() };
        record_read(live(cx, &self.source)?.clone(), report, Vec::new(), self.counts)
    }
}

/// A whole large read whose differences from the claims fit into one entry.
pub struct FewDifferences {
    pub differing: TakeReadings,
    pub unseen: LeaveBehind,
    pub report: ReadReport,
    /// This is the last entry that changed any claim before the readings were compared with the claims.
    /// Only a push has it, since a push is not read again.
    pub compared_after: Option<u64>,
}

impl Command for FewDifferences {
    fn needs(&self, needs: &mut Needs) {
        self.differing.needs(needs);
        self.unseen.needs(needs);
    }

    fn decide(&self, cx: &Context) -> Decided {
        // After another read or an edit, the readings that were found unchanged may differ from their claims.
        let source = live(cx, &self.differing.source.name)?;
        if *source != self.differing.source || self.compared_after.is_some_and(|seq| seq != cx.state.claims_seq) {
            return Ok(Decision::LookAgain);
        }
        let report = ReadReport { at: self.report.at.min(cx.now), ..self.report.clone() };
        record_read(source.clone(), report, [self.differing.claims(cx)?, self.unseen.claims(cx)?].concat(), true)
    }
}
