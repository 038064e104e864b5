//! Finds the fields of a record that is prose or a table.

use super::{FieldKind, RecordField, Records, words};
use crate::reading::document::{Document, PieceKind};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::reading::link::index::{NamePart, NameWord};
use crate::reading::link::spelling;
use crate::rules::CURRENT;

impl Records {
    /// Adds a field for each figure, named by the words since the figure before and by the few that follow it.
    pub(super) fn add_text(&mut self, text: &Document) {
        let all = spelling::of(text);
        let spelt = |span: std::ops::Range<usize>, zone| {
            span.flat_map(|at| all[at].words().map(move |word| (at, word))).map(move |(at, word)| NameWord {
                zone,
                is_core: text.is_distinctive(at),
                ..NameWord::spare(word)
            })
        };
        let (first, mut from) = (self.fields.len(), 0);
        for at in (0..text.len())
            .filter(|at| matches!(text.pieces[*at].kind, PieceKind::Money | PieceKind::Percent) || text.has_cents(*at))
        {
            let line = &text.layout.lines[text.block_at(at).line].span;
            let lead = from.max(line.start).max(at.saturating_sub(12))..at;
            let trail = text
                .after(at, 4)
                .take_while(|at| text.is_kind(*at, PieceKind::Word) && !text.has(*at, Cue::BREAK))
                .last()
                .map_or(at..at, |last| at + 1..last + 1);
            let cues = text.cues(lead.clone()) | text.cues(trail.clone());
            let is_a_sum = cues.has(Cue::TOTAL | Cue::SUBTOTAL | Cue::MONEY_FIELD | Cue::TAX | Cue::PAID);
            let kind = if text.is_kind(at, PieceKind::Percent) {
                FieldKind::Percent
            } else if is_a_sum {
                FieldKind::Sum
            } else {
                FieldKind::Line
            };
            let words = spelt(lead, NamePart::Lead)
                .chain(spelt(trail, NamePart::Lead))
                .chain(spelt(0..text.len().min(6), NamePart::Spare))
                .collect();
            self.fields.extend(text.figure(at).map(|figure| RecordField {
                amount: CURRENT.likely_amount(&figure),
                kind,
                words,
                cues,
                is_an_entry: false,
                turn: self.turn,
            }));
            from = at + 1;
        }
        let own = &self.fields[first..];
        if !own.is_empty() && !own.iter().any(|field| field.cues.has(Cue::TOTAL)) {
            let (name, heading) = (Document::of_label(en::ORDER_TOTAL), spelt(0..text.len().min(6), NamePart::Spare));
            self.add_sum_of_lines(first, || words(&name, NamePart::Lead).chain(heading).collect());
        }
    }
}
