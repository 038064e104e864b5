use futures_util::future::join_all;

use crate::rig::*;

on_both_databases!(App:
    a_usable_claim_is_allowed,
    an_overdue_claim_is_withheld_until_its_owner_confirms,
    what_is_not_in_the_register_is_refused_and_not_evaluated,
    quoted_must_be_the_value,
    a_claim_too_old_to_commit_to_may_be_mentioned_with_its_age,
    a_commit_needs_the_stock,
    a_retry_gets_the_first_answer,
    retries_that_race_make_one_record,
    a_retry_is_outdated_once_a_claim_has_changed_or_run_out,
    what_went_out_cannot_be_taken_back,
    a_dispute_on_one_replica_refuses_the_next_check_on_another,
);

async fn a_usable_claim_is_allowed(app: &App) {
    app.claim("pro", merged(pounds("29.00"), json!({"per": "month"})), json!({})).await;
    let answer = app.agent.check(json!({
        "action": {"description": "Quote Pro", "message": "Pro is £29 a seat, so £290 for ten, inside your £500 budget."},
        "claims": [{"key": "pro", "quoted": "£29", "quantity": 10}, "PRO"],
        "other_figures": [{"text": "£500", "whose": "buyer"}],
    }));
    assert_has(
        &answer.await,
        json!({
            "allowed": true, "observation_only": true, "next": "send", "say": null, "refusals": [],
            "checked_at": NOW, "send_by": "2026-03-02T11:00:00.000000Z",
            "claims": [{"key": "pro", "state": "usable", "display": "£29.00 per month", "age": "just now"}],
            "figures": [
                {"text": "£29", "amount": "29", "currency": "GBP", "backed_by": ["pro"]},
                {"text": "£290", "backed_by": ["pro"]},
                {"text": "£500", "backed_by": []},
            ],
            "not_evaluated": [{"code": "declared_figure"}, {"code": "wording"}],
        }),
    );
}

async fn an_overdue_claim_is_withheld_until_its_owner_confirms(app: &App) {
    app.overdue_price("pro", "29").await;
    assert_has(
        &app.agent.check_message("Pro is £29.", json!(["pro"])).await,
        json!({
            "allowed": false, "next": "escalate", "send_by": null, "say": "Let me confirm that figure and get back to you.",
            "claims": [{"state": "overdue", "value": null, "display": null, "age": "4 months ago"}],
            "figures": [{"backed_by": []}], "refusals": [{"code": "overdue", "key": "pro"}],
        }),
    );
    assert_eq!(refusals(&app.admin.cite("pro").await), ["overdue"], "no role makes it allowed");
    app.confirm("pro").await;
    assert_eq!(app.agent.check_message("Pro is £29.", json!(["pro"])).await["allowed"], true);
}

async fn what_is_not_in_the_register_is_refused_and_not_evaluated(app: &App) {
    app.price("old", "9").await;
    app.admin.delete("/claims/old").await.expect(204);
    for (key, code) in [("typo", "unknown_claim"), ("old", "retired_claim")] {
        let expected = json!({
            "next": "escalate", "claims": [], "refusals": [{"code": code, "key": key}],
            "not_evaluated": [{"code": code}, {"code": "no_message"}],
        });
        assert_has(&app.agent.cite(key).await, expected);
    }
    let uncited = app.agent.check(json!({"action": "Say hello", "claims": []})).await;
    assert_has(&uncited, json!({"allowed": true, "not_evaluated": [{"code": "no_claims"}, {"code": "no_message"}]}));
    assert_eq!(refusals(&app.agent.check(json!({"action": "Offer £9", "claims": []})).await), ["unbacked_figure"]);
}

async fn quoted_must_be_the_value(app: &App) {
    app.claim("pro", merged(pounds("29"), json!({"per": "month"})), json!({})).await;
    app.claim("trial", json!({"type": "number", "amount": 14, "unit": "days"}), json!({})).await;
    app.claim("returns", json!({"type": "text", "text": "Free returns."}), json!({})).await;
    app.claim("stock", json!({"type": "stock", "in_stock": true, "quantity": 4}), json!({})).await;
    for (key, right, wrong) in [
        ("pro", &["£29", "29.00", "GBP 29 a month"][..], &["£28", "$29", "£29 a year", "cheap", "£29 or £30"][..]),
        ("trial", &["14", "14 days"], &["30 days", "14 weeks", "14%"]),
        ("returns", &["free  RETURNS."], &["No returns."]),
        ("stock", &["in stock", "4", "4 in stock"], &["out of stock", "5"]),
    ] {
        for (quotes, expected) in [(right, &[][..]), (wrong, &["value_mismatch"])] {
            for quoted in quotes {
                let answer = app.agent.check_message("Here it is.", json!([{"key": key, "quoted": quoted}])).await;
                assert_eq!(refusals(&answer), expected, "{key}: {quoted}");
            }
        }
    }
}

async fn a_claim_too_old_to_commit_to_may_be_mentioned_with_its_age(app: &App) {
    app.claim("shoe", pounds("120"), json!({"commit_within": "30 min"})).await;
    assert_eq!(app.agent.cite("shoe").await["send_by"], "2026-03-02T10:30:00.000000Z");
    app.advance(2 * HOUR);
    let mention = async |age_stated| {
        let action = json!({"description": "It was £120", "intent": "mention", "age_stated": age_stated});
        app.agent.check(json!({"action": action, "claims": ["shoe"]})).await
    };
    let too_old = json!({"state": "overdue", "reasons": ["too_old_to_commit"], "value": null});
    assert_has(&app.agent.cite("shoe").await, json!({"allowed": false, "claims": [too_old]}));
    assert_has(
        &mention(false).await,
        json!({
            "next": "revise", "refusals": [{"code": "age_not_stated"}],
            "claims": [{"state": "usable", "must_state_age": true, "age": "2 hours ago"}],
        }),
    );
    assert_eq!(mention(true).await["allowed"], true);
}

async fn a_commit_needs_the_stock(app: &App) {
    app.claim("four", json!({"type": "stock", "in_stock": true, "quantity": 4}), json!({})).await;
    app.claim("none", json!({"type": "stock", "in_stock": false}), json!({})).await;
    for (claims, intent, allowed) in [
        (json!([{"key": "four", "quantity": 4}]), "commit", true),
        (json!([{"key": "four", "quantity": 5}]), "commit", false),
        (json!([{"key": "four", "quantity": 3}, {"key": "four", "quantity": 2}]), "commit", false),
        (json!([{"key": "four", "quantity": 5}]), "mention", true),
        (json!([{"key": "none", "quantity": 1}]), "commit", false),
        (json!(["none"]), "commit", true),
    ] {
        let answer =
            app.agent.check(json!({"action": {"description": "Sell", "intent": intent}, "claims": claims})).await;
        assert_eq!(refusals(&answer), if allowed { &[][..] } else { &["out_of_stock"] }, "{claims} {intent}");
    }
}

async fn a_retry_gets_the_first_answer(app: &App) {
    app.price("pro", "29").await;
    let retrying = app.agent.with_header("idempotency-key", "one");
    let first = retrying.cite("pro").await;
    app.advance(MINUTE);
    assert_eq!(retrying.cite("pro").await, first);
    assert_eq!(app.admin.list("/checks").await.as_array().unwrap().len(), 1);
    retrying
        .post("/check_action", json!({"action": "Other", "claims": []}))
        .await
        .problem(422, "idempotency_key_reused");

    let another_agent = app.key("agent").await.with_header("idempotency-key", "one");
    assert_ne!(another_agent.cite("pro").await["check_id"], first["check_id"]);
    app.advance(DAY);
    assert_ne!(retrying.cite("pro").await["check_id"], first["check_id"]);
}

async fn retries_that_race_make_one_record(app: &App) {
    let (replica, retrying) = (app.replica(&[]).await, app.agent.with_header("idempotency-key", "one"));
    let clients = [retrying.at(replica.url()), retrying];
    let answers = join_all(clients.iter().cycle().take(20).map(|client| client.cite("unknown"))).await;
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert_has(&app.admin.list("/escalations").await, json!([{"checks": 1}]));
    replica.stop().await;
}

async fn a_retry_is_outdated_once_a_claim_has_changed_or_run_out(app: &App) {
    app.price("changes", "29").await;
    app.claim("runs-out", pounds("9"), json!({"review_interval": "1h"})).await;
    let retry = async |key| {
        let request = json!({"action": "Quote", "claims": [key]});
        app.agent.with_header("idempotency-key", key).post("/check_action", request).await
    };
    retry("changes").await.ok();
    retry("runs-out").await.ok();
    app.set_price("changes", "39").await;
    retry("changes").await.problem(409, "check_outdated");
    app.advance(HOUR);
    retry("runs-out").await.problem(409, "check_outdated");
}

async fn what_went_out_cannot_be_taken_back(app: &App) {
    let check = app.agent.check_message("Hello.", json!([])).await;
    app.key("agent").await.report(&check, json!({"outcome": "sent"})).await.problem(403, "forbidden");
    app.agent.report(&check, json!({"outcome": "not_sent"})).await.ok();
    let as_checked = app.agent.report(&check, json!({"outcome": "sent", "message": "Hello."})).await.ok();
    assert_eq!(as_checked["altered"], false);
    app.agent.report(&check, json!({"outcome": "not_sent"})).await.problem(409, "already_sent");
    app.agent.report(&check, json!({"outcome": "sent", "message": "Hello. It is £1."})).await.ok();
    assert_has(
        &app.admin.list("/checks").await,
        json!([{"outcome": "sent", "outcome_at": NOW, "altered": true, "sent_message": "Hello. It is £1."}]),
    );
    for id in ["chk_000000000001", "chk_000000009999", "nonsense"] {
        app.agent.report(&json!({"check_id": id}), json!({"outcome": "sent"})).await.problem(404, "not_found");
    }
}

async fn a_dispute_on_one_replica_refuses_the_next_check_on_another(app: &App) {
    let replica = app.replica(&[]).await;
    let elsewhere = app.agent.at(replica.url());
    for key in ["a", "b", "c", "d", "e"] {
        app.price(key, "29").await;
        let answers = join_all([&app.agent, &elsewhere].repeat(8).into_iter().map(|agent| agent.cite(key))).await;
        assert!(answers.iter().all(|answer| answer["allowed"] == true));
        app.dispute(key).await;
        assert_eq!(refusals(&elsewhere.cite(key).await), ["disputed"]);
    }
    for (line, seq) in app.ledger().await.lines().zip(1..) {
        assert_eq!(serde_json::from_str::<Value>(line).unwrap()["seq"], seq);
    }
    replica.stop().await;
}
