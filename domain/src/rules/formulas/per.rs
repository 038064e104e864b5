//! Reads what a price is for, such as `6 months`, `million tokens` or `seat per month`.

use crate::rules::{Rules, UnitTables};
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Per {
    pub time: Option<Measure>,
    /// The size is a weight, an amount of data, a volume, a length or a number of pieces.
    pub size: Option<Measure>,
}

/// A fraction that is divided last, so that a third of a price times three is that price again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub times: Amount,
    pub over: Amount,
}

impl Ratio {
    pub const ONE: Self = Self::whole(Amount::ONE);

    pub const fn whole(times: Amount) -> Self {
        Self { times, over: Amount::ONE }
    }

    pub fn of(self, amount: Amount) -> Option<Amount> {
        if self.times == self.over { Some(amount) } else { amount.times(self.times)?.over(self.over) }
    }
}

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

impl UnitTables {
    pub fn unit_named(&self, word: &str) -> Option<Unit> {
        self.unit_words.iter().find(|(_, words)| lists(words, word)).map(|(unit, _)| *unit)
    }

    pub fn per(&self, per: &str) -> Per {
        let mut read = Per::default();
        let spaced = per.to_lowercase().replace('/', " per ");
        let words = words_and_numerals(&spaced);
        for part in words.split(|word| lists(self.per_words, word)).filter(|part| !part.is_empty()) {
            let (mut count, mut names_a_thing) = (Amount::ONE, false);
            let mut units = Vec::new();
            for (place, word) in part.iter().enumerate() {
                // A lone `m` is a million only after a number and before a noun, as in `1M tokens`.
                let million = (*word == "m" && place > 0 && place + 1 < part.len()).then_some(1_000_000);
                let named = self.count_words.iter().find(|(_, words)| lists(words, word)).map(|(count, _)| *count);
                let factor = named.or(million).map(Amount::from).or_else(|| numeral(word));
                match (factor.filter(|factor| *factor > Amount::ZERO), self.unit_named(word)) {
                    (Some(factor), _) => count = count.times(factor).unwrap_or(count),
                    (None, Some(unit)) => {
                        units.push(Measure { amount: std::mem::replace(&mut count, Amount::ONE), unit })
                    }
                    (None, None) => names_a_thing = true,
                }
            }
            // A `30-minute session` is one session, and a `calendar month` is a month.
            let ends_with_a_unit = part.last().is_some_and(|last| self.unit_named(last).is_some());
            if names_a_thing && !ends_with_a_unit && units.iter().all(|unit| unit.unit < Unit::Day) {
                units = vec![Measure { amount: count, unit: Unit::Piece }];
            }
            for measure in units {
                if measure.unit.is_time() { &mut read.time } else { &mut read.size }.get_or_insert(measure);
            }
        }
        read
    }

    /// Returns whether a statement such as `Team plan, per seat` says that the price is for each of several things.
    pub fn counts_things(&self, statement: &str) -> bool {
        let lowered = statement.to_lowercase();
        let is_a_thing = |word: &str| self.unit_named(word).is_none_or(|unit| !unit.is_time());
        // Only the English `per` counts here, since `Pro plan` and `Inglés por la tarde` count nothing.
        words_and_numerals(&lowered).windows(2).any(|pair| pair[0] == "per" && is_a_thing(pair[1]))
    }

    /// Returns how long an offer lasts, if its statement is such as `Half price for the first 8 weeks`.
    pub fn opening_time(&self, statement: &str) -> Option<Measure> {
        // In `first-time buyers` and `first-year students` the words say for whom, and not for how long.
        let lowered = statement.to_lowercase().replace('-', "_");
        let words: Vec<&str> = lowered.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let after = &words[words.iter().position(|word| lists(self.first_words, word))? + 1..];
        let unit = after.iter().take(2).position(|word| self.unit_named(word).is_some_and(Unit::is_time))?;
        self.per(&after[..=unit].join(" ")).time
    }

    /// Returns how many of `basis` there are in `measure`, or `None` if they measure different things.
    pub fn convert(&self, measure: Measure, basis: Measure) -> Option<Ratio> {
        let size_in = |row: &[(Unit, u64)], unit| row.iter().find(|(known, _)| *known == unit).map(|(_, size)| *size);
        let sizes = || self.sizes.iter().find_map(|row| size_in(row, measure.unit).zip(size_in(row, basis.unit)));
        let (own, other) = (measure.unit == basis.unit).then_some((1, 1)).or_else(sizes)?;
        Some(Ratio { times: measure.amount.times(own)?, over: basis.amount.times(other)? })
    }
}

impl Rules {
    /// Returns the unit tables of version 3 and later. Earlier rules never ask for them.
    pub fn tables(&self) -> &UnitTables {
        self.formulas.as_ref().unwrap_or(&crate::rules::v3::FORMULAS)
    }
}

/// `1,000` and `1.000` are both a thousand, since no price is for a thousandth more than one.
fn numeral(word: &str) -> Option<Amount> {
    let is_grouped = word.split([',', '.']).skip(1).all(|group| group.len() == 3) && !word.starts_with('0');
    if is_grouped { word.replace([',', '.'], "") } else { word.replace(',', ".") }.parse().ok()
}

fn words_and_numerals(text: &str) -> Vec<&str> {
    let (mut parts, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let is_numeral = rest.starts_with(|c: char| c.is_ascii_digit());
        let belongs =
            |c: char| if is_numeral { c.is_ascii_digit() || c == ',' || c == '.' } else { c.is_alphanumeric() };
        let (part, after) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
        parts.push(part.trim_end_matches([',', '.']));
        rest = after;
    }
    parts
}

#[cfg(test)]
mod tests {
    use crate::rules::CURRENT;

    #[test]
    fn a_price_keeps_its_count_and_its_unit() {
        for (per, expected) in [
            ("month", "1 month"),
            ("6 months", "6 month"),
            ("seat per month", "1 month, 1 piece"),
            ("user/yr", "1 year, 1 piece"),
            ("million tokens", "1000000 piece"),
            ("1M tokens", "1000000 piece"),
            ("1,000 calls", "1000 piece"),
            ("100g", "100 gram"),
            ("GB-month", "1 month, 1 gigabyte"),
            ("30-minute session", "1 piece"),
            ("calendar month", "1 month"),
            ("Monat", "1 month"),
        ] {
            let read = CURRENT.tables().per(per);
            let parts = read.time.into_iter().chain(read.size).map(|part| format!("{} {}", part.amount, part.unit));
            assert_eq!(parts.collect::<Vec<_>>().join(", "), expected, "{per}");
        }
    }
}
