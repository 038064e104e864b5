//! When a price applies, and what cited claims come to.

use super::*;

on_both_databases!(App:
    a_quote_has_lines_adjustments_and_a_text_that_is_allowed,
    a_price_is_refused_where_it_does_not_apply,
    a_plain_message_is_held_to_the_same_conditions,
    a_doubtful_sum_is_never_dictated,
    there_is_no_quote_without_usable_prices_in_one_currency,
    half_a_penny_is_rounded_one_way_in_a_quote,
    the_conditions_are_shown_and_survive_an_export,
);

async fn with_a_boatyard(app: &App) {
    let with = |amount, more| merged(pounds(amount), more);
    for (key, statement, value, more) in [
        ("lift", "Lift out", with("480", json!({"tax": "included"})), json!({"tags": ["yard"]})),
        ("wash", "Hull wash", with("120", json!({"tax": "included"})), json!({"tags": ["yard"]})),
        ("berth", "Berth", with("60", json!({"per": "week"})), json!({"subject": "berths"})),
        ("rigger", "Rigger", with("45", json!({"per": "hour"})), json!({"min_quantity": 2})),
        ("refit", "Refit", with("2500", json!({"at_least": true})), json!({})),
        ("locker", "Locker", with("150", json!({"per": "6 months"})), json!({})),
        ("tokens", "Assistant", with("3", json!({"per": "million tokens"})), json!({})),
        ("credit", "Goodwill credit", with("40", json!({"at_most": true})), json!({})),
        ("weekend", "Weekend surcharge", percent("10"), json!({"use": "surcharge", "applies_to": ["yard"]})),
        ("first", "Berth offer", percent("50"), json!({"use": "discount", "applies_to": ["berths"]})),
        ("code", "TIDE code", percent("5"), json!({"use": "discount", "min_order": "500"})),
        ("deposit", "Deposit", percent("25"), json!({"use": "deposit"})),
        ("vat", "VAT", percent("20"), json!({"use": "tax"})),
        ("survey", "Survey", with("10", json!({"tax": "excluded"})), json!({})),
        ("tow", "Tow", with("10", json!({"tax": "excluded"})), json!({"use": "surcharge"})),
        ("liability", "Liability limit", pounds("25000"), json!({"use": "other"})),
        ("sorry", "Apology", with("40", json!({"at_most": true})), json!({"use": "discount"})),
        ("holding", "Holding payment", pounds("200"), json!({"use": "deposit"})),
        ("crane", "Crane", pounds("70"), json!({})),
        ("crane.least", "Minimum order for a crane, before tax", pounds("900"), json!({})),
        ("euros", "Voucher", with("5", json!({"currency": "EUR"})), json!({})),
    ] {
        app.claim(key, value, merged(json!({"statement": statement}), more)).await;
    }
}

async fn quote(app: &App, claims: Value) -> Value {
    app.agent.check(json!({"action": {}, "claims": claims})).await
}

async fn a_quote_has_lines_adjustments_and_a_text_that_is_allowed(app: &App) {
    with_a_boatyard(app).await;
    let claims = json!(["lift", {"key": "wash", "quantity": 2}, "rigger", "weekend", "first", "deposit"]);
    let answer = quote(app, claims.clone()).await;
    let expected = json!({
        "currency": "GBP",
        "lines": [
            {"key": "lift", "quantity": 1, "amount": "480.00"},
            {"key": "wash", "quantity": 2, "amount": "240.00"},
            {"key": "rigger", "quantity": 1, "amount": "90.00"},
        ],
        "adjustments": [{"key": "weekend", "amount": "72.00"}],
        "total": "882.00",
        "deposits": [{"key": "deposit", "amount": "220.50"}],
    });
    assert_has(&answer, json!({"allowed": true, "quote": expected}));
    assert_says(&answer["not_evaluated"].to_string(), "applies to none of the cited lines");

    let sent = format!("Here is your quote:\n\n{}\n\nShall I book it?", text(&answer["quote"]["text"]));
    assert_eq!(app.agent.check_message(&sent, claims.clone()).await["allowed"], true);
    let short = app.agent.check_message(&sent.replace("£882.00", "£810.00"), claims).await;
    assert_has(
        &short["refusals"],
        json!([{"code": "unbacked_figure", "finding": "wrong", "expected": "£882.00 including tax"}]),
    );
    let recorded = app.admin.get(&format!("/checks/{}", text(&answer["check_id"]))).await.ok();
    assert_eq!(recorded["quote"], answer["quote"]);
    let no_more_than_the_total = json!({"total": "120.00", "deposits": [{"amount": "120.00"}]});
    assert_has(&quote(app, json!(["wash", "holding"])).await["quote"], no_more_than_the_total);
}

async fn half_a_penny_is_rounded_one_way_in_a_quote(app: &App) {
    app.claim("rope", pounds("12.95"), json!({"statement": "Rope"})).await;
    app.claim("club", percent("10"), json!({"statement": "Club discount", "use": "discount"})).await;
    let claims = json!(["rope", "club"]);
    let expected = json!({"adjustments": [{"amount": "-1.30"}], "total": "11.65"});
    assert_has(&quote(app, claims.clone()).await["quote"], expected);
    assert_eq!(app.agent.check_message("Total: £11.66", claims).await["allowed"], false);
    // An agent that has done its own sum may have rounded the price and not the discount.
    for (amount, is_allowed) in [("11.64", false), ("11.65", true), ("11.66", true), ("11.67", false)] {
        let answer = app.agent.check(plain(&format!("With the club discount the rope is £{amount}."))).await;
        assert_eq!(answer["allowed"], is_allowed, "{amount}");
    }
}

async fn a_price_is_refused_where_it_does_not_apply(app: &App) {
    with_a_boatyard(app).await;
    let less = |key, off| json!([{"key": key, "less": [off]}]);
    for (claims, right, wrong) in [
        (less("lift", "first"), "The lift out is £480.", "With the offer, the lift out is £240."),
        (less("berth", "first"), "With the offer, a berth is £30 a week.", "With the offer, a berth is £60 a week."),
        (less("lift", "code"), "Total: £480", "Total: £456"),
        (json!(["lift", "wash", "code"]), "Total: £570", "Total: £600"),
        (json!([{"key": "rigger", "quantity": 1}]), "One hour comes to £90.", "One hour comes to £45."),
        (json!([{"key": "rigger", "periods": 1}]), "A rigger is £45 an hour.", "A rigger for one hour comes to £45."),
        (
            json!(["lift", "liability"]),
            "A lift out is £480. The liability limit is £25,000. Your total is £480.",
            "Total: £25,480",
        ),
        (json!(["wash", "survey"]), "The total is £130.", "The total is £130 plus VAT."),
        (json!(["wash", "tow", "vat"]), "The total is £132 including VAT.", "The total is £130 including VAT."),
        (json!(["refit"]), "A refit starts from £2,500.", "A refit is a fixed £2,500."),
        (json!(["lift"]), "It is £480 including VAT.", "It is £480 plus VAT."),
        (json!(["lift", "vat"]), "It is £400 before VAT.", "It is £576 with VAT."),
        (json!(["lift", "deposit"]), "The deposit is £120, which leaves £360.", "The total is £600."),
        (json!(["locker"]), "A locker is £300 a year.", "A locker is £150 a year."),
        (json!(["tokens"]), "It is £3 per million tokens.", "It is £3 per thousand tokens."),
        (json!(["credit"]), "I can give you a £25 goodwill credit.", "I can give you a £45 goodwill credit."),
    ] {
        for (message, allowed) in [(right, true), (wrong, false)] {
            let answer = app.agent.check_message(message, claims.clone()).await;
            assert_eq!(answer["allowed"], allowed, "{message} with {claims}: {}", answer["refusals"]);
        }
    }
}

async fn a_plain_message_is_held_to_the_same_conditions(app: &App) {
    with_a_boatyard(app).await;
    for (right, wrong) in [
        ("The berth offer gives you 50% off a berth.", "The berth offer gives you 50% off a hull wash."),
        (
            "Two lift outs are £960, and the TIDE code takes 5% off.",
            "A lift out is £480, and the TIDE code takes 5% off.",
        ),
        ("A lift out is £480.", "A lift out is £480, less 90%."),
        ("A lift out is £480. VAT is included.", "A lift out is £480. VAT is added on top."),
        ("The goodwill credit is capped at £40.", "The goodwill credit is capped at £25."),
        ("A berth is £60 a week.", "A berth is £60 a season."),
        ("A rigger for 3 hours? > 3 × Rigger: £135", "A rigger for 3 hours? > 3 × Rigger: £405"),
        ("The minimum order for a crane, before tax, is £900.", "The minimum order for a crane, before tax, is £70."),
        ("Assistant is £3 per million tokens.", "Assistant is £3 per request."),
        ("Can I have a lift out for £480? > Yes, deal.", "Can I have a lift out for £3? > Yes, deal."),
    ] {
        for (message, allowed) in [(right, true), (wrong, false)] {
            let answer = app.agent.check(plain(message)).await;
            assert_eq!(answer["allowed"], allowed, "{message}: {}", answer["refusals"]);
        }
    }
}

async fn a_doubtful_sum_is_never_dictated(app: &App) {
    with_a_boatyard(app).await;
    let part_of_a_ceiling =
        json!({"action": {"message": "The total is £450."}, "claims": [{"key": "lift", "less": ["sorry"]}]});
    for request in [
        part_of_a_ceiling,
        plain("One extra hour of the rigger is £45."),
        plain("The total to pay for a survey is £12."),
        plain("A survey for £5,000 of boat is £50."),
    ] {
        let answer = app.agent.check(request.clone()).await;
        assert!(!each(&answer["refusals"], "finding").contains(&"wrong"), "{request}: {}", answer["refusals"]);
    }
}

async fn there_is_no_quote_without_usable_prices_in_one_currency(app: &App) {
    with_a_boatyard(app).await;
    app.dispute("wash").await;
    for claims in [json!(["lift", "wash"]), json!(["lift", "euros"]), json!(["vat"]), json!(["lift", "unknown"])] {
        assert_eq!(quote(app, claims.clone()).await["quote"], Value::Null, "{claims}");
    }
    for field in ["less", "plus"] {
        let mixed = json!({"action": "Quote", "claims": [{"key": "lift", field: ["euros"]}]});
        let detail = app.agent.post("/check_action", mixed).await.problem(422, "invalid_field");
        assert_says(&detail, &format!("`claims.{field}`: `euros` is in another currency"));
    }
}

async fn the_conditions_are_shown_and_survive_an_export(app: &App) {
    with_a_boatyard(app).await;
    let claims = app.agent.list("/claims").await;
    let shown = each(&claims, "display");
    for part in
        ["from £2,500.00", "up to £40.00", "charged for at least 2", "only on berths", "on orders of at least 500.00"]
    {
        assert_says(&shown.join("\n"), part);
    }
    for export in [app.admin.get("/claims.csv").await.text, app.admin.get("/claims").await.text] {
        let other = App::new(Engine::Sqlite).await;
        other.admin.import("", export).await.ok();
        assert_eq!(each(&other.agent.list("/claims").await, "display"), shown);
        other.finish().await;
    }

    let before = app.now();
    app.advance(HOUR);
    app.admin.patch("/claims/code", json!({"min_order": "100"})).await.ok();
    assert_has(&app.look_at("code").await, json!({"min_order": "100", "state": "overdue"}));
    assert_has(&app.admin.get(&format!("/claims/code?as_of={before}")).await.ok(), json!({"min_order": "500"}));
    assert_says(&app.admin.get("/claims/code/history").await.text, "min_order");
}
