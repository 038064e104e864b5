//! What the reader knows of one claim: its words and its shape, and never its price.

use super::all_names::words_of;
use super::name::{NamePart, NameWord};
use super::shape::{PriceShape, Shape, kind_of_unit, shape_of, unit_word};
use super::wording::Wording;
use crate::claim::{Claim, Use};
use crate::limits;
use crate::reading::document::{Document, PieceKind};
use crate::reading::lang::cues::Cue;
use crate::reading::text::words::{Word, WordMark};
use crate::types::currency::Currency;
use crate::types::measure::{Measure, Unit};
use crate::types::names::ClaimKey;

#[derive(Debug, PartialEq)]
pub struct IndexedClaim {
    pub key: ClaimKey,
    pub shape: Shape,
    /// The words of the claim's statement come first, in their order, and then those of its other names.
    pub words: Box<[NameWord]>,
    /// All the variants of one product have the same family.
    pub family: Word,
    /// This is the claim's `use`, or else what its statement calls a percentage.
    pub used_as: Option<Use>,
    /// A stock claim has no wording. Nor has a plain price, since most of a large register is plain prices.
    pub wording: Option<Box<Wording>>,
    pub is_ceiling: bool,
    /// The amount is the order value from which something is free, and is no price.
    pub is_a_threshold: bool,
    /// The amount is a sum such as a limit of liability, which is never a part of an order.
    pub is_only_stated: bool,
    /// The claim is the variant that is meant where nothing chooses one: `standard`, `billed monthly`.
    pub is_usual: bool,
    /// The thing is bought on top of something else.
    pub is_extra: bool,
    pub is_for_one_customer: bool,
    pub has_next: bool,
    pub has_min_quantity: bool,
    pub has_min_order: bool,
    pub has_scope: bool,
}

impl IndexedClaim {
    pub fn of(claim: &Claim) -> Self {
        let statement = Document::of_label(&claim.statement);
        let cues = statement.cues(0..statement.len());
        let shape = shape_of(claim, &statement);
        let mut words = words_of(claim, &statement);
        let is_in_family =
            |name: &&NameWord| name.phrase == 0 && name.zone == NamePart::Lead && !name.is_attribute && !name.is_number;
        let family = words.iter().filter(is_in_family).fold(Word::EMPTY, |all, name| all.then(name.word));
        // A claim is also found by the words of its text, which may promise something: `Free parking` under `Benefits`.
        let text = statement.beside(claim.value.wording().unwrap_or(""));
        let promised = (0..text.len())
            .filter(|at| text.is_distinctive(*at))
            .take(limits::TIES)
            .map(|at| text.pieces[at].word.marked(WordMark::InText));
        words.extend(promised.map(NameWord::spare));
        if let Shape::Number { unit: Some(unit), measures } = &shape {
            words.extend(
                measures.map(kind_of_unit).or_else(|| unit_word(&statement.beside(unit), 0)).map(NameWord::spare),
            );
        }
        let by_its_words = [
            (Cue::DEPOSIT, Use::Deposit),
            (Cue::SURCHARGE, Use::Surcharge),
            (Cue::TAX, Use::Tax),
            (Cue::DISCOUNT, Use::Discount),
        ];
        let by_its_words = by_its_words.into_iter().find(|(cue, _)| shape == Shape::Percent && cues.has(*cue));
        let has_wording = match shape {
            Shape::Price(_) => has_terms(&statement) || is_a_threshold(&statement),
            Shape::Stock => false,
            Shape::Number { .. } | Shape::Percent | Shape::Text => true,
        };
        Self {
            key: claim.key.clone(),
            shape,
            words: words.into(),
            family,
            used_as: claim.r#use.or(by_its_words.map(|(_, used_as)| used_as)).filter(|used_as| used_as.adjusts()),
            wording: has_wording.then(|| Wording::of(claim, &statement).into()),
            is_ceiling: claim.value.cells().qualifiers.at_most,
            is_a_threshold: claim.value.price().is_some() && is_a_threshold(&statement),
            is_only_stated: claim.r#use == Some(Use::Other),
            is_usual: cues.has(Cue::USUAL),
            is_extra: cues.has(Cue::EXTRA),
            is_for_one_customer: claim.customer.is_some(),
            has_next: claim.next.as_ref().is_some_and(|next| next.announced),
            has_min_quantity: claim.conditions.min_quantity.is_some(),
            has_min_order: claim.conditions.min_order.is_some(),
            has_scope: !claim.conditions.applies_to.is_empty(),
        }
    }

    pub fn has(&self, word: Word) -> bool {
        self.words.iter().any(|name| name.word == word)
    }

    /// Returns whether a word of `second` comes straight after a word of `first` in one of the claim's names.
    pub fn has_in_a_row(
        &self,
        first: impl Iterator<Item = Word> + Clone,
        second: impl Iterator<Item = Word> + Clone,
    ) -> bool {
        self.words.windows(2).any(|pair| {
            pair[1].zone != NamePart::Spare
                && first.clone().any(|word| word == pair[0].word)
                && second.clone().any(|word| word == pair[1].word)
        })
    }

    /// Returns whether all of one of the claim's names is said.
    /// A name's common words may be left out, unless it has no others.
    pub fn is_called(&self, is_said: impl Fn(Word) -> bool) -> bool {
        self.names().any(|name| {
            let is_all_weak = name.iter().all(|word| word.is_weak);
            name.iter().all(|word| is_said(word.word) || (word.is_weak && !(is_all_weak && word.is_core)))
        })
    }

    /// Returns whether all of one of the claim's names is said, apart from the likes of `plan` and `fee`.
    pub fn is_called_exactly(&self, is_said: impl Fn(Word) -> bool) -> bool {
        self.names().any(|name| name.iter().all(|word| is_said(word.word) || word.is_generic))
    }

    fn names(&self) -> impl Iterator<Item = &[NameWord]> {
        self.words.chunk_by(|one, other| one.phrase == other.phrase).filter(|name| name[0].zone == NamePart::Lead)
    }

    /// Returns the last word of the claim's name, which says what kind of thing it is.
    pub fn kind(&self) -> Option<Word> {
        self.names().next()?.last().map(|name| name.word)
    }

    /// Returns whether one claim could be chosen in place of the other, as a `Triple Scoop` for a `Double Scoop`.
    pub fn is_like(&self, other: &Self) -> bool {
        self.family == other.family || self.kind() == other.kind()
    }

    /// Returns whether a weight, a distance or the like is in the claim's band, or `None` if it has no such band.
    pub fn is_for(&self, measure: Measure) -> Option<bool> {
        self.wording.as_ref()?.band?.holds(measure)
    }

    /// Returns whether the claim adjusts an order. A fixed fee that always applies does not: it is an ordinary line.
    pub fn adjusts(&self) -> bool {
        match self.used_as {
            Some(Use::Surcharge) if self.is_price() => self.has_min_order,
            Some(Use::Deposit) => !self.is_price(),
            used_as => used_as.is_some(),
        }
    }

    pub fn is_for_sale(&self) -> bool {
        self.is_price() && !self.adjusts() && !self.is_a_threshold
    }

    /// Returns whether the claim gives something only from a certain order value.
    pub fn has_a_threshold(&self) -> bool {
        let is_in_its_words =
            self.wording.iter().flat_map(|wording| &wording.figures).any(|figure| figure.is_threshold);
        self.is_a_threshold || self.has_min_order || is_in_its_words
    }

    pub fn measures(&self) -> Option<Unit> {
        if let Shape::Number { measures, .. } = self.shape { measures } else { None }
    }

    pub fn price(&self) -> Option<&PriceShape> {
        if let Shape::Price(price) = &self.shape { Some(price) } else { None }
    }

    pub fn has_a_tax_basis(&self) -> bool {
        self.price().is_some_and(|price| price.tax.is_some())
    }

    pub fn is_price(&self) -> bool {
        self.price().is_some()
    }

    pub fn currency(&self) -> Option<Currency> {
        Some(self.price()?.currency)
    }

    pub fn period(&self) -> Option<Unit> {
        self.price()?.period
    }

    /// Returns whether the claim's statement has one of these cues, or its text has one and does not deny it.
    pub fn says(&self, cue: Cue) -> bool {
        self.wording.as_ref().is_some_and(|wording| wording.called.has(cue) || wording.grants.has(cue))
    }

    /// Returns whether the claim's statement has one of these cues. The cues of a plain price are not kept.
    pub fn is_called_with(&self, cue: Cue) -> bool {
        self.wording.as_ref().is_some_and(|wording| wording.called.has(cue))
    }
}

/// `Order value from which delivery is free` is a threshold, and `Paper bill (emails are free)` is not.
fn is_a_threshold(statement: &Document) -> bool {
    let head = 0..(0..statement.len()).find(|at| statement.is_sign(*at, "(,")).unwrap_or(statement.len());
    statement.any(head.clone(), Cue::FREE | Cue::MINIMUM)
        && statement.any(head, Cue::ORDER_ITSELF | Cue::SUBTOTAL | Cue::BOUND)
}

/// Returns whether a price's statement says more than its name:
/// a sum, a band, a notice, an allowance or what is included.
fn has_terms(statement: &Document) -> bool {
    let ends_a_band = |at: usize| {
        statement.pieces[at].unit.is_some()
            && statement.is_kind(at - 1, PieceKind::Number)
            && statement.any(0..at, Cue::BOUND | Cue::DESTINATION)
    };
    statement.money().next().is_some()
        || statement.any(0..statement.len(), Cue::GRANTS | Cue::WITH_TAX | Cue::DEPOSIT)
        || statement.any(1..statement.len(), Cue::NOTICE | Cue::TIER_FROM | Cue::TIER_ABOVE | Cue::ALLOWS)
        || (1..statement.len()).any(ends_a_band)
}
