//! An outcome says what the agent sent after a check.

use serde::{Deserialize, Serialize};

use crate::types::serde_text::{is_default, string_enum};
use crate::types::time::Time;

string_enum! {
    Sending { Sent = "sent", NotSent = "not_sent" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub check_id: String,
    pub check_seq: u64,
    pub outcome: Sending,
    pub at: Time,
    /// The personal parts of these entries, oldest first, each hold a message that differs from the checked one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<u64>,
    /// The buyer was given a holding line, and the agent has given up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub held: bool,
}

impl Outcome {
    pub fn is_altered(&self) -> bool {
        !self.messages.is_empty()
    }
}
