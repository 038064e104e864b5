//! Checks the replies that pass through a gateway, which shows a model's prompt in one call and its reply in another.

use std::sync::Arc;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use serde_json::Value;

use super::fingerprint;
use super::outcomes::OutcomeReport;
use crate::auth::permits::{Permit, may};
use crate::error::{Error, Result};
use crate::import::chat::{Chat, ToolCall};
use crate::register::Register;
use domain::answers::check::Answer;
use domain::limits;
use domain::records::outcome::Sending;
use domain::request::{Action, CheckRequest, OrShorthand, Speaker, Turn};
use domain::types::actor::Actor;
use domain::types::serde_text::json_text;

/// This holding line promises no answer. It is for a reply that no owner has been asked about.
const CANNOT_CONFIRM: &str = "I can't confirm that at the moment. Please ask me again shortly.";

/// The conversation that a model's reply answers.
#[derive(Clone)]
pub struct Prompt {
    turns: Arc<[Turn]>,
    is_partial: bool,
}

pub struct GatewayReply {
    /// These are the parts of one text, or several texts to choose from. A gateway does not say which.
    pub texts: Vec<String>,
    pub calls: Vec<ToolCall>,
}

/// The prompts whose replies are still to come, by agent and call.
/// They are kept only in memory, because a conversation is never stored.
/// Each agent has room of its own, so that its prompts never push out another's.
pub struct Prompts(Cache<Actor, Cache<String, Prompt>>);

impl Default for Prompts {
    fn default() -> Self {
        Self(Cache::builder().time_to_idle(limits::PROMPT_TIME).build())
    }
}

impl Prompts {
    fn of(&self, agent: &Actor) -> Cache<String, Prompt> {
        const OVERHEAD_BYTES: usize = 512;
        let weight = |_: &String, prompt: &Prompt| {
            u32::try_from(OVERHEAD_BYTES + prompt.turns.iter().map(bytes_of).sum::<usize>()).unwrap_or(u32::MAX)
        };
        self.0.get_with_by_ref(agent, || {
            let cache = Cache::builder().max_capacity(limits::PROMPTS_BYTES).weigher(weight);
            cache.eviction_policy(EvictionPolicy::lru()).time_to_live(limits::PROMPT_TIME).build()
        })
    }
}

fn bytes_of(turn: &Turn) -> usize {
    size_of::<Turn>() + turn.text.len()
}

impl Prompt {
    pub fn of_messages(messages: &[Value], records: &[String]) -> Self {
        let records: Vec<&str> = records.iter().map(String::as_str).collect();
        let mut chat = Chat::new(&records);
        Self::of(messages.iter().filter_map(|message| chat.turns(message).ok()).flatten().collect())
    }

    /// Takes texts that have no roles. Only the last of them can be assumed to be the buyer's.
    pub fn of_texts(texts: &[String]) -> Self {
        let role = |place: usize| if place + 1 == texts.len() { Speaker::Buyer } else { Speaker::Tool };
        let turns = texts.iter().enumerate().map(|(place, text)| Turn { role: role(place), text: text.clone() });
        Self { is_partial: true, ..Self::of(turns.collect()) }
    }

    /// Keeps the latest turns that fit into a check.
    /// No turn is left out between them, since an older one would then set the wrong topic.
    fn of(mut turns: Vec<Turn>) -> Self {
        turns.retain(|turn| !turn.text.is_empty());
        let (count, mut room) = (turns.len(), limits::PROMPT_BYTES);
        let fitting = turns.into_iter().rev().map_while(|Turn { role, text }| {
            // A cut could change a figure, so a record that is cut backs nothing.
            let role = if role == Speaker::Record && text.len() > room / 2 { Speaker::Tool } else { role };
            let most = if role == Speaker::Tool { limits::PROMPT_TOOL_BYTES } else { text.len() };
            let turn = Turn { role, text: text[..text.floor_char_boundary(most)].replace('\0', "") };
            room = room.checked_sub(bytes_of(&turn))?;
            Some(turn)
        });
        let mut kept: Vec<Turn> = fitting.take(limits::CONTEXT_TURNS).collect();
        kept.reverse();
        let has_a_buyer = kept.iter().any(|turn| turn.role == Speaker::Buyer);
        Self { is_partial: kept.len() < count || !has_a_buyer, turns: kept.into() }
    }

    /// Stands in for a prompt that this process does not have.
    /// That happens after a restart, on another replica, or once the agent's later prompts have pushed it out.
    fn lost() -> Self {
        Self { turns: Arc::new([]), is_partial: true }
    }
}

/// Joins the parts into texts that could each stand alone.
/// A part is joined to the one before, unless one sentence ends there and another begins.
fn whole_texts(parts: &[String]) -> Vec<String> {
    let mut texts: Vec<String> = Vec::new();
    for part in parts.iter().filter(|part| !part.is_empty()).map(|part| part.replace('\0', "")) {
        let begins = !part.starts_with(|c: char| c.is_whitespace() || c.is_lowercase() || c.is_numeric());
        match texts.last_mut().filter(|last| !(begins && last.ends_with(['.', '!', '?', '。', '！', '？']))) {
            Some(last) => last.push_str(&part),
            None => texts.push(part),
        }
    }
    texts.retain(|text| !text.trim().is_empty());
    texts
}

impl Register {
    pub fn keep_prompt(&self, permit: &Permit<may::Check>, call_id: &str, prompt: Prompt) {
        self.prompts.of(&permit.actor).insert(fingerprint(&[call_id]), prompt);
    }

    /// Records the checks and their outcomes, and gives the holding line if any of the reply may not be sent.
    /// `action.id` is the call's id. Without a `prompt`, the one that was kept for it is used.
    pub async fn check_reply(
        &self,
        permit: &Permit<may::Check>,
        action: Action,
        reply: GatewayReply,
        prompt: Option<Prompt>,
        is_sent_anyway: bool,
    ) -> Result<Option<&'static str>> {
        let kept = || self.prompts.of(&permit.actor).get(&fingerprint(&[action.id.as_ref()?]));
        let prompt = prompt.or_else(kept).unwrap_or_else(Prompt::lost);
        let mut texts = whole_texts(&reply.texts);
        // A buyer may get any one text alone or all of them in a row, so each of these is checked.
        texts.extend((texts.len() > 1).then(|| texts.join("\n\n")));
        let texts = texts.into_iter().map(|text| Action { message: Some(text), ..action.clone() });
        let calls = reply.calls.into_iter().filter(|call| !matches!(call.arguments.trim(), "" | "{}")).map(|call| {
            let (tool, arguments) = (call.name.replace('\0', ""), call.arguments.replace('\0', ""));
            Action { description: format!("Call {tool}"), tool: Some(tool), message: Some(arguments), ..action.clone() }
        });
        let mut answers = Vec::new();
        for action in texts.chain(calls) {
            answers.push(self.check_once(permit, action, &prompt).await?);
        }
        let refused = answers.iter().filter(|answer| !answer.allowed && !is_sent_anyway);
        let held = refused.min_by_key(|answer| answer.say.is_none());
        for answer in &answers {
            let outcome = if held.is_some() { Sending::NotSent } else { Sending::Sent };
            let is_held = held.is_some_and(|held| held.check_id == answer.check_id);
            match self
                .report_outcome(permit, &answer.check_id, OutcomeReport { outcome, message: None, held: is_held })
                .await
            {
                // The gateway has shown this part before, and sent it then.
                Err(Error::Rejected(rejection)) if rejection.code == "already_sent" => {}
                reported => drop(reported?),
            }
        }
        Ok(held.map(|answer| answer.say.unwrap_or(CANNOT_CONFIRM)))
    }

    /// Treats a repeated request as a retry, because a gateway may show the same text several times in one call.
    async fn check_once(&self, permit: &Permit<may::Check>, action: Action, prompt: &Prompt) -> Result<Answer> {
        let (context, partial_context) = (prompt.turns.to_vec(), prompt.is_partial);
        let request = CheckRequest { action: OrShorthand(action), context, partial_context, ..CheckRequest::default() };
        let repeat = Some(fingerprint(&[&json_text(&request)?])).filter(|_| request.action.0.id.is_some());
        match self.check(permit, request.clone(), repeat.as_deref()).await {
            Err(Error::Rejected(rejection)) if rejection.code == "check_outdated" => {
                self.check(permit, request, None).await
            }
            answered => answered,
        }
    }
}
