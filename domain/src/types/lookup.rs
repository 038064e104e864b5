//! The answer to looking something up outside the register.

use super::serde_text::string_enum;

/// "Nothing there" and "could not look" must never be mistaken for each other.
#[derive(Clone, Debug)]
pub enum Lookup<T> {
    Result(T),
    Empty,
    Failed(String),
}

string_enum! {
    LookupOutcome { Result = "result", Empty = "empty", Failed = "failed" }
}

impl<T> Lookup<Vec<T>> {
    pub fn of(found: Result<Vec<T>, String>) -> Self {
        match found {
            Ok(items) if items.is_empty() => Self::Empty,
            Ok(items) => Self::Result(items),
            Err(reason) => Self::Failed(reason),
        }
    }
}
