//! Forgetting a buyer.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::auth::permits::{Permit, may};
use crate::domain::decide::erasure::Erase;
use crate::domain::ledger::state::Whom;
use crate::domain::request::identifier_fits;
use crate::domain::types::rejection::Rejection;
use crate::domain::types::time::Time;
use crate::error::Result;
use crate::register::Register;
use crate::schedule::{After, due_again};
use crate::store::tables::leases;

/// Give exactly one.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"recipient": "buyer@example.org"})))]
pub struct Erasure {
    pub recipient: Option<String>,
    pub conversation: Option<String>,
    pub holder: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Erased {
    /// Entries whose personal part was removed.
    pub erased: usize,
    /// False if a long read kept SQLite's log from being emptied. The server then empties it when that read ends.
    pub files_clean: bool,
}

impl Register {
    pub async fn erase(&self, permit: &Permit<may::Administer>, erasure: Erasure) -> Result<Erased> {
        let (field, whom) = match erasure {
            Erasure { recipient: Some(name), conversation: None, holder: None } => ("recipient", Whom::Buyer(name)),
            Erasure { recipient: None, conversation: None, holder: Some(name) } => ("holder", Whom::Buyer(name)),
            Erasure { recipient: None, conversation: Some(id), holder: None } => {
                ("conversation", Whom::Conversation(id))
            }
            _ => {
                return Err(Rejection::invalid(
                    "recipient",
                    "give exactly one of `recipient`, `conversation` and `holder`.",
                )
                .into());
            }
        };
        let (Whom::Buyer(name) | Whom::Conversation(name)) = &whom;
        identifier_fits(field, Some(name))?;
        if name.trim().is_empty() {
            return Err(Rejection::invalid(field, "it is empty. Say whom to forget.").into());
        }
        let erased = self.writer.write(permit, Erase(whom)).await?.into_recorded()?.entry.change.erased.len();
        Ok(Erased { erased, files_clean: self.scrub().await? })
    }
}

pub const SCRUB_LEASE: &str = "scrub";

impl Register {
    /// Returns whether erased text is gone from the files. If not, a job goes on trying.
    pub(crate) async fn scrub(&self) -> Result<bool> {
        let is_clean = self.database.scrub().await?;
        leases::reschedule(
            &self.database,
            SCRUB_LEASE,
            if is_clean { Time::END } else { due_again(After::DeliveryBegan, self.now()) },
        )
        .await?;
        Ok(is_clean)
    }
}
