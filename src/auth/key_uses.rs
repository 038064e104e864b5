//! The time of each key's last use.
//! It is kept in memory and stored from time to time, so that no check has to write it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use domain::records::people::ApiKey;
use domain::types::time::Time;

/// The id includes the time when the key was made, because a later key can have the same name.
pub fn use_id(key: &ApiKey) -> String {
    format!("used:{}:{}", key.name, key.created_at.0)
}

#[derive(Default)]
pub struct KeyUses(Mutex<HashMap<String, Time>>);

impl KeyUses {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Time>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, key: &ApiKey, at: Time) {
        self.lock().insert(use_id(key), at);
    }

    /// Returns the uses that have not been stored yet.
    pub fn all(&self) -> HashMap<String, Time> {
        self.lock().clone()
    }

    pub fn forget(&self, id: &str, stored: Time) {
        self.lock().retain(|other, at| other != id || *at != stored);
    }
}
