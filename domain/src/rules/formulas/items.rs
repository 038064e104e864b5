//! Judges a message's reading under rules 3. This file holds what is common to figures, terms and promises.

use foldhash::HashSet;

use super::citations::CitedOrders;
use super::evaluate::{Evaluator, Unworkable};
use super::steps::CitationStep;
use crate::records::formula::Formula;
use crate::records::reading::{Item, Reading};
use crate::records::ties::Basis;
use crate::records::verdict::{Finding, GapCode, JudgedFigure, JudgedTerm, RefusalCode, Remark};
use crate::rules::judge::{Judge, Judged, remark};
use crate::rules::tied::Tied;
use crate::types::names::ClaimKey;

/// The rules' judgement of one figure, term or promise.
pub(super) enum ItemVerdict {
    /// The formula is given where it is a step of the citations, and not the item's own.
    Backed(Basis, Vec<ClaimKey>, Option<Formula>),
    Wrong(Option<Formula>),
    Unclear,
    /// The item rests on these claims, some of which are not usable.
    Withheld(Vec<ClaimKey>),
    NotChecked,
}

pub(super) struct Items<'a> {
    pub evaluator: Evaluator<'a>,
    pub cited: &'a CitedOrders,
    pub cited_keys: HashSet<&'a ClaimKey>,
    pub steps: std::cell::OnceCell<Vec<CitationStep>>,
    /// Claims beyond the cited ones may be used.
    pub infers: bool,
}

impl Items<'_> {
    pub fn cites(&self) -> bool {
        !self.infers || !self.cited_keys.is_empty()
    }

    pub fn uses_an_uncited_claim(&self, item: &Item) -> bool {
        item.used_keys().iter().any(|key| !self.cited_keys.contains(key))
    }

    pub fn backed(formula: &Formula, is_a_step: bool) -> ItemVerdict {
        let keys: Vec<ClaimKey> = formula.keys().into_iter().cloned().collect();
        let basis = match formula {
            Formula::Buyers(_) => Basis::Buyer,
            _ if keys.is_empty() && formula.uses_a_record() => Basis::Record,
            _ if formula.is_a_claims_own_value() => Basis::Claim,
            _ => Basis::Arithmetic,
        };
        ItemVerdict::Backed(basis, keys, (is_a_step && basis == Basis::Arithmetic).then(|| formula.clone()))
    }

    pub fn unworkable(why: &Unworkable, item: &Item) -> ItemVerdict {
        match why {
            Unworkable::Withheld => ItemVerdict::Withheld(item.used_keys().into_iter().cloned().collect()),
            _ => ItemVerdict::Unclear,
        }
    }
}

impl Judge<'_> {
    pub(in crate::rules) fn items(&mut self, reading: &Reading, every_claim_usable: bool, tied: &mut Tied) -> Judged {
        let asked = self.asked;
        let usable = |key: &ClaimKey| tied.usable(key);
        let evaluator = Evaluator { rules: self.rules, usable: &usable, citations: &asked.citations, now: self.now };
        let cited = evaluator.cited_orders();
        let cited_keys = asked.cited_keys().into_iter().collect();
        let items = Items { evaluator, cited: &cited, cited_keys, steps: Default::default(), infers: asked.infers };
        let figures: Vec<ItemVerdict> =
            asked.figures.iter().zip(&reading.figures).map(|(figure, item)| items.figure(figure, item)).collect();
        let [terms, promises] = [&reading.terms, &reading.promises]
            .map(|all| all.iter().map(|each| items.assertion(each)).collect::<Vec<_>>());
        let currencies: Vec<_> = figures
            .iter()
            .map(|outcome| match outcome {
                ItemVerdict::Backed(_, keys, _) => {
                    keys.iter().find_map(|key| Some(usable(key)?.value.price()?.currency))
                }
                _ => None,
            })
            .collect();
        let amounts: Vec<_> = (asked.figures.iter().zip(&currencies))
            .zip(&reading.figures)
            .map(|((figure, currency), item)| items.amount_meant(figure, item, *currency))
            .collect();
        drop(items);

        let mut judged = Judged { quote: cited.quote().filter(|_| every_claim_usable), ..Judged::default() };
        let mut tally = Remarks { judge: self, tied, every_claim_usable, listed: 0 };
        for (index, (outcome, item)) in figures.into_iter().zip(&reading.figures).enumerate() {
            let (JudgedTerm { backed_by, basis }, formula) =
                tally.note(outcome, item, remark(RefusalCode::UnbackedFigure, None, Some(index)));
            let currency = currencies[index].or(asked.figures[index].unit.currency());
            judged.figures.push(JudgedFigure {
                index,
                amount: amounts[index],
                currency,
                backed_by,
                basis,
                working: None,
                formula,
            });
        }
        for (index, (outcome, term)) in terms.into_iter().zip(&reading.terms).enumerate() {
            let code =
                if term.item.about.is_empty() { RefusalCode::UnbackedFigure } else { RefusalCode::ValueMismatch };
            judged
                .terms
                .push(tally.note(outcome, &term.item, Remark { term: Some(index), ..remark(code, None, None) }).0);
        }
        for (index, (outcome, promise)) in promises.into_iter().zip(&reading.promises).enumerate() {
            let refusal = Remark { promise: Some(index), ..remark(RefusalCode::UnbackedPromise, None, None) };
            judged.promises.push(tally.note(outcome, &promise.item, refusal).0);
        }
        if reading.is_too_long {
            self.refuse(RefusalCode::TooLong, None, None);
        }
        self.gaps.extend(reading.model_failed.then(|| remark(GapCode::ReaderFailed, None, None)));
        self.gaps.extend(cited.omissions.iter().map(|(key, _)| remark(GapCode::Arithmetic, Some(key), None)));
        self.gaps
            .extend((cited.orders.len() > 1 && !asked.has_message).then(|| remark(GapCode::Arithmetic, None, None)));
        self.gaps.extend((0..asked.declarations).map(|index| remark(GapCode::DeclaredFigure, None, Some(index))));
        judged
    }
}

/// Turns outcomes into refusals and gaps.
struct Remarks<'j, 'a, 't> {
    judge: &'j mut Judge<'a>,
    tied: &'j mut Tied<'t>,
    every_claim_usable: bool,
    listed: usize,
}

impl Remarks<'_, '_, '_> {
    fn note(
        &mut self,
        outcome: ItemVerdict,
        item: &Item,
        refusal: Remark<RefusalCode>,
    ) -> (JudgedTerm, Option<Formula>) {
        let most = self.judge.rules.claims_per_figure;
        let gap =
            |code| Remark { code, key: None, index: refusal.index, term: refusal.term, promise: None, finding: None };
        let (finding, formula) = match outcome {
            ItemVerdict::Backed(basis, backed_by, formula) => {
                self.tied.rely_on(&backed_by);
                self.judge.gaps.extend((basis == Basis::Record).then(|| gap(GapCode::RecordFigure)));
                self.judge.gaps.extend((basis == Basis::Buyer).then(|| gap(GapCode::BuyerFigure)));
                return (JudgedTerm { backed_by, basis: Some(basis) }, formula);
            }
            ItemVerdict::NotChecked => {
                let is_noted = self.judge.gaps.iter().any(|gap| gap.code == GapCode::Percentage);
                self.judge.gaps.extend((item.about.is_empty() && !is_noted).then(|| gap(GapCode::Percentage)));
                return Default::default();
            }
            // A claim that was retired since the message was read is not there to blame.
            ItemVerdict::Withheld(keys) if keys.iter().any(|key| self.tied.is_unusable(key)) => {
                self.tied.blame(&keys, most);
                return Default::default();
            }
            ItemVerdict::Wrong(formula) => (Finding::Wrong, formula),
            ItemVerdict::Withheld(_) | ItemVerdict::Unclear => (Finding::Unclear, None),
        };
        // With a cited claim missing, a figure may well be right, and calling it unbacked would mislead the agent.
        if self.every_claim_usable && self.listed < self.judge.rules.unbacked_listed {
            let named: Vec<&ClaimKey> = match finding {
                Finding::Wrong => formula.as_ref().map_or_else(|| item.used_keys(), Formula::keys),
                Finding::Unclear => item
                    .rivals
                    .iter()
                    .chain(&item.about)
                    .filter(|key| self.tied.usable(key).is_some())
                    .take(most)
                    .collect(),
            };
            self.tied.rely_on(named);
            let key = item.about.first().filter(|_| item.about.len() == 1).cloned();
            self.judge.refusals.push(Remark { key, finding: Some(finding), ..refusal });
            self.listed += 1;
        }
        (JudgedTerm::default(), formula)
    }
}
