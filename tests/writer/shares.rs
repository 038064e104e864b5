//! One key's heavy checks wait for each other, and not in front of another key's.

use futures_util::future::join_all;
use sqlx::Connection;

use crate::api::{litellm, mcp};
use crate::rig::*;

async fn queued(app: &App) -> usize {
    between(&app.admin.get("/metrics").await.text, "\nclaims_register_writer_queue ", "\n").parse().unwrap()
}

async fn until_queued(app: &App, jobs: usize) {
    eventually("the checks have reached the writer", async || queued(app).await >= jobs).await;
}

#[actix_web::test]
async fn another_keys_check_goes_ahead_of_heavy_ones_from_every_door() {
    let app = App::new(Engine::Sqlite).await;
    app.claim("pro.price", pounds("29"), json!({"statement": "Pro plan"})).await;
    let (other, heavy) = (app.key("agent").await, "Pro is £29. ".repeat(400));
    let (heavy_check, light_check) = (json!({"action": {"message": heavy}}), json!({"action": "Greet"}));
    let last_seq = app.agent.check(light_check.clone()).await["ledger"]["seq"].as_u64().unwrap();
    let mut hog = sqlx::SqliteConnection::connect(&app.database.url).await.unwrap();
    sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut hog).await.unwrap();

    let by_every_door = async |call| {
        let (checked, called, replied) = tokio::join!(
            app.agent.check(heavy_check.clone()),
            mcp::call(&app.agent, "check_action", heavy_check.clone()),
            async { litellm::reply(&app.agent, call, &[&heavy], Value::Null).await },
        );
        assert_eq!(checked["allowed"], true);
        assert_eq!(called.ok()["result"]["structuredContent"]["allowed"], true);
        assert_eq!(replied["action"], "NONE");
    };
    let flood_and_another = async {
        // The writer takes the first check by itself, and the others then stay in its queue.
        queued(&app).await;
        let behind_the_flood = async {
            // A key's texts are read in order, so its light check reaches the writer after its heavy ones could have.
            queued(&app).await;
            tokio::join!(app.agent.check(light_check.clone()), async {
                until_queued(&app, 2).await;
                let release = async {
                    until_queued(&app, 3).await;
                    hog.close().await.unwrap();
                };
                tokio::join!(other.check(light_check.clone()), release).0
            })
        };
        let (_, (_, answer)) = tokio::join!(join_all(["1", "2", "3", "4"].map(by_every_door)), behind_the_flood);
        answer
    };
    let (_, answer) = tokio::join!(app.agent.check(light_check.clone()), flood_and_another);
    let ahead = answer["ledger"]["seq"].as_u64().unwrap() - last_seq - 1;
    assert_eq!(ahead, 3, "only one heavy check and the two light ones may come first");
    app.finish().await;
}
