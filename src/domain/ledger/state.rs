//! The ledger's current state. `verify` holds all of it; the writer holds the part that its commands need.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::entry::{EntryType, Personal};
use crate::domain::answers::event::{NewEvent, Webhook};
use crate::domain::claim::{Claim, ResolvedClaim};
use crate::domain::records::escalation::Escalation;
use crate::domain::records::grant::Grant;
use crate::domain::records::outcome::Outcome;
use crate::domain::records::people::{Actor, ApiKey, Person, Role};
use crate::domain::records::revisit::Revisit;
use crate::domain::records::source::Source;
use crate::domain::records::watch::Watch;
use crate::domain::types::names::{Email, Note};
use crate::domain::types::time::Time;

pub trait Record: Clone + Serialize + DeserializeOwned + Send + Sync {
    fn id(&self) -> &str;

    /// A second name to find it by, which several records may share.
    fn group(&self) -> Option<&str> {
        None
    }

    /// Takes its free text from the personal part of the entry that made it.
    fn attach(&mut self, _personal: &Personal) {}
}

macro_rules! record {
    ($type:ty, $id:ident $(, $($rest:tt)+)?) => {
        impl Record for $type {
            fn id(&self) -> &str {
                &self.$id
            }
            $($($rest)+)?
        }
    };
}

record!(Person, email);
record!(ApiKey, name);
record!(Source, name);
record!(Webhook, id);
record!(Outcome, check_id);
record!(
    Claim,
    key,
    fn group(&self) -> Option<&str> {
        self.source.as_deref().filter(|_| self.follows_source)
    }
);
record!(
    Escalation,
    id,
    fn group(&self) -> Option<&str> {
        self.is_open().then_some(&self.key)
    }
);
record!(
    Watch,
    id,
    fn group(&self) -> Option<&str> {
        self.ended_at.is_none().then_some(&self.key)
    }
);
record!(
    Grant,
    id,
    fn attach(&mut self, personal: &Personal) {
        self.holder.clone_from(&personal.holder);
    }
);
record!(
    Revisit,
    id,
    fn attach(&mut self, personal: &Personal) {
        self.query.clone_from(&personal.query);
    }
);

/// Which entry made a version of a record.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub seq: u64,
    pub at: Time,
    pub kind: EntryType,
    pub actor: Actor,
    pub note: Option<Note>,
}

#[derive(Debug)]
pub struct Table<R> {
    rows: HashMap<String, Arc<R>>,
    groups: HashMap<String, BTreeSet<String>>,
    changed: BTreeSet<String>,
    versions: Vec<(Stamp, Arc<R>)>,
}

impl<R> Default for Table<R> {
    fn default() -> Self {
        Self { rows: HashMap::default(), groups: HashMap::default(), changed: BTreeSet::new(), versions: Vec::new() }
    }
}

impl<R: Record> Table<R> {
    pub fn get(&self, id: &str) -> Option<&R> {
        self.rows.get(id).map(Arc::as_ref)
    }

    pub fn all(&self) -> impl Iterator<Item = &R> {
        self.rows.values().map(Arc::as_ref)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn in_group(&self, group: &str) -> impl Iterator<Item = &R> {
        self.groups.get(group).into_iter().flatten().filter_map(|id| self.get(id))
    }

    /// Takes in a record as the database has it. One that has changed since is newer, and stays.
    pub fn load(&mut self, record: R) {
        if !self.changed.contains(record.id()) {
            self.insert(Arc::new(record));
        }
    }

    pub fn put(&mut self, record: R) {
        self.changed.insert(record.id().to_owned());
        self.insert(Arc::new(record));
    }

    /// Puts a record whose past is kept.
    pub fn revise(&mut self, stamp: &Stamp, record: R) {
        let record = Arc::new(record);
        self.changed.insert(record.id().to_owned());
        self.versions.push((stamp.clone(), record.clone()));
        self.insert(record);
    }

    fn insert(&mut self, record: Arc<R>) {
        self.forget(record.id());
        if let Some(group) = record.group() {
            self.groups.entry(group.to_owned()).or_default().insert(record.id().to_owned());
        }
        self.rows.insert(record.id().to_owned(), record);
    }

    pub fn forget(&mut self, id: &str) {
        let Some(old) = self.rows.remove(id) else { return };
        if let Some(group) = old.group()
            && self.groups.get_mut(group).is_some_and(|members| members.remove(id) && members.is_empty())
        {
            self.groups.remove(group);
        }
    }

    pub fn changed(&self) -> impl Iterator<Item = &str> {
        self.changed.iter().map(String::as_str)
    }

    pub fn take_changed(&mut self) -> Vec<Arc<R>> {
        std::mem::take(&mut self.changed).iter().filter_map(|id| self.rows.get(id).cloned()).collect()
    }

    pub fn take_versions(&mut self) -> Vec<(Stamp, Arc<R>)> {
        std::mem::take(&mut self.versions)
    }
}

/// The first check seen with some idempotency key, or the first refused attempt at some action.
#[derive(Clone, Debug)]
pub struct FirstSeen {
    pub seq: u64,
    pub at: Time,
    /// Only for an idempotency key.
    pub body_digest: Option<String>,
}

#[derive(Debug, Default)]
pub struct State {
    pub people: Table<Person>,
    pub keys: Table<ApiKey>,
    pub sources: Table<Source>,
    pub webhooks: Table<Webhook>,
    pub claims: Table<Claim>,
    pub escalations: Table<Escalation>,
    pub outcomes: Table<Outcome>,
    pub grants: Table<Grant>,
    pub watches: Table<Watch>,
    pub revisits: Table<Revisit>,
    /// By fingerprint. These derive from personal text, so the ledger cannot rebuild them.
    pub first_seen: HashMap<String, FirstSeen>,
    /// Those of the checks in question whose personal part is gone.
    pub erased_checks: HashSet<u64>,
    /// The entries whose personal part the erasure in question would remove.
    pub erasable: Vec<u64>,
    pub last_checkpoint_at: Option<Time>,
    pub new_events: Vec<NewEvent>,
}

impl State {
    /// For a replay that stores nothing.
    pub fn forget_changes(&mut self) {
        self.claims.take_versions();
        self.people.take_versions();
        self.sources.take_versions();
        self.escalations.take_changed();
    }

    pub fn resolved(&self, key: &str) -> Option<ResolvedClaim> {
        self.claims.rows.get(key).map(|claim| self.resolve(claim.clone()))
    }

    pub fn live_claim(&self, key: &str) -> Option<ResolvedClaim> {
        self.resolved(key).filter(|resolved| resolved.claim.is_live())
    }

    pub fn resolve(&self, claim: Arc<Claim>) -> ResolvedClaim {
        let source = claim.source.as_ref().and_then(|name| self.sources.get(name));
        ResolvedClaim {
            owner_is_active: self.active(claim.owner.as_ref()).is_some(),
            source_read_at: source.and_then(|source| source.last_good_read_at),
            claim,
        }
    }

    pub fn active(&self, email: Option<&Email>) -> Option<&Person> {
        self.people.get(email?).filter(|person| person.is_active())
    }

    /// `None` once a person is deactivated or a key revoked.
    pub fn role_of(&self, actor: &Actor) -> Option<Role> {
        match actor {
            Actor::Person(email) => self.active(Some(email)).map(|person| person.role),
            Actor::Key(name) => self.keys.get(name).filter(|key| key.revoked_at.is_none()).map(|key| key.role),
            Actor::Source(_) | Actor::CommandLine | Actor::System => Some(Role::Admin),
        }
    }

    /// Whether the actor is this owner or their delegate.
    pub fn acts_for(&self, actor: &Actor, owner: Option<&Email>) -> bool {
        let (Some(me), Some(owner)) = (actor.email(), self.active(owner)) else { return false };
        owner.email == *me || owner.delegate.as_ref() == Some(me)
    }

    pub fn admins(&self) -> BTreeSet<Email> {
        self.people.all().filter(|person| person.is_active_admin()).map(|admin| admin.email.clone()).collect()
    }

    /// Who answers for a key: its owner and their delegate, or the admins where it has no owner.
    pub fn addressees(&self, key: &str) -> BTreeSet<Email> {
        let owner =
            self.claims.get(key).filter(|claim| claim.is_live()).and_then(|claim| self.active(claim.owner.as_ref()));
        match owner.filter(|owner| owner.role.keeps_claims()) {
            Some(owner) => [Some(owner), self.active(owner.delegate.as_ref())]
                .into_iter()
                .flatten()
                .map(|person| person.email.clone())
                .collect(),
            None => self.admins(),
        }
    }
}
