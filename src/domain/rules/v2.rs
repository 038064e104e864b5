//! Version 2 of the rules: a figure is held to the claims that it is about, and terms are judged too.
//!
//! It is released, so nothing here may change.

use super::Rules;
use super::v1::V1;
use crate::domain::types::period::Period;

pub const V2: Rules = Rules {
    version: 2,
    reads_ties: true,
    claims_per_figure: 5,
    rough_percent: 5,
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
