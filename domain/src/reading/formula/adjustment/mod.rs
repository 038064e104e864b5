//! Applies the discounts, taxes and surcharges that a message names to the figures that they are for.

mod amounts;
mod marks;
mod tax;

use crate::claim::Use;
use crate::claim::value::Tax;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::PieceKind;
use crate::reading::figure_mention::PriceBasis;
use crate::reading::formula::Reader;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{Group, IndexedClaim};
use crate::reading::order::choice::{Adjusting, Basket};
pub use marks::AdjustmentMention;

impl<'n> Reader<'_, 'n> {
    /// Returns the marks before this figure, from the sentence of the last price that was adjusted onwards.
    fn pending(&self, clause: &Clause) -> impl Iterator<Item = &AdjustmentMention<'n>> {
        let spent = self.said.iter().rfind(|said| said.is_a_price() && !said.basket.adjustments.is_empty());
        let from = spent.map_or(0, |said| said.clause.sentence.start.min(clause.sentence.start));
        self.marks_in(&(from..clause.at)).iter().take(limits::TIES)
    }

    pub fn has_pending_marks(&self, clause: &Clause) -> bool {
        self.pending(clause).any(|mark| !mark.is_denied && mark.adjusting.used_as == Use::Discount)
    }

    /// Applies the adjustments that the figure's own words name.
    /// A figure that follows from others also takes those named since the last adjusted price.
    pub fn apply_marks(&self, basket: &mut Basket<'n>, clause: &Clause, given: Given, basis: &PriceBasis) {
        let text = &self.linked.text;
        if self.is_reduced_to(clause) && !self.names_a_discount {
            self.past.offered.iter().for_each(|offered| basket.adjust(offered));
        }
        if basis.is_list_price {
            return;
        }
        if text.has(clause.at, Cue::WHILE_IT_LASTS) && !self.has_pending_marks(clause) {
            self.opening_offer(basket).iter().for_each(|offer| basket.adjust(offer));
        }
        let is_own = |mark: &&AdjustmentMention| mark.at < clause.at || !text.has(mark.at.saturating_sub(1), Cue::AND);
        let named = self.marks_in(&(self.first_mark_for(clause, given)..clause.trail.end));
        let over_its_column = clause.labels.last().map_or(&[][..], |head| self.marks_in(head));
        let applies = |mark: &&AdjustmentMention| match mark.adjusting.used_as {
            _ if mark.is_denied || mark.adjusting.claims.is_empty() => false,
            Use::Discount | Use::Surcharge => true,
            Use::Deposit | Use::Other => false,
            Use::Tax => {
                let is_added = mark.at < clause.at || text.any(clause.trail.clone(), Cue::ADDING);
                mark.is_a_percentage && basis.tax != Some(Tax::Excluded) && is_added
            }
        };
        let marks = named.iter().take(limits::TIES).filter(is_own).chain(over_its_column);
        marks.filter(applies).for_each(|mark| basket.adjust(&mark.adjusting));
    }

    /// Returns whether the figure is the second one of `from £35 to £28`.
    fn is_reduced_to(&self, clause: &Clause) -> bool {
        self.previous().is_some_and(|said| said.basis.is_list_price && said.clause.trail.end + 1 >= clause.at)
            && self.linked.text.has(clause.at - 1, Cue::DESTINATION)
    }

    /// Returns the piece from which the marks apply to this figure.
    /// A total has them all, and a plain price only its own.
    fn first_mark_for(&self, clause: &Clause, given: Given) -> usize {
        let (linked, text) = (self.linked, &self.linked.text);
        // In `£258, which comes down to £219 with the discount` the discount is kept for the later figure.
        let rest = clause.trail.end..clause.sentence.end;
        let has_a_discount = self.marks_in(&rest).iter().any(|mark| mark.adjusting.used_as == Use::Discount);
        let is_for_later = rest
            .into_iter()
            .any(|at| text.is_kind(at, PieceKind::Money) && (has_a_discount || text.has(at, Cue::REDUCED)));
        let follows = given != Given::Price
            || self.is_reduced_to(clause)
            || linked.any(clause.lead.clone(), Cue::SO)
            || text.has(clause.at, Cue::WHILE_IT_LASTS);
        match self.pending(clause).next() {
            _ if is_for_later => clause.lead.start,
            _ if given.is_a_total() => 0,
            Some(first) if follows => first.at.min(clause.lead.start),
            _ => clause.lead.start,
        }
    }

    /// Finds the discount on the first weeks or months of the basket's things, if there is exactly one.
    fn opening_offer(&self, basket: &Basket<'n>) -> Option<Adjusting<'n>> {
        let is_for_them = |offer: &&IndexedClaim| {
            let mut telling = offer.words.iter().filter(|name| !name.is_weak);
            offer.is_called_with(Cue::FIRST) && telling.any(|name| basket.claims().any(|claim| claim.has(name.word)))
        };
        let offers = self.linked.names.group(Group::UsedAs(Use::Discount)).take(limits::TIES);
        let claims: Vec<&IndexedClaim> = offers.filter(is_for_them).collect();
        (claims.len() == 1).then_some(Adjusting { claims, used_as: Use::Discount, percent: None, reach: None })
    }
}
