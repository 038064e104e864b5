//! The tools. Each is an HTTP operation, and takes its schemas from that operation's entry in the OpenAPI document.

use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::auth::permits::Permit;
use crate::domain::records::people::Caller;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::rejection::Rejection;
use crate::http::problem::Problem;
use crate::http::strict;
use crate::register::Register;
use crate::register::checks::escalations::WaitQuery;

/// The name, the operation, and what a model needs to know to use it.
const TOOLS: [(&str, &str, &str); 7] = [
    (
        "check_action",
        "check_action",
        "Call this before sending any message that states a price, discount, term or stock level. Put the exact text in `action.message`, and \
         the conversation so far in `context`: the register finds the claims itself. Send only if `allowed` is true. Otherwise follow `next`. `revise`: mend what each refusal's \
         `detail` says and check again. `escalate`: send only the `say` line, and wait with get_escalation. `ask_permission`: ask the shopper. \
         If this tool fails, do not send. Example: {\"action\": {\"message\": \"Pro is £29 a month.\"}}",
    ),
    (
        "report_outcome",
        "report_outcome",
        "After each check_action, report whether the message was `sent` or `not_sent`, with that check's `check_id`. \
         If what you sent differs from what you checked, include it as `message`.",
    ),
    (
        "get_claim",
        "get_claim",
        "Get one claim by its key. Quote `display`. If `value` is null the claim may not be quoted: do not guess it.",
    ),
    (
        "search_claims",
        "list_claims",
        "Find the keys and current values of claims. Put one or two words of the product's name in `q`: all of them must occur. \
         A claim whose `value` is null may not be quoted; put its key in the `claims` of check_action to alert its owner.",
    ),
    (
        "get_escalation",
        "get_escalation",
        "Wait for an owner, using the `escalation_id` of a refusal as `id` and `wait: 30`. `resolved`: get the claim and check again. \
         `dismissed`: tell the buyer that you cannot confirm it. `open`: call again later.",
    ),
    (
        "create_watch",
        "create_watch",
        "Have the shopper told when a claim crosses a line. Give exactly one of `below`, `above` and `in_stock`, and the id of the shopper's \
         grant, which must have `deliver` and `observe`.",
    ),
    (
        "create_revisit",
        "create_revisit",
        "Repeat a product search for the shopper, at most once a day, and report when it finds something new. \
         Needs the id of the shopper's grant, which must have `deliver` and `observe`.",
    ),
];

pub struct Tools(pub(super) Vec<Tool>);

/// Many clients do not follow `$ref`.
fn inlined(schema: &Value, document: &Value) -> Value {
    match schema {
        Value::Array(items) => items.iter().map(|item| inlined(item, document)).collect(),
        Value::Object(fields) => {
            let target =
                fields.get("$ref").and_then(|reference| document.pointer(reference.as_str()?.strip_prefix('#')?));
            let mut merged = target.map_or(json!({}), |target| inlined(target, document));
            for (name, field) in fields.iter().filter(|(name, _)| *name != "$ref") {
                merged[name] = inlined(field, document);
            }
            merged
        }
        plain => plain.clone(),
    }
}

/// The body's fields, with the path, the query and the idempotency key beside them.
fn arguments(operation: &Value, document: &Value) -> Value {
    let body = operation.pointer("/requestBody/content/application~1json/schema");
    let mut schema = body.map_or(json!({"type": "object", "properties": {}, "additionalProperties": false}), |body| {
        inlined(body, document)
    });
    let mut required = schema["required"].as_array().cloned().unwrap_or_default();
    for parameter in
        operation["parameters"].as_array().into_iter().flatten().filter(|parameter| parameter["name"] != "as_of")
    {
        let name = parameter["name"].as_str().unwrap_or("").to_lowercase().replace('-', "_");
        schema["properties"][&name] = inlined(&parameter["schema"], document);
        if let Some(description) = parameter.get("description") {
            schema["properties"][&name]["description"] = description.clone();
        }
        required.extend((parameter["required"] == true).then(|| name.into()));
    }
    schema["required"] = required.into();
    schema
}

impl Tools {
    pub fn from_openapi(document: &Value) -> Self {
        let operations =
            || document["paths"].as_object().into_iter().flatten().filter_map(|(_, item)| item.as_object()).flatten();
        let object = |schema: Value| Arc::new(if let Value::Object(fields) = schema { fields } else { Map::new() });
        let tool = |(name, operation_id, description): (&'static str, &str, &'static str)| {
            let (method, operation) = operations().find(|(_, operation)| operation["operationId"] == operation_id)?;
            let answer = ["200", "201"]
                .iter()
                .find_map(|status| operation["responses"][status].pointer("/content/application~1json/schema"))?;
            let hints = ToolAnnotations::new().read_only(method == "get").destructive(false).open_world(false);
            let tool = Tool::new(name, description, object(arguments(operation, document))).with_annotations(hints);
            Some(
                tool.with_raw_output_schema(object(
                    json!({"type": "object"})
                        .as_object()?
                        .clone()
                        .into_iter()
                        .chain(inlined(answer, document).as_object()?.clone())
                        .collect(),
                )),
            )
        };
        Self(TOOLS.into_iter().filter_map(tool).collect())
    }
}

/// Takes out what HTTP would carry in the path or a header.
fn take<T: DeserializeOwned>(arguments: &mut Map<String, Value>, name: &str) -> Result<T, Rejection> {
    let alone = json!({name: arguments.remove(name)});
    let mut parsed: std::collections::HashMap<String, T> = strict::value(alone)?;
    parsed.remove(name).ok_or_else(|| Rejection::invalid(name, "it is required."))
}

/// `None` if there is no such tool.
pub async fn call(
    register: &Register,
    caller: &Caller,
    name: &str,
    mut arguments: Map<String, Value>,
) -> Result<Option<Value>, Problem> {
    Ok(Some(match name {
        "check_action" => {
            let key: Option<String> = take(&mut arguments, "idempotency_key")?;
            json!(
                register
                    .check(
                        &Permit::of(caller)?,
                        strict::value(arguments.into())?,
                        key.as_deref().filter(|key| !key.is_empty())
                    )
                    .await?
            )
        }
        "report_outcome" => {
            let id: String = take(&mut arguments, "check_id")?;
            json!(register.report_outcome(&Permit::of(caller)?, &id, strict::value(arguments.into())?).await?)
        }
        "get_claim" => {
            let key: ClaimKey = take(&mut arguments, "key")?;
            json!(register.claim(&Permit::of(caller)?, &key, &strict::value(arguments.into())?).await?)
        }
        "search_claims" => json!(register.claims(&Permit::of(caller)?, &strict::value(arguments.into())?).await?),
        "get_escalation" => {
            let id: String = take(&mut arguments, "id")?;
            json!(
                register
                    .escalation(&Permit::of(caller)?, &id, strict::value::<WaitQuery>(arguments.into())?.wait)
                    .await?
            )
        }
        "create_watch" => json!(register.add_watch(&Permit::of(caller)?, strict::value(arguments.into())?).await?),
        "create_revisit" => json!(register.add_revisit(&Permit::of(caller)?, strict::value(arguments.into())?).await?),
        _ => return Ok(None),
    }))
}
