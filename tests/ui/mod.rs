//! What the pages do. `tests/e2e` has a real browser go through them.

use crate::rig::*;

on_both_databases!(App:
    the_queue_puts_waiting_buyers_first,
    values_are_taken_as_people_type_them,
    a_form_keeps_what_was_typed,
    a_stale_form_shows_what_changed,
    a_trial_stays_out_of_the_ledger,
    a_figure_is_explained_and_an_untied_one_can_be_mended,
    no_page_changes_anything_or_runs_a_users_text,
    a_post_from_another_site_is_refused,
    signing_in_returns_to_this_site_only,
    signing_out_or_a_new_password_ends_the_sign_in,
    pages_follow_the_roles,
);

fn new_claim<'a>(key: &'a str, kind: &'a str, value: &'a str) -> Vec<(&'a str, &'a str)> {
    vec![
        ("key", key),
        ("statement", "A plan"),
        ("type", kind),
        ("value", value),
        ("review_interval", "3 months"),
        ("owner", DANA),
    ]
}

async fn the_queue_puts_waiting_buyers_first(app: &App) {
    let mut dana = Browser::signed_in(app.url(), DANA).await;
    app.price("fine", "1").await;
    assert_says(&dana.page("/ui").await, "Your next claim is due in 3 months, on 31 May 2026.");

    for key in ["a-seldom", "b-often"] {
        app.claim(key, pounds("1"), json!({"review_interval": "1h"})).await;
    }
    app.agent.cite("b-often").await;
    app.advance(HOUR);
    app.claim("c-soon", pounds("1"), json!({"last_checked_at": "2025-12-05"})).await;
    app.price("d-disputed", "1").await;
    app.dispute("d-disputed").await;
    app.overdue_price("e-waited-on", "1").await;
    app.agent.cite("e-waited-on").await;
    let page = dana.page("/ui").await;
    let order: Vec<&str> =
        page.split("<h3><a class=\"quiet\" href=\"/ui/claims/").skip(1).map(|row| between(row, "", "\"")).collect();
    assert_eq!(order, ["e-waited-on", "d-disputed", "b-often", "a-seldom", "c-soon"]);

    dana.submit("/ui/confirm", &[("claim", "a-seldom 1"), ("claim", "e-waited-on 1")]).await.expect(303);
    assert_eq!(each(&app.admin.list("/claims?state=overdue").await, "key"), ["b-often"]);
}

async fn values_are_taken_as_people_type_them(app: &App) {
    let mut dana = Browser::signed_in(app.url(), DANA).await;
    for (key, kind, typed, display) in [
        ("a", "money", "£1,299", "£1,299.00"),
        ("b", "money", "29,90 €", "€29.90"),
        ("c", "money", "USD 5/month", "$5.00 per month"),
        ("d", "number", "20%", "20%"),
        ("e", "text", "Free returns.", "Free returns."),
        ("f", "stock", "4 in stock", "4 in stock"),
    ] {
        dana.submit("/ui/new-claim", &new_claim(key, kind, typed)).await.expect(303);
        assert_has(&app.look_at(key).await, json!({"display": display, "review_interval": "P3M", "state": "usable"}));
    }
}

async fn a_form_keeps_what_was_typed(app: &App) {
    let mut dana = Browser::signed_in(app.url(), DANA).await;
    let fields = [new_claim("pro", "money", "1.299 €"), vec![("evidence_url", "javascript:alert(1)")]].concat();
    let page = dana.submit("/ui/new-claim", &fields).await.expect(422);
    for part in
        ["value=\"1.299 €\"", "can be read in two ways", "value=\"javascript:alert(1)\"", "starts with https://"]
    {
        assert_says(text(&page), part);
    }
}

async fn a_stale_form_shows_what_changed(app: &App) {
    let mut dana = Browser::signed_in(app.url(), DANA).await;
    app.overdue_price("pro", "29").await;
    app.admin.patch("/claims/pro", json!({"value": pounds("39")})).await.ok();
    let edit = [new_claim("pro", "money", "£31"), vec![("version", "1")]].concat();
    for page in
        [dana.submit("/ui/claims/pro/edit", &edit).await, dana.submit("/ui/confirm", &[("claim", "pro 1")]).await]
    {
        let page = text(&page.expect(409)).split_whitespace().collect::<Vec<_>>().join(" ");
        assert_says(
            between(&page, "What changed while you were looking", "</section>"),
            "from £29.00 to</span> £39.00",
        );
    }
    assert_has(&app.look_at("pro").await, json!({"display": "£39.00", "state": "overdue"}));
}

async fn a_figure_is_explained_and_an_untied_one_can_be_mended(app: &App) {
    app.person("admin@example.com", "admin").await;
    let mut admin = Browser::signed_in(app.url(), "admin@example.com").await;
    app.claim("pro", pounds("29"), json!({"statement": "Pro plan"})).await;
    let tried = admin.submit("/ui/try", &[("message", "Café: 2 seats are £58."), ("buyer", "How much is Pro?")]).await;
    assert_says(&tried.text, r#"Café: 2 seats are <mark class="good">£58</mark>."#);
    assert_says(&tried.text, "is worked out: 2 × £29.00.");

    let message = json!({"action": {"message": "<i>Premium</i> is £29."}});
    let id = app.agent.check(message.clone()).await["check_id"].clone();
    assert_says(&admin.page(&format!("/ui/checks/{}", text(&id))).await, "is not tied to anything in the register");
    let report = admin.page("/ui/report").await;
    assert_says(&report, "/ui/alias?claim=pro");
    assert!(!report.contains("<i>"));
    assert_says(&admin.page("/ui/new-claim?value=%C2%A329").await, r#"value="£29""#);
    for _ in 0..2 {
        admin.submit("/ui/alias", &[("claim", "pro"), ("aliases", "Premium")]).await.expect(303);
    }
    assert_has(&app.look_at("pro").await, json!({"aliases": ["Premium"], "version": 2}));
    assert_eq!(app.agent.check(message).await["allowed"], true);
    admin.submit("/ui/alias", &[("claim", "pro"), ("aliases", "The £29 plan")]).await.expect(422);
}

async fn a_trial_stays_out_of_the_ledger(app: &App) {
    app.overdue_price("pro", "29").await;
    let (mut dana, before) = (Browser::signed_in(app.url(), DANA).await, app.ledger().await);
    let page = dana.submit("/ui/try", &[("message", "It is £29."), ("claim", "pro")]).await.ok();
    assert_says(text(&page), "Trial: an agent should not send this");
    assert_eq!(app.ledger().await, before);
}

async fn no_page_changes_anything_or_runs_a_users_text(app: &App) {
    const TEXT: &str = "<script>\"zebra'\n</script>";
    let particulars =
        json!({"statement": TEXT, "subject": TEXT, "tags": [TEXT], "evidence_url": "https://example.com/\"><script>"});
    app.claim("pro", json!({"type": "text", "text": TEXT}), particulars).await;
    app.admin.post("/claims/pro/dispute", json!({"reason": TEXT})).await.ok();
    app.admin.patch(&format!("/users/{DANA}"), json!({"name": TEXT, "role": "admin"})).await.ok();
    let grant = app.admin.post("/grants", json!({"holder": TEXT, "permissions": ["deliver"]})).await.expect(201);
    let action = json!({"description": TEXT, "message": format!("£5 {TEXT}"), "recipient": TEXT, "conversation": TEXT, "grant": grant["id"]});
    let check = app.agent.check(json!({"action": action, "claims": ["pro"]})).await;
    app.agent.report(&check, json!({"outcome": "sent", "message": TEXT})).await.ok();

    let (mut admin, before) = (Browser::signed_in(app.url(), DANA).await, app.ledger().await);
    let (mut pages, mut showing_it) = (vec!["/ui".to_owned(), "/ui/checks?q=%22%3E%3Cscript%3E".to_owned()], 0);
    for visited in 0.. {
        let Some(path) = pages.get(visited).cloned() else { break };
        let page = admin.get(&path).await;
        page.ok();
        assert_says(page.header("content-security-policy"), "default-src 'none'");
        if page.header("content-type").starts_with("text/html") {
            assert!(!page.text.contains("<script") && !page.text.contains("\"zebra"), "{path}");
            showing_it += usize::from(page.text.contains("zebra"));
        }
        for link in page
            .text
            .split("href=\"/ui")
            .skip(1)
            .map(|rest| format!("/ui{}", between(rest, "", "\"").replace("&#38;", "&")))
        {
            // One look at each page is enough, whatever its filters.
            if pages.iter().all(|known| between(known, "", "?") != between(&link, "", "?")) {
                pages.push(link);
            }
        }
    }
    assert!(pages.len() >= 25 && showing_it >= 12, "{showing_it} of {pages:#?}");
    assert_eq!(app.ledger().await, before);
}

async fn a_post_from_another_site_is_refused(app: &App) {
    app.overdue_price("pro", "29").await;
    let (dana, another) = (Browser::signed_in(app.url(), DANA).await, Browser::signed_in(app.url(), DANA).await);
    for (token, site) in [("", "same-origin"), (&*another.form_token, "same-origin"), (&dana.form_token, "cross-site")]
    {
        let forged = dana.client().with_header("sec-fetch-site", site);
        for path in ["/ui/confirm", "/ui/claims/pro/retire", "/ui/sign-out"] {
            forged.send("POST", path, format!("claim=pro+1&csrf={token}")).await.expect(403);
        }
        let upload = format!("--b\r\nContent-Disposition: form-data; name=\"csrf\"\r\n\r\n{token}\r\n--b--\r\n");
        forged
            .with_header("content-type", "multipart/form-data; boundary=b")
            .send("POST", "/ui/import", upload)
            .await
            .expect(403);
    }
    Browser::new(app.url()).submit("/ui/sign-in", &[("email", DANA), ("password", PASSWORD)]).await.expect(403);
    dana.client().post("/claims/pro/confirm", json!({"version": 1})).await.expect(401);
    assert_eq!(app.look_at("pro").await["state"], "overdue");
}

async fn signing_in_returns_to_this_site_only(app: &App) {
    let mut browser = Browser::new(app.url());
    assert_eq!(browser.get("/").await.header("location"), "/ui");
    assert_eq!(browser.get("/ui/claims?q=a").await.header("location"), "/ui/sign-in?next=%2Fui%2Fclaims%3Fq%3Da");
    for (next, expected) in [
        ("/ui/claims?q=a", "/ui/claims?q=a"),
        ("//example.org", "/ui"),
        ("https://example.org/ui", "/ui"),
        ("/ui/..//example.org", "/ui"),
    ] {
        assert_eq!(browser.sign_in(DANA, next).await.header("location"), expected);
    }
    for (flags, is_secure) in [(&[][..], false), (&["--public-url", "https://claims.example.com"], true)] {
        let replica = app.replica(flags).await;
        let signed_in = Browser::new(replica.url()).sign_in(DANA, "").await;
        assert_says(signed_in.header("set-cookie"), "HttpOnly; SameSite=Lax");
        assert_eq!(signed_in.header("set-cookie").contains("; Secure"), is_secure);
        replica.stop().await;
    }
}

async fn signing_out_or_a_new_password_ends_the_sign_in(app: &App) {
    let mut laptop = Browser::signed_in(app.url(), DANA).await;
    let copied_cookie = laptop.client();
    laptop.submit("/ui/sign-out", &[]).await.expect(303);
    copied_cookie.get("/ui").await.expect(303);

    let (mut laptop, mut phone) =
        (Browser::signed_in(app.url(), DANA).await, Browser::signed_in(app.url(), DANA).await);
    laptop.submit("/ui/account/password", &[("current", "a guess"), ("password", "a new password")]).await.expect(401);
    laptop.submit("/ui/account/password", &[("current", PASSWORD), ("password", "a new password")]).await.expect(303);
    laptop.page("/ui").await;
    phone.get("/ui").await.expect(303);
    app.dana.get("/claims").await.expect(401);
}

async fn pages_follow_the_roles(app: &App) {
    app.person("audit@example.com", "auditor").await;
    for (email, closed) in [
        (DANA, ["/ui/report", "/ui/checks", "/ui/checks.csv"]),
        ("audit@example.com", ["/ui/import", "/ui/new-claim", "/ui/admin/people"]),
    ] {
        let mut browser = Browser::signed_in(app.url(), email).await;
        let admins = ["people", "keys", "webhooks", "sources", "sources/new", "grants", "watches"]
            .map(|page| format!("/ui/admin/{page}"));
        for path in closed.into_iter().chain(admins.iter().map(String::as_str)) {
            browser.get(path).await.expect(403);
        }
        browser.submit("/ui/admin/keys", &[("name", "mine"), ("role", "admin")]).await.expect(403);
    }
}
