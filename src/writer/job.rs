//! The jobs that are handed to the writer, and the receipts that come back.

use crate::error::{Error, Result};
use crate::store::tables::credentials::{AccessKind, Credential};
use domain::claim::state::ResolvedClaim;
use domain::decide::Command;
use domain::decide::work::{Totals, Work};
use domain::ledger::entry::{Entry, Personal};
use domain::records::people::Caller;
use domain::records::verdict::Verdict;
use domain::types::names::ClaimKey;
use domain::types::rejection::{Fault, Rejection};
use domain::types::time::Time;

/// Commands that are carried out together or not at all.
pub struct Job {
    pub caller: Caller,
    pub commands: Vec<Box<dyn Command>>,
    pub credentials: Vec<Credential>,
    /// The job runs only if this one-time link is still good. That is tested under the lock, so the link works once.
    pub link: Option<(AccessKind, String)>,
    pub part: WorkStage,
}

/// How a job relates to large work.
pub enum WorkStage {
    Whole,
    /// The job is small, and must not overtake large work on claims. It is put off while there is any such work.
    Alone,
    /// The job's commands commit together with the acceptance of this work.
    Beginning(Vec<Work>),
    Step(Box<WorkStep>),
}

pub struct WorkStep {
    /// The task and the cursor are as this step leaves them, but the count of steps is from before this step.
    pub work: Work,
    /// This names the slice that the step uses up, and the keys that are stored in its place.
    pub used_slice: Option<(u64, Vec<ClaimKey>)>,
    pub is_last: bool,
}

impl Job {
    pub fn new(caller: &Caller, commands: impl IntoIterator<Item: Command>) -> Self {
        commands.into_iter().fold(Self::empty(caller), Self::then)
    }

    pub fn empty(caller: &Caller) -> Self {
        Self {
            caller: caller.clone(),
            commands: Vec::new(),
            credentials: Vec::new(),
            link: None,
            part: WorkStage::Whole,
        }
    }

    pub fn then(mut self, command: impl Command) -> Self {
        self.commands.push(Box::new(command));
        self
    }

    pub fn with(caller: &Caller, command: impl Command, credentials: Vec<Credential>) -> Self {
        Self { credentials, ..Self::new(caller, [command]) }
    }

    pub fn resets_clock(&self) -> bool {
        self.commands.first().is_some_and(|first| first.resets_clock())
    }

    /// Returns whether the job may be rejected after it has written something, which would call for a rollback.
    pub fn has_several_writes(&self) -> bool {
        self.commands.len() > 1 || matches!(self.part, WorkStage::Beginning(_) | WorkStage::Step(_))
    }

    /// A reset of the clock cannot share a transaction, because it is decided at a time of its own.
    pub fn can_share_a_transaction(&self) -> bool {
        self.commands.len() == 1 && !self.has_several_writes() && !self.resets_clock()
    }

    pub fn is_on_check_path(&self) -> bool {
        matches!(&self.commands[..], [only] if only.is_on_check_path())
    }
}

#[derive(Debug)]
pub struct Recorded {
    pub entry: Entry,
    pub hash: String,
    pub personal: Option<Personal>,
}

#[derive(Debug, Default)]
pub struct Receipt {
    pub at: Time,
    /// This is the last entry that the job's commands made. There is none if things were already as they asked.
    pub recorded: Option<Recorded>,
    /// These are the claims of that entry, as it left them, up to the limit on one bulk confirmation.
    pub resolved_claims: Vec<ResolvedClaim>,
    pub totals: Totals,
    /// Nothing was done, because large work comes first or what the job was worked out from has changed.
    pub is_put_off: bool,
    /// For a retry, this holds the first check's place in the ledger and the verdict that it would get at present.
    pub repeat: Option<(u64, Verdict)>,
}

impl Receipt {
    pub fn into_recorded(self) -> Result<Recorded> {
        self.recorded.ok_or_else(|| Error::Unavailable("the command recorded nothing".into()))
    }
}

pub fn spent_link() -> Rejection {
    Rejection::new(
        Fault::Missing,
        "link_expired",
        "This link has been used or has expired. Ask an admin for a new one.",
    )
}
