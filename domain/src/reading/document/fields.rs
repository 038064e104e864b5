//! Finds the sums of money and the percentages in a text that is JSON, by the names of their fields.

use foldhash::{HashMap, HashSet};

use super::{Document, Kind, Span};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::denomination::Denomination;

/// A longer one is a sentence.
const NAME_PIECES: usize = 8;
const SUMS: Cue = Cue::TOTAL.or(Cue::SUBTOTAL);
const PRICES: Cue = Cue::PRICE.or(SUMS);
/// Where one of these is zero, there is none.
const EXTRAS: Cue = Cue::DISCOUNT.or(Cue::DEPOSIT).or(Cue::REFUND).or(Cue::PAID).or(Cue::SURCHARGE);

/// What the fields of each object say of the others, by the object's line.
struct Objects {
    currencies: HashMap<Option<usize>, Currency>,
    with_a_total: HashSet<Option<usize>>,
}

impl Document {
    fn is_one_of(&self, at: usize, words: &str) -> bool {
        words.split(' ').any(|word| word.eq_ignore_ascii_case(self.text(at)))
    }

    /// The pieces before the colon of this line.
    fn field_name(&self, line: usize) -> Option<Span> {
        let span = &self.layout.lines[line].span;
        Some(span.start..span.clone().take(NAME_PIECES).find(|at| self.is_sign(*at, ":"))?)
    }

    fn currency_at(&self, at: usize) -> Option<Currency> {
        let code = Some(self.text(at)).filter(|code| code.len() == 3)?;
        Currency::from_code(&code.to_ascii_uppercase())
    }

    fn objects(&self) -> Objects {
        let said = |line: usize| {
            let name = self.field_name(line).filter(|name| name.clone().any(|at| self.is_one_of(at, en::CURRENCY)))?;
            let own = &self.layout.lines[line];
            Some((own.parent, self.currency_at(Some(name.end + 1).filter(|at| own.span.contains(at))?)?))
        };
        let lines = 0..self.layout.lines.len();
        let is_a_total = |line: &usize| self.field_name(*line).is_some_and(|name| self.any(name, SUMS));
        let with_a_total = lines.clone().filter(is_a_total).map(|line| self.layout.lines[line].parent).collect();
        Objects { currencies: lines.filter_map(said).collect(), with_a_total }
    }

    /// Its last word says what it holds: `total_items` is a count, and `price_per_night` is not.
    fn names_a_count(&self, name: &Span) -> bool {
        let is_counted = |last: usize| self.has(last, Cue::COUNT_FIELD | Cue::HEAD) || self.pieces[last].unit.is_some();
        name.clone().last().is_some_and(is_counted) && !self.any(name.clone(), Cue::PER | Cue::FOR)
    }

    fn names_money(&self, name: &Span) -> bool {
        let is_money = |at: usize| {
            self.has(at, PRICES | EXTRAS | Cue::TAX | Cue::MONEY_FIELD) || self.is_one_of(at, en::MONEY_FIELDS)
        };
        name.clone().any(is_money) && !self.names_a_count(name)
    }

    /// A number in a list, or in an object such as `"price": {"net": 29}`, goes by the name above it too.
    fn take_field(&mut self, line: usize, known: &Objects) -> Option<()> {
        let lines = &self.layout.lines;
        let name = self.field_name(line).unwrap_or(lines[line].span.start..lines[line].span.start);
        let at = lines[line].span.clone().last().filter(|at| self.is_kind(*at, Kind::Number))?;
        let value = name.end + usize::from(!name.is_empty());
        (at == value || (at == value + 1 && self.is_sign(value, "-"))).then_some(())?;
        let mut figure = self.figure(at).filter(|_| !self.pieces[at].is_in_words)?;
        let objects = || std::iter::successors(lines[line].parent, |above| lines[*above].parent);
        let above = objects().take(2).find_map(|above| self.field_name(above));
        let is_in_money = above.is_some_and(|above| {
            self.names_money(&above) && (name.is_empty() || self.any(above, PRICES)) && !self.names_a_count(&name)
        });
        // Beside a total, a plain `price` is that of one.
        let is_of_one = name.clone().any(|at| self.is_one_of(at, en::UNIT))
            || (name.len() == 1
                && self.is_one_of(name.start, en::PRICE)
                && objects().any(|object| known.with_a_total.contains(&Some(object))));
        if figure.amount == Amount::ZERO && self.any(name.clone(), EXTRAS) {
            name.for_each(|word| self.pieces[word].cues = Cue::FILLER);
            return None;
        }
        let kind = if self.any(name.clone(), Cue::PERCENT_FIELD) {
            figure.unit = Denomination::Percent;
            figure.amount = if figure.amount < Amount::ONE { figure.amount.times(100)? } else { figure.amount };
            Kind::Percent
        } else if is_in_money || self.names_money(&name) {
            let named =
                name.clone().filter(|at| self.is_one_of(*at, en::MONEY_FIELDS)).find_map(|at| self.currency_at(at));
            let currency = named.or_else(|| objects().find_map(|object| known.currencies.get(&Some(object)).copied()));
            figure.unit = currency.map_or(figure.unit, Denomination::One);
            // Stripe's `unit_amount` is in minor units too.
            let is_minor = name.clone().any(|at| self.is_one_of(at, en::MINOR_UNITS))
                || name.clone().map(|at| self.text(at)).eq(en::UNIT_AMOUNT.split(' '));
            let decimals = if is_minor { currency.map_or(2, |currency| CURRENT.decimals(currency)) } else { 0 };
            figure.amount = figure.amount.over(10_u64.pow(decimals).into())?;
            Kind::Money
        } else {
            return None;
        };
        // JSON's own numbers have a decimal point.
        figure.with_comma = figure.with_comma.filter(|_| !self.text(at).contains('.'));
        (self.pieces[at].kind, self.pieces[at].figure) = (kind, Some(figure.into()));
        self.pieces[at].cues = self.pieces[at].cues | if is_of_one { Cue::EACH } else { Cue::NONE };
        for word in name {
            // These say what the number is, and so are no product's name.
            if [en::MONEY_FIELDS, en::UNIT].iter().any(|words| self.is_one_of(word, words))
                || self.has(word, Cue::PERCENT_FIELD)
            {
                self.pieces[word].cues = self.pieces[word].cues | Cue::FILLER;
            }
        }
        Some(())
    }

    /// The last word of the name of the field that this number is, such as the `nights` of `"nights": 3`.
    pub fn field_noun(&self, number: usize) -> Option<usize> {
        (self.is_json() && number > 1 && self.is_sign(number - 1, ":") && !self.runs_on(number + 1)).then(|| number - 2)
    }

    pub fn take_fields_as_figures(&mut self) {
        if !self.is_json() {
            return;
        }
        let known = self.objects();
        if (0..self.layout.lines.len()).filter_map(|line| self.take_field(line, &known)).count() > 0 {
            self.apply_rules();
            self.note_periods();
        }
    }
}
