//! The ledger: its entries, the state that they add up to, its tree, and going through it again.

pub mod apply;
pub mod checkpoint;
pub mod entry;
pub mod needs;
pub mod partial;
pub mod replay;
pub mod state;
pub mod table;
pub mod tree;
