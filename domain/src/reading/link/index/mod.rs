//! The index from words to claims.

mod all_names;
mod band;
mod by_key;
mod entry;
mod name;
mod section;
mod shape;
mod shards;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::{Either, Itertools};

pub use entry::IndexedClaim;
pub use name::{NamePart, NameWord, name_words};
pub use shape::{PriceShape, Shape, kind_of_unit, unit_word};
pub use wording::TextFigure;

use self::section::Section;
use self::shards::Shards;
use crate::claim::{Claim, Use};
use crate::reading::text::words::{Word, WordMark};
use crate::types::currency::Currency;
use crate::types::names::{ClaimKey, Label};

/// The index of all claims' names. It holds no price and no state, so no tie can depend on a withheld price.
/// Copies of the index share their parts.
#[derive(Clone, Default)]
pub struct Index {
    common: Arc<Section>,
    /// No section here is empty.
    customers: Arc<BTreeMap<Label, Arc<Section>>>,
    /// This map gives the customer whose section has a key, for each key that is not in the common section.
    customer_of: Arc<Shards<Label>>,
}

/// The names that one customer's messages are read by. Other customers' claims are left out, so none can change a tie.
#[derive(Clone, Default)]
pub struct Names {
    common: Arc<Section>,
    own: Option<Arc<Section>>,
    /// The customer is set only if they have claims of their own.
    pub(in crate::reading) customer: Option<Label>,
}

/// A kind of claim that the index keeps apart, so that a large catalogue does not hide its seller's few terms.
#[derive(Clone, Copy, PartialEq)]
pub enum Shelf {
    /// This shelf holds what a sum of money can be about: prices, percentages and texts.
    Prices,
    /// This shelf holds numbers, percentages and texts.
    Terms,
    Stock,
}

impl Shelf {
    fn holds(self, entry: &IndexedClaim) -> bool {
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
            Self::Terms => word.marked(WordMark::OfATerm),
            Self::Stock => word.marked(WordMark::OfStock),
        }
    }
}

/// Groups of claims that are looked up by something other than a word.
#[derive(Clone, Copy)]
pub enum Group {
    /// The group holds the variants of one product.
    Family(Word),
    UsedAs(Use),
    Prices,
    /// The group holds the prices that recur.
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
        .marked(WordMark::Group)
    }
}

impl Index {
    /// Brings the index up to date with this claim.
    pub fn update(&mut self, claim: &Claim) {
        let (key, new) = (Word::of(&claim.key), claim.is_live().then(|| IndexedClaim::of(claim)));
        let before = self.customer_of.get(key).cloned();
        let section = before.as_ref().and_then(|customer| self.customers.get(customer)).unwrap_or(&self.common);
        if before == claim.customer && section.entry(key) == new.as_ref() {
            return;
        }
        if section.entry(key).is_some() {
            self.edit(before.as_ref(), |section| section.remove(key));
        }
        if before.is_some() {
            Arc::make_mut(&mut self.customer_of).remove(key);
        }
        let Some(entry) = new else { return };
        self.edit(claim.customer.as_ref(), |section| section.insert(&Arc::new(entry)));
        if let Some(customer) = &claim.customer {
            Arc::make_mut(&mut self.customer_of).edit(key).insert(key, customer.clone());
        }
    }

    fn edit(&mut self, customer: Option<&Label>, change: impl FnOnce(&mut Section)) {
        let Some(customer) = customer else { return change(Arc::make_mut(&mut self.common)) };
        let customers = Arc::make_mut(&mut self.customers);
        let section = customers.entry(customer.clone()).or_insert_with(|| Section::of_a_customer().into());
        change(Arc::make_mut(section));
        if section.count == 0 {
            customers.remove(customer);
        }
    }

    /// Returns a customer's names.
    /// No section is copied, so the cost is the same for any number of customers and claims.
    pub fn for_customer(&self, customer: Option<&Label>) -> Names {
        let (customer, own) = customer.and_then(|customer| self.customers.get_key_value(customer)).unzip();
        Names { common: self.common.clone(), own: own.cloned(), customer: customer.cloned() }
    }
}

impl<'c> FromIterator<&'c Claim> for Index {
    fn from_iter<Claims: IntoIterator<Item = &'c Claim>>(claims: Claims) -> Self {
        let mut index = Self::default();
        claims.into_iter().for_each(|claim| index.update(claim));
        index
    }
}

impl Names {
    fn sections(&self) -> impl Iterator<Item = &Section> {
        std::iter::once(&*self.common).chain(self.own.as_deref())
    }

    /// Returns whether both sets of names are sure to read a text alike.
    /// Comparing pointers is enough, since a section that is held is never changed in place.
    pub fn are_the_same_as(&self, other: &Self) -> bool {
        self.sections().map(std::ptr::from_ref).eq(other.sections().map(std::ptr::from_ref))
    }

    pub fn entry(&self, key: &str) -> Option<&IndexedClaim> {
        let key = Word::of(key);
        self.sections().find_map(|section| section.entry(key))
    }

    /// Returns the keys of all the price claims, in order.
    pub fn prices(&self) -> impl Iterator<Item = &ClaimKey> {
        self.group(Group::Prices).map(|entry| &entry.key)
    }

    fn len(&self) -> usize {
        self.sections().map(|section| section.count).sum()
    }

    /// Returns every claim, or none if there are more than `most`.
    pub(in crate::reading) fn all_if_at_most(&self, most: usize) -> impl Iterator<Item = &IndexedClaim> {
        self.sections().flat_map(Section::entries).take(if self.len() <= most { most } else { 0 })
    }

    /// In a small register one telling word is a name. In a large one, a town or a brand would be taken for one.
    pub(in crate::reading) fn is_small(&self) -> bool {
        const SMALL: usize = 200;
        self.len() <= SMALL
    }

    pub(in crate::reading) fn has_stock(&self) -> bool {
        self.sections().any(|section| section.stock_count > 0)
    }

    pub(in crate::reading) fn count(&self, shelf: Shelf, word: Word) -> usize {
        self.sections().map(|section| section.count_at(shelf.place(word))).sum()
    }

    fn at(&self, place: Word) -> impl Iterator<Item = &IndexedClaim> {
        let common = self.common.at(place);
        match &self.own {
            None => Either::Left(common),
            Some(own) => Either::Right(common.merge_by(own.at(place), |one, other| one.key <= other.key)),
        }
    }

    /// Returns the claims on a shelf that have this word, in the order of their keys.
    pub(in crate::reading) fn with(&self, shelf: Shelf, word: Word) -> impl Iterator<Item = &IndexedClaim> {
        self.at(shelf.place(word))
    }

    /// Returns the claims of a group, in the order of their keys.
    pub(in crate::reading) fn group(&self, group: Group) -> impl Iterator<Item = &IndexedClaim> {
        self.at(group.place())
    }

    pub(in crate::reading) fn has_word(&self, word: Word) -> bool {
        [Shelf::Prices, Shelf::Terms, Shelf::Stock].into_iter().any(|shelf| self.count(shelf, word) > 0)
    }

    /// Returns the currencies that the prices are in, in the order of their codes.
    pub(in crate::reading) fn currencies(&self) -> Vec<Currency> {
        let own = self.own.iter().flat_map(|own| own.currency_codes());
        self.common.currency_codes().merge(own).dedup().filter_map(|code| Currency::from_code(code)).collect()
    }
}
