//! People and keys, as an admin sees them.

use serde::Serialize;
use utoipa::ToSchema;

use crate::records::people::{ApiKey, Person, PersonStatus, Role};
use crate::types::names::{Email, Label, Name};
use crate::types::time::Time;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Person)]
pub struct PersonView {
    pub email: Email,
    pub name: Option<Label>,
    pub role: Role,
    pub status: PersonStatus,
    /// May act on this person's claims, and gets their escalations too.
    pub delegate: Option<Email>,
}

impl From<Person> for PersonView {
    fn from(Person { email, name, role, status, delegate, .. }: Person) -> Self {
        Self { email, name, role, status, delegate }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ApiKey)]
pub struct KeyView {
    pub name: Name,
    pub role: Role,
    pub created_at: Time,
    pub revoked_at: Option<Time>,
    pub expires_at: Option<Time>,
    /// The only sources that a feed may push to. Null for all.
    pub sources: Option<Vec<Name>>,
    /// A use on another replica shows within a minute.
    pub last_used_at: Option<Time>,
}

impl KeyView {
    pub fn of(
        ApiKey { name, role, created_at, revoked_at, expires_at, sources, .. }: ApiKey,
        last_used_at: Option<Time>,
    ) -> Self {
        Self { name, role, created_at, revoked_at, expires_at, sources, last_used_at }
    }
}
