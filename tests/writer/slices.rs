//! Large work goes in slices, and large reads in bounded pieces. `benches/run.py` measures what that gains.

use wiremock::{Mock, MockServer, ResponseTemplate, matchers::any};

use crate::rig::*;

on_both_databases!(App:
    a_large_import_is_many_entries_and_one_event,
    an_import_that_broke_off_is_finished_and_keeps_later_changes,
    an_import_that_was_not_stored_whole_changes_nothing,
    a_large_read_writes_only_what_differs,
    a_large_push_goes_in_slices_and_can_be_sent_again,
    a_large_source_is_handed_over_in_slices_and_stays_confirmed,
    a_large_erasure_that_broke_off_finishes_by_itself,
    a_change_reaches_every_watch_once,
    a_page_of_large_checks_ends_early_and_an_export_does_not,
    a_search_for_subjects_sees_every_change,
    invented_keys_are_summed_up_and_lapse,
    an_endpoint_that_asks_for_a_rest_gets_one,
);

pub const OPTIONS: &str = "owner=dana@example.com&review_interval=90d&last_checked=today";

pub fn price_list(numbers: std::ops::Range<usize>, amount: &str) -> String {
    numbers.fold("key,statement,value\n".into(), |file, number| file + &format!("p{number:04},Part,£{amount}\n"))
}

/// How many records of this kind each entry of this type holds.
async fn sizes(app: &App, kind: &str, records: &str) -> Vec<usize> {
    let entry =
        |line| serde_json::from_str::<Value>(text(&serde_json::from_str::<Value>(line).unwrap()["entry"])).unwrap();
    let ledger = app.ledger().await;
    let of_kind = ledger.lines().map(entry).filter(|entry| entry["type"] == kind);
    of_kind.map(|entry| entry["change"][records].as_array().map_or(0, Vec::len)).collect()
}

async fn a_large_import_is_many_entries_and_one_event(app: &App) {
    assert_has(&app.admin.import(OPTIONS, price_list(0..1100, "5")).await.ok(), json!({"created": 1100}));
    assert_eq!(sizes(app, "claims.imported", "claims").await, [500, 500, 100]);
    assert_has(&app.events("claims.imported").await, json!([{"created": 1100, "count": 1100}]));
    app.pass(100 * DAY).await;
    assert_has(&app.events("claim.overdue").await, json!([{"count": 1100}]));
}

async fn an_import_that_broke_off_is_finished_and_keeps_later_changes(app: &App) {
    app.price("p1050", "1").await;
    app.database.refuse_rows("claims", "id", "p0700").await;
    app.key("admin").await.import(OPTIONS, price_list(0..1100, "5")).await.expect(503);
    app.database.take_rows_again("claims").await;
    app.set_price("p1050", "2").await;
    app.admin.delete("/keys/admin").await.expect(204);
    app.pass(MINUTE).await;
    for (key, display) in [("p0000", "£5.00"), ("p0700", "£5.00"), ("p1050", "£2.00"), ("p1099", "£5.00")] {
        assert_has(&app.look_at(key).await, json!({"display": display, "state": "usable", "owner": DANA}));
    }
    assert_has(&app.events("claims.imported").await, json!([{"created": 1099, "updated": 1}]));
}

async fn an_import_that_was_not_stored_whole_changes_nothing(app: &App) {
    app.database.refuse_rows("work_slices", "place", "2").await;
    app.admin.import(OPTIONS, price_list(0..1100, "5")).await.expect(503);
    app.pass(HOUR).await;
    assert_eq!(app.admin.list("/claims").await, json!([]));
    assert_eq!(app.database.number("SELECT COUNT(*) FROM work_slices").await, 0);
}

async fn a_large_read_writes_only_what_differs(app: &App) {
    let shop = MockServer::start().await;
    let source = json!({"name": "shop", "kind": "file", "url": shop.uri(), "trust": "authority", "owner": DANA, "review_interval": "1d"});
    app.admin.post("/sources", source).await.expect(201);
    let read = async |file: String| {
        shop.reset().await;
        Mock::given(any()).respond_with(ResponseTemplate::new(200).set_body_string(file)).mount(&shop).await;
        app.admin.send("POST", "/sources/shop/read", "").await.ok()
    };
    assert_has(&read(price_list(0..1100, "5")).await, json!({"created": 1100}));
    assert_has(&app.events("claim.changed").await, json!([{"count": 1100}]));
    app.advance(20 * HOUR);
    let later = price_list(1..1100, "5").replace("p0700,Part,£5", "p0700,Part,£6");
    assert_has(&read(later).await, json!({"changed": 1, "confirmed": 1098}));
    assert_eq!(sizes(app, "source.read", "claims").await, [500, 500, 100, 0, 2]);
    app.advance(20 * HOUR);
    for (key, state) in [("p0000", "overdue"), ("p0001", "usable"), ("p0700", "usable")] {
        assert_eq!(app.look_at(key).await["state"], state);
    }
    app.admin.delete("/sources/shop").await.expect(204);
    assert_eq!(sizes(app, "source.removed", "claims").await, [99]);
}

async fn a_large_push_goes_in_slices_and_can_be_sent_again(app: &App) {
    let source = json!({"name": "feed", "kind": "push", "trust": "authority", "owner": DANA, "review_interval": "1d"});
    app.admin.post("/sources", source).await.expect(201);
    let push = async |count: usize| {
        let reading = |number| json!({"key": format!("p{number:04}"), "outcome": "result", "value": pounds("5")});
        app.admin.post("/sources/feed/readings", json!({"readings": Vec::from_iter((0..count).map(reading))})).await
    };
    app.database.refuse_rows("claims", "id", "p0700").await;
    push(1100).await.expect(503);
    app.database.take_rows_again("claims").await;
    assert_has(&push(1100).await.ok(), json!({"created": 0, "confirmed": 1100}));
    app.advance(20 * HOUR);
    assert_has(&push(1).await.ok(), json!({"confirmed": 1}));
    assert_eq!(sizes(app, "source.read", "claims").await, [500, 500, 100, 0, 0, 500, 500, 99, 0]);
    assert_eq!(app.look_at("p0700").await["state"], "usable");
    app.advance(20 * HOUR);
    assert_eq!(each(&app.admin.list("/claims?state=usable").await, "key"), ["p0000"]);
}

async fn read_a_large_source(app: &App) {
    let shop = MockServer::start().await;
    let listing = ResponseTemplate::new(200).set_body_string(price_list(0..1100, "5"));
    Mock::given(any()).respond_with(listing).mount(&shop).await;
    let source = json!({"name": "shop", "kind": "file", "url": shop.uri(), "trust": "authority", "owner": DANA, "review_interval": "9d"});
    app.admin.post("/sources", source).await.expect(201);
    app.admin.send("POST", "/sources/shop/read", "").await.ok();
}

async fn a_large_source_is_handed_over_in_slices_and_stays_confirmed(app: &App) {
    read_a_large_source(app).await;
    let leave = format!("/users/{DANA}?hand_over_to=sam@example.com");
    app.admin.delete(&leave).await.expect(422);
    assert_eq!(app.admin.get("/sources/shop").await.ok()["owner"], DANA);
    app.person("sam@example.com", "owner").await;
    app.admin.delete(&leave).await.expect(204);
    assert_eq!(sizes(app, "source.changed", "claims").await, [0, 500, 500, 100]);
    for key in ["p0000", "p1099"] {
        assert_has(&app.look_at(key).await, json!({"owner": "sam@example.com", "state": "usable"}));
    }
}

async fn a_large_erasure_that_broke_off_finishes_by_itself(app: &App) {
    let say = async |recipient: Option<&str>| {
        let action = json!({"message": "zebra 𝄞𝄞𝄞𝄞 ".repeat(9000), "recipient": recipient, "conversation": "one"});
        app.agent.check(json!({"action": action, "claims": []})).await["ledger"]["seq"].as_u64().unwrap()
    };
    let mut last = 0;
    for recipient in [[Some("buyer"); 12], [None; 12]].concat() {
        last = say(recipient).await;
    }
    let erasure = json!({"recipient": "buyer", "with_conversations": true});
    app.database.refuse_rows("ledger", "seq", &(last + 2).to_string()).await;
    app.admin.post("/erasures", erasure).await.expect(503);
    app.database.take_rows_again("ledger").await;
    app.pass(MINUTE).await;
    let slices = sizes(app, "erasure", "erased").await;
    assert!(slices.iter().all(|size| *size < 12) && slices.iter().sum::<usize>() == 24, "{slices:?}");
    assert!(!app.ledger().await.contains("zebra"));
    assert_eq!(app.database.number("SELECT COUNT(*) FROM work WHERE task LIKE '%buyer%'").await, 0);
}

async fn a_change_reaches_every_watch_once(app: &App) {
    app.price("pro", "29").await;
    let watch = json!({"grant": app.grant(&["deliver", "observe"]).await, "key": "pro", "below": "20"});
    for _ in 0..11 {
        futures_util::future::join_all((0..50).map(|_| app.agent.post("/watches", watch.clone()))).await;
    }
    app.set_price("pro", "19").await;
    assert_eq!(sizes(app, "settled", "watches").await, [500]);
    app.set_price("pro", "18").await;
    app.pass(Duration::ZERO).await;
    let alerts = app.events("watch.fired").await;
    let ids = each(&alerts, "watch_id");
    assert_eq!((ids.len(), std::collections::BTreeSet::from_iter(&ids).len()), (550, 550));
}

async fn a_page_of_large_checks_ends_early_and_an_export_does_not(app: &App) {
    for _ in 0..30 {
        app.agent.check_message(&"𝄞".repeat(100_000), json!([])).await;
    }
    let page = app.admin.get("/checks").await.ok();
    let shown = page["items"].as_array().unwrap().len();
    let rest = app.admin.list(&format!("/checks?cursor={}", text(&page["next_cursor"]))).await;
    assert!(shown < 30 && shown + rest.as_array().unwrap().len() == 30, "{shown}");
    assert_eq!(app.admin.get("/checks.csv").await.text.lines().count(), 31);
    assert_eq!(sizes(app, "check", "claims").await.len(), 30);
}

async fn a_search_for_subjects_sees_every_change(app: &App) {
    let replica = app.replica(&[]).await;
    let found = async |words: &str| {
        each(&app.agent.at(replica.url()).list(&format!("/subjects?q={words}")).await, "subject").join(" ")
    };
    app.claim("a", pounds("1"), json!({"statement": "Red running shoe", "subject": "red"})).await;
    assert_eq!(found("shoes").await, "red");
    app.claim("b", pounds("1"), json!({"statement": "Blue shoe", "subject": "blue"})).await;
    assert_eq!((&*found("shoes").await, &*found("running+shoes").await), ("blue red", "red blue"));
    app.admin.patch("/claims/a", json!({"statement": "Red hat"})).await.ok();
    app.admin.delete("/claims/b").await.expect(204);
    assert_eq!((&*found("shoes").await, &*found("hat").await), ("", "red"));
    replica.stop().await;
}

async fn endpoint(app: &App, answer: ResponseTemplate) -> MockServer {
    let server = MockServer::start().await;
    Mock::given(any()).respond_with(answer).mount(&server).await;
    app.admin.post("/webhooks", json!({"url": server.uri(), "types": ["escalation.opened"]})).await.expect(201);
    server
}

async fn told(server: &MockServer) -> Value {
    let requests = server.received_requests().await.unwrap();
    requests.iter().map(|request| request.body_json::<Value>().unwrap()["data"].take()).collect()
}

async fn invented_keys_are_summed_up_and_lapse(app: &App) {
    let server = endpoint(app, ResponseTemplate::new(200)).await;
    app.overdue_price("pro", "29").await;
    for round in 0..5 {
        app.agent.check_message("Hello", (0..10).map(|number| format!("made-up-{round}-{number}")).collect()).await;
    }
    app.agent.cite("pro").await;
    app.pass(Duration::ZERO).await;
    assert_has(&told(&server).await, json!([{"key": "pro", "others": 0}, {"key": "made-up-0-0", "others": 49}]));

    for number in 0..8 {
        app.agent.cite(&format!("typo{number}")).await;
        app.pass(Duration::from_secs(1)).await;
    }
    app.pass(HOUR).await;
    assert_has(
        &told(&server).await,
        json!([{}, {}, {"key": "typo0"}, {"key": "typo1"}, {"key": "typo2", "others": 5}]),
    );
    app.pass(DAY).await;
    assert_eq!(each(&app.admin.list("/escalations?status=open").await, "key"), ["pro"]);
}

async fn an_endpoint_that_asks_for_a_rest_gets_one(app: &App) {
    let server = endpoint(app, ResponseTemplate::new(429).insert_header("retry-after", "120")).await;
    for key in ["a", "b", "c"] {
        app.overdue_price(key, "1").await;
        app.agent.cite(key).await;
    }
    for (seconds, calls) in [(0, 1), (119, 1), (1, 2)] {
        app.pass(Duration::from_secs(seconds)).await;
        assert_eq!(server.received_requests().await.unwrap().len(), calls);
    }
}
