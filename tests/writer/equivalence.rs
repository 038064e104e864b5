//! Holds the fast writer to the plain one, over seeded random work.
//!
//! The fast one is sent bursts of requests at once. The plain one is then sent the same, one by one, in the order that
//! the first one's ledger gave them. Answers and entries must be the same.

use futures_util::future::join_all;

use super::pipeline::batches;
use crate::rig::*;

on_both_databases!(Database: the_pipelined_writer_does_what_the_plain_one_does);

const KEYS: [&str; 4] = ["a", "b", "c", "unknown"];

enum Request {
    Check(Value),
    Outcome(Value, &'static str),
    /// Made on another replica, so that the writer cannot know of it.
    Change(&'static str, Value),
}

impl Request {
    fn check(random: &mut fastrand::Rng) -> Self {
        let claims: Vec<&str> = KEYS.into_iter().filter(|_| random.u8(..3) == 0).collect();
        let message = format!("It is £{}.", random.u8(1..3));
        let action = json!({"id": random.u8(..9).to_string(), "description": "Quote", "message": message});
        Self::Check(json!({"action": action, "claims": claims}))
    }

    fn change(random: &mut fastrand::Rng, round: u32, now: &str) -> Self {
        let checked = random.bool().then_some(now);
        let value = pounds(&random.u8(1..3).to_string());
        Self::Change(
            KEYS[random.usize(..3)],
            json!({"value": value, "last_checked_at": checked, "subject": round.to_string()}),
        )
    }

    async fn send(&self, app: &App, replica: &str) -> Value {
        let mut answer = match self {
            Self::Check(request) => app.agent.check(request.clone()).await,
            Self::Outcome(check, outcome) => app.agent.report(check, json!({"outcome": outcome})).await.ok(),
            Self::Change(key, patch) => {
                app.admin.at(replica).patch(&format!("/claims/{key}"), patch.clone()).await.ok()
            }
        };
        // Each entry has a random salt.
        answer.pointer_mut("/ledger/hash").map(Value::take);
        answer
    }

    fn made(&self, answer: &Value, entry: &Value) -> bool {
        match self {
            Self::Check(_) => entry["seq"] == answer["ledger"]["seq"],
            Self::Outcome(check, _) => entry["change"]["outcome"]["check_id"] == check["check_id"],
            Self::Change(..) => entry["type"] == "claim.changed",
        }
    }
}

async fn entries_after(app: &App, seq: usize) -> Vec<Value> {
    let entry = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        merged(serde_json::from_str(text(&line["entry"])).unwrap(), json!({"personal_sha256": null}))
    };
    app.admin.get(&format!("/ledger?after={seq}")).await.text.lines().map(entry).collect()
}

async fn the_pipelined_writer_does_what_the_plain_one_does(database: &Database) {
    let fast = App::new(database.engine).await;
    let plain = App::with_flags(database.engine, &["--no-pipeline"]).await;
    for key in &KEYS[..3] {
        tokio::join!(fast.price(key, "1"), plain.price(key, "1"));
    }
    let (mut random, replica) = (fastrand::Rng::with_seed(13), fast.replica(&[]).await);
    let (mut seq, mut unreported) = (entries_after(&fast, 0).await.len(), Vec::new());
    for round in 0..90 {
        let mut requests: Vec<Request> = (0..random.u8(1..14)).map(|_| Request::check(&mut random)).collect();
        let reported = unreported.drain(..).take(3);
        requests.extend(reported.map(|check| Request::Outcome(check, ["sent", "not_sent"][random.usize(..2)])));
        if round % 10 == 9 {
            requests.push(Request::change(&mut random, round, &fast.now()));
        }
        random.shuffle(&mut requests);

        let answers = join_all(requests.iter().map(|request| request.send(&fast, replica.url()))).await;
        let entries = entries_after(&fast, seq).await;
        let mut in_order: Vec<_> = requests.iter().zip(&answers).collect();
        in_order.sort_by_key(|(request, answer)| entries.iter().position(|entry| request.made(answer, entry)).unwrap());
        for (request, answer) in in_order {
            assert_eq!(&request.send(&plain, plain.url()).await, answer, "round {round}");
        }
        assert_eq!(entries_after(&plain, seq).await, entries, "round {round}");

        seq += entries.len();
        unreported.extend(answers.into_iter().filter(|answer| answer["allowed"].is_boolean()));
        let pause = Duration::from_millis(random.u64(..300));
        [&*fast, &*plain, &replica].iter().for_each(|server| server.advance(pause));
    }
    assert_eq!(fast.admin.get("/events?limit=1000").await.ok(), plain.admin.get("/events?limit=1000").await.ok());
    assert!(batches(&fast, "stored").await > 0 && batches(&fast, "undone").await > 0);
    assert_eq!(batches(&plain, "stored").await, 0);
    replica.stop().await;
    tokio::join!(fast.finish(), plain.finish());
}
