//! Reading and changing claims.

pub mod import;
pub mod queue;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::paging::{Cursor, Limit, Page, Paging};
use super::{Register, Result};
use crate::auth::permits::{Permit, may};
use crate::domain::answers::claim::{Audience, Card, ClaimView, Snapshot};
use crate::domain::claim::value::{ClaimValue, Value};
use crate::domain::claim::{Claim, ClaimState, Purpose, ResolvedClaim};
use crate::domain::decide::Command;
use crate::domain::decide::claims::{BulkConfirmation, ClaimPatch, NewClaim, Resolution, SeenClaim};
use crate::domain::ledger::entry::EntryType;
use crate::domain::records::people::{Actor, Caller};
use crate::domain::types::names::{ClaimKey, Email, Label, Note};
use crate::domain::types::rejection::Rejection;
use crate::domain::types::time::Time;
use crate::store::tables::claims::{self, Filter, Order, Version};

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ClaimQuery {
    /// Words in the key or the statement. All must occur.
    pub q: Option<String>,
    /// Without it, every state but `retired`.
    #[param(inline)]
    pub state: Option<ClaimState>,
    #[param(inline)]
    pub owner: Option<Email>,
    #[param(inline)]
    pub subject: Option<Label>,
    #[param(inline)]
    pub tag: Option<Label>,
    /// The register as it stood then. Not for agents.
    #[param(inline)]
    pub as_of: Option<Time>,
    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

impl ClaimQuery {
    pub(crate) fn filter(&self) -> Filter<'_> {
        let Self { state, owner, subject, tag, q, as_of, .. } = self;
        Filter {
            state: *state,
            owner: owner.as_deref(),
            subject: subject.as_deref(),
            tag: tag.as_deref(),
            words: q.as_deref(),
            as_of: *as_of,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SubjectQuery {
    /// Words to look for in subjects, statements and tags. At least half must occur. Without any, all subjects.
    pub q: String,
    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Confirmation {
    /// The version that you looked at.
    pub version: u64,
    pub note: Option<Note>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDispute {
    pub reason: Note,
}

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

fn described(claim: &Claim) -> [(&'static str, Option<String>); 11] {
    fn shown(field: &Option<impl ToString>) -> Option<String> {
        field.as_ref().map(ToString::to_string)
    }
    let tags: Vec<&str> = claim.tags.iter().map(|tag| &**tag).collect();
    [
        ("value", Some(claim.value.to_string())),
        ("statement", Some(claim.statement.to_string())),
        ("owner", shown(&claim.owner)),
        ("review_interval", Some(claim.review_interval.in_words())),
        ("commit_within", claim.commit_within.map(|limit| limit.in_words())),
        ("expires_at", shown(&claim.expires_at)),
        ("subject", shown(&claim.subject)),
        ("tags", Some(tags.join(", ")).filter(|tags| !tags.is_empty())),
        ("evidence_url", shown(&claim.evidence_url)),
        ("last_checked_at", shown(&claim.last_checked_at)),
        ("retired_at", shown(&claim.retired_at)),
    ]
}

/// `versions` is oldest first.
fn changes(versions: &[Version]) -> impl DoubleEndedIterator<Item = ClaimChange> {
    versions.iter().enumerate().map(|(index, Version { stamp, claim })| {
        let before = index.checked_sub(1).map(|before| described(&versions[before].claim));
        let fields = described(claim).into_iter().enumerate();
        let changes = fields.map(|(place, (field, to))| FieldChange {
            field,
            from: before.as_ref().and_then(|before| before[place].1.clone()),
            to,
        });
        ClaimChange {
            seq: stamp.seq,
            at: stamp.at,
            actor: stamp.actor.clone(),
            r#type: stamp.kind,
            note: stamp.note.clone(),
            version: claim.version,
            value: claim.value.clone(),
            changes: changes.filter(|change| change.from != change.to).collect(),
        }
    })
}

impl Register {
    /// The moment that states are judged at.
    pub(crate) fn moment(&self, caller: &Caller, as_of: Option<Time>) -> Result<Time> {
        let Some(as_of) = as_of else { return Ok(self.now()) };
        Permit::<may::ReadThePast>::of(caller)?;
        Ok(as_of)
    }

    pub async fn claims(&self, permit: &Permit<may::ReadClaims>, query: &ClaimQuery) -> Result<Page<ClaimView>> {
        let now = self.moment(permit, query.as_of)?;
        if query.state == Some(ClaimState::Retired) {
            Permit::<may::ReadThePast>::of(permit)?;
        }
        let found =
            claims::list(&mut self.db().await?, &query.filter(), now, query.cursor.text(), query.limit.probe()).await?;
        Ok(Page::cut(found, query.limit, |resolved| resolved.claim.key.to_string())
            .map(|resolved| ClaimView::of(&resolved, permit.audience(), now)))
    }

    /// Of the claims that the query's other filters match.
    pub async fn count_by_state(
        &self,
        permit: &Permit<may::ReadThePast>,
        query: &ClaimQuery,
    ) -> Result<Vec<(ClaimState, u64)>> {
        Ok(claims::count_by_state(&mut self.db().await?, &query.filter(), self.moment(permit, query.as_of)?).await?)
    }

    pub(crate) async fn resolved(&self, key: &ClaimKey, as_of: Option<Time>) -> Result<Option<ResolvedClaim>> {
        Ok(claims::get(&mut self.db().await?, &[key], as_of).await?.pop())
    }

    /// To an agent, a retired claim does not exist.
    pub async fn claim(
        &self,
        permit: &Permit<may::ReadClaims>,
        key: &ClaimKey,
        as_of: Option<Time>,
    ) -> Result<ClaimView> {
        let now = self.moment(permit, as_of)?;
        let resolved = self
            .resolved(key, as_of)
            .await?
            .filter(|resolved| resolved.claim.is_live() || permit.audience() == Audience::Staff);
        Ok(ClaimView::of(&resolved.ok_or_else(|| Rejection::missing("claim", key))?, permit.audience(), now))
    }

    /// For showing an owner what their claim looks like from the other side.
    pub async fn claim_as_agents_see_it(
        &self,
        _: &Permit<may::ReadClaims>,
        key: &ClaimKey,
    ) -> Result<Option<ClaimView>> {
        let resolved = self.resolved(key, None).await?.filter(|resolved| resolved.claim.is_live());
        Ok(resolved.map(|resolved| ClaimView::of(&resolved, Audience::Agent, self.now())))
    }

    /// Oldest first.
    pub async fn history(
        &self,
        _: &Permit<may::ReadThePast>,
        key: &ClaimKey,
        paging: &Paging,
    ) -> Result<Page<ClaimChange>> {
        // A later page is read from the last change of the one before, which its first is compared with.
        let last_seen = paging.cursor.number()?;
        let (order, overlap) = (
            Order::OldestFirst { after_seq: last_seen.map_or(0, |seq| seq.saturating_sub(1)) },
            usize::from(last_seen.is_some()),
        );
        let versions = claims::history(&mut self.db().await?, key, order, paging.limit.probe() + overlap).await?;
        if versions.is_empty() {
            return Err(Rejection::missing("claim", key).into());
        }
        Ok(Page::cut(changes(&versions).skip(overlap).collect(), paging.limit, |change| change.seq.to_string()))
    }

    /// Newest first.
    pub async fn latest_changes(
        &self,
        _: &Permit<may::ReadThePast>,
        key: &ClaimKey,
        limit: Limit,
    ) -> Result<Vec<ClaimChange>> {
        let mut versions = claims::history(&mut self.db().await?, key, Order::NewestFirst, limit.probe()).await?;
        versions.reverse();
        Ok(changes(&versions).rev().take(limit.get()).collect())
    }

    pub(crate) async fn search(&self, words: &str, skip: usize, subjects: usize) -> Result<Vec<Snapshot>> {
        let (found, now) = (claims::search_subjects(&mut self.db().await?, words, skip, subjects).await?, self.now());
        Ok(found.iter().map(|resolved| Snapshot::of(resolved, Purpose::Mention, now)).collect())
    }

    pub async fn subjects(&self, permit: &Permit<may::ReadClaims>, query: &SubjectQuery) -> Result<Page<Card>> {
        let skip = query.cursor.offset()?;
        let cards =
            Card::group(&self.search(&query.q, skip, query.limit.probe()).await?, permit.audience(), self.now());
        Ok(Page::cut(cards, query.limit, |_| skip.saturating_add(query.limit.get()).to_string()))
    }

    async fn write_claim(&self, caller: &Caller, key: &ClaimKey, command: Command) -> Result<ClaimView> {
        let mut receipt = self.writer.write(caller, command).await?;
        let resolved = match receipt.resolved_claims.pop() {
            Some(resolved) => resolved,
            None => self.resolved(key, None).await?.ok_or_else(|| Rejection::missing("claim", key))?,
        };
        Ok(ClaimView::of(&resolved, caller.role.into(), receipt.at))
    }

    pub async fn create_claim(&self, permit: &Permit<may::KeepClaims>, new: NewClaim) -> Result<ClaimView> {
        self.write_claim(permit, &new.key.clone(), Command::CreateClaim(Box::new(new))).await
    }

    pub async fn patch_claim(
        &self,
        permit: &Permit<may::KeepClaims>,
        key: &ClaimKey,
        patch: ClaimPatch,
    ) -> Result<ClaimView> {
        self.write_claim(permit, key, Command::PatchClaim(key.clone(), Box::new(patch))).await
    }

    pub async fn confirm(
        &self,
        permit: &Permit<may::KeepClaims>,
        key: &ClaimKey,
        Confirmation { version, note }: Confirmation,
    ) -> Result<ClaimView> {
        self.write_claim(
            permit,
            key,
            Command::Confirm(BulkConfirmation { claims: vec![SeenClaim { key: key.clone(), version }], note }),
        )
        .await
    }

    pub async fn confirm_all(
        &self,
        permit: &Permit<may::KeepClaims>,
        confirmation: BulkConfirmation,
    ) -> Result<Page<ClaimView>> {
        let receipt = self.writer.write(permit, Command::Confirm(confirmation)).await?;
        Ok(Page {
            items: receipt
                .resolved_claims
                .iter()
                .map(|resolved| ClaimView::of(resolved, permit.audience(), receipt.at))
                .collect(),
            next_cursor: None,
        })
    }

    pub async fn dispute(
        &self,
        permit: &Permit<may::Dispute>,
        key: &ClaimKey,
        dispute: NewDispute,
    ) -> Result<ClaimView> {
        self.write_claim(permit, key, Command::Dispute(key.clone(), dispute.reason)).await
    }

    pub async fn resolve(
        &self,
        permit: &Permit<may::KeepClaims>,
        key: &ClaimKey,
        resolution: Resolution,
    ) -> Result<ClaimView> {
        self.write_claim(permit, key, Command::Resolve(key.clone(), resolution)).await
    }

    pub async fn retire(&self, permit: &Permit<may::KeepClaims>, key: &ClaimKey) -> Result<()> {
        self.writer.write(permit, Command::Retire(key.clone())).await.map(drop)
    }
}
