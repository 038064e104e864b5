//! Finds how far the setting up of a new register has come, for its home page.

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::claims::{self, ClaimFilter};
use crate::store::tables::{checks, records};
use domain::claim::state::ClaimState;
use domain::records::people::{ApiKey, Role};

pub struct FirstSteps {
    pub claims: u64,
    pub unowned: u64,
    pub usable: u64,
    pub has_agent_key: bool,
    pub has_check: bool,
}

impl Register {
    pub async fn first_steps(&self, _: &Permit<may::KeepClaims>) -> Result<FirstSteps> {
        let mut db = self.db().await?;
        let counts = claims::count_by_state(&mut db, &ClaimFilter::default(), self.trusted_now()?).await?;
        let count = |wanted: &dyn Fn(ClaimState) -> bool| {
            counts.iter().filter(|(state, _)| wanted(*state)).map(|(_, count)| count).sum()
        };
        let keys: Vec<ApiKey> = records::all(&mut db).await?;
        Ok(FirstSteps {
            claims: count(&|state| state != ClaimState::Retired),
            unowned: count(&|state| state == ClaimState::Unowned),
            usable: count(&|state| state == ClaimState::Usable),
            has_agent_key: keys.iter().any(|key| key.role == Role::Agent && key.revoked_at.is_none()),
            has_check: checks::span(&mut db, None, None).await?.is_some(),
        })
    }
}
