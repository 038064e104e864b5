//! Work that is too large for one ledger entry, as it is stored while it is under way.

use serde::{Deserialize, Serialize};

use super::admin::people::PersonPatch;
use super::sources::reading_effects::Tally;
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
    /// Its slices hold the rows.
    Import,
    /// Its slices hold the readings. A slice that has been taken holds the keys that it dealt with.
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
    /// Its one slice holds the keys whose escalations and watches have yet to see a change.
    Settling,
    /// The last step takes the name out, since it is itself personal.
    Erasure(Option<Whom>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LargeRead {
    /// As it was when the readings were asked for. From the first step on, as it was at that step.
    pub source: Source,
    pub remark: Option<String>,
    /// The first step starts it.
    pub tally: Option<Tally>,
    /// The last step writes it.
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

    /// A source's address may hold a token, so only its origin is stored here.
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
    /// When it was asked for. Its slices are decided as of this time, however late they are applied.
    pub at: Time,
    pub task: Task,
    /// The steps that have committed. A step commits only if this has not moved, so none is done twice.
    pub steps: u64,
    pub progress: Progress,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub cursor: Cursor,
    pub totals: Totals,
    /// The events that sum up its steps, each with those to mail. They go out with the last step.
    pub held_events: Vec<(Summary, Vec<Email>)>,
    /// Why it could not go on.
    pub failure: Option<String>,
}

/// Where the next step begins.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub slice: u64,
    pub after_key: String,
    /// Of the watches on the key that comes next.
    pub after_watch: String,
}

/// What some entries have done.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub claims_created: usize,
    pub claims_changed: usize,
    pub erased: usize,
    /// The rows of an import that could no longer be applied, by number, with the reason.
    pub left_out: Vec<(usize, String)>,
    /// How many more there are than an answer lists.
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
