//! From the bytes of a file or page to a grid of cells, or to one offer.

pub mod delimited;
pub mod grid;
pub mod json;
pub mod offer;
pub mod text;
pub mod workbook;
pub mod xml;
