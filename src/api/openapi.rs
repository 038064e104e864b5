//! The OpenAPI document: the handlers' annotations, plus what holds for every route and so is said once.

use std::sync::LazyLock;

use actix_web::dev::ResourceDef;
use actix_web::http::Method;
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::http::problem::Problem;
use domain::answers::event::EventData;
use domain::ledger::entry::LedgerLine;
use domain::records::webhook::EventType;
use domain::request::{Action, Citation};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "claims-register",
        description = "A register of the prices and other claims that agents quote. Call `POST /check_action` before sending, \
                       and send only if `allowed` is true. `/docs.md` is the guide.\n\n\
                       An unknown field or parameter is an error. Enumerations may grow: where you meet a value that you do not know, go by `allowed`.",
        license(name = "MIT OR Apache-2.0", identifier = "MIT OR Apache-2.0"),
    ),
    components(schemas(Problem, Action, Citation, LedgerLine))
)]
pub struct BaseDocument;

pub static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
    let mut document = json!(crate::api::annotations());
    document["security"] = json!([{"bearer": []}]);
    document["components"]["securitySchemes"] = json!({"bearer": {"type": "http", "scheme": "bearer", "description": "An API key, or the token from `POST /login`."}});
    document["components"]["responses"] =
        ERRORS.iter().map(|(status, name, meaning)| (*name, error_answer(*status, meaning))).collect();
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in item.as_object_mut().into_iter().flatten() {
            complete(path, method, operation);
        }
    }
    document["webhooks"] = EventType::ALL.iter().map(|kind| (kind.as_str(), webhook(*kind))).collect();
    document
});

fn webhook(kind: EventType) -> Value {
    let schema = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});
    let narrowed = json!({"properties": {"type": {"const": kind}, "data": schema(&EventData::schema_name(kind))}});
    let body =
        json!({"required": true, "content": {"application/json": {"schema": {"allOf": [schema("Event"), narrowed]}}}});
    let responses = json!({"2XX": {"description": "Delivered."}, "410": {"description": "The webhook is disabled."}});
    json!({"post": {"tags": ["events"], "summary": format!("The `{kind}` event"), "security": [{}], "requestBody": body, "responses": responses}})
}

const ERRORS: [(u16, &str, &str); 10] = [
    (400, "Malformed", "The body is not JSON, or was cut off."),
    (401, "Unauthenticated", "No key or token, or one that no longer works."),
    (403, "Forbidden", "The caller's role may not do this, or the claim or grant does not allow it."),
    (404, "NotFound", "There is no such thing."),
    (408, "Timeout", "The body did not arrive in time."),
    (409, "Conflict", "It conflicts with the register's present state."),
    (413, "TooLarge", "The body is over its limit."),
    (422, "Invalid", "A field or parameter is wrong. `detail` names it."),
    (429, "RateLimited", "Too many requests."),
    (503, "Unavailable", "It could not be done or recorded. Do not send."),
];

fn error_answer(status: u16, meaning: &str) -> Value {
    let mut answer = json!({"description": meaning, "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}});
    if matches!(status, 429 | 503) {
        answer["headers"] = json!({"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}});
    }
    answer
}

fn path_parameter(path: &str) -> Option<Value> {
    let name = path.split_once('{')?.1.split_once('}')?.0;
    let example = match name {
        "key" => "pro.price",
        "email" => "dana@example.com",
        "name" => "shop",
        _ if path.starts_with("/checks") => "chk_000000000041",
        _ if path.starts_with("/escalations") => "esc_000000000041_0",
        _ => "the-id-from-its-creation",
    };
    Some(
        json!({"name": name, "in": "path", "required": true, "schema": {"type": "string", "minLength": 1}, "example": example}),
    )
}

fn complete(path: &str, method: &str, operation: &mut Value) {
    let others =
        operation["parameters"].as_array().into_iter().flatten().filter(|parameter| parameter["in"] != "path").cloned();
    operation["parameters"] = path_parameter(path).into_iter().chain(others).collect();
    let (is_open, has_body, writes) =
        (operation.get("security").is_some(), operation.get("requestBody").is_some(), method != "get");
    for (status, name, _) in ERRORS {
        let applies = match status {
            400 | 408 | 413 => has_body,
            401 | 422 | 429 => !is_open || has_body,
            403 => !is_open,
            404 => path.contains('{') || (writes && !is_open),
            409 => !is_open && (writes || path.ends_with("/evidence")),
            _ => true,
        };
        if applies {
            operation["responses"][status.to_string()] = json!({"$ref": format!("#/components/responses/{name}")});
        }
    }
}

pub fn text() -> String {
    format!("{:#}\n", *DOCUMENT)
}

pub fn takes_query(method: &Method, route: &str) -> bool {
    let parameters = DOCUMENT["paths"][route][method.as_str().to_lowercase()]["parameters"].as_array();
    parameters.into_iter().flatten().any(|parameter| parameter["in"] == "query")
}

/// Returns the HTTP methods that the API answers at this path.
pub fn methods_of(path: &str) -> Vec<String> {
    static ROUTES: LazyLock<Vec<(ResourceDef, Vec<String>)>> = LazyLock::new(|| {
        let methods =
            |item: &Value| item.as_object().into_iter().flatten().map(|(method, _)| method.to_uppercase()).collect();
        DOCUMENT["paths"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(route, item)| (ResourceDef::new(route.as_str()), methods(item)))
            .collect()
    });
    ROUTES.iter().filter(|(route, _)| route.is_match(path)).flat_map(|(_, methods)| methods.clone()).collect()
}
