//! The operations for auditors: past checks and their reviews, the report, backtests, exports, proofs and events.
//! Erasure is here too.

pub mod backtest;
mod buyers;
pub mod check_query;
pub mod check_record;
pub mod checks;
pub mod erasure;
pub mod events;
pub mod export;
pub mod proofs;
pub mod report;
pub mod reviews;
pub mod tallies;
mod text_search;
pub mod viewer;
