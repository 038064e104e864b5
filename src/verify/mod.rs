//! Verifying a register, an export or a proof. It stands apart from the writer and changes nothing.

pub mod tables;

use std::io::{BufRead, Read};

use crate::auth::secret::{self, Secret};
use crate::domain::ledger::checkpoint::{Checkpoint, PublicKey};
use crate::domain::ledger::entry::{Entry, LedgerLine};
use crate::domain::ledger::replay::{Flaw, Replay, Totals, open_line};
use crate::domain::ledger::tree;
use crate::domain::limits;
use crate::register::audit::proofs::{Proof, checkpoint_signer};
use crate::register::{Error, Location};
use crate::store::tables::ledger;
use crate::store::{Database, Opening, StoreError};
use tables::Comparison;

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
    pub totals: Totals,
    /// How many entries the checkpoint covers. `None` if there was none.
    pub anchored: Option<u64>,
    pub tables_compared: bool,
}

impl From<StoreError> for Flaw {
    fn from(error: StoreError) -> Self {
        Self::overall(Error::from(error).to_string())
    }
}

/// Reads one snapshot, so a server may go on writing. `progress` is given the entries done and the entries in all.
pub async fn database(
    location: &Location,
    secret: Option<&Secret>,
    anchor: &Anchor,
    progress: impl Fn(u64, u64),
) -> Result<Verified, Flaw> {
    let database = Database::open(location, Opening::AsItIs).await?;
    let mut db = database.read().await?;
    db.begin_snapshot().await?;
    let head = ledger::head(&mut db).await?;
    let checkpoint = anchor.open(secret.map(|secret| checkpoint_signer(&head.register_id, secret).public_key()))?;
    if let Some(foreign) = checkpoint.as_ref().filter(|checkpoint| !checkpoint.is_of(&head.register_id)) {
        return Err(Flaw::overall(format!("the checkpoint is from another register: it names {}", foreign.origin)));
    }
    let anchored = checkpoint.as_ref().map(|checkpoint| checkpoint.size);
    let seed = secret::random().map(u64::from_le_bytes).map_err(|error| Flaw::overall(error.to_string()))?;
    let (mut replay, mut comparison) = (Replay::new(checkpoint), Comparison::new(seed));
    // A fault in the ledger itself explains a difference in the tables, so it is reported first.
    let mut table_flaw = None;
    loop {
        let lines = ledger::lines_after(&mut db, replay.totals.entries, limits::SCAN_PAGE).await?;
        if lines.is_empty() {
            break;
        }
        for line in &lines {
            let replayed = replay.next(line)?;
            table_flaw = table_flaw.or(comparison.follow(&mut db, &replayed, &mut replay.state).await?);
            replay.forget_settled(&replayed.entry);
        }
        progress(replay.totals.entries, head.seq);
    }
    let totals = replay.finish()?;
    if let Some(seq) = replay.erased_but_present {
        return Err(Flaw::at(seq, "an erasure lists this entry, but its personal part is still stored"));
    }
    match table_flaw.or(comparison.finish(&mut db, &replay.state, totals.entries).await?) {
        Some(flaw) => Err(flaw),
        None => Ok(Verified { totals, anchored, tables_compared: true }),
    }
}

/// `progress` is given the bytes done.
pub fn export(mut file: impl BufRead, anchor: &Anchor, progress: impl Fn(u64)) -> Result<Verified, Flaw> {
    /// No entry comes near it. It keeps a file with no line ends from being read whole.
    const LONGEST_LINE: u64 = 16 * limits::IMPORT_BYTES as u64;
    let checkpoint = anchor.open(None)?;
    let anchored = checkpoint.as_ref().map(|checkpoint| checkpoint.size);
    let (mut replay, mut bytes, mut done) = (Replay::new(checkpoint), Vec::new(), 0);
    loop {
        let seq = replay.totals.entries + 1;
        bytes.clear();
        match file
            .by_ref()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut bytes)
            .map_err(|error| Flaw::at(seq, format!("the file cannot be read: {error}")))?
        {
            0 => break,
            length => done += length as u64,
        }
        if seq == 1 && (bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")) {
            return Err(Flaw::overall(
                "the file is UTF-16, as PowerShell's `>` writes it. Download it again with `curl -o`",
            ));
        }
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        if text.is_empty() {
            continue;
        }
        let line: LedgerLine = serde_json::from_slice(text).map_err(|error| {
            Flaw::at(
                seq,
                if error.is_eof() {
                    "the line is cut off".to_owned()
                } else {
                    format!("the line is not a ledger line: {error}")
                },
            )
        })?;
        let replayed = replay.next(&line)?;
        replay.state.forget_changes();
        replay.forget_settled(&replayed.entry);
        progress(done);
    }
    match replay.finish()? {
        Totals { entries: 0, .. } => Err(Flaw::overall("the file has no entries: it is empty or was cut off")),
        totals => Ok(Verified { totals, anchored, tables_compared: false }),
    }
}

/// Returns the entry that it proves, the checkpoint that holds it, and whether its personal part came with it.
pub fn proof(json: &str, key: &PublicKey) -> Result<(Entry, Checkpoint, bool), Flaw> {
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
