use actix_web::web::{self, Data};
use actix_web::{HttpRequest, HttpResponse, delete, get, patch, post};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::{Answered, Body, Parameters, Segment, created, no_content, ok};
use crate::auth::permits::{Permit, may};
use crate::http::{body, download};
use crate::import::Options;
use crate::register::Register;
use crate::register::claims::changes::{Confirmation, NewDispute};
use crate::register::claims::history::ClaimChange;
use crate::register::claims::import::Imported;
use crate::register::claims::price_list::PriceListQuery;
use crate::register::claims::{ClaimQuery, OneClaimQuery, SubjectQuery};
use crate::register::paging::{Page, Paging};
use domain::answers::card::Card;
use domain::answers::claim::ClaimView;
use domain::decide::claims::{BulkConfirmation, ClaimPatch, NewClaim, Resolution};
use domain::types::names::ClaimKey;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(list_claims)
        .service(create_claim)
        .service(export_claims)
        .service(price_list)
        .service(import_claims)
        .service(confirm_claims);
    config.service(get_claim).service(change_claim).service(retire_claim).service(claim_history);
    config.service(confirm_claim).service(dispute_claim).service(resolve_claim).service(search_subjects);
}

type KeyInPath = Segment<ClaimKey>;

/// List or search claims
///
/// They come in the order of their keys. With `q`, the best match is first, unless more than a page have all of its words.
#[utoipa::path(tag = "claims", params(ClaimQuery), responses((status = 200, description = "A page of claims.", body = Page<ClaimView>)))]
#[get("/claims")]
async fn list_claims(
    permit: Permit<may::ReadClaims>,
    register: Data<Register>,
    query: Parameters<ClaimQuery>,
) -> Answered {
    ok(register.search_claims(&permit, &query.0).await?)
}

/// Create a claim
#[utoipa::path(tag = "claims", request_body = NewClaim, responses((status = 201, description = "The new claim.", body = ClaimView)))]
#[post("/claims")]
async fn create_claim(permit: Permit<may::KeepClaims>, register: Data<Register>, body: Body<NewClaim>) -> Answered {
    created(register.create_claim(&permit, body.0).await?)
}

/// Export claims as CSV
///
/// The file imports again as the same claims.
#[utoipa::path(tag = "claims", params(ClaimQuery), responses((status = 200, description = "All that match.", body = String, content_type = "text/csv")))]
#[get("/claims.csv")]
async fn export_claims(
    permit: Permit<may::ReadThePast>,
    register: Data<Register>,
    query: Parameters<ClaimQuery>,
) -> Answered {
    Ok(download::csv("claims.csv", register.into_inner().export_claims(&permit, query.0).await?))
}

/// Get the price list for a prompt
///
/// A table of the usable claims, and the names alone of the others.
#[utoipa::path(tag = "claims", params(PriceListQuery), responses((status = 200, description = "Up to 500 claims. It says so if there are more.", body = String, content_type = "text/markdown")))]
#[get("/claims.md")]
async fn price_list(
    permit: Permit<may::ReadClaims>,
    register: Data<Register>,
    query: Parameters<PriceListQuery>,
) -> Answered {
    let list = register.price_list(&permit, query.0).await?;
    Ok(HttpResponse::Ok().content_type("text/markdown; charset=utf-8").body(list))
}

/// CSV, TSV, xlsx, JSON, YAML, Markdown, HTML or Google Merchant XML, told apart by content. With a model, prose too.
#[derive(ToSchema)]
#[schema(format = Binary, value_type = String)]
struct PriceList(#[expect(dead_code, reason = "it only describes the body")] Vec<u8>);

/// Import a price list
///
/// The file is the body. It is all or nothing, and importing is not confirming.
#[utoipa::path(
    tag = "claims",
    params(Options),
    request_body(content = inline(PriceList), content_type = "application/octet-stream"),
    responses((status = 200, description = "What changed, or would.", body = Imported)),
)]
#[post("/claims/import")]
async fn import_claims(
    permit: Permit<may::KeepClaims>,
    register: Data<Register>,
    options: Parameters<Options>,
    request: HttpRequest,
    payload: web::Payload,
) -> Answered {
    let mut turn = register.import_turn().await?;
    let file = body::read_file(&request, payload.into_inner(), 0).await?;
    ok(register.import(&permit, &mut turn, file, (options.0, Default::default()), drop).await?)
}

/// Confirm several claims, all or none
#[utoipa::path(tag = "claims", request_body = BulkConfirmation, responses((status = 200, description = "The confirmed claims.", body = Page<ClaimView>)))]
#[post("/claims/confirm")]
async fn confirm_claims(
    permit: Permit<may::KeepClaims>,
    register: Data<Register>,
    body: Body<BulkConfirmation>,
) -> Answered {
    ok(register.confirm_all(&permit, body.0).await?)
}

/// Get a claim
///
/// For an agent, `value` is null unless the claim is usable.
#[utoipa::path(tag = "claims", params(OneClaimQuery), responses((status = 200, description = "The claim.", body = ClaimView)))]
#[get("/claims/{key}")]
async fn get_claim(
    permit: Permit<may::ReadClaims>,
    register: Data<Register>,
    key: KeyInPath,
    query: Parameters<OneClaimQuery>,
) -> Answered {
    ok(register.claim(&permit, &key.0, &query.0).await?)
}

/// Change a claim
///
/// A new value from the owner counts as a confirmation. One from anyone else, or a new owner, clears `last_checked_at`.
#[utoipa::path(tag = "claims", request_body = ClaimPatch, responses((status = 200, description = "The claim.", body = ClaimView)))]
#[patch("/claims/{key}")]
async fn change_claim(
    permit: Permit<may::KeepClaims>,
    register: Data<Register>,
    key: KeyInPath,
    body: Body<ClaimPatch>,
) -> Answered {
    ok(register.patch_claim(&permit, &key.0, body.0).await?)
}

/// Retire a claim
///
/// Its history stays, and its key can be used again.
#[utoipa::path(tag = "claims", responses((status = 204, description = "Retired.")))]
#[delete("/claims/{key}")]
async fn retire_claim(permit: Permit<may::KeepClaims>, register: Data<Register>, key: KeyInPath) -> Answered {
    no_content(register.retire(&permit, &key.0).await?)
}

/// List a claim's changes, oldest first
#[utoipa::path(tag = "claims", params(Paging), responses((status = 200, description = "Who, when and what.", body = Page<ClaimChange>)))]
#[get("/claims/{key}/history")]
async fn claim_history(
    permit: Permit<may::ReadThePast>,
    register: Data<Register>,
    key: KeyInPath,
    paging: Parameters<Paging>,
) -> Answered {
    ok(register.history(&permit, &key.0, &paging.0).await?)
}

/// Confirm that a claim is still correct
///
/// 409 on a stale version, and past `expires_at`. Disputes stay open.
#[utoipa::path(tag = "claims", request_body = Confirmation, responses((status = 200, description = "The claim.", body = ClaimView)))]
#[post("/claims/{key}/confirm")]
async fn confirm_claim(
    permit: Permit<may::KeepClaims>,
    register: Data<Register>,
    key: KeyInPath,
    body: Body<Confirmation>,
) -> Answered {
    ok(register.confirm(&permit, &key.0, body.0).await?)
}

/// Dispute a claim
///
/// For people and admins: a buyer could talk an agent into it.
#[utoipa::path(tag = "claims", request_body = NewDispute, responses((status = 200, description = "The claim.", body = ClaimView)))]
#[post("/claims/{key}/dispute")]
async fn dispute_claim(
    permit: Permit<may::Dispute>,
    register: Data<Register>,
    key: KeyInPath,
    body: Body<NewDispute>,
) -> Answered {
    ok(register.dispute(&permit, &key.0, body.0).await?)
}

/// Close a claim's disputes, and confirm it
#[utoipa::path(tag = "claims", request_body = Resolution, responses((status = 200, description = "The claim.", body = ClaimView)))]
#[post("/claims/{key}/resolve")]
async fn resolve_claim(
    permit: Permit<may::KeepClaims>,
    register: Data<Register>,
    key: KeyInPath,
    body: Body<Resolution>,
) -> Answered {
    ok(register.resolve(&permit, &key.0, body.0).await?)
}

/// Search subjects, best match first
#[utoipa::path(tag = "claims", params(SubjectQuery), responses((status = 200, description = "A card for each subject.", body = Page<Card>)))]
#[get("/subjects")]
async fn search_subjects(
    permit: Permit<may::ReadClaims>,
    register: Data<Register>,
    query: Parameters<SubjectQuery>,
) -> Answered {
    ok(register.subjects(&permit, &query.0).await?)
}
