//! Grants, and what may be done under one.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::decide::{Command, Context, Decided, Decision, record, record_with};
use crate::ledger::entry::{Change, EntryType, Personal};
use crate::ledger::needs::Needs;
use crate::records::grant::{Grant, Permission};
use crate::request::identifier_fits;
use crate::types::rejection::{Fault, Rejection};
use crate::types::time::Time;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    /// The shopper, as checks name them in `action.recipient`.
    #[schema(examples("shopper-81"))]
    pub holder: String,
    pub permissions: Vec<Permission>,
    pub expires_at: Option<Time>,
}

pub struct AddGrant {
    pub id: String,
    pub new: NewGrant,
}

impl Command for AddGrant {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let Self { id, new } = self;
        identifier_fits("holder", Some(&new.holder))?;
        let permissions: Vec<Permission> =
            Permission::ALL.iter().copied().filter(|each| new.permissions.contains(each)).collect();
        if new.holder.trim().is_empty() {
            return Err(Rejection::invalid("holder", "name the shopper."));
        }
        if permissions.is_empty() {
            return Err(Rejection::invalid("permissions", "list at least one of `deliver`, `observe` and `mutate`."));
        }
        if permissions.contains(&Permission::Mutate) && !permissions.contains(&Permission::Deliver) {
            return Err(Rejection::invalid(
                "permissions",
                "add `deliver`. An agent that changes a cart must be able to tell the shopper.",
            ));
        }
        if new.expires_at.is_some_and(|end| end <= cx.now) {
            return Err(Rejection::invalid("expires_at", "it has passed. Give a time in the future."));
        }
        let grant = Grant {
            id: id.into(),
            seq: cx.seq,
            holder: None,
            permissions,
            created_at: cx.now,
            expires_at: new.expires_at,
            revoked_at: None,
        };
        let personal = Personal { holder: Some(new.holder.clone()), ..Personal::default() };
        record_with(EntryType::GrantAdded, Change { grants: vec![grant], ..Change::default() }, Some(personal))
    }
}

pub struct RevokeGrant(pub String);

impl Command for RevokeGrant {
    fn needs(&self, needs: &mut Needs) {
        needs.grant(&self.0);
    }

    fn decide(&self, cx: &Context) -> Decided {
        match cx.state.grants.get(&self.0)?.ok_or_else(|| Rejection::missing("grant", &self.0))? {
            grant if grant.revoked_at.is_some() => Ok(Decision::Nothing),
            grant => record(
                EntryType::GrantRevoked,
                Change { grants: vec![Grant { revoked_at: Some(cx.now), ..grant.clone() }], ..Change::default() },
            ),
        }
    }
}

pub fn may_follow_up(grant: Option<&Grant>, now: Time) -> Result<(), Rejection> {
    let refuse = |code, detail| Err(Rejection::new(Fault::Forbidden, code, detail).about("grant"));
    match grant {
        None => refuse("no_grant", "there is no such grant. Ask the shopper for `deliver` and `observe`."),
        Some(grant) if !grant.is_live(now) => {
            refuse("grant_ended", "it was revoked or has expired. Ask the shopper again.")
        }
        Some(grant) if !grant.permits(&[Permission::Deliver, Permission::Observe]) => {
            refuse("permission_missing", "it must have both `deliver` and `observe`. Ask the shopper for them.")
        }
        Some(_) => Ok(()),
    }
}
