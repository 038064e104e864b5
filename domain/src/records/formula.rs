//! A formula says what a figure ought to be, in terms of claims. Citations, quotes and readers all use formulas.
//!
//! A formula holds no claim's amount, and has at most one value. `rules/formulas` works it out.

use serde::{Deserialize, Serialize};

use super::ties::When;
use crate::claim::Use;
use crate::types::amount::Amount;
use crate::types::measure::Measure;
use crate::types::names::ClaimKey;
use crate::types::serde_text::is_default;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    Line(Box<Line>),
    Order(Order),
    Part(Order, OrderPart),
    /// The value is the first operand less the second. There is no value where that is negative.
    Difference(Box<[Formula; 2]>),
    /// The value is the distance between the two operands, whichever is larger.
    Gap(Box<[Formula; 2]>),
    /// The value is multiplied and divided by numbers that the conversation states.
    Scaled {
        of: Box<Formula>,
        times: Amount,
        over: Amount,
    },
    /// The value is a share of the first operand, and the second gives the percentage.
    Share(Box<[Formula; 2]>),
    /// The value is the first operand without the tax that it includes, and the second gives the tax's percentage.
    Untaxed(Box<[Formula; 2]>),
    /// The value is the percentage by which the second operand is below the first, to the nearest whole number.
    PercentBelow(Box<[Formula; 2]>),
    /// Any of these formulas could be meant, so there is a value only if they all have the same one.
    Agreed(Vec<Formula>),
    Lowest(Vec<Formula>),
    Highest(Vec<Formula>),
    /// The value is zero once the first operand has reached the second. Before that there is no value.
    FreeFrom(Box<[Formula; 2]>),
    /// The first operand is a charge, which is dropped once the second has reached the third.
    UnlessReached(Box<[Formula; 3]>),
    /// The value is the first operand times the second, which is a count.
    Product(Box<[Formula; 2]>),
    /// The value is that of a claim that is a number or a percentage.
    Number {
        key: ClaimKey,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        when: Option<When>,
    },
    MinQuantity(ClaimKey),
    MinOrder(ClaimKey),
    /// The amount stands in this version of a text claim.
    InText {
        key: ClaimKey,
        version: u64,
        amount: Amount,
    },
    /// The amount is a field of the buyer's own order or account.
    Record(Amount),
    /// The amount is a sum that the buyer gave, such as their budget.
    Buyers(Amount),
    /// The amount is a count or a measure in the conversation, which is compared with a claim's limit.
    Count(Amount),
}

/// One line of an order: a quantity of the thing that one claim prices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub key: ClaimKey,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub quantity: Amount,
    /// The size is a weight, an amount of data or a number of pieces. The rules convert it to the price's unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Measure>,
    /// This number claim says how much of `size` is included, and so is not charged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beyond: Option<ClaimKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration: Option<Duration>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub charge: Charge,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
}

fn one() -> Amount {
    Amount::ONE
}

fn is_one(amount: &Amount) -> bool {
    *amount == Amount::ONE
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Duration {
    /// The line lasts this many of the claim's own periods.
    Periods(Amount),
    /// The line lasts this length of time, which the rules convert to the claim's periods.
    Time(Measure),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Charge {
    /// The charge is one unit's price when this many are bought. It has no value if they are not all charged alike.
    Each(u64),
    /// The charge is the price of the unit in this place, counting from 1.
    Nth(u64),
    /// The charge is the price in this tier, counting from 0.
    Tier(usize),
    /// The charge is what is paid for the whole line, raised to the claim's minimum quantity.
    Total,
    /// The charge is what is paid again and again, so a minimum number of periods does not raise it.
    Recurring,
}

impl Default for Charge {
    fn default() -> Self {
        Self::Each(1)
    }
}

impl Charge {
    pub fn is_for_one_unit(self) -> bool {
        !matches!(self, Self::Total | Self::Recurring)
    }
}

/// An order comes to the sum of its lines, with each adjustment then applied in turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub lines: Vec<Formula>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<Adjustment>,
    /// The order comes from the check's citations. Two discounts combine only in such an order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_cited: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub key: ClaimKey,
    /// The adjustment is applied as this use. The claim's own `use` must not say otherwise.
    pub r#use: Use,
    /// If the claim is a ceiling, this many percent are taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub percent: Option<Amount>,
    /// The adjustment is for this line only. With `None`, it is for every line that its claim applies to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

/// One part of an order's bill. Each number is a place in the order's list of adjustments.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderPart {
    /// This is what the adjustment takes off, adds or asks for in advance.
    /// For an included tax, it is the tax in the price.
    Amount(usize),
    /// This is what the adjustment's claim changes or asks for, over every line that it is cited on.
    Change(usize),
    /// This is the adjustment's percentage, or zero if the adjustment does not apply.
    Percent(usize),
    /// This is the total without the tax.
    Net(usize),
    /// This is the total less its deposits.
    Balance,
}

impl Line {
    /// Returns a line for the price of one unit, as the claim gives it.
    pub fn of(key: ClaimKey) -> Self {
        Self {
            key,
            quantity: Amount::ONE,
            size: None,
            beyond: None,
            duration: None,
            charge: Charge::default(),
            when: None,
        }
    }
}

impl Adjustment {
    pub fn of(key: ClaimKey, r#use: Use) -> Self {
        Self { key, r#use, percent: None, line: None }
    }
}

impl From<Line> for Formula {
    fn from(line: Line) -> Self {
        Self::Line(Box::new(line))
    }
}

impl From<Order> for Formula {
    fn from(mut order: Order) -> Self {
        if order.lines.len() == 1 && order.adjustments.is_empty() { order.lines.remove(0) } else { Self::Order(order) }
    }
}

impl Formula {
    pub fn sum(lines: Vec<Self>) -> Self {
        Order { lines, ..Order::default() }.into()
    }

    pub fn agreed(mut candidates: Vec<Self>) -> Self {
        candidates.dedup();
        if candidates.len() == 1 { candidates.remove(0) } else { Self::Agreed(candidates) }
    }

    pub fn less(self, other: Self) -> Self {
        Self::Difference(Box::new([self, other]))
    }

    pub fn scaled(self, times: Amount, over: Amount) -> Self {
        if times == over { self } else { Self::Scaled { of: Box::new(self), times, over } }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Order(order) | Self::Part(order, _) => &order.lines,
            Self::Difference(pair)
            | Self::Gap(pair)
            | Self::Share(pair)
            | Self::PercentBelow(pair)
            | Self::Product(pair)
            | Self::Untaxed(pair)
            | Self::FreeFrom(pair) => &pair[..],
            Self::UnlessReached(all) => &all[..],
            Self::Scaled { of, .. } => std::slice::from_ref(of),
            Self::Agreed(all) | Self::Lowest(all) | Self::Highest(all) => all,
            Self::Line(_)
            | Self::Number { .. }
            | Self::MinQuantity(_)
            | Self::MinOrder(_)
            | Self::InText { .. }
            | Self::Record(_)
            | Self::Buyers(_)
            | Self::Count(_) => &[],
        }
    }

    /// Calls `visitor` with this formula and each formula inside it, operands first.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Self)) {
        self.operands().iter().for_each(|operand| operand.visit(visitor));
        visitor(self);
    }

    pub fn lines(&self) -> Vec<&Line> {
        let mut lines = Vec::new();
        self.visit(&mut |formula| {
            if let Self::Line(line) = formula {
                lines.push(&**line);
            }
        });
        lines
    }

    pub fn adjustments(&self) -> Vec<&Adjustment> {
        let mut adjustments = Vec::new();
        self.visit(&mut |formula| {
            if let Self::Order(order) | Self::Part(order, _) = formula {
                adjustments.extend(&order.adjustments);
            }
        });
        adjustments
    }

    /// Returns the key of each claim that the formula uses, once.
    pub fn keys(&self) -> Vec<&ClaimKey> {
        let mut keys = Vec::new();
        self.visit(&mut |formula| match formula {
            Self::Line(line) => keys.extend([&line.key].into_iter().chain(&line.beyond)),
            Self::Order(order) | Self::Part(order, _) => keys.extend(order.adjustments.iter().map(|each| &each.key)),
            Self::Number { key, .. } | Self::MinQuantity(key) | Self::MinOrder(key) | Self::InText { key, .. } => {
                keys.push(key)
            }
            _ => {}
        });
        if keys.len() > 1 {
            let mut seen = foldhash::HashSet::default();
            keys.retain(|key| seen.insert(*key));
        }
        keys
    }

    /// Counts the formula's parts, with each adjustment once for each line. The count bounds the work of evaluating it.
    pub fn size(&self) -> usize {
        let mut count = 0;
        self.visit(&mut |formula| {
            count += match formula {
                Self::Order(order) | Self::Part(order, _) => 1 + order.adjustments.len() * order.lines.len(),
                _ => 1,
            }
        });
        count
    }

    pub fn depth(&self) -> usize {
        1 + self.operands().iter().map(Self::depth).max().unwrap_or(0)
    }

    /// Returns whether the formula needs no working, because it is one claim's value or a choice among such values.
    pub fn is_a_claims_own_value(&self) -> bool {
        match self {
            Self::Line(line) => line.quantity == Amount::ONE && line.size.is_none() && line.duration.is_none(),
            Self::Agreed(all) | Self::Lowest(all) | Self::Highest(all) => all.iter().all(Self::is_a_claims_own_value),
            Self::Number { .. }
            | Self::MinQuantity(_)
            | Self::MinOrder(_)
            | Self::InText { .. }
            | Self::Part(_, OrderPart::Percent(_)) => true,
            _ => false,
        }
    }

    pub fn uses_a_record(&self) -> bool {
        matches!(self, Self::Record(_)) || self.operands().iter().any(Self::uses_a_record)
    }
}
