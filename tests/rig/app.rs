//! A running register with an admin, an agent and an owner.

use std::ops::Deref;

use claims_register::harness::InProcess;

use super::{Client, Database, Engine, SECRET, Value, json, merged, pounds, text};

pub const NOW: &str = "2026-03-02T10:00:00.000000Z";
pub const DANA: &str = "dana@example.com";
pub const PASSWORD: &str = "correct horse battery";

pub struct App {
    server: InProcess,
    pub database: Database,
    pub admin: Client,
    pub agent: Client,
    pub dana: Client,
}

impl Deref for App {
    type Target = InProcess;

    fn deref(&self) -> &InProcess {
        &self.server
    }
}

async fn serve(database: &Database, flags: &[&str], now: &str) -> InProcess {
    let usual = ["--listen", "127.0.0.1:0", "--database", &database.url, "--secret", SECRET];
    InProcess::start(&[&usual, flags].concat(), now).await.unwrap()
}

async fn add_key(admin: &Client, name: &str, role: &str) -> Client {
    admin.with_token(text(&admin.post("/keys", json!({"name": name, "role": role})).await.expect(201)["key"]))
}

async fn sign_in(client: &Client, email: &str) -> Client {
    client.with_token(text(&client.post("/login", json!({"email": email, "password": PASSWORD})).await.ok()["token"]))
}

async fn add_person(admin: &Client, email: &str, role: &str) -> Client {
    admin.post("/users", json!({"email": email, "role": role, "password": PASSWORD})).await.expect(201);
    sign_in(admin, email).await
}

impl App {
    /// Sources and webhooks may reach the servers that the test starts.
    pub async fn new(engine: Engine) -> Self {
        Self::with_flags(engine, &[]).await
    }

    pub async fn with_flags(engine: Engine, flags: &[&str]) -> Self {
        let database = Database::new(engine).await;
        let server = serve(&database, &[&["--allow-private-urls"], flags].concat(), NOW).await;
        let admin = Client::new(server.url(), &server.admin_key("root").await.unwrap());
        let (agent, dana) = (add_key(&admin, "sales", "agent").await, add_person(&admin, DANA, "owner").await);
        Self { server, database, admin, agent, dana }
    }

    /// Whatever a test has done, the ledger must replay and the tables must agree with it.
    pub async fn finish(self) {
        self.server.stop().await;
        self.database.run(&["verify"]);
        self.database.finish().await;
    }

    /// A second server on the same database, with a clock of its own that starts at this one's time.
    pub async fn replica(&self, flags: &[&str]) -> InProcess {
        serve(&self.database, flags, &self.now()).await
    }

    pub fn nobody(&self) -> Client {
        self.admin.with_token("")
    }

    /// It is named after its role.
    pub async fn key(&self, role: &str) -> Client {
        add_key(&self.admin, role, role).await
    }

    pub async fn person(&self, email: &str, role: &str) -> Client {
        add_person(&self.admin, email, role).await
    }

    pub async fn sign_in(&self, email: &str) -> Client {
        sign_in(&self.nobody(), email).await
    }

    /// Dana's, checked now and good for 90 days, unless `otherwise` says otherwise.
    pub async fn claim(&self, key: &str, value: Value, otherwise: Value) -> Value {
        let usual = json!({
            "key": key, "statement": "A plan", "value": value,
            "owner": DANA, "last_checked_at": self.now(), "review_interval": "90 days",
        });
        self.admin.post("/claims", merged(usual, otherwise)).await.expect(201)
    }

    pub async fn price(&self, key: &str, amount: &str) -> Value {
        self.claim(key, pounds(amount), json!({})).await
    }

    pub async fn overdue_price(&self, key: &str, amount: &str) -> Value {
        self.claim(key, pounds(amount), json!({"last_checked_at": "2025-11-01"})).await
    }

    pub async fn set_price(&self, key: &str, amount: &str) {
        let patch = json!({"value": pounds(amount), "last_checked_at": self.now()});
        self.admin.patch(&format!("/claims/{key}"), patch).await.ok();
    }

    /// As staff see it.
    pub async fn look_at(&self, key: &str) -> Value {
        self.admin.get(&format!("/claims/{key}")).await.ok()
    }

    pub async fn confirm(&self, key: &str) {
        let seen = json!({"version": self.look_at(key).await["version"]});
        self.admin.post(&format!("/claims/{key}/confirm"), seen).await.ok();
    }

    pub async fn dispute(&self, key: &str) {
        self.admin.post(&format!("/claims/{key}/dispute"), json!({"reason": "The rate card differs."})).await.ok();
    }

    /// Returns its id. The holder is `shopper`.
    pub async fn grant(&self, permissions: &[&str]) -> String {
        let grant = self.admin.post("/grants", json!({"holder": "shopper", "permissions": permissions})).await;
        text(&grant.expect(201)["id"]).to_owned()
    }

    /// The data of each event of this type, oldest first.
    pub async fn events(&self, kind: &str) -> Value {
        let page = self.admin.get("/events?limit=1000").await.ok();
        let of_kind = page["items"].as_array().unwrap().iter().filter(|event| event["type"] == kind);
        of_kind.map(|event| event["data"].clone()).collect()
    }

    pub async fn ledger(&self) -> String {
        let export = self.admin.get("/ledger").await;
        export.ok();
        export.text
    }

    /// Lets time pass, and does what has become due.
    pub async fn pass(&self, span: std::time::Duration) {
        self.advance(span);
        self.run_jobs().await.unwrap();
    }
}
