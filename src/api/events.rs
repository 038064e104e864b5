use actix_web::web::Data;
use actix_web::{delete, get, post};
use domain::answers::webhook::WebhookView;
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::Admin;
use super::extract::{Answered, Body, Parameters, Segment, created, no_content, ok};
use crate::auth::permits::{Permit, may};
use crate::register::Register;
use crate::register::admin::webhooks::{AddedWebhook, NewAddress, NewWebhook};
use crate::register::audit::events::EventQuery;
use crate::register::paging::{Page, Paging};
use crate::store::tables::deliveries::Delivery;
use domain::answers::event::Event;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(list_events)
        .service(list_webhooks)
        .service(create_webhook)
        .service(replace_webhook)
        .service(remove_webhook)
        .service(list_deliveries);
}

/// List events, oldest first, or wait for the next
#[utoipa::path(tag = "events", params(EventQuery), responses((status = 200, description = "`next_cursor` is always set.", body = Page<Event>)))]
#[get("/events")]
async fn list_events(
    permit: Permit<may::ReadEvents>,
    register: Data<Register>,
    query: Parameters<EventQuery>,
) -> Answered {
    ok(register.events(&permit, &query.0).await?)
}

/// List webhooks
#[utoipa::path(tag = "events", params(Paging), responses((status = 200, description = "Without their addresses and secrets.", body = Page<WebhookView>)))]
#[get("/webhooks")]
async fn list_webhooks(permit: Admin, register: Data<Register>, paging: Parameters<Paging>) -> Answered {
    ok(register.webhooks(&permit, &paging.0).await?.map(WebhookView::from))
}

/// Add a webhook
///
/// Events are delivered as Standard Webhooks, at least once.
#[utoipa::path(tag = "events", request_body = NewWebhook, responses((status = 201, description = "With its secret, this once.", body = AddedWebhook)))]
#[post("/webhooks")]
async fn create_webhook(permit: Admin, register: Data<Register>, body: Body<NewWebhook>) -> Answered {
    created(register.add_webhook(&permit, body.0).await?)
}

/// Give a webhook an address and a new secret
///
/// What has not been delivered is sent there.
#[utoipa::path(tag = "events", request_body = NewAddress, responses((status = 200, description = "With its new secret, this once.", body = AddedWebhook)))]
#[post("/webhooks/{id}/replace")]
async fn replace_webhook(
    permit: Admin,
    register: Data<Register>,
    id: Segment<String>,
    body: Body<NewAddress>,
) -> Answered {
    ok(register.replace_endpoint(&permit, &id.0, body.0).await?)
}

/// Remove a webhook
#[utoipa::path(tag = "events", responses((status = 204, description = "Removed.")))]
#[delete("/webhooks/{id}")]
async fn remove_webhook(permit: Admin, register: Data<Register>, id: Segment<String>) -> Answered {
    no_content(register.remove_webhook(&permit, &id.0).await?)
}

/// List a webhook's deliveries, newest first
#[utoipa::path(tag = "events", params(Paging), responses((status = 200, description = "Of the last 30 days.", body = Page<Delivery>)))]
#[get("/webhooks/{id}/deliveries")]
async fn list_deliveries(
    permit: Admin,
    register: Data<Register>,
    id: Segment<String>,
    paging: Parameters<Paging>,
) -> Answered {
    ok(register.deliveries(&permit, &id.0, &paging.0).await?)
}
