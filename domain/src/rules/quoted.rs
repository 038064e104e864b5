//! Decides whether the value that an agent says it quoted is the claim's value.

use super::Rules;
use crate::claim::price::Price;
use crate::claim::value::{Number, Stock, Text, Value};
use crate::records::check::{Cited, Quoted};
use crate::records::snapshot::Snapshot;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::numeral::DecimalMark;
use crate::types::period::Period;

impl Rules {
    /// Compares everything but the wording, which `wording_matches` compares while the text is at hand.
    pub(super) fn quote_matches(&self, quote: &Quoted, cited: &Cited, claim: &Snapshot) -> bool {
        let value = claim.value_at(cited.at);
        let all = |fits: &dyn Fn(&Figure) -> bool| !quote.figures.is_empty() && quote.figures.iter().all(fits);
        match value {
            Value::Money(money) => {
                let (price, period) =
                    (Price { money, is_next: false }, money.per.as_deref().and_then(|per| self.period_in(per)));
                let says = |figure: &Figure, amount: Amount| {
                    // A number alone is also how the API itself writes the amount.
                    let as_stored = figure.unit == Denomination::Bare && figure.amount == amount;
                    (self.states(figure, amount, money.currency) || as_stored)
                        && !Period::contradicts(figure.per, period)
                };
                // A quote that starts with the base price may list every tier, as `display` does.
                // A tier alone must be one that the quantity is charged at.
                let has_the_base = quote.figures.first().is_some_and(|figure| says(figure, money.amount));
                let charged = price.bands(cited.quantity.map_or(1, u64::from));
                let mut tiers: Vec<_> = price.tiers().collect();
                tiers.retain(|tier| has_the_base || charged.iter().any(|band| band.tier == *tier));
                let is_under_ceiling = |figure: &Figure| {
                    let amount = self.likely_amount(figure);
                    money.at_most && amount < money.amount && says(figure, amount)
                };
                all(&|figure| tiers.iter().any(|tier| says(figure, tier.amount)) || is_under_ceiling(figure))
            }
            Value::Number(number) => all(&|figure| {
                let unit_fits = figure.unit != Denomination::Percent || self.percentage(value).is_some();
                unit_fits
                    && (figure.reads_as(number.amount, Some(DecimalMark::Point))
                        || (number.at_most && number.covers(figure.readings().point)))
            }),
            Value::Stock(Stock { in_stock, quantity }) => {
                let counts = |figure: &Figure| {
                    figure.unit == Denomination::Bare
                        && quantity.is_some_and(|count| figure.reads_as(count.into(), None))
                };
                match quote.in_stock {
                    Some(said) => said == *in_stock && quote.figures.iter().all(counts),
                    None => all(&counts),
                }
            }
            Value::Text(_) => true,
        }
    }

    /// A text value must be repeated, and a number's unit must not be another one.
    pub(super) fn wording_matches(&self, quoted: &str, value: &Value) -> bool {
        match value {
            Value::Text(Text { text }) => spaced(quoted).replace(' ', "") == spaced(text).replace(' ', ""),
            Value::Number(Number { unit, .. }) => (self.unit_in_quote)(quoted).is_some_and(|said| {
                let (said, unit) = (spaced(said), spaced(unit.as_deref().unwrap_or("")));
                said.is_empty()
                    || said.trim_end_matches('s') == unit.trim_end_matches('s')
                    || (self.means_percent(&said) && self.means_percent(&unit))
            }),
            Value::Money(_) | Value::Stock(_) => true,
        }
    }
}

fn spaced(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}
