//! From a grid of cells to claims.

pub mod catalogue;
pub mod claims;
pub mod columns;
pub mod doubts;
pub mod fields;
pub mod for_sale;
pub mod header;
pub mod price_book;
pub mod price_headers;
pub mod rows;
pub mod sales;
pub mod stock;
pub mod subjects;
