//! What callers are shown. These types may grow freely, because none of them is stored as a record.

pub mod card;
pub mod check;
pub mod claim;
pub mod event;
pub mod evidence;
pub mod explain;
pub mod for_people;
pub mod people;
pub mod reading;
pub mod source;
pub mod webhook;
