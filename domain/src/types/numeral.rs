//! Digits with separators, as people write them: `1,299.00`, `1 299,00`, `1,29,900`, `1'299`.

use super::amount::Amount;
use super::serde_text::string_enum;

string_enum! {
    /// The sign between whole and fraction.
    DecimalMark { Point = "point", Comma = "comma" }
}

impl DecimalMark {
    fn sign(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    /// Returns the numeral's value with this decimal mark, or `None` if the numeral is then ill-formed.
    pub fn read(self, numeral: &str) -> Option<Amount> {
        let (sign, digits) = numeral.strip_prefix('-').map_or(("", numeral), |digits| ("-", digits));
        let (whole, fraction) = digits.split_once(self.sign()).unwrap_or((digits, ""));
        if !fraction.bytes().all(|byte| byte.is_ascii_digit()) || (whole.is_empty() && fraction.is_empty()) {
            return None;
        }
        let whole = ungrouped(whole)?;
        let point = if fraction.is_empty() { "" } else { "." };
        Some(format!("{sign}0{whole}{point}{fraction}").parse().unwrap_or(Amount::BEYOND_ANY_CLAIM))
    }
}

pub fn separates_groups(c: char) -> bool {
    matches!(c, '.' | ',' | '\'' | '’' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}')
}

fn ungrouped(whole: &str) -> Option<String> {
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else { return Some(whole.to_owned()) };
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let in_threes = first.len() <= 3 && middle.iter().all(|group| group.len() == 3);
    let in_lakhs = separator == ',' && first.len() <= 2 && middle.iter().all(|group| group.len() == 2);
    let digits = groups.concat();
    let well_formed = separates_groups(separator)
        && first.starts_with(|c| c != '0')
        && last.len() == 3
        && (in_threes || in_lakhs)
        && digits.bytes().all(|byte| byte.is_ascii_digit());
    well_formed.then_some(digits)
}

/// The values of a numeral with each decimal mark. The two differ only for the likes of `1.299`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumeralValues {
    pub point: Amount,
    pub comma: Amount,
}

impl NumeralValues {
    pub fn of(numeral: &str) -> Option<Self> {
        // Most prices are like `29` or `29.99`, which only one convention can read.
        let is_plain = numeral.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
            && numeral.find('.').is_none_or(|point| point > 0 && point + ".99".len() == numeral.len());
        if is_plain && let Ok(amount) = numeral.parse() {
            return Some(Self::exactly(amount));
        }
        let (point, comma) = (DecimalMark::Point.read(numeral), DecimalMark::Comma.read(numeral));
        Some(Self { point: point.or(comma)?, comma: comma.or(point)? })
    }

    pub fn exactly(amount: Amount) -> Self {
        Self { point: amount, comma: amount }
    }

    pub fn by(self, mark: DecimalMark) -> Amount {
        match mark {
            DecimalMark::Point => self.point,
            DecimalMark::Comma => self.comma,
        }
    }

    pub fn map(self, change: impl Fn(Amount) -> Option<Amount>) -> Self {
        let changed = |amount| change(amount).unwrap_or(Amount::BEYOND_ANY_CLAIM);
        Self { point: changed(self.point), comma: changed(self.comma) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readings() {
        for (numeral, point, comma) in [
            ("1,299.00", "1299", "1299"),
            ("1.299,00", "1299", "1299"),
            ("1 299,5", "1299.5", "1299.5"),
            ("1,29,900", "129900", "129900"),
            ("0,299", "0.299", "0.299"),
            ("1.299", "1.299", "1299"),
            ("1,299", "1299", "1.299"),
        ] {
            let expected = NumeralValues { point: point.parse().unwrap(), comma: comma.parse().unwrap() };
            assert_eq!(NumeralValues::of(numeral), Some(expected), "{numeral}");
        }
        for wrong in ["", ".", "1.2.3", "12,34,5", "1e3", "1 29"] {
            assert_eq!(NumeralValues::of(wrong), None, "{wrong}");
        }
    }
}
