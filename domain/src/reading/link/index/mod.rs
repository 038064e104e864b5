//! The index from words to claims.

mod all_names;
mod band;
mod by_key;
mod entry;
mod name;
mod shape;
mod shards;
mod wording;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use entry::Entry;
pub use name::{NameWord, Zone, name_words};
pub use shape::{Price, Shape, kind_of_unit, unit_word};
pub use wording::TextFigure;

use self::by_key::ByKey;
use self::shards::Shards;
use crate::claim::{Claim, Use};
use crate::reading::text::words::{Mark, Word};
use crate::types::currency::Currency;
use crate::types::names::{ClaimKey, Label};

/// It holds no price and no state, so what is tied by it cannot depend on a withheld value. A copy is cheap.
#[derive(Clone, Default)]
pub struct Names {
    entries: Shards<Arc<Entry>>,
    postings: Shards<Posting>,
    /// How many prices there are in each.
    currencies: BTreeMap<String, usize>,
    count: usize,
    stock_count: usize,
    /// Customers' own claims are kept out of all the above, until `with_claims_for` lets one's in.
    private: Shards<Arc<Private>>,
    /// How many each customer has.
    customers: Shards<usize>,
    /// Whose have been let in.
    pub(in crate::reading) customer: Option<Label>,
}

struct Private {
    customer: Label,
    entry: Arc<Entry>,
}

/// The claims that have one word. Most words of a large catalogue belong to a single claim.
#[derive(Clone)]
enum Posting {
    One(Arc<Entry>),
    Many(Arc<ByKey>),
}

/// The index keeps these apart, so that a large catalogue does not hide its seller's few terms.
#[derive(Clone, Copy, PartialEq)]
pub enum Shelf {
    /// What a sum of money can be about: prices, percentages and texts.
    Prices,
    /// Numbers, percentages and texts.
    Terms,
    Stock,
}

impl Shelf {
    fn holds(self, entry: &Entry) -> bool {
        match entry.shape {
            Shape::Price { .. } => self == Self::Prices,
            Shape::Percent | Shape::Text => self != Self::Stock,
            Shape::Number { .. } => self == Self::Terms,
            Shape::Stock => self == Self::Stock,
        }
    }

    fn place(self, word: Word) -> Word {
        match self {
            Self::Prices => word,
            Self::Terms => word.marked(Mark::OfATerm),
            Self::Stock => word.marked(Mark::OfStock),
        }
    }
}

/// Groups of claims that are looked up by something other than a word.
#[derive(Clone, Copy)]
pub enum Group {
    /// The variants of one product.
    Family(Word),
    UsedAs(Use),
    Prices,
    /// The prices that recur.
    Recurring,
}

impl Group {
    fn place(self) -> Word {
        match self {
            Self::Family(family) => family,
            Self::UsedAs(used_as) => Word::of(used_as.as_str()),
            Self::Prices => Word::counted(0),
            Self::Recurring => Word::counted(1),
        }
        .marked(Mark::Group)
    }
}

fn places(entry: &Entry) -> Vec<Word> {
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

impl Names {
    /// Takes in a claim as it is now.
    pub fn update(&mut self, claim: &Claim) {
        let (key, new) = (Word::of(&claim.key), claim.is_live().then(|| Entry::of(claim)));
        if let Some(old) = self.private.remove(key) {
            let customer = Word::of(&old.customer);
            self.customers.edit(customer).entry(customer).and_modify(|count| *count -= 1);
        }
        if claim.customer.is_none() && self.entry(&claim.key) == new.as_ref() {
            return;
        }
        if let Some(old) = self.entries.remove(key) {
            self.remove(&old);
        }
        match (new, claim.customer.clone()) {
            (Some(entry), None) => self.insert(&Arc::new(entry)),
            (Some(entry), Some(customer)) => {
                *self.customers.edit(Word::of(&customer)).entry(Word::of(&customer)).or_default() += 1;
                self.private.edit(key).insert(key, Arc::new(Private { customer, entry: Arc::new(entry) }));
            }
            (None, _) => {}
        }
    }

    fn insert(&mut self, entry: &Arc<Entry>) {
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

    fn remove(&mut self, entry: &Entry) {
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

    fn tally(&mut self, entry: &Entry, by: isize) {
        self.count = self.count.saturating_add_signed(by);
        if entry.shape == Shape::Stock {
            self.stock_count = self.stock_count.saturating_add_signed(by);
        }
        if let Some(currency) = entry.currency() {
            let count = self.currencies.entry(currency.to_string()).or_default();
            *count = count.saturating_add_signed(by);
        }
    }

    /// It may also say so of a label that differs in letter case.
    pub fn has_claims_for(&self, customer: &Label) -> bool {
        self.customers.get(Word::of(customer)).is_some_and(|count| *count > 0)
    }

    /// A copy to read this customer's messages by.
    pub fn with_claims_for(&self, customer: &Label) -> Self {
        let theirs: Vec<&Arc<Private>> =
            self.private.values().filter(|private| private.customer == *customer).collect();
        let mut names = Self { customer: theirs.first().map(|private| private.customer.clone()), ..self.clone() };
        theirs.into_iter().for_each(|private| names.insert(&private.entry));
        names
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.get(Word::of(key)).map(|entry| &**entry)
    }

    /// In the order of their keys.
    pub fn prices(&self) -> impl Iterator<Item = &ClaimKey> {
        self.group(Group::Prices).map(|entry| &entry.key)
    }

    /// Nothing, where there are more.
    pub(in crate::reading) fn all_if_at_most(&self, most: usize) -> impl Iterator<Item = &Entry> {
        self.entries.values().take(if self.count <= most { most } else { 0 }).map(|entry| &**entry)
    }

    /// In a small register one telling word is a name. In a large one, a town or a brand would be taken for one.
    pub(in crate::reading) fn is_small(&self) -> bool {
        const SMALL: usize = 200;
        self.count <= SMALL
    }

    pub(in crate::reading) fn has_stock(&self) -> bool {
        self.stock_count > 0
    }

    pub(in crate::reading) fn count(&self, shelf: Shelf, word: Word) -> usize {
        self.postings.get(shelf.place(word)).map_or(0, Posting::len)
    }

    /// In the order of their keys.
    pub(in crate::reading) fn with(&self, shelf: Shelf, word: Word) -> impl Iterator<Item = &Entry> {
        self.postings.get(shelf.place(word)).into_iter().flat_map(Posting::iter)
    }

    /// In the order of their keys.
    pub(in crate::reading) fn group(&self, group: Group) -> impl Iterator<Item = &Entry> {
        self.postings.get(group.place()).into_iter().flat_map(Posting::iter)
    }

    pub(in crate::reading) fn has_word(&self, word: Word) -> bool {
        [Shelf::Prices, Shelf::Terms, Shelf::Stock].into_iter().any(|shelf| self.count(shelf, word) > 0)
    }

    pub(in crate::reading) fn currencies(&self) -> Vec<Currency> {
        let in_use = self.currencies.iter().filter(|(_, count)| **count > 0);
        in_use.filter_map(|(code, _)| Currency::from_code(code)).collect()
    }
}

impl Posting {
    fn len(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Many(all) => all.len(),
        }
    }

    fn iter(&self) -> impl Iterator<Item = &Entry> {
        let (one, many) = match self {
            Self::One(entry) => (Some(entry), None),
            Self::Many(all) => (None, Some(all.iter())),
        };
        one.into_iter().chain(many.into_iter().flatten()).map(|entry| &**entry)
    }
}
