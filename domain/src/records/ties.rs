//! The reader's account of a message under rules 2, and the parts of that account which later rules share.

use serde::{Deserialize, Serialize};

use crate::records::working::Working;
use crate::types::amount::Amount;
use crate::types::names::{ClaimKey, Email, Label};
use crate::types::serde_text::{is_default, string_enum};
use crate::types::time::Time;

/// A tie says what one figure is about, and what else might account for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tie {
    /// These claims were found by the words around the figure, and never by its amount. The likeliest comes first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<ClaimKey>,
    /// The message gives the figure as a price, and not as a total, a difference or someone else's figure.
    #[serde(skip_serializing_if = "is_default")]
    pub as_price: bool,
    /// The figure's own words leave no doubt whose price it is.
    #[serde(skip_serializing_if = "is_default")]
    pub clear: bool,
    /// The figure follows a word such as `about`.
    #[serde(skip_serializing_if = "is_default")]
    pub rough: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub in_record: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub by_buyer: bool,
    /// The reader proposes this working, and the rules work it out again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub working: Option<Working>,
    /// This says why the values of the figure's own claims cannot back it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlike: Option<Mismatch>,
    /// The figure is given as the price of each of its claims, and not of just one.
    #[serde(skip_serializing_if = "is_default")]
    pub of_each: bool,
    /// This working gives what a wrong total should have been, so that the refusal can say so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Working>,
    /// The figure is worded as the value at this later time.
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
    /// For words such as `tomorrow` or `next month`, the time is at most this many days away.
    pub within_days: Option<u32>,
    pub holds: Holds,
}

string_enum! {
    /// How a value stands to its time: `in March`, `from March`, `rises in March`, `until March`.
    #[derive(Default)]
    Holds { #[default] Then = "then", From = "from", Begins = "begins", Until = "until" }
}

impl When {
    /// Returns whether the message says that the value will differ from today's.
    pub fn is_change(self) -> bool {
        matches!(self.holds, Holds::From | Holds::Begins)
    }
}

string_enum! {
    /// `total`: it is given for several. `period`: it is one-off where they recur, or the other way round.
    Mismatch { Total = "total", Period = "period" }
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
    /// The number is in the unit that its claims use.
    Number {
        amount: Amount,
        unit: Label,
    },
    Unlimited,
    /// `off` is true where the percentage is offered as a discount.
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

/// An origin says where an unbacked figure seems to come from. It is for people, and is no part of the verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub figure: usize,
    pub cause: Cause,
    /// This claim has, or had, the figure's amount.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<ClaimKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
    /// For a stale figure, this is the owner of its claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<Email>,
}
