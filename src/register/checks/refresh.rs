//! Reading again, for a check that asks for it, the cited claims that are too old.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::join_all;

use crate::domain::claim::state::Reason;
use crate::domain::decide::reads::Read;
use crate::domain::limits;
use crate::domain::records::check::ParsedCheck;
use crate::domain::rules::CURRENT;
use crate::domain::types::lookup::Lookup;
use crate::domain::types::names::{ClaimKey, Name};
use crate::error::Result;
use crate::register::Register;
use crate::register::admin::sources::{as_caller, pause_of};
use crate::store::tables::{claims, leases};

/// One refresh of a source at a time, so that a hundred checks of one stale price make one request.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<Name, Arc<tokio::sync::Mutex<()>>>>);

impl Turns {
    fn of(&self, source: &Name) -> Arc<tokio::sync::Mutex<()>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(source.clone()).or_default().clone()
    }
}

impl Register {
    /// Of these claims, those that have a source and are too old for the purpose, by source.
    async fn too_old(&self, keys: &[&ClaimKey], asked: &ParsedCheck) -> Result<BTreeMap<Name, Vec<ClaimKey>>> {
        let mut by_source: BTreeMap<Name, Vec<ClaimKey>> = BTreeMap::new();
        for resolved in claims::get(&mut self.db().await?, keys, None).await? {
            let claim = CURRENT.snapshot(&resolved, asked.purpose(), self.now());
            let exists = resolved.claim.is_live() && resolved.claim.exists_for(asked.customer.as_ref());
            let is_too_old = claim.must_state_age
                || claim.reasons.iter().any(|reason| matches!(reason, Reason::Overdue | Reason::TooOldToCommit));
            if let Some(source) = resolved.claim.source.clone().filter(|_| is_too_old && exists) {
                by_source.entry(source).or_default().push(claim.key);
            }
        }
        Ok(by_source)
    }

    /// Re-reads the cited claims that are too old for this check. Returns those that could not be read in time.
    pub(crate) async fn refresh(&self, asked: &ParsedCheck) -> Result<Vec<ClaimKey>> {
        let stale = self.too_old(&asked.keys(), asked).await?;
        let refreshes = stale.iter().map(|(source, keys)| async move {
            match tokio::time::timeout(limits::REFRESH_TIME, self.refresh_from(source, keys, asked)).await {
                Ok(Ok(unread)) => unread,
                Ok(Err(_)) | Err(_) => keys.clone(),
            }
        });
        Ok(join_all(refreshes).await.concat())
    }

    async fn refresh_from(&self, name: &Name, keys: &[ClaimKey], asked: &ParsedCheck) -> Result<Vec<ClaimKey>> {
        let turn = self.refreshing.of(name);
        let _turn = turn.lock().await;
        let Some(mut keys) = self.too_old(&keys.iter().collect::<Vec<_>>(), asked).await?.remove(name) else {
            return Ok(Vec::new());
        };
        let (source, began_at) = (self.find_source(name).await?, self.now());
        let paused_until = leases::due_at(&mut self.db().await?, &pause_of(&source)).await?;
        if paused_until > Some(began_at) {
            return Ok(keys);
        }
        let Ok(mut readings) = self.fetch_stored(&source, Some(&keys)).await? else { return Ok(keys) };
        readings.retain(|reading| keys.contains(&reading.key));
        keys.retain(|key| readings.iter().all(|reading| reading.key != *key));
        self.writer
            .write(
                &as_caller(&source),
                Read {
                    source: name.clone(),
                    began_at: Some(began_at),
                    readings: Lookup::of(Ok(readings)),
                    partial: true,
                },
            )
            .await?;
        Ok(keys)
    }
}
