//! Adds, changes and ends watches. A watch fires inside the writer, with the change that meets its condition.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::random;
use crate::register::Register;
use crate::register::paging::{Cursor, Limit, Page, Paging};
use crate::store::tables::{claims, follow_ups, records};
use domain::decide::follow_ups::watches::{AddWatch, ChangeWatch, EndWatch};
use domain::records::watch::{Condition, Watch, WatchStatus};
use domain::types::amount::Amount;
use domain::types::names::{ClaimKey, Label};
use domain::types::rejection::Rejection;
use domain::types::time::Time;

/// Give exactly one of `below`, `above` and `in_stock`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"grant": "grt_…", "key": "trail-shoe.price", "below": "100"})))]
pub struct NewWatch {
    /// The id of a grant with `deliver` and `observe`.
    pub grant: String,
    pub key: ClaimKey,
    /// Fires when the amount is less than this, in the claim's own currency or unit.
    pub below: Option<Amount>,
    pub above: Option<Amount>,
    pub in_stock: Option<bool>,
    /// Needed for a claim that is only for one customer.
    pub customer: Option<Label>,
}

/// Give exactly one. It replaces the watch's condition.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"below": "90"})))]
pub struct WatchPatch {
    pub below: Option<Amount>,
    pub above: Option<Amount>,
    pub in_stock: Option<bool>,
}

impl WatchPatch {
    fn condition(&self) -> Result<Condition, Rejection> {
        match (self.below, self.above, self.in_stock) {
            (Some(line), None, None) => Ok(Condition::Below(line)),
            (None, Some(line), None) => Ok(Condition::Above(line)),
            (None, None, Some(wanted)) => Ok(Condition::InStock(wanted)),
            _ => Err(Rejection::invalid("below", "give exactly one of `below`, `above` and `in_stock`.")),
        }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Watch)]
pub struct WatchView {
    pub id: String,
    pub grant: String,
    pub key: ClaimKey,
    pub below: Option<Amount>,
    pub above: Option<Amount>,
    pub in_stock: Option<bool>,
    pub status: WatchStatus,
    /// Why it is blind: the claim's state, `currency_changed` or `not_comparable`.
    pub reason: Option<&'static str>,
    /// How often it has fired.
    pub alerts: u64,
    pub created_at: Time,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct FollowUpQuery {
    /// Only those under this grant.
    pub grant: Option<String>,
    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

impl Register {
    async fn watch_views(&self, watches: Vec<Watch>) -> Result<Vec<WatchView>> {
        let (now, mut db) = (self.trusted_now()?, self.db().await?);
        let grants = follow_ups::grants_of(&mut db, &watches).await?;
        let resolved_claims =
            claims::get(&mut db, &watches.iter().map(|watch| &watch.key).collect::<Vec<_>>(), None).await?;
        let view = |watch: Watch| {
            let grant = grants.iter().find(|grant| grant.id == watch.grant);
            let (status, reason) =
                watch.status(grant, resolved_claims.iter().find(|resolved| resolved.claim.key == watch.key), now);
            let (below, above, in_stock) = match watch.condition {
                Condition::Below(line) => (Some(line), None, None),
                Condition::Above(line) => (None, Some(line), None),
                Condition::InStock(wanted) => (None, None, Some(wanted)),
            };
            WatchView {
                id: watch.id,
                grant: watch.grant,
                key: watch.key,
                below,
                above,
                in_stock,
                status,
                reason,
                alerts: watch.alerts,
                created_at: watch.created_at,
            }
        };
        Ok(watches.into_iter().map(view).collect())
    }

    pub async fn watch(&self, _: &Permit<may::FollowUp>, id: &str) -> Result<WatchView> {
        let found = records::get(&mut self.db().await?, id).await?;
        Ok(self.watch_views(Vec::from_iter(found)).await?.pop().ok_or_else(|| Rejection::missing("watch", id))?)
    }

    /// Returns the watches, newest first.
    pub async fn watches(&self, _: &Permit<may::ListFollowUps>, query: &FollowUpQuery) -> Result<Page<WatchView>> {
        let found =
            follow_ups::list(&mut self.db().await?, query.grant.as_deref(), query.cursor.text(), query.limit.probe())
                .await?;
        Ok(Page::cut(self.watch_views(found).await?, query.limit, |watch| watch.id.clone()))
    }

    /// Returns the watches that have not ended. The blind ones, which cannot see their claim's value, come first.
    pub async fn live_watches(&self, _: &Permit<may::ListFollowUps>, paging: &Paging) -> Result<Page<WatchView>> {
        let skip = paging.cursor.offset()?;
        let found = follow_ups::live_watches(&mut self.db().await?, self.now(), skip, paging.limit.probe()).await?;
        Ok(Page::cut(self.watch_views(found).await?, paging.limit, |_| {
            skip.saturating_add(paging.limit.get()).to_string()
        }))
    }

    pub async fn add_watch(
        &self,
        permit: &Permit<may::FollowUp>,
        NewWatch { grant, key, below, above, in_stock, customer }: NewWatch,
    ) -> Result<WatchView> {
        let (id, condition) =
            (random::fresh_id("wat", self.now())?, WatchPatch { below, above, in_stock }.condition()?);
        self.writer.write(permit, AddWatch { id: id.clone(), grant, key, condition, customer }).await?;
        self.watch(permit, &id).await
    }

    pub async fn change_watch(&self, permit: &Permit<may::FollowUp>, id: &str, patch: WatchPatch) -> Result<WatchView> {
        self.writer.write(permit, ChangeWatch { id: id.to_owned(), condition: patch.condition()? }).await?;
        self.watch(permit, id).await
    }

    pub async fn end_watch(&self, permit: &Permit<may::FollowUp>, id: &str) -> Result<()> {
        self.writer.write(permit, EndWatch(id.to_owned())).await.map(drop)
    }
}
