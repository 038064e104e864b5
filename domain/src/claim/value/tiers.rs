//! Tiers give a price other amounts for larger quantities.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::limits;
use crate::types::amount::Amount;
use crate::types::serde_text::string_enum;
use crate::types::stored;

string_enum! {
    /// `volume`: every unit costs what the highest tier reached says. `graduated`: each costs what its own tier says.
    TierMode { Volume = "volume", Graduated = "graduated" }
}

/// The value's own `amount` is the price from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Unchecked")]
pub struct Tiers {
    pub mode: TierMode,
    /// In rising order of `from`, at most 20.
    pub steps: Vec<Tier>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    /// The first quantity that has this price.
    #[schema(minimum = 2)]
    pub from: u64,
    pub amount: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `mode` and `steps`")]
struct Unchecked {
    mode: TierMode,
    steps: Vec<Tier>,
}

impl TryFrom<Unchecked> for Tiers {
    type Error = String;

    fn try_from(Unchecked { mode, steps }: Unchecked) -> Result<Self, String> {
        if stored::is_being_read() { Ok(Self { mode, steps }) } else { Self::new(mode, steps) }
    }
}

impl Tiers {
    pub fn new(mode: TierMode, steps: Vec<Tier>) -> Result<Self, String> {
        if !(1..=limits::TIERS).contains(&steps.len()) {
            return Err(format!("give 1 to {} steps, or leave the tiers out.", limits::TIERS));
        }
        if steps[0].from < 2 {
            return Err("start the first step at 2 or more. The value's own amount is the price from 1.".into());
        }
        if let Some(pair) = steps.windows(2).find(|pair| pair[0].from >= pair[1].from) {
            return Err(format!(
                "the steps are out of order: {} follows {}. List each quantity once, the smallest first.",
                pair[1].from, pair[0].from
            ));
        }
        for step in &steps {
            if step.amount.within_limits()? < Amount::ZERO {
                return Err(format!("the amount from {} cannot be negative.", step.from));
            }
        }
        Ok(Self { mode, steps })
    }
}
