//! Verifying: tampered ledgers, and those that releases wrote.

mod released;
mod verify;
