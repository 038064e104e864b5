//! The operations that administer a register: its people, keys, webhooks, metrics and clock.

pub mod clock;
mod hand_over;
pub mod keys;
pub mod metrics;
pub mod people;
pub mod secrets;
pub mod sign_on;
pub mod webhooks;
