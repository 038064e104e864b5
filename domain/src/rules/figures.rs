//! Decides what a figure, a sign and a period mean under one version of the rules.

use super::Rules;
use crate::claim::value::{Money, Value};
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::denomination::{Denomination, Family};
use crate::types::figure::Figure;
use crate::types::numeral::DecimalMark;
use crate::types::period::Period;

fn lists(codes: &str, currency: Currency) -> bool {
    codes.contains(currency.code())
}

impl Rules {
    pub fn decimals(&self, currency: Currency) -> u32 {
        self.minor_units.iter().find(|(_, codes)| lists(codes, currency)).map_or(2, |(decimals, _)| *decimals)
    }

    fn members(&self, family: Family) -> &'static str {
        self.families.iter().find(|(known, _)| *known == family).map_or("", |(_, codes)| codes)
    }

    /// Returns the decimal mark that is usual where this money is at home, or `None` if customs differ.
    pub fn custom(&self, unit: Denomination) -> Option<DecimalMark> {
        let code = match &unit {
            Denomination::One(currency) => currency.code(),
            Denomination::Shared(family) => self.members(*family).get(..3)?,
            Denomination::Percent | Denomination::Bare => return None,
        };
        let mark = if self.decimal_comma.contains(code) { DecimalMark::Comma } else { DecimalMark::Point };
        (!self.either_decimal_mark.contains(code)).then_some(mark)
    }

    /// Returns whether a figure in this unit could be in that currency.
    pub fn admits(&self, unit: Denomination, currency: Currency) -> bool {
        match unit {
            Denomination::One(own) => own == currency,
            Denomination::Shared(family) => lists(self.members(family), currency),
            Denomination::Percent => false,
            Denomination::Bare => true,
        }
    }

    pub fn overlap(&self, one: Denomination, other: Denomination) -> bool {
        use Denomination::{Bare, One, Shared};
        match (one, other) {
            (Bare, _) | (_, Bare) => true,
            (One(currency), other) | (other, One(currency)) => self.admits(other, currency),
            (Shared(one), Shared(other)) => self.members(one).split(' ').any(|code| self.members(other).contains(code)),
            (one, other) => one == other,
        }
    }

    /// Returns the amount to show for an ambiguous figure when no claim settles it. Few prices have three decimals.
    pub fn likely_amount(&self, figure: &Figure) -> Amount {
        if figure.with_comma.is_none() || figure.is_spoken_short {
            return figure.amount;
        }
        let readings = figure.readings();
        let has_decimals = figure.unit.currency().is_none_or(|currency| self.decimals(currency) > 0);
        self.custom(figure.unit)
            .filter(|_| has_decimals)
            .map_or(readings.point.max(readings.comma), |mark| readings.by(mark))
    }

    /// Returns whether the figure could be that sum of money, whatever the period.
    pub fn states(&self, figure: &Figure, amount: Amount, currency: Currency) -> bool {
        // The custom is looked up only for an ambiguous figure such as `1.299`.
        let custom = figure.with_comma.and_then(|_| self.custom(Denomination::One(currency)));
        figure.reads_as(amount, custom) && self.admits(figure.unit, currency)
    }

    /// Returns whether two written figures say the same, whatever the period.
    pub fn agree(&self, figure: &Figure, other: &Figure) -> bool {
        self.overlap(figure.unit, other.unit) && figure.reads_as(self.likely_amount(other), self.custom(other.unit))
    }

    /// Returns whether the figure repeats `own`, a figure of a text claim, and gives no other period.
    pub fn repeats(&self, figure: &Figure, own: &Figure) -> bool {
        self.agree(figure, own) && !Period::contradicts(figure.per, own.per)
    }

    /// Returns whether the figure is this price, and gives no other period.
    pub fn is_price(&self, figure: &Figure, price: &Money) -> bool {
        self.states(figure, price.amount, price.currency)
            && !Period::contradicts(figure.per, price.per.as_deref().and_then(|per| self.period_in(per)))
    }

    /// Finds the period in a claim's `per` (`month`, `seat per month`).
    /// A lone letter is skipped, as `m` may be a metre.
    pub fn period_in(&self, per: &str) -> Option<Period> {
        // Japanese, Chinese, Korean and Thai have no spaces, so their letters end a word too.
        let ends_word = |c: char| {
            !c.is_alphabetic() || matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{e00}'..='\u{e7f}')
        };
        per.split(ends_word).filter(|word| word.len() > 1).find_map(|word| {
            let has_it = |words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word));
            self.period_words
                .iter()
                .find(|(_, nouns, adverbs)| has_it(nouns) || has_it(adverbs))
                .map(|(period, ..)| *period)
        })
    }

    pub(super) fn means_percent(&self, unit: &str) -> bool {
        self.percent_units.iter().any(|word| unit.eq_ignore_ascii_case(word))
    }

    /// Returns whether the value is this percentage, or a ceiling above it.
    pub fn covers_percent(&self, value: &Value, percent: Amount) -> bool {
        self.percentage(value).is_some() && matches!(value, Value::Number(number) if number.covers(percent))
    }

    pub fn percentage(&self, value: &Value) -> Option<Amount> {
        match value {
            Value::Number(number) => self.means_percent(number.unit.as_deref()?).then_some(number.amount),
            Value::Money(_) | Value::Text(_) | Value::Stock(_) => None,
        }
    }
}
