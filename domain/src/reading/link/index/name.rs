//! Takes a statement apart into the words that the claim is called by, and those that only describe it.

use crate::reading::document::{Document, PieceKind};
use crate::reading::lang::cues::Cue;
use crate::reading::link::spelling::{self, weekday};
use crate::reading::text::words::{Word, WordMark};

/// The part of a statement that a word stands in. `SSO add-on | for Team |, per workspace` has a lead, head and detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NamePart {
    /// The word is another spelling, a tag or a part of the key. It helps to choose, and never counts as missing.
    Spare,
    Detail,
    Head,
    /// The word stands before the first preposition, or in an alias or a code.
    Lead,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NameWord {
    pub word: Word,
    /// Words that belong together have the same number: `basic economy`.
    pub phrase: u8,
    pub zone: NamePart,
    /// The word is said of many things, so it names nothing by itself.
    pub is_weak: bool,
    /// The word is what the thing is called for short.
    pub is_core: bool,
    /// The word is a colour, a size or a material.
    pub is_attribute: bool,
    pub is_number: bool,
    /// The word tells no product from another: `plan`.
    pub is_generic: bool,
    /// The word belongs with the number before it, as the `bed` of `2-bed` does.
    pub is_numbered: bool,
}

/// Phrases from this number on are aliases or codes, and no part of the statement.
pub const FIRST_ALIAS: u8 = 32;

impl NameWord {
    pub fn is_alias(&self) -> bool {
        self.phrase >= FIRST_ALIAS && self.zone != NamePart::Spare
    }

    pub fn spare(word: Word) -> Self {
        Self {
            word,
            phrase: u8::MAX,
            zone: NamePart::Spare,
            is_weak: true,
            is_core: false,
            is_attribute: false,
            is_number: false,
            is_generic: false,
            is_numbered: false,
        }
    }
}

/// Returns the words of one label, with its phrases numbered from `first_phrase`.
pub fn name_words(text: &Document, first_phrase: u8) -> Vec<NameWord> {
    let spellings = spelling::of(text);
    let (mut words, mut spares): (Vec<NameWord>, Vec<Word>) = Default::default();
    let (mut phrase, mut zone) = (first_phrase, NamePart::Lead);
    for (at, piece) in text.pieces.iter().enumerate() {
        let has_begun = words.last().is_some_and(|last| last.phrase == phrase);
        let is_a_stop = text.is_sign(at, ",;:()[]|（）、") || (text.is_sign(at, "-") && !text.touches_previous(at));
        // `Hotel On The Park` is one name, and `Delivery to Victoria` is a name and what it is for.
        let is_a_preposition = text.has(at, Cue::PREPOSITION | Cue::PER)
            && !text.has(at, Cue::ARTICLE)
            && !text.is_capitalised(at)
            && !text.is_hyphenated(at);
        if !words.is_empty() && (is_a_stop || is_a_preposition) {
            phrase = phrase.saturating_add(has_begun.into());
            zone = zone.min(if is_a_stop || text.has(at, Cue::PER) { NamePart::Detail } else { NamePart::Head });
        }
        let mut spelt = spellings[at].words();
        if piece.kind == PieceKind::Number || text.is_content(at) || piece.month.is_some() {
            let (is_weak, is_core) = (!text.is_distinctive(at), !piece.cues.has(Cue::GENERIC));
            let is_numbered = at > 0 && text.is_kind(at - 1, PieceKind::Number) && text.runs_on(at);
            let is_attribute = piece.cues.has(Cue::ATTRIBUTE);
            words.extend(spelt.next().map(|word| NameWord {
                word,
                phrase,
                zone,
                is_weak,
                is_core,
                is_attribute,
                is_number: piece.kind == PieceKind::Number,
                is_generic: !is_core,
                is_numbered,
            }));
        }
        spares.extend(spelt);
        if piece.kind == PieceKind::Number {
            spares.push(piece.word.marked(WordMark::Lone));
            // `Wings, 12 pieces` is asked for as `12 wings`.
            if text.has(at + 1, Cue::PIECE) || !text.is_content(at + 1) {
                spares.extend(
                    words
                        .iter()
                        .filter(|name| name.zone == NamePart::Lead && !name.is_weak)
                        .map(|name| piece.word.then(name.word)),
                );
            }
        }
        spares.extend(days_from(text, at).map(weekday));
    }
    words.extend(spares.into_iter().map(NameWord::spare));
    words
}

/// Returns the days that `Sunday to Thursday`, `weekdays` or `weekend` covers.
fn days_from(text: &Document, at: usize) -> impl Iterator<Item = u32> {
    let day = |at: usize| text.pieces.get(at)?.weekday;
    let is_a_range = text.has(at + 1, Cue::DESTINATION | Cue::UNTIL) || text.is_sign(at + 1, "-");
    let range =
        match (day(at), day(at + 1).filter(|_| text.is_hyphenated(at + 1)).or(day(at + 2).filter(|_| is_a_range))) {
            (Some(first), Some(last)) => Some((first, last)),
            _ if text.has(at, Cue::WEEKEND) => Some((6, 7)),
            _ => text.has(at, Cue::MIDWEEK).then_some((1, 5)),
        };
    range.into_iter().flat_map(|(first, last)| (0..=(last + 7 - first) % 7).map(move |step| (first - 1 + step) % 7 + 1))
}
