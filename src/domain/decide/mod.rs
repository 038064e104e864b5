//! The first verb: state, command and time give an entry or a rejection. Nothing is changed here.

pub mod checks;
pub mod claims;
pub mod erasure;
pub mod escalations;
pub mod events;
pub mod grants;
pub mod import;
pub mod keeping;
pub mod keys;
pub mod outcomes;
pub mod people;
pub mod reads;
pub mod revisits;
pub mod sources;
mod upkeep;
pub mod watches;
pub mod webhooks;

use super::ledger::entry::{Change, EntryType, Personal};
use super::ledger::state::State;
use super::records::outcome::Sending;
use super::records::people::{Caller, Role};
use super::records::snapshot::Snapshot;
use super::records::source::Source;
use super::records::verdict::Verdict;
use super::records::watch::Condition;
use super::records::webhook::Webhook;
use super::types::lookup::Lookup;
use super::types::names::{ClaimKey, Email, Name, Note};
use super::types::rejection::Rejection;
use super::types::time::Time;
use erasure::Whom;

#[derive(Clone, Debug)]
pub enum Command {
    Check(Box<checks::Checking>),
    /// `message` is only given where it differs from the checked one.
    ReportOutcome {
        check_seq: u64,
        outcome: Sending,
        message: Option<String>,
    },
    CreateClaim(Box<claims::NewClaim>),
    PatchClaim(ClaimKey, Box<claims::ClaimPatch>),
    Confirm(claims::BulkConfirmation),
    Dispute(ClaimKey, Note),
    Resolve(ClaimKey, claims::Resolution),
    Retire(ClaimKey),
    HandOver {
        keys: Vec<ClaimKey>,
        from: Email,
        to: Email,
    },
    Import(Vec<import::ImportRow>),
    AddPerson(people::Joining),
    ChangePerson(Email, people::PersonPatch),
    Deactivate(Email),
    IssueLink(Email),
    SetPassword(Email),
    AddKey(Name, Role),
    RevokeKey(Name),
    AddWebhook(Webhook),
    DisableWebhook(String),
    RemoveWebhook(String),
    Dismiss {
        id: String,
        note: Note,
    },
    AddGrant {
        id: String,
        grant: grants::NewGrant,
    },
    RevokeGrant(String),
    AddWatch {
        id: String,
        grant: String,
        key: ClaimKey,
        condition: Condition,
    },
    ChangeWatch(String, Condition),
    EndWatch(String),
    AddRevisit {
        id: String,
        revisit: revisits::NewRevisit,
        search: Lookup<Vec<Snapshot>>,
    },
    RunRevisit {
        id: String,
        search: Lookup<Vec<Snapshot>>,
    },
    EndRevisit(String),
    AddSource(Box<Source>),
    RemoveSource(Name),
    Read(reads::Read),
    Erase(Whom),
    /// Resolves the escalations and moves the watches on these claims, as far as their state calls for it.
    Settle(Vec<ClaimKey>),
    Age(Vec<ClaimKey>),
    Lapse(Name),
    Widen(Vec<String>),
    Checkpoint {
        size: u64,
        note: String,
    },
}

impl Command {
    pub fn checking(&self) -> Option<&checks::Checking> {
        if let Self::Check(checking) = self { Some(checking) } else { None }
    }

    /// Checks and their outcomes come by the thousand, so their needs are read a batch at a time.
    pub fn is_on_check_path(&self) -> bool {
        matches!(self, Self::Check(_) | Self::ReportOutcome { .. })
    }
}

pub struct Context<'a> {
    pub state: &'a State,
    pub caller: &'a Caller,
    pub now: Time,
    /// The place that the entry will take.
    pub seq: u64,
}

#[derive(Debug)]
pub enum Decision {
    Record(Box<Draft>),
    /// Things are already as asked.
    Nothing,
    /// A retry of the check at `seq`, and the verdict that it would get now.
    Repeat {
        seq: u64,
        now: Verdict,
    },
}

/// An entry without its place in the ledger.
#[derive(Debug)]
pub struct Draft {
    pub kind: EntryType,
    pub change: Change,
    pub personal: Option<Personal>,
}

type Decided = Result<Decision, Rejection>;

fn record(kind: EntryType, change: Change) -> Decided {
    record_with(kind, change, None)
}

fn record_with(kind: EntryType, change: Change, personal: Option<Personal>) -> Decided {
    Ok(Decision::Record(Box::new(Draft { kind, change, personal })))
}

pub fn decide(cx: &Context, command: &Command) -> Decided {
    // The door checked the caller a moment ago, perhaps from a cache. This check is under the lock.
    if cx.state.role_of(&cx.caller.actor) != Some(cx.caller.role) {
        return Err(Rejection::unauthenticated("This key or person has just been revoked or given another role."));
    }
    match command {
        Command::Check(checking) => checks::check(cx, checking),
        Command::ReportOutcome { check_seq, outcome, message } => {
            outcomes::report(cx, *check_seq, *outcome, message.as_deref())
        }
        Command::Dismiss { id, note } => escalations::dismiss(cx, id, note),
        Command::CreateClaim(new) => claims::create(cx, new),
        Command::PatchClaim(key, patch) => claims::patch(cx, key, patch),
        Command::Confirm(confirmation) => claims::confirm(cx, confirmation),
        Command::Dispute(key, reason) => claims::dispute(cx, key, reason),
        Command::Resolve(key, resolution) => claims::resolve(cx, key, resolution),
        Command::Retire(key) => claims::retire(cx, key),
        Command::HandOver { keys, from, to } => claims::hand_over(cx, keys, from, to),
        Command::Import(rows) => import::import(cx, rows),
        Command::AddPerson(joining) => people::add(cx, joining),
        Command::ChangePerson(email, patch) => people::change(cx, email, patch),
        Command::Deactivate(email) => people::deactivate(cx, email),
        Command::IssueLink(email) => people::issue_link(cx, email),
        Command::SetPassword(email) => people::set_password(cx, email),
        Command::AddKey(name, role) => keys::add_key(cx, name, *role),
        Command::RevokeKey(name) => keys::revoke_key(cx, name),
        Command::AddGrant { id, grant } => grants::add_grant(cx, id, grant),
        Command::RevokeGrant(id) => grants::revoke_grant(cx, id),
        Command::AddWatch { id, grant, key, condition } => watches::add_watch(cx, id, grant, key, *condition),
        Command::ChangeWatch(id, condition) => watches::change_watch(cx, id, *condition),
        Command::EndWatch(id) => watches::end_watch(cx, id),
        Command::AddRevisit { id, revisit, search } => revisits::add_revisit(cx, id, revisit, search),
        Command::RunRevisit { id, search } => revisits::run_revisit(cx, id, search),
        Command::EndRevisit(id) => revisits::end_revisit(cx, id),
        Command::AddSource(source) => sources::add(cx, source),
        Command::RemoveSource(name) => sources::remove(cx, name),
        Command::Read(read) => reads::read(cx, read),
        Command::Lapse(name) => sources::lapse(cx, name),
        Command::AddWebhook(webhook) => webhooks::add_webhook(cx, webhook),
        Command::DisableWebhook(id) => webhooks::change_webhook(cx, id, |webhook| webhook.disabled_at = Some(cx.now)),
        Command::RemoveWebhook(id) => webhooks::change_webhook(cx, id, |webhook| webhook.removed_at = Some(cx.now)),
        Command::Erase(_) => erasure::erase(cx),
        Command::Settle(keys) => upkeep::settle(cx, keys),
        Command::Age(keys) => upkeep::age(cx, keys),
        Command::Widen(ids) => escalations::widen(cx, ids),
        Command::Checkpoint { size, note } => upkeep::checkpoint(cx, *size, note),
    }
}
