//! Who acts: people, keys and the program itself.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::types::names::{Email, Label, Name};
use crate::domain::types::serde_text::{serde_as_text, string_enum};
use crate::domain::types::time::Time;

string_enum! {
    /// People are `owner`, `auditor` or `admin`. Keys are anything but `owner`.
    Role { Agent = "agent", Owner = "owner", Auditor = "auditor", App = "app", Feed = "feed", Admin = "admin" }
}

impl Role {
    pub fn suits_a_person(self) -> bool {
        matches!(self, Self::Owner | Self::Auditor | Self::Admin)
    }

    pub fn suits_a_key(self) -> bool {
        self != Self::Owner
    }

    pub fn keeps_claims(self) -> bool {
        matches!(self, Self::Owner | Self::Admin)
    }
}

string_enum! {
    PersonStatus { Invited = "invited", Active = "active", Deactivated = "deactivated" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub email: Email,
    pub name: Option<Label>,
    pub role: Role,
    pub status: PersonStatus,
    /// May act on this person's claims, and gets their escalations too.
    pub delegate: Option<Email>,
}

impl Person {
    pub fn invited_owner(email: Email) -> Self {
        Self { email, name: None, role: Role::Owner, status: PersonStatus::Invited, delegate: None }
    }

    pub fn is_active(&self) -> bool {
        self.status == PersonStatus::Active
    }

    pub fn is_active_admin(&self) -> bool {
        self.is_active() && self.role == Role::Admin
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ApiKey {
    pub name: Name,
    pub role: Role,
    pub created_at: Time,
    pub revoked_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Actor {
    Person(Email),
    Key(Name),
    Source(Name),
    /// Whoever can run the program against the database.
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

    /// Without the prefix that tells keys from people. This is a check's `agent`.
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

/// An actor whose credentials have been checked.
#[derive(Clone, Debug)]
pub struct Caller {
    pub actor: Actor,
    pub role: Role,
}

impl Caller {
    pub const COMMAND_LINE: Self = Self { actor: Actor::CommandLine, role: Role::Admin };
    pub const SYSTEM: Self = Self { actor: Actor::System, role: Role::Admin };

    pub fn is_admin(&self) -> bool {
        self.role == Role::Admin
    }
}
