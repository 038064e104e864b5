//! Things that happen to the real binary. Each ends with `verify` passing and every answered check present.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use futures_util::future::join_all;
use rustix::process::{Resource, Rlimit, Signal, prlimit};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::any};

use crate::rig::*;

on_both_databases!(Database:
    killed_at_twenty_moments,
    asked_to_stop_it_finishes_what_it_was_given,
    a_delivery_that_was_pending_arrives_after_a_kill,
);

/// Keeps checks coming, and remembers each that was answered.
struct Load {
    key: String,
    hashes: RefCell<Vec<String>>,
    unavailable: Cell<usize>,
}

impl Load {
    fn new(database: &Database) -> Self {
        let key = database.run(&["key", "add", "load", "--role", "admin"]);
        Self { key, hashes: RefCell::default(), unavailable: Cell::default() }
    }

    async fn check(&self, client: &Client) {
        let request =
            json!({"action": {"description": "Greet", "recipient": "zebra", "message": "Hello, zebra."}, "claims": []});
        match client.try_send("POST", "/check_action", request.to_string()).await {
            Ok(answer) if answer.status == 503 => self.unavailable.set(self.unavailable.get() + 1),
            Ok(answer) => return self.hashes.borrow_mut().push(text(&answer.ok()["ledger"]["hash"]).to_owned()),
            Err(_no_answer) => {}
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }

    async fn on(&self, url: &str, meanwhile: impl Future<Output = ()>) {
        let client = Client::new(url, &self.key);
        let forever = async |_| {
            loop {
                self.check(&client).await;
            }
        };
        tokio::select! {
            _ = join_all((0..16).map(forever)) => {}
            () = meanwhile => {}
        }
    }

    async fn answers(&self, more: usize) {
        let wanted = self.hashes.borrow().len() + more;
        eventually("checks are answered", async || self.hashes.borrow().len() >= wanted).await;
    }

    async fn refusals(&self) {
        let before = self.unavailable.get();
        eventually("checks get 503", async || self.unavailable.get() > before + 20).await;
    }

    async fn assert_nothing_lost(&self, database: &Database) {
        let ledger = Process::start(database, &[]).client(&self.key).get("/ledger").await.text;
        let stored: HashSet<&str> = ledger.lines().map(|line| between(line, "\"hash\":\"", "\"")).collect();
        let lost = self.hashes.borrow().iter().filter(|hash| !stored.contains(hash.as_str())).count();
        assert_eq!(lost, 0, "of {}", self.hashes.borrow().len());
        database.run(&["verify"]);
    }
}

async fn killed_at_twenty_moments(database: &Database) {
    let load = Load::new(database);
    for round in 0..20 {
        let server = Process::start(database, &[]);
        let kill = async {
            load.answers(1).await;
            tokio::time::sleep(Duration::from_micros(round * 7919 * 7919 % 100_000)).await;
            server.signal(Signal::KILL);
            // Answers that are already on their way count too.
            tokio::time::sleep(Duration::from_millis(20)).await;
        };
        load.on(&server.url, kill).await;
    }
    load.assert_nothing_lost(database).await;
}

async fn asked_to_stop_it_finishes_what_it_was_given(database: &Database) {
    let (load, mut server) = (Load::new(database), Process::start(database, &["--log", "trace"]));
    let idle = server.client(&load.key);
    let request_id = idle.get("/checks?recipient=zebra").await.header("x-request-id").to_owned();
    let (url, waiting) = (server.url.clone(), server.client(&load.key));
    let stop = async {
        load.answers(100).await;
        server.signal(Signal::TERM);
        assert!(server.exit().await.success());
    };
    let (long_poll, ()) = tokio::join!(waiting.get("/events?wait=60"), load.on(&url, stop));
    long_poll.ok();
    assert_eq!(load.unavailable.get(), 0);
    assert_says(&server.log(), &request_id);
    assert!(["zebra", &load.key, SECRET].iter().all(|private| !server.log().contains(private)));
    load.assert_nothing_lost(database).await;
}

async fn a_delivery_that_was_pending_arrives_after_a_kill(database: &Database) {
    let (load, endpoint) = (Load::new(database), MockServer::start().await);
    let server = Process::start(database, &["--allow-private-urls"]);
    let admin = server.client(&load.key);
    let webhook =
        admin.post("/webhooks", json!({"url": endpoint.uri(), "types": ["escalation.opened"]})).await.expect(201);
    let deliveries = format!("/webhooks/{}/deliveries", text(&webhook["id"]));
    admin.cite("unknown").await;
    eventually("the first attempt has failed", async || admin.list(&deliveries).await[0]["detail"].is_string()).await;
    drop(server);

    Mock::given(any()).respond_with(ResponseTemplate::new(204)).expect(1).mount(&endpoint).await;
    let server = Process::start(database, &["--allow-private-urls"]);
    let admin = server.client(&load.key);
    eventually("it is delivered", async || admin.list(&deliveries).await[0]["status"] == "delivered").await;
    database.run(&["verify"]);
}

#[actix_web::test]
async fn a_full_disk_gives_503_and_needs_no_restart() {
    let database = Database::new(Engine::Sqlite).await;
    let (load, server) = (Load::new(&database), Process::start(&database, &[]));
    let limit_files_to =
        |bytes| prlimit(Some(server.pid()), Resource::Fsize, Rlimit { current: bytes, maximum: None }).unwrap();
    let fill_and_free = async {
        load.answers(50).await;
        limit_files_to(Some(100_000));
        load.refusals().await;
        for _ in 0..3 {
            server.client("").get("/readyz").await.expect(503);
            server.client("").get("/healthz").await.ok();
        }
        limit_files_to(None);
        load.answers(50).await;
    };
    load.on(&server.url, fill_and_free).await;
    server.client("").get("/readyz").await.ok();
    load.assert_nothing_lost(&database).await;
}

#[actix_web::test]
async fn a_backup_taken_under_load_opens_verifies_and_serves() {
    let (database, copy) = (Database::new(Engine::Sqlite).await, Database::new(Engine::Sqlite).await);
    let (load, server) = (Load::new(&database), Process::start(&database, &[]));
    let (file, mut answered_before) = (copy.path("claims.db").display().to_string(), 0);
    let back_up = async {
        load.answers(200).await;
        answered_before = load.hashes.borrow().len();
        let mut backup = database.command(&["backup", &file]).stdout(std::process::Stdio::null()).spawn().unwrap();
        eventually("the backup ends", async || backup.try_wait().unwrap().is_some()).await;
        assert!(backup.wait().unwrap().success());
    };
    load.on(&server.url, back_up).await;
    assert_says(&database.fail(&["backup", &file]), "never overwrites");

    load.hashes.borrow_mut().truncate(answered_before);
    let restored = Process::start(&copy, &[]);
    load.on(&restored.url, load.answers(1)).await;
    load.assert_nothing_lost(&copy).await;
}

#[actix_web::test]
async fn an_erasure_reaches_what_a_killed_backup_left() {
    let (database, copies) = (Database::new(Engine::Sqlite).await, Database::new(Engine::Sqlite).await);
    let (load, server) = (Load::new(&database), Process::start(&database, &[]));
    let client = server.client(&load.key);
    load.check(&client).await;
    // With this it takes long enough to be caught at it.
    database.execute("CREATE TABLE ballast AS SELECT zeroblob(60000000)").await;
    let left = || std::fs::read_dir(copies.path("")).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    let mut backup = database.command(&["backup", &copies.path("b.db").display().to_string()]).spawn().unwrap();
    while !left().any(|bytes| bytes > 0) {
        std::thread::yield_now();
    }
    rustix::process::kill_process(rustix::process::Pid::from_child(&backup), Signal::STOP).unwrap();
    let erase = async || client.post("/erasures", json!({"recipient": "zebra"})).await.ok()["files_clean"].take();
    assert_eq!(erase().await, false);
    backup.kill().and_then(|()| backup.wait()).unwrap();
    assert_eq!((erase().await, left().count()), (json!(true), 0));
}

#[actix_web::test]
async fn it_is_alive_before_it_is_ready() {
    let database = Database::new(Engine::Sqlite).await;
    database.run(&["key", "add", "a", "--role", "agent"]);
    database.execute("ALTER TABLE claims RENAME TO unreadable").await;
    let server = Process::start(&database, &[]);
    server.client("").get("/healthz").await.ok();
    server.client("").get("/readyz").await.expect(503);
    database.execute("ALTER TABLE unreadable RENAME TO claims").await;
    eventually("it is ready", async || server.client("").get("/readyz").await.status == 200).await;
}

/// A server of the test's own, since the test will crash it.
struct Postgres(tempfile::TempDir);

impl Postgres {
    fn run(&self, verb: &str) -> String {
        let mut script = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/postgres"));
        let output = script.arg(verb).arg(self.0.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.run("stop");
    }
}

#[actix_web::test]
#[ignore = "needs PostgreSQL: scripts/postgres run cargo test -- --ignored"]
async fn postgres_crashes_and_comes_back_under_load() {
    let postgres = Postgres(tempfile::tempdir().unwrap());
    let database = Database::at(&postgres.run("start"));
    let (load, server) = (Load::new(&database), Process::start(&database, &[]));
    let crash = async {
        load.answers(200).await;
        postgres.run("stop");
        load.refusals().await;
        server.client("").get("/readyz").await.problem(503, "unavailable");
        server.client("").get("/healthz").await.ok();
        postgres.run("start");
        load.answers(200).await;
    };
    load.on(&server.url, crash).await;
    load.assert_nothing_lost(&database).await;

    let without_secret =
        database.command(&["serve", "--listen", "127.0.0.1:0"]).env_remove("CLAIMS_SECRET").output().unwrap();
    assert_says(&String::from_utf8_lossy(&without_secret.stderr), "needs `--secret`");
}

#[actix_web::test]
#[ignore = "needs PostgreSQL: scripts/postgres run cargo test -- --ignored"]
async fn a_replica_frozen_with_the_lock_does_not_hold_the_other() {
    use sqlx::Connection;

    let database = Database::new(Engine::Postgres).await;
    let (load, frozen, other) = (Load::new(&database), Process::start(&database, &[]), Process::start(&database, &[]));
    let mut observer = sqlx::PgConnection::connect(&database.url).await.unwrap();
    // Checks alone would hardly ever be caught with the lock.
    let keep_locking = async {
        let (admin, grant) = (frozen.client(&load.key), json!({"holder": "zebra", "permissions": ["observe"]}));
        loop {
            admin.post("/grants", grant.clone()).await;
        }
    };
    let freeze = async {
        loop {
            load.answers(10).await;
            frozen.signal(Signal::STOP);
            tokio::time::sleep(Duration::from_millis(100)).await;
            if sqlx::query("SELECT FROM head FOR UPDATE NOWAIT").execute(&mut observer).await.is_err() {
                break;
            }
            frozen.signal(Signal::CONT);
        }
        let served = tokio::time::timeout(Duration::from_secs(10), other.client(&load.key).cite("a")).await;
        load.hashes.borrow_mut().push(text(&served.unwrap()["ledger"]["hash"]).to_owned());
        frozen.signal(Signal::CONT);
        load.answers(50).await;
    };
    tokio::select! {
        () = load.on(&frozen.url, freeze) => {}
        () = keep_locking => {}
    }
    load.assert_nothing_lost(&database).await;
    drop((frozen, other));
    database.finish().await;
}
