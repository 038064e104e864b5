//! The documents say what the product does. `tests/e2e` runs their examples.

use claims_register::harness::InProcess;

use crate::rig::*;

#[test]
fn the_committed_openapi_document_is_current() {
    let printed = program().arg("openapi").output().unwrap().stdout;
    assert!(
        printed == include_bytes!("../../openapi/openapi.json"),
        "run: cargo run -- openapi > openapi/openapi.json"
    );
}

#[test]
fn the_reference_lists_every_setting() {
    for command in [&["serve"][..], &["import"], &["verify"], &["backtest"], &["user", "add"]] {
        let help = String::from_utf8(program().args(command).arg("--help").output().unwrap().stdout).unwrap();
        let flags: Vec<&str> =
            help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help").collect();
        assert!(flags.len() > 7, "{help}");
        for flag in flags {
            assert_says(include_str!("../../docs/reference.md"), &format!("`{flag}"));
            assert_says(&help, &format!("env: CLAIMS_{}", flag[2..].to_uppercase().replace('-', "_")));
        }
    }
}

#[actix_web::test]
async fn the_open_pages_name_this_server() {
    let app = App::new(Engine::Sqlite).await;
    let own_prices = app.database.file("pricing.md", "Ask us.");
    let public = app.replica(&["--public-url", "https://claims.example.com/", "--pricing-file", &own_prices]).await;
    let anyone = app.nobody().at(public.url());
    assert_says(&anyone.get("/docs.md").await.text, "curl https://claims.example.com/check_action");
    assert_says(&anyone.get("/llms.txt").await.text, "(https://claims.example.com/docs.md)");
    assert_eq!(anyone.get("/pricing.md").await.text, "Ask us.");
    assert_says(&app.nobody().get("/pricing.md").await.text, "The software is free");
    assert_says(&anyone.get("/swagger-ui/swagger-initializer.js").await.text, "/openapi.json");
    public.stop().await;
    app.finish().await;
}

#[actix_web::test]
async fn the_demo_has_every_state_and_two_months_of_checks() {
    let demo = InProcess::start(&["--demo", "--listen", "127.0.0.1:0"], NOW).await.unwrap();
    let login = json!({"email": "auditor@example.com", "password": between(demo.greeting(), "Password:  ", "\n")});
    let anyone = Client::new(demo.url(), "");
    let auditor = anyone.with_token(text(&anyone.post("/login", login).await.ok()["token"]));
    let claims = auditor.list("/claims?as_of=2026-03-02T10:00:00Z").await;
    assert!(["usable", "overdue", "unowned", "disputed"].iter().all(|state| each(&claims, "state").contains(state)));
    let report = auditor.get("/report?from=2026-01-01&to=2026-03-03").await.ok();
    assert!(report["by_day"].as_array().unwrap().len() > 55 && report["sent_anyway"] != 0, "{report}");
    demo.stop().await;
}
