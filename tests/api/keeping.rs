//! What is kept with a check, and for how long.

use crate::rig::*;

on_both_databases!(App: metadata_and_the_trace_are_found_and_erased, old_text_is_erased_in_slices);

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

async fn metadata_and_the_trace_are_found_and_erased(app: &App) {
    let check = |metadata: Value| json!({"action": {"message": "Hello", "recipient": "kim", "metadata": metadata}});
    let traced = app.agent.with_header("traceparent", &format!("00-{TRACE}-00f067aa0ba902b7-01"));
    let answer = traced.check(check(json!({"model": "<b>sales-7</b>"}))).await;
    for malformed in [
        format!("00-{}-00f067aa0ba902b7-01", "0".repeat(32)),
        format!("00-{TRACE}"),
        format!("ff-{TRACE}-00f067aa0ba902b7-01"),
    ] {
        app.agent.with_header("traceparent", &malformed).check(check(json!({}))).await;
    }
    for query in [format!("trace_id={TRACE}"), format!("q={TRACE}"), format!("search={TRACE}"), "search=sales-7".into()]
    {
        let expected = json!([{"trace_id": TRACE, "action": {"metadata": {"model": "<b>sales-7</b>"}}}]);
        assert_has(&app.admin.list(&format!("/checks?{query}")).await, expected);
    }
    assert_eq!(app.admin.list("/checks?q=929").await, json!([]));
    app.person("al@example.com", "auditor").await;
    let receipt = Browser::signed_in(app.url(), "al@example.com")
        .await
        .page(&format!("/ui/checks/{}", text(&answer["check_id"])))
        .await;
    assert!(receipt.contains(TRACE) && receipt.contains("sales-7") && !receipt.contains("<b>sales"));

    let seventeen: serde_json::Map<_, _> = (0..17).map(|n| (n.to_string(), json!("x"))).collect();
    for wrong in [seventeen.into(), json!({"a": "x".repeat(513)}), json!({"": "x"}), json!({"a": 1})] {
        app.agent.post("/check_action", check(wrong)).await.expect(422);
    }
    app.admin.post("/erasures", json!({"recipient": "kim"})).await.ok();
    let ledger = app.ledger().await;
    assert!(!ledger.contains(TRACE) && !ledger.contains("sales-7"));
    assert_eq!(app.admin.list(&format!("/checks?trace_id={TRACE}")).await, json!([]));
}

async fn old_text_is_erased_in_slices(app: &App) {
    let grant = app.grant(&["deliver"]).await;
    let old = app.agent.check_message("Old words", json!([])).await;
    // Together these are more than one slice may hold.
    for _ in 0..8 {
        app.agent
            .check(json!({"action": {"message": "Long", "description": "😀".repeat(100_000)}, "claims": []}))
            .await;
    }
    app.advance(20 * DAY);
    app.agent.report(&old, json!({"outcome": "sent", "message": "Late words"})).await.ok();
    app.agent.check_message("New words", json!([])).await;
    app.advance(11 * DAY);

    let keeper = app.replica(&["--keep-text", "30d"]).await;
    for _ in 0..2 {
        keeper.run_jobs().await.unwrap();
        keeper.advance(2 * HOUR);
    }
    keeper.stop().await;
    let ledger = app.ledger().await;
    assert_eq!(
        ["Old words", "Late words", "😀", "New words"].map(|words| ledger.contains(words)),
        [false, false, false, true]
    );
    assert_eq!(ledger.lines().filter(|line| line.contains(r#"\"type\":\"erasure\""#)).count(), 2);
    assert_eq!(app.admin.get(&format!("/grants/{grant}")).await.ok()["holder"], "shopper");
}
