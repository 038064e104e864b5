//! Reviews of checks, what an owner sees of them, and what an erasure takes with it.

use crate::rig::*;

on_both_databases!(App:
    the_latest_review_counts,
    an_owner_sees_the_refusals_of_their_claims_and_no_buyer,
    an_erasure_takes_the_notes_and_each_spelling_of_an_address,
    a_replaced_key_works_beside_the_new_one_for_a_day,
    a_delegate_who_was_demoted_does_not_regain_the_power,
);

const SAM: &str = "sam@example.com";

async fn checked(app: &App, key: &str, message: &str, recipient: &str) -> String {
    let action = json!({"message": message, "description": recipient, "recipient": recipient, "conversation": recipient, "metadata": {"mail": recipient}});
    format!("/checks/{}", text(&app.agent.check(json!({"action": action, "claims": [key]})).await["check_id"]))
}

async fn review(client: &Client, check: &str, verdict: &str) -> Answer {
    client.post(&format!("{check}/review"), json!({"verdict": verdict, "note": "Zebra asked."})).await
}

async fn the_latest_review_counts(app: &App) {
    app.price("pro", "29").await;
    let (refused, allowed) =
        (checked(app, "pro", "It is £19.", "a").await, checked(app, "pro", "It is £29.", "a").await);
    checked(app, "pro", "It is £9.", "a").await;
    for (check, misfit) in [(&refused, "missed"), (&allowed, "false_alarm")] {
        review(&app.admin, check, misfit).await.expect(422);
    }
    for (check, verdict) in [(&refused, "right"), (&allowed, "missed"), (&refused, "false_alarm")] {
        review(&app.dana, check, verdict).await.ok();
    }
    let before = app.ledger().await;
    review(&app.dana, &refused, "false_alarm").await.ok();
    assert_eq!(app.ledger().await, before);
    assert_has(
        &app.admin.get(&refused).await.ok(),
        json!({"review": {"verdict": "false_alarm", "note": "Zebra asked."}}),
    );
    for (reviewed, count) in [("true", 2), ("false", 1), ("right", 0), ("false_alarm", 1), ("missed", 1)] {
        assert_eq!(
            each(&app.admin.list(&format!("/checks?reviewed={reviewed}")).await, "check_id").len(),
            count,
            "{reviewed}"
        );
    }
    let by_review = json!([{"name": "right", "checks": 0}, {"checks": 1, "refused": 1}, {"checks": 1, "refused": 0}]);
    assert_has(&app.admin.get("/report").await.ok()["by_review"], by_review);
}

async fn an_owner_sees_the_refusals_of_their_claims_and_no_buyer(app: &App) {
    let sam = app.person(SAM, "owner").await;
    app.price("pro", "29").await;
    app.claim("team", pounds("49"), json!({"owner": SAM})).await;
    let mut checks = Vec::new();
    for (key, message) in [("pro", "Zebra@example.org: £19."), ("pro", "It is £29."), ("team", "It is £9.")] {
        checks.push(checked(app, key, message, "zebra@example.org").await);
    }
    let (listed, read) = (app.dana.list("/checks").await, app.dana.get(&checks[0]).await.ok());
    assert_has(&listed, json!([{"action": {"message": format!("{}: £19.", "•".repeat(17))}}]));
    assert!(!format!("{listed} {read}").contains("zebra"));
    for query in ["search=zebra", "q=zebra@example.org", "allowed=true"] {
        assert_eq!(app.dana.list(&format!("/checks?{query}")).await, json!([]), "{query}");
    }
    for path in [&*checks[1], &checks[2], "/checks?recipient_has=z", "/checks?conversation=z"] {
        app.dana.get(path).await.expect(403);
    }
    review(&app.dana, &checks[2], "right").await.expect(403);
    sam.patch(&format!("/users/{SAM}"), json!({"delegate": DANA})).await.ok();
    review(&app.dana, &checks[2], "right").await.ok();
}

async fn an_erasure_takes_the_notes_and_each_spelling_of_an_address(app: &App) {
    app.price("pro", "29").await;
    let mut checks = Vec::new();
    for recipient in ["Ann Lee <Ann@example.org>", "ann@example.org", "Jo <joann@example.org>"] {
        checks.push(checked(app, "pro", "It is £19.", recipient).await);
    }
    review(&app.admin, &checks[0], "right").await.ok();
    assert_has(&app.admin.post("/erasures", json!({"recipient": "ann@example.org"})).await.ok(), json!({"erased": 3}));
    assert_has(
        &app.admin.get(&checks[0]).await.ok(),
        json!({"erased": true, "review": {"verdict": "right", "note": null}}),
    );
    assert_has(&app.admin.get(&checks[2]).await.ok(), json!({"erased": false}));
    assert_has(&review(&app.admin, &checks[1], "right").await.ok(), json!({"note": null}));
    assert!(!app.admin.get("/ledger").await.text.contains("Zebra"));
}

async fn a_replaced_key_works_beside_the_new_one_for_a_day(app: &App) {
    let replace =
        async || app.admin.with_token(text(&app.admin.post("/keys/sales/replace", json!({})).await.expect(201)["key"]));
    let second = replace().await;
    app.advance(23 * HOUR);
    app.agent.get("/claims").await.ok();
    let third = replace().await;
    app.advance(2 * HOUR);
    app.agent.get("/claims").await.expect(401);
    for key in [&second, &third] {
        key.get("/claims").await.ok();
    }
    app.admin.delete("/keys/sales").await.expect(204);
    for key in [&second, &third] {
        key.get("/claims").await.expect(401);
    }
    app.admin.post("/keys/sales/replace", json!({})).await.expect(404);
}

async fn a_delegate_who_was_demoted_does_not_regain_the_power(app: &App) {
    let sam = app.person(SAM, "owner").await;
    app.price("pro", "29").await;
    app.dana.patch(&format!("/users/{DANA}"), json!({"delegate": SAM})).await.ok();
    for role in ["auditor", "owner"] {
        assert_has(&app.admin.patch(&format!("/users/{SAM}"), json!({"role": role})).await.ok(), json!({"email": SAM}));
        assert_has(&app.admin.list("/users").await, json!([{"email": DANA, "delegate": null}, {}]));
    }
    sam.patch("/claims/pro", json!({"tags": ["a"]})).await.expect(403);
}
