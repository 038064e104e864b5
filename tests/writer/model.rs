//! Random imports, pushes, edits and schedules on two replicas, held to a model that does them one after another.
//!
//! A replica is killed by making the database refuse one of the next entries, which a seed can repeat, and then replaced.

use claims_register::harness::InProcess;
use fastrand::Rng;

use super::slices::OPTIONS;
use crate::rig::*;

on_both_databases!(App: the_register_is_what_doing_it_in_order_gives);

/// Just over one slice.
const CLAIMS: usize = 540;
/// One passes each minute. A value is scheduled for the middle of a round.
const ROUNDS: u32 = 36;

/// The round before whose end it takes effect, and the amount.
type Next = (u32, u32);

#[derive(Clone, Debug, PartialEq)]
struct Claim {
    amount: u32,
    next: Option<Next>,
    tags: Vec<String>,
    days: u32,
}

#[derive(Clone, Debug, PartialEq)]
struct Model {
    claims: Vec<Claim>,
    source_days: u32,
}

/// The even and the odd claims of a list have an amount each. There are few amounts, so many rows change nothing.
#[derive(Clone, Debug)]
enum Change {
    Import { rows: std::ops::Range<usize>, amounts: [u32; 2], next: Option<Next> },
    Push { rows: std::ops::Range<usize>, amounts: [u32; 2] },
    Price(usize, u32),
    Tag(usize, String),
    Schedule(usize, Next),
    SourceDays(u32),
}

fn key(number: usize) -> String {
    format!("p{number:04}")
}

fn middle_of(round: u32) -> String {
    format!("2026-03-02T10:{round:02}:30.000000Z")
}

impl Change {
    fn random(random: &mut Rng, round: u32) -> Self {
        let rows = [0..CLAIMS, 0..CLAIMS, 20..CLAIMS, CLAIMS - 30..CLAIMS][random.usize(..4)].clone();
        let (claim, amounts) = (random.usize(CLAIMS - 60..CLAIMS), [random.u32(5..8), random.u32(5..8)]);
        let next = (round + random.u32(..2), random.u32(10..20));
        match random.u32(..10) {
            0..=2 => Self::Import { rows, amounts, next: Some(next).filter(|_| random.u32(..3) == 0) },
            3..=5 => Self::Push { rows, amounts },
            6 => Self::Price(claim, random.u32(20..30)),
            7 => Self::Tag(claim, format!("tag{round}")),
            8 => Self::Schedule(claim, next),
            _ => Self::SourceDays(random.u32(30..33)),
        }
    }

    async fn send(&self, app: &App, replica: &InProcess) -> Answer {
        let (admin, dana) = (app.admin.at(replica.url()), app.dana.at(replica.url()));
        let value = |amount: u32| pounds(&amount.to_string());
        let edit = async |claim: &usize, patch| dana.patch(&format!("/claims/{}", key(*claim)), patch).await;
        match self {
            Self::Import { rows, amounts, next } => {
                let header = if next.is_some() { "key,value,next_value,next_from\n" } else { "key,value\n" };
                let next = next.map_or(String::new(), |(round, amount)| format!(",£{amount},{}", middle_of(round)));
                let rows = rows.clone().map(|row| format!("{},£{}{next}\n", key(row), amounts[row % 2]));
                admin
                    .import(&OPTIONS.replace("&review_interval=90d", ""), header.to_owned() + &String::from_iter(rows))
                    .await
            }
            Self::Push { rows, amounts } => {
                let reading = |row| json!({"key": key(row), "outcome": "result", "value": value(amounts[row % 2])});
                admin
                    .post("/sources/feed/readings", json!({"readings": Vec::from_iter(rows.clone().map(reading))}))
                    .await
            }
            Self::Price(claim, amount) => edit(claim, json!({"value": value(*amount)})).await,
            Self::Tag(claim, tag) => edit(claim, json!({"tags": [tag]})).await,
            Self::Schedule(claim, (round, amount)) => {
                edit(claim, json!({"next": {"from": middle_of(*round), "value": value(*amount)}})).await
            }
            Self::SourceDays(days) => {
                admin.patch("/sources/feed", json!({"review_interval": format!("{days}d")})).await
            }
        }
    }
}

impl Model {
    fn after(&self, change: &Change) -> Self {
        let Self { mut claims, mut source_days } = self.clone();
        match change.clone() {
            Change::Import { rows, amounts, next } => rows
                .for_each(|row| (claims[row].amount, claims[row].next) = (amounts[row % 2], next.or(claims[row].next))),
            Change::Push { rows, amounts } => rows.for_each(|row| claims[row].amount = amounts[row % 2]),
            Change::Price(claim, amount) => claims[claim].amount = amount,
            Change::Tag(claim, tag) => claims[claim].tags = vec![tag],
            Change::Schedule(claim, next) => claims[claim].next = Some(next),
            Change::SourceDays(days) => source_days = days,
        }
        claims.iter_mut().for_each(|claim| claim.days = source_days);
        Self { claims, source_days }
    }

    fn end(&mut self, round: u32) {
        for claim in &mut self.claims {
            claim.amount = claim.next.take_if(|next| next.0 == round).map_or(claim.amount, |next| next.1);
        }
    }

    /// Every claim must be usable, since each change was confirmed.
    async fn of(admin: &Client) -> Self {
        let amount = |value: &Value| text(&value["amount"]).split('.').next().unwrap().parse().unwrap();
        let days = |of: &Value| between(text(&of["review_interval"]), "P", "D").parse().unwrap();
        let claim = |claim: &Value| Claim {
            amount: amount(&claim["value"]),
            next: claim["next"]["from"]
                .as_str()
                .map(|from| (between(from, "T10:", ":").parse().unwrap(), amount(&claim["next"]["value"]))),
            tags: serde_json::from_value(claim["tags"].clone()).unwrap(),
            days: days(claim),
        };
        let claims =
            admin.list("/claims?state=usable&limit=1000").await.as_array().unwrap().iter().map(claim).collect();
        Self { claims, source_days: days(&admin.get("/sources/feed").await.ok()) }
    }

    #[track_caller]
    fn assert_is_one_of(&self, possible: &[Self], story: &[String]) {
        let differs = self.claims.iter().zip(&possible[0].claims).enumerate().find(|(_, (is, ought))| is != ought);
        assert!(possible.contains(self), "{} usable, first {differs:?} after\n{}", self.claims.len(), story.join("\n"));
    }
}

/// Returns whether the change was accepted before the kill.
async fn send_and_kill(app: &App, replica: &InProcess, change: &Change, entries_later: i64) -> bool {
    let (database, accepted) = (&app.database, "SELECT COUNT(*) FROM work WHERE lane = 'claims'");
    let (seq, before) = (database.number("SELECT seq FROM head").await, database.number(accepted).await);
    database.refuse_rows("ledger", "seq", &(seq + entries_later).to_string()).await;
    let answer = change.send(app, replica).await;
    database.take_rows_again("ledger").await;
    assert!([200, 503].contains(&answer.status), "{}", answer.text);
    answer.status == 200 || database.number(accepted).await > before
}

async fn the_register_is_what_doing_it_in_order_gives(app: &App) {
    let seed = std::env::var("MODEL_SEED").map_or(app.database.engine as u64, |seed| seed.parse().unwrap());
    let (mut random, mut story) = (Rng::with_seed(seed), vec![format!("seed {seed}")]);
    let source = json!({"name": "feed", "kind": "push", "trust": "authority", "owner": DANA, "review_interval": "30d"});
    app.admin.post("/sources", source).await.expect(201);
    Change::Push { rows: 0..CLAIMS, amounts: [5, 5] }.send(app, app).await.ok();
    let mut model = Model::of(&app.admin).await;
    let mut replicas = vec![app.replica(&[]).await, app.replica(&[]).await];
    for round in 0..ROUNDS {
        random.shuffle(&mut replicas);
        let (change, other) = (Change::random(&mut random, round), Change::random(&mut random, round));
        let possible = match random.u32(..5) {
            0 => {
                story.push(format!("{round}: {change:?}, while the other replica runs its jobs"));
                let (answer, jobs) = tokio::join!(change.send(app, &replicas[0]), replicas[1].run_jobs());
                answer.ok();
                jobs.unwrap();
                vec![model.after(&change)]
            }
            1 | 2 => {
                story.push(format!("{round}: at once, {change:?} and {other:?}"));
                let answers = tokio::join!(change.send(app, &replicas[0]), other.send(app, &replicas[1]));
                answers.0.ok();
                answers.1.ok();
                vec![model.after(&change).after(&other), model.after(&other).after(&change)]
            }
            _ => {
                let is_accepted = send_and_kill(app, &replicas[1], &change, random.i64(1..5)).await;
                story.push(format!("{round}: {change:?} with a kill; accepted: {is_accepted}"));
                std::mem::replace(&mut replicas[1], app.replica(&[]).await).stop().await;
                model = if is_accepted { model.after(&change) } else { model };
                Vec::new()
            }
        };
        if !possible.is_empty() {
            model = Model::of(&app.admin).await;
            model.assert_is_one_of(&possible, &story);
        }
        replicas.iter().chain([&**app]).for_each(|replica| replica.advance(MINUTE));
        model.end(round);
    }
    app.run_jobs().await.unwrap();
    Model::of(&app.admin).await.assert_is_one_of(&[model], &story);
    for replica in replicas {
        replica.stop().await;
    }
}
