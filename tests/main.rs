//! Tests through the front door: the real server, a real database, and a clock that the test sets.
//!
//! Most run once on SQLite and once on PostgreSQL, and end with `verify`. The second run is ignored unless asked for:
//! `scripts/postgres run cargo test -- --ignored`.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

#[macro_use]
mod rig;

mod ahead;
mod audit;
mod checks;
mod claims;
mod commands;
mod conventions;
mod documents;
mod erasure;
mod escalations;
#[cfg(target_os = "linux")]
mod faults;
mod figures;
mod grants;
mod import;
mod mail;
mod mcp;
#[cfg(target_os = "linux")]
mod overload;
mod people;
mod pushes;
mod released;
mod revisits;
mod roles;
mod sources;
mod ui;
mod verify;
mod watches;
mod webhooks;
