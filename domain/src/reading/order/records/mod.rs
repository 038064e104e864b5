//! The sums of money in the buyer's own orders, bills and accounts, each with the words that name it.

mod json;
mod prose;

use serde_json::Value;

use crate::reading::document::Document;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{NamePart, NameWord, name_words};
use crate::reading::link::narrowing::Named;
use crate::types::amount::Amount;
pub use json::label;

/// These cues name the sums that an order or a bill has.
pub const SUMS: Cue = Cue::TOTAL.or(Cue::SUBTOTAL).or(Cue::PAID).or(Cue::DEPOSIT).or(Cue::REFUND).or(Cue::PRICE);

#[derive(Debug)]
pub struct RecordField {
    pub amount: Amount,
    pub kind: FieldKind,
    /// A word's zone is `Lead` in the field's own name, `Head` in what its object says, and `Spare` above that.
    pub words: Vec<NameWord>,
    /// These are the cues of the field's own name.
    pub cues: Cue,
    /// The field is in a list of payments and refunds.
    pub is_an_entry: bool,
    /// The field's record is this turn of the conversation.
    pub turn: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldKind {
    /// The field is the price of one of the things in an order.
    Line,
    /// The field is the sum of the lines of an order that gives no total itself.
    SumOfLines,
    Sum,
    Percent,
    /// The field is not money, and its name has several words: `classes_left`.
    Count,
}

impl Named for &RecordField {
    fn words(&self) -> &[NameWord] {
        &self.words
    }
}

#[derive(Default)]
pub struct Records {
    pub fields: Vec<RecordField>,
    /// The records in these turns list more than one payment or refund.
    pub amended: Vec<usize>,
    turn: usize,
}

fn words(text: &Document, zone: NamePart) -> impl Iterator<Item = NameWord> + use<> {
    // Every word is marked as weak, so that a field is never ruled out for a word that was left unsaid.
    name_words(text, 0).into_iter().map(move |name| NameWord {
        zone: if name.zone == NamePart::Spare { NamePart::Spare } else { zone },
        is_weak: true,
        is_core: !name.is_weak,
        ..name
    })
}

impl Records {
    pub fn add(&mut self, text: &str, turn: usize) {
        let first = self.fields.len();
        self.turn = turn;
        match serde_json::from_str::<Value>(text) {
            Ok(value) if value.is_object() || value.is_array() => self.add_json(&value),
            _ => self.add_text(&Document::of_label(text)),
        }
        self.amended
            .extend((self.fields[first..].iter().filter(|field| field.is_an_entry).count() > 1).then_some(turn));
    }

    /// Adds a total for an order that gives none itself. The order's lines are among the fields from `first` on.
    fn add_sum_of_lines(&mut self, first: usize, words: impl FnOnce() -> Vec<NameWord>) {
        let mut lines = self.fields[first..].iter().filter(|field| field.kind == FieldKind::Line);
        let sum = lines.try_fold(Amount::ZERO, |sum, line| sum.plus(line.amount));
        let (kind, cues, turn) = (FieldKind::SumOfLines, Cue::TOTAL, self.turn);
        self.fields.extend(sum.map(|amount| RecordField {
            amount,
            kind,
            words: words(),
            cues,
            is_an_entry: false,
            turn,
        }));
    }
}
