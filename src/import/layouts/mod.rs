//! Turns a grid of cells into claims.

pub mod catalogue;
pub mod claims;
pub mod columns;
pub mod doubts;
pub mod fields;
pub mod for_sale;
mod guesses;
pub mod header;
pub mod header_search;
pub mod price_book;
pub mod price_headers;
pub mod rows;
pub mod sales;
pub mod selection;
pub mod stock;
pub mod subjects;
pub mod words;
