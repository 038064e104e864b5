use serde_json::{Value as Json, json};

use super::*;

fn script(json: impl std::fmt::Display) -> String {
    format!("<script type=\"application/ld+json\">{json}</script>")
}

fn offer(price: impl Into<Json>, more: Json) -> Json {
    let mut offer = json!({"@type": "Offer", "priceCurrency": "USD", "price": price.into()});
    offer.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    offer
}

fn product(name: &str, offers: Json) -> Json {
    json!({"@type": "Product", "name": name, "offers": offers})
}

fn card(name: &str, price: &str) -> String {
    format!(
        "<div itemscope itemtype=\"https://schema.org/Product\"><div><b itemprop=name>{name}</b></div><div itemprop=offers itemscope \
        itemtype=\"https://schema.org/Offer\"><meta itemprop=priceCurrency content=USD><span itemprop=price>{price}</span></div></div>"
    )
}

fn item(page: impl AsRef<[u8]>, hints: PageHints) -> Result<SourceItem, String> {
    read(page.as_ref(), &hints, "2026-06-15".parse().unwrap())?.ok_or_else(|| "discontinued".into())
}

/// Asserts that the page gives exactly the expected price or, after `fails: `, an error that contains the rest.
#[track_caller]
fn assert_gives(page: &str, wanted: Option<&str>, expected: &str) {
    match item(
        page,
        PageHints {
            offer: wanted.map(str::to_owned),
            url: "https://example.com/lamp?size=2".parse().ok(),
            ..PageHints::default()
        },
    ) {
        Ok(item) => assert_eq!(item.value.to_string(), expected, "{page}"),
        Err(reason) => {
            assert!(expected.strip_prefix("fails: ").is_some_and(|part| reason.contains(part)), "{reason}\n{page}")
        }
    }
}

#[test]
fn the_price_is_the_one_paid_with_its_period() {
    let typed = |price: u32, kind: &str| json!({"price": price, "priceType": format!("https://schema.org/{kind}")});
    let specified = |specification: Json| offer(Json::Null, json!({"priceSpecification": specification}));
    for (offer, expected) in [
        (offer("1,299.00", json!({})), "$1,299.00"),
        (offer("199.000", json!({"priceCurrency": "SEK"})), "SEK 199.00"),
        (offer(1.459, json!({"priceCurrency": "EUR"})), "€1.4590"),
        (offer("1.459 €", json!({"priceCurrency": "EUR"})), "fails: two ways"),
        (offer(0, json!({"availability": "https://schema.org/OutOfStock"})), "fails: no price"),
        (offer(0, json!({})), "$0.00"),
        (offer(9, json!({"availability": "Discontinued"})), "fails: discontinued"),
        (offer(9, json!({"validFrom": "2026-07-01"})), "fails: no price"),
        (offer(9, json!({"eligibleQuantity": {"minValue": 100}})), "fails: no price"),
        (json!([offer(5, json!({"url": "?size=1"})), offer(6, json!({"url": "/lamp?size=2"}))]), "$6.00"),
        (offer(30, json!({"priceSpecification": typed(25, "SalePrice")})), "$25.00"),
        (
            offer(
                30,
                json!({"priceSpecification": {"price": 25, "priceType": "SalePrice", "validThrough": "2026-06-01"}}),
            ),
            "$30.00",
        ),
        (
            offer(
                3,
                json!({"priceSpecification": {"price": 12, "referenceQuantity": {"value": 1, "unitCode": "KGM"}}}),
            ),
            "$3.00",
        ),
        (specified(json!([typed(30, "StrikethroughPrice"), {"price": 25}])), "$25.00"),
        (specified(json!([typed(30, "ListPrice"), typed(25, "SalePrice")])), "$25.00"),
        (specified(json!([{"price": 9}, {"price": 7, "eligibleQuantity": {"minValue": 10}}])), "$9.00"),
        (specified(json!({"price": 9, "unitCode": "MON", "billingDuration": "P1Y"})), "$9.00 per month"),
        (specified(json!({"price": 9, "unitText": "seat", "billingDuration": "P1Y"})), "$9.00 per seat per year"),
        (specified(json!({"price": 9, "referenceQuantity": {"value": 6, "unitCode": "MON"}})), "$9.00 per 6 months"),
        (specified(json!({"price": 9, "referenceQuantity": {"value": "100", "unitCode": "GRM"}})), "$9.00 per 100 g"),
        (specified(json!({"price": 9, "referenceQuantity": {"value": 1, "unitCode": "C62"}})), "$9.00"),
        (offer(9, json!({"priceSpecification": {"price": "9.00", "unitText": "MONTH"}})), "$9.00 per month"),
        (json!([offer(2879.2, json!({})), offer("2879.20", json!({}))]), "$2,879.20"),
        (json!([offer(5, json!({})), offer(6, json!({}))]), "fails: several different offers"),
        (json!({"@type": "AggregateOffer", "priceCurrency": "USD", "lowPrice": 5, "highPrice": 6}), "fails: a range"),
    ] {
        assert_gives(&script(product("Lamp", offer)), None, expected);
    }
    assert_gives(&card("Lamp", "12<sup>99</sup>"), None, "fails: cannot be read");
    assert_gives("<p>Only $5</p>", None, "fails: no schema.org offer");
}

#[test]
fn a_point_that_may_group_thousands_is_read_so_or_is_in_doubt() {
    for (price, currency, value, is_in_doubt) in [
        ("8.490", "CLP", "CLP 8490", false),
        ("8.490", "COP", "COP 8490.00", true),
        ("8.490", "EUR", "€8.49", true),
        ("8.490", "USD", "$8.49", false),
        ("8.490", "KWD", "KWD 8.490", false),
    ] {
        let read =
            item(script(product("Lamp", offer(price, json!({"priceCurrency": currency})))), PageHints::default())
                .unwrap();
        assert_eq!((&*read.value.to_string(), read.doubt.is_some()), (value, is_in_doubt));
    }
}

#[test]
fn an_offer_is_never_another_products() {
    let (lamp, bare, bulb) =
        (product("Lamp", offer(40, json!({}))), product("Lamp", Json::Null), product("Bulb", offer(2, json!({}))));
    let list = script(json!({"@type": "ItemList", "itemListElement": [{"item": bulb}]}));
    let linked = json!({"@graph": [
        {"@id": "#b", "@type": "Product", "offers": offer(2, json!({}))},
        {"@type": "Product", "name": "Lamp", "offers": {"@id": "#o"}, "isRelatedTo": {"@id": "#b"}},
        {"@id": "#o", "@type": "Offer", "priceSpecification": {"@id": "#p"}}, {"@id": "#p", "price": 40, "priceCurrency": "USD"},
    ]});
    let circle = json!([{"@id": "#a", "name": "A", "offers": {"@id": "#b"}}, {"@id": "#b", "name": "B", "offers": {"@id": "#a"}}]);
    for (page, expected) in [
        (script(&lamp) + &list, "$40.00"),
        (script(linked), "$40.00"),
        (format!("<h1>Lamp</h1>{}{}", card("Bulb", "2"), card("Lamp", "40")), "$40.00"),
        (format!("<div class=related-items><div></div>{}</div>{}", card("Bulb", "2"), card("Lamp", "40")), "$40.00"),
        (script(format!("/*<![CDATA[*/ {lamp}; /*]]>*/")), "$40.00"),
        (script("{\"@type\": \"Organization\",}") + &script(&lamp), "$40.00"),
        (script(&bare) + &list, "fails: own product has no offer"),
        (script(&bare) + &script(&bulb), "fails: own product has no offer"),
        (format!("<aside>{}</aside>", card("Bulb", "2")), "fails: own product has no offer"),
        (script("{\"@type\": \"Product\" \"name\": \"Lamp\"}") + &card("Bulb", "2"), "fails: not valid JSON"),
        (card("Lamp", "40").replace("<span", "<del><span").replace("</span>", "</span></del>"), "fails: no price"),
        (
            "<title>Shop</title><h1>Lamp</h1>".to_owned()
                + &script(json!({"@type": "Product", "name": "Bulb", "url": "/bulb", "offers": offer(2, json!({}))})),
            "fails: own product has no offer",
        ),
        (script(circle), "fails: no schema.org offer"),
    ] {
        assert_gives(&page, None, expected);
    }
}

#[test]
fn offer_picks_one_of_several() {
    let plans = json!([
        offer(9, json!({"name": "Solo", "sku": "S1"})),
        offer(49, json!({"name": "Team", "url": "https://example.com/team"}))
    ]);
    let page = script(product(
        "Ledger",
        json!({"@type": "AggregateOffer", "lowPrice": 9, "highPrice": 49, "priceCurrency": "USD", "offers": plans}),
    ));
    for (wanted, expected) in
        [("s1", "$9.00"), ("Team", "$49.00"), ("https://example.com/team/", "$49.00"), ("Max", "fails: `Solo`, `Team`")]
    {
        assert_gives(&page, Some(wanted), expected);
    }
}

#[test]
fn only_an_end_that_is_to_come_limits_the_price() {
    let until =
        |date: &str| item(script(offer(5, json!({"priceValidUntil": date}))), PageHints::default()).unwrap().expires_at;
    assert_eq!(until("2026-06-15"), "2026-06-16".parse().ok());
    assert_eq!(until("2026-06-14"), None);
}

#[test]
fn the_charset_is_the_one_that_is_named() {
    let page = |head: &str| {
        encoding_rs::KOI8_R.encode(&format!("{head}{}", script(product("Чай", offer(5, json!({})))))).0.into_owned()
    };
    let served = PageHints { charset: Some("koi8-r".into()), ..PageHints::default() };
    for read in [item(page("<meta charset=KOI8-R>"), PageHints::default()), item(page("<meta charset=utf-8>"), served)]
    {
        assert_eq!(read.unwrap().statement.as_deref(), Some("Чай"));
    }
}

#[test]
fn unclosed_tags_cost_no_more_than_their_length() {
    let soup: String = (0..20_000).map(|size| format!("<p><font size={size}>x")).collect();
    assert_gives(&(soup + &card("Lamp", "40")), None, "$40.00");
    assert_gives(&"<div itemscope>".repeat(20_000), None, "fails: no schema.org offer");
}
