//! Why a command was not carried out. A refused check is not one of these: it is a verdict.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Malformed,
    Unauthenticated,
    Forbidden,
    Missing,
    Conflict,
    TooLarge,
    Invalid,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Rejection {
    pub fault: Fault,
    /// Stable: programs branch on it.
    pub code: &'static str,
    /// Says what to change.
    pub detail: String,
}

impl Rejection {
    pub fn new(fault: Fault, code: &'static str, detail: impl Into<String>) -> Self {
        Self { fault, code, detail: detail.into() }
    }

    pub fn invalid(field: &str, detail: impl std::fmt::Display) -> Self {
        Self::new(Fault::Invalid, "invalid_field", format!("`{field}`: {detail}"))
    }

    pub fn over_limit(field: &str, limit: usize, unit: &str) -> Self {
        Self::new(Fault::Invalid, "over_limit", format!("`{field}`: send at most {limit} {unit}."))
    }

    pub fn unauthenticated(detail: impl Into<String>) -> Self {
        Self::new(Fault::Unauthenticated, "unauthenticated", detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(Fault::Forbidden, "forbidden", detail)
    }

    pub fn missing(what: &str, id: impl std::fmt::Display) -> Self {
        Self::new(Fault::Missing, "not_found", format!("There is no {what} `{id}`."))
    }

    pub fn conflict(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(Fault::Conflict, code, detail)
    }
}
