//! All the program's SQL. Each query is written once; what the two databases do differently is in `db`.
//!
//! Nothing here decides anything, and nothing above it writes SQL.

pub mod db;
pub mod tables;

pub use db::connection::Connection;
pub use db::location::Location;
pub use db::{Database, Opening};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0}")]
    Database(#[from] sqlx::Error),
    #[error("stored data cannot be read: {0}")]
    Corrupt(String),
    #[error("{0}")]
    Unusable(String),
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        // The parser's own message could quote a buyer's text, and errors are logged.
        Self::Corrupt(format!("unexpected JSON at column {}", error.column()))
    }
}

pub type Result<T, E = StoreError> = std::result::Result<T, E>;
