//! Generators for seeded property tests.
#![allow(clippy::unwrap_used, reason = "only tests run this")]

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::types::amount::Amount;
use crate::types::currency::Currency;

pub fn seeded() -> Config {
    Config { cases: 512, rng_seed: RngSeed::Fixed(29), failure_persistence: None, ..Config::default() }
}

/// Wholly random text seldom gets near a reader's rules, so this text is mostly made of pieces that do.
pub fn tricky_text() -> impl Strategy<Value = String> {
    const PIECES: &str = "£|$|€|US|GBP|kr.|p|k|m|%|1|29|000|999999999999999|٢|.|,|'|-|–|/|:| | |\u{a0}|\n|<b>|</td>|<sup>|&pound;|&#|;|*|\
                          twenty|hundred|million|and|a|to|per|month|pounds|cents|P|T|D|2026|March|Z|+|円";
    let piece = prop_oneof![9 => proptest::sample::select(PIECES.split('|').map(str::to_owned).collect::<Vec<_>>()), 1 => ".{1,3}"];
    proptest::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

pub fn money() -> impl Strategy<Value = (Amount, Currency)> {
    let currency = proptest::sample::select(
        "GBP USD EUR JPY INR SEK KWD CHF BRL TRY ALL PHP ZAR CLP".split(' ').collect::<Vec<_>>(),
    );
    ("(0|[1-9][0-9]{0,11})(\\.[0-9]{1,5})?", currency)
        .prop_map(|(amount, code)| (amount.parse().unwrap(), code.parse().unwrap()))
}
