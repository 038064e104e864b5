//! Puts words in the form in which they are compared.
//! This is the one normaliser: the reader, the index of names and the searches all use it.

use std::cell::RefCell;
use std::num::NonZeroU64;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use crate::types::prose::bare;

/// The digest of a word or of a phrase, so that comparing needs no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(NonZeroU64);

/// Cuts a lower-case word down to its stem.
pub fn stem(lowered: &str) -> String {
    Stemmer::create(Algorithm::English).stem(lowered).into_owned()
}

impl Word {
    /// These two constants are the start and the multiplier of the FNV-1a hash.
    pub const EMPTY: Self = Self::new(0xcbf2_9ce4_8422_2325);
    const PRIME: u64 = 0x100_0000_01b3;

    /// A digest is never 0, so that an `Option` of one takes no more room.
    const fn new(hash: u64) -> Self {
        Self(match NonZeroU64::new(hash) {
            Some(hash) => hash,
            None => NonZeroU64::MIN,
        })
    }

    /// Returns the digest of the text as it is written, apart from letter case and accents.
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

    /// Returns the digest of the stem of `text`. `self` must be the digest of `text`.
    /// Stemming is costly, so each thread remembers the stems that it has made.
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

    /// Returns the digest of a number that stands for a day, a month or the like, whatever the language.
    pub fn counted(number: u64) -> Self {
        Self::EMPTY.then(Self::new(number.wrapping_add(1)))
    }

    pub const fn then(self, next: Self) -> Self {
        Self::new((self.0.get().rotate_left(23) ^ next.0.get()).wrapping_mul(Self::PRIME))
    }

    /// Returns a distinct digest for the word in a special role, such as after `from` or after `no`.
    pub const fn marked(self, mark: WordMark) -> Self {
        self.then(Self::new(mark as u64 + 1))
    }

    pub fn byte(self) -> u8 {
        self.0.get().to_le_bytes()[3]
    }
}

#[derive(Clone, Copy)]
pub enum WordMark {
    Negated,
    Origin,
    Destination,
    /// The number stands with no noun, as in `the 50`.
    Lone,
    /// The word stands in a claim's text, and not in its name.
    InText,
    Weekday,
    Month,
    Minutes,
    Unit,
    /// The last three marks keep the shelves and the groups of the index apart.
    OfATerm,
    OfStock,
    Group,
}
