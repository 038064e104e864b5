//! Whether what an agent says it quoted is the claim's value.

use super::Rules;
use crate::domain::claim::value::{Money, Number, Stock, Text, Value};
use crate::domain::records::check::Quote;
use crate::domain::types::denomination::Denomination;
use crate::domain::types::figure::Figure;
use crate::domain::types::numeral::DecimalMark;
use crate::domain::types::period::Period;

impl Rules {
    /// Everything but the wording, which `wording_matches` compares while the text is at hand.
    pub(super) fn quote_matches(&self, quote: &Quote, value: &Value) -> bool {
        let all = |fits: &dyn Fn(&Figure) -> bool| !quote.figures.is_empty() && quote.figures.iter().all(fits);
        match value {
            Value::Money(Money { amount, currency, per }) => {
                let period = per.as_deref().and_then(|per| self.period_in(per));
                // A number alone is also how the API itself writes the amount.
                let as_stored = |figure: &Figure| figure.unit == Denomination::Bare && figure.amount == *amount;
                all(&|figure| {
                    (self.states(figure, *amount, *currency) || as_stored(figure))
                        && !Period::contradicts(figure.per, period)
                })
            }
            Value::Number(Number { amount, .. }) => all(&|figure| {
                let unit_fits = figure.unit != Denomination::Percent || self.percentage(value).is_some();
                unit_fits && figure.reads_as(*amount, Some(DecimalMark::Point))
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
