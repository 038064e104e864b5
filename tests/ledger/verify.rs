//! Tampers with a ledger in each way.

use sha2::{Digest, Sha256};

use crate::rig::*;

on_both_databases!(App:
    a_changed_export_is_caught,
    only_a_checkpoint_shows_a_shortened_ledger,
    a_wrong_key_or_checkpoint_is_named,
    a_changed_proof_is_caught,
    a_changed_database_is_caught,
 records_are_compared_by_what_they_mean,
 a_record_is_not_held_to_todays_input_limits,
    a_checkpoint_is_sent_once_a_day,
);

/// Seq 4 is the claim, 5 an allowed check, 6 a refused one and 7 an allowed one.
async fn history(app: &App) -> Vec<Value> {
    app.price("pro", "29").await;
    for message in ["It is £29.", "It is £19.", "Still £29."] {
        app.agent.check_message(message, json!(["pro"])).await;
    }
    app.ledger().await.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn export(app: &App, lines: &[Value]) -> String {
    app.database.file("ledger.jsonl", lines.iter().map(|line| format!("{line}\n")).collect::<String>())
}

fn replace(line: &mut Value, field: &str, from: &str, to: &str) {
    assert_says(text(&line[field]), from);
    line[field] = text(&line[field]).replace(from, to).into();
}

/// As someone who knows the format would.
fn rewrite(line: &mut Value, from: &str, to: &str) {
    replace(line, "entry", from, to);
    line["hash"] = hex::encode(Sha256::new_with_prefix([0]).chain_update(text(&line["entry"])).finalize()).into();
}

async fn a_changed_export_is_caught(app: &App) {
    let whole = history(app).await;
    let said = app.database.run(&["verify", "--file", &export(app, &whole)]);
    assert_says(&said, "3 checks decided again");
    assert_says(&said, "unanchored");

    type Tampering = fn(&mut Vec<Value>);
    let cases: [(Tampering, &str); 10] = [
        (|lines| replace(&mut lines[3], "entry", "\"29\"", "\"28\""), "seq 4: the entry does not match its hash"),
        (|lines| replace(&mut lines[5], "personal", "£19", "£29"), "seq 6: the personal part does not match"),
        (|lines| drop(lines.remove(4)), "seq 5: this line is missing"),
        (|lines| lines.swap(4, 5), "seq 5: this line is missing or out of place"),
        (|lines| lines.insert(5, lines[4].clone()), "seq 6: this line is missing or out of place"),
        (|lines| lines.push(merged(lines[6].clone(), json!({"seq": 8}))), "seq 8: the entry was written as seq 7"),
        (|lines| lines[5]["personal"] = Value::Null, "seq 6: its personal part is missing, and no erasure"),
        (
            |lines| rewrite(&mut lines[5], "\"allowed\":false", "\"allowed\":true"),
            "seq 6: the recorded verdict (allowed)",
        ),
        (|lines| rewrite(&mut lines[3], "\"29\"", "\"28\""), "seq 5: the recorded verdict"),
        (|lines| rewrite(&mut lines[6], "\"v\":3", "\"v\":99"), "seq 7: the entry was written by a newer version"),
    ];
    for (tamper, cause) in cases {
        let mut lines = whole.clone();
        tamper(&mut lines);
        assert_says(&app.database.fail(&["verify", "--file", &export(app, &lines)]), cause);
    }
    let ledger = app.ledger().await;
    for (kept, cause) in [(ledger.len() - 20, "seq 7: the line is cut off"), (0, "no entries")] {
        assert_says(
            &app.database.fail(&["verify", "--file", &app.database.file("cut", &ledger.as_bytes()[..kept])]),
            cause,
        );
    }
}

async fn only_a_checkpoint_shows_a_shortened_ledger(app: &App) {
    let mut lines = history(app).await;
    let checkpoint = app.database.file("checkpoint", app.admin.get("/ledger/checkpoint").await.text);
    let (file, key) = (export(app, &lines), app.admin.get("/ledger/key").await.text);
    let anchored = ["verify", "--file", &file, "--checkpoint", &checkpoint, "--public-key", &key];
    assert_says(&app.database.run(&anchored), "covers every entry");

    export(app, &lines[..6]);
    assert_says(&app.database.run(&anchored[..3]), "unanchored");
    assert_says(&app.database.fail(&anchored), "seq 7: the ledger ends before this entry");

    rewrite(&mut lines[2], "\"name\":null", "\"name\":\"Someone else\"");
    export(app, &lines);
    app.database.run(&anchored[..3]);
    assert_says(&app.database.fail(&anchored), "not a root of this ledger");
}

async fn a_wrong_key_or_checkpoint_is_named(app: &App) {
    let stranger = App::new(Engine::Sqlite).await;
    let (ours, theirs) =
        (app.admin.get("/ledger/checkpoint").await.text, stranger.admin.get("/ledger/checkpoint").await.text);
    let (our_key, their_key) = (app.admin.get("/ledger/key").await.text, stranger.admin.get("/ledger/key").await.text);
    for (checkpoint, key, cause) in [
        (&*theirs, &*our_key, "another register"),
        (&ours, &their_key, "another register"),
        (&theirs, &their_key, "another register"),
        (&ours.replace("\n3\n", "\n2\n"), &our_key, "signature is wrong"),
        (&ours, "nonsense", "not a verifier key"),
        ("nonsense", &our_key, "not a signed note"),
    ] {
        let checkpoint = app.database.file("checkpoint", checkpoint);
        assert_says(&app.database.fail(&["verify", "--checkpoint", &checkpoint, "--public-key", key]), cause);
    }
    let checkpoint = app.database.file("checkpoint", ours);
    let another_secret = ["verify", "--checkpoint", &checkpoint, "--secret", &SECRET.to_uppercase()];
    assert_says(&app.database.fail(&another_secret), "not signed by this key");
    stranger.finish().await;
}

async fn a_changed_proof_is_caught(app: &App) {
    history(app).await;
    let (mut proof, key) =
        (app.admin.get("/checks/chk_000000000006/proof").await.ok(), app.admin.get("/ledger/key").await.text);
    let file = app.database.file("proof.json", proof.to_string());
    assert_says(&app.database.run(&["verify", "--proof", &file, "--public-key", &key]), "seq 6 is a refused check");
    replace(&mut proof, "entry", "\"allowed\":false", "\"allowed\":true");
    app.database.file("proof.json", proof.to_string());
    assert_says(
        &app.database.fail(&["verify", "--proof", &file, "--public-key", &key]),
        "does not lead to the checkpoint's root",
    );
}

async fn a_changed_database_is_caught(app: &App) {
    history(app).await;
    for (table, tampering, cause) in [
        ("claims", "UPDATE claims SET doc = REPLACE(doc, '\"29\"', '\"19\"')", "`claims` table has `pro` otherwise"),
        ("claims", "UPDATE claims SET disputed = 1", "`claims` table"),
        ("claims_versions", "UPDATE claims_versions SET at = 0", "`claims_versions` table"),
        ("checks", "DELETE FROM checks WHERE seq = 6", "seq 6: the `checks` table"),
        ("checks", "UPDATE checks SET allowed = 1", "seq 6: the `checks` table"),
        ("terms", "DELETE FROM terms WHERE seq = 6", "`terms` table"),
        ("people", "UPDATE people SET doc = REPLACE(doc, 'owner', 'admin')", "`people` table"),
        ("outcomes", "INSERT INTO outcomes VALUES ('chk_000000000006', '{}', 6, 'not_sent', 0)", "`outcomes` table"),
        ("ledger", "UPDATE ledger SET personal = NULL WHERE seq = 6", "seq 6: its personal part is missing"),
        ("ledger", "DELETE FROM ledger WHERE seq = 7", "seq 7: the ledger has 6 entries"),
    ] {
        app.database.execute(&format!("CREATE TABLE kept AS SELECT * FROM {table}; {tampering}")).await;
        assert_says(&app.database.fail(&["verify"]), cause);
        app.database
            .execute(&format!("DELETE FROM {table}; INSERT INTO {table} SELECT * FROM kept; DROP TABLE kept"))
            .await;
    }
}

async fn a_checkpoint_is_sent_once_a_day(app: &App) {
    app.advance(DAY);
    let replica = app.replica(&[]).await;
    let (here, there) = tokio::join!(app.run_jobs(), replica.run_jobs());
    here.and(there).unwrap();
    app.pass(HOUR).await;
    let sent = app.events("ledger.checkpoint").await;
    assert_has(&sent, json!([{"size": 3}]));
    let checkpoint = app.database.file("checkpoint", text(&sent[0]["checkpoint"]));
    assert_says(&app.database.run(&["verify", "--checkpoint", &checkpoint]), "Anchored up to seq 3");
    replica.stop().await;
}

/// As if an earlier release had written them: with other spacing, and a null for what today's leaves out.
async fn records_are_compared_by_what_they_mean(app: &App) {
    history(app).await;
    for table in ["claims", "claims_versions"] {
        let respelled = r#"REPLACE(doc, '{"key":', '{ "subject": null, "key": ')"#;
        app.database.execute(&format!("UPDATE {table} SET doc = {respelled}")).await;
    }
    app.database.execute("UPDATE checks SET objections = REPLACE(objections, ',', ', ')").await;
    assert_says(&app.database.run(&["verify"]), "The tables that people query agree");
}

async fn a_record_is_not_held_to_todays_input_limits(app: &App) {
    let (mut lines, too_long) = (history(app).await, "n".repeat(201));
    app.admin.patch(&format!("/users/{DANA}"), json!({"name": too_long})).await.problem(422, "invalid_field");
    rewrite(&mut lines[2], "\"name\":null", &format!("\"name\":\"{too_long}\""));
    app.database.run(&["verify", "--file", &export(app, &lines)]);
}
