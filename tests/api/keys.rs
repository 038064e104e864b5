//! Keys that end, show their last use, and are held to some sources.

use crate::rig::*;

on_both_databases!(App: a_key_warns_the_admins_and_then_ends, a_key_shows_its_last_use, a_feed_pushes_only_to_its_sources);

async fn add(app: &App, key: Value) -> Client {
    app.admin.with_token(text(&app.admin.post("/keys", key).await.expect(201)["key"]))
}

async fn a_key_warns_the_admins_and_then_ends(app: &App) {
    app.admin.post("/keys", json!({"name": "old", "role": "agent", "expires_at": "2026-03-01"})).await.expect(422);
    let trial = add(app, json!({"name": "trial", "role": "agent", "expires_at": "2026-03-20"})).await;
    app.pass(DAY).await;
    assert_eq!(app.events("key.expiring").await, json!([]));
    app.pass(4 * DAY).await;
    app.pass(DAY).await;
    assert_has(&app.events("key.expiring").await, json!([{"name": "trial"}]));
    app.person("ada@example.com", "admin").await;
    assert_says(&Browser::signed_in(app.url(), "ada@example.com").await.page("/ui").await, "The key trial expires");

    trial.cite("any").await;
    app.advance(12 * DAY);
    trial.get("/claims").await.expect(401);
    let successor = add(app, json!({"name": "trial", "role": "agent"})).await;
    successor.get("/claims").await.ok();
    trial.get("/claims").await.expect(401);
    assert_eq!(each(&app.admin.list("/keys").await, "name"), ["root", "sales", "trial"]);
    assert_eq!(each(&app.admin.list("/keys?revoked=true&limit=1").await, "name"), ["root", "sales", "trial", "trial"]);
}

async fn a_key_shows_its_last_use(app: &App) {
    let last_use = async |admin: &Client| admin.list("/keys").await[1]["last_used_at"].clone();
    assert_eq!(last_use(&app.admin).await, Value::Null);
    app.agent.cite("any").await;
    assert_eq!(last_use(&app.admin).await, NOW);

    let replica = app.replica(&[]).await;
    assert_eq!(last_use(&app.admin.at(replica.url())).await, Value::Null, "a check wrote its key's use");
    app.pass(MINUTE).await;
    assert_eq!(last_use(&app.admin.at(replica.url())).await, NOW);
    replica.stop().await;
}

async fn a_feed_pushes_only_to_its_sources(app: &App) {
    for name in ["ours", "theirs"] {
        let source = json!({"name": name, "kind": "push", "trust": "authority", "owner": DANA});
        app.admin.post("/sources", source).await.expect(201);
    }
    for (role, sources) in [("agent", json!(["ours"])), ("feed", json!([]))] {
        let refused = app.admin.post("/keys", json!({"name": "feed", "role": role, "sources": sources})).await;
        assert_eq!(refused.expect(422)["field"], "sources");
    }
    let feed = add(app, json!({"name": "feed", "role": "feed", "sources": ["ours"]})).await;
    let push = json!({"readings": [{"key": "mug", "outcome": "result", "value": pounds("5")}]});
    feed.post("/sources/theirs/readings", push.clone()).await.expect(403);
    assert_eq!(feed.post("/sources/ours/readings", push).await.ok()["created"], 1);
}
