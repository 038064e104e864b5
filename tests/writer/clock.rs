//! A clock that is wrong, and then corrected. `reset-clock` is the real program, so these tests end at the real time.

use crate::rig::*;

on_both_databases!(App:
    a_small_step_back_is_waited_for,
    nothing_is_judged_while_the_clock_is_behind,
    a_reset_brings_time_back_and_voids_the_checks_of_the_jump,
    a_reset_lets_a_feed_and_a_retry_start_afresh,
    a_value_that_was_set_during_the_jump_needs_a_new_check,
);
#[cfg(target_os = "linux")]
on_both_databases!(App: a_server_that_starts_behind_says_so_once);

const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);

/// Leaves the clock stopped at that much after the real time.
fn jump(app: &App, ahead: Duration) {
    app.let_time_run();
    app.advance(ahead);
}

async fn a_small_step_back_is_waited_for(app: &App) {
    app.advance(DAY);
    let before = app.agent.cite("a").await["checked_at"].clone();
    app.step_back(Duration::from_secs(2));
    assert_eq!(app.agent.cite("a").await["checked_at"], before);
    app.nobody().get("/readyz").await.ok();
}

async fn nothing_is_judged_while_the_clock_is_behind(app: &App) {
    let (replica, check) = (app.replica(&[]).await, json!({"action": "Quote", "claims": ["pro"]}));
    app.advance(YEAR);
    app.claim("pro", pounds("29"), json!({"subject": "pro"})).await;
    app.step_back(YEAR);
    replica.run_jobs().await.unwrap();
    for agent in [app.agent.at(replica.url()), app.agent.clone()] {
        for path in ["/claims/pro", "/claims", "/subjects?q=pro", "/readyz"] {
            assert_says(&agent.get(path).await.problem(503, "clock_behind"), "reset-clock");
        }
        // More than it takes for the writer to run ahead of the lock.
        for _ in 0..12 {
            agent.post("/check_action", check.clone()).await.problem(503, "clock_behind");
        }
        agent.get("/healthz").await.ok();
    }
    assert_says(&app.admin.get("/metrics").await.text, "claims_register_clock_behind 1");

    // It may also be that the later time was the right one.
    app.advance(YEAR);
    assert_eq!(app.agent.check(check).await["allowed"], true);
    replica.stop().await;
}

async fn a_reset_brings_time_back_and_voids_the_checks_of_the_jump(app: &App) {
    app.let_time_run();
    assert_says(&app.database.run(&["reset-clock"]), "nothing was changed");
    for key in ["before", "during"] {
        app.price(key, "29").await;
    }
    jump(app, YEAR);
    app.run_jobs().await.unwrap();
    app.confirm("during").await;
    app.agent.cite("before").await;
    let signed_in_ahead = app.sign_in(DANA).await;
    let checkpoint = app.database.file("checkpoint", app.admin.get("/ledger/checkpoint").await.text);
    app.let_time_run();

    assert_says(&app.database.run(&["reset-clock", "--dry-run"]), "1 claim.\n  during\n");
    app.nobody().get("/readyz").await.problem(503, "clock_behind");
    assert_says(&app.database.run(&["reset-clock"]), "1 claim.\n  during");
    assert_says(&app.database.run(&["reset-clock"]), "nothing was changed");

    app.nobody().get("/readyz").await.ok();
    assert_eq!(app.agent.cite("before").await["allowed"], true);
    assert_eq!(refusals(&app.agent.cite("during").await), ["overdue"]);
    signed_in_ahead.get("/claims").await.expect(401);
    assert_has(&app.admin.list("/escalations?status=open").await, json!([{"key": "during"}]));
    assert_has(&app.admin.get("/report").await.ok(), json!({"checks": 3}));
    assert_has(&app.admin.get(&format!("/claims/during?as_of={}", app.now())).await.ok(), json!({"state": "overdue"}));

    app.confirm("during").await;
    app.pass(91 * DAY).await;
    assert_eq!(refusals(&app.agent.cite("during").await), ["overdue"]);
    assert_has(&app.events("claim.overdue").await, json!([{"count": 2}, {"count": 2}]));
    assert_has(&app.events("ledger.checkpoint").await, json!([{}, {}]));
    app.database.run(&["verify", "--checkpoint", &checkpoint]);
}

async fn a_reset_lets_a_feed_and_a_retry_start_afresh(app: &App) {
    let push = async |amount: &str| {
        let reading = json!({"key": "shoe", "outcome": "result", "value": pounds(amount), "source_time": app.now()});
        app.admin.post("/sources/feed/readings", json!({"readings": [reading]})).await.ok()
    };
    let retry =
        async || app.agent.with_header("idempotency-key", "one").check(json!({"action": "Greet", "claims": []})).await;
    app.admin.post("/sources", json!({"name": "feed", "kind": "push", "trust": "authority", "owner": DANA})).await;
    jump(app, YEAR);
    push("120").await;
    let first = retry().await;
    app.let_time_run();
    app.database.run(&["reset-clock"]);

    assert_eq!(refusals(&app.agent.cite("shoe").await), ["overdue"]);
    assert_eq!(each(&app.agent.list("/claims?state=overdue").await, "key"), ["shoe"]);
    let late = json!({"key": "shoe", "outcome": "result", "value": pounds("1"), "source_time": NOW});
    assert_has(
        &app.admin.post("/sources/feed/readings", json!({"readings": [late]})).await.ok(),
        json!({"skipped": 1}),
    );
    assert_has(&push("95").await, json!({"changed": 1}));
    assert_eq!(app.agent.check_message("It is £95.", json!(["shoe"])).await["allowed"], true);
    assert!(text(&retry().await["send_by"]) < text(&first["checked_at"]));
}

async fn a_value_that_was_set_during_the_jump_needs_a_new_check(app: &App) {
    app.let_time_run();
    let (today, file) = (app.now()[..10].to_owned(), "key,statement,value\nsame,A plan,£29\nsale,A plan,£19\n");
    for key in ["same", "sale"] {
        app.overdue_price(key, "29").await;
    }
    jump(app, YEAR);
    app.admin.import(&format!("last_checked={today}"), file).await.ok();
    app.confirm("same").await;
    app.let_time_run();
    assert_says(&app.database.run(&["reset-clock"]), "2 claims.\n  sale\n  same");

    assert_eq!(refusals(&app.agent.cite("sale").await), ["overdue"]);
    app.admin.import(&format!("last_checked={today}"), file).await.ok();
    assert_eq!(app.agent.cite("same").await["allowed"], true);
}

#[cfg(target_os = "linux")]
async fn a_server_that_starts_behind_says_so_once(app: &App) {
    jump(app, HOUR);
    app.agent.cite("a").await;
    let server = Process::start(&app.database, &[]);
    for _ in 0..3 {
        server.client("").get("/readyz").await.problem(503, "clock_behind");
    }
    assert_eq!(server.log().matches("reset-clock").count(), 1, "{}", server.log());
    assert_says(&app.database.fail(&["key", "add", "late", "--role", "agent"]), "reset-clock");

    app.database.run(&["reset-clock"]);
    eventually("it has noticed", async || server.log().contains("agree again")).await;
    server.client(&app.agent.token).cite("a").await;
}
