//! The history of a claim, which says who changed what, and when.

use serde::Serialize;
use utoipa::ToSchema;

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::paging::{Limit, Page, Paging};
use crate::store::tables::history::{self, HistoryOrder, Version};
use domain::claim::Claim;
use domain::claim::value::{ClaimValue, Value};
use domain::ledger::entry::EntryType;
use domain::types::actor::Actor;
use domain::types::names::{ClaimKey, Label, Note};
use domain::types::rejection::Rejection;
use domain::types::time::Time;

/// One change to a claim: who, when and what.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ClaimChange {
    /// Its entry in the ledger.
    pub seq: u64,
    pub at: Time,
    pub actor: Actor,
    pub r#type: EntryType,
    pub note: Option<Note>,
    pub version: u64,
    /// As the change left it.
    #[schema(value_type = ClaimValue)]
    pub value: Value,
    /// The fields that it changed.
    pub changes: Vec<FieldChange>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FieldChange {
    pub field: &'static str,
    /// In words. Null where the field was empty.
    pub from: Option<String>,
    pub to: Option<String>,
}

fn described(claim: &Claim) -> [(&'static str, Option<String>); 18] {
    fn shown(field: &Option<impl ToString>) -> Option<String> {
        field.as_ref().map(ToString::to_string)
    }
    let listed = |labels: &[Label]| {
        Some(labels.iter().map(|label| &**label).collect::<Vec<_>>().join(", ")).filter(|all| !all.is_empty())
    };
    [
        ("value", Some(claim.value.to_string())),
        (
            "next",
            claim.next.as_ref().map(|next| format!("{next}, {}announced", if next.announced { "" } else { "not " })),
        ),
        ("use", shown(&claim.r#use)),
        ("min_quantity", shown(&claim.conditions.min_quantity)),
        ("applies_to", listed(&claim.conditions.applies_to)),
        ("min_order", shown(&claim.conditions.min_order)),
        ("customer", shown(&claim.customer)),
        ("statement", Some(claim.statement.to_string())),
        ("owner", shown(&claim.owner)),
        ("review_interval", Some(claim.review_interval.in_words())),
        ("commit_within", claim.commit_within.map(|limit| limit.in_words())),
        ("expires_at", shown(&claim.expires_at)),
        ("subject", shown(&claim.subject)),
        ("tags", listed(&claim.tags)),
        ("aliases", listed(&claim.aliases)),
        ("evidence_url", shown(&claim.evidence_url)),
        ("last_checked_at", shown(&claim.last_checked_at)),
        ("retired_at", shown(&claim.retired_at)),
    ]
}

pub(super) fn differences(before: Option<&Claim>, after: &Claim) -> Vec<FieldChange> {
    let before = before.map(described).unwrap_or_default();
    let fields = described(after).into_iter().zip(before);
    let changes = fields.map(|((field, to), (_, from))| FieldChange { field, from, to });
    changes.filter(|change| change.from != change.to).collect()
}

/// `versions` must be sorted oldest first.
fn changes(versions: &[Version]) -> impl DoubleEndedIterator<Item = ClaimChange> {
    versions.iter().enumerate().map(|(index, Version { stamp, claim })| {
        let before = index.checked_sub(1).map(|before| &versions[before].claim);
        ClaimChange {
            seq: stamp.seq,
            at: if stamp.kind == EntryType::ClaimsTookEffect { claim.changed_at } else { stamp.at },
            actor: stamp.actor.clone(),
            r#type: stamp.kind,
            note: stamp.note.clone(),
            version: claim.version,
            value: claim.value.clone(),
            changes: differences(before, claim),
        }
    })
}

impl Register {
    /// Returns the claim's changes, oldest first.
    pub async fn history(
        &self,
        _: &Permit<may::ReadThePast>,
        key: &ClaimKey,
        paging: &Paging,
    ) -> Result<Page<ClaimChange>> {
        // A later page also reads the last version of the page before, to compare its own first version with.
        let last_seen = paging.cursor.number()?;
        let (order, overlap) = (
            HistoryOrder::OldestFirst { after_seq: last_seen.map_or(0, |seq| seq.saturating_sub(1)) },
            usize::from(last_seen.is_some()),
        );
        let versions = history::of_claim(&mut self.db().await?, key, order, paging.limit.probe() + overlap).await?;
        if versions.is_empty() {
            return Err(Rejection::missing("claim", key).into());
        }
        Ok(Page::cut(changes(&versions).skip(overlap).collect(), paging.limit, |change| change.seq.to_string()))
    }

    /// Returns the claim's latest changes, newest first.
    pub async fn latest_changes(
        &self,
        _: &Permit<may::ReadThePast>,
        key: &ClaimKey,
        limit: Limit,
    ) -> Result<Vec<ClaimChange>> {
        let mut versions =
            history::of_claim(&mut self.db().await?, key, HistoryOrder::NewestFirst, limit.probe()).await?;
        versions.reverse();
        Ok(changes(&versions).rev().take(limit.get()).collect())
    }
}
