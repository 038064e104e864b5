//! Health, metrics, and the pages that tell an agent how to connect.

use actix_web::HttpResponse;
use actix_web::http::{StatusCode, header};
use actix_web::web::Data;
use actix_web::{HttpRequest, ResponseError, get};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::{Answered, ok, text};
use super::openapi;
use crate::auth::permits::{Permit, may};
use crate::http::problem::Problem;
use crate::register::Register;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(health)
        .service(readiness)
        .service(metrics)
        .service(openapi_document)
        .service(guide)
        .service(llms_txt)
        .service(pricing);
}

/// The text that the operator has supplied for `/pricing.md`, if any.
#[derive(Clone, Debug, Default)]
pub struct PricingPage(pub Option<String>);

#[derive(Serialize, ToSchema)]
struct Health {
    #[schema(examples("ok"))]
    status: &'static str,
}

/// Whether the process is alive
#[utoipa::path(tag = "service", security(()), responses((status = 200, description = "It is.", body = Health)))]
#[get("/healthz")]
async fn health() -> Answered {
    ok(Health { status: "ok" })
}

/// Whether a check could be answered and stored
#[utoipa::path(tag = "service", security(()), responses((status = 200, description = "It could.", body = Health)))]
#[get("/readyz")]
async fn readiness(register: Data<Register>) -> Answered {
    register.readiness().await?;
    ok(Health { status: "ok" })
}

/// Metrics for Prometheus
#[utoipa::path(tag = "service", responses((status = 200, description = "OpenMetrics text.", body = String, content_type = "application/openmetrics-text")))]
#[get("/metrics")]
async fn metrics(permit: Permit<may::Audit>, register: Data<Register>) -> Answered {
    text("application/openmetrics-text; version=1.0.0", register.metrics_text(&permit).await?)
}

/// This document
#[utoipa::path(tag = "service", security(()), responses((status = 200, description = "OpenAPI 3.1.", body = Object)))]
#[get("/openapi.json")]
async fn openapi_document() -> Answered {
    Ok(HttpResponse::Ok().json(&*openapi::DOCUMENT))
}

fn with_url(page: &str, register: &Register) -> String {
    page.replace("{url}", register.public_url())
}

/// How an agent connects
#[utoipa::path(tag = "service", security(()), responses((status = 200, description = "Markdown.", body = String, content_type = "text/markdown")))]
#[get("/docs.md")]
async fn guide(register: Data<Register>) -> Answered {
    text("text/markdown", with_url(include_str!("../../web/pages/docs.md"), &register))
}

/// Where a model should start
#[utoipa::path(tag = "service", security(()), responses((status = 200, description = "An llms.txt.", body = String, content_type = "text/plain")))]
#[get("/llms.txt")]
async fn llms_txt(register: Data<Register>) -> Answered {
    text("text/plain", with_url(include_str!("../../web/pages/llms.txt"), &register))
}

/// What the service costs to use and to run
#[utoipa::path(tag = "service", security(()), responses((status = 200, description = "Markdown.", body = String, content_type = "text/markdown")))]
#[get("/pricing.md")]
async fn pricing(register: Data<Register>, own: Data<PricingPage>) -> Answered {
    text(
        "text/markdown",
        own.0.clone().unwrap_or_else(|| with_url(include_str!("../../web/pages/pricing.md"), &register)),
    )
}

pub async fn no_such_route(request: HttpRequest) -> Answered {
    let allowed = openapi::methods_of(request.path()).join(", ");
    if allowed.is_empty() {
        return Err(Problem::new(
            StatusCode::NOT_FOUND,
            "not_found",
            "There is no such route. /openapi.json lists them, and /docs.md is the guide.",
        ));
    }
    let mut response =
        Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", format!("This route takes: {allowed}."))
            .error_response();
    if let Ok(methods) = allowed.parse() {
        response.headers_mut().insert(header::ALLOW, methods);
    }
    Ok(response)
}
