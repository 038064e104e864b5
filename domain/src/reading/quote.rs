//! Reads what an agent says that it quoted.

use crate::reading;
use crate::records::check::Quote;
use crate::rules::CURRENT;
use crate::types::figure::Figure;

impl Quote {
    pub fn parse(text: &str) -> Self {
        let text = text.trim().trim_start_matches("up to ").trim_start_matches("Up to ");
        let mut found: Vec<Figure> = reading::scan(text).into_iter().map(|found| found.figure).collect();
        let mut words = text;
        if let Some((bare, rest)) = reading::leading_number(text).filter(|_| found.is_empty()) {
            found.push(Figure { per: CURRENT.period_in(rest), ..bare });
            words = rest;
        }
        let in_stock = match words
            .to_lowercase()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace(['_', '-'], " ")
            .as_str()
        {
            "in stock" => Some(true),
            "out of stock" => Some(false),
            _ => None,
        };
        Self { figures: found, in_stock }
    }
}
