//! What only an admin does: people, keys, webhooks and sources, and the metrics.

pub mod keys;
pub mod metrics;
pub mod people;
pub mod sources;
pub mod webhooks;
