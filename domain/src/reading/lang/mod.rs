//! The words of each language.

pub mod currencies;
