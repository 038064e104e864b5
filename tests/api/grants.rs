use crate::rig::*;

on_both_databases!(App:
    an_action_needs_its_permission,
    a_cart_change_needs_permission_to_tell_the_shopper,
    a_cart_change_leaves_a_receipt,
    cards_come_from_the_register_and_never_from_the_text,
    subjects_are_found_by_their_words_in_any_form,
);

async fn change_cart(app: &App, grant: Value, recipient: &str) -> Value {
    let action = json!({"description": "Add it", "intent": "mention", "uses": ["mutate"], "grant": grant, "recipient": recipient});
    app.agent.check(json!({"action": action, "claims": ["shoe.price"]})).await
}

async fn an_action_needs_its_permission(app: &App) {
    app.price("shoe.price", "120").await;
    let (deliver, revoked) = (app.grant(&["deliver"]).await, app.grant(&["deliver", "mutate"]).await);
    app.admin.delete(&format!("/grants/{revoked}")).await.expect(204);
    let ends = "2026-03-02T10:05:00.000000Z";
    let brief = json!({"holder": "shopper", "permissions": ["deliver", "mutate"], "expires_at": ends});
    let brief = app.admin.post("/grants", brief).await.expect(201)["id"].clone();
    for (grant, recipient, code) in [
        (Value::Null, "shopper", "no_grant"),
        (json!("grt_guess"), "shopper", "no_grant"),
        (brief.clone(), "someone else", "no_grant"),
        (json!(deliver), "shopper", "permission_missing"),
        (json!(revoked), "shopper", "grant_ended"),
    ] {
        assert_has(
            &change_cart(app, grant, recipient).await,
            json!({"next": "ask_permission", "refusals": [{"code": code}]}),
        );
    }
    assert_has(&change_cart(app, brief.clone(), "Shopper").await, json!({"allowed": true, "send_by": ends}));
    app.advance(5 * MINUTE);
    assert_eq!(refusals(&change_cart(app, brief, "shopper").await), ["grant_ended"]);
}

async fn a_cart_change_needs_permission_to_tell_the_shopper(app: &App) {
    let silent = json!({"holder": "shopper", "permissions": ["mutate", "observe"]});
    assert_says(&app.admin.post("/grants", silent).await.problem(422, "invalid_field"), "`deliver`");
}

async fn a_cart_change_leaves_a_receipt(app: &App) {
    app.price("shoe.price", "120").await;
    let grant = app.grant(&["deliver", "mutate"]).await;
    change_cart(app, json!(grant), "shopper").await;
    app.advance(15 * MINUTE);
    change_cart(app, json!(grant), "shopper").await;
    app.agent.cite("shoe.price").await;
    assert_has(
        &app.key("app").await.list(&format!("/grants/{grant}/receipts")).await,
        json!([
            {"allowed": false, "claims": [{"reasons": ["too_old_to_commit"], "value": null}]},
            {"allowed": true, "grant": grant, "action": {"uses": ["mutate"]}, "claims": [{"display": "£120.00", "last_checked_at": NOW}]},
        ]),
    );
}

async fn cards_come_from_the_register_and_never_from_the_text(app: &App) {
    app.claim("trail.price", pounds("120"), json!({"subject": "trail", "statement": "Trail shoe"})).await;
    app.claim("road.price", pounds("95"), json!({"subject": "road", "last_checked_at": null})).await;
    let check = async |roles, claims| {
        let action = merged(json!({"description": "Answer", "message": "I recommend the trail shoe at £99."}), roles);
        app.agent.check(json!({"action": action, "claims": claims})).await
    };
    let talked_about = check(json!({"focus": "trail"}), json!(["trail.price"])).await;
    let card = json!({"subject": "trail", "title": "Trail shoe", "focus": true, "recommended": false, "claims": [{"display": "£120.00"}]});
    assert_has(&talked_about, json!({"allowed": false, "cards": [card]}));
    assert!(!talked_about["cards"].to_string().contains("99"));

    let recommended = check(json!({"recommends": "trail"}), json!(["trail.price"])).await;
    assert_has(&recommended["cards"], json!([{"focus": false, "recommended": true}]));
    for cited in ["trail.price", "road.price"] {
        let unbacked = check(json!({"recommends": "road"}), json!([cited])).await;
        assert!(refusals(&unbacked).contains(&"unbacked_recommendation"));
        assert_has(&unbacked["cards"], json!([{"recommended": false}]));
    }
}

async fn subjects_are_found_by_their_words_in_any_form(app: &App) {
    for (subject, statement) in [
        ("b_road", "Road Running Shoes"),
        ("b-track", "Track Running Shoes"),
        ("jacket", "Waterproof jacket"),
        ("trail", "Trail Running Shoes, waterproof"),
    ] {
        app.claim(&format!("{subject}.price"), pounds("1"), json!({"subject": subject, "statement": statement})).await;
    }
    let found = app.agent.list("/subjects?q=waterproof+running+shoe&limit=2").await;
    assert_eq!(each(&found, "subject"), ["trail", "b_road", "b-track"]);
    assert_eq!(app.agent.list("/subjects?q=umbrella").await, json!([]));
}
