//! The claims that a check's figures and terms are tied to, and which of them its verdict has used.

use foldhash::HashMap;

use super::{Facts, Rules};
use crate::claim::state::ResolvedClaim;
use crate::records::check::ParsedCheck;
use crate::records::snapshot::Snapshot;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::time::Time;

pub(super) struct Tied<'a> {
    live: HashMap<&'a ClaimKey, Standing<'a>>,
    used: Vec<ClaimKey>,
}

struct Standing<'a> {
    resolved: &'a ResolvedClaim,
    snapshot: Snapshot,
    /// The verdict lists this claim already.
    is_listed: bool,
}

impl<'a> Tied<'a> {
    pub fn new(rules: &Rules, asked: &ParsedCheck, facts: &'a Facts, now: Time) -> Self {
        let mut live = HashMap::default();
        if rules.formulas.is_some() || !asked.ties.is_empty() || !asked.terms.is_empty() {
            for (claims, is_listed) in [(&facts.claims, true), (&facts.found, false)] {
                for resolved in claims
                    .iter()
                    .filter_map(|(_, resolved)| resolved.as_ref())
                    .filter(|resolved| resolved.claim.is_live())
                {
                    let mut snapshot = rules.snapshot(resolved, asked.purpose(), now);
                    facts.add_tags(&mut snapshot, resolved);
                    live.insert(&resolved.claim.key, Standing { resolved, snapshot, is_listed });
                }
            }
        }
        Self { live, used: Vec::new() }
    }

    /// The rules reach a value only through this method, so that no verdict can depend on a value that is withheld.
    pub fn usable(&self, key: &ClaimKey) -> Option<&Snapshot> {
        self.live.get(key).map(|standing| &standing.snapshot).filter(|claim| claim.is_usable())
    }

    pub fn is_unusable(&self, key: &ClaimKey) -> bool {
        self.live.contains_key(key) && self.usable(key).is_none()
    }

    /// Returns the figures in the claim's text at that time, or none if the claim is not usable.
    pub fn figures_in(&self, key: &ClaimKey, time: Option<Time>) -> &[Figure] {
        let usable = self.live.get(key).filter(|standing| standing.snapshot.is_usable());
        usable.map_or(&[], |standing| standing.snapshot.figures_at(time, &standing.resolved.claim))
    }

    /// Has the verdict list these claims, and refuse any of them that is not usable.
    pub fn rely_on<'k>(&mut self, keys: impl IntoIterator<Item = &'k ClaimKey>) {
        for key in keys {
            if self.live.get_mut(key).is_some_and(|standing| !std::mem::replace(&mut standing.is_listed, true)) {
                self.used.push(key.clone());
            }
        }
    }

    /// Has the verdict list an unbacked item's unusable claims, or else the usable ones that would correct it.
    /// Returns whether any claim was unusable.
    pub fn blame(&mut self, about: &[ClaimKey], most: usize) -> bool {
        let unusable: Vec<&ClaimKey> = about.iter().filter(|key| self.is_unusable(key)).take(most).collect();
        let were_any = !unusable.is_empty();
        self.rely_on(unusable);
        self.rely_on(about.iter().filter(|_| !were_any && about.len() <= most));
        were_any
    }

    /// Returns the uncited claims that the verdict used, in the order in which they were first used.
    pub fn into_used(mut self) -> Vec<(&'a ResolvedClaim, Snapshot)> {
        self.used.iter().filter_map(|key| self.live.remove(key)).map(|used| (used.resolved, used.snapshot)).collect()
    }
}
