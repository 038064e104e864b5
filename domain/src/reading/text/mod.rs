//! A text as tokens, each with its word and its cues.

pub mod latex;
pub mod layout;
pub mod plain;
pub mod tokens;
pub mod words;

use std::ops::Range;

use crate::reading::cues::{self, Cue};
use crate::reading::plain::Plain;
use crate::reading::tokens::{Gap, Kind, Token};
use crate::reading::words::Word;

/// A range of tokens.
pub type Place = Range<usize>;

pub struct Text<'a> {
    pub plain: &'a Plain,
    pub tokens: Vec<Token<'a>>,
    pub words: Vec<Word>,
    cues: Vec<Cue>,
}

impl<'a> Text<'a> {
    pub fn of(plain: &'a Plain) -> Self {
        let tokens = tokens::split(&plain.text);
        let look_up = |(at, token): (usize, &Token)| {
            let follows = |test: fn(&Token) -> bool| token.touches_previous() && at > 0 && test(&tokens[at - 1]);
            match token.text {
                // `can't`, `it's`.
                "t" if follows(|before| before.text == "'") => (Word::EMPTY, Cue::NEGATION | Cue::FILLER),
                "s" | "S" | "m" | "d" | "ll" if follows(|before| before.text == "'") => {
                    (Word::EMPTY, Cue::SILENT | Cue::FILLER | Cue::LINK)
                }
                // `Pro+`.
                "+" if follows(|before| before.kind == Kind::Word) => cues::look_up("plus"),
                text => cues::look_up(text),
            }
        };
        let (words, cues) = tokens.iter().enumerate().map(look_up).unzip();
        Self { plain, tokens, words, cues }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn has(&self, at: usize, cue: Cue) -> bool {
        self.cues.get(at).is_some_and(|cues| cues.has(cue))
    }

    pub fn has_any_cue(&self, at: usize) -> bool {
        self.cues[at] != Cue::default()
    }

    pub fn any(&self, mut place: Place, cue: Cue) -> bool {
        place.any(|at| self.has(at, cue))
    }

    /// Whether the token here is one of these space-separated words.
    pub fn is(&self, at: usize, words: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(words))
    }

    pub fn says(&self, mut place: Place, words: &str) -> bool {
        place.any(|at| self.is(at, words))
    }

    pub fn is_kind(&self, at: usize, kind: Kind) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == kind)
    }

    /// Whether there is a token here, on the line and in the cell of the one before.
    pub fn runs_on(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.gap != Gap::Line)
    }

    pub fn is_capitalised(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.text.starts_with(char::is_uppercase))
    }

    pub fn is_plural(&self, at: usize) -> bool {
        self.runs_on(at)
            && self.tokens[at].text.len() > 3
            && self.tokens[at].text.ends_with('s')
            && !self.has(at, Cue::FILLER | Cue::JOIN | Cue::PRICE)
    }

    /// `one-off`, `one time`, `per stay`.
    pub fn says_one_off(&self, mut place: Place) -> bool {
        let second = |at: usize| self.after(at + 1, 2).find(|at| !self.is(*at, "-"));
        place.any(|at| {
            (self.is(at, "one") && second(at).is_some_and(|at| self.is(at, "off time")))
                || (self.is(at, "per") && self.is(at + 1, "stay booking"))
        })
    }

    /// Whether this token is one of the words by which names are compared.
    pub fn is_in_names(&self, at: usize) -> bool {
        let is_plus = self.tokens[at].text == "+"
            && self.tokens[at].touches_previous()
            && at > 0
            && self.is_kind(at - 1, Kind::Word);
        (self.tokens[at].kind != Kind::Sign || is_plus) && !self.has(at, Cue::SILENT)
    }

    /// Up to `most` tokens before this one, on its line.
    pub fn before(&self, at: usize, most: usize) -> Place {
        at - (1..=at).rev().take(most).take_while(|at| self.runs_on(*at)).count()..at
    }

    /// Up to `most` tokens from this one, on the line of the one before.
    pub fn after(&self, at: usize, most: usize) -> Place {
        at..at + (at..self.len()).take(most).take_while(|at| self.runs_on(*at)).count()
    }

    /// The white space before a token.
    pub fn space_before(&self, at: usize) -> &str {
        &self.plain.text[at.checked_sub(1).map_or(0, |before| self.tokens[before].span.end)..self.tokens[at].span.start]
    }

    /// Where these tokens stand in the original text, in bytes.
    pub fn original(&self, place: &Place) -> Range<usize> {
        self.plain.original(&(self.tokens[place.start].span.start..self.tokens[place.end - 1].span.end))
    }
}

/// Of things that stand in order and do not overlap, those that are in this place.
pub fn within<'t, T>(things: &'t [T], place: &Place, place_of: impl Fn(&T) -> &Place) -> &'t [T] {
    let first = things.partition_point(|thing| place_of(thing).end <= place.start);
    let count = things[first..].partition_point(|thing| place_of(thing).start < place.end);
    &things[first..first + if place.is_empty() { 0 } else { count }]
}
