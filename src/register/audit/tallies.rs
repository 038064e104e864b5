//! Counts checks by reason, claim, owner and the like, for the report and for a backtest.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use crate::store::tables::checks::{CheckGroup, Objection, Unbacked};
use domain::limits;
use domain::records::outcome::Sending;
use domain::records::verdict::StoppedAs;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Tally {
    /// The reason, finding, cause, figure, key, owner, agent or date.
    pub name: String,
    pub checks: u64,
    pub refused: u64,
    pub sent_anyway: u64,
}

/// Each counts refused checks, the most first. A check with two reasons counts under each.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Refusals {
    pub by_reason: Vec<Tally>,
    /// A wrong figure counts for the claims that it was tied to.
    pub by_claim: Vec<Tally>,
    pub by_owner: Vec<Tally>,
    /// Of unbacked figures: `stale`, `other_subject` or `unknown`.
    pub by_cause: Vec<Tally>,
    /// The commonest figures that were tied to no claim, each as an amount and a currency.
    pub untied: Vec<Tally>,
}

#[derive(Default)]
pub struct Tallies(BTreeMap<String, Tally>);

impl Tallies {
    pub fn add(&mut self, names: impl IntoIterator<Item = String>, group: &CheckGroup) {
        let refused = if group.objections.is_empty() { 0 } else { group.checks };
        for name in names.into_iter().collect::<BTreeSet<_>>() {
            let tally = self.0.entry(name.clone()).or_insert_with(|| Tally { name, ..Tally::default() });
            tally.checks += group.checks;
            tally.refused += refused;
            tally.sent_anyway += if group.outcome == Some(Sending::Sent) { refused } else { 0 };
        }
    }

    pub fn by_name(self) -> Vec<Tally> {
        self.0.into_values().collect()
    }

    pub fn most_refused_first(self) -> Vec<Tally> {
        let mut tallies = self.by_name();
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.refused));
        tallies.truncate(limits::PAGE_MAX);
        tallies
    }
}

/// The running counts of refused checks by reason, claim, owner, cause and untied figure, in that order.
#[derive(Default)]
pub struct Objections([Tallies; 5]);

impl Objections {
    pub fn add(&mut self, group: &CheckGroup) {
        let ([reasons, claims, owners, causes, untied], all) = (&mut self.0, || group.objections.iter());
        let figures = || all().filter_map(|Objection(.., why)| why.as_ref());
        reasons.add(all().map(|Objection(code, ..)| code.to_string()), group);
        claims.add(all().filter_map(|Objection(_, key, ..)| Some(key.as_ref()?.to_string())), group);
        owners.add(all().filter_map(|Objection(.., owner, _)| Some(owner.as_ref()?.to_string())), group);
        causes.add(figures().map(|Unbacked(cause, _)| cause.to_string()), group);
        untied.add(figures().filter_map(|Unbacked(_, untied)| untied.clone()), group);
    }
}

impl From<Objections> for Refusals {
    fn from(objections: Objections) -> Self {
        let [by_reason, by_claim, by_owner, by_cause, mut untied] = objections.0.map(Tallies::most_refused_first);
        untied.truncate(limits::UNTIED_LISTED);
        Self { by_reason, by_claim, by_owner, by_cause, untied }
    }
}

/// The counts of stopped actions by finding. All four findings are listed, in their order of precedence.
#[derive(Default)]
pub struct StoppedCounts(BTreeMap<StoppedAs, (u64, u64)>);

impl StoppedCounts {
    pub fn add(&mut self, finding: StoppedAs, checks: u64, were_sent: bool) {
        let (all, sent) = self.0.entry(finding).or_default();
        *all += checks;
        *sent += if were_sent { checks } else { 0 };
    }
}

impl From<StoppedCounts> for Vec<Tally> {
    fn from(StoppedCounts(counts): StoppedCounts) -> Self {
        let tally = |finding: &StoppedAs| {
            let (checks, sent_anyway) = counts.get(finding).copied().unwrap_or_default();
            Tally { name: finding.to_string(), checks, refused: checks, sent_anyway }
        };
        StoppedAs::ALL.iter().map(tally).collect()
    }
}
