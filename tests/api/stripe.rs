//! Against a stand-in for `GET /v1/prices`, which pages, filters and expands as Stripe's OpenAPI description says.

use wiremock::matchers::path;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::sources::{add_source, read};
use crate::rig::*;

on_both_databases!(App: prices_come_with_their_periods_tiers_and_currencies, only_a_list_price_is_usable, a_key_that_may_read_less_is_told_so);

fn price(id: &str, otherwise: Value) -> Value {
    let usual = json!({
        "id": id, "object": "price", "active": true, "billing_scheme": "per_unit", "currency": "usd", "lookup_key": null, "nickname": null,
        "product": {"id": "prod_1", "name": "Team", "active": true, "unit_label": null, "default_price": id}, "recurring": null, "tiers_mode": null,
        "custom_unit_amount": null, "transform_quantity": null, "unit_amount": 1900, "unit_amount_decimal": null,
    });
    merged(usual, otherwise)
}

fn answer(prices: &[Value], request: &Request) -> ResponseTemplate {
    let asked = |name: &str| {
        request
            .url
            .query_pairs()
            .filter(|(given, _)| given == name)
            .map(|(_, value)| value.into_owned())
            .collect::<Vec<_>>()
    };
    let expands = |part: &str| asked("expand[]").contains(&format!("data.{part}"));
    match request.headers.get("authorization").map(|key| key.as_bytes()) {
        Some(b"Bearer rk_prices") if expands("product") => return ResponseTemplate::new(403),
        Some(_) => {}
        None => return ResponseTemplate::new(401),
    }
    let listed: Vec<&Value> = prices.iter().filter(|price| price["active"] == (asked("active") != ["false"])).collect();
    let start = asked("starting_after")
        .first()
        .map_or(0, |id| listed.iter().position(|price| price["id"] == **id).unwrap() + 1);
    let shown = |price: &&Value| {
        let mut price = price.as_object().unwrap().clone();
        price.retain(|part, _| !["tiers", "currency_options"].contains(&&**part) || expands(part));
        for (currency, option) in price.get_mut("currency_options").and_then(Value::as_object_mut).into_iter().flatten()
        {
            option
                .as_object_mut()
                .unwrap()
                .retain(|part, _| part != "tiers" || expands(&format!("currency_options.{currency}.tiers")));
        }
        if !expands("product") {
            price["product"] = "prod_1".into();
        }
        price
    };
    let data: Vec<_> = listed[start..].iter().take(3).map(shown).collect();
    ResponseTemplate::new(200)
        .set_body_json(json!({"object": "list", "has_more": listed.len() > start + 3, "data": data}))
}

async fn serve(stripe: &MockServer, prices: Vec<Value>) {
    stripe.reset().await;
    Mock::given(path("/v1/prices")).respond_with(move |request: &Request| answer(&prices, request)).mount(stripe).await;
}

async fn prices_come_with_their_periods_tiers_and_currencies(app: &App) {
    let stripe = add_source(app, json!({"kind": "stripe", "headers": {"Authorization": "Bearer rk_all"}})).await;
    let every = |count: u32| json!({"interval": "month", "interval_count": count, "usage_type": "licensed"});
    let tiers = |first: u32, flat: Value| json!([{"up_to": 10, "unit_amount": first, "flat_amount": flat}, {"up_to": null, "unit_amount": 500}]);
    let tiered = |id, more| {
        price(id, merged(json!({"billing_scheme": "tiered", "tiers_mode": "volume", "unit_amount": null}), more))
    };
    let mut prices = vec![
        price(
            "price_1A",
            json!({"lookup_key": "team", "recurring": every(1), "currency_options": {"usd": {"unit_amount": 1900}, "jpy": {"unit_amount": 2800}}}),
        ),
        price("price_1B", json!({"recurring": every(3), "currency": "isk", "unit_amount": 50000})),
        price(
            "price_1C",
            json!({"unit_amount": null, "unit_amount_decimal": "0.25", "recurring": {"interval": "month", "usage_type": "metered"}}),
        ),
        tiered(
            "price_1D",
            json!({"tiers": tiers(900, Value::Null), "currency_options": {"eur": {"tiers": tiers(800, Value::Null)}}}),
        ),
        tiered("price_1E", json!({"tiers": tiers(900, 5000.into())})),
        price("price_1F", json!({"active": false, "lookup_key": "team"})),
    ];
    serve(&stripe, prices.clone()).await;
    let report = read(app).await;
    assert_has(&report, json!({"created": 6, "skipped": 1, "skipped_why": {"unsupported": {"keys": ["price_1e"]}}}));
    assert_says(report["skipped_why"]["unsupported"]["detail"].as_str().unwrap(), "flat fee");
    for (key, display) in [
        ("team", "$19.00 per month"),
        ("team.jpy", "¥2,800 per month"),
        ("price_1b", "ISK 500 per quarter"),
        ("price_1c", "$0.0025 per unit"),
        ("price_1d", "$9.00, or $5.00 each for 11 or more"),
        ("price_1d.eur", "€8.00, or €5.00 each for 11 or more"),
    ] {
        assert_has(&app.look_at(key).await, json!({"display": display, "statement": "Team", "state": "usable"}));
    }
    prices[0]["active"] = false.into();
    prices[1]["lookup_key"] = "quarterly".into();
    serve(&stripe, prices).await;
    assert_has(&read(app).await, json!({"gone": 3, "created": 1, "confirmed": 3}));
}

async fn only_a_list_price_is_usable(app: &App) {
    let stripe = add_source(app, json!({"kind": "stripe", "headers": {"Authorization": "Bearer rk_all"}})).await;
    serve(&stripe, vec![price("price_old", json!({}))]).await;
    read(app).await;
    let product = json!({"product": {"name": "Team", "default_price": "price_new"}, "nickname": "For Acme only"});
    let prices = [
        ("price_old", json!({})),
        ("price_deal", json!({"unit_amount": 900})),
        ("price_new", json!({"unit_amount": 2400, "tax_behavior": "exclusive"})),
        ("price_test", json!({"lookup_key": "trial", "livemode": false})),
    ];
    serve(&stripe, prices.map(|(id, own)| price(id, merged(product.clone(), own))).into()).await;
    assert_has(&read(app).await, json!({"skipped_why": {"unsupported": {"keys": ["price_deal", "price_old"]}}}));
    let usable = app.agent.list("/claims?state=usable").await;
    assert_has(&usable, json!([{"key": "price_new", "statement": "Team", "display": "$24.00 excluding tax"}]));
    assert_says(text(&app.look_at("trial").await["doubt"]), "test mode");
}

async fn a_key_that_may_read_less_is_told_so(app: &App) {
    let stripe = add_source(app, json!({"kind": "stripe"})).await;
    serve(&stripe, vec![price("price_1", json!({}))]).await;
    assert_says(read(app).await["reason"].as_str().unwrap(), "restricted key");
    app.admin.patch("/sources/shop", json!({"headers": {"Authorization": "Bearer rk_prices"}})).await.ok();
    let report = read(app).await;
    assert_has(&report, json!({"created": 1}));
    assert_says(report["reason"].as_str().unwrap(), "may not read products");
}
