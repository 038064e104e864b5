//! A price in doubt is not confirmed, and a file never makes a wrong price quotable.

use wiremock::matchers::{any, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::sources::{add_source, always, offer, products, read, stock};
use crate::rig::*;

on_both_databases!(App:
    a_doubt_outweighs_the_date_until_the_owner_confirms,
    a_sources_doubt_waits_for_the_owner_who_then_need_not_repeat_it,
    what_a_change_drops_stays_in_doubt,
    a_claims_kind_changes_only_where_the_file_says_so,
    an_import_revives_no_retired_claim,
    an_old_export_undoes_no_later_change,
    a_corrected_source_leaves_nothing_usable_that_it_dropped,
    a_currency_that_could_not_be_checked_is_in_doubt,
    a_pruned_list_retires_what_it_drops_and_brings_it_back,
    a_model_proposes_claims_from_prose,
    an_alias_of_today_mends_a_dated_backtest,
);

const OPTIONS: &str = "owner=dana@example.com&review_interval=90d&last_checked=today&currency=GBP";

async fn import(app: &App, file: &str) -> Value {
    app.admin.import(OPTIONS, file.to_owned()).await.ok()
}

async fn state(app: &App, key: &str) -> String {
    text(&app.look_at(key).await["state"]).to_owned()
}

fn file(content: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_string(content)
}

async fn a_doubt_outweighs_the_date_until_the_owner_confirms(app: &App) {
    let list = |discount: &str| format!("sku,name,price,discount\nA,Awl,8,{discount}\nB,Bit,2,\n");
    assert_has(&import(app, &list("10")).await, json!({"created": 2, "in_doubt": 1, "unconfirmed": 1}));
    assert_says(text(&app.look_at("a.price").await["doubt"]), "`discount` may change the price");
    assert_has(&app.agent.get("/claims/a.price").await.ok(), json!({"doubt": null, "value": null}));
    assert_says(&Browser::signed_in(app.url(), DANA).await.get("/ui").await.text, "may change the price");

    // Neither the same file nor the register's own export settles it.
    let export = app.admin.get("/claims.csv").await.text;
    for again in [list("10"), export] {
        assert_has(&import(app, &again).await, json!({"unchanged": 2}));
    }
    app.confirm("a.price").await;
    app.advance(DAY);
    for (discount, expected) in [("10", "usable"), ("20", "overdue"), ("", "usable")] {
        import(app, &list(discount)).await;
        assert_eq!(state(app, "a.price").await, expected, "{discount}");
    }
}

async fn a_sources_doubt_waits_for_the_owner_who_then_need_not_repeat_it(app: &App) {
    let sheet = add_source(app, json!({"kind": "file"})).await;
    always(&sheet, file("sku,name,price\nA,Awl,0\nB,Bit,2\n")).await;
    assert_says(text(&read(app).await["reason"]), "`a.price`: The price is 0");
    assert_has(&read(app).await, json!({"confirmed": 1, "skipped_why": {"in_doubt": {"keys": ["a.price"]}}}));
    assert_eq!(state(app, "a.price").await, "overdue");
    app.confirm("a.price").await;
    for _ in 0..2 {
        app.advance(20 * HOUR);
        assert_has(&read(app).await, json!({"confirmed": 2}));
        assert_has(&app.look_at("a.price").await, json!({"state": "usable", "doubt": null}));
    }
}

async fn what_a_change_drops_stays_in_doubt(app: &App) {
    import(app, "key,statement,value,tiers,tier_mode\na,Awl,8,10: 7,volume\nb,Bit,£2/month,,\nc,Cog,3.50,,\n").await;
    for _ in 0..2 {
        import(app, "key,value\na,9\nb,2\nc,350\n").await;
        assert_eq!(app.admin.list("/claims?state=usable").await, json!([]));
    }
    assert_says(text(&app.look_at("a").await["doubt"]), "loses its tiers");
    app.confirm("a").await;
    import(app, "key,value\na,9\nb,£2/month\nc,3.50\n").await;
    assert_eq!(each(&app.admin.list("/claims?state=usable").await, "key"), ["a", "b", "c"]);
}

async fn a_claims_kind_changes_only_where_the_file_says_so(app: &App) {
    let sheet = add_source(app, json!({"kind": "file"})).await;
    for cell in ["Loading...", "TBC", "20%"] {
        always(&sheet, file("key,statement,value\na,Awl,8\n")).await;
        read(app).await;
        let list = format!("key,statement,value\na,Awl,{cell}\n");
        assert_says(&app.admin.import(OPTIONS, list.clone()).await.expect(422).to_string(), "`a` is money");
        always(&sheet, file(&list)).await;
        read(app).await;
        assert_has(&app.look_at("a").await, json!({"display": "£8.00", "state": "overdue"}));
    }
    import(app, "key,value,type\na,On request,text\n").await;
    assert_has(&app.look_at("a").await, json!({"display": "On request", "state": "usable"}));
}

async fn an_import_revives_no_retired_claim(app: &App) {
    app.claim("deal", pounds("4"), json!({"customer": "acme"})).await;
    app.admin.delete("/claims/deal").await.expect(204);
    let imported = import(app, "key,statement,value\ndeal,Awl,4\n").await;
    assert_says(text(&imported["warnings"][0]["detail"]), "`deal` was retired");
    assert_eq!(app.agent.list("/claims").await, json!([]));
}

async fn an_old_export_undoes_no_later_change(app: &App) {
    for (key, amount) in [("a", "11"), ("b", "12"), ("c", "13")] {
        app.price(key, amount).await;
    }
    let export = app.admin.get("/claims.csv").await.text;
    app.dana.patch("/claims/a", json!({"value": pounds("15")})).await.ok();
    app.dana.patch("/claims/b", json!({"next": {"from": "2026-04-01", "value": pounds("16")}})).await.ok();
    assert_has(&import(app, &export.replace(",13,", ",14,")).await, json!({"updated": 1}));
    let claims = app.admin.list("/claims").await;
    assert_has(&claims, json!([{"display": "£15.00"}, {"next": {"display": "£16.00"}}, {"display": "£14.00"}]));
    let conflict = app.admin.import(OPTIONS, export.replace(",11,", ",12,")).await.expect(422);
    assert_says(text(&conflict["errors"][0]["detail"]), "`a` has changed since this export");
}

async fn a_corrected_source_leaves_nothing_usable_that_it_dropped(app: &App) {
    let site = add_source(app, json!({"kind": "page", "key": "wrong"})).await;
    always(&site, offer("9")).await;
    read(app).await;
    app.admin.patch("/sources/shop", json!({"key": "right"})).await.ok();
    assert_eq!(state(app, "wrong").await, "overdue");
    app.admin.delete("/sources/shop").await.expect(204);

    let sheet = add_source(app, json!({"kind": "file"})).await;
    always(&sheet, file("sku,name,price\nA,Awl,8\nB,Bit,2\n")).await;
    read(app).await;
    app.admin.patch("/sources/shop", json!({"url": format!("{}/right", sheet.uri())})).await.ok();
    assert_eq!(state(app, "a.price").await, "usable");
    always(&sheet, file("sku,name,price\nA,Awl,8\nC,Cog,3\n")).await;
    read(app).await;
    // From here on, what is merely absent is left to grow overdue again.
    always(&sheet, file("sku,name,price\nA,Awl,8\n")).await;
    read(app).await;
    assert_eq!(each(&app.admin.list("/claims?state=usable").await, "key"), ["a.price", "c.price"]);
}

async fn a_currency_that_could_not_be_checked_is_in_doubt(app: &App) {
    let shop = add_source(app, json!({})).await;
    stock(&shop, [products(&[("a", "30")])]).await;
    Mock::given(path("/cart.js")).respond_with(ResponseTemplate::new(430)).with_priority(1).mount(&shop).await;
    read(app).await;
    assert_says(text(&app.look_at("a.price").await["doubt"]), "could not be checked");
    stock(&shop, [products(&[("a", "30")])]).await;
    read(app).await;
    assert_eq!(state(app, "a.price").await, "usable");
}

async fn a_pruned_list_retires_what_it_drops_and_brings_it_back(app: &App) {
    app.price("other", "1").await;
    let prune = async |rows: &str, more: &str| {
        app.admin.import(&format!("{OPTIONS}&prune=git{more}"), format!("key,statement,value\n{rows}")).await
    };
    prune("a,Awl,8\nb,Bit,2\n", "").await.ok();
    app.dana.patch("/claims/b", json!({"customer": "acme"})).await.ok();
    prune("", "").await.expect(422);
    for (more, live) in [("&dry_run=true", 3), ("", 2)] {
        assert_has(&prune("a,Awl,8\n", more).await.ok(), json!({"retired": 1, "retired_keys": ["b"], "updated": 0}));
        assert_eq!(app.admin.list("/claims").await.as_array().unwrap().len(), live);
    }
    assert_has(&prune("a,Awl,8\nb,Bit,3\n", "").await.ok(), json!({"created": 1, "retired": 0}));
    assert_has(&app.look_at("b").await, json!({"customer": "acme", "tags": ["git"], "state": "usable"}));
}

async fn a_model_proposes_claims_from_prose(app: &App) {
    const PROMPT: &str = "You sell kites. Be brief.\nA box kite is £45. Lessons start at £20 an hour.\nString is £3.";
    let refusal = app.admin.import(OPTIONS, PROMPT).await.expect(422);
    assert_says(text(&refusal["errors"][0]["detail"]), "prose");

    let model = MockServer::start().await;
    let proposal = |sentence: usize, name: &str, value: &str, more| {
        merged(json!({"sentence": sentence, "name": name, "kind": "money", "value": value}), more)
    };
    let claims = [
        proposal(3, "Box kite", "£45", json!({})),
        proposal(4, "Lesson", "£20", json!({"per": "hour", "bound": "from"})),
        proposal(3, "Small kite", "£4", json!({})),
        proposal(99, "String", "£3", json!({})),
    ];
    let answer = json!({"choices": [{"message": {"content": json!({"claims": claims}).to_string()}}]});
    Mock::given(any()).respond_with(ResponseTemplate::new(200).set_body_json(answer)).mount(&model).await;
    let replica = app.replica(&["--reader-url", &model.uri()]).await;
    let imported = app.admin.at(replica.url()).import(OPTIONS, PROMPT).await.ok();
    assert_has(
        &imported["changes"],
        json!([
            {"key": "box-kite.price", "to": "£45.00", "confirmed": false, "doubt": "A model read it from: “A box kite is £45.”"},
            {"key": "lesson.price", "to": "from £20.00 per hour", "confirmed": false},
        ]),
    );
    for warned in ["proposed `£4`", "No claim was proposed for £3"] {
        assert_says(&imported["warnings"].to_string(), warned);
    }
    replica.stop().await;
}

async fn an_alias_of_today_mends_a_dated_backtest(app: &App) {
    app.claim("pro", pounds("29"), json!({"statement": "Pro plan"})).await;
    app.claim("team", pounds("49"), json!({"statement": "Team plan"})).await;
    app.advance(DAY);
    let said = |text| json!({"at": app.now(), "turns": [{"role": "agent", "text": text}]}).to_string();
    let log = [said("Zephyr is £29."), said("The Pro plan is £29.")].join("\n");
    app.advance(DAY);
    let stopped = async || app.admin.send("POST", "/backtest", log.clone()).await.ok()["would_have_stopped"].take();
    assert_eq!(stopped().await, 1);
    let renamed = json!({"statement": "Growth plan", "aliases": ["Zephyr"], "value": pounds("35")});
    app.admin.patch("/claims/pro", renamed).await.ok();
    assert_eq!(stopped().await, 0);
}
