//! The result of a search for claims, as a short table for a model to read. The structured result has everything.

use std::fmt::Write;

use crate::register::paging::{Cursor, Page};
use domain::answers::claim::ClaimView;

fn cell(text: &str) -> String {
    const MOST_CHARS: usize = 200;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "/");
    if line.chars().count() <= MOST_CHARS {
        return line;
    }
    // The text is cut at a space, so that no figure is split.
    let start: String = line.chars().take(MOST_CHARS).collect();
    format!("{}… (get_claim has the rest)", start.rsplit_once(' ').map_or("", |(words, _)| words))
}

pub fn claims(found: &Page<ClaimView>, most_rows: usize) -> String {
    let shown = &found.items[..found.items.len().min(most_rows)];
    let Some(last) = shown.last() else { return "No claim matches. Try other words in `q`.".into() };
    let mut table = String::from("key | statement | value");
    for claim in shown {
        let value = claim.display.as_deref().map_or_else(|| format!("withheld: {}", claim.state), cell);
        _ = write!(table, "\n{} | {} | {value}", claim.key, cell(&claim.statement));
        if let Some(next) = &claim.next {
            _ = write!(table, "; from {}: {}", next.from.utc().date_naive(), cell(&next.display));
        }
    }
    if shown.len() < found.items.len() || found.next_cursor.is_some() {
        _ = write!(table, "\nThere are more. Narrow `q`, or send `cursor`: {}", Cursor::at(&last.key));
    }
    table
}
