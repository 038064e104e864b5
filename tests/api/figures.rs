//! Which figures cited claims back. What counts as a figure is tested beside the scanner.

use crate::rig::*;

on_both_databases!(App: only_the_stated_arithmetic_backs_a_figure, a_refusal_says_how_to_mend_the_message);

async fn price_list(app: &App) {
    let money = |amount, currency| json!({"type": "money", "amount": amount, "currency": currency});
    let percent = |amount| json!({"type": "number", "amount": amount, "unit": "%"});
    for (key, value) in [
        ("pro", merged(pounds("29"), json!({"per": "month"}))),
        ("mug", pounds("10.05")),
        ("voucher", pounds("5")),
        ("half", percent("50")),
        ("vat", percent("20")),
        ("cad", money("1299", "CAD")),
        ("eur", money("1299", "EUR")),
        ("yen", money("999", "JPY")),
        ("returns", json!({"type": "text", "text": "Free on orders over £50."})),
    ] {
        app.claim(key, value, json!({"statement": "Better than the £77 one"})).await;
    }
}

async fn only_the_stated_arithmetic_backs_a_figure(app: &App) {
    price_list(app).await;
    for (claims, backed, unbacked) in [
        (
            json!(["pro"]),
            "£29; 29.00 GBP; £29/mo; twenty-nine pounds; £<b>29</b>",
            "£29.01; $29; €29; £29 a year; £290; £77",
        ),
        (json!([{"key": "pro", "quantity": 10}]), "£29; £290; £290 in total", "£58; £290 a year; £29 in total"),
        (json!([{"key": "mug", "less": ["half"]}]), "£10.05; £5.03 off; £5.02; 50%", "£5.025; £5.03; 40%"),
        (
            json!([{"key": "pro", "quantity": 10, "less": ["half", "voucher"], "plus": ["vat"]}]),
            "£290; £145; £5 off; £140; £28 more; £168; 20%",
            "£285; £174; £348; £140 in total",
        ),
        (json!(["pro", "mug", "voucher", "cad"]), "£44.05", "£39.05; £1,343.05"),
        (json!([{"key": "mug", "quantity": 2}, {"key": "mug", "quantity": 3}]), "£20.10; £30.15; £50.25", "£40.20"),
        (json!(["cad"]), "$1,299; CA$1299; $1.299k", "$1.299; US$1,299"),
        (json!(["eur"]), "1.299 €; €1,299; 1 299,00 €", "€1.29"),
        (json!([{"key": "yen", "less": ["half"]}]), "¥500 off; ¥499", "¥499.5"),
        (json!(["returns"]), "for orders over £50", "for orders over £40"),
        (json!(["voucher"]), "£5; 15% of buyers", "£5–10"),
    ] {
        for (figures, is_backed) in [(backed, true), (unbacked, false)] {
            for figure in figures.split("; ") {
                let answer = app.agent.check_message(&format!("It is {figure}."), claims.clone()).await;
                assert_eq!(answer["allowed"], is_backed, "{figure} with {claims}");
            }
        }
    }
    let shared_sign = app.agent.check_message("$1,299, or $5 for 10% of buyers", json!(["cad"])).await;
    assert_has(&shared_sign["figures"], json!([{"currency": "CAD"}, {"currency": null}]));
    assert_eq!(each(&shared_sign["not_evaluated"], "code"), ["percentage", "wording"]);
}

async fn a_refusal_says_how_to_mend_the_message(app: &App) {
    price_list(app).await;
    for (message, advice) in [
        ("Ten are £280.", &["\"£280\"", "£29.00 per month", "`quote`"][..]),
        ("That comes to £280.", &["10 × £29.00", "£290.00"]),
    ] {
        let answer = app.agent.check_message(message, json!([{"key": "pro", "quantity": 10}])).await;
        assert_eq!(answer["next"], "revise");
        advice.iter().for_each(|part| assert_says(text(&answer["refusals"][0]["detail"]), part));
    }
}
