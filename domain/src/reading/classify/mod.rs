//! Says which words belong to each figure, and what those words give the figure as, such as a price or a total.

pub mod clause;
pub mod given;
pub mod in_turn;
