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

#[derive(Clone, Default)]
pub struct Sealing {
    /// The first key seals, and any of them opens.
    keys: Vec<Secret>,
}

fn cipher(key: &Secret) -> XChaCha20Poly1305 {
    XChaCha20Poly1305::new(&key.derive("sealing").into())
}

fn opened_with(key: &Secret, id: &str, sealed: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(sealed.strip_prefix(PREFIX)?).ok()?;
    let (nonce, msg) = bytes.split_first_chunk::<24>()?;
    String::from_utf8(cipher(key).decrypt(&(*nonce).into(), Payload { msg, aad: id.as_bytes() }).ok()?).ok()
}

impl Sealing {
    /// The root secret seals where there is no sealing key. The old key only opens, so alone it is of no use.
    pub fn new(key: Option<Secret>, root: Option<Secret>, old_key: Option<Secret>) -> Self {
        let mut keys: Vec<Secret> = key.into_iter().chain(root).collect();
        keys.extend(old_key.filter(|_| !keys.is_empty()));
        Self { keys }
    }

    pub fn seal(&self, id: &str, clear: &str) -> Result<String> {
        let failed = || StoreError::Unusable("a secret could not be sealed".into());
        let (key, nonce) = self.keys.first().zip(random::random::<24>().ok()).ok_or_else(failed)?;
        let sealed = cipher(key).encrypt(&nonce.into(), Payload { msg: clear.as_bytes(), aad: id.as_bytes() });
        Ok(format!("{PREFIX}{}", BASE64_STANDARD.encode([&nonce[..], &sealed.map_err(|_| failed())?].concat())))
    }

    pub fn has_a_key(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn is_sealed(stored: &str) -> bool {
        stored.starts_with(PREFIX)
    }

    /// Returns `None` if none of the keys opens the secret. What an earlier release stored may be in clear.
    pub fn open(&self, id: &str, stored: &str) -> Option<String> {
        match Self::is_sealed(stored) {
            true => self.keys.iter().find_map(|key| opened_with(key, id, stored)),
            false => Some(stored.to_owned()),
        }
    }

    /// Returns whether a secret is of two bytes at most, as the `{}` of a source with no headers is.
    /// That needs no key, and so nobody is asked again for headers that there never were.
    pub fn holds_nothing(stored: &str) -> bool {
        const NONCE_AND_TAG: usize = 24 + 16;
        let sealed = stored.strip_prefix(PREFIX).and_then(|sealed| BASE64_STANDARD.decode(sealed).ok());
        sealed.map_or(stored.len(), |bytes| bytes.len().saturating_sub(NONCE_AND_TAG)) <= "{}".len()
    }

    /// Returns the secret sealed by today's key. One that cannot be opened is kept, since its key may yet be found.
    pub fn reseal(&self, id: &str, stored: String) -> Result<String> {
        let is_due =
            !SecretOf::is_a_digest(id) && self.keys.first().is_some_and(|key| opened_with(key, id, &stored).is_none());
        match self.open(id, &stored).filter(|_| is_due) {
            Some(clear) => self.seal(id, &clear),
            None => Ok(stored),
        }
    }
}
