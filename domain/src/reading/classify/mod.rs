//! Says which words belong to each figure, and what they give it as.

pub mod clause;
pub mod given;
mod in_turn;
