use super::*;

on_both_databases!(App:
    bad_input_names_its_field,
    an_export_imports_again_as_the_same_claims,
    a_plain_price_list_keeps_what_it_does_not_change_and_flags_a_slip,
    a_form_asks_once_more_about_a_slip,
    a_form_keeps_schedules_and_cancels, saving_again_after_a_conflict_keeps_the_other_change, a_customers_row_in_a_catalogue_leaves_the_list_price, );

async fn bad_input_names_its_field(app: &App) {
    let next = |from, value| json!({"next": {"from": from, "value": value}});
    let text_value = json!({"type": "text", "text": "Free"});
    for (wrong, field) in [
        (json!({"value": tiered(pounds("9"), "volume", &[(50, "7"), (10, "8")])}), "value.tiers"),
        (json!({"value": tiered(pounds("9"), "volume", &[(1, "7")])}), "value.tiers"),
        (json!({"value": tiered(pounds("9"), "volume", &[(5, "-1")])}), "value.tiers"),
        (json!({"value": tiered(pounds("9"), "volume", &[])}), "value.tiers"),
        (json!({"value": tiered(percent("9"), "volume", &[(5, "7")])}), "tiers"),
        (json!({"value": merged(text_value.clone(), json!({"at_most": true}))}), "at_most"),
        (json!({"value": text_value, "use": "discount"}), "use"),
        (json!({"value": percent("150"), "use": "discount"}), "use"),
        (json!({"value": merged(pounds("9"), json!({"at_least": true, "at_most": true}))}), "at_least"),
        (json!({"value": merged(percent("9"), json!({"tax": "included"}))}), "tax"),
        (json!({"applies_to": ["plans"]}), "applies_to"),
        (json!({"min_order": "50"}), "min_order"),
        (json!({"value": percent("9"), "min_quantity": 2}), "min_quantity"),
        (json!({"min_quantity": 0}), "min_quantity"),
        (next(NOW, pounds("9")), "next.from"),
        (next(CHANGE, percent("9")), "next.value"),
        (next(CHANGE, merged(pounds("9"), json!({"currency": "EUR"}))), "next.value"),
    ] {
        let new = merged(json!({"key": "a", "statement": "A", "value": pounds("9"), "review_interval": "1y"}), wrong);
        assert_says(&app.dana.post("/claims", new).await.problem(422, "invalid_field"), field);
    }
    app.claim("b", pounds("9"), next(CHANGE, pounds("10"))).await;
    assert_says(
        &app.dana.patch("/claims/b", json!({"value": percent("9")})).await.problem(422, "invalid_field"),
        "next.value",
    );
    let check = json!({"action": "Quote", "claims": [{"key": "b", "periods": 0}]});
    assert_says(&app.agent.post("/check_action", check).await.problem(422, "invalid_field"), "periods");
}

async fn an_export_imports_again_as_the_same_claims(app: &App) {
    with_price_book(app).await;
    for (key, value, next) in [
        (
            "tiers",
            tiered(pounds("1.250"), "volume", &[(1000, "1.125")]),
            tiered(pounds("2"), "volume", &[(10, "1.999")]),
        ),
        ("mode", tiered(monthly("9"), "volume", &[(5, "8")]), tiered(pounds("9"), "graduated", &[(5, "8")])),
        ("wording", json!({"type": "text", "text": "Old"}), json!({"type": "text", "text": "{=New, for £5}"})),
        (
            "stock",
            json!({"type": "stock", "in_stock": true, "quantity": 3}),
            json!({"type": "stock", "in_stock": false}),
        ),
    ] {
        app.claim(key, value, json!({"next": {"from": CHANGE, "value": next}})).await;
    }
    let file = app.admin.get("/claims.csv").await.text;
    assert_has(&app.admin.import("", file.clone()).await.ok(), json!({"created": 0, "updated": 0}));

    for export in [file.clone(), app.admin.get("/claims").await.text] {
        let other = App::new(Engine::Sqlite).await;
        other.admin.import("", export).await.ok();
        assert_eq!(other.admin.list("/claims").await, app.admin.list("/claims").await);
        other.finish().await;
    }

    app.pass(31 * DAY).await;
    assert_has(&app.admin.import("", file).await.ok(), json!({"updated": 0}));
    assert_eq!(app.look_at("solo.price").await["value"], monthly("17"));
}

async fn a_plain_price_list_keeps_what_it_does_not_change_and_flags_a_slip(app: &App) {
    with_price_book(app).await;
    let file = "key,value\ndesk.price,£30/month\nfield.price,£52/month\nsolo.price,£130/month\nacme.desk,£20/month\n";
    let preview = app.admin.import("dry_run=true", file).await.ok();
    let changes = json!([{"key": "field.price", "far": false}, {"key": "solo.price", "far": true}, {"to": "£20.00 per month; only for acme"}]);
    assert_has(&preview, json!({"unchanged": 1, "far": 1, "changes": changes}));
    let warnings = each(&preview["warnings"], "detail");
    assert_says(warnings[0], "`field.price`: It loses its tiers");
    assert_says(warnings[1], "more than doubles, from £13.00 to £130.00");
    assert_says(&app.admin.import("", "key,value,next_announced\nsolo.price,£13/month,false").await.text, "needs both");
    assert_says(
        &app.admin.import("", "key,value,next_from,next_value\ndesk.price,£30/month,2026-04-01,£31").await.text,
        "has no tiers",
    );
}

/// As a browser would send the form on this page, with some fields changed.
async fn save(browser: &mut Browser, key: &str, changes: &[(&str, &str)]) -> Answer {
    let path = format!("/ui/claims/{key}/edit");
    let page = browser.page(&path).await;
    send(browser, &path, &page, changes).await
}

async fn send(browser: &mut Browser, path: &str, page: &str, changes: &[(&str, &str)]) -> Answer {
    let mut fields = Browser::fields_in(page);
    fields.retain(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    let kept: Vec<(&str, &str)> = fields.iter().map(|(name, value)| (&**name, &**value)).collect();
    browser.submit(path, &[&kept, changes].concat()).await
}

async fn a_form_asks_once_more_about_a_slip(app: &App) {
    let mut dana = Browser::signed_in(app.url(), DANA).await;
    app.price("setup", "1500").await;
    let asked = save(&mut dana, "setup", &[("value", "£15")]).await.text;
    let question = between(&asked, r#"name="sure" value=""#, "\"");
    assert_eq!(question, "The price falls to under half, from £1,500.00 to £15.00.");
    save(&mut dana, "setup", &[("value", "£150"), ("sure", question)]).await.ok();
    assert_says(
        &save(&mut dana, "setup", &[("next.value", "3001"), ("next.from", "2026-04-01")]).await.text,
        "more than doubles",
    );
    assert_has(&app.look_at("setup").await, json!({"version": 1}));

    save(&mut dana, "setup", &[("value", "£15"), ("sure", question)]).await.expect(303);
    save(&mut dana, "setup", &[("value", "£30")]).await.expect(303);
    assert_eq!(app.look_at("setup").await["value"], pounds("30"));
}

async fn a_form_keeps_schedules_and_cancels(app: &App) {
    with_price_book(app).await;
    let mut dana = Browser::signed_in(app.url(), DANA).await;
    let before = app.admin.list("/claims").await;
    for key in each(&before, "key") {
        save(&mut dana, key, &[]).await.expect(303);
    }
    assert_eq!(app.admin.list("/claims").await, before);

    let rise = [("next.value", "33"), ("next.from", "2026-04-01"), ("next.tiers", "20: £28\n1,000+: 22.50")];
    save(&mut dana, "desk.price", &rise).await.expect(303);
    let next = json!({"from": CHANGE, "announced": false, "value": tiered(monthly("33"), "volume", &[(20, "28"), (1000, "22.50")])});
    assert_has(&app.look_at("desk.price").await["next"], next);
    assert_says(&save(&mut dana, "desk.price", &[("tiers", "20: 26\n10: 28")]).await.text, "out of order");
    for page in ["/ui", "/ui/claims/desk.price"] {
        assert_says(&dana.page(page).await, "Changes to <b>£33.00 per month, or £28.00 each for 20 or more");
    }
    dana.submit("/ui/claims/desk.price/cancel-next", &[("version", "2")]).await.expect(303);
    assert_eq!(app.look_at("desk.price").await["next"], Value::Null);
}

async fn saving_again_after_a_conflict_keeps_the_other_change(app: &App) {
    let (mut dana, path) = (Browser::signed_in(app.url(), DANA).await, "/ui/claims/pro/edit");
    app.price("pro", "1499").await;
    let page = dana.page(path).await;
    app.dana.patch("/claims/pro", json!({"value": pounds("1599"), "customer": "acme"})).await.ok();
    let conflict = send(&mut dana, path, &page, &[("statement", "Pro")]).await;
    conflict.expect(409);
    send(&mut dana, path, &conflict.text, &[]).await.expect(303);
    assert_has(&app.look_at("pro").await, json!({"statement": "Pro", "value": pounds("1599"), "customer": "acme"}));
    assert_says(&save(&mut dana, "pro", &[("customer", "")]).await.text, "will be for everyone");
}

async fn a_customers_row_in_a_catalogue_leaves_the_list_price(app: &App) {
    app.admin.import("review_interval=1y", "sku,name,price,customer\nZ2,Cog,£7,\nZ2,Cog,£5,Acme Ltd").await.ok();
    let claims = json!([{"key": "z2.price", "customer": null}, {"key": "z2.price.acme-ltd", "customer": "Acme Ltd", "subject": "z2"}]);
    assert_has(&app.admin.list("/claims").await, claims);
}
