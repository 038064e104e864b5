//! From a grid of cells to claims.

pub mod catalogue;
pub mod claims;
pub mod columns;
pub mod fields;
pub mod header;
pub mod price_book;
