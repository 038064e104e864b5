//! The index from words to claims, in which a rare word weighs more.

mod by_key;
mod entry;
mod shards;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use entry::{Entry, Form, NAME_WORDS, Rate, Shape};

use self::entry::Spelled;
use self::shards::Shards;
use super::words::Word;
use crate::domain::claim::Claim;
use crate::domain::types::currency::Currency;
use crate::domain::types::names::Label;
use by_key::ByKey;

/// It holds no amount and no state, so what is tied by it cannot depend on a withheld value. A copy is cheap.
#[derive(Clone, Default)]
pub struct Names {
    entries: Shards<Arc<Entry>>,
    names: Shards<Arc<Name>>,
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
    pub(super) customer: Option<Label>,
}

struct Private {
    customer: Label,
    entry: Arc<Entry>,
    names: Vec<Spelled>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub phrase: Word,
    pub words: Box<[Word]>,
    /// By key.
    pub claims: Box<[Arc<Entry>]>,
    /// The strongest that it has for any of them.
    pub form: Form,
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
        if let Some(old) = self.private.get(key).cloned() {
            self.private.edit(key).remove(&key);
            self.customers.edit(digest(&old.customer)).entry(digest(&old.customer)).and_modify(|count| *count -= 1);
        }
        if claim.customer.is_none() && self.entry(&claim.key).map(|old| &**old) == new.as_ref().map(|(entry, _)| entry)
        {
            return;
        }
        if let Some(old) = self.entries.edit(key).remove(&key) {
            self.remove(&old);
        }
        match (new, claim.customer.clone()) {
            (Some((entry, names)), None) => self.insert(&Arc::new(entry), names),
            (Some((entry, names)), Some(customer)) => {
                *self.customers.edit(digest(&customer)).entry(digest(&customer)).or_default() += 1;
                self.private.edit(key).insert(key, Arc::new(Private { customer, entry: Arc::new(entry), names }));
            }
            (None, _) => {}
        }
    }

    fn insert(&mut self, entry: &Arc<Entry>, names: Vec<Spelled>) {
        self.entries.edit(digest(&entry.key)).insert(digest(&entry.key), entry.clone());
        names.into_iter().for_each(|(words, form)| self.add(Word::phrase(&words), words, form, entry));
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
        theirs.into_iter().for_each(|private| names.insert(&private.entry, private.names.clone()));
        names
    }

    fn count_currency(&mut self, entry: &Entry, by: isize) {
        if let Shape::Price { currency, .. } = entry.shape {
            let count = self.currencies.entry(currency.to_string()).or_default();
            *count = count.saturating_add_signed(by);
        }
    }

    fn add(&mut self, phrase: Word, words: Vec<Word>, form: Form, entry: &Arc<Entry>) {
        let is_new = self.names.get(phrase).is_none();
        let was_divisible = self.names.get(phrase).is_some_and(|name| name.form == Form::Whole);
        for word in parts(&words) {
            let usage = self.words.edit(word).entry(word).or_default();
            usage.names += usize::from(is_new);
            if form == Form::Whole && (is_new || (!was_divisible && !usage.part_of.contains(&phrase))) {
                usage.part_of.push(phrase);
            }
        }
        self.count += usize::from(is_new && form == Form::Whole);
        let new = || Arc::new(Name { phrase, words: words.into(), claims: Box::default(), form });
        let name = Arc::make_mut(self.names.edit(phrase).entry(phrase).or_insert_with(new));
        name.form = name.form.min(form);
        let mut claims = std::mem::take(&mut name.claims).into_vec();
        claims.reserve_exact(1);
        claims.insert(claims.partition_point(|other| other.key < entry.key), entry.clone());
        name.claims = claims.into();
    }

    fn remove(&mut self, entry: &Entry) {
        self.count_currency(entry, -1);
        Kind::of(entry).into_iter().for_each(|kind| self.kinds[kind as usize].remove(entry));
        for (phrase, form) in entry.names.iter().copied() {
            let shard = self.names.edit(phrase);
            let Some(name) = shard.get_mut(&phrase).map(Arc::make_mut) else { continue };
            if let Ok(place) = name.claims.binary_search_by(|other| other.key.cmp(&entry.key)) {
                let mut claims = std::mem::take(&mut name.claims).into_vec();
                claims.remove(place);
                name.claims = claims.into();
                let forms = name
                    .claims
                    .iter()
                    .flat_map(|claim| &claim.names)
                    .filter(|(theirs, _)| *theirs == phrase)
                    .map(|(_, form)| *form);
                if form == name.form && forms.clone().all(|theirs| theirs != form) {
                    name.form = forms.min().unwrap_or(form);
                }
            }
            let Some(gone) = name.claims.is_empty().then(|| shard.remove(&phrase)).flatten() else { continue };
            self.count = self.count.saturating_sub(usize::from(form == Form::Whole));
            for word in parts(&gone.words) {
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

    pub(super) fn name(&self, phrase: Word) -> Option<&Arc<Name>> {
        self.names.get(phrase)
    }

    pub(super) fn word(&self, word: Word) -> Option<&WordUse> {
        self.words.get(word)
    }

    pub(super) fn has_word(&self, word: Word) -> bool {
        self.word(word).is_some() || self.name(Word::phrase(&[word])).is_some()
    }

    pub(super) fn weight(&self, word: Word) -> f64 {
        (1.0 + self.count as f64 / self.word(word).map_or(0, |usage| usage.part_of.len()).max(1) as f64).ln()
    }

    /// By key.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Arc<Entry>> {
        self.kinds[kind as usize].iter()
    }

    pub(super) fn currencies(&self) -> impl Iterator<Item = Currency> {
        self.currencies.iter().filter(|(_, count)| **count > 0).filter_map(|(code, _)| Currency::from_code(code))
    }
}

/// Each word once, and none if there is only one.
fn parts(words: &[Word]) -> impl Iterator<Item = Word> {
    let is_a_part = |(index, word): &(usize, &Word)| words.len() > 1 && !words[..*index].contains(word);
    words.iter().enumerate().filter(is_a_part).map(|(_, word)| *word)
}
