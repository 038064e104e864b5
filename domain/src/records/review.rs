//! A person's review of a check's verdict.

use serde::{Deserialize, Serialize};

use crate::types::serde_text::string_enum;

string_enum! {
    /// `false_alarm`: it was refused, and was true. `missed`: it was allowed, and was not.
    ReviewVerdict { Right = "right", FalseAlarm = "false_alarm", Missed = "missed" }
}

/// Only a check's latest review counts. A review's note is in the entry's personal part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub check_seq: u64,
    pub verdict: ReviewVerdict,
}
