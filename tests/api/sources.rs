use wiremock::matchers::{any, path, query_param};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::rig::*;

on_both_databases!(App:
    a_price_changed_weeks_ago_and_read_now_is_fresh,
    a_bad_read_delists_nothing_and_confirms_nothing,
    an_absent_item_is_left_to_grow_overdue,
    an_unchanged_catalogue_costs_one_short_entry,
    an_authority_keeps_only_its_own_claims,
    a_witness_opens_one_dispute,
    pushed_readings_set_retire_and_skip,
    reads_follow_the_schedule_and_back_off,
    headers_go_to_the_sources_own_origin_only,
    a_refresh_reads_only_what_is_too_old,
    wrong_settings_are_named,
    private_addresses_are_refused_unless_allowed,
);

pub fn products(prices: &[(&str, &str)]) -> ResponseTemplate {
    let product = |(sku, price): &(&str, &str)| {
        let variant =
            json!({"sku": sku, "price": price, "option1": "Default Title", "updated_at": "2026-01-05T09:00:00-05:00"});
        json!({"handle": sku, "title": "A shoe", "variants": [variant]})
    };
    ResponseTemplate::new(200).set_body_json(json!({"products": prices.iter().map(product).collect::<Vec<_>>()}))
}

pub fn page(html: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_raw(html, "text/html")
}

pub fn offer(price: &str) -> ResponseTemplate {
    let product = json!({"@type": "Product", "name": "Pro", "offers": {"@type": "Offer", "price": price, "priceCurrency": "GBP"}});
    page(&format!("<html><script type=\"application/ld+json\">{product}</script></html>"))
}

/// The pages of a catalogue, and an empty one after them.
pub async fn stock(shop: &MockServer, pages: impl IntoIterator<Item = ResponseTemplate>) {
    shop.reset().await;
    for (answer, number) in pages.into_iter().zip(1..) {
        Mock::given(path("/products.json"))
            .and(query_param("page", format!("{number}")))
            .respond_with(answer)
            .mount(shop)
            .await;
    }
    let cart = ResponseTemplate::new(200).set_body_json(json!({"currency": "GBP"}));
    Mock::given(path("/cart.js")).respond_with(cart).mount(shop).await;
    Mock::given(any()).respond_with(products(&[])).mount(shop).await;
}

pub async fn always(server: &MockServer, answer: ResponseTemplate) {
    server.reset().await;
    Mock::given(any()).respond_with(answer).mount(server).await;
}

pub fn settings(url: &str, otherwise: Value) -> Value {
    let usual = json!({
        "name": "shop", "kind": "shopify", "url": url, "trust": "authority", "owner": DANA,
        "every": "6h", "review_interval": "1 day", "currency": "GBP",
    });
    merged(usual, otherwise)
}

pub async fn add_source(app: &App, otherwise: Value) -> MockServer {
    let server = MockServer::start().await;
    app.admin.post("/sources", settings(&server.uri(), otherwise)).await.expect(201);
    server
}

pub async fn read(app: &App) -> Value {
    app.admin.send("POST", "/sources/shop/read", "").await.ok()
}

pub async fn requests(server: &MockServer) -> usize {
    server.received_requests().await.unwrap().len()
}

async fn a_price_changed_weeks_ago_and_read_now_is_fresh(app: &App) {
    let shop = add_source(app, json!({})).await;
    stock(&shop, [products(&[("a", "10.00")]), products(&[("b", "20.00")])]).await;
    assert_has(&read(app).await, json!({"outcome": "result", "created": 2}));
    app.advance(20 * DAY);
    assert_eq!(app.look_at("b.price").await["state"], "overdue");
    assert_has(&read(app).await, json!({"created": 0, "changed": 0, "confirmed": 2}));
    let fresh = json!({"state": "usable", "last_checked_at": app.now(), "source_time": "2026-01-05T14:00:00.000000Z", "version": 1});
    assert_has(&app.look_at("b.price").await, fresh);
    assert_has(
        &app.admin.get("/claims/b.price?as_of=2026-03-10").await.ok(),
        json!({"state": "overdue", "last_checked_at": NOW}),
    );
}

async fn a_bad_read_delists_nothing_and_confirms_nothing(app: &App) {
    let shop = add_source(app, json!({})).await;
    stock(&shop, [products(&[("a", "10.00")]), products(&[("b", "20.00")])]).await;
    read(app).await;
    app.advance(HOUR);
    let before = app.admin.list("/claims").await;
    for (pages, outcome, reason) in [
        (vec![], "empty", "listed nothing"),
        (vec![ResponseTemplate::new(401)], "failed", "401"),
        (vec![page("<html><form>Password</form></html>")], "failed", "sign in"),
        (vec![products(&[("a", "1.00")]), ResponseTemplate::new(500)], "failed", "Page 2: The server answered 500"),
        (vec![products(&[("a", "1.00"), ("b", "lots")])], "failed", "`lots` is not an amount"),
        (vec![page(&" ".repeat((16 << 20) + 1))], "failed", "over 16 MiB"),
    ] {
        stock(&shop, pages).await;
        let report = read(app).await;
        assert_has(&report, json!({"outcome": outcome, "created": 0, "changed": 0, "confirmed": 0, "gone": 0}));
        assert_says(text(&report["reason"]), reason);
        assert_eq!(app.admin.list("/claims").await, before);
    }
    assert_has(&app.events("source.failed").await, json!([{"source": "shop"}]));
    app.pass(DAY).await;
    assert_has(&app.events("claim.overdue").await, json!([{"source": "shop", "count": 2}]));
}

async fn an_absent_item_is_left_to_grow_overdue(app: &App) {
    let shop = add_source(app, json!({})).await;
    for (listed, states) in [
        (&[("a", "10"), ("b", "20")][..], ["usable", "usable"]),
        (&[("a", "11")], ["usable", "usable"]),
        (&[("a", "11")], ["usable", "overdue"]),
        (&[("a", "11"), ("b", "20")], ["usable", "usable"]),
    ] {
        stock(&shop, [products(listed)]).await;
        read(app).await;
        assert_eq!(each(&app.admin.list("/claims").await, "state"), states);
        app.advance(18 * HOUR);
    }
}

async fn an_unchanged_catalogue_costs_one_short_entry(app: &App) {
    let sheet = add_source(app, json!({"kind": "file"})).await;
    let rows: String = (0..300).map(|number| format!("s{number},Shoe,20.0\n")).collect();
    always(&sheet, page(&format!("sku,name,price\n{rows}"))).await;
    read(app).await;
    let before = app.ledger().await;
    app.advance(HOUR);
    always(&sheet, page(&format!("sku,name,price\n{}", rows.replace("20.0", "£20.00")))).await;
    assert_eq!(read(app).await["confirmed"], 300);
    let added = app.ledger().await.replace(&before, "");
    assert!(added.lines().count() == 1 && added.len() < 1500, "{added}");
}

async fn an_authority_keeps_only_its_own_claims(app: &App) {
    app.price("a.price", "99").await;
    let shop = add_source(app, json!({})).await;
    stock(&shop, [products(&[("a", "10"), ("b", "20")])]).await;
    assert_has(&read(app).await, json!({"created": 1, "skipped": 1}));
    assert_eq!(app.look_at("a.price").await["display"], "£99.00");
    app.dana.delete("/claims/b.price").await.expect(204);
    assert_has(&read(app).await, json!({"created": 0, "skipped": 2}));
}

async fn a_witness_opens_one_dispute(app: &App) {
    app.claim("pro", merged(pounds("29"), json!({"per": "month"})), json!({})).await;
    let site = add_source(app, json!({"kind": "page", "trust": "witness", "key": "pro"})).await;
    app.advance(HOUR);
    always(&site, offer("29.00")).await;
    read(app).await;
    assert_has(&app.look_at("pro").await, json!({"state": "usable", "last_checked_at": NOW}));
    always(&site, offer("39")).await;
    read(app).await;
    read(app).await;
    let dispute = json!({"by": "source:shop", "reason": "shop shows £39.00, and the register has £29.00 per month."});
    assert_has(&app.look_at("pro").await, json!({"display": "£29.00 per month", "disputes": [dispute]}));
}

async fn pushed_readings_set_retire_and_skip(app: &App) {
    app.admin.post("/sources", settings("", json!({"kind": "push", "url": null}))).await.expect(201);
    let feed = app.key("feed").await;
    let result =
        |amount, time| json!([{"key": "a", "outcome": "result", "value": pounds(amount), "source_time": time}]);
    for (readings, report, claim) in [
        (result("10", "2026-02-02"), json!({"created": 1}), json!({"display": "£10.00", "last_checked_at": NOW})),
        (result("9", "2026-02-01"), json!({"changed": 0, "skipped": 1}), json!({"display": "£10.00"})),
        (result("11", "2026-02-03"), json!({"changed": 1}), json!({"display": "£11.00", "state": "usable"})),
        (json!([{"key": "a", "outcome": "failed"}]), json!({"outcome": "failed"}), json!({"state": "usable"})),
        (json!([]), json!({"outcome": "empty"}), json!({"state": "usable"})),
        (json!([{"key": "a", "outcome": "gone"}]), json!({"gone": 1}), json!({"state": "retired"})),
    ] {
        assert_has(&feed.post("/sources/shop/readings", json!({"readings": readings})).await.ok(), report);
        assert_has(&app.look_at("a").await, claim);
    }
}

async fn reads_follow_the_schedule_and_back_off(app: &App) {
    let site = add_source(app, json!({"kind": "page", "key": "pro"})).await;
    let busy = ResponseTemplate::new(429).insert_header("retry-after", "7200");
    for (answer, wait) in [
        (offer("29"), MINUTE),
        (ResponseTemplate::new(500), 6 * HOUR),
        (ResponseTemplate::new(500), 2 * MINUTE),
        (busy, 4 * MINUTE),
        (offer("29"), 2 * HOUR),
        (offer("29"), 6 * HOUR),
    ] {
        always(&site, answer).await;
        app.pass(wait - Duration::from_secs(1)).await;
        assert_eq!(requests(&site).await, 0, "before {wait:?}");
        app.advance(Duration::from_secs(1));
        let replica = app.replica(&["--allow-private-urls"]).await;
        let (here, there) = tokio::join!(app.run_jobs(), replica.run_jobs());
        here.and(there).unwrap();
        replica.stop().await;
        assert_eq!(requests(&site).await, 1, "after {wait:?}");
    }
}

async fn headers_go_to_the_sources_own_origin_only(app: &App) {
    let site = add_source(app, json!({"kind": "page", "key": "pro", "headers": {"X-Token": "hush"}})).await;
    let elsewhere = MockServer::start().await;
    always(&site, ResponseTemplate::new(302).insert_header("location", elsewhere.uri())).await;
    always(&elsewhere, offer("29")).await;
    assert_eq!(read(app).await["created"], 1);
    for (server, gets_it) in [(site, true), (elsewhere, false)] {
        assert_eq!(server.received_requests().await.unwrap()[0].headers.contains_key("x-token"), gets_it);
    }
    assert!(!(app.ledger().await + &app.admin.get("/sources").await.text).contains("hush"));
}

async fn a_refresh_reads_only_what_is_too_old(app: &App) {
    let shop = add_source(app, json!({"commit_within": "15 min"})).await;
    stock(&shop, [products(&[("a", "10"), ("b", "20")])]).await;
    read(app).await;
    let refreshed = async |key| app.agent.check(json!({"action": "Sell", "claims": [key], "refresh": true})).await;
    stock(&shop, [products(&[("a", "11"), ("b", "21")])]).await;
    assert_has(&refreshed("a.price").await["claims"], json!([{"display": "£10.00"}]));
    assert_eq!(requests(&shop).await, 0);

    app.advance(HOUR);
    assert_has(
        &refreshed("a.price").await,
        json!({"allowed": true, "claims": [{"display": "£11.00", "age": "just now"}]}),
    );
    assert_has(&app.look_at("b.price").await, json!({"display": "£20.00", "last_checked_at": NOW}));

    stock(&shop, [products(&[("b", "21")]).set_delay(10 * MINUTE)]).await;
    let too_slow = refreshed("b.price").await;
    assert_has(&too_slow, json!({"allowed": false, "not_evaluated": [{"code": "refresh_failed"}, {}]}));
}

async fn wrong_settings_are_named(app: &App) {
    let shop = MockServer::start().await;
    for (wrong, field) in [
        (json!({"review_interval": "6h"}), "`review_interval`"),
        (json!({"currency": null}), "`currency`"),
        (json!({"kind": "page"}), "`key`"),
        (json!({"offer": "Pro"}), "`offer`"),
        (json!({"country": "Britain"}), "`country`"),
        (json!({"trust": "witness", "adopt": true}), "`adopt`"),
        (json!({"dispute_over": "-1"}), "`dispute_over`"),
        (json!({"kind": "file", "time_zone": "Mars"}), "`time_zone`"),
        (json!({"url": "file:///prices.csv"}), "`url`"),
        (json!({"headers": {"X-Token": "a\r\nb"}}), "`headers`"),
    ] {
        assert_says(
            &app.admin.post("/sources", settings(&shop.uri(), wrong)).await.problem(422, "invalid_field"),
            field,
        );
    }
}

async fn private_addresses_are_refused_unless_allowed(app: &App) {
    let (shop, guarded) = (add_source(app, json!({})).await, app.replica(&[]).await);
    let admin = app.admin.at(guarded.url());
    for url in [shop.uri(), shop.uri().replace("127.0.0.1", "localhost")] {
        assert_says(
            &admin.post("/webhooks", json!({"url": url})).await.problem(422, "invalid_field"),
            "--allow-private-urls",
        );
        admin.post("/sources", settings(&url, json!({"name": "other"}))).await.problem(422, "invalid_field");
    }
    assert_eq!(admin.send("POST", "/sources/shop/read", "").await.ok()["outcome"], "failed");
    assert_eq!(requests(&shop).await, 0);
    guarded.stop().await;
}
