//! Bad input gets a problem document that names the field, and stores nothing.

use crate::rig::*;

on_both_databases!(App: a_wrong_body_is_named, a_wrong_request_is_named, a_database_that_fails_never_allows, one_failing_command_fails_alone);

async fn a_wrong_body_is_named(app: &App) {
    let before = app.ledger().await;
    let claim = |wrong| {
        (
            "/claims",
            merged(json!({"key": "a", "statement": "A", "value": pounds("29"), "review_interval": "1d"}), wrong),
        )
    };
    let check = |wrong| ("/check_action", merged(json!({"action": "Quote", "claims": []}), wrong));
    let action = |wrong| check(json!({"action": merged(json!({"description": "Quote"}), wrong)}));
    for ((path, body), code, named) in [
        (claim(json!({"onwer": DANA})), "unknown_field", "onwer"),
        (claim(json!({"sku64": "a"})), "unknown_field", "unknown field `sku64`"),
        (
            check(json!({"claims": [{"key": "a", "quantity": 0}]})),
            "invalid_field",
            "expected a whole number, 1 or more",
        ),
        (claim(json!({"key": "a b"})), "invalid_field", "`key`"),
        (claim(json!({"statement": 7})), "invalid_field", "`statement`"),
        (claim(json!({"statement": "A\0"})), "invalid_field", "`statement`"),
        (claim(json!({"statement": "Only £29"})), "statement_repeats_value", "`statement`"),
        (
            claim(json!({"value": {"type": "money", "amount": "1", "currency": "QQQ"}})),
            "invalid_field",
            "`value.currency`",
        ),
        (claim(json!({"value": {"type": "money", "amount": "1"}})), "invalid_field", "`currency`"),
        (claim(json!({"value": pounds("1,299")})), "invalid_field", "`value.amount`"),
        (claim(json!({"review_interval": "3m"})), "invalid_field", "ambiguous"),
        (claim(json!({"commit_within": "2d"})), "invalid_field", "`commit_within`"),
        (claim(json!({"last_checked_at": "2026-03-03"})), "invalid_field", "future"),
        (claim(json!({"evidence_url": "javascript:alert(1)"})), "invalid_field", "`evidence_url`"),
        (("/check_action", json!({"claims": []})), "missing_field", "`action`: missing"),
        (("/check_action", json!({"action": {"id": "7"}})), "invalid_field", "`message`"),
        (check(json!({"context": [{"role": "user", "text": "Hi"}]})), "invalid_field", "context[0].role"),
        (check(json!({"claims": [{"quantity": 1}]})), "missing_field", "`claims[0].key`"),
        (("/check_action", json!([])), "invalid_field", "object"),
        (check(json!({"claim": ["a"]})), "unknown_field", "claim"),
        (check(json!({"claims": [{"key": "a", "qouted": "£1"}]})), "unknown_field", "qouted"),
        (check(json!({"claims": [{"key": "a", "quantity": 0}]})), "invalid_field", "claims[0].quantity"),
        (check(json!({"claims": vec!["a"; 201]})), "over_limit", "200"),
        (action(json!({"mesage": "£1"})), "unknown_field", "mesage"),
        (action(json!({"intent": "chat"})), "invalid_field", "action.intent"),
        (action(json!({"message": "é".repeat(100_001)})), "over_limit", "action.message"),
        (action(json!({"recipient": "a".repeat(513)})), "over_limit", "action.recipient"),
    ] {
        assert_says(&app.admin.post(path, body).await.problem(422, code), named);
    }
    assert_eq!(app.ledger().await, before);
}

async fn a_wrong_request_is_named(app: &App) {
    let twice = r#"{"action": "a", "claims": ["unknown"], "claims": []}"#;
    for (method, path, body, status, code, named) in [
        ("POST", "/check_action", "{\"action\": ".to_owned(), 400, "not_json", "line 1"),
        ("POST", "/check_action", twice.to_owned(), 422, "invalid_field", "claims"),
        ("POST", "/check_action", " ".repeat((1 << 20) + 1), 413, "too_large", "1 MiB"),
        ("POST", "/check_action?force=true", String::new(), 422, "unknown_field", "force"),
        ("GET", "/claims?stat=usable", String::new(), 422, "unknown_field", "stat"),
        ("GET", "/claims?limit=1001", String::new(), 422, "invalid_field", "`limit`"),
        ("GET", "/claims?q=%00", String::new(), 422, "invalid_field", "NUL"),
        ("GET", "/checks?cursor=zz", String::new(), 422, "invalid_field", "`cursor`"),
        ("GET", "/checks?from=January", String::new(), 422, "invalid_field", "`from`"),
        ("GET", "/nothing", String::new(), 404, "not_found", "/openapi.json"),
        ("PUT", "/claims", String::new(), 405, "method_not_allowed", "GET, POST"),
    ] {
        assert_says(&app.admin.send(method, path, body).await.problem(status, code), named);
    }
}

async fn a_database_that_fails_never_allows(app: &App) {
    app.price("pro", "29").await;
    assert_eq!(app.agent.cite("pro").await["allowed"], true);
    app.database.execute("ALTER TABLE ledger RENAME TO mislaid").await;
    let answer = app.agent.post("/check_action", json!({"action": "Quote", "claims": ["pro"]})).await;
    assert_says(&answer.problem(503, "unavailable"), "Do not send");
    assert_eq!(answer.header("retry-after"), "1");
    app.database.execute("ALTER TABLE mislaid RENAME TO ledger").await;
    assert_eq!(app.agent.cite("pro").await["allowed"], true);
}

async fn one_failing_command_fails_alone(app: &App) {
    app.database.refuse_rows("claims", "id", "bad").await;
    let keys = ["a", "b", "c", "d", "bad", "e", "f", "g"];
    let create = |key| {
        app.admin.post("/claims", json!({"key": key, "statement": "A", "value": pounds("1"), "review_interval": "1d"}))
    };
    let answers = futures_util::future::join_all(keys.map(create)).await;
    assert_eq!(
        answers.iter().map(|answer| answer.status).collect::<Vec<_>>(),
        [201, 201, 201, 201, 503, 201, 201, 201]
    );
}
