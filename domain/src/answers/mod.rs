//! What callers are shown. These types may grow freely, because none of them is stored as a record.

pub mod card;
pub mod check;
pub mod claim;
mod earlier;
pub mod event;
pub mod evidence;
pub mod explain;
pub mod for_people;
pub mod people;
pub mod quote;
pub mod reading;
mod refused;
pub mod source;
pub mod webhook;
pub(crate) mod working;
