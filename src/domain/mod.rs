//! The pure core. Nothing here may know a database, a clock, the network or a web framework. Time is an argument.
//!
//! These stand in layers too, as in `lib.rs`.

pub mod decide;

pub mod answers;

pub mod ledger;
pub mod reading;

pub mod request;
pub mod rules;

pub mod records;

pub mod claim;

pub mod types;

pub mod limits;

#[cfg(test)]
pub mod properties;
#[cfg(test)]
mod released;
