//! Ids that are made of a number in the ledger.

/// Returns an id like `chk_000000000041`. Ids rise with their number, so every index on them is only appended to.
pub fn numbered_id(prefix: &str, number: u64) -> String {
    format!("{prefix}_{number:012}")
}

pub fn id_number(prefix: &str, id: &str) -> Option<u64> {
    let number: i64 = id.strip_prefix(prefix)?.strip_prefix('_')?.parse().ok()?;
    u64::try_from(number).ok().filter(|number| numbered_id(prefix, *number) == id)
}

pub const CHECK_PREFIX: &str = "chk";

pub const EVENT_PREFIX: &str = "evt";
