//! The claims that checks have cited, packed so that a large catalogue can stay in memory.
//!
//! Reading one from the database costs a quarter of a check. Kept parsed, it would take several times the room.

use foldhash::HashMap;
use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

use crate::domain::claim::Claim;
use crate::domain::limits;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::stored;
use crate::store::{Result, StoreError};

#[derive(Default)]
pub struct ClaimCache {
    /// `None` where it is known that no claim has the key.
    packed: HashMap<ClaimKey, Option<Box<[u8]>>>,
    /// The first claim's JSON. Most of any other's is the same, and is not kept again.
    sample: Vec<u8>,
    bytes: usize,
}

/// What a key takes, with its place in the map and two allocations.
fn room_for(key: &str, packed: Option<&[u8]>) -> usize {
    64 + key.len() + packed.map_or(0, <[u8]>::len)
}

impl ClaimCache {
    pub fn knows(&self, key: &str) -> bool {
        self.packed.contains_key(key)
    }

    pub fn is_full(&self) -> bool {
        self.bytes > limits::SHELF_BYTES
    }

    pub fn put(&mut self, key: &ClaimKey, json: Option<&str>) {
        let packed = json.map(|json| {
            if self.sample.is_empty() {
                self.sample = json.into();
            }
            Box::from(&compress_prepend_size_with_dict(json.as_bytes(), &self.sample)[..])
        });
        self.forget(key);
        self.bytes += room_for(key, packed.as_deref());
        self.packed.insert(key.clone(), packed);
    }

    pub fn forget(&mut self, key: &str) {
        self.bytes -= self.packed.remove(key).map_or(0, |packed| room_for(key, packed.as_deref()));
    }

    pub fn claim(&self, key: &str) -> Result<Option<Claim>> {
        let Some(Some(packed)) = self.packed.get(key) else { return Ok(None) };
        let json = decompress_size_prepended_with_dict(packed, &self.sample)
            .ok()
            .and_then(|json| String::from_utf8(json).ok());
        Ok(stored::from_json(&json.ok_or_else(|| StoreError::Corrupt("a cached claim is damaged".into()))?)?)
    }
}
