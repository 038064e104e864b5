//! Keeps this process's index of names up to date with the claims.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, PoisonError, RwLock};

use crate::blocking::blocking;
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{claims, history};
use domain::claim::Claim;
use domain::limits;
use domain::reading::{Index, Names};
use domain::types::names::Label;
use domain::types::time::Time;

/// The index of names as it stood after one entry of the ledger.
#[derive(Clone, Default)]
pub struct NamesAt {
    pub seq: u64,
    index: Index,
}

#[derive(Default)]
pub struct NameIndex {
    latest: Arc<RwLock<NamesAt>>,
    is_built: AtomicBool,
    updating: tokio::sync::Mutex<()>,
}

impl NameIndex {
    pub fn is_built(&self) -> bool {
        self.is_built.load(Acquire)
    }

    /// Returns the index, which may be out of date. The writer notices that, and sends the check back.
    pub fn latest(&self) -> Option<NamesAt> {
        // There is no point in waiting for the lock: an index that is being updated is out of date anyway.
        self.latest.try_read().ok().filter(|_| self.is_built()).map(|latest| latest.clone())
    }

    /// Updates the index in place, since a copy would duplicate nearly every shard for each slice of an import.
    async fn update(&self, seq: u64, claims: Vec<Arc<Claim>>) -> Result<NamesAt> {
        let latest = self.latest.clone();
        blocking(move || {
            let mut latest = latest.write().unwrap_or_else(PoisonError::into_inner);
            latest.take_in(seq, &claims);
            latest.clone()
        })
        .await
    }
}

impl NamesAt {
    pub fn of(claims: &[Arc<Claim>]) -> Self {
        Self { seq: 0, index: claims.iter().map(Arc::as_ref).collect() }
    }

    pub fn for_customer(&self, customer: Option<&Label>) -> Names {
        self.index.for_customer(customer)
    }

    fn take_in(&mut self, seq: u64, claims: &[Arc<Claim>]) {
        self.seq = seq;
        claims.iter().for_each(|claim| self.index.update(claim));
    }
}

/// Gives a past claim today's names. Its old statement becomes an alias, since an old message may use it.
fn with_the_names_of(today: &Claim, then: Claim) -> Claim {
    let old_name = then.statement.parse().ok().filter(|_| then.statement != today.statement);
    let aliases = today.aliases.iter().cloned().chain(old_name).collect();
    Claim { statement: today.statement.clone(), subject: today.subject.clone(), aliases, ..then }
}

impl Register {
    /// Returns the index of names, with every change that any replica has acknowledged.
    pub(crate) async fn names(&self) -> Result<NamesAt> {
        let wanted = history::last_change(&mut self.check_db().await?).await?;
        let if_current = || self.names.latest().filter(|latest| latest.seq >= wanted);
        if let Some(current) = if_current() {
            return Ok(current);
        }
        let _turn = self.names.updating.lock().await;
        if let Some(current) = if_current() {
            return Ok(current);
        }
        let mut seq = match self.names.latest() {
            Some(known) => known.seq,
            None => self.take_in_all_names(wanted).await?,
        };
        loop {
            let changed = history::changed_after(&mut self.check_db().await?, seq, Time::END).await?;
            let (last, claims) = changed.unwrap_or((seq.max(wanted), Vec::new()));
            let current = self.names.update(last, claims.into_iter().map(Arc::new).collect()).await?;
            if last >= wanted {
                self.names.is_built.store(true, Release);
                return Ok(current);
            }
            seq = last;
        }
    }

    /// Updates the index between the slices of large work.
    /// If the work ran ahead of the index, a check would have to wait for all of it to be indexed.
    pub(crate) async fn keep_up_with_names(&self) -> Result<()> {
        if self.names.is_built() {
            self.names().await?;
        }
        Ok(())
    }

    /// Indexes every claim. Some may be newer than `seq`, but taking in their changes again later does no harm.
    async fn take_in_all_names(&self, seq: u64) -> Result<u64> {
        let mut after = String::new();
        loop {
            let page = claims::page_of_all(&mut self.check_db().await?, &after, limits::ENTRY_CLAIMS).await?;
            let Some(last) = page.last() else { return Ok(seq) };
            after = last.claim.key.to_string();
            self.names.update(seq, page.into_iter().map(|resolved| resolved.claim).collect()).await?;
        }
    }

    /// Adds the claims that existed up to a moment to an index, under the names that they have today.
    pub(crate) async fn names_until(&self, mut known: NamesAt, until: Time) -> Result<NamesAt> {
        loop {
            let Some((seq, changed)) = history::changed_after(&mut self.check_db().await?, known.seq, until).await?
            else {
                return Ok(known);
            };
            let keys: Vec<_> = changed.iter().map(|claim| &claim.key).collect();
            let today = claims::get(&mut self.check_db().await?, &keys, None).await?;
            let today: HashMap<_, _> = today.iter().map(|resolved| (&resolved.claim.key, &*resolved.claim)).collect();
            let renamed = |then: Claim| match today.get(&then.key) {
                Some(today) => with_the_names_of(today, then),
                None => then,
            };
            let changed: Vec<_> = changed.into_iter().map(renamed).map(Arc::new).collect();
            known = blocking(move || {
                known.take_in(seq, &changed);
                known
            })
            .await?;
        }
    }
}
