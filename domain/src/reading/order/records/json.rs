//! Finds the fields of a record that is JSON.

use super::{FieldKind, RecordField, Records, SUMS, words};
use crate::reading::document::{Document, PieceKind};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::reading::link::index::{NamePart, NameWord};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use serde_json::{Map, Value};

/// A text in a record that is longer than this is a note, and not a name.
const NAME_BYTES: usize = 120;

/// A field is known by at most this many words, the nearest first.
const FIELD_WORDS: usize = 96;

/// The context that an object of a record passes down to all that is in it.
#[derive(Clone, Default)]
struct Above {
    words: Vec<NameWord>,
    /// The object stands under this name, which says what a `price` in the object is of.
    name: Vec<NameWord>,
    /// If the object's amounts are in minor units, this is their currency.
    minor_units_of: Option<Currency>,
}

/// Splits a field's or a tool's name into words, at underscores and capitals.
pub fn label(text: &str) -> Document {
    let mut spaced = String::with_capacity(text.len());
    for (before, c) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        spaced.extend((before.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.push(if c == '_' { ' ' } else { c });
    }
    Document::of_label(&spaced)
}

fn amount_in(value: &Value) -> Option<(Amount, bool)> {
    match value {
        Value::Number(number) => {
            // A program that has subtracted two floating-point prices writes 17.98999999999998.
            let amount =
                number.as_f64().filter(|_| number.is_f64()).map_or(number.to_string(), |float| format!("{float:.8}"));
            Some((amount.trim_start_matches('-').parse::<Amount>().ok()?.without_trailing_zeros(), number.is_f64()))
        }
        Value::String(text)
            if text.len() <= 24
                && text.ends_with(|c: char| !c.is_lowercase())
                && text.contains(['.', ',', '£', '$', '€', ' ']) =>
        {
            let text = Document::of_label(text.trim_start_matches('-'));
            let figure = text.figure(0).filter(|_| text.len() == 1 && !text.is_kind(0, PieceKind::Percent))?;
            Some((CURRENT.likely_amount(&figure), true))
        }
        Value::String(text) => Some((text.parse().ok()?, false)),
        _ => None,
    }
}

fn currency_in(object: &Map<String, Value>) -> Option<Currency> {
    Currency::from_code(&object.get("currency")?.as_str()?.to_uppercase())
}

/// One name and value of a JSON object.
struct Member<'a> {
    name: Document,
    value: &'a Value,
    cues: Cue,
    /// If a whole number in the value counts minor units, its currency has this many decimals.
    decimals: Option<u32>,
}

impl<'a> Member<'a> {
    fn of(key: &str, value: &'a Value, minor_units_of: Option<Currency>) -> Self {
        // Square gives `{"amount": 4350, "currency": "USD"}` under a name that ends in `_money`.
        let square = key.strip_suffix("_money").zip(value.get("amount")).filter(|_| value.get("currency").is_some());
        let in_cents = key.strip_suffix("_cents");
        let name = label(square.map(|(name, _)| name).or(in_cents).unwrap_or(key));
        let is_a_price = square.is_some() || (name.len() == 1 && Currency::from_code(&key.to_uppercase()).is_some());
        let cues = name.cues(0..name.len()) | if is_a_price { Cue::PRICE } else { Cue::NONE };
        let currency = square.and_then(|_| currency_in(value.as_object()?)).or(minor_units_of);
        let decimals = currency.map(|currency| CURRENT.decimals(currency)).or(in_cents.map(|_| 2));
        Self { name, value: square.map_or(value, |(_, amount)| amount), cues, decimals }
    }

    /// Returns `None` for a number that is not money, a percentage or a named count, such as an id.
    fn kind(&self, amount: Amount, looks_like_money: bool, is_in_a_line: bool) -> Option<FieldKind> {
        const MONEY: Cue = SUMS.or(Cue::MONEY_FIELD).or(Cue::TAX);
        let is_money = (looks_like_money || self.cues.has(MONEY)) && !self.cues.has(Cue::COUNT_FIELD);
        if self.cues.has(Cue::PERCENT_FIELD) {
            Some(FieldKind::Percent)
        } else if is_money {
            Some(if is_in_a_line && self.cues.has(Cue::PRICE) { FieldKind::Line } else { FieldKind::Sum })
        } else {
            (self.name.len() > 1 && amount.is_whole()).then_some(FieldKind::Count)
        }
    }
}

impl Records {
    pub(super) fn add_json(&mut self, value: &Value) {
        self.add_value(value, &Above::default(), false);
    }

    fn add_value(&mut self, value: &Value, above: &Above, is_listed: bool) {
        match value {
            Value::Object(object) => self.add_object(object, above, is_listed),
            Value::Array(values) => values.iter().for_each(|value| self.add_value(value, above, true)),
            _ => {}
        }
    }

    /// Returns the words of an object's texts, and those of any object in it that holds only texts, such as its
    /// options.
    fn describe(object: &Map<String, Value>, is_nested: bool) -> Vec<NameWord> {
        let mut all = Vec::new();
        for (key, value) in object {
            match value {
                Value::String(text) if text.len() <= NAME_BYTES && is_nested => {
                    all.extend(words(&label(&format!("{key}: {text}")), NamePart::Head))
                }
                Value::String(text) if text.len() <= NAME_BYTES => all.extend(words(&label(text), NamePart::Head)),
                Value::Number(number) if number.is_u64() && number.to_string().len() > 4 => {
                    all.extend(words(&label(&number.to_string()), NamePart::Head))
                }
                Value::Object(inner)
                    if !is_nested && inner.values().all(Value::is_string) && !label(key).has(0, Cue::ADDRESS) =>
                {
                    all.extend(Self::describe(inner, true))
                }
                _ => {}
            }
        }
        all.truncate(FIELD_WORDS / 2);
        all
    }

    fn add_object(&mut self, object: &Map<String, Value>, above: &Above, is_listed: bool) {
        let mut own = Self::describe(object, false);
        own.extend(above.name.iter().filter(|_| !is_listed));
        // Stripe gives each of its objects an `object` field, and gives every amount in minor units.
        let is_stripes = object.get("object").is_some_and(Value::is_string);
        let minor_units_of = currency_in(object).filter(|_| is_stripes).or(above.minor_units_of);
        let is_a_refund = own.iter().any(|word| word.word == en::refund());
        let is_an_entry = is_listed && (is_a_refund || own.iter().any(|word| word.word == en::payment()));
        let around = |name: &Document| {
            let spares = above.words.iter().copied();
            words(name, NamePart::Lead).chain(own.iter().copied()).chain(spares).take(FIELD_WORDS).collect::<Vec<_>>()
        };
        let (first, mut has_a_total) = (self.fields.len(), false);
        for (key, value) in object {
            let member = Member::of(key, value, minor_units_of);
            let Some((amount, looks_like_money)) = amount_in(member.value) else {
                let name = words(&member.name, NamePart::Head).collect();
                let words =
                    around(&member.name).into_iter().map(|word| NameWord { zone: NamePart::Spare, ..word }).collect();
                self.add_value(value, &Above { words, name, minor_units_of }, false);
                continue;
            };
            let Some(kind) = member.kind(amount, looks_like_money, is_listed && !is_an_entry) else { continue };
            let is_scaled = amount.is_whole() && !matches!(kind, FieldKind::Percent | FieldKind::Count);
            let scale = member.decimals.filter(|_| is_scaled).map_or(1, |decimals| 10_u64.pow(decimals));
            let cues = if is_an_entry && is_a_refund { member.cues | Cue::REFUND } else { member.cues };
            has_a_total |= cues.has(Cue::TOTAL) && kind == FieldKind::Sum;
            let field =
                |amount| RecordField { amount, kind, words: around(&member.name), cues, is_an_entry, turn: self.turn };
            self.fields.extend(amount.over(scale.into()).map(field));
        }
        if !has_a_total
            && object.values().any(Value::is_array)
            && self.fields[first..].iter().any(|field| field.kind == FieldKind::Line)
        {
            self.add_sum_of_lines(first, || around(&label(en::ORDER_TOTAL)));
        }
    }
}
