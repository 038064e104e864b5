//! These commands keep a shopper's permissions, and the follow-ups that are made under them.

pub mod grants;
pub mod revisits;
pub mod watches;
