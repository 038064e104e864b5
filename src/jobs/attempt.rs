//! The ways in which one attempt at a delivery can end.

use crate::outbound::http::Failure;

pub enum Attempt {
    Delivered(String),
    Dropped(&'static str),
    Failed(Failure),
    /// The refusal is permanent, so the delivery is not tried again.
    Refused(String),
}
