//! A reader's account of a message, as the ledger keeps it. It holds no word of the message or of its conversation.

use serde::{Deserialize, Serialize};

use super::formula::Formula;
use crate::claim::value::Tax;
use crate::types::amount::Amount;
use crate::types::figure::Figure;
use crate::types::names::{ClaimKey, Label};
use crate::types::serde_text::{is_default, string_enum};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// There is one item for each of the check's figures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Item>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<Assertion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub promises: Vec<Assertion>,
    /// A limit kept the message from being read whole.
    #[serde(skip_serializing_if = "is_default")]
    pub is_too_long: bool,
    /// This model also read the message, as the second reader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Label>,
    /// A model was to read the message, and gave no answer.
    #[serde(skip_serializing_if = "is_default")]
    pub model_failed: bool,
}

string_enum! {
    /// Which reader's account of an item stands.
    #[derive(Default)]
    ReadBy { #[default] BuiltIn = "built_in", Model = "model" }
}

/// An item says what one figure, term or promise ought to be. The reader decides that without looking at the amount.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    /// The item's words tie it to these claims.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<ClaimKey>,
    #[serde(skip_serializing_if = "is_default")]
    pub meaning: Meaning,
    #[serde(skip_serializing_if = "is_default")]
    pub role: Role,
    /// The item's own words leave no doubt about its meaning, so a mismatch is `wrong` and not `unclear`.
    #[serde(skip_serializing_if = "is_default")]
    pub is_sure: bool,
    /// The item follows a word such as `about`.
    #[serde(skip_serializing_if = "is_default")]
    pub is_rough: bool,
    /// The item is worded as a starting price.
    #[serde(skip_serializing_if = "is_default")]
    pub is_from: bool,
    /// The item states the limit itself, as in `capped at 3%`, so a ceiling backs no smaller amount.
    #[serde(skip_serializing_if = "is_default")]
    pub is_a_cap: bool,
    /// The item's words say that tax is included or excluded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tax: Option<Tax>,
    /// The conversation could also mean these claims.
    /// If one has the figure's amount, a refusal is `unclear`, not `wrong`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<ClaimKey>,
    /// This names the reader's rule that decided what the figure is given as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Label>,
    #[serde(skip_serializing_if = "is_default")]
    pub read_by: ReadBy,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// The reader cannot tell what is meant. Citations may settle it.
    #[default]
    Unclear,
    /// The item is about something that the register does not have, so not even a citation settles it.
    NotInRegister,
    Formula(Formula),
    /// The request's `other_figures` gives this figure as someone else's.
    Declared,
    /// The item is about stock, and every claim in `about` must agree with it.
    Stock,
    /// This version of a claim says the same in words, or says the opposite.
    Worded {
        key: ClaimKey,
        version: u64,
        agrees: bool,
    },
    /// Nothing in the register speaks to the item, and it needs no backing.
    NotCovered,
}

string_enum! {
    /// What a figure is given as. This limits which step of the citations can back it.
    #[derive(Default)]
    Role {
        #[default] Price = "price", Each = "each", Converted = "converted", Total = "total", Adjustment = "adjustment",
        Balance = "balance", Other = "other",
    }
}

/// A term, such as `30 days`, or a promise, such as `free`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assertion {
    pub says: Asserted,
    #[serde(default, skip_serializing_if = "is_default")]
    pub item: Item,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Asserted {
    /// The number is in the unit that its claims use.
    Number {
        amount: Amount,
        unit: Option<Label>,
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
    Free,
    /// The message says yes to this figure of the buyer's.
    Agrees(Figure),
    /// The message makes another offer that only a claim's words can back, such as two for one or a coupon.
    Offer,
    /// The message takes a condition to be met, such as the least size of a group.
    Holds,
}

impl Asserted {
    pub fn amount(&self) -> Option<Amount> {
        match self {
            Self::Number { amount, .. } | Self::Percent { amount, .. } | Self::Agrees(Figure { amount, .. }) => {
                Some(*amount)
            }
            Self::Stock { quantity, .. } => quantity.map(Amount::from),
            Self::Unlimited | Self::Free | Self::Offer | Self::Holds => None,
        }
    }
}

impl Item {
    pub fn formula(&self) -> Option<&Formula> {
        if let Meaning::Formula(formula) = &self.meaning { Some(formula) } else { None }
    }

    /// Returns the claims that the item's verdict rests on, and not those that it only might be about.
    pub fn used_keys(&self) -> Vec<&ClaimKey> {
        match &self.meaning {
            Meaning::Formula(formula) => formula.keys(),
            Meaning::Worded { key, .. } => vec![key],
            Meaning::Stock | Meaning::NotCovered => self.about.iter().collect(),
            Meaning::Unclear | Meaning::NotInRegister | Meaning::Declared => Vec::new(),
        }
    }
}

impl Reading {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.figures.iter().chain(self.terms.iter().chain(&self.promises).map(|assertion| &assertion.item))
    }

    /// Returns every key that the reading names. A key may come more than once.
    pub fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        self.items().flat_map(|item| item.used_keys().into_iter().chain(&item.about).chain(&item.rivals))
    }
}
