//! The commands of a read that is too large for one entry. Its claims count as confirmed only when it ends.

use super::keeping::finished;
use super::readings::Tally;
use super::reads::{OVERTAKEN, claims_read, record_read};
use super::sources::live;
use super::{Command, Context, Decided, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::records::source::{ReadReport, Reading, Source};
use crate::types::lookup::LookupOutcome;
use crate::types::names::{ClaimKey, Name};
use crate::types::time::Time;

/// Whether the source is as it was when the read was first compared with its claims.
fn is_undisturbed(then: &Source, now: &Source) -> bool {
    (then.created_at, then.revision, then.last_good_read_at) == (now.created_at, now.revision, now.last_good_read_at)
}

pub struct TakeReadings {
    pub source: Source,
    pub at: Time,
    pub readings: Vec<Reading>,
}

impl Command for TakeReadings {
    fn needs(&self, needs: &mut Needs) {
        claims_read(needs, &self.readings, &self.source.name, false);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let source = live(cx, &self.source.name)?;
        let readings = if is_undisturbed(&self.source, source) { &self.readings[..] } else { &[] };
        let claims = Tally::new(self.at).take(cx, source, readings, false)?;
        record_if(!claims.is_empty(), EntryType::SourceRead, Change { claims, ..Change::default() })
    }
}

/// These followers stop following. Each keeps the time of the last read that saw it.
pub struct LeaveBehind {
    pub source: Name,
    pub keys: Vec<ClaimKey>,
}

impl Command for LeaveBehind {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(&self.keys);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let mut claims = Vec::new();
        for key in &self.keys {
            if let Some(resolved) = cx.state.resolved(key)?
                && resolved.claim.follows_source
                && resolved.claim.source.as_ref() == Some(&self.source)
            {
                claims.push(finished(cx, resolved.detached(cx.now))?);
            }
        }
        record_if(!claims.is_empty(), EntryType::SourceRead, Change { claims, ..Change::default() })
    }
}

pub struct EndRead {
    pub source: Source,
    pub report: ReadReport,
}

impl Command for EndRead {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let (source, at) = (live(cx, &self.source.name)?, self.report.at.min(cx.now));
        let counts = is_undisturbed(&self.source, source) && Some(at) >= source.last_good_read_at;
        let report = if counts {
            ReadReport { at, ..self.report.clone() }
        } else {
            ReadReport::new(at, LookupOutcome::Result, Some(OVERTAKEN.into()))
        };
        record_read(source.clone(), report, Vec::new(), counts)
    }
}
