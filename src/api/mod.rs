//! The JSON API. Each handler parses its request, calls one operation and renders the result.

mod audit;
mod checks;
mod claims;
mod escalations;
mod events;
mod extract;
mod follow_ups;
mod litellm;
pub mod openapi;
mod people;
mod service;
mod sources;

use actix_web::{App, web};
use utoipa::OpenApi;
use utoipa_actix_web::AppExt;
use utoipa_actix_web::service_config::ServiceConfig;
use utoipa_swagger_ui::{Config, SwaggerUi};

pub use service::{PricingPage, no_such_route};

/// Routes are tried in order, so the routes for checks come first.
fn documented_routes(config: &mut ServiceConfig) {
    for area in [
        checks::routes,
        litellm::routes,
        claims::routes,
        escalations::routes,
        audit::routes,
        events::routes,
        follow_ups::routes,
        sources::routes,
        people::routes,
        service::routes,
    ] {
        area(config);
    }
}

pub fn routes(config: &mut web::ServiceConfig) {
    documented_routes(&mut ServiceConfig::new(config));
    let swagger = Config::from("/openapi.json").validator_url("none");
    config
        .service(web::redirect("/swagger-ui", "/swagger-ui/"))
        .service(SwaggerUi::new("/swagger-ui/{_:.*}").config(swagger));
}

/// Builds the part of the OpenAPI document that comes from the handlers' own annotations.
fn annotations() -> utoipa::openapi::OpenApi {
    App::new()
        .into_utoipa_app()
        .openapi(openapi::BaseDocument::openapi())
        .configure(documented_routes)
        .split_for_parts()
        .1
}
