//! The words of each language. No other part of the reader knows any.
//!
//! A language is a folder with `rules.txt` and `numbers.txt`. `rules.rs` and `numbers.rs` describe their formats.

pub mod cues;
pub mod currencies;
pub mod en;
pub mod numbers;
pub mod rules;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use foldhash::HashMap;

use super::text::tokens::{Token, TokenKind};
use super::text::words::Word;
use numbers::NumberWords;
use rules::Rulebook;

/// Each row has a language's code, rules and number words. English comes first, and is the default for a text.
const FOLDERS: [(&str, &str, &str); 4] = [
    ("en", include_str!("en/rules.txt"), include_str!("en/numbers.txt")),
    ("de", include_str!("de/rules.txt"), include_str!("de/numbers.txt")),
    ("es", include_str!("es/rules.txt"), include_str!("es/numbers.txt")),
    ("fr", include_str!("fr/rules.txt"), include_str!("fr/numbers.txt")),
];

/// These rules, for signs and abbreviations, hold in every language.
const COMMON: &str = include_str!("common.txt");

/// A language, as its place in `FOLDERS`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Language(usize);

struct Vocabulary {
    rules: Vec<Rulebook>,
    numbers: Vec<NumberWords>,
    /// Each word that is a whole pattern or a number maps to a bit for each language that has the word.
    spoken_in: HashMap<Word, u8>,
}

static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| {
    let rules: Vec<Rulebook> = FOLDERS.iter().map(|(_, rules, _)| Rulebook::parse(&[COMMON, rules])).collect();
    let numbers: Vec<NumberWords> = FOLDERS.iter().map(|(.., numbers)| NumberWords::parse(numbers)).collect();
    let mut spoken_in: HashMap<Word, u8> = HashMap::default();
    for place in 0..FOLDERS.len() {
        let words = rules[place].single_words().chain(numbers[place].single_words());
        words.for_each(|word| *spoken_in.entry(word).or_default() |= 1 << place);
    }
    Vocabulary { rules, numbers, spoken_in }
});

impl Language {
    /// Returns the language that most of these words belong to, or `usual` if there is little to go by.
    ///
    /// One short word that could be a name does not outvote `usual`: `Pro` and `Solo` are also German and Spanish.
    pub fn of(tokens: &[Token], usual: Self) -> Self {
        const ENOUGH_TOKENS: usize = 200;
        const SHORT_WORD_BYTES: usize = 5;
        let mut votes = [0_usize; FOLDERS.len()];
        votes[usual.0] = 3;
        let words =
            tokens.iter().take(ENOUGH_TOKENS).filter(|token| token.kind == TokenKind::Word && token.text.len() > 1);
        for (place, word) in words.enumerate() {
            let languages = WORDS.spoken_in.get(&word.form).copied().unwrap_or(0);
            let is_spoken_in =
                |folder: &usize| languages >> folder & 1 == 1 || WORDS.numbers[*folder].is_a_compound(word);
            let is_short = word.text.len() <= SHORT_WORD_BYTES && word.text.is_ascii();
            let weight = if is_short && (place == 0 || word.text.starts_with(char::is_uppercase)) { 2 } else { 4 };
            (0..FOLDERS.len()).filter(is_spoken_in).for_each(|folder| votes[folder] += weight);
        }
        Self((0..FOLDERS.len()).rev().max_by_key(|place| votes[*place]).unwrap_or(0))
    }

    pub fn rules(self) -> &'static Rulebook {
        &WORDS.rules[self.0]
    }

    /// Returns the word without its plural ending, where the English stemmer would leave that on.
    pub fn singular(self, word: &str) -> Option<&str> {
        const SHORTEST: usize = 4;
        let mut stripped = self.rules().plural_endings.iter().filter_map(|ending| word.strip_suffix(ending));
        stripped.find(|singular| singular.len() >= SHORTEST)
    }

    pub fn numbers(self) -> &'static NumberWords {
        &WORDS.numbers[self.0]
    }

    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        FOLDERS.iter().enumerate().map(|(place, (code, ..))| (*code, Self(place)))
    }
}
