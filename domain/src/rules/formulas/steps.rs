//! The figures that citations spell out: each unit price, each subtotal, each adjustment and the total.
//!
//! A figure's words choose among these steps, and its amount never does more than pick one that the words allow.

use super::citations::{CitedOrder, CitedOrders};
use super::evaluate::{Bound, Evaluator, Worked};
use super::order::Bill;
use crate::claim::Use;
use crate::claim::price::Price;
use crate::records::formula::{Adjustment, Charge, Duration, Formula, Line, Order, OrderPart};
use crate::records::reading::{Item, Role};
use crate::types::amount::Amount;
use crate::types::figure::Figure;
use crate::types::measure::Measure;
use crate::types::names::ClaimKey;

pub struct CitationStep {
    pub formula: Formula,
    pub worked: Worked,
    role: Role,
}

impl Evaluator<'_> {
    pub(super) fn steps(&self, cited: &CitedOrders) -> Vec<CitationStep> {
        let mut formulas = Vec::new();
        for cited in &cited.orders {
            (0..cited.lines.len()).for_each(|place| self.line_steps(cited, place, &mut formulas));
            if let Ok(bill) = &cited.bill {
                order_steps(cited, bill, &mut formulas);
            }
        }
        for key in self.citations.iter().flat_map(|cited| cited.keys()).filter(|key| !cited.skips(key)) {
            let is_a_line = cited.orders.iter().any(|order| order.lines.iter().any(|line| line.key == *key));
            formulas.extend((!is_a_line).then(|| (Line::of(key.clone()).into(), Role::Adjustment)));
        }
        let step = |(formula, role)| Some(CitationStep { worked: self.value(&formula).ok()?, formula, role });
        formulas.into_iter().filter_map(step).collect()
    }

    fn line_steps(&self, cited: &CitedOrder, place: usize, steps: &mut Vec<(Formula, Role)>) {
        let line = &cited.lines[place];
        let Ok(charged) = self.line(line) else { return };
        let unit = |charge| Line { quantity: Amount::ONE, duration: None, charge, ..line.clone() };
        let tiers = || Price { money: charged.money, is_next: false }.tiers();
        let reached = |each: &Amount| tiers().find(|tier| tier.amount == *each).map_or(1, |tier| tier.from);
        steps.push((unit(Charge::default()).into(), Role::Each));
        for (units, each) in charged.bands.iter().filter(|_| charged.money.tiers.is_some()) {
            let at_its_tier = unit(Charge::Nth(reached(each)));
            steps.push((at_its_tier.clone().into(), Role::Each));
            steps.extend(
                (charged.bands.len() > 1).then(|| (Line { quantity: *units, ..at_its_tier }.into(), Role::Price)),
            );
        }
        let each = unit(Charge::Each(line.quantity.count().unwrap_or(1)));
        let for_one_period = Line { duration: None, charge: Charge::Recurring, ..line.clone() };
        let mut forms = vec![(each.clone(), Role::Each), (line.clone(), Role::Price)];
        if line.duration.is_some() && !charged.is_at_minimum {
            forms.extend([(for_one_period, Role::Price), (Line { duration: line.duration, ..each }, Role::Each)]);
        }
        let own = cited
            .order
            .adjustments
            .iter()
            .filter(|each| each.line == Some(place) || (each.line.is_none() && cited.lines.len() == 1));
        let own: Vec<Adjustment> = own.map(|each| Adjustment { line: None, ..each.clone() }).collect();
        let is_a_sum = |each: &Adjustment| (self.usable)(&each.key).is_some_and(|claim| claim.value.price().is_some());
        for (form, role) in forms {
            steps.push((form.clone().into(), role));
            // A voucher comes off the whole line, so it says nothing of one unit or one period.
            let is_whole = form == *line;
            for count in
                (1..=own.len()).take_while(|count| cited.bill.is_ok() && (is_whole || !is_a_sum(&own[count - 1])))
            {
                let order =
                    Order { lines: vec![form.clone().into()], adjustments: own[..count].to_vec(), is_cited: true };
                steps.extend(
                    is_whole.then(|| (Formula::Part(order.clone(), OrderPart::Amount(count - 1)), Role::Adjustment)),
                );
                steps.push((Formula::Order(order), role));
            }
        }
    }

    /// Returns whether the step could be given for the figure's period. Five months are no period at all.
    fn is_for_period(&self, step: &CitationStep, figure: &Figure) -> bool {
        let (Some(period), tables) = (figure.per, self.rules.tables()) else { return true };
        step.formula.lines().iter().all(|line| {
            let per = self.claim(&line.key).ok().and_then(|claim| claim.value.price()?.per.as_deref());
            let Some(own) = per.and_then(|per| tables.per(per).time) else { return true };
            let periods = if let Some(Duration::Periods(count)) = line.duration { count } else { Amount::ONE };
            let covered = own
                .amount
                .times(periods)
                .and_then(|amount| tables.convert(Measure { amount, ..own }, Measure::one(period.into())));
            covered.is_some_and(|ratio| ratio.times == ratio.over)
        })
    }

    /// Returns the steps that a figure's words leave open.
    pub(super) fn steps_for<'s>(
        &self,
        steps: &'s [CitationStep],
        figure: &Figure,
        item: &Item,
    ) -> Vec<&'s CitationStep> {
        let fits_role = |step: &CitationStep| match item.role {
            Role::Price => item.formula().is_none() || !matches!(step.role, Role::Adjustment | Role::Balance),
            Role::Each | Role::Total | Role::Adjustment | Role::Balance => step.role == item.role,
            Role::Converted | Role::Other => false,
        };
        // The total for one period is the total only where the words give that period.
        let is_for_one_period = |step: &CitationStep| {
            step.role == Role::Total && step.formula.lines().iter().all(|line| line.charge == Charge::Recurring)
        };
        let fits = |step: &&CitationStep| {
            fits_role(step)
                && (figure.per.is_some() || !is_for_one_period(step))
                && fits_the_words(&step.formula, item)
                && self.is_for_period(step, figure)
        };
        steps.iter().filter(fits).collect()
    }
}

/// Returns the formula for what one adjustment comes to over all the lines that it is cited on.
fn amount_of(cited: &CitedOrder, bill: &Bill, key: &ClaimKey) -> Formula {
    let is_it =
        |place: &usize| cited.order.adjustments[*place].key == *key && bill.adjustments[*place].skipped.is_none();
    Formula::Part(cited.order.clone(), OrderPart::Change((0..bill.adjustments.len()).find(is_it).unwrap_or_default()))
}

fn order_steps(cited: &CitedOrder, bill: &Bill, steps: &mut Vec<(Formula, Role)>) {
    if bill.lines.iter().any(|line| line.bound == Bound::AtMost) {
        return;
    }
    let order = &cited.order;
    steps.push((order.clone().into(), Role::Total));
    if cited.lines.iter().any(|line| line.duration.is_some()) {
        let for_one_period = |line: &Line| Line { duration: None, charge: Charge::Recurring, ..line.clone() }.into();
        steps.push((
            Order { lines: cited.lines.iter().map(for_one_period).collect(), ..order.clone() }.into(),
            Role::Total,
        ));
    }
    let general = order.adjustments.iter().enumerate().filter(|(_, each)| each.line.is_none());
    for count in [0].into_iter().chain(general.map(|(place, _)| place)).filter(|_| cited.lines.len() > 1) {
        steps.push((Order { adjustments: order.adjustments[..count].to_vec(), ..order.clone() }.into(), Role::Price));
    }
    let applied = cited.applied(bill, |_| true).unwrap_or_default();
    steps.extend(applied.iter().map(|(key, _)| (amount_of(cited, bill, key), Role::Adjustment)));
    if order.adjustments.iter().any(|each| each.r#use == Use::Deposit) {
        steps.push((Formula::Part(order.clone(), OrderPart::Balance), Role::Balance));
    }
}

/// Returns whether a step has all that the message says of the figure, so that citing is no looser than not citing.
fn fits_the_words(step: &Formula, item: &Item) -> bool {
    let Some(said) = item.formula() else {
        return item.about.is_empty() || step.keys().iter().any(|key| item.about.contains(key));
    };
    let (lines, adjustments) = (step.lines(), step.adjustments());
    let has_line = |said: &Line| {
        let own = || lines.iter().filter(|line| line.key == said.key);
        let quantity = own().try_fold(Amount::ZERO, |sum, line| sum.plus(line.quantity));
        let has_quantity = said.quantity == Amount::ONE
            || quantity == Some(said.quantity)
            || own().any(|line| line.quantity == said.quantity);
        let has_duration = said.charge != Charge::Total
            || said.duration.is_none()
            || own().any(|line| line.duration.is_some() || line.quantity != Amount::ONE);
        let has_time = said.when.is_none() || own().all(|line| line.when.is_some());
        own().next().is_some() && has_quantity && has_duration && has_time && said.size.is_none()
    };
    let is_said = |line: &&Line| said.lines().iter().any(|said| said.key == line.key);
    let has_lines = match said {
        Formula::Agreed(candidates) => candidates.iter().any(|each| each.lines().into_iter().all(has_line)),
        _ => said.lines().into_iter().all(has_line),
    };
    let is_cited = |said: &&Adjustment| {
        adjustments.iter().any(|own| own.key == said.key && (said.percent.is_none() || own.percent == said.percent))
    };
    has_lines
        && said.adjustments().iter().all(is_cited)
        && (!item.is_sure || item.role != Role::Price || lines.iter().all(is_said))
}
