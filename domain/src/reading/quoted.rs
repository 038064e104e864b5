//! Reads what an agent says that it quoted.

use super::lang::en;
use crate::reading;
use crate::records::check::Quoted;
use crate::rules::CURRENT;
use crate::types::figure::Figure;

impl Quoted {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let text = text
            .split_at_checked(en::UP_TO.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(en::UP_TO))
            .map_or(text, |(_, rest)| rest);
        let scanned = reading::scan(text);
        let with_period = |(place, found): (usize, &reading::FoundFigure)| {
            let end = scanned.get(place + 1).map_or(text.len(), |next| next.span.start);
            Figure { per: CURRENT.period_in(&text[found.span.end..end]), ..found.figure }
        };
        let mut found: Vec<Figure> = scanned.iter().enumerate().map(with_period).collect();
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
            en::IN_STOCK => Some(true),
            en::OUT_OF_STOCK => Some(false),
            _ => None,
        };
        Self { figures: found, in_stock }
    }
}
