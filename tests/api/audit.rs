use crate::rig::*;

on_both_databases!(App:
    a_check_is_found_by_each_filter,
    a_record_keeps_the_value_that_was_withheld,
    a_search_says_what_it_covered,
    the_report_counts_actions_once,
    days_are_counted_in_the_auditors_zone,
    cells_stay_text_in_a_spreadsheet,
    free_text_stands_only_in_the_personal_part,
    a_long_ledger_is_searched_and_proved_across_its_blocks,
    metrics_count_what_happened,
);

fn reply(id: &str, recipient: &str, message: &str, key: &str) -> Value {
    let action = json!({"description": "Reply", "id": id, "recipient": recipient, "conversation": format!("thread-{id}"), "message": message});
    json!({"action": action, "claims": [key]})
}

async fn a_check_is_found_by_each_filter(app: &App) {
    app.price("pro", "29").await;
    app.overdue_price("team", "49").await;
    let a = app.agent.check(reply("a", "Ann@Example.org", "Pro is £29, \"Überall\".", "pro")).await;
    app.agent.report(&a, json!({"outcome": "sent", "message": "Something else"})).await.ok();
    app.advance(DAY);
    let b = app.agent.check(reply("b", "bob@example.org", "Team is £49.", "team")).await;
    app.agent.report(&b, json!({"outcome": "not_sent"})).await.ok();
    app.advance(DAY);
    app.key("agent").await.check(reply("c", "ann@example.org", "Pro is £19.", "pro")).await;
    for (query, expected) in [
        ("limit=1", "cba"),
        ("claim=pro&limit=1", "ca"),
        ("claim=pro&from=2026-03-03", "c"),
        ("from=2026-03-03T10:00:00Z&to=2026-03-04T11:00:00%2B01:00", "b"),
        ("to=2026-01-01", ""),
        ("recipient=ANN@example.org", "ca"),
        ("recipient=ann@example.org&claim=team", ""),
        ("conversation=thread-b", "b"),
        ("agent=sales", "ba"),
        ("allowed=false", "cb"),
        ("altered=true", "a"),
        ("outcome=sent", "a"),
        ("outcome=not_sent", "b"),
        ("outcome=unreported", "c"),
        ("q=%22überall", "a"),
        ("q=something+else", "a"),
        ("reason=unbacked_figure", "c"),
        ("refused_owner=dana@example.com", "cb"),
    ] {
        let found = app.admin.list(&format!("/checks?{query}")).await;
        let ids: String = found.as_array().unwrap().iter().map(|check| text(&check["action"]["id"])).collect();
        assert_eq!(ids, expected, "{query}");
    }
}

async fn a_record_keeps_the_value_that_was_withheld(app: &App) {
    app.overdue_price("pro", "29").await;
    let mut answer = app.agent.check(reply("a", "ann", "Pro is £29.", "pro")).await;
    app.advance(40 * DAY);
    app.set_price("pro", "39").await;
    let record = app.admin.get(&format!("/checks/{}", text(&answer["check_id"]))).await.ok();
    (answer["claims"][0]["value"], answer["claims"][0]["display"]) = (pounds("29"), json!("£29.00"));
    assert_has(&record, answer);
    assert_has(
        &record,
        json!({"agent": "sales", "action": {"message": "Pro is £29."}, "outcome": null, "erased": false}),
    );
}

async fn a_search_says_what_it_covered(app: &App) {
    app.agent.check_message("Hello", json!([])).await;
    app.advance(31 * DAY);
    assert_has(
        &app.admin.get("/checks?q=hello").await.ok(),
        json!({"items": [], "from": "2026-03-03T10:00:00.000001Z"}),
    );
    assert_has(&app.admin.get("/checks?q=hello&from=2026-03-01").await.ok(), json!({"items": [{}]}));
    assert_has(&app.admin.get("/report").await.ok(), json!({"checks": 0, "from": "2026-03-03T10:00:00.000001Z"}));
}

async fn the_report_counts_actions_once(app: &App) {
    app.price("pro", "29").await;
    app.overdue_price("team", "49").await;
    let first_try = app.agent.check(reply("a", "ann", "Pro is £19.", "pro")).await;
    app.agent.report(&first_try, json!({"outcome": "not_sent"})).await.ok();
    let second_try = app.agent.check(reply("a", "ann", "Pro is £20.", "pro")).await;
    app.agent.report(&second_try, json!({"outcome": "sent", "message": "Pro is £21."})).await.ok();
    app.agent.cite("team").await;
    app.agent.cite("team").await;
    app.agent
        .check(json!({"action": "Inside £500", "claims": [], "other_figures": [{"text": "£500", "whose": "buyer"}]}))
        .await;
    app.advance(HOUR);
    app.confirm("team").await;
    assert_has(
        &app.admin.get("/report").await.ok(),
        json!({
            "checks": 5, "allowed": 1, "refused": 4, "sent_anyway": 1, "not_sent": 1, "unreported": 2,
            "would_have_stopped": 2, "actions_sent_anyway": 1, "altered": 1, "allowed_with_declared": 1,
            "by_reason": [{"name": "overdue", "refused": 2}, {"name": "unbacked_figure", "refused": 2, "sent_anyway": 1}],
            "by_claim": [{"name": "pro", "refused": 2}, {"name": "team", "refused": 2}],
            "by_owner": [{"name": DANA, "refused": 4}], "by_cause": [{"name": "unknown", "refused": 2}],
            "by_agent": [{"name": "sales", "checks": 5}], "by_day": [{"name": "2026-03-02", "checks": 5}],
            "escalations": {"opened": 1, "resolved": 1, "median_seconds_to_resolve": 3600},
        }),
    );
}

async fn days_are_counted_in_the_auditors_zone(app: &App) {
    app.advance(8 * HOUR + 20 * MINUTE);
    app.agent.cite("a").await;
    for (zone, day) in [("Asia/Kolkata", "2026-03-02"), ("Asia/Kathmandu", "2026-03-03")] {
        assert_eq!(each(&app.admin.get(&format!("/report?time_zone={zone}")).await.ok()["by_day"], "name"), [day]);
    }
}

async fn cells_stay_text_in_a_spreadsheet(app: &App) {
    app.claim("a", json!({"type": "text", "text": "+1 free"}), json!({"statement": "=SUM(A1)"})).await;
    app.price("b", "2").await;
    let action = json!({"description": "-2+3", "recipient": "@ann", "message": "=HYPERLINK(\"x\")\nsecond, line"});
    app.agent.check(json!({"action": action, "claims": ["a", "b"]})).await;
    for (path, kept) in [("/checks.csv", "'=HYPERLINK(\"x\")\nsecond, line"), ("/claims.csv", "'=SUM(A1)")] {
        let file = app.admin.get(path).await.text;
        let rows: Vec<_> = csv::Reader::from_reader(file.as_bytes()).into_records().map(Result::unwrap).collect();
        assert_eq!(rows.len(), 2, "{path}");
        assert!(rows[0].iter().any(|cell| cell == kept), "{file}");
        assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{file}");
    }
}

async fn free_text_stands_only_in_the_personal_part(app: &App) {
    app.price("pro", "29").await;
    let action = json!({
        "description": "zebra 1", "id": "zebra 2", "kind": "zebra 3", "recipient": "zebra 4", "conversation": "zebra 5",
        "message": "zebra £29", "grant": "zebra 6", "focus": "zebra 7", "recommends": "zebra 8",
    });
    let others = json!([{"text": "zebra £5", "whose": "buyer"}]);
    let check = app
        .agent
        .check(json!({"action": action, "claims": [{"key": "pro", "quoted": "zebra"}], "other_figures": others}))
        .await;
    app.agent.report(&check, json!({"outcome": "sent", "message": "zebra 9"})).await.ok();
    let grant =
        app.admin.post("/grants", json!({"holder": "zebra", "permissions": ["deliver", "observe"]})).await.expect(201);
    app.agent.post("/revisits", json!({"grant": grant["id"], "query": "zebra", "every": "weekly"})).await.expect(201);

    let after = check["ledger"]["seq"].as_u64().unwrap() - 1;
    let export = app.admin.get(&format!("/ledger?after={after}")).await.text;
    let lines: Vec<Value> = export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 4);
    assert_has(&lines[0], check["ledger"].clone());
    for line in lines {
        assert!(text(&line["personal"]).contains("zebra") && !text(&line["entry"]).contains("zebra"), "{line}");
    }
}

async fn a_long_ledger_is_searched_and_proved_across_its_blocks(app: &App) {
    const CHECKS: usize = 16_500;
    app.price("pro", "29").await;
    let check = async |number: usize| {
        let action = json!({"description": "Reply", "recipient": format!("buyer-{}", number % 5500)});
        app.agent.check(json!({"action": action, "claims": ["pro"]})).await
    };
    let early = check(0).await;
    let checkpoint = app.database.file("checkpoint", app.admin.get("/ledger/checkpoint").await.text);
    for wave in (1..CHECKS).collect::<Vec<_>>().chunks(100) {
        futures_util::future::join_all(wave.iter().map(|number| check(*number))).await;
    }
    assert_eq!(app.admin.get("/checks.csv?claim=pro").await.text.lines().count(), 1 + CHECKS);
    assert_has(&app.admin.list("/checks?recipient=buyer-1499&claim=pro&limit=2").await, json!([{}, {}, {}]));
    assert_eq!(app.admin.post("/erasures", json!({"recipient": "buyer-1499"})).await.ok()["erased"], 3);
    assert_eq!(app.admin.list("/checks?recipient=buyer-1499").await, json!([]));

    let proof =
        app.database.file("proof", app.admin.get(&format!("/checks/{}/proof", text(&early["check_id"]))).await.text);
    let key = app.admin.get("/ledger/key").await.text;
    assert_says(
        &app.database.run(&["verify", "--proof", &proof, "--public-key", &key]),
        "an allowed check by key:sales",
    );
    assert_says(&app.database.run(&["verify", "--checkpoint", &checkpoint]), "Anchored up to seq 5");
}

async fn metrics_count_what_happened(app: &App) {
    app.overdue_price("pro", "29").await;
    app.agent.cite("pro").await;
    let metrics = app.admin.get("/metrics").await.text;
    for line in
        ["checks_refused_total 1\n", "checks_allowed_total 0\n", "claims{state=\"overdue\"} 1\n", "ledger_entries 5\n"]
    {
        assert_says(&metrics, &format!("claims_register_{line}"));
    }
}
