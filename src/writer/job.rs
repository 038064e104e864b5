//! What is handed to the writer, and what comes back.

use crate::error::{Error, Result};
use crate::store::tables::credentials::{Credential, TokenKind};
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
    /// A one-time link that must still be good. It is looked at under the lock, so it works once.
    pub link: Option<(TokenKind, String)>,
    pub part: Part,
}

/// How a job stands to large work.
pub enum Part {
    Whole,
    /// It is small, and must not overtake large work on claims. While there is any, it is put off.
    Alone,
    /// Its commands commit together with the acceptance of this work.
    Beginning(Vec<Work>),
    Step(Box<Step>),
}

pub struct Step {
    /// With the task and the cursor as this step leaves them, and the count of steps before it.
    pub work: Work,
    /// The slice that it uses up, and the keys that are kept in its place.
    pub used_slice: Option<(u64, Vec<ClaimKey>)>,
    pub is_last: bool,
}

impl Job {
    pub fn new(caller: &Caller, commands: impl IntoIterator<Item: Command>) -> Self {
        commands.into_iter().fold(Self::empty(caller), Self::then)
    }

    pub fn empty(caller: &Caller) -> Self {
        Self { caller: caller.clone(), commands: Vec::new(), credentials: Vec::new(), link: None, part: Part::Whole }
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

    /// Whether it may be rejected after it has written something, so that its transaction must be rolled back.
    pub fn has_several_writes(&self) -> bool {
        self.commands.len() > 1 || matches!(self.part, Part::Beginning(_) | Part::Step(_))
    }

    /// A reset has a time of its own.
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
    /// The last command's entry, unless things were already as it asked.
    pub recorded: Option<Recorded>,
    /// That entry's claims, as it left them.
    pub resolved_claims: Vec<ResolvedClaim>,
    pub totals: Totals,
    /// Nothing was done, because large work comes first or what the job was worked out from has changed.
    pub is_put_off: bool,
    /// For a retry: the first check, and the verdict that it would get now.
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
