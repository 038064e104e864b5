//! What every page is built from.

pub mod chart;
pub mod form;
pub mod frame;
pub mod page;
pub mod visitor;
