//! Extractors that parse a request strictly, so that a typo never turns into "allowed".

use std::future::{Ready, ready};
use std::str::FromStr;
use utoipa::ToSchema;

use actix_web::dev::Payload;
use actix_web::http::header::ContentType;
use actix_web::{FromRequest, HttpRequest, HttpResponse};
use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::openapi;
use crate::auth::permits::{Ability, Permit, may};
use crate::error::Error;
use crate::http::problem::Problem;
use crate::http::{body, request, strict};
use domain::types::rejection::Rejection;
use domain::types::serde_text::json_text;

pub type Admin = Permit<may::Administer>;
pub type Answered = Result<HttpResponse, Problem>;

/// The body must have a schema. A ledger record has none, so the compiler keeps it from being sent as an answer.
pub fn ok(body: impl Serialize + ToSchema) -> Answered {
    Ok(HttpResponse::Ok().content_type(ContentType::json()).body(json_text(&body).map_err(Error::from)?))
}

pub fn created(body: impl Serialize + ToSchema) -> Answered {
    Ok(HttpResponse::Created().json(body))
}

pub fn no_content((): ()) -> Answered {
    Ok(HttpResponse::NoContent().finish())
}

pub fn text(content_type: &str, body: String) -> Answered {
    Ok(HttpResponse::Ok().content_type(format!("{content_type}; charset=utf-8")).body(body))
}

/// Refuses query parameters on a route that takes none. A route that takes some refuses unknown ones itself.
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

pub struct Segment<T>(pub T);

impl<T: FromStr> FromRequest for Segment<T> {
    type Error = Problem;
    type Future = Ready<Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(strict::segment(request).map(Self).map_err(Problem::from))
    }
}
