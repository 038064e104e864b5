//! Strict extractors: a typo must never turn into "allowed".

use std::future::{Ready, ready};
use std::str::FromStr;

use actix_web::web::Bytes;
use actix_web::{FromRequest, HttpRequest, HttpResponse, dev::Payload, http::header};
use futures_util::{TryStreamExt, future::LocalBoxFuture};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::openapi;
use crate::domain::rejection::Rejection;
use crate::domain::spelling::excerpt;
use crate::http::problem::Problem;
use crate::http::{body, request, strict};
use crate::register::access::{Ability, Permit};
use crate::register::export::Export;

pub type Answered = Result<HttpResponse, Problem>;

pub fn ok(body: impl Serialize) -> Answered {
    Ok(HttpResponse::Ok().json(body))
}

pub fn created(body: impl Serialize) -> Answered {
    Ok(HttpResponse::Created().json(body))
}

pub fn no_content((): ()) -> Answered {
    Ok(HttpResponse::NoContent().finish())
}

pub fn text(content_type: &str, body: String) -> Answered {
    Ok(HttpResponse::Ok().content_type(format!("{content_type}; charset=utf-8")).body(body))
}

pub fn download(content_type: &str, name: &str, export: Export) -> Answered {
    // An error breaks the connection off, so a cut-off file cannot pass for a whole one.
    let chunks = export.map_ok(Bytes::from);
    Ok(HttpResponse::Ok()
        .content_type(content_type)
        .insert_header(header::ContentDisposition::attachment(name))
        .streaming(chunks))
}

/// A route with a `Query` finds its own unknown parameters. This finds them on the routes with none.
fn no_stray_parameters(request: &HttpRequest) -> Result<(), Rejection> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct NoParameters {}
    if request.query_string().is_empty()
        || request.match_pattern().is_some_and(|route| openapi::takes_query(request.method(), &route))
    {
        return Ok(());
    }
    strict::query::<NoParameters>(request.query_string()).map(drop)
}

impl<A: Ability> FromRequest for Permit<A> {
    type Error = Problem;
    type Future = Ready<Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let permit = || {
            let permit = Self::of(&request::caller(request)?)?;
            no_stray_parameters(request)?;
            Ok(permit)
        };
        ready(permit())
    }
}

pub struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest for Body<T> {
    type Error = Problem;
    type Future = LocalBoxFuture<'static, Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (request, payload) = (request.clone(), payload.take());
        Box::pin(async move {
            no_stray_parameters(&request)?;
            Ok(Self(strict::json(&body::read(&request, payload).await?)?))
        })
    }
}

pub struct Parameters<T>(pub T);

impl<T: DeserializeOwned> FromRequest for Parameters<T> {
    type Error = Problem;
    type Future = Ready<Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(strict::query(request.query_string()).map(Self).map_err(Problem::from))
    }
}

/// The one variable part of a route's path. One that cannot name anything is not found.
pub struct Segment<T>(pub T);

impl<T: FromStr> FromRequest for Segment<T> {
    type Error = Problem;
    type Future = Ready<Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let (name, raw) = request.match_info().iter().next().unwrap_or(("path", ""));
        let text = percent_encoding::percent_decode_str(raw).decode_utf8_lossy();
        let parsed = if text.contains('\0') {
            Err(strict::nul_in(name))
        } else {
            text.parse().map_err(|_| Rejection::missing(name, excerpt(&text)))
        };
        ready(parsed.map(Self).map_err(Problem::from))
    }
}
