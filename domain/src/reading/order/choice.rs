//! A chosen thing with its variant and how much of it is meant, and a basket of such things.

use super::things::{Thing, common, overlap};
use crate::claim::Use;
use crate::reading::document::Span;
use crate::reading::extract::counts::{Count, Counted};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{IndexedClaim, NamePart, PriceShape};
use crate::records::formula::Formula;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

/// The quantity, size and length of time for which a thing is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub quantity: Option<Amount>,
    pub size: Option<Measure>,
    pub time: Option<Measure>,
}

#[derive(Clone, Default)]
pub struct Choice<'n> {
    /// These are the variants that could be meant, in the order of their keys.
    pub claims: Vec<&'n IndexedClaim>,
    pub extent: Extent,
    /// This claim gives the allowance that is not charged for.
    pub beyond: Option<&'n IndexedClaim>,
    /// The words pick this tier, counting from 0.
    pub tier: Option<usize>,
    /// The extent is where a tier starts, and not what is ordered: `£26 from 20 seats`.
    pub is_a_bound: bool,
    /// A rate was multiplied by the extent, so nothing is to be added to the extent.
    pub is_complete: bool,
    /// The buyer's own record gives this price for the thing, which then stands in place of the claims.
    pub recorded: Option<Formula>,
    /// The message itself names the thing and its variant.
    pub is_plain: bool,
    /// The thing was only asked about or offered.
    pub is_tentative: bool,
    /// The thing was last named in this turn.
    pub turn: usize,
}

#[derive(Clone)]
pub struct Adjusting<'n> {
    pub claims: Vec<&'n IndexedClaim>,
    pub used_as: Use,
    /// If the claim is a ceiling, this is the percentage that is actually taken.
    pub percent: Option<Amount>,
    /// The adjustment was worked out on this many of the basket's lines, and does not reach those added later.
    pub reach: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Basket<'n> {
    pub lines: Vec<Choice<'n>>,
    pub adjustments: Vec<Adjusting<'n>>,
}

impl Extent {
    pub fn or(self, other: Self) -> Self {
        Self {
            quantity: self.quantity.or(other.quantity),
            size: self.size.or(other.size),
            time: self.time.or(other.time),
        }
    }

    pub fn has(self, amount: Amount) -> bool {
        [self.quantity, self.size.map(|size| size.amount), self.time.map(|time| time.amount)].contains(&Some(amount))
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Reads how much of a claim the counts speak of.
    /// `name` is where the claim is named, and a bare number counts only inside `phrase`.
    pub fn of<'c>(
        claim: &IndexedClaim,
        counts: impl IntoIterator<Item = &'c Count>,
        name: &Span,
        phrase: &Span,
    ) -> Self {
        let mut extent = Self::default();
        let Some(price) = claim.price() else { return extent };
        // Few people order twenty, or 1.6, of a thing that has that very number in its name.
        let is_in_its_name = |count: &Count| {
            let is_unlikely = count.amount >= 20.into() || !count.amount.is_whole() || count.is_a_label;
            count.measure().is_none() && is_unlikely && count.spelling.words().any(|word| claim.has(word))
        };
        for count in counts.into_iter().filter(|count| count.is_ordered() && !is_in_its_name(count)) {
            let is_of_it = count.name.is_some_and(|start| !name.is_empty() && name.start == start)
                || count.noun.is_some_and(|noun| price.counts == Some(noun) && !price.is_per_head);
            let is_its_noun = match count.of {
                _ if is_of_it => true,
                Counted::Unit(unit) => {
                    extent.measure(price, Measure { amount: count.amount, unit }, count.cues);
                    false
                }
                // `2 adults` is the quantity of the adult ticket, and not of the child's.
                Counted::Heads => {
                    count.noun.is_some_and(|noun| claim.has(noun))
                        || (price.is_per_head && count.name.is_none_or(|_| !name.is_empty() || claim.is_extra))
                }
                Counted::Noun(noun) => {
                    price.counts == Some(noun)
                        || (price.is_per_head && count.cues.has(Cue::PERSON))
                        || claim.words.iter().any(|name| {
                            name.word == noun
                                && name.zone == NamePart::Lead
                                && (!name.is_weak || price.period.is_none())
                        })
                }
                Counted::Things => {
                    count.name.is_none()
                        && count.cues.has(Cue::QUANTITY | Cue::FIRST | Cue::NEXT)
                        && phrase.contains(&count.span.start)
                }
            };
            match price.size {
                _ if !is_its_noun => {}
                Some(Unit::Piece) => extent.size = Some(Measure { amount: count.amount, unit: Unit::Piece }),
                _ if count.cues.has(Cue::FIRST | Cue::NEXT)
                    || is_of_it
                    || count.noun.is_some_and(|noun| claim.has(noun))
                    || extent.quantity.is_none() =>
                {
                    extent.quantity = Some(count.amount)
                }
                _ => {}
            }
        }
        extent
    }

    fn measure(&mut self, price: &PriceShape, measure: Measure, cues: Cue) {
        let converts = |unit: Unit| CURRENT.tables().convert(measure, Measure::one(unit)).is_some();
        if price.size.is_some_and(converts) {
            self.size = Some(measure);
        } else if price.period.is_some_and(converts) && !cues.has(Cue::NOTICE) {
            self.time = Some(measure);
        }
    }
}

impl<'n> Choice<'n> {
    pub fn of(claims: Vec<&'n IndexedClaim>) -> Self {
        Self { claims, ..Self::default() }
    }

    /// Reads how much of the thing is meant from the counts that stand near its name.
    pub fn counted(mut self, thing: &Thing, counts: &[Count], phrase: &Span) -> Self {
        self.extent =
            self.claims.first().map(|claim| Extent::of(claim, counts, &thing.span, phrase)).unwrap_or_default();
        self
    }

    pub fn price(&self) -> Option<&'n PriceShape> {
        self.claims.first()?.price()
    }

    pub fn is_the_same_as(&self, other: &Self) -> bool {
        match (&self.recorded, &other.recorded) {
            (None, None) => overlap(&self.claims, &other.claims),
            (own, other) => own == other,
        }
    }

    pub fn is_an_extra(&self) -> bool {
        !self.claims.is_empty() && self.claims.iter().all(|claim| claim.is_extra || claim.used_as.is_some())
    }

    pub fn is_a_variant_of(&self, other: &Self) -> bool {
        self.claims.first().zip(other.claims.first()).is_some_and(|(own, other)| own.family == other.family)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.claims.first().zip(other.claims.first()).is_some_and(|(own, other)| own.is_like(other))
    }

    /// Takes in what a later mention of the same thing says.
    pub fn update(&mut self, later: &Self) {
        let claims = common(&later.claims, &self.claims);
        // The tiers of one price are one line, so that the rules divide it and not the message.
        let is_the_next_tier = later.tier > self.tier.or(Some(0));
        let mut extent = later.extent.or(self.extent);
        if is_the_next_tier {
            extent.quantity = self.extent.quantity.zip(later.extent.quantity).and_then(|(one, other)| one.plus(other));
            extent.size = self.extent.size.zip(later.extent.size).and_then(|(one, other)| {
                Some(Measure { amount: one.amount.plus(other.amount).filter(|_| one.unit == other.unit)?, ..one })
            });
        }
        let is_tentative = self.is_tentative && later.is_tentative;
        *self = Self {
            claims: if claims.is_empty() { later.claims.clone() } else { claims },
            extent,
            is_tentative,
            ..later.clone()
        };
    }
}

impl<'n> Basket<'n> {
    pub fn of(lines: Vec<Choice<'n>>) -> Self {
        Self { lines, adjustments: Vec::new() }
    }

    pub fn has(&self, line: &Choice) -> bool {
        self.lines.iter().any(|own| own.is_the_same_as(line))
    }

    pub fn has_tax(&self) -> bool {
        self.adjustments.iter().any(|each| each.used_as == Use::Tax)
    }

    /// Adds a line, or updates the line for the same thing. A sum that is in no order, such as a limit, is not added.
    pub fn put(&mut self, line: &Choice<'n>) {
        match self.lines.iter_mut().rfind(|own| own.is_the_same_as(line)) {
            Some(own) => own.update(line),
            None if line.claims.first().is_some_and(|claim| claim.is_only_stated) => {}
            None => self.lines.push(line.clone()),
        }
    }

    pub fn adjust(&mut self, adjusting: &Adjusting<'n>) {
        match self.adjustments.iter_mut().find(|own| overlap(&own.claims, &adjusting.claims)) {
            Some(own) => {
                own.claims = common(&own.claims, &adjusting.claims);
                (own.percent, own.reach) = (adjusting.percent.or(own.percent), own.reach.or(adjusting.reach));
            }
            None => self.adjustments.push(adjusting.clone()),
        }
    }

    pub fn claims(&self) -> impl Iterator<Item = &'n IndexedClaim> {
        self.lines.iter().filter(|line| line.recorded.is_none()).flat_map(|line| line.claims.iter().copied())
    }
}
