//! `backtest`.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;

use super::settings::Shared;
use super::{Result, progress_bar, read_within_limit, say};
use crate::auth::permits::Permit;
use crate::register::audit::backtest::{Backtest, BacktestOptions};
use domain::answers::for_people::for_people;
use domain::records::people::Caller;
use domain::types::prose::{counted, excerpt};

/// `--json` has them all.
const ITEMS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines with a conversation to a line, or a CSV with a `message` column.
    file: PathBuf,
    /// The tools whose results are the buyer's own records, with commas between them.
    #[arg(long, env = "CLAIMS_RECORDS", value_name = "TOOL,...", default_value = "", hide_default_value = true)]
    records: String,
    /// Print the whole answer as JSON.
    #[arg(long, env = "CLAIMS_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    /// Exit with 1 if any message would have been stopped.
    #[arg(long, env = "CLAIMS_STRICT", value_parser = BoolishValueParser::new())]
    strict: bool,
}

pub async fn run(Arguments { file, records, json, strict }: Arguments, shared: &Shared) -> Result {
    let (bytes, permit, bar) =
        (read_within_limit(&file)?, Permit::of(&Caller::COMMAND_LINE)?, progress_bar("Judging")?);
    let show = |done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    };
    let backtest = shared
        .with_register(async |register| {
            let turn = register.backtest_turn(&permit).await?;
            Ok(register
                .backtest(register.prepare_backtest(turn, bytes, BacktestOptions { records }).await?, show)
                .await?)
        })
        .await?;
    bar.finish_and_clear();
    if json { say(serde_json::to_string_pretty(&backtest)?) } else { report(&backtest) }?;
    match backtest.would_have_stopped {
        stopped @ 1.. if strict => Err(format!("{} would have been stopped", counted(stopped, "message")).into()),
        _ => Ok(()),
    }
}

fn report(backtest: &Backtest) -> Result {
    // A file's text must not steer the terminal.
    let line = |text: String| say(text.replace(char::is_control, " "));
    for item in backtest.items.iter().take(ITEMS_SHOWN) {
        let id = item.id.as_ref().map_or(String::new(), |id| format!(" ({})", excerpt(id)));
        line(format!("Line {}{id}, turn {}: {}", item.line, item.turn, excerpt(&item.message)))?;
        for finding in for_people(&item.figures, &item.terms, &item.claims, chrono_tz::UTC)
            .iter()
            .filter(|finding| !finding.is_backed)
        {
            line(format!("  {}", finding.sentence()))?;
        }
    }
    if let unlisted @ 1.. = backtest.would_have_stopped.saturating_sub(ITEMS_SHOWN) {
        line(format!("And {unlisted} more, which --json lists."))?;
    }
    let Backtest { messages, with_figures, would_have_stopped, refusals, notes, .. } = backtest;
    line(format!(
        "{would_have_stopped} of {} would have been stopped, and {with_figures} had figures.",
        counted(messages, "message")
    ))?;
    for (heading, tallies) in [
        ("Stopped for", &refusals.by_reason),
        ("Where the wrong figures came from", &refusals.by_cause),
        ("Claims concerned", &refusals.by_claim),
    ] {
        let listed: Vec<String> =
            tallies.iter().take(10).map(|tally| format!("{} {}", tally.name, tally.refused)).collect();
        if !listed.is_empty() {
            line(format!("{heading}: {}.", listed.join(", ")))?;
        }
    }
    notes.iter().try_for_each(|note| line(note.clone()))
}
