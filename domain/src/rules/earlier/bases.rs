//! Finds what accounts for each figure of a message, and refuses the figures that nothing accounts for.

use foldhash::HashMap;

use super::backing::{BackedBy, Backings};
use super::sums::Arithmetic;
use super::working::scales;
use crate::records::snapshot::Snapshot;
use crate::records::ties::{Basis, Tie, When};
use crate::records::verdict::{GapCode, JudgedFigure, RefusalCode};
use crate::records::working::Working;
use crate::rules::judge::{Judge, remark};
use crate::rules::tied::Tied;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::time::Time;

impl JudgedFigure {
    /// A tier's price and a scheduled one are the claim's own, and need no working.
    fn worked_by(&mut self, working: Option<&Working>) -> Basis {
        self.working = working.filter(|working| working.lone_price().is_none()).cloned();
        if self.working.is_some() { Basis::Arithmetic } else { Basis::Claim }
    }

    fn settle(&mut self, figure: &Figure, amount: Amount, currency: Currency) {
        let readings = figure.readings();
        (self.amount, self.currency) =
            (if readings.point == amount { readings.point } else { readings.comma }, Some(currency));
    }
}

impl Judge<'_> {
    pub(in crate::rules) fn figures(
        &mut self,
        usable: &[Snapshot],
        every_claim_usable: bool,
        tied: &mut Tied,
    ) -> Vec<JudgedFigure> {
        let (rules, asked, facts) = (self.rules, self.asked, self.facts);
        let arithmetic = Arithmetic::of(rules, asked, usable);
        self.gaps.extend(arithmetic.unworkable.iter().map(|key| remark(GapCode::Arithmetic, Some(key), None)));
        let cited = usable.iter().filter(|claim| claim.value.price().is_none());
        let texts = cited.flat_map(|claim| {
            asked.cited_times(claim).into_iter().filter_map(move |time| {
                Some((&claim.key, claim.value_at(time), claim.figures_at(time, &facts.claim(&claim.key)?.claim)))
            })
        });
        let backings = Backings::new(rules, asked, &arithmetic.sums, texts);
        let percentage_cited = usable.iter().any(|claim| rules.percentage(&claim.value).is_some());
        let (mut judged, mut unbacked, mut unjudged_percentage) = (Vec::new(), Vec::new(), None);
        let (mut cited_backings, untied) = (HashMap::default(), Tie::default());

        for (index, figure) in asked.figures.iter().enumerate() {
            let cited = cited_backings
                .entry(figure)
                .or_insert_with(|| (!figure.doubtful || backings.has_currency_of(figure)).then(|| backings.of(figure)));
            let Some(cited) = *cited else { continue };
            let is_declared = asked.declared.binary_search(&index).is_ok();
            if figure.unit == Denomination::Percent {
                match cited {
                    None if !is_declared && percentage_cited => unbacked.push(index),
                    None if !is_declared => _ = unjudged_percentage.get_or_insert(index),
                    _ => {}
                }
                continue;
            }
            let (amount, currency) = (rules.likely_amount(figure), figure.unit.currency());
            let mut found = JudgedFigure {
                index,
                amount,
                currency,
                backed_by: Vec::new(),
                basis: None,
                working: None,
                formula: None,
            };
            let tie = asked.ties.get(index).unwrap_or(&untied);
            found.basis = (self.by_its_own_claim(figure, tie, tied, &mut found))
                .or_else(|| by_citation(figure, tie, cited?, &mut found))
                .or(tie.in_record.then_some(Basis::Record))
                .or_else(|| self.by_working(figure, tie, tied, &mut found))
                .or((tie.by_buyer && !tie.as_price).then_some(Basis::Buyer))
                .or((is_declared && !self.is_a_subjects_price(tie)).then_some(Basis::Declared));
            match found.basis {
                Some(Basis::Claim | Basis::Arithmetic) => tied.rely_on(&found.backed_by),
                Some(Basis::Record) => self.gaps.push(remark(GapCode::RecordFigure, None, Some(index))),
                Some(Basis::Buyer) => self.gaps.push(remark(GapCode::BuyerFigure, None, Some(index))),
                Some(Basis::Declared) => {}
                None => unbacked.extend((!tied.blame(&tie.about, rules.claims_per_figure)).then_some(index)),
            }
            judged.push(if rules.reads_ties { found } else { JudgedFigure { basis: None, working: None, ..found } });
        }
        // With a cited claim missing, a figure may well be right, and calling it unbacked would mislead the agent.
        for index in unbacked.into_iter().filter(|_| every_claim_usable).take(rules.unbacked_listed) {
            let only = asked.about(index).first().filter(|_| asked.about(index).len() == 1);
            self.refuse(RefusalCode::UnbackedFigure, only, Some(index));
        }
        self.gaps.extend((0..asked.declarations).map(|index| remark(GapCode::DeclaredFigure, None, Some(index))));
        self.gaps.extend(unjudged_percentage.map(|index| remark(GapCode::Percentage, None, Some(index))));
        judged
    }

    fn is_a_subjects_price(&self, tie: &Tie) -> bool {
        tie.clear || (self.asked.infers && tie.as_price && !tie.about.is_empty())
    }

    fn by_its_own_claim(&self, figure: &Figure, tie: &Tie, tied: &Tied, found: &mut JudgedFigure) -> Option<Basis> {
        let with_it = |key: &ClaimKey| {
            let claim = tied.usable(key)?;
            let has_it = |time: &Option<Time>| match claim.value_at(*time).price() {
                Some(price) => self.rules.is_price(figure, price),
                None => tied.figures_in(key, *time).iter().any(|own| self.rules.repeats(figure, own)),
            };
            Some((&claim.key, claim.value_at(self.asked.times_of(tie.when, claim, self.now).into_iter().find(has_it)?)))
        };
        (tie.unlike.is_none() && (!tie.of_each || tie.about.iter().all(|key| with_it(key).is_some()))).then_some(())?;
        let (key, value) = tie.about.iter().find_map(with_it)?;
        value.price().into_iter().for_each(|price| found.settle(figure, price.amount, price.currency));
        found.backed_by = if tie.of_each { tie.about.clone() } else { vec![key.clone()] };
        Some(Basis::Claim)
    }

    fn by_working(&self, figure: &Figure, tie: &Tie, tied: &Tied, found: &mut JudgedFigure) -> Option<Basis> {
        let is_of_a_cited_claim =
            |working: &Working| !self.asked.infers && tie.about.is_empty() && working.lone_price().is_some();
        let working = tie
            .working
            .as_ref()
            .filter(|working| !tie.as_price || scales(working, &tie.about) || is_of_a_cited_claim(working))?;
        let worked = self.rules.work_out(working, |key| tied.usable(key))?;
        self.rules.comes_to(worked, figure, tie.rough).then_some(())?;
        (found.currency, found.backed_by) = (worked.currency.or(found.currency), distinct(working.keys()));
        Some(found.worked_by(Some(working)))
    }
}

pub(super) fn distinct<'k>(keys: impl Iterator<Item = &'k ClaimKey>) -> Vec<ClaimKey> {
    keys.fold(Vec::new(), |mut distinct, key| {
        distinct.extend((!distinct.contains(key)).then(|| key.clone()));
        distinct
    })
}

fn by_citation(figure: &Figure, tie: &Tie, backing: BackedBy, found: &mut JudgedFigure) -> Option<Basis> {
    match backing {
        // A figure that is clearly given as one subject's price is not backed by another subject's.
        BackedBy::Sum(sum) if tie.clear && !sum.keys.iter().any(|key| tie.about.contains(key)) => None,
        // A figure that a price is said to change to is not backed by today's price.
        BackedBy::Sum(sum) if tie.clear && sum.working.is_none() && tie.when.is_some_and(When::is_change) => None,
        BackedBy::Sum(sum) => {
            found.settle(figure, sum.amount, sum.currency);
            found.backed_by = sum.keys.iter().copied().cloned().collect();
            Some(found.worked_by(sum.working.as_ref()))
        }
        BackedBy::Stated(key, _) => {
            found.backed_by.push(key.clone());
            Some(Basis::Claim)
        }
    }
}
