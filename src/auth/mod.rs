//! Who is calling, and what they may do.

pub mod passwords;
pub mod permits;
pub mod rate_limit;
pub mod secret;
pub mod sign_in;
