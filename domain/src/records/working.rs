//! A working shows how a figure follows from other amounts.

use serde::{Deserialize, Serialize};

use crate::types::amount::Amount;
use crate::types::names::ClaimKey;

/// The steps are in postfix order, so that a long sum does not nest: `8 × $49.00` is a count, a claim and `Times`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Working(pub Vec<WorkingStep>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkingStep {
    Operand(Operand),
    Operator(Operator),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operand {
    /// The operand is this claim's price or percentage, as it is when the check is judged.
    Claim(ClaimKey),
    /// The operand is money that a record holds, or that the message and the buyer both give as the buyer's own.
    Given(Amount),
    /// The operand is a quantity that the text gives, or the number of one period in another.
    Count(Amount),
    /// The operand is a price that depends on the quantity or the time.
    Price(PriceOf),
    /// The operand is this many percent, which must be within the claim's ceiling.
    UpTo(ClaimKey, Amount),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PriceOf {
    pub key: ClaimKey,
    pub quantity: u64,
    /// The price is that of all the units, and not of the last one.
    pub is_total: bool,
    /// The price comes from the claim's announced next value.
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
    /// This operator and the next two take a percentage as their second operand.
    PercentOf,
    PercentOff,
    PercentOn,
    /// Gives the percentage by which the second operand is less than the first.
    PercentLess,
    /// Rounds the first operand to as many decimals as the second says.
    Rounded,
    /// Takes off a discount that is a sum of money.
    Less,
    /// Gives what is left of a quantity after an allowance.
    Beyond,
}

impl Working {
    pub fn of(operand: Operand) -> Self {
        Self(vec![WorkingStep::Operand(operand)])
    }

    pub fn then(mut self, operator: Operator, other: &Self) -> Self {
        self.0.extend(other.0.iter().cloned().chain([WorkingStep::Operator(operator)]));
        self
    }

    pub fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        self.0.iter().filter_map(|step| if let WorkingStep::Operand(operand) = step { operand.key() } else { None })
    }

    /// Returns the claim's key if the working is no more than one unit's price.
    pub fn lone_price(&self) -> Option<&ClaimKey> {
        match &self.0[..] {
            [WorkingStep::Operand(Operand::Price(PriceOf { key, is_total: false, .. }))] => Some(key),
            _ => None,
        }
    }

    /// Returns `None` if the working is ill-formed, or if either function returns `None`.
    pub fn fold<T>(
        &self,
        mut operand: impl FnMut(&Operand) -> Option<T>,
        operator: impl Fn(Operator, T, T) -> Option<T>,
    ) -> Option<T> {
        let mut stack = Vec::new();
        for step in &self.0 {
            let next = match step {
                WorkingStep::Operand(given) => operand(given)?,
                WorkingStep::Operator(given) => {
                    let (second, first) = (stack.pop()?, stack.pop()?);
                    operator(*given, first, second)?
                }
            };
            stack.push(next);
        }
        stack.pop().filter(|_| stack.is_empty())
    }
}
