//! A table of which only a part may have been read. "Absent" and "not loaded" are different answers.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::table::{Record, RecordTable};
use crate::types::rejection::{Fault, Rejection};

/// The error for reading a record that no command asked for. It names only the kind, since an id may be a buyer's.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("a decision read a record that was not loaded: {0}")]
pub struct NotLoaded(pub &'static str);

impl NotLoaded {
    fn of<T>() -> Self {
        Self(std::any::type_name::<T>())
    }
}

impl From<NotLoaded> for Rejection {
    fn from(not_loaded: NotLoaded) -> Self {
        Self::new(Fault::NotLoaded, "unavailable", not_loaded.to_string())
    }
}

/// A table that by default knows of no record, so dropping its contents can never make a record seem absent.
#[derive(Debug)]
pub struct PartialTable<R> {
    table: RecordTable<R>,
    is_whole: bool,
    absent: HashSet<String>,
    whole_groups: HashSet<String>,
}

impl<R> Default for PartialTable<R> {
    fn default() -> Self {
        Self {
            table: RecordTable::default(),
            is_whole: false,
            absent: HashSet::default(),
            whole_groups: HashSet::default(),
        }
    }
}

impl<R: Record> PartialTable<R> {
    /// Makes an empty table that is known to be complete, so any record that it lacks is absent.
    pub fn whole() -> Self {
        Self { is_whole: true, ..Self::default() }
    }

    pub fn shared(&self, id: &str) -> Result<Option<&Arc<R>>, NotLoaded> {
        match self.table.shared(id) {
            None if !self.is_whole && !self.absent.contains(id) => Err(NotLoaded::of::<R>()),
            known => Ok(known),
        }
    }

    pub fn get(&self, id: &str) -> Result<Option<&R>, NotLoaded> {
        Ok(self.shared(id)?.map(Arc::as_ref))
    }

    pub fn in_group(&self, group: &str) -> Result<impl Iterator<Item = &R> + use<'_, R>, NotLoaded> {
        let is_known = self.is_whole || self.whole_groups.contains(group);
        is_known.then(|| self.table.in_group(group)).ok_or_else(NotLoaded::of::<R>)
    }

    pub fn all(&self) -> Result<impl Iterator<Item = &R>, NotLoaded> {
        self.is_whole.then(|| self.table.all()).ok_or_else(NotLoaded::of::<R>)
    }

    /// Takes in the records that the database has under these ids, and notes the other ids as absent.
    pub fn load(&mut self, ids: impl IntoIterator<Item: ToString>, found: impl IntoIterator<Item = R>) {
        found.into_iter().for_each(|record| self.table.load(record));
        self.absent.extend(ids.into_iter().map(|id| id.to_string()).filter(|id| self.table.get(id).is_none()));
    }

    /// Takes in all that the database has in these groups.
    pub fn load_groups(&mut self, groups: impl IntoIterator<Item: ToString>, found: impl IntoIterator<Item = R>) {
        found.into_iter().for_each(|record| self.table.load(record));
        self.whole_groups.extend(groups.into_iter().map(|group| group.to_string()));
    }

    /// Counts the records, absent ids and loaded groups that the table remembers.
    pub fn size(&self) -> usize {
        self.table.size() + self.absent.len() + self.whole_groups.len()
    }

    pub fn changed(&self) -> impl Iterator<Item = &str> {
        self.table.changed()
    }

    pub fn edit(&mut self) -> &mut RecordTable<R> {
        &mut self.table
    }
}

/// The results of look-ups that are not records, for the keys that have been loaded.
#[derive(Debug)]
pub struct PartialMap<K, V>(HashMap<K, V>);

impl<K, V> Default for PartialMap<K, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Eq + Hash, V> PartialMap<K, V> {
    pub fn get(&self, key: &K) -> Result<&V, NotLoaded> {
        self.0.get(key).ok_or_else(NotLoaded::of::<V>)
    }

    pub fn put(&mut self, key: K, value: V) {
        self.0.insert(key, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::claims::RetireClaim;
    use crate::decide::{Command, Context};
    use crate::ledger::needs::Needs;
    use crate::ledger::state::State;
    use crate::records::people::Caller;
    use crate::types::time::Time;

    #[test]
    fn a_claim_that_was_not_loaded_is_not_taken_to_be_absent() {
        let (mut state, command) = (State::default(), RetireClaim("pro".parse().unwrap()));
        let fault = |state: &State| {
            command.decide(&Context { state, caller: &Caller::SYSTEM, now: Time(0), seq: 1 }).unwrap_err().fault
        };
        assert_eq!(fault(&state), Fault::NotLoaded);
        assert!(state.claims.all().is_err() && state.claims.in_group("feed").is_err());

        let missing = Needs::missing_from(&state, |needs| command.needs(needs)).unwrap();
        state.claims.load(&missing.claims, []);
        assert_eq!(Needs::missing_from(&state, |needs| command.needs(needs)), None);
        assert_eq!(fault(&state), Fault::Missing);
    }
}
