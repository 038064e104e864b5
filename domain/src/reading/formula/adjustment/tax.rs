//! Holds a figure to what its words say about tax.

use crate::claim::Use;
use crate::claim::value::Tax;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::formula::Reader;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::reading::link::index::{IndexedClaim, Shelf};
use crate::reading::order::choice::Adjusting;

impl<'n> Reader<'_, 'n> {
    /// Returns whether the figure's words about tax contradict what a claim says of all prices.
    pub fn denies_the_tax_basis(&self, PricedBasket { basket, basis }: &PricedBasket) -> bool {
        let is_worked_out = basket.has_tax() || basket.claims().all(IndexedClaim::has_a_tax_basis);
        let Some(said) = basis.tax.filter(|_| !is_worked_out) else { return false };
        let about_tax = self.linked.names.with(Shelf::Terms, en::tax()).take(limits::TIES);
        let held: Vec<Tax> = about_tax.filter_map(|claim| claim.wording.as_ref()?.tax).collect();
        !held.is_empty() && !held.contains(&said)
    }

    /// Adds the tax to a figure that is said to include it.
    /// For a figure said to exclude it, the tax is named so that the formula can take it out.
    pub fn apply_tax(&self, PricedBasket { basket, basis }: &mut PricedBasket<'n>, clause: &Clause) {
        let Some(said) = basis.tax else { return };
        basket.adjustments.retain(|each| each.used_as != Use::Tax || said == Tax::Included);
        let is_held_otherwise =
            |claim: &IndexedClaim| claim.price().is_some_and(|price| price.tax.unwrap_or(Tax::Excluded) != said);
        if basket.has_tax() || !basket.claims().any(is_held_otherwise) {
            return;
        }
        let claims = self.unnamed(Use::Tax, clause);
        let is_in_all =
            |tax: &&IndexedClaim| tax.wording.as_ref().is_some_and(|wording| wording.tax == Some(Tax::Included));
        let is_in_by_words =
            claims.iter().any(is_in_all) || basket.claims().all(|claim| claim.is_called_with(Cue::WITH_TAX));
        if !claims.is_empty() && (!is_in_by_words || basket.claims().any(IndexedClaim::has_a_tax_basis)) {
            basket.adjust(&Adjusting { claims, used_as: Use::Tax, percent: None, reach: None });
        }
    }
}
