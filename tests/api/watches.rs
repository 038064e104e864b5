use crate::rig::*;

on_both_databases!(App:
    one_crossing_is_one_alert,
    a_watch_fires_on_a_reading_too_old_for_a_cart_change,
    a_watch_that_cannot_see_says_so_once,
    a_watch_sees_stock,
    a_watch_lives_and_ends_with_its_grant,
);

async fn watch(app: &App, condition: Value) -> String {
    let new = json!({"grant": app.grant(&["deliver", "observe"]).await, "key": "shoe"});
    format!("/watches/{}", text(&app.agent.post("/watches", merged(new, condition)).await.expect(201)["id"]))
}

async fn add_feed(app: &App) {
    let feed = json!({"name": "feed", "kind": "push", "trust": "authority", "owner": DANA, "every": "6h"});
    app.admin.post("/sources", feed).await.expect(201);
}

async fn push(feed: &Client, amount: &str) {
    feed.post(
        "/sources/feed/readings",
        json!({"readings": [{"key": "shoe", "outcome": "result", "value": pounds(amount)}]}),
    )
    .await
    .ok();
}

async fn one_crossing_is_one_alert(app: &App) {
    add_feed(app).await;
    push(&app.admin, "120").await;
    let path = watch(app, json!({"below": "100"})).await;
    push(&app.admin, "100").await;
    assert_eq!(app.agent.get(&path).await.ok()["status"], "watching");
    for _restart in 0..5 {
        let replica = app.replica(&[]).await;
        let elsewhere = app.admin.at(replica.url());
        for _ in 0..10 {
            tokio::join!(push(&app.admin, "95"), push(&elsewhere, "95"));
        }
        replica.stop().await;
    }
    push(&app.admin, "90").await;
    app.agent.patch(&path, json!({"below": "100.00"})).await.ok();
    assert_has(&app.events("watch.fired").await, json!([{"value": pounds("95"), "was": pounds("120")}]));
    assert_eq!(app.agent.get(&path).await.ok()["status"], "fired");

    push(&app.admin, "110").await;
    push(&app.admin, "80").await;
    app.agent.patch(&path, json!({"below": "85"})).await.ok();
    let alerts = app.events("watch.fired").await;
    assert_eq!(each(&alerts, "display"), ["£95.00", "£80.00", "£80.00"]);
    assert!(each(&alerts, "alert_id").is_sorted_by(|one, next| one < next));
}

async fn a_watch_fires_on_a_reading_too_old_for_a_cart_change(app: &App) {
    add_feed(app).await;
    push(&app.admin, "95").await;
    app.pass(5 * HOUR).await;
    watch(app, json!({"below": "100"})).await;
    assert_has(&app.events("watch.fired").await, json!([{"age": "5 hours ago", "last_checked_at": NOW}]));
    let grant = app.grant(&["deliver", "mutate"]).await;
    let action = json!({"description": "Add it", "uses": ["mutate"], "grant": grant, "recipient": "shopper"});
    let cart_change = app.agent.check(json!({"action": action, "claims": ["shoe"]})).await;
    assert_has(&cart_change, json!({"allowed": false, "claims": [{"reasons": ["too_old_to_commit"]}]}));
}

async fn a_watch_that_cannot_see_says_so_once(app: &App) {
    app.price("shoe", "120").await;
    let path = watch(app, json!({"below": "100"})).await;
    app.pass(90 * DAY).await;
    app.admin.patch("/claims/shoe", json!({"value": pounds("50")})).await.ok();
    app.pass(DAY).await;
    assert_has(&app.agent.get(&path).await.ok(), json!({"status": "blind", "reason": "overdue"}));
    assert_has(&app.events("watch.blind").await, json!([{"reason": "overdue"}]));
    assert_eq!(app.events("watch.fired").await, json!([]), "nobody has confirmed the new price");
    app.confirm("shoe").await;
    assert_has(&app.events("watch.fired").await, json!([{"display": "£50.00"}]));
    app.admin.delete("/claims/shoe").await.expect(204);
    assert_eq!(app.agent.get(&path).await.ok()["status"], "gone");
}

async fn a_watch_sees_stock(app: &App) {
    app.claim("shoe", json!({"type": "stock", "in_stock": false}), json!({})).await;
    watch(app, json!({"in_stock": true})).await;
    app.dana.patch("/claims/shoe", json!({"value": {"type": "stock", "in_stock": true, "quantity": 3}})).await.ok();
    assert_has(&app.events("watch.fired").await, json!([{"display": "3 in stock"}]));
}

async fn a_watch_lives_and_ends_with_its_grant(app: &App) {
    app.price("shoe", "120").await;
    let unpermitted = json!({"grant": app.grant(&["deliver"]).await, "key": "shoe", "below": 100});
    app.agent.post("/watches", unpermitted).await.problem(403, "permission_missing");

    let (revoked, deleted) = (watch(app, json!({"below": 100})).await, watch(app, json!({"below": 100})).await);
    let grant = app.agent.get(&revoked).await.ok()["grant"].clone();
    app.admin.delete(&format!("/grants/{}", text(&grant))).await.expect(204);
    app.agent.delete(&deleted).await.expect(204);
    app.set_price("shoe", "50").await;
    assert_eq!(each(&app.admin.list("/watches").await, "status"), ["ended", "ended"]);
    assert_eq!(app.events("watch.fired").await, json!([]));
}
