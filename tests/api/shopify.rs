//! What a Shopify store does that a plain list does not.

use wiremock::matchers::{path, query_param};
use wiremock::{Mock, ResponseTemplate};

use super::sources::{add_source, products, read, stock};
use crate::rig::*;

on_both_databases!(App:
    the_market_is_pinned_and_checked,
    a_rate_limit_is_waited_out_and_a_cut_is_told,
    a_key_stays_when_another_takes_its_sku,
);

fn catalogue(variants: &[(u32, &str, &str, &str)]) -> ResponseTemplate {
    let product = |(id, handle, sku, price): &(u32, &str, &str, &str)| json!({"handle": handle, "title": handle, "variants": [{"id": id, "sku": sku, "price": price}]});
    ResponseTemplate::new(200).set_body_json(json!({"products": variants.iter().map(product).collect::<Vec<_>>()}))
}

async fn the_market_is_pinned_and_checked(app: &App) {
    let shop = add_source(app, json!({"country": "gb"})).await;
    app.admin.patch("/sources/shop", json!({"url": format!("{}/products.json?key=1&page=9", shop.uri())})).await.ok();
    for (status, currency, outcome) in [(200, "USD", "failed"), (503, "GBP", "failed"), (200, "GBP", "result")] {
        stock(&shop, [products(&[("a", "10")])]).await;
        let cart = ResponseTemplate::new(status).set_body_json(json!({"currency": currency}));
        Mock::given(path("/cart.js")).respond_with(cart).with_priority(1).mount(&shop).await;
        assert_has(&read(app).await, json!({"outcome": outcome}));
    }
    let first = &shop.received_requests().await.unwrap()[0];
    assert_eq!(first.url.query(), Some("key=1&currency=GBP&country=GB&limit=250&page=1"));
}

async fn a_rate_limit_is_waited_out_and_a_cut_is_told(app: &App) {
    let shop = add_source(app, json!({})).await;
    let pages = [
        catalogue(&[(1, "湯呑み", "", "10"), (2, "cup", "C", "5")]),
        catalogue(&[(2, "cup", "C", "5"), (3, "急須", "", "30")]),
    ];
    stock(&shop, pages.into_iter().chain([ResponseTemplate::new(400)])).await;
    let slow_down = ResponseTemplate::new(429).insert_header("retry-after", "0");
    Mock::given(query_param("page", "2")).respond_with(slow_down).up_to_n_times(2).with_priority(1).mount(&shop).await;
    let report = read(app).await;
    assert_has(&report, json!({"outcome": "result", "created": 3}));
    assert_says(report["reason"].as_str().unwrap(), "cut off after 3 products");
}

async fn a_key_stays_when_another_takes_its_sku(app: &App) {
    let shop = add_source(app, json!({})).await;
    let (boot, copy) = ((1, "boot", "B", "90"), (2, "lace", "B", "2"));
    for listed in [&[boot][..], &[copy, boot], &[copy]] {
        stock(&shop, [catalogue(listed)]).await;
        assert_has(&read(app).await, json!({"changed": 0, "skipped": 0}));
        assert_has(&app.look_at("b.price").await, json!({"display": "£90.00", "state": "usable", "subject": "b"}));
    }
    assert_eq!(app.admin.list("/claims").await.as_array().unwrap().len(), 2);
}
