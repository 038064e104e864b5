//! What the built-in reader knows of one message: enough to ask a model about it, and to hold its answer in check.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::masking::{Masks, is_an_amount, marker, replaced};
use super::transcript::{MaskedTurn, StatedNumbers};
use crate::claim::Use;
use crate::limits;
use crate::reading::conversation::Conversation;
use crate::reading::document::{PieceKind, Span};
use crate::reading::extract::counts::{Counted, Counts};
use crate::reading::formula::{Leeway, Reader};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::index::{Group, IndexedClaim, Shelf};
use crate::reading::text::words::{Word, WordMark};
use crate::records::reading::Reading;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::measure::Unit;
use crate::types::names::ClaimKey;

/// A sum of money or a percentage in the message.
pub struct Masked {
    pub bytes: Range<usize>,
    pub figure: Figure,
    /// A sum of money has this place among the reading's figures. A percentage has none.
    pub place: Option<usize>,
    pub leeway: Leeway,
    pub is_a_cap: bool,
}

/// A number in the message that is neither a sum of money nor a percentage.
pub struct OtherNumber {
    pub bytes: Range<usize>,
    pub amount: Amount,
    pub unit: Option<Unit>,
    pub is_a_cap: bool,
}

/// The wording of one of the reading's promises.
pub struct Promised {
    pub start: usize,
    /// The promise starts with this word.
    pub word: Word,
    /// These are the telling words of the promise's own phrase.
    pub words: Vec<Word>,
    /// The promise says what something comes with.
    pub is_an_inclusion: bool,
    /// The promise's sentence has a bound or a condition.
    pub is_conditional: bool,
}

pub struct Brief {
    /// The model is shown these claims, which are in the order of their keys.
    pub candidates: Vec<ClaimKey>,
    pub(super) turns: Vec<MaskedTurn>,
    pub(super) masks: Masks,
    pub(super) message: String,
    pub(super) figures: Vec<Masked>,
    pub(super) numbers: Vec<OtherNumber>,
    /// The numbers at these bytes are no figures, but look like amounts and so are hidden too.
    likely_amounts: Vec<Range<usize>>,
    pub(super) in_the_message: StatedNumbers,
    pub(super) in_the_turns: StatedNumbers,
    /// These are the telling words of the message and of the buyer's question.
    pub(super) words: HashSet<Word>,
    pub(super) promised: Vec<Promised>,
}

/// The first of the message's figures is `m1`.
pub fn id_of(place: usize) -> String {
    format!("m{}", place + 1)
}

fn telling_words(linked: &Linked, span: Span) -> impl Iterator<Item = Word> {
    span.filter(|at| linked.text.is_distinctive(*at)).flat_map(|at| linked.spellings[at].words())
}

impl Brief {
    /// Returns `None` if no model is to read the message, or if the message or the conversation is too long for one.
    /// `promises` gives the pieces of each of the reading's promises.
    pub(in crate::reading) fn of(
        message: &str,
        (linked, counts): (&Linked, &Counts),
        reader: &Reader,
        conversation: &Conversation,
        (reading, promises): (&Reading, &[Span]),
    ) -> Option<Arc<Self>> {
        let (transcript, text) = (conversation.transcript.as_ref()?, &linked.text);
        let figures = masked_figures(linked, reader, &transcript.stated);
        let is_too_long = reading.is_too_long
            || transcript.is_too_long()
            || message.len() > limits::READER_MESSAGE_BYTES
            || figures.len().max(reading.terms.len() + reading.promises.len()) > limits::READER_ITEMS;
        if is_too_long {
            return None;
        }
        let mut in_the_message = StatedNumbers::default();
        in_the_message.add_with_counts(linked);
        let asked = reader.question().into_iter().flat_map(|(asked, span)| telling_words(asked, span));
        let words: HashSet<Word> = telling_words(linked, 0..text.len()).chain(asked).collect();
        let own_words = |promise: &Span| Promised {
            start: text.original(promise).start,
            word: text.pieces[promise.start].word,
            words: reader.telling_words(reader.phrase_at(promise.start)),
            is_an_inclusion: !text.any(promise.clone(), Cue::FREE),
            is_conditional: linked
                .any(text.sentence(promise.start), Cue::NOT | Cue::HEDGE | Cue::BOUND | Cue::MORE | Cue::THAN),
        };
        Some(Arc::new(Self {
            candidates: candidates(linked, conversation, reading, &words),
            turns: transcript.turns.clone(),
            masks: transcript.masks.clone(),
            message: message.to_owned(),
            figures,
            numbers: numbers(linked, counts),
            likely_amounts: (0..text.len())
                .filter(|at| text.is_kind(*at, PieceKind::Number) && is_an_amount(text, *at))
                .map(|at| text.original(&(at..at + 1)))
                .collect(),
            in_the_message,
            in_the_turns: transcript.stated.clone(),
            words,
            promised: promises.iter().map(own_words).collect(),
        }))
    }

    /// Returns these bytes of the message, with a marker in place of each figure.
    pub(super) fn masked(&self, bytes: Range<usize>) -> String {
        let figures =
            self.figures.iter().enumerate().map(|(place, own)| (&own.bytes, marker(&id_of(place), own.figure.unit)));
        let others = self.likely_amounts.iter().map(|own| (own, marker("?", Denomination::Bare)));
        let mut markers: Vec<_> = (figures.chain(others).filter(|(own, _)| bytes.contains(&own.start)))
            .map(|(own, marker)| (own.start - bytes.start..own.end.min(bytes.end) - bytes.start, marker))
            .collect();
        markers.sort_by_key(|(own, _)| own.start);
        replaced(&self.message[bytes.clone()], markers)
    }

    /// Finds where words that a model has copied from the masked message stand in the message itself.
    pub(super) fn find(&self, words: &str) -> Option<Range<usize>> {
        let start = self.masked(0..self.message.len()).find(words.trim()).filter(|_| !words.trim().is_empty())?;
        let places: Vec<usize> = self.message.char_indices().map(|(at, _)| at).chain([self.message.len()]).collect();
        let place = |masked: usize| places.partition_point(|at| self.masked(0..*at).len() < masked);
        Some(*places.get(place(start))?..*places.get(place(start + words.trim().len()))?)
    }
}

fn masked_figures(linked: &Linked, reader: &Reader, earlier: &StatedNumbers) -> Vec<Masked> {
    let text = &linked.text;
    let masked = |at: usize| {
        let place = reader.said.binary_search_by_key(&at, |said| said.clause.at).ok();
        let leeway = place
            .map(|place| reader.leeway(&reader.said[place], |amount| earlier.numbers.contains(amount)))
            .unwrap_or_default();
        Some(Masked {
            bytes: text.original(&(at..at + 1)),
            figure: text.figure(at)?,
            place,
            leeway,
            is_a_cap: text.has(at, Cue::CAP),
        })
    };
    let amounts = (0..text.len()).filter(|at| matches!(text.pieces[*at].kind, PieceKind::Money | PieceKind::Percent));
    amounts.take(limits::READER_ITEMS + 1).filter_map(masked).collect()
}

/// Lists the message's numbers. The counts come first, since they understand `half an hour` and `2 extra nights`.
fn numbers(linked: &Linked, counts: &Counts) -> Vec<OtherNumber> {
    let text = &linked.text;
    let counted = counts.all().iter().map(|count| OtherNumber {
        bytes: text.original(&count.span),
        amount: count.amount,
        unit: if let Counted::Unit(unit) = count.of { Some(unit) } else { None },
        is_a_cap: text.has(count.span.start, Cue::CAP),
    });
    let plain = (0..text.len()).filter_map(|at| {
        Some(OtherNumber {
            bytes: text.original(&(at..at + 1)),
            amount: text.number(at)?,
            unit: None,
            is_a_cap: text.has(at, Cue::CAP),
        })
    });
    counted.chain(plain).collect()
}

/// Picks the claims to show: all of a small register, or those of a large one that the words come nearest to naming.
fn candidates(linked: &Linked, conversation: &Conversation, reading: &Reading, words: &HashSet<Word>) -> Vec<ClaimKey> {
    const MOST: usize = limits::READER_CLAIMS;
    let names = conversation.names;
    let read: Vec<&IndexedClaim> = reading.keys().filter_map(|key| names.entry(key)).take(MOST).collect();
    let mentions = || linked.names_in(0..linked.text.len());
    let named = mentions().flat_map(|name| name.best.iter().copied().take(limits::TIES));
    let earlier = conversation.transcript.iter().flat_map(|transcript| transcript.named.iter().rev().copied());
    let variants = read.iter().flat_map(|claim| names.group(Group::Family(claim.family)).take(limits::TIES));
    let mut by_rarity: Vec<(usize, Word, Shelf)> = [Shelf::Terms, Shelf::Stock, Shelf::Prices]
        .into_iter()
        .flat_map(|shelf| {
            let forms = words.iter().flat_map(|word| [*word, word.marked(WordMark::InText)]);
            forms.map(move |word| (names.count(shelf, word), word, shelf))
        })
        .collect();
    by_rarity.sort_by_key(|(count, word, _)| (*count, *word));
    let alike = by_rarity.into_iter().flat_map(|(_, word, shelf)| names.with(shelf, word).take(MOST));
    let adjusting = Use::ALL.iter().flat_map(|used_as| names.group(Group::UsedAs(*used_as)).take(MOST / 10));
    let likely =
        read.iter().copied().chain(named).chain(adjusting).chain(earlier.take(MOST / 2)).chain(variants).chain(alike);
    let mut seen = HashSet::default();
    let likely: Vec<&IndexedClaim> = likely.filter(|claim| seen.insert(&claim.key)).take(MOST).collect();
    let others = names.all_if_at_most(limits::READER_WHOLE_REGISTER).filter(|claim| !seen.contains(&claim.key));
    let mut keys: Vec<ClaimKey> = likely.into_iter().chain(others).map(|claim| claim.key.clone()).collect();
    keys.sort();
    keys
}
