use actix_web::web::Data;
use actix_web::{delete, get, patch, post};
use domain::answers::source::ReadReportView;
use domain::answers::source::SourceView;
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::Admin;
use super::extract::{Answered, Body, Parameters, Segment, created, no_content, ok};
use crate::auth::permits::{Permit, may};
use crate::register::Register;
use crate::register::paging::{Page, Paging};
use crate::register::sources::pushes::Push;
use crate::register::sources::settings::{NewSource, SourcePatch};
use domain::types::names::Name;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(list_sources)
        .service(create_source)
        .service(get_source)
        .service(change_source)
        .service(remove_source)
        .service(read_source)
        .service(push_readings);
}

/// List sources
#[utoipa::path(tag = "sources", params(Paging), responses((status = 200, description = "Each with its last read.", body = Page<SourceView>)))]
#[get("/sources")]
async fn list_sources(permit: Admin, register: Data<Register>, paging: Parameters<Paging>) -> Answered {
    ok(register.sources(&permit, &paging.0).await?.map(SourceView::from))
}

/// Add a source
#[utoipa::path(tag = "sources", request_body = NewSource, responses((status = 201, description = "The source.", body = SourceView)))]
#[post("/sources")]
async fn create_source(permit: Admin, register: Data<Register>, body: Body<NewSource>) -> Answered {
    created(SourceView::from(register.add_source(&permit, body.0).await?))
}

/// Get a source
#[utoipa::path(tag = "sources", responses((status = 200, description = "The source.", body = SourceView)))]
#[get("/sources/{name}")]
async fn get_source(permit: Admin, register: Data<Register>, name: Segment<Name>) -> Answered {
    ok(SourceView::from(register.source(&permit, &name.0).await?))
}

/// Change a source
///
/// A new owner or limit reaches its claims. One that has `every` is read again within a minute.
#[utoipa::path(tag = "sources", request_body = SourcePatch, responses((status = 200, description = "The source.", body = SourceView)))]
#[patch("/sources/{name}")]
async fn change_source(
    permit: Admin,
    register: Data<Register>,
    name: Segment<Name>,
    body: Body<SourcePatch>,
) -> Answered {
    ok(SourceView::from(register.change_source(&permit, &name.0, &body.0).await?))
}

/// Remove a source
///
/// Its claims stay as last read, and grow overdue.
#[utoipa::path(tag = "sources", responses((status = 204, description = "Removed.")))]
#[delete("/sources/{name}")]
async fn remove_source(permit: Admin, register: Data<Register>, name: Segment<Name>) -> Answered {
    no_content(register.remove_source(&permit, name.0).await?)
}

/// Read a source now
///
/// A failed or empty read answers 200 too, and changes no claim.
#[utoipa::path(tag = "sources", responses((status = 200, description = "How the read went.", body = ReadReportView)))]
#[post("/sources/{name}/read")]
async fn read_source(permit: Admin, register: Data<Register>, name: Segment<Name>) -> Answered {
    ok(ReadReportView::from(register.read_source(&permit, &name.0).await?))
}

/// Push readings to a `push` source
#[utoipa::path(tag = "sources", request_body = Push, responses((status = 200, description = "What they did.", body = ReadReportView)))]
#[post("/sources/{name}/readings")]
async fn push_readings(
    permit: Permit<may::PushReadings>,
    register: Data<Register>,
    name: Segment<Name>,
    body: Body<Push>,
) -> Answered {
    ok(ReadReportView::from(register.push_readings(&permit, &name.0, body.0).await?))
}
