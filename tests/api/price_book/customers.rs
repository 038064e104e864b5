use super::*;

on_both_databases!(App:
    a_customers_price_exists_only_for_them,
    no_answer_tells_of_anothers_price_or_of_an_unannounced_one,
);

fn for_customer(mut request: Value, customer: Option<&str>) -> Value {
    request["action"]["customer"] = json!(customer);
    request
}

async fn a_customers_price_exists_only_for_them(app: &App) {
    with_price_book(app).await;
    let grant = app.grant(&["deliver", "observe"]).await;
    for (customer, exists) in [(Some("acme"), true), (Some("Acme"), false), (Some("other"), false), (None, false)] {
        let query = customer.map_or(String::new(), |customer| format!("customer={customer}"));
        assert_eq!(app.agent.get(&format!("/claims/acme.desk?{query}")).await.status, if exists { 200 } else { 404 });
        for path in ["/claims?", "/claims?q=contract&", "/subjects?q=desk&"] {
            assert_eq!(
                app.agent.get(&format!("{path}{query}")).await.text.contains("acme.desk"),
                exists,
                "{path}{query}"
            );
        }
        assert_eq!(app.agent.get(&format!("/subjects?q=contract&{query}")).await.text.contains("desk"), exists);
        let answer = app.agent.check(for_customer(plain("Desk is £19.40 per seat."), customer)).await;
        assert_eq!((answer["allowed"] == true, answer.to_string().contains("acme.desk")), (exists, exists));
        let citing = app
            .agent
            .check(for_customer(json!({"action": {"message": "£19.40"}, "claims": ["acme.desk"]}), customer))
            .await;
        assert_eq!(refusals(&citing), &["unknown_claim"][..usize::from(!exists)]);
        assert!(!app.agent.get(&format!("/escalations?{query}")).await.text.contains("acme.desk"));
        let watch = json!({"grant": grant, "key": "acme.desk", "below": 1, "customer": customer});
        assert_eq!(app.agent.post("/watches", watch).await.status, if exists { 201 } else { 404 });
    }
    let transcripts = ["acme", "other"].map(|customer| {
        json!({"customer": customer, "turns": [{"role": "agent", "text": "Desk is £19.40."}]}).to_string()
    });
    assert_has(&app.admin.send("POST", "/backtest", transcripts.join("\n")).await.ok()["items"], json!([{"line": 2}]));

    // A price that was public goes from everyone else's next check.
    app.dana.patch("/claims/solo.price", json!({"customer": "acme"})).await.ok();
    for (customer, allowed) in [(None, false), (Some("acme"), true)] {
        assert_eq!(app.agent.check(for_customer(plain("Solo is £13."), customer)).await["allowed"], allowed);
    }
}

async fn no_answer_tells_of_anothers_price_or_of_an_unannounced_one(app: &App) {
    const GUESSES: [&str; 3] = ["19.40", "83", "55"];
    with_price_book(app).await;
    let (shop, grant) = (app.key("app").await, app.grant(&["deliver", "observe"]).await);
    let mut rounds = Vec::new();
    for amount in GUESSES {
        app.dana.patch("/claims/acme.desk", json!({"value": monthly(amount)})).await.ok();
        app.dana.patch("/claims/archive.price", json!({"next": {"from": CHANGE, "value": monthly(amount)}})).await.ok();
        let mut seen = Vec::new();
        for path in ["/claims", "/claims?customer=other", "/claims/archive.price", "/claims/acme.desk", "/subjects"] {
            seen.push(serde_json::from_str(&app.agent.get(path).await.text).unwrap());
        }
        for guess in GUESSES {
            for message in
                ["Desk is £#.", "Your contract price is £#.", "Archive rises to £# on 1 April.", "It is about £#."]
            {
                let action = json!({"message": message.replace('#', guess), "customer": "other", "focus": "desk"});
                let citations = json!([{"key": "archive.price", "at": CHANGE, "quoted": guess}, {"key": "acme.desk", "quoted": guess}]);
                for request in
                    [json!({"action": action}), json!({"action": action, "claims": citations, "refresh": true})]
                {
                    seen.push(app.agent.check(request).await);
                }
            }
            seen.push(
                app.agent
                    .post("/watches", json!({"grant": grant, "key": "archive.price", "above": guess}))
                    .await
                    .expect(201),
            );
        }
        let mut seen = json!(seen);
        forget_what_always_differs(&mut seen);
        rounds.push(seen);
    }
    assert!(rounds[0].to_string().contains("archive.price"));
    assert_eq!((&rounds[0], &rounds[0]), (&rounds[1], &rounds[2]));
    app.pass(MINUTE).await;
    assert!(!shop.get("/events?limit=1000").await.text.contains("19.4"));
}

fn forget_what_always_differs(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| {
                !["check_id", "ledger", "version", "id", "escalation_id", "request_id"].contains(&name.as_str())
            });
            fields.values_mut().for_each(forget_what_always_differs);
        }
        Value::Array(items) => items.iter_mut().for_each(forget_what_always_differs),
        _ => {}
    }
}
