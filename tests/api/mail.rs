use crate::rig::*;

on_both_databases!(App:
    an_escalation_is_mailed_once_and_to_the_admins_after_a_day,
    two_replicas_send_one_digest_and_only_with_news,
    text_cannot_add_a_header, a_mail_about_a_changed_price_gives_the_old_one, an_invitation_is_mailed_and_works_once,
);

/// Has two replicas do what is due, at once. Returns the recipient and the subject of each mail, sorted.
pub async fn mail_after(app: &App, span: Duration, mailbox: &Mailbox) -> Vec<String> {
    app.advance(span);
    let (one, other) = (app.replica(&mailbox.flags()).await, app.replica(&mailbox.flags()).await);
    let (here, there) = tokio::join!(one.run_jobs(), other.run_jobs());
    here.and(there).unwrap();
    tokio::join!(one.stop(), other.stop());
    let summary = |mail: &String| format!("{}: {}", between(mail, "To: ", "\n"), between(mail, "Subject: ", "\n"));
    let mut sent: Vec<String> = mailbox.take().iter().map(summary).collect();
    sent.sort();
    sent
}

async fn an_escalation_is_mailed_once_and_to_the_admins_after_a_day(app: &App) {
    let mailbox = Mailbox::start();
    app.person("boss@example.com", "admin").await;
    app.person("sam@example.com", "owner").await;
    app.dana.patch(&format!("/users/{DANA}"), json!({"delegate": "sam@example.com"})).await.ok();
    app.overdue_price("pro", "29").await;
    for key in ["pro", "pro", "typo"] {
        app.agent.cite(key).await;
    }
    assert_eq!(
        mail_after(app, Duration::ZERO, &mailbox).await,
        [
            "boss@example.com: A buyer is waiting: typo",
            "dana@example.com: A buyer is waiting: A plan (pro)",
            "sam@example.com: A buyer is waiting: A plan (pro)",
        ]
    );
    app.agent.cite("pro").await;
    assert_eq!(mail_after(app, 23 * HOUR, &mailbox).await, [""; 0]);
    assert_eq!(mail_after(app, HOUR, &mailbox).await, ["boss@example.com: A buyer has waited a day: A plan (pro)"]);
    assert_eq!(mail_after(app, DAY, &mailbox).await, [""; 0]);
}

async fn two_replicas_send_one_digest_and_only_with_news(app: &App) {
    let mailbox = Mailbox::start();
    let digest = |claims| vec![format!("{DANA}: Your daily digest: {claims} to look at")];
    app.price("fine", "9").await;
    assert_eq!(mail_after(app, HOUR, &mailbox).await, [""; 0]);
    app.overdue_price("a", "29").await;
    assert_eq!(mail_after(app, HOUR, &mailbox).await, digest("1 claim"));
    app.advance(HOUR);
    app.overdue_price("b", "29").await;
    assert_eq!(mail_after(app, HOUR, &mailbox).await, [""; 0], "one a day at most");
    assert_eq!(mail_after(app, DAY, &mailbox).await, digest("2 claims"));
    assert_eq!(mail_after(app, 7 * DAY, &mailbox).await, [""; 0], "nothing is new");
    assert_eq!(mail_after(app, 76 * DAY, &mailbox).await, digest("3 claims"));
}

async fn text_cannot_add_a_header(app: &App) {
    let mailbox = Mailbox::start();
    let statement = "<script>\"a\"\r\nBcc: spy@example.com";
    app.claim("pro", pounds("29"), json!({"statement": statement, "last_checked_at": null})).await;
    app.agent.cite("pro").await;
    let replica = app.replica(&mailbox.flags()).await;
    replica.run_jobs().await.unwrap();
    let mail = mailbox.take().pop().unwrap();
    assert_says(&mail, "Subject: A buyer is waiting: <script>\"a\" Bcc:");
    assert_says(&mail, "Content-Type: text/plain");
    assert!(mail.lines().all(|line| !line.starts_with("Bcc")), "{mail}");
    replica.stop().await;
}

async fn an_invitation_is_mailed_and_works_once(app: &App) {
    let mailbox = Mailbox::start();
    let replica = app.replica(&mailbox.flags()).await;
    let invited = app
        .admin
        .at(replica.url())
        .post("/users", json!({"email": "sam@example.com", "role": "owner"}))
        .await
        .expect(201);
    let url = text(&invited["invitation_url"]);
    assert_says(&mailbox.take()[0], url);

    let (mut browser, path) = (Browser::new(replica.url()), url.strip_prefix(replica.url()).unwrap());
    for _a_mail_scanner_looks_first in 0..2 {
        browser.page(path).await;
    }
    browser.submit(path, &[("password", PASSWORD)]).await.expect(303);
    browser.submit(path, &[("password", "another password")]).await.expect(404);
    app.sign_in("sam@example.com").await;
    replica.stop().await;
}

async fn a_mail_about_a_changed_price_gives_the_old_one(app: &App) {
    let (mailbox, dollars) = (Mailbox::start(), |amount| json!({"type": "money", "amount": amount, "currency": "USD"}));
    for key in ["asked", "unasked"] {
        app.claim(key, dollars("1500"), json!({})).await;
        app.admin.patch(&format!("/claims/{key}"), json!({"value": dollars("15")})).await.ok();
    }
    app.agent.cite("asked").await;
    let replica = app.replica(&mailbox.flags()).await;
    replica.run_jobs().await.unwrap();
    replica.stop().await;
    let mails = mailbox.take();
    assert_eq!(mails.len(), 2);
    mails.iter().for_each(|mail| assert_says(mail, "$15.00 (was $1,500.00)"));
}
