//! Verifies a register, an export or a proof. This module stands apart from the writer and changes nothing.

pub mod database;
pub mod export;
pub mod proof;
pub mod tables;

use crate::error::Error;
use crate::store::StoreError;
use domain::ledger::checkpoint::{Checkpoint, PublicKey};
use domain::ledger::replay::{Flaw, ReplayTotals};

/// A checkpoint that was kept elsewhere, and the key to check it with.
#[derive(Debug, Default)]
pub struct Anchor {
    pub checkpoint: Option<String>,
    pub key: Option<PublicKey>,
}

impl Anchor {
    fn open(&self, own_key: Option<PublicKey>) -> Result<Option<Checkpoint>, Flaw> {
        match (&self.checkpoint, self.key.as_ref().or(own_key.as_ref())) {
            (Some(note), Some(key)) => key.open(note).map(Some).map_err(Flaw::overall),
            (Some(_), None) => Err(Flaw::overall(
                "a checkpoint cannot be checked without `--public-key`, the line from GET /ledger/key",
            )),
            (None, _) if self.key.is_some() => {
                Err(Flaw::overall("`--public-key` checks a signature, so it needs `--checkpoint` or `--proof`"))
            }
            (None, _) => Ok(None),
        }
    }
}

#[derive(Debug)]
pub struct Verified {
    pub totals: ReplayTotals,
    /// This is the number of entries that the checkpoint covers, or `None` if no checkpoint was given.
    pub anchored: Option<u64>,
    pub tables_compared: bool,
}

impl From<StoreError> for Flaw {
    fn from(error: StoreError) -> Self {
        Self::overall(Error::from(error).to_string())
    }
}
