//! The rows that make entries findable. The writer stores them, and `verify` derives them again.

use domain::ledger::entry::EntryType;
use domain::limits;
use domain::reading::stem;
use domain::records::check::Check;
use domain::records::ties::Cause;
use domain::types::figure::Figure;
use domain::types::time::Time;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::store::Result;
use crate::store::db::sql::{Param, params};
use domain::ledger::entry::{Entry, Personal};
use domain::ledger::tree::{Hash, TreeNode};
use domain::records::grant::folded;
use domain::records::verdict::{Finding, RefusalCode};
use domain::types::names::{ClaimKey, Email};

/// A block of `terms` covers 2 to this power of entries.
/// Larger blocks make a write touch more pages; smaller ones make a search probe more blocks.
pub const BLOCK_BITS: u32 = 14;

pub const CHECK_COLUMNS: &[&str] = &["seq", "at", "agent", "allowed", "declared", "action_seq", "objections"];
pub const TERM_COLUMNS: &[&str] = &["block", "term", "seq"];
pub const NODE_COLUMNS: &[&str] = &["level", "place", "hash"];

pub fn node_row((node, root): &(TreeNode, Hash)) -> Vec<Param> {
    params![u64::from(node.level), node.position, hex::encode(root.0)]
}

pub fn block_of(seq: u64) -> u64 {
    seq >> BLOCK_BITS
}

/// Something that entries are looked up by.
#[derive(Clone, Copy, Debug)]
pub enum IndexTerm<'a> {
    Claim(&'a str),
    /// The buyer is a check's recipient, or a grant's holder.
    Buyer(&'a str),
    Conversation(&'a str),
    Grant(&'a str),
    Trace(&'a str),
    Reason(RefusalCode),
    Finding(Finding),
    RefusedClaim(&'a str),
    RefusedOwner(&'a str),
    ClockReset,
    Cause(Cause),
    /// The text is the label of a refused figure that was tied to no claim, as the check's row stores it.
    Untied(&'a str),
}

impl IndexTerm<'_> {
    /// Returns 63 bits of the term's digest.
    /// Only claims' codes are positive, so that citations can be counted by range.
    pub fn code(self) -> i64 {
        let digest = |kind: &str, text: &str| {
            let bytes: [u8; 32] = Sha256::new_with_prefix(kind).chain_update(text).finalize().into();
            bytes[..8].iter().fold(0, |code, byte| code << 8 | i64::from(*byte)) & i64::MAX
        };
        match self {
            Self::Claim(key) => digest("claim:", key),
            Self::Buyer(name) => !digest("buyer:", &folded(name)),
            Self::Conversation(id) => !digest("conversation:", id),
            Self::Trace(id) => !digest("trace:", &id.to_ascii_lowercase()),
            Self::Grant(id) => !digest("grant:", id),
            Self::Reason(code) => !digest("reason:", code.as_str()),
            Self::Finding(finding) => !digest("finding:", finding.as_str()),
            Self::RefusedClaim(key) => !digest("refused:", key),
            Self::RefusedOwner(email) => !digest("owner:", email),
            Self::ClockReset => !digest("clock", ""),
            Self::Cause(cause) => !digest("cause:", cause.as_str()),
            Self::Untied(figure) => !digest("untied:", figure),
        }
    }
}

/// One refusal, as the report counts it: its code, its claim, that claim's owner and, for a figure, the cause.
#[derive(Debug, Serialize, Deserialize)]
pub struct Objection(
    pub RefusalCode,
    pub Option<ClaimKey>,
    pub Option<Email>,
    #[serde(default, skip_serializing_if = "Option::is_none")] pub Option<Unbacked>,
);

/// The cause of an unbacked figure, and the figure's amount if it was tied to no claim.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unbacked(pub Cause, pub Option<String>);

pub fn objections(check: &Check) -> Vec<Objection> {
    let owner = |key: &ClaimKey| check.verdict.claim(key)?.owner.clone();
    let mut objections = Vec::new();
    for refusal in &check.verdict.refusals {
        // Rows that were stored under the first rules have no cause, and must be derived as they were.
        let is_figure = refusal.code == RefusalCode::UnbackedFigure && check.rules > 1;
        let Some(origin) = refusal.index.filter(|_| is_figure).and_then(|index| check.origin(index)) else {
            objections.push(Objection(refusal.code, refusal.key.clone(), refusal.key.as_ref().and_then(owner), None));
            continue;
        };
        let about = check.asked.about(origin.figure);
        let why = Unbacked(
            origin.cause,
            check
                .asked
                .figures
                .get(origin.figure)
                .filter(|_| about.is_empty() && check.asked.infers)
                .map(Figure::label),
        );
        let claims = match origin.key.filter(|_| origin.cause == Cause::Stale) {
            Some(key) => vec![(key, origin.owner)],
            None => about
                .iter()
                .filter(|key| check.verdict.claim(key).is_some())
                .map(|key| (key.clone(), owner(key)))
                .collect(),
        };
        objections.extend(claims.is_empty().then(|| Objection(refusal.code, None, None, Some(why.clone()))));
        objections.extend(
            claims.into_iter().map(|(key, owner)| Objection(refusal.code, Some(key), owner, Some(why.clone()))),
        );
    }
    objections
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
        refused.then(|| serde_json::to_string(&objections(check))).transpose()?,
    ]))
}

/// Returns the terms that come from a personal part, which an erasure removes.
pub fn personal_terms(personal: &Personal) -> impl Iterator<Item = IndexTerm<'_>> {
    let action = personal.check.as_ref().map(|texts| &texts.action);
    let buyer = action.and_then(|action| action.recipient.as_deref()).or(personal.holder.as_deref());
    buyer
        .map(IndexTerm::Buyer)
        .into_iter()
        .chain(action.and_then(|action| action.conversation.as_deref()).map(IndexTerm::Conversation))
        .chain(personal.check.as_ref().and_then(|texts| texts.trace_id.as_deref()).map(IndexTerm::Trace))
}

pub fn term_rows(entry: &Entry, personal: Option<&Personal>) -> impl Iterator<Item = Vec<Param>> + use<> {
    let mut codes: Vec<i64> = personal.into_iter().flat_map(personal_terms).map(IndexTerm::code).collect();
    if let Some(check) = &entry.change.check {
        let unbacked =
            check.verdict.unbacked().flat_map(|index| check.asked.about(index).iter().take(limits::TIES_SHOWN));
        let stale =
            check.origins.iter().filter(|origin| origin.cause == Cause::Stale).filter_map(|origin| origin.key.as_ref());
        let used = check.verdict.claims.iter().filter(|_| check.asked.infers).map(|claim| &claim.key);
        codes.extend(
            check
                .asked
                .cited_keys()
                .into_iter()
                .chain(used)
                .chain(unbacked)
                .chain(stale)
                .map(|key| IndexTerm::Claim(key).code()),
        );
        codes.extend(
            check.verdict.refusals.iter().filter_map(|refusal| Some(IndexTerm::Finding(refusal.finding?).code())),
        );
        codes.extend(check.findings.grant.as_deref().map(|id| IndexTerm::Grant(id).code()));
    }
    codes.extend((entry.r#type == EntryType::ClockReset).then(|| IndexTerm::ClockReset.code()));
    for Objection(code, key, owner, why) in entry.change.check.iter().flat_map(objections) {
        let terms = [
            Some(IndexTerm::Reason(code)),
            key.as_deref().map(IndexTerm::RefusedClaim),
            owner.as_deref().map(IndexTerm::RefusedOwner),
            why.as_ref().map(|Unbacked(cause, _)| IndexTerm::Cause(*cause)),
            why.as_ref().and_then(|Unbacked(_, untied)| untied.as_deref()).map(IndexTerm::Untied),
        ];
        codes.extend(terms.into_iter().flatten().map(IndexTerm::code));
    }
    codes.sort_unstable();
    codes.dedup();
    let seq = entry.seq;
    codes.into_iter().map(move |code| params![block_of(seq), code, seq])
}

pub fn tag_token(tag: &str) -> String {
    format!("\u{1f}{}\u{1f}", tag.to_lowercase())
}

/// Returns the distinct stems of a text's words, so that `running shoes` finds `run shoe` on both databases alike.
pub fn stems(text: &str) -> Vec<String> {
    const FILLERS: [&str; 9] = ["a", "an", "and", "the", "for", "of", "with", "in", "to"];
    let lowered = text.to_lowercase();
    let words =
        lowered.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && !FILLERS.contains(word));
    let mut stems: Vec<String> = words.map(stem).collect();
    stems.sort_unstable();
    stems.dedup();
    stems
}
