//! What a release stored must open, whole, in every later one.
//!
//! Each folder of `tests/released` was written once by `scripts/record-release`. It is never changed.

use crate::rig::*;

on_both_databases!(Database: format_1_opens, format_1_with_every_entry_and_refusal_opens, format_2_opens, format_3_opens, format_3_with_reviews_opens, release_0_3_0_opens, work_that_was_under_way_is_finished, the_first_release_is_upgraded_sealed_and_moved);

async fn format_1_opens(database: &Database) {
    opens_verifies_and_serves("format-1", database).await;
}

async fn format_1_with_every_entry_and_refusal_opens(database: &Database) {
    opens_verifies_and_serves("format-1-complete", database).await;
}

async fn format_2_opens(database: &Database) {
    opens_verifies_and_serves("format-2", database).await;
}

async fn format_3_opens(database: &Database) {
    opens_verifies_and_serves("format-3", database).await;
}

async fn format_3_with_reviews_opens(database: &Database) {
    opens_verifies_and_serves("format-3-reviews", database).await;
}

async fn release_0_3_0_opens(database: &Database) {
    opens_verifies_and_serves("0.3.0", database).await;
}

/// Those tables as schema 4 to 6 had them after a kill: an accepted import with one slice to go, and one never accepted.
async fn work_that_was_under_way_is_finished(database: &Database) {
    let kept = restore("format-3", database).await;
    let slice = json!({"is_accepted": true, "withdrawn": [], "rows": [[{
        "number": 502, "key": "late", "statement": "Late", "value": pounds("5.00"), "review_interval": "P90D",
        "says_how_it_varies": false, "use": null,
    }, 0]]});
    let held = |news: &str, more| json!([[{news: merged(json!({"count": 500, "key": "early", "keys": ["early"]}), more)}, []]]);
    let imported = held("Imported", json!({"seq": 1, "created": 500, "updated": 0, "by": "cli"}));
    let aged = held("Overdue", json!({"source": null}));
    let script = format!(
        "INSERT INTO imports VALUES ('imp_1', 'cli', 'admin', 1, 0), ('imp_2', 'cli', 'admin', 0, 0);
         INSERT INTO import_slices VALUES ('imp_1', 1, '{slice}'), ('imp_2', 0, '{}');
         INSERT INTO held_events VALUES ('imp_1', '{imported}', 0), ('series', '{aged}', 0);
         INSERT INTO unsettled VALUES ('pro.price', '')",
        slice.to_string().replace("late", "never"),
    );
    database.execute(&script).await;
    let flags = ["--listen", "127.0.0.1:0", "--database", &database.url, "--secret", SECRET];
    let server = claims_register::harness::InProcess::start(&flags, text(&kept["now"])).await.unwrap();
    server.run_jobs().await.unwrap();
    let admin = Client::new(server.url(), text(&kept["key"]));
    assert_eq!(admin.get("/claims/late").await.ok()["display"], "£5.00");
    admin.get("/claims/never").await.expect(404);
    let events = admin.get("/events?limit=1000").await.text;
    ["\"count\":501", "\"count\":500"].iter().for_each(|count| assert_says(&events, count));
    assert_eq!(database.number("SELECT COUNT(*) FROM work WHERE is_open = 0 AND task = '\"settling\"'").await, 1);
    server.stop().await;
    database.run(&["verify"]);
}

/// Makes the changes to an answer that `CHANGELOG.md` lists as breaks. Everything else in it must be as it was.
fn as_given_today(answer: &Value) -> Value {
    let mut answer = answer.clone();
    let checks = answer.get_mut("items").and_then(Value::as_array_mut).into_iter().flatten();
    let citations = checks.filter_map(|check| check.get_mut("citations")?.as_array_mut()).flatten();
    for less in
        citations.filter_map(|citation| citation["less"].as_array_mut()).flatten().filter(|less| less.is_string())
    {
        *less = json!({"key": less});
    }
    answer
}

fn file_of(release: &str, database: &Database, name: &str) -> String {
    let engine = if database.engine == Engine::Sqlite { "sqlite" } else { "postgres" };
    format!("{}/tests/released/{release}/{engine}/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Returns the answers that were kept with it.
async fn restore(release: &str, database: &Database) -> Value {
    let file = |name: &str| file_of(release, database, name);
    match database.engine {
        Engine::Sqlite => drop(std::fs::copy(file("register.sqlite"), database.path("claims.db")).unwrap()),
        Engine::Postgres => database.execute(&std::fs::read_to_string(file("register.sql")).unwrap()).await,
    }
    serde_json::from_str(&std::fs::read_to_string(file("answers.json")).unwrap()).unwrap()
}

async fn opens_verifies_and_serves(release: &str, database: &Database) {
    let file = |name: &str| file_of(release, database, name);
    let read = |name: &str| std::fs::read_to_string(file(name)).unwrap();
    let kept = restore(release, database).await;
    let schema = database.number("SELECT MAX(version) FROM schema_versions").await;
    assert_says(&database.run(&["verify"]), "The ledger is whole");
    assert_eq!(database.number("SELECT MAX(version) FROM schema_versions").await, schema, "`verify` changes nothing");
    let flags = ["--listen", "127.0.0.1:0", "--database", &database.url, "--secret", SECRET];
    let server = claims_register::harness::InProcess::start(&flags, text(&kept["now"])).await.unwrap();

    let admin = Client::new(server.url(), text(&kept["key"]));
    assert_eq!(admin.get("/ledger").await.text, read("ledger.jsonl"));
    for (path, answer) in kept["answers"].as_object().unwrap() {
        assert_has(&admin.get(path).await.ok(), as_given_today(answer));
    }
    admin.post("/login", json!({"email": DANA, "password": PASSWORD})).await.ok();
    assert_eq!(admin.check_message("It is £35.", json!(["pro.price"])).await["allowed"], true);
    server.stop().await;

    let anchor = ["verify", "--checkpoint", &file("checkpoint"), "--public-key", &file("key")];
    assert_says(&database.run(&anchor), "The tables that people query agree");
    assert_says(&database.run(&[&anchor[..], &["--file", &file("ledger.jsonl")]].concat()), "covers every entry");
}

/// To this database, and from there to SQLite again.
async fn the_first_release_is_upgraded_sealed_and_moved(database: &Database) {
    let file = |name: &str| format!("{}/tests/released/format-1-complete/sqlite/{name}", env!("CARGO_MANIFEST_DIR"));
    let read = |name: &str| std::fs::read_to_string(file(name)).unwrap();
    let kept: Value = serde_json::from_str(&read("answers.json")).unwrap();
    let serve = async |database: &Database| {
        let flags = ["--listen", "127.0.0.1:0", "--database", &database.url, "--secret", SECRET];
        claims_register::harness::InProcess::start(&flags, text(&kept["now"])).await.unwrap()
    };
    let (first, last) = (Database::new(Engine::Sqlite).await, Database::new(Engine::Sqlite).await);
    std::fs::copy(file("register.sqlite"), first.path("claims.db")).unwrap();
    let has_a_secret = || memchr::memmem::find(&first.bytes(), b"whsec_").is_some();
    assert!(has_a_secret());
    assert_says(&first.run(&["backup", &first.path("copy.db").to_string_lossy()]), "The copy has them sealed");
    assert!(memchr::memmem::find(&std::fs::read(first.path("copy.db")).unwrap(), b"whsec_").is_none());
    serve(&first).await.stop().await;
    assert!(!has_a_secret());

    for (from, to) in [(&first, database), (database, &last)] {
        let server = serve(from).await;
        assert_says(&from.fail(&["move", "--to", &to.url]), "Stop every server");
        server.stop().await;
        assert_says(&from.run(&["move", "--to", &to.url]), "Moved and verified");
        assert_says(&from.fail(&["move", "--to", &to.url]), "holds a register already");
        assert_says(
            &to.run(&["verify", "--checkpoint", &file("checkpoint"), "--public-key", &file("key")]),
            "covers every entry",
        );

        let server = serve(to).await;
        let admin = Client::new(server.url(), text(&kept["key"]));
        assert_eq!(admin.get("/ledger").await.text, read("ledger.jsonl"));
        for (path, answer) in kept["answers"].as_object().unwrap() {
            assert_has(&admin.get(path).await.ok(), as_given_today(answer));
        }
        admin.post("/login", json!({"email": DANA, "password": PASSWORD})).await.ok();
        let check = admin.list("/checks?limit=1000").await[0]["check_id"].clone();
        let proof = to.file("proof", admin.get(&format!("/checks/{}/proof", text(&check))).await.text);
        assert_says(&to.run(&["verify", "--proof", &proof, "--public-key", &file("key")]), "Proved");
        server.stop().await;
    }
}
