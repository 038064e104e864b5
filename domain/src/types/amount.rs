//! An exact decimal. `29` equals `29.00`, and each is written back as it came.

use std::fmt;
use std::str::FromStr;

use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use super::prose::excerpt;
use super::stored;
use crate::limits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount(Decimal);

impl Amount {
    pub const ZERO: Self = Self(Decimal::ZERO);
    pub const ONE: Self = Self(Decimal::ONE);
    /// This amount stands for a figure that is too long to hold. No claim can have it, so nothing backs it.
    pub const BEYOND_ANY_CLAIM: Self = Self(Decimal::MAX);

    pub fn hundredth(self) -> Self {
        Self(self.0 / Decimal::ONE_HUNDRED)
    }

    pub fn negated(self) -> Self {
        if self == Self::ZERO { self } else { Self(-self.0) }
    }

    pub fn times(self, factor: impl Into<Self>) -> Option<Self> {
        self.0.checked_mul(factor.into().0).map(Self)
    }

    pub fn over(self, divisor: Self) -> Option<Self> {
        self.0.checked_div(divisor.0).map(Self)
    }

    pub fn distance_to(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(|gap| Self(gap.abs()))
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }

    /// Rounds a half away from zero.
    pub fn rounded(self, decimals: u32) -> Self {
        Self(self.0.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero))
    }

    /// Returns the amount with at least this many decimals, and no trailing zeros beyond them.
    pub fn padded(self, decimals: u32) -> Self {
        let mut padded = self.0.normalize();
        padded.rescale(decimals.max(padded.scale()));
        Self(padded)
    }

    pub fn without_trailing_zeros(self) -> Self {
        Self(self.0.normalize())
    }

    pub fn is_whole(self) -> bool {
        self.0.is_integer()
    }

    pub fn count(self) -> Option<u64> {
        self.is_whole().then(|| u64::try_from(self.0).ok()).flatten()
    }

    /// The result is inexact, so it suits a chart or a ratio, and never a verdict.
    pub fn approximate(self) -> f64 {
        self.0.as_f64()
    }

    /// Refuses an amount that is too large or too fine to be a claim's value.
    pub fn within_limits(self) -> Result<Self, String> {
        if stored::is_being_read() {
            return Ok(self);
        }
        if self.0.abs() >= Decimal::from(10_u64.pow(limits::AMOUNT_DIGITS)) {
            return Err(format!("an amount has at most {} digits before the point.", limits::AMOUNT_DIGITS));
        }
        if self.0.normalize().scale() > limits::AMOUNT_DECIMALS {
            return Err(format!("an amount has at most {} decimals.", limits::AMOUNT_DECIMALS));
        }
        Ok(self)
    }

    /// Writes the amount like `1,299.00`, with at least this many decimals and never fewer than it needs.
    pub fn grouped(self, decimals: u32) -> String {
        let shown = decimals.max(self.0.normalize().scale()) as usize;
        let plain = format!("{:.shown$}", self.0.abs());
        let whole_digits = plain.find('.').unwrap_or(plain.len());
        let mut text = String::from(if self < Self::ZERO { "-" } else { "" });
        for (index, digit) in plain.chars().enumerate() {
            if index > 0 && index < whole_digits && (whole_digits - index).is_multiple_of(3) {
                text.push(',');
            }
            text.push(digit);
        }
        text
    }
}

impl From<u64> for Amount {
    fn from(count: u64) -> Self {
        Self(count.into())
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let plain = text.strip_prefix('-').unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let read = Decimal::from_str_exact(text).ok().filter(|_| plain);
        read.map(Self)
            .ok_or_else(|| format!("`{}` is not an amount. Write digits and a point, like \"1299.00\".", excerpt(text)))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrNumber)
    }
}

struct TextOrNumber;

impl de::Visitor<'_> for TextOrNumber {
    type Value = Amount;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an amount such as \"29.00\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Amount, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Amount, E> {
        Ok(number.into())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Amount, E> {
        Ok(Amount(number.into()))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Amount, E> {
        let text = number.to_string();
        let significant = text.replace(['.', '-'], "").trim_matches('0').len();
        if significant > f64::DIGITS as usize {
            return Err(E::custom("a JSON number this long is not exact. Send the amount as a string."));
        }
        self.visit_str(&text)
    }
}

impl utoipa::PartialSchema for Amount {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .schema_type(SchemaType::from_iter([Type::String, Type::Number]))
            .description(Some("An exact decimal. Answers write it as a string; input also takes a number."))
            .examples(["29.00"])
            .into()
    }
}

impl utoipa::ToSchema for Amount {}
