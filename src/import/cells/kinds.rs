//! Which kind of value a cell or a form's field holds.

use super::qualifiers::Qualified;
use super::{Written, availability, has_a_letter_for_a_zero};
use domain::claim::value::{Value, ValueType};
use domain::types::names::Label;
use domain::types::numeral::DecimalMark;
use domain::types::prose::excerpt;

/// What a cell's header and neighbours say about its kind of value.
#[derive(Clone, Copy, Default)]
pub struct Beside {
    /// A header such as "price", or a currency beside the cell, says that the value is money.
    pub says_money: bool,
    pub has_unit: bool,
}

/// A number alone counts as money, so a forgotten currency is an error and not a claim of another kind.
pub fn kind_of(text: &str, beside: Beside) -> ValueType {
    // `Free` and `from 3 days` are wording, since only a price is free or has a floor.
    let said = Qualified::of(text);
    let is_a_value =
        |written: &Written| written.sign.is_some() || written.rest.is_empty() || (!said.at_least && said.tax.is_none());
    let written = Written::parse(&said.amount).filter(|written| !said.is_free && is_a_value(written));
    let has_unit = |written: &Written| {
        (beside.has_unit || (!written.rest.is_empty() && !written.rest.contains([' ', '/'])))
            && unit_of(written).is_ok()
    };
    let lowered = text.to_lowercase();
    match written {
        Some(written) if written.rest == "%" && written.sign.is_none() => ValueType::Number,
        _ if beside.says_money || has_a_letter_for_a_zero(text) => ValueType::Money,
        _ if (lowered.ends_with("stock") || lowered == "sold out") && stock(text, None).is_ok() => ValueType::Stock,
        Some(written) if has_unit(&written) => ValueType::Number,
        Some(written) if written.sign.is_none() && written.rest.ends_with('%') => ValueType::Text,
        Some(written) if written.per().is_ok() => ValueType::Money,
        _ if text.contains(char::is_alphabetic) && !text.starts_with('#') => ValueType::Text,
        _ => ValueType::Money,
    }
}

/// Returns whether the text can be read as this kind with nothing lost.
pub fn fits(text: &str, kind: ValueType) -> bool {
    let written = Written::parse(&Qualified::of(text).amount);
    match kind {
        ValueType::Money => written.is_some_and(|written| written.per().is_ok()),
        ValueType::Number => {
            written.is_some_and(|written| unit_of(&written).is_ok())
                && kind_of(text, Beside::default()) != ValueType::Stock
        }
        ValueType::Stock => stock(text, None).is_ok(),
        ValueType::Text => true,
    }
}

/// Returns a number's unit, such as the `days` of `14 days`.
/// Refuses a price, `10k`, and several numbers as in `3-5 days`.
pub fn unit_of(written: &Written) -> Result<Option<Label>, String> {
    let rest = &*written.rest;
    // The digits of `m2` and of `g/100ml` belong to the unit.
    let is_a_number =
        |word: &str| word.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(|c: char| c.is_ascii_digit());
    if written.sign.is_some() {
        Err("it is a price, and not a number. Change its kind, or leave the currency out.".into())
    } else if rest.eq_ignore_ascii_case("k") {
        Err("write the thousands out, as in 10,000.".into())
    } else if rest.split([' ', '-', '–']).any(is_a_number) {
        Err("it holds more than one number. Keep one, or make it wording.".into())
    } else {
        Ok(rest.parse().ok())
    }
}

/// Reads a count or words such as `in stock`. `counted` is a count from beside the text, and wins over the text's own.
pub fn stock(text: &str, counted: Option<u64>) -> Result<Value, String> {
    let written = Written::parse(text)
        .filter(|written| written.sign.is_none() && ["", "in stock"].contains(&&*written.rest.to_lowercase()));
    // No stock has a fraction, so either mark in `1,200` groups thousands.
    let whole = |written: Written| {
        [DecimalMark::Point, DecimalMark::Comma].into_iter().find_map(|mark| written.amount(Some(mark)).ok()?.count())
    };
    let count = written.and_then(whole);
    let in_stock = count.map(|count| count > 0).or_else(|| availability(text));
    let unread = || format!("`{}` is not `in stock`, `out of stock` or a count.", excerpt(text));
    Ok(Value::stock(in_stock.ok_or_else(unread)?, counted.or(count)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_of_a_value_is_dropped_to_make_it_a_number() {
        for (text, kind) in [
            ("3-5 working days", ValueType::Text),
            ("3 to 5 days", ValueType::Text),
            ("10-15%", ValueType::Text),
            ("15% off orders over £50", ValueType::Text),
            ("10k", ValueType::Text),
            ("40 m2", ValueType::Number),
            ("1,200 in stock", ValueType::Stock),
            ("up to 15%", ValueType::Number),
            ("14 days", ValueType::Number),
            ("from £30", ValueType::Money),
        ] {
            for has_unit in [false, true] {
                assert_eq!(kind_of(text, Beside { has_unit, says_money: false }), kind, "{text}");
            }
            assert_eq!(fits(text, ValueType::Number), kind == ValueType::Number, "{text}");
        }
        for text in ["1,200 in stock", "1.200 In Stock", "1200"] {
            assert_eq!(stock(text, None), Ok(Value::stock(true, Some(1200))), "{text}");
        }
        assert_eq!(stock("0 in stock", None), Ok(Value::stock(false, Some(0))));
    }
}
