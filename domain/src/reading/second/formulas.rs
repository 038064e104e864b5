//! Turns what a model has answered into formulas. Whatever goes beyond these limits gives none.
//!
//! - A claim is one that was shown, and a ceiling is one that the message or the question names.
//! - A number is one that the conversation or the claim states.
//! - A subtraction, a division or a record needs wording that the built-in reader has seen for itself.

use super::answer::{AdjustmentMeant, ChargeMeant, Meant, ModelAnswer, PartMeant, PriceMeant};
use super::brief::id_of;
use super::question::{Candidate, Question};
use crate::claim::Use;
use crate::claim::value::TierMode;
use crate::limits;
use crate::reading::formula::Leeway;
use crate::reading::link::index::Shape;
use crate::records::formula::{Adjustment, Charge, Duration, Formula, Line, Order, Part};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::measure::{Measure, Unit};
use crate::types::names::ClaimKey;

pub struct Formulas<'a> {
    pub question: &'a Question,
    pub answer: &'a ModelAnswer,
    /// Those of the message's figures that have been begun. One that leads back to itself finds `None` here.
    begun: Vec<Option<Option<Formula>>>,
}

pub fn has(formula: &Formula, is_it: impl Fn(&Formula) -> bool) -> bool {
    let mut has_it = false;
    formula.visit(&mut |part| has_it |= is_it(part));
    has_it
}

fn is_the_buyers(formula: &Formula) -> bool {
    matches!(formula, Formula::Buyers(_))
}

impl<'a> Formulas<'a> {
    pub fn new(question: &'a Question, answer: &'a ModelAnswer) -> Self {
        Self { question, answer, begun: vec![None; question.brief.figures.len()] }
    }

    /// The formula of the message's figure in this place.
    pub fn of_figure(&mut self, place: usize) -> Option<Formula> {
        if let Some(known) = &self.begun[place] {
            return known.clone();
        }
        self.begun[place] = Some(None);
        let (leeway, id) = (&self.question.brief.figures[place].leeway, id_of(place));
        let formula = match &self.answer.figures.iter().find(|figure| figure.id == id)?.value {
            Meant::Theirs => leeway.buyers.map(Formula::Buyers),
            meant => self.whole(meant, leeway),
        };
        self.begun[place] = Some(formula.clone());
        formula
    }

    /// Those of the message's figures that have a formula so far.
    pub fn worked_out(&self) -> impl Iterator<Item = &Formula> {
        self.begun.iter().flatten().flatten()
    }

    /// What the model makes of that figure if its wording is no limit. It can serve only to refuse.
    pub fn of_figure_unchecked(&mut self, place: usize) -> Option<Formula> {
        let meant = self.answer.figures.iter().find(|figure| figure.id == id_of(place))?;
        self.of(&meant.value, &self.question.brief.figures[place].leeway.widest())
    }

    /// It has a value only if the first is at least the second. It can only refuse, so any number may be in it.
    pub fn condition(&mut self, sides: &[Meant]) -> Option<Formula> {
        let side = |meant: &Meant| match meant {
            Meant::Number { amount } => Some(Formula::Count(*amount)),
            _ => self.of(meant, &Leeway::default().widest()),
        };
        let sides: Vec<Formula> = sides.iter().map(side).collect::<Option<_>>()?;
        Some(Formula::FreeFrom(sides.try_into().ok()?))
    }

    /// A formula that a figure or a term may be held to.
    pub fn whole(&mut self, meant: &Meant, leeway: &Leeway) -> Option<Formula> {
        let formula = self.of(meant, leeway)?;
        let is_about_its_name = || formula.keys().iter().any(|key| leeway.named.contains(key));
        let is_allowed = match formula {
            Formula::Buyers(amount) => leeway.buyers == Some(amount),
            _ if has(&formula, is_the_buyers) && !leeway.is_compared => false,
            _ if formula.uses_a_record() => !leeway.is_an_offer,
            _ => leeway.named.is_empty() || is_about_its_name(),
        };
        is_allowed.then_some(formula)
    }

    fn all(&mut self, operands: &[Meant], leeway: &Leeway) -> Option<Vec<Formula>> {
        (1..=limits::TIES).contains(&operands.len()).then_some(())?;
        operands.iter().map(|operand| self.of(operand, leeway)).collect()
    }

    fn pair(&mut self, operands: &[Meant], leeway: &Leeway) -> Option<Box<[Formula; 2]>> {
        self.all(operands, leeway)?.try_into().ok()
    }

    fn of(&mut self, meant: &Meant, leeway: &Leeway) -> Option<Formula> {
        let entry = |key: &str| self.question.candidate(key).map(|candidate| &candidate.entry);
        let formula = match meant {
            Meant::Price(price) => self.with_its_minimum(self.line(price, leeway)?, price.minimum.as_deref())?,
            Meant::Figure { id } => match (0..self.begun.len()).find(|place| id_of(*place) == *id) {
                Some(place) => self.of_figure(place)?,
                None => self.question.masks.get(id)?.clone(),
            },
            Meant::Sum { of, adjustments, part } => {
                let lines = self.all(of, leeway)?;
                self.order(lines, adjustments.as_deref().unwrap_or_default(), part.unwrap_or(PartMeant::Total))?
            }
            Meant::Difference { of } => {
                let pair = self.pair(of, leeway)?;
                let is_a_discount = matches!(pair[1], Formula::Share(_) | Formula::Part(..) | Formula::InText { .. });
                let is_allowed = leeway.is_compared
                    || leeway.may_be_a_step
                    || is_a_discount
                    || pair[0].uses_a_record()
                    || matches!(pair[1], Formula::Untaxed(_));
                is_allowed.then_some(Formula::Difference(pair))?
            }
            Meant::Share { of } => {
                let pair = self.pair(of, leeway)?;
                let is_a_rate = matches!(pair[1], Formula::Number { .. } | Formula::InText { .. } | Formula::Record(_));
                is_a_rate.then_some(Formula::Share(pair))?
            }
            Meant::PercentBelow { of } => Formula::PercentBelow(self.pair(of, leeway)?),
            Meant::FreeFrom { of } => {
                let pair = self.pair(of, leeway)?;
                self.is_a_threshold(&pair[1]).then_some(Formula::FreeFrom(pair))?
            }
            Meant::UnlessReached { of } => Formula::UnlessReached(self.all(of, leeway)?.try_into().ok()?),
            Meant::WithoutTax { of } => {
                let pair = self.pair(of, leeway)?;
                let is_a_tax = |key: &ClaimKey| entry(key).is_some_and(|claim| claim.used_as == Some(Use::Tax));
                (leeway.is_before_tax && matches!(&pair[1], Formula::Number { key, .. } if is_a_tax(key)))
                    .then_some(Formula::Untaxed(pair))?
            }
            Meant::Lowest { of } => Formula::Lowest(self.all(of, leeway)?),
            Meant::Highest { of } => Formula::Highest(self.all(of, leeway)?),
            Meant::Scaled { of, times, over } => {
                let [whole] = self.all(of, leeway)?.try_into().ok()?;
                self.scaled(whole, times.unwrap_or(Amount::ONE), over.unwrap_or(Amount::ONE), leeway)?
            }
            Meant::Value { claim } => match self.usable_here(claim)?.entry.shape {
                Shape::Price(_) => Line { when: leeway.when, ..Line::of(entry(claim)?.key.clone()) }.into(),
                Shape::Number { .. } | Shape::Percent => {
                    Formula::Number { key: entry(claim)?.key.clone(), when: leeway.when }
                }
                Shape::Stock | Shape::Text => return None,
            },
            Meant::MinOrder { claim } => Formula::MinOrder(entry(claim)?.key.clone()),
            Meant::MinQuantity { claim } => Formula::MinQuantity(entry(claim)?.key.clone()),
            _ => return None,
        };
        (formula.size() <= limits::FORMULA_PARTS).then_some(formula)
    }

    /// A ceiling backs any smaller amount, so a model may not bring one in by itself.
    fn usable_here(&self, key: &str) -> Option<&'a Candidate> {
        let is_named = |candidate: &Candidate| {
            candidate.entry.words.iter().any(|name| self.question.brief.words.contains(&name.word))
        };
        self.question.candidate(key).filter(|candidate| !candidate.entry.is_ceiling || is_named(candidate))
    }

    fn is_a_threshold(&self, formula: &Formula) -> bool {
        let is_one =
            |key: &str| self.question.candidate(key).is_some_and(|candidate| candidate.entry.has_a_threshold());
        formula.operands().is_empty() && formula.keys().first().is_some_and(|key| is_one(key))
    }

    /// A buyer could name any small number, so less than a half must be the message's own.
    fn is_stated(&self, number: Amount) -> bool {
        let brief = &self.question.brief;
        let is_large_enough = number.times(2).is_some_and(|twice| twice >= Amount::ONE);
        number == Amount::ONE
            || (number > Amount::ZERO && brief.in_the_message.numbers.contains(&number))
            || (is_large_enough && brief.in_the_turns.numbers.contains(&number))
    }

    /// `own` is the unit that the price is for. A price is given for a smaller one only in the message's own words.
    fn is_a_stated_measure(&self, Measure { amount, unit }: Measure, own: Option<Unit>) -> bool {
        let brief = &self.question.brief;
        let was_asked_for = !unit.is_time() && brief.in_the_turns.units.contains(&unit);
        self.is_stated(amount)
            && (own.is_none_or(|own| unit >= own) || was_asked_for || brief.in_the_message.units.contains(&unit))
    }

    fn line(&self, meant: &PriceMeant, leeway: &Leeway) -> Option<Line> {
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
    fn with_its_minimum(&self, line: Line, key: Option<&str>) -> Option<Formula> {
        let Some(key) = key.filter(|key| **key != *line.key && !line.charge.is_for_one_unit()) else {
            return Some(line.into());
        };
        let claim = &self.question.candidate(key)?.entry;
        let Shape::Number { measures, .. } = claim.shape else { return None };
        // With tiers, so many are not so many times the price of one.
        self.question.candidate(&line.key)?.entry.price()?.tiers.is_none().then_some(())?;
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

    fn scaled(&self, whole: Formula, times: Amount, over: Amount, leeway: &Leeway) -> Option<Formula> {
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
        let is_allowed = is_a_factor(times) && is_a_factor(over) && (over == Amount::ONE || leeway.is_shared_out);
        is_allowed.then(|| whole.scaled(times, over))
    }

    fn adjustment(&self, AdjustmentMeant { claim, percent }: &AdjustmentMeant) -> Option<Adjustment> {
        let claim = &self.question.candidate(claim)?.entry;
        let figures = &self.question.brief.figures;
        let stated =
            (0..figures.len()).find(|place| Some(id_of(*place)) == *percent).map(|place| figures[place].figure);
        let percent = stated
            .filter(|figure| figure.unit == Denomination::Percent && claim.is_ceiling)
            .map(|figure| figure.amount);
        Some(Adjustment { percent, ..Adjustment::of(claim.key.clone(), claim.used_as?) })
    }

    fn order(&self, operands: Vec<Formula>, adjustments: &[AdjustmentMeant], part: PartMeant) -> Option<Formula> {
        // An adjustment finds the lines that it applies to only if they stand side by side.
        let flatten = |operand| match operand {
            Formula::Order(order) if order.adjustments.is_empty() => order.lines,
            other => vec![other],
        };
        let lines: Vec<Formula> = operands.into_iter().flat_map(flatten).collect();
        let adjustments: Vec<Adjustment> =
            adjustments.iter().take(limits::TIES).map(|each| self.adjustment(each)).collect::<Option<_>>()?;
        // The same line many times over would be a quantity that nobody stated.
        let is_repeated =
            |line: &Formula| !line.uses_a_record() && lines.iter().filter(|other| *other == line).count() > 2;
        let is_taken_twice = |one: &Adjustment| adjustments.iter().filter(|other| other.key == one.key).count() > 1;
        (!lines.iter().any(is_repeated) && !adjustments.iter().any(is_taken_twice)).then_some(())?;
        let part = match part {
            PartMeant::Total => None,
            PartMeant::BeforeTax => adjustments.iter().position(|each| each.r#use == Use::Tax).map(Part::Net),
            PartMeant::Adjustment => Some(Part::Amount(adjustments.len().checked_sub(1)?)),
            PartMeant::Balance => Some(Part::Balance),
        };
        let order = Order { lines, adjustments, is_cited: false };
        Some(match part {
            Some(part) => Formula::Part(order, part),
            None => order.into(),
        })
    }
}
