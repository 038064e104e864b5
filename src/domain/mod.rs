//! The pure core: values, states, figures, entries, the tree and the decision.
//!
//! Nothing here may know a database, a clock, the network or a web framework. Time is an argument.

pub mod answers;
pub mod claim;
pub mod decide;
pub mod ledger;
pub mod limits;
pub mod reading;
pub mod records;
pub mod request;
pub mod rules;
pub mod types;

#[cfg(test)]
pub mod properties;

#[cfg(test)]
mod released;
