//! What a reader made of a message, as the ledger keeps it: with no word of the message or of its conversation.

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
    /// There is one for each of the check's figures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Item>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<Assertion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub promises: Vec<Assertion>,
    /// A limit kept the message from being read whole.
    #[serde(skip_serializing_if = "is_default")]
    pub is_too_long: bool,
    /// The model that read it too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Label>,
    /// A model was to read it, and gave no answer.
    #[serde(skip_serializing_if = "is_default")]
    pub model_failed: bool,
}

string_enum! {
    /// Which reader's account of an item stands.
    #[derive(Default)]
    ReadBy { #[default] BuiltIn = "built_in", Model = "model" }
}

/// What one figure, term or promise ought to be. The reader says this without looking at its amount.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    /// The claims that its words tie it to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<ClaimKey>,
    #[serde(skip_serializing_if = "is_default")]
    pub meaning: Meaning,
    #[serde(skip_serializing_if = "is_default")]
    pub role: Role,
    /// Its own words leave no doubt about the meaning, so a mismatch is `wrong` and not `unclear`.
    #[serde(skip_serializing_if = "is_default")]
    pub is_sure: bool,
    /// It follows a word such as `about`.
    #[serde(skip_serializing_if = "is_default")]
    pub is_rough: bool,
    /// It is worded as a starting price.
    #[serde(skip_serializing_if = "is_default")]
    pub is_from: bool,
    /// It is given as a limit itself, so a ceiling backs no smaller one: `capped at 3%`.
    #[serde(skip_serializing_if = "is_default")]
    pub is_a_cap: bool,
    /// What its words say about tax.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tax: Option<Tax>,
    /// Other claims that the conversation could mean. If one has its amount, a refusal is `unclear` and not `wrong`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<ClaimKey>,
    /// The name of the reader's rule that said what it is given as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Label>,
    #[serde(skip_serializing_if = "is_default")]
    pub read_by: ReadBy,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// The reader cannot tell. Citations may settle it.
    #[default]
    Unclear,
    /// It is said of something that the register does not have, so not even a citation settles it.
    NotInRegister,
    Formula(Formula),
    /// It is the figure that `other_figures` gives as someone else's.
    Declared,
    /// It is about stock, and every claim in `about` must agree with it.
    Stock,
    /// This version of a claim says so in words, or says the opposite.
    Worded {
        key: ClaimKey,
        version: u64,
        agrees: bool,
    },
    /// Nothing in the register speaks to it, and it needs no backing.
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
    /// In the unit as its claims write it.
    Number {
        amount: Amount,
        unit: Option<Label>,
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
    Free,
    /// A yes to this figure of the buyer's.
    Agrees(Figure),
    /// Anything else that only a claim's words can back, such as two for one or a coupon.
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

    /// The claims that its verdict rests on, as opposed to those that it only might be about.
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

    /// A key may come more than once.
    pub fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        self.items().flat_map(|item| item.used_keys().into_iter().chain(&item.about).chain(&item.rivals))
    }
}
