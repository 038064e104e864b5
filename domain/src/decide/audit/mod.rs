//! These commands add to the record of past checks, or erase its words.

pub mod erasure;
pub mod reviews;
