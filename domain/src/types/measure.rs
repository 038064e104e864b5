//! So much of a unit: `3 nights`, `600 g`, `40,000 pages`.

use serde::{Deserialize, Serialize};

use super::amount::Amount;
use super::period::Period;
use super::serde_text::string_enum;

string_enum! {
    /// `piece` is one of whatever a price counts, such as a seat, a page or a token.
    Unit {
        Second = "second", Minute = "minute", Hour = "hour", Day = "day", Week = "week", Fortnight = "fortnight",
        Month = "month", Quarter = "quarter", Year = "year",
        Megabyte = "megabyte", Gigabyte = "gigabyte", Terabyte = "terabyte",
        Gram = "gram", Kilogram = "kilogram", Tonne = "tonne", Ounce = "ounce", Pound = "pound",
        Millilitre = "millilitre", Litre = "litre",
        Metre = "metre", Kilometre = "kilometre", Mile = "mile",
        Piece = "piece",
    }
}

impl Unit {
    pub fn is_time(self) -> bool {
        self <= Self::Year
    }
}

impl Unit {
    /// The period that is one of these, if a price can be for it.
    pub fn period(self) -> Option<Period> {
        Period::ALL.iter().copied().find(|period| Self::from(*period) == self)
    }
}

impl From<Period> for Unit {
    fn from(period: Period) -> Self {
        match period {
            Period::Hour => Self::Hour,
            Period::Day => Self::Day,
            Period::Week => Self::Week,
            Period::Month => Self::Month,
            Period::Quarter => Self::Quarter,
            Period::Year => Self::Year,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Measure {
    pub amount: Amount,
    pub unit: Unit,
}

impl Measure {
    pub fn one(unit: Unit) -> Self {
        Self { amount: Amount::ONE, unit }
    }
}
