//! A scripted endpoint stands in for the model. `reading/second/lies.rs` in the core has one that lies.

use wiremock::matchers::{header, method, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::rig::*;

const KEY: &str = "sk-a-key-for-tests";
const RIGHT: &str = "Your first visit is £68.50.";

fn completion(content: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(json!({
        "choices": [{"message": {"role": "assistant", "content": content}}],
        "usage": {"prompt_tokens": 900, "completion_tokens": 40},
    }))
}

fn means(claim: &str) -> ResponseTemplate {
    completion(&json!({"figures": [{"id": "m1", "value": {"op": "price", "claim": claim}}]}).to_string())
}

struct Model(MockServer);

impl Model {
    async fn giving(response: ResponseTemplate) -> Self {
        let model = Self(MockServer::builder().start().await);
        model.give(response).await;
        model
    }

    async fn give(&self, response: ResponseTemplate) {
        self.0.reset().await;
        let call = Mock::given(method("POST")).and(path("/v1/chat/completions"));
        call.and(header("authorization", format!("Bearer {KEY}"))).respond_with(response).mount(&self.0).await;
    }

    fn url(&self) -> String {
        format!("{}/v1", self.0.uri())
    }

    async fn requests(&self) -> Vec<Value> {
        self.0.received_requests().await.unwrap().iter().map(|request| request.body_json().unwrap()).collect()
    }
}

async fn clinic(url: &str, flags: &[&str]) -> App {
    let reader = ["--reader-url", url, "--reader-model", "scripted", "--reader-key", KEY];
    let app = App::with_flags(Engine::Sqlite, &[&reader, flags].concat()).await;
    app.claim("exam", pounds("68.50"), json!({"statement": "New patient examination"})).await;
    app.claim("hygiene", pounds("74.25"), json!({"statement": "Hygienist"})).await;
    app.claim("parking", json!({"type": "text", "text": "There is none"}), json!({"statement": "Car park"})).await;
    app
}

async fn check(app: &App, message: &str) -> Value {
    app.agent.check(json!({"action": {"message": message}})).await
}

fn has_failed(answer: &Value) -> bool {
    each(&answer["not_evaluated"], "code").contains(&"reader_failed")
}

#[actix_web::test]
async fn it_settles_what_was_unclear_and_is_asked_once() {
    let model = Model::giving(means("exam")).await;
    let app = clinic(&model.url(), &[]).await;
    let (right, wrong) = tokio::join!(check(&app, RIGHT), check(&app, "Your first visit is £74.25."));
    let figure = json!({"read_by": "model", "backed_by": ["exam"]});
    assert_has(&right, json!({"allowed": true, "reader_model": "scripted", "figures": [figure]}));
    assert_has(&wrong, json!({"allowed": false, "refusals": [{"finding": "unclear"}]}));
    app.set_price("exam", "70").await;
    assert_eq!(refusals(&check(&app, RIGHT).await), ["unbacked_figure"]);

    let [request] = &model.requests().await[..] else { panic!("the same question was asked again") };
    assert_has(request, json!({"model": "scripted", "response_format": {"type": "json_schema"}}));
    let metrics = app.admin.get("/metrics").await.text;
    assert_says(&metrics, r#"reader_tokens_total{kind="prompt"} 900"#);
    assert_says(&metrics, r#"reader_readings_total{outcome="remembered"} 2"#);
    let receipt = format!("/ui/checks/{}", text(&right["check_id"]));
    app.person("ida@example.com", "auditor").await;
    let page = Browser::signed_in(app.url(), "ida@example.com").await.page(&receipt).await;
    assert_says(&page, "Read by the model.");
    assert_says(&page, "scripted");
    // The ledger is verified with no model.
    drop(model);
    app.finish().await;
}

#[actix_web::test]
async fn it_sees_no_amount_and_nothing_that_is_withheld() {
    let model = Model::giving(means("exam")).await;
    let app = clinic(&model.url(), &[]).await;
    let words = |text: &str| json!({"type": "text", "text": text});
    app.claim("deal", pounds("51.75"), json!({"statement": "Hygienist for Acme", "customer": "acme"})).await;
    app.claim("late", words("We charge £33.10 after noon"), json!({"statement": "Lateness"})).await;
    app.claim("old", words("Sedation is gratis"), json!({"statement": "Nerves", "last_checked_at": "2020-01-01"}))
        .await;
    let offer = json!({"statement": "Offer, was 7733 a month", "use": "discount", "applies_to": ["under £7734"]});
    app.claim("offer", pounds("5"), offer).await;
    let context = json!([
        {"role": "record", "text": r#"{"balance_due": 4120, "currency": "gbp", "total": "29.35"}"#},
        {"role": "tool", "text": r#"{"price": 88.4, "others": [7731]}"#},
        {"role": "record", "text": "Balance: 7732"},
        {"role": "agent", "text": "The hygienist is £74.25."},
        {"role": "buyer", "text": "I have £97.15. And a first visit?"},
    ]);
    app.agent.check(json!({"action": {"message": RIGHT, "customer": "other"}, "context": context})).await;
    let request = model.requests().await[0].to_string();
    assert_says(&request, "after noon");
    for secret in ["68.5", "74.25", "51.75", "33.1", "4120", "41.2", "29.35", "88.4", "97.15", "Acme", "gratis", "773"]
    {
        assert!(!request.contains(secret), "{secret} is in {request}");
    }
    app.finish().await;
}

#[actix_web::test]
async fn it_adds_an_objection_and_overrules_nothing() {
    let objection = json!({"words": "leave the car with us", "value": {"op": "contradicts", "claim": "parking"}});
    let model = Model::giving(completion(&json!({"figures": [], "statements": [objection]}).to_string())).await;
    let app = clinic(&model.url(), &[]).await;
    let answer = check(&app, "You can leave the car with us.").await;
    assert_eq!(refusals(&answer), ["unbacked_promise"]);
    assert_has(&answer["promises"], json!([{"text": "leave the car with us", "read_by": "model"}]));

    model.give(means("exam")).await;
    for amount in ["68.50", "74.25"] {
        let answer = check(&app, &format!("The hygienist is £{amount}.")).await;
        assert_has(&answer["refusals"], json!([{"finding": "unclear"}]));
    }
    app.finish().await;
}

#[actix_web::test]
async fn each_failure_leaves_the_built_in_verdict() {
    let model = Model::giving(means("exam")).await;
    let app = clinic(&model.url(), &["--reader-timeout", "2s"]).await;
    app.person("ada@example.com", "admin").await;
    let mut admin = Browser::signed_in(app.url(), "ada@example.com").await;
    let failures = [
        (ResponseTemplate::new(401).set_body_string(format!("Incorrect API key: {KEY}")), "401"),
        (ResponseTemplate::new(500), "500"),
        (ResponseTemplate::new(307).insert_header("location", model.url()), "307"),
        (ResponseTemplate::new(200).set_body_string("<html>"), "not a chat completion"),
        (completion("I cannot help with that."), "JSON schema"),
        (completion(r#"{"figures": [{"id": "m1", "val"#), "JSON schema"),
        (completion(r#"{"figures": []}"#), "JSON schema"),
        (completion(&" ".repeat(4 << 20)), "over 1 MiB"),
        (means("exam").set_delay(HOUR), "did not answer"),
        (ResponseTemplate::new(429).insert_header("retry-after", "3600"), "429"),
    ];
    let count = failures.len();
    for (response, reason) in failures {
        model.give(response).await;
        let answer = check(&app, RIGHT).await;
        assert!(has_failed(&answer), "{reason}");
        assert_has(&answer, json!({"allowed": false, "reader_model": null}));
        let home = admin.page("/ui/").await;
        assert_says(between(&home, "The model that reads messages", "</p>"), reason);
        assert!(!home.contains(KEY));
    }

    // It has asked for a pause, so it is not called.
    model.give(means("hygiene")).await;
    let answer = check(&app, "The hygienist is £74.25.").await;
    assert!(has_failed(&answer) && answer["allowed"] == true && model.requests().await.is_empty());
    let failed = format!(r#"reader_readings_total{{outcome="failed"}} {}"#, count + 1);
    assert_says(&app.admin.get("/metrics").await.text, &failed);
    assert!(!app.ledger().await.contains(KEY));
    app.finish().await;
}

#[actix_web::test]
async fn a_failed_call_is_shared_and_a_retry_gets_the_first_answer() {
    let model = Model::giving(ResponseTemplate::new(500).set_delay(Duration::from_secs(2))).await;
    let app = clinic(&model.url(), &[]).await;
    let (agent, request) = (app.agent.with_header("idempotency-key", "one"), json!({"action": {"message": RIGHT}}));
    let (first, other) = tokio::join!(agent.check(request.clone()), check(&app, RIGHT));
    assert!(has_failed(&first) && has_failed(&other));
    assert_eq!(model.requests().await.len(), 1);
    model.give(means("exam")).await;
    assert_eq!(agent.check(request).await, first);
    app.finish().await;
}

#[actix_web::test]
async fn an_answer_too_deep_to_store_backs_nothing() {
    let nested =
        (0..60).fold(json!({"op": "price", "claim": "exam"}), |inner, _| json!({"op": "lowest", "of": [inner]}));
    let model = Model::giving(completion(&json!({"figures": [{"id": "m1", "value": nested}]}).to_string())).await;
    let app = clinic(&model.url(), &[]).await;
    assert_eq!(refusals(&check(&app, RIGHT).await), ["unbacked_figure"]);
    app.finish().await;
}

#[actix_web::test]
async fn a_model_that_is_down_or_a_text_too_long_for_it_is_said_so() {
    // A socket that is bound and does not listen refuses each connection.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let app = clinic(&format!("http://{}/v1", closed.local_addr().unwrap()), &[]).await;
    assert!(has_failed(&check(&app, RIGHT).await));
    assert!(!has_failed(&app.agent.cite("exam").await));
    assert!(has_failed(&check(&app, &"Good morning. ".repeat(1200)).await));
    assert_says(&app.admin.get("/metrics").await.text, r#"reader_readings_total{outcome="too_long"} 1"#);
    app.finish().await;
}

#[actix_web::test]
async fn it_may_be_asked_only_about_what_is_unclear() {
    let model = Model::giving(means("exam")).await;
    let app = clinic(&model.url(), &["--reader-when", "unclear"]).await;
    assert_has(&check(&app, "The hygienist is £74.25.").await, json!({"allowed": true, "reader_model": null}));
    assert_has(&check(&app, "The hygienist is £70.").await["refusals"], json!([{"finding": "wrong"}]));
    assert!(model.requests().await.is_empty());
    assert_has(&check(&app, RIGHT).await, json!({"allowed": true, "reader_model": "scripted"}));
    app.finish().await;
}

#[actix_web::test]
async fn it_reads_for_mcp_litellm_a_trial_and_a_backtest() {
    let model = Model::giving(means("exam")).await;
    let app = clinic(&model.url(), &[]).await;
    let called = super::mcp::call(&app.agent, "check_action", json!({"action": {"message": RIGHT}})).await.ok();
    assert_eq!(called["result"]["structuredContent"]["allowed"], true);
    assert_eq!(super::litellm::reply(&app.agent, "1", &[RIGHT], Value::Null).await["action"], "NONE");
    let mut dana = Browser::signed_in(app.url(), DANA).await;
    dana.page("/ui/try").await;
    assert_says(&dana.submit("/ui/try", &[("message", RIGHT)]).await.text, "an agent could send this");

    let file = format!("message\n{RIGHT}\nThat comes to £74.25.\n");
    let backtest = app.dana.send("POST", "/backtest", file.clone()).await.ok();
    assert_has(&backtest, json!({"messages": 2, "would_have_stopped": 1}));
    let (file, url) = (app.database.file("replies.csv", file), model.url());
    let mut command = program();
    command.args(["--database", &app.database.url, "--reader-url", &url, "--reader-key", KEY, "backtest", &file]);
    let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), "2 calls");
    app.finish().await;
}

#[actix_web::test]
async fn a_wrong_setting_is_named_and_the_key_is_not() {
    let database = Database::new(Engine::Sqlite).await;
    for (flags, message) in
        [(["--reader-key", KEY], "needs `--reader-url`"), (["--reader-url", "localhost:11434"], "`--reader-url`")]
    {
        let error = database.fail(&[&flags[..], &["serve", "--listen", "127.0.0.1:0"]].concat());
        assert_says(&error, message);
        assert!(!error.contains(KEY));
    }
}
