//! Says what each figure, term and promise of a message ought to be. It never looks at a figure's amount to do so.
//!
//! | Part | Does |
//! |---|---|
//! | `subject` | Finds what a figure is about, in which variant and how much of it |
//! | `price` | Reads a price, what follows from one, and a total |
//! | `adjustment` | Finds and applies discounts, taxes, surcharges and deposits |
//! | `comparisons` | Reads a difference, a saving or a balance |
//! | `record` | Reads a figure about the buyer's own order or account |
//! | `thresholds` | Reads a figure that a claim gives in words, or from which something applies |
//! | `assertion` | Reads terms and promises |
//! | `basket` | Writes what was read as a formula |
//! | `leeway` | Says what a model may make of a figure |

mod adjustment;
mod assertion;
mod basket;
mod comparisons;
mod leeway;
mod phrases;
mod price;
mod record;
mod subject;
mod thresholds;
mod topics;

use std::cell::RefCell;

use foldhash::HashSet;

use super::classify::clause::Clause;
use super::classify::given::{self, Given};
use super::classify::in_turn;
use super::conversation::Conversation;
use super::extract::counts::Counts;
use super::figure_mention::FigureMention;
use super::figure_mention::PriceBasis;
use super::lang::cues::Cue;
use super::link::Linked;
use super::link::index::IndexedClaim;
use super::order::choice::Basket;
use crate::claim::Use;
use crate::claim::value::Tax;
use crate::limits;
use crate::records::formula::Formula;
use crate::records::reading::{Item, Meaning, Role};
use crate::rules::CURRENT;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use adjustment::AdjustmentMention;
pub use assertion::AssertionMention;
use basket::PricedBasket;
pub use leeway::Leeway;

pub struct Reader<'a, 'n> {
    linked: &'a Linked<'n>,
    counts: &'a Counts,
    past: &'a Conversation<'n>,
    cited: &'a [&'n IndexedClaim],
    /// The discounts, taxes and the like that the message names stand here in the order of the text.
    marks: Vec<AdjustmentMention<'n>>,
    names_a_discount: bool,
    /// A sentence with no figure says this about tax in every price.
    tax_of_all: Option<Tax>,
    /// The counts that start at these pieces have gone into a formula, so they are not read as terms.
    used_counts: RefCell<HashSet<usize>>,
    /// The things that the message names before this piece have been put into `open`.
    opened_to: usize,
    /// The last figure that is worded as a total stands at this piece. A figure before it is not the whole order.
    last_total: usize,
    last_figure: usize,
    pub said: Vec<FigureMention<'n>>,
    /// This basket holds all that the message has priced or listed so far.
    pub open: Basket<'n>,
    /// The message has said that these things are not wanted, or are given away.
    left_out: HashSet<&'n ClaimKey>,
    /// The message's last total was of this basket.
    pub total: Option<Basket<'n>>,
    /// The message has more figures than are read.
    pub is_too_long: bool,
}

impl<'n> FigureMention<'n> {
    fn new(clause: &Clause, given: Given, item: Item) -> Self {
        Self {
            item,
            clause: clause.clone(),
            given,
            basket: Basket::default(),
            basis: PriceBasis::default(),
            is_a_part: false,
            is_added: false,
            is_a_rate: false,
            swaps: Vec::new(),
            is_a_settlement: false,
        }
    }

    fn unclear(clause: &Clause, given: Given) -> Self {
        Self::new(
            clause,
            given,
            Item { role: if given.is_a_total() { Role::Total } else { Role::Price }, ..Item::default() },
        )
    }

    fn priced(&self) -> PricedBasket<'n> {
        PricedBasket { basket: self.basket.clone(), basis: self.basis }
    }

    fn formula(&self) -> Option<&Formula> {
        self.item.formula()
    }

    /// Returns whether the figure is the price of something, from the register or from a record.
    pub fn is_a_price(&self) -> bool {
        !self.basket.lines.is_empty() && !self.is_a_part
    }
}

/// Makes an item that means the formula and is about its claims. A formula that is too large makes it unclear.
pub fn item_of(formula: Formula, role: Role) -> Item {
    let about = formula.keys().into_iter().take(limits::TIES).cloned().collect();
    let is_within_limits = formula.size() <= limits::FORMULA_PARTS && formula.depth() <= limits::FORMULA_DEPTH;
    let meaning = if is_within_limits { Meaning::Formula(formula) } else { Meaning::Unclear };
    Item { about, meaning, role, ..Item::default() }
}

fn keys_of<'n>(claims: impl IntoIterator<Item = &'n IndexedClaim>) -> Vec<ClaimKey> {
    claims.into_iter().take(limits::TIES).map(|claim| claim.key.clone()).collect()
}

impl<'a, 'n> Reader<'a, 'n> {
    /// Reads the message's figures. `is_declared` says whether the agent has declared a figure to be someone else's.
    pub fn read(
        linked: &'a Linked<'n>,
        counts: &'a Counts,
        past: &'a Conversation<'n>,
        cited: &'a [&'n IndexedClaim],
        is_declared: &dyn Fn(&Figure) -> bool,
    ) -> Self {
        let (marks, used_counts, said, open) = Default::default();
        let mut reader = Self {
            linked,
            counts,
            past,
            cited,
            marks,
            names_a_discount: false,
            tax_of_all: given::tax_of_all(linked),
            used_counts,
            opened_to: 0,
            last_total: 0,
            last_figure: 0,
            said,
            open,
            total: None,
            left_out: HashSet::default(),
            is_too_long: false,
        };
        let mut figures: Vec<usize> = linked.text.money().take(limits::READ_ITEMS + 1).collect();
        reader.is_too_long = figures.len() > limits::READ_ITEMS;
        figures.truncate(limits::READ_ITEMS);
        reader.last_figure = figures.last().copied().unwrap_or(0);
        reader.marks = reader.find_marks();
        reader.names_a_discount = reader.marks.iter().any(|mark| mark.adjusting.used_as == Use::Discount);
        let mut clauses = Clause::all(linked, &figures);
        in_turn::pair_with_names(linked, &mut clauses);
        reader.last_total = clauses
            .iter()
            .rfind(|clause| Given::of(linked, clause, false).0.is_a_total())
            .map_or(0, |clause| clause.at);
        for clause in clauses {
            let said = reader.figure(&clause, is_declared);
            reader.said.push(said);
        }
        reader.open_up_to(linked.text.len());
        reader.settle_breakdowns();
        reader.settle_comparisons();
        reader
    }

    fn figure(&mut self, clause: &Clause, is_declared: &dyn Fn(&Figure) -> bool) -> FigureMention<'n> {
        let (linked, text) = (self.linked, &self.linked.text);
        let Some(figure) = text.figure(clause.at).filter(|_| !linked.budget.is_spent()) else {
            return FigureMention::unclear(clause, Given::Price);
        };
        // The amount is used only to tell whose figure this is: it can be the buyer's only if the buyer gave it.
        let buyers = Some(CURRENT.likely_amount(&figure)).filter(|amount| self.past.buyers_amounts.contains(amount));
        let (given, rule) = Given::of(linked, clause, buyers.is_some());
        let given = if given == Given::Price && self.answers_how_far_apart(clause) { Given::Difference } else { given };
        self.open_up_to(clause.near.start);
        let mut said = match (given, buyers) {
            (Given::Theirs, Some(amount)) => {
                FigureMention::new(clause, given, item_of(Formula::Buyers(amount), Role::Other))
            }
            _ if is_declared(&figure) && !self.is_plainly_a_price(clause, given) => {
                FigureMention::new(clause, Given::Theirs, Item { meaning: Meaning::Declared, ..Item::default() })
            }
            (Given::Theirs, None) => {
                FigureMention::new(clause, given, Item { meaning: Meaning::NotInRegister, ..Item::default() })
            }
            (Given::Threshold, _) => self.threshold(clause),
            _ => self
                .named_threshold(clause)
                .or_else(|| self.exchange(clause, given))
                .unwrap_or_else(|| self.priced(clause, given)),
        };
        self.opened_to = self.opened_to.max(clause.trail.end);
        said.item.is_rough = text.has(clause.at, Cue::ROUGH) || text.follows_a_tilde(clause.at);
        said.item.is_a_cap = text.has(clause.at, Cue::CAP);
        said.item.is_from |= text.has(clause.at, Cue::FROM);
        said.item.rule = rule.and_then(|rule| rule.parse().ok());
        said
    }
}
