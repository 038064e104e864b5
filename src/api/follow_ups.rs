use actix_web::web::Data;
use actix_web::{delete, get, patch, post};
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::{Answered, Body, Parameters, Segment, created, no_content, ok};
use crate::auth::permits::{Permit, may};
use crate::register::Register;
use crate::register::audit::check_record::CheckRecord;
use crate::register::follow_ups::grants::GrantView;
use crate::register::follow_ups::revisits::RevisitView;
use crate::register::follow_ups::watches::{FollowUpQuery, NewWatch, WatchPatch, WatchView};
use crate::register::paging::{Page, Paging};
use domain::answers::evidence::Evidence;
use domain::decide::follow_ups::grants::NewGrant;
use domain::decide::follow_ups::revisits::NewRevisit;

pub fn routes(config: &mut ServiceConfig) {
    config.service(list_grants).service(create_grant).service(get_grant).service(revoke_grant).service(list_receipts);
    config.service(list_watches).service(create_watch).service(get_watch).service(change_watch).service(end_watch);
    config
        .service(list_revisits)
        .service(create_revisit)
        .service(get_revisit)
        .service(end_revisit)
        .service(get_evidence);
}

type Id = Segment<String>;

/// List grants, newest first
#[utoipa::path(tag = "grants", params(Paging), responses((status = 200, description = "A page of grants.", body = Page<GrantView>)))]
#[get("/grants")]
async fn list_grants(
    permit: Permit<may::KeepGrants>,
    register: Data<Register>,
    paging: Parameters<Paging>,
) -> Answered {
    ok(register.grants(&permit, &paging.0).await?)
}

/// Record what a shopper allows
///
/// `mutate` needs `deliver`.
#[utoipa::path(tag = "grants", request_body = NewGrant, responses((status = 201, description = "The grant.", body = GrantView)))]
#[post("/grants")]
async fn create_grant(permit: Permit<may::KeepGrants>, register: Data<Register>, body: Body<NewGrant>) -> Answered {
    created(register.add_grant(&permit, body.0).await?)
}

/// Get a grant
#[utoipa::path(tag = "grants", responses((status = 200, description = "The grant.", body = GrantView)))]
#[get("/grants/{id}")]
async fn get_grant(permit: Permit<may::KeepGrants>, register: Data<Register>, id: Id) -> Answered {
    ok(register.grant(&permit, &id.0).await?)
}

/// Revoke a grant
///
/// Its watches and revisits end at once.
#[utoipa::path(tag = "grants", responses((status = 204, description = "Revoked.")))]
#[delete("/grants/{id}")]
async fn revoke_grant(permit: Permit<may::KeepGrants>, register: Data<Register>, id: Id) -> Answered {
    no_content(register.revoke_grant(&permit, &id.0).await?)
}

/// List the checks made under a grant, newest first
#[utoipa::path(tag = "grants", params(Paging), responses((status = 200, description = "What was done, and on which reading.", body = Page<CheckRecord>)))]
#[get("/grants/{id}/receipts")]
async fn list_receipts(
    permit: Permit<may::KeepGrants>,
    register: Data<Register>,
    id: Id,
    paging: Parameters<Paging>,
) -> Answered {
    ok(register.receipts(&permit, &id.0, &paging.0).await?)
}

/// List watches, newest first
#[utoipa::path(tag = "follow-ups", params(FollowUpQuery), responses((status = 200, description = "A page of watches.", body = Page<WatchView>)))]
#[get("/watches")]
async fn list_watches(
    permit: Permit<may::ListFollowUps>,
    register: Data<Register>,
    query: Parameters<FollowUpQuery>,
) -> Answered {
    ok(register.watches(&permit, &query.0).await?)
}

/// Watch a claim
///
/// One crossing sends one `watch.fired` event. A condition that already holds fires at once.
#[utoipa::path(tag = "follow-ups", request_body = NewWatch, responses((status = 201, description = "The watch.", body = WatchView)))]
#[post("/watches")]
async fn create_watch(permit: Permit<may::FollowUp>, register: Data<Register>, body: Body<NewWatch>) -> Answered {
    created(register.add_watch(&permit, body.0).await?)
}

/// Get a watch
#[utoipa::path(tag = "follow-ups", responses((status = 200, description = "The watch.", body = WatchView)))]
#[get("/watches/{id}")]
async fn get_watch(permit: Permit<may::FollowUp>, register: Data<Register>, id: Id) -> Answered {
    ok(register.watch(&permit, &id.0).await?)
}

/// Change a watch's condition
///
/// A real change arms it again.
#[utoipa::path(tag = "follow-ups", request_body = WatchPatch, responses((status = 200, description = "The watch.", body = WatchView)))]
#[patch("/watches/{id}")]
async fn change_watch(
    permit: Permit<may::FollowUp>,
    register: Data<Register>,
    id: Id,
    body: Body<WatchPatch>,
) -> Answered {
    ok(register.change_watch(&permit, &id.0, body.0).await?)
}

/// End a watch
#[utoipa::path(tag = "follow-ups", responses((status = 204, description = "Ended.")))]
#[delete("/watches/{id}")]
async fn end_watch(permit: Permit<may::FollowUp>, register: Data<Register>, id: Id) -> Answered {
    no_content(register.end_watch(&permit, &id.0).await?)
}

/// List revisits, newest first
#[utoipa::path(tag = "follow-ups", params(FollowUpQuery), responses((status = 200, description = "A page of revisits.", body = Page<RevisitView>)))]
#[get("/revisits")]
async fn list_revisits(
    permit: Permit<may::ListFollowUps>,
    register: Data<Register>,
    query: Parameters<FollowUpQuery>,
) -> Answered {
    ok(register.revisits(&permit, &query.0).await?)
}

/// Repeat a subject search
///
/// It takes a snapshot now, and sends `revisit.woke` when a later search has something new.
#[utoipa::path(tag = "follow-ups", request_body = NewRevisit, responses((status = 201, description = "The revisit.", body = RevisitView)))]
#[post("/revisits")]
async fn create_revisit(permit: Permit<may::FollowUp>, register: Data<Register>, body: Body<NewRevisit>) -> Answered {
    created(register.add_revisit(&permit, body.0).await?)
}

/// Get a revisit
#[utoipa::path(tag = "follow-ups", responses((status = 200, description = "The revisit.", body = RevisitView)))]
#[get("/revisits/{id}")]
async fn get_revisit(permit: Permit<may::FollowUp>, register: Data<Register>, id: Id) -> Answered {
    ok(register.revisit(&permit, &id.0).await?)
}

/// End a revisit
#[utoipa::path(tag = "follow-ups", responses((status = 204, description = "Ended.")))]
#[delete("/revisits/{id}")]
async fn end_revisit(permit: Permit<may::FollowUp>, register: Data<Register>, id: Id) -> Answered {
    no_content(register.end_revisit(&permit, &id.0).await?)
}

/// Compare a revisit's search now with its snapshot
#[utoipa::path(tag = "follow-ups", responses((status = 200, description = "What appeared, went and moved.", body = Evidence)))]
#[get("/revisits/{id}/evidence")]
async fn get_evidence(permit: Permit<may::FollowUp>, register: Data<Register>, id: Id) -> Answered {
    ok(register.evidence(&permit, &id.0).await?)
}
