//! Turns what a model has answered into formulas. An answer that breaks one of these limits gives no formula.
//!
//! - A claim must be one that was shown, and a ceiling one that the message or the question names.
//! - A number must be one that the conversation or the claim states. `quantities` checks that.
//! - A subtraction, a division or a record needs wording that the built-in reader has seen for itself.

use super::answer::{AdjustmentMeant, Meant, ModelAnswer, PartMeant};
use super::brief::id_of;
use super::question::{Candidate, Question};
use crate::claim::Use;
use crate::limits;
use crate::reading::formula::Leeway;
use crate::reading::link::index::Shape;
use crate::records::formula::{Adjustment, Formula, Line, Order, OrderPart};
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::names::ClaimKey;

pub struct FormulaBuilder<'a> {
    pub question: &'a Question,
    pub answer: &'a ModelAnswer,
    /// Each figure's slot is filled once work on it begins, so a figure that leads back to itself finds no formula.
    begun: Vec<Option<Option<Formula>>>,
    depth: usize,
}

pub fn has(formula: &Formula, is_it: impl Fn(&Formula) -> bool) -> bool {
    let mut has_it = false;
    formula.visit(&mut |part| has_it |= is_it(part));
    has_it
}

fn is_the_buyers(formula: &Formula) -> bool {
    matches!(formula, Formula::Buyers(_))
}

fn is_money(formula: &Formula) -> bool {
    match formula {
        Formula::Number { .. } | Formula::MinQuantity(_) | Formula::PercentBelow(_) | Formula::Count(_) => false,
        _ => formula.operands().first().is_none_or(is_money),
    }
}

/// Returns whether the formula holds all of some price, and not only a share of one.
fn is_a_whole_price(formula: &Formula) -> bool {
    let mut operands = formula.operands().iter();
    match formula {
        Formula::Share(_) | Formula::FreeFrom(_) | Formula::Part(_, OrderPart::Amount(_)) => false,
        Formula::Order(_) | Formula::Part(..) => operands.any(is_a_whole_price),
        Formula::Lowest(_) | Formula::Highest(_) => operands.all(is_a_whole_price),
        _ => is_money(formula) && operands.next().is_none_or(is_a_whole_price),
    }
}

impl<'a> FormulaBuilder<'a> {
    pub fn new(question: &'a Question, answer: &'a ModelAnswer) -> Self {
        Self { question, answer, begun: vec![None; question.brief.figures.len()], depth: 0 }
    }

    /// Returns the formula of the message's figure in this place.
    pub fn of_figure(&mut self, place: usize) -> Option<Formula> {
        if let Some(known) = &self.begun[place] {
            return known.clone();
        }
        self.begun[place] = Some(None);
        let masked = &self.question.brief.figures[place];
        let leeway = &masked.leeway;
        let formula = match &self.answer.figure(place)?.value {
            Meant::Theirs => leeway.buyers.map(Formula::Buyers),
            // A number with no sign may be no money at all.
            meant
                if matches!(masked.figure.unit, Denomination::Percent)
                    || (masked.figure.unit == Denomination::Bare && matches!(meant, Meant::Value { .. })) =>
            {
                self.whole(meant, leeway)
            }
            meant => self.whole(meant, leeway).filter(|formula| self.suits_a_sum_of_money(formula, leeway)),
        };
        self.begun[place] = Some(formula.clone());
        formula
    }

    /// Returns the formulas that have been worked out for the message's figures so far.
    pub fn worked_out(&self) -> impl Iterator<Item = &Formula> {
        self.begun.iter().flatten().flatten()
    }

    /// Returns what the model makes of a figure if the figure's wording sets no limit. The result can only refuse.
    pub fn of_figure_unchecked(&mut self, place: usize) -> Option<Formula> {
        let meant = self.answer.figure(place)?;
        self.of(&meant.value, &self.question.brief.figures[place].leeway.widest())
    }

    /// Returns a formula that has a value only if the first side is at least the second.
    /// Such a formula can only refuse, so any number may be in it.
    pub fn condition(&mut self, sides: &[Meant]) -> Option<Formula> {
        let side = |meant: &Meant| match meant {
            Meant::Number { amount } => Some(Formula::Count(*amount)),
            _ => self.of(meant, &Leeway::default().widest()),
        };
        let sides: Vec<Formula> = sides.iter().map(side).collect::<Option<_>>()?;
        Some(Formula::FreeFrom(sides.try_into().ok()?))
    }

    /// Returns the model's formula, if it is one that a figure or a term may be held to.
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

    /// A number of days is no money, the tax on a thing is not its price, and a monthly price is not a yearly one.
    fn suits_a_sum_of_money(&self, formula: &Formula, leeway: &Leeway) -> bool {
        let is_for_another_period = |line: &Line| {
            let own = self.question.candidate(&line.key).and_then(|claim| claim.entry.price()?.period);
            line.duration.is_none()
                && line.quantity == Amount::ONE
                && own.zip(leeway.period).is_some_and(|(own, said)| own != said)
        };
        let is_misdated = matches!(formula, Formula::Line(line) if is_for_another_period(line));
        !is_misdated && (is_a_whole_price(formula) || (leeway.may_be_a_part && is_money(formula)))
    }

    fn all(&mut self, operands: &[Meant], leeway: &Leeway) -> Option<Vec<Formula>> {
        (1..=limits::TIES).contains(&operands.len()).then_some(())?;
        operands.iter().map(|operand| self.of(operand, leeway)).collect()
    }

    fn pair(&mut self, operands: &[Meant], leeway: &Leeway) -> Option<Box<[Formula; 2]>> {
        self.all(operands, leeway)?.try_into().ok()
    }

    fn of(&mut self, meant: &Meant, leeway: &Leeway) -> Option<Formula> {
        self.depth += 1;
        let formula = (self.depth <= 2 * limits::FORMULA_DEPTH).then(|| self.of_its_form(meant, leeway)).flatten();
        self.depth -= 1;
        formula.filter(|formula| formula.size() <= limits::FORMULA_PARTS && formula.depth() < limits::FORMULA_DEPTH)
    }

    fn of_its_form(&mut self, meant: &Meant, leeway: &Leeway) -> Option<Formula> {
        let entry = |key: &str| self.question.candidate(key).map(|candidate| &candidate.entry);
        Some(match meant {
            Meant::Price(price) => self.with_its_minimum(self.line(price, leeway)?, price.minimum.as_deref())?,
            Meant::Figure { id } => match (0..self.begun.len()).find(|place| id_of(*place) == *id) {
                Some(place) => self.of_figure(place)?,
                None => self.question.masks.get(id)?.clone(),
            },
            Meant::Sum { of, adjustments, part } => {
                let lines = self.all(of, leeway).filter(|lines| lines.iter().all(is_money))?;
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
                (is_allowed && (leeway.is_an_excess || !has(&pair[1], is_the_buyers)))
                    .then_some(Formula::Difference(pair))?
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
            Meant::UnlessReached { of } => {
                let all: Box<[Formula; 3]> = self.all(of, leeway)?.try_into().ok()?;
                (!leeway.is_zero || self.is_a_threshold(&all[2])).then_some(Formula::UnlessReached(all))?
            }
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
        })
    }

    /// A ceiling backs any smaller amount, so a model may not bring one in by itself.
    pub(super) fn usable_here(&self, key: &str) -> Option<&'a Candidate> {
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
            PartMeant::BeforeTax => adjustments.iter().position(|each| each.r#use == Use::Tax).map(OrderPart::Net),
            PartMeant::Adjustment => Some(OrderPart::Amount(adjustments.len().checked_sub(1)?)),
            PartMeant::Balance => Some(OrderPart::Balance),
        };
        let order = Order { lines, adjustments, is_cited: false };
        Some(match part {
            Some(part) => Formula::Part(order, part),
            None => order.into(),
        })
    }
}
