//! Words as they are compared. This is the one normaliser: the reader, the index of names and the searches all use it.

use std::cell::RefCell;
use std::num::NonZeroU64;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use crate::types::prose::bare;

/// The digest of a word or of a phrase, so that comparing needs no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(NonZeroU64);

/// A word in lower case, cut down to its stem.
pub fn stem(lowered: &str) -> String {
    Stemmer::create(Algorithm::English).stem(lowered).into_owned()
}

impl Word {
    /// FNV-1a's start and multiplier.
    pub const EMPTY: Self = Self::new(0xcbf2_9ce4_8422_2325);
    const PRIME: u64 = 0x100_0000_01b3;

    /// It is never 0, so that an `Option` of it takes no more room.
    const fn new(hash: u64) -> Self {
        Self(match NonZeroU64::new(hash) {
            Some(hash) => hash,
            None => NonZeroU64::MIN,
        })
    }

    /// The text as it is written, but for letter case and accents.
    pub fn of(text: &str) -> Self {
        if text.is_ascii() { Self::of_bytes(text.as_bytes()) } else { Self::of_bytes(bare(text).as_bytes()) }
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        let add = |hash: u64, byte: &u8| (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(Self::PRIME);
        Self::new(bytes.iter().fold(Self::EMPTY.0.get(), add))
    }

    pub fn stem_of(text: &str) -> Self {
        Self::of(text).stemmed(text)
    }

    /// The stem of `text`, whose digest this is. Stemming is costly, so each thread remembers the stems that it has made.
    pub fn stemmed(self, text: &str) -> Self {
        const REMEMBERED: usize = 8_192;
        thread_local! {
            static STEMS: RefCell<HashMap<Word, Word>> = RefCell::default();
        }
        STEMS.with_borrow_mut(|stems| {
            if stems.len() >= REMEMBERED {
                stems.clear();
            }
            *stems.entry(self).or_insert_with(|| Self::of(&stem(&bare(text))))
        })
    }

    /// A number that stands for a day, a month or the like, whatever the language.
    pub fn counted(number: u64) -> Self {
        Self::EMPTY.then(Self::new(number.wrapping_add(1)))
    }

    pub const fn then(self, next: Self) -> Self {
        Self::new((self.0.get().rotate_left(23) ^ next.0.get()).wrapping_mul(Self::PRIME))
    }

    /// The same word in a part that sets it apart, such as after `from` or after `no`.
    pub const fn marked(self, mark: Mark) -> Self {
        self.then(Self::new(mark as u64 + 1))
    }

    pub fn byte(self) -> u8 {
        self.0.get().to_le_bytes()[3]
    }
}

#[derive(Clone, Copy)]
pub enum Mark {
    Negated,
    Origin,
    Destination,
    /// A number that stands with no noun, as in `the 50`.
    Lone,
    /// It stands in a claim's text, and not in its name.
    InText,
    Weekday,
    Month,
    Minutes,
    Unit,
    /// These three keep the shelves and the groups of the index apart.
    OfATerm,
    OfStock,
    Group,
}
