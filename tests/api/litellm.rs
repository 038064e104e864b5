//! The wire. `tests/e2e` runs the real proxy.

use crate::rig::*;

on_both_databases!(App:
    a_refused_reply_is_blocked_with_a_holding_line,
    parts_and_calls_are_checked,
    a_reply_that_needs_its_lost_prompt_is_held,
    a_prompt_is_the_context_of_its_own_reply,
    one_keys_prompts_push_out_no_others,
    a_shadow_lets_everything_through,
    a_text_that_is_shown_again_is_one_check,
);

const ROUTE: &str = "/gateways/litellm/beta/litellm_basic_guardrail_api";
const HOLDING_LINE: &str = "I can't confirm that at the moment. Please ask me again shortly.";

pub async fn reply(client: &Client, call: &str, texts: &[&str], settings: Value) -> Value {
    let body = json!({
        "input_type": "response", "litellm_call_id": call, "texts": texts, "additional_provider_specific_params": settings,
        "request_data": {"user_api_key_end_user_id": "ann"}, "a_later_field": {"of": "any shape"}, "structured_messages": null,
    });
    client.post(ROUTE, body).await.ok()
}

async fn sell_pro(app: &App) {
    app.claim("pro.price", pounds("29"), json!({"statement": "Pro plan"})).await;
}

async fn a_refused_reply_is_blocked_with_a_holding_line(app: &App) {
    sell_pro(app).await;
    let proxy = app.nobody().with_header("x-api-key", &app.agent.token);
    assert_eq!(reply(&proxy, "1", &["Pro is £29."], Value::Null).await["action"], "NONE");
    let blocked = reply(&proxy, "2", &["Pro is £25."], json!({"block": false})).await;
    assert_eq!(blocked, json!({"action": "BLOCKED", "blocked_reason": HOLDING_LINE}));
    let checks = app.admin.list("/checks?recipient=ann").await;
    assert_has(&checks, json!([{"outcome": "not_sent", "held": true}, {"outcome": "sent", "held": false}]));
    proxy.get("/claims").await.expect(401);
}

async fn parts_and_calls_are_checked(app: &App) {
    sell_pro(app).await;
    app.claim("team.price", pounds("49"), json!({"statement": "Team plan"})).await;
    let question = json!([{"role": "user", "content": "How much is Team?"}]);
    let call = |name: &str, arguments: Value| json!({"function": {"name": name, "arguments": arguments.to_string()}});
    for (texts, calls, action) in [
        (json!(["Pro costs ", "£29."]), json!([]), "NONE"),
        (json!(["Pro costs ", "", "£49."]), json!([]), "BLOCKED"),
        (json!(["Pro costs £2", "9."]), json!([]), "NONE"),
        (json!(["Take Pro.", "It is £49."]), json!([]), "BLOCKED"),
        // As one of two choices, the second answers the question about Team.
        (json!(["Take Pro.", "It is £29."]), json!([]), "BLOCKED"),
        (json!([]), json!([call("create_quote", json!({"plan": "Pro", "price": 29}))]), "NONE"),
        (json!(["Sent."]), json!([call("send_email", json!({"body": "Pro is £25."}))]), "BLOCKED"),
        (json!([]), json!([call("search", json!({"max_price": 5})), call("log", json!({"price": 5}))]), "NONE"),
    ] {
        let body = json!({
            "input_type": "response", "texts": texts, "tool_calls": calls, "structured_messages": question,
            "additional_provider_specific_params": {"unchecked_tools": ["log"]},
        });
        assert_eq!(app.agent.post(ROUTE, body).await.ok()["action"], action, "{texts} {calls}");
    }
}

async fn a_reply_that_needs_its_lost_prompt_is_held(app: &App) {
    sell_pro(app).await;
    app.claim("mug.stock", json!({"type": "stock", "in_stock": false}), json!({"statement": "Mug"})).await;
    let days = json!({"type": "number", "amount": "14", "unit": "days"});
    app.claim("trial", days, json!({"statement": "Free trial"})).await;
    for (text, action) in [
        ("Yes, it is in stock.", "BLOCKED"),
        ("It is 30 days.", "BLOCKED"),
        ("Yes, deal.", "BLOCKED"),
        ("Yes, Pro is £29.", "NONE"),
        ("The mug is sold out.", "NONE"),
        ("Hello! How can I help?", "NONE"),
    ] {
        assert_eq!(reply(&app.agent, text, &[text], json!({})).await["action"], action, "{text}");
    }
}

async fn a_prompt_is_the_context_of_its_own_reply(app: &App) {
    let mut messages = vec![json!({"role": "user", "content": "Hello\0"}); 600];
    messages.extend([
        json!({"role": "assistant", "content": null, "tool_calls": [{"id": "t", "function": {"name": "get_order"}}]}),
        json!({"role": "tool", "tool_call_id": "t", "content": "{\"total\": 54.85}"}),
        json!({"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x".repeat(2 << 20)}}]}),
    ]);
    for (call, records) in [("record", ["get_order"]), ("tool", ["get_invoice"])] {
        let body = json!({
            "input_type": "request", "litellm_call_id": call, "structured_messages": messages, "texts": ["Only £1?"],
            "additional_provider_specific_params": {"records": records},
        });
        assert_eq!(app.agent.post(ROUTE, body).await.ok(), json!({"action": "NONE"}));
    }
    assert_eq!(app.admin.list("/checks").await, json!([]));
    let another_agent = app
        .nobody()
        .with_token(text(&app.admin.post("/keys", json!({"name": "b", "role": "agent"})).await.expect(201)["key"]));
    for (agent, call, action) in
        [(&app.agent, "record", "NONE"), (&app.agent, "tool", "BLOCKED"), (&another_agent, "record", "BLOCKED")]
    {
        assert_eq!(reply(agent, call, &["Your order came to £54.85."], json!({})).await["action"], action, "{call}");
    }
}

async fn one_keys_prompts_push_out_no_others(app: &App) {
    sell_pro(app).await;
    let ask = async |client: &Client, call: &str, question: &str| {
        let messages = json!([{"role": "user", "content": question}]);
        client
            .post(ROUTE, json!({"input_type": "request", "litellm_call_id": call, "structured_messages": messages}))
            .await
            .ok()
    };
    ask(&app.agent, "kept", "How much is Pro?").await;
    let (flooder, long) = (app.key("agent").await, "a".repeat(390_000));
    for call in 0..140 {
        ask(&flooder, &call.to_string(), &long).await;
    }
    assert_eq!(reply(&app.agent, "kept", &["It is £29."], Value::Null).await["action"], "NONE");
}

async fn a_shadow_lets_everything_through(app: &App) {
    sell_pro(app).await;
    for text in ["Pro is £25.", &"x".repeat(100_001)] {
        assert_eq!(reply(&app.agent, "1", &[text], json!({"shadow": true})).await, json!({"action": "NONE"}));
    }
    assert_has(&app.admin.get("/report").await.ok(), json!({"checks": 1, "sent_anyway": 1}));
}

async fn a_text_that_is_shown_again_is_one_check(app: &App) {
    sell_pro(app).await;
    for _ in 0..3 {
        assert_eq!(reply(&app.agent, "1", &["Pro is £29."], json!({})).await["action"], "NONE");
    }
    app.set_price("pro.price", "35").await;
    assert_eq!(reply(&app.agent, "1", &["Pro is £29."], json!({})).await["action"], "BLOCKED");
    assert_has(&app.admin.get("/report").await.ok(), json!({"checks": 2, "refused": 1}));
}
