use crate::rig::*;

on_both_databases!(App:
    many_checks_meet_one_escalation,
    a_waiting_agent_hears_as_soon_as_the_owner_confirms,
    it_resolves_only_when_the_objection_is_gone,
    its_addressee_may_dismiss_it,
);

async fn escalate(app: &App, key: &str) -> String {
    format!("/escalations/{}", text(&app.agent.cite(key).await["refusals"][0]["escalation_id"]))
}

async fn many_checks_meet_one_escalation(app: &App) {
    app.overdue_price("pro", "29").await;
    assert_eq!(escalate(app, "pro").await, escalate(app, "pro").await);
    let open = json!({"key": "pro", "status": "open", "opened_at": NOW, "ended_at": null, "checks": 2});
    assert_has(&app.agent.list("/escalations?status=open").await, json!([open]));
    assert_has(&app.events("escalation.opened").await, json!([{"key": "pro", "owner": DANA}]));
}

async fn a_waiting_agent_hears_as_soon_as_the_owner_confirms(app: &App) {
    app.overdue_price("pro", "29").await;
    let (replica, wait) = (app.replica(&[]).await, format!("{}?wait=60", escalate(app, "pro").await));
    let elsewhere = app.agent.at(replica.url());
    let (here, there, ()) = tokio::join!(app.agent.get(&wait), elsewhere.get(&wait), app.confirm("pro"));
    for answer in [here, there] {
        assert_has(&answer.ok(), json!({"status": "resolved", "ended_at": NOW}));
    }
    assert_has(&app.events("escalation.resolved").await, json!([{"key": "pro"}]));
    replica.stop().await;
}

async fn it_resolves_only_when_the_objection_is_gone(app: &App) {
    let status = async |path: &str| app.agent.get(path).await.ok()["status"].clone();
    let unknown = escalate(app, "new").await;
    app.claim("new", pounds("5"), json!({"owner": "sam@example.com"})).await;
    assert_eq!(status(&unknown).await, "open", "its owner has not accepted the invitation");
    app.person("sam@example.com", "owner").await;
    assert_eq!(status(&unknown).await, "resolved");

    app.claim("shoe", pounds("5"), json!({"commit_within": "1h", "last_checked_at": "2026-03-01"})).await;
    let too_old = escalate(app, "shoe").await;
    app.dana.patch("/claims/shoe", json!({"tags": ["shop"]})).await.ok();
    assert_eq!(status(&too_old).await, "open", "it may be mentioned, but the check wanted to commit");
    app.confirm("shoe").await;
    assert_eq!(status(&too_old).await, "resolved");
}

async fn its_addressee_may_dismiss_it(app: &App) {
    app.overdue_price("pro", "29").await;
    let (path, note) = (escalate(app, "pro").await, json!({"note": "We no longer sell it."}));
    let dismiss = async |who: &Client| who.post(&format!("{path}/dismiss"), note.clone()).await;
    dismiss(&app.person("sam@example.com", "owner").await).await.problem(403, "forbidden");
    assert_eq!(dismiss(&app.dana).await.ok()["status"], "dismissed");
    dismiss(&app.dana).await.problem(409, "escalation_ended");
    assert_eq!(app.agent.get(&path).await.ok().get("note"), None);
    assert_ne!(escalate(app, "pro").await, path, "the next check opens another");
}
