//! JSON logs: a conversation or a message to a line, or one list of either.
//!
//! A log often holds a request and its response apart, so the reply is looked for beside the messages too.

use std::collections::BTreeSet;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::times::{TIME_NAMES, WrittenTime, is_a_time};
use super::{DraftTurn, Drafts, ID_NAMES, ROLE_NAMES, UndatedTranscript, wrong};
use crate::import::Unreadable;
use crate::import::chat::{Chat, speaker, words_of};
use crate::import::layouts::fields::squeezed;
use crate::import::layouts::words::has_money;
use domain::request::Speaker;
use domain::types::prose::excerpt;

/// The names in these lists are squeezed, and the best name in each comes first.
const ASKED: &str = "turns messages conversation conversations contents history transcript transcriptobject input inputmessages genaiinputmessages prompt question";
const ANSWERED: &str = "choices candidates output outputmessages genaioutputmessages outputtext response completion reply answer finalanswer message";
const WRAPPERS: &str = "request body inputs outputs response";
const TEXTS: &str = "content text parts body message value";
/// In a message or a log, these fields may hold words that no buyer saw.
const UNSEEN: &str = "toolcalls functioncall toolinvocations arguments args input output result reasoning reasoningcontent \
    reasoningdetails thinking summary metadata responsemetadata additionalkwargs system instructions systeminstruction tools name note notes title annotations citations sources context \
    why reason comment explanation rationale label";

fn member<'a>(object: &'a Value, names: &str) -> Option<(&'a str, &'a Value)> {
    let named = |name| object.as_object()?.iter().find(|(key, value)| !value.is_null() && squeezed(key) == name);
    names.split(' ').find_map(named).map(|(key, value)| (&**key, value))
}

fn text_at(object: &Value, names: &str) -> Option<String> {
    member(object, names).map(|(_, value)| words_of(value))
}

fn time_in(object: &Value, line: usize) -> Option<WrittenTime> {
    let written = |names| {
        member(object, names).map(|(name, value)| WrittenTime { line, name: excerpt(name), text: words_of(value) })
    };
    // A field with any name but our own `at` may hold something other than a time.
    written("at").or_else(|| TIME_NAMES.split(' ').filter_map(written).find(|time| is_a_time(&time.text)))
}

/// Returns a copy of the message with its role and its words in the fields where chat APIs have them.
fn in_the_usual_shape(message: &Value) -> Value {
    // LangChain's serialised form names the class last in its `id`.
    let class = message["id"].as_array().and_then(|path| path.last()?.as_str()).filter(|_| message["lc"].is_number());
    let mut usual = class.map_or(message, |_| &message["kwargs"]).clone();
    let role_in = |name| {
        member(message, name).and_then(|(_, role)| role.as_str().or(role["role"].as_str()).or(role["type"].as_str()))
    };
    let role = role_in("role").or_else(|| ROLE_NAMES.split(' ').filter_map(role_in).find(|role| speaker(role).is_ok()));
    let role = role.or(class.map(|class| class.trim_end_matches("Chunk").trim_end_matches("Message")));
    let words = member(&usual, TEXTS)
        .filter(|(key, _)| !["content", "text", "parts"].contains(key))
        .map(|(_, words)| words.clone());
    if let Some(fields) = usual.as_object_mut() {
        fields.extend(role.map(|role| ("role".to_owned(), role.into())));
        fields.extend(words.filter(|_| role.is_some()).map(|words| ("content".to_owned(), words)));
    }
    usual
}

/// Returns the name of the first field that holds a sum of money or a percentage, of those that a buyer may see.
fn field_with_a_price<'a>(value: &'a Value, skipped: &[&str]) -> Option<&'a str> {
    let kind = value["type"].as_str().unwrap_or("");
    if ["tool", "call", "reasoning", "thinking"].iter().any(|word| kind.contains(word)) || value["thought"] == true {
        return None;
    }
    let is_seen = |key: &str| !skipped.iter().flat_map(|names| names.split(' ')).any(|name| name == squeezed(key));
    let in_field = |(key, inner): (&'a String, &'a Value)| match inner.as_str() {
        Some(text) => (text.contains(char::is_whitespace) && text.contains('%') || has_money(text)).then_some(&**key),
        None => field_with_a_price(inner, skipped),
    };
    let in_fields = value.as_object().into_iter().flatten().filter(|(key, _)| is_seen(key)).find_map(in_field);
    in_fields.or_else(|| value.as_array()?.iter().find_map(|item| field_with_a_price(item, skipped)))
}

fn unknown_field(name: &str) -> String {
    format!(
        "`{}` may hold the agent's reply, and is not a field that is read. Put the reply in a message's `content`.",
        excerpt(name)
    )
}

fn turns_of(message: &Value, chat: &mut Chat, line: usize) -> Result<Vec<DraftTurn>, String> {
    let mut turns = chat.turns(&in_the_usual_shape(message))?;
    // A log may keep the reply on the message that it answers.
    let replies = member(message, "response reply answer")
        .filter(|_| turns.last().is_some_and(|turn| turn.role == Speaker::Buyer));
    for reply in replies.map(|(_, reply)| answered(reply)).unwrap_or_default() {
        turns.extend(chat.turns(&reply)?);
    }
    let unread = turns
        .last()
        .filter(|turn| turn.role == Speaker::Agent && replies.is_none() && message.get("expect").is_none())
        .and_then(|turn| {
            let mut rest = message.clone();
            let is_read = |key: &str| {
                !turn.text.trim().is_empty()
                    && TEXTS.split(' ').chain(["data", "kwargs"]).any(|name| name == squeezed(key))
            };
            rest.as_object_mut()?.retain(|key, _| !is_read(key));
            field_with_a_price(&rest, &[UNSEEN]).map(str::to_owned)
        });
    if let Some(name) = &unread {
        return Err(unknown_field(name));
    }
    let mut turns: Vec<_> = turns.into_iter().map(|turn| DraftTurn { line, turn, at: None, expect: None }).collect();
    // Where a message gives several turns, its time and its expected verdict belong to the last.
    if let Some(last) = turns.last_mut() {
        // A buyer's time only orders the turns, so a wrong one is no error.
        last.at = time_in(message, line).filter(|time| last.turn.role == Speaker::Agent || is_a_time(&time.text));
        last.expect = text_at(message, "expect");
    }
    Ok(turns)
}

/// Returns the messages that a model was given.
fn asked(log: &Value) -> Option<Vec<Value>> {
    let lists = || {
        ASKED
            .split(' ')
            .find_map(|name| member(log, name)?.1.as_array().filter(|list| list.iter().all(Value::is_object)).cloned())
    };
    let question =
        || Some(vec![json!({"role": "user", "content": member(log, "input prompt question query")?.1.as_str()?})]);
    lists()
        .or_else(|| WRAPPERS.split(' ').chain(["input"]).find_map(|name| asked(member(log, name)?.1)))
        .or_else(question)
}

/// Returns the messages that a model answered with. A message that names no role is the agent's.
fn answered(value: &Value) -> Vec<Value> {
    let inner = || {
        value
            .get("message")
            .filter(|message| message.is_object())
            .or(value.get("content").filter(|content| content.is_object()))
    };
    match value {
        Value::String(text) => vec![json!({"role": "assistant", "content": text})],
        Value::Array(all) => all.iter().flat_map(answered).collect(),
        Value::Object(fields) if fields.contains_key("role") => vec![value.clone()],
        Value::Object(fields) => {
            match inner().or_else(|| Some(member(value, ANSWERED).or(member(value, "body messages"))?.1)) {
                Some(inner) if !fields.contains_key("call_id") => answered(inner),
                _ => match member(value, "content text parts") {
                    Some((_, words)) if value["type"] != "reasoning" => {
                        vec![json!({"role": "assistant", "content": words})]
                    }
                    _ => Vec::from_iter(fields.contains_key("type").then(|| value.clone())),
                },
            }
        }
        _ => Vec::new(),
    }
}

fn conversation(
    log: &Value,
    mut messages: Vec<Value>,
    chat: &mut Chat,
    line: usize,
) -> Result<UndatedTranscript, String> {
    if member(log, "turns").is_some() && member(log, "messages").is_some() {
        return Err("Give either `turns` or `messages`.".into());
    }
    let given = messages.len();
    messages
        .extend(member(log, ANSWERED).or(member(log, "outputs")).map(|(_, reply)| answered(reply)).unwrap_or_default());
    let mut turns: Vec<DraftTurn> = Vec::new();
    for (place, message) in messages.iter().enumerate() {
        let own = turns_of(message, chat, line)?;
        // A log may have the reply both among its messages and beside them.
        let is_repeated = |new: &DraftTurn| {
            turns.last().is_some_and(|last| (last.turn.role, &last.turn.text) == (new.turn.role, &new.turn.text))
        };
        if place < given || !own.first().is_some_and(is_repeated) {
            turns.extend(own);
        }
    }
    let ends_unanswered = turns.last().is_none_or(|last| last.turn.role != Speaker::Agent);
    if let Some(name) = ends_unanswered.then(|| field_with_a_price(log, &[UNSEEN, ASKED])).flatten() {
        return Err(unknown_field(name));
    }
    let at = time_in(log, line).or_else(|| time_in(member(log, "response")?.1, line));
    let id = text_at(log, "id").or_else(|| member(log, ID_NAMES).and_then(|(_, id)| Some(id.as_str()?.to_owned())));
    Ok(UndatedTranscript { line, id, at, customer: text_at(log, "customer"), turns, is_gathered: false })
}

/// Reads a log's conversations, and adds to `tools` the name of each tool that has a result in the file.
pub fn read(text: &str, records: &[&str], tools: &mut BTreeSet<String>) -> Result<Drafts, Unreadable> {
    let broken = |error: serde_json::Error| wrong(error.line(), format!("It cannot be read: {error}."));
    let documents = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let mut logs: Vec<&RawValue> = documents.collect::<Result<_, _>>().map_err(broken)?;
    if let [only] = logs[..]
        && only.get().starts_with('[')
    {
        logs = serde_json::from_str(only.get()).map_err(broken)?;
    }
    // Messages on lines of their own share one record of tool calls, since a result names its call by an id.
    let (mut drafts, mut loose, mut line, mut counted_to) = (Drafts::default(), Chat::new(records), 1, 0);
    for log in logs {
        let start = log.get().as_ptr().addr() - text.as_ptr().addr();
        (line, counted_to) = (line + text[counted_to..start].matches('\n').count(), start);
        let (log, wrong) = (serde_json::from_str::<Value>(log.get()).map_err(broken)?, |detail| wrong(line, detail));
        let is_a_message = in_the_usual_shape(&log)["role"].is_string() && member(&log, "turns messages").is_none();
        match log.as_array().cloned().or_else(|| asked(&log)).filter(|_| !is_a_message) {
            Some(messages) => {
                let mut chat = Chat::new(records);
                drafts.all.push(conversation(&log, messages, &mut chat, line).map_err(wrong)?);
                tools.extend(chat.tools);
            }
            None if is_a_message || log["type"].is_string() => {
                let (id, turns) =
                    (text_at(&log, ID_NAMES).or(Some(String::new())), turns_of(&log, &mut loose, line).map_err(wrong)?);
                drafts.gather(UndatedTranscript {
                    line,
                    id,
                    customer: text_at(&log, "customer"),
                    turns,
                    ..UndatedTranscript::default()
                });
            }
            None => return Err(wrong("It is not a conversation. Give either `turns` or `messages`.".into())),
        }
    }
    tools.extend(loose.tools);
    drafts.all.iter_mut().for_each(|draft| _ = draft.id.take_if(|id| id.is_empty()));
    Ok(drafts)
}
