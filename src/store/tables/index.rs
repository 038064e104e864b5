//! The rows that make entries findable. The writer stores them, and `verify` derives them again.

use crate::domain::ledger::entry::EntryType;
use crate::domain::types::time::Time;
use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::domain::ledger::entry::{Entry, Personal};
use crate::domain::ledger::tree::{Hash, Node};
use crate::domain::records::grant::folded;
use crate::domain::records::verdict::RefusalCode;
use crate::domain::types::names::{ClaimKey, Email};
use crate::store::Result;
use crate::store::db::sql::{Param, params};

/// Entries to a block of `terms`. Larger blocks make a write touch more pages; smaller ones make a search probe more blocks.
const BLOCK_BITS: u32 = 14;

pub const CHECK_COLUMNS: &[&str] = &["seq", "at", "agent", "allowed", "declared", "action_seq", "objections"];
pub const TERM_COLUMNS: &[&str] = &["block", "term", "seq"];
pub const NODE_COLUMNS: &[&str] = &["level", "place", "hash"];

pub fn node_row((node, root): &(Node, Hash)) -> Vec<Param> {
    params![u64::from(node.level), node.position, hex::encode(root.0)]
}

pub fn block_of(seq: u64) -> u64 {
    seq >> BLOCK_BITS
}

/// Something that entries are looked up by.
#[derive(Clone, Copy, Debug)]
pub enum Term<'a> {
    Claim(&'a str),
    /// A check's recipient, or a grant's holder.
    Buyer(&'a str),
    Conversation(&'a str),
    Grant(&'a str),
    Reason(RefusalCode),
    RefusedClaim(&'a str),
    RefusedOwner(&'a str),
    ClockReset,
}

impl Term<'_> {
    /// 63 bits of a digest. Only claims are positive, so that citations can be counted by range.
    pub fn code(self) -> i64 {
        let digest = |kind: &str, text: &str| {
            let bytes: [u8; 32] = Sha256::new_with_prefix(kind).chain_update(text).finalize().into();
            bytes[..8].iter().fold(0, |code, byte| code << 8 | i64::from(*byte)) & i64::MAX
        };
        match self {
            Self::Claim(key) => digest("claim:", key),
            Self::Buyer(name) => !digest("buyer:", &folded(name)),
            Self::Conversation(id) => !digest("conversation:", id),
            Self::Grant(id) => !digest("grant:", id),
            Self::Reason(code) => !digest("reason:", code.as_str()),
            Self::RefusedClaim(key) => !digest("refused:", key),
            Self::RefusedOwner(email) => !digest("owner:", email),
            Self::ClockReset => !digest("clock", ""),
        }
    }
}

/// One refusal, as the report counts it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Objection(pub RefusalCode, pub Option<ClaimKey>, pub Option<Email>);

fn objections(entry: &Entry) -> Vec<Objection> {
    let Some(check) = &entry.change.check else { return Vec::new() };
    let owner = |key: &Option<ClaimKey>| check.verdict.claim(key.as_ref()?)?.owner.clone();
    check
        .verdict
        .refusals
        .iter()
        .map(|refusal| Objection(refusal.code, refusal.key.clone(), owner(&refusal.key)))
        .collect()
}

/// `at` is the entry's time, unless a reset of the clock has brought that back.
pub fn check_row(entry: &Entry, at: Time) -> Result<Option<Vec<Param>>> {
    let Some(check) = &entry.change.check else { return Ok(None) };
    let refused = !check.verdict.allowed;
    Ok(Some(params![
        entry.seq,
        at,
        entry.actor.name(),
        !refused,
        check.asked.declarations > 0,
        refused.then(|| check.attempt_of.unwrap_or(entry.seq)),
        refused.then(|| serde_json::to_string(&objections(entry))).transpose()?,
    ]))
}

/// The terms that an erasure removes.
pub fn personal_terms(personal: &Personal) -> impl Iterator<Item = Term<'_>> {
    let action = personal.check.as_ref().map(|texts| &texts.action);
    let buyer = action.and_then(|action| action.recipient.as_deref()).or(personal.holder.as_deref());
    buyer
        .map(Term::Buyer)
        .into_iter()
        .chain(action.and_then(|action| action.conversation.as_deref()).map(Term::Conversation))
}

pub fn term_rows(entry: &Entry, personal: Option<&Personal>) -> impl Iterator<Item = Vec<Param>> + use<> {
    let mut codes: Vec<i64> = personal.into_iter().flat_map(personal_terms).map(Term::code).collect();
    if let Some(check) = &entry.change.check {
        codes.extend(check.asked.keys().into_iter().map(|key| Term::Claim(key).code()));
        codes.extend(check.findings.grant.as_deref().map(|id| Term::Grant(id).code()));
    }
    codes.extend((entry.r#type == EntryType::ClockReset).then(|| Term::ClockReset.code()));
    for Objection(code, key, owner) in objections(entry) {
        let terms = [
            Some(Term::Reason(code)),
            key.as_deref().map(Term::RefusedClaim),
            owner.as_deref().map(Term::RefusedOwner),
        ];
        codes.extend(terms.into_iter().flatten().map(Term::code));
    }
    codes.sort_unstable();
    codes.dedup();
    let seq = entry.seq;
    codes.into_iter().map(move |code| params![block_of(seq), code, seq])
}

pub fn tag_token(tag: &str) -> String {
    format!("\u{1f}{}\u{1f}", tag.to_lowercase())
}

/// The distinct stems of a text's words, so that `running shoes` finds `run shoe` alike on both databases.
pub fn stems(text: &str) -> Vec<String> {
    const FILLERS: [&str; 9] = ["a", "an", "and", "the", "for", "of", "with", "in", "to"];
    let stemmer = Stemmer::create(Algorithm::English);
    let lowered = text.to_lowercase();
    let words =
        lowered.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && !FILLERS.contains(word));
    let mut stems: Vec<String> = words.map(|word| stemmer.stem(word).into_owned()).collect();
    stems.sort_unstable();
    stems.dedup();
    stems
}
