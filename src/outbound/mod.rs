//! The one HTTP client and the one mail client. Nothing else in the program opens a connection but the store.

mod guard;
pub mod http;
pub mod mail;
