//! The middleware that gives each request an id, identifies its caller, logs one line and updates the metrics.

use std::net::IpAddr;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header::{self, HeaderName, HeaderValue};
use actix_web::middleware::Next;
use actix_web::web::Data;
use actix_web::{HttpMessage, HttpRequest};

use super::problem::Problem;
use crate::error::Result;
use crate::random;
use crate::register::Register;
use domain::records::people::Caller;
use domain::types::rejection::Rejection;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// Request ids count up from a random start, so that they differ between replicas.
static NEXT_ID: LazyLock<AtomicU64> = LazyLock::new(|| random::random().map_or(0, u64::from_le_bytes).into());

/// The proxies whose `X-Forwarded-For` is believed.
#[derive(Clone, Debug, Default)]
pub struct TrustedProxies(pub Vec<IpAddr>);

pub fn bearer(request: &HttpRequest) -> Option<&str> {
    let (scheme, token) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// Returns the trace id of a W3C `traceparent` header. A malformed header is ignored, as that standard asks.
pub fn trace_id(request: &HttpRequest) -> Option<String> {
    let parts: Vec<&str> = request.headers().get("traceparent")?.to_str().ok()?.trim().split('-').collect();
    let [version, trace, parent, flags, more @ ..] = parts.as_slice() else { return None };
    let is_hex = |(part, digits): (&&str, usize)| {
        part.len() == digits && part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    let is_valid = [(version, 2), (trace, 32), (parent, 16), (flags, 2)].into_iter().all(is_hex)
        && [trace, parent].iter().all(|id| id.bytes().any(|digit| digit != b'0'))
        && *version != "ff"
        && (*version != "00" || more.is_empty());
    is_valid.then(|| (*trace).to_owned())
}

/// LiteLLM sends its key in a header of its own.
fn gateway_key(request: &HttpRequest) -> Option<&str> {
    request.headers().get("x-api-key").filter(|_| request.path().starts_with("/gateways/"))?.to_str().ok()
}

/// Returns the caller whom the request's token identified.
/// The token is looked up before any extractor runs, so 401 and 403 come before 422.
pub fn caller(request: &HttpRequest) -> Result<Caller, Problem> {
    match request.extensions().get::<Result<Caller>>() {
        Some(authenticated) => Ok(authenticated.clone()?),
        None => Err(Rejection::unauthenticated(
            "Send an API key, or the token from POST /login, as `Authorization: Bearer TOKEN`.",
        )
        .into()),
    }
}

/// Returns the nearest address that is not a trusted proxy.
/// The client could have forged any address beyond that one in `X-Forwarded-For`.
pub fn client_address(request: &HttpRequest) -> Option<IpAddr> {
    let is_trusted = |address: &IpAddr| {
        request.app_data::<TrustedProxies>().is_some_and(|trusted| trusted.0.contains(&address.to_canonical()))
    };
    let hops: Vec<&str> = request
        .headers()
        .get_all("x-forwarded-for")
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.split(','))
        .collect();
    let forwarded = hops.into_iter().rev().map_while(|hop| hop.trim().parse().ok());
    std::iter::once(request.peer_addr()?.ip())
        .chain(forwarded)
        .reduce(|nearer, further| if is_trusted(&nearer) { further } else { nearer })
}

pub async fn observe(
    register: Data<Register>,
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let (started, id) = (Instant::now(), hex::encode(NEXT_ID.fetch_add(1, Relaxed).to_be_bytes()));
    if let Some(token) = gateway_key(request.request()).or_else(|| bearer(request.request())) {
        let authenticated = register.auth.authenticate(token).await;
        request.extensions_mut().insert(authenticated);
    }
    let mut response = next.call(request).await?;
    let (status, took) = (response.status().as_u16(), started.elapsed());
    register.metrics.answered(status, took);

    // The log gets the route's pattern, since the path or the query may hold a link's token or a buyer's address.
    let route = || response.request().match_pattern().unwrap_or_else(|| "none".into());
    let (method, ms) = (response.request().method().as_str(), took.as_millis());
    match response.response().error().and_then(|error| error.as_error::<Problem>()?.cause.as_deref()) {
        Some(cause) => tracing::error!(request_id = id, method, route = route(), status, ms, cause),
        None => tracing::info!(request_id = id, method, route = route(), status, ms),
    }
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, HeaderValue::try_from(id)?);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if !headers.contains_key(header::CACHE_CONTROL) {
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    Ok(response)
}
