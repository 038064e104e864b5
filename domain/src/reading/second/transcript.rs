//! The conversation as a model may see it, and what a model's answer may draw on from it.

use std::sync::Arc;

use foldhash::HashSet;
use serde::Serialize;

use super::masking::{AmountsOf, Masks, is_an_amount};
use crate::limits;
use crate::reading::document::{Document, PieceKind};
use crate::reading::extract::counts::Counts;
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::index::IndexedClaim;
use crate::request::{Speaker, Turn};
use crate::types::amount::Amount;
use crate::types::measure::Unit;

#[derive(Clone, Serialize)]
pub struct MaskedTurn {
    role: Speaker,
    text: Arc<str>,
}

/// The numbers and units that a text has in plain sight. A formula may use no others.
#[derive(Clone, Default)]
pub struct StatedNumbers {
    pub numbers: HashSet<Amount>,
    pub units: HashSet<Unit>,
    /// These are the stated numbers that stand in a record.
    pub recorded: HashSet<Amount>,
}

impl StatedNumbers {
    pub fn add(&mut self, text: &Document) {
        let numbers = (0..text.len()).filter(|at| !is_an_amount(text, *at)).filter_map(|at| text.number(at));
        self.numbers.extend(numbers);
        self.units.extend(text.pieces.iter().filter_map(|piece| piece.unit));
    }

    fn add_a_record(&mut self, text: &Document) {
        self.add(text);
        let is_plain = |at: &usize| {
            text.date_at(*at).is_none()
                && !(text.touches_previous(*at) && text.is_kind(at.saturating_sub(1), PieceKind::Word))
        };
        self.recorded.extend((0..text.len()).filter(is_plain).filter_map(|at| text.number(at)));
    }

    /// A tool may say how long a job takes or how far it is, and never how many are bought.
    fn add_measures(&mut self, text: &Document) {
        let is_a_measure =
            |at: &usize| (text.before(*at, 3).start..text.after(*at, 1).end).any(|at| text.pieces[at].unit.is_some());
        self.numbers.extend((0..text.len()).filter(is_a_measure).filter_map(|at| text.number(at)));
        self.units.extend(text.pieces.iter().filter_map(|piece| piece.unit));
    }

    /// `9 to 5` states eight hours, and `the 3rd to the 6th` three nights or four days.
    fn add_ranges(&mut self, text: &Document) {
        const REACH: usize = 6;
        let small = |at: usize| text.number(at)?.count().filter(|number| *number <= 31 && !is_an_amount(text, at));
        for (start, from) in (0..text.len()).filter_map(|at| Some((at, small(at)?))) {
            let Some((end, to)) = text.after(start, REACH).find_map(|at| Some((at, small(at)?))) else { continue };
            if (start..end).any(|at| text.has(at, Cue::DEADLINE) || text.is_sign(at, "-–")) {
                let length = if to > from { to - from } else { (to + 12).saturating_sub(from) };
                self.numbers.extend([length, length + 1].map(Amount::from));
            }
        }
    }

    /// Adds a text's numbers and ranges, and also its counts, which include the likes of `both` and `half an hour`.
    pub fn add_with_counts(&mut self, linked: &Linked) {
        self.add(&linked.text);
        self.add_ranges(&linked.text);
        self.numbers.extend(Counts::of(linked).all().iter().map(|count| count.amount));
    }
}

#[derive(Default)]
pub struct MaskedTranscript<'n> {
    pub turns: Vec<MaskedTurn>,
    pub masks: Masks,
    pub stated: StatedNumbers,
    /// The turns name these claims, the latest last.
    pub named: Vec<&'n IndexedClaim>,
    bytes: usize,
}

impl<'n> MaskedTranscript<'n> {
    /// A long conversation is not cut short, since a model that saw only some turns could miss a part of the order.
    pub fn is_too_long(&self) -> bool {
        self.bytes > limits::READER_CONVERSATION_BYTES
    }

    /// `linked` is the turn as the built-in reader has read it. It is `None` for a record, which is not linked.
    pub fn add(&mut self, Turn { role, text }: &Turn, linked: Option<&Linked<'n>>) {
        self.bytes += if *role == Speaker::Tool { text.len().min(limits::READER_TOOL_BYTES) } else { text.len() };
        if self.is_too_long() {
            return;
        }
        let masked = match (role, linked) {
            (Speaker::Buyer, Some(linked)) => self.masks.prose(text, &linked.text, AmountsOf::Buyer),
            (Speaker::Agent, Some(linked)) => self.masks.prose(text, &linked.text, AmountsOf::Nobody),
            (Speaker::Tool, _) => {
                // A tool's result backs nothing, so its start is enough.
                let mut masked = self.masks.data(text, AmountsOf::Nobody);
                masked.truncate(masked.floor_char_boundary(limits::READER_TOOL_BYTES));
                masked
            }
            _ => self.masks.data(text, AmountsOf::Record),
        };
        match (role, linked) {
            (Speaker::Tool, _) => self.stated.add_measures(&Document::of_label(&masked.replace('_', " "))),
            (_, Some(linked)) => self.stated.add_with_counts(linked),
            (_, None) => self.stated.add_a_record(&Document::of_label(&masked)),
        }
        let names = linked.into_iter().flat_map(|linked| linked.names_in(0..linked.text.len()));
        let named = names.flat_map(|name| name.best.iter().copied().take(limits::READER_CLAIMS));
        self.named.extend(named.take(limits::READER_CLAIMS * 4));
        self.turns.push(MaskedTurn { role: *role, text: masked.into() });
    }
}
