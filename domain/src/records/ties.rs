//! What the reader made of a message under rules 2, and the parts of that which later rules share.

use serde::{Deserialize, Serialize};

use crate::records::working::Working;
use crate::types::amount::Amount;
use crate::types::names::{ClaimKey, Email, Label};
use crate::types::serde_text::{is_default, string_enum};
use crate::types::time::Time;

/// What one figure is about, and what else might account for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tie {
    /// Found by the words around it and never by its amount, the likeliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<ClaimKey>,
    /// The message gives it as a price, and not as a total, a difference or someone else's figure.
    #[serde(skip_serializing_if = "is_default")]
    pub as_price: bool,
    /// Its own words leave no doubt whose price it is.
    #[serde(skip_serializing_if = "is_default")]
    pub clear: bool,
    /// It follows a word such as `about`.
    #[serde(skip_serializing_if = "is_default")]
    pub rough: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub in_record: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub by_buyer: bool,
    /// Proposed by the reader. The rules work it out again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub working: Option<Working>,
    /// Why its claims' own values cannot back it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlike: Option<Unlike>,
    /// It is given as the price of each of its claims, and not of one of them.
    #[serde(skip_serializing_if = "is_default")]
    pub of_each: bool,
    /// What a wrong total should have been, for the refusal to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Working>,
    /// It is worded as a later value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
}

/// The time that a message gives a figure for, as far as it says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct When {
    pub year: Option<i32>,
    pub month: Option<u32>,
    /// Rules 1 and 2 do not compare the day.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub day: Option<u32>,
    /// A citation's `at`, which stands in place of the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Time>,
    /// For `tomorrow` or `next month`: how many days off it may be.
    pub within_days: Option<u32>,
    pub holds: Holds,
}

string_enum! {
    /// How a value stands to its time: `in March`, `from March`, `rises in March`, `until March`.
    #[derive(Default)]
    Holds { #[default] Then = "then", From = "from", Begins = "begins", Until = "until" }
}

impl When {
    /// Whether the message says that the value will be another than today's.
    pub fn is_change(self) -> bool {
        matches!(self.holds, Holds::From | Holds::Begins)
    }
}

string_enum! {
    /// `total`: it is given for several. `period`: it is one-off where they recur, or the other way round.
    Unlike { Total = "total", Period = "period" }
}

/// Something that a message states and that is not money: `30 days`, `20%`, `sold out`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub says: Says,
    #[serde(flatten)]
    pub tie: Tie,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Says {
    /// In the unit as its claims write it.
    Number {
        amount: Amount,
        unit: Label,
    },
    Unlimited,
    /// `off` where it is offered as a discount.
    Percent {
        amount: Amount,
        off: bool,
    },
    Stock {
        in_stock: bool,
        quantity: Option<u64>,
    },
}

impl Says {
    pub fn amount(&self) -> Option<Amount> {
        match self {
            Self::Number { amount, .. } | Self::Percent { amount, .. } => Some(*amount),
            Self::Stock { quantity, .. } => quantity.map(Amount::from),
            Self::Unlimited => None,
        }
    }
}

string_enum! {
    /// What accounts for a figure.
    Basis { Claim = "claim", Record = "record", Arithmetic = "arithmetic", Buyer = "buyer", Declared = "declared" }
}

string_enum! {
    /// `stale`: an earlier value of its claim. `other_subject`: the price of something else.
    Cause { Stale = "stale", OtherSubject = "other_subject", Unknown = "unknown" }
}

/// Where an unbacked figure seems to come from. It is for people, and no part of the verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub figure: usize,
    pub cause: Cause,
    /// The claim that has, or had, this amount.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<ClaimKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
    /// Of a stale figure's claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<Email>,
}
