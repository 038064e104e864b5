//! What an import does to the register. How files are read is tested beside the readers.

use crate::rig::*;

on_both_databases!(App:
    a_shop_export_becomes_claims_that_can_be_quoted,
    importing_is_not_confirming,
    errors_come_all_at_once_and_change_nothing,
    an_owner_imports_only_their_own,
    an_export_imports_as_the_same_claims,
    a_long_import_is_one_event,
);

const HEADER: &str = "key,statement,value,currency,per,owner,last_checked,review_interval\n";

fn pro(amount: &str, last_checked: &str) -> String {
    format!("{HEADER}pro,\"Pro plan, per seat\",{amount},GBP,month,{DANA},{last_checked},90 days\n")
}

async fn a_shop_export_becomes_claims_that_can_be_quoted(app: &App) {
    let file = "Handle,Title,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price\n\
                cap,Wool Cap,Small,,20.00,35.00\ncap,,Large,,22.00,\ncap,,,,,\n";
    let options = "owner=dana@example.com&currency=USD&review_interval=90d&last_checked=2026-03-01";
    assert_has(&app.admin.import(&format!("{options}&dry_run=true"), file).await.ok(), json!({"created": 2}));
    assert_eq!(app.admin.list("/claims").await, json!([]));

    let imported = app.admin.import(options, file).await.ok();
    assert_has(&imported, json!({"created": 2, "updated": 0, "unchanged": 0, "warnings": [{"row": null}, {"row": 4}]}));
    assert_eq!(app.agent.check_message("It is $20.", json!(["cap-small.price"])).await["allowed"], true);
    assert_eq!(app.agent.check_message("It is $35.", json!(["cap-small.price"])).await["allowed"], false);

    let before = app.ledger().await;
    assert_has(&app.admin.import(options, file).await.ok(), json!({"created": 0, "updated": 0, "unchanged": 2}));
    assert_eq!(app.ledger().await, before);
}

async fn importing_is_not_confirming(app: &App) {
    for (amount, date, last_checked, why) in [
        ("29", "", None, "a new row with no date was never checked"),
        ("29", "2026-02-01", Some("2026-02-01"), "a date confirms it"),
        ("29.00", "", Some("2026-02-01"), "an unchanged row keeps its confirmation"),
        ("29", "2026-01-01", Some("2026-02-01"), "also with an older date"),
        ("39", "2026-02-01", None, "a new value needs a later date"),
        ("39", "2026-02-01", None, "also when the file is sent again"),
        ("39", "2026-02-02", Some("2026-02-02"), "which this is"),
    ] {
        app.admin.import("", pro(amount, date)).await.ok();
        assert_eq!(app.look_at("pro").await["last_checked_at"].as_str().map(|time| &time[..10]), last_checked, "{why}");
    }
}

async fn errors_come_all_at_once_and_change_nothing(app: &App) {
    let file = format!(
        "{}a,A,cheap,GBP,,,,1d\n\nb,B,1,QQQ,,,,1d\nc,C,1,GBP,,,2027-01-01,1d\npro,Again,1,GBP,,,,1d\n",
        pro("29", "")
    );
    let refused = app.admin.import("", file).await;
    refused.problem(422, "invalid_file");
    assert_has(
        &refused.expect(422)["errors"],
        json!([
            {"row": 3, "column": "value"}, {"row": 5, "column": "currency"},
            {"row": 6, "column": "last_checked"}, {"row": 7, "column": "key"},
        ]),
    );
    assert_eq!(app.admin.list("/claims").await, json!([]));
}

async fn an_owner_imports_only_their_own(app: &App) {
    app.dana.import("", pro("29", "2026-03-01")).await.ok();
    let sam = app.person("sam@example.com", "owner").await;
    assert_has(&sam.import("", pro("1", "")).await.expect(422)["errors"], json!([{"row": 2, "column": "owner"}]));
    sam.import("review_interval=weekly", "key,name,price\nmug,Mug,£5\n").await.ok();
    assert_eq!(each(&app.admin.list("/claims").await, "owner"), ["sam@example.com", DANA]);
}

async fn an_export_imports_as_the_same_claims(app: &App) {
    let particulars = json!({
        "statement": "=Café, \"best\"\nin town", "commit_within": "15 min", "expires_at": "2026-04-01T12:30:00Z",
        "subject": "cafe", "tags": ["a, b", "c"], "evidence_url": "https://example.com/?a=1",
    });
    for (key, value, otherwise) in [
        ("a", json!({"type": "money", "amount": "1.299", "currency": "KWD", "per": "seat per month"}), particulars),
        ("b", json!({"type": "number", "amount": "-20", "unit": "%"}), json!({"owner": null})),
        ("c", json!({"type": "text", "text": "1,5"}), json!({"last_checked_at": null})),
        ("d", json!({"type": "text", "text": "'=quoted"}), json!({"statement": "Total"})),
        ("e", json!({"type": "stock", "in_stock": true, "quantity": 4}), json!({})),
        ("total", json!({"type": "stock", "in_stock": false}), json!({"statement": "total"})),
    ] {
        app.claim(key, value, otherwise).await;
    }
    let written = |mut claims: Value| {
        claims.as_array_mut().unwrap().iter_mut().for_each(|claim| claim["checked_by"] = Value::Null);
        claims
    };
    for export in ["/claims.csv", "/claims"] {
        let empty = App::new(Engine::Sqlite).await;
        empty.admin.import("", app.admin.get(export).await.text).await.ok();
        assert_eq!(written(empty.admin.list("/claims").await), written(app.admin.list("/claims").await), "{export}");
        empty.finish().await;
    }
}

async fn a_long_import_is_one_event(app: &App) {
    let rows: String = (0..2500).map(|number| format!("item{number},Item,5,GBP,,{DANA},2026-03-01,10d\n")).collect();
    app.admin.import("", format!("{HEADER}{rows}")).await.ok();
    assert_has(&app.events("claims.imported").await, json!([{"created": 2500, "count": 2500}]));
    app.pass(10 * DAY).await;
    assert_has(&app.events("claim.overdue").await, json!([{"count": 2500}]));
}
