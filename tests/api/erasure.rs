use crate::rig::*;

on_both_databases!(App: an_erased_buyer_is_nowhere, a_conversation_is_erased_alone, an_erased_holder_loses_their_grant);

const BUYER: &str = "zebra@example.org";

async fn write_to(app: &App, recipient: &str, conversation: &str, message: &str) -> Value {
    let action =
        json!({"description": "Reply", "recipient": recipient, "conversation": conversation, "message": message});
    let agent = app.agent.with_header("idempotency-key", &format!("{:x}", getrandom::u64().unwrap()));
    agent.check(json!({"action": action, "claims": ["pro"]})).await
}

async fn an_erased_buyer_is_nowhere(app: &App) {
    app.price("pro", "29").await;
    let mut theirs = Value::Null;
    for round in 0..20 {
        // The long ones spill into pages of their own.
        theirs = write_to(
            app,
            BUYER,
            "zebra-thread",
            &format!("{} It is £19.", "Dear zebra. ".repeat(1 + round * round * 5)),
        )
        .await;
        write_to(app, "other@example.org", "other", "It is £29.").await;
    }
    app.agent.report(&theirs, json!({"outcome": "sent", "message": "Bye, zebra."})).await.ok();
    let report = app.admin.get("/report").await.ok();

    let erased = app.admin.post("/erasures", json!({"recipient": "ZEBRA@example.org"})).await.ok();
    assert_eq!(erased, json!({"erased": 21, "files_clean": true}));
    app.agent.report(&theirs, json!({"outcome": "sent", "message": "A late report, zebra."})).await.ok();

    let record = format!("/checks/{}", text(&theirs["check_id"]));
    for path in ["/checks", "/checks.csv", "/ledger", "/events", &record, &format!("{record}/proof")] {
        assert!(!app.admin.get(path).await.ok().to_string().to_lowercase().contains("zebra"), "{path}");
    }
    let files = String::from_utf8_lossy(&app.database.bytes()).to_lowercase();
    assert!(!files.contains("zebra"));
    assert_eq!(files.contains("other@example.org"), app.database.engine == Engine::Sqlite);
    assert_eq!(app.admin.list(&format!("/checks?recipient={BUYER}")).await, json!([]));
    assert_eq!(app.admin.list("/checks?conversation=zebra-thread").await, json!([]));
    assert_has(
        &app.admin.get(&record).await.ok(),
        json!({"erased": true, "action": null, "allowed": false, "altered": true, "figures": [{"text": null, "amount": "19"}]}),
    );
    assert_eq!(app.admin.get("/report").await.ok(), report);
    assert_says(&app.database.run(&["verify"]), "Erased: 21 personal parts");
    assert_eq!(app.admin.post("/erasures", json!({"recipient": BUYER})).await.ok()["erased"], 0);
}

async fn a_conversation_is_erased_alone(app: &App) {
    write_to(app, BUYER, "one", "Hello").await;
    write_to(app, BUYER, "two", "Hello").await;
    for wrong in [json!({}), json!({"recipient": " "}), json!({"recipient": BUYER, "conversation": "one"})] {
        app.admin.post("/erasures", wrong).await.problem(422, "invalid_field");
    }
    assert_eq!(app.admin.post("/erasures", json!({"conversation": "one"})).await.ok()["erased"], 1);
    assert_has(
        &app.admin.list(&format!("/checks?recipient={BUYER}")).await,
        json!([{"action": {"conversation": "two"}}]),
    );
}

async fn an_erased_holder_loses_their_grant(app: &App) {
    let grant = app.grant(&["deliver", "observe"]).await;
    app.agent.post("/revisits", json!({"grant": grant, "query": "zebra print", "every": "daily"})).await.expect(201);
    let action = json!({"description": "Tell them", "recipient": "shopper", "grant": grant, "uses": ["deliver"]});
    app.agent.check(json!({"action": action, "claims": []})).await;
    assert_eq!(app.admin.post("/erasures", json!({"holder": "shopper"})).await.ok()["erased"], 3);
    assert_has(&app.admin.list("/grants").await, json!([{"holder": null, "status": "revoked"}]));
    assert_has(&app.admin.list("/revisits").await, json!([{"query": null, "status": "ended"}]));
    assert!(!app.ledger().await.contains("shopper"));
}
