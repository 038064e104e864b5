//! Helpers that send a page, show a failure, and build links within the site.

use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, ResponseError};
use askama::Template;

use super::frame::Frame;
use crate::http::problem::Problem;

pub type Shown = Result<HttpResponse, Stop>;

/// A reason why the page that was asked for is not shown.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("sign in first")]
    SignIn { next: String },
    #[error(transparent)]
    Problem(Box<Problem>),
}

impl<E: Into<Problem>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Problem(Box::new(error.into()))
    }
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    frame: Frame,
    problem: &'a Problem,
}

impl ResponseError for Stop {
    fn error_response(&self) -> HttpResponse {
        match self {
            Self::SignIn { next } => redirect(&link("/ui/sign-in", [("next", next.as_str())])),
            Self::Problem(problem) => {
                if let Some(cause) = &problem.cause {
                    tracing::error!(cause, "a page failed");
                }
                show_as(problem.status_code(), &ProblemPage { frame: Frame::default(), problem })
                    .unwrap_or_else(|_| problem.error_response())
            }
        }
    }
}

pub fn show(page: &impl Template) -> Shown {
    show_as(StatusCode::OK, page)
}

pub fn show_as(status: StatusCode, page: &impl Template) -> Shown {
    Ok(HttpResponse::build(status).content_type("text/html; charset=utf-8").body(rendered(page)?))
}

pub fn rendered(page: &impl Template) -> Result<String, Stop> {
    Ok(page
        .render()
        .map_err(|error| crate::error::Error::Unavailable(format!("a page could not be rendered: {error}")))?)
}

pub fn redirect(to: &str) -> HttpResponse {
    HttpResponse::SeeOther().insert_header((header::LOCATION, to)).finish()
}

/// Redirects after a change, so that a reload does not repeat the change.
/// `what` names the notice or the warning that the next page shows.
pub fn done(to: &str, what: &str) -> Shown {
    Ok(redirect(&link(to, [("done", what)])))
}

/// Builds a link with a query, and leaves out the parameters that are empty.
pub fn link<'a>(path: &str, parameters: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(parameters.into_iter().filter(|(_, value)| !value.is_empty()))
        .finish();
    if query.is_empty() {
        path.to_owned()
    } else {
        format!("{path}{}{query}", if path.contains('?') { '&' } else { '?' })
    }
}

/// Returns the address if it is one of our own pages, or else the address of the home page.
pub fn on_this_site(next: &str) -> &str {
    let is_ours = next.strip_prefix("/ui").is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?']));
    let path = next.split('?').next().unwrap_or(next).to_lowercase().replace("%2e", ".");
    let stays_there = next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
        && !path.contains("//")
        && !path.contains("/..");
    if is_ours && stays_there { next } else { "/ui" }
}
