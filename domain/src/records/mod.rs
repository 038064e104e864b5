//! The records that ledger entries hold. A released field must stay readable for ever, and no record is an API answer.

pub mod check;
pub mod escalation;
pub mod formula;
pub mod grant;
pub mod outcome;
pub mod people;
pub mod quote;
pub mod reading;
pub mod review;
pub mod revisit;
pub mod snapshot;
pub mod source;
pub mod ties;
pub mod verdict;
pub mod watch;
pub mod webhook;
pub mod working;
