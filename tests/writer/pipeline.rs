//! A busy writer decides checks before it has the lock. No answer may show it.

use futures_util::future::join_all;

use crate::rig::*;

on_both_databases!(App:
    a_change_on_another_replica_undoes_what_was_decided_before_it,
    a_retry_that_stores_nothing_sees_another_replicas_change_too,
    an_outcome_from_another_replica_is_seen_once_the_lock_is_taken_again,
    a_claim_runs_out_between_two_takings_of_the_lock,
    a_crowd_of_checks_counts_as_if_they_came_one_by_one,
    a_catalogue_too_large_to_keep_is_still_current,
    one_check_that_cannot_be_stored_fails_alone,
);

pub async fn batches(app: &App, ending: &str) -> u64 {
    let metrics = app.admin.get("/metrics").await.text;
    between(&metrics, &format!("claims_register_writer_ahead_{ending}_total "), "\n").parse().unwrap()
}

/// It then stays ahead for as long as the test's clock stands still.
async fn get_ahead(app: &App) {
    app.price("pro", "29").await;
    for _ in 0..10 {
        app.agent.cite("pro").await;
    }
    assert_ne!(batches(app, "stored").await, 0);
}

async fn a_change_on_another_replica_undoes_what_was_decided_before_it(app: &App) {
    let replica = app.replica(&[]).await;
    get_ahead(app).await;
    app.admin.at(replica.url()).post("/claims/pro/dispute", json!({"reason": "It is 39 now."})).await.ok();
    for answer in join_all(["pro"; 20].map(|key| app.agent.cite(key))).await {
        assert_eq!(refusals(&answer), ["disputed"]);
    }
    assert_has(&app.admin.list("/escalations").await, json!([{"key": "pro", "checks": 20}]));
    assert_eq!(batches(app, "undone").await, 1);
    replica.stop().await;
}

async fn a_retry_that_stores_nothing_sees_another_replicas_change_too(app: &App) {
    let (replica, retrying) = (app.replica(&[]).await, app.agent.with_header("idempotency-key", "one"));
    let request = json!({"action": "Quote", "claims": ["pro"]});
    get_ahead(app).await;
    retrying.check(request.clone()).await;
    app.admin.at(replica.url()).patch("/claims/pro", json!({"value": pounds("39")})).await.ok();
    retrying.post("/check_action", request).await.problem(409, "check_outdated");
    assert_eq!(batches(app, "undone").await, 1);
    replica.stop().await;
}

async fn an_outcome_from_another_replica_is_seen_once_the_lock_is_taken_again(app: &App) {
    let replica = app.replica(&[]).await;
    get_ahead(app).await;
    let check = app.agent.cite("pro").await;
    app.agent.report(&check, json!({"outcome": "not_sent"})).await.ok();
    app.agent.at(replica.url()).report(&check, json!({"outcome": "sent"})).await.ok();
    app.advance(MINUTE);
    app.agent.report(&check, json!({"outcome": "not_sent"})).await.problem(409, "already_sent");
    assert_eq!(batches(app, "undone").await, 0);
    replica.stop().await;
}

async fn a_claim_runs_out_between_two_takings_of_the_lock(app: &App) {
    app.claim("sale", pounds("9"), json!({"expires_at": "2026-03-02T10:00:00.5Z"})).await;
    get_ahead(app).await;
    let before = batches(app, "stored").await;
    for expected in [&[][..], &["overdue"]] {
        app.advance(Duration::from_millis(400));
        assert_eq!(refusals(&app.agent.cite("sale").await), expected);
    }
    assert_eq!(batches(app, "stored").await, before + 2);
}

async fn a_catalogue_too_large_to_keep_is_still_current(app: &App) {
    const CLAIMS: usize = 4_400;
    let rows: String = (0..CLAIMS).map(|number| format!("item{number},Item {number},£{number}.50\n")).collect();
    let options = format!("owner={DANA}&review_interval=90d&last_checked=2026-03-01");
    app.admin.import(&options, format!("key,statement,value\n{rows}")).await.ok();
    let wrongly_quoted = async || {
        let mut wrong = Vec::new();
        for first in (0..CLAIMS).step_by(200) {
            let quote = |number| json!({"key": format!("item{number}"), "quoted": format!("£{number}.50")});
            let answer = app.agent.check_message("Hello", (first..first + 200).map(quote).collect()).await;
            wrong.extend(each(&answer["refusals"], "key").into_iter().map(str::to_owned));
        }
        wrong
    };
    assert_eq!(wrongly_quoted().await, [""; 0]);
    app.set_price("item4000", "1").await;
    assert_eq!(wrongly_quoted().await, ["item4000"]);
}

/// Long enough to complete stored nodes of the tree, which `verify` then compares.
async fn a_crowd_of_checks_counts_as_if_they_came_one_by_one(app: &App) {
    const ACTIONS: usize = 12;
    const ATTEMPTS: usize = 25;
    app.overdue_price("old", "19").await;
    get_ahead(app).await;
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
    app.database.refuse_rows("checks", "agent", "agent").await;
    let doomed = app.key("agent").await;
    get_ahead(app).await;
    // Enough of them that it shares its batch.
    let mut agents = [(&app.agent, 200); 30];
    agents[15] = (&doomed, 503);
    let request = json!({"action": "Quote", "claims": ["pro"]});
    let answers = join_all(agents.map(|(agent, _)| agent.post("/check_action", request.clone()))).await;
    assert_eq!(answers.iter().map(|answer| answer.status).collect::<Vec<_>>(), agents.map(|(_, status)| status));
    assert_eq!(batches(app, "undone").await, 1);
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
    get_ahead(&app).await;
    unlucky.post("/check_action", json!({"action": "Quote", "claims": ["pro"]})).await.problem(503, "unavailable");
    assert_eq!(unlucky.cite("pro").await["allowed"], true);
    app.finish().await;
}
