//! The real server inside a test.

use std::time::Duration;

use clap::Parser;

use crate::auth::permits::Permit;
use crate::cli::serve::Serving;
use crate::cli::{Arguments, CliCommand, Result};
use crate::jobs::Jobs;
use crate::register::admin::keys::NewKey;
use crate::writer::clock::Clock;
use domain::records::people::{Caller, Role};

/// The real server in this process, with a clock that the test sets and jobs that it steps.
pub struct InProcess {
    serving: Serving,
    clock: Clock,
}

impl InProcess {
    /// `flags` are the options of the `serve` command.
    pub async fn start(flags: &[&str], now: &str) -> Result<Self> {
        let Arguments { command: CliCommand::Serve(serve), shared } =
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
        self.clock.stop_at(Some(self.clock.wall() + span));
    }

    pub fn step_back(&self, span: Duration) {
        self.clock.stop_at(Some(self.clock.wall() - span));
    }

    /// Lets the clock follow the real time, so that races between the clock and the writer can show.
    pub fn let_time_run(&self) {
        self.clock.stop_at(None);
    }

    pub async fn run_jobs(&self) -> Result {
        Ok(Jobs::new(self.serving.register.clone()).step().await?)
    }

    /// Makes a key as `key add NAME --role admin` would, but by the test's clock.
    pub async fn admin_key(&self, name: &str) -> Result<String> {
        let new = NewKey::lasting(name.parse()?, Role::Admin);
        Ok(self.serving.register.add_key(&Permit::of(&Caller::COMMAND_LINE)?, new).await?.key)
    }

    pub async fn stop(self) {
        self.serving.stop().await;
    }
}
