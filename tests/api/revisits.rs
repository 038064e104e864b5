use crate::rig::*;

on_both_databases!(App:
    a_revisit_speaks_only_of_what_is_new,
    a_weekly_revisit_runs_weekly_whatever_came_of_it,
    none_runs_more_than_once_a_day,
    what_could_not_be_read_is_incomplete,
    a_revisit_ends_with_its_grant,
);

async fn shoe(app: &App, subject: &str, amount: &str) {
    app.claim(
        subject,
        pounds(amount),
        json!({"subject": subject, "statement": "Running shoe", "review_interval": "1 year"}),
    )
    .await;
}

async fn revisit(app: &App, every: &str) -> String {
    let new = json!({"grant": app.grant(&["deliver", "observe"]).await, "query": "running shoes", "every": every});
    format!("/revisits/{}", text(&app.agent.post("/revisits", new).await.expect(201)["id"]))
}

async fn evidence(app: &App, revisit: &str) -> Value {
    app.agent.get(&format!("{revisit}/evidence")).await.ok()
}

async fn a_revisit_speaks_only_of_what_is_new(app: &App) {
    for subject in ["goes", "moves", "stays"] {
        shoe(app, subject, "100").await;
    }
    let path = revisit(app, "daily").await;
    app.pass(DAY).await;
    assert_eq!(evidence(app, &path).await["outcome"], "empty");
    assert_eq!(app.events("revisit.woke").await, json!([]));

    shoe(app, "appears", "70").await;
    app.set_price("moves", "80").await;
    app.admin.delete("/claims/goes").await.expect(204);
    app.pass(DAY).await;
    app.pass(DAY).await;
    let news = json!({
        "outcome": "result", "appeared": [{"subject": "appears"}], "gone": [{"subject": "goes"}],
        "moved": [{"subject": "moves", "claims": [{"display": "£80.00"}]}],
    });
    assert_has(&app.events("revisit.woke").await, json!([news]));
}

async fn a_weekly_revisit_runs_weekly_whatever_came_of_it(app: &App) {
    // A search that would be cut off fails, so this revisit starts with no snapshot.
    let too_many: String = (0..101).map(|number| format!("s{number},Running shoe,£5\n")).collect();
    app.dana.import("review_interval=1y&last_checked=2026-03-01", format!("sku,name,price\n{too_many}")).await.ok();
    let path = revisit(app, "weekly").await;
    for (day, next_due) in [(6, "03-09"), (1, "03-16"), (1, "03-16"), (6, "03-23")] {
        app.pass(day * DAY).await;
        assert_eq!(app.agent.get(&path).await.ok()["next_due_at"], format!("2026-{next_due}T10:00:00.000000Z"));
    }
    assert_eq!(evidence(app, &path).await["outcome"], "failed");
    app.admin.delete("/claims/s0.price").await.expect(204);
    app.pass(7 * DAY).await;
    assert_eq!(each(&app.events("revisit.woke").await, "outcome"), ["failed", "incomplete"]);
    assert_eq!(evidence(app, &path).await["outcome"], "empty");
}

async fn none_runs_more_than_once_a_day(app: &App) {
    let path = revisit(app, "15 min").await;
    assert_has(&app.agent.get(&path).await.ok(), json!({"every": "P1D", "next_due_at": "2026-03-03T10:00:00.000000Z"}));
    app.advance(30 * DAY);
    let replica = app.replica(&[]).await;
    let (here, there) = tokio::join!(app.run_jobs(), replica.run_jobs());
    here.and(there).unwrap();
    app.pass(23 * HOUR).await;
    assert_eq!(app.ledger().await.matches("revisit.ran").count(), 1);
    replica.stop().await;
}

async fn what_could_not_be_read_is_incomplete(app: &App) {
    shoe(app, "trail", "7319").await;
    let path = revisit(app, "daily").await;
    app.dispute("trail").await;
    assert_has(&evidence(app, &path).await, json!({"outcome": "incomplete", "appeared": [], "gone": [], "moved": []}));
}

async fn a_revisit_ends_with_its_grant(app: &App) {
    let path = revisit(app, "daily").await;
    let grant = app.agent.get(&path).await.ok()["grant"].clone();
    app.admin.delete(&format!("/grants/{}", text(&grant))).await.expect(204);
    assert_has(&app.agent.get(&path).await.ok(), json!({"status": "ended", "next_due_at": null}));
    shoe(app, "new", "70").await;
    app.pass(DAY).await;
    assert_eq!(app.events("revisit.woke").await, json!([]));
}
