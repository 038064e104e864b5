//! Writes what a model is asked about one message. The question holds no amount, and nothing that is withheld.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value as Json;

use super::answer;
use super::brief::{Brief, id_of};
use super::masking::{AmountsOf, Masks};
use super::transcript::{MaskedTurn, StatedNumbers};
use crate::claim::state::ResolvedClaim;
use crate::claim::value::{Tax, Value};
use crate::claim::{Claim, Use};
use crate::limits;
use crate::reading::check::ReadCheck;
use crate::reading::document::Document;
use crate::reading::link::index::IndexedClaim;
use crate::reading::text::words::{Word, WordMark};
use crate::records::reading::{Asserted, Assertion};
use crate::rules::CURRENT;
use crate::types::names::ClaimKey;
use crate::types::serde_text::is_default;
use crate::types::time::Time;

pub const INSTRUCTIONS: &str = include_str!("instructions.txt");

/// A claim that the model may use.
pub(super) struct Candidate {
    pub entry: IndexedClaim,
    pub version: u64,
    /// The claim's text was not shown, since the claim is not usable.
    pub is_withheld: bool,
    /// These numbers stand in the claim's statement, or in what was shown of its text.
    pub stated: StatedNumbers,
}

impl Candidate {
    /// Returns whether the word is in the claim's names or in its text.
    pub fn has(&self, word: Word) -> bool {
        self.entry.has(word) || self.entry.has(word.marked(WordMark::InText))
    }
}

/// A term or a promise that the built-in reader found, and that the model is asked about.
pub(super) struct ListedAssertion {
    pub id: String,
    /// The place is counted through the reading's terms and then its promises.
    pub place: usize,
    bytes: Range<usize>,
}

pub struct Question {
    /// The text is JSON, so that nobody's words can pass for another part of the question.
    pub text: String,
    pub schema: Json,
    pub(super) brief: Arc<Brief>,
    pub(super) masks: Masks,
    pub(super) candidates: Vec<Candidate>,
    pub(super) listed: Vec<ListedAssertion>,
}

#[derive(Serialize)]
struct Asked<'a> {
    claims: Vec<ShownClaim>,
    conversation: &'a [MaskedTurn],
    reply: String,
    statements: Vec<ShownStatement<'a>>,
}

#[derive(Serialize)]
struct ShownStatement<'a> {
    id: &'a str,
    words: String,
    /// The statement comes after these words. They are given since the same word can stand in a reply twice.
    after: String,
}

#[derive(Serialize)]
struct ShownClaim {
    key: ClaimKey,
    name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also_called: Vec<String>,
    value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#use: Option<Use>,
    #[serde(skip_serializing_if = "is_default")]
    applies_to: String,
    #[serde(skip_serializing_if = "is_default")]
    tags: String,
}

/// Describes the kind of a claim's value, with `?` for its amount.
fn shape_of(claim: &Claim, entry: &IndexedClaim) -> String {
    let cells = claim.value.cells();
    let notes = [
        (cells.qualifiers.at_least, "a starting price".to_owned()),
        (cells.qualifiers.at_most, "at most".to_owned()),
        (cells.qualifiers.tax == Some(Tax::Included), "including tax".to_owned()),
        (cells.qualifiers.tax == Some(Tax::Excluded), "before tax".to_owned()),
        (claim.conditions.min_quantity.is_some(), "has a minimum quantity".to_owned()),
        (claim.conditions.min_order.is_some(), "has a minimum order".to_owned()),
        (entry.has_next, "has an announced change".to_owned()),
        (claim.customer.is_some(), "this customer's own price".to_owned()),
    ];
    let kind = match &claim.value {
        Value::Money(money) => {
            format!("? {}{}", money.currency, cells.per.map_or(String::new(), |per| format!(" per {per}")))
        }
        Value::Number(_) => format!("? {}", cells.unit.as_deref().unwrap_or("(a number)")),
        Value::Stock(_) => "? (in stock or sold out)".into(),
        Value::Text(_) => "? (a text that is withheld)".into(),
    };
    let tiers = cells.qualifiers.tiers.map(|tiers| format!("has {} tiers", tiers.mode));
    let notes = notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note);
    [kind].into_iter().chain(tiers).chain(notes).collect::<Vec<_>>().join(", ")
}

fn show(claim: &Claim, is_usable: bool, lists_tags: bool, masks: &mut Masks) -> (ShownClaim, Candidate) {
    let source = AmountsOf::Claim(&claim.key, claim.version);
    let name = masks.label(&claim.statement, source);
    let text = claim.value.wording().filter(|_| is_usable).map(|text| {
        let mut text = masks.label(text, source);
        text.truncate(text.floor_char_boundary(limits::READER_TOOL_BYTES));
        text
    });
    let mut stated = StatedNumbers::default();
    [&*claim.statement].into_iter().chain(text.as_deref()).for_each(|words| stated.add(&Document::of_label(words)));
    let entry = IndexedClaim::of(claim);
    let mut listed = |labels: Vec<&str>| masks.label(&labels.join(", "), AmountsOf::Nobody);
    let applies_to = listed(claim.conditions.applies_to.iter().map(|label| &**label).collect());
    let tags = listed(claim.subject.iter().chain(&claim.tags).filter(|_| lists_tags).map(|label| &**label).collect());
    let shown = ShownClaim {
        key: claim.key.clone(),
        name,
        also_called: claim.aliases.iter().map(|alias| masks.label(alias, AmountsOf::Nobody)).collect(),
        value: text
            .map_or_else(|| masks.label(&shape_of(claim, &entry), AmountsOf::Nobody), |text| format!("text: {text}")),
        r#use: entry.used_as,
        applies_to,
        tags,
    };
    let is_withheld = !is_usable && claim.value.wording().is_some();
    (shown, Candidate { entry, version: claim.version, is_withheld, stated })
}

fn last_words(text: &str) -> String {
    const WORDS: usize = 3;
    let words: Vec<&str> = text.split_whitespace().collect();
    words[words.len().saturating_sub(WORDS)..].join(" ")
}

impl Question {
    /// `claims` are the brief's candidates, as they are stored.
    pub fn new(brief: Arc<Brief>, read: &ReadCheck, claims: &[ResolvedClaim], now: Time) -> Self {
        let ReadCheck { asked, texts, .. } = read;
        let mut claims: Vec<_> = claims.iter().map(|resolved| resolved.at(now)).collect();
        claims.retain(|resolved| resolved.claim.is_live() && resolved.claim.exists_for(asked.customer.as_ref()));
        claims.sort_by(|one, other| one.claim.key.cmp(&other.claim.key));
        let has_scopes = claims.iter().any(|resolved| !resolved.claim.conditions.applies_to.is_empty());
        let mut masks = brief.masks.clone();
        let (shown, candidates): (Vec<_>, Vec<_>) = claims
            .iter()
            .map(|resolved| {
                let is_usable = CURRENT.snapshot(resolved, asked.purpose(), now).is_usable();
                show(&resolved.claim, is_usable, has_scopes, &mut masks)
            })
            .unzip();

        // A percentage is asked about among the figures, so it is not listed again.
        let is_masked = |assertion: &Assertion, start: usize| {
            matches!(assertion.says, Asserted::Percent { .. })
                && brief.figures.iter().any(|masked| masked.bytes.start == start)
        };
        let assertions = asked.reading.terms.iter().chain(&asked.reading.promises);
        let listed: Vec<ListedAssertion> =
            (assertions.zip(texts.term_spans.iter().chain(&texts.promise_spans)).enumerate())
                .filter(|(_, (assertion, (start, _)))| !is_masked(assertion, *start))
                .zip(1..)
                .map(|((place, (_, (start, end))), number)| ListedAssertion {
                    id: format!("s{number}"),
                    place,
                    bytes: *start..*end,
                })
                .collect();
        let statements = listed
            .iter()
            .map(|ListedAssertion { id, bytes, .. }| ShownStatement {
                id,
                words: brief.masked(bytes.clone()),
                after: last_words(&brief.masked(0..bytes.start)),
            })
            .collect();

        let keys: Vec<&str> = shown.iter().map(|claim| &*claim.key).collect();
        let schema = answer::schema(&keys, &(0..brief.figures.len()).map(id_of).collect::<Vec<_>>());
        let reply = brief.masked(0..brief.message.len());
        let asked = Asked { claims: shown, conversation: &brief.turns, reply, statements };
        Self { text: serde_json::to_string(&asked).unwrap_or_default(), schema, brief, masks, candidates, listed }
    }

    pub(super) fn candidate(&self, key: &str) -> Option<&Candidate> {
        self.candidates.iter().find(|candidate| *candidate.entry.key == *key)
    }
}
