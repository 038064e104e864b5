//! One-time links, which set a password or make the first admin.

use super::Auth;
use crate::error::Result;
use crate::random;
use crate::store::tables::credentials::{self, AccessKind, AccessToken};
use crate::writer::job::spent_link;
use domain::ledger::entry::sha256_hex;
use domain::limits;

impl Auth {
    /// Returns the row to store, and the token to put in the link's address.
    pub(crate) fn new_link(&self, kind: AccessKind, holder: &str) -> Result<(AccessToken, String)> {
        let token = random::random_hex::<24>()?;

        let row = AccessToken {
            digest: sha256_hex(&token),
            kind,
            holder: holder.to_owned(),
            expires_at: self.clock.now() + limits::LINK_LIFE,
        };
        Ok((row, token))
    }

    pub(crate) async fn link_holder(&self, kind: AccessKind, token: &str) -> Result<String> {
        Ok(credentials::holder_of(&mut self.database.read().await?, kind, &sha256_hex(token), self.clock.now())
            .await?
            .ok_or_else(spent_link)?)
    }
}
