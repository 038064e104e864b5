//! These commands add reviews to past checks, or erase their personal text.

pub mod erasure;
pub mod reviews;
