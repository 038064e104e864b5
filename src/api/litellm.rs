//! LiteLLM's generic guardrail API. Its request grows with each of its releases, so unknown fields are passed over.

use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, post};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::{Answered, ok};
use crate::auth::permits::{Permit, may};
use crate::http::{body, strict};
use crate::import::chat::{Chat, ChatMessage};
use crate::register::Register;
use domain::limits;
use domain::request::{Action, Turn};
use domain::types::names::Label;
use domain::types::rejection::Rejection;
use domain::types::serde_text::string_enum;

pub fn routes(config: &mut ServiceConfig) {
    config.service(litellm_guardrail);
}

string_enum! {
    GuardrailInput { Request = "request", Response = "response" }
}

string_enum! {
    GuardrailAction { None = "NONE", Intervened = "GUARDRAIL_INTERVENED", Blocked = "BLOCKED" }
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
    /// Of a response: each is checked as a plain message.
    texts: Option<Vec<String>>,
    /// The conversation, in OpenAI's chat form.
    #[schema(value_type = Option<Vec<Object>>)]
    structured_messages: Option<Vec<ChatMessage>>,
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
    customer: Option<Label>,
    /// Always answer `NONE`, and record the message as sent.
    shadow: Option<bool>,
    /// Answer `BLOCKED` where it would be `GUARDRAIL_INTERVENED`.
    block: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct GuardrailAnswer {
    action: GuardrailAction,
    /// With `GUARDRAIL_INTERVENED`: the texts, with a holding line in place of each that was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    texts: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked_reason: Option<&'static str>,
    /// All of each text, so that nothing of a stream is released before its end has been checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stream_holdback_chars: Vec<usize>,
}

const LET_THROUGH: GuardrailAnswer = GuardrailAnswer {
    action: GuardrailAction::None,
    texts: None,
    blocked_reason: None,
    stream_holdback_chars: Vec::new(),
};

impl GuardrailSettings {
    fn turns(&self, messages: Vec<ChatMessage>) -> Vec<Turn> {
        let records: Vec<&str> = self.records.iter().flatten().map(String::as_str).collect();
        let mut chat = Chat::new(&records);
        messages.into_iter().filter_map(|message| chat.turn(message).ok()).collect()
    }

    fn answer(&self, texts: Vec<String>, holding_line: Option<&'static str>) -> GuardrailAnswer {
        let stream_holdback_chars = texts.iter().map(|text| text.chars().count()).collect();
        match holding_line {
            _ if self.shadow == Some(true) => LET_THROUGH,
            None => GuardrailAnswer { stream_holdback_chars, ..LET_THROUGH },
            Some(_) if self.block == Some(true) => {
                GuardrailAnswer { action: GuardrailAction::Blocked, blocked_reason: holding_line, ..LET_THROUGH }
            }
            Some(_) => GuardrailAnswer {
                action: GuardrailAction::Intervened,
                texts: Some(texts),
                blocked_reason: None,
                stream_holdback_chars,
            },
        }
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
    let call: GuardrailCall = strict::foreign_json(&body::read_prompt(&request, payload.into_inner()).await?)?;
    let settings = call.additional_provider_specific_params.unwrap_or_default();
    let prompt = call.structured_messages.map(|messages| settings.turns(messages));
    // An id that does not fit is no reason to fail the buyer's request.
    let fitting =
        |id: Option<String>| id.filter(|id| (1..=limits::IDENTIFIER_BYTES).contains(&id.len()) && !id.contains('\0'));
    let action = Action {
        id: fitting(call.litellm_call_id),
        conversation: fitting(call.litellm_trace_id),
        recipient: fitting(call.request_data.and_then(|caller| caller.user_api_key_end_user_id)),
        customer: settings.customer.clone(),
        ..Action::default()
    };
    if call.input_type == GuardrailInput::Request {
        if let Some((id, turns)) = action.id.zip(prompt) {
            register.keep_prompt(&permit, &id, turns);
        }
        return ok(LET_THROUGH);
    }
    let (mut texts, is_shadow, mut held) = (call.texts.unwrap_or_default(), settings.shadow == Some(true), None);
    if texts.len() > limits::GATEWAY_REPLIES {
        return Err(Rejection::over_limit("texts", limits::GATEWAY_REPLIES, "replies").into());
    }
    for text in texts.iter_mut().filter(|text| !text.trim().is_empty()) {
        let action = Action { message: Some(text.replace('\0', "")), ..action.clone() };
        match register.check_reply(&permit, action, prompt.clone(), is_shadow).await {
            Ok(None) => {}
            Ok(Some(line)) => (*text, held) = (line.into(), Some(line)),
            Err(error) if is_shadow => tracing::warn!(%error, "a reply went out in shadow mode, and was not recorded"),
            Err(error) => return Err(error.into()),
        }
    }
    ok(settings.answer(texts, held))
}
