//! Only an admin gives these commands, but for accepting an invitation and editing one's own account.

pub mod clock;
pub mod keys;
pub mod people;
pub mod webhooks;
