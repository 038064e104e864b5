//! The sums of money in a buyer's records: orders, invoices and balances, as JSON or as text.

use foldhash::HashSet;

use super::mentions::Mention;
use super::text::{Text, within};
use super::tokens::Kind;
use super::words::Word;
use super::{Found, units};
use crate::limits;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::numeral::Readings;

/// Parts of a field's name, such as `price_difference`. A whole number is money only under one of these.
const MONEY: [&str; 17] = [
    "price",
    "amount",
    "balance",
    "total",
    "fee",
    "cost",
    "refund",
    "paid",
    "due",
    "charge",
    "credit",
    "tax",
    "difference",
    "discount",
    "rate",
    "rent",
    "deposit",
];
/// Of the latest, for working with. All of them can be quoted.
const LINES_KEPT: usize = 120;

#[derive(Clone, Debug)]
pub struct RecordLine {
    pub amount: Amount,
    /// Of the thing that it is the price of. A balance or a total has none.
    pub family: Option<Word>,
    pub is_price: bool,
    /// Which record it is in.
    pub record: usize,
}

#[derive(Default)]
pub struct Records {
    held: HashSet<(Amount, Denomination)>,
    units: Vec<Denomination>,
    /// Each amount with the things that it could be the price of. `None` in a record that names nothing known.
    prices: HashSet<(Amount, Option<Word>)>,
    /// The latest last.
    pub lines: Vec<RecordLine>,
    count: usize,
}

impl Records {
    pub fn holds(&self, figure: &Figure) -> bool {
        let is_percent = |unit: Denomination| unit == Denomination::Percent;
        let units = self
            .units
            .iter()
            .filter(|unit| is_percent(**unit) == is_percent(figure.unit) && CURRENT.overlap(**unit, figure.unit));
        units.into_iter().any(|unit| figure.amounts().any(|amount| self.held.contains(&(amount, *unit))))
    }

    /// Whether it could be what the buyer paid for one of these, and not a balance or another thing's price.
    pub fn holds_as_price(&self, figure: &Figure, families: impl Iterator<Item = Word>) -> bool {
        families
            .map(Some)
            .chain([None])
            .any(|family| figure.amounts().any(|amount| self.prices.contains(&(amount, family))))
    }

    fn hold(&mut self, amount: Amount, unit: Denomination) {
        self.held.insert((amount, unit));
        self.units.extend(Some(unit).filter(|unit| !self.units.contains(unit)));
    }

    pub fn add(&mut self, text: &Text, figures: &[Found], mentions: &[Mention]) {
        self.count += 1;
        let currency = (0..text.len()).find(|at| text.is(*at, "currency currencycode")).and_then(|field| {
            let code = text.after(field + 1, 5).find(|at| text.is_kind(*at, Kind::Word))?;
            text.tokens[code].text.parse().ok().map(Denomination::One)
        });
        let (mut last, mut held) = (0, Vec::new());
        for at in (0..text.len()).filter(|at| text.is_kind(*at, Kind::Numeral)) {
            let field = text
                .before(at, 5)
                .rev()
                .take_while(|at| !text.is(*at, ", { ["))
                .find(|at| text.is_kind(*at, Kind::Word));
            let field = field.filter(|field| field + 1 < at || !text.tokens[at].touches_previous());
            let field = field.map_or(String::new(), |field| text.tokens[field].text.to_lowercase());
            let (amounts, unit) = match within(figures, &(at..at + 1), |found| &found.tokens) {
                [found] if !found.figure.doubtful => (vec![CURRENT.likely_amount(&found.figure)], found.figure.unit),
                _ if field.contains("percent") => (amounts_in(text, at, "rate"), Denomination::Percent),
                _ => (amounts_in(text, at, &field), currency.unwrap_or(Denomination::Bare)),
            };
            for amount in amounts {
                self.hold(amount, unit);
                let family =
                    within(mentions, &(last..at), |mention| &mention.place).iter().rfind(|mention| mention.is_sure());
                let is_price = !["total", "balance", "amount", "difference"].iter().any(|word| field.contains(word));
                let family = family.filter(|_| is_price).and_then(|mention| mention.families().next());
                self.lines.extend((unit != Denomination::Percent).then_some(RecordLine {
                    amount,
                    family,
                    is_price,
                    record: self.count,
                }));
                held.push((at, amount, is_price));
                last = at;
            }
        }
        for (index, (at, amount, is_price)) in held.iter().enumerate() {
            // A line's name may stand on either side of its price.
            let around = index.checked_sub(1).map_or(0, |before| held[before].0)
                ..held.get(index + 1).map_or(text.len(), |next| next.0);
            let is_between_lines = |at: &usize| text.is(*at, "}") && text.is(at + 1, ",") && text.is(at + 2, "{");
            let around = (around.start..*at).rfind(is_between_lines).unwrap_or(around.start)
                ..(*at..around.end).find(is_between_lines).unwrap_or(around.end);
            let near =
                Some(within(mentions, &around, |mention| &mention.place)).filter(|near| *is_price && !near.is_empty());
            let families = near.unwrap_or(mentions).iter().take(limits::TIES).flat_map(Mention::families);
            self.prices.extend(
                families.map(Some).chain((*is_price && near.is_none()).then_some(None)).map(|family| (*amount, family)),
            );
        }
        let prices = self.lines.iter().filter(|line| line.record == self.count && line.is_price);
        if let Some(total) = prices.map(|line| Some(line.amount)).reduce(|sum, amount| sum?.plus(amount?)).flatten() {
            self.hold(total, currency.unwrap_or(Denomination::Bare));
        }
        self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT));
    }
}

/// Of a numeral with no currency. A row of CSV may run several together.
fn amounts_in(text: &Text, at: usize, field: &str) -> Vec<Amount> {
    let numeral = text.tokens[at].text;
    let is_named = MONEY.iter().any(|word| field.contains(word)) && !field.ends_with("id") || field.ends_with("paid");
    let has_a_unit = text
        .tokens
        .get(at + 1)
        .is_some_and(|next| next.touches_previous() && (next.kind == Kind::Word || next.text == "-"))
        && units::starting(&text.tokens[at + 1..]).is_none();
    let parts: Vec<&str> = if Readings::of(numeral).is_some() { vec![numeral] } else { numeral.split(',').collect() };
    let amount = |part: &str| {
        let readings = Readings::of(part)?;
        let has_cents = part.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2);
        let in_cents = ["cents", "minor", "pence"].iter().any(|word| field.contains(word));
        // Floating point writes 30.78 as 30.779999999999973.
        let amount = if in_cents { readings.point.hundredth() } else { readings.point.rounded(6) };
        (!has_a_unit && (is_named || has_cents)).then_some(amount)
    };
    parts.into_iter().filter_map(amount).collect()
}
