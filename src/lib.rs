//! The claims register. This library exists for the binary, its tests and its benchmarks, and offers no Rust API.
//!
//! The modules stand in layers, with a blank line between them, and imports point down only. A test reads this list.
//! Below them all is the crate in `domain/`. `docs/architecture.md` says what each module is for.

#[doc(hidden)]
pub mod harness;

mod cli;

mod server;

mod api;
mod jobs;
mod mcp;
mod ui;

mod http;

mod register;

mod auth;
mod schedule;
mod verify;

mod writer;

mod blocking;
mod random;

mod error;

mod import;
mod outbound;
mod store;

pub use cli::main;
