//! People and keys, and their roles.

use serde::{Deserialize, Serialize};

use crate::limits;
use crate::types::actor::Actor;
use crate::types::names::{Email, Label, Name};
use crate::types::serde_text::{is_default, string_enum};
use crate::types::time::Time;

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub email: Email,
    pub name: Option<Label>,
    pub role: Role,
    pub status: PersonStatus,
    /// The delegate may act on this person's claims, and gets their escalations too.
    pub delegate: Option<Email>,
    /// The UI shows this person times in this IANA zone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Label>,
}

impl Person {
    pub fn invited_owner(email: Email) -> Self {
        Self { email, name: None, role: Role::Owner, status: PersonStatus::Invited, delegate: None, time_zone: None }
    }

    pub fn is_active(&self) -> bool {
        self.status == PersonStatus::Active
    }

    /// Returns whether the person could confirm a claim today.
    pub fn keeps_claims(&self) -> bool {
        self.is_active() && self.role.keeps_claims()
    }

    pub fn is_active_admin(&self) -> bool {
        self.is_active() && self.role == Role::Admin
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApiKey {
    pub name: Name,
    pub role: Role,
    pub created_at: Time,
    pub revoked_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// The admins have been told that the key expires soon.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warned: bool,
    /// If the list is set, a feed may push only to these sources.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sources: Option<Vec<Name>>,
    /// These ended keys had the same name before this one. The oldest comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<ApiKey>,
}

impl ApiKey {
    pub fn works_at(&self, now: Time) -> bool {
        self.revoked_at.is_none() && self.expires_at.is_none_or(|end| now < end)
    }

    pub fn ends_soon(&self, now: Time) -> bool {
        self.works_at(now) && !self.works_at(now + limits::KEY_WARNING)
    }

    /// Returns the earlier keys of this name, oldest first, and then this key.
    pub fn with_earlier(mut self) -> Vec<Self> {
        let mut all = std::mem::take(&mut self.earlier);
        all.push(self);
        all
    }
}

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
