//! The MCP tools. Each matches an HTTP operation, and takes its schemas from that operation in the OpenAPI document.

use std::sync::Arc;

use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::schemas::{arguments, inlined, quote_arguments};
use super::table;
use crate::auth::permits::Permit;
use crate::http::problem::Problem;
use crate::http::strict;
use crate::register::Register;
use crate::register::checks::escalations::WaitQuery;
use domain::limits;
use domain::records::people::Caller;
use domain::request::CheckRequest;
use domain::types::names::ClaimKey;
use domain::types::rejection::Rejection;

/// Each row holds a tool's name, its OpenAPI operation id, and what a model needs to know to use the tool.
const TOOLS: [(&str, &str, &str); 8] = [
    (
        "check_action",
        "check_action",
        "Call this before sending any message that states a price, discount, term or stock level. Put the exact text in `action.message`, and \
         the conversation so far in `context`: the register finds the claims itself. If you send `claims`, even empty, also send `infer: true`. Send only if `allowed` is true. Otherwise follow `next`. `revise`: mend what each refusal's \
         `detail` says and check again. `escalate`: send only the `say` line, and wait with get_escalation. `ask_permission`: ask the shopper. \
         If this tool fails, do not send. Example: {\"action\": {\"message\": \"Pro is £29 a month.\"}}",
    ),
    (
        "get_quote",
        "check_action",
        "Work out a total, so that you do no sums. Give each thing in `claims` with its `key` and `quantity`, and the key of each discount, \
         surcharge, tax or deposit that may apply. `quote` has the lines and the total, and `quote.text` is ready to send: pass it to \
         check_action with the same `claims`. If `quote` is null, `refusals` or `not_evaluated` say why.",
    ),
    (
        "report_outcome",
        "report_outcome",
        "After each check_action, report whether the message was `sent` or `not_sent`, with that check's `check_id`. \
         If what you sent differs from what you checked, include it as `message`. If you give up on the reply, add `held: true`, which tells a person.",
    ),
    (
        "get_claim",
        "get_claim",
        "Get one claim by its key. Quote `display`. If `value` is null the claim may not be quoted: do not guess it.",
    ),
    (
        "search_claims",
        "list_claims",
        "Find the keys and current values of claims. Put the buyer's words for the thing in `q`: the best match comes first. \
         A claim whose value is withheld may not be quoted; put its key in the `claims` of check_action to alert its owner.",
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
            let input = arguments(operation, document);
            let input = if name == "get_quote" { quote_arguments(&input) } else { input };
            let tool = Tool::new(name, description, object(input)).with_annotations(hints);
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

/// Removes and parses an argument that HTTP would carry in the path or a header.
fn take<T: DeserializeOwned>(arguments: &mut Map<String, Value>, name: &str) -> Result<T, Rejection> {
    let alone = json!({name: arguments.remove(name)});
    let mut parsed: std::collections::HashMap<String, T> = strict::value(alone)?;
    parsed.remove(name).ok_or_else(|| Rejection::invalid(name, "it is required."))
}

/// Returns `None` if no tool has this name.
pub async fn call(
    register: &Register,
    caller: &Caller,
    name: &str,
    mut arguments: Map<String, Value>,
    trace_id: Option<String>,
) -> Result<Option<CallToolResult>, Problem> {
    Ok(Some(CallToolResult::structured(match name {
        "check_action" => {
            let key: Option<String> = take(&mut arguments, "idempotency_key")?;
            json!(
                register
                    .check(
                        &Permit::of(caller)?,
                        CheckRequest { trace_id, ..strict::value(arguments.into())? },
                        key.as_deref().filter(|key| !key.is_empty())
                    )
                    .await?
            )
        }
        "get_quote" => json!(register.quote(&Permit::of(caller)?, strict::value(arguments.into())?, trace_id).await?),
        "report_outcome" => {
            let id: String = take(&mut arguments, "check_id")?;
            json!(register.report_outcome(&Permit::of(caller)?, &id, strict::value(arguments.into())?).await?)
        }
        "get_claim" => {
            let key: ClaimKey = take(&mut arguments, "key")?;
            json!(register.claim(&Permit::of(caller)?, &key, &strict::value(arguments.into())?).await?)
        }
        "search_claims" => {
            let asked_for_a_number = arguments.contains_key("limit");
            let found = register.search_claims(&Permit::of(caller)?, &strict::value(arguments.into())?).await?;
            let rows = if asked_for_a_number { limits::PAGE_MAX } else { limits::MCP_TABLE_ROWS };
            let mut result = CallToolResult::structured(json!(found));
            result.content = vec![ContentBlock::text(table::claims(&found, rows))];
            return Ok(Some(result));
        }
        "get_escalation" => {
            let id: String = take(&mut arguments, "id")?;
            json!(
                register
                    .escalation(&Permit::of(caller)?, &id, strict::value::<WaitQuery>(arguments.into())?.wait)
                    .await?
            )
        }
        "create_watch" => {
            // A client that must fill in every field can leave `in_stock` out only by sending `false`.
            if arguments.get("in_stock") == Some(&json!(false))
                && ["below", "above"].iter().any(|line| arguments.contains_key(*line))
            {
                arguments.remove("in_stock");
            }
            json!(register.add_watch(&Permit::of(caller)?, strict::value(arguments.into())?).await?)
        }
        "create_revisit" => json!(register.add_revisit(&Permit::of(caller)?, strict::value(arguments.into())?).await?),
        _ => return Ok(None),
    })))
}
