//! Secrets at rest.

use claims_register::harness::InProcess;
use wiremock::matchers::{header, method, query_param};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::rig::*;

on_both_databases!(Database: secrets_are_always_sealed_and_the_key_can_change, without_its_key_a_register_starts_and_asks_again);

const KEY: &str = "the first sealing key, 32 or more";
const NEXT_KEY: &str = "the second sealing key, 32 or more";
const NEXT_SECRET: &str = "another root secret, of 32 or more";

fn holds(bytes: &[u8], secret: &str) -> bool {
    memchr::memmem::find(bytes, secret.as_bytes()).is_some()
}

async fn serve(database: &Database, flags: &[&str]) -> InProcess {
    let usual = ["--listen", "127.0.0.1:0", "--database", &database.url, "--allow-private-urls"];
    InProcess::start(&[&usual, flags].concat(), NOW).await.unwrap()
}

/// A register with a source and a webhook, which no server is running on.
struct Shop {
    server: MockServer,
    admin: Client,
    url: String,
    webhook: Value,
}

impl Shop {
    async fn new(database: &Database) -> Self {
        let shop = MockServer::start().await;
        let prices = ResponseTemplate::new(200).set_body_string("sku,name,price\nmug,Mug,£5\n");
        Mock::given(query_param("token", "in-the-address"))
            .and(header("x-key", "in-a-header"))
            .respond_with(prices)
            .mount(&shop)
            .await;
        Mock::given(method("POST")).respond_with(ResponseTemplate::new(200)).mount(&shop).await;
        let url = format!("{}/prices?token=in-the-address", shop.uri());

        let server = serve(database, &["--secret", SECRET]).await;
        let admin = Client::new(server.url(), &server.admin_key("root").await.unwrap());
        let source = json!({"name": "shop", "kind": "file", "url": url, "headers": {"x-key": "in-a-header"}, "trust": "authority", "owner": DANA});
        admin.post("/sources", source.clone()).await.expect(201);
        admin
            .post("/sources", merged(source, json!({"name": "open", "headers": {}, "trust": "witness"})))
            .await
            .expect(201);
        let webhook = admin.post("/webhooks", json!({"url": format!("{}/in-the-hook", shop.uri())})).await.expect(201);
        admin.send("POST", "/sources/shop/read", "").await.ok();
        assert!(!admin.get("/ledger").await.text.contains("in-the-address"));
        server.stop().await;
        Self { server: shop, admin, url, webhook }
    }

    fn is_given_away_in(&self, bytes: &[u8]) -> bool {
        ["in-the-address", "in-a-header", "in-the-hook", text(&self.webhook["secret"])]
            .iter()
            .any(|secret| holds(bytes, secret))
    }

    async fn was_called_at(&self, path: &str) -> bool {
        self.server.received_requests().await.unwrap().iter().any(|request| request.url.path() == path)
    }
}

async fn secrets_are_always_sealed_and_the_key_can_change(database: &Database) {
    let shop = Shop::new(database).await;
    assert_eq!(database.number("SELECT COUNT(*) FROM secrets WHERE secret NOT LIKE 'sealed:%'").await, 0);
    if database.engine == Engine::Sqlite {
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&database.path("claims.db").metadata().unwrap()) & 0o077, 0);
        assert!(!shop.is_given_away_in(&database.bytes()));
        database.run(&["backup", &database.path("copy.db").to_string_lossy()]);
        assert!(!shop.is_given_away_in(&std::fs::read(database.path("copy.db")).unwrap()));
    }
    let changes: [&[&str]; 6] = [
        &["--secret", SECRET, "--sealing-key", KEY],
        &["--secret", NEXT_SECRET, "--sealing-key", NEXT_KEY, "--old-sealing-key", KEY],
        &["--secret", SECRET, "--sealing-key", NEXT_KEY],
        &["--secret", SECRET, "--old-sealing-key", NEXT_KEY],
        &["--secret", NEXT_SECRET, "--old-sealing-key", SECRET],
        &["--secret", NEXT_SECRET],
    ];
    for flags in changes {
        let server = serve(database, flags).await;
        let admin = shop.admin.at(server.url());
        assert_eq!(admin.patch("/sources/shop", json!({"adopt": flags.len() > 4})).await.ok()["url"], shop.url);
        assert_eq!(admin.send("POST", "/sources/shop/read", "").await.ok()["outcome"], "result", "{flags:?}");
        server.run_jobs().await.unwrap();
        server.stop().await;
    }
    assert!(shop.was_called_at("/in-the-hook").await);
    database.run(&["verify"]);
}

async fn without_its_key_a_register_starts_and_asks_again(database: &Database) {
    let shop = Shop::new(database).await;
    let server = serve(database, &["--secret", NEXT_SECRET]).await;
    let admin = shop.admin.at(server.url());
    assert_eq!(admin.get("/claims/mug.price").await.ok()["display"], "£5.00");
    assert_says(text(&admin.send("POST", "/sources/shop/read", "").await.ok()["reason"]), "give them again");
    assert_eq!(admin.patch("/sources/shop", json!({"adopt": true})).await.expect(422)["field"], "url");
    assert_eq!(admin.patch("/sources/shop", json!({"url": shop.url})).await.expect(422)["field"], "headers");
    admin.patch("/sources/open", json!({"url": shop.url})).await.ok();
    server.run_jobs().await.unwrap();
    let webhook = format!("/webhooks/{}", text(&shop.webhook["id"]));
    let waiting = admin.list(&format!("{webhook}/deliveries")).await;
    assert_eq!(waiting[0]["status"], "pending");
    assert_says(text(&waiting[0]["detail"]), "Give the address again");
    admin.post("/users", json!({"email": DANA, "role": "admin", "password": PASSWORD})).await.expect(201);
    let mut browser = Browser::signed_in(server.url(), DANA).await;
    for (page, words) in [
        ("/ui", "the source shop"),
        ("/ui", "the webhook to 127.0.0.1"),
        ("/ui/admin/sources/shop/edit", "Give them again"),
        ("/ui/admin/webhooks", "Give it again"),
    ] {
        assert_says(&browser.page(page).await, words);
    }
    server.stop().await;

    // That start destroyed nothing, so the key still opens them if it is found.
    let server = serve(database, &["--secret", SECRET]).await;
    assert_eq!(admin.at(server.url()).list("/sources").await[1]["url"], shop.url);
    server.stop().await;

    let server = serve(database, &["--secret", NEXT_SECRET]).await;
    let admin = admin.at(server.url());
    admin.patch("/sources/shop", json!({"url": shop.url, "headers": {"x-key": "in-a-header"}})).await.ok();
    assert_eq!(admin.send("POST", "/sources/shop/read", "").await.ok()["outcome"], "result");
    let replaced =
        admin.post(&format!("{webhook}/replace"), json!({"url": format!("{}/again", shop.server.uri())})).await.ok();
    assert_ne!(replaced["secret"], shop.webhook["secret"]);
    let mut browser = Browser::signed_in(server.url(), DANA).await;
    assert!(!browser.page("/ui").await.contains("are sealed"));
    let form = format!("/ui/admin{webhook}/replace");
    assert_says(&browser.submit(&form, &[("address", "nowhere")]).await.text, "was not saved");
    let again = format!("{}/again", shop.server.uri());
    assert_says(&browser.submit(&form, &[("address", &again)]).await.text, "whsec_");
    server.run_jobs().await.unwrap();
    assert!(shop.was_called_at("/again").await && !shop.was_called_at("/in-the-hook").await);
    assert!(
        admin
            .list(&format!("{webhook}/deliveries"))
            .await
            .as_array()
            .unwrap()
            .iter()
            .all(|delivery| delivery["status"] == "delivered")
    );
    server.stop().await;
    database.run(&["verify"]);
}
