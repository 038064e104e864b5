//! Finds the sums of money and the percentages in a text that is JSON, by the names of their fields.

use foldhash::{HashMap, HashSet};

use super::{Document, PieceKind, Span};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::period::Period;

/// A field's name has fewer pieces than this. Anything longer is a sentence.
const NAME_PIECES: usize = 8;
const SUMS: Cue = Cue::TOTAL.or(Cue::SUBTOTAL);
const PRICES: Cue = Cue::PRICE.or(SUMS);
/// A field with one of these cues and a value of zero says that there is no such thing, and so is no figure.
const EXTRAS: Cue = Cue::DISCOUNT.or(Cue::DEPOSIT).or(Cue::REFUND).or(Cue::PAID).or(Cue::SURCHARGE);

/// What the fields of each object say of its other fields. Each key is an object's line.
#[derive(Default)]
struct Objects {
    /// Each currency comes with whether its code is in lower case, as Stripe writes it.
    currencies: HashMap<usize, (Currency, bool)>,
    periods: HashMap<usize, Period>,
    /// An object counts this period if it has a field such as `"hours": 3`.
    counted: HashMap<usize, Period>,
    with_a_total: HashSet<usize>,
}

/// A number that is a whole field's value, or an item of a list.
struct JsonField {
    line: usize,
    /// The name is empty for an item of a list.
    name: Span,
    /// These pieces name the list or the object that the number is in.
    above: Span,
    number: usize,
}

impl Document {
    pub fn is_one_of(&self, at: usize, words: &str) -> bool {
        words.split(' ').any(|word| word.eq_ignore_ascii_case(self.text(at)))
    }

    pub fn has_one_of(&self, span: &Span, words: &str) -> bool {
        span.clone().any(|at| self.is_one_of(at, words))
    }

    /// Returns the pieces before the colon of this line.
    fn field_name(&self, line: usize) -> Option<Span> {
        let span = &self.layout.lines[line].span;
        Some(span.start..span.clone().take(NAME_PIECES).find(|at| self.is_sign(*at, ":"))?)
    }

    fn lines_above(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.layout.lines[line].parent, |above| self.layout.lines[*above].parent)
    }

    fn currency_at(&self, at: usize) -> Option<Currency> {
        let code = Some(self.text(at)).filter(|code| code.len() == 3)?;
        Currency::from_code(&code.to_ascii_uppercase())
    }

    fn period_at(&self, at: usize) -> Option<Period> {
        self.pieces[at].unit?.period()
    }

    fn objects(&self) -> Objects {
        let mut all = Objects::default();
        for (line, own) in self.layout.lines.iter().enumerate() {
            let Some((name, object)) = self.field_name(line).zip(own.parent) else { continue };
            all.with_a_total.extend(self.any(name.clone(), SUMS).then_some(object));
            let Some(value) = Some(name.end + 1).filter(|value| value + 1 == own.span.end) else { continue };
            if self.has_one_of(&name, en::CURRENCY) {
                let is_stripes = self.text(value).bytes().all(|letter| letter.is_ascii_lowercase());
                all.currencies.extend(self.currency_at(value).map(|currency| (object, (currency, is_stripes))));
            } else if name.len() == 1 && self.is_kind(value, PieceKind::Number) && !self.has(name.start, Cue::RECURRING)
            {
                all.counted.extend(self.period_at(name.start).map(|period| (object, period)));
            } else if self.has_one_of(&name, en::PERIOD_FIELDS) {
                let period = self.period_at(value);
                // Stripe gives the period in an object beside the price.
                let outer = self.lines_above(object).nth(1).filter(|_| name.len() == 1);
                all.periods.extend([object].into_iter().chain(outer).filter_map(|object| Some((object, period?))));
            }
        }
        all
    }

    fn field_at(&self, line: usize) -> Option<JsonField> {
        let span = &self.layout.lines[line].span;
        let name = self.field_name(line).unwrap_or(span.start..span.start);
        let value = name.end + usize::from(!name.is_empty());
        let number = value + usize::from(self.is_sign(value, "-"));
        (span.contains(&number) && self.is_kind(number, PieceKind::Number) && !self.pieces[number].is_in_words)
            .then_some(())?;
        (!self.is_padded(number) && (number + 1 == span.end || self.has_an_exponent(number))).then_some(())?;
        let above = self.lines_above(line).take(2).find_map(|above| self.field_name(above)).unwrap_or_default();
        Some(JsonField { line, name, above, number })
    }

    fn has_an_exponent(&self, number: usize) -> bool {
        let is_in_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let next = (self.runs_on(number + 1) && self.touches_previous(number + 1)).then(|| self.text(number + 1));
        next.and_then(|next| next.strip_prefix(['e', 'E'])).is_some_and(is_in_digits)
    }

    /// The last word of a field's name says what it holds: `total_boxes` is a count, and `price_per_night` is not.
    fn names_a_count(&self, name: &Span) -> bool {
        let Some(last) = name.clone().last().filter(|_| !self.any(name.clone(), Cue::PER | Cue::FOR)) else {
            return false;
        };
        let is_a_total_of = self.has(name.start, SUMS)
            && !(name.start + 1..name.end).any(|at| self.is_a_money_word(at))
            && (self.text(last).ends_with('s') || self.has_one_of(name, en::MEASURES));
        let is_a_unit =
            self.pieces[last].unit.is_some() && !self.is_a_money_word(last) && !self.has(last, Cue::RECURRING);
        is_a_total_of || is_a_unit || self.has(last, Cue::COUNT_FIELD | Cue::HEAD)
    }

    fn is_a_money_word(&self, at: usize) -> bool {
        (self.has(at, PRICES | EXTRAS | Cue::TAX | Cue::MONEY_FIELD) && !self.is_one_of(at, en::ANY_VALUE))
            || self.is_one_of(at, en::MONEY_FIELDS)
            || self.has_a_money_stem(at)
    }

    fn has_a_money_stem(&self, at: usize) -> bool {
        let word = self.text(at).to_ascii_lowercase();
        en::MONEY_STEMS.split(' ').any(|stem| word.contains(stem))
    }

    fn names_money(&self, name: &Span) -> bool {
        let is_a_rate = (name.len() == 1 && self.has(name.start, Cue::EACH | Cue::RECURRING))
            || (name.len() == 2 && self.has(name.start, Cue::PER) && self.pieces[name.start + 1].unit.is_some());
        (is_a_rate || name.clone().any(|at| self.is_a_money_word(at))) && !self.names_a_count(name)
    }

    /// A number in a list, or in an object such as `"price": {"net": 29}`, goes by the name above it too.
    fn is_money(&self, JsonField { line, name, above, .. }: &JsonField, known: &Objects) -> bool {
        let has_a_currency = self.lines_above(*line).take(1).any(|object| known.currencies.contains_key(&object));
        let is_in_money = self.names_money(above) && (name.is_empty() || self.any(above.clone(), PRICES));
        self.names_money(name)
            || (is_in_money && !self.names_a_count(name))
            || (has_a_currency && self.has_one_of(name, en::ANY_VALUE))
    }

    fn as_money(&self, JsonField { line, name, above, number }: &JsonField, known: &Objects) -> Option<Figure> {
        let (mut figure, objects) = (self.figure(*number)?, || self.lines_above(*line));
        let named = name.clone().filter(|at| self.is_one_of(*at, en::MONEY_FIELDS)).find_map(|at| self.currency_at(at));
        let beside = objects().find_map(|object| known.currencies.get(&object).copied());
        let currency = named.or(beside.map(|(currency, _)| currency));
        let is_a_providers = beside.is_some_and(|(_, is_stripes)| is_stripes) || self.has_one_of(above, en::MONEY);
        let is_minor = self.has_one_of(name, en::MINOR_UNITS)
            || name.clone().map(|at| self.text(at)).eq(en::UNIT_AMOUNT.split(' '))
            || (is_a_providers && self.has_one_of(name, en::AMOUNT) && !self.text(*number).contains('.'));
        let decimals = if is_minor { currency.map_or(2, |currency| CURRENT.decimals(currency)) } else { 0 };
        figure.amount = figure.amount.over(10_u64.pow(decimals).into())?;
        figure.unit = currency.map_or(figure.unit, Denomination::One);
        figure.per = objects().take(1).find_map(|object| known.periods.get(&object).copied());
        Some(figure)
    }

    fn add_cues(&mut self, at: usize, cues: Cue, holds: bool) {
        self.pieces[at].cues = self.pieces[at].cues | if holds { cues } else { Cue::NONE };
    }

    fn take_field(&mut self, line: usize, known: &Objects) -> Option<JsonField> {
        let field = self.field_at(line)?;
        let (name, number, own) = (field.name.clone(), field.number, self.figure(field.number)?);
        if own.amount == Amount::ZERO && self.any(name.clone(), EXTRAS) {
            name.for_each(|word| self.pieces[word].cues = Cue::FILLER);
            return None;
        }
        let (kind, mut figure) = if self.any(name.clone(), Cue::PERCENT_FIELD) {
            let amount = if own.amount < Amount::ONE { own.amount.times(100)? } else { own.amount };
            (PieceKind::Percent, Figure { amount, unit: Denomination::Percent, ..own })
        } else if self.is_money(&field, known) {
            (PieceKind::Money, self.as_money(&field, known)?)
        } else {
            return None;
        };
        // JSON's own numbers have a decimal point. No honest price needs an exponent.
        figure.with_comma = figure.with_comma.filter(|_| !self.text(number).contains('.'));
        figure.amount = if self.has_an_exponent(number) { Amount::BEYOND_ANY_CLAIM } else { figure.amount };
        (self.pieces[number].kind, self.pieces[number].figure) = (kind, Some(figure.into()));
        Some(field)
    }

    /// Gives a field's words the cues that they would have in a sentence.
    fn reword(&mut self, JsonField { line, name, number, .. }: JsonField, known: &Objects) {
        let is_beside_a_total = self.lines_above(line).any(|object| known.with_a_total.contains(&object));
        let is_a_plain_price = name.len() == 1 && self.is_one_of(name.start, en::PRICE);
        self.add_cues(number, Cue::EACH, self.has_one_of(&name, en::UNIT) || (is_a_plain_price && is_beside_a_total));
        let counted = self.lines_above(line).take(1).find_map(|object| known.counted.get(&object).copied());
        if let Some(figure) = self.pieces[number].figure.as_mut().filter(|_| is_a_plain_price && is_beside_a_total) {
            figure.per = figure.per.or(counted);
        }
        let is_of_a_line = name.len() > 1 && self.is_one_of(name.start, en::LINE);
        // A percentage of nothing in particular is taken off.
        let is_off = name.clone().all(|at| self.has(at, Cue::PERCENT_FIELD) || self.is_one_of(at, en::OFF));
        for word in name {
            // These words say what the number is, and so are no product's name.
            let is_no_name = [en::MONEY_FIELDS, en::UNIT, en::LINE].iter().any(|words| self.is_one_of(word, words));
            self.add_cues(
                word,
                Cue::FILLER,
                is_no_name || self.has(word, Cue::PERCENT_FIELD) || self.has_a_money_stem(word),
            );
            self.add_cues(word, Cue::DISCOUNT, is_off && !self.has(word, Cue::TAX));
            if is_of_a_line {
                self.pieces[word].cues = self.pieces[word].cues.without(SUMS);
            }
        }
    }

    /// Returns the last word of the name of this number's field, such as the `nights` of `"nights": 3`.
    pub fn field_noun(&self, number: usize) -> Option<usize> {
        (self.is_json() && number > 1 && self.is_sign(number - 1, ":") && !self.runs_on(number + 1)).then(|| number - 2)
    }

    /// Returns the name of this number's field, if the name does not say what the field holds.
    /// Only the words around such a field can explain it.
    pub fn unexplained_field(&self, number: usize) -> Option<Span> {
        let field = self.is_json().then(|| self.field_at(self.block_at(number).line)).flatten()?;
        let is_a_count = self.names_a_count(&field.name) && !self.has_one_of(&field.name, en::ANY_VALUE);
        (field.number == number && !is_a_count && !self.any(field.above, Cue::COUNT_FIELD)).then_some(field.name)
    }

    pub fn take_fields_as_figures(&mut self) {
        if !self.is_json() {
            return;
        }
        let known = self.objects();
        let taken: Vec<JsonField> =
            (0..self.layout.lines.len()).filter_map(|line| self.take_field(line, &known)).collect();
        if !taken.is_empty() {
            self.apply_rules();
            taken.into_iter().for_each(|field| self.reword(field, &known));
            self.note_periods();
        }
        for at in 0..self.len() {
            self.add_cues(at, Cue::FILLER, self.is_sign(at + 1, ":") && self.is_one_of(at, en::ANY_VALUE));
        }
    }
}
