//! Words as they are compared: in lower case, in the singular and without accents.

use std::num::NonZeroU64;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The digest of a word or of a phrase, so that comparing needs no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(NonZeroU64);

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

    pub fn of(text: &str) -> Self {
        if !text.is_ascii() {
            let bare: String = text.to_lowercase().nfd().filter(|c| !is_combining_mark(*c)).collect();
            return Self::singular(bare.as_bytes());
        }
        Self::singular(text.as_bytes())
    }

    fn singular(word: &[u8]) -> Self {
        let ends = |ending: &str| {
            word.len() > ending.len().max(2)
                && word[word.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
        };
        // `ie` becomes `y` too, so that `hoodies` and `batteries` both find their singular.
        let (cut, ending): (usize, &[u8]) = match word.last().map(u8::to_ascii_lowercase) {
            Some(b's') if word.len() < 4 || ends("ss") || ends("us") || ends("is") => (0, b""),
            Some(b's') if ends("ies") => (3, b"y"),
            Some(b's') if ends("sses") || ends("ches") || ends("shes") || ends("xes") => (2, b""),
            Some(b's') => (1, b""),
            Some(b'e') if ends("ie") => (2, b"y"),
            _ => (0, b""),
        };
        let bytes = word[..word.len() - cut].iter().chain(ending);
        Self::new(bytes.fold(Self::EMPTY.0.get(), |hash, byte| {
            (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(Self::PRIME)
        }))
    }

    pub fn then(self, next: Self) -> Self {
        Self::new((self.0.get().rotate_left(23) ^ next.0.get()).wrapping_mul(Self::PRIME))
    }

    pub fn phrase(words: &[Self]) -> Self {
        words.iter().copied().fold(Self::EMPTY, Self::then)
    }

    /// As in `no backlight` and `waterproof: no`.
    pub fn negated(self) -> Self {
        Self::new(!self.0.get())
    }

    pub fn byte(self) -> u8 {
        self.0.get().to_le_bytes()[3]
    }
}
