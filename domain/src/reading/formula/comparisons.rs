//! Reads a difference, a saving or a balance, once the figures that it compares have been read.

use super::basket::PricedBasket;
use super::{Reader, item_of};
use crate::claim::Use;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::figure_mention::FigureMention;
use crate::reading::figure_mention::PriceBasis;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::IndexedClaim;
use crate::reading::link::narrowing::{narrow, prefer};
use crate::reading::order::choice::{Basket, Choice};
use crate::reading::order::heard::Precedence;
use crate::reading::order::things::siblings;
use crate::reading::order::things::{Join, things_in};
use crate::records::formula::Formula;
use crate::records::reading::Role;
use crate::rules::CURRENT;

/// Up to this many figures on either side of a comparison are searched for what it compares.
const REACH: usize = 12;

/// One of the two things that are compared.
#[derive(Clone)]
struct Side<'n> {
    formula: Formula,
    basket: Basket<'n>,
    basis: PriceBasis,
}

/// Returns the figures that could be compared. A rate gives way to the total that is worked out from it.
fn sides<'s, 'n: 's>(figures: impl Iterator<Item = &'s FigureMention<'n>>) -> Vec<Side<'n>> {
    let mut sides: Vec<Side> = Vec::new();
    for said in figures.filter(|said| said.is_a_price() || said.given == Given::Theirs) {
        let Some(formula) = said.formula().cloned() else { continue };
        let is_worked_from = |earlier: &Side| {
            let is_in_it = |line: &Choice| said.basket.lines.iter().any(|own| own.is_the_same_as(line));
            let is_restated = earlier.basis.is_unit != said.basis.is_unit
                || earlier.basis.period != said.basis.period
                || earlier.basket.lines.len() < said.basket.lines.len();
            !earlier.basket.lines.is_empty()
                && earlier.basket.lines.iter().all(is_in_it)
                && is_restated
                && earlier.basket.adjustments.len() == said.basket.adjustments.len()
        };
        sides.retain(|earlier| earlier.formula != formula && !is_worked_from(earlier));
        sides.push(Side { formula, basket: said.basket.clone(), basis: said.basis });
    }
    sides
}

impl<'n> Reader<'_, 'n> {
    pub fn settle_comparisons(&mut self) {
        for place in 0..self.said.len() {
            if let Some(formula) = self.said[place].given.is_a_comparison().then(|| self.comparison(place)).flatten() {
                let role = if matches!(formula, Formula::Part(..)) { Role::Balance } else { Role::Other };
                let item = &mut self.said[place].item;
                (item.about, item.meaning, item.role) = {
                    let new = item_of(formula, role);
                    (new.about, new.meaning, new.role)
                };
            } else if self.said[place].given.is_a_comparison() {
                let said = &mut self.said[place];
                said.item.role = match said.given {
                    Given::Balance => Role::Balance,
                    Given::Saving | Given::More => Role::Adjustment,
                    _ => Role::Other,
                };
            }
        }
    }

    /// Returns whether the figure opens the reply to a question about a difference, and names nothing: `Just 50p.`
    pub(super) fn answers_how_far_apart(&self, clause: &Clause) -> bool {
        let was_asked = self.question().is_some_and(|(asked, span)| asked.text.any(span, Cue::DIFFERENCE));
        was_asked && self.said.is_empty() && self.linked.mentions_in(0..clause.trail.end).is_empty()
    }

    fn comparison(&self, place: usize) -> Option<Formula> {
        let said = &self.said[place];
        let (before, after) =
            (&self.said[place.saturating_sub(REACH)..place], &self.said[place + 1..self.said.len().min(place + REACH)]);
        let deposit = before
            .iter()
            .rfind(|said| said.is_a_part && said.basket.adjustments.iter().any(|each| each.used_as == Use::Deposit));
        if let Some(deposit) = deposit.filter(|_| said.given == Given::Balance) {
            return deposit.priced().balance(self.linked.names);
        }

        // In `that takes off £27, leaving £155` what is left is the discounted price.
        let is_a_discount = |said: &&FigureMention| {
            said.is_a_part && said.basket.adjustments.iter().any(|each| each.used_as == Use::Discount)
        };
        if let Some(discount) = before.last().filter(is_a_discount).filter(|_| said.given == Given::Balance) {
            return discount.priced().formula(self.linked.names);
        }
        let rest_of_sentence = after.iter().filter(|later| later.clause.sentence == said.clause.sentence);
        let mut all = sides(before.iter());
        // `£38 over your budget` compares the last figure with the buyer's, whatever else stands before.
        let is_of_the_budget = said.given == Given::Balance
            && self.past.records.fields.is_empty()
            && self.past.budget.is_some()
            && !before.iter().any(|said| said.is_a_part);
        if is_of_the_budget && let Some(last) = all.iter().rfind(|side| !side.basket.lines.is_empty()).cloned() {
            all = vec![last];
            return Some(Formula::Gap(Box::new(self.unnamed_sides(said, all)?.map(|side| side.formula))));
        }
        if all.len() < 2 {
            all = sides(before.iter().chain(rest_of_sentence));
        }
        if let ([only], Given::Saving) = (&all[..], said.given)
            && let Some(full) = self.undiscounted(only)
        {
            return Some(self.restated(&full, &said.clause)?.less(self.restated(only, &said.clause)?));
        }
        if all.len() < 2 {
            all = sides(before.iter().chain(after));
        }
        let named = self.named_sides(said, &all);
        let [first, second] = named.or_else(|| self.unnamed_sides(said, all))?;
        let [one, other] = [&first, &second].map(|side| self.restated(side, &said.clause));
        let subject = said.basket.lines.first().filter(|line| {
            [&first, &second].iter().filter(|side| side.basket.lines.iter().any(|own| own.is_the_same_as(line))).count()
                == 1
        });
        let is_first = subject.map(|line| first.basket.lines.iter().any(|own| own.is_the_same_as(line)));
        Some(match (said.given, is_first) {
            (Given::More, Some(true)) | (Given::Less | Given::Saving, Some(false)) => one?.less(other?),
            (Given::More, Some(false)) | (Given::Less | Given::Saving, Some(true)) => other?.less(one?),
            _ => Formula::Gap(Box::new([one?, other?])),
        })
    }

    /// Returns what a side would have come to without its discount, or `None` if it has no discount.
    fn undiscounted(&self, side: &Side<'n>) -> Option<Side<'n>> {
        let mut full = PricedBasket { basket: side.basket.clone(), basis: side.basis };
        full.basket.adjustments.retain(|each| each.used_as != Use::Discount);
        let formula = full.formula(self.linked.names).filter(|formula| *formula != side.formula)?;
        Some(Side { formula, basket: full.basket, basis: full.basis })
    }

    fn side_of(&self, line: Choice<'n>, priced: &[Side<'n>], clause: &Clause) -> Option<Side<'n>> {
        let known = priced.iter().rfind(|side| matches!(&side.basket.lines[..], [own] if own.is_the_same_as(&line)));
        known.cloned().or_else(|| {
            let (basket, basis) = (
                Basket::of(vec![line]),
                PriceBasis { is_unit: true, period: clause.rate.time, ..PriceBasis::default() },
            );
            Some(Side {
                formula: PricedBasket { basket: basket.clone(), basis }.formula(self.linked.names)?,
                basket,
                basis,
            })
        })
    }

    /// Finds the two sides where the words name them: `Studio is £7 more than Solo`.
    fn named_sides(&self, said: &FigureMention<'n>, priced: &[Side<'n>]) -> Option<[Side<'n>; 2]> {
        let clause = &said.clause;
        if let [one, other] = &said.basket.lines[..] {
            return Some([self.side_of(one.clone(), priced, clause)?, self.side_of(other.clone(), priced, clause)?]);
        }
        let than = (clause.at..clause.sentence.end.min(clause.at + 8)).find(|at| self.linked.has(*at, Cue::THAN))?;
        let object = than..self.phrase_at(than + 1).end;
        let own = said.basket.lines.first()?;
        let thing = things_in(self.linked, object.clone())
            .into_iter()
            .find(|thing| thing.is_for_sale() && thing.join != Join::Qualifies);
        let claims = thing.map_or_else(|| siblings(&own.claims, self.linked.names), |thing| thing.claims);
        let other = self.variant(
            claims,
            &object,
            &Clause { trail: clause.at + 1..clause.at + 1, ..clause.clone() },
            &[],
            false,
        );
        (!other.is_the_same_as(own)).then_some(())?;
        Some([self.side_of(own.clone(), priced, clause)?, self.side_of(other, priced, clause)?])
    }

    /// Takes the last two figures as the sides. If the message has fewer, the rest come from the earlier turns.
    fn unnamed_sides(&self, said: &FigureMention<'n>, mut all: Vec<Side<'n>>) -> Option<[Side<'n>; 2]> {
        let clause = &said.clause;
        if let Some(line) = said
            .basket
            .lines
            .first()
            .filter(|line| !all.iter().any(|side| side.basket.lines.iter().any(|own| own.is_the_same_as(line))))
        {
            all.extend(self.side_of(line.clone(), &[], clause));
        }
        if all.is_empty()
            && let Some(earlier) = self
                .past
                .said
                .iter()
                .rfind(|earlier| earlier.given.is_a_comparison() && earlier.formula().is_some())
                .filter(|_| self.past.topic.len() != 2 || !self.past.records.fields.is_empty())
        {
            let [one, other] = earlier.formula()?.operands() else { return None };
            return Some([one, other].map(|formula| Side {
                formula: formula.clone(),
                basket: Basket::default(),
                basis: PriceBasis::default(),
            }));
        }
        if all.is_empty() {
            all.extend(
                self.asked_sides(clause).into_iter().flatten().filter_map(|line| self.side_of(line, &[], clause)),
            );
        }
        if all.len() == 1 {
            let is_of_a_budget = said.given == Given::Balance
                || self.past.question.is_some()
                    && self.past.budget.is_some_and(|(_, turn)| turn == self.past.last_buyers_turn);
            let buyers = self.past.budget.filter(|_| is_of_a_budget).map(|(amount, _)| Side {
                formula: Formula::Buyers(amount),
                basket: Basket::default(),
                basis: PriceBasis::default(),
            });
            let earlier = || sides(self.past.said.iter()).into_iter().rfind(|side| side.formula != all[0].formula);
            all.insert(0, buyers.or_else(earlier)?);
        }
        all.last_chunk().cloned()
    }

    /// Finds the two things of `how much more is large than medium?`, or the only two that the buyer has named.
    fn asked_sides(&self, clause: &Clause) -> Option<[Choice<'n>; 2]> {
        let settled = |mut claims: Vec<&'n IndexedClaim>| {
            let unit = self.linked.text.figure(clause.at).map(|figure| figure.unit);
            prefer(&mut claims, |claim| {
                unit.zip(claim.currency()).is_some_and(|(unit, own)| CURRENT.admits(unit, own))
            });
            self.settle(&mut claims, Precedence::Latest, clause);
            Choice::of(claims)
        };
        match &self.past.topic[..] {
            [one, other] => Some([one, other].map(|line| settled(line.claims.clone()))),
            [only] => {
                let (asked, question) = self.question()?;
                let than = question.clone().rfind(|at| asked.has(*at, Cue::THAN | Cue::AND | Cue::OR))?;
                Some([question.start..than, than..question.end].map(|words| {
                    let (mut claims, evidence) = (siblings(&only.claims, self.linked.names), asked.evidence([words]));
                    narrow(&mut claims, |word| evidence.contains(&word), &self.linked.budget);
                    Choice::of(claims)
                }))
            }
            _ => None,
        }
    }

    /// Returns a side's formula for the quantity and the period that the comparison itself gives.
    fn restated(&self, side: &Side<'n>, clause: &Clause) -> Option<Formula> {
        let mut basket = side.basket.clone();
        let mut basis = PriceBasis { period: clause.rate.time.or(side.basis.period), ..side.basis };
        let is_by_time = basket
            .lines
            .iter()
            .all(|line| line.price().is_some_and(|price| price.period.is_some()) && line.recorded.is_none());
        let mut is_restated = clause.rate.time.is_some() && side.basis.period.is_some() && is_by_time;
        if let [line] = &mut basket.lines[..]
            && line.recorded.is_none()
            && side.basis.is_unit
        {
            let stated = self.with_extent(line.clone(), None, clause, true).extent;
            if !stated.is_empty() && !clause.rate.is_each {
                (line.extent, basis.is_unit, is_restated) = (stated, false, true);
                basis.period = clause.rate.time.or(basis.period.filter(|_| stated.time.is_none()));
            }
        }
        if is_restated && !basket.lines.is_empty() {
            PricedBasket { basket: basket.clone(), basis }.formula(self.linked.names)
        } else {
            Some(side.formula.clone())
        }
    }

    /// Returns by how many percent the lower of two prices is below the higher.
    /// They are the last two prices up to the end of the sentence that holds `at`.
    pub fn percent_below(&self, at: usize) -> Option<Formula> {
        let sentence = self.linked.text.sentence(at);
        let all = sides(
            self.said
                .iter()
                .filter(|said| said.clause.at < sentence.end)
                .rev()
                .take(REACH)
                .collect::<Vec<_>>()
                .into_iter()
                .rev(),
        );
        let [one, other] = all.last_chunk()?.clone().map(|side| side.formula);
        let both = vec![one, other];
        Some(Formula::PercentBelow(Box::new([Formula::Highest(both.clone()), Formula::Lowest(both)])))
    }
}
