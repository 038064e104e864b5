//! The root secret, and the keys derived from it.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::error::Result;
use crate::random::random_hex;
use domain::ledger::checkpoint::CheckpointSigner;
use domain::limits;

#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn given_as(flag: &str, text: &str) -> Result<Self, String> {
        if text.chars().count() < limits::SECRET_MIN_CHARS {
            return Err(format!(
                "`{flag}` needs {} characters or more. Try: openssl rand -hex 32",
                limits::SECRET_MIN_CHARS
            ));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}

impl Secret {
    pub fn file_beside(database: &Path) -> PathBuf {
        let mut name = database.as_os_str().to_owned();
        name.push(".secret");
        name.into()
    }

    pub fn read(file: &Path) -> Result<Option<Self>, String> {
        match fs::read_to_string(file) {
            Ok(text) => Self::given_as("--secret", text.trim())
                .map(Some)
                .map_err(|error| format!("{}: {error}", file.display())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(format!("{}: {error}", file.display())),
        }
    }

    /// A new file appears whole and with mode 0600. If two programs start together, both get the same secret.
    pub fn read_or_create(file: &Path) -> Result<Self, String> {
        if let Some(secret) = Self::read(file)? {
            return Ok(secret);
        }
        let fresh = random_hex::<32>().map_err(|error| error.to_string())?;
        let create = || -> std::io::Result<()> {
            let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(draft, "{fresh}")?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(file).map(drop).map_err(|error| error.error)
        };
        let created = create();
        Self::read(file)?.ok_or_else(|| {
            format!(
                "{} could not be made: {}",
                file.display(),
                created.err().map_or(String::new(), |error| error.to_string())
            )
        })
    }

    /// Derives a key for one purpose. It reveals neither the root secret nor another purpose's key.
    pub fn derive(&self, purpose: &str) -> [u8; 32] {
        hmac_sha256(self.0.as_bytes(), purpose.as_bytes())
    }
}

pub fn hmac_sha256(key: &[u8], message: &[u8]) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).unwrap_or_else(|_| unreachable!("HMAC takes a key of any length"));
    mac.chain_update(message).finalize().into_bytes().into()
}

pub(crate) fn checkpoint_signer(register_id: &str, secret: &Secret) -> CheckpointSigner {
    CheckpointSigner::new(register_id, &secret.derive("checkpoint"))
}
