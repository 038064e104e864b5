//! Decides commands: the state, a command and the time give an entry or a rejection. Nothing is changed here.

pub mod admin;
pub mod audit;
pub mod checks;
pub mod claims;
pub mod events;
pub mod follow_ups;
pub mod maintenance;
pub mod sources;
pub mod work;

use serde_json::json;

use super::ledger::entry::{Change, EntryType, Personal};
use super::ledger::state::State;
use super::records::people::Caller;
use super::records::verdict::Verdict;
use super::types::rejection::Rejection;
use super::types::time::Time;
use crate::answers::event::EventData;
use crate::ledger::needs::Needs;
use crate::records::source::Source;

/// Something that is asked of the register.
pub trait Command: Send + Sync + 'static {
    /// Asks for everything that `decide` and the entry's events read. Reading anything else fails.
    fn needs(&self, needs: &mut Needs);

    /// Asks for the records that only a refused check reads. They are loaded once the check turns out to be refused.
    fn needs_if_refused(&self, _: &mut Needs) {}

    /// Asks for those records of a refused check that are loaded for the whole batch as soon as one check is refused,
    /// so that a flood of refusals makes few queries.
    fn needs_if_any_refused(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided;

    /// Returns true for checks and outcomes. They come by the thousand, so their needs are loaded a batch at a time.
    fn is_on_check_path(&self) -> bool {
        false
    }

    /// Returns whether the command is decided at the clock's time, although the ledger is ahead of the clock.
    fn resets_clock(&self) -> bool {
        false
    }
}

pub struct Context<'a> {
    pub state: &'a State,
    pub caller: &'a Caller,
    pub now: Time,
    /// The entry will take this place in the ledger.
    pub seq: u64,
}

impl Context<'_> {
    /// Sets the time back to `asked_at`, since a slice of large work is decided as of when the work was asked for.
    pub fn as_of(&self, asked_at: Time) -> Self {
        Self { now: asked_at.min(self.now), ..*self }
    }
}

#[derive(Debug)]
pub enum Decision {
    Record(Box<Draft>),
    /// Things are already as asked.
    Nothing,
    /// What was worked out before the writer is not enough, or is out of date. Nothing is stored.
    LookAgain,
    /// The request is a retry of the check at `seq`. `now` is the verdict that it would get at present.
    Repeat {
        seq: u64,
        now: Box<Verdict>,
    },
}

/// An entry without its place in the ledger.
#[derive(Debug)]
pub struct Draft {
    pub kind: EntryType,
    pub change: Change,
    pub personal: Option<Personal>,
    /// The entry sends this event, which cannot be worked out from its records.
    pub event: Option<Box<EventData>>,
    /// These fingerprints are first seen in this entry. That of an idempotency key comes with the body's digest.
    pub first_seen: Vec<(String, Option<String>)>,
    /// These rows of an import could not be applied. Each has its number and the reason.
    pub left_out: Vec<(usize, String)>,
}

impl Draft {
    fn new(kind: EntryType, mut change: Change, personal: Option<Personal>) -> Self {
        change.sources.iter_mut().for_each(Source::keep_only_the_origin);
        Self { kind, change, personal, event: None, first_seen: Vec::new(), left_out: Vec::new() }
    }
}

pub type Decided = Result<Decision, Rejection>;

fn record(kind: EntryType, change: Change) -> Decided {
    record_with(kind, change, None)
}

fn record_with(kind: EntryType, change: Change, personal: Option<Personal>) -> Decided {
    Ok(Decision::Record(Box::new(Draft::new(kind, change, personal))))
}

fn record_if(anything: bool, kind: EntryType, change: Change) -> Decided {
    if anything { record(kind, change) } else { Ok(Decision::Nothing) }
}

/// Records an entry that sends an event. The entry keeps a copy of the event's data, since no record holds that data.
fn record_and_tell(kind: EntryType, change: Change, event: Option<EventData>) -> Decided {
    let change = Change { news: event.as_ref().map(|event| json!(event)), ..change };
    Ok(Decision::Record(Box::new(Draft { event: event.map(Box::new), ..Draft::new(kind, change, None) })))
}

pub fn decide(cx: &Context, command: &dyn Command) -> Decided {
    // The entry point checked the caller a moment ago, perhaps from a cache. This check is under the lock.
    if cx.state.role_of(&cx.caller.actor) != Some(cx.caller.role) {
        return Err(Rejection::unauthenticated("This key or person has just been revoked or given another role."));
    }
    command.decide(cx)
}
