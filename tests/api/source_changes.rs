//! Correcting a source, and what it says of the readings that it does not take.

use futures_util::future::join_all;
use wiremock::{MockServer, ResponseTemplate};

use super::sources::{add_source, always, page, read, requests, settings};
use crate::rig::*;

on_both_databases!(App:
    an_edit_reaches_the_sources_claims,
    an_error_page_that_repeats_the_request_leaks_no_token,
    edits_at_once_all_hold_and_a_read_under_old_settings_does_not,
    headers_do_not_follow_an_address_to_another_origin,
    adopt_takes_over_what_no_other_source_keeps,
    a_source_that_comes_back_gives_its_claims_its_new_owner,
    what_is_no_longer_for_sale_loses_its_confirmation,
    a_large_move_is_stored_and_disputed,
    a_pages_rolling_end_is_no_change,
    a_redirect_to_another_product_confirms_nothing,

    refreshes_at_once_share_one_fetch,
    the_pages_preview_edit_and_show_what_fails,
    today_confirms_each_change_of_the_day,
    a_price_that_gets_another_key_does_not_live_on,
);

fn list(rows: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_string(format!("sku,name,price,status\n{rows}\n"))
}

async fn read_file(app: &App, otherwise: Value, rows: &str) -> (MockServer, Value) {
    let server = add_source(app, merged(json!({"kind": "file"}), otherwise)).await;
    always(&server, list(rows)).await;
    (server, read(app).await)
}

async fn an_edit_reaches_the_sources_claims(app: &App) {
    let (server, _) = read_file(app, json!({}), "a,A,900,\nb,B,20,").await;
    always(&server, list("a,A,900,")).await;
    read(app).await;
    app.person("lee@example.com", "owner").await;
    let edit = json!({"owner": "lee@example.com", "review_interval": "2h", "every": null, "decimal": "comma"});
    assert_has(
        &app.admin.patch("/sources/shop", edit).await.ok(),
        json!({"every": null, "decimal": "comma", "currency": "GBP"}),
    );
    for key in ["a.price", "b.price"] {
        assert_has(
            &app.look_at(key).await,
            json!({"owner": "lee@example.com", "review_interval": "PT2H", "state": "usable"}),
        );
    }
    app.advance(3 * HOUR);
    assert_has(&app.look_at("a.price").await, json!({"state": "overdue"}));
    always(&server, list("a,A,1.250,")).await;
    read(app).await;
    assert_has(&app.look_at("a.price").await, json!({"display": "£1,250.00", "state": "usable"}));

    for wrong in [
        json!({"name": "other"}),
        json!({"kind": "page"}),
        json!({"url": null}),
        json!({"every": "1 day"}),
        json!({"owner": null}),
    ] {
        app.admin.patch("/sources/shop", wrong).await.expect(422);
    }
    app.admin.patch("/sources/shop", json!({"trust": "witness"})).await.ok();
    app.advance(3 * HOUR);
    read(app).await;
    assert_has(&app.look_at("a.price").await, json!({"state": "overdue"}));
}

async fn edits_at_once_all_hold_and_a_read_under_old_settings_does_not(app: &App) {
    let (server, _) = read_file(app, json!({}), "a,A,10,").await;
    always(&server, list("a,A,99,").set_delay(std::time::Duration::from_millis(700))).await;
    let edits = async {
        while requests(&server).await == 0 {
            tokio::task::yield_now().await;
        }
        let edits = [json!({"currency": "EUR"}), json!({"sheet": "Retail"}), json!({"adopt": true})];
        join_all(edits.map(|edit| app.admin.patch("/sources/shop", edit)))
            .await
            .iter()
            .for_each(|answer| _ = answer.ok());
    };
    let (report, ()) = tokio::join!(read(app), edits);
    assert_has(
        &app.admin.get("/sources/shop").await.ok(),
        json!({"currency": "EUR", "sheet": "Retail", "adopt": true}),
    );
    // On a slow machine the read may end first, and is then rightly taken.
    let expected = if report["skipped_why"]["older"]["count"] == 1 { "£10.00" } else { "£99.00" };
    assert_has(&app.look_at("a.price").await, json!({"display": expected}));
}

async fn headers_do_not_follow_an_address_to_another_origin(app: &App) {
    let (first, _) = read_file(app, json!({"headers": {"X-Token": "secret"}}), "a,A,10,").await;
    let second = MockServer::start().await;
    for (server, is_sent) in [(&first, true), (&second, false)] {
        always(server, list("a,A,10,")).await;
        app.admin.patch("/sources/shop", json!({"url": format!("{}/new.csv", server.uri())})).await.ok();
        read(app).await;
        assert_eq!(server.received_requests().await.unwrap()[0].headers.contains_key("x-token"), is_sent);
    }
}

async fn adopt_takes_over_what_no_other_source_keeps(app: &App) {
    app.price("a.price", "5").await;
    app.price("r.price", "5").await;
    app.admin.delete("/claims/r.price").await;
    let (server, report) = read_file(app, json!({}), "a,A,10,\nr,R,10,").await;
    assert_has(
        &report,
        json!({"skipped": 2, "skipped_why": {"not_adopted": {"count": 1, "keys": ["a.price"]}, "retired": {"count": 1}}}),
    );
    app.admin.patch("/sources/shop", json!({"adopt": true})).await.ok();
    assert_has(&read(app).await, json!({"changed": 1, "skipped": 1}));
    assert_has(&app.look_at("a.price").await, json!({"display": "£10.00", "source": "shop", "state": "usable"}));

    app.admin
        .post("/sources", settings(&server.uri(), json!({"name": "next", "kind": "file", "adopt": true})))
        .await
        .expect(201);
    let read_next = async || app.admin.send("POST", "/sources/next/read", "").await.ok();
    assert_has(&read_next().await, json!({"skipped_why": {"other_source": {"keys": ["a.price"]}}}));
    app.admin.delete("/sources/shop").await.expect(204);
    read_next().await;
    assert_has(&app.look_at("a.price").await, json!({"source": "next", "state": "usable"}));
}

async fn a_source_that_comes_back_gives_its_claims_its_new_owner(app: &App) {
    read_file(app, json!({}), "a,A,10,").await;
    app.admin.delete("/sources/shop").await.expect(204);
    app.person("lee@example.com", "owner").await;
    app.pass(MINUTE).await;
    read_file(app, json!({"owner": "lee@example.com"}), "a,A,10,").await;
    assert_has(&app.look_at("a.price").await, json!({"owner": "lee@example.com", "state": "usable"}));
}

async fn what_is_no_longer_for_sale_loses_its_confirmation(app: &App) {
    let (server, _) = read_file(app, json!({}), "a,A,10,active\nb,B,20,active").await;
    always(&server, list("a,A,10,draft\nb,B,20,active")).await;
    assert_has(
        &read(app).await,
        json!({"confirmed": 1, "skipped": 1, "skipped_why": {"not_for_sale": {"keys": ["a.price"]}}}),
    );
    app.price("c.price", "5").await;
    app.admin.import("currency=GBP", "sku,name,price,status\nc,C,5,archived\n").await.ok();
    for key in ["a.price", "c.price"] {
        assert_has(&app.look_at(key).await, json!({"state": "overdue", "last_checked_at": null}));
    }
}

async fn a_large_move_is_stored_and_disputed(app: &App) {
    let (server, _) = read_file(app, json!({"dispute_over": "50"}), "a,A,10,\nb,B,10,").await;
    always(&server, list("a,A,15,\nb,B,4.99,")).await;
    assert_has(&read(app).await, json!({"changed": 2, "disputed": 1}));
    assert_has(&app.look_at("a.price").await, json!({"state": "usable"}));
    assert_has(&app.look_at("b.price").await, json!({"state": "disputed", "display": "£4.99"}));
}

async fn a_pages_rolling_end_is_no_change(app: &App) {
    let site = add_source(app, json!({"kind": "page", "key": "pro"})).await;
    for (until, outcome) in [("2030-01-01", "created"), ("2030-01-02", "confirmed")] {
        let offer = json!({"@type": "Offer", "price": 29, "priceValidUntil": format!("{until}T00:00:00Z")});
        always(&site, page(&format!("<script type=\"application/ld+json\">{offer}</script>"))).await;
        assert_eq!(read(app).await[outcome], 1);
        assert_has(&app.look_at("pro").await, json!({"version": 1, "expires_at": format!("{until}T00:00:00.000000Z")}));
    }
}

async fn refreshes_at_once_share_one_fetch(app: &App) {
    let rows: String = (0..16).map(|number| format!("p{number},Part,10,\n")).collect();
    let (server, _) = read_file(app, json!({"commit_within": "15 min"}), &rows).await;
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, format!("sku,name,price,status\n{rows}").as_bytes()).unwrap();
    let answer =
        ResponseTemplate::new(200).insert_header("content-encoding", "gzip").set_body_bytes(packed.finish().unwrap());
    always(&server, answer.set_delay(std::time::Duration::from_millis(400))).await;
    app.advance(HOUR);
    let check =
        |number| app.agent.check(json!({"action": "Sell", "claims": [format!("p{number}.price")], "refresh": true}));
    join_all((0..16).map(check)).await.iter().for_each(|check| assert_has(check, json!({"allowed": true})));
    // A check that a slow machine lets in only after the first fetch has ended starts a second.
    assert!(requests(&server).await <= 2);
}

async fn the_pages_preview_edit_and_show_what_fails(app: &App) {
    app.price("a.price", "5").await;
    read_file(app, json!({}), "a,A,10,").await;
    app.person("ash@example.com", "admin").await;
    let mut admin = Browser::signed_in(app.url(), "ash@example.com").await;
    assert_says(&admin.page("/ui").await, "A source is failing");
    assert_says(&admin.page("/ui/admin/sources").await, "Turn on “adopt”");

    const EDIT: &str = "/ui/admin/sources/shop/edit";
    let shown = Browser::fields_in(&admin.page(EDIT).await);
    let mut fields: Vec<(&str, &str)> =
        shown.iter().map(|(name, value)| (&**name, &**value)).chain([("adopt", "yes")]).collect();
    app.admin.patch("/sources/shop", json!({"every": "2h"})).await.ok();
    assert_says(admin.submit(EDIT, &fields).await.ok().as_str().unwrap(), "from £5.00 to £10.00");
    assert_has(&app.look_at("a.price").await, json!({"display": "£5.00"}));
    fields.push(("add", "yes"));
    admin.submit(EDIT, &fields).await.expect(303);
    assert_has(&app.look_at("a.price").await, json!({"display": "£10.00"}));
    assert_has(&app.admin.get("/sources/shop").await.ok(), json!({"every": "PT2H"}));
    assert!(!admin.page("/ui").await.contains("A source is failing"));
}

async fn today_confirms_each_change_of_the_day(app: &App) {
    for (price, day) in [(10, "today"), (11, "today"), (12, &NOW[..10])] {
        app.advance(MINUTE);
        let options =
            format!("currency=GBP&owner={DANA}&review_interval=30d&last_checked={day}&time_zone=Australia/Sydney");
        app.admin.import(&options, format!("sku,name,price\na,A,{price}\n")).await.ok();
        assert_has(&app.look_at("a.price").await, json!({"state": "usable", "display": format!("£{price}.00")}));
    }
}

async fn a_price_that_gets_another_key_does_not_live_on(app: &App) {
    let options = format!("currency=GBP&owner={DANA}&review_interval=30d&last_checked=today");
    for file in ["Plan,Monthly,Annual\nGo,5,50\n", "Plan,Monthly\nGo,6\n"] {
        app.admin.import(&options, file).await.ok();
    }
    assert_has(&app.look_at("go.price.monthly").await, json!({"state": "overdue"}));
    assert_has(&app.look_at("go.price").await, json!({"state": "usable", "display": "£6.00 per month"}));
}

async fn a_redirect_to_another_product_confirms_nothing(app: &App) {
    let (site, elsewhere) = (add_source(app, json!({"kind": "page", "key": "pro"})).await, MockServer::start().await);
    always(&site, ResponseTemplate::new(301).insert_header("location", format!("{}/moved", elsewhere.uri()))).await;
    for (name, price, state) in [("Mug", 20, "usable"), ("Mug", 20, "usable"), ("Teapot", 45, "overdue")] {
        let product = json!({"@type": "Product", "name": name, "offers": {"price": price}});
        always(&elsewhere, page(&format!("<script type=\"application/ld+json\">{product}</script>"))).await;
        read(app).await;
        assert_has(&app.look_at("pro").await, json!({"display": "£20.00", "state": state}));
    }
    app.admin.patch("/sources/shop", json!({"key": "teapot"})).await.ok();
    assert_has(&app.look_at("pro").await, json!({"source": null}));
}

async fn an_error_page_that_repeats_the_request_leaks_no_token(app: &App) {
    let shop = MockServer::start().await;
    let echo = ResponseTemplate::new(200).set_body_string("Cannot GET /e?t=ZZECHOQ as HUSHHUSH");
    wiremock::Mock::given(wiremock::matchers::any()).respond_with(echo).mount(&shop).await;
    let url = format!("{}/e?t=ZZECHOQ", shop.uri());
    let source = json!({"name": "echo", "kind": "file", "url": url, "headers": {"x-key": "Key HUSHHUSH"}, "trust": "authority", "owner": DANA});
    app.admin.post("/sources", source).await.expect(201);
    assert_says(text(&app.admin.send("POST", "/sources/echo/read", "").await.ok()["reason"]), "[hidden]");
    let told = app.ledger().await + &app.events("source.failed").await.to_string();
    assert!(!told.contains("ZZECHOQ") && !told.contains("HUSHHUSH"));
}
