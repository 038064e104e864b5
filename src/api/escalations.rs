use actix_web::web::Data;
use actix_web::{get, post};
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::{Answered, Body, Parameters, Segment, ok};
use crate::auth::permits::{Permit, may};
use crate::register::Register;
use crate::register::checks::escalations::{Dismissal, EscalationQuery, EscalationView, WaitQuery};
use crate::register::paging::Page;

pub fn routes(config: &mut ServiceConfig) {
    config.service(list_escalations).service(get_escalation).service(dismiss_escalation);
}

/// List escalations, newest first
#[utoipa::path(tag = "escalations", params(EscalationQuery), responses((status = 200, description = "A page of them.", body = Page<EscalationView>)))]
#[get("/escalations")]
async fn list_escalations(
    permit: Permit<may::ReadClaims>,
    register: Data<Register>,
    query: Parameters<EscalationQuery>,
) -> Answered {
    ok(register.escalations(&permit, &query.0).await?)
}

/// Get an escalation, or wait for it to end
#[utoipa::path(tag = "escalations", params(WaitQuery), responses((status = 200, description = "As soon as it ends, or when the wait is over.", body = EscalationView)))]
#[get("/escalations/{id}")]
async fn get_escalation(
    permit: Permit<may::ReadClaims>,
    register: Data<Register>,
    id: Segment<String>,
    wait: Parameters<WaitQuery>,
) -> Answered {
    ok(register.escalation(&permit, &id.0, wait.0.wait).await?)
}

/// Dismiss an escalation
#[utoipa::path(tag = "escalations", request_body = Dismissal, responses((status = 200, description = "Dismissed.", body = EscalationView)))]
#[post("/escalations/{id}/dismiss")]
async fn dismiss_escalation(
    permit: Permit<may::KeepClaims>,
    register: Data<Register>,
    id: Segment<String>,
    body: Body<Dismissal>,
) -> Answered {
    ok(register.dismiss(&permit, &id.0, body.0).await?)
}
