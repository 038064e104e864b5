//! Work that is too large for one ledger entry, as it is stored while it is under way.

use serde::{Deserialize, Serialize};

use super::admin::people::PersonPatch;
use super::sources::reading_effects::ReadTally;
use crate::answers::event::Summary;
use crate::ledger::state::Whom;
use crate::limits;
use crate::records::people::Caller;
use crate::records::source::{ReadReport, Source};
use crate::types::names::{Email, Name};
use crate::types::serde_text::string_enum;
use crate::types::time::Time;

string_enum! {
    /// The work in one lane is done in the order in which it was accepted, on all replicas together.
    Lane { Claims = "claims", Ageing = "ageing", Watches = "watches", Erasures = "erasures" }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// The work's slices hold the file's rows.
    Import,
    /// The work's slices hold the readings. Once a slice is applied, it holds the keys that it dealt with instead.
    Read(Box<LargeRead>),
    /// The source has been edited, and its claims have yet to follow.
    SourceEdit {
        old: Box<Source>,
        new: Box<Source>,
    },
    SourceRemoval(Name),
    HandOver {
        from: Email,
        to: Email,
        then: Leaving,
    },
    /// Records the scheduled values whose time has come.
    TakeEffect,
    Ageing,
    /// The work's one slice holds the keys whose escalations and watches have yet to see a change.
    Settling,
    /// The last step removes the name of whoever is erased, since that name is itself personal.
    Erasure(Option<Whom>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LargeRead {
    /// This is the source as it was when the readings were asked for. The first step replaces it with the current one.
    pub source: Source,
    pub remark: Option<String>,
    /// The first step starts the tally, unless a later read or an edit has overtaken this read.
    pub tally: Option<ReadTally>,
    /// The last step writes the report.
    pub report: Option<ReadReport>,
}

/// What happens to a person once their claims have been handed over.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leaving {
    Deactivation,
    Change(PersonPatch),
}

impl Task {
    pub fn lane(&self) -> Lane {
        match self {
            Self::Import
            | Self::Read(_)
            | Self::SourceEdit { .. }
            | Self::SourceRemoval(_)
            | Self::HandOver { .. }
            | Self::TakeEffect => Lane::Claims,
            Self::Ageing => Lane::Ageing,
            Self::Settling => Lane::Watches,
            Self::Erasure(_) => Lane::Erasures,
        }
    }

    /// Makes the task for a source's edit. An address may hold a token, so only its origin is stored.
    pub fn source_edit(old: &Source, new: &Source) -> Self {
        let [mut old, mut new] = [old, new].map(|source| Box::new(source.clone()));
        old.keep_only_the_origin();
        new.keep_only_the_origin();
        Self::SourceEdit { old, new }
    }
}

#[derive(Clone)]
pub struct Work {
    pub id: String,
    pub caller: Caller,
    /// The work was asked for at this time. Its slices are decided as of then, however late they are applied.
    pub at: Time,
    pub task: Task,
    /// This counts the committed steps. A step commits only if the count has not moved, so none is done twice.
    pub steps: u64,
    pub progress: Progress,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub cursor: WorkCursor,
    pub totals: Totals,
    /// These events sum up the steps so far, each with the people to mail. They go out with the last step.
    pub held_events: Vec<(Summary, Vec<Email>)>,
    /// This says why the work could not go on.
    pub failure: Option<String>,
}

/// The place where the next step of large work begins.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkCursor {
    pub slice: u64,
    pub after_key: String,
    /// This is the last watch that was dealt with on the key after `after_key`.
    pub after_watch: String,
}

/// The counts of what the entries of one job, or of one piece of large work, have done.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub claims_created: usize,
    pub claims_changed: usize,
    pub erased: usize,
    /// These rows of an import could not be applied when their turn came. Each has its number and the reason.
    pub left_out: Vec<(usize, String)>,
    /// This counts the rows that were left out beyond those in `left_out`, whose length is limited.
    pub left_out_unlisted: usize,
}

impl Totals {
    pub fn add(&mut self, more: &Self) {
        self.claims_created += more.claims_created;
        self.claims_changed += more.claims_changed;
        self.erased += more.erased;
        self.left_out.extend(more.left_out.iter().cloned());
        self.left_out_unlisted += self.left_out.drain(limits::IMPORT_NOTICES.min(self.left_out.len())..).count();
    }
}
