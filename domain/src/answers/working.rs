//! Writes a formula out with its claims' values: `(8 × $49.00) less 20%`.

use crate::claim::Use;
use crate::records::check::Check;
use crate::records::formula::{Formula, Line, Order, OrderPart};
use crate::records::snapshot::Snapshot;
use crate::rules::formulas::evaluate::Evaluator;
use crate::rules::formulas::order::Applied;
use crate::rules::{CURRENT, Rules, VERSIONS};
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::ClaimKey;
use crate::types::prose::excerpt;
use crate::types::time::Time;

/// Runs `work` with an evaluator that knows only the verdict's usable claims, so that the entry alone gives the answer.
pub fn with_evaluator<T>(check: &Check, at: Time, work: impl FnOnce(Evaluator) -> T) -> T {
    let usable = |key: &ClaimKey| check.verdict.claim(key).filter(|claim| claim.is_usable());
    work(Evaluator { rules: rules_of(check), usable: &usable, citations: &check.asked.citations, now: at })
}

/// Writes a formula out with its amounts. `currency` is used only if the formula has no currency of its own.
pub fn written(formula: &Formula, check: &Check, at: Time, currency: Option<Currency>) -> Option<String> {
    with_evaluator(check, at, |evaluator| {
        let currency = evaluator.value(formula).ok()?.currency.or(currency);
        Some(WorkingWriter { evaluator, currency }.formula(formula)?.text)
    })
}

struct WorkingWriter<'a> {
    evaluator: Evaluator<'a>,
    currency: Option<Currency>,
}

struct WrittenWorking {
    text: String,
    /// The text needs brackets before it is multiplied or subtracted.
    is_a_sum: bool,
}

impl WrittenWorking {
    fn plain(text: String) -> Self {
        Self { text, is_a_sum: false }
    }

    fn sum(text: String) -> Self {
        Self { text, is_a_sum: true }
    }

    fn of_terms(terms: Vec<String>) -> Self {
        Self { is_a_sum: terms.len() > 1, text: terms.join(" + ") }
    }

    fn enclosed(self) -> String {
        if self.is_a_sum { format!("({})", self.text) } else { self.text }
    }

    fn scaled(self, times: Amount, over: Amount) -> Self {
        let whole = times.over(over).filter(|ratio| ratio.rounded(2) == *ratio);
        match whole.map(Amount::without_trailing_zeros) {
            Some(ratio) if ratio == Amount::ONE => self,
            Some(ratio) => Self::plain(format!("{} × {}", self.enclosed(), ratio.grouped(0))),
            None => Self::plain(format!("{} × {} ÷ {}", self.enclosed(), times.grouped(0), over.grouped(0))),
        }
    }
}

impl WorkingWriter<'_> {
    fn money(&self, amount: Amount) -> String {
        self.currency.map_or_else(|| amount.grouped(2), |currency| currency.display(amount))
    }

    fn formula(&self, formula: &Formula) -> Option<WrittenWorking> {
        let value = |formula| self.evaluator.value(formula).ok().map(|worked| worked.amount);
        let less = |one, other| {
            Some(WrittenWorking::sum(format!("{} − {}", self.formula(one)?.text, self.formula(other)?.enclosed())))
        };
        match formula {
            Formula::Line(line) => self.line(line),
            Formula::Order(order) => self.order(order, order.adjustments.len()),
            Formula::Part(order, part) => self.part(order, *part),
            Formula::Gap(pair) if value(&pair[0])? < value(&pair[1])? => less(&pair[1], &pair[0]),
            Formula::Difference(pair) | Formula::Gap(pair) => less(&pair[0], &pair[1]),
            Formula::Scaled { of, times, over } => Some(self.formula(of)?.scaled(*times, *over)),
            Formula::Product(pair) => Some(self.formula(&pair[0])?.scaled(value(&pair[1])?, Amount::ONE)),
            Formula::UnlessReached(_) if value(formula)? == Amount::ZERO => {
                Some(WrittenWorking::plain(self.money(Amount::ZERO)))
            }
            Formula::UnlessReached(all) => self.formula(&all[0]),
            Formula::Untaxed(pair) => Some(WrittenWorking::sum(format!(
                "{} without its {}% tax",
                self.formula(&pair[0])?.enclosed(),
                value(&pair[1])?
            ))),
            Formula::Share(pair) => {
                Some(WrittenWorking::plain(format!("{}% of {}", value(&pair[1])?, self.formula(&pair[0])?.enclosed())))
            }
            Formula::PercentBelow(pair) | Formula::FreeFrom(pair) => Some(WrittenWorking::sum(format!(
                "{} against {}",
                self.formula(&pair[1])?.enclosed(),
                self.formula(&pair[0])?.enclosed()
            ))),
            Formula::Agreed(all) | Formula::Lowest(all) | Formula::Highest(all) => {
                self.formula(all.iter().find(|each| value(each) == value(formula))?)
            }
            Formula::Number { .. } | Formula::MinQuantity(_) | Formula::Count(_) => {
                Some(WrittenWorking::plain(value(formula)?.grouped(0)))
            }
            Formula::MinOrder(_) | Formula::InText { .. } | Formula::Record(_) | Formula::Buyers(_) => {
                Some(WrittenWorking::plain(self.money(value(formula)?)))
            }
        }
    }

    fn line(&self, line: &Line) -> Option<WrittenWorking> {
        let charged = self.evaluator.line(line).ok()?;
        let band = |(units, each): &(Amount, Amount)| match units.without_trailing_zeros() {
            units if units == Amount::ONE => self.money(*each),
            units => format!("{} × {}", units.grouped(0), self.money(*each)),
        };
        let written = WrittenWorking::of_terms(charged.bands.iter().map(band).collect())
            .scaled(charged.periods.times, charged.periods.over);
        Some(if charged.is_at_minimum { WrittenWorking::sum(written.text + ", the minimum") } else { written })
    }

    /// Writes out the order with only its first `count` adjustments.
    fn order(&self, order: &Order, count: usize) -> Option<WrittenWorking> {
        let bill = self.evaluator.order(order).ok()?;
        let lines = order.lines.iter().map(|line| self.formula(line)).collect::<Option<Vec<_>>>()?;
        let mut written = match <[WrittenWorking; 1]>::try_from(lines) {
            Ok([only]) => only,
            Err(lines) => WrittenWorking::of_terms(lines.into_iter().map(|line| line.text).collect()),
        };
        let applied = order.adjustments.iter().zip(&bill.adjustments).take(count);
        for (adjustment, applied) in
            applied.filter(|(_, applied)| applied.skipped.is_none() && applied.r#use != Use::Deposit)
        {
            let (word, sign) = if applied.r#use == Use::Discount { ("less", "−") } else { ("plus", "+") };
            let is_on_all = order.lines.len() == 1 || (adjustment.line.is_none() && !self.has_a_scope(applied));
            written = WrittenWorking::sum(match applied.percent.filter(|_| is_on_all) {
                Some(percent) => format!("{} {word} {percent}%", written.enclosed()),
                None => format!("{} {sign} {}", written.text, self.money(applied.amount)),
            });
        }
        Some(written)
    }

    fn has_a_scope(&self, applied: &Applied) -> bool {
        self.evaluator.claim(&applied.key).is_ok_and(|claim| !claim.conditions.applies_to.is_empty())
    }

    fn part(&self, order: &Order, part: OrderPart) -> Option<WrittenWorking> {
        let bill = self.evaluator.order(order).ok()?;
        let total = self.money(bill.total.amount);
        let (OrderPart::Amount(place) | OrderPart::Change(place) | OrderPart::Percent(place) | OrderPart::Net(place)) =
            part
        else {
            let deposit = bill.total.amount.minus(bill.part(part).ok()?.amount)?;
            return Some(WrittenWorking::sum(format!("{total} − {}", self.money(deposit))));
        };
        let applied = bill.adjustments.get(place)?;
        let (base, is_on_all) =
            (self.order(order, place)?.enclosed(), order.lines.len() == 1 || !self.has_a_scope(applied));
        Some(WrittenWorking::plain(match (part, applied.percent) {
            (OrderPart::Net(_), Some(percent)) => format!("{total} without its {percent}% tax"),
            (_, Some(percent)) if applied.included > Amount::ZERO => format!("the {percent}% tax in {total}"),
            (_, Some(percent)) if applied.skipped.is_none() && is_on_all => format!("{percent}% of {base}"),
            (_, Some(percent)) if applied.skipped.is_none() => format!("{percent}% of the lines that it applies to"),
            _ => self.money(applied.amount),
        }))
    }
}

/// Returns the rules that judged the check. If a newer replica used rules unknown here, the current rules stand in.
pub(super) fn rules_of(check: &Check) -> &'static Rules {
    Rules::among(VERSIONS, check.rules).unwrap_or(CURRENT)
}

/// Writes out a usable claim's value, with its scheduled value if that is announced.
pub(super) fn in_words(claim: &Snapshot) -> String {
    let value = if claim.value.wording().is_some() {
        excerpt(&claim.value.to_string())
    } else {
        claim.conditions.display(&claim.value)
    };
    claim.next.as_ref().map_or(value.clone(), |next| format!("{value} today, and {next}"))
}
