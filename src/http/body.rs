//! Reads a request's body, and enforces the limits on size, time and shared memory while it arrives.

use std::time::Duration;

use actix_web::dev::Payload;
use actix_web::http::{StatusCode, header};
use actix_web::{HttpMessage, HttpRequest};
use futures_util::StreamExt;

use super::budget::{BodyBudget, Reserved};
use super::problem::Problem;
use super::request::caller;
use crate::error::Error;
use domain::limits;
use domain::types::actor::Actor;
use domain::types::rejection::{Fault, Rejection};

/// A client that is still sending cannot read the answer, so this many bytes past the limit are read and dropped.
const DRAINED_BYTES: usize = 8 << 20;

/// The sender of a body, where a sign-in cookie identifies them and not a bearer token.
pub struct Sender(pub Actor);

/// A body's memory stays reserved until the request ends, since what was parsed from the body lives that long.
struct Kept(#[expect(dead_code, reason = "held for its drop")] Reserved);

fn sender(request: &HttpRequest) -> Option<Actor> {
    let signed_in = request.extensions().get::<Sender>().map(|Sender(actor)| actor.clone());
    signed_in.or_else(|| Some(caller(request).ok()?.actor))
}

pub async fn read(request: &HttpRequest, payload: Payload) -> Result<Vec<u8>, Problem> {
    read_within(request, payload, limits::BODY_BYTES, limits::BODY_TIME, request.app_data::<BodyBudget>()).await
}

pub async fn read_prompt(request: &HttpRequest, payload: Payload) -> Result<Vec<u8>, Problem> {
    read_within(request, payload, limits::GATEWAY_BODY_BYTES, limits::BODY_TIME, request.app_data::<BodyBudget>()).await
}

/// Reads an upload outside the shared memory budget.
/// The caller must hold the turn of an import or a backtest, which bounds the memory instead.
pub async fn read_file(request: &HttpRequest, payload: Payload, framing_bytes: usize) -> Result<Vec<u8>, Problem> {
    read_within(request, payload, limits::IMPORT_BYTES + framing_bytes, limits::IMPORT_TIME, None).await
}

async fn read_within(
    request: &HttpRequest,
    mut payload: Payload,
    most: usize,
    time: Duration,
    budget: Option<&BodyBudget>,
) -> Result<Vec<u8>, Problem> {
    let too_large = || {
        Problem::from(Rejection::new(
            Fault::TooLarge,
            "too_large",
            format!("The body is over {} MiB. Send less at a time.", most >> 20),
        ))
    };
    let too_slow =
        || Problem::new(StatusCode::REQUEST_TIMEOUT, "timeout", "The body did not arrive in time. Send it again.");
    let announced = request
        .headers()
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<usize>().ok())
        .unwrap_or(0);
    let mut refusal = (announced > most).then(too_large);
    let (mut body, mut reserved, mut seen) = (Vec::new(), Vec::new(), 0);
    let deadline = tokio::time::Instant::now() + time;
    while announced.max(seen) <= most + DRAINED_BYTES {
        let patience = if refusal.is_some() { Duration::from_millis(250) } else { limits::BODY_TIME };
        let chunk = match tokio::time::timeout_at(deadline.min(tokio::time::Instant::now() + patience), payload.next())
            .await
        {
            Ok(Some(Ok(chunk))) => chunk,
            Ok(None) => break,
            Ok(Some(Err(_))) => {
                return Err(refusal
                    .unwrap_or_else(|| Rejection::new(Fault::Malformed, "cut_off", "The body was cut off.").into()));
            }
            Err(_) => return Err(refusal.unwrap_or_else(too_slow)),
        };
        seen += chunk.len();
        refusal = refusal.or_else(|| (seen > most).then(too_large));
        if let Some(budget) = budget.filter(|_| seen > limits::SMALL_BODY_BYTES && refusal.is_none()) {
            match budget.reserve(&sender(request), chunk.len()) {
                Some(more) => reserved.extend(more),
                None => refusal = Some(Error::Overloaded.into()),
            }
        }
        if refusal.is_some() {
            (body, reserved) = Default::default();
        } else {
            body.extend_from_slice(&chunk);
        }
    }
    if !reserved.is_empty() {
        request.extensions_mut().insert(Kept(reserved));
    }
    refusal.map_or(Ok(body), Err)
}
