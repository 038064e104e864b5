//! Finds the numbers in a text, and what makes each of them money or a percentage.

pub mod figures;
pub mod number;
mod spoken;
