use actix_web::web::Data;
use actix_web::{HttpRequest, get, post, web};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::{Answered, Body, Parameters, Segment, ok, text};
use crate::auth::permits::{Permit, may};
use crate::http::{body, download};
use crate::register::Register;
use crate::register::audit::backtest::{Backtest, BacktestOptions};
use crate::register::audit::check_query::CheckQuery;
use crate::register::audit::check_record::CheckRecord;
use crate::register::audit::check_record::ReviewView;
use crate::register::audit::checks::FoundChecks;
use crate::register::audit::erasure::{Erased, Erasure};
use crate::register::audit::proofs::{Consistency, Sizes};
use crate::register::audit::report::{Report, ReportQuery};
use crate::register::audit::reviews::NewReview;
use crate::register::checks::prices::Prices;
use crate::verify::proof::Proof;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(list_checks)
        .service(export_checks)
        .service(get_check)
        .service(review_check)
        .service(get_proof)
        .service(get_report)
        .service(run_backtest);
    config
        .service(export_ledger)
        .service(get_checkpoint)
        .service(get_verifier_key)
        .service(get_consistency)
        .service(erase);
}

type Auditor = Permit<may::Audit>;

/// Search checks, newest first
///
/// An owner gets the refused checks that concern their claims, without the recipient or the fields that could stand for them.
#[utoipa::path(tag = "audit", params(CheckQuery), responses((status = 200, description = "A page of checks.", body = FoundChecks)))]
#[get("/checks")]
async fn list_checks(
    permit: Permit<may::ReadChecks>,
    register: Data<Register>,
    query: Parameters<CheckQuery>,
) -> Answered {
    ok(register.checks(&permit, &query.0).await?)
}

/// Export checks as CSV, a row for each claim
#[utoipa::path(tag = "audit", params(CheckQuery), responses((status = 200, description = "All that match.", body = String, content_type = "text/csv")))]
#[get("/checks.csv")]
async fn export_checks(permit: Auditor, register: Data<Register>, query: Parameters<CheckQuery>) -> Answered {
    Ok(download::csv("checks.csv", register.into_inner().export_checks(&permit, query.0, None).await?))
}

/// Get a check as it was answered
#[utoipa::path(tag = "audit", responses((status = 200, description = "With the values that were withheld from the agent.", body = CheckRecord)))]
#[get("/checks/{check_id}")]
async fn get_check(permit: Permit<may::ReadChecks>, register: Data<Register>, id: Segment<String>) -> Answered {
    ok(register.check_record(&permit, &id.0).await?)
}

/// Say whether a check's verdict was right
///
/// For an admin, an auditor who is a person, or the owner of a claim that it concerns. The latest review counts.
#[utoipa::path(tag = "audit", request_body = NewReview, responses((status = 200, description = "Recorded.", body = ReviewView)))]
#[post("/checks/{check_id}/review")]
async fn review_check(
    permit: Permit<may::ReviewChecks>,
    register: Data<Register>,
    id: Segment<String>,
    body: Body<NewReview>,
) -> Answered {
    ok(register.review_check(&permit, &id.0, body.0).await?)
}

/// Prove that a check is in the ledger
#[utoipa::path(tag = "audit", responses((status = 200, description = "The inclusion proof.", body = Proof)))]
#[get("/checks/{check_id}/proof")]
async fn get_proof(permit: Auditor, register: Data<Register>, id: Segment<String>) -> Answered {
    ok(register.proof(&permit, &id.0).await?)
}

/// Report what would have been stopped
#[utoipa::path(tag = "audit", params(ReportQuery), responses((status = 200, description = "The period's numbers.", body = Report)))]
#[get("/report")]
async fn get_report(permit: Auditor, register: Data<Register>, query: Parameters<ReportQuery>) -> Answered {
    ok(register.report(&permit, &query.0).await?)
}

/// JSON Lines with a conversation to a line, or a CSV with a `message` column.
#[derive(ToSchema)]
#[schema(format = Binary, value_type = String)]
struct Conversations(#[expect(dead_code, reason = "it only describes the body")] Vec<u8>);

/// Find what would have been stopped in past conversations
///
/// The file is the body. Nothing is stored, and nobody is alerted.
#[utoipa::path(
    tag = "audit",
    params(BacktestOptions),
    request_body(content = inline(Conversations), content_type = "application/octet-stream"),
    responses((status = 200, description = "The numbers, and the refused messages.", body = Backtest))
)]
#[post("/backtest")]
async fn run_backtest(
    permit: Permit<may::TryACheck>,
    register: Data<Register>,
    options: Parameters<BacktestOptions>,
    request: HttpRequest,
    payload: web::Payload,
) -> Answered {
    let turn = register.backtest_turn(&permit).await?;
    let file = body::read_file(&request, payload.into_inner(), 0).await?;
    ok(Prices::Register(&register).backtest(register.prepare_backtest(turn, file, options.0).await?, |_, _| ()).await?)
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct LedgerStart {
    /// The last `seq` that you have.
    after: u64,
}

/// Export the ledger as JSON Lines
///
/// Each line is a `LedgerLine`.
#[utoipa::path(tag = "audit", params(LedgerStart), responses((status = 200, description = "Streamed.", body = String, content_type = "application/x-ndjson")))]
#[get("/ledger")]
async fn export_ledger(permit: Auditor, register: Data<Register>, start: Parameters<LedgerStart>) -> Answered {
    Ok(download::stream(
        "application/x-ndjson",
        "ledger.jsonl",
        register.into_inner().export_ledger(&permit, start.0.after).await?,
    ))
}

/// Get a signed checkpoint, to keep elsewhere
#[utoipa::path(tag = "audit", responses((status = 200, description = "A C2SP tlog-checkpoint in a signed note.", body = String, content_type = "text/plain")))]
#[get("/ledger/checkpoint")]
async fn get_checkpoint(permit: Auditor, register: Data<Register>) -> Answered {
    text("text/plain", register.checkpoint(&permit).await?)
}

/// Get the key that verifies checkpoints
#[utoipa::path(tag = "audit", responses((status = 200, description = "A signed-note verifier key.", body = String, content_type = "text/plain")))]
#[get("/ledger/key")]
async fn get_verifier_key(permit: Auditor, register: Data<Register>) -> Answered {
    text("text/plain", register.verifier_key(&permit)?)
}

/// Prove that the ledger only grew between two sizes
#[utoipa::path(tag = "audit", params(Sizes), responses((status = 200, description = "The consistency proof.", body = Consistency)))]
#[get("/ledger/consistency")]
async fn get_consistency(permit: Auditor, register: Data<Register>, sizes: Parameters<Sizes>) -> Answered {
    ok(register.consistency(&permit, sizes.0).await?)
}

/// Forget a buyer or a conversation
///
/// It removes the personal part of their entries. Backups and exports are not reached.
#[utoipa::path(tag = "audit", request_body = Erasure, responses((status = 200, description = "Erased.", body = Erased)))]
#[post("/erasures")]
async fn erase(permit: Permit<may::Administer>, register: Data<Register>, body: Body<Erasure>) -> Answered {
    ok(register.erase(&permit, body.0).await?)
}
