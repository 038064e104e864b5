//! Works each figure out from its formula, and compares. Nothing here searches for a way to reach an amount.
//!
//! | File | Does |
//! |---|---|
//! | `per`, `when` | Read what a price is for, and which of a claim's values is meant |
//! | `line`, `order`, `evaluate` | The one evaluator |
//! | `citations`, `steps` | Turn citations into an order, its quote and the steps that a message may show |
//! | `figures`, `assertions`, `items` | Judge each figure, term and promise |

mod assertions;
pub mod citations;
pub mod evaluate;
mod figures;
pub(super) mod items;
pub mod line;
pub mod order;
pub mod per;
mod steps;
mod when;
