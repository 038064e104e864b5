//! Who did something: a person, a key, a source or the program itself.

use std::fmt;
use std::str::FromStr;

use super::names::{Email, Name};
use super::serde_text::serde_as_text;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Actor {
    Person(Email),
    Key(Name),
    Source(Name),
    /// The actor is whoever can run the program against the database.
    CommandLine,
    System,
}

impl Actor {
    pub fn email(&self) -> Option<&Email> {
        match self {
            Self::Person(email) => Some(email),
            _ => None,
        }
    }

    /// Returns the name without the prefix that tells keys from people. A check shows this name as its `agent`.
    pub fn name(&self) -> &str {
        match self {
            Self::Person(email) => email,
            Self::Key(name) | Self::Source(name) => name,
            Self::CommandLine => "cli",
            Self::System => "system",
        }
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(name) => write!(f, "key:{name}"),
            Self::Source(name) => write!(f, "source:{name}"),
            other => f.write_str(other.name()),
        }
    }
}

impl FromStr for Actor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.split_once(':')) {
            ("cli", _) => Ok(Self::CommandLine),
            ("system", _) => Ok(Self::System),
            (_, Some(("key", name))) => name.parse().map(Self::Key),
            (_, Some(("source", name))) => name.parse().map(Self::Source),
            _ => text.parse().map(Self::Person),
        }
    }
}

serde_as_text!(Actor, "An email address, `key:NAME`, `source:NAME`, `cli` or `system`.", "dana@example.com");
