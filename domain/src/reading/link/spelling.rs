//! Gives each piece the words that it is compared by. A statement and a message follow the same rules, so they match.

use crate::reading::document::{Document, PieceKind};
use crate::reading::lang::cues::Cue;
use crate::reading::text::words::{Word, WordMark};
use crate::types::amount::Amount;
use crate::types::measure::Unit;

/// A piece's main word, and then its other spellings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spelling([Option<Word>; 3]);

impl Spelling {
    fn of(words: impl IntoIterator<Item = Option<Word>>) -> Self {
        let mut words = words.into_iter().flatten();
        Self(std::array::from_fn(|_| words.next()))
    }

    pub fn main(self) -> Option<Word> {
        self.0[0]
    }

    /// Returns whether a claim has this place only in the other direction: `to Orsay` against `from Orsay`.
    pub fn is_reversed_in(self, has: impl Fn(Word) -> bool) -> bool {
        let Some(place) = self.main() else { return false };
        let [from, to] = [WordMark::Origin, WordMark::Destination].map(|mark| place.marked(mark));
        self.words().any(|word| !has(word) && ((word == from && has(to)) || (word == to && has(from))))
    }

    pub fn words(self) -> impl Iterator<Item = Word> + Clone {
        self.0.into_iter().flatten()
    }
}

pub fn weekday(day: u32) -> Word {
    Word::counted(day.into()).marked(WordMark::Weekday)
}

fn month(month: u32) -> Word {
    Word::counted(month.into()).marked(WordMark::Month)
}

fn minutes(count: u64) -> Word {
    Word::counted(count).marked(WordMark::Minutes)
}

pub fn of(text: &Document) -> Vec<Spelling> {
    let mut direction = None;
    let spell = |at: usize| {
        let piece = &text.pieces[at];
        let spelling = match piece.kind {
            PieceKind::Number => number(text, at),
            PieceKind::Word if text.is_content(at) || piece.month.is_some() => word(text, at, direction),
            PieceKind::Word if text.has(at, Cue::ARTICLE) && unit_at(text, at + 1) == Some(Unit::Hour) => {
                let is_half = at > 0 && text.has(at - 1, Cue::HALF);
                Spelling::of([Some(minutes(if is_half { 30 } else { 60 }))])
            }
            _ => Spelling::of([joined(text, at)]),
        };
        // `from` reaches over all the words of a place's name.
        direction = match piece.cues {
            cues if cues.has(Cue::DESTINATION) => Some(WordMark::Destination),
            cues if cues.has(Cue::ORIGIN) => Some(WordMark::Origin),
            _ => {
                direction.filter(|_| text.is_telling(at) || text.is_capitalised(at) || text.text(at).starts_with('\''))
            }
        };
        spelling
    };
    (0..text.len()).map(spell).collect()
}

fn unit_at(text: &Document, at: usize) -> Option<Unit> {
    text.pieces.get(at).filter(|_| text.runs_on(at))?.unit
}

/// Joins the halves of a hyphenated word, since `X-ray` is also written `xray`.
fn joined(text: &Document, at: usize) -> Option<Word> {
    text.is_hyphenated(at + 1).then(|| Word::stem_of(&[text.text(at), text.text(at + 1)].concat()))
}

fn is_negated(text: &Document, at: usize) -> bool {
    let mut before = text.before(at, 3).rev().skip_while(|at| text.has(*at, Cue::ARTICLE));
    let is_answered_no = text.is_sign(at + 1, ":") && text.has(at + 2, Cue::NOT) && !text.is_content(at + 3);
    is_answered_no || before.next().is_some_and(|before| text.has(before, Cue::NOT))
}

fn word(text: &Document, at: usize, direction: Option<WordMark>) -> Spelling {
    let piece = &text.pieces[at];
    // The `L` of `2L` is no size.
    if text.text(at).len() == 1 && text.touches_previous(at) && at > 0 && text.is_kind(at - 1, PieceKind::Number) {
        return Spelling::default();
    }
    let plain = piece.weekday.map(weekday).or(piece.month.map(month)).unwrap_or(piece.word);
    if is_negated(text, at) {
        return Spelling::of([Some(plain.marked(WordMark::Negated))]);
    }
    let is_half_an_hour = text.has(at, Cue::HALF) && unit_at(text, at + 1) == Some(Unit::Hour);
    let directed = direction.filter(|_| piece.weekday.or(piece.month).is_none()).map(|mark| plain.marked(mark));
    let typical_day = [(Cue::WEEKEND, 6), (Cue::MIDWEEK, 2)].into_iter().find(|(cue, _)| text.has(at, *cue));
    Spelling::of([
        Some(plain),
        typical_day.map(|(_, day)| weekday(day)),
        directed,
        joined(text, at),
        text.language.singular(text.text(at)).map(Word::stem_of),
        is_half_an_hour.then(|| minutes(30)),
    ])
}

/// A number means something only with the word that it counts or that labels it.
fn number(text: &Document, at: usize) -> Spelling {
    let own = text.pieces[at].word;
    if let Some(date) = text.date_at(at) {
        let day = date.day.zip(date.month).map(|(day, of)| month(of).then(Word::counted(day.into())));
        return Spelling::of([day, date.month.map(month)]);
    }
    let count = text.number(at).and_then(Amount::count);
    let length = match unit_at(text, at + 1) {
        Some(Unit::Minute) => count.map(minutes),
        Some(Unit::Hour) => count.and_then(|hours| hours.checked_mul(60)).map(minutes),
        _ => None,
    };
    let next = Some(at + 1).filter(|next| text.runs_on(*next) && text.is_content(*next));
    let label = text.before(at, 2).rev().find(|before| !text.is_sign(*before, ":#")).filter(|at| text.is_content(*at));
    Spelling::of([
        length.or(next.map(|next| own.then(text.pieces[next].word))),
        label.map(|label| text.pieces[label].word.then(own)),
        next.is_none().then(|| own.marked(WordMark::Lone)),
        // A long number or a decimal is a code, whatever follows it.
        ((text.text(at).len() > 4 || count.is_none()) && next.is_some()).then(|| own.marked(WordMark::Lone)),
    ])
}
