//! A form that is sent twice, by a reload or a double tap, is carried out once and gets the same answer again.
//!
//! Each showing of a page gives its forms a new `once`. The answers are kept in memory only, since an answer may hold a
//! new API key. If the answer is gone, or is on another replica, the database still knows that the form was sent.

use std::sync::Arc;

use actix_web::body::{BoxBody, to_bytes};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header::HeaderMap;
use actix_web::http::{Method, StatusCode};
use actix_web::middleware::Next;
use actix_web::web::{Bytes, Data};
use actix_web::{HttpMessage, HttpResponse};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use tokio::sync::Mutex;

use super::page::Stop;
use super::visitor::SIGN_IN_COOKIE;
use crate::auth::secret::hmac_sha256;
use crate::error::Error;
use crate::http::body;
use crate::register::Register;
use domain::limits;
use domain::types::rejection::Rejection;

#[derive(Clone)]
struct FirstResponse(StatusCode, HeaderMap, Bytes);

pub struct Answers(Cache<String, Arc<Mutex<Option<FirstResponse>>>>);

impl Default for Answers {
    fn default() -> Self {
        let cache = Cache::builder().max_capacity(limits::FORM_ANSWERS).time_to_live(limits::FORM_ANSWER_TIME);
        Self(cache.eviction_policy(EvictionPolicy::lru()).build())
    }
}

impl From<FirstResponse> for HttpResponse {
    fn from(FirstResponse(status, headers, body): FirstResponse) -> Self {
        let mut response = Self::with_body(status, BoxBody::new(body));
        *response.headers_mut() = headers;
        response
    }
}

/// Returns a digest of the sender, the address and the body, or `None` if the form has no `once`.
/// A form with a file has its `once` in its address, and its body is left out of the digest.
async fn digest(request: &mut ServiceRequest) -> Result<Option<String>, Stop> {
    let mut sent = Bytes::new();
    if request.content_type() != "multipart/form-data" {
        let payload = request.take_payload();
        sent = body::read(request.request(), payload).await?.into();
        request.set_payload(sent.clone().into());
    }
    let has_once = |pairs| url::form_urlencoded::parse(pairs).any(|(name, _)| name == "once");
    let who_and_where = format!("{:?} {}", request.cookie(SIGN_IN_COOKIE), request.uri());
    Ok((has_once(&sent) || has_once(request.query_string().as_bytes()))
        .then(|| hex::encode(hmac_sha256(who_and_where.as_bytes(), &sent))))
}

pub async fn only_once(
    register: Data<Register>,
    answers: Data<Answers>,
    mut request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    if request.method() != Method::POST {
        return next.call(request).await;
    }
    let signed_in = match request.cookie(SIGN_IN_COOKIE) {
        Some(cookie) => register.auth.authenticate(cookie.value()).await.ok(),
        None => None,
    };
    let is_signed_in = signed_in.is_some();
    if let Some(caller) = signed_in {
        request.extensions_mut().insert(body::Sender(caller.actor));
    }
    let digest = match digest(&mut request).await {
        Ok(Some(digest)) => digest,
        Ok(None) => return next.call(request).await,
        Err(stop) => return Ok(request.error_response(stop)),
    };
    // The form is handled on a task of its own, since a second tap makes the browser drop the first request.
    let work = actix_web::rt::spawn(async move {
        let mut kept = answers.0.get_with_by_ref(&digest, Arc::default).lock_owned().await;
        if let Some(answer) = kept.clone() {
            return Ok(request.into_response(HttpResponse::from(answer)));
        }
        // Someone who is not signed in must not be able to cause a write to the database.
        if is_signed_in && let Err(stop) = is_new(&register, &digest).await {
            return Ok(request.error_response(stop));
        }
        let (request, response) = next.call(request).await?.into_parts();
        if response.status().as_u16() >= 400 {
            if is_signed_in && let Err(error) = register.auth.forget_form(&digest).await {
                tracing::warn!(%error, "a form that failed is still noted as sent");
            }
            return Ok(ServiceResponse::new(request, response));
        }
        let answer =
            FirstResponse(response.status(), response.headers().clone(), to_bytes(response.into_body()).await?);
        *kept = Some(answer.clone()).filter(|FirstResponse(.., body)| body.len() <= limits::FORM_ANSWER_BYTES);
        Ok(ServiceResponse::new(request, answer.into()))
    });
    work.await.map_err(|_| Stop::from(Error::Unavailable("a form was abandoned".into())))?
}

async fn is_new(register: &Register, digest: &str) -> Result<(), Stop> {
    let detail = "This form has been sent already, and was not carried out again. A key or a link is shown only once: \
        if you missed it, make a new one.";
    if register.auth.note_form(digest).await? {
        Ok(())
    } else {
        Err(Rejection::conflict("already_sent", detail).into())
    }
}
