//! What callers are shown. These types may grow freely, because none of them is stored as a record.

pub mod check;
pub mod claim;
pub mod event;
pub mod explain;
