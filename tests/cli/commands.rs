use std::io::Write;
use std::process::Stdio;

use crate::rig::*;

on_both_databases!(App: a_running_server_sees_what_commands_do, the_first_admin_is_made_by_a_link_that_works_once);
on_both_databases!(Database: commands_that_start_together_migrate_once, a_newer_versions_database_is_refused_untouched);

async fn a_running_server_sees_what_commands_do(app: &App) {
    app.let_time_run();
    let database = &app.database;
    assert_eq!(refusals(&app.agent.cite("pro").await), ["unknown_claim"]);
    let mut adding = database.command(&["user", "add", "sam@example.com", "--role", "owner", "--password-stdin"]);
    let mut adding = adding.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    writeln!(adding.stdin.take().unwrap(), "{PASSWORD}").unwrap();
    assert!(adding.wait().unwrap().success());

    let file = database.file("prices.csv", "key,statement,value\npro,Pro plan,29\n");
    assert_says(&database.fail(&["import", &file]), "row 2, value: `29`: it has no currency");
    let options = [
        "--owner",
        "sam@example.com",
        "--currency",
        "GBP",
        "--review-interval",
        "99 years",
        "--last-checked",
        "2026-03-01",
    ];
    assert_eq!(database.run(&[&["import", &file][..], &options].concat()), "1 created, 0 updated, 0 unchanged");
    let agent = app.agent.with_token(&database.run(&["key", "add", "second", "--role", "agent"]));
    assert_eq!(agent.check_message("It is £29.", json!(["pro"])).await["allowed"], true);

    let replaced = app.agent.with_token(&database.run(&["key", "replace", "second"]));
    assert_eq!(database.run(&["key", "revoke", "second"]), "Revoked second.");
    replaced.get("/claims").await.expect(401);

    app.sign_in("sam@example.com").await;
    let link = database.run(&["user", "reset", "sam@example.com", "--public-url", app.url()]);
    assert_says(&Browser::new(&link).page("").await, "sam@example.com");
}

async fn the_first_admin_is_made_by_a_link_that_works_once(app: &App) {
    let link = format!("/ui/setup/{}", between(app.greeting(), "/ui/setup/", "\n"));
    let mut browser = Browser::new(app.url());
    browser.get("/ui/setup/a-guess").await.expect(404);
    browser.page(&link).await;
    browser.submit(&link, &[("email", "boss@example.com"), ("password", "short")]).await.expect(422);
    browser.submit(&link, &[("email", "boss@example.com"), ("password", PASSWORD)]).await.expect(303);
    browser.page("/ui/admin/people").await;
    browser.submit(&link, &[("email", "thief@example.com"), ("password", PASSWORD)]).await.expect(403);
    browser.get(&link).await.expect(404);
}

async fn commands_that_start_together_migrate_once(database: &Database) {
    let start =
        |name| database.command(&["key", "add", name, "--role", "agent"]).stdout(Stdio::null()).spawn().unwrap();
    for mut command in ["a", "b", "c", "d"].map(start) {
        assert!(command.wait().unwrap().success());
    }
    assert_says(&database.run(&["verify"]), "4 lines");
}

async fn a_newer_versions_database_is_refused_untouched(database: &Database) {
    assert_says(&database.fail(&["verify"]), "there is no register");
    database.run(&["key", "add", "a", "--role", "agent"]);
    database.execute("INSERT INTO schema_versions VALUES (9999)").await;
    let before = database.bytes();
    for command in [&["serve", "--listen", "127.0.0.1:0"][..], &["key", "add", "b", "--role", "agent"], &["verify"]] {
        assert_says(&database.fail(command), "written by a newer version");
    }
    assert!(database.bytes() == before);
    database.execute("DELETE FROM schema_versions WHERE version = 9999").await;
    assert_says(&database.run(&["verify"]), "1 line");
}

#[test]
fn sqlite_gets_a_secret_file_that_only_its_owner_can_read() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        program().args(["key", "add", "a", "--role", "agent"]).current_dir(&folder).output().unwrap().status.success()
    );
    let file = folder.path().join("claims.db.secret");
    assert_eq!(std::fs::read_to_string(&file).unwrap().trim().len(), 64);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
}

#[actix_web::test]
async fn wrong_settings_are_named() {
    let database = Database::new(Engine::Sqlite).await;
    for (flags, cause) in [
        (["--secret", "short"], "32 characters"),
        (["--database", "mysql://localhost/claims"], "write sqlite://FILE or postgres://"),
        (["--mail-from", "register@example.com"], "both `--smtp-url` and `--mail-from`"),
        (["--pricing-file", "missing.md"], "missing.md cannot be read"),
    ] {
        assert_says(&database.fail(&[&["serve", "--listen", "127.0.0.1:0"][..], &flags].concat()), cause);
    }
}

#[actix_web::test]
async fn a_command_that_needs_a_register_makes_none() {
    let database = Database::new(Engine::Sqlite).await;
    let commands: [&[&str]; 4] =
        [&["key", "revoke", "a"], &["key", "replace", "a"], &["user", "reset", DANA], &["reset-clock"]];
    for command in commands {
        assert_says(&database.fail(command), "no register at this `--database`");
        assert!(!database.path("claims.db").exists());
    }
}
