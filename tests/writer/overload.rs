//! More than the server can take, and clients that take too long.

use futures_util::{StreamExt, stream::FuturesUnordered};
use sqlx::Connection;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::rig::*;

async fn send(server: &Process, bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    stream.write_all(bytes.as_bytes()).await.unwrap();
    stream
}

/// All that the server says until it hangs up.
async fn last_words(mut stream: TcpStream) -> String {
    let mut said = String::new();
    tokio::time::timeout(MINUTE, stream.read_to_string(&mut said))
        .await
        .expect("the server kept the connection")
        .unwrap();
    said
}

fn check_request(key: &str) -> String {
    let body = r#"{"action": "Greet", "claims": []}"#;
    format!(
        "POST /check_action HTTP/1.1\r\nHost: a\r\nConnection: close\r\nAuthorization: Bearer {key}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

#[actix_web::test]
async fn one_keys_flood_is_shed_and_starves_no_other() {
    const FLOOD: usize = 600;
    const ONE_CALLERS_SHARE: usize = 512;
    let database = Database::new(Engine::Sqlite).await;
    let [flooder, other] = ["flooder", "other"].map(|name| database.run(&["key", "add", name, "--role", "agent"]));
    let server = Process::start(&database, &[]);
    let mut hog = sqlx::SqliteConnection::connect(&database.url).await.unwrap();
    sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut hog).await.unwrap();

    let mut flood = FuturesUnordered::new();
    for _ in 0..FLOOD {
        flood.push(last_words(send(&server, &check_request(&flooder)).await));
    }
    // These come while the writer can still do nothing at all.
    for _ in ONE_CALLERS_SHARE..FLOOD {
        let shed = flood.next().await.unwrap();
        ["503 Service Unavailable", "retry-after: 1", "\"overloaded\""]
            .iter()
            .for_each(|part| assert_says(&shed, part));
    }
    let others = send(&server, &check_request(&other)).await;
    hog.close().await.unwrap();
    assert_says(&last_words(others).await, "200 OK");
    assert!(flood.all(async |answer| answer.contains("200 OK")).await);
    assert_says(&database.run(&["verify"]), &format!("{} checks", ONE_CALLERS_SHARE + 1));
}

#[actix_web::test]
async fn stalled_uploads_take_no_room_from_another_key() {
    let database = Database::new(Engine::Sqlite).await;
    let [first, second, other] = ["a", "b", "c"].map(|name| database.run(&["key", "add", name, "--role", "agent"]));
    let (server, mut stalled) = (Process::start(&database, &[]), Vec::new());
    // Between them they use up the common budget.
    for key in [&first, &second] {
        let never_finished = format!(
            "POST /check_action HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {key}\r\nContent-Length: 1000001\r\n\r\n{}",
            " ".repeat(1_000_000)
        );
        let mut waiting = FuturesUnordered::new();
        for _ in 0..20 {
            waiting.push(last_words(send(&server, &never_finished).await));
        }
        assert_says(&waiting.next().await.unwrap(), "\"overloaded\"");
        stalled.push(waiting);
    }
    server.client(&first).cite("a").await;
    server.client(&other).check_message(&"😀".repeat(100_000), json!([])).await;
    assert_says(&database.run(&["verify"]), "2 checks");
}

#[actix_web::test]
async fn each_key_has_its_own_rate_limit() {
    let app = App::new(Engine::Sqlite).await;
    let limited = app.replica(&["--rate-limit", "5"]).await;
    let agent = app.agent.at(limited.url());
    for _ in 0..5 {
        agent.cite("a").await;
    }
    let refused = agent.post("/check_action", json!({"action": "Quote", "claims": []})).await;
    refused.problem(429, "rate_limited");
    assert_eq!(refused.header("retry-after"), "1");
    app.admin.at(limited.url()).cite("a").await;
    limited.advance(Duration::from_millis(200));
    agent.cite("a").await;
    limited.stop().await;
    app.finish().await;
}

#[actix_web::test]
async fn stalled_clients_are_dropped() {
    let database = Database::new(Engine::Sqlite).await;
    let (key, server) = (database.run(&["key", "add", "a", "--role", "agent"]), Process::start(&database, &[]));
    let (health, check) =
        ("GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n", check_request(&key).replace("Connection: close\r\n", ""));
    let stall = async |sent: &str| last_words(send(&server, sent).await).await;
    let stall_later = async {
        let mut stream = send(&server, health).await;
        stream.read_exact(&mut [0; 1]).await.unwrap();
        stream.write_all(&health.as_bytes()[..20]).await.unwrap();
        last_words(stream).await
    };
    let (_, in_header, in_body, _) =
        tokio::join!(stall(""), stall(&health[..20]), stall(&check[..check.len() - 5]), stall_later);
    assert_says(&in_header, "408");
    assert_says(&in_body, "408");
    assert_says(&database.run(&["verify"]), "0 checks");
}
