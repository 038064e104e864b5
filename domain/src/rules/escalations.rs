//! The escalations that a verdict opens or adds to.

use super::Rules;
use crate::records::check::Check;
use crate::records::escalation::{Escalation, EscalationStatus};
use crate::records::verdict::Next;
use crate::types::ids::numbered_id;
use crate::types::names::ClaimKey;
use crate::types::time::Time;

impl Rules {
    /// Each key has one open escalation, however many checks meet it. `seq` is the place of the check's entry.
    pub fn escalations<'a, E>(
        &self,
        check: &Check,
        seq: u64,
        now: Time,
        open_on: impl Fn(&ClaimKey) -> Result<Option<&'a Escalation>, E>,
    ) -> Result<Vec<Escalation>, E> {
        let purpose = check.asked.purpose();
        let refusals = check.verdict.refusals.iter().filter(|refusal| refusal.code.next() == Next::Escalate);
        let escalation = |(index, key): (usize, &ClaimKey)| {
            Ok(match open_on(key)? {
                Some(open) => {
                    Escalation { checks: open.checks + 1, purpose: open.purpose.max(purpose), ..open.clone() }
                }
                None => Escalation {
                    id: format!("{}_{index}", numbered_id("esc", seq)),
                    key: key.clone(),
                    status: EscalationStatus::Open,
                    purpose,
                    checks: 1,
                    opened_at: now,
                    ended_at: None,
                    note: None,
                    widened: false,
                },
            })
        };
        refusals.filter_map(|refusal| refusal.key.as_ref()).enumerate().map(escalation).collect()
    }
}
