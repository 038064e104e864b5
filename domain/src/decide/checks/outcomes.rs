//! Recording what went out after a check.

use crate::answers::event::{EventData, HeldNews};
use crate::decide::{Command, Context, Decided, Decision, record_and_tell, record_with};
use crate::ledger::entry::{Change, EntryType, Personal};
use crate::ledger::needs::Needs;
use crate::records::outcome::{Outcome, Sending};
use crate::types::ids::{CHECK_PREFIX, numbered_id};
use crate::types::rejection::Rejection;

pub struct ReportOutcome {
    pub check_seq: u64,
    pub outcome: Sending,
    /// The sent message is given only if it differs from the checked message.
    pub message: Option<String>,
    /// People are told this if the buyer was left with a holding line.
    pub held: Option<HeldNews>,
}

impl Command for ReportOutcome {
    fn needs(&self, needs: &mut Needs) {
        needs.outcome(&numbered_id(CHECK_PREFIX, self.check_seq));
        needs.claims(self.held.iter().flat_map(|held| &held.keys));
        if self.message.is_some() {
            needs.is_erased(self.check_seq);
        }
    }

    fn is_on_check_path(&self) -> bool {
        true
    }

    fn decide(&self, cx: &Context) -> Decided {
        let (check_seq, sending) = (self.check_seq, self.outcome);
        const MESSAGES_KEPT: usize = 20;
        let check_id = numbered_id(CHECK_PREFIX, check_seq);
        let earlier = cx.state.outcomes.get(&check_id)?;
        // After an erasure, a late report must not bring the buyer's text back.
        let message = match &self.message {
            Some(message) if !*cx.state.is_erased.get(&check_seq)? => Some(message.as_str()),
            _ => None,
        };
        let newly_held = self.held.as_ref().filter(|_| !earlier.is_some_and(|earlier| earlier.held));
        let mut outcome = match earlier {
            Some(earlier) if earlier.outcome == Sending::Sent && sending == Sending::NotSent => {
                return Err(Rejection::conflict(
                    "already_sent",
                    "This check was reported as `sent`, which cannot be taken back.",
                ));
            }
            Some(earlier) if earlier.outcome == sending && message.is_none() && newly_held.is_none() => {
                return Ok(Decision::Nothing);
            }
            Some(earlier) if earlier.outcome == sending => earlier.clone(),
            Some(earlier) => Outcome { outcome: sending, at: cx.now, ..earlier.clone() },
            None => Outcome { check_id, check_seq, outcome: sending, at: cx.now, messages: Vec::new(), held: false },
        };
        outcome.held = sending == Sending::NotSent && (outcome.held || newly_held.is_some());
        outcome.messages.extend(message.map(|_| cx.seq));
        if outcome.messages.len() > MESSAGES_KEPT {
            return Err(Rejection::over_limit("message", MESSAGES_KEPT, "different messages for one check"));
        }
        let personal =
            message.map(|message| Personal { sent_message: Some(message.to_owned()), ..Personal::default() });
        let change = Change { outcome: Some(outcome), earlier_outcome: earlier.cloned(), ..Change::default() };
        match newly_held {
            Some(news) => record_and_tell(EntryType::Outcome, change, Some(EventData::CheckHeld(news.clone()))),
            None => record_with(EntryType::Outcome, change, personal),
        }
    }
}
