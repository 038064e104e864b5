//! The records of one kind in memory, and which of them have changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::entry::{EntryType, Personal};
use crate::claim::Claim;
use crate::records::escalation::Escalation;
use crate::records::grant::Grant;
use crate::records::outcome::Outcome;
use crate::records::people::{ApiKey, Person};
use crate::records::revisit::Revisit;
use crate::records::source::Source;
use crate::records::watch::Watch;
use crate::records::webhook::Webhook;
use crate::types::actor::Actor;
use crate::types::names::Note;
use crate::types::time::Time;

pub trait Record: Clone + Serialize + DeserializeOwned + Send + Sync {
    fn id(&self) -> &str;

    /// Returns a second name to find the record by, which several records may share.
    fn group(&self) -> Option<&str> {
        None
    }

    /// Fills in the record's free text from the personal part of the entry that made it.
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

/// The ledger entry that made a version of a record.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub seq: u64,
    pub at: Time,
    pub kind: EntryType,
    pub actor: Actor,
    pub note: Option<Note>,
}

#[derive(Debug)]
pub struct RecordTable<R> {
    rows: HashMap<String, Arc<R>>,
    groups: HashMap<String, BTreeSet<String>>,
    changed: BTreeSet<String>,
    versions: Vec<(Stamp, Arc<R>)>,
}

impl<R> Default for RecordTable<R> {
    fn default() -> Self {
        Self { rows: HashMap::default(), groups: HashMap::default(), changed: BTreeSet::new(), versions: Vec::new() }
    }
}

impl<R: Record> RecordTable<R> {
    pub fn get(&self, id: &str) -> Option<&R> {
        self.rows.get(id).map(Arc::as_ref)
    }

    pub fn shared(&self, id: &str) -> Option<&Arc<R>> {
        self.rows.get(id)
    }

    pub fn all(&self) -> impl Iterator<Item = &R> {
        self.rows.values().map(Arc::as_ref)
    }

    pub fn size(&self) -> usize {
        self.rows.len()
    }

    pub fn in_group(&self, group: &str) -> impl Iterator<Item = &R> + use<'_, R> {
        self.groups.get(group).into_iter().flatten().filter_map(|id| self.get(id))
    }

    /// Takes in a record as the database has it. A record that is already in memory may be newer, so it stays.
    pub fn load(&mut self, record: R) {
        if !self.rows.contains_key(record.id()) {
            self.insert(Arc::new(record));
        }
    }

    pub fn put(&mut self, record: R) {
        self.changed.insert(record.id().to_owned());
        self.insert(Arc::new(record));
    }

    /// Puts a record in the table, and keeps this version for the record's history.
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
