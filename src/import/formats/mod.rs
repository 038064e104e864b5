//! From the bytes of a file to a grid of cells.

pub mod delimited;
pub mod grid;
pub mod json;
pub mod number_format;
pub mod text;
pub mod workbook;
pub mod xml;
