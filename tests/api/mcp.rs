//! The wire. `tests/e2e` has the official client call every tool.

use crate::rig::*;

on_both_databases!(App: a_refused_check_is_a_result_with_the_same_record, a_stranger_is_turned_away);

async fn call(client: &Client, tool: &str, arguments: Value) -> Answer {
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
