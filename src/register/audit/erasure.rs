//! Erases the personal data of a buyer or a conversation.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check_record::CheckRecord;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::schedule::{After, due_again};
use crate::store::tables::{checks, head, leases, ledger, loading};
use domain::answers::claim::Audience;
use domain::decide::audit::erasure::Erase;
use domain::decide::work::Task;
use domain::ledger::state::{Erasable, Whom};
use domain::request::identifier_fits;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

/// Give exactly one.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"recipient": "buyer@example.org"})))]
pub struct Erasure {
    pub recipient: Option<String>,
    pub conversation: Option<String>,
    pub holder: Option<String>,
    /// Beside `recipient` or `holder`: also the checks of their conversations that name no recipient.
    #[serde(default)]
    pub with_conversations: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Erased {
    /// Entries whose personal part was removed.
    pub erased: usize,
    /// False if a long read kept SQLite's log from being emptied. The server then empties it when that read ends.
    pub files_clean: bool,
}

/// A preview of what an erasure would remove.
pub struct ErasureReach {
    pub entries: usize,
    /// This many of the entries are checks that name no recipient.
    pub unnamed: usize,
    pub grants: usize,
    /// Only the latest of the checks are listed.
    pub checks: Vec<CheckRecord>,
}

impl Erasure {
    fn whom(self) -> Result<Whom, Rejection> {
        let buyer = if self.with_conversations { Whom::BuyerAndConversations } else { Whom::Buyer };
        let (field, name, whom): (_, _, fn(String) -> Whom) = match (self.recipient, self.conversation, self.holder) {
            (Some(name), None, None) => ("recipient", name, buyer),
            (None, None, Some(name)) => ("holder", name, buyer),
            (None, Some(id), None) => ("conversation", id, Whom::Conversation),
            _ => {
                return Err(Rejection::invalid(
                    "recipient",
                    "give exactly one of `recipient`, `conversation` and `holder`.",
                ));
            }
        };
        identifier_fits(field, Some(&name))?;
        if name.trim().is_empty() {
            Err(Rejection::invalid(field, "it is empty. Say whom to forget."))
        } else {
            Ok(whom(name))
        }
    }
}

impl Register {
    /// Returns whom to erase. A buyer is listed once for each spelling in which their name is stored.
    async fn all_meant(&self, erasure: Erasure) -> Result<Vec<Whom>> {
        let (name, whom): (_, fn(String) -> Whom) = match erasure.whom()? {
            Whom::Buyer(name) => (name, Whom::Buyer),
            Whom::BuyerAndConversations(name) => (name, Whom::BuyerAndConversations),
            other => return Ok(vec![other]),
        };
        Ok(self.spellings_of(&name).await?.into_iter().map(whom).collect())
    }

    pub async fn preview_erasure(
        &self,
        _: &Permit<may::Administer>,
        erasure: Erasure,
        shown: usize,
    ) -> Result<ErasureReach> {
        let (meant, mut db) = (self.all_meant(erasure).await?, self.db().await?);
        let last_seq = head::get(&mut db).await?.seq;
        let (mut seqs, mut unnamed, mut grants) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for whom in &meant {
            let erasable = loading::erasable_for(&mut db, whom, last_seq).await?;
            seqs.extend(erasable.seqs);
            unnamed.extend(erasable.unnamed);
            grants.extend(erasable.grants);
        }
        let latest: Vec<u64> = seqs.iter().rev().take(shown).copied().collect();
        let records =
            checks::load(&mut db, &latest).await?.into_iter().map(|stored| CheckRecord::of(stored, Audience::Staff));
        let checks = records.filter_map(Result::transpose).collect::<Result<_>>()?;
        Ok(ErasureReach { entries: seqs.len(), unnamed: unnamed.len(), grants: grants.len(), checks })
    }

    pub async fn erase(&self, permit: &Permit<may::Administer>, erasure: Erasure) -> Result<Erased> {
        let mut erased = 0;
        for whom in self.all_meant(erasure).await? {
            erased += match self.slices_to_erase(&whom).await?.is_empty() {
                true => self.writer.write(permit, Erase(whom)).await?.totals.erased,
                false => self.work_on(permit, Task::Erasure(Some(whom))).await?.progress.totals.erased,
            };
        }
        Ok(Erased { erased, files_clean: self.scrub().await? })
    }

    /// Splits the entries to erase into slices. The list is empty if one entry can erase them all.
    pub(crate) async fn slices_to_erase(&self, whom: &Whom) -> Result<Vec<Vec<u64>>> {
        let mut db = self.db().await?;
        let last_seq = head::get(&mut db).await?.seq;
        let Erasable { mut seqs, unnamed, .. } = loading::erasable_for(&mut db, whom, last_seq).await?;
        if ledger::in_pages(&mut db, &seqs).await?.len() <= 1 {
            return Ok(Vec::new());
        }
        // The checks that name no buyer go first. After a restart, they can be found only through those that do.
        let mut slices = ledger::in_pages(&mut db, &unnamed).await?;
        seqs.retain(|seq| unnamed.binary_search(seq).is_err());
        slices.extend(ledger::in_pages(&mut db, &seqs).await?);
        Ok(slices)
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
