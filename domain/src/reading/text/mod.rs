//! Turns the bytes of a message into tokens. Nothing here knows a word of any language.

mod json;
mod latex;
pub mod plain;
pub mod tokens;
pub mod words;
