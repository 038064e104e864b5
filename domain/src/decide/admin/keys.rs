//! API keys. Their digests never enter the ledger.

use super::people::last_admin;
use crate::decide::{Command, Context, Decided, record, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::limits;
use crate::records::people::{ApiKey, Role};
use crate::types::names::Name;
use crate::types::rejection::Rejection;
use crate::types::time::Time;

fn live_key<'a>(cx: &Context<'a>, name: &Name) -> Option<&'a ApiKey> {
    cx.state.keys.get(name).filter(|key| key.revoked_at.is_none())
}

pub struct AddKey {
    pub name: Name,
    pub role: Role,
    pub expires_at: Option<Time>,
    pub sources: Option<Vec<Name>>,
    pub replaces: Option<Replaced>,
}

/// The existing key of the same name, which a new key replaces.
#[derive(Clone, Copy)]
pub struct Replaced {
    pub created_at: Time,
    pub works_until: Time,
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
        if self.expires_at.is_some_and(|end| end <= cx.now) {
            return Err(Rejection::invalid("expires_at", "it has passed. Give a time to come."));
        }
        match self.sources.as_deref() {
            Some(_) if role != Role::Feed => {
                return Err(Rejection::invalid("sources", "only a `feed` key can be held to some sources."));
            }
            Some([]) => {
                return Err(Rejection::invalid("sources", "list at least one, or leave it out for all of them."));
            }
            Some(many) if many.len() > limits::KEY_SOURCES => {
                return Err(Rejection::over_limit("sources", limits::KEY_SOURCES, "sources"));
            }
            _ => {}
        }
        if self.replaces.is_some_and(|old| live_key(cx, name).is_none_or(|key| key.created_at != old.created_at)) {
            return Err(Rejection::conflict(
                "key_changed",
                format!("The key `{name}` has just been revoked or replaced."),
            ));
        }
        if self.replaces.is_none() && live_key(cx, name).is_some_and(|key| key.works_at(cx.now)) {
            return Err(Rejection::conflict(
                "key_exists",
                format!("A key named `{name}` exists. Choose another name, or replace or revoke that one."),
            ));
        }
        let mut earlier = cx.state.keys.get(name).cloned().map(ApiKey::with_earlier).unwrap_or_default();
        // The previous key of this name, which has expired or is being replaced, gives way to the new key.
        let end = self.replaces.map_or(cx.now, |old| old.works_until);
        earlier.iter_mut().for_each(|ended| _ = ended.revoked_at.get_or_insert(end));
        earlier.drain(..earlier.len().saturating_sub(limits::EARLIER_KEYS));
        let key = ApiKey {
            name: name.clone(),
            role,
            created_at: cx.now,
            revoked_at: None,
            expires_at: self.expires_at,
            warned: false,
            sources: self.sources.clone(),
            earlier,
        };
        record(EntryType::KeyAdded, Change { keys: vec![key], ..Change::default() })
    }
}

pub struct RevokeKey(pub Name);

impl Command for RevokeKey {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let key = live_key(cx, &self.0).ok_or_else(|| Rejection::missing("key", &self.0))?;
        let admin_keys = cx.state.keys.all().filter(|key| key.role == Role::Admin && key.works_at(cx.now)).count();
        if key.role == Role::Admin && key.works_at(cx.now) && admin_keys == 1 && cx.state.admins().is_empty() {
            return Err(last_admin());
        }
        let mut revoked = ApiKey { revoked_at: Some(cx.now), ..key.clone() };
        // An earlier key that this key replaced may still be working, so it is revoked too.
        revoked.earlier.iter_mut().for_each(|earlier| earlier.revoked_at = earlier.revoked_at.min(Some(cx.now)));
        record(EntryType::KeyRevoked, Change { keys: vec![revoked], ..Change::default() })
    }
}

/// Tells the admins, once, that a key ends soon.
pub struct WarnOfKey(pub Name);

impl Command for WarnOfKey {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let ending = live_key(cx, &self.0).filter(|key| key.ends_soon(cx.now) && !key.warned);
        let keys: Vec<ApiKey> = ending.map(|key| ApiKey { warned: true, ..key.clone() }).into_iter().collect();
        record_if(!keys.is_empty(), EntryType::KeyExpiring, Change { keys, ..Change::default() })
    }
}
