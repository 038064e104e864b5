//! Finds the fields of the buyer's records that some words name.

use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::Span;
use crate::reading::formula::Reader;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{NamePart, NameWord};
use crate::reading::link::narrowing::{SaidWords, narrow, prefer};
use crate::reading::order::choice::Choice;
use crate::reading::order::heard::Precedence;
use crate::reading::order::records::{FieldKind, RecordField};
use crate::reading::order::things::Thing;
use crate::reading::order::things::siblings;
use crate::records::formula::Formula;

impl RecordField {
    pub(super) fn key(&self) -> impl Iterator<Item = &NameWord> {
        self.words.iter().filter(|name| name.zone == NamePart::Lead)
    }

    /// Counts the words of the field's own name that the evidence has. `price` and `amount` name nothing.
    fn key_words_in(&self, evidence: &SaidWords) -> usize {
        self.key().filter(|name| evidence.contains(&name.word) && !name.is_generic).count()
    }

    /// Returns whether the evidence names the thing that the field belongs to.
    pub(super) fn is_of(&self, evidence: &SaidWords) -> bool {
        self.words.iter().any(|name| name.zone >= NamePart::Head && name.is_core && evidence.contains(&name.word))
    }

    pub(super) fn is_money(&self) -> bool {
        !matches!(self.kind, FieldKind::Percent | FieldKind::Count)
    }

    /// Returns whether the field is what its object costs, and not its deposit or its tax.
    fn is_a_price(&self) -> bool {
        self.kind == FieldKind::Line || self.cues.has(Cue::PRICE | Cue::TOTAL)
    }
}

impl<'n> Reader<'_, 'n> {
    pub fn fields(&self) -> impl Iterator<Item = &RecordField> {
        self.past.records.fields.iter().take_while(|_| self.linked.budget.spend(8))
    }

    /// Chooses among like fields by the words that say whose they are, and last by which record is the latest.
    pub fn one_of(&self, mut fields: Vec<&RecordField>, phrase: &Span, clause: &Clause) -> Option<Formula> {
        self.narrow_by(&mut fields, [phrase.clone()]);
        self.narrow_by(&mut fields, clause.own());
        self.narrow_by_surroundings(&mut fields, clause);
        self.past.heard.narrow(&mut fields, Precedence::Latest, &self.linked.budget);
        let latest = fields.iter().map(|field| field.turn).max()?;
        prefer(&mut fields, |field| field.turn == latest);
        prefer(&mut fields, |field| field.kind != FieldKind::SumOfLines);
        let mut amounts: Vec<_> = fields.iter().take(limits::TIES).map(|field| field.amount).collect();
        amounts.sort_unstable();
        Some(Formula::agreed(amounts.into_iter().map(Formula::Record).collect()))
    }

    /// Returns what the buyer's record gives as the price of a thing, if the words speak of what the buyer has.
    pub fn recorded_line(&self, thing: &Thing, named: &Choice, clause: &Clause) -> Option<Formula> {
        (!self.past.records.fields.is_empty()
            && clause.rate.size.is_none()
            && self.is_own(clause)
            && !self.answers_what_it_would_cost(clause))
        .then_some(())?;
        let name = self.linked.evidence([thing.span.clone()]);
        let is_its_price = |field: &&RecordField| {
            field.is_money()
                && field.kind != FieldKind::SumOfLines
                && field.is_of(&name)
                && (field.is_a_price() || field.key_words_in(&name) > 0)
        };
        let mut lines: Vec<&RecordField> = self.fields().filter(is_its_price).collect();
        narrow(&mut lines, |word| name.contains(&word), &self.linked.budget);
        // The record of one variant does not give the price of another.
        let others = siblings(&named.claims, self.linked.names);
        let mut described = others.clone();
        self.narrow_by(&mut described, clause.own());
        if !clause.has(self.linked, Cue::OWN) {
            self.narrow_by(
                &mut described,
                clause.around.iter().take(1).filter(|span| span.contains(&clause.at)).cloned(),
            );
        }
        if let [claim] = described[..] {
            lines.retain(|field| {
                field.is_for(claim) || !others.iter().take(limits::TIES).any(|other| field.is_for(other))
            });
        }
        prefer(&mut lines, |field| field.kind == FieldKind::Line);
        prefer(&mut lines, |field| {
            field.cues.has(Cue::PER) == (clause.rate.end > clause.at + 1 || self.is_a_rate(clause))
        });
        self.one_of(lines, &thing.phrase, clause)
    }

    pub fn recorded_percentage(&self, clause: &Clause) -> Option<Formula> {
        let evidence = self.linked.evidence(clause.own());
        let fields =
            self.fields().filter(|field| field.kind == FieldKind::Percent && field.key_words_in(&evidence) > 0);
        self.one_of(fields.collect(), &(0..0), clause).filter(|_| self.is_own(clause))
    }

    /// Finds a recorded count that the words after the number name in full: `3 classes left`.
    pub fn recorded_count(&self, span: &Span, clause: &Clause) -> Option<Formula> {
        let evidence = self.linked.evidence([span.start..self.linked.text.after(span.end - 1, 2).end]);
        let fields = self.fields().filter(|field| {
            field.kind == FieldKind::Count
                && field.key().count() > 1
                && field.key().all(|name| evidence.contains(&name.word))
        });
        self.one_of(fields.collect(), &(0..0), clause)
    }

    /// Returns the fields that a figure's own words name best. A field's own name counts for more than its object's.
    pub(super) fn named_fields(&self, clause: &Clause, given: Given) -> Vec<&RecordField> {
        let text = &self.linked.text;
        let is_wanted = |field: &&RecordField| match given {
            Given::Difference => field.is_money() && field.cues.has(Cue::DIFFERENCE),
            _ => field.is_money(),
        };
        let beside =
            text.before(clause.at, 4).start.max(clause.near.start)..text.after(clause.at, 4).end.min(clause.trail.end);
        // In `£12 including tax` the word `tax` names no field.
        let is_a_name = |at: &usize| !text.has(*at, Cue::TAX_BASIS);
        let words =
            |spans: Vec<Span>| self.linked.evidence(spans.into_iter().flatten().filter(is_a_name).map(|at| at..at + 1));
        let layers = [vec![beside], clause.own()].map(words);
        let named = |evidence: &SaidWords| {
            let mut fields: Vec<&RecordField> = self
                .fields()
                .filter(is_wanted)
                .filter(|field| field.key_words_in(evidence) > 0 || (field.is_of(evidence) && field.is_a_price()))
                .collect();
            prefer(&mut fields, |field| {
                field.is_of(evidence) && (field.kind == FieldKind::Line || field.key_words_in(evidence) > 0)
            });

            let most = fields.iter().map(|field| field.key_words_in(evidence)).max();
            fields.retain(|field| Some(field.key_words_in(evidence)) == most);
            // `paid` names `paid` better than it names `deposit_paid`.
            let fewest = fields.iter().map(|field| field.key().count()).min();
            prefer(&mut fields, |field| most > Some(0) && Some(field.key().count()) == fewest);
            fields
        };
        let [near, further] = layers.each_ref().map(named);
        let is_only_implied = near.iter().all(|field| field.kind == FieldKind::SumOfLines);
        let lines = self.fields().filter(|field| field.kind == FieldKind::Line && field.is_of(&layers[1]));
        let lines: Vec<&RecordField> =
            lines.filter(|_| given == Given::Price && !near.is_empty() && is_only_implied).collect();
        let mut fields = [lines, near, further].into_iter().find(|fields| !fields.is_empty()).unwrap_or_default();
        if given.is_a_total() && !fields.iter().any(|field| field.cues.has(Cue::TOTAL | Cue::SUBTOTAL)) {
            fields.retain(|field| field.kind != FieldKind::Line);
        }
        fields
    }

    /// Returns the sum of things such as `the mug and the tray`, where each is one line of a record.
    pub(super) fn lines_named_together(&self, clause: &Clause) -> Option<Formula> {
        let (linked, text) = (self.linked, &self.linked.text);
        let words: Vec<usize> = (clause.near.start..clause.trail.end).collect();
        let line_named = |part: &[usize]| {
            let evidence = linked.evidence(part.iter().map(|at| *at..at + 1));
            let lines = self.fields().filter(|field| field.kind == FieldKind::Line && field.is_of(&evidence));
            self.one_of(lines.collect(), &(*part.first()?..part.last()? + 1), clause)
        };
        let parts = words.split(|at| linked.has(*at, Cue::AND) || text.is_sign(*at, ","));
        let mut lines: Vec<Formula> = parts.take(limits::TIES).map(line_named).collect::<Option<_>>()?;
        lines.dedup();
        (lines.len() > 1 && !clause.rate.is_each).then(|| Formula::sum(lines))
    }
}
