//! The pure core: values, states, figures, entries, the tree and the decision.
//!
//! Nothing here may know a database, a clock, the network or a web framework. Time is an argument.

pub mod amount;
pub mod apply;
pub mod check;
pub mod checkpoint;
pub mod claim;
pub mod currency;
pub mod decide;
pub mod entry;
pub mod escalation;
pub mod event;
pub mod figures;
pub mod grant;
pub mod interval;
pub mod limits;
pub mod lookup;
pub mod names;
pub mod numeral;
pub mod people;
pub mod rejection;
pub mod replay;
pub mod revisit;
pub mod source;
pub mod spelling;
pub mod state;
pub mod time;
pub mod tree;
pub mod value;
pub mod view;
pub mod watch;

#[cfg(test)]
pub mod properties;
