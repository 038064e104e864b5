//! Adds, lists and revokes shoppers' grants, and lists the checks that were made under them.

use serde::Serialize;
use utoipa::ToSchema;

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::random;
use crate::register::Register;
use crate::register::audit::check_query::CheckQuery;
use crate::register::audit::check_record::CheckRecord;
use crate::register::audit::viewer::Viewer;
use crate::register::paging::{Page, Paging};
use crate::store::tables::{follow_ups, records};
use domain::decide::follow_ups::grants::{AddGrant, NewGrant, RevokeGrant};
use domain::records::grant::{Grant, Permission};
use domain::types::rejection::Rejection;
use domain::types::serde_text::string_enum;
use domain::types::time::Time;

string_enum! {
    GrantStatus { Active = "active", Expired = "expired", Revoked = "revoked" }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Grant)]
pub struct GrantView {
    pub id: String,
    /// Null once erased.
    pub holder: Option<String>,
    pub permissions: Vec<Permission>,
    pub status: GrantStatus,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub revoked_at: Option<Time>,
}

impl GrantView {
    fn of(grant: Grant, now: Time) -> Self {
        let status = match grant.revoked_at {
            Some(_) => GrantStatus::Revoked,
            None if grant.is_live(now) => GrantStatus::Active,
            None => GrantStatus::Expired,
        };
        let Grant { id, holder, permissions, created_at, expires_at, revoked_at, .. } = grant;
        Self { id, holder, permissions, status, created_at, expires_at, revoked_at }
    }
}

impl Register {
    pub async fn add_grant(&self, permit: &Permit<may::KeepGrants>, grant: NewGrant) -> Result<GrantView> {
        let id = random::fresh_id("grt", self.now())?;
        self.writer.write(permit, AddGrant { id: id.clone(), new: grant }).await?;
        self.grant(permit, &id).await
    }

    pub async fn revoke_grant(&self, permit: &Permit<may::KeepGrants>, id: &str) -> Result<()> {
        self.writer.write(permit, RevokeGrant(id.to_owned())).await.map(drop)
    }

    pub async fn grant(&self, _: &Permit<may::KeepGrants>, id: &str) -> Result<GrantView> {
        Ok(GrantView::of(
            records::get(&mut self.db().await?, id).await?.ok_or_else(|| Rejection::missing("grant", id))?,
            self.now(),
        ))
    }

    /// Returns the grants, newest first.
    pub async fn grants(&self, _: &Permit<may::KeepGrants>, paging: &Paging) -> Result<Page<GrantView>> {
        let found = follow_ups::list(&mut self.db().await?, None, paging.cursor.text(), paging.limit.probe()).await?;
        Ok(Page::cut(found, paging.limit, |grant: &Grant| grant.id.clone())
            .map(|grant| GrantView::of(grant, self.now())))
    }

    /// Returns the checks that named this grant and had its holder as recipient, allowed or not, newest first.
    pub async fn receipts(
        &self,
        permit: &Permit<may::KeepGrants>,
        id: &str,
        paging: &Paging,
    ) -> Result<Page<CheckRecord>> {
        let query = CheckQuery {
            grant: Some(self.grant(permit, id).await?.id),
            limit: paging.limit,
            cursor: paging.cursor.clone(),
            ..CheckQuery::default()
        };
        let found = self.find_checks(&query, &Viewer::Everything(permit.audience())).await?;
        Ok(Page { items: found.items, next_cursor: found.next_cursor })
    }
}
