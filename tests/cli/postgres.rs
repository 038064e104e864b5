//! PostgreSQL databases that are set up in other ways than ours.

use crate::rig::*;

#[actix_web::test]
#[ignore = "needs PostgreSQL: scripts/postgres run cargo test -- --ignored"]
async fn a_changed_search_path_starts_no_second_register() {
    let database = Database::new(Engine::Postgres).await;
    let name = database.url.rsplit_once('/').unwrap().1;
    let add_key = ["key", "add", "sales", "--role", "agent"];
    database.run(&add_key);
    database.execute(&format!("CREATE SCHEMA other; ALTER DATABASE {name} SET search_path = other, public")).await;
    assert_says(&database.fail(&add_key), "A key named `sales` exists");
    database.execute(&format!("ALTER DATABASE {name} SET search_path = other")).await;
    assert_says(&database.fail(&add_key), "in the schema `public`");
    database.run(&[&add_key[..], &["--second-register"]].concat());
    database.finish().await;
}

#[actix_web::test]
#[ignore = "needs PostgreSQL: scripts/postgres run cargo test -- --ignored"]
async fn commits_are_made_durable_and_never_less_so() {
    let database = Database::new(Engine::Postgres).await;
    let name = database.url.rsplit_once('/').unwrap().1;
    database.run(&["key", "add", "first", "--role", "agent"]);
    for (set, used) in [("off", "on"), ("remote_apply", "remote_apply")] {
        let only_then = format!("CHECK (current_setting('synchronous_commit') = '{used}') NOT VALID");
        let script = format!(
            "ALTER DATABASE {name} SET synchronous_commit = {set}; ALTER TABLE ledger ADD CONSTRAINT used {only_then}"
        );
        database.execute(&script).await;
        database.run(&["key", "add", set, "--role", "agent"]);
        database.execute("ALTER TABLE ledger DROP CONSTRAINT used").await;
    }
    database.finish().await;
}

#[actix_web::test]
#[ignore = "needs PostgreSQL: scripts/postgres run cargo test -- --ignored"]
async fn a_database_that_is_not_utf_8_is_refused() {
    let database = Database::new(Engine::Postgres).await;
    let name = database.url.rsplit_once('/').unwrap().1;
    database.execute(&format!("CREATE DATABASE {name}_latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")).await;
    let latin = Database::at(&format!("{}_latin", database.url));
    assert_says(&latin.fail(&["serve", "--listen", "127.0.0.1:0"]), "encoding is LATIN1");
    latin.finish().await;
    database.finish().await;
}

#[actix_web::test]
#[ignore = "needs PostgreSQL: scripts/postgres run cargo test -- --ignored"]
async fn a_server_with_no_tls_is_explained() {
    let database = Database::new(Engine::Postgres).await;
    let demanding = Database::at(&format!("{}?sslmode=verify-full", database.url));
    assert_says(
        &demanding.fail(&["key", "add", "a", "--role", "agent"]),
        "`sslmode=disable` on a network that you trust",
    );
    database.finish().await;
}
