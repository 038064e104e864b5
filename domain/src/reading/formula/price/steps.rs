//! Says which step of a calculation a figure is: the first for a thing, one that follows, or the whole order.

use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::PieceKind;
use crate::reading::figure_mention::FigureMention;
use crate::reading::figure_mention::{Pick, PriceBasis};
use crate::reading::formula::Reader;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::lang::cues::Cue;
use crate::reading::order::choice::{Basket, Choice};
use crate::reading::order::things::holds;
use crate::types::measure::Unit;

impl<'n> Reader<'_, 'n> {
    /// Returns the figure before, if this figure is about the same thing.
    pub fn continued(&self, clause: &Clause, subject: &Subject<'n>) -> Option<&FigureMention<'n>> {
        let is_of_the_same = |said: &FigureMention| matches!((&said.basket.lines[..], &subject.lines[..]), ([one], [other]) if one.is_the_same_as(other));
        let is_in_its_item = |said: &FigureMention| {
            said.clause.line == clause.line && (said.is_a_rate || !clause.labels.is_empty() || !subject.is_beside)
        };
        self.previous()
            .filter(|said| subject.source == SubjectOrigin::Previous || (is_in_its_item(said) && is_of_the_same(said)))
    }

    /// Works out what the figure is for, and on what basis. The flag is set if the figure is for the whole order.
    pub fn step(&self, clause: &Clause, given: Given, subject: &Subject<'n>) -> (PricedBasket<'n>, bool) {
        let previous = self.continued(clause, subject);
        if self.is_of_the_whole_order(clause, given, subject, previous) {
            return (self.whole_order(clause, given, subject), true);
        }
        match previous {
            Some(previous) => self.after(previous, clause, given, subject),
            None => (self.line_step(clause, given, subject), false),
        }
    }

    fn is_of_the_whole_order(
        &self,
        clause: &Clause,
        given: Given,
        subject: &Subject<'n>,
        previous: Option<&FigureMention<'n>>,
    ) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        let is_named = subject.source == SubjectOrigin::Own;
        let ends_its_item = text.layout.lines[clause.line].is_list_item()
            && previous.is_some_and(|said| said.clause.line == clause.line && said.basis.is_unit);
        let mut others = self.open.lines.iter().filter(|own| !subject.has(own)).peekable();
        let is_a_loose_name = subject.lines.iter().all(|line| !line.is_plain && self.open.has(line))
            || subject.lines.iter().all(Choice::is_an_extra);
        let names_a_part = others.peek().is_some() && (is_a_loose_name || others.all(Choice::is_an_extra));
        let follows_an_addition = previous
            .is_some_and(|said| said.is_added && !said.is_a_rate && said.clause.sentence == clause.sentence)
            && !clause.rate.is_each
            && !clause.is_enclosed
            && !text.has(clause.at, Cue::WAS | Cue::ON_TOP)
            && !linked.has(clause.near.start, Cue::OR);
        let is_without = self.left_out_in(clause).next().is_some() && !is_named && !clause.rate.is_each;
        // After an order, `That will be £6.30` is the bill. If a total comes later, the figure is only a part of it.
        let is_the_bill = given == Given::Result
            && !is_named
            && previous.is_none()
            && clause.at >= self.last_total
            && !clause.rate.is_each
            && self.is_of_the_cart(clause, subject);
        match given {
            Given::RunningTotal => {
                !(is_named && subject.is_beside && !subject.is_added)
                    && (previous.is_none() || !self.has_pending_marks(clause) || self.open.lines.len() > 1)
            }
            Given::Total | Given::Subtotal => !ends_its_item && (!is_named || subject.is_added || names_a_part),
            _ => {
                is_the_bill
                    || is_without
                    || follows_an_addition
                    || (subject.is_added
                        && (!subject.is_beside
                            || subject.lines.len() == 1 && !linked.any(clause.lead.clone(), Cue::ADDING)))
            }
        }
    }

    /// Returns whether the buyer's order has to do with what is spoken of, and the figure is not worded as a rate.
    fn is_of_the_cart(&self, clause: &Clause, subject: &Subject) -> bool {
        let cart = &self.past.cart.basket;
        let is_a_rate =
            clause.rate.time.is_some() && self.question().is_some_and(|(asked, span)| asked.text.any(span, Cue::PER));
        let is_counted = subject.lines.iter().any(|line| !line.extent.is_empty())
            && subject.source == SubjectOrigin::Conversation
            && cart.lines.len() < 2;
        !is_a_rate
            && !is_counted
            && (subject.lines.is_empty()
                || self.open.lines.len() > 1
                || subject.lines.iter().any(|line| cart.has(line)))
    }

    /// Works out the first figure that is given for a thing.
    fn line_step(&self, clause: &Clause, given: Given, subject: &Subject<'n>) -> PricedBasket<'n> {
        let mut basis = self.basis(clause);
        if let Some(recalled) = self.recalled_price(clause, subject, &basis) {
            return recalled;
        }
        let mut lines = subject.lines.clone();
        if given == Given::Result && subject.source == SubjectOrigin::Conversation {
            // In `that's £6.90, plus £3 for the whisky`, what is priced later is not in the first figure.
            let later = || self.linked.names_in(clause.trail.end..self.last_total.max(clause.trail.end));
            lines.retain(|line| !later().any(|name| name.best.iter().any(|claim| holds(&line.claims, claim))));
        }
        let is_counted = lines.iter().any(|line| !line.extent.is_empty() && !line.is_a_bound)
            && (subject.source == SubjectOrigin::Own || lines.len() > 1 || !self.own_counts(clause).is_empty());
        let is_a_sum = given != Given::Price
            && (given.is_a_total()
                || clause.rate.time.is_none()
                || lines.iter().any(|line| self.just_asked_for(line, clause).quantity.is_some()));
        let is_for_what_was_asked = lines.iter().any(|line| self.is_for_what_was_asked(line, clause, &basis));
        if clause.rate.is_each && clause.rate.size.is_none() && !self.is_a_rate(clause) {
            basis.period = basis.period.or(lines.first().and_then(|line| line.extent.time));
        }
        basis.is_unit |= !(is_counted || is_a_sum || is_for_what_was_asked);
        basis.is_of_each = lines.len() > 1 && (subject.is_either || clause.rate.is_each || basis.pick != Pick::Any);
        let mut basket = Basket::of(lines.iter().map(|line| self.on_this_basis(line, clause, &basis)).collect());
        self.apply_marks(&mut basket, clause, given, &basis);
        let priced = PricedBasket { basket, basis };
        // In `annual takes it from £35 to £28` the words choose the second figure's variant, so the first is the other.
        let is_chosen_here = subject.lines.iter().all(|line| line.is_plain);
        self.other_variant(&priced)
            .filter(|_| is_chosen_here && self.starts_a_change(clause, &priced))
            .unwrap_or(priced)
    }

    /// Fills in how much of a line is meant.
    /// The price of one needs a quantity only to find its tier, and so takes none from long ago.
    pub(super) fn on_this_basis(&self, line: &Choice<'n>, clause: &Clause, basis: &PriceBasis) -> Choice<'n> {
        if !basis.is_unit {
            return self.filled(line, clause);
        }
        let is_complete = self.is_a_rate(clause)
            && !line.extent.is_empty()
            && !line.price().is_some_and(|price| price.is_per_head || price.counts.is_some());
        Choice {
            extent: if is_complete { line.extent } else { line.extent.or(self.just_asked_for(line, clause)) },
            is_complete,
            ..line.clone()
        }
    }

    /// Returns whether the figure is for as many as were asked for.
    /// That is so where a price by the day or by the page is given with no `per day` or `per page`.
    fn is_for_what_was_asked(&self, line: &Choice, clause: &Clause, basis: &PriceBasis) -> bool {
        let Some(price) =
            line.price().filter(|_| !basis.is_list_price && basis.pick == Pick::Any && clause.labels.is_empty())
        else {
            return false;
        };
        let (asked, cart) = (self.just_asked_for(line, clause), &self.past.cart);
        let is_in_an_order = cart.basket.lines.len() > 1 || self.last_total > clause.at;
        let is_for_a_time = price.period.is_some_and(|period| period < Unit::Month)
            && (asked.time.is_some() || (is_in_an_order && cart.wanted(line, false).time.is_some()));
        let is_by_measure = (price.size.is_some() || (price.counts.is_some() && !price.is_per_head))
            && (asked.size.is_some() || asked.quantity.is_some());
        let is_its_minimum =
            clause.has(self.linked, Cue::MINIMUM) && line.claims.iter().all(|claim| claim.has_min_quantity);
        let is_a_part_of_a_sum = self.last_total > clause.at && self.filled(line, clause).extent.quantity.is_some();
        let is_converted = clause.rate.time.zip(price.period).is_some_and(|(said, own)| said.unit > own)
            && price.is_per_head
            && asked.quantity.is_some();
        let has_no_rate = clause.rate.time.is_none()
            && !clause.has(self.linked, Cue::PRICE | Cue::MINIMUM)
            && !self.is_multiplied_later(clause);
        is_converted
            || (is_its_minimum && clause.rate.end == clause.at + 1)
            || (has_no_rate && (is_for_a_time || is_by_measure || is_a_part_of_a_sum))
    }

    /// Returns whether the sentence goes on to multiply the figure: `Everyday is £45, so £90`.
    fn is_multiplied_later(&self, clause: &Clause) -> bool {
        let text = &self.linked.text;
        let next = (clause.trail.end..clause.sentence.end).find(|at| text.is_kind(*at, PieceKind::Money));
        next.is_some_and(|next| {
            text.has(next, Cue::RESULT)
                && self.linked.names_in(clause.trail.end..next).next().is_none()
                && self.previous().is_none()
        })
    }

    /// Recalls the agent's last price for words such as `It is still £450`, if the buyer has changed nothing since.
    fn recalled_price(&self, clause: &Clause, subject: &Subject<'n>, basis: &PriceBasis) -> Option<PricedBasket<'n>> {
        let last = self
            .past
            .said
            .iter()
            .rfind(|said| said.is_a_price())
            .filter(|_| subject.source == SubjectOrigin::Conversation && self.past.is_as_last_priced)?;
        let is_the_same = subject.lines.iter().all(|line| last.basket.has(line) && line.extent.is_empty())
            && !basis.is_unit
            && !last.basis.is_unit;
        let mut basket = last.basket.clone();
        basket.lines.iter_mut().for_each(|line| line.is_plain = false);
        self.apply_marks(&mut basket, clause, Given::Result, basis);
        is_the_same.then(|| PricedBasket {
            basket,
            basis: PriceBasis { period: basis.period.or(last.basis.period), ..*basis },
        })
    }
}
