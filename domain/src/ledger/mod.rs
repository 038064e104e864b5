//! The ledger: its entries, the state that they add up to, its Merkle tree, and its replay.

pub mod apply;
pub mod checkpoint;
pub mod entry;
pub mod needs;
pub mod partial;
pub mod replay;
pub mod state;
pub mod table;
pub mod tree;
