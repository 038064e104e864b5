//! Who is calling, and what they may do.

pub mod callers;
pub mod links;
pub mod passwords;
pub mod permits;
pub mod rate_limit;
pub mod secret;
pub mod sessions;
pub mod sign_in;
