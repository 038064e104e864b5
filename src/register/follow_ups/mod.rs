//! A shopper's grants, and the watches and revisits that are made under them.

pub mod grants;
pub mod revisits;
pub mod watches;
