//! What the tests stand on.

mod app;
mod browser;
mod client;
mod database;
mod mailbox;
#[cfg(target_os = "linux")]
mod process;

pub use std::time::Duration;

pub use serde_json::{Value, json};

pub use app::{App, DANA, NOW, PASSWORD};
pub use browser::Browser;
pub use client::{Answer, Client};
pub use database::{Database, Engine, SECRET, program};
pub use mailbox::Mailbox;
#[cfg(target_os = "linux")]
pub use process::Process;

pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = Duration::from_secs(24 * 3600);

/// Makes two tests of each function, which takes a fresh `&App` or `&Database`.
macro_rules! on_both_databases {
    ($fixture:ident: $($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::rig::{$fixture, Engine};

            async fn on(engine: Engine) {
                let fixture = $fixture::new(engine).await;
                Box::pin(super::$test(&fixture)).await;
                fixture.finish().await;
            }

            #[actix_web::test]
            async fn sqlite() {
                on(Engine::Sqlite).await;
            }

            #[actix_web::test]
            #[ignore = "needs PostgreSQL: scripts/postgres run cargo test -- --ignored"]
            async fn postgres() {
                on(Engine::Postgres).await;
            }
        }
    )+};
}

/// Objects may have more fields than are expected. Lists must have the same length.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    fn has(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Object(all), Value::Object(some)) => {
                some.iter().all(|(name, field)| all.get(name).is_some_and(|actual| has(actual, field)))
            }
            (Value::Array(ours), Value::Array(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(actual, expected)| has(actual, expected))
            }
            _ => actual == expected,
        }
    }
    assert!(has(actual, &expected), "expected {expected}\nin {actual}");
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// One field of each item.
#[track_caller]
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap_or_else(|| panic!("{list} is not a list")).iter().map(|item| text(&item[field])).collect()
}

#[track_caller]
pub fn refusals(answer: &Value) -> Vec<&str> {
    let codes = each(&answer["refusals"], "code");
    assert_eq!(answer["allowed"], codes.is_empty(), "{answer}");
    codes
}

#[track_caller]
pub fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let rest = text.split_once(before).unwrap_or_else(|| panic!("no {before:?} in:\n{text}")).1;
    rest.split(after).next().unwrap()
}

pub fn pounds(amount: &str) -> Value {
    json!({"type": "money", "amount": amount, "currency": "GBP"})
}

pub fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// Waits for something that another process or task brings about. The limit only keeps a failure from hanging.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    for _ in 0..3000 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("gave up waiting until {what}");
}
