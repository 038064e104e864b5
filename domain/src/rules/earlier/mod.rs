//! How versions 1 and 2 judged figures and terms: by searching for anything that came to the amount.
//!
//! No new check is judged here. This stays so that old entries verify, and nothing in it may change.

mod backing;
mod bases;
pub mod sums;
mod terms;
pub mod when;
pub mod working;
