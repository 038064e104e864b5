//! `check_action`: a `request` is parsed into a `record`, which gets a `verdict` and is told as an `answer`.

pub mod answer;
mod backing;
pub mod explain;
pub mod outcome;
pub mod quote;
pub mod record;
pub mod request;
pub mod verdict;
