//! What an auditor asks: past checks, the report, a backtest, exports, proofs and events. Erasure is here too.

pub mod backtest;
pub mod checks;
pub mod erasure;
pub mod events;
pub mod export;
pub mod proofs;
pub mod report;
pub mod tallies;
mod text_search;
