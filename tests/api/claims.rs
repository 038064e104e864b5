use crate::rig::*;

on_both_databases!(App:
    an_owner_creates_a_claim_that_is_usable_at_once,
    state_follows_the_facts_and_the_filters_agree,
    a_claim_is_overdue_from_the_very_moment_it_is_due,
    nobody_confirms_a_value_they_did_not_see,
    confirming_several_is_all_or_nothing,
    only_the_owners_new_value_counts_as_a_confirmation,
    a_dispute_stands_until_it_is_resolved,
    owners_keep_their_own_claims_and_may_take_unowned_ones,
    an_unknown_owner_is_invited,
    a_retired_key_can_come_back_with_its_history,
    the_past_is_told_as_the_register_had_it,
    an_agent_never_sees_what_it_may_not_quote,
    lists_are_filtered_and_paged,
);

async fn an_owner_creates_a_claim_that_is_usable_at_once(app: &App) {
    let value = json!({"type": "money", "amount": 29, "currency": "gbp", "per": "month"});
    let new = json!({"key": " Pro.Price ", "statement": "Pro plan", "value": value, "review_interval": "3 months"});
    assert_has(
        &app.dana.post("/claims", new.clone()).await.expect(201),
        json!({
            "key": "pro.price", "value": {"amount": "29", "currency": "GBP"}, "display": "£29.00 per month",
            "owner": DANA, "checked_by": DANA, "last_checked_at": NOW, "review_interval": "P3M",
            "state": "usable", "reasons": [], "due_at": "2026-06-02T10:00:00.000000Z", "version": 1,
        }),
    );
    app.dana.post("/claims", new).await.problem(409, "claim_exists");
    app.agent.get("/claims/PRO.PRICE").await.ok();
}

async fn state_follows_the_facts_and_the_filters_agree(app: &App) {
    app.person("gone@example.com", "owner").await;
    let cases = [
        ("a", json!({}), false, json!([])),
        ("b", json!({"last_checked_at": null}), false, json!(["overdue"])),
        ("c", json!({"last_checked_at": "2025-11-01"}), false, json!(["overdue"])),
        ("d", json!({"expires_at": NOW}), false, json!(["overdue"])),
        ("e", json!({"owner": null}), false, json!(["unowned"])),
        ("f", json!({"owner": "invited@example.com"}), false, json!(["unowned"])),
        ("g", json!({"owner": "gone@example.com"}), false, json!(["unowned"])),
        ("h", json!({}), true, json!(["disputed"])),
        ("i", json!({"owner": null, "last_checked_at": null}), true, json!(["disputed", "unowned", "overdue"])),
    ];
    for (key, facts, disputed, _) in &cases {
        app.claim(key, pounds("29"), facts.clone()).await;
        if *disputed {
            app.dispute(key).await;
        }
    }
    app.admin.delete("/users/gone@example.com").await.expect(204);
    for (key, _, _, reasons) in cases {
        let state = reasons[0].as_str().unwrap_or("usable");
        let expected = json!({"state": state, "reasons": reasons});
        assert_has(&app.look_at(key).await, expected.clone());
        assert_has(&app.agent.cite(key).await, json!({"allowed": state == "usable", "claims": [expected]}));
        let listed = app.agent.list(&format!("/claims?state={state}")).await;
        assert!(each(&listed, "key").contains(&key) && each(&listed, "state").iter().all(|listed| *listed == state));
    }
}

async fn a_claim_is_overdue_from_the_very_moment_it_is_due(app: &App) {
    app.price("pro", "29").await;
    app.advance(90 * DAY - Duration::from_micros(1));
    assert_has(&app.agent.cite("pro").await, json!({"allowed": true, "send_by": "2026-05-31T10:00:00.000000Z"}));
    assert_eq!(app.agent.list("/claims?state=overdue").await, json!([]));
    app.advance(Duration::from_micros(1));
    assert_eq!(refusals(&app.agent.cite("pro").await), ["overdue"]);
    assert_eq!(each(&app.agent.list("/claims?state=overdue").await, "key"), ["pro"]);

    app.step_back(Duration::from_secs(1));
    assert_eq!(refusals(&app.agent.cite("pro").await), ["overdue"], "a clock that steps back revives nothing");
}

async fn nobody_confirms_a_value_they_did_not_see(app: &App) {
    app.overdue_price("pro", "29").await;
    app.admin.patch("/claims/pro", json!({"value": pounds("39")})).await.ok();
    app.dana.post("/claims/pro/confirm", json!({"version": 1})).await.problem(409, "stale_version");
    app.dana.patch("/claims/pro", json!({"version": 1, "tags": ["a"]})).await.problem(409, "stale_version");
    let confirmed = app.dana.post("/claims/pro/confirm", json!({"version": 2})).await.ok();
    assert_has(&confirmed, json!({"state": "usable", "version": 2, "checked_by": DANA}));

    app.claim("sale", pounds("19"), json!({"expires_at": NOW})).await;
    app.dana.post("/claims/sale/confirm", json!({"version": 1})).await.problem(409, "claim_expired");
}

async fn confirming_several_is_all_or_nothing(app: &App) {
    app.overdue_price("a", "1").await;
    app.overdue_price("b", "2").await;
    let both = |version| json!({"claims": [{"key": "a", "version": 1}, {"key": "b", "version": version}]});
    app.dana.post("/claims/confirm", both(7)).await.problem(409, "stale_version");
    assert_eq!(app.look_at("a").await["state"], "overdue");
    assert_eq!(each(&app.dana.post("/claims/confirm", both(1)).await.ok()["items"], "state"), ["usable", "usable"]);
}

async fn only_the_owners_new_value_counts_as_a_confirmation(app: &App) {
    app.person("sam@example.com", "owner").await;
    app.overdue_price("pro", "29").await;
    for (who, patch, expected) in [
        (&app.dana, json!({"value": pounds("29.00")}), json!({"state": "overdue", "version": 1})),
        (&app.dana, json!({"statement": "Pro"}), json!({"state": "overdue", "version": 2})),
        (&app.dana, json!({"value": pounds("30")}), json!({"last_checked_at": NOW, "version": 3})),
        (&app.admin, json!({"value": pounds("31")}), json!({"last_checked_at": null})),
        (&app.admin, json!({"value": pounds("32"), "last_checked_at": NOW}), json!({"state": "usable"})),
        (&app.dana, json!({"owner": "SAM@example.com"}), json!({"owner": "sam@example.com", "last_checked_at": null})),
    ] {
        assert_has(&who.patch("/claims/pro", patch).await.ok(), expected);
    }
}

async fn a_dispute_stands_until_it_is_resolved(app: &App) {
    app.price("pro", "29").await;
    let auditor = app.person("audit@example.com", "auditor").await;
    let disputed = auditor.post("/claims/pro/dispute", json!({"reason": "The site says 39."})).await.ok();
    assert_has(&disputed, json!({"state": "disputed", "disputes": [{"by": "audit@example.com"}], "version": 2}));
    assert_eq!(app.dana.post("/claims/pro/confirm", json!({"version": 2})).await.ok()["state"], "disputed");
    let resolution = json!({"version": 2, "note": "It went up.", "value": pounds("39")});
    let resolved = app.dana.post("/claims/pro/resolve", resolution).await.ok();
    assert_has(&resolved, json!({"state": "usable", "display": "£39.00", "disputes": [], "version": 3}));
}

async fn owners_keep_their_own_claims_and_may_take_unowned_ones(app: &App) {
    let sam = app.person("sam@example.com", "owner").await;
    app.price("pro", "29").await;
    sam.post("/claims/pro/confirm", json!({"version": 1})).await.problem(403, "forbidden");
    sam.patch("/claims/pro", json!({"owner": "sam@example.com"})).await.problem(403, "forbidden");
    sam.delete("/claims/pro").await.problem(403, "forbidden");
    app.dana.patch("/claims/pro", json!({"last_checked_at": "2026-03-01"})).await.problem(403, "forbidden");

    app.dana.patch(&format!("/users/{DANA}"), json!({"delegate": "sam@example.com"})).await.ok();
    assert_eq!(sam.post("/claims/pro/confirm", json!({"version": 1})).await.ok()["checked_by"], "sam@example.com");

    app.claim("stray", pounds("5"), json!({"owner": null})).await;
    assert_eq!(sam.patch("/claims/stray", json!({"owner": "sam@example.com"})).await.ok()["state"], "overdue");
}

async fn an_unknown_owner_is_invited(app: &App) {
    app.claim("pro", pounds("29"), json!({"owner": "New@Example.com"})).await;
    assert_has(&app.admin.list("/users").await[1], json!({"email": "new@example.com", "status": "invited"}));
    app.person("new@example.com", "owner").await;
    assert_eq!(app.look_at("pro").await["state"], "usable");
}

async fn a_retired_key_can_come_back_with_its_history(app: &App) {
    app.price("pro", "29").await;
    app.dana.delete("/claims/pro").await.expect(204);
    app.agent.get("/claims/pro").await.problem(404, "not_found");
    assert_eq!(app.admin.list("/claims").await, json!([]));
    assert_eq!(app.price("pro", "35").await["version"], 3);
    let history = app.dana.list("/claims/pro/history?limit=1").await;
    assert_eq!(each(&history, "type"), ["claim.created", "claim.retired", "claim.created"]);
    assert_has(&history[1], json!({"actor": DANA, "at": NOW}));
    assert_has(&history[2]["changes"][0], json!({"field": "value", "from": "£29.00", "to": "£35.00"}));
}

async fn the_past_is_told_as_the_register_had_it(app: &App) {
    app.claim("pro", pounds("29"), json!({"review_interval": "10 days"})).await;
    app.advance(20 * DAY);
    app.set_price("pro", "39").await;
    app.advance(2 * DAY);
    app.admin.delete(&format!("/users/{DANA}")).await.expect(204);
    for (as_of, display, state) in [
        ("2026-03-03", "£29.00", "usable"),
        ("2026-03-15", "£29.00", "overdue"),
        ("2026-03-23", "£39.00", "usable"),
        ("2026-03-25", "£39.00", "unowned"),
    ] {
        let expected = json!({"display": display, "state": state});
        assert_has(&app.admin.get(&format!("/claims/pro?as_of={as_of}")).await.ok(), expected.clone());
        assert_has(&app.admin.list(&format!("/claims?as_of={as_of}&state={state}")).await, json!([expected]));
    }
    app.admin.get("/claims/pro?as_of=2026-03-01").await.problem(404, "not_found");
}

async fn an_agent_never_sees_what_it_may_not_quote(app: &App) {
    app.claim("pro", pounds("7319"), json!({"subject": "pro", "evidence_url": "https://example.com/private"})).await;
    app.dispute("pro").await;
    let mut seen = vec![
        app.agent.check(json!({"action": {"description": "a", "focus": "pro"}, "claims": ["pro"]})).await["claims"]
            .to_string(),
    ];
    for path in ["/claims", "/claims/pro", "/subjects?q=plan", "/escalations"] {
        seen.push(app.agent.get(path).await.ok().to_string());
    }
    for answer in seen {
        assert_says(&answer, "pro");
        assert!(["7319", "7,319", "private", "rate card"].iter().all(|secret| !answer.contains(secret)), "{answer}");
    }
    assert_eq!(app.agent.list("/claims?q=7319").await, json!([]));
    for path in ["/claims?as_of=2026-03-02", "/claims/pro?as_of=2026-03-02", "/claims?state=retired"] {
        app.agent.get(path).await.problem(403, "forbidden");
    }

    let guess = async |amount: &str| {
        let mut answer = app.agent.check_message(amount, json!([{"key": "pro", "quoted": amount}])).await;
        (answer["check_id"], answer["ledger"]) = (Value::Null, Value::Null);
        answer.to_string().replace(&amount["£".len()..], "GUESS")
    };
    assert_eq!(guess("£7319").await, guess("£8888").await);
}

async fn lists_are_filtered_and_paged(app: &App) {
    app.claim("a_1", pounds("1"), json!({"statement": "Café 100% Arabica", "tags": ["Drinks"], "subject": "cafe"}))
        .await;
    app.claim("a-2", pounds("2"), json!({"statement": "Green tea", "tags": ["drinks", "green"]})).await;
    app.claim("b", pounds("3"), json!({"statement": "Green mug", "owner": null})).await;
    for (query, keys) in [
        ("limit=1", vec!["a-2", "a_1", "b"]),
        ("q=GREEN+tea", vec!["a-2"]),
        ("q=CAFÉ", vec!["a_1"]),
        ("q=%25", vec!["a_1"]),
        ("q=a_", vec!["a_1"]),
        ("tag=drinks", vec!["a-2", "a_1"]),
        ("tag=drink", vec![]),
        ("subject=cafe", vec!["a_1"]),
        ("owner=DANA@example.com&limit=1", vec!["a-2", "a_1"]),
    ] {
        assert_eq!(each(&app.agent.list(&format!("/claims?{query}")).await, "key"), keys, "{query}");
    }
}
