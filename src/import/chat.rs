//! Turns chat messages into the turns of a conversation.
//! The messages may be in the form of OpenAI's, Anthropic's or Gemini's API, of LangChain, or of Vercel's AI SDK.

use std::collections::HashMap;

use serde_json::Value;

use domain::reading::tool_calls::may_echo;
use domain::request::{Speaker, Turn};
use domain::types::prose::excerpt;

pub struct ToolCall {
    pub name: String,
    /// The arguments are JSON, unless the tool takes free text.
    pub arguments: String,
}

/// Returns the first of the named fields that is present and not null.
fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| object.get(name).filter(|value| !value.is_null()))
}

impl ToolCall {
    pub fn of(call: &Value) -> Option<Self> {
        let call = field(call, &["function", "custom"]).unwrap_or(call);
        let as_text = |given: &Value| given.as_str().map_or_else(|| given.to_string(), str::to_owned);
        let arguments = field(call, &["arguments", "input", "args"]).map(as_text).unwrap_or_default();
        Some(Self { name: field(call, &["name", "toolName"])?.as_str()?.to_owned(), arguments })
    }
}

/// Reads one conversation's messages in order, since a result names its tool only by the id of the call.
pub struct Chat<'a> {
    /// The results of these tools count as the buyer's records.
    records: &'a [&'a str],
    /// The calls seen so far are kept under their ids, or under the tool's name if they have no id.
    calls: HashMap<String, Vec<ToolCall>>,
    /// A tool's name is added here for each of its results that is read.
    pub tools: Vec<String>,
}

impl<'a> Chat<'a> {
    pub fn new(records: &'a [&'a str]) -> Self {
        Self { records, calls: HashMap::new(), tools: Vec::new() }
    }

    /// Returns a message's turns. The tool results that it carries come before its own words.
    pub fn turns(&mut self, message: &Value) -> Result<Vec<Turn>, String> {
        // LangChain gives the role as the type, and may put the rest under `data`.
        let as_a_type = message["type"].as_str().filter(|kind| speaker(kind).is_ok());
        let Some(role) = message["role"].as_str().or(as_a_type) else {
            // An item of OpenAI's Responses API, such as a call or its output, has a type in place of a role.
            message["type"].as_str().filter(|_| message["lc"].is_null()).ok_or("A message needs a `role`.")?;
            return Ok(self.call_or_result(message).into_iter().collect());
        };
        let message =
            field(message, &["data"]).filter(|data| as_a_type.is_some() && data.is_object()).unwrap_or(message);
        // Vercel's AI SDK 4 may leave `content` empty beside its `parts`.
        let given = || ["content", "text", "parts", "refusal"].into_iter().filter_map(|name| field(message, &[name]));
        let content = given().find(|content| **content != "").or(given().next());
        let parts = given().filter_map(Value::as_array).flatten();
        let mut turns: Vec<Turn> = parts.filter_map(|part| self.call_or_result(part)).collect();
        if matches!(&*role.to_lowercase(), "tool" | "function") {
            return Ok(if turns.is_empty() { vec![self.result(message, content)] } else { turns });
        }
        let role = speaker(role)?;
        let calls = message["tool_calls"].as_array().into_iter().flatten().chain(field(message, &["function_call"]));
        calls.for_each(|call| self.note(call));
        // A model's parts may each be a piece of one sentence.
        let text = content.map(|content| text_of(content, if role == Speaker::Agent { "" } else { "\n" }));
        let text = text.unwrap_or_default();
        turns.extend((turns.is_empty() || !text.is_empty()).then_some(Turn { role, text }));
        Ok(turns)
    }

    fn call_or_result(&mut self, part: &Value) -> Option<Turn> {
        let kind = part["type"].as_str().unwrap_or("");
        if let Some(result) = field(part, &["functionResponse", "function_response"]) {
            return Some(self.result(result, field(result, &["response"])));
        }
        if kind.ends_with("tool_result") || kind.ends_with("call_output") {
            return Some(self.result(part, field(part, &["content", "output"])));
        }
        if kind == "tool-result" {
            return Some(self.result(part, field(&part["output"], &["value"]).or(field(part, &["result"]))));
        }
        // OpenTelemetry gives this type to a tool's result.
        if kind == "tool_call_response" {
            return Some(self.result(part, field(part, &["response", "result"])));
        }
        // Vercel's messages for a UI hold a call and its result in one part, whose type may be the tool's name.
        if let Some(tool) =
            kind.strip_prefix("tool-").filter(|tool| *tool != "call").or((kind == "dynamic-tool").then_some(""))
        {
            let mut call = field(part, &["toolInvocation"]).unwrap_or(part).clone();
            call.as_object_mut()?.entry("toolName").or_insert(tool.into());
            self.note(&call);
            return field(&call, &["output", "result"]).map(|output| self.result(&call, Some(output)));
        }
        let is_a_call = kind == "tool-call" || kind.ends_with("tool_use") || kind.ends_with("_call");
        let call = field(part, &["functionCall", "function_call"]).or(is_a_call.then_some(part))?;
        self.note(call);
        // A tool that the provider ran has its result in its call.
        field(call, &["output"]).map(|output| self.result(call, Some(output)))
    }

    fn note(&mut self, call: &Value) {
        let Some(noted) = ToolCall::of(call) else { return };
        match field(call, &["call_id", "toolCallId", "id"]) {
            Some(id) => _ = self.calls.insert(words_of(id), vec![noted]),
            None => self.calls.entry(noted.name.clone()).or_default().push(noted),
        }
    }

    fn result(&mut self, result: &Value, content: Option<&Value>) -> Turn {
        const LATEST_CALLS: usize = 16;
        let text = content.map(words_of).unwrap_or_default();
        let id = field(result, &["tool_call_id", "tool_use_id", "call_id", "toolCallId", "id", "name"]).map(words_of);
        let calls = id.and_then(|id| self.calls.get(&id)).map_or(&[][..], Vec::as_slice);
        let tool = calls
            .first()
            .map(|call| call.name.as_str())
            .or(field(result, &["name", "toolName"]).and_then(Value::as_str));
        let is_an_error = result["is_error"] == true
            || result["status"] == "error"
            || result["output"]["type"].as_str().is_some_and(|kind| kind.starts_with("error"));
        let is_record = tool.is_some_and(|tool| self.records.contains(&tool))
            && !is_an_error
            && !calls.iter().rev().take(LATEST_CALLS).any(|call| may_echo(&call.name, &call.arguments, &text));
        self.tools.extend(tool.map(str::to_owned));
        Turn { role: if is_record { Speaker::Record } else { Speaker::Tool }, text }
    }
}

pub(super) fn speaker(role: &str) -> Result<Speaker, String> {
    match role.trim().to_lowercase().as_str() {
        "user" | "human" | "customer" | "client" | "visitor" | "guest" | "shopper" | "contact" | "lead"
        | "end-user" | "end_user" | "inbound" | "incoming" | "in" => Ok(Speaker::Buyer),
        "assistant" | "bot" | "ai" | "model" | "chatbot" | "gpt" | "operator" | "outbound" | "outgoing" | "out"
        | "admin" | "teammate" | "staff" | "support" => Ok(Speaker::Agent),
        "system" | "developer" => Ok(Speaker::Tool),
        ours => ours.parse().map_err(|_| {
            format!("`{}` is not a role. Write buyer, agent, record or tool, or one of OpenAI's.", excerpt(role))
        }),
    }
}

pub(super) fn words_of(value: &Value) -> String {
    text_of(value, "\n")
}

/// Returns the words of a message's part that a buyer sees. A model's reasoning is not among them.
fn said_in(part: &Value) -> Option<&str> {
    let kind = part["type"].as_str().unwrap_or("");
    let is_unseen = part["thought"] == true || kind.starts_with("reasoning") || kind == "thinking";
    // OpenTelemetry has the words in `content`, and OpenAI's Assistants API has them in `text.value`.
    let words =
        field(part, &["text", "refusal"]).or(field(part, &["content"]).filter(|_| kind == "text")).unwrap_or(part);
    words.as_str().or(words["value"].as_str()).filter(|_| !is_unseen)
}

/// A message's `content` is text, or a list of parts of which some are text. Anything else is read as JSON.
fn text_of(value: &Value, between_parts: &str) -> String {
    const GEMINI_PARTS: &[&str] = &[
        "text",
        "functionCall",
        "function_call",
        "functionResponse",
        "function_response",
        "inlineData",
        "inline_data",
        "fileData",
        "file_data",
    ];
    let is_a_part = |part: &Value| part["type"].is_string() || field(part, GEMINI_PARTS).is_some();
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) if parts.iter().all(is_a_part) => {
            parts.iter().filter_map(said_in).collect::<Vec<_>>().join(between_parts)
        }
        other => other.to_string(),
    }
}
