//! Keeps this process's index of names up to date with the claims.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use crate::blocking::blocking;
use crate::domain::claim::Claim;
use crate::domain::limits;
use crate::domain::reading::names::Names;
use crate::domain::types::names::Label;
use crate::domain::types::time::Time;
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{claims, history};

/// The names as an entry left them.
#[derive(Clone, Default)]
pub struct NamesAt {
    pub seq: u64,
    names: Arc<Names>,
    /// The same with a customer's own claims, for those who were served lately.
    by_customer: Arc<Mutex<HashMap<Label, Arc<Names>>>>,
}

#[derive(Default)]
pub struct NameIndex {
    latest: RwLock<Option<NamesAt>>,
    updating: tokio::sync::Mutex<()>,
}

impl NameIndex {
    /// It may be out of date. The writer knows, and says so.
    pub fn latest(&self) -> Option<NamesAt> {
        self.latest.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl NamesAt {
    /// No other customer's claim is in them, so none can move a tie.
    pub async fn for_customer(&self, customer: Option<&Label>) -> Result<Arc<Names>> {
        let Some(customer) = customer.filter(|customer| self.names.has_claims_for(customer)) else {
            return Ok(self.names.clone());
        };
        let kept = || self.by_customer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = kept().get(customer) {
            return Ok(known.clone());
        }
        let (names, label) = (self.names.clone(), customer.clone());
        let theirs = Arc::new(blocking(move || names.with_claims_for(&label)).await?);
        let mut kept = kept();
        if kept.len() >= limits::CUSTOMER_INDEXES {
            kept.clear();
        }
        kept.insert(customer.clone(), theirs.clone());
        Ok(theirs)
    }

    async fn updated(self, seq: u64, claims: Vec<Arc<Claim>>) -> Result<Self> {
        let mut names = self.names;
        blocking(move || {
            claims.iter().for_each(|claim| Arc::make_mut(&mut names).update(claim));
            Self { seq, names, by_customer: Arc::default() }
        })
        .await
    }
}

impl Register {
    /// With every change that any replica has acknowledged.
    pub(crate) async fn names(&self) -> Result<NamesAt> {
        let wanted = history::last_change(&mut self.db().await?).await?;
        let if_current = || self.names.latest().filter(|latest| latest.seq >= wanted);
        if let Some(current) = if_current() {
            return Ok(current);
        }
        let _turn = self.names.updating.lock().await;
        if let Some(current) = if_current() {
            return Ok(current);
        }
        let known = match self.names.latest() {
            Some(known) => known,
            None => self.all_names(wanted).await?,
        };
        let current = self.names_until(known, Time::END).await?;
        *self.names.latest.write().unwrap_or_else(PoisonError::into_inner) = Some(current.clone());
        Ok(current)
    }

    /// Some may be newer than `seq`. Taking in their changes again does no harm.
    async fn all_names(&self, seq: u64) -> Result<NamesAt> {
        let (mut known, mut after) = (NamesAt { seq, ..NamesAt::default() }, String::new());
        loop {
            let page = claims::page_of_all(&mut self.db().await?, &after, limits::ENTRY_CLAIMS).await?;
            let Some(last) = page.last() else { return Ok(known) };
            after = last.claim.key.to_string();
            known = known.updated(seq, page.into_iter().map(|resolved| resolved.claim).collect()).await?;
        }
    }

    /// Takes in the changes up to a moment.
    pub(crate) async fn names_until(&self, mut known: NamesAt, until: Time) -> Result<NamesAt> {
        loop {
            let Some((seq, changed)) = history::changed_after(&mut self.db().await?, known.seq, until).await? else {
                return Ok(known);
            };
            known = known.updated(seq, changed.into_iter().map(Arc::new).collect()).await?;
        }
    }
}
