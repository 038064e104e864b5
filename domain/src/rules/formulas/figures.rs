//! Holds a money figure to its formula, or to the step of the citations that its words point to.

use super::citations::Omission;
use super::evaluate::{Bound, Unworkable, Worked};
use super::items::{ItemVerdict, Items};
use crate::claim::price::Price;
use crate::records::formula::Formula;
use crate::records::reading::{Item, Meaning, Role};
use crate::records::ties::Basis;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;

impl Items<'_> {
    pub fn figure(&self, figure: &Figure, item: &Item) -> ItemVerdict {
        let is_a_record = item.formula().is_some_and(|formula| formula.uses_a_record());
        let is_theirs = matches!(item.formula(), Some(Formula::Buyers(_)));
        let goes_beyond_citations = self.uses_an_uncited_claim(item);
        match &item.meaning {
            Meaning::Declared => ItemVerdict::Backed(Basis::Declared, Vec::new(), None),
            Meaning::Formula(_) if goes_beyond_citations && !self.infers => ItemVerdict::Unclear,
            Meaning::Formula(formula) if !self.cites() || goes_beyond_citations || is_theirs => {
                self.compare(formula, figure, item, false)
            }
            Meaning::Formula(formula) if item.role == Role::Total && !is_a_record && !self.cited.orders.is_empty() => {
                self.by_citations(figure, item)
                    .or_else(|| self.by_both(formula, figure, item))
                    .unwrap_or(ItemVerdict::Unclear)
            }
            Meaning::Formula(formula) => match self.compare(formula, figure, item, false) {
                own @ (ItemVerdict::Backed(..) | ItemVerdict::Withheld(_)) => own,
                own => self
                    .by_citations(figure, item)
                    .filter(|cited| !matches!(cited, ItemVerdict::Wrong(_)))
                    .unwrap_or(own),
            },
            Meaning::Unclear if self.cites() => self.by_citations(figure, item).unwrap_or(ItemVerdict::Unclear),
            Meaning::Unclear
            | Meaning::NotInRegister
            | Meaning::Stock
            | Meaning::Worded { .. }
            | Meaning::NotCovered => ItemVerdict::Unclear,
        }
    }

    /// The amount must be right, and so must what the words say of tax and of a "from" price.
    fn is_right(&self, worked: &Worked, figure: &Figure, item: &Item) -> bool {
        self.evaluator.is_stated_by(&worked.clone().held_to(item), figure, item.is_rough)
            && (worked.bound != Bound::AtLeast || item.is_from)
            && !(worked.has_mixed_tax && item.tax.is_some())
            && item.tax.zip(worked.tax).is_none_or(|(said, held)| said == held)
    }

    pub fn compare(&self, formula: &Formula, figure: &Figure, item: &Item, is_a_step: bool) -> ItemVerdict {
        match self.evaluator.value(formula) {
            Ok(worked) if self.is_right(&worked, figure, item) => Self::backed(formula, is_a_step),
            Ok(_) if item.is_sure && !self.is_a_rivals(figure, item) => {
                ItemVerdict::Wrong(is_a_step.then(|| formula.clone()))
            }
            Ok(_) => ItemVerdict::Unclear,
            Err(Unworkable::Withheld) => ItemVerdict::Withheld(formula.keys().into_iter().cloned().collect()),
            Err(_) => ItemVerdict::Unclear,
        }
    }

    /// Returns whether the figure is the price of another claim that could be meant.
    /// That makes it unclear, never right.
    fn is_a_rivals(&self, figure: &Figure, item: &Item) -> bool {
        let mut rivals = item.rivals.iter().filter_map(|key| self.evaluator.claim(key).ok()?.value.price());
        rivals.any(|money| {
            Price { money, is_next: false }
                .tiers()
                .any(|tier| self.evaluator.rules.states(figure, tier.amount, money.currency))
        })
    }

    /// A total that the words and the citations put differently is right if it is right by both.
    fn by_both(&self, formula: &Formula, figure: &Figure, item: &Item) -> Option<ItemVerdict> {
        let is_backed = |outcome: &ItemVerdict| matches!(outcome, ItemVerdict::Backed(..));
        is_backed(&self.compare(formula, figure, item, false)).then_some(())?;
        self.by_citations(figure, &Item { meaning: Meaning::Unclear, ..item.clone() }).filter(is_backed)
    }

    /// Returns `None` if the citations have no step that the words could mean.
    fn by_citations(&self, figure: &Figure, item: &Item) -> Option<ItemVerdict> {
        let steps = self.steps.get_or_init(|| self.evaluator.steps(self.cited));
        let mut open = self.evaluator.steps_for(steps, figure, item);
        open.retain(|step| {
            step.worked.currency.is_none_or(|currency| self.evaluator.rules.admits(figure.unit, currency))
        });
        if let Some(step) = open.iter().find(|step| self.is_right(&step.worked, figure, item)) {
            return Some(Self::backed(&step.formula, true));
        }
        let (first, has_one_value) =
            (open.first()?, open.windows(2).all(|pair| pair[0].worked.amount == pair[1].worked.amount));
        let is_open = self.cited.omissions.iter().any(|(_, why)| *why == Omission::Ceiling);
        let is_sure = has_one_value
            && !is_open
            && (item.role == Role::Total || (item.is_sure && !self.is_a_rivals(figure, item)));
        Some(if is_sure { ItemVerdict::Wrong(Some(first.formula.clone())) } else { ItemVerdict::Unclear })
    }

    /// Chooses between the two amounts of a figure such as `1.299`, by its formula or else by its currency.
    pub fn amount_meant(&self, figure: &Figure, item: &Item, currency: Option<Currency>) -> Amount {
        let Some(with_comma) = figure.with_comma else { return figure.amount };
        let worked =
            item.formula().filter(|_| currency.is_some()).and_then(|formula| self.evaluator.value(formula).ok());
        let settled = worked.map(|worked| worked.amount).filter(|amount| [figure.amount, with_comma].contains(amount));
        let unit = currency.map_or(figure.unit, Denomination::One);
        settled.unwrap_or_else(|| self.evaluator.rules.likely_amount(&Figure { unit, ..*figure }))
    }
}
