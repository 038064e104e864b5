//! `q` finds what buyers say.

use crate::rig::*;

on_both_databases!(App: the_best_match_is_first);

async fn the_best_match_is_first(app: &App) {
    for (key, statement, more) in [
        ("a.two", "Two-bed house move", json!({})),
        ("b.three", "Three-bed house move", json!({"tags": ["moves"]})),
        ("c.packing", "Packing for a three-bed house move", json!({"tags": ["moves"]})),
        ("d.cancel", "Cancelling a booking", json!({})),
        ("e.own", "Three-bed house move", json!({"customer": "acme"})),
        ("f.van", "Van", json!({"aliases": ["man with a van"]})),
    ] {
        app.claim(key, pounds("10"), merged(json!({"statement": statement}), more)).await;
    }
    for (query, found) in [
        ("q=3+bedroom+house+move", &["b.three", "c.packing", "a.two"][..]),
        ("q=3+bedroom+house+move&limit=1", &["b.three", "c.packing", "a.two"]),
        ("q=3+bedroom+house+move&tag=moves", &["b.three", "c.packing"]),
        ("q=3+bedroom+house+move&customer=acme", &["b.three", "e.own", "c.packing", "a.two"]),
        ("q=cancellation+policy", &["d.cancel"]),
        ("q=how+much+is+a+man+and+van", &["f.van"]),
        ("q=three+move", &["b.three", "c.packing"]),
        ("q=house&limit=1", &["a.two", "b.three", "c.packing"]),
        ("q=piano", &[]),
    ] {
        assert_eq!(each(&app.agent.list(&format!("/claims?{query}")).await, "key"), found, "{query}");
    }
}
