//! One part of the index: the claims that everyone may see, or one customer's own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::by_key::ByKey;
use super::shards::Shards;
use super::{Group, IndexedClaim, Shape, Shelf};
use crate::reading::text::words::Word;

#[derive(Clone, Default)]
pub struct Section {
    entries: Shards<Arc<IndexedClaim>>,
    postings: Shards<Posting>,
    /// This map counts the prices in each currency.
    currencies: BTreeMap<String, usize>,
    pub count: usize,
    pub stock_count: usize,
}

/// The claims that have one word. Most words of a large catalogue belong to a single claim.
#[derive(Clone)]
enum Posting {
    One(Arc<IndexedClaim>),
    Many(Arc<ByKey>),
}

fn places(entry: &IndexedClaim) -> Vec<Word> {
    let shelves = [Shelf::Prices, Shelf::Terms, Shelf::Stock].into_iter().filter(|shelf| shelf.holds(entry));
    let words = shelves.flat_map(|shelf| entry.words.iter().map(move |name| shelf.place(name.word)));
    let groups = [
        entry.is_price().then_some(Group::Family(entry.family)),
        entry.is_price().then_some(Group::Prices),
        entry.used_as.map(Group::UsedAs),
        entry.period().map(|_| Group::Recurring),
    ];
    let mut places: Vec<Word> = words.chain(groups.into_iter().flatten().map(Group::place)).collect();
    places.sort_unstable();
    places.dedup();
    places
}

impl Section {
    /// Makes a section with undivided maps, since there may be thousands of customers and most have few claims.
    pub fn of_a_customer() -> Self {
        let (entries, postings) = (Shards::in_one_part(), Shards::in_one_part());
        Self { entries, postings, currencies: BTreeMap::new(), count: 0, stock_count: 0 }
    }

    pub fn insert(&mut self, entry: &Arc<IndexedClaim>) {
        self.entries.edit(Word::of(&entry.key)).insert(Word::of(&entry.key), entry.clone());
        for place in places(entry) {
            let add = |posting: &mut Posting| {
                if let Posting::One(first) = posting {
                    *posting = Posting::Many(Arc::new(ByKey::of(first.clone())));
                }
                if let Posting::Many(all) = posting {
                    Arc::make_mut(all).insert(entry.clone());
                }
            };
            self.postings.edit(place).entry(place).and_modify(add).or_insert_with(|| Posting::One(entry.clone()));
        }
        self.tally(entry, 1);
    }

    pub fn remove(&mut self, key: Word) {
        let Some(entry) = &self.entries.remove(key) else { return };
        for place in places(entry) {
            let shard = self.postings.edit(place);
            if let Some(Posting::Many(all)) = shard.get_mut(&place).filter(|posting| posting.len() > 1) {
                Arc::make_mut(all).remove(entry);
            } else {
                shard.remove(&place);
            }
        }
        self.tally(entry, -1);
    }

    fn tally(&mut self, entry: &IndexedClaim, by: isize) {
        self.count = self.count.saturating_add_signed(by);
        if entry.shape == Shape::Stock {
            self.stock_count = self.stock_count.saturating_add_signed(by);
        }
        if let Some(currency) = entry.currency() {
            let count = self.currencies.entry(currency.to_string()).or_default();
            *count = count.saturating_add_signed(by);
        }
    }

    pub fn entry(&self, key: Word) -> Option<&IndexedClaim> {
        self.entries.get(key).map(|entry| &**entry)
    }

    pub fn entries(&self) -> impl Iterator<Item = &IndexedClaim> {
        self.entries.values().map(|entry| &**entry)
    }

    pub fn count_at(&self, place: Word) -> usize {
        self.postings.get(place).map_or(0, Posting::len)
    }

    /// Returns the claims that are filed under a word or a group, in the order of their keys.
    pub fn at(&self, place: Word) -> impl Iterator<Item = &IndexedClaim> {
        let (one, many) = match self.postings.get(place) {
            Some(Posting::One(entry)) => (Some(entry), None),
            Some(Posting::Many(all)) => (None, Some(all.iter())),
            None => (None, None),
        };
        one.into_iter().chain(many.into_iter().flatten()).map(|entry| &**entry)
    }

    pub fn currency_codes(&self) -> impl Iterator<Item = &String> {
        self.currencies.iter().filter(|(_, count)| **count > 0).map(|(code, _)| code)
    }
}

impl Posting {
    fn len(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Many(all) => all.len(),
        }
    }
}
