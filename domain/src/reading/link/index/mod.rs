//! The index from words to claims, in which a rare word weighs more.

mod by_key;
mod by_phrase;
mod entry;
mod shards;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use by_phrase::Name;
pub use entry::{Entry, Form, NAME_WORDS, Rate, Shape};

use self::by_key::ByKey;
use self::by_phrase::ByPhrase;
use self::shards::Shards;
use crate::claim::Claim;
use crate::reading::words::Word;
use crate::types::currency::Currency;
use crate::types::names::Label;

/// It holds no amount and no state, so what is tied by it cannot depend on a withheld value. A copy is cheap.
#[derive(Clone, Default)]
pub struct Names {
    entries: Shards<Arc<Entry>>,
    names: ByPhrase,
    /// Only of names with several words, so that a SKU is held once.
    words: Shards<WordUse>,
    /// One for each `Kind`.
    kinds: [ByKey; 3],
    /// How many prices there are in each.
    currencies: BTreeMap<String, usize>,
    count: usize,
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

#[derive(Clone, Default)]
pub struct WordUse {
    names: usize,
    /// The names that a part of them may stand for. A code is only ever written whole.
    pub part_of: Vec<Word>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Prices,
    Discounts,
    Numbers,
}

impl Kind {
    fn of(entry: &Entry) -> Option<Self> {
        match entry.shape {
            Shape::Price { .. } => Some(Self::Prices),
            Shape::Percent(Rate::Discount) => Some(Self::Discounts),
            Shape::Number { .. } => Some(Self::Numbers),
            Shape::Percent(_) | Shape::Stock | Shape::Wording => None,
        }
    }
}

fn digest(key: &str) -> Word {
    // The full stop keeps a last `s`.
    Word::of(&[key, "."].concat())
}

impl Names {
    /// Takes in a claim as it is now.
    pub fn update(&mut self, claim: &Claim) {
        let (key, new) = (digest(&claim.key), claim.is_live().then(|| Entry::of(claim)));
        if let Some(old) = self.private.remove(key) {
            self.customers.edit(digest(&old.customer)).entry(digest(&old.customer)).and_modify(|count| *count -= 1);
        }
        if claim.customer.is_none() && self.entry(&claim.key).map(|old| &**old) == new.as_ref() {
            return;
        }
        if let Some(old) = self.entries.remove(key) {
            self.remove(&old);
        }
        match (new, claim.customer.clone()) {
            (Some(entry), None) => self.insert(&Arc::new(entry)),
            (Some(entry), Some(customer)) => {
                *self.customers.edit(digest(&customer)).entry(digest(&customer)).or_default() += 1;
                self.private.edit(key).insert(key, Arc::new(Private { customer, entry: Arc::new(entry) }));
            }
            (None, _) => {}
        }
    }

    fn insert(&mut self, entry: &Arc<Entry>) {
        self.entries.edit(digest(&entry.key)).insert(digest(&entry.key), entry.clone());
        entry.names().for_each(|(phrase, words, form)| self.add(phrase, words, form, entry));
        Kind::of(entry).into_iter().for_each(|kind| self.kinds[kind as usize].insert(entry.clone()));
        self.count_currency(entry, 1);
    }

    /// It may also say so of a label that differs in letter case.
    pub fn has_claims_for(&self, customer: &Label) -> bool {
        self.customers.get(digest(customer)).is_some_and(|count| *count > 0)
    }

    /// A copy to read this customer's messages by.
    pub fn with_claims_for(&self, customer: &Label) -> Self {
        let mut theirs: Vec<&Arc<Private>> =
            self.private.values().filter(|private| private.customer == *customer).collect();
        theirs.sort_by_key(|private| &private.entry.key);
        let mut names = Self { customer: theirs.first().map(|private| private.customer.clone()), ..self.clone() };
        theirs.into_iter().for_each(|private| names.insert(&private.entry));
        names
    }

    fn count_currency(&mut self, entry: &Entry, by: isize) {
        if let Shape::Price { currency, .. } = entry.shape {
            let count = self.currencies.entry(currency.to_string()).or_default();
            *count = count.saturating_add_signed(by);
        }
    }

    fn add(&mut self, phrase: Word, words: &[Word], form: Form, entry: &Arc<Entry>) {
        let before = self.names.get(phrase).map(|name| name.form);
        let (is_new, was_divisible) = (before.is_none(), before == Some(Form::Whole));
        for word in parts(words) {
            let usage = self.words.edit(word).entry(word).or_default();
            usage.names += usize::from(is_new);
            if form == Form::Whole && (is_new || (!was_divisible && !usage.part_of.contains(&phrase))) {
                usage.part_of.push(phrase);
            }
        }
        self.count += usize::from(is_new && form == Form::Whole);
        self.names.insert(phrase, form, entry);
    }

    fn remove(&mut self, entry: &Entry) {
        self.count_currency(entry, -1);
        Kind::of(entry).into_iter().for_each(|kind| self.kinds[kind as usize].remove(entry));
        for (phrase, words, form) in entry.names() {
            self.names.remove(phrase, entry);
            if !self.names.claims(phrase).is_empty() {
                continue;
            }
            self.count = self.count.saturating_sub(usize::from(form == Form::Whole));
            for word in parts(words) {
                let shard = self.words.edit(word);
                let usage = shard.entry(word).or_default();
                usage.part_of.retain(|other| *other != phrase);
                usage.names = usage.names.saturating_sub(1);
                if usage.names == 0 {
                    shard.remove(&word);
                }
            }
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Arc<Entry>> {
        self.entries.get(digest(key))
    }

    pub(in crate::reading) fn name(&self, phrase: Word) -> Option<Name> {
        self.names.get(phrase)
    }

    /// By key.
    pub(in crate::reading) fn called(&self, phrase: Word) -> &[Arc<Entry>] {
        self.names.claims(phrase)
    }

    pub(in crate::reading) fn word(&self, word: Word) -> Option<&WordUse> {
        self.words.get(word)
    }

    pub(in crate::reading) fn has_word(&self, word: Word) -> bool {
        self.word(word).is_some() || !self.called(Word::phrase(&[word])).is_empty()
    }

    pub(in crate::reading) fn weight(&self, word: Word) -> f64 {
        (1.0 + self.count as f64 / self.word(word).map_or(0, |usage| usage.part_of.len()).max(1) as f64).ln()
    }

    /// By key.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Arc<Entry>> {
        self.kinds[kind as usize].iter()
    }

    pub(in crate::reading) fn currencies(&self) -> impl Iterator<Item = Currency> {
        self.currencies.iter().filter(|(_, count)| **count > 0).filter_map(|(code, _)| Currency::from_code(code))
    }
}

/// Each word once, and none if there is only one.
fn parts(words: &[Word]) -> impl Iterator<Item = Word> {
    let is_a_part = |(index, word): &(usize, &Word)| words.len() > 1 && !words[..*index].contains(word);
    words.iter().enumerate().filter(is_a_part).map(|(_, word)| *word)
}
