//! Tests through the front door: the real server, a real database, and a clock that the test sets.
//!
//! Most run once on SQLite and once on PostgreSQL, and end with `verify`. The second run is ignored unless asked for:
//! `scripts/postgres run cargo test -- --ignored`.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

#[macro_use]
mod rig;

mod api;
mod cli;
mod corpus;
mod layers;
mod ledger;
mod ui;
mod writer;
