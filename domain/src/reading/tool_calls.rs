//! Tells the arguments of a tool's call that a buyer may be given from those that only say what to look for.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;
use serde_json::value::RawValue;

use super::document::{Document, PieceKind};
use super::lang::cues::Cue;
use super::lang::en;
use super::order::records::{FieldKind, Records, label};
use crate::types::amount::Amount;

/// A search's criteria are looked for through this many levels of nested objects.
const DEPTH: usize = 4;

/// A field of a JSON object, and the bytes that its name and value take.
struct Argument<'a> {
    name: Document,
    value: &'a str,
    bytes: Range<usize>,
}

fn has_any(name: &Document, words: &str) -> bool {
    name.has_one_of(&(0..name.len()), words)
}

/// `object` must be a slice of `whole`.
fn arguments_in<'a>(whole: &'a str, object: &'a str, depth: usize) -> Vec<Argument<'a>> {
    let fields: BTreeMap<&str, &RawValue> = serde_json::from_str(object).unwrap_or_default();
    let place = |part: &str| part.as_ptr().addr() - whole.as_ptr().addr();
    let mut all = Vec::new();
    for (name, value) in fields.into_iter().map(|(name, value)| (name, value.get())) {
        all.push(Argument { name: label(name), value, bytes: place(name) - 1..place(value) + value.len() });
        all.extend(if depth > 1 { arguments_in(whole, value, depth - 1) } else { Vec::new() });
    }
    all
}

/// Blanks a search's criteria, since `max_price` offers nothing. All other bytes keep their places.
/// An amount that the buyer gave is blanked too: as a budget in any tool, or as a bound in one that tells them nothing.
pub(super) fn without_criteria<'a>(tool: &str, arguments: &'a str, buyers: &HashSet<Amount>) -> Cow<'a, str> {
    let tool = label(tool);
    let (all, tells) = (arguments_in(arguments, arguments, DEPTH), has_any(&tool, en::TELLS));
    let is_a_query = |argument: &Argument| argument.name.len() <= 2 && has_any(&argument.name, en::QUERY_FIELDS);
    let looks_up = has_any(&tool, en::LOOKS_UP) || tool.has_one_of(&(0..tool.len().min(1)), en::QUERY);
    let has_a_query = all.iter().any(|each| each.name.len() == 1 && is_a_query(each));
    let is_the_buyers = |argument: &Argument| argument.value.parse().is_ok_and(|amount| buyers.contains(&amount));
    let is_a_criterion = |argument: &&Argument| {
        let is_a_bound = has_any(&argument.name, en::BOUND_FIELDS) && !tells;
        (is_a_bound && (looks_up || has_a_query))
            || (is_a_query(argument) && looks_up && !tells)
            || ((is_a_bound || has_any(&argument.name, en::BUYERS_FIELDS)) && is_the_buyers(argument))
    };
    let mut blanked = arguments.to_owned();
    // An object comes before its fields, so it is blanked after them.
    for Argument { bytes, .. } in all.iter().filter(is_a_criterion).rev() {
        const EMPTY_FIELD: &str = r#""":{}"#;
        let padding = bytes.len().checked_sub(EMPTY_FIELD.len()).map(|length| " ".repeat(length));
        padding.into_iter().for_each(|padding| blanked.replace_range(bytes.clone(), &[EMPTY_FIELD, &padding].concat()));
    }
    blanked.into()
}

fn sums_in(text: &str) -> impl Iterator<Item = Amount> + use<> {
    let mut records = Records::default();
    records.add(text, 0);
    records.fields.into_iter().filter(|field| field.kind != FieldKind::Count).map(|field| field.amount)
}

/// Returns whether a tool's result may merely repeat a figure that the model gave it, or a sum that is built on one.
pub fn may_echo(tool: &str, arguments: &str, result: &str) -> bool {
    let arguments = without_criteria(tool, arguments, &HashSet::default());
    let mut given = Document::of_label(&arguments);
    given.take_fields_as_figures();
    let could_be_a_sum = |at: &usize| {
        let is_in_a_code = *at > 0 && given.touches_previous(*at) && given.is_kind(at - 1, PieceKind::Word);
        let name = given.before(*at, 2);
        let is_a_count = given.any(name.clone(), Cue::COUNT_FIELD) || given.has_one_of(&name, en::PAGING_FIELDS);
        given.is_kind(*at, PieceKind::Number) && !is_in_a_code && !is_a_count
    };
    let numbers = (0..given.len()).filter(could_be_a_sum).filter_map(|at| given.number(at));
    // The model may have given a sum in minor units.
    let numbers: HashSet<Amount> = numbers.flat_map(|number| [number, number.hundredth()]).collect();
    given.money().next().is_some()
        || sums_in(&arguments).next().is_some()
        || (!numbers.is_empty() && sums_in(result).any(|sum| numbers.contains(&sum)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_criteria_are_left_out() {
        let buyers = HashSet::from_iter([Amount::from(70)]);
        for (tool, arguments, left) in [
            ("search_products", r#"{"q": "under £50", "max_price": 50, "size": 9}"#, r#"{"":{},"":{},"size":9}"#),
            ("findHotels", r#"{"price": {"lte": 90}, "filters": {"min": 1}}"#, r#"{"price":{"":{}},"":{}}"#),
            ("catalogue", r#"{"query": "é", "priceRange": [1, 5]}"#, r#"{"query":"é","":{}}"#),
            ("run_query", r#"{"query": "£5"}"#, r#"{"query":"£5"}"#),
            ("get_quote", r#"{"declared_value": 70}"#, r#"{"":{}}"#),
            ("set_alert", r#"{"below": 70, "above": 20}"#, r#"{"":{},"above":20}"#),
            ("SearchResult", r#"{"price": 50}"#, r#"{"price":50}"#),
            ("get_quote", r#"{"max_price": 70}"#, r#"{"max_price":70}"#),
            ("send_email", r#"{"to": "£5", "query": "£6"}"#, r#"{"to":"£5","query":"£6"}"#),
            ("search", "£5", "£5"),
        ] {
            let blanked = without_criteria(tool, arguments, &buyers);
            assert_eq!((&*blanked.replace(' ', ""), blanked.len()), (left, arguments.len()), "{tool}");
        }
    }

    #[test]
    fn a_result_echoes_only_what_could_be_money() {
        for (arguments, echoes) in [
            (r#"{"price": 400}"#, true),
            (r#"{"note": "we agreed £400"}"#, true),
            (r#"{"x": 480}"#, true),
            (r#"{"note": "make it 480"}"#, true),
            (r#"{"x": -48000}"#, true),
            (r#"{"order_id": 480, "offset": 480}"#, false),
            (r#"{"order": "W480"}"#, false),
            (r#"{"order": 17, "min_total": 50}"#, false),
            ("{}", false),
        ] {
            assert_eq!(may_echo("get_order", arguments, r#"{"total": 480}"#), echoes, "{arguments}");
        }
    }
}
