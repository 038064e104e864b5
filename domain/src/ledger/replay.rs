//! Goes through a ledger line by line: checks each, rebuilds the state, and decides every check again.

use std::collections::BTreeSet;

use super::apply::apply;
use super::checkpoint::Checkpoint;
use super::entry::{Entry, EntryType, FORMAT, LedgerLine, Personal, sha256_hex};
use super::partial::NotLoaded;
use super::state::State;
use super::tree::{self, Hash, MerkleFrontier, TreeNode};
use crate::rules::{CURRENT, Rules};
use crate::types::stored;
use crate::types::time::Time;

/// A reason why a ledger fails verification.
#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", .seq.map_or(String::new(), |seq| format!("seq {seq}: ")))]
pub struct Flaw {
    pub seq: Option<u64>,
    pub cause: String,
}

impl Flaw {
    pub fn at(seq: u64, cause: impl Into<String>) -> Self {
        Self { seq: Some(seq), cause: cause.into() }
    }

    pub fn overall(cause: impl Into<String>) -> Self {
        Self { seq: None, cause: cause.into() }
    }
}

impl From<NotLoaded> for Flaw {
    fn from(not_loaded: NotLoaded) -> Self {
        Self::overall(not_loaded.to_string())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ReplayTotals {
    pub entries: u64,
    pub checks: u64,
    pub erased: u64,
}

pub struct Replay<'a> {
    pub state: State,
    pub totals: ReplayTotals,
    /// This is the first erased entry whose personal part is still present. A database may not have one.
    /// An export may, since it is read page by page and the erasure can come in between.
    pub erased_but_present: Option<u64>,
    versions: &'a [&'a Rules],
    anchor: Option<Checkpoint>,
    tree: MerkleFrontier,
    latest: Time,
    /// These entries lack their personal part, and no erasure has accounted for that yet.
    unaccounted: BTreeSet<u64>,
}

/// A line that has passed verification, with the tree nodes that it completed.
pub struct Replayed {
    pub entry: Entry,
    pub personal: Option<Personal>,
    pub nodes: Vec<(TreeNode, Hash)>,
}

const NEWER: &str = "the entry was written by a newer version of claims-register: verify it with that version";

fn is_newer(entry: &str) -> bool {
    let entry: serde_json::Value = serde_json::from_str(entry).unwrap_or_default();
    entry["v"].as_u64() > Some(FORMAT.into())
        || entry["change"]["check"]["rules"].as_u64() > Some(CURRENT.version.into())
}

/// Parses one line and verifies its hash and digest, which needs no other line.
pub fn open_line(line: &LedgerLine) -> Result<(Entry, Option<Personal>, Hash), Flaw> {
    let flaw = |cause: &str| Flaw::at(line.seq, cause);
    let leaf = tree::leaf_hash(&line.entry);
    if hex::encode(leaf.0) != line.hash {
        return Err(flaw("the entry does not match its hash"));
    }
    let entry: Entry = stored::from_json(&line.entry).map_err(|error| {
        if is_newer(&line.entry) { flaw(NEWER) } else { flaw(&format!("the entry cannot be read: {error}")) }
    })?;
    if entry.v > FORMAT {
        return Err(flaw(NEWER));
    }
    if entry.seq != line.seq {
        return Err(flaw(&format!("the entry was written as seq {}", entry.seq)));
    }
    if line.personal.is_some() && line.personal.as_deref().map(sha256_hex) != entry.personal_sha256 {
        return Err(flaw("the personal part does not match the entry's digest"));
    }
    let personal = line.personal.as_deref().map(stored::from_json).transpose();
    Ok((entry, personal.map_err(|_| flaw("the personal part cannot be read"))?, leaf))
}

impl<'a> Replay<'a> {
    /// Each check is judged by the one of `versions` that it names.
    pub fn new(versions: &'a [&'a Rules], anchor: Option<Checkpoint>) -> Self {
        Self {
            state: State::empty(),
            totals: ReplayTotals::default(),
            erased_but_present: None,
            versions,
            anchor,
            tree: MerkleFrontier::default(),
            latest: Time::default(),
            unaccounted: BTreeSet::new(),
        }
    }

    /// Replays one line. The caller then takes the changed records from `state`, and calls `forget_settled`.
    pub fn next(&mut self, line: &LedgerLine) -> Result<Replayed, Flaw> {
        let seq = self.totals.entries + 1;
        if line.seq != seq {
            return Err(Flaw::at(seq, format!("this line is missing or out of place: seq {} stands here", line.seq)));
        }
        let (entry, personal, leaf) = open_line(line)?;
        if entry.at < self.latest && entry.r#type != EntryType::ClockReset {
            return Err(Flaw::at(seq, "its time is earlier than the entry before it"));
        }
        self.account_for_personal(&entry, personal.is_some())?;
        self.decide_again(&entry, personal.as_ref())?;
        apply(&mut self.state, &entry, personal.as_ref())?;
        (self.totals.entries, self.latest) = (seq, entry.at);
        let nodes = self.tree.push(leaf);
        if self.anchor.as_ref().is_some_and(|anchor| anchor.size == seq && anchor.root != self.tree.root()) {
            return Err(Flaw::overall(format!(
                "the checkpoint is not a root of this ledger: one of the first {seq} entries was rewritten, or it is another register's"
            )));
        }
        Ok(Replayed { entry, personal, nodes })
    }

    fn account_for_personal(&mut self, entry: &Entry, present: bool) -> Result<(), Flaw> {
        if entry.personal_sha256.is_some() && !present {
            self.unaccounted.insert(entry.seq);
        }
        for erased in &entry.change.erased {
            if self.unaccounted.remove(erased) {
                self.totals.erased += 1;
            } else {
                self.erased_but_present.get_or_insert(*erased);
            }
        }
        if !entry.change.erased.is_empty() && entry.r#type != EntryType::Erasure {
            return Err(Flaw::at(entry.seq, "it erases, but is not an erasure"));
        }
        Ok(())
    }

    fn decide_again(&mut self, entry: &Entry, personal: Option<&Personal>) -> Result<(), Flaw> {
        let flaw = |cause: &str| Err(Flaw::at(entry.seq, cause));
        if self.state.role_of(&entry.actor).is_none() {
            return flaw(&format!("its actor, {}, was not an active person or key at the time", entry.actor));
        }
        let check = match (&entry.change.check, entry.r#type == EntryType::Check) {
            (Some(check), true) => check,
            (None, false) => return Ok(()),
            _ => return flaw("its type does not fit its content"),
        };
        self.totals.checks += 1;
        let Some(rules) = Rules::among(self.versions, check.rules) else { return flaw(NEWER) };
        let texts = personal.and_then(|personal| personal.check.as_ref());
        let grant = texts.map_or(&check.findings.grant, |texts| &texts.action.grant);
        let facts = self.state.facts(rules, &check.asked, grant.as_deref(), entry.at)?;
        if let Some(texts) = texts {
            let mut found = rules.findings(&check.asked, texts, &facts);
            // Once a grant's holder is erased, nobody can tell again whether the recipient held the grant.
            if facts.grant.is_some_and(|grant| grant.holder.is_none()) {
                found.grant.clone_from(&check.findings.grant);
            }
            if found != check.findings {
                return flaw("its findings do not follow from its text");
            }
        }
        let verdict = rules.judge(&check.asked, &check.findings, &facts, entry.at);
        if verdict != check.verdict {
            let told = |allowed| if allowed { "allowed" } else { "refused" };
            let (recorded, replayed) = (told(check.verdict.allowed), told(verdict.allowed));
            return flaw(&format!(
                "the recorded verdict ({recorded}) is not what the register's state gives ({replayed}), or rests on other facts"
            ));
        }
        if rules.escalations(check, entry.seq, entry.at, |key| self.state.open_escalation(key))?
            != entry.change.escalations
        {
            return flaw("its escalations do not follow from its verdict");
        }
        Ok(())
    }

    /// Drops what no later entry can need, so that memory does not grow with the number of checks.
    pub fn forget_settled(&mut self, entry: &Entry) {
        for ended in entry.change.escalations.iter().filter(|escalation| !escalation.is_open()) {
            self.state.escalations.edit().forget(&ended.id);
        }
        self.state.outcomes = Default::default();
    }

    pub fn finish(&self) -> Result<ReplayTotals, Flaw> {
        if let Some(anchor) = self.anchor.as_ref().filter(|anchor| anchor.size > self.totals.entries) {
            let cause = format!(
                "the ledger ends before this entry, but the checkpoint covers {} entries: its tail was cut off",
                anchor.size
            );
            return Err(Flaw::at(self.totals.entries + 1, cause));
        }
        match self.unaccounted.first() {
            Some(seq) => Err(Flaw::at(*seq, "its personal part is missing, and no erasure accounts for that")),
            None => Ok(self.totals),
        }
    }
}
