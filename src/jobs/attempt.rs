//! How one try at a delivery ended.

use crate::outbound::http::Failure;

pub enum Attempt {
    Delivered(String),
    Dropped(&'static str),
    Failed(Failure),
    /// For good.
    Refused(String),
}
