//! Versions 1 and 2 of the rules judge figures and terms here, by searching for anything that comes to the amount.
//!
//! No new check is judged here. This code stays so that old entries verify, and nothing in it may change.

mod backing;
mod bases;
pub mod sums;
mod terms;
pub mod when;
pub mod working;
