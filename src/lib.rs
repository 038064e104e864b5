//! The claims register. This library exists for the binary, its tests and its benchmarks, and offers no Rust API.
//!
//! `docs/architecture.md` describes the layers. Imports point down this list only.

mod auth;
mod blocking;
mod cli;
mod error;
#[doc(hidden)]
pub mod harness;
mod random;
mod schedule;
mod sources;
mod verify;
mod writer;

mod server;

mod api;
mod jobs;
mod mcp;
mod ui;

mod http;

mod register;

mod import;
mod outbound;
mod store;

mod domain;

pub use cli::main;
