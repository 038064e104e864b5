//! Holds a term or a promise to the claims that it is about.

use super::evaluate::{Bound, Worked};
use super::items::{ItemVerdict, Items};
use crate::claim::value::Value;
use crate::records::formula::Formula;
use crate::records::reading::{Asserted, Assertion, Item, Meaning};
use crate::records::ties::Basis;
use crate::types::amount::Amount;
use crate::types::names::ClaimKey;

impl Items<'_> {
    pub fn assertion(&self, Assertion { says, item }: &Assertion) -> ItemVerdict {
        let is_withheld = |key: &ClaimKey| self.evaluator.claim(key).is_err();
        match (&item.meaning, says) {
            (Meaning::Declared, _) => ItemVerdict::Backed(Basis::Declared, Vec::new(), None),
            (Meaning::NotCovered, _) => ItemVerdict::NotChecked,
            (Meaning::Worded { key, version, agrees }, _) => self.by_words(key, *version, *agrees, item),
            _ if !self.infers && self.uses_an_uncited_claim(item) => ItemVerdict::Unclear,
            (Meaning::Formula(formula), Asserted::Agrees(figure)) => self.compare(formula, figure, item, false),
            (Meaning::Formula(formula), _) => self.by_formula(formula, says, item),
            (Meaning::Stock, _) | (Meaning::Unclear, Asserted::Free | Asserted::Offer)
                if item.about.iter().any(is_withheld) =>
            {
                ItemVerdict::Withheld(item.about.clone())
            }
            (Meaning::Stock, Asserted::Stock { in_stock, quantity }) => self.stock(*in_stock, *quantity, item),
            (Meaning::Unclear, Asserted::Percent { amount, .. }) => {
                let is_it = |key: &&ClaimKey| self.cited_keys.contains(key) && self.is_cited_percent(key, *amount);
                item.about
                    .iter()
                    .find(is_it)
                    .map_or(ItemVerdict::Unclear, |key| ItemVerdict::Backed(Basis::Claim, vec![key.clone()], None))
            }
            (Meaning::Unclear | Meaning::NotInRegister | Meaning::Stock, _) => ItemVerdict::Unclear,
        }
    }

    /// A text claim that is withheld neither backs nor contradicts, so its words never affect the outcome.
    fn by_words(&self, key: &ClaimKey, version: u64, agrees: bool, item: &Item) -> ItemVerdict {
        let may_be_used = self.infers || self.cited_keys.contains(key);
        match self.evaluator.claim(key) {
            Ok(claim) if agrees && may_be_used && (claim.version == version || claim.value.wording().is_none()) => {
                ItemVerdict::Backed(Basis::Claim, vec![key.clone()], None)
            }
            _ if self.infers && item.about.iter().any(|key| self.evaluator.claim(key).is_err()) => {
                ItemVerdict::Withheld(item.about.clone())
            }
            Err(_) if !agrees && item.about.is_empty() => ItemVerdict::NotChecked,
            _ => ItemVerdict::Unclear,
        }
    }

    /// If the citations take a percentage off, the message must give that very amount.
    /// One that they skip backs nothing.
    fn is_cited_percent(&self, key: &ClaimKey, percent: Amount) -> bool {
        let Ok(value) = self.evaluator.claim(key).and_then(|claim| self.evaluator.value_at(claim, None)) else {
            return false;
        };
        let mut taken = self.evaluator.citations.iter().filter(|cited| cited.less.contains(key)).peekable();
        let is_taken =
            taken.peek().is_none() || taken.any(|cited| cited.percent_of(key).or(value.magnitude()) == Some(percent));
        is_taken && !self.cited.skips(key) && self.evaluator.rules.covers_percent(value, percent)
    }

    fn by_formula(&self, formula: &Formula, says: &Asserted, item: &Item) -> ItemVerdict {
        let worked = match self.evaluator.value(formula) {
            Ok(worked) => worked.held_to(item),
            Err(why) => return Self::unworkable(&why, item),
        };
        let said = if matches!(says, Asserted::Free | Asserted::Holds) { Some(Amount::ZERO) } else { says.amount() };
        if !said.is_some_and(|said| self.covers(&worked, said, item.is_rough)) {
            return if item.is_sure { ItemVerdict::Wrong(None) } else { ItemVerdict::Unclear };
        }
        let is_against_citations = match (formula.operands().first().unwrap_or(formula), says) {
            (Formula::Number { key, .. }, Asserted::Percent { amount, .. }) => {
                self.cited_keys.contains(key) && !self.is_cited_percent(key, *amount)
            }
            _ => false,
        };
        if is_against_citations { ItemVerdict::Unclear } else { Self::backed(formula, false) }
    }

    fn covers(&self, worked: &Worked, said: Amount, is_rough: bool) -> bool {
        let leeway = worked.amount.times(self.evaluator.rules.rough_percent).map(Amount::hundredth);
        let is_near = said.distance_to(worked.amount).zip(leeway).is_some_and(|(gap, leeway)| gap <= leeway);
        // A ceiling on a charge does not make it free, but a ceiling on a number covers any smaller one.
        let is_below_ceiling =
            worked.bound == Bound::AtMost && worked.currency.is_none() && (Amount::ZERO..worked.amount).contains(&said);
        (said == worked.amount && worked.bound != Bound::AtLeast) || is_below_ceiling || (is_rough && is_near)
    }

    fn stock(&self, in_stock: bool, quantity: Option<u64>, item: &Item) -> ItemVerdict {
        let agrees = |key| match &self.evaluator.claim(key).ok()?.value {
            Value::Stock(held) if held.in_stock != in_stock => Some(false),
            Value::Stock(held) => quantity.map_or(Some(true), |said| Some(held.quantity? == said)),
            Value::Money(_) | Value::Number(_) | Value::Text(_) => None,
        };
        let all_say = |answer| !item.about.is_empty() && item.about.iter().all(|key| agrees(key) == Some(answer));
        if all_say(true) {
            ItemVerdict::Backed(Basis::Claim, item.about.clone(), None)
        } else if item.is_sure && all_say(false) {
            ItemVerdict::Wrong(None)
        } else {
            ItemVerdict::Unclear
        }
    }
}
