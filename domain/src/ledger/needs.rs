//! How a command says which part of the state it will read.

use super::partial::PartialTable;
use super::state::{State, Whom};
use super::table::Record;
use crate::claim::Claim;
use crate::records::escalation::Escalation;
use crate::records::revisit::Revisit;
use crate::records::watch::Watch;
use crate::types::names::{ClaimKey, Name};

/// The records that a command asked for and that are not loaded yet.
#[derive(Debug, Default, PartialEq)]
pub struct Missing {
    pub claims: Vec<ClaimKey>,
    pub followers_of: Vec<Name>,
    pub escalations: Vec<String>,
    pub escalations_on: Vec<ClaimKey>,
    pub outcomes: Vec<String>,
    pub grants: Vec<String>,
    pub watches: Vec<String>,
    pub revisits: Vec<String>,
    pub first_seen: Vec<String>,
    pub is_erased: Vec<u64>,
    pub erasable: Vec<Whom>,
}

/// Collects what a command will read. A method returns its record once that is loaded, so one need can lead to another.
/// The command is asked again until nothing is missing. People, keys, sources and webhooks are always loaded.
pub struct Needs<'a> {
    state: &'a State,
    missing: Missing,
}

fn record<'a, R: Record>(table: &'a PartialTable<R>, id: &str, missing: &mut Vec<String>) -> Option<&'a R> {
    table.get(id).inspect_err(|_| missing.push(id.to_owned())).ok()?
}

fn group<'a, R: Record, G: Clone + std::ops::Deref<Target = str>>(
    table: &'a PartialTable<R>,
    group: &G,
    missing: &mut Vec<G>,
) -> impl Iterator<Item = &'a R> + use<'a, R, G> {
    table.in_group(group).inspect_err(|_| missing.push(group.clone())).into_iter().flatten()
}

impl<'a> Needs<'a> {
    /// Returns what `ask` asks for and the state lacks, or `None` if everything is loaded.
    pub fn missing_from(state: &'a State, ask: impl FnOnce(&mut Self)) -> Option<Missing> {
        let mut needs = Self { state, missing: Missing::default() };
        ask(&mut needs);
        Some(needs.missing).filter(|missing| *missing != Missing::default())
    }

    pub fn claim(&mut self, key: &ClaimKey) -> Option<&'a Claim> {
        self.state.claims.get(key).inspect_err(|_| self.missing.claims.push(key.clone())).ok()?
    }

    pub fn claims<'k>(&mut self, keys: impl IntoIterator<Item = &'k ClaimKey>) {
        keys.into_iter().for_each(|key| _ = self.claim(key));
    }

    /// Asks for the source's followers, the claims that its last good read confirmed. Returns whether they are loaded.
    pub fn followers_of(&mut self, source: &Name) -> bool {
        self.state.claims.in_group(source).inspect_err(|_| self.missing.followers_of.push(source.clone())).is_ok()
    }

    pub fn escalation(&mut self, id: &str) -> Option<&'a Escalation> {
        record(&self.state.escalations, id, &mut self.missing.escalations)
    }

    /// Asks for the open escalation on this key.
    pub fn escalation_on(&mut self, key: &ClaimKey) -> Option<&'a Escalation> {
        group(&self.state.escalations, key, &mut self.missing.escalations_on).next()
    }

    pub fn outcome(&mut self, check_id: &str) {
        record(&self.state.outcomes, check_id, &mut self.missing.outcomes);
    }

    pub fn grant(&mut self, id: &str) {
        record(&self.state.grants, id, &mut self.missing.grants);
    }

    pub fn watch(&mut self, id: &str) -> Option<&'a Watch> {
        record(&self.state.watches, id, &mut self.missing.watches)
    }

    pub fn revisit(&mut self, id: &str) -> Option<&'a Revisit> {
        record(&self.state.revisits, id, &mut self.missing.revisits)
    }

    pub fn first_seen(&mut self, fingerprint: &String) {
        self.missing.first_seen.extend(self.state.first_seen.get(fingerprint).is_err().then(|| fingerprint.clone()));
    }

    pub fn is_erased(&mut self, seq: u64) {
        self.missing.is_erased.extend(self.state.is_erased.get(&seq).is_err().then_some(seq));
    }

    pub fn erasable(&mut self, whom: &Whom) {
        self.missing.erasable.extend(self.state.erasable.get(whom).is_err().then(|| whom.clone()));
    }
}
