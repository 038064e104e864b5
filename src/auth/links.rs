//! One-time links, which set a password or make the first admin.

use crate::domain::ledger::entry::sha256_hex;
use crate::domain::limits;
use crate::random;
use crate::register::{Register, Result};
use crate::store::tables::credentials::{self, Token, TokenKind};
use crate::writer::job::spent_link;

impl Register {
    pub(crate) fn new_link(&self, kind: TokenKind, holder: &str) -> Result<(Token, String)> {
        let token = random::random_hex::<24>()?;
        let page = if kind == TokenKind::SetUp { "setup" } else { "password" };
        let row = Token {
            digest: sha256_hex(&token),
            kind,
            holder: holder.to_owned(),
            expires_at: self.now() + limits::LINK_LIFE,
        };
        Ok((row, format!("{}/ui/{page}/{token}", self.public_url())))
    }

    pub(crate) async fn link_holder(&self, kind: TokenKind, token: &str) -> Result<String> {
        Ok(credentials::holder_of(&mut self.db().await?, kind, &sha256_hex(token), self.now())
            .await?
            .ok_or_else(spent_link)?)
    }
}
