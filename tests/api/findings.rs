//! Wrong or unclear, promises, and the limits of reading.

use crate::rig::*;

on_both_databases!(App:
    only_a_wrong_figure_is_told_what_to_say,
    a_promise_needs_a_claim,
    a_record_never_stands_in_for_an_overdue_price,
    the_report_splits_what_was_stopped_by_finding,
);

async fn with_two_crews(app: &App) {
    for (key, statement, amount) in [("solo", "Gardener", "30"), ("pair", "Two gardeners and a trailer", "70")] {
        app.claim(key, merged(pounds(amount), json!({"per": "hour"})), json!({"statement": statement})).await;
    }
    app.claim("waste", pounds("25"), json!({"statement": "Green waste removal"})).await;
}

async fn check(app: &App, message: &str) -> Value {
    app.agent.check(json!({"action": {"message": message}})).await
}

async fn only_a_wrong_figure_is_told_what_to_say(app: &App) {
    with_two_crews(app).await;
    let wrong = check(app, "Green waste removal is £20.").await;
    assert_has(&wrong["refusals"], json!([{"code": "unbacked_figure", "finding": "wrong", "expected": "£25.00"}]));

    let asked = json!([{"role": "buyer", "text": "Would it be a gardener, or two gardeners and a trailer?"}]);
    for message in ["It is £35 an hour.", "Two gardeners and a trailer are £30 an hour.", "Turfing is £30."] {
        let refusal =
            app.agent.check(json!({"action": {"message": message}, "context": asked})).await["refusals"][0].take();
        assert_has(&refusal, json!({"code": "unbacked_figure", "finding": "unclear"}));
        assert!(refusal.get("expected").is_none() && !text(&refusal["detail"]).contains("Use "), "{refusal}");
    }
    app.dispute("waste").await;
    assert_has(&check(app, "Green waste removal is £25.").await["refusals"], json!([{"finding": null}]));
}

async fn a_promise_needs_a_claim(app: &App) {
    with_two_crews(app).await;
    app.claim("visit", json!({"type": "text", "text": "Free within ten miles."}), json!({"statement": "Site survey"}))
        .await;
    let backed = json!({"allowed": true, "promises": [{"text": "free", "basis": "claim", "backed_by": ["visit"]}]});
    assert_has(&check(app, "The site survey is free.").await, backed);
    let unbacked = json!({"next": "revise", "promises": [{"basis": null}], "refusals": [{"code": "unbacked_promise"}]});
    assert_has(&check(app, "Green waste removal is free.").await, unbacked);
}

async fn a_record_never_stands_in_for_an_overdue_price(app: &App) {
    let value = merged(pounds("79"), json!({"per": "month"}));
    app.claim("business", value, json!({"statement": "Business plan", "last_checked_at": "2025-11-01"})).await;
    let invoice = json!([{"role": "record", "text": r#"{"lines": [{"name": "Business", "amount": 59}]}"#}]);
    let answer = app.agent.check(json!({"action": {"message": "Business is £59 a month."}, "context": invoice})).await;
    assert_has(&answer, json!({"next": "escalate", "refusals": [{"code": "overdue", "key": "business"}]}));
}

async fn the_report_splits_what_was_stopped_by_finding(app: &App) {
    with_two_crews(app).await;
    app.dispute("solo").await;
    let mut ids = Vec::new();
    for message in [
        "Green waste removal is £20. A gardener is £30 an hour.",
        "A gardener is £30 an hour. Turfing is £9.",
        "Turfing is £9.",
        "Green waste removal is £25.",
    ] {
        ids.push(check(app, message).await);
    }
    ids[3] = app.agent.cite("unknown").await;
    app.agent.report(&ids[0], json!({"outcome": "sent"})).await.ok();
    check(app, "Turfing is £9.").await;

    let split = json!([
        {"name": "wrong", "refused": 1, "sent_anyway": 1},
        {"name": "unusable", "refused": 1, "sent_anyway": 0},
        {"name": "unclear", "refused": 1},
        {"name": "other", "refused": 1},
    ]);
    assert_has(&app.admin.get("/report").await.ok(), json!({"would_have_stopped": 4, "by_finding": split}));
    for (finding, answer) in ["wrong", "unusable", "unclear", "other"].iter().zip(&ids) {
        let found = app.admin.list(&format!("/checks?finding={finding}&counted=true")).await;
        assert_has(&found, json!([{"check_id": answer["check_id"]}]));
    }
    assert_has(&app.admin.list("/checks?finding=unclear").await, json!([{}, {}]));
}

#[actix_web::test]
async fn no_limit_lets_the_rest_of_a_message_pass_unread() {
    let app = App::new(Engine::Sqlite).await;
    let mut file = "key,statement,type,value,unit\ntrial,Free trial,number,14,days\nplan,Plan,money,£9,\n".to_owned();
    for number in 0..1_001 {
        file += &format!("lead.{number},Lead time for part P{number},number,5,days\n");
        file += &format!("shirt.{number},\"Shirt, pattern X{number}\",stock,out of stock,\n");
    }
    app.admin.import(&format!("owner={DANA}&review_interval=90d&last_checked=2026-03-01"), file).await.ok();
    let harmless = "We have 3 desks here. ".repeat(600);
    for (message, code) in [
        (format!("{harmless}The free trial is 30 days."), "value_mismatch"),
        ("The shirt is in stock.".into(), "value_mismatch"),
        ("The shirt in pattern X1000 is in stock.".into(), "value_mismatch"),
        ("Plan is £9. ".repeat(1_001), "too_long"),
    ] {
        assert_eq!(refusals(&check(&app, &message).await), [code], "{}", &message[..22]);
    }
    assert_eq!(check(&app, &"Plan is £9. ".repeat(1_000)).await["allowed"], true);
    app.finish().await;
}
