//! A text as the later stages see it: pieces, each with its cues, in sentences, lists and tables.

mod dates;
mod fields;
mod layout;
mod pieces;
mod rates;

use std::ops::Range;

use layout::{Block, Layout};
use pieces::Piece;
pub use pieces::PieceKind;
pub use rates::Rate;

use super::lang::Language;
use super::lang::cues::Cue;
use super::lang::rules::{Match, Symbol, Symbols};
use super::text::plain::Plain;
use super::text::tokens::{self, Gap, Token};
use super::text::words::Word;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::figure::Figure;

/// A range of pieces.
pub type Span = Range<usize>;

pub struct Document {
    plain: Plain,
    pub language: Language,
    pub pieces: Vec<Piece>,
    pub layout: Layout,
}

impl Document {
    /// Parses a text. A sign that is also a word, such as `TRY`, is money if it means one of `currencies`.
    pub fn of(text: &str, usual: Language, currencies: &[Currency]) -> Self {
        Self::in_language(text, |tokens| Language::of(tokens, usual), currencies)
    }

    pub fn in_language(text: &str, language_of: impl Fn(&[Token]) -> Language, currencies: &[Currency]) -> Self {
        let plain = Plain::of(text);
        let tokens = tokens::split(&plain.text);
        let language = language_of(&tokens);
        let pieces = pieces::of(&tokens, language, currencies);
        let mut document = Self { plain, language, pieces, layout: Layout::default() };
        document.apply_rules();
        document.layout = Layout::of(&document);
        for (place, block) in document.layout.blocks.iter().enumerate() {
            document.pieces[block.span.clone()].iter_mut().for_each(|piece| piece.block = place);
        }
        document.note_periods();
        document
    }

    /// Parses a label: a claim's statement, an alias or a field's name.
    pub fn of_label(text: &str) -> Self {
        Self::of(text, Language::default(), &[])
    }

    /// Parses another label of the same claim, which is likely to be in the same language as this one.
    pub fn beside(&self, label: &str) -> Self {
        Self::of(label, self.language, &[])
    }

    /// Matches the language's rules against the pieces as they stand.
    pub fn apply_rules(&mut self) {
        let mut matches = Vec::with_capacity(2 * self.len());
        (0..self.len()).for_each(|at| self.language.rules().matches(self, at, &mut |found| matches.push(found)));
        // Longer phrases are applied last, so that they decide what their words mean.
        matches.sort_by_key(|found| found.pieces.len());
        let mut idioms = Vec::new();
        for Match { rule, pieces } in matches {
            idioms.extend(rule.cues.has(Cue::IDIOM).then(|| pieces.clone()));
            for at in pieces.clone() {
                self.pieces[at].take(rule, at == pieces.start);
            }
        }
        for at in idioms.into_iter().flatten() {
            let piece = &mut self.pieces[at];
            (piece.cues, piece.unit, piece.month, piece.weekday) = (Cue::IDIOM | Cue::FILLER, None, None, None);
        }
    }

    /// Takes these numbers for prices, although they have no sign.
    pub fn take_as_money(&mut self, numbers: &[usize]) {
        numbers.iter().for_each(|at| self.pieces[*at].kind = PieceKind::Money);
        if !numbers.is_empty() {
            self.apply_rules();
            self.note_periods();
        }
    }

    fn note_periods(&mut self) {
        for at in 0..self.len() {
            if self.pieces[at].kind == PieceKind::Money {
                let (period, currency) = (self.rate_of(at).period(), self.currency_named_after(at));
                self.pieces[at]
                    .figure
                    .iter_mut()
                    .for_each(|figure| (figure.per, figure.unit) = (period, currency.unwrap_or(figure.unit)));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    pub fn is_json(&self) -> bool {
        self.plain.is_json
    }

    pub fn text(&self, at: usize) -> &str {
        self.pieces.get(at).map_or("", |piece| &self.plain.text[piece.bytes.clone()])
    }

    /// Returns whether the piece at `at` is one of these signs.
    pub fn is_sign(&self, at: usize, signs: &str) -> bool {
        self.is_kind(at, PieceKind::Sign) && signs.contains(self.text(at))
    }

    pub fn is_kind(&self, at: usize, kind: PieceKind) -> bool {
        self.pieces.get(at).is_some_and(|piece| piece.kind == kind)
    }

    pub fn has(&self, at: usize, cue: Cue) -> bool {
        self.pieces.get(at).is_some_and(|piece| piece.cues.has(cue))
    }

    pub fn any(&self, mut span: Span, cue: Cue) -> bool {
        span.any(|at| self.has(at, cue))
    }

    /// Returns each run of pieces on one line that have one of these cues.
    pub fn runs_of(&self, cue: Cue) -> impl Iterator<Item = Span> {
        let goes_on = move |at: &usize| self.has(*at, cue) && self.runs_on(*at);
        let starts =
            (0..self.len()).filter(move |at| self.has(*at, cue) && !(*at > 0 && self.has(at - 1, cue) && goes_on(at)));
        starts.map(move |start| start..(start + 1..self.len()).take_while(goes_on).last().unwrap_or(start) + 1)
    }

    pub fn cues(&self, span: Span) -> Cue {
        self.pieces.get(span).unwrap_or_default().iter().fold(Cue::NONE, |all, piece| all | piece.cues)
    }

    pub fn figure(&self, at: usize) -> Option<Figure> {
        self.pieces.get(at)?.figure.as_deref().copied()
    }

    pub fn number(&self, at: usize) -> Option<Amount> {
        self.figure(at)
            .filter(|_| self.is_kind(at, PieceKind::Number))
            .map(|figure| figure.amounts().max().unwrap_or(figure.amount))
    }

    pub fn money(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|at| self.is_kind(*at, PieceKind::Money))
    }

    /// Returns whether there is a piece at `at`, on the same line and in the same cell as the piece before.
    pub fn runs_on(&self, at: usize) -> bool {
        self.pieces.get(at).is_some_and(|piece| piece.gap != Gap::Line)
    }

    pub fn touches_previous(&self, at: usize) -> bool {
        self.pieces.get(at).is_some_and(|piece| piece.gap == Gap::None)
    }

    pub fn is_capitalised(&self, at: usize) -> bool {
        self.text(at).starts_with(char::is_uppercase)
    }

    /// Returns whether the piece is written as a code is: `SPRING10`.
    pub fn is_in_capitals(&self, at: usize) -> bool {
        self.text(at).len() > 3 && !self.text(at).contains(char::is_lowercase)
    }

    /// Returns whether the piece is a number with two decimals, as a price has.
    pub fn has_cents(&self, at: usize) -> bool {
        self.is_kind(at, PieceKind::Number)
            && self.text(at).rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2)
    }

    pub fn has_money(&self, mut span: Span) -> bool {
        span.any(|at| self.is_kind(at, PieceKind::Money))
    }

    /// Returns whether the piece is a word that could name or describe something.
    pub fn is_content(&self, at: usize) -> bool {
        self.pieces.get(at).is_some_and(|piece| {
            piece.kind == PieceKind::Word && piece.word != Word::EMPTY && !piece.cues.has(Cue::FILLER)
        })
    }

    /// Returns whether the piece is a word that no rule knows, and so is likely to be a name.
    pub fn is_telling(&self, at: usize) -> bool {
        self.is_content(at)
            && self.pieces[at].cues == Cue::NONE
            && self.pieces[at].unit.is_none()
            && self.pieces[at].weekday.is_none()
    }

    /// Returns whether the piece is a word that few things are called by.
    /// Unlike a telling word, it may have cues, as `deposit` does.
    pub fn is_distinctive(&self, at: usize) -> bool {
        const WEAK: Cue = Cue::GENERIC
            .or(Cue::COMMON)
            .or(Cue::ATTRIBUTE)
            .or(Cue::HEAD)
            .or(Cue::PIECE)
            .or(Cue::RECURRING)
            .or(Cue::WEEKEND)
            .or(Cue::MIDWEEK);
        self.is_content(at) && {
            let piece = &self.pieces[at];
            !piece.cues.has(WEAK) && piece.unit.is_none() && piece.weekday.or(piece.month).is_none()
        }
    }

    /// Returns whether the piece is a part of an address such as `40 Mill Court`.
    pub fn is_in_an_address(&self, at: usize) -> bool {
        const NAME_WORDS: usize = 4;
        let is_a_name = |at: &usize| {
            self.is_content(*at) && (self.is_telling(*at) || self.is_capitalised(*at) || self.has(*at, Cue::STREET))
        };
        let number = (at..=at)
            .chain(self.before(at, NAME_WORDS).rev())
            .find(|at| !is_a_name(at))
            .filter(|at| self.is_kind(*at, PieceKind::Number));
        number.is_some_and(|number| {
            self.after(number, NAME_WORDS + 1)
                .take_while(is_a_name)
                .any(|street| street >= at && street > number + 1 && self.has(street, Cue::STREET))
        })
    }

    /// Returns whether a hyphen joins the piece to the one before.
    pub fn is_hyphenated(&self, at: usize) -> bool {
        at > 0 && at < self.len() && self.space_before(at) == "-"
    }

    pub fn block_at(&self, at: usize) -> &Block {
        &self.layout.blocks[self.pieces[at].block]
    }

    /// Returns up to `most` pieces before this one, in its sentence or cell.
    pub fn before(&self, at: usize, most: usize) -> Span {
        at.saturating_sub(most).max(self.block_at(at).span.start).min(at)..at
    }

    /// Returns up to `most` pieces after this one, in its sentence or cell.
    pub fn after(&self, at: usize, most: usize) -> Span {
        at + 1..(at + 1 + most).min(self.block_at(at).span.end).max(at + 1)
    }

    /// Returns the sentence or the cell that this piece is in. A very long one is cut to the part near the piece.
    pub fn sentence(&self, at: usize) -> Span {
        const REACH: usize = 100;
        self.before(at, REACH).start..self.after(at, REACH).end
    }

    pub fn is_in_a_question(&self, at: usize) -> bool {
        self.is_sign(self.block_at(at).span.end.saturating_sub(1), "?")
    }

    fn space_before(&self, at: usize) -> &str {
        &self.plain.text
            [at.checked_sub(1).map_or(0, |before| self.pieces[before].bytes.end)..self.pieces[at].bytes.start]
    }

    pub fn follows_a_tilde(&self, at: usize) -> bool {
        self.plain.follows_tilde(self.pieces[at].bytes.start)
    }

    /// Returns the bytes that these pieces take up in the original text.
    pub fn original(&self, span: &Span) -> Range<usize> {
        self.plain.original(&(self.pieces[span.start].bytes.start..self.pieces[span.end - 1].bytes.end))
    }
}

impl Symbols for Document {
    fn symbol(&self, at: usize, start: usize) -> Option<Symbol> {
        let piece = self.pieces.get(at).filter(|piece| at == start || piece.gap != Gap::Line)?;
        match piece.kind {
            PieceKind::Money => Some(Symbol::Money),
            PieceKind::Percent => Some(Symbol::Percent),
            PieceKind::Number => Some(Symbol::Number),
            PieceKind::Sign if self.is_sign(at, ".!?。|") => None,
            PieceKind::Word | PieceKind::Sign | PieceKind::Clock => Some(Symbol::Word(piece.form)),
        }
    }

    fn number_word(&self, at: usize) -> Option<Word> {
        self.pieces[at].is_in_words.then_some(self.pieces[at].form)
    }

    fn starts_a_sentence(&self, at: usize) -> bool {
        !self.runs_on(at) || self.is_sign(at - 1, ".!?。|¡¿-•")
    }

    fn is_skippable(&self, at: usize) -> bool {
        matches!(self.pieces[at].kind, PieceKind::Word | PieceKind::Number)
    }
}
