//! Finds the cited backing of figures, in time that does not grow with figures times claims.

use foldhash::{HashMap, HashSet};

use super::sums::Sum;
use crate::claim::value::Value;
use crate::records::check::ParsedCheck;
use crate::rules::Rules;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;

pub(super) struct Backings<'a> {
    rules: &'a Rules,
    /// Maps each amount that a figure of the text could be to the backings with that amount, in the order cited.
    by_amount: HashMap<Amount, Vec<(usize, BackedBy<'a>)>>,
    currencies: Vec<Currency>,
    ceilings: Vec<(&'a ClaimKey, &'a Value)>,
}

#[derive(Clone, Copy)]
pub(super) enum BackedBy<'a> {
    Sum(&'a Sum<'a>),
    /// The backing is a percentage claim, or a figure in a text claim.
    Stated(&'a ClaimKey, Option<&'a Figure>),
}

impl<'a> Backings<'a> {
    /// `others` has each usable value that is not money, with the figures in its text.
    pub fn new(
        rules: &'a Rules,
        asked: &'a ParsedCheck,
        sums: &'a [Sum<'a>],
        others: impl Iterator<Item = (&'a ClaimKey, &'a Value, &'a [Figure])>,
    ) -> Self {
        let mut by_amount: HashMap<Amount, Vec<_>> =
            asked.figures.iter().flat_map(Figure::amounts).map(|amount| (amount, Vec::new())).collect();
        let (mut currencies, mut seen, mut count) = (Vec::new(), HashSet::default(), 0);
        let mut add = |amount: Amount, backing: BackedBy<'a>| {
            let is_wanted = by_amount
                .get_mut(&amount)
                .filter(|_| !matches!(backing, BackedBy::Stated(_, Some(own)) if !seen.insert(own)));
            is_wanted.into_iter().for_each(|known| known.push((count, backing)));
            count += 1;
        };
        for sum in sums {
            add(sum.amount, BackedBy::Sum(sum));
            currencies.extend(Some(sum.currency).filter(|currency| !currencies.contains(currency)));
        }
        let mut ceilings = Vec::new();
        for (key, value, in_its_text) in others {
            rules.percentage(value).into_iter().for_each(|percent| add(percent, BackedBy::Stated(key, None)));
            // A percentage that is taken off a price backs only the amount that was taken.
            let taken: Vec<Option<Amount>> = asked
                .citations
                .iter()
                .filter(|cited| cited.less.contains(key))
                .map(|cited| cited.percent_of(key))
                .collect();
            taken
                .iter()
                .flatten()
                .filter(|percent| rules.covers_percent(value, **percent))
                .for_each(|percent| add(*percent, BackedBy::Stated(key, None)));
            ceilings.extend((taken.is_empty() && rules.covers_percent(value, Amount::ZERO)).then_some((key, value)));
            in_its_text.iter().for_each(|own| add(rules.likely_amount(own), BackedBy::Stated(key, Some(own))));
        }
        Self { rules, by_amount, currencies, ceilings }
    }

    pub fn has_currency_of(&self, figure: &Figure) -> bool {
        self.currencies.iter().any(|currency| self.rules.admits(figure.unit, *currency))
    }

    /// The first backing found settles the figure: a claim's own amount, then arithmetic, then a text value.
    pub fn of(&self, figure: &Figure) -> Option<BackedBy<'a>> {
        let backs = |(_, backing): &&(usize, BackedBy)| match backing {
            BackedBy::Sum(sum) => sum.backs(figure),
            BackedBy::Stated(_, None) => figure.unit == Denomination::Percent,
            BackedBy::Stated(_, Some(own)) => self.rules.repeats(figure, own),
        };
        let firsts = figure.amounts().filter_map(|amount| self.by_amount.get(&amount)?.iter().find(backs));
        let under_a_ceiling = || {
            let percent = (figure.unit == Denomination::Percent).then(|| self.rules.likely_amount(figure))?;
            self.ceilings
                .iter()
                .find(|(_, value)| self.rules.covers_percent(value, percent))
                .map(|(key, _)| BackedBy::Stated(key, None))
        };
        firsts.min_by_key(|(place, _)| place).map(|(_, backing)| *backing).or_else(under_a_ceiling)
    }
}
