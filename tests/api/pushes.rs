//! Pushes that arrive together, under a running clock.

use std::cell::Cell;

use futures_util::future::join_all;

use crate::rig::*;

on_both_databases!(App:
    no_push_is_lost_to_a_push_for_another_key,
    no_push_is_lost_to_a_confirmation_of_the_old_price,
    the_latest_reading_of_a_key_wins_in_any_order_of_arrival,
    no_part_of_a_large_push_is_lost_to_what_arrives_meanwhile,
);

const SENDERS: usize = 8;

async fn feed(app: &App) -> Client {
    app.let_time_run();
    let source = json!({"name": "shop", "kind": "push", "trust": "authority", "owner": DANA});
    app.admin.post("/sources", source).await.expect(201);
    app.key("feed").await
}

fn price(key: &str, amount: &str) -> Value {
    json!({"key": key, "outcome": "result", "value": pounds(amount)})
}

async fn push(feed: &Client, reading: Value) -> Value {
    feed.post("/sources/shop/readings", json!({"readings": [reading]})).await.ok()
}

async fn no_push_is_lost_to_a_push_for_another_key(app: &App) {
    const EACH: usize = 15;
    let (feed, replica) = (feed(app).await, app.replica(&[]).await);
    replica.let_time_run();
    let feeds = [feed.at(replica.url()), feed];
    for (amount, counted) in [("10", "created"), ("20", "changed")] {
        let send = async |sender: usize| {
            for number in 0..EACH {
                let report = push(&feeds[sender % 2], price(&format!("item{sender}.{number}"), amount)).await;
                assert_has(&report, json!({counted: 1, "skipped": 0}));
            }
        };
        join_all((0..SENDERS).map(send)).await;
    }
    assert_eq!(each(&app.agent.list("/claims").await, "display"), ["£20.00"; SENDERS * EACH]);
    replica.stop().await;
}

async fn no_push_is_lost_to_a_confirmation_of_the_old_price(app: &App) {
    let feed = feed(app).await;
    push(&feed, price("pro", "0")).await;
    for version in 1..40 {
        let confirming = (0..3).map(|_| app.admin.post("/claims/pro/confirm", json!({"version": version})));
        let (report, _) = tokio::join!(push(&feed, price("pro", &version.to_string())), join_all(confirming));
        assert_has(&report, json!({"changed": 1, "skipped": 0}));
    }
}

async fn the_latest_reading_of_a_key_wins_in_any_order_of_arrival(app: &App) {
    let feed = feed(app).await;
    let on_day = |day: usize, reading: Value| merged(reading, json!({"source_time": format!("2026-02-{day:02}")}));
    let gone = || json!({"key": "pro", "outcome": "gone"});
    join_all((1..=SENDERS).rev().map(|day| push(&feed, on_day(day, price("pro", &day.to_string()))))).await;
    for (reading, claim) in [
        (on_day(7, gone()), json!({"state": "usable", "display": "£8.00"})),
        (on_day(10, gone()), json!({"state": "retired"})),
        (on_day(9, price("pro", "9")), json!({"state": "retired"})),
        (on_day(12, gone()), json!({"state": "retired"})),
        (on_day(11, price("pro", "11")), json!({"state": "retired"})),
        (on_day(13, price("pro", "13")), json!({"state": "usable", "display": "£13.00"})),
    ] {
        push(&feed, reading).await;
        assert_has(&app.look_at("pro").await, claim);
    }
    for (reading, state) in [
        (on_day(5, merged(gone(), json!({"key": "new"}))), "retired"),
        (on_day(4, price("new", "4")), "retired"),
        (on_day(6, price("new", "6")), "usable"),
    ] {
        push(&feed, reading).await;
        assert_eq!(app.look_at("new").await["state"], state);
    }
}

async fn no_part_of_a_large_push_is_lost_to_what_arrives_meanwhile(app: &App) {
    let feed = feed(app).await;
    push(&feed, price("a1099", "1")).await;
    let large_ones_left = Cell::new(2);
    let large = async |prefix: &str| {
        let readings: Vec<Value> = (0..1100).map(|number| price(&format!("{prefix}{number}"), "5")).collect();
        assert_eq!(feed.post("/sources/shop/readings", json!({"readings": readings})).await.ok()["skipped"], 0);
        large_ones_left.update(|left| left - 1);
    };
    let small = async {
        for amount in (1..).take_while(|_| large_ones_left.get() > 0) {
            assert_eq!(push(&feed, price("small", &amount.to_string())).await["skipped"], 0);
        }
    };
    let confirmations = async {
        while large_ones_left.get() > 0 {
            app.admin.post("/claims/a1099/confirm", json!({"version": 1})).await;
        }
    };
    tokio::join!(large("a"), large("b"), small, confirmations);
    for key in ["a0", "a700", "a1099", "b0", "b700", "b1099"] {
        assert_has(&app.look_at(key).await, json!({"display": "£5.00", "state": "usable"}));
    }
    assert_eq!(app.admin.list("/claims?state=overdue").await, json!([]));
}
