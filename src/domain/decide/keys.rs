//! API keys. Their digests never enter the ledger.

use super::people::last_admin;
use super::{Command, Context, Decided, record};
use crate::domain::ledger::entry::{Change, EntryType};
use crate::domain::ledger::needs::Needs;
use crate::domain::limits;
use crate::domain::records::people::{ApiKey, Role};
use crate::domain::types::names::Name;
use crate::domain::types::rejection::Rejection;

fn live_key<'a>(cx: &Context<'a>, name: &Name) -> Option<&'a ApiKey> {
    cx.state.keys.get(name).filter(|key| key.revoked_at.is_none())
}

pub struct AddKey {
    pub name: Name,
    pub role: Role,
}

impl Command for AddKey {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let (name, role) = (&self.name, self.role);
        if !role.suits_a_key() {
            return Err(Rejection::invalid(
                "role",
                "a key is an `agent`, `auditor`, `app`, `feed` or `admin`. Owners are people.",
            ));
        }
        if live_key(cx, name).is_some() {
            return Err(Rejection::conflict(
                "key_exists",
                format!("A key named `{name}` exists. Revoke it first, or choose another name."),
            ));
        }
        let mut earlier = cx.state.keys.get(name).cloned().map(ApiKey::with_earlier).unwrap_or_default();
        earlier.drain(..earlier.len().saturating_sub(limits::EARLIER_KEYS));
        let key = ApiKey { name: name.clone(), role, created_at: cx.now, revoked_at: None, earlier };
        record(EntryType::KeyAdded, Change { keys: vec![key], ..Change::default() })
    }
}

pub struct RevokeKey(pub Name);

impl Command for RevokeKey {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let key = live_key(cx, &self.0).ok_or_else(|| Rejection::missing("key", &self.0))?;
        let admin_keys = cx.state.keys.all().filter(|key| key.role == Role::Admin && key.revoked_at.is_none()).count();
        if key.role == Role::Admin && admin_keys == 1 && cx.state.admins().is_empty() {
            return Err(last_admin());
        }
        record(
            EntryType::KeyRevoked,
            Change { keys: vec![ApiKey { revoked_at: Some(cx.now), ..key.clone() }], ..Change::default() },
        )
    }
}
