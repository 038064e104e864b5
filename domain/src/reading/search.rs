//! Ranks claims by the words that they share with a buyer's phrase.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::document::{Document, PieceKind};
use super::lang::cues::Cue;
use super::link::index::{IndexedClaim, NamePart, Names, Shelf};
use super::link::spelling;
use super::text::words::Word;
use crate::limits;
use crate::types::names::ClaimKey;

/// One word of the buyer's phrase.
struct Sought {
    spellings: Vec<Word>,
    weight: u32,
    /// This is false for a number or a word such as `price`, which only chooses among claims that other words found.
    finds: bool,
}

impl Names {
    fn with_any<'n>(&'n self, spellings: &[Word]) -> impl Iterator<Item = &'n IndexedClaim> {
        let shelves = [Shelf::Prices, Shelf::Terms, Shelf::Stock];
        spellings.iter().flat_map(move |word| {
            shelves.into_iter().flat_map(move |shelf| self.with(shelf, *word).take(limits::VARIANTS))
        })
    }

    fn sought_in(&self, phrase: &str) -> Vec<Sought> {
        let text = Document::of_label(phrase);
        let spellings = spelling::of(&text);
        let counts = |at: &usize| text.is_content(*at) || text.is_kind(*at, PieceKind::Number);
        let sought = |at: usize| {
            let spellings: Vec<Word> = spellings[at].words().collect();
            // Each doubling of the claims that have a word takes a step off its weight.
            let rarity = 16_u32.saturating_sub(self.with_any(&spellings).count().max(1).ilog2());
            let weight = if text.is_distinctive(at) { 2 * rarity } else { rarity };
            Sought {
                spellings,
                weight,
                finds: !text.is_kind(at, PieceKind::Number) && !text.has(at, Cue::GENERIC | Cue::HEAD),
            }
        };
        (0..text.len()).filter(counts).take(limits::SEARCH_WORDS).map(sought).collect()
    }

    /// Returns the matching claims, the best first. Among equals, the claim with the fewest words comes first.
    pub fn best_matches(&self, phrase: &str) -> Vec<ClaimKey> {
        let mut sought = self.sought_in(phrase);
        if !sought.iter().any(|word| word.finds) {
            sought.iter_mut().for_each(|word| word.finds = true);
        }
        let found = sought.iter().filter(|word| word.finds).flat_map(|word| self.with_any(&word.spellings));
        let found: HashMap<&ClaimKey, &IndexedClaim> = found.map(|entry| (&entry.key, entry)).collect();
        let rank = |entry: &IndexedClaim| {
            // A word of a tag or of the key counts for half.
            let worth = |word: &Sought| {
                let shared = entry.words.iter().filter(|name| word.spellings.contains(&name.word));
                word.weight * shared.map(|name| if name.zone == NamePart::Spare { 1 } else { 2 }).max().unwrap_or(0)
            };
            let own = entry.words.iter().filter(|name| name.zone != NamePart::Spare && !name.is_alias());
            (Reverse(sought.iter().map(worth).sum::<u32>()), own.count())
        };
        let mut ranked: Vec<_> = found.into_iter().map(|(key, entry)| (rank(entry), key)).collect();
        ranked.sort_unstable();
        ranked.into_iter().take(limits::RANKED_CLAIMS).map(|(_, key)| key.clone()).collect()
    }
}
