//! The register's operations, which every entry point calls.
//!
//! An operation that needs a role takes a `Permit`.
//! None knows HTTP, and none writes to the ledger except through the writer.

pub mod admin;
pub mod audit;
pub mod checks;
pub mod claims;
pub mod copies;
pub mod follow_ups;
pub mod messages;
pub mod paging;
pub mod sources;
mod work;

use crate::auth::oidc::Provider;
use crate::auth::sealing::Sealing;
use crate::register::checks::names::NameIndex;
use crate::register::checks::second_reader::SecondReader;
use crate::writer::Tuning;
use domain::types::interval::Interval;
use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};

use crate::auth::Auth;
use crate::auth::secret::Secret;
use crate::outbound::http::Web;
use crate::outbound::mail::Mailer;
use crate::random;
use crate::store::tables::head;
use crate::store::{Connection, Database, Opening};
use admin::metrics;
use domain::limits;
use domain::types::time::Time;
use sources::refresh;

use crate::error::{Error, Result};
use crate::store::Location;
use crate::writer::Writer;
use crate::writer::clock::Clock;

pub struct Settings {
    pub location: Location,
    /// Only a register that serves requests needs a secret.
    pub secret: Option<Secret>,
    pub sealing: Sealing,
    pub sign_on: Option<Provider>,
    /// A check's personal part is erased after this long.
    pub keep_text: Option<Interval>,
    /// On PostgreSQL, this lets a new register be created although another schema already holds one.
    pub may_be_second: bool,
    pub clock: Clock,
    pub allow_private_urls: bool,
    /// The pair holds the SMTP server's address and the sender.
    pub mail: Option<(String, String)>,
    /// Each key may make this many requests a second.
    pub rate_limit: Option<NonZeroU32>,
    pub tuning: Tuning,
}

impl Settings {
    pub fn at(location: Location) -> Self {
        Self {
            location,
            secret: None,
            sealing: Sealing::default(),
            sign_on: None,
            keep_text: None,
            may_be_second: false,
            clock: Clock::default(),
            allow_private_urls: false,
            mail: None,
            rate_limit: None,
            tuning: Tuning::default(),
        }
    }
}

pub struct Register {
    id: String,
    pub(crate) database: Arc<Database>,
    pub(crate) writer: Arc<Writer>,
    pub auth: Auth,
    sealing: Sealing,
    pub(crate) keep_text: Option<Interval>,
    clock: Clock,
    /// This defaults to the listener's address, so it is not known until the listener is bound.
    public_url: OnceLock<String>,
    pub(crate) web: Web,
    pub(crate) mailer: Option<Mailer>,
    pub(crate) refreshing: refresh::Turns,
    pub(crate) names: NameIndex,
    /// The second reader is set late, so that no model is asked to read the demo's sample checks.
    pub(crate) reader: OnceLock<SecondReader>,
    prompts: checks::gateway::Prompts,
    shares: checks::shares::Shares,
    subject_index: claims::subject_index::SharedIndex,
    lanes: work::Lanes,
    importing: tokio::sync::Semaphore,
    backtesting: Arc<tokio::sync::Semaphore>,
    pub metrics: metrics::Metrics,
}

impl Register {
    /// Creates and migrates the database, and starts the writer.
    pub async fn open(settings: Settings) -> Result<Arc<Self>> {
        let mailer =
            settings.mail.map(|(url, from)| Mailer::new(&url, &from)).transpose().map_err(Error::Unavailable)?;
        let database = Arc::new(
            Database::open(
                &settings.location,
                Opening::Migrate { register_id: random::random_hex::<12>()?, may_be_second: settings.may_be_second },
            )
            .await?,
        );
        let head = head::get(&mut database.read().await?).await?;

        let writer = Arc::new(Writer::start(database.clone(), settings.clock.clone(), settings.tuning));
        let register = Self {
            id: head.register_id,
            auth: Auth::new(
                database.clone(),
                writer.clone(),
                settings.clock.clone(),
                settings.secret,
                settings.rate_limit,
                settings.sign_on,
            ),
            sealing: settings.sealing,
            keep_text: settings.keep_text,
            writer,
            database,
            clock: settings.clock,
            public_url: OnceLock::new(),
            web: Web::new(settings.allow_private_urls),
            mailer,
            refreshing: refresh::Turns::default(),
            names: NameIndex::default(),
            reader: OnceLock::new(),
            subject_index: Default::default(),
            prompts: checks::gateway::Prompts::default(),
            lanes: work::Lanes::default(),
            shares: Default::default(),
            importing: tokio::sync::Semaphore::new(1),
            backtesting: tokio::sync::Semaphore::new(1).into(),
            metrics: metrics::Metrics::default(),
        };
        register.read_clock().await?;
        Ok(Arc::new(register))
    }

    /// Ends the long polls, so that a stop need not wait them out.
    pub fn begin_stopping(&self) {
        self.writer.news.send_modify(|stopping| *stopping = true);
    }

    /// Finishes the work in the writer's queue, and then closes the database.
    pub async fn close(&self) {
        if let Err(error) = self.store_key_uses().await {
            tracing::warn!(%error, "the keys' last uses could not be stored");
        }
        self.writer.finish().await;
        self.database.close().await;
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// Returns the time to judge a claim's age by. Fails while the clock is behind the ledger.
    pub(crate) fn trusted_now(&self) -> Result<Time> {
        Ok(self.clock.trusted_now()?)
    }

    /// Learns the database's time, and the time of the last entry, which another process may have written.
    pub(crate) async fn read_clock(&self) -> Result<()> {
        let (last_entry, database_time) = head::times(&mut self.check_db().await?).await?;
        self.clock.read(database_time);
        self.clock.observe(last_entry);
        Ok(())
    }

    /// Reads the clock, and logs when it falls behind the ledger or catches up: a server has no caller to tell.
    pub(crate) async fn watch_clock(&self) -> Result<()> {
        self.read_clock().await?;
        self.clock.log_any_change();
        Ok(())
    }

    pub fn set_public_url(&self, url: &str) {
        self.public_url.get_or_init(|| url.trim_end_matches('/').to_owned());
    }

    pub fn set_reader(&self, reader: Option<SecondReader>) {
        reader.into_iter().for_each(|reader| drop(self.reader.set(reader)));
    }

    pub fn public_url(&self) -> &str {
        self.public_url.get().map_or("http://127.0.0.1:8080", String::as_str)
    }

    pub fn sends_mail(&self) -> bool {
        self.mailer.is_some()
    }

    /// Succeeds if a check could be answered at this moment.
    pub async fn readiness(&self) -> Result<()> {
        self.watch_clock().await?;
        self.trusted_now()?;
        if !self.names.is_built() {
            let still_building = |_| Error::Unavailable("the index of names is still being built".into());
            tokio::time::timeout(limits::READY_WAIT, self.names()).await.map_err(still_building)??;
        }
        self.database.has_room()?;
        self.writer.readiness(&self.database).await
    }

    pub(crate) async fn check_db(&self) -> Result<Connection> {
        Ok(self.database.read_for_check().await?)
    }

    pub(crate) async fn db(&self) -> Result<Connection> {
        Ok(self.database.read().await?)
    }
}
