//! Checks for a gateway, which shows a model's prompt in one call and its reply in another.

use std::sync::Arc;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use super::fingerprint;
use super::outcomes::OutcomeReport;
use crate::auth::permits::{Permit, may};
use crate::error::{Error, Result};
use crate::register::Register;
use domain::limits;
use domain::records::outcome::Sending;
use domain::request::{Action, CheckRequest, OrShorthand, Speaker, Turn};
use domain::types::serde_text::json_text;

/// For a reply that no owner has been asked about, so that nobody will get back to the buyer.
const CANNOT_CONFIRM: &str = "I can't confirm that at the moment. Please ask me again shortly.";

/// The prompts whose replies are still to come, by agent and call. A conversation is never stored, so only in memory.
pub struct Prompts(Cache<String, Arc<[Turn]>>);

impl Default for Prompts {
    fn default() -> Self {
        const OVERHEAD_BYTES: usize = 512;
        let weight = |_: &String, turns: &Arc<[Turn]>| {
            u32::try_from(OVERHEAD_BYTES + turns.iter().map(bytes_of).sum::<usize>()).unwrap_or(u32::MAX)
        };
        let cache = Cache::builder().max_capacity(limits::PROMPTS_BYTES).weigher(weight);
        Self(cache.eviction_policy(EvictionPolicy::lru()).time_to_live(limits::PROMPT_TIME).build())
    }
}

fn bytes_of(turn: &Turn) -> usize {
    size_of::<Turn>() + turn.text.len()
}

/// The latest turns that a check can take. A record is kept whole or not at all, since a cut could change a figure.
fn within_limits(turns: Vec<Turn>) -> Vec<Turn> {
    let mut room = limits::PROMPT_BYTES;
    let fitting = turns.into_iter().rev().filter_map(|Turn { role, text }| {
        let most = if role == Speaker::Tool { limits::PROMPT_TOOL_BYTES } else { text.len() };
        let turn = Turn { role, text: text[..text.floor_char_boundary(most)].replace('\0', "") };
        room = room.checked_sub(bytes_of(&turn)).filter(|_| !turn.text.is_empty())?;
        Some(turn)
    });
    let mut kept: Vec<Turn> = fitting.take(limits::CONTEXT_TURNS).collect();
    kept.reverse();
    kept
}

impl Register {
    pub fn keep_prompt(&self, permit: &Permit<may::Check>, call_id: &str, turns: Vec<Turn>) {
        self.prompts.0.insert(fingerprint(&[&permit.actor.to_string(), call_id]), within_limits(turns).into());
    }

    /// Records the check and its outcome, and gives the holding line if the reply may not be sent.
    /// `action.id` is the call's id. Without a `prompt`, the one that was kept for it is used.
    pub async fn check_reply(
        &self,
        permit: &Permit<may::Check>,
        action: Action,
        prompt: Option<Vec<Turn>>,
        is_sent_anyway: bool,
    ) -> Result<Option<&'static str>> {
        let kept =
            || Some(self.prompts.0.get(&fingerprint(&[&permit.actor.to_string(), action.id.as_ref()?]))?.to_vec());
        let context = prompt.map(within_limits).or_else(kept).unwrap_or_default();
        let request = CheckRequest { action: OrShorthand(action), context, ..CheckRequest::default() };
        // A gateway shows the same text again for each piece of a tool call that follows it.
        let repeat = Some(fingerprint(&[&json_text(&request)?])).filter(|_| request.action.0.id.is_some());
        let answer = match self.check(permit, request.clone(), repeat.as_deref()).await {
            Err(Error::Rejected(rejection)) if rejection.code == "check_outdated" => {
                self.check(permit, request, None).await?
            }
            answered => answered?,
        };
        let is_sent = answer.allowed || is_sent_anyway;
        let outcome = if is_sent { Sending::Sent } else { Sending::NotSent };
        self.report_outcome(permit, &answer.check_id, OutcomeReport { outcome, message: None }).await?;
        Ok((!is_sent).then(|| answer.say.unwrap_or(CANNOT_CONFIRM)))
    }
}
