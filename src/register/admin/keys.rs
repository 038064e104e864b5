//! API keys. Only a key's digest is stored.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::auth::callers::KEY_PREFIX;
use crate::auth::permits::{Permit, may};
use crate::domain::decide::keys::{AddKey, RevokeKey};
use crate::domain::ledger::entry::sha256_hex;
use crate::domain::records::people::{ApiKey, Role};
use crate::domain::types::names::Name;
use crate::domain::types::time::Time;
use crate::error::Result;
use crate::random;
use crate::register::Register;
use crate::register::paging::{Page, Paging};
use crate::store::tables::credentials::{Credential, Token, TokenKind};
use crate::store::tables::records;
use crate::writer::job::Job;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub name: Name,
    pub role: Role,
}

#[derive(Serialize, ToSchema)]
pub struct IssuedKey {
    pub name: Name,
    pub role: Role,
    /// Shown this once.
    pub key: String,
}

impl Register {
    pub async fn add_key(&self, permit: &Permit<may::Administer>, NewKey { name, role }: NewKey) -> Result<IssuedKey> {
        let key = format!("{KEY_PREFIX}{}", random::random_hex::<24>()?);
        let token =
            Token { digest: sha256_hex(&key), kind: TokenKind::Key, holder: name.to_string(), expires_at: Time::END };
        self.writer
            .submit(Job::with(permit, AddKey { name: name.clone(), role }, vec![Credential::Issue(token)]))
            .await?;
        Ok(IssuedKey { name, role, key })
    }

    pub async fn revoke_key(&self, permit: &Permit<may::Administer>, name: Name) -> Result<()> {
        let ended = vec![Credential::EndAll(TokenKind::Key, name.to_string())];
        self.writer.submit(Job::with(permit, RevokeKey(name), ended)).await?;
        self.auth.callers.clear();
        Ok(())
    }

    /// Those that work.
    pub async fn keys(&self, _: &Permit<may::Administer>, paging: &Paging) -> Result<Page<ApiKey>> {
        let keys: Vec<ApiKey> = records::all(&mut self.db().await?).await?;
        Ok(paging.of(keys.into_iter().filter(|key| key.revoked_at.is_none())))
    }

    /// Every key that there has been, by name and then oldest first.
    pub async fn all_keys(&self, _: &Permit<may::Audit>) -> Result<Vec<ApiKey>> {
        Ok(records::all(&mut self.db().await?).await?.into_iter().flat_map(ApiKey::with_earlier).collect())
    }
}
