//! How a figure follows from others.

use serde::{Deserialize, Serialize};

use crate::domain::types::amount::Amount;
use crate::domain::types::names::ClaimKey;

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
        self.0.iter().filter_map(|step| if let Step::Operand(Operand::Claim(key)) = step { Some(key) } else { None })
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
