use serde_json::json;

use super::*;

/// Reads the file, and returns a line for each turn, or else the error.
fn turns(file: &str) -> String {
    let show = |at: Option<Time>| at.map_or(String::new(), |at| format!(" @{}", at.utc().format("%m-%d %H:%M")));
    let lines = |each: Transcript| {
        let line = move |logged: LoggedTurn| {
            format!("{}: {}{}", logged.turn.role, logged.turn.text, show(logged.at.or(each.at)))
        };
        each.turns.into_iter().filter(|logged| !logged.turn.text.is_empty()).map(line)
    };
    match read(file.as_bytes(), TranscriptHints { records: &["get_bill"], ..TranscriptHints::default() }) {
        Ok(found) => found.conversations.into_iter().flat_map(lines).collect::<Vec<_>>().join("\n"),
        Err(unreadable) => format!("error: {unreadable}"),
    }
}

const ASKED: &str = "What is a day pass?";
const SAID: &str = "It is £12.";

#[test]
fn a_reply_is_found_wherever_a_log_keeps_it() {
    let (user, agent) = (json!({"role": "user", "content": ASKED}), json!({"role": "assistant", "content": SAID}));
    let text =
        |kind: &str, field: &str| json!([{"type": "reasoning", "text": "It was £10."}, {"type": kind, field: SAID}]);
    for log in [
        json!({"messages": [user], "choices": [{"index": 0, "message": agent}]}),
        json!({"request": {"body": {"messages": [user]}}, "response": {"status_code": 200, "body": {"choices": [{"message": agent}]}}}),
        json!({"messages": [user, agent], "response": SAID}),
        json!({"messages": [user], "response": {"type": "message", "role": "assistant", "content": text("text", "text")}}),
        json!({"input": ASKED, "output": [{"type": "reasoning", "summary": []}, {"type": "message", "role": "assistant", "content": text("output_text", "text")}]}),
        json!({"contents": [{"role": "user", "parts": [{"text": ASKED}]}], "candidates": [{"content": {"role": "model", "parts": [{"text": SAID}]}}]}),
        json!({"Messages": [{"Role": "USER", "Content": ASKED}, {"Role": "Assistant", "body": SAID}]}),
        json!({"messages": [user, {"role": "assistant", "content": "", "parts": text("text", "content")}]}),
        json!({"conversations": [{"from": "human", "value": ASKED}, {"from": "gpt", "value": SAID}]}),
        json!({"messages": [user, {"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": {"content": SAID}}]}),
        json!({"messages": [{"role": "user", "content": ASKED, "reply": SAID}]}),
        json!([{"messages": [user, agent]}]),
        json!([user, agent]),
    ] {
        assert_eq!(turns(&log.to_string()), format!("buyer: {ASKED}\nagent: {SAID}"), "{log}");
    }
}

#[test]
fn a_reply_in_an_unknown_field_is_never_taken_for_none() {
    let hello = json!({"role": "assistant", "content": "Hello."});
    for log in [
        json!({"messages": [hello, {"role": "assistant", "utterance": SAID}]}),
        json!({"messages": [{"role": "assistant", "content": "See this.", "cards": [{"utterance": SAID}]}]}),
        json!({"messages": [hello, {"role": "assistant", "content": [{"type": "card", "utterance": SAID}]}]}),
        json!({"messages": [hello, {"role": "user", "content": ASKED}], "final": {"utterance": SAID}}),
    ] {
        assert!(turns(&log.to_string()).starts_with("error: row 1: `utterance` may hold the agent's reply"), "{log}");
    }
}

#[test]
fn a_tools_result_is_a_record_in_each_shape() {
    let result = json!({"due": 7});
    for parts in [
        json!([{"type": "tool-get_bill", "toolCallId": "1", "input": {}, "output": result}]),
        json!([{"type": "tool-invocation", "toolInvocation": {"toolName": "get_bill", "toolCallId": "1", "args": {}, "result": result}}]),
        json!([{"type": "tool_call", "id": "1", "name": "get_bill"}, {"type": "tool_call_response", "id": "1", "response": result}]),
    ] {
        let log = json!({"messages": [{"role": "assistant", "parts": parts}, {"role": "assistant", "content": SAID}]});
        assert_eq!(turns(&log.to_string()), format!("record: {result}\nagent: {SAID}"), "{log}");
    }
}

#[test]
fn every_way_of_saving_a_csv_gives_the_same_turns() {
    let rows = |header: &str, buyer: &str, agent: &str, first: &str, second: &str| {
        format!("{header}\nc,{buyer},{ASKED},{first}\nc,{agent},{SAID},{second}\n")
    };
    let (first, second) = ("2026-05-20 09:00", "2026-05-20 09:01");
    for file in [
        rows("conversation,role,message,at", "buyer", "agent", first, second),
        rows("Conversation ID,Who,TEXT,Created at", "Customer", "BOT", "20/05/2026 09:00", "20/05/2026 09:01"),
        rows("chat_id,is_bot,body,timestamp", "false", "true", "1779267600000", "1779267660000"),
        rows("id,direction,message,date,time", "inbound", "outbound", "5/20/26,9:00 AM", "5/20/26,9:01 AM"),
        rows("id,author,author_type,message,at", "Ann,user", "Fin,bot", first, second).replace(',', ";"),
        format!("id,role,message,at\nc,agent,{SAID},{second}\nc,buyer,{ASKED},{first}\n"),
    ] {
        assert_eq!(turns(&file), format!("buyer: {ASKED} @05-20 09:00\nagent: {SAID} @05-20 09:01"), "{file}");
    }
    assert_eq!(turns("message,response\n1,2\n"), "buyer: 1\nagent: 2");
    assert_eq!(turns("id,role,message\na,user,1\nb,user,2\na,bot,3\n"), "buyer: 1\nagent: 3\nbuyer: 2");
}

#[test]
fn a_csv_that_could_be_misread_names_the_cause() {
    for (file, cause) in [
        ("role,message\nbot,Hi\n,I was told £5\n", "row 3: `role` is empty"),
        ("sender_name,message\nAnn,I was told £5\nFin,Hi\n", "`Ann` is not a role"),
        ("message,at\nHi,03/04/2026\n", "`date_order`"),
        ("id,kind,message\n1,0,I was told £5\n1,1,Hi\n", "`kind` may say who wrote"),
        ("message,said\nHi,It is £5 today\n", "`said` may hold the agent's replies"),
        ("role,message\ncustomer,Hi\nuser,It is £5\n", "`user` beside"),
        ("message,at\nHi,soon\n", "`soon` is not a date"),
    ] {
        assert!(turns(file).starts_with("error: ") && turns(file).contains(cause), "{}", turns(file));
    }
}
