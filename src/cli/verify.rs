//! The `verify` command, which says in plain words what it proved and what it could not.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::settings::Shared;
use super::{Result, progress_bar, say, unreadable};
use crate::auth::secret::checkpoint_signer;
use crate::verify::{self, Anchor, Verified};
use domain::ledger::checkpoint::PublicKey;
use domain::ledger::replay::Flaw;
use domain::types::ids::{CHECK_PREFIX, numbered_id};
use domain::types::prose::counted;

#[derive(clap::Args)]
pub struct Verify {
    /// An export from GET /ledger, to verify in place of the database.
    #[arg(long, env = "CLAIMS_FILE", value_name = "LEDGER.jsonl")]
    file: Option<PathBuf>,
    /// A checkpoint that was kept elsewhere.
    #[arg(long, env = "CLAIMS_CHECKPOINT", value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// One check's proof, from GET /checks/ID/proof. It needs only the public key.
    #[arg(long, env = "CLAIMS_PROOF", value_name = "FILE")]
    proof: Option<PathBuf>,
    /// The line from GET /ledger/key, or a file that holds it.
    #[arg(long, env = "CLAIMS_PUBLIC_KEY", value_name = "KEY")]
    public_key: Option<String>,
}

fn text_of(file: &Path) -> Result<String> {
    Ok(fs::read_to_string(file).map_err(unreadable(file))?)
}

fn not_whole(flaw: Flaw) -> String {
    format!("not verified: {flaw}")
}

pub async fn run(Verify { file, checkpoint, proof, public_key }: Verify, shared: &Shared) -> Result {
    let key =
        public_key.map(|key| if Path::new(&key).is_file() { text_of(Path::new(&key)) } else { Ok(key) }).transpose()?;
    let key: Option<PublicKey> = key.map(|key| key.trim_start_matches('\u{feff}').parse()).transpose()?;
    if let Some(proof) = &proof {
        prove(&text_of(proof)?, key.as_ref().ok_or("a proof needs `--public-key`, the line from GET /ledger/key")?)?;
        if file.is_none() && checkpoint.is_none() {
            return Ok(());
        }
    }
    let checkpoint = checkpoint.as_deref().map(text_of).transpose()?;
    let anchor = Anchor { key: key.filter(|_| proof.is_none() || checkpoint.is_some()), checkpoint };
    let bar = progress_bar("Verifying")?;
    let verified = match &file {
        Some(file) => {
            let opened = File::open(file).map_err(unreadable(file))?;
            bar.set_length(opened.metadata()?.len());
            verify::export::verify(BufReader::new(opened), &anchor, |bytes| bar.set_position(bytes))
        }
        None => {
            let location = shared.location()?;
            let show = |done, all| {
                bar.set_length(all);
                bar.set_position(done);
            };
            let secret = shared.known_secret(&location)?;
            let own_key = |id: &str| secret.map(|secret| checkpoint_signer(id, &secret).public_key());
            verify::database::verify(&location, own_key, &anchor, show).await
        }
    };
    bar.finish_and_clear();
    report(&verified.map_err(not_whole)?)
}

fn prove(proof: &str, key: &PublicKey) -> Result {
    let verify::proof::Proved { entry, checkpoint, hash, personal, sent_instead } =
        verify::proof::verify(proof, key).map_err(not_whole)?;
    let verdict = entry
        .change
        .check
        .as_ref()
        .map_or("an entry", |check| if check.verdict.allowed { "an allowed check" } else { "a refused check" });
    say(format!("Proved: seq {} is {verdict} by {} at {}.", entry.seq, entry.actor, entry.at))?;
    say(format!("It is in the ledger that {} signed at {} entries.", checkpoint.origin, checkpoint.size))?;
    say(format!("Check: {}\nHash: {hash}", numbered_id(CHECK_PREFIX, entry.seq)))?;
    // The texts are quoted, so that a message cannot pass for a line of this report or steer the terminal.
    if let Some(texts) = personal.as_ref().and_then(|personal| personal.check.as_ref()) {
        texts.action.recipient.iter().try_for_each(|buyer| say(format!("Buyer: {buyer:?}")))?;
        say(format!("Message: {:?}", texts.text()))?;
    }
    for verdict in entry.change.check.iter().map(|check| &check.verdict) {
        verdict
            .claims
            .iter()
            .try_for_each(|claim| say(format!("Claim {}: {:?}", claim.key, claim.value.to_string())))?;
        verdict.refusals.iter().try_for_each(|refusal| say(format!("Refused for: {}", refusal.code)))?;
    }
    say(if personal.is_some() {
        "Its message is the one that was recorded."
    } else {
        "Its message is not in the proof, so nothing is proved about the words."
    })?;
    for sent in sent_instead {
        let words = sent.map_or("They have been erased.".into(), |sent| format!("They were: {sent:?}"));
        say(format!("Altered: the agent reported that it sent other words than it had checked. {words}"))?;
    }
    say("Not proved: that the verdict was right. Verify the whole ledger for that.")
}

fn report(Verified { totals, anchored, tables_compared }: &Verified) -> Result {
    say(format!("The ledger is whole: {} in order, each matching its hash.", counted(totals.entries, "line")))?;
    say(format!(
        "Replayed: {} decided again, each with the verdict that was recorded.",
        counted(totals.checks, "check")
    ))?;
    if totals.erased > 0 {
        say(format!(
            "Erased: {}, each covered by an erasure. Their words could not be checked.",
            counted(totals.erased, "personal part")
        ))?;
    }
    say(if *tables_compared {
        "The tables that people query agree with the replay."
    } else {
        "Not checked: the database's tables, since this is an export."
    })?;
    match anchored {
        Some(size) if *size == totals.entries => {
            say("Anchored: the checkpoint is signed by the key, and covers every entry.")
        }
        Some(size) => say(format!(
            "Anchored up to seq {size}: the checkpoint is signed by the key and is a root of this ledger. It does not vouch for the {} after that.",
            totals.entries - size
        )),
        None => say(
            "It is unanchored: without a checkpoint kept elsewhere, a shortened or wholly rewritten ledger cannot be told. Give --checkpoint.",
        ),
    }
}
