//! What a source's read does. Its entry holds only what changed, so an unchanged catalogue costs one short line.

use super::reading_effects::{ReadTally, key_of};
use super::{left_behind, live};
use crate::claim::Claim;
use crate::decide::{Command, Context, Decided, Decision, record};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::ledger::partial::NotLoaded;
use crate::records::source::{ReadReport, SkipReason, Source, SourceReading};
use crate::types::lookup::{Lookup, LookupOutcome};
use crate::types::names::Name;
use crate::types::time::Time;

const OVERTAKEN: &str = "A later read or an edit of the source came first, so this read was skipped.";

/// Returns the report of a read that is skipped whole, because a later read or an edit came first.
pub fn overtaken(at: Time) -> ReadReport {
    ReadReport::new(at, LookupOutcome::Result, Some(OVERTAKEN.into()))
}

#[derive(Clone, Debug)]
pub struct Read {
    pub source: Name,
    /// This is when a fetch began, and nothing that it fetched is known to be newer. A push has no such time.
    /// A push counts from its place in the ledger, so no other push or confirmation can overtake it.
    pub began_at: Option<Time>,
    pub readings: Lookup<Vec<SourceReading>>,
    /// The read is a refresh of a few claims, and says nothing about the others.
    pub partial: bool,
    /// This is the revision that the source's settings had when a fetch began.
    pub revision: Option<u32>,
    /// This says what puts the readings in doubt, or what is missing from them.
    pub remark: Option<String>,
}

impl Read {
    /// Returns the read's report, and the claims that the read changes.
    pub fn effects(&self, cx: &Context, source: &Source) -> Result<(ReadReport, Vec<Claim>), NotLoaded> {
        let at = self.began_at.map_or(cx.now, |began| began.min(cx.now));
        let only = |outcome, reason: &str| ReadReport::new(at, outcome, Some(reason.to_owned()));
        let mut report = match &self.readings {
            Lookup::Empty => only(LookupOutcome::Empty, "The source listed nothing, so nothing was changed."),
            Lookup::Failed(reason) => only(LookupOutcome::Failed, reason),
            Lookup::Result(readings) if self.is_overtaken(at, source) => {
                let mut report = overtaken(at);
                readings.iter().for_each(|reading| report.skip(&reading.key, SkipReason::Older, None));
                report
            }
            Lookup::Result(readings) => {
                let mut tally = ReadTally::new(at);
                let mut claims = tally.take(cx, source, readings, self.partial)?;
                if tally.has_read_any() && !self.partial {
                    claims.extend(left_behind(cx, &source.name, &tally.settled)?);
                }
                return Ok((tally.into_report(self.remark.as_deref()), claims));
            }
        };
        self.remark.iter().for_each(|remark| report.remark(remark));
        Ok((report, Vec::new()))
    }

    fn is_overtaken(&self, at: Time, source: &Source) -> bool {
        Some(at) < source.last_good_read_at || self.revision.is_some_and(|revision| revision != source.revision)
    }
}

impl Command for Read {
    fn needs(&self, needs: &mut Needs) {
        if let Lookup::Result(readings) = &self.readings {
            // Most readings are of claims that already follow the source, so those claims are loaded first.
            if self.partial || needs.followers_of(&self.source) {
                claims_read(needs, readings, &self.source, self.partial);
            }
        }
    }

    fn decide(&self, cx: &Context) -> Decided {
        let source = live(cx, &self.source)?;
        let (report, claims) = self.effects(cx, source)?;
        if self.partial {
            return if claims.is_empty() {
                Ok(Decision::Nothing)
            } else {
                record(EntryType::SourceRead, Change { claims, ..Change::default() })
            };
        }
        let counts = !self.is_overtaken(report.at, source);
        record_read(source.clone(), report, claims, counts)
    }
}

pub fn claims_read(needs: &mut Needs, readings: &[SourceReading], source: &Name, partial: bool) {
    for reading in readings {
        let key = key_of(reading, source, partial, |key| needs.claim(key));
        needs.claim(key);
    }
}

/// Records a read's report and claims. If `counts` is true, a good read confirms all the source's followers.
pub(super) fn record_read(mut source: Source, report: ReadReport, claims: Vec<Claim>, counts: bool) -> Decided {
    source.failures = if report.outcome == LookupOutcome::Failed { source.failures.saturating_add(1) } else { 0 };
    if report.outcome == LookupOutcome::Result && counts {
        (source.last_good_read_at, source.lapse_announced, source.was_corrected) = (Some(report.at), false, false);
    }
    source.last_read = Some(report);
    record(EntryType::SourceRead, Change { claims, sources: vec![source], ..Change::default() })
}
