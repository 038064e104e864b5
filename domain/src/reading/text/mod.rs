//! From the bytes of a message to its tokens. Nothing here knows a word of any language.

mod json;
mod latex;
pub mod plain;
pub mod tokens;
pub mod words;
