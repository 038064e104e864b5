//! What only an admin does: people, keys, webhooks, sources, the metrics and the clock.

pub mod clock;
mod hand_over;
pub mod keys;
pub mod metrics;
pub mod people;
mod secrets;
pub mod sign_on;
mod source_edits;
pub mod source_settings;
pub mod sources;
pub mod webhooks;
