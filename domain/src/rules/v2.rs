//! Version 2 of the rules: a figure is held to the claims that it is about, and terms are judged too.
//!
//! It is released, so nothing here may change.

use super::Rules;
use super::v1::V1;
use crate::types::period::Period;

pub const V2: Rules = Rules {
    version: 2,
    reads_ties: true,
    claims_per_figure: 5,
    rough_percent: 5,
    refuses_repeated_keys: true,
    auditor_may_own: false,
    period_lengths: &[
        (Period::Month, Period::Year, 12),
        (Period::Month, Period::Quarter, 3),
        (Period::Quarter, Period::Year, 4),
        (Period::Week, Period::Year, 52),
        (Period::Day, Period::Year, 365),
        (Period::Day, Period::Month, 30),
        (Period::Day, Period::Week, 7),
        (Period::Hour, Period::Day, 24),
    ],
    unit_in_quote,
    period_words: &[
        V1.period_words[0],
        (Period::Day, "day d night", "daily nightly"),
        V1.period_words[2],
        V1.period_words[3],
        V1.period_words[4],
        V1.period_words[5],
    ],
    ..V1
};

fn unit_in_quote(quoted: &str) -> Option<&str> {
    let ceiling =
        quoted.trim().split_at_checked("up to ".len()).filter(|(words, _)| words.eq_ignore_ascii_case("up to "));
    (V1.unit_in_quote)(ceiling.map_or(quoted, |(_, rest)| rest))
}
