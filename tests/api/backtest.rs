use crate::rig::*;

on_both_databases!(App:
    each_message_is_judged_against_the_register_of_its_time,
    chat_logs_and_spreadsheets_are_read,
    a_wrong_file_is_named_by_its_line,
    the_command_reports_and_can_be_strict,
    a_turn_may_have_its_own_time_and_an_expected_verdict,
);

async fn backtest(app: &App, options: &str, file: impl Into<reqwest::Body>) -> Answer {
    app.dana.send("POST", &format!("/backtest?{options}"), file).await
}

fn said(at: Value, reply: &str) -> String {
    format!(
        "{}\n",
        json!({"id": 7, "at": at, "turns": [{"role": "buyer", "text": "What is Pro?"}, {"role": "agent", "text": reply}]})
    )
}

async fn with_pro(app: &App) {
    app.claim("pro", pounds("25"), json!({"statement": "Pro plan", "review_interval": "2h"})).await;
}

async fn each_message_is_judged_against_the_register_of_its_time(app: &App) {
    with_pro(app).await;
    app.advance(HOUR);
    app.set_price("pro", "29").await;
    app.admin.patch("/claims/pro", json!({"aliases": ["Premium"]})).await.ok();
    app.advance(3 * HOUR);
    app.confirm("pro").await;
    let file = [
        said(json!("2026-03-02T11:30:00Z"), "It is £25."),
        said(json!("2026-03-02T10:30:00Z"), "It is £25."),
        said(json!("2026-03-02T13:30:00Z"), "It is £29."),
        said(json!("2020-01-01"), "Premium is £29."),
        said(json!(null), "Hello."),
    ];
    let before = (app.ledger().await, app.admin.get("/events").await.text);
    let answer = backtest(app, "", file.concat()).await.ok();
    let items = json!([
        {"id": "7", "line": 1, "turn": 1, "figures": [{"cause": "stale", "until": "2026-03-02T11:00:00.000000Z"}]},
        {"line": 3, "refusals": [{"code": "overdue", "escalation_id": null}]},
    ]);
    assert_has(
        &answer,
        json!({"messages": 5, "with_figures": 4, "would_have_stopped": 2, "judged_against_today": 2, "items": items}),
    );
    assert_has(
        &answer,
        json!({"by_cause": [{"name": "stale", "refused": 1}], "by_claim": [{"name": "pro", "refused": 2}]}),
    );
    assert_says(text(&answer["notes"][0]), "today's register");
    assert_eq!((app.ledger().await, app.admin.get("/events").await.text), before);
}

async fn chat_logs_and_spreadsheets_are_read(app: &App) {
    with_pro(app).await;
    let chat = json!({"model": "any", "messages": [
        {"role": "system", "content": "Pro is £20."},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "c1", "function": {"name": "get_order"}}]},
        {"role": "tool", "tool_call_id": "c1", "content": "{\"total\": 61.5}"},
        {"role": "assistant", "content": [{"type": "text", "text": "You paid £61.50."}]},
    ]});
    let without = backtest(app, "", chat.to_string()).await.ok();
    assert_has(&without, json!({"messages": 1, "items": [{"turn": 3}]}));
    assert_says(text(&without["notes"][0]), "get_order");
    let as_saved = format!("\u{feff}{chat:#}\r\n\r\n");
    assert_has(&backtest(app, "records=get_order,+other", as_saved).await.ok(), json!({"would_have_stopped": 0}));

    for file in [
        "message\r\n\"Pro is £25, thanks\"\r\nPro is £20\r\n",
        "Conversation_ID;Sender;Message;at\n1;Customer;Pro for £1?;2020-01-05 10:00:00\n1;bot;It is £25, thanks\n2;agent;Pro is £20;1578218400\n",
    ] {
        assert_has(&backtest(app, "", file).await.ok(), json!({"messages": 2, "items": [{"message": "Pro is £20"}]}));
    }
}

async fn a_wrong_file_is_named_by_its_line(app: &App) {
    let good = said(json!(null), "Hello.");
    for (file, named) in [
        (format!("{good}\n{{\"turns\": ["), "Line 3"),
        (format!("{good}{{\"text\": \"Hi\"}}"), "Line 2: It is not a conversation"),
        (said(json!("March"), "Hi"), "`at`"),
        ("message,expect\nHello,blocked\n".into(), "Line 2: `expect`: write one of"),
        (json!({"turns": [{"role": "buyer", "text": "Hi", "expect": "allowed"}]}).to_string(), "only an agent's"),
        (said(json!(null), &"a".repeat(100_001)), "100000"),
        (json!({"messages": [{"role": "assistant", "said": "£1"}]}).to_string(), "`said` may hold the agent's reply"),
        ("id,message\n1,Pro is £1,299\n".into(), "Line 2: It has more cells"),
        ("name,price\nPro,25\n".into(), "`message` column"),
        (String::new(), "`message` column"),
    ] {
        assert_says(&backtest(app, "", file).await.problem(422, "invalid_file"), named);
    }
}

async fn the_command_reports_and_can_be_strict(app: &App) {
    app.let_time_run();
    with_pro(app).await;
    app.set_price("pro", "29").await;
    let (stale, right) = (
        app.database.file("a", said(json!(null), "It is £25.")),
        app.database.file("b", said(json!(null), "It is £29.")),
    );
    assert_says(&app.database.run(&["backtest", &stale]), "“£25” was the price of Pro plan until");
    assert_says(&app.database.fail(&["backtest", &stale, "--strict"]), "1 message would have been stopped");
    let answer = serde_json::from_str(&app.database.run(&["backtest", &right, "--strict", "--json"])).unwrap();
    assert_has(&answer, json!({"messages": 1, "items": []}));
}

async fn a_turn_may_have_its_own_time_and_an_expected_verdict(app: &App) {
    with_pro(app).await;
    app.advance(HOUR);
    app.set_price("pro", "29").await;
    let reply = |text, at: Option<&str>, expect| json!({"role": "agent", "text": text, "at": at, "expect": expect});
    let turns = json!([
        {"role": "buyer", "text": "What is Pro?", "at": "just now"},
        reply("It is £25.", None, "allowed"),
        reply("It is £25.", Some("2026-03-02T11:00:00Z"), "refused"),
        reply("It is £29.", Some("2026-03-02T11:00:00Z"), "refused"),
        reply("It is £29.", None, "allowed"),
    ]);
    let answer = backtest(app, "", json!({"at": "2026-03-02T10:30:00Z", "turns": turns}).to_string()).await.ok();
    let counts = json!({"would_have_stopped": 2, "with_expectation": 4, "unexpected": 2});
    assert_has(&answer, merged(counts, json!({"items": [{"turn": 2}, {"turn": 4}], "missed": [{"turn": 3}]})));
    let split = answer["by_finding"].as_array().unwrap().iter().map(|tally| tally["refused"].as_u64().unwrap());
    assert_eq!(split.sum::<u64>(), 2);
}

#[actix_web::test]
async fn a_price_list_stands_in_for_the_register() {
    let unused = Database::new(Engine::Sqlite).await;
    let prices =
        unused.file("prices.csv", "key,statement,value,owner,last_checked\npro,Pro plan,29,x@example.com,2001-01-01\n");
    let chats =
        |expect| unused.file("chats.csv", format!("message,expect\nPro is £29.,allowed\nPro is £25.,{expect}\n"));
    let run = |chats| ["backtest", chats, "--claims", &prices, "--strict", "--currency", "GBP"];
    let file = chats("refused");
    assert_says(&unused.run(&run(&file)), "0 of the 2 with an `expect` got another verdict");
    chats("allowed");
    assert_says(&unused.fail(&run(&file)), "1 message did not get the expected verdict");
    assert_says(&unused.fail(&run(&file)[..5]), "cannot be read as a price list");
    assert!(!unused.path("claims.db").exists());
}
