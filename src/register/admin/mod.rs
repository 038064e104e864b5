//! What only an admin does: people, keys, webhooks, the metrics and the clock.

pub mod clock;
mod hand_over;
pub mod keys;
pub mod metrics;
pub mod people;
mod secrets;
pub mod sign_on;
pub mod webhooks;
