//! Reads a figure that is about the buyer's own order, bill or balance, as the field of a record that it names.

mod exchanges;
mod fields;

use super::{Reader, item_of};
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::Span;
use crate::reading::figure_mention::FigureMention;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::lang::cues::Cue;
use crate::reading::order::choice::{Basket, Choice};
use crate::reading::order::records::{FieldKind, RecordField, SUMS};
use crate::reading::order::things::things_in;
use crate::records::reading::Role;

impl<'n> Reader<'_, 'n> {
    /// Returns whether the figure is about what the buyer has, and not what they could have. The nearest cue decides.
    pub fn is_own(&self, clause: &Clause) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        if self.is_still_to_be_bought(clause) || self.is_of_a_new_order(clause) {
            return false;
        }
        let line = &text.layout.lines[clause.line].span;
        let own = [clause.near.clone(), clause.trail.clone()].into_iter().chain(clause.labels.iter().rev().cloned());
        let before = clause.sentence.start.checked_sub(1).map(|last| text.sentence(last));
        let before = before.filter(|before| before.start >= line.start || clause.around.is_empty());
        let verdict = |span: Span| {
            let cued = span.rev().take(100).find(|at| linked.has(*at, Cue::OWN | Cue::OFFERED))?;
            // In `your new laptop` the nearer word decides.
            Some(!linked.any(cued..cued + 2, Cue::OFFERED))
        };
        let offers = |span: Span| {
            if linked.any(span.clone(), Cue::OFFERED)
                && !text.is_json()
                && !span.contains(&clause.at)
                && span.end < clause.near.start
            {
                Some(false)
            } else {
                verdict(span)
            }
        };
        let mut further = clause.around.iter().cloned().chain(before);
        own.chain([clause.sentence.start..clause.at])
            .find_map(verdict)
            .or_else(|| further.find_map(offers))
            .unwrap_or(false)
    }

    /// Returns whether the thing is only offered.
    /// In `I can book your piano move for £120`, nothing but `your` suggests that the buyer has it.
    fn is_still_to_be_bought(&self, clause: &Clause) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        let words = text.before(clause.at, 20).start.max(clause.sentence.start)..clause.trail.end;
        let is_of_the_past =
            |at: usize| linked.has(at, Cue::OWN | Cue::REFUND | Cue::MONEY_FIELD) && !text.has(at, Cue::FILLER);
        !clause.is_enclosed
            && linked.any(clause.near.clone(), Cue::CAN)
            && things_in(linked, clause.near.clone()).iter().any(|thing| thing.is_exact && thing.is_for_sale())
            && !words.into_iter().any(is_of_the_past)
    }

    /// Reads a figure that names a field of a record, or a line that the register does not have.
    pub fn own_figure(&mut self, clause: &Clause, given: Given, subject: &Subject<'n>) -> Option<FigureMention<'n>> {
        self.may_be_a_field(clause, given, subject).then_some(())?;
        let fields = self.fields_meant(clause, given, subject)?;
        let is_a_line = fields.iter().all(|field| field.kind == FieldKind::Line || !field.cues.has(SUMS));
        let formula = self.lines_named_together(clause).or_else(|| self.one_of(fields, &(0..0), clause))?;
        let line = Choice { recorded: Some(formula.clone()), ..Choice::default() };
        if is_a_line {
            self.open.put(&line);
        }
        let given = if given.is_a_total() { given } else { Given::Price };
        Some(FigureMention {
            basket: Basket::of(vec![line]),
            ..FigureMention::new(clause, given, item_of(formula, Role::Other))
        })
    }

    /// Returns whether the figure answers a question such as `How much would a new one be?`.
    /// After that question, `your total` is an offer, but `you paid` is not.
    pub(super) fn answers_what_it_would_cost(&self, clause: &Clause) -> bool {
        let asks_for_a_price = self.question().is_some_and(|(asked, span)| {
            asked.any(span.clone(), Cue::ASKS_PRICE)
                && !asked.any(span.clone(), Cue::OWN | Cue::PAST)
                && things_in(asked, span).iter().any(|thing| thing.is_exact && thing.is_for_sale())
        });
        asks_for_a_price && !self.linked.any(self.linked.text.before(clause.at, 100), Cue::PAST)
    }

    /// Returns whether the buyer has ordered since the last record, so that `your order` is no order in a record.
    fn is_of_a_new_order(&self, clause: &Clause) -> bool {
        let last_record = self.past.records.fields.last().map_or(0, |field| field.turn);
        let is_new = |line: &Choice| !line.is_tentative && line.recorded.is_none() && line.turn > last_record;
        !self.past.is_about_their_own
            && self.past.cart.basket.lines.iter().any(is_new)
            && clause.has(self.linked, Cue::ORDER_ITSELF | Cue::TOTAL | Cue::SUBTOTAL)
            && !self.linked.any(clause.sentence.clone(), Cue::PAST)
    }

    /// A record never backs the price of a thing that is named and has a claim, nor a comparison.
    fn may_be_a_field(&self, clause: &Clause, given: Given, subject: &Subject) -> bool {
        let is_compared = matches!(given, Given::Less | Given::Saving)
            || (given == Given::More && !self.linked.text.has(clause.at, Cue::ON_TOP));
        let is_the_orders_total =
            given.is_a_total() && clause.has(self.linked, Cue::ORDER_ITSELF) && subject.lines.len() == 1;
        let is_of_the_order = || (is_the_orders_total || given == Given::Balance) && self.is_own(clause);
        let is_of_a_claim = || subject.source == SubjectOrigin::Own && !subject.lines.is_empty() && !is_of_the_order();
        !(self.past.records.fields.is_empty()
            || is_compared
            || clause.rate.size.is_some()
            || is_of_a_claim()
            || self.answers_what_it_would_cost(clause)
            || self.is_of_a_new_order(clause))
    }

    /// Returns whether the words speak of a recorded order as a whole, and not of what the message itself has listed.
    fn is_of_a_recorded_order(&self, clause: &Clause) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        let is_under_an_order = text.layout.lines[clause.line].is_list_item()
            && (clause.around.iter().any(|span| linked.any(span.clone(), Cue::ORDER_ITSELF))
                || clause.lead.clone().any(|at| text.is_sign(at, "#")));
        let lists_nothing_new = self.open.lines.iter().all(|line| line.recorded.is_some() || line.is_tentative);
        let is_just_amended = self.past.records.amended.last().is_some_and(|turn| *turn > self.past.last_buyers_turn);
        let is_named = (clause.has(linked, Cue::ORDER_ITSELF) || is_under_an_order) && lists_nothing_new;
        (is_just_amended || is_named) && !clause.has(linked, Cue::REFUND)
    }

    /// Returns whether the figure offers something in the register, whose words only happen to be a field's too.
    fn is_an_offer(&self, clause: &Clause, subject: &Subject, fields: &[&RecordField]) -> bool {
        let claims = || subject.lines.iter().flat_map(|line| &line.claims).take(limits::TIES);
        let mut evidence = self.linked.evidence(clause.own());
        evidence.retain(|word| !claims().any(|claim| claim.has(*word)));
        let is_named = |field: &&RecordField| field.is_of(&evidence) || field.cues.has(Cue::MONEY_FIELD);
        !self.is_own(clause) && !subject.lines.is_empty() && !fields.iter().any(is_named)
    }

    /// Returns `None` if the figure is an offer, or the total of the message's own list.
    fn fields_meant(&self, clause: &Clause, given: Given, subject: &Subject) -> Option<Vec<&RecordField>> {
        let is_a_refund = clause.has(self.linked, Cue::REFUND);
        let mut fields = self.named_fields(clause, given);
        fields.retain(|field| !is_a_refund || !field.is_an_entry || field.cues.has(Cue::REFUND));
        fields.retain(|field| {
            given != Given::Balance || field.cues.has(Cue::MONEY_FIELD) || field.kind == FieldKind::Line
        });
        let is_a_sum = given.is_a_total() || given == Given::Result || is_a_refund;
        let is_of_the_order = self.is_of_a_recorded_order(clause);
        let is_only_a_total =
            |field: &&RecordField| field.cues.has(Cue::TOTAL) || field.key().all(|name| name.is_generic);
        let has_a_list = self.open.lines.iter().any(|line| !line.is_tentative || line.recorded.is_some());
        let is_of_the_list = is_a_sum && has_a_list && !is_of_the_order && fields.iter().all(is_only_a_total);
        if is_of_the_list || self.is_an_offer(clause, subject, &fields) {
            return None;
        }
        if given.is_a_total() && is_of_the_order {
            let is_a_part = |field: &RecordField| field.is_an_entry || field.kind == FieldKind::Line;
            fields.retain(|field| field.cues.has(Cue::TOTAL | Cue::SUBTOTAL | Cue::MONEY_FIELD) || !is_a_part(field));
        }
        let is_of_all = is_a_sum || clause.has(self.linked, Cue::PAID | Cue::ORDER);
        let names_nothing =
            subject.lines.is_empty() || subject.source == SubjectOrigin::Conversation || is_of_the_order;
        if fields.is_empty() && is_of_all && names_nothing {
            fields.extend(self.fields().filter(|field| field.is_money() && field.cues.has(Cue::TOTAL)));
            if fields.is_empty() {
                fields.extend(self.fields().filter(|field| field.kind == FieldKind::Sum && field.cues.has(Cue::PRICE)));
            }
        }
        Some(fields)
    }
}
