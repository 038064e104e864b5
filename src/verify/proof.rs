//! Verifying one check's proof.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::ledger::checkpoint::{Checkpoint, PublicKey};
use crate::domain::ledger::entry::{Entry, LedgerLine};
use crate::domain::ledger::replay::{Flaw, open_line};
use crate::domain::ledger::tree;

/// An RFC 6962 inclusion proof. Checking it takes nothing else but the verifier key.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Proof {
    pub seq: u64,
    /// JSON text: leaf `seq − 1` of the tree.
    pub entry: String,
    pub personal: Option<String>,
    /// The audit path, in base64.
    pub hashes: Vec<String>,
    pub checkpoint: String,
}

/// Returns the entry that it proves, the checkpoint that holds it, and whether its personal part came with it.
pub fn verify(json: &str, key: &PublicKey) -> Result<(Entry, Checkpoint, bool), Flaw> {
    let proof: Proof = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| Flaw::overall(format!("the file is not a proof: {error}")))?;
    let checkpoint = key.open(&proof.checkpoint).map_err(Flaw::overall)?;
    let line = LedgerLine {
        seq: proof.seq,
        hash: hex::encode(tree::leaf_hash(&proof.entry).0),
        entry: proof.entry,
        personal: proof.personal,
    };
    let (entry, personal, leaf) = open_line(&line)?;
    let path: Option<Vec<_>> = proof.hashes.iter().map(|hash| tree::from_base64(hash)).collect();
    if !path.is_some_and(|path| tree::includes(path, checkpoint.size, checkpoint.root, line.seq, leaf)) {
        return Err(Flaw::at(
            line.seq,
            "the proof does not lead to the checkpoint's root: the entry or a hash was changed",
        ));
    }
    Ok((entry, checkpoint, personal.is_some()))
}
