//! Holds each quantity, measure and factor in a model's answer to the numbers that have been stated.

use super::answer::{ChargeMeant, PriceMeant};
use super::formulas::{FormulaBuilder, has};
use crate::claim::value::TierMode;
use crate::reading::formula::Leeway;
use crate::reading::link::index::Shape;
use crate::records::formula::{Charge, Duration, Formula, Line};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

impl FormulaBuilder<'_> {
    /// Returns whether a formula may use this number.
    /// A buyer could name any small number, so one below a half must stand in the message itself.
    fn is_stated(&self, number: Amount) -> bool {
        let brief = &self.question.brief;
        let is_large_enough = number.times(2).is_some_and(|twice| twice >= Amount::ONE);
        number == Amount::ONE
            || (number > Amount::ZERO && brief.in_the_message.numbers.contains(&number))
            || (is_large_enough && brief.in_the_turns.numbers.contains(&number))
    }

    /// `own` is the unit that the price is for.
    /// A smaller unit must stand in the message itself, or else in an earlier turn if it is no unit of time.
    fn is_a_stated_measure(&self, Measure { amount, unit }: Measure, own: Option<Unit>) -> bool {
        let brief = &self.question.brief;
        let was_asked_for = !unit.is_time() && brief.in_the_turns.units.contains(&unit);
        self.is_stated(amount)
            && (own.is_none_or(|own| unit >= own) || was_asked_for || brief.in_the_message.units.contains(&unit))
    }

    pub(super) fn line(&self, meant: &PriceMeant, leeway: &Leeway) -> Option<Line> {
        let claim = &self.usable_here(&meant.claim)?.entry;
        let (price, quantity) = (claim.price()?, meant.quantity.unwrap_or(Amount::ONE));
        let is_fractional =
            !quantity.is_whole() && price.period.is_none() && price.size.is_none() && price.counts.is_none();
        let is_stated = self.is_stated(quantity)
            && !is_fractional
            && meant.time.is_none_or(|time| self.is_a_stated_measure(time, price.period))
            && meant.size.is_none_or(|size| self.is_a_stated_measure(size, price.size));
        is_stated.then_some(())?;
        let is_in_a_claim =
            |number| self.question.candidates.iter().any(|claim| claim.stated.numbers.contains(&number));
        let included = meant.included.unwrap_or(Amount::ZERO);
        (included == Amount::ZERO || self.is_stated(included) || is_in_a_claim(included)).then_some(())?;
        let rest = |whole: Amount| whole.minus(included).filter(|rest| *rest > Amount::ZERO);
        let (quantity, size, time) = match (meant.size, meant.time) {
            (Some(size), time) => (quantity, Some(Measure { amount: rest(size.amount)?, ..size }), time),
            (None, Some(time)) if rest(quantity).is_none() => {
                (quantity, None, Some(Measure { amount: rest(time.amount)?, ..time }))
            }
            (None, time) => (rest(quantity)?, None, time),
        };
        let beyond = meant.beyond.as_deref().map(|key| self.question.candidate(key).ok_or(()));
        let line = Line {
            size,
            beyond: beyond.transpose().ok()?.map(|candidate| candidate.entry.key.clone()),
            duration: time.map(Duration::Time),
            when: leeway.when.filter(|_| claim.has_next),
            ..Line::of(claim.key.clone())
        };
        let bought = || quantity.count().filter(|_| price.tiers.is_some()).unwrap_or(1);
        Some(match meant.charge.unwrap_or(ChargeMeant::Total) {
            ChargeMeant::Unit if price.tiers == Some(TierMode::Graduated) => {
                Line { charge: Charge::Nth(bought()), ..line }
            }
            ChargeMeant::Unit => Line { charge: Charge::Each(quantity.count().unwrap_or(1)), ..line },
            ChargeMeant::Total => Line { quantity, charge: Charge::Total, ..line },
            ChargeMeant::Recurring => Line { quantity, charge: Charge::Recurring, ..line },
        })
    }

    /// A minimum that is a claim of its own counts the line's periods if it is a time, and otherwise its units.
    pub(super) fn with_its_minimum(&self, line: Line, key: Option<&str>) -> Option<Formula> {
        let Some(key) = key.filter(|key| **key != *line.key && !line.charge.is_for_one_unit()) else {
            return Some(line.into());
        };
        let claim = &self.question.candidate(key)?.entry;
        let Shape::Number { measures, .. } = claim.shape else { return None };
        // With tiers, the price of several is not a multiple of the price of one.
        let price = self.question.candidate(&line.key)?.entry.price().filter(|price| price.tiers.is_none())?;
        // For a lesson that has no period of its own, a term of ten weeks means ten lessons.
        let measures = measures.filter(|unit| !unit.is_time() || price.period.is_some());
        let one = match measures {
            Some(unit) if unit.is_time() => {
                Line { duration: Some(Duration::Time(Measure::one(unit))), charge: Charge::Recurring, ..line.clone() }
            }
            _ => Line {
                quantity: Amount::ONE,
                size: measures.map(Measure::one),
                charge: Charge::default(),
                ..line.clone()
            },
        };
        let least = Formula::Product(Box::new([one.into(), Formula::Number { key: claim.key.clone(), when: None }]));
        Some(Formula::Highest(vec![line.into(), least]))
    }

    pub(super) fn scaled(&self, whole: Formula, times: Amount, over: Amount, leeway: &Leeway) -> Option<Formula> {
        let is_in_a_name = |number: Amount| {
            let mut claims = whole.keys().into_iter().filter_map(|key| self.question.candidate(key));
            claims.any(|candidate| candidate.stated.numbers.contains(&number))
        };
        // A figure by the month may be a twelfth of a year's, and one by the year twelve of a month's.
        let is_of_the_calendar = |number: Amount| {
            let ratio = |from, to| CURRENT.tables().convert(Measure::one(from), Measure::one(to))?.of(Amount::ONE);
            let pairs = leeway
                .period
                .into_iter()
                .flat_map(|own| [Unit::Week, Unit::Month, Unit::Year].map(|other| (own.max(other), own.min(other))));
            pairs.filter_map(|(longer, shorter)| ratio(longer, shorter)).any(|ratio| ratio == number)
        };
        let is_a_factor = |number: Amount| {
            number >= Amount::ONE && (self.is_stated(number) || is_in_a_name(number) || is_of_the_calendar(number))
        };
        // The price of one thing is shared out only over time, or once the message has given all of it.
        // Nothing is shared out twice.
        let is_one_thing = matches!(&whole, Formula::Line(line) if line.quantity == Amount::ONE && line.duration.is_none() && line.size.is_none());
        let may_be_divided = leeway.is_shared_out
            && (!is_one_thing
                || leeway.may_be_a_step
                || leeway.is_prorated
                || leeway.period.is_some()
                || is_in_a_name(over)
                || is_of_the_calendar(over))
            && !has(&whole, |part| matches!(part, Formula::Scaled { over: earlier, .. } if *earlier == over));
        let is_allowed = is_a_factor(times) && is_a_factor(over) && (over == Amount::ONE || may_be_divided);
        is_allowed.then(|| whole.scaled(times, over))
    }
}
