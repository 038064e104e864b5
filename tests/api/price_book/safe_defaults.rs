//! What would be a wrong price if it passed in silence.

use crate::rig::*;

fn weekly(amount: &str) -> Value {
    merged(pounds(amount), json!({"per": "week"}))
}

#[actix_web::test]
async fn an_opening_offer_is_not_taken_off_the_weeks_after_it() {
    let app = App::new(Engine::Sqlite).await;
    app.claim("box", weekly("20"), json!({})).await;
    let half = json!({"type": "number", "amount": "50", "unit": "%"});
    for (key, statement) in [("opening", "Half price for the first 8 weeks"), ("students", "First-year students")] {
        app.claim(key, half.clone(), json!({"statement": statement, "use": "discount"})).await;
    }
    let weeks = |count: u64, less: &[&str]| json!({"key": "box", "periods": count, "less": less});
    for (claims, total) in [
        (json!([weeks(8, &["opening"])]), json!("80.00")),
        (json!([weeks(8, &["opening"]), weeks(44, &[])]), json!("960.00")),
        (json!([weeks(104, &["students"])]), json!("1040.00")),
        (json!([weeks(9, &["opening"])]), Value::Null),
        (json!([weeks(52, &[]), "opening"]), Value::Null),
    ] {
        let answer = app.agent.check(json!({"action": {}, "claims": claims})).await;
        assert_eq!(answer["quote"]["total"], total, "{claims}");
        assert_eq!(
            answer["not_evaluated"].to_string().contains("Cite those periods apart"),
            total.is_null(),
            "{answer}"
        );
    }
    app.finish().await;
}

#[actix_web::test]
async fn one_customers_price_needs_confirming_before_it_is_anothers() {
    let app = App::new(Engine::Sqlite).await;
    for (key, customer) in [("for-all", Value::Null), ("for-another", json!("other"))] {
        app.claim(key, pounds("24"), json!({"customer": "acme"})).await;
        assert_eq!(
            app.admin.patch(&format!("/claims/{key}"), json!({"customer": customer})).await.ok()["state"],
            "overdue"
        );
    }
    app.finish().await;
}

#[actix_web::test]
async fn a_file_cannot_confirm_another_currency_period_or_magnitude() {
    let app = App::new(Engine::Sqlite).await;
    for (key, values, is_confirmed) in [
        ("a", &["£45/week"][..], true),
        ("b", &["£2/week"], false),
        ("c", &["£205/week"], false),
        ("d", &["€20/week"], false),
        ("e", &["£20/month"], false),
        ("f", &["£2000/week", "£200000/week", "£2000/week"], false),
        ("g", &["€20/week", "£20/week"], true),
    ] {
        app.claim(key, weekly("20.00"), json!({})).await;
        for value in values {
            app.pass(std::time::Duration::from_secs(60)).await;
            app.admin
                .send("POST", "/claims/import?last_checked=today", format!("key,value\n{key},{value}\n"))
                .await
                .ok();
        }
        assert_eq!(app.look_at(key).await["state"] == "usable", is_confirmed, "{values:?}");
    }
    app.finish().await;
}

#[actix_web::test]
async fn the_answer_to_a_question_of_price_cannot_be_declared_someone_elses() {
    let app = App::new(Engine::Sqlite).await;
    app.claim("pro", pounds("29"), json!({"statement": "Pro"})).await;
    for (message, is_allowed) in [("It is £19.", false), ("Pro is £29, and Rivalco charges £19.", true)] {
        let context = json!([{"role": "buyer", "text": "How much is Pro?"}]);
        let declared = json!([{"text": "£19", "whose": "third_party"}]);
        let answer = app
            .agent
            .check(json!({"action": {"message": message}, "context": context, "other_figures": declared}))
            .await;
        assert_eq!(answer["allowed"], is_allowed, "{answer}");
    }
    app.finish().await;
}
