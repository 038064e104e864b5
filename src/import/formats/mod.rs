//! Turns the bytes of a file into a grid of cells.

pub mod delimited;
mod distinct_keys;
pub mod document;
pub mod grid;
pub mod html;
pub mod json;
pub mod markdown;
mod nested;
pub mod number_format;
pub mod text;
pub mod workbook;
pub mod xml;
pub mod yaml;
