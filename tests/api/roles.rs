//! Every route against every role.

use std::collections::BTreeSet;

use crate::rig::*;

on_both_databases!(App: each_route_takes_exactly_its_roles);

const OPEN: &str = "anyone";

/// An admin may call them all. `auditor` is a key, and `inspector` is a person with that role.
const ROUTES: &[(&str, &[&str])] = &[
    (
        OPEN,
        &[
            "GET /healthz",
            "GET /readyz",
            "GET /openapi.json",
            "GET /docs.md",
            "GET /llms.txt",
            "GET /pricing.md",
            "POST /login",
        ],
    ),
    (
        "agent",
        &[
            "POST /check_action",
            "POST /checks/{check_id}/outcome",
            "POST /gateways/litellm/beta/litellm_basic_guardrail_api",
        ],
    ),
    (
        "agent owner auditor inspector",
        &[
            "GET /claims",
            "GET /claims.md",
            "GET /claims/{key}",
            "GET /subjects",
            "GET /escalations",
            "GET /escalations/{id}",
        ],
    ),
    (
        "owner auditor inspector",
        &["GET /checks", "GET /checks/{check_id}", "GET /claims.csv", "GET /claims/{key}/history", "POST /backtest"],
    ),
    ("owner inspector", &["POST /claims/{key}/dispute", "PATCH /users/{email}", "POST /checks/{check_id}/review"]),
    (
        "owner",
        &[
            "POST /claims",
            "PATCH /claims/{key}",
            "DELETE /claims/{key}",
            "POST /claims/import",
            "POST /claims/confirm",
            "POST /claims/{key}/confirm",
            "POST /claims/{key}/resolve",
            "POST /escalations/{id}/dismiss",
        ],
    ),
    (
        "auditor inspector",
        &[
            "GET /checks.csv",
            "GET /checks/{check_id}/proof",
            "GET /report",
            "GET /ledger",
            "GET /ledger/checkpoint",
            "GET /ledger/key",
            "GET /ledger/consistency",
            "GET /metrics",
        ],
    ),
    ("auditor inspector app", &["GET /events"]),
    (
        "app",
        &[
            "GET /grants",
            "POST /grants",
            "GET /grants/{id}",
            "DELETE /grants/{id}",
            "GET /grants/{id}/receipts",
            "GET /watches",
            "GET /revisits",
        ],
    ),
    (
        "agent app",
        &[
            "POST /watches",
            "GET /watches/{id}",
            "PATCH /watches/{id}",
            "DELETE /watches/{id}",
            "POST /revisits",
            "GET /revisits/{id}",
            "DELETE /revisits/{id}",
            "GET /revisits/{id}/evidence",
        ],
    ),
    ("feed", &["POST /sources/{name}/readings"]),
    (
        "",
        &[
            "GET /users",
            "POST /users",
            "DELETE /users/{email}",
            "POST /users/{email}/reset",
            "GET /keys",
            "POST /keys",
            "POST /keys/{name}/replace",
            "DELETE /keys/{name}",
            "POST /erasures",
            "GET /sources",
            "POST /sources",
            "GET /sources/{name}",
            "PATCH /sources/{name}",
            "DELETE /sources/{name}",
            "POST /sources/{name}/read",
            "GET /webhooks",
            "POST /webhooks",
            "POST /webhooks/{id}/replace",
            "DELETE /webhooks/{id}",
            "GET /webhooks/{id}/deliveries",
        ],
    ),
];

async fn each_route_takes_exactly_its_roles(app: &App) {
    let document = app.nobody().get("/openapi.json").await.ok();
    let served = document["paths"].as_object().unwrap().iter().flat_map(|(path, item)| {
        item.as_object().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    let listed = ROUTES.iter().flat_map(|(_, routes)| *routes).map(ToString::to_string);
    assert_eq!(served.collect::<BTreeSet<_>>(), listed.collect(), "the table must list every route");

    let callers = [
        ("nobody", app.nobody()),
        ("forger", app.nobody().with_token("crk_0000")),
        ("admin", app.admin.clone()),
        ("agent", app.agent.clone()),
        ("owner", app.dana.clone()),
        ("inspector", app.person("audit@example.com", "auditor").await),
        ("auditor", app.key("auditor").await),
        ("app", app.key("app").await),
        ("feed", app.key("feed").await),
    ];
    for (roles, route) in ROUTES.iter().flat_map(|(roles, routes)| routes.iter().map(move |route| (*roles, *route))) {
        let (method, path) = route.split_once(' ').unwrap();
        // Nothing has this name and no body is sent, so a caller who is let in changes nothing.
        let path = path.replace("{email}", "none@example.com").replace(['{', '}'], "");
        for (role, caller) in &callers {
            let refusal = match *role {
                _ if roles == OPEN || *role == "admin" || roles.split(' ').any(|allowed| allowed == *role) => None,
                "nobody" | "forger" => Some(401),
                _ => Some(403),
            };
            let answer = caller.send(method, &path, "").await;
            assert_eq!(
                Some(answer.status).filter(|status| matches!(status, 401 | 403 | 500..)),
                refusal,
                "{role}: {route}"
            );
        }
    }
}
