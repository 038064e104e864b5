//! Messages in OpenAI's chat form, as the turns of a conversation.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use domain::request::{Speaker, Turn};
use domain::types::prose::excerpt;

#[derive(Deserialize)]
pub struct ChatMessage {
    role: String,
    content: Option<Value>,
    text: Option<Value>,
    parts: Option<Value>,
    name: Option<String>,
    tool_call_id: Option<String>,
    tool_calls: Option<Vec<Value>>,
}

/// Reads one conversation's messages in order, since a result names its tool only by the id of the call.
pub struct Chat<'a> {
    /// The tools whose results are the buyer's records.
    records: &'a [&'a str],
    called: HashMap<String, String>,
    /// Of the tools whose results were met.
    pub tools: Vec<String>,
}

impl<'a> Chat<'a> {
    pub fn new(records: &'a [&'a str]) -> Self {
        Self { records, called: HashMap::new(), tools: Vec::new() }
    }

    pub fn turn(&mut self, message: ChatMessage) -> Result<Turn, String> {
        for call in message.tool_calls.iter().flatten() {
            self.called.insert(words_of(&call["id"]), words_of(&call["function"]["name"]));
        }
        let role = match message.role.as_str() {
            "tool" | "function" => {
                let tool = message.tool_call_id.and_then(|id| self.called.get(&id).cloned()).or(message.name);
                let is_record = tool.as_ref().is_some_and(|tool| self.records.contains(&tool.as_str()));
                self.tools.extend(tool);
                if is_record { Speaker::Record } else { Speaker::Tool }
            }
            other => speaker(other)?,
        };
        let text = message.content.or(message.text).or(message.parts).as_ref().map(words_of).unwrap_or_default();
        Ok(Turn { role, text })
    }
}

pub(super) fn speaker(role: &str) -> Result<Speaker, String> {
    match role.to_lowercase().as_str() {
        "user" | "customer" | "client" | "visitor" => Ok(Speaker::Buyer),
        "assistant" | "bot" | "ai" | "model" => Ok(Speaker::Agent),
        "system" | "developer" => Ok(Speaker::Tool),
        ours => ours.parse().map_err(|_| {
            format!("`{}` is not a role. Write buyer, agent, record or tool, or one of OpenAI's.", excerpt(role))
        }),
    }
}

/// A message's `content` is text, or a list of parts of which some are text.
pub(super) fn words_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) if parts.iter().all(|part| part["type"].is_string() || part["text"].is_string()) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        other => other.to_string(),
    }
}
