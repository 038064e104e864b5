//! The pages for admins.

pub mod erasure;
pub mod follow_ups;
pub mod keys;
pub mod people;
pub mod source_form;
pub mod sources;
pub mod webhooks;
