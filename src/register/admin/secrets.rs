//! Keeps and reads the secrets that are sent on: webhooks' endpoints, and sources' addresses and headers.

use crate::auth::sealing::Sealing;
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::credentials::{self, Credential, SecretOf};
use crate::store::tables::records;
use domain::records::webhook::Webhook;
use domain::types::names::Name;

pub enum StoredSecret {
    Nothing,
    Open(String),
    /// The secret is sealed by a key that this server does not have, as after a restore without it.
    Locked,
}

impl StoredSecret {
    pub fn is_locked(&self) -> bool {
        matches!(self, Self::Locked)
    }

    pub fn opened(self) -> Option<String> {
        if let Self::Open(clear) = self { Some(clear) } else { None }
    }
}

/// The sources and webhooks that cannot work until their secrets are given again.
#[derive(Debug, Default)]
pub struct LockedSecrets {
    pub sources: Vec<Name>,
    pub webhooks: Vec<Webhook>,
}

impl LockedSecrets {
    pub fn count(&self) -> usize {
        self.sources.len() + self.webhooks.len()
    }
}

impl Register {
    pub(crate) fn keep_secret(&self, of: SecretOf, clear: &str) -> Result<Credential> {
        let sealed = self.sealing.seal(&of.id(), clear)?;
        Ok(Credential::Set(of, sealed))
    }

    pub(crate) async fn secrets<const N: usize>(&self, of: [SecretOf; N]) -> Result<[StoredSecret; N]> {
        let stored = credentials::secrets(&mut self.db().await?, &of).await?;
        Ok(std::array::from_fn(|place| {
            stored[place].as_ref().map_or(StoredSecret::Nothing, |stored| self.open_secret(&of[place].id(), stored))
        }))
    }

    fn open_secret(&self, id: &str, stored: &str) -> StoredSecret {
        if Sealing::holds_nothing(stored) {
            return StoredSecret::Nothing;
        }
        self.sealing.open(id, stored).map_or(StoredSecret::Locked, StoredSecret::Open)
    }

    /// Brings every secret that can be opened under today's key.
    pub async fn seal_secrets(&self) -> Result<()> {
        if credentials::rewrite_secrets(&self.database, |id, stored| self.sealing.reseal(id, stored)).await? {
            self.scrub().await?;
        }
        Ok(())
    }

    pub(crate) async fn locked_secrets(&self) -> Result<LockedSecrets> {
        let stored = credentials::sent_secrets(&mut self.db().await?).await?;
        let is_locked = |of: SecretOf| {
            stored.get_key_value(&of.id()).is_some_and(|(id, stored)| self.open_secret(id, stored).is_locked())
        };
        let mut sources: Vec<Name> = self.live_sources().await?.map(|source| source.name).collect();
        sources.retain(|name| is_locked(SecretOf::Address(name.clone())) || is_locked(SecretOf::Source(name.clone())));
        let mut webhooks = records::all::<Webhook>(&mut self.db().await?).await?;
        webhooks.retain(|webhook| is_locked(SecretOf::Webhook(webhook.id.clone())));
        Ok(LockedSecrets { sources, webhooks })
    }
}
