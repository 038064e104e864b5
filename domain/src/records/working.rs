//! How a figure follows from others.

use serde::{Deserialize, Serialize};

use crate::types::amount::Amount;
use crate::types::names::ClaimKey;

/// In postfix order, so that a long sum does not nest: `8 × $49.00` is a count, a claim and `Times`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Working(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Operand(Operand),
    Operator(Operator),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operand {
    /// Its price or its percentage, as it is when the check is judged.
    Claim(ClaimKey),
    /// Money that a record holds, or that the message and the buyer both give as the buyer's own.
    Given(Amount),
    /// A quantity that the text gives, or the number of one period in another.
    Count(Amount),
    /// A price that depends on the quantity or the time.
    Price(PriceOf),
    /// So many percent, under this claim's ceiling.
    UpTo(ClaimKey, Amount),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PriceOf {
    pub key: ClaimKey,
    pub quantity: u64,
    /// Of all of them, and not of the last.
    pub is_total: bool,
    /// By the claim's announced next value.
    pub is_next: bool,
}

impl Operand {
    pub fn key(&self) -> Option<&ClaimKey> {
        match self {
            Self::Claim(key) | Self::Price(PriceOf { key, .. }) | Self::UpTo(key, _) => Some(key),
            Self::Given(_) | Self::Count(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    /// These three take a percentage second.
    PercentOf,
    PercentOff,
    PercentOn,
    /// By how many percent the second is less than the first.
    PercentLess,
    /// To as many decimals as the second says.
    Rounded,
    /// Takes off a discount that is a sum of money.
    Less,
    /// What is left of a quantity after an allowance.
    Beyond,
}

impl Working {
    pub fn of(operand: Operand) -> Self {
        Self(vec![Step::Operand(operand)])
    }

    pub fn then(mut self, operator: Operator, other: &Self) -> Self {
        self.0.extend(other.0.iter().cloned().chain([Step::Operator(operator)]));
        self
    }

    pub fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        self.0.iter().filter_map(|step| if let Step::Operand(operand) = step { operand.key() } else { None })
    }

    /// The key, if it is no more than one unit's price.
    pub fn lone_price(&self) -> Option<&ClaimKey> {
        match &self.0[..] {
            [Step::Operand(Operand::Price(PriceOf { key, is_total: false, .. }))] => Some(key),
            _ => None,
        }
    }

    /// `None` if it is ill-formed, or either function gives up.
    pub fn fold<T>(
        &self,
        mut operand: impl FnMut(&Operand) -> Option<T>,
        operator: impl Fn(Operator, T, T) -> Option<T>,
    ) -> Option<T> {
        let mut stack = Vec::new();
        for step in &self.0 {
            let next = match step {
                Step::Operand(given) => operand(given)?,
                Step::Operator(given) => {
                    let (second, first) = (stack.pop()?, stack.pop()?);
                    operator(*given, first, second)?
                }
            };
            stack.push(next);
        }
        stack.pop().filter(|_| stack.is_empty())
    }
}
