//! The parts that every page is built from.

pub mod chart;
pub mod form;
pub mod frame;
pub mod marked;
pub mod once;
pub mod page;
pub mod pager;
pub mod question;
pub mod times;
pub mod upload;
pub mod visitor;
pub mod words;
