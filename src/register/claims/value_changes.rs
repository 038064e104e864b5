//! Finds the old and the new values of changed claims, for notices to people.
//! Events hold no values, since apps read them too.

use std::collections::HashMap;

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::history::{self, HistoryOrder};
use domain::answers::claim::ClaimView;
use domain::claim::Claim;
use domain::claim::value::Value;
use domain::limits;
use domain::types::names::ClaimKey;

/// A former value is looked for in this many of a claim's latest versions.
const VERSIONS: usize = 20;

pub struct ValueChange {
    pub before: Claim,
    pub after: Claim,
}

/// The old values, in words, of claims that wait to be confirmed.
#[derive(Default)]
pub struct Formers(HashMap<ClaimKey, String>);

impl Formers {
    pub fn get(&self, key: &ClaimKey) -> Option<&str> {
        self.0.get(key).map(|former| &**former)
    }
}

impl Register {
    pub async fn former_values(
        &self,
        _: &Permit<may::ReadThePast>,
        claims: impl IntoIterator<Item = &ClaimView>,
    ) -> Result<Formers> {
        let mut formers = HashMap::new();
        for claim in claims.into_iter().filter(|claim| claim.version > 1 && claim.last_checked_at.is_none()) {
            formers.extend(self.former_value(&claim.key).await?.map(|former| (claim.key.clone(), former.to_string())));
        }
        Ok(Formers(formers))
    }

    /// Returns the changes that entry `seq` made to these claims' values or next values, as many as a notice lists.
    pub(crate) async fn values_changed_by(&self, seq: u64, keys: &[ClaimKey]) -> Result<Vec<ValueChange>> {
        let (mut db, mut changes) = (self.db().await?, Vec::new());
        for key in keys {
            let versions = history::of_claim(&mut db, key, HistoryOrder::UpTo { seq }, 2).await?;
            if let Ok([after, before]) = <[_; 2]>::try_from(versions)
                && after.stamp.seq == seq
                && before.claim.is_live()
                && after.claim.is_live()
                && (&before.claim.value, &before.claim.next) != (&after.claim.value, &after.claim.next)
            {
                changes.push(ValueChange { before: before.claim, after: after.claim });
            }
            if changes.len() == limits::NOTICE_VALUES {
                break;
            }
        }
        Ok(changes)
    }

    /// Returns the value that an unconfirmed claim had at its last check, if the value has changed since.
    /// If no check is found, it returns the latest value that differs.
    pub(crate) async fn former_value(&self, key: &ClaimKey) -> Result<Option<Value>> {
        let versions = history::of_claim(&mut self.db().await?, key, HistoryOrder::NewestFirst, VERSIONS).await?;
        let mut claims = versions.iter().map(|version| &version.claim).take_while(|claim| claim.is_live());
        let Some(now) = claims.next().filter(|now| now.last_checked_at.is_none()) else { return Ok(None) };
        let checked = claims.clone().find(|claim| claim.last_checked_at.is_some());
        Ok(checked
            .or_else(|| claims.find(|claim| claim.value != now.value))
            .map(|old| old.value.clone())
            .filter(|old| *old != now.value))
    }
}
