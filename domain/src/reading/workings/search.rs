//! Looks for one figure's working.
//!
//! Each combination that is tried lets more invented figures through by chance. So a price is only ever scaled, and
//! sums and differences are tried among figures that belong together.

use super::operand::{Known, Source, estimate};
use super::prices::is_for;
use super::scalings::periods;
use super::{Said, Search};
use crate::reading::roles::Role;
use crate::records::ties::Unlike;
use crate::records::working::{Operand, Operator, Step};
use crate::rules::CURRENT;
use crate::rules::earlier::working::scales;
use crate::types::period::Period;

/// Of the figures in the message, and of the claims that a figure is tied to.
const NEAR: usize = 12;
const STEPS: usize = 60;
/// Of a record's lines, where any choice of them may be added up.
const LINES: usize = 7;

fn pairs<'a>(these: &[&'a Known]) -> Vec<(&'a Known, &'a Known)> {
    these
        .iter()
        .enumerate()
        .flat_map(|(index, one)| these[index + 1..].iter().map(move |other| (*one, *other)))
        .collect()
}

fn sum_of<'a>(parts: impl IntoIterator<Item = &'a Known>) -> Option<Known> {
    parts.into_iter().cloned().reduce(|sum, part| sum.then(Operator::Plus, &part))
}

fn runs(these: &[&Known]) -> Vec<Known> {
    let mut sums = Vec::new();
    for (start, first) in these.iter().enumerate() {
        sums.extend(these[start + 1..].iter().scan((*first).clone(), |sum, next| {
            *sum = sum.then(Operator::Plus, next);
            Some(sum.clone())
        }));
    }
    sums
}

fn choices(these: &[&Known]) -> Vec<Known> {
    let these = &these[..these.len().min(LINES)];
    let chosen = |bits: u32| {
        sum_of(these.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1).map(|(_, known)| *known))
    };
    (1..1_u32 << these.len()).filter(|bits| bits.count_ones() > 1).filter_map(chosen).collect()
}

fn distinct<'a>(all: impl IntoIterator<Item = &'a Known>, most: usize) -> Vec<&'a Known> {
    let mut kept: Vec<&Known> = Vec::new();
    for known in all {
        kept.extend(Some(known).filter(|_| kept.len() < most && kept.iter().all(|other| other.amount != known.amount)));
    }
    kept
}

impl Search<'_> {
    fn is_close(said: &Said, amount: f64, roughly: bool) -> bool {
        let off = (CURRENT.likely_amount(&said.figure).approximate() - amount.abs()).abs();
        off < 1.0 || (roughly && off <= amount.abs() * 0.06)
    }

    fn confirms(&self, said: &Said, known: &Known, roughly: bool) -> bool {
        let steps = &known.working.0;
        let is_fair = match &steps[..] {
            // A price by itself is no working. It may only be rounded, as in `about £30` for £29.
            [Step::Operand(Operand::Claim(key))] => {
                let said_amount = said.figure.amount.approximate();
                let is_round = said_amount % 5.0 == 0.0 || said_amount == known.amount.round();
                said.tie.unlike.is_none()
                    && said.tie.when.is_none_or(|when| !when.is_change())
                    && !said.tie.of_each
                    && (said.tie.about.contains(key) || (said.tie.about.is_empty() && said.role != Role::Price))
                    && (!roughly || is_round)
            }
            // A tier's price or a scheduled one needs its own words.
            [Step::Operand(Operand::Price(of))] if !of.is_total => {
                roughly
                    && said.figure.amount.approximate() != known.amount
                    && said.figure.amount.approximate() % 5.0 == 0.0
            }
            _ => said
                .around
                .ordered
                .filter(|_| said.tie.unlike == Some(Unlike::Total) && said.bill == 0)
                .is_none_or(|count| is_for(&known.working, count)),
        };
        Self::is_close(said, known.amount, roughly)
            && is_fair
            && known.working.0.len() <= STEPS
            && (!said.tie.as_price || scales(&known.working, &said.tie.about))
            && CURRENT
                .work_out(&known.working, |key| self.usable.get(key))
                .is_some_and(|worked| CURRENT.comes_to(worked, &said.figure, roughly))
    }

    /// `before` and `after` are the message's other backed figures, in order.
    pub fn find(&self, said: &Said, before: &[&Known], after: &[&Known], bill: &[Known]) -> Option<Known> {
        let (before, after) = (&before[before.len().saturating_sub(NEAR)..], &after[..after.len().min(NEAR)]);
        let all_own: Vec<Known> = said.claims.iter().flat_map(|claim| self.prices(said, claim)).collect();
        let own: Vec<&Known> = all_own.iter().take(NEAR).collect();
        let near = distinct(before.iter().rev().chain(after).copied(), NEAR);
        let ours: Vec<&Known> = near.iter().copied().filter(|known| known.source != Source::Buyer).collect();

        let mut starts: Vec<Known> =
            if said.bill > 0 { bill.to_vec() } else { own.iter().chain(&ours).copied().cloned().collect() };
        let tiered: Vec<Known> = said
            .claims
            .iter()
            .take(NEAR)
            .filter(|_| said.bill == 0)
            .flat_map(|claim| self.tiered_totals(said, claim))
            .take(NEAR)
            .collect();
        starts.splice(..0, tiered.iter().cloned());
        if matches!(said.role, Role::Difference | Role::Unknown) {
            starts.extend(
                pairs(&tiered.iter().take(4).collect::<Vec<_>>()).into_iter().map(|(one, other)| one.gap_to(other)),
            );
            let alike =
                pairs(&near[..near.len().min(4)]).into_iter().chain(pairs(&own).into_iter().filter(|_| own.len() <= 4));
            starts.extend(alike.map(|(one, other)| gap_for_one_period(one, other)));
        }
        if said.role != Role::Price {
            starts.extend(self.named_together(said));
        }
        let exactly = || self.scaled(said, &starts, false);
        let combined = || {
            self.combined(said, &all_own, before, after)
                .into_iter()
                .find(|known| self.confirms(said, known, false) && !Period::contradicts(known.per, said.figure.per))
        };
        exactly()
            .or_else(|| (said.role != Role::Price).then(combined)?)
            .or_else(|| self.scaled(said, &starts, said.tie.rough))
    }

    /// What a total for so many should have been.
    pub fn by_its_count(&self, said: &Said) -> Option<Known> {
        let ([only], Some(count), [_]) = (&said.claims[..], said.around.ordered, &said.around.near[..]) else {
            return None;
        };
        let price = self
            .totals(said, only, count)
            .into_iter()
            .next()
            .filter(|_| !said.around.is_for_one && said.around.rates.is_empty() && said.around.parts.len() < 2)?;
        let period = periods(price.per, said).into_iter().next()?;
        Some(period.iter().fold(price, |total, (operator, by)| total.then(*operator, by)))
    }

    /// The simplest that fits.
    fn scaled(&self, said: &Said, starts: &[Known], roughly: bool) -> Option<Known> {
        let (multiples, rates) = (self.multiples(said), self.rates(said));
        let starts: Vec<_> = starts
            .iter()
            .flat_map(|start| periods(start.per, said).into_iter().map(move |period| (start, period)))
            .collect();
        let scalings = rates.iter().flat_map(|rate| multiples.iter().map(move |multiple| (multiple, rate)));
        scalings.into_iter().find_map(|(multiple, rate)| {
            starts.iter().find_map(|(start, period)| {
                multiple.suits(start, said).then_some(())?;
                let pack =
                    start.pack.filter(|_| !multiple.units.is_empty()).map(|pack| (Operator::Over, Known::count(pack)));
                let steps = || multiple.steps.iter().chain(&pack).chain(period).chain(rate);
                let amount =
                    steps().fold(start.amount, |amount, (operator, by)| estimate(amount, *operator, by.amount));
                let worked = || steps().fold((*start).clone(), |known, (operator, by)| known.then(*operator, by));
                Self::is_close(said, amount, roughly).then(worked).filter(|known| self.confirms(said, known, roughly))
            })
        })
    }

    /// `10 seats plus SSO`: each thing that the sentence names, times its count. And the gap between two of them.
    fn named_together(&self, said: &Said) -> Vec<Known> {
        const MOST: usize = 64;
        let (mut sums, mut each): (Vec<Known>, Vec<Vec<Known>>) = Default::default();
        for (count, claims) in &said.around.parts {
            let prices: Vec<Known> = claims.iter().flat_map(|claim| self.prices(said, claim)).collect();
            let counted =
                count.iter().flat_map(|count| claims.iter().flat_map(|claim| self.totals(said, claim, *count)));
            let options: Vec<Known> = counted.chain(prices.iter().cloned()).collect();
            let longer =
                |sum: &Known| options.iter().map(|option| sum.then(Operator::Plus, option)).collect::<Vec<_>>();
            sums = if sums.is_empty() { options.clone() } else { sums.iter().flat_map(longer).take(MOST).collect() };
            each.push(prices);
        }
        match &each[..] {
            [one, other] if said.role == Role::Difference => {
                one.iter().flat_map(|one| other.iter().map(|other| gap_for_one_period(one, other))).collect()
            }
            [variants] if said.role == Role::Difference && variants.len() == 2 => {
                vec![gap_for_one_period(&variants[0], &variants[1])]
            }
            [_, _, ..] => sums,
            _ => Vec::new(),
        }
    }

    /// Sums and differences that are not scaled.
    fn combined(&self, said: &Said, own: &[Known], before: &[&Known], after: &[&Known]) -> Vec<Known> {
        let in_message = [before, after].concat();
        let near = distinct(before.iter().rev().chain(after).copied(), NEAR);
        let lent = distinct(self.lent.iter().rev(), 2 * NEAR);
        let ours = |known: &&Known| known.source != Source::Buyer;
        let mut found: Vec<Known> = lent.iter().copied().filter(ours).cloned().collect();
        let is_a_total = said.role == Role::Total;

        // A thing's price against the same thing's.
        let lines = distinct(self.lines.iter().rev().filter(|line| line.family.is_some()), usize::MAX);
        let stated = distinct(own.iter().chain(near.iter().chain(&lent).copied()), usize::MAX);
        let paid = stated.iter().flat_map(|one| lines.iter().map(move |line| (*one, *line)));
        let mut gaps: Vec<_> = pairs(&distinct(near.iter().chain(&lent).copied(), usize::MAX));
        gaps.extend(paid);
        gaps.retain(|(one, other)| one.family.is_some() && one.family == other.family);
        // Two things' prices make a difference, and never a total.
        let are_things = |(one, other): &(&Known, &Known)| one.family.is_some() && other.family.is_some();
        gaps.extend(pairs(&near).into_iter().filter(|pair| !is_a_total || !are_things(pair)));
        let priced: Vec<&Known> =
            self.sums.lines.iter().zip(&self.lines).filter(|(line, _)| line.is_price).map(|(_, known)| known).collect();
        let is_meant =
            |line: &&Known| priced.len() <= 3 || line.family.is_some_and(|family| self.sums.named.contains(&family));
        let swapped = distinct(priced.iter().rev().copied().filter(is_meant), 3);
        let offered =
            near.iter().filter(|known| known.source == Source::Claim && said.role == Role::Difference).take(2);
        gaps.extend(offered.flat_map(|one| swapped.iter().map(move |line| (*one, *line))));
        let worked: Vec<&Known> =
            distinct(near.iter().chain(&lent).copied().filter(|known| known.source == Source::Worked), 5);
        let changes: Vec<&Known> = worked
            .iter()
            .copied()
            .filter(|known| said.bill == 0 || known.working.0.last() == Some(&Step::Operator(Operator::Minus)))
            .collect();
        gaps.extend(pairs(&changes));
        found.extend(gaps.into_iter().map(|(one, other)| one.gap_to(other)));

        let ours: Vec<&Known> = in_message.into_iter().filter(ours).filter(|_| said.bill == 0).collect();
        found.extend(runs(&ours));
        found.extend(choices(&changes));
        if matches!(said.role, Role::Total | Role::Difference) {
            found.extend(choices(&distinct(ours.iter().rev().copied(), 5)));
            let latest: Vec<&Known> =
                self.lent[self.last_reply..].iter().filter(|known| known.source != Source::Buyer).take(NEAR).collect();
            found.extend(runs(&latest));
            // The last total, with what this message adds to it.
            let added = if ours.is_empty() { own.iter().take(1).collect() } else { ours.clone() };
            let last_total = latest.iter().rev().take(2).filter(|_| is_a_total && said.bill == 0);
            found.extend(last_total.filter_map(|total| sum_of([*total].into_iter().chain(added.iter().copied()))));
            // A balance or an order's total, after a change to it.
            let totals = distinct(self.lines.iter().rev().filter(|line| line.family.is_none()), 6);
            let changes = distinct(worked.iter().chain(&near).copied(), 5);
            for (total, change) in totals.iter().flat_map(|total| changes.iter().map(move |change| (total, change))) {
                found.extend([total.gap_to(change), total.then(Operator::Plus, change)]);
            }
        }
        found
    }

    /// Whether it is a total of some of the records' lines: of those that are being talked about, or of a short record's.
    pub fn is_total_of_lines(&self, said: &Said) -> bool {
        let prices = || self.sums.lines.iter().zip(&self.lines).rev().filter(|(line, _)| line.is_price);
        let named = prices().filter(|(line, _)| line.family.is_some_and(|family| self.sums.named.contains(&family)));
        let mut totals = choices(&distinct(named.map(|(_, known)| known), LINES));
        let mut records: Vec<usize> = prices().map(|(line, _)| line.record).collect();
        records.dedup();
        for record in records.into_iter().take(3) {
            let lines: Vec<&Known> =
                prices().filter(|(line, _)| line.record == record).map(|(_, known)| known).collect();
            totals.extend(choices(if lines.len() <= 5 { &lines } else { &[] }));
        }
        let sums = distinct(
            self.sums.lines.iter().zip(&self.lines).rev().filter(|(line, _)| !line.is_price).map(|(_, known)| known),
            4,
        );
        totals.extend(choices(if said.role == Role::Total { &sums } else { &[] }));
        said.role != Role::Price && totals.iter().any(|total| self.confirms(said, total, false))
    }
}

/// `£29 a month` against `£290 a year`.
fn gap_for_one_period(one: &Known, other: &Known) -> Known {
    let yearly = |known: &Known| match known.per {
        Some(Period::Month) if one.per != other.per && [one.per, other.per].contains(&Some(Period::Year)) => {
            Known { per: Some(Period::Year), ..known.then(Operator::Times, &Known::count(12.into())) }
        }
        _ => known.clone(),
    };
    yearly(one).gap_to(&yearly(other))
}
