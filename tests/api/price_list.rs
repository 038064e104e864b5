//! The price list for a prompt.

use crate::rig::*;

on_both_databases!(App: it_has_only_what_may_be_quoted, a_long_list_says_that_there_is_more);

async fn it_has_only_what_may_be_quoted(app: &App) {
    app.claim("pro", pounds("29"), json!({"statement": "Pro | <b>plan</b>", "tags": ["plans"]})).await;
    app.claim("own", pounds("22"), json!({"statement": "Contract", "customer": "acme"})).await;
    app.overdue_price("old", "79").await;
    for reader in [&app.agent, &app.admin] {
        let list = reader.get("/claims.md").await;
        assert_eq!(list.header("content-type"), "text/markdown; charset=utf-8");
        assert_says(&list.text, r"| Pro \| \<b>plan\</b> | £29.00 | pro |");
        assert_says(&list.text, "- A plan (old)");
        assert!(!list.text.contains("79") && !list.text.contains("Contract"), "{}", list.text);
    }
    assert_says(&app.agent.get("/claims.md?customer=acme&q=our+contract").await.text, "£22.00");
    assert!(!app.agent.get("/claims.md?tag=plans").await.text.contains("old"));
    app.nobody().get("/claims.md").await.expect(401);
}

async fn a_long_list_says_that_there_is_more(app: &App) {
    for (count, has_more) in [(500, false), (501, true)] {
        let rows: String = (0..count).map(|number| format!("k{number},Thing {number},1\n")).collect();
        app.admin.import("currency=GBP&review_interval=90d", format!("key,statement,value\n{rows}")).await.ok();
        let list = app.agent.get("/claims.md").await.text;
        assert_eq!((list.matches("Thing").count(), list.contains("There are more")), (500, has_more));
    }
}
