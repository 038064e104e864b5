//! A model's own messages as the conversation.

use crate::rig::*;

on_both_databases!(App: each_form_gives_the_same_turns, a_mistake_names_its_field);

/// A question about Pro, and a call of `get_order` with its result, as each API has them.
fn forms(arguments: &Value) -> Vec<Value> {
    let (question, name, order) = ("How much is Pro?", "get_order", json!({"total": 54.85}));
    let (text, result) = (arguments.to_string(), order.to_string());
    let user = json!({"role": "user", "content": question});
    let function = json!({"name": name, "arguments": text});
    vec![
        json!([user, {"role": "assistant", "content": null, "tool_calls": [{"id": "a", "function": function}]},
            {"role": "tool", "tool_call_id": "a", "content": result}]),
        json!([user, {"type": "reasoning", "summary": []},
            {"type": "function_call", "id": "fc", "call_id": "a", "name": name, "arguments": text},
            {"type": "function_call_output", "call_id": "a", "output": result}]),
        json!([user, {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": name, "input": arguments}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": result}]}]}]),
        json!([{"role": "user", "parts": [{"text": question}]},
            {"role": "model", "parts": [{"functionCall": {"name": name, "args": arguments}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": name, "response": order}}]}]),
        json!([{"type": "human", "content": question},
            {"type": "ai", "content": "", "tool_calls": [{"id": "a", "name": name, "args": arguments}]},
            {"type": "tool", "tool_call_id": "a", "content": result}]),
        json!([user, {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "a", "toolName": name, "input": arguments}]},
            {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "a", "output": {"type": "json", "value": order}}]}]),
    ]
}

async fn each_form_gives_the_same_turns(app: &App) {
    const TOTAL: &str = "Your order came to £54.85.";
    app.claim("pro.price", pounds("29"), json!({"statement": "Pro plan"})).await;
    app.claim("team.price", pounds("49"), json!({"statement": "Team plan"})).await;
    for (message, arguments, records, allowed) in [
        ("It is £29.", json!({}), json!([]), true),
        ("It is £49.", json!({}), json!([]), false),
        (TOTAL, json!({"order_id": 17}), json!(["get_order"]), true),
        (TOTAL, json!({"order_id": 17}), json!(["get_bill"]), false),
        (TOTAL, json!({"price": 54.85}), json!(["get_order"]), false),
    ] {
        for messages in forms(&arguments) {
            let check = json!({"action": {"message": message}, "messages": messages, "records": records});
            assert_eq!(app.agent.check(check.clone()).await["allowed"], allowed, "{check}");
        }
    }
}

async fn a_mistake_names_its_field(app: &App) {
    let hello = json!({"role": "user", "content": "Hello"});
    app.agent.check(json!({"action": "Reply", "messages": vec![&hello; 500]})).await;
    for (given, field) in [
        (json!({"messages": vec![&hello; 501]}), "messages"),
        (json!({"messages": [hello], "context": [{"role": "buyer", "text": "Hello"}]}), "messages"),
        (json!({"messages": [hello, {"role": "wizard", "content": "Hello"}]}), "messages[1]"),
        (json!({"messages": ["Hello"]}), "messages[0]"),
    ] {
        let problem = app.agent.post("/check_action", merged(json!({"action": "Reply"}), given)).await.expect(422);
        assert_says(text(&problem["detail"]), field);
    }
}
