//! Finds the figures in a text.

pub mod number;
pub mod period;
pub mod scan;
#[cfg(test)]
mod tests;
