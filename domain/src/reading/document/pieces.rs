//! Joins tokens into pieces, so that a whole figure, a code or a time of day is one thing.

use std::ops::Range;

use crate::reading::lang::Language;
use crate::reading::lang::cues::Cue;
use crate::reading::lang::rules::Rule;
use crate::reading::scan::figures::{self, ScannedFigure};
use crate::reading::scan::number;
use crate::reading::text::tokens::{self, Gap, Token, is_unspaced};
use crate::reading::text::words::Word;
use crate::rules::CURRENT;
use crate::types::currency::Currency;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::measure::Unit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PieceKind {
    Word,
    Sign,
    Number,
    Money,
    Percent,
    /// The piece is a time of day, which counts nothing and is no day of the month.
    Clock,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub kind: PieceKind,
    /// Patterns match this form, which is the word as it is written.
    pub form: Word,
    /// Names are compared by this word, which is the piece's stem or what a rule says that the piece means.
    pub word: Word,
    pub cues: Cue,
    pub gap: Gap,
    /// The piece is in the sentence or cell that has this place in the layout's `blocks`.
    pub block: usize,
    pub figure: Option<Box<Figure>>,
    pub unit: Option<Unit>,
    pub month: Option<u32>,
    pub weekday: Option<u32>,
    /// A rule gives this number to a phrase that implies one, such as `half price` or `tomorrow`.
    pub number: Option<u32>,
    pub is_in_words: bool,
    /// The piece is a letter of a script with no spaces. Its `word` is that letter with the next.
    pub is_unspaced: bool,
    /// A figure keeps every rule that matched it. Any other piece keeps only the rules with a cue in `DECIDES`.
    pub rules: Vec<&'static Rule>,
    /// The piece takes up these bytes of the plain text.
    pub(super) bytes: Range<usize>,
}

/// These cues make a term or a promise of the words that have them.
const DECIDES: Cue = Cue::PROMISES.or(Cue::YES).or(Cue::ACCEPTS).or(Cue::IN_STOCK).or(Cue::OUT_OF_STOCK);

impl Piece {
    fn new(kind: PieceKind, tokens: &[Token], form: Word, word: Word) -> Self {
        let bytes = tokens[0].span.start..tokens[tokens.len() - 1].span.end;
        Self {
            kind,
            form,
            word,
            cues: Cue::NONE,
            gap: tokens[0].gap,
            block: 0,
            figure: None,
            unit: None,
            month: None,
            weekday: None,
            number: None,
            is_in_words: false,
            is_unspaced: false,
            rules: Vec::new(),
            bytes,
        }
    }

    fn numeric(kind: PieceKind, tokens: &[Token], figure: Figure) -> Self {
        let amount = figure.amounts().max().unwrap_or(figure.amount);
        let word = Word::of(&amount.without_trailing_zeros().to_string());
        let is_in_words = tokens.iter().all(|token| token.kind != tokens::TokenKind::Numeral);
        // A pattern may spell a number out, as in `one off`.
        let form = if let [only] = tokens { only.form } else { word };
        Self { figure: Some(figure.into()), is_in_words, ..Self::new(kind, tokens, form, word) }
    }

    pub(super) fn take(&mut self, rule: &'static Rule, is_first: bool) {
        // Only rules that decide something are kept by name, since nearly every word has some small cue.
        if self.figure.is_some() || rule.cues.has(DECIDES) {
            self.rules.push(rule);
        }
        self.cues = self.cues | rule.cues;
        if is_first {
            (self.unit, self.number) = (rule.unit.or(self.unit), rule.number.or(self.number));
            (self.month, self.weekday) = (rule.month.or(self.month), rule.weekday.or(self.weekday));
        }
        if let Some(means) = rule.means.filter(|_| self.kind == PieceKind::Word) {
            self.word = if is_first { means } else { Word::EMPTY };
            self.cues =
                if is_first && !rule.cues.has(Cue::FILLER) { self.cues.without(Cue::FILLER) } else { self.cues };
            self.cues = if rule.cues.has(Cue::COMMON) { self.cues } else { self.cues.without(Cue::COMMON) };
        }
    }

    /// Returns the name of the rule that gave the piece one of these cues.
    pub fn rule_for(&self, cue: Cue) -> Option<&'static str> {
        self.rules.iter().find(|rule| rule.cues.has(cue)).map(|rule| rule.name)
    }
}

/// Returns the figure that was found.
/// If its sign is also a word, the result is `None` unless the register has prices in that currency.
fn settled(found: &ScannedFigure, currencies: &[Currency]) -> Option<Figure> {
    if !found.figure.doubtful {
        return Some(found.figure);
    }
    let is_meant =
        |currency: &&Currency| CURRENT.admits(found.figure.unit, **currency) || found.codes.contains(currency.code());
    let currency = currencies.iter().find(is_meant)?;
    Some(Figure { unit: Denomination::One(*currency), doubtful: false, ..found.figure })
}

pub fn of(tokens: &[Token], language: Language, currencies: &[Currency]) -> Vec<Piece> {
    let found = figures::figures(tokens, language);
    let mut money =
        found.iter().filter_map(|found| Some((found.tokens.clone(), settled(found, currencies)?))).peekable();
    let (mut pieces, mut at) = (Vec::with_capacity(tokens.len()), 0);
    while at < tokens.len() {
        let free = &tokens[at..money.peek().map_or(tokens.len(), |(span, _)| span.start.max(at))];
        if let Some((span, figure)) = money.next_if(|_| free.is_empty()) {
            let kind = if figure.unit == Denomination::Percent { PieceKind::Percent } else { PieceKind::Money };
            pieces.push(Piece::numeric(kind, &tokens[span.clone()], figure));
            at = span.end;
        } else {
            at += add_next(free, language, &mut pieces);
        }
    }
    pieces
}

fn is_touching(tokens: &[Token], at: usize, kind: tokens::TokenKind) -> bool {
    tokens.get(at).is_some_and(|token| token.kind == kind && token.touches_previous())
}

/// Adds the piece that these tokens start with, and returns how many tokens it took.
fn add_next(tokens: &[Token], language: Language, pieces: &mut Vec<Piece>) -> usize {
    use tokens::TokenKind::{Numeral, Sign, Word as Letters};
    let (first, last_kind) = (&tokens[0], pieces.last().map(|last| last.kind));
    let joins = |sign: &str, kind| first.text == sign && first.touches_previous() && is_touching(tokens, 1, kind);
    let (piece, length) = match first.kind {
        // `3-bed` and `add-on` are read as if they had a space.
        Sign if joins("-", Letters) || (joins("-", Numeral) && last_kind == Some(PieceKind::Word)) => return 1,
        // The `'s` of `it's` stays apart from the size `S`.
        Sign if joins("'", Letters) && tokens[1].text.len() <= 2 && !tokens[1].text.starts_with(char::is_uppercase) => {
            let form = Word::of(&["'", tokens[1].text].concat());
            (Piece { cues: Cue::FILLER, ..Piece::new(PieceKind::Word, &tokens[..2], form, form) }, 2)
        }
        Sign if first.text == "'" && first.touches_previous() => return 1,
        // The full stops of `inc.` and of `p.a` end no sentence.
        Sign if first.text == "."
            && first.touches_previous()
            && pieces.last().is_some_and(|last| {
                let is_an_initial = last.kind == PieceKind::Word
                    && last.bytes.len() == 1
                    && is_touching(tokens, 1, Letters)
                    && tokens[1].text.len() == 1;
                is_an_initial || language.rules().cues_of(last.form).has(Cue::ABBREVIATION)
            }) =>
        {
            return 1;
        }
        Sign if first.text.starts_with(is_unspaced) => {
            let next = tokens.get(1).filter(|next| next.touches_previous() && next.text.starts_with(is_unspaced));
            let is_alone = !first.touches_previous() || pieces.last().is_none_or(|last| !last.is_unspaced);
            let form = first.form;
            let word = next.map_or(if is_alone { form } else { Word::EMPTY }, |next| form.then(next.form));
            (Piece { is_unspaced: true, ..Piece::new(PieceKind::Word, &tokens[..1], form, word) }, 1)
        }
        Sign => (Piece::new(PieceKind::Sign, &tokens[..1], first.form, first.form), 1),
        Numeral
            if is_touching(tokens, 1, Sign)
                && tokens[1].text == ":"
                && is_touching(tokens, 2, Numeral)
                && tokens[2].text.len() == 2 =>
        {
            (Piece::new(PieceKind::Clock, &tokens[..3], Word::EMPTY, Word::EMPTY), 3)
        }
        Letters if is_touching(tokens, 1, Numeral) && !first.is("x") => code(tokens),
        Letters | Numeral => match number::counting(tokens, language) {
            Some(number) => {
                let figure = Figure {
                    is_spoken_short: number.is_spoken_short,
                    ..Figure::new(number.readings, Denomination::Bare)
                };
                (Piece::numeric(PieceKind::Number, &tokens[..number.length], figure), number.length)
            }
            None => (Piece::new(PieceKind::Word, &tokens[..1], first.form, first.form.stemmed(first.text)), 1),
        },
    };
    pieces.push(piece);
    length
}

/// Makes one piece of letters and digits that have nothing between them: `HAT069`, `MOVE10`, `i7`.
fn code(tokens: &[Token]) -> (Piece, usize) {
    let length = 1 + tokens[1..]
        .iter()
        .take_while(|token| token.kind != tokens::TokenKind::Sign && token.touches_previous())
        .count();
    let word = Word::of(&tokens[..length].iter().map(|token| token.text).collect::<String>());
    (Piece::new(PieceKind::Word, &tokens[..length], word, word), length)
}
