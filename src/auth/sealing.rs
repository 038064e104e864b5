//! Encrypts the secrets that must be sent to other servers, and so cannot be kept as digests.

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};

use super::secret::Secret;
use crate::random;
use crate::store::tables::credentials::SecretOf;
use crate::store::{Result, StoreError};

/// After this prefix come, in base64, a 24-byte nonce and the XChaCha20-Poly1305 ciphertext.
/// The id of the secret's row is the cipher's associated data.
const PREFIX: &str = "sealed:1:";

/// The keys that encrypt and decrypt stored secrets. Without `key`, secrets are stored in clear.
#[derive(Clone, Default)]
pub struct Sealing {
    pub key: Option<Secret>,
    pub old_key: Option<Secret>,
}

fn cipher(key: &Secret) -> XChaCha20Poly1305 {
    XChaCha20Poly1305::new(&key.derive("sealing").into())
}

fn opened_with(key: Option<&Secret>, id: &str, sealed: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(sealed.strip_prefix(PREFIX)?).ok()?;
    let (nonce, msg) = bytes.split_first_chunk::<24>()?;
    String::from_utf8(cipher(key?).decrypt(&(*nonce).into(), Payload { msg, aad: id.as_bytes() }).ok()?).ok()
}

impl Sealing {
    pub fn seal(&self, id: &str, clear: String) -> Result<String> {
        let Some(key) = &self.key else { return Ok(clear) };
        let failed = || StoreError::Unusable("a secret could not be sealed".into());
        let nonce = random::random::<24>().map_err(|_| failed())?;
        let sealed = cipher(key).encrypt(&nonce.into(), Payload { msg: clear.as_bytes(), aad: id.as_bytes() });
        Ok(format!("{PREFIX}{}", BASE64_STANDARD.encode([&nonce[..], &sealed.map_err(|_| failed())?].concat())))
    }

    pub fn open(&self, id: &str, stored: String) -> Result<String> {
        if !stored.starts_with(PREFIX) {
            return Ok(stored);
        }
        let opened = [&self.key, &self.old_key].into_iter().find_map(|key| opened_with(key.as_ref(), id, &stored));
        opened.ok_or_else(|| {
            let cause = match (&self.key, &self.old_key) {
                (None, None) => "Give the `--sealing-key` that sealed them.",
                (_, Some(_)) => "Neither `--old-sealing-key` nor `--sealing-key` opens them.",
                _ => {
                    "This `--sealing-key` does not open them. To change keys, give the last one as `--old-sealing-key`."
                }
            };
            StoreError::Unusable(format!("this register's secrets are sealed. {cause} Nothing was changed."))
        })
    }

    /// Returns a secret as it should be stored under the current key.
    /// A password's hash, or a secret that this key has already sealed, comes back unchanged.
    pub fn reseal(&self, id: &str, stored: String) -> Result<String> {
        if SecretOf::is_a_digest(id) || opened_with(self.key.as_ref(), id, &stored).is_some() {
            return Ok(stored);
        }
        self.seal(id, self.open(id, stored)?)
    }
}
