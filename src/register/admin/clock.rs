//! Recovers from a clock that ran ahead and left the ledger's last entries dated in the future.

use crate::auth::permits::{Permit, may};
use crate::error::{ClockBehind, Result};
use crate::register::Register;
use crate::store::tables::{claims, clock};
use crate::writer::job::Job;
use domain::decide::admin::clock::{ResetClock, claim_at, loses_its_check};
use domain::limits;
use domain::types::names::ClaimKey;

pub struct ClockReset {
    pub was: ClockBehind,
    /// These live claims were checked or changed at a time still to come, and so need a new check.
    pub unconfirmed: Vec<ClaimKey>,
}

impl Register {
    /// Returns `None` if the clock is not behind the ledger.
    /// While the clock is behind, nothing else can write, so the claims that are read here cannot change.
    pub async fn reset_clock(&self, permit: &Permit<may::Administer>, dry_run: bool) -> Result<Option<ClockReset>> {
        self.read_clock().await?;
        let Err(was) = self.clock.trusted_now() else { return Ok(None) };
        let (mut commands, mut unconfirmed, mut after) = (vec![ResetClock::Ledger], Vec::new(), String::new());
        loop {
            let page = claims::page_of_all(&mut self.db().await?, &after, limits::ENTRY_CLAIMS).await?;
            let Some(last) = page.last() else { break };
            after = last.claim.key.to_string();
            let mut keys = Vec::new();
            for resolved in page.iter().filter(|resolved| claim_at(resolved, was.clock).is_some()) {
                let (key, is_live) = (&resolved.claim.key, resolved.claim.is_live());
                unconfirmed.extend((is_live && loses_its_check(resolved, was.clock)).then(|| key.clone()));
                keys.push(key.clone());
            }
            commands.push(ResetClock::Claims(keys));
        }
        let (escalations, revisits) = clock::still_waiting(&mut self.db().await?).await?;
        commands.extend(escalations.chunks(limits::ENTRY_CLAIMS).map(|ids| ResetClock::Escalations(ids.to_vec())));
        commands.extend(revisits.chunks(limits::ENTRY_CLAIMS).map(|ids| ResetClock::Revisits(ids.to_vec())));
        let is_done = dry_run || self.writer.submit(Job::new(permit, commands)).await?.recorded.is_some();
        Ok(is_done.then_some(ClockReset { was, unconfirmed }))
    }
}
