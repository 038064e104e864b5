//! What an auditor asks: past checks, the report, exports, proofs and events. Erasure is here too.

pub mod checks;
pub mod erasure;
pub mod events;
pub mod export;
pub mod proofs;
pub mod report;
