//! The system's randomness, and ids that cannot be guessed.

use crate::error::{Error, Result};
use domain::types::time::Time;

pub fn random<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::Unavailable(format!("the system gave no randomness: {error}")))?;
    Ok(bytes)
}

pub fn random_hex<const BYTES: usize>() -> Result<String> {
    random::<BYTES>().map(hex::encode)
}

/// Makes an id that rises with time and cannot be guessed. Knowing a grant's id is what lets an agent use the grant.
pub(crate) fn fresh_id(prefix: &str, now: Time) -> Result<String> {
    Ok(format!("{prefix}_{:014x}{}", now.0, random_hex::<10>()?))
}
