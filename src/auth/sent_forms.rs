//! Records which forms have been sent, so that no replica carries one out twice.

use super::Auth;
use crate::error::Result;
use crate::store::tables::credentials::{self, AccessKind, AccessToken};
use domain::limits;

impl Auth {
    /// Returns false if a form with this digest has been sent before.
    pub async fn note_form(&self, digest: &str) -> Result<bool> {
        let expires_at = self.clock.now() + limits::LINK_LIFE;
        let token =
            AccessToken { digest: digest.to_owned(), kind: AccessKind::SentForm, holder: String::new(), expires_at };
        Ok(credentials::issue_if_new(&self.database, &token).await?)
    }

    /// Forgets a form that changed nothing, so that it may be sent again.
    pub async fn forget_form(&self, digest: &str) -> Result<()> {
        Ok(credentials::end(&self.database, digest).await?)
    }
}
