//! Finds which claims are one product, and where their names clash, for whoever gives them names.

use std::collections::BTreeSet;

use super::document::Document;
use super::link::index::{Group, IndexedClaim, NamePart, NameWord, Names, Shelf, name_words};
use super::text::words::Word;
use crate::limits;
use crate::types::names::ClaimKey;

fn picks_a_variant(name: &NameWord) -> bool {
    name.is_attribute || name.is_number || name.is_numbered
}

fn own_words(entry: &IndexedClaim) -> impl Iterator<Item = &NameWord> {
    entry.words.iter().filter(|name| name.zone != NamePart::Spare && !name.is_alias())
}

/// Returns the words of a claim's statement that name the product, without a size, a colour or a way of billing.
fn product_words(entry: &IndexedClaim) -> BTreeSet<Word> {
    let names_it = |name: &&NameWord| !picks_a_variant(name) && (name.phrase == 0 || !name.is_weak);
    own_words(entry).filter(names_it).map(|name| name.word).collect()
}

fn words_in(name: &str) -> Vec<NameWord> {
    name_words(&Document::of_label(name), 0).into_iter().filter(|word| word.zone != NamePart::Spare).collect()
}

impl Names {
    fn product_of<'n>(&'n self, entry: &'n IndexedClaim) -> impl Iterator<Item = &'n IndexedClaim> {
        let (words, family) = (product_words(entry), self.group(Group::Family(entry.family)).take(limits::VARIANTS));
        let others = family.filter(move |other| other.key != entry.key && other.is_price() && entry.is_price());
        std::iter::once(entry).chain(others.filter(move |other| product_words(other) == words))
    }

    /// Returns this claim and the other variants of its product.
    pub fn variants_of(&self, key: &ClaimKey) -> Vec<ClaimKey> {
        self.entry(key).into_iter().flat_map(|entry| self.product_of(entry)).map(|entry| entry.key.clone()).collect()
    }

    /// Returns whether `name` has a word that this claim has and another of its variants lacks, as `large tee` does.
    pub fn means_the_variant(&self, key: &ClaimKey, name: &str) -> bool {
        let Some(entry) = self.entry(key) else { return false };
        let tells_apart = |word: &NameWord| {
            own_words(entry).any(|own| own.word == word.word)
                && self.product_of(entry).any(|other| !other.has(word.word))
        };
        words_in(name).iter().any(tells_apart)
    }

    /// Returns the price claims of other products that have exactly this name.
    pub fn others_called(&self, key: &ClaimKey, name: &str) -> Vec<ClaimKey> {
        let (words, own) = (words_in(name), self.variants_of(key));
        let is_said = |word| words.iter().any(|said| said.word == word);
        let found = words.iter().flat_map(|word| self.with(Shelf::Prices, word.word).take(limits::VARIANTS));
        let found = found.filter(|other| !own.contains(&other.key) && words.iter().all(|word| other.has(word.word)));
        let found: BTreeSet<_> =
            found.filter(|other| other.is_called_exactly(is_said)).map(|other| &other.key).collect();
        found.into_iter().cloned().collect()
    }

    /// Returns the other variants that have the same words, currency and period as this claim.
    pub fn twins_of(&self, key: &ClaimKey) -> Vec<ClaimKey> {
        let Some(entry) = self.entry(key) else { return Vec::new() };
        let said = |entry: &IndexedClaim| -> BTreeSet<Word> { own_words(entry).map(|name| name.word).collect() };
        let is_alike = |other: &&IndexedClaim| {
            (&other.shape, other.is_for_one_customer) == (&entry.shape, entry.is_for_one_customer)
                && said(other) == said(entry)
        };
        self.product_of(entry).skip(1).filter(is_alike).map(|other| other.key.clone()).collect()
    }
}
