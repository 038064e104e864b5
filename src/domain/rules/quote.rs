//! Whether what an agent says it quoted is the claim's value.

use serde::{Deserialize, Serialize};

use crate::domain::claim::value::{Value, means_percent};
use crate::domain::reading::{self, Denomination, Figure, Period};
use crate::domain::types::numeral::DecimalMark;

/// A `quoted` text, parsed without knowing the claim.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quote {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_stock: Option<bool>,
}

impl Quote {
    pub fn parse(text: &str) -> Self {
        let mut found: Vec<Figure> = reading::scan(text).into_iter().map(|found| found.figure).collect();
        let mut words = text;
        if let Some((bare, rest)) = reading::leading_number(text).filter(|_| found.is_empty()) {
            found.push(Figure { per: Period::within(rest), ..bare });
            words = rest;
        }
        let in_stock = match spaced(words).replace(['_', '-'], " ").as_str() {
            "in stock" => Some(true),
            "out of stock" => Some(false),
            _ => None,
        };
        Self { figures: found, in_stock }
    }

    /// Everything but the wording, which `wording_matches` compares while the text is at hand.
    pub fn matches(&self, value: &Value) -> bool {
        let all = |fits: &dyn Fn(&Figure) -> bool| !self.figures.is_empty() && self.figures.iter().all(fits);
        match value {
            Value::Money { amount, currency, per } => {
                let period = per.as_deref().and_then(Period::within);
                // A number alone is also how the API itself writes the amount.
                let as_stored = |figure: &Figure| figure.unit == Denomination::Bare && figure.amount == *amount;
                all(&|figure| {
                    (figure.states(*amount, *currency) || as_stored(figure)) && !Period::contradicts(figure.per, period)
                })
            }
            Value::Number { amount, .. } => all(&|figure| {
                let unit_fits = figure.unit != Denomination::Percent || value.percentage().is_some();
                unit_fits && figure.reads_as(*amount, Some(DecimalMark::Point))
            }),
            Value::Stock { in_stock, quantity } => {
                let counts = |figure: &Figure| {
                    figure.unit == Denomination::Bare
                        && quantity.is_some_and(|count| figure.reads_as(count.into(), None))
                };
                match self.in_stock {
                    Some(said) => said == *in_stock && self.figures.iter().all(counts),
                    None => all(&counts),
                }
            }
            Value::Text { .. } => true,
        }
    }
}

/// A text value must be repeated, and a number's unit must not be another one.
pub fn wording_matches(quoted: &str, value: &Value) -> bool {
    match value {
        Value::Text { text } => spaced(quoted).replace(' ', "") == spaced(text).replace(' ', ""),
        Value::Number { unit, .. } => reading::leading_number(quoted).is_some_and(|(_, said)| {
            let (said, unit) = (spaced(said), spaced(unit.as_deref().unwrap_or("")));
            said.is_empty()
                || said.trim_end_matches('s') == unit.trim_end_matches('s')
                || (means_percent(&said) && means_percent(&unit))
        }),
        Value::Money { .. } | Value::Stock { .. } => true,
    }
}

fn spaced(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}
