use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};

use crate::rig::*;

on_both_databases!(App:
    an_unknown_email_is_answered_like_a_wrong_password,
    guessing_is_limited,
    only_wrong_guesses_count_also_in_a_burst,
    a_token_expires_and_cannot_be_forged,
    a_revocation_reaches_every_replica,
    the_last_admin_stays,
    people_change_only_themselves,
    claims_can_be_handed_over,
    no_credential_is_stored_as_it_is,
);

async fn login(app: &App, email: &str, password: &str) -> Answer {
    app.nobody().post("/login", json!({"email": email, "password": password})).await
}

async fn an_unknown_email_is_answered_like_a_wrong_password(app: &App) {
    let wrong = login(app, DANA, "not the password").await.problem(401, "wrong_credentials");
    for email in ["stranger@example.com", "not an email"] {
        assert_eq!(login(app, email, PASSWORD).await.problem(401, "wrong_credentials"), wrong);
    }
    assert_eq!(login(app, " DANA@example.com", PASSWORD).await.ok()["expires_at"], "2026-03-02T22:00:00.000000Z");
}

async fn guessing_is_limited(app: &App) {
    for email in [DANA, "stranger@example.com"] {
        for _ in 0..10 {
            login(app, email, "a guess").await.expect(401);
        }
        let limited = login(app, email, PASSWORD).await;
        limited.problem(429, "rate_limited");
        assert_eq!(limited.header("retry-after"), "900");
    }
    app.advance(15 * MINUTE);
    login(app, DANA, PASSWORD).await.ok();
}

async fn only_wrong_guesses_count_also_in_a_burst(app: &App) {
    let burst = |password| futures_util::future::join_all((0..40).map(move |_| login(app, DANA, password)));
    burst(PASSWORD).await;
    let looked_at = burst("a guess").await.iter().filter(|answer| answer.status == 401).count();
    assert_eq!(looked_at, 10);
}

async fn a_token_expires_and_cannot_be_forged(app: &App) {
    let [header, claims, signature] = app.dana.token.split('.').collect::<Vec<_>>()[..] else { panic!("not a JWT") };
    let unsigned = BASE64_URL_SAFE_NO_PAD.encode(r#"{"typ":"JWT","alg":"none"}"#);
    let decoded = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap()).unwrap();
    let prolonged = BASE64_URL_SAFE_NO_PAD.encode(decoded.replace("\"exp\":", "\"exp\":9"));
    for forged in [format!("{unsigned}.{claims}."), format!("{header}.{prolonged}.{signature}")] {
        app.dana.with_token(&forged).get("/claims").await.problem(401, "unauthenticated");
    }
    app.dana.get("/claims").await.ok();
    app.advance(12 * HOUR);
    app.dana.get("/claims").await.problem(401, "unauthenticated");
}

async fn a_revocation_reaches_every_replica(app: &App) {
    let replica = app.replica(&[]).await;
    let (agent, dana) = (app.agent.at(replica.url()), app.dana.at(replica.url()));
    agent.get("/claims").await.ok();
    dana.get("/claims").await.ok();
    app.admin.delete("/keys/sales").await.expect(204);
    app.admin.delete(&format!("/users/{DANA}")).await.expect(204);
    agent.post("/check_action", json!({"action": "a", "claims": []})).await.problem(401, "unauthenticated");
    tokio::time::sleep(Duration::from_secs(2)).await;
    for revoked in [agent, dana] {
        revoked.get("/claims").await.problem(401, "unauthenticated");
    }
    login(app, DANA, PASSWORD).await.expect(401);
    replica.stop().await;
}

async fn the_last_admin_stays(app: &App) {
    app.admin.delete("/keys/root").await.problem(409, "last_admin");
    app.person("boss@example.com", "admin").await;
    app.admin.delete("/users/boss@example.com").await.problem(409, "last_admin");
    app.admin.patch("/users/boss@example.com", json!({"role": "owner"})).await.problem(409, "last_admin");
    app.admin.patch(&format!("/users/{DANA}"), json!({"role": "admin"})).await.ok();
    app.admin.delete("/users/boss@example.com").await.expect(204);
}

async fn people_change_only_themselves(app: &App) {
    app.person("sam@example.com", "owner").await;
    let me = format!("/users/{DANA}");
    assert_eq!(app.dana.patch(&me, json!({"name": "Dana"})).await.ok()["name"], "Dana");
    app.dana.patch(&me, json!({"role": "admin"})).await.problem(403, "forbidden");
    app.dana.patch(&me, json!({"delegate": "stranger@example.com"})).await.problem(422, "invalid_field");
    app.dana.patch("/users/sam@example.com", json!({"delegate": DANA})).await.problem(403, "forbidden");
}

async fn claims_can_be_handed_over(app: &App) {
    app.price("pro", "29").await;
    let leave = format!("/users/{DANA}?hand_over_to=sam@example.com");
    app.admin.delete(&leave).await.problem(422, "invalid_field");
    assert_eq!(app.look_at("pro").await["state"], "usable");
    app.person("sam@example.com", "owner").await;
    app.admin.delete(&leave).await.expect(204);
    assert_has(&app.look_at("pro").await, json!({"owner": "sam@example.com", "state": "overdue"}));
}

async fn no_credential_is_stored_as_it_is(app: &App) {
    let invited = app.admin.post("/users", json!({"email": "sam@example.com", "role": "owner"})).await.expect(201);
    let link = text(&invited["invitation_url"]).rsplit('/').next().unwrap();
    let (ledger, keys) = (app.ledger().await, app.admin.get("/keys").await.text);
    assert!(!ledger.contains("argon2"));
    let stored = format!("{ledger}{keys}{}", String::from_utf8_lossy(&app.database.bytes()));
    for credential in [PASSWORD, SECRET, &app.agent.token, &app.dana.token, link] {
        assert!(!stored.contains(credential));
    }
}
