use super::*;

on_both_databases!(App:
    a_price_changes_at_its_time_with_no_job_on_two_replicas,
    a_scheduled_drop_fires_a_watch_and_is_in_the_history,
    a_change_before_the_job_does_not_skip_the_scheduled_value,
    setting_the_next_value_is_a_change_for_who_may_confirm,
);

const UNTIL_THE_CHANGE: Duration = Duration::from_secs(29 * 86_400 + 14 * 3_600);
const MICROSECOND: Duration = Duration::from_micros(1);

async fn with_a_drop(app: &App) {
    app.claim("shoe", pounds("120"), json!({"statement": "Shoe", "next": {"from": CHANGE, "value": pounds("90")}}))
        .await;
}

async fn a_price_changes_at_its_time_with_no_job_on_two_replicas(app: &App) {
    with_a_drop(app).await;
    app.advance(UNTIL_THE_CHANGE - MICROSECOND);
    let replica = app.replica(&[]).await;
    let agents = [app.agent.clone(), app.agent.at(replica.url())];
    let retrying = app.agent.with_header("idempotency-key", "one");
    assert_has(&retrying.check(plain("The shoe is £120.")).await, json!({"allowed": true, "send_by": CHANGE}));
    for (right, wrong, version) in [("120", "90", 1), ("90", "120", 2)] {
        for agent in &agents {
            assert_eq!(agent.check(plain(&format!("The shoe is £{right}."))).await["allowed"], true);
            assert_eq!(
                refusals(&agent.check_message(&format!("£{wrong}"), json!(["shoe"])).await),
                ["unbacked_figure"]
            );
            let seen = json!({"value": pounds(right), "version": version, "state": "usable", "last_checked_at": NOW, "next": null});
            assert_has(&agent.get("/claims/shoe").await.ok(), seen);
        }
        if version == 1 {
            app.advance(MICROSECOND);
            replica.advance(MICROSECOND);
        }
    }
    retrying.post("/check_action", plain("The shoe is £120.")).await.problem(409, "check_outdated");
    for (as_of, amount) in [("2026-03-31T23:59:59.999999Z", "120"), (CHANGE, "90")] {
        assert_eq!(app.admin.get(&format!("/claims/shoe?as_of={as_of}")).await.ok()["value"], pounds(amount));
    }
    replica.stop().await;
}

async fn watch_for_the_drop(app: &App) {
    let watch = json!({"grant": app.grant(&["deliver", "observe"]).await, "key": "shoe", "below": 100});
    app.agent.post("/watches", watch).await.expect(201);
}

async fn a_scheduled_drop_fires_a_watch_and_is_in_the_history(app: &App) {
    with_a_drop(app).await;
    watch_for_the_drop(app).await;
    app.pass(UNTIL_THE_CHANGE - MICROSECOND).await;
    assert_eq!(app.events("watch.fired").await, json!([]));
    app.pass(MINUTE).await;
    app.pass(MINUTE).await;
    assert_has(&app.events("watch.fired").await, json!([{"display": "£90.00", "was": pounds("120")}]));
    let history =
        json!([{"version": 1}, {"type": "claim.took_effect", "at": CHANGE, "version": 2, "value": pounds("90")}]);
    assert_has(&app.admin.list("/claims/shoe/history").await, history);

    let stale = app.agent.check(plain("The shoe is £120.")).await;
    let record = app.admin.get(&format!("/checks/{}", text(&stale["check_id"]))).await.ok();
    assert_has(&record["figures"], json!([{"cause": "stale", "until": CHANGE}]));
}

async fn a_change_before_the_job_does_not_skip_the_scheduled_value(app: &App) {
    with_a_drop(app).await;
    watch_for_the_drop(app).await;
    app.advance(UNTIL_THE_CHANGE + MINUTE);
    app.admin.patch("/claims/shoe", json!({"version": 1, "value": pounds("120")})).await.problem(409, "stale_version");
    app.set_price("shoe", "110").await;
    let values = [("120", 1), ("90", 2), ("110", 3)]
        .map(|(amount, version)| json!({"value": pounds(amount), "version": version}));
    assert_has(&app.admin.list("/claims/shoe/history").await, json!(values));
    assert_has(&app.events("watch.fired").await, json!([{"display": "£90.00"}]));
}

async fn setting_the_next_value_is_a_change_for_who_may_confirm(app: &App) {
    app.price("pro", "29").await;
    let next = |amount, announced| json!({"next": {"from": CHANGE, "value": pounds(amount), "announced": announced}});
    assert_eq!(app.admin.patch("/claims/pro", next("32", true)).await.ok()["state"], "overdue");
    assert_has(&app.agent.get("/claims/pro").await.ok(), json!({"value": null, "next": null}));
    assert_eq!(app.dana.patch("/claims/pro", next("33", false)).await.ok()["state"], "usable");
    assert_eq!(app.admin.patch("/claims/pro", next("33", true)).await.ok()["state"], "usable");
    assert_has(&app.agent.get("/claims/pro").await.ok()["next"], json!({"from": CHANGE, "display": "£33.00"}));
    assert_has(
        &app.admin.patch("/claims/pro", json!({"next": null})).await.ok(),
        json!({"state": "usable", "next": null}),
    );
    app.pass(UNTIL_THE_CHANGE).await;
    assert_eq!(app.look_at("pro").await["value"], pounds("29"));
}
