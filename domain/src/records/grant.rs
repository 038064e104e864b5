//! A grant says what a shopper has allowed an agent to do for them.

use serde::{Deserialize, Serialize};

use crate::types::serde_text::string_enum;
use crate::types::time::Time;

string_enum! {
    /// `deliver`: message the shopper unprompted. `observe`: keep looking for them. `mutate`: change their cart.
    Permission { Deliver = "deliver", Observe = "observe", Mutate = "mutate" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub id: String,
    /// This entry made the grant. Its personal part is the only place that stores the holder.
    pub seq: u64,
    #[serde(skip)]
    pub holder: Option<String>,
    pub permissions: Vec<Permission>,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub revoked_at: Option<Time>,
}

impl Grant {
    pub fn is_live(&self, now: Time) -> bool {
        self.revoked_at.is_none() && self.expires_at.is_none_or(|end| now < end)
    }

    pub fn permits(&self, wanted: &[Permission]) -> bool {
        wanted.iter().all(|permission| self.permissions.contains(permission))
    }

    pub fn is_held_by(&self, recipient: &str) -> bool {
        self.holder.as_deref().is_some_and(|holder| folded(holder) == folded(recipient))
    }
}

/// Recipients and holders are compared in any letter case.
pub fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}
