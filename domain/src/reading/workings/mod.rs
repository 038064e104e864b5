//! Proposes how each figure follows from others. It sees usable claims only, and the rules work its proposals out again.

pub mod around;
pub mod bills;
mod operand;
mod prices;
mod scalings;
mod search;

use std::sync::Arc;

use self::around::Surroundings;
use foldhash::{HashMap, HashSet};

use self::operand::{Known, Source};
use super::names::Entry;
use super::quantities::Quantity;
use super::records::RecordLine;
use super::roles::Role;
use super::sizes::Size;
use super::words::Word;
use crate::limits;
use crate::reading::ties::Nearness;
use crate::records::check::ParsedCheck;
use crate::records::snapshot::Snapshot;
use crate::records::ties::{Says, Tie};
use crate::records::working::Operator;
use crate::rules::CURRENT;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::time::Time;

/// A figure, as its message gives it.
pub struct Said {
    pub figure: Figure,
    pub tie: Tie,
    pub role: Role,
    pub claims: Vec<Arc<Entry>>,
    pub around: Surroundings,
    pub nearness: Nearness,
    pub line: usize,
    /// Its line ends with a colon, and so is no part of the list under it.
    pub introduces: bool,
    /// For the total under a bill: how many figures before it are that bill's.
    pub bill: usize,
}

impl Said {
    pub fn new(figure: Figure, in_record: bool) -> Self {
        Self {
            figure,
            tie: Tie { in_record, ..Tie::default() },
            role: Role::Unknown,
            claims: Vec::new(),
            around: Surroundings::default(),
            nearness: Nearness::Nowhere,
            line: 0,
            introduces: false,
            bill: 0,
        }
    }

    fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        let parts = self.around.parts.iter().flat_map(|(_, claims)| claims);
        self.claims
            .iter()
            .chain(parts)
            .chain(&self.around.allowances)
            .chain(self.around.rates.iter().map(|(claim, _)| claim))
            .map(|claim| &claim.key)
    }
}

/// All that a search needs, but for the claims' values.
#[derive(Default)]
pub struct Sums {
    pub(super) figures: Vec<Said>,
    pub(super) replies: Vec<Arc<[Said]>>,
    pub(super) lines: Vec<RecordLine>,
    pub(super) buyers_quantities: Vec<Quantity>,
    pub(super) buyers_sizes: Vec<Size>,
    /// What a figure that is tied to nothing may be a price of.
    pub(super) cited: Vec<Arc<Entry>>,
    /// Find tiers' prices and scheduled ones, and no sums.
    pub(super) only_prices: bool,
    /// The families that the message and the turns just before it name.
    pub(super) named: HashSet<Word>,
}

struct Search<'a> {
    sums: &'a Sums,
    usable: &'a HashMap<ClaimKey, Snapshot>,
    now: Time,
    /// One for each of `Sums::lines`.
    lines: Vec<Known>,
    /// The backed figures of earlier replies, and where those of the last begin.
    lent: Vec<Known>,
    last_reply: usize,
}

impl Sums {
    /// The claims that a working could use.
    pub fn keys(&self) -> Vec<&ClaimKey> {
        let mut seen = HashSet::default();
        let all = self.figures.iter().chain(self.replies.iter().rev().flat_map(|reply| reply.iter()));
        all.flat_map(Said::keys).filter(|key| seen.insert(*key)).take(limits::TIES_IN_A_CHECK).collect()
    }

    pub fn propose(&self, asked: &mut ParsedCheck, usable: &HashMap<ClaimKey, Snapshot>, now: Time) {
        let lines = self.lines.iter().map(|line| Known::given(line.amount, line.family, Source::Record)).collect();
        let mut search = Search { sums: self, usable, now, lines, lent: Vec::new(), last_reply: 0 };
        for reply in &self.replies {
            let backed = search.message(reply);
            search.last_reply = search.lent.len();
            search.lent.extend(backed.into_iter().flatten().filter(|(_, is_exact)| *is_exact).map(|(known, _)| known));
        }
        let backed = search.message(&self.figures);
        for (tie, (known, _)) in
            asked.ties.iter_mut().zip(&backed).filter_map(|(tie, known)| Some((tie, known.as_ref()?)))
        {
            tie.in_record |= known.source == Source::Record;
            tie.working =
                (known.source == Source::Worked || known.working.lone_price().is_some()).then(|| known.working.clone());
        }
        if self.only_prices {
            return;
        }
        for (index, tie) in
            asked.ties.iter_mut().enumerate().filter(|(index, _)| backed.get(*index).is_some_and(Option::is_none))
        {
            let by_count = || search.by_its_count(&self.figures[index]);
            tie.expected = bills::totals(&self.figures, &backed, index)
                .into_iter()
                .next()
                .or_else(by_count)
                .map(|known| known.working);
        }
        // `£24 instead of £30, so 20% off`.
        let prices: Vec<&Known> = backed
            .iter()
            .flatten()
            .map(|(known, _)| known)
            .filter(|known| matches!(known.source, Source::Claim | Source::Record))
            .take(6)
            .collect();
        let alike = prices.iter().flat_map(|dear| {
            prices
                .iter()
                .filter(|cheap| cheap.amount < dear.amount && cheap.family == dear.family && cheap.per == dear.per)
                .map(|cheap| dear.then(Operator::PercentLess, cheap))
        });
        let savings: Vec<Known> = alike.collect();
        for term in &mut asked.terms {
            if let Says::Percent { amount, .. } = term.says {
                let saving = savings.iter().find(|saving| saving.amount.round() == amount.approximate().round());
                term.tie.working = saving.map(|saving| saving.working.clone());
            }
        }
    }
}

impl Search<'_> {
    fn stated(&self, said: &Said) -> Option<Known> {
        let with_it =
            |claim: &Arc<Entry>| self.prices(said, claim).into_iter().find(|price| self.is_written(said, price));
        let amount = CURRENT.likely_amount(&said.figure);
        let given = |family, source| Known { per: said.figure.per, ..Known::given(amount, family, source) };
        let family = || self.sums.lines.iter().filter(|line| line.amount == amount).find_map(|line| line.family);
        let is_value = said.tie.unlike.is_none()
            && (!said.tie.of_each || said.claims.iter().all(|claim| with_it(claim).is_some()));
        let claims = if said.claims.is_empty() { &self.sums.cited } else { &said.claims };
        let own = claims
            .iter()
            .take(limits::TIES)
            .filter(|_| is_value)
            .find_map(with_it)
            .filter(|own| !said.claims.is_empty() || own.working.lone_price().is_some());
        own.or_else(|| {
            (said.tie.in_record && said.figure.unit != Denomination::Percent).then(|| given(family(), Source::Record))
        })
        .or_else(|| (said.tie.by_buyer && said.role == Role::Theirs).then(|| given(None, Source::Buyer)))
    }

    /// What backs each figure, and whether it is exact and so may be worked with.
    fn message(&self, figures: &[Said]) -> Vec<Option<(Known, bool)>> {
        let figures = &figures[..figures.len().min(limits::TIED_FIGURES)];
        let mut backed: Vec<_> = figures.iter().map(|said| self.stated(said).map(|known| (known, true))).collect();
        let is_open = |index: &usize| backed[*index].is_none() && figures[*index].figure.unit != Denomination::Percent;
        let open: Vec<usize> =
            (0..figures.len()).filter(is_open).take(if self.sums.only_prices { 0 } else { limits::WORKINGS }).collect();
        // A total may stand before its parts, so what is left is tried again once something has been found.
        for round in 0..2 {
            if round > 0 && open.iter().all(|index| backed[*index].is_none()) {
                break;
            }
            for index in open.iter().copied() {
                if backed[index].is_none() {
                    let (before, after) = (exact(&backed[..index]), exact(&backed[index + 1..]));
                    backed[index] =
                        self.account_for(&figures[index], &before, &after, &bills::totals(figures, &backed, index));
                }
            }
        }
        backed
    }

    fn account_for(&self, said: &Said, before: &[&Known], after: &[&Known], bill: &[Known]) -> Option<(Known, bool)> {
        let amount = CURRENT.likely_amount(&said.figure);
        let Some(mut known) = self.find(said, before, after, bill) else {
            return self.is_total_of_lines(said).then(|| (Known::given(amount, None, Source::Record), true));
        };
        let off = (known.amount.abs() - amount.approximate()).abs();
        if off > 1e-9 && off < 0.01 {
            // What follows from it is worked out from the figure as it was written.
            let rounded = known.then(Operator::Rounded, &Known::count(2.into()));
            known = if (rounded.amount - amount.approximate()).abs() < 1e-9 { rounded } else { known };
        }
        Some((
            Known {
                per: said.figure.per.or(known.per.filter(|_| !said.around.says_year)),
                source: Source::Worked,
                ..known
            },
            off < 0.01,
        ))
    }
}

fn exact(backed: &[Option<(Known, bool)>]) -> Vec<&Known> {
    backed.iter().flatten().filter(|(_, is_exact)| *is_exact).map(|(known, _)| known).collect()
}
