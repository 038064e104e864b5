//! The one place where an error becomes an HTTP answer.

use std::time::Duration;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, ResponseError};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Error;
use crate::import::Notice;
use domain::types::rejection::{Fault, Rejection};

/// An RFC 9457 problem document.
#[derive(Clone, Debug, Serialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
#[schema(examples(json!({
    "status": 422, "title": "Unprocessable Entity", "code": "invalid_field", "field": "value.currency",
    "detail": "`value.currency`: `POUND` is not a currency. Write an ISO 4217 code such as GBP, USD or EUR."
})))]
pub struct Problem {
    pub status: u16,
    pub title: &'static str,
    /// Stable: branch on this.
    pub code: &'static str,
    /// What to change.
    pub detail: String,
    /// The field or parameter that is wrong, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = String, required = false)]
    pub field: Option<Box<str>>,
    /// Only for an import.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Notice>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Notice>,
    #[serde(skip)]
    pub retry_after: Option<Duration>,
    /// For the log, where it stands beside the request's id.
    #[serde(skip)]
    pub cause: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or("Error");
        Self {
            status: status.as_u16(),
            title,
            code,
            detail: detail.into(),
            field: None,
            errors: Vec::new(),
            warnings: Vec::new(),
            retry_after: None,
            cause: None,
        }
    }
}

impl From<Rejection> for Problem {
    fn from(rejection: Rejection) -> Self {
        let status = match rejection.fault {
            Fault::Malformed => StatusCode::BAD_REQUEST,
            Fault::Unauthenticated => StatusCode::UNAUTHORIZED,
            Fault::Forbidden => StatusCode::FORBIDDEN,
            Fault::Missing => StatusCode::NOT_FOUND,
            Fault::Conflict => StatusCode::CONFLICT,
            Fault::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Fault::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            Fault::NotLoaded => StatusCode::SERVICE_UNAVAILABLE,
        };
        let problem = Self::new(status, rejection.code, rejection.to_string());
        Self { field: rejection.field.map(String::into_boxed_str), ..problem }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (detail, soon) = (error.to_string(), Some(Duration::from_secs(1)));
        match error {
            Error::Rejected(rejection) => rejection.into(),
            Error::BadFile { errors, warnings } => {
                Self { errors, warnings, ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_file", detail) }
            }
            Error::Limited { retry_after, .. } => Self {
                retry_after: Some(retry_after),
                ..Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
            },
            Error::Overloaded => {
                Self { retry_after: soon, ..Self::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", detail) }
            }
            Error::ClockBehind(_) => {
                Self { retry_after: soon, ..Self::new(StatusCode::SERVICE_UNAVAILABLE, "clock_behind", detail) }
            }
            Error::Unavailable(cause) => {
                let detail = "The register could not do this, and it may or may not be recorded. Do not send; try again shortly.";
                Self {
                    retry_after: soon,
                    cause: Some(cause),
                    ..Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail)
                }
            }
        }
    }
}

impl ResponseError for Problem {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::SERVICE_UNAVAILABLE)
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status_code());
        if let Some(wait) = self.retry_after {
            response.insert_header((header::RETRY_AFTER, wait.as_secs()));
        }
        if self.status_code() == StatusCode::UNAUTHORIZED {
            response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
        }
        response.content_type("application/problem+json").json(self)
    }
}
