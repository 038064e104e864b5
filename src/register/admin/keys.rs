//! Issues, replaces, revokes and lists API keys. Only a key's digest is stored.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::auth::callers::KEY_PREFIX;
use crate::auth::key_uses::use_id;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::random;
use crate::register::Register;
use crate::register::paging::{Cursor, Limit};
use crate::register::paging::{Page, Paging};
use crate::store::tables::credentials::{AccessKind, AccessToken, Credential};
use crate::store::tables::{marks, records};
use crate::writer::job::Job;
use domain::answers::people::KeyView;
use domain::decide::admin::keys::{AddKey, Replaced, RevokeKey, WarnOfKey};
use domain::ledger::entry::sha256_hex;
use domain::limits;
use domain::records::people::{ApiKey, Caller, Role};
use domain::types::names::Name;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub name: Name,
    pub role: Role,
    /// It stops working then. The admins are told 14 days before.
    pub expires_at: Option<Time>,
    /// For a `feed`: the only sources that it may push to.
    pub sources: Option<Vec<Name>>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    /// Left out, the new key lasts as long as the old one was made to.
    pub expires_at: Option<Time>,
}

impl NewKey {
    pub fn lasting(name: Name, role: Role) -> Self {
        Self { name, role, expires_at: None, sources: None }
    }
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct KeyQuery {
    /// Also list the revoked keys.
    pub revoked: bool,
    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

#[derive(Serialize, ToSchema)]
pub struct IssuedKey {
    pub name: Name,
    pub role: Role,
    pub expires_at: Option<Time>,
    pub sources: Option<Vec<Name>>,
    /// Shown this once.
    pub key: String,
}

impl Register {
    pub async fn add_key(&self, permit: &Permit<may::Administer>, new: NewKey) -> Result<IssuedKey> {
        self.issue_key(permit, new, None).await
    }

    /// The new key has the old one's name, role and sources. Both work for a while, so that nothing stops meanwhile.
    pub async fn replace_key(
        &self,
        permit: &Permit<may::Administer>,
        name: Name,
        Replacement { expires_at }: Replacement,
    ) -> Result<IssuedKey> {
        let old = records::get::<ApiKey>(&mut self.db().await?, &name).await?.filter(|key| key.revoked_at.is_none());
        let (old, now) = (old.ok_or_else(|| Rejection::missing("key", &name))?, self.now());
        let as_long_again = old.expires_at.map(|end| Time(now.0 + (end.0 - old.created_at.0)).min(Time::END));
        let replaced = Replaced {
            created_at: old.created_at,
            works_until: old.expires_at.unwrap_or(Time::END).min(now + limits::KEY_OVERLAP),
        };
        let new = NewKey { name, role: old.role, expires_at: expires_at.or(as_long_again), sources: old.sources };
        self.issue_key(permit, new, Some(replaced)).await
    }

    async fn issue_key(&self, permit: &Caller, new: NewKey, replaces: Option<Replaced>) -> Result<IssuedKey> {
        let NewKey { name, role, expires_at, sources } = new;
        let key = format!("{KEY_PREFIX}{}", random::random_hex::<24>()?);
        let token = AccessToken {
            digest: sha256_hex(&key),
            kind: AccessKind::Key,
            holder: name.to_string(),
            expires_at: Time::END,
        };
        // The digest of an expired key with the same name must not start to work again with the new key.
        let end = replaces.map_or(Time(0), |old| old.works_until);
        let credentials = vec![Credential::EndAllBy(AccessKind::Key, name.to_string(), end), Credential::Issue(token)];
        self.writer
            .submit(Job::with(
                permit,
                AddKey { name: name.clone(), role, expires_at, sources: sources.clone(), replaces },
                credentials,
            ))
            .await?;
        Ok(IssuedKey { name, role, expires_at, sources, key })
    }

    pub async fn revoke_key(&self, permit: &Permit<may::Administer>, name: Name) -> Result<()> {
        let ended = vec![Credential::EndAll(AccessKind::Key, name.to_string())];
        self.writer.submit(Job::with(permit, RevokeKey(name), ended)).await?;
        self.auth.callers.clear();
        Ok(())
    }

    /// Returns a page of key names. Each name comes with its earlier keys too, so a page may exceed the limit.
    pub async fn keys(&self, _: &Permit<may::Administer>, query: KeyQuery) -> Result<Page<KeyView>> {
        let is_wanted = |key: &ApiKey| query.revoked || key.revoked_at.is_none();
        let keys: Vec<ApiKey> = records::all(&mut self.db().await?).await?;
        let Page { items: names, next_cursor } =
            Paging { limit: query.limit, cursor: query.cursor.clone() }.of(keys.into_iter().filter(is_wanted));
        let mut items = Vec::new();
        for key in names.into_iter().flat_map(ApiKey::with_earlier).filter(is_wanted) {
            let stored = marks::get(&mut self.db().await?, &use_id(&key)).await?.map(Time);
            let last_used_at = stored.max(self.auth.key_uses.all().get(&use_id(&key)).copied());
            items.push(KeyView::of(key, last_used_at));
        }
        Ok(Page { items, next_cursor })
    }

    pub(crate) async fn store_key_uses(&self) -> Result<()> {
        for (id, at) in self.auth.key_uses.all() {
            marks::raise(&self.database, &id, at.0).await?;
            self.auth.key_uses.forget(&id, at);
        }
        Ok(())
    }

    pub(crate) async fn warn_of_ending_keys(&self) -> Result<()> {
        let keys: Vec<ApiKey> = records::all(&mut self.db().await?).await?;
        for key in keys.into_iter().filter(|key| key.ends_soon(self.now()) && !key.warned) {
            self.writer.write(&Caller::SYSTEM, WarnOfKey(key.name)).await?;
        }
        Ok(())
    }

    /// Returns every key that has ever existed, sorted by name and then oldest first.
    pub async fn all_keys(&self, _: &Permit<may::Audit>) -> Result<Vec<ApiKey>> {
        Ok(records::all(&mut self.db().await?).await?.into_iter().flat_map(ApiKey::with_earlier).collect())
    }
}
