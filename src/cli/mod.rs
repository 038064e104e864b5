//! The command line. Results go to stdout, and everything else to stderr.

mod backtest;
mod backup;
mod clock;
mod demo;
mod import;
mod moving;
mod people;
mod reader;
pub mod serve;
pub mod settings;
mod verify;

use std::io::{IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// A command's result. The error says what stopped the command, in words for the person who ran it.
pub type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// One register of the prices and other claims that AI agents quote, with a provable record of every use.
#[derive(Parser)]
#[command(name = "claims-register", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: CliCommand,
    #[command(flatten, next_help_heading = "Settings")]
    pub shared: settings::Shared,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Migrate the database and serve the API, the web UI and MCP.
    Serve(serve::Serve),
    /// Add people, and reset their passwords.
    #[command(subcommand)]
    User(people::UserCommand),
    /// Make, replace and revoke API keys.
    #[command(subcommand)]
    Key(people::KeyCommand),
    /// Import a price list: CSV, xlsx, JSON, YAML, Markdown, HTML or a Merchant feed, or with a model prose.
    Import {
        file: PathBuf,
        #[command(flatten)]
        options: Box<crate::import::Options>,
    },
    /// Find what would have been stopped in past conversations. Nothing is stored.
    Backtest(backtest::BacktestArguments),
    /// Check that a register, an exported ledger or a proof is whole. Exits with 1 if it is not.
    Verify(verify::Verify),
    /// Make a consistent copy of a SQLite register, also while it serves.
    Backup { file: PathBuf },
    /// Copy a stopped register into an empty database of either kind, and verify it there.
    Move {
        /// sqlite://FILE, or a postgres:// URL.
        #[arg(long, env = "CLAIMS_TO", hide_env_values = true, value_name = "URL")]
        to: String,
    },
    /// Take the register back to the present, after its clock has been ahead. Make sure that the clock is right first.
    ResetClock {
        /// Say what would change, and store nothing.
        #[arg(long, env = "CLAIMS_DRY_RUN", value_parser = clap::builder::BoolishValueParser::new())]
        dry_run: bool,
    },
    /// Print the OpenAPI document.
    Openapi,
}

pub fn main() -> ExitCode {
    let Arguments { command, shared } = Arguments::parse();
    // Only this program's events are logged, at any level: a library's debug output could hold a buyer's text.
    let filter = Targets::new().with_target("claims_register", shared.log);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry().with(filter).with(lines).init();
    let outcome = actix_web::rt::System::new().block_on(async {
        match command {
            CliCommand::Serve(serve) => serve::run(serve, &shared).await,
            CliCommand::User(user) => people::user(user, &shared).await,
            CliCommand::Key(key) => people::key(key, &shared).await,
            CliCommand::Import { file, options } => import::run(&file, *options, &shared).await,
            CliCommand::Backtest(arguments) => backtest::run(arguments, &shared).await,
            CliCommand::Verify(verify) => verify::run(verify, &shared).await,
            CliCommand::Backup { file } => backup::run(&file, &shared).await,
            CliCommand::Move { to } => moving::run(&to, &shared).await,
            CliCommand::ResetClock { dry_run } => clock::reset(dry_run, &shared).await,
            CliCommand::Openapi => say(crate::api::openapi::text().trim_end()),
        }
    });
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Prints a line to stdout. `println!` would panic if the reader of a pipe had closed it.
fn say(text: impl std::fmt::Display) -> Result {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// The bar is drawn only on a terminal.
fn progress_bar(what: &'static str) -> Result<indicatif::ProgressBar> {
    let style = indicatif::ProgressStyle::with_template("{spinner} {msg} {wide_bar} {percent}% {elapsed}")?;
    let bar = indicatif::ProgressBar::no_length()
        .with_style(style)
        .with_message(what)
        .with_finish(indicatif::ProgressFinish::AndClear);
    bar.enable_steady_tick(std::time::Duration::from_millis(200));
    Ok(bar)
}

fn unreadable(file: &std::path::Path) -> impl Fn(std::io::Error) -> String {
    move |error| format!("{} cannot be read: {error}", file.display())
}

/// Reads at most one byte more than an import's limit, which is enough for a larger file to be refused.
fn read_within_limit(file: &std::path::Path) -> Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), domain::limits::IMPORT_BYTES as u64 + 1);
    std::fs::File::open(file).and_then(|opened| opened.take(most).read_to_end(&mut bytes)).map_err(unreadable(file))?;
    Ok(bytes)
}
