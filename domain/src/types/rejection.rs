//! A rejection says why a command was not carried out. A refused check is a verdict, and not a rejection.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Malformed,
    Unauthenticated,
    Forbidden,
    Missing,
    Conflict,
    TooLarge,
    Invalid,
    /// The program is at fault, and not the caller: the command read something that it had not said it needs.
    NotLoaded,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{reason}", .field.as_ref().map_or(String::new(), |field| format!("`{field}`: ")))]
pub struct Rejection {
    pub fault: Fault,
    /// The code never changes, since programs branch on it.
    pub code: &'static str,
    /// This path names the field or parameter that is wrong, such as `action.message`.
    pub field: Option<String>,
    /// The reason tells the caller what to change.
    pub reason: String,
}

impl Rejection {
    pub fn new(fault: Fault, code: &'static str, reason: impl Into<String>) -> Self {
        Self { fault, code, field: None, reason: reason.into() }
    }

    pub fn about(self, field: &str) -> Self {
        Self { field: Some(field.to_owned()), ..self }
    }

    pub fn invalid(field: &str, reason: impl std::fmt::Display) -> Self {
        Self::new(Fault::Invalid, "invalid_field", reason.to_string()).about(field)
    }

    pub fn over_limit(field: &str, limit: usize, unit: &str) -> Self {
        Self::new(Fault::Invalid, "over_limit", format!("send at most {limit} {unit}.")).about(field)
    }

    pub fn unauthenticated(reason: impl Into<String>) -> Self {
        Self::new(Fault::Unauthenticated, "unauthenticated", reason)
    }

    pub fn forbidden(reason: impl Into<String>) -> Self {
        Self::new(Fault::Forbidden, "forbidden", reason)
    }

    pub fn missing(what: &str, id: impl std::fmt::Display) -> Self {
        Self::new(Fault::Missing, "not_found", format!("There is no {what} `{id}`."))
    }

    pub fn conflict(code: &'static str, reason: impl Into<String>) -> Self {
        Self::new(Fault::Conflict, code, reason)
    }
}
