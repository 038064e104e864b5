//! Puts a marker such as `⟦r2 GBP⟧` in place of each amount in a text, and keeps what it stands for.

use std::ops::Range;

use serde_json::Value;

use crate::reading::document::{Document, PieceKind};
use crate::reading::lang::cues::Cue;
use crate::reading::order::records::{FieldKind, Records, SUMS};
use crate::records::formula::Formula;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;

const BRACKETS: [char; 2] = ['⟦', '⟧'];

/// The source of a text, which decides what its amounts can back.
#[derive(Clone, Copy)]
pub enum AmountsOf<'a> {
    /// The amounts are an earlier reply's or a tool's, and back nothing.
    Nobody,
    Buyer,
    Record,
    Claim(&'a ClaimKey, u64),
}

/// The amounts that a model may point to, each under its id.
#[derive(Clone, Default)]
pub struct Masks(Vec<(String, Formula)>);

pub fn marker(id: &str, unit: Denomination) -> String {
    let unit = if unit == Denomination::Bare { String::new() } else { format!(" {unit}") };
    format!("{}{id}{unit}{}", BRACKETS[0], BRACKETS[1])
}

/// Puts each marker in place of its bytes. The text's own `⟦` and `⟧` become `|`, so that none can pass for a marker.
pub fn replaced(text: &str, markers: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut masked, mut from) = (String::with_capacity(text.len()), 0);
    for (bytes, marker) in markers {
        masked += &text[from..bytes.start.max(from)].replace(BRACKETS, "|");
        masked += &marker;
        from = bytes.end.max(from);
    }
    masked + &text[from..].replace(BRACKETS, "|")
}

/// A number with no sign is masked too where it has two decimals, follows a word such as `price`, or is for a period.
pub fn is_an_amount(text: &Document, at: usize) -> bool {
    let has_cents = || text.text(at).rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2);
    let is_counted = || {
        text.runs_on(at + 1)
            && (text.pieces[at + 1].unit.is_some()
                || text.has(at + 1, Cue::HEAD | Cue::TIMES | Cue::EXTRA)
                || text.is_telling(at + 1))
    };
    let label = || {
        text.before(at, 4)
            .rfind(|at| !text.is_sign(*at, ":=\"") && !text.has(*at, Cue::COPULA) || text.has(*at, Cue::PRICE))
    };
    let is_named = || {
        label().is_some_and(|label| text.has(label, Cue::PRICE | Cue::TOTAL | Cue::MONEY_FIELD | Cue::PERCENT_FIELD))
    };
    match text.pieces[at].kind {
        PieceKind::Money | PieceKind::Percent => true,
        PieceKind::Number
            if text.pieces[at].is_in_words || text.has(at + 1, Cue::HALF_OF_DAY) || text.date_at(at).is_some() =>
        {
            false
        }
        PieceKind::Number => text.rate_of(at).time.is_some() || ((has_cents() || is_named()) && !is_counted()),
        _ => false,
    }
}

/// `hours` and `months_remaining` are measures, and `per_month` and `daily_rate` are not.
fn is_a_measure(field: &str) -> bool {
    let name = Document::of_label(&field.replace('_', " "));
    let is_plural = |at: usize| name.pieces[at].unit.is_some() && name.text(at).ends_with('s');
    (0..name.len()).any(is_plural) && !name.any(0..name.len(), SUMS | Cue::RECURRING)
}

impl Masks {
    pub fn get(&self, id: &str) -> Option<&Formula> {
        self.0.iter().find(|(own, _)| own == id).map(|(_, formula)| formula)
    }

    fn hide(&mut self, amount: Amount, unit: Denomination, source: AmountsOf) -> String {
        let (letter, formula) = match source {
            AmountsOf::Nobody => return marker("?", unit),
            AmountsOf::Buyer => ('b', Formula::Buyers(amount)),
            AmountsOf::Record => ('r', Formula::Record(amount)),
            AmountsOf::Claim(key, version) => ('t', Formula::InText { key: key.clone(), version, amount }),
        };
        let id = format!("{letter}{}", self.0.len() + 1);
        let marker = marker(&id, unit);
        self.0.push((id, formula));
        marker
    }

    /// Masks the amounts in prose. `read` is `text` as the reader has parsed it.
    pub fn prose(&mut self, text: &str, read: &Document, source: AmountsOf) -> String {
        let amounts = (0..read.len()).filter(|at| is_an_amount(read, *at));
        let figures = amounts.filter_map(|at| Some((read.original(&(at..at + 1)), read.figure(at)?)));
        let mut hide = |figure: Figure| self.hide(CURRENT.likely_amount(&figure), figure.unit, source);
        replaced(text, figures.map(|(bytes, figure)| (bytes, hide(figure))))
    }

    pub fn label(&mut self, text: &str, source: AmountsOf) -> String {
        self.prose(text, &Document::of_label(text), source)
    }

    /// Masks the amounts in a record or a tool's result.
    /// In JSON, a field's name may be all that makes its number money.
    pub fn data(&mut self, text: &str, source: AmountsOf) -> String {
        match serde_json::from_str::<Value>(text) {
            Ok(mut value) if value.is_object() || value.is_array() => {
                let mut records = Records::default();
                records.add(text, 0);
                let hidden = records.fields.iter().filter(|field| field.kind != FieldKind::Count);
                self.json(&mut value, false, &hidden.map(|field| field.amount).collect(), source);
                value.to_string()
            }
            _ => self.label(text, source),
        }
    }

    /// `is_listed` says that the value is an item of a list, where a number has no name to show that it is no price.
    fn json(&mut self, value: &mut Value, is_listed: bool, money: &foldhash::HashSet<Amount>, source: AmountsOf) {
        let number = match value {
            Value::Array(values) => return values.iter_mut().for_each(|value| self.json(value, true, money, source)),
            Value::Object(object) => {
                let fields = object.iter_mut().filter(|(name, value)| !(value.is_number() && is_a_measure(name)));
                return fields.for_each(|(_, value)| self.json(value, false, money, source));
            }
            Value::Number(number) if number.is_f64() => number.as_f64().map(|float| format!("{float:.8}")),
            Value::Number(number) => Some(number.to_string()),
            Value::String(text) => Some(text.clone()),
            Value::Null | Value::Bool(_) => return,
        };
        let written = number.and_then(|number| number.trim_start_matches('-').parse::<Amount>().ok());
        // A whole number may count the minor units of the field's amount.
        let as_money = |written: Amount| {
            let amounts = [1_u64, 100, 1000].into_iter().filter_map(|minor| written.over(minor.into()));
            amounts.map(Amount::without_trailing_zeros).find(|amount| money.contains(amount))
        };
        *value = match (written.and_then(as_money), &*value) {
            (Some(amount), _) => self.hide(amount, Denomination::Bare, source).into(),
            (None, Value::String(text)) => self.label(text, source).into(),
            (None, Value::Number(number)) if number.is_f64() || is_listed => marker("?", Denomination::Bare).into(),
            (None, _) => return,
        };
    }
}
