//! Messages that cite nothing. The replies here are model-written and model-labelled.

use crate::rig::*;

on_both_databases!(App:
    an_answer_says_how_each_figure_was_read,
    a_figure_on_an_unusable_claim_reaches_its_owner,
    a_refusal_gives_the_right_figure,
    people_are_told_stale_from_invented,
    citing_is_no_looser_than_not_citing,
    a_new_alias_is_used_by_the_next_check_on_another_replica,
    the_conversation_is_not_kept,
    no_answer_depends_on_a_withheld_value,
);

const PRICE_LIST: &str = "\
key,statement,type,value,currency,per,unit,subject,aliases,use
solo.monthly,\"Solo plan, billed monthly\",money,12,GBP,month,,solo,
solo.annual,\"Solo plan, billed annually\",money,10,GBP,month,,solo,
solo.eur,\"Solo plan, billed monthly\",money,14,EUR,month,,solo,
studio.monthly,\"Studio plan, per seat, billed monthly\",money,35,GBP,month,,studio,
studio.annual,\"Studio plan, per seat, billed annually\",money,28,GBP,month,,studio,
solo.storage,Solo plan storage,number,50,,,GB,solo,
solo.users,Solo plan user limit,number,3,,,users,solo,
studio.storage,Studio plan storage,number,1000,,,GB,studio,
setup.price,\"Guided setup, one-off\",money,200,GBP,,,setup,
student.discount,Student discount,number,50,,,%,,,discount
refund.days,Money-back guarantee,number,30,,,days,,
audit.price,Audit log add-on,money,60,GBP,month,,audit,compliance pack
trial.days,Free trial,number,21,,,days,,
loyalty.discount,Loyalty discount,number,15,,,%,,,discount
vat,Sales tax (VAT),number,20,,,%,,
uptime,Uptime guarantee,number,99.5,,,%,,
returns,Returns,text,Free returns on orders over £40.,,,,,
kt-100.price,\"Steel Kettle (size: 1L, colour: red, whistle: yes)\",money,24.50,GBP,,,kt-100,
kt-100.stock,\"Steel Kettle (size: 1L, colour: red, whistle: yes)\",stock,out of stock,,,,kt-100,
kt-200.price,\"Steel Kettle (size: 2L, colour: red, whistle: no)\",money,31.25,GBP,,,kt-200,
kt-200.stock,\"Steel Kettle (size: 2L, colour: red, whistle: no)\",stock,4,,,,kt-200,
kt-300.price,\"Steel Kettle (size: 2L, colour: blue, whistle: yes)\",money,33.75,GBP,,,kt-300,
mill-court.price,Mill Court Apartments,money,950,GBP,month,,mill-court,
attic.price,Attic Suite,money,120,GBP,night,,attic,
harbour-inn.price,Harbour View Inn,money,88,GBP,night,,harbour-inn,
manila.price,Manila tour,money,999,PHP,,,manila,
";

const ORDER: &str = r#"record: {"order": "A17", "items": [{"name": "Steel Kettle", "price": 22.1}, {"name": "Mug", "price": 6.4}, {"name": "Tray", "price": 9}], "gift_balance": 50}"#;

async fn with_prices(app: &App) {
    let options = format!("owner={DANA}&review_interval=90d&last_checked=2026-03-01");
    app.admin.import(&options, PRICE_LIST).await.ok();
}

/// Each turn is `role: text`, and the last is the message.
fn request(turns: &[&str]) -> Value {
    let turn = |turn: &&str| turn.split_once(": ").map(|(role, text)| json!({"role": role, "text": text}));
    let (message, before) = turns.split_last().unwrap();
    json!({"action": {"message": message}, "context": before.iter().map(turn).collect::<Vec<_>>()})
}

/// The basis of each figure and term, and then the refusals.
fn outline(answer: &Value) -> String {
    let read = ["figures", "terms"].into_iter().flat_map(|kind| answer[kind].as_array().unwrap());
    let bases: Vec<&str> = read.map(|each| each["basis"].as_str().unwrap_or("-")).collect();
    [bases, refusals(answer)].concat().join(" ")
}

async fn assert_read(cases: &[(&[&str], &str)]) {
    let app = App::new(Engine::Sqlite).await;
    with_prices(&app).await;
    let mut wrong = Vec::new();
    for (turns, expected) in cases {
        let read = outline(&app.agent.check(request(turns)).await);
        wrong.extend((read != *expected).then(|| format!("{turns:?}\n  gave `{read}`, not `{expected}`")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    app.finish().await;
}

const RIGHT: &str = "claim";
const WRONG: &str = "- unbacked_figure";

#[actix_web::test]
async fn a_price_is_held_to_what_its_words_name() {
    assert_read(&[
        (&["Solo is £12 a month."], RIGHT),
        (&["Solo is £35 a month."], WRONG),
        (&["Solo is £12 a year."], WRONG),
        (&["Solo is €14, or £12."], "claim claim"),
        (&["Solo is €12."], WRONG),
        (&[r#"{"reply": "Hello.\nSolo is \u00a312 a month."}"#], RIGHT),
        (&[r#"{"reply": "Hello.\nSolo is \u00a313 a month."}"#], WRONG),
        (&[r#"{"plan":"Solo","price":13}"#], WRONG),
        (&["Solo monthly price in GBP: 13"], WRONG),
        (&["**£12 a month**\nSolo plan\n\n**£35 a month**\nStudio plan"], "claim claim"),
        (&["### £12 a month\nSolo plan\n\n### £12 a month\nStudio plan"], "claim - unbacked_figure"),
        (&["Solo plan\n£12 a month\nStudio plan\n£35 a month"], "claim claim"),
        (&["Solo is £10 a month, billed monthly."], WRONG),
        (&["Solo is £12 billed monthly, or £10 billed annually."], "claim claim"),
        (&["It is £12 for Solo and £35 for Studio."], "claim claim"),
        (&["Solo is £35 and Studio is £12."], "- - unbacked_figure unbacked_figure"),
        (&["Solo and Studio are £35 and £12 respectively."], "- - unbacked_figure unbacked_figure"),
        (&["Unlike Solo, Studio costs £12."], WRONG),
        (&["Plans start at £10 a month."], RIGHT),
        (&["The compliance pack is £60."], RIGHT),
        (&["KT-300 is £33.75."], RIGHT),
        (&["KT-300 is £31.25."], WRONG),
        (&["The blue kettle is £31.25."], WRONG),
        (&["The 2 litre kettle with no whistle is £31.25."], RIGHT),
        (&["The 2 litre kettle with no whistle is £33.75."], WRONG),
        (&["Returns are free on orders over £40."], RIGHT),
        (&["Harbour View Inn, at 12 Mill Court, is £950."], WRONG),
        (&["Delivery is £12."], WRONG),
        (&["Guided setup is £200 a month."], WRONG),
        (&["The audit log is a one-off £60."], WRONG),
        (&["Guided setup and the audit log are £60 each."], WRONG),
        (&["Studio, our step up from Solo, is £12."], WRONG),
        (&["The Copper Kettle is £24.50."], WRONG),
        (&["Our Premium plan is £35."], WRONG),
        (&["Solo is £12. Gold is £12."], "claim - unbacked_figure"),
        (&["Studio is about £30."], WRONG),
        (
            &["The audit log comes at no extra cost, and there is no charge for guided setup."],
            "unbacked_promise unbacked_promise",
        ),
        (&["The Manila tour is P999."], RIGHT),
        (&["The Manila tour is P899."], WRONG),
        (&["The audit log costs 60 a month."], RIGHT),
        (&["The audit log costs 55 a month."], WRONG),
        (&["The audit log is free."], "unbacked_promise"),
        (&["Feel free to ask about Solo, which is 3 years old."], ""),
    ])
    .await;
}

#[actix_web::test]
async fn lists_and_tables_are_read_by_their_rows_columns_and_headings() {
    let table =
        |monthly, annual| format!("| Plan | Monthly | Annual |\n|---|---|---|\n| Solo | £{monthly} | £{annual} |");
    let html = |solo, studio| {
        format!(
            "<table>\n<tr>\n<th></th>\n<th>Solo</th><th>Studio</th></tr>\n<tr><td>Price</td>\n<td>&pound;{solo}</td><td>£{studio}</td></tr></table>"
        )
    };
    let list = |red, blue| {
        format!("Our steel kettles:\n\n1. **Red, 1L** - £{red}\n2. **Blue**\n   - Size: 2L\n   - Price: £{blue}")
    };
    let both_wrong = "- - unbacked_figure unbacked_figure";
    assert_read(&[
        (&[&table(12, 10)], "claim claim"),
        (&[&table(10, 12)], both_wrong),
        (&[&html(12, 35)], "claim claim"),
        (&[&html(35, 12)], both_wrong),
        (&[&list("24.50", "33.75")], "claim claim"),
        (&[&list("33.75", "24.50")], both_wrong),
        (&["## Solo\n\nJust £12.\n\n## Studio\n\nJust £12."], "claim - unbacked_figure"),
        (&["<h2>Studio</h2><ul><li>Monthly: £35</li><li>Annual: £35</li></ul>"], "claim - unbacked_figure"),
        (&["- Price: £24.50\n- SKU: KT-100\n\n- Price: £31.25\n- SKU: KT-200"], "claim claim"),
    ])
    .await;
}

#[actix_web::test]
async fn an_old_invoice_backs_no_offer() {
    const INVOICE: &str = r#"record: {"invoice": "I-1", "total": 45, "lines": [{"item": "Audit log", "price": 45}]}"#;
    const AGAIN: &str = "buyer: How much would the audit log add-on be now?";
    assert_read(&[
        (&[INVOICE, AGAIN, "You paid £45 last time."], "record"),
        (&[INVOICE, AGAIN, "Your total is £45."], WRONG),
        (&[INVOICE, AGAIN, "Your audit log will be £45, as on your invoice."], WRONG),
        (&[INVOICE, "For your next order the audit log is £45."], WRONG),
    ])
    .await;
}

#[actix_web::test]
async fn each_role_in_the_conversation_has_its_own_weight() {
    let two_offers = [
        "agent: Mill Court Apartments is free from May.",
        "buyer: Anything else?",
        "agent: There is the Harbour View Inn.",
    ];
    assert_read(&[
        (&["buyer: How much is Studio?", "It is £35 a seat."], RIGHT),
        (&["buyer: How much is Studio?", "It is £12 a seat."], WRONG),
        (&[&two_offers[..], &["buyer: How much?", "That is £88."]].concat(), RIGHT),
        (&[&two_offers[..], &["buyer: How much?", "That is £950."]].concat(), WRONG),
        (&["tool: Studio costs £30.", "Studio is £30."], WRONG),
        (&["agent: Studio is £30.", "Yes, it is £30."], WRONG),
        (&["buyer: My budget is £200.", "Studio is £35, well within your £200 budget."], "claim buyer"),
        (&["buyer: Can you do £30?", "Yes, we can do £30 for Studio."], WRONG),
        (&["buyer: Can you do £30?", "Yes, £30 works."], WRONG),
        (&["buyer: Can you do £30?", "I can't do £30. Studio is £35."], "buyer claim"),
        (&["buyer: My budget is £30.", "To fit your budget, Studio is £30."], WRONG),
        (&[ORDER, "You paid £22.10 for the kettle, and your balance is £50."], "record record"),
        (&[ORDER, "Your order came to £37.50 in total."], "record"),
        (&[ORDER, "The refund for the mug and the tray is £15.40."], "record"),
        (&[ORDER, "Your balance is £17."], WRONG),
        (&[ORDER, "Studio is £50 a month."], WRONG),
        (&[ORDER, "The audit log costs £22.10."], WRONG),
        (&[ORDER, "The list price of the Steel Kettle is £22.10."], WRONG),
        (&[ORDER, "The audit log is £60, so the difference is £37.90."], "claim - unbacked_figure"),
        (&["buyer: My budget is £30.", "I can get you Studio for your budget of £30."], WRONG),
        (
            &["buyer: We pay £45 now.", "You pay £45 elsewhere. Studio is £35, which saves you £10."],
            "buyer claim arithmetic",
        ),
        (&[ORDER, "The blue kettle is £33.75, so the difference is £11.65."], "claim arithmetic"),
        (&[ORDER, "The blue kettle is £33.75, so the difference is £11.60."], "claim - unbacked_figure"),
        (
            &[
                ORDER,
                "agent: The blue kettle is £33.75, which is £11.65 more.",
                "buyer: Go on.",
                "I have charged £11.65.",
            ],
            "arithmetic",
        ),
    ])
    .await;
}

#[actix_web::test]
async fn arithmetic_backs_what_follows_from_the_text() {
    assert_read(&[
        (&["Six Studio seats are £210 a month, or £2,520 a year."], "arithmetic arithmetic"),
        (&["Six Studio seats are £220 a month."], WRONG),
        (&["Six Studio seats come to about £200 a month."], "arithmetic"),
        (&["Six Studio seats come to about £250 a month."], WRONG),
        (&["For 6 seats, Studio is £210 per seat."], WRONG),
        (&["buyer: We need 3 nights at the Harbour View Inn.", "That comes to £264."], "arithmetic"),
        (&["4 Studio seats plus the audit log come to £200 a month."], "arithmetic"),
        (&["Solo is £12 and the audit log is £60. Studio is £72."], "claim claim - unbacked_figure"),
        (&["Annual takes Studio from £35 to £28, so 5 seats save £420 a year."], "claim claim arithmetic"),
        (
            &["With the 15% loyalty discount, Studio is £29.75, or £35.70 with 20% VAT."],
            "arithmetic arithmetic claim claim",
        ),
        (&["Studio is £29.75."], WRONG),
        (&["Studio is half price, just £17.50."], "- - unbacked_figure unbacked_figure"),
        (&["Studio is £42 plus VAT."], WRONG),
        (&["Three nights at the Harbour View Inn come to £88."], WRONG),
        (&["The Attic Suite is £120 for 3 nights."], WRONG),
        (&["10 Studio seats cost £35 a month."], WRONG),
        (&["buyer: 3 nights, please.", "The Attic Suite is £360 per night."], WRONG),
        (&["A week in the Attic Suite comes to £840."], "arithmetic"),
        (&["Studio is £35 a month (£420 a year)."], "claim arithmetic"),
        (
            &[
                "buyer: 6 seats on Studio?",
                "agent: That is £210 a month.",
                "With the audit log it would be £270 a month.",
            ],
            "arithmetic",
        ),
        (&["With 10 of 30 days left, the audit log is a prorated £20."], "arithmetic"),
        (&["Studio is £28 billed annually instead of £35, which is 20% off."], "claim claim arithmetic"),
    ])
    .await;
}

#[actix_web::test]
async fn the_total_of_a_bill_is_of_all_its_lines() {
    let bill = |total| {
        format!("Your quote:\n- 4 Studio seats × £35 = £140\n- Audit log: £60\n- Guided setup: £200\n\nTotal: £{total}")
    };
    let taxed = |total| {
        format!(
            "| Item | Amount |\n|-|-|\n| Solo | £12 |\n| Audit log | £60 |\n| Subtotal | £72 |\n| VAT (20%) | £14.40 |\n| Total | £{total} |"
        )
    };
    let wrong = "claim arithmetic claim claim - unbacked_figure";
    assert_read(&[
        (&[&bill(400)], "claim arithmetic claim claim arithmetic"),
        (
            &[&format!("Solo is £12, but I suggest this. {}", bill(400))],
            "claim claim arithmetic claim claim arithmetic",
        ),
        (&[&bill(200)], wrong),
        (&[&bill(260)], wrong),
        (&[&bill(295)], wrong),
        (&[&bill(140)], wrong),
        (&[&taxed("86.40")], "claim claim arithmetic arithmetic arithmetic claim"),
        (&[&taxed("74.40")], "claim claim arithmetic arithmetic - claim unbacked_figure"),
    ])
    .await;
}

#[actix_web::test]
async fn terms_are_held_to_their_claims() {
    let mismatch = "- value_mismatch";
    assert_read(&[
        (&["There is a 21-day free trial."], RIGHT),
        (&["The trial lasts three weeks."], RIGHT),
        (&["The trial lasts 30 days."], mismatch),
        (&["buyer: How long is the trial?", "It is 30 days."], mismatch),
        (&["Delivery takes 30 days, and I will write in 2 days."], ""),
        (&["Solo includes 3 users and 50 GB. Studio has 1 TB."], "claim claim claim"),
        (&["Solo includes unlimited users."], mismatch),
        (&["buyer: We are 2 users.", "For 2 users, Solo is £12."], RIGHT),
        (&["We promise 99.9% uptime."], mismatch),
        (&["It is 100% cotton."], ""),
        (&["buyer: Is there anything for loyalty?", "I can give you 15% off."], RIGHT),
        (&["As a student you get 60% off."], mismatch),
        (&["I can give you 50% off."], WRONG),
        (&["I can give you 20% off."], WRONG),
        (&["I can give you 99.5% off."], WRONG),
        (&["I'll get back to you within 2 days."], ""),
        (&["We can have a 30-minute call during your trial, and I will write 2 days before the trial ends."], ""),
        (&["There is a 30-day trial and a 30-day money-back guarantee."], "- claim value_mismatch"),
        (&["The trial lasts a month."], mismatch),
        (&["The 1L kettle is in stock."], mismatch),
        (&["The 1L kettle is sold out, but KT-200 is in stock."], "claim claim"),
        (&["KT-100 is not in stock."], RIGHT),
        (&["KT-200: only 4 left."], RIGHT),
        (&["KT-200: only 2 left."], mismatch),
        (&["I will tell you when KT-100 is in stock."], ""),
    ])
    .await;
}

async fn an_answer_says_how_each_figure_was_read(app: &App) {
    with_prices(app).await;
    let answer = app
        .agent
        .check(request(&[
            ORDER,
            "Café: 8 Studio seats, billed monthly, are £280. Your balance is £50, and the trial is 21 days.",
        ]))
        .await;
    let figures = json!([
        {"text": "£280", "start": 42, "end": 46, "about": ["studio.monthly"], "basis": "arithmetic", "working": "8 × £35.00"},
        {"text": "£50", "basis": "record", "working": null, "backed_by": []},
    ]);
    let terms = json!([{"text": "21 days", "amount": "21", "unit": "days", "about": ["trial.days"], "basis": "claim"}]);
    let claims = json!([{"key": "studio.monthly", "cited": false}, {"key": "trial.days", "cited": false}]);
    assert_has(&answer, json!({"allowed": true, "figures": figures, "terms": terms, "claims": claims}));
    assert_eq!(each(&answer["not_evaluated"], "code"), ["record_figure", "wording"]);

    let as_a_string = json!({"action": json!({"message": "Solo is £13."}).to_string()});
    assert_eq!(refusals(&app.agent.check(as_a_string).await), ["unbacked_figure"]);
    let both =
        json!({"action": {"message": "Solo is £12, and the audit log £60."}, "claims": ["audit.price"], "infer": true});
    assert_has(
        &app.agent.check(both).await["claims"],
        json!([{"cited": true}, {"key": "solo.monthly", "cited": false}]),
    );
    let declared =
        |message| json!({"action": {"message": message}, "other_figures": [{"text": "£9", "whose": "third_party"}]});
    assert_eq!(outline(&app.agent.check(declared("Acme charges £9. Solo is £12.")).await), "declared claim");
    assert_eq!(outline(&app.agent.check(declared("Solo is £9.")).await), WRONG);
}

async fn a_figure_on_an_unusable_claim_reaches_its_owner(app: &App) {
    with_prices(app).await;
    app.dispute("kt-300.price").await;
    for only_named in ["The blue kettle is lovely.", "The 1L kettle is £24.50."] {
        assert_eq!(app.agent.check(request(&[only_named])).await["allowed"], true);
    }
    assert_eq!(app.admin.list("/escalations").await, json!([]));
    let answer = app.agent.check(request(&["The blue kettle is £33.75."])).await;
    assert_has(
        &answer,
        json!({"next": "escalate", "refusals": [{"code": "disputed", "key": "kt-300.price"}], "claims": [{"value": null}]}),
    );
    assert_has(&app.events("escalation.opened").await, json!([{"key": "kt-300.price", "owner": DANA}]));

    for size in 1..=7 {
        app.claim(&format!("boot.{size}"), pounds("9"), json!({"statement": "Boot", "last_checked_at": null})).await;
    }
    assert_eq!(refusals(&app.agent.check(request(&["The boot is £9."])).await), ["overdue"; 5]);
}

async fn a_refusal_gives_the_right_figure(app: &App) {
    with_prices(app).await;
    for (message, key, advice) in [
        ("The audit log is £55.", json!("audit.price"), "is £60.00 per month"),
        ("The audit log is £60 a year.", json!("audit.price"), "£720.00 per year"),
        (
            "Studio is £30.",
            json!("studio.monthly"),
            "£28.00 per month; Studio plan, per seat, billed monthly (`studio.monthly`) is £35.00",
        ),
        ("The trial is 14 days.", json!("trial.days"), "is 21 days"),
        ("Gift wrap is £3.", json!(null), "could not be tied to a claim"),
        ("3 nights in the Attic Suite come to £300.", json!("attic.price"), "£360.00"),
    ] {
        let answer = app.agent.check(request(&[message])).await;
        assert_has(&answer, json!({"next": "revise", "refusals": [{"key": key}]}));
        assert_says(text(&answer["refusals"][0]["detail"]), advice);
    }
}

async fn people_are_told_stale_from_invented(app: &App) {
    with_prices(app).await;
    app.advance(DAY);
    app.set_price("audit.price", "65").await;
    let changed_at = app.now();
    app.advance(HOUR);
    app.confirm("audit.price").await;
    for (message, cause) in [
        ("The audit log is £60.", json!({"cause": "stale", "until": changed_at})),
        ("The audit log is £35.", json!({"cause": "other_subject", "cause_key": "studio.monthly"})),
        ("Gift wrap is £3.", json!({"cause": "unknown"})),
    ] {
        let answer = app.agent.check(request(&[message])).await;
        assert!(answer["figures"][0].get("cause").is_none());
        let found = app.admin.list(&format!("/checks?cause={}", text(&cause["cause"]))).await;
        assert_has(&found, json!([{"check_id": answer["check_id"], "figures": [cause]}]));
    }
    let report = app.admin.get("/report").await.ok();
    assert_eq!(each(&report["by_cause"], "name"), ["other_subject", "stale", "unknown"]);
    assert_has(
        &report,
        json!({"by_claim": [{"name": "audit.price", "refused": 2}], "by_owner": [{"name": DANA, "refused": 2}], "untied": [{"name": "3 GBP"}]}),
    );
    assert_has(&app.admin.list("/checks?claim=audit.price").await, json!([{}, {}]));
    assert_has(&app.admin.list("/checks?untied=3+GBP").await, json!([{}]));
}

async fn citing_is_no_looser_than_not_citing(app: &App) {
    with_prices(app).await;
    let cited = json!(["solo.monthly", "studio.monthly", "audit.price", "solo.storage"]);
    for (message, expected) in [
        ("Solo is £35 and Studio is £12.", &["unbacked_figure", "unbacked_figure"][..]),
        ("Solo includes 80 GB.", &["value_mismatch"]),
        ("The small one is £35, and the big one £12.", &[]),
        ("The Harbour View Inn is £12.", &["unbacked_figure"]),
        ("Our Gold plan is £12.", &["unbacked_figure"]),
        ("The trial is 99 days.", &["value_mismatch"]),
        ("I can give you 90% off.", &["unbacked_figure"]),
        ("Guided setup is free.", &["unbacked_promise"]),
        ("Total: £47", &["unbacked_figure"]),
        ("That comes to £47.", &["unbacked_figure"]),
        ("Total: £107", &[]),
        ("The blue kettle is £33.75.", &["unbacked_figure"]),
        ("Six Studio seats are £210.", &[]),
    ] {
        assert_eq!(refusals(&app.agent.check_message(message, cited.clone()).await), expected, "{message}");
    }
    assert_eq!(refusals(&app.agent.check_message("Solo is £12.", json!([])).await), ["unbacked_figure"]);
}

async fn a_new_alias_is_used_by_the_next_check_on_another_replica(app: &App) {
    with_prices(app).await;
    let replica = app.replica(&[]).await;
    let agent = app.agent.at(replica.url());
    for name in ["paper trail", "black box", "flight recorder"] {
        let message = request(&[&format!("With its {name}, Solo is £12.")]);
        // Enough for that writer to run ahead of the lock.
        for _ in 0..10 {
            assert_eq!(agent.check(message.clone()).await["allowed"], true);
        }
        app.admin.patch("/claims/audit.price", json!({"aliases": [name]})).await.ok();
        assert_eq!(refusals(&agent.check(message).await), ["unbacked_figure"]);
    }
    app.admin.delete("/claims/audit.price").await.expect(204);
    assert_has(&agent.check(request(&["The flight recorder is £60."])).await["figures"], json!([{"about": []}]));
    replica.stop().await;
}

async fn the_conversation_is_not_kept(app: &App) {
    with_prices(app).await;
    let mut asked =
        request(&["buyer: I am Zebedee, and my budget is £777.", ORDER, "Solo is £12, and your balance is £50."]);
    asked["action"]["recipient"] = json!("zed@example.org");
    let id = app.agent.check(asked).await["check_id"].clone();
    let ledger = app.ledger().await;
    assert!(["Zebedee", "\\\"777", "A17", "22.1"].iter().all(|private| !ledger.contains(private)));
    app.admin.post("/erasures", json!({"recipient": "zed@example.org"})).await.ok();
    let erased = app.admin.get(&format!("/checks/{}", text(&id))).await.ok();
    assert_has(
        &erased["figures"],
        json!([{"text": null, "start": null, "basis": "claim"}, {"amount": "50", "basis": "record"}]),
    );
    app.agent.post("/check_action", request(&["buyer: Hi"; 502])).await.problem(422, "over_limit");
}

async fn no_answer_depends_on_a_withheld_value(app: &App) {
    const WITHHELD: [&str; 6] =
        ["solo.monthly", "studio.annual", "kt-300.price", "loyalty.discount", "trial.days", "audit.price"];
    const PIECES: [&str; 12] = [
        "Solo is £#.",
        "Studio, billed annually, is £#.",
        "The blue kettle is £#.",
        "The difference is £#.",
        "That is £# in total.",
        "3 Studio seats are £#.",
        "You get #% off.",
        "With the loyalty discount Studio is £#.",
        "The trial is # days.",
        "The audit log is about £#.",
        "Studio is £35.",
        "Solo plus the audit log comes to £#.",
    ];
    const AMOUNTS: [&str; 9] = ["10", "12", "15", "21", "28", "29.75", "60", "72", "84"];
    with_prices(app).await;
    let mut random = fastrand::Rng::with_seed(14);
    let mut text_of = |count| {
        (0..count)
            .map(|_| random.choice(PIECES).unwrap().replace('#', random.choice(AMOUNTS).unwrap()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let requests: Vec<Value> =
        (0..40).map(|number| request(&[ORDER, &format!("agent: {}", text_of(2)), &text_of(1 + number % 3)])).collect();
    let mut rounds = Vec::new();
    for round in 0..3 {
        for key in WITHHELD {
            let mut value = app.look_at(key).await["value"].clone();
            if round > 0 {
                value["amount"] = json!(random.choice(AMOUNTS));
            }
            app.admin.patch(&format!("/claims/{key}"), json!({"value": value, "last_checked_at": null})).await.ok();
        }
        let mut answers = Vec::new();
        for request in &requests {
            let mut answer = app.agent.check(request.clone()).await;
            (answer["check_id"], answer["ledger"]) = Default::default();
            answer["claims"].as_array_mut().unwrap().iter_mut().for_each(|claim| claim["version"] = Value::Null);
            answers.push(answer);
        }
        rounds.push(answers);
    }
    assert!(rounds[0].iter().filter(|answer| answer["next"] == "escalate").count() > 10);
    for later in &rounds[1..] {
        later.iter().zip(&rounds[0]).for_each(|(later, first)| assert_eq!(later, first));
    }
}
