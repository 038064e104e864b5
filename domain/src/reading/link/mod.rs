//! Ties words to claims.

pub mod index;
