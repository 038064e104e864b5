//! The errors that an operation can end with.

use domain::types::time::Time;
use std::time::Duration;

use crate::import::{Notice, Unreadable};
use crate::store::StoreError;
use domain::ledger::partial::NotLoaded;
use domain::types::rejection::{Fault, Rejection};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Rejected(Rejection),
    #[error("Nothing was imported. Mend what `errors` lists, and send the file again.")]
    BadFile { errors: Vec<Notice>, warnings: Vec<Notice> },
    #[error("{detail}")]
    Limited { detail: &'static str, retry_after: Duration },
    #[error("The register has too much to do. Do not send; try again shortly.")]
    Overloaded,
    #[error(transparent)]
    ClockBehind(#[from] ClockBehind),
    /// The cause is for the operator: it is logged, and not put in an answer.
    #[error("{0}")]
    Unavailable(String),
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error(
    "The clock says {clock}, but the ledger has an entry from {ledger}, so no claim's age can be told. An admin must \
     correct the clock or, if it was ahead and is right now, run `claims-register reset-clock`."
)]
pub struct ClockBehind {
    pub clock: Time,
    pub ledger: Time,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::Unavailable(match error {
            StoreError::Database(error) => format!("the database failed: {error}"),
            other => other.to_string(),
        })
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        StoreError::from(error).into()
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        if rejection.fault == Fault::NotLoaded {
            Self::Unavailable(rejection.reason)
        } else {
            Self::Rejected(rejection)
        }
    }
}

impl From<NotLoaded> for Error {
    fn from(not_loaded: NotLoaded) -> Self {
        Rejection::from(not_loaded).into()
    }
}

impl From<Unreadable> for Error {
    fn from(unreadable: Unreadable) -> Self {
        match unreadable {
            Unreadable::TooLarge(detail) => Rejection::new(Fault::TooLarge, "too_large", detail).into(),
            Unreadable::Wrong(notice) => Self::BadFile { errors: vec![notice], warnings: Vec::new() },
            prose @ Unreadable::Prose(_) => Unreadable::because(prose.to_string()).into(),
        }
    }
}
