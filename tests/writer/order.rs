//! Changes take effect in the order in which they were accepted, also where large work breaks off.

use super::slices::{OPTIONS, price_list};
use crate::rig::*;

on_both_databases!(App:
    the_later_import_wins_on_any_replica,
    an_import_or_a_push_takes_its_place_before_it_waits,
    a_cancellation_that_waits_past_its_schedule_is_refused,
    a_hand_over_ends_although_its_heir_leaves,
    a_tag_that_is_added_during_an_import_stands_beside_its_price,
    a_files_own_schedule_may_pass_during_its_import,
    an_earlier_schedule_may_pass_during_an_import_or_a_push,
    a_row_that_no_longer_fits_is_named_and_its_claim_is_not_usable,
    a_correction_outlasts_the_push_before_it_and_a_source_edit,
    a_source_edit_that_broke_off_can_be_undone,
    a_source_edit_that_broke_off_finishes_by_itself,
    a_hand_over_that_broke_off_finishes_by_itself,
    a_dispute_waits_for_no_work,
    work_that_cannot_go_on_holds_up_no_other,
);

#[cfg(target_os = "linux")]
on_both_databases!(Database: work_goes_on_at_once_after_a_kill);

const CLAIMS: usize = 700;
const SAM: &str = "sam@example.com";

/// The request's work is accepted, and breaks off at its second slice.
async fn broken_off(app: &App, request: impl Future<Output = Answer>) {
    app.database.refuse_rows("claims_versions", "id", "p0600").await;
    request.await.expect(503);
    app.database.take_rows_again("claims_versions").await;
}

#[track_caller]
fn assert_all_have(claims: &Value, expected: Value) {
    assert_has(claims, Value::Array(vec![expected; CLAIMS]));
}

async fn all(client: &Client) -> Value {
    client.list("/claims?limit=1000").await
}

async fn import(client: &Client, amount: &str) -> Answer {
    client.import(OPTIONS, price_list(0..CLAIMS, amount)).await
}

fn readings(count: usize, amount: &str) -> Value {
    let reading = |number| json!({"key": format!("p{number:04}"), "outcome": "result", "value": pounds(amount)});
    json!({"readings": Vec::from_iter((0..count).map(reading))})
}

async fn push(client: &Client, amount: &str) -> Answer {
    client.post("/sources/feed/readings", readings(CLAIMS, amount)).await
}

async fn fill_from_a_feed(admin: &Client) {
    let source = json!({"name": "feed", "kind": "push", "trust": "authority", "owner": DANA, "review_interval": "1d"});
    admin.post("/sources", source).await.expect(201);
    push(admin, "5").await.ok();
}

async fn the_later_import_wins_on_any_replica(app: &App) {
    import(&app.admin, "5").await.ok();
    broken_off(app, import(&app.admin, "8")).await;
    let replica = app.replica(&[]).await;
    assert_has(&import(&app.admin.at(replica.url()), "5").await.ok(), json!({"updated": CLAIMS}));
    replica.stop().await;
    app.pass(MINUTE).await;
    assert_all_have(&all(&app.admin).await, json!({"display": "£5.00", "state": "usable"}));
}

/// The first import cannot go on, so the requests behind it end while they are still waiting.
async fn an_import_or_a_push_takes_its_place_before_it_waits(app: &App) {
    fill_from_a_feed(&app.admin).await;
    app.database.refuse_rows("claims_versions", "id", "p0600").await;
    import(&app.admin, "6").await.expect(503);
    app.admin.post("/sources/feed/readings", readings(2, "7")).await.expect(503);
    app.admin.import(OPTIONS, price_list(0..1, "8")).await.expect(503);
    app.database.take_rows_again("claims_versions").await;
    app.pass(MINUTE).await;
    for (key, display) in [("p0000", "£8.00"), ("p0001", "£7.00"), ("p0699", "£6.00")] {
        assert_eq!(app.look_at(key).await["display"], display);
    }
}

async fn a_cancellation_that_waits_past_its_schedule_is_refused(app: &App) {
    app.price("pro", "9").await;
    app.dana.patch("/claims/pro", json!({"next": {"from": "2026-03-02T10:00:30Z", "value": pounds("5")}})).await.ok();
    broken_off(app, app.admin.import(OPTIONS, price_list(0..3_000, "5"))).await;
    let (cancelled, ()) = tokio::join!(app.dana.patch("/claims/pro", json!({"next": null})), async {
        eventually("the edit waits", async || app.admin.get("/claims/p0600").await.status == 200).await;
        app.pass(MINUTE).await;
    });
    // Whichever came first, the answer is true.
    let outcome = (cancelled.status, app.look_at("pro").await["display"].clone());
    assert!([(409, json!("£5.00")), (200, json!("£9.00"))].contains(&outcome), "{outcome:?}");
}

async fn a_hand_over_ends_although_its_heir_leaves(app: &App) {
    import(&app.admin, "5").await.ok();
    app.person(SAM, "owner").await;
    broken_off(app, app.admin.delete(&format!("/users/{DANA}?hand_over_to={SAM}"))).await;
    app.admin.delete(&format!("/users/{SAM}")).await.expect(204);
    app.pass(MINUTE).await;
    assert_all_have(&all(&app.admin).await, json!({"state": "unowned"}));
    app.dana.get("/claims").await.expect(401);
}

async fn a_tag_that_is_added_during_an_import_stands_beside_its_price(app: &App) {
    import(&app.admin, "5").await.ok();
    broken_off(app, import(&app.admin, "6")).await;
    let tagged = app.dana.patch("/claims/p0650", json!({"tags": ["spring"]})).await.ok();
    assert_has(&tagged, json!({"display": "£6.00", "tags": ["spring"], "state": "usable"}));
}

async fn a_files_own_schedule_may_pass_during_its_import(app: &App) {
    import(&app.admin, "5").await.ok();
    let row = |number| format!("p{number:04},£6,£7,2026-03-02T10:00:30Z\n");
    let file = "key,value,next_value,next_from\n".to_owned() + &String::from_iter((0..CLAIMS).map(row));
    broken_off(app, app.admin.import(OPTIONS, file)).await;
    app.pass(MINUTE).await;
    assert_all_have(&all(&app.admin).await, json!({"display": "£7.00", "state": "usable", "next": null}));
}

async fn an_earlier_schedule_may_pass_during_an_import_or_a_push(app: &App) {
    fill_from_a_feed(&app.admin).await;
    for (from, is_pushed) in [("2026-03-02T10:00:30Z", true), ("2026-03-02T10:01:30Z", false)] {
        for key in ["p0000", "p0650"] {
            let next = json!({"next": {"from": from, "value": pounds("9")}});
            app.dana.patch(&format!("/claims/{key}"), next).await.ok();
        }
        broken_off(app, async { if is_pushed { push(&app.admin, "6").await } else { import(&app.admin, "7").await } })
            .await;
        app.pass(MINUTE).await;
        for (key, display) in
            [("p0000", "£9.00"), ("p0650", "£9.00"), ("p0651", if is_pushed { "£6.00" } else { "£7.00" })]
        {
            assert_has(&app.look_at(key).await, json!({"display": display, "state": "usable", "next": null}));
        }
    }
}

/// Sam stops being Dana's delegate while his import runs. Whichever slice that comes before, the same must hold.
async fn a_row_that_no_longer_fits_is_named_and_its_claim_is_not_usable(app: &App) {
    app.admin.import(OPTIONS, price_list(0..1_400, "5")).await.ok();
    let (sam, dana) = (app.person(SAM, "owner").await, format!("/users/{DANA}"));
    app.dana.patch(&dana, json!({"delegate": SAM})).await.ok();
    let (imported, _) = tokio::join!(sam.import(OPTIONS, price_list(0..1_400, "6")), async {
        eventually("the import has begun", async || app.look_at("p0000").await["display"] == "£6.00").await;
        app.dana.patch(&dana, json!({"delegate": null})).await.ok()
    });
    let (last, warnings) = (app.look_at("p1399").await, imported.ok()["warnings"].to_string());
    if last["display"] != "£6.00" {
        assert_eq!(last["state"], "overdue");
        assert_says(&warnings, "`p1399` was not imported");
    }
    assert!(
        each(&app.admin.list("/claims?state=usable&limit=1000").await, "display").iter().all(|shown| *shown == "£6.00")
    );
}

async fn a_correction_outlasts_the_push_before_it_and_a_source_edit(app: &App) {
    fill_from_a_feed(&app.admin).await;
    broken_off(app, push(&app.admin, "8")).await;
    app.dana.patch("/claims/p0001", json!({"value": pounds("6")})).await.ok();
    app.admin.patch("/sources/feed", json!({"review_interval": "2d"})).await.ok();
    app.pass(MINUTE).await;
    for (key, display) in [("p0000", "£8.00"), ("p0001", "£6.00"), ("p0699", "£8.00")] {
        assert_has(&app.look_at(key).await, json!({"display": display, "state": "usable", "review_interval": "P2D"}));
    }
}

async fn a_source_edit_that_broke_off_can_be_undone(app: &App) {
    fill_from_a_feed(&app.admin).await;
    broken_off(app, app.admin.patch("/sources/feed", json!({"review_interval": "90d"}))).await;
    app.admin.patch("/sources/feed", json!({"review_interval": "1d"})).await.ok();
    assert_all_have(&all(&app.admin).await, json!({"review_interval": "P1D"}));
}

async fn a_source_edit_that_broke_off_finishes_by_itself(app: &App) {
    fill_from_a_feed(&app.admin).await;
    broken_off(app, app.admin.patch("/sources/feed", json!({"review_interval": "90d"}))).await;
    app.pass(2 * DAY).await;
    assert_all_have(&all(&app.admin).await, json!({"review_interval": "P90D", "state": "usable"}));
}

async fn a_hand_over_that_broke_off_finishes_by_itself(app: &App) {
    import(&app.admin, "5").await.ok();
    app.person(SAM, "owner").await;
    broken_off(app, app.admin.delete(&format!("/users/{DANA}?hand_over_to={SAM}"))).await;
    assert_eq!(app.admin.list("/claims?state=unowned").await, json!([]));
    app.pass(MINUTE).await;
    assert_all_have(&all(&app.admin).await, json!({"owner": SAM}));
    assert_has(&app.events("claim.changed").await, json!([{"count": CLAIMS}]));
    app.dana.get("/claims").await.expect(401);
}

async fn a_dispute_waits_for_no_work(app: &App) {
    import(&app.admin, "5").await.ok();
    broken_off(app, import(&app.admin, "6")).await;
    app.dispute("p0650").await;
    assert_has(&app.look_at("p0650").await, json!({"display": "£5.00", "state": "disputed"}));
    app.pass(MINUTE).await;
    assert_has(&app.look_at("p0650").await, json!({"display": "£6.00", "state": "disputed"}));
}

/// The one who was to leave has become the last admin.
async fn work_that_cannot_go_on_holds_up_no_other(app: &App) {
    import(&app.admin, "5").await.ok();
    app.admin.patch(&format!("/users/{DANA}"), json!({"role": "admin"})).await.ok();
    app.person(SAM, "admin").await;
    broken_off(app, app.admin.delete(&format!("/users/{DANA}?hand_over_to={SAM}"))).await;
    app.admin.patch(&format!("/users/{SAM}"), json!({"role": "owner"})).await.ok();
    let kept = app.dana.patch("/claims/p0650", json!({"value": pounds("6")})).await.ok();
    assert_has(&kept, json!({"owner": DANA, "state": "usable"}));
}

/// No time is measured: the second server's clock stands still, so it could never wait out a lease.
#[cfg(target_os = "linux")]
async fn work_goes_on_at_once_after_a_kill(database: &Database) {
    let (key, server) = (database.run(&["key", "add", "a", "--role", "admin"]), Process::start(database, &[]));
    let admin = server.client(&key);
    fill_from_a_feed(&admin).await;
    tokio::select! {
        _ = admin.post("/sources/feed/readings", readings(5_000, "8")) => panic!("it ended before the kill"),
        () = eventually("the push has begun", async || admin.get("/claims/p0000").await.ok()["display"] == "£8.00") => {}
    }
    drop(server);
    let now = (chrono::Utc::now() + Duration::from_secs(1)).to_rfc3339();
    let flags = ["--listen", "127.0.0.1:0", "--database", &database.url, "--secret", SECRET];
    let next = claims_register::harness::InProcess::start(&flags, &now).await.unwrap();
    let admin = admin.at(next.url());
    admin.post("/sources/feed/readings", readings(1, "6")).await.ok();
    for (key, display) in [("p0000", "£6.00"), ("p4999", "£8.00")] {
        assert_eq!(admin.get(&format!("/claims/{key}")).await.ok()["display"], display);
    }
    next.stop().await;
    database.run(&["verify"]);
}
