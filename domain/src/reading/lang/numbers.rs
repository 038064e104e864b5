//! Reads a language's `numbers.txt`. Each line is a key, a colon and words with spaces between them.
//!
//! | Key | Its words |
//! |---|---|
//! | A number, such as `20` | Are that number |
//! | `x` and a number, such as `x100` | Multiply what comes before |
//! | `and` | Join the parts of a number |
//! | `a` | Count one before a multiplier, as in `a hundred` |
//! | `point`, `oh` | Are how a voice says `24.99` and `8.04` |
//! | `style` | `compounds` where a number is one word, units first; `scores` where twenties are counted, as in French |

use foldhash::HashMap;

use crate::reading::text::tokens::Token;
use crate::reading::text::words::Word;
use crate::types::prose::bare;

/// These are the forms of 0 to 9 in Chinese and Japanese, which are read in a text of any language.
pub const HAN_DIGITS: [&str; 10] = ["零〇", "一", "二两兩", "三", "四", "五", "六", "七", "八", "九"];
/// These are the forms of 10, 100, 1,000 and 10,000.
pub const HAN_SCALES: [&str; 4] = ["十", "百", "千", "万萬"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberWord {
    Small(u64),
    Scale(u64),
    And,
    Article,
    Point,
    Oh,
}

#[derive(Default)]
pub struct NumberWords {
    words: HashMap<Word, NumberWord>,
    pub has_compounds: bool,
    pub counts_in_scores: bool,
}

impl NumberWords {
    pub fn parse(file: &str) -> Self {
        let mut table = Self::default();
        for (key, words) in file.lines().filter_map(|line| line.split_once(": ")) {
            let meaning = match (key, key.trim_start_matches('x').parse()) {
                ("style", _) => {
                    (table.has_compounds, table.counts_in_scores) = (words == "compounds", words == "scores");
                    continue;
                }
                (_, Ok(scale)) if key.starts_with('x') => NumberWord::Scale(scale),
                (_, Ok(number)) => NumberWord::Small(number),
                ("and", _) => NumberWord::And,
                ("a", _) => NumberWord::Article,
                ("point", _) => NumberWord::Point,
                _ => NumberWord::Oh,
            };
            table.words.extend(words.split(' ').map(|word| (Word::of(word), meaning)));
        }
        table
    }

    pub fn get(&self, word: Word) -> Option<NumberWord> {
        self.words.get(&word).copied()
    }

    pub fn single_words(&self) -> impl Iterator<Item = Word> {
        self.words.keys().copied()
    }

    pub fn is_a_compound(&self, token: &Token) -> bool {
        const SHORTEST_COMPOUND: usize = 10;
        token.text.len() >= SHORTEST_COMPOUND && self.has_compounds && !self.parts(token).is_empty()
    }

    /// Returns the parts of a number word such as `neunundachtzig`, or nothing if any part is no number.
    pub fn parts(&self, token: &Token) -> Vec<NumberWord> {
        const LONGEST_COMPOUND: usize = 64;
        if !self.has_compounds || token.text.len() > LONGEST_COMPOUND {
            return Vec::from_iter(self.get(token.form));
        }
        let (word, mut parts) = (bare(token.text), Vec::new());
        let mut rest = word.as_str();
        while !rest.is_empty() {
            let Some((end, part)) =
                (1..=rest.len()).rev().find_map(|end| Some((end, self.get(Word::of(rest.get(..end)?))?)))
            else {
                return Vec::new();
            };
            parts.push(part);
            rest = &rest[end..];
        }
        parts
    }
}
