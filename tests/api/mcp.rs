//! The wire. `tests/e2e` has the official client call every tool.

use crate::rig::*;

on_both_databases!(App: a_refused_check_is_a_result_with_the_same_record, a_stranger_is_turned_away, arguments_are_taken_as_models_write_them, a_search_is_a_short_table, a_quote_is_a_check_with_no_message);

pub async fn call(client: &Client, tool: &str, arguments: Value) -> Answer {
    let client = client
        .with_header("accept", "application/json, text/event-stream")
        .with_header("content-type", "application/json");
    let request =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
    client.with_header("mcp-protocol-version", "2025-11-25").post("/mcp", request).await
}

async fn a_refused_check_is_a_result_with_the_same_record(app: &App) {
    app.overdue_price("pro", "29").await;
    let arguments = json!({"action": "Reply", "claims": ["pro"], "idempotency_key": "one"});
    let result = call(&app.agent, "check_action", arguments).await.ok()["result"].take();
    assert_has(&result, json!({"isError": false, "structuredContent": {"allowed": false}}));
    assert_eq!(app.agent.with_header("idempotency-key", "one").cite("pro").await, result["structuredContent"]);

    let typo = call(&app.agent, "check_action", json!({"action": "Reply", "claims": [], "claim": "pro"})).await.ok();
    assert_eq!(typo["result"]["isError"], true);
    assert_says(text(&typo["result"]["content"][0]["text"]), "unknown field `claim`");
    let past = call(&app.agent, "get_claim", json!({"key": "pro", "as_of": NOW})).await.ok();
    assert_says(text(&past["result"]["content"][0]["text"]), "forbidden");
}

async fn a_stranger_is_turned_away(app: &App) {
    let foreign = app.agent.with_header("origin", "https://example.org");
    for (client, status) in
        [(&app.nobody(), 401), (&app.dana, 403), (&foreign, 403), (&app.agent.with_header("origin", app.url()), 200)]
    {
        call(client, "search_claims", json!({})).await.expect(status);
    }
}

async fn arguments_are_taken_as_models_write_them(app: &App) {
    app.price("pro", "29").await;
    let grant = app.grant(&["deliver", "observe"]).await;
    let action = json!({"message": "Two are £58.", "description": null, "uses": null, "customer": "", "intent": null});
    let cited = json!([{"key": "pro", "quantity": 2.0, "less": null, "quoted": "", "at": ""}]);
    for (tool, arguments, expected) in [
        (
            "check_action",
            json!({"action": action, "claims": cited, "context": null, "refresh": null}),
            json!({"allowed": true}),
        ),
        (
            "check_action",
            json!({"action": action.to_string(), "claims": cited, "context": "[]"}),
            json!({"allowed": true}),
        ),
        (
            "search_claims",
            json!({"q": "pro", "state": "", "owner": null, "cursor": "", "limit": 2.0}),
            json!({"items": [{"key": "pro"}]}),
        ),
        (
            "create_watch",
            json!({"grant": grant, "key": "pro", "below": "20", "above": "", "in_stock": false}),
            json!({"below": "20"}),
        ),
    ] {
        assert_has(&call(&app.agent, tool, arguments).await.ok()["result"], json!({"structuredContent": expected}));
    }
    for (arguments, named) in [(json!({"limit": 2.5}), "limit"), (json!({"query": null}), "unknown field `query`")] {
        let result = call(&app.agent, "search_claims", arguments).await.ok()["result"].take();
        assert_eq!(result["isError"], true);
        assert_says(text(&result["content"][0]["text"]), named);
    }
}

async fn a_search_is_a_short_table(app: &App) {
    app.overdue_price("a", "77").await;
    app.claim("b", pounds("5"), json!({"statement": "Cups | saucers"})).await;
    for index in 10..30 {
        app.price(&format!("c{index}"), "9").await;
    }
    let search = async |arguments| call(&app.agent, "search_claims", arguments).await.ok()["result"].take();
    let result = search(json!({})).await;
    let table = text(&result["content"][0]["text"]);
    assert_says(table, "| withheld: overdue\nb | Cups / saucers | £5.00\n");
    assert_eq!((table.lines().count(), table.contains("£77")), (22, false));
    assert_eq!(result["structuredContent"], app.agent.get("/claims").await.ok());
    let rest = search(json!({"cursor": table.rsplit(' ').next()})).await;
    assert_eq!(each(&rest["structuredContent"]["items"], "key"), ["c28", "c29"]);
}

async fn a_quote_is_a_check_with_no_message(app: &App) {
    app.claim("theirs", pounds("20"), json!({"customer": "acme"})).await;
    app.claim("euros", merged(pounds("5"), json!({"currency": "EUR"})), json!({})).await;
    let quote = async |claims| call(&app.agent, "get_quote", json!({"claims": claims, "customer": "acme"})).await.ok();
    let answer = quote(json!([{"key": "theirs", "quantity": 3}])).await;
    assert_has(&answer["result"]["structuredContent"], json!({"allowed": true, "quote": {"total": "60.00"}}));
    assert_has(&app.admin.list("/checks").await, json!([{"quote": {"total": "60.00"}}]));
    for claims in [json!(["theirs", "euros"]), json!([])] {
        assert_says(text(&quote(claims).await["result"]["content"][0]["text"]), r#""field":"claims""#);
    }
}
