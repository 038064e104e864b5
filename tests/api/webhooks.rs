//! Events, and their delivery. `tests/e2e` has another implementation verify the signature.

use wiremock::{Mock, MockServer, ResponseTemplate, matchers::any};

use crate::rig::*;

on_both_databases!(App:
    a_cursor_waits_for_the_next_event,
    ageing_is_told_once,
    a_failed_delivery_is_tried_ten_times_under_one_id,
    an_endpoint_that_is_gone_is_disabled,
    a_slow_endpoint_holds_up_no_other,
    text_stays_text_in_slack, slack_is_told_the_old_price_and_the_new, );

/// Returns the path of its deliveries too.
async fn endpoint(app: &App, answer: ResponseTemplate, settings: Value) -> (MockServer, String) {
    let server = MockServer::start().await;
    Mock::given(any()).respond_with(answer).mount(&server).await;
    let new = merged(json!({"url": server.uri(), "types": ["claim.changed"]}), settings);
    let path = format!("/webhooks/{}/deliveries", text(&app.admin.post("/webhooks", new).await.expect(201)["id"]));
    (server, path)
}

async fn bodies(server: &MockServer) -> Value {
    server.received_requests().await.unwrap().iter().map(|request| request.body_json::<Value>().unwrap()).collect()
}

async fn a_cursor_waits_for_the_next_event(app: &App) {
    app.price("a", "1").await;
    let first = app.admin.get("/events").await.ok();
    assert_has(&first["items"], json!([{"type": "claim.changed", "at": NOW, "data": {"key": "a"}}]));
    let after = format!("/events?after={}", text(&first["next_cursor"]));
    assert_eq!(app.admin.get(&after).await.ok(), json!({"items": [], "next_cursor": first["next_cursor"]}));
    let waiting = format!("{after}&wait=60");
    let (next, _) = tokio::join!(app.admin.get(&waiting), app.price("b", "2"));
    assert_has(&next.ok()["items"], json!([{"data": {"key": "b"}}]));
}

async fn ageing_is_told_once(app: &App) {
    app.price("pro", "29").await;
    for (days, due_soon, overdue) in [(82, 0, 0), (1, 1, 0), (1, 1, 0), (6, 1, 1), (30, 1, 1)] {
        app.pass(days * DAY).await;
        assert_eq!(each(&app.events("claim.due_soon").await, "key"), ["pro"].repeat(due_soon));
        assert_eq!(each(&app.events("claim.overdue").await, "key"), ["pro"].repeat(overdue));
    }
}

async fn a_failed_delivery_is_tried_ten_times_under_one_id(app: &App) {
    let target = MockServer::start().await;
    let (server, deliveries) =
        endpoint(app, ResponseTemplate::new(307).insert_header("location", target.uri()), json!({})).await;
    app.price("pro", "29").await;
    app.pass(Duration::ZERO).await;
    app.pass(Duration::from_secs(4)).await;
    assert_has(&app.admin.list(&deliveries).await, json!([{"status": "pending", "attempts": 1}]));
    for _ in 0..11 {
        app.pass(2 * DAY).await;
    }
    assert_has(&app.admin.list(&deliveries).await, json!([{"status": "failed", "attempts": 10}]));
    assert_eq!(each(&bodies(&server).await, "id"), ["evt_000000000001"; 10]);
    assert_eq!(bodies(&target).await, json!([]), "a redirect is a failure, and is not followed");
}

async fn an_endpoint_that_is_gone_is_disabled(app: &App) {
    let (server, _) = endpoint(app, ResponseTemplate::new(410), json!({})).await;
    for key in ["a", "b"] {
        app.price(key, "1").await;
        app.pass(HOUR).await;
    }
    assert_has(&bodies(&server).await, json!([{"data": {"key": "a"}}]));
    assert!(app.admin.list("/webhooks").await[0]["disabled_at"].is_string());
}

async fn a_slow_endpoint_holds_up_no_other(app: &App) {
    let (_slow, waiting) = endpoint(app, ResponseTemplate::new(200).set_delay(10 * MINUTE), json!({})).await;
    let (quick, _) = endpoint(app, ResponseTemplate::new(204), json!({})).await;
    app.price("a", "1").await;
    app.price("b", "2").await;
    tokio::select! {
        _ = app.run_jobs() => panic!("the slow endpoint was waited out first"),
        () = eventually("the quick one has both", async || bodies(&quick).await.get(1).is_some()) => {}
    }
    assert_has(&app.admin.list(&waiting).await, json!([{"detail": null}, {"detail": null}]));
}

async fn text_stays_text_in_slack(app: &App) {
    let (slack, _) =
        endpoint(app, ResponseTemplate::new(200), json!({"format": "slack", "types": ["escalation.opened"]})).await;
    app.claim("pro", pounds("29"), json!({"statement": "<!channel> & \"co\"\n<script>", "last_checked_at": null}))
        .await;
    app.agent.check(json!({"action": {"description": "Quote", "recipient": "zebra"}, "claims": ["pro"]})).await;
    app.pass(Duration::ZERO).await;
    let message = format!(
        "A buyer is waiting on &lt;!channel&gt; &amp; \"co\" &lt;script&gt; (pro).\n{}/ui/claims/pro",
        app.url()
    );
    assert_eq!(bodies(&slack).await, json!([{"text": message, "mrkdwn": false}]));
    assert!(!app.admin.get("/events").await.text.contains("zebra"));
}

async fn slack_is_told_the_old_price_and_the_new(app: &App) {
    app.price("pro", "25").await;
    let (slack, _) = endpoint(
        app,
        ResponseTemplate::new(200),
        json!({"format": "slack", "types": ["claim.changed", "claims.imported"]}),
    )
    .await;
    app.set_price("pro", "29").await;
    app.admin.import("", "key,value\npro,£30").await.ok();
    app.dana.patch("/claims/pro", json!({"next": {"from": "2026-03-03", "value": pounds("32")}})).await.ok();
    app.pass(DAY).await;
    app.pass(Duration::ZERO).await;
    let sent = bodies(&slack).await;
    let changes: Vec<&str> =
        each(&sent, "text").into_iter().map(|text| between(text, "A plan (pro): ", "\n")).collect();
    assert_eq!(
        changes,
        [
            "from £25.00 to £29.00.",
            "from £29.00 to £30.00.",
            "£30.00, changing to £32.00 on 3 March 2026.",
            "from £30.00 to £32.00."
        ]
    );
}
