//! What the reader has made of one figure. A conversation keeps these, since a later figure may repeat or compare them.

use super::classify::clause::Clause;
use super::classify::given::Given;
use super::link::index::IndexedClaim;
use super::order::choice::Basket;
use crate::claim::value::Tax;
use crate::records::formula::Formula;
use crate::records::reading::Item;
use crate::records::ties::When;
use crate::types::measure::Measure;

/// A figure that has been read.
#[derive(Clone)]
pub struct FigureMention<'n> {
    pub item: Item,
    pub clause: Clause,
    pub given: Given,
    /// The figure is the price of these things.
    /// The basket is empty for a threshold and the like, and for a difference it holds only what the words name.
    pub basket: Basket<'n>,
    pub basis: PriceBasis,
    /// The figure is an adjustment's amount or a comparison, and not what the basket comes to.
    pub is_a_part: bool,
    /// The figure is for something that is added to the rest: `with the £3 muffin`.
    pub is_added: bool,
    /// Something is multiplied by the figure: `3 nights at £72`.
    pub is_a_rate: bool,
    /// The figure is what is paid or given back on a change to an order.
    pub is_a_settlement: bool,
    pub swaps: Vec<Swap<'n>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PriceBasis {
    /// The figure is the price of one, and not of all that is ordered.
    pub is_unit: bool,
    /// The figure is given for each such period.
    pub period: Option<Measure>,
    /// The figure is given for each such weight or number.
    pub size: Option<Measure>,
    pub tax: Option<Tax>,
    pub when: Option<When>,
    pub pick: Pick,
    /// The figure is the price before any tier is reached or any discount is taken.
    pub is_list_price: bool,
    /// The figure is said to be paid only once.
    pub is_one_off: bool,
    /// The figure is said to be for all the people together.
    pub is_for_everyone: bool,
    /// The figure is given for each of the lines, and not for their sum.
    pub is_of_each: bool,
    /// The figure is `per` something that is counted singly.
    pub is_per_piece: bool,
    /// The figure is for a term or a season, which no period converts to.
    pub is_per_term: bool,
}

/// The choice of which candidate is meant, where there are several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pick {
    #[default]
    Any,
    Lowest,
    Highest,
}

/// A thing in the register, with the recorded price of the thing that it replaces in the buyer's order.
#[derive(Clone, PartialEq)]
pub struct Swap<'n> {
    pub new: &'n IndexedClaim,
    pub old: Formula,
}
