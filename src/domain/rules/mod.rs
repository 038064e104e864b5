//! The verdict on a check.

pub mod backing;
pub mod findings;
pub mod judge;
pub mod quote;
