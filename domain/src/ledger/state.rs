//! The ledger's current state. `verify` holds all of it; the writer holds the part that its commands need.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::partial::{NotLoaded, PartialMap, PartialTable};
use super::table::RecordTable;
use crate::claim::Claim;
use crate::claim::state::ResolvedClaim;
use crate::records::check::ParsedCheck;
use crate::records::escalation::Escalation;
use crate::records::grant::Grant;
use crate::records::outcome::Outcome;
use crate::records::people::{ApiKey, Person, Role};
use crate::records::revisit::Revisit;
use crate::records::source::Source;
use crate::records::watch::Watch;
use crate::records::webhook::Webhook;
use crate::rules::{Facts, Rules};
use crate::types::actor::Actor;
use crate::types::names::{ClaimKey, Email};
use crate::types::time::Time;

/// The first check seen with some idempotency key, or the first refused attempt at some action.
#[derive(Clone, Debug)]
pub struct FirstSeen {
    pub seq: u64,
    pub at: Time,
    /// Only an idempotency key has a digest of the request's body.
    pub body_digest: Option<String>,
}

/// The buyer, conversation or checks whose personal text an erasure removes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Whom {
    /// The erasure reaches the buyer both as a check's recipient and as a grant's holder.
    Buyer(String),
    /// The erasure also reaches the checks in the buyer's conversations that name no recipient.
    BuyerAndConversations(String),
    Conversation(String),
    /// The erasure reaches the checks among these entries.
    Checks(Vec<u64>),
}

/// The entries and grants that an erasure would reach.
#[derive(Debug)]
pub struct Erasable {
    /// These entries still have their personal part. They are in order.
    pub seqs: Vec<u64>,
    pub grants: Vec<Grant>,
    /// These checks are reached only through a conversation.
    pub unnamed: Vec<u64>,
}

/// The first four tables are small, and always whole. By default nothing of the others is loaded.
#[derive(Debug, Default)]
pub struct State {
    pub people: RecordTable<Person>,
    pub keys: RecordTable<ApiKey>,
    pub sources: RecordTable<Source>,
    pub webhooks: RecordTable<Webhook>,
    pub claims: PartialTable<Claim>,
    pub escalations: PartialTable<Escalation>,
    pub outcomes: PartialTable<Outcome>,
    pub grants: PartialTable<Grant>,
    pub watches: PartialTable<Watch>,
    pub revisits: PartialTable<Revisit>,
    /// The keys are fingerprints. They derive from personal text, so the ledger cannot rebuild this map.
    pub first_seen: PartialMap<String, Option<FirstSeen>>,
    /// This says whether an entry's personal part has been erased.
    pub is_erased: PartialMap<u64, bool>,
    pub erasable: PartialMap<Whom, Erasable>,
    pub last_checkpoint_at: Option<Time>,
    /// This is the last entry that changed a claim.
    pub claims_seq: u64,
}

impl State {
    /// Returns the state of a register before its first entry.
    pub fn empty() -> Self {
        Self {
            claims: PartialTable::whole(),
            escalations: PartialTable::whole(),
            grants: PartialTable::whole(),
            watches: PartialTable::whole(),
            revisits: PartialTable::whole(),
            ..Self::default()
        }
    }

    /// Drops the changes that wait to be stored. A replay that stores nothing calls this to free their memory.
    pub fn forget_changes(&mut self) {
        self.claims.edit().take_versions();
        self.people.take_versions();
        self.sources.take_versions();
        self.escalations.edit().take_changed();
    }

    pub fn resolved(&self, key: &str) -> Result<Option<ResolvedClaim>, NotLoaded> {
        Ok(self.claims.shared(key)?.map(|claim| self.resolve(claim.clone())))
    }

    pub fn live_claim(&self, key: &str) -> Result<Option<ResolvedClaim>, NotLoaded> {
        Ok(self.resolved(key)?.filter(|resolved| resolved.claim.is_live()))
    }

    pub fn resolve(&self, claim: Arc<Claim>) -> ResolvedClaim {
        let source = claim.source.as_ref().and_then(|name| self.sources.get(name));
        ResolvedClaim {
            owner_is_active: self.keeper(claim.owner.as_ref()).is_some(),
            source_read_at: source.and_then(|source| source.last_good_read_at),
            claim,
        }
    }

    /// Gathers what the rules may know for this check. `grant` is the id that the check's action names.
    pub fn facts<'a>(
        &'a self,
        rules: &Rules,
        asked: &'a ParsedCheck,
        grant: Option<&str>,
        now: Time,
    ) -> Result<Facts<'a>, NotLoaded> {
        let under_the_rules = |mut resolved: ResolvedClaim| {
            resolved.owner_is_active |= rules.auditor_may_own && self.active(resolved.claim.owner.as_ref()).is_some();
            resolved
        };
        let grant = grant.map_or(Ok(None), |id| self.grants.get(id))?;
        Facts::gather(asked, grant, now, |key| Ok(self.resolved(key)?.map(under_the_rules)))
    }

    pub fn open_escalation(&self, key: &ClaimKey) -> Result<Option<&Escalation>, NotLoaded> {
        Ok(self.escalations.in_group(key)?.next())
    }

    pub fn active(&self, email: Option<&Email>) -> Option<&Person> {
        self.people.get(email?).filter(|person| person.is_active())
    }

    pub fn keeper(&self, email: Option<&Email>) -> Option<&Person> {
        self.people.get(email?).filter(|person| person.keeps_claims())
    }

    /// Returns the actor's role, or `None` for a person who is not active or a key that is revoked.
    pub fn role_of(&self, actor: &Actor) -> Option<Role> {
        match actor {
            Actor::Person(email) => self.active(Some(email)).map(|person| person.role),
            Actor::Key(name) => self.keys.get(name).filter(|key| key.revoked_at.is_none()).map(|key| key.role),
            Actor::Source(_) | Actor::CommandLine | Actor::System => Some(Role::Admin),
        }
    }

    /// Returns whether the actor is this owner or the owner's delegate.
    pub fn acts_for(&self, actor: &Actor, owner: Option<&Email>) -> bool {
        let (Some(me), Some(owner)) = (actor.email(), self.keeper(owner)) else { return false };
        owner.email == *me || owner.delegate.as_ref() == Some(me)
    }

    pub fn admins(&self) -> BTreeSet<Email> {
        self.people.all().filter(|person| person.is_active_admin()).map(|admin| admin.email.clone()).collect()
    }

    /// Returns who answers for a key: its owner and their delegate, or the admins if it has no active owner.
    pub fn addressees(&self, key: &str) -> Result<BTreeSet<Email>, NotLoaded> {
        let owner =
            self.claims.get(key)?.filter(|claim| claim.is_live()).and_then(|claim| self.keeper(claim.owner.as_ref()));
        Ok(match owner {
            Some(owner) => [Some(owner), self.keeper(owner.delegate.as_ref())]
                .into_iter()
                .flatten()
                .map(|person| person.email.clone())
                .collect(),
            None => self.admins(),
        })
    }
}
