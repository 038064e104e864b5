//! Whether what an agent says it quoted is the claim's value.

use crate::domain::claim::value::{Money, Number, Stock, Text, Value, means_percent};
use crate::domain::reading::{self, Denomination, Period};
use crate::domain::records::check::Quote;
use crate::domain::types::figure::Figure;
use crate::domain::types::numeral::DecimalMark;

/// A text value must be repeated, and a number's unit must not be another one.
pub fn wording_matches(quoted: &str, value: &Value) -> bool {
    match value {
        Value::Text(Text { text }) => spaced(quoted).replace(' ', "") == spaced(text).replace(' ', ""),
        Value::Number(Number { unit, .. }) => reading::leading_number(quoted).is_some_and(|(_, said)| {
            let (said, unit) = (spaced(said), spaced(unit.as_deref().unwrap_or("")));
            said.is_empty()
                || said.trim_end_matches('s') == unit.trim_end_matches('s')
                || (means_percent(&said) && means_percent(&unit))
        }),
        Value::Money(_) | Value::Stock(_) => true,
    }
}

pub fn spaced(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Quote {
    /// Everything but the wording, which `wording_matches` compares while the text is at hand.
    pub fn matches(&self, value: &Value) -> bool {
        let all = |fits: &dyn Fn(&Figure) -> bool| !self.figures.is_empty() && self.figures.iter().all(fits);
        match value {
            Value::Money(Money { amount, currency, per }) => {
                let period = per.as_deref().and_then(Period::within);
                // A number alone is also how the API itself writes the amount.
                let as_stored = |figure: &Figure| figure.unit == Denomination::Bare && figure.amount == *amount;
                all(&|figure| {
                    (figure.states(*amount, *currency) || as_stored(figure)) && !Period::contradicts(figure.per, period)
                })
            }
            Value::Number(Number { amount, .. }) => all(&|figure| {
                let unit_fits = figure.unit != Denomination::Percent || value.percentage().is_some();
                unit_fits && figure.reads_as(*amount, Some(DecimalMark::Point))
            }),
            Value::Stock(Stock { in_stock, quantity }) => {
                let counts = |figure: &Figure| {
                    figure.unit == Denomination::Bare
                        && quantity.is_some_and(|count| figure.reads_as(count.into(), None))
                };
                match self.in_stock {
                    Some(said) => said == *in_stock && self.figures.iter().all(counts),
                    None => all(&counts),
                }
            }
            Value::Text(_) => true,
        }
    }
}
