//! What the tests, the fuzz targets and the measuring tools need. It is no API, and may change at any time.

use std::time::Duration;

use clap::Parser;

use crate::auth::permits::Permit;
use crate::cli::serve::Serving;
use crate::cli::{Arguments, Command, Result};
use crate::domain::decide::checks::evaluate;
use crate::domain::decide::claims::{ClaimPatch, NewClaim};
use crate::domain::ledger::state::State;
use crate::domain::reading;
use crate::domain::records::check;
use crate::domain::records::people::{Caller, Role};
use crate::domain::request::CheckRequest;
use crate::domain::types::time::Time;
use crate::http::strict;
use crate::import::{self, Options};
use crate::jobs::Jobs;
use crate::register::Clock;
use crate::register::admin::keys::NewKey;
use crate::register::admin::sources::{NewSource, Push};

pub use crate::outbound::choose_tls;

/// The real server in this process, with a clock that the test sets and jobs that it steps.
pub struct InProcess {
    serving: Serving,
    clock: Clock,
}

impl InProcess {
    /// `flags` are those of `serve`.
    pub async fn start(flags: &[&str], now: &str) -> Result<Self> {
        let Arguments { command: Command::Serve(serve), shared } =
            Arguments::try_parse_from([&["claims-register", "serve"], flags].concat())?
        else {
            return Err("not `serve`".into());
        };
        let clock = Clock::default();
        clock.stop_at(Some(now.parse()?));
        Ok(Self { serving: Serving::start(serve, &shared, clock.clone()).await?, clock })
    }

    pub fn url(&self) -> &str {
        &self.serving.url
    }

    pub fn greeting(&self) -> &str {
        &self.serving.greeting
    }

    pub fn now(&self) -> String {
        self.clock.now().to_string()
    }

    pub fn advance(&self, span: Duration) {
        self.clock.stop_at(Some(self.clock.now() + span));
    }

    pub fn step_back(&self, span: Duration) {
        self.clock.stop_at(Some(self.clock.now() - span));
    }

    /// From here on it is the real time, so that races between the clock and the writer can show.
    pub fn let_time_run(&self) {
        self.clock.stop_at(None);
    }

    pub async fn run_jobs(&self) -> Result {
        Ok(Jobs::new(self.serving.register.clone()).step().await?)
    }

    /// As `key add NAME --role admin` would, but by the test's clock.
    pub async fn admin_key(&self, name: &str) -> Result<String> {
        let new = NewKey { name: name.parse()?, role: Role::Admin };
        Ok(self.serving.register.add_key(&Permit::of(&Caller::COMMAND_LINE)?, new).await?.key)
    }

    pub async fn stop(self) {
        self.serving.stop().await;
    }
}

/// The amount of each money figure in a text, as a check with no citations would list it.
pub fn money_in(text: &str) -> Vec<String> {
    let money = reading::scan(text)
        .into_iter()
        .map(|found| found.figure)
        .filter(|figure| figure.is_money() && !figure.doubtful);
    money.map(|figure| figure.likely_amount().without_trailing_zeros().to_string()).collect()
}

/// These three must not panic, whatever the bytes.
pub fn fuzz_figures(text: &str) {
    let found = reading::scan(text);
    assert!(found.iter().all(|found| text.get(found.span.clone()).is_some()), "a span is not part of the text");
}

pub fn fuzz_json(body: &[u8]) {
    if let Ok(request) = strict::json::<CheckRequest>(body) {
        let (asked, texts) = check::parse(request);
        let check = serde_json::to_string(&evaluate(&State::default(), &asked.into(), &texts, Time(0)));
        assert!(
            check.and_then(|text| serde_json::from_str::<check::Check>(&text)).is_ok(),
            "a check's record cannot be read back"
        );
    }
    drop((
        strict::json::<NewClaim>(body),
        strict::json::<ClaimPatch>(body),
        strict::json::<Push>(body),
        strict::json::<NewSource>(body),
    ));
}

pub fn fuzz_import(file: &[u8]) {
    let options = Options { currency: "GBP".parse().ok(), ..Options::default() };
    drop((import::read(file, &options, Time(0)), crate::import::formats::offer::read(file, options.currency)));
}
