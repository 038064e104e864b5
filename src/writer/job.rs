//! What is handed to the writer, and what comes back.

use crate::error::{Error, Result};
use crate::store::tables::credentials::{Credential, TokenKind};
use domain::claim::state::ResolvedClaim;
use domain::decide::Command;
use domain::ledger::entry::{Entry, Personal};
use domain::records::people::Caller;
use domain::records::verdict::Verdict;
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

/// What a job is of work that is too large for one.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Whole,
    /// Of the series with this id. The events that sum up its claims are held back.
    Slice(String),
    /// The same, and it uses up this stored slice of the import with that id.
    StoredSlice(String, u64),
    /// Sends what the series has held back.
    End(String),
    /// Looks at more of the watches that a change has not reached yet.
    Settling,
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

    /// Several commands are all or nothing, a slice must stay short, and a reset has a time of its own.
    pub fn can_share_a_transaction(&self) -> bool {
        self.commands.len() == 1 && !self.resets_clock() && self.part == Part::Whole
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
    pub claims_created: usize,
    pub claims_changed: usize,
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
