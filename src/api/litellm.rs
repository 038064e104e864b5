//! LiteLLM's generic guardrail API. Its request grows with each of its releases, so unknown fields are passed over.

use std::collections::HashMap;

use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, post};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::{Answered, ok};
use crate::auth::permits::{Permit, may};
use crate::http::{body, strict};
use crate::import::chat::ToolCall;
use crate::register::Register;
use crate::register::checks::gateway::{GatewayReply, Prompt};
use domain::limits;
use domain::request::Action;
use domain::types::names::Label;
use domain::types::rejection::Rejection;
use domain::types::serde_text::string_enum;

const PASS_THROUGH: &str = "Replies on a pass-through route cannot be checked against the register of prices. \
    Use /v1/chat/completions, /v1/responses or /v1/messages.";
const STREAMED_COMPLETION: &str = "A stream from /v1/completions cannot be checked against the register of prices. \
    Do not stream it, or use /v1/chat/completions. On Gemini's route, send the key as x-goog-api-key.";
const CUSTOM_TOOL: &str = "The calls of a custom tool cannot be checked against the register of prices on this route. \
    Make it a function, or name it in `unchecked_tools`.";

pub fn routes(config: &mut ServiceConfig) {
    config.service(litellm_guardrail);
}

string_enum! {
    GuardrailInput { Request = "request", Response = "response" }
}

string_enum! {
    GuardrailAction { None = "NONE", Blocked = "BLOCKED" }
}

#[derive(Deserialize, ToSchema)]
#[schema(examples(json!({"input_type": "response", "litellm_call_id": "call-1", "texts": ["Pro is £29 a month."]})))]
struct GuardrailCall {
    /// A `request` is not checked. Its conversation is kept in memory, for the `response` with the same call id.
    input_type: GuardrailInput,
    /// It becomes `action.id`.
    litellm_call_id: Option<String>,
    /// It becomes `action.conversation`.
    litellm_trace_id: Option<String>,
    /// Of a response: its text, perhaps in several parts.
    texts: Option<Vec<String>>,
    /// Of a response: the calls that it makes, in OpenAI's chat form.
    #[schema(value_type = Option<Vec<Object>>)]
    tool_calls: Option<Vec<Value>>,
    /// Of a request: the tools that the model is offered.
    #[schema(value_type = Option<Vec<Object>>)]
    tools: Option<Vec<Value>>,
    /// The conversation, in OpenAI's chat form.
    #[schema(value_type = Option<Vec<Object>>)]
    structured_messages: Option<Vec<Value>>,
    /// Those of the client's request to the proxy.
    request_headers: Option<HashMap<String, String>>,
    request_data: Option<GuardrailCaller>,
    additional_provider_specific_params: Option<GuardrailSettings>,
}

#[derive(Deserialize, ToSchema)]
struct GuardrailCaller {
    /// It becomes `action.recipient`.
    user_api_key_end_user_id: Option<String>,
}

#[derive(Default, Deserialize, ToSchema)]
struct GuardrailSettings {
    /// The tools whose results are the buyer's records.
    records: Option<Vec<String>>,
    /// Other tools whose calls are not checked, since no buyer gets their arguments.
    unchecked_tools: Option<Vec<String>>,
    customer: Option<Label>,
    /// Always answer `NONE`, and record the message as sent.
    shadow: Option<bool>,
    /// The proxy makes this call only for a request that streams. It asks whether that stream can be checked.
    streamed: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct GuardrailAnswer {
    action: GuardrailAction,
    /// With `BLOCKED`: the holding line, or why the route cannot be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked_reason: Option<&'static str>,
}

/// Blocks the call if there is a reason to. LiteLLM could put other text in a reply's place instead, but it would leave
/// the original text in most streams and in `logprobs`.
fn answer(blocked_reason: Option<&'static str>) -> Answered {
    let action = if blocked_reason.is_some() { GuardrailAction::Blocked } else { GuardrailAction::None };
    ok(GuardrailAnswer { action, blocked_reason })
}

impl GuardrailCall {
    /// Returns the reason, if any, why the reply to this request would never be shown to a guardrail.
    /// LiteLLM does not say which route a request came by, so the route is inferred.
    fn why_it_cannot_be_checked(&self, settings: &GuardrailSettings) -> Option<&'static str> {
        let is_streamed = settings.is_streamed();
        if self.structured_messages.is_some() {
            let mut custom = self.tools.iter().flatten().filter_map(|tool| tool["custom"]["name"].as_str());
            return (!is_streamed && custom.any(|name| settings.checks_calls_of(name))).then_some(CUSTOM_TOOL);
        }
        // On a pass-through route the only text is the request's whole body, with the proxy's own notes in it.
        let is_a_body = |text: &String| text.starts_with('{') && text.contains("\"litellm_metadata\": {");
        if matches!(self.texts.as_deref(), Some([text]) if is_a_body(text)) {
            return Some(PASS_THROUGH);
        }
        // Gemini's route sends no structured messages either, but its streams can be checked.
        let is_geminis = self.request_headers.iter().flatten().any(|(name, _)| name.starts_with("x-goog-"));
        (is_streamed && !is_geminis).then_some(STREAMED_COMPLETION)
    }
}

impl GuardrailSettings {
    fn is_streamed(&self) -> bool {
        self.streamed == Some(true)
    }

    fn checks_calls_of(&self, tool: &str) -> bool {
        !self.records.iter().chain(&self.unchecked_tools).flatten().any(|name| name == tool)
    }
}

/// Check a reply for LiteLLM's proxy
///
/// The key may also be sent as `x-api-key`. This is the one route that ignores unknown fields.
#[utoipa::path(tag = "checks", request_body = GuardrailCall, responses((status = 200, description = "What the proxy is to do.", body = GuardrailAnswer)))]
#[post("/gateways/litellm/beta/litellm_basic_guardrail_api")]
async fn litellm_guardrail(
    permit: Permit<may::Check>,
    register: Data<Register>,
    request: HttpRequest,
    payload: Payload,
) -> Answered {
    let (body, share) = (body::read_prompt(&request, payload.into_inner()).await?, register.share_of(&permit));
    let mut call: GuardrailCall = share.run(move || strict::foreign_json(&body)).await??;
    let settings = call.additional_provider_specific_params.take().unwrap_or_default();
    let is_shadow = settings.shadow == Some(true);
    // An id that does not fit is no reason to fail the buyer's request.
    let fitting =
        |id: Option<String>| id.filter(|id| (1..=limits::IDENTIFIER_BYTES).contains(&id.len()) && !id.contains('\0'));
    let action = Action {
        id: fitting(call.litellm_call_id.take()),
        conversation: fitting(call.litellm_trace_id.take()),
        recipient: fitting(call.request_data.take().and_then(|caller| caller.user_api_key_end_user_id)),
        customer: settings.customer.clone(),
        ..Action::default()
    };
    let is_a_request = call.input_type == GuardrailInput::Request;
    if is_a_request {
        let refusal = call.why_it_cannot_be_checked(&settings);
        if refusal.is_some() || settings.is_streamed() {
            return answer(refusal.filter(|_| !is_shadow));
        }
    }
    let (texts, records) = (call.texts.unwrap_or_default(), settings.records.clone().unwrap_or_default());
    let prompt = match call.structured_messages {
        Some(messages) => Some(share.run(move || Prompt::of_messages(&messages, &records)).await?),
        None => is_a_request.then(|| Prompt::of_texts(&texts)),
    };
    if is_a_request {
        if let Some((id, prompt)) = action.id.zip(prompt) {
            register.keep_prompt(&permit, &id, prompt);
        }
        return answer(None);
    }
    let mut calls: Vec<ToolCall> = call.tool_calls.iter().flatten().filter_map(ToolCall::of).collect();
    calls.retain(|call| settings.checks_calls_of(&call.name));
    if calls.len() > limits::GATEWAY_REPLIES {
        return Err(Rejection::over_limit("tool_calls", limits::GATEWAY_REPLIES, "calls").into());
    }
    if texts.len() > limits::GATEWAY_REPLIES {
        return Err(Rejection::over_limit("texts", limits::GATEWAY_REPLIES, "replies").into());
    }
    match register.check_reply(&permit, action, GatewayReply { texts, calls }, prompt, is_shadow).await {
        Err(error) if is_shadow => {
            tracing::warn!(%error, "a reply went out in shadow mode, and was not recorded");
            answer(None)
        }
        holding_line => answer(holding_line?),
    }
}
