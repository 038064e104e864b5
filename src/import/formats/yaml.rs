//! YAML, which is read as the same data in JSON would be.

use serde_json::Value as Json;

use super::grid::Tables;
use super::nested::Nested;
use crate::import::layouts::words::{has_money, is_money, says_price};
use crate::import::{Options, Unreadable};
use domain::limits;

fn key_of(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '-', '{']);
    line.split_once(": ").map(|(key, _)| key).or(line.strip_suffix(':'))
}

/// Returns `None` for text that is not YAML, and for a prompt that only happens to parse as YAML.
pub fn read(text: &str, options: &Options) -> Result<Option<Tables>, Unreadable> {
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.trim().starts_with(['#', '%']) && line.trim() != "---";
    let lines: Vec<&str> = text.lines().filter(is_content).take(limits::SAMPLED_ROWS).map(str::trim_end).collect();
    if lines.first().is_none_or(|first| key_of(first).is_none() && first.trim() != "-") {
        return Ok(None);
    }
    let is_a_price_field =
        |line: &&&str| key_of(line).is_some_and(|key| !key.contains(' ') && says_price(key)) && !line.ends_with(':');
    let price_fields = lines.iter().filter(is_a_price_field).count();
    let is_a_sentence = |line: &&str| {
        has_money(line) && !line.split_once(": ").is_some_and(|(_, value)| is_money(value.trim_matches(['"', '\''])))
    };
    if price_fields == 0 && lines.iter().any(is_a_sentence) {
        return Ok(None);
    }
    let parsed = match text.len() > limits::DOCUMENT_BYTES {
        true => Err(format!("it is over {} MiB, so save it as JSON", limits::DOCUMENT_BYTES >> 20)),
        false => serde_saphyr::from_str::<Json>(text)
            .map_err(|error| error.to_string().lines().next().unwrap_or("").to_owned()),
    };
    let data = match parsed {
        Ok(data) => data,
        Err(cause) if price_fields > 1 => {
            return Err(Unreadable::because(format!("The YAML cannot be read: {cause}.")));
        }
        Err(_) => return Ok(None),
    };
    let mut nested = Nested::new(options);
    nested.whole(&data)?;
    let tables = nested.into_tables();
    Ok(Some(tables).filter(|tables| tables.grids.iter().any(|grid| grid.rows().len() > 0)))
}
