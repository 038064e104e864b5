//! A reply that an agent gives up on reaches a person.

use super::mail::mail_after;
use crate::rig::*;

on_both_databases!(App: the_owner_and_the_admins_hear_once, an_escalation_is_not_told_twice);

async fn give_up(app: &App, message: &str) -> Value {
    let check = app.agent.check(json!({"action": {"message": message, "recipient": "ann"}})).await;
    app.agent.report(&check, json!({"outcome": "not_sent"})).await.ok();
    for _ in 0..2 {
        assert_eq!(app.agent.report(&check, json!({"outcome": "not_sent", "held": true})).await.ok()["held"], true);
    }
    check
}

async fn the_owner_and_the_admins_hear_once(app: &App) {
    let mailbox = Mailbox::start();
    app.person("boss@example.com", "admin").await;
    app.person("sam@example.com", "owner").await;
    app.claim("pro.price", pounds("29"), json!({"statement": "Pro plan"})).await;
    let check = give_up(app, "Pro is £25.").await;
    let news = json!({"check_id": check["check_id"], "keys": ["pro.price"], "reasons": ["unbacked_figure"]});
    assert_has(&app.events("check.held").await, json!([news]));
    give_up(app, "Pro is £24.").await;
    let told = ["boss@example.com: A buyer got no answer", "dana@example.com: A buyer got no answer"];
    assert_eq!(mail_after(app, Duration::ZERO, &mailbox).await, told);
    app.advance(16 * MINUTE);
    give_up(app, "Gift wrap is £3.").await;
    assert_eq!(mail_after(app, Duration::ZERO, &mailbox).await, told[..1]);

    let listed = async |email| Browser::signed_in(app.url(), email).await.page("/ui").await.matches("gave up").count();
    assert_eq!([listed("boss@example.com").await, listed(DANA).await, listed("sam@example.com").await], [3, 2, 0]);
    app.agent.report(&check, json!({"outcome": "sent", "held": true})).await.problem(422, "invalid_field");
    assert_eq!(app.agent.report(&check, json!({"outcome": "sent"})).await.ok()["held"], false);
    assert_eq!(listed(DANA).await, 1);
    app.advance(3 * DAY);
    assert_eq!(listed(DANA).await, 0);
}

async fn an_escalation_is_not_told_twice(app: &App) {
    let mailbox = Mailbox::start();
    app.claim("pro.price", pounds("29"), json!({"statement": "Pro plan"})).await;
    app.dispute("pro.price").await;
    give_up(app, "Pro is £29.").await;
    assert_has(&app.events("check.held").await, json!([{"escalated": true}]));
    let sent = mail_after(app, Duration::ZERO, &mailbox).await;
    assert!(sent.iter().any(|mail| mail.contains("is waiting")) && !sent.concat().contains("no answer"), "{sent:?}");
}
