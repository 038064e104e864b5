//! Verifies an exported ledger.

use std::io::{BufRead, Read};

use super::{Anchor, Verified};
use domain::ledger::entry::LedgerLine;
use domain::ledger::replay::{Flaw, Replay, ReplayTotals};
use domain::limits;
use domain::rules::VERSIONS;

/// `progress` is given the number of bytes read so far.
pub fn verify(mut file: impl BufRead, anchor: &Anchor, progress: impl Fn(u64)) -> Result<Verified, Flaw> {
    /// No entry comes near this limit, which keeps a file with no line ends from being read whole.
    const LONGEST_LINE: u64 = 16 * limits::IMPORT_BYTES as u64;
    let checkpoint = anchor.open(None)?;
    let anchored = checkpoint.as_ref().map(|checkpoint| checkpoint.size);
    let (mut replay, mut bytes, mut done) = (Replay::new(VERSIONS, checkpoint), Vec::new(), 0);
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
        ReplayTotals { entries: 0, .. } => Err(Flaw::overall("the file has no entries: it is empty or was cut off")),
        totals => Ok(Verified { totals, anchored, tables_compared: false }),
    }
}
