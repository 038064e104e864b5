//! The database that `--database` names: a SQLite file or a PostgreSQL server.

use crate::store::StoreError;
use std::path::PathBuf;
use std::str::FromStr;

use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

#[derive(Clone, Debug)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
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
                url.parse().map(|options| Self::Postgres(Box::new(options))).map_err(|error| error.to_string())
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
