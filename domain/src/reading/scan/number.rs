//! Reads the number that starts at a token: `1 299,00`, `1.2k`, `twenty-nine`, `a quarter million`.

use std::borrow::Cow;

use super::spoken;
use crate::reading::lang::numbers::{HAN_DIGITS, HAN_SCALES, NumberWord};
use crate::reading::lang::{Language, currencies as units};
use crate::reading::text::tokens::{Gap, Token, TokenKind, is_unspaced};
use crate::types::amount::Amount;
use crate::types::numeral::NumeralValues;

/// No number needs more tokens, and the bound keeps the scan linear.
const LONGEST: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct ScannedNumber {
    pub readings: NumeralValues,
    /// The number takes this many tokens.
    pub length: usize,
    pub in_words: bool,
    /// The scale is the value of the `k` or `million` that the number ends with, or else 1.
    pub scale: u64,
    /// The number is written with at least two decimals or with groups, as prices are.
    pub price_like: bool,
    /// The number is said like `one forty-nine`, whose two readings are 1.49 and 149.
    pub is_spoken_short: bool,
}

impl ScannedNumber {
    pub fn spoken(amount: Amount, length: usize) -> Self {
        Self {
            readings: NumeralValues::exactly(amount),
            length,
            in_words: true,
            scale: 1,
            price_like: false,
            is_spoken_short: false,
        }
    }
}

/// Reads a number that counts things, and so needs no currency to have a `k` or a `million`.
pub fn counting(tokens: &[Token], language: Language) -> Option<ScannedNumber> {
    let number = starting(tokens, false, language)?;
    let Some(next) = tokens.get(number.length).filter(|next| next.gap != Gap::Line && !number.in_words) else {
        return Some(number);
    };
    let abbreviated = [("k", 1_000), ("K", 1_000), ("M", 1_000_000)]
        .into_iter()
        .find(|(letter, _)| *letter == next.text && next.touches_previous());
    let scale = scale_word(next, language).or(abbreviated.map(|(_, scale)| scale));
    Some(scale.map_or(number, |scale| number.times(scale)))
}

impl ScannedNumber {
    fn times(self, scale: u64) -> Self {
        let readings = self.readings.map(|amount| amount.times(scale).map(Amount::without_trailing_zeros));
        Self { readings, length: self.length + 1, scale, ..self }
    }
}

pub fn starting(tokens: &[Token], after_unit: bool, language: Language) -> Option<ScannedNumber> {
    let tokens = &tokens[..tokens.len().min(LONGEST)];
    match tokens.first()?.kind {
        TokenKind::Numeral => Some(scaled(in_digits(tokens, after_unit)?, tokens, after_unit, language)),
        TokenKind::Word => spoken::number(tokens, language).map(ScannedNumber::from),
        TokenKind::Sign => in_han(tokens),
    }
}

/// Reads a number such as `三百八十元`.
/// These characters are in many words and names, so they are a number only before a currency.
fn in_han(tokens: &[Token]) -> Option<ScannedNumber> {
    let (mut total, mut digit, mut length) = (0_u64, 0, 0);
    while let Some(token) = tokens.get(length).filter(|token| !token.text.is_ascii()) {
        let place = |among: &[&str]| among.iter().position(|forms| forms.contains(token.text));
        match (place(&HAN_DIGITS), place(&HAN_SCALES)) {
            (Some(value), _) => digit = value as u64,
            (_, Some(3)) => (total, digit) = ((total + digit).checked_mul(10_000)?, 0),
            (_, Some(power)) => (total, digit) = (total.checked_add(digit.max(1) * 10_u64.pow(power as u32 + 1))?, 0),
            _ => break,
        }
        length += 1;
    }
    let (_, unit) = units::starting(&tokens[length..]).filter(|_| total + digit > 0)?;
    // `三元桥` is a place.
    let goes_on = tokens.get(length + unit).is_some_and(|next| next.text.chars().all(is_unspaced));
    (total > 0 || !goes_on).then(|| ScannedNumber::spoken((total + digit).into(), length))
}

fn in_digits(tokens: &[Token], after_unit: bool) -> Option<ScannedNumber> {
    let mut numeral = Cow::from(tokens[0].text);
    let mut readings = NumeralValues::of(&numeral).or_else(|| NumeralValues::of(salvaged(&numeral, after_unit)))?;
    let mut length = 1;
    while let Some(group) = tokens.get(length).filter(|next| next.kind == TokenKind::Numeral && next.gap == Gap::Space)
    {
        // In `£29 100 seats` the second number counts something else.
        let counts_things = after_unit
            && tokens.get(length + 1).is_some_and(|next| next.kind == TokenKind::Word && next.text.ends_with('s'));
        let longer = format!("{numeral} {}", group.text);
        let Some(joined) = NumeralValues::of(&longer).filter(|_| !counts_things) else { break };
        (numeral, readings, length) = (longer.into(), joined, length + 1);
    }
    // Markup may set the cents apart, as in `$119. 95`. They are joined on if nothing but a unit follows them.
    if let [mark, cents, rest @ ..] = &tokens[length..]
        && (mark.is(". ,")
            && mark.touches_previous()
            && cents.kind == TokenKind::Numeral
            && cents.text.len() == 2
            && cents.gap == Gap::Space)
        && (if after_unit {
            rest.is_empty()
        } else {
            units::starting(rest).is_some_and(|(_, unit)| unit == rest.len())
        })
        && let Some(joined) = NumeralValues::of(&format!("{numeral}{}{}", mark.text, cents.text))
    {
        (readings, length) = (joined, length + 2);
    }
    let price_like = numeral.rsplit_once(['.', ',', ' ', '\'']).is_some_and(|(_, tail)| tail.len() >= 2);
    Some(ScannedNumber { readings, length, in_words: false, scale: 1, price_like, is_spoken_short: false })
}

/// Returns the part of a run like `29,30,31` that is next to the unit.
fn salvaged(numeral: &str, after_unit: bool) -> &str {
    let mut parts = numeral.split(['.', ',', '\'']).filter(|part| !part.is_empty());
    (if after_unit { parts.next() } else { parts.next_back() }).unwrap_or(numeral)
}

fn scaled(number: ScannedNumber, tokens: &[Token], after_unit: bool, language: Language) -> ScannedNumber {
    let Some(next) = tokens.get(number.length).filter(|next| next.gap != Gap::Line) else { return number };
    let has_unit = || after_unit || units::starting(&tokens[number.length + 1..]).is_some();
    // The multiplier may touch the sign and not the number, as in `15 k€`.
    let is_part_of_unit = tokens.get(number.length + 1).is_some_and(|sign| sign.touches_previous() && sign.is("€ £ $"));
    let abbreviated = || match next.text {
        "k" | "K" if is_part_of_unit => Some(1_000),
        "m" | "M" if is_part_of_unit => Some(1_000_000),
        "k" | "K" if next.touches_previous() => Some(1_000),
        "m" | "M" | "MM" if next.touches_previous() => Some(1_000_000),
        "b" | "B" if next.touches_previous() => Some(1_000_000_000),
        _ => None,
    };
    scale_word(next, language).or_else(abbreviated).filter(|_| has_unit()).map_or(number, |scale| number.times(scale))
}

fn scale_word(token: &Token, language: Language) -> Option<u64> {
    let in_any_text = units::MULTIPLIERS.iter().find(|(words, _)| words.contains(&token.text)).map(|(_, scale)| *scale);
    let named = [language, Language::default()].into_iter().find_map(|language| language.numbers().get(token.form));
    if let Some(NumberWord::Scale(scale)) = named { Some(scale) } else { in_any_text }
}

impl From<spoken::Spoken> for ScannedNumber {
    fn from(spoken::Spoken { readings, length }: spoken::Spoken) -> Self {
        Self { readings, is_spoken_short: readings.point != readings.comma, ..Self::spoken(readings.point, length) }
    }
}
