//! A busy writer decides checks before it has the lock. No answer may show it.

use futures_util::future::join_all;

use crate::rig::*;

on_both_databases!(App:
    a_change_on_another_replica_undoes_what_was_decided_before_it,
    a_retry_that_stores_nothing_sees_another_replicas_change_too,
    a_crowd_of_checks_counts_as_if_they_came_one_by_one,
    one_check_that_cannot_be_stored_fails_alone,
);

async fn batches(app: &App, ending: &str) -> u64 {
    let metrics = app.admin.get("/metrics").await.text;
    between(&metrics, &format!("claims_register_writer_ahead_{ending}_total "), "\n").parse().unwrap()
}

async fn get_ahead(app: &App, key: &str) {
    let before = batches(app, "stored").await;
    let is_ahead = async || {
        app.agent.cite(key).await;
        batches(app, "stored").await > before
    };
    eventually("the writer runs ahead", is_ahead).await;
}

/// The writer takes the lock each second anyway, so a round may miss the case that it is after.
async fn until_a_batch_is_undone(app: &App, round: impl AsyncFn(&str)) {
    let (before, mut rounds) = (batches(app, "undone").await, 0);
    let is_undone = async || {
        rounds += 1;
        let key = format!("item{before}.{rounds}");
        app.price(&key, "29").await;
        get_ahead(app, &key).await;
        round(&key).await;
        batches(app, "undone").await > before
    };
    eventually("a batch is undone", is_undone).await;
}

async fn a_change_on_another_replica_undoes_what_was_decided_before_it(app: &App) {
    let replica = app.replica(&[]).await;
    let elsewhere = app.admin.at(replica.url());
    until_a_batch_is_undone(app, async |key| {
        elsewhere.post(&format!("/claims/{key}/dispute"), json!({"reason": "It is 39 now."})).await.ok();
        for answer in join_all([key; 20].map(|key| app.agent.cite(key))).await {
            assert_eq!(refusals(&answer), ["disputed"]);
        }
        assert_has(&app.admin.list("/escalations").await[0], json!({"key": key, "checks": 20}));
    })
    .await;
    replica.stop().await;
}

async fn a_retry_that_stores_nothing_sees_another_replicas_change_too(app: &App) {
    let replica = app.replica(&[]).await;
    let elsewhere = app.admin.at(replica.url());
    until_a_batch_is_undone(app, async |key| {
        let (retrying, request) =
            (app.agent.with_header("idempotency-key", key), json!({"action": "Quote", "claims": [key]}));
        retrying.check(request.clone()).await;
        elsewhere.patch(&format!("/claims/{key}"), json!({"value": pounds("39")})).await.ok();
        retrying.post("/check_action", request).await.problem(409, "check_outdated");
    })
    .await;
    replica.stop().await;
}

/// Long enough to complete stored nodes of the tree, which `verify` then compares.
async fn a_crowd_of_checks_counts_as_if_they_came_one_by_one(app: &App) {
    const ACTIONS: usize = 12;
    const ATTEMPTS: usize = 25;
    app.price("pro", "29").await;
    app.overdue_price("old", "19").await;
    get_ahead(app, "pro").await;
    let attempt = async |action: usize, attempt: usize| {
        let agent = app.agent.with_header("idempotency-key", &format!("{action}.{attempt}"));
        let request = json!({"action": {"id": action.to_string(), "description": "Quote"}, "claims": ["old"]});
        let answers = join_all([&request; 3].map(|request| agent.check(request.clone()))).await;
        assert!(answers.iter().all(|answer| *answer == answers[0]));
        let reports = ["sent", "not_sent"].map(|outcome| app.agent.report(&answers[0], json!({"outcome": outcome})));
        join_all(reports).await[0].ok();
    };
    for action in 0..ACTIONS {
        join_all((0..ATTEMPTS).map(|number| attempt(action, number))).await;
    }

    assert_has(&app.admin.list("/escalations").await, json!([{"key": "old", "checks": ACTIONS * ATTEMPTS}]));
    assert_has(&app.events("escalation.opened").await, json!([{"key": "old"}]));
    assert_eq!(
        each(&app.admin.list("/checks?allowed=false&limit=1000").await, "outcome"),
        ["sent"; ACTIONS * ATTEMPTS]
    );
    assert_eq!(app.ledger().await.matches("attempt_of").count(), ACTIONS * (ATTEMPTS - 1));
    assert_eq!(batches(app, "undone").await, 0);
}

async fn one_check_that_cannot_be_stored_fails_alone(app: &App) {
    let refuse_one_agent = match app.database.engine {
        Engine::Sqlite => {
            "CREATE TRIGGER no BEFORE INSERT ON checks WHEN NEW.agent = 'agent' BEGIN SELECT RAISE(ABORT, 'no'); END"
        }
        Engine::Postgres => "ALTER TABLE checks ADD CHECK (agent <> 'agent')",
    };
    app.database.execute(refuse_one_agent).await;
    let doomed = app.key("agent").await;
    until_a_batch_is_undone(app, async |key| {
        let agents = [&app.agent, &app.agent, &doomed, &app.agent, &app.agent];
        let answers =
            join_all(agents.map(|agent| agent.post("/check_action", json!({"action": "Quote", "claims": [key]}))))
                .await;
        assert_eq!(answers.iter().map(|answer| answer.status).collect::<Vec<_>>(), [200, 200, 503, 200, 200]);
    })
    .await;
}

#[actix_web::test]
#[ignore = "needs PostgreSQL: scripts/postgres run cargo test -- --ignored"]
async fn a_batch_whose_commit_is_in_doubt_is_not_run_again() {
    let app = App::new(Engine::Postgres).await;
    // Only the first try is cut off, since a sequence is not rolled back. A second one would be answered with 200.
    let hang_up_at_commit = "CREATE SEQUENCE tries;
        CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('tries') = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); END IF;
            RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER doubt AFTER INSERT ON checks INITIALLY DEFERRED
            FOR EACH ROW WHEN (NEW.agent = 'agent') EXECUTE FUNCTION hang_up()";
    app.database.execute(hang_up_at_commit).await;
    let unlucky = app.key("agent").await;
    app.price("pro", "29").await;
    get_ahead(&app, "pro").await;
    unlucky.post("/check_action", json!({"action": "Quote", "claims": ["pro"]})).await.problem(503, "unavailable");
    assert_eq!(unlucky.cite("pro").await["allowed"], true);
    app.finish().await;
}
