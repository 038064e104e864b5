//! Splits plain text into numerals, words and signs.

use std::ops::Range;

use super::plain::{CELL, CLOSE, LIST_ITEM, NEXT, OPEN, ROW_END};
use super::words::Word;
use crate::types::numeral::separates_groups;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Numeral,
    Word,
    Sign,
}

/// The white space between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    None,
    Space,
    Line,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// This is the digest of `text`, by which the token is looked up in tables of words.
    pub form: Word,
    pub gap: Gap,
    pub span: Range<usize>,
}

impl Token<'_> {
    /// Returns whether the token, in any letter case, is one of these space-separated, lower-case words.
    pub fn is(&self, words: &str) -> bool {
        let (words, text) = (words.as_bytes(), self.text.as_bytes());
        let is_here = |at: usize| {
            let (before, after) = (at.checked_sub(1).map(|before| words[before]), words.get(at + text.len()));
            before.is_none_or(|byte| byte == b' ')
                && after.is_none_or(|byte| *byte == b' ')
                && words.get(at..at + text.len()).is_some_and(|word| word.eq_ignore_ascii_case(text))
        };
        // Most tokens are ruled out by their first letter.
        let first = text[0].to_ascii_lowercase();
        words.contains(&first) && (0..words.len()).any(|at| words[at] == first && is_here(at))
    }

    pub fn touches_previous(&self) -> bool {
        self.gap == Gap::None
    }
}

pub fn is_at(tokens: &[Token], index: usize, words: &str) -> bool {
    tokens.get(index).is_some_and(|token| token.gap != Gap::Line && token.is(words))
}

/// In a script without spaces each character is a token of its own, so that `100円です` shows its `円`.
fn in_word(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphabetic();
    }
    c.is_alphabetic() && !is_unspaced(c)
}

/// Returns whether `c` is a letter of Chinese, Japanese, Korean or Thai.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{e00}'..='\u{e7f}')
}

pub fn split(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 4);
    let (mut at, mut gap) = (0, Gap::Line);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        if c.is_whitespace() || matches!(c, OPEN | CLOSE | NEXT) {
            gap = if matches!(c, '\n' | '\t' | CELL | ROW_END | LIST_ITEM | OPEN | CLOSE | NEXT) || gap == Gap::Line {
                Gap::Line
            } else {
                Gap::Space
            };
            at += c.len_utf8();
            continue;
        }
        // `$.75` starts with its point, but `Rs.75` and `the end.75` do not.
        let after_word =
            gap == Gap::None && tokens.last().is_some_and(|last| last.kind != TokenKind::Sign || last.text == ".");
        let bare_fraction = c == '.' && !after_word && rest[1..].starts_with(|c: char| c.is_ascii_digit());
        let (kind, length) = match c {
            _ if c.is_ascii_digit() || bare_fraction => (TokenKind::Numeral, numeral_length(rest)),
            _ if in_word(c) => (TokenKind::Word, rest.find(|c| !in_word(c)).unwrap_or(rest.len())),
            _ => (TokenKind::Sign, c.len_utf8()),
        };
        let text = &rest[..length];
        tokens.push(Token { kind, text, form: Word::of(text), gap, span: at..at + length });
        (at, gap) = (at + length, Gap::None);
    }
    tokens
}

/// Groups of digits with white space between them stay separate tokens. `scan::number` judges whether to join them.
fn numeral_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |at: &usize| {
        let joins = bytes[*at] != b' ' && bytes[*at].is_ascii() && separates_groups(bytes[*at].into());
        bytes[*at].is_ascii_digit() || (joins && bytes.get(at + 1).is_some_and(u8::is_ascii_digit))
    };
    (0..bytes.len()).take_while(continues).count()
}
