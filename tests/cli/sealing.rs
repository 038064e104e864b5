//! Secrets at rest.

use claims_register::harness::InProcess;
use wiremock::matchers::{header, method, query_param};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::rig::*;

on_both_databases!(Database: secrets_are_sealed_and_the_key_can_change);

const KEY: &str = "the first sealing key, 32 or more";
const NEXT_KEY: &str = "the second sealing key, 32 or more";

fn holds(bytes: &[u8], secret: &str) -> bool {
    memchr::memmem::find(bytes, secret.as_bytes()).is_some()
}

async fn secrets_are_sealed_and_the_key_can_change(database: &Database) {
    let serve = async |flags: &[&str]| {
        let usual =
            ["--listen", "127.0.0.1:0", "--database", &database.url, "--secret", SECRET, "--allow-private-urls"];
        InProcess::start(&[&usual, flags].concat(), NOW).await
    };
    let shop = MockServer::start().await;
    let prices = ResponseTemplate::new(200).set_body_string("sku,name,price\nmug,Mug,£5\n");
    Mock::given(query_param("token", "in-the-address"))
        .and(header("x-key", "in-a-header"))
        .respond_with(prices)
        .mount(&shop)
        .await;
    Mock::given(method("POST")).respond_with(ResponseTemplate::new(200)).mount(&shop).await;
    let url = format!("{}/prices?token=in-the-address", shop.uri());

    let server = serve(&[]).await.unwrap();
    let admin = Client::new(server.url(), &server.admin_key("root").await.unwrap());
    let source = json!({"name": "shop", "kind": "file", "url": url, "headers": {"x-key": "in-a-header"}, "trust": "authority", "owner": DANA});
    admin.post("/sources", source).await.expect(201);
    let webhook = admin.post("/webhooks", json!({"url": format!("{}/in-the-hook", shop.uri())})).await.expect(201);
    let secrets = ["in-the-address", "in-a-header", "in-the-hook", text(&webhook["secret"])];
    assert!(!admin.get("/ledger").await.text.contains("in-the-address"));
    server.stop().await;
    if database.engine == Engine::Sqlite {
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&database.path("claims.db").metadata().unwrap()) & 0o077, 0);
        assert!(secrets.iter().all(|secret| holds(&database.bytes(), secret)));
        database.run(&["backup", &database.path("copy.db").to_string_lossy(), "--sealing-key", KEY]);
        let copy = std::fs::read(database.path("copy.db")).unwrap();
        assert!(!secrets.iter().any(|secret| holds(&copy, secret)));
    }

    let changing = ["--sealing-key", NEXT_KEY, "--old-sealing-key", KEY];
    for flags in [&["--sealing-key", KEY][..], &changing, &changing[..2]] {
        let server = serve(flags).await.unwrap();
        let admin = admin.at(server.url());
        assert_eq!(admin.patch("/sources/shop", json!({"adopt": flags.len() > 2})).await.ok()["url"], url);
        assert_eq!(admin.send("POST", "/sources/shop/read", "").await.ok()["outcome"], "result");
        server.run_jobs().await.unwrap();
        assert!(!secrets.iter().any(|secret| holds(&database.bytes(), secret)));
        server.stop().await;
        assert_says(&database.fail(&["serve", "--listen", "127.0.0.1:0"]), "Give the `--sealing-key`");
    }
    assert_says(&database.fail(&["serve", "--listen", "127.0.0.1:0", "--sealing-key", KEY]), "does not open them");
    assert!(shop.received_requests().await.unwrap().iter().any(|request| request.url.path() == "/in-the-hook"));

    serve(&["--old-sealing-key", NEXT_KEY]).await.unwrap().stop().await;
    let server = serve(&[]).await.unwrap();
    assert_eq!(admin.at(server.url()).list("/sources").await[0]["url"], url);
    server.stop().await;
    database.run(&["verify"]);
}
