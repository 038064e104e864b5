//! Only an admin gives these commands, except that people accept their own invitations and edit their own accounts.

pub mod clock;
pub mod keys;
pub mod people;
pub mod webhooks;
