//! Creates, changes, confirms, disputes and retires claims.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::paging::Page;
use crate::writer::job::Receipt;
use domain::answers::claim::ClaimView;
use domain::decide::Command;
use domain::decide::claims::confirm_list::ConfirmList;
use domain::decide::claims::raise::RaisePrices;
use domain::decide::claims::{
    BulkConfirmation, ClaimPatch, DisputeClaim, NewClaim, PatchClaim, Resolution, ResolveClaim, RetireClaim, SeenClaim,
};
use domain::records::people::Caller;
use domain::types::names::{ClaimKey, Note};
use domain::types::rejection::Rejection;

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

impl Register {
    async fn write_claim(&self, caller: &Caller, key: &ClaimKey, command: impl Command) -> Result<ClaimView> {
        self.claim_after(caller, key, self.write_in_turn(caller, command).await?).await
    }

    async fn claim_after(&self, caller: &Caller, key: &ClaimKey, mut receipt: Receipt) -> Result<ClaimView> {
        let resolved = match receipt.resolved_claims.pop() {
            Some(resolved) => resolved,
            None => self.resolved(key, None).await?.ok_or_else(|| Rejection::missing("claim", key))?,
        };
        Ok(ClaimView::of(&resolved, caller.role.into(), receipt.at))
    }

    pub async fn create_claim(&self, permit: &Permit<may::KeepClaims>, new: NewClaim) -> Result<ClaimView> {
        self.write_claim(permit, &new.key.clone(), new).await
    }

    pub async fn patch_claim(
        &self,
        permit: &Permit<may::KeepClaims>,
        key: &ClaimKey,
        patch: ClaimPatch,
    ) -> Result<ClaimView> {
        let asked_at = self.now();
        let scheduled = if patch.next.is_some() { self.resolved(key, None).await? } else { None };
        let start = scheduled.and_then(|resolved| Some(resolved.claim.next.as_ref()?.from));
        let in_time_before = start.filter(|start| *start > asked_at);
        self.write_claim(permit, key, PatchClaim { key: key.clone(), patch, in_time_before }).await
    }

    pub async fn confirm(
        &self,
        permit: &Permit<may::KeepClaims>,
        key: &ClaimKey,
        Confirmation { version, note }: Confirmation,
    ) -> Result<ClaimView> {
        self.write_claim(permit, key, BulkConfirmation { claims: vec![SeenClaim { key: key.clone(), version }], note })
            .await
    }

    pub async fn confirm_all(
        &self,
        permit: &Permit<may::KeepClaims>,
        confirmation: BulkConfirmation,
    ) -> Result<Page<ClaimView>> {
        let receipt = self.write_in_turn(permit, confirmation).await?;
        Ok(Page {
            items: receipt
                .resolved_claims
                .iter()
                .map(|resolved| ClaimView::of(resolved, permit.audience(), receipt.at))
                .collect(),
            next_cursor: None,
        })
    }

    /// Returns the listed claims that were not confirmed.
    pub async fn confirm_list(&self, permit: &Permit<may::KeepClaims>, list: ConfirmList) -> Result<Vec<SeenClaim>> {
        let mut left_out = list.claims.clone();
        let confirmed = self.write_in_turn(permit, list).await?.resolved_claims;
        left_out.retain(|seen| confirmed.iter().all(|resolved| resolved.claim.key != seen.key));
        Ok(left_out)
    }

    /// Returns how many price changes were scheduled.
    pub async fn raise_prices(&self, permit: &Permit<may::KeepClaims>, raise: RaisePrices) -> Result<usize> {
        Ok(self.write_in_turn(permit, raise).await?.resolved_claims.len())
    }

    pub async fn dispute(
        &self,
        permit: &Permit<may::Dispute>,
        key: &ClaimKey,
        dispute: NewDispute,
    ) -> Result<ClaimView> {
        // A dispute stops a doubtful price from being quoted, so it does not wait for large work.
        // That is safe, because large work never closes a dispute.
        let receipt = self.writer.write(permit, DisputeClaim { key: key.clone(), reason: dispute.reason }).await?;
        self.claim_after(permit, key, receipt).await
    }

    pub async fn resolve(
        &self,
        permit: &Permit<may::KeepClaims>,
        key: &ClaimKey,
        resolution: Resolution,
    ) -> Result<ClaimView> {
        self.write_claim(permit, key, ResolveClaim { key: key.clone(), resolution }).await
    }

    pub async fn retire(&self, permit: &Permit<may::KeepClaims>, key: &ClaimKey) -> Result<()> {
        self.write_in_turn(permit, RetireClaim(key.clone())).await.map(drop)
    }
}
