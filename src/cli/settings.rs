//! The settings that every command takes.

use std::sync::Arc;

use clap::builder::BoolishValueParser;
use tracing::level_filters::LevelFilter;

use super::Result;
use super::reader::ReaderSettings;
use crate::auth::sealing::Sealing;
use crate::auth::secret::Secret;
use crate::register::{Register, Settings};
use crate::store::{Database, Location, Opening};
use domain::types::names::WebUrl;

// Settings that may hold a password are taken as plain text, since clap would repeat a wrong value in its message.
#[derive(clap::Args)]
pub struct Shared {
    /// sqlite://FILE, or a postgres:// URL.
    #[arg(
        long,
        global = true,
        env = "CLAIMS_DATABASE",
        hide_env_values = true,
        default_value = "sqlite://claims.db",
        value_name = "URL"
    )]
    database: String,
    /// The root of the sign-in, checkpoint and sealing keys, 32 characters or more. With SQLite it defaults to a file beside the database.
    #[arg(long, global = true, env = "CLAIMS_SECRET", hide_env_values = true)]
    secret: Option<String>,
    /// Encrypts webhooks' and sources' secrets in place of the secret. 32 characters or more.
    #[arg(long, global = true, env = "CLAIMS_SEALING_KEY", hide_env_values = true, value_name = "KEY")]
    sealing_key: Option<String>,
    /// The sealing key or the secret until now, while it is being changed.
    #[arg(long, global = true, env = "CLAIMS_OLD_SEALING_KEY", hide_env_values = true, value_name = "KEY")]
    old_sealing_key: Option<String>,
    /// Start a new register although another schema of this PostgreSQL database holds one.
    #[arg(long, global = true, env = "CLAIMS_SECOND_REGISTER", value_parser = BoolishValueParser::new())]
    second_register: bool,
    /// The base of links, such as https://claims.example.com. It defaults to the address that is listened on.
    #[arg(long, global = true, env = "CLAIMS_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<WebUrl>,
    /// Turns mail on, such as smtps://USER:PASSWORD@HOST.
    #[arg(long, global = true, env = "CLAIMS_SMTP_URL", hide_env_values = true, value_name = "URL")]
    smtp_url: Option<String>,
    /// The sender of mail.
    #[arg(long, global = true, env = "CLAIMS_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// Let sources and webhooks reach loopback and private networks.
    #[arg(long, global = true, env = "CLAIMS_ALLOW_PRIVATE_URLS", value_parser = BoolishValueParser::new())]
    allow_private_urls: bool,
    #[command(flatten)]
    pub reader: ReaderSettings,
    /// error, warn or info. `info` logs each request.
    #[arg(long, global = true, env = "CLAIMS_LOG", default_value = "info", value_name = "LEVEL")]
    pub log: LevelFilter,
}

impl Shared {
    pub fn location(&self) -> Result<Location> {
        Ok(self.database.parse().map_err(|error| format!("`--database`: {error}"))?)
    }

    /// Returns the secret that was given, or else the one in the file beside a SQLite database. It creates none.
    pub fn known_secret(&self, location: &Location) -> Result<Option<Secret>> {
        Ok(match (&self.secret, location) {
            (Some(given), _) => Some(Secret::given_as("--secret", given)?),
            (None, Location::Sqlite(file)) => Secret::read(&Secret::file_beside(file))?,
            (None, Location::Postgres(_)) => None,
        })
    }

    pub fn sealing(&self, secret: Option<Secret>) -> Result<Sealing> {
        let key = |flag, given: &Option<String>| given.as_deref().map(|text| Secret::given_as(flag, text)).transpose();
        let (key, old_key) =
            (key("--sealing-key", &self.sealing_key)?, key("--old-sealing-key", &self.old_sealing_key)?);
        Ok(Sealing::new(key, secret, old_key))
    }

    pub fn settings(&self, location: Location) -> Result<Settings> {
        let mail = match (self.smtp_url.clone(), self.mail_from.clone()) {
            (Some(url), Some(from)) => Some((url, from)),
            (None, None) => None,
            _ => return Err("mail needs both `--smtp-url` and `--mail-from`".into()),
        };
        let secret = match (self.known_secret(&location)?, &location) {
            (None, Location::Sqlite(file)) => Some(Secret::read_or_create(&Secret::file_beside(file))?),
            (known, _) => known,
        };
        Ok(Settings {
            sealing: self.sealing(secret.clone())?,
            secret,
            mail,
            may_be_second: self.second_register,
            allow_private_urls: self.allow_private_urls,
            ..Settings::at(location)
        })
    }

    /// A command that is of no use on a new register calls this, so that a mistyped `--database` makes none.
    pub async fn with_existing_register<T>(&self, command: impl AsyncFnOnce(&Arc<Register>) -> Result<T>) -> Result<T> {
        Database::open(&self.location()?, Opening::AsItIs).await?.close().await;
        self.with_register(command).await
    }

    /// Opens the register for one command, and closes it whether or not the command succeeds.
    pub async fn with_register<T>(&self, command: impl AsyncFnOnce(&Arc<Register>) -> Result<T>) -> Result<T> {
        let reader = self.reader.open()?;
        let register = Register::open(self.settings(self.location()?)?).await?;
        register.set_reader(reader);
        if let Some(url) = self
            .public_url
            .as_ref()
            .map(ToString::to_string)
            .or_else(|| Some(format!("http://{}", std::env::var("CLAIMS_LISTEN").ok()?)))
        {
            register.set_public_url(&url);
        }
        let outcome = command(&register).await;
        register.close().await;
        outcome
    }
}
