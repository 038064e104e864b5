//! Verifies one check's proof.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use domain::ledger::checkpoint::{Checkpoint, PublicKey};
use domain::ledger::entry::{Entry, LedgerLine, Personal};
use domain::ledger::replay::{Flaw, open_line};
use domain::ledger::tree;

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
    /// Proofs of the reports that other words were sent than were checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub alterations: Vec<Proof>,
}

pub struct Proved {
    pub entry: Entry,
    pub checkpoint: Checkpoint,
    /// This is the entry's hash, as its receipt shows it.
    pub hash: String,
    pub personal: Option<Personal>,
    /// These messages were sent in place of the checked one. An erased message is `None`.
    pub sent_instead: Vec<Option<String>>,
}

pub fn verify(json: &str, key: &PublicKey) -> Result<Proved, Flaw> {
    let mut proof: Proof = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| Flaw::overall(format!("the file is not a proof: {error}")))?;
    let alterations = std::mem::take(&mut proof.alterations);
    let hash = hex::encode(tree::leaf_hash(&proof.entry).0);
    let (entry, checkpoint, personal) = included(proof, key)?;
    let sent = |alteration| {
        let (report, _, personal) = included(alteration, key)?;
        match report.change.outcome {
            Some(outcome) if outcome.check_seq == entry.seq && outcome.messages.contains(&report.seq) => {
                Ok(personal.and_then(|personal| personal.sent_message))
            }
            _ => Err(Flaw::at(report.seq, "it is not a report of other words for this check")),
        }
    };
    let sent_instead = alterations.into_iter().map(sent).collect::<Result<_, _>>()?;
    Ok(Proved { entry, checkpoint, hash, personal, sent_instead })
}

fn included(proof: Proof, key: &PublicKey) -> Result<(Entry, Checkpoint, Option<Personal>), Flaw> {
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
    Ok((entry, checkpoint, personal))
}
