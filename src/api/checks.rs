use actix_web::web::Data;
use actix_web::{HttpRequest, post};
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::{Answered, Body, Segment, ok};
use crate::auth::permits::{Permit, may};
use crate::http::request::trace_id;
use crate::register::Register;
use crate::register::checks::outcomes::{OutcomeReport, ReportedOutcome};
use domain::answers::check::Answer;
use domain::request::CheckRequest;
use domain::types::rejection::Rejection;

pub fn routes(config: &mut ServiceConfig) {
    config.service(check_action).service(report_outcome);
}

/// Check an action before sending it
///
/// A well-formed check always answers 200, allowed or not, and only once its record is durable. Anything else means "do not send".
#[utoipa::path(
    tag = "checks",
    request_body = CheckRequest,
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, description = "With the same body, gives the first answer again for 24 hours."),
        ("traceparent" = Option<String>, Header, nullable = false, description = "W3C Trace Context. Its trace id is kept with the check.")),
    responses((status = 200, description = "The verdict.", body = Answer)),
)]
#[post("/check_action")]
async fn check_action(
    permit: Permit<may::Check>,
    register: Data<Register>,
    request: HttpRequest,
    body: Body<CheckRequest>,
) -> Answered {
    let key = request.headers().get("idempotency-key").map(|key| std::str::from_utf8(key.as_bytes())).transpose();
    let key = key.map_err(|_| Rejection::invalid("Idempotency-Key", "send it as UTF-8."))?;
    ok(register
        .check(&permit, CheckRequest { trace_id: trace_id(&request), ..body.0 }, key.filter(|key| !key.is_empty()))
        .await?)
}

/// Report what went out
///
/// `not_sent` may become `sent`. The way back is 409.
#[utoipa::path(tag = "checks", request_body = OutcomeReport, responses((status = 200, description = "Recorded.", body = ReportedOutcome)))]
#[post("/checks/{check_id}/outcome")]
async fn report_outcome(
    permit: Permit<may::Check>,
    register: Data<Register>,
    id: Segment<String>,
    body: Body<OutcomeReport>,
) -> Answered {
    ok(register.report_outcome(&permit, &id.0, body.0).await?)
}
