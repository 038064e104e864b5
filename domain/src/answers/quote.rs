//! What a check's citations come to, as numbers and as lines that an agent can send.

use serde::Serialize;
use utoipa::ToSchema;

use super::working::with_evaluator;
use crate::claim::Use;
use crate::claim::value::Tax;
use crate::records::check::Check;
use crate::records::formula::{Duration, Formula, Line, OrderPart};
use crate::records::quote::Quote;
use crate::rules::formulas::citations::CitedOrder;
use crate::rules::formulas::evaluate::{Bound, Evaluator};
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::measure::{Measure, Unit};
use crate::types::names::ClaimKey;
use crate::types::prose::counted;
use crate::types::time::Time;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Quote)]
pub struct QuoteAnswer {
    pub currency: Currency,
    /// In the order cited, before any adjustment.
    pub lines: Vec<QuoteLine>,
    /// Those that apply. A discount is negative.
    pub adjustments: Vec<QuoteAdjustment>,
    pub total: Amount,
    /// A line is a "from" price, so the total is too.
    pub at_least: bool,
    /// What is paid in advance. It is a part of the total.
    pub deposits: Vec<QuoteAdjustment>,
    /// Lines to send. A check with the same citations allows them.
    #[schema(examples("10 × Pro plan, per seat: £290.00 per month\nTotal: £290.00 per month"))]
    pub text: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct QuoteLine {
    pub key: ClaimKey,
    pub quantity: u64,
    pub amount: Amount,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct QuoteAdjustment {
    pub key: ClaimKey,
    pub amount: Amount,
}

/// One line of a quote's text: some words, a figure, and perhaps more words.
pub struct TextLine {
    pub before: String,
    pub after: String,
    /// This formula gives the line's figure.
    pub formula: Formula,
    figure: String,
}

impl QuoteAnswer {
    pub fn of(check: &Check, at: Time) -> Option<Self> {
        let Quote { currency, lines, adjustments, total, deposits } = check.verdict.quote.as_ref()?;
        let padded = |amount: &Amount| amount.padded(currency.decimals());
        let listed = |all: &[(ClaimKey, Amount)]| {
            all.iter().map(|(key, amount)| QuoteAdjustment { key: key.clone(), amount: padded(amount) }).collect()
        };
        with_evaluator(check, at, |evaluator| {
            let cited = evaluator.cited_orders().orders.pop()?;
            let line = |(line, amount): (&Line, _)| QuoteLine {
                key: line.key.clone(),
                quantity: line.quantity.count().unwrap_or(1),
                amount: padded(amount),
            };
            let text: Vec<String> = text_lines(&evaluator, &cited)?
                .into_iter()
                .map(|line| line.before + &line.figure + &line.after)
                .collect();
            Some(Self {
                currency: *currency,
                lines: cited.lines.iter().zip(lines).map(line).collect(),
                adjustments: listed(adjustments),
                total: padded(total),
                at_least: cited.bill.as_ref().ok()?.total.bound == Bound::AtLeast,
                deposits: listed(deposits),
                text: text.join("\n"),
            })
        })
    }
}

/// Returns the lines of the check's quote, or no lines if it has no quote.
pub fn lines_of(check: &Check, at: Time) -> Vec<TextLine> {
    let lines = |evaluator: Evaluator| text_lines(&evaluator, &evaluator.cited_orders().orders.pop()?);
    check.verdict.quote.as_ref().and_then(|_| with_evaluator(check, at, lines)).unwrap_or_default()
}

fn text_lines(evaluator: &Evaluator, cited: &CitedOrder) -> Option<Vec<TextLine>> {
    let (bill, tables) = (cited.bill.as_ref().ok()?, evaluator.rules.tables());
    let name =
        |key: &ClaimKey| Some(evaluator.claim(key).ok()?.statement.split_whitespace().collect::<Vec<_>>().join(" "));
    let text_line = |label: String, sign: &str, formula: Formula, period: &str| {
        let worked = evaluator.value(&formula).ok()?;
        let from = if worked.bound == Bound::AtLeast { "from " } else { "" };
        Some(TextLine {
            before: format!("{label}: {from}{sign}"),
            after: period.to_owned(),
            figure: cited.currency.display(worked.amount),
            formula,
        })
    };
    let (mut lines, mut periods) = (Vec::new(), Vec::new());
    for line in &cited.lines {
        let charged = evaluator.line(line).ok()?;
        let per = charged.money.per.as_deref().map(|per| tables.per(per)).unwrap_or_default();
        let of_time = |amount: Amount| {
            per.time
                .and_then(|time| Some(counted(time.amount.times(amount)?.without_trailing_zeros(), time.unit.as_str())))
        };
        let length = if let Some(Duration::Periods(count)) = line.duration {
            of_time(count).map(|length| format!(", for {length}"))
        } else {
            None
        };
        let quantity =
            if line.quantity == Amount::ONE { String::new() } else { format!("{} × ", line.quantity.grouped(0)) };
        let least = evaluator.claim(&line.key).ok()?.conditions.min_quantity.filter(|_| charged.is_at_minimum);
        let counts_periods = per.size.is_none() && !tables.counts_things(&name(&line.key)?);
        let minimum =
            least.map(|least| of_time(least.get().into()).filter(|_| counts_periods).unwrap_or(least.to_string()));
        let minimum = minimum.map(|least| format!(" (charged at the minimum of {least})"));
        let is_for_many = per.size.is_some_and(|size| size != Measure::one(Unit::Piece));
        let size = charged.money.per.as_deref().filter(|_| is_for_many).map(|per| format!(", by the {per}"));
        // Three of something that is priced by the hour may be three hours, so only a subscription's period is given.
        let recurs = per.time.filter(|time| {
            length.is_none()
                && !charged.is_at_minimum
                && (line.quantity == Amount::ONE
                    || per.size.is_some()
                    || tables.counts_things(&name(&line.key).unwrap_or_default())
                    || time.unit >= Unit::Month)
        });
        let period = recurs.map(|time| {
            if time.amount == Amount::ONE {
                format!(" per {}", time.unit)
            } else {
                format!(" per {}", counted(time.amount, time.unit.as_str()))
            }
        });
        let label = [Some(quantity), name(&line.key), size, length, minimum].into_iter().flatten().collect();
        lines.push(text_line(label, "", line.clone().into(), period.as_deref().unwrap_or(""))?);
        periods.push(period);
    }
    periods.dedup();
    let period = if let [Some(period)] = &periods[..] { period.as_str() } else { "" };
    let adjustment = |key: &ClaimKey| {
        let place = bill.adjustments.iter().position(|applied| applied.key == *key && applied.skipped.is_none())?;
        let applied = &bill.adjustments[place];
        let is_one_rate = bill.adjustments.iter().all(|other| other.key != *key || other.percent == applied.percent);
        let percent =
            applied.percent.filter(|_| is_one_rate).map(|percent| format!(" ({percent}%)")).unwrap_or_default();
        let sign = if applied.r#use == Use::Discount { "−" } else { "" };
        text_line(name(key)? + &percent, sign, Formula::Part(cited.order.clone(), OrderPart::Change(place)), "")
    };
    for (key, _) in cited.applied(bill, |used_as| used_as != Use::Deposit)? {
        lines.push(adjustment(&key)?);
    }
    let tax = bill.total.tax.map(Tax::in_words).map(|tax| format!(" {tax}")).unwrap_or_default();
    lines.push(text_line("Total".into(), "", cited.order.clone().into(), &[period, &tax].concat())?);
    for (key, _) in cited.applied(bill, |used_as| used_as == Use::Deposit)? {
        lines.push(adjustment(&key)?);
    }
    Some(lines)
}
