//! The `backtest` command.

use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;

use super::settings::Shared;
use super::{Result, import, progress_bar, read_within_limit, say};
use crate::error::Error;
use crate::import::transcripts::Expectation;
use crate::import::{DateOrder, Options, Zone};
use crate::register::audit::backtest::{Backtest, BacktestOptions, Prepared, StoppedMessage};
use crate::register::checks::prices::{Prices, TrialPrices};
use crate::writer::clock::Clock;
use domain::answers::for_people::for_people;
use domain::types::currency::Currency;
use domain::types::prose::{counted, excerpt};

/// The report lists at most this many messages. `--json` lists them all.
const ITEMS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct BacktestArguments {
    /// JSON Lines with a conversation to a line, or a CSV with a `message` column.
    file: PathBuf,
    /// Judge against this price list, taken as confirmed. No database is needed.
    #[arg(long, env = "CLAIMS_CLAIMS", value_name = "PRICES")]
    claims: Option<PathBuf>,
    /// The currency of the prices in that list that name none.
    #[arg(long, env = "CLAIMS_CURRENCY", value_name = "CODE")]
    currency: Option<Currency>,
    /// The tools whose results are the buyer's own records, with commas between them.
    #[arg(long, env = "CLAIMS_RECORDS", value_name = "TOOL,...", default_value = "", hide_default_value = true)]
    records: String,
    /// Settles 03/04/2026: "dmy" or "mdy".
    #[arg(long, env = "CLAIMS_DATE_ORDER", value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The zone of times that name none, such as "Australia/Sydney". It defaults to UTC.
    #[arg(long, env = "CLAIMS_TIME_ZONE", value_name = "ZONE")]
    time_zone: Option<Zone>,
    /// Print the whole answer as JSON.
    #[arg(long, env = "CLAIMS_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    /// Exit with 1 if any message would have been stopped or, where the file has `expect`, was judged otherwise.
    #[arg(long, env = "CLAIMS_STRICT", value_parser = BoolishValueParser::new())]
    strict: bool,
}

pub async fn run(arguments: BacktestArguments, shared: &Shared) -> Result {
    let BacktestArguments { file, claims, currency, records, date_order, time_zone, json, strict } = arguments;
    let prepared = Prepared::read(&read_within_limit(&file)?, &BacktestOptions { records, date_order, time_zone });
    let prepared =
        prepared.map_err(|rejection| rejection.reason.replace("`date_order` option", "--date-order option"))?;
    let list = claims
        .map(|file| price_list(&file, &Options { currency, date_order, time_zone, ..Options::default() }))
        .transpose()?;
    let bar = progress_bar("Judging")?;
    let show = |done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    };
    let judge = async |prices: Prices| {
        if let Some(calls) = prices.calls_foretold(&prepared) {
            bar.suspend(|| eprintln!("{calls}"));
        }
        Ok(prices.backtest(prepared, show).await?)
    };
    let backtest = match &list {
        Some(list) => judge(Prices::List(list, shared.reader.open()?.as_ref())).await?,
        None => shared.with_existing_register(async |register| judge(Prices::Register(register)).await).await?,
    };
    bar.finish_and_clear();
    if json { say(serde_json::to_string_pretty(&backtest)?) } else { report(&backtest) }?;
    match backtest {
        Backtest { with_expectation: 0, would_have_stopped: stopped @ 1.., .. } if strict => {
            Err(format!("{} would have been stopped", counted(stopped, "message")).into())
        }
        Backtest { unexpected: unexpected @ 1.., .. } if strict => {
            Err(format!("{} did not get the expected verdict", counted(unexpected, "message")).into())
        }
        _ => Ok(()),
    }
}

fn price_list(file: &Path, options: &Options) -> Result<TrialPrices> {
    match TrialPrices::read(&read_within_limit(file)?, options, Clock::default().now()) {
        Err(Error::BadFile { errors, .. }) => {
            import::list("error", &errors);
            Err(format!("{} cannot be read as a price list", file.display()).into())
        }
        read => Ok(read?),
    }
}

/// Prints a line with its control characters blanked, so that a file's text cannot steer the terminal.
fn line(text: String) -> Result {
    say(text.replace(char::is_control, " "))
}

fn show_message(item: &StoppedMessage) -> Result {
    let id = item.id.as_ref().map_or(String::new(), |id| format!(" ({})", excerpt(id)));
    line(format!("Line {}{id}, turn {}: {}", item.line, item.turn, excerpt(&item.message)))?;
    let was_allowed = item.refusals.is_empty();
    if let Some(expected) = item.expect {
        line(format!(
            "  It was expected to be {expected}, and was {}.",
            if was_allowed { "allowed" } else { "refused" }
        ))?;
    }
    let read = for_people(&item.figures, [&item.terms, &item.promises], &item.claims, chrono_tz::UTC);
    read.iter().filter(|each| each.is_backed == was_allowed).try_for_each(|each| line(format!("  {}", each.sentence())))
}

fn report(backtest: &Backtest) -> Result {
    let Backtest { messages, with_figures, would_have_stopped, with_expectation, unexpected, .. } = backtest;
    let stopped = backtest.items.iter().filter(|item| item.expect != Some(Expectation::Refused));
    let listed: Vec<&StoppedMessage> = backtest.missed.iter().chain(stopped).collect();
    listed.iter().copied().take(ITEMS_SHOWN).try_for_each(show_message)?;
    if let unlisted @ 1.. = listed.len().saturating_sub(ITEMS_SHOWN) {
        line(format!("And {unlisted} more, which --json lists."))?;
    }
    line(format!(
        "{would_have_stopped} of {} would have been stopped, and {with_figures} had figures.",
        counted(messages, "message")
    ))?;
    if *with_expectation > 0 {
        line(format!("{unexpected} of the {with_expectation} with an `expect` got another verdict."))?;
    }
    for (heading, tallies) in [
        ("Found", &backtest.by_finding),
        ("Stopped for", &backtest.refusals.by_reason),
        ("Where the wrong figures came from", &backtest.refusals.by_cause),
        ("Claims concerned", &backtest.refusals.by_claim),
    ] {
        let counted = tallies.iter().filter(|tally| tally.refused > 0).take(10);
        let listed: Vec<String> = counted.map(|tally| format!("{} {}", tally.name, tally.refused)).collect();
        if !listed.is_empty() {
            line(format!("{heading}: {}.", listed.join(", ")))?;
        }
    }
    backtest.notes.iter().cloned().try_for_each(line)
}
