//! The database that `--database` names: a SQLite file or a PostgreSQL server.

use crate::store::StoreError;
use std::path::PathBuf;
use std::str::FromStr;

use domain::types::names::is_this_machine;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::sqlite::SqliteConnectOptions;
use url::Url;

#[derive(Clone, Debug)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

/// PostgreSQL's own default checks no certificate, and falls back to no encryption. That is kept for this machine only.
fn with_safe_default(options: PgConnectOptions, url: &str) -> PgConnectOptions {
    let names_a_mode = |url: Url| url.query_pairs().any(|(name, _)| name == "sslmode" || name == "ssl-mode");
    let is_chosen = Url::parse(url).is_ok_and(names_a_mode) || std::env::var_os("PGSSLMODE").is_some();
    let is_a_socket = options.get_socket().is_some() || options.get_host().starts_with('/');
    if is_chosen || is_a_socket || is_this_machine(options.get_host()) {
        options
    } else {
        options.ssl_mode(PgSslMode::VerifyFull)
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        // The address may hold a password, so no message repeats it.
        match url.split_once(':') {
            Some(("sqlite", rest)) if !rest.contains(":memory:") && !rest.trim_matches('/').is_empty() => {
                let options = SqliteConnectOptions::from_str(url).map_err(|error| error.to_string())?;
                Ok(Self::Sqlite(options.get_filename().to_owned()))
            }
            Some(("postgres" | "postgresql", _)) => {
                let options = url.parse().map_err(|error: sqlx::Error| error.to_string())?;
                Ok(Self::Postgres(Box::new(with_safe_default(options, url))))
            }
            _ => Err("write sqlite://FILE or postgres://USER@HOST/DATABASE".into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duty {
    Reading,
    Writing,
}

impl Location {
    /// Creates a missing SQLite file that only its owner can read. SQLite itself would let every user read it.
    /// SQLite gives its log the same mode as this file.
    pub(super) fn create(&self) -> Result<(), StoreError> {
        let Self::Sqlite(file) = self else { return Ok(()) };
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        match options.write(true).create_new(true).open(file) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
                Err(StoreError::Unusable(format!("{} cannot be made: {error}", file.display())))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
#[test]
fn a_database_on_another_machine_must_prove_its_name() {
    for (url, is_verified) in [
        ("postgres://claims@db.example.com/claims", true),
        ("postgres://claims@10.0.0.5/claims", true),
        ("postgres://claims@localhost/claims?host=db.example.com", true),
        ("postgres://claims@db.example.com/claims?sslmode=disable", false),
        ("postgres://claims@localhost/claims", false),
        ("postgres://claims@127.0.0.1:5433/claims", false),
        ("postgres://claims@[::1]/claims", false),
        ("postgres:///claims?host=/run/postgresql", false),
    ] {
        let Ok(Location::Postgres(options)) = url.parse() else { panic!("{url} is not read") };
        assert_eq!(matches!(options.get_ssl_mode(), PgSslMode::VerifyFull), is_verified, "{url}");
    }
}
