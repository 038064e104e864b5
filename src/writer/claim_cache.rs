//! The claims that checks have cited, packed so that a large catalogue can stay in memory.
//!
//! Reading one from the database costs a quarter of a check. Kept parsed, it would take several times the room.

use foldhash::HashMap;
use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

use crate::store::tables::loading;
use crate::store::{Connection, Result, StoreError};
use domain::claim::Claim;
use domain::limits;
use domain::types::names::ClaimKey;
use domain::types::stored;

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
    pub fn is_full(&self) -> bool {
        self.bytes > limits::CLAIM_CACHE_BYTES
    }

    /// Those of these keys that have a claim. What is not here yet is read, and kept.
    pub async fn claims(&mut self, db: &mut Connection, keys: &[ClaimKey]) -> Result<Vec<Claim>> {
        let (mut claims, mut unseen) = (Vec::new(), Vec::new());
        for key in keys {
            match self.packed.get(key) {
                Some(Some(packed)) => claims.push(self.unpacked(packed)?),
                Some(None) => {}
                None => {
                    self.put(key, None);
                    unseen.push(key.clone());
                }
            }
        }
        if !unseen.is_empty() {
            for json in loading::claim_documents(db, &unseen).await? {
                let claim: Claim = stored::from_json(json.get())?;
                self.put(&claim.key, Some(json.get()));
                claims.push(claim);
            }
        }
        Ok(claims)
    }

    fn put(&mut self, key: &ClaimKey, json: Option<&str>) {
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

    fn unpacked(&self, packed: &[u8]) -> Result<Claim> {
        let json = decompress_size_prepended_with_dict(packed, &self.sample)
            .ok()
            .and_then(|json| String::from_utf8(json).ok());
        Ok(stored::from_json(&json.ok_or_else(|| StoreError::Corrupt("a cached claim is damaged".into()))?)?)
    }
}
