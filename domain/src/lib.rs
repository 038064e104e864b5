//! The pure core. Nothing here may know a database, a clock, the network or a web framework. Time is an argument.
//!
//! The modules stand in layers, with a blank line between them, and imports point down only.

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
mod one_figure;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod released;
#[cfg(test)]
mod sample_shop;
#[cfg(any(test, feature = "samples"))]
pub mod samples;
