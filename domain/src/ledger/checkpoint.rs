//! A C2SP tlog-checkpoint in a signed note: the ledger's size and root, signed with Ed25519.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use sha2::{Digest, Sha256};

use super::tree::{self, Hash};

const ED25519: u8 = 0x01;

#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub origin: String,
    pub size: u64,
    pub root: Hash,
}

impl Checkpoint {
    pub fn is_of(&self, register_id: &str) -> bool {
        self.origin == origin_of(register_id)
    }
}

/// A verifier key: `NAME+HEXID+BASE64`. The name is the ledger's origin.
#[derive(Clone, Debug)]
pub struct PublicKey {
    pub name: String,
    key: VerifyingKey,
}

pub struct CheckpointSigner {
    origin: String,
    key: SigningKey,
}

impl CheckpointSigner {
    pub fn new(register_id: &str, seed: &[u8; 32]) -> Self {
        Self { origin: origin_of(register_id), key: SigningKey::from_bytes(seed) }
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey { name: self.origin.clone(), key: self.key.verifying_key() }
    }

    pub fn sign(&self, size: u64, root: &Hash) -> String {
        let body = format!("{}\n{size}\n{}\n", self.origin, tree::to_base64(root));
        let signature = [&self.public_key().id()[..], &self.key.sign(body.as_bytes()).to_bytes()].concat();
        format!("{body}\n— {} {}\n", self.origin, BASE64_STANDARD.encode(signature))
    }
}

fn origin_of(register_id: &str) -> String {
    format!("claims-register/{register_id}")
}

impl PublicKey {
    fn typed_bytes(&self) -> Vec<u8> {
        [&[ED25519], &self.key.as_bytes()[..]].concat()
    }

    fn id(&self) -> [u8; 4] {
        let digest = Sha256::new_with_prefix(&self.name).chain_update("\n").chain_update(self.typed_bytes()).finalize();
        [digest[0], digest[1], digest[2], digest[3]]
    }

    /// Checks a note's signature, and reads the checkpoint in it.
    pub fn open(&self, note: &str) -> Result<Checkpoint, String> {
        let malformed = || {
            "the checkpoint is not a signed note: expected an origin, a size, a root, a blank line and a signature"
                .to_owned()
        };
        // Mail and Windows editors change line ends and add a byte order mark.
        let note = note.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (body, signatures) = note.trim().split_once("\n\n").ok_or_else(malformed)?;
        let [origin, size, root, ..] = body.lines().collect::<Vec<_>>()[..] else { return Err(malformed()) };
        let (size, root) = size.parse().ok().zip(tree::from_base64(root)).ok_or_else(malformed)?;
        if origin != self.name {
            return Err(format!(
                "the checkpoint is from another register: it names {origin}, and the key is for {}",
                self.name
            ));
        }
        let ours = signatures.lines().filter_map(|line| {
            let bytes = BASE64_STANDARD.decode(line.strip_prefix("— ")?.strip_prefix(&self.name)?.trim()).ok()?;
            Signature::from_slice(bytes.strip_prefix(&self.id())?).ok()
        });
        match ours.map(|signature| self.key.verify_strict(format!("{body}\n").as_bytes(), &signature)).next() {
            Some(Ok(())) => Ok(Checkpoint { origin: origin.to_owned(), size, root }),
            Some(Err(_)) => Err("the checkpoint's signature is wrong: it was changed after it was signed".into()),
            None => Err("the checkpoint is not signed by this key. If the secret has changed since, give the key of that time as `--public-key`".into()),
        }
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}+{}", self.name, hex::encode(self.id()), BASE64_STANDARD.encode(self.typed_bytes()))
    }
}

impl FromStr for PublicKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let [name, id, key] = text.trim().splitn(3, '+').collect::<Vec<_>>()[..] else { return None };
            let bytes = BASE64_STANDARD.decode(key).ok()?;
            let key = VerifyingKey::from_bytes(bytes.strip_prefix(&[ED25519])?.try_into().ok()?).ok()?;
            Some(Self { name: name.to_owned(), key }).filter(|key| hex::encode(key.id()) == id)
        };
        read().ok_or_else(|| "the public key is not a verifier key: give the whole line from GET /ledger/key".into())
    }
}
