//! Keeps and reads the secrets that requests need: webhooks' endpoints, and sources' addresses and headers.

use crate::error::Result;
use crate::register::Register;
use crate::store::tables::credentials::{self, Credential, SecretOf};

impl Register {
    pub(crate) fn keep_secret(&self, of: SecretOf, clear: String) -> Result<Credential> {
        let sealed = self.sealing.seal(&of.id(), clear)?;
        Ok(Credential::Set(of, sealed))
    }

    pub(crate) async fn secrets<const N: usize>(&self, of: [SecretOf; N]) -> Result<[Option<String>; N]> {
        let mut secrets = credentials::secrets(&mut self.db().await?, &of).await?;
        for (of, secret) in of.iter().zip(&mut secrets) {
            *secret = secret.take().map(|stored| self.sealing.open(&of.id(), stored)).transpose()?;
        }
        Ok(secrets)
    }

    /// Seals every secret with the current sealing key, or fails and changes nothing.
    pub async fn seal_secrets(&self) -> Result<()> {
        if credentials::rewrite_secrets(&self.database, |id, stored| self.sealing.reseal(id, stored)).await? {
            self.scrub().await?;
        }
        Ok(())
    }
}
