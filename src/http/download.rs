//! HTTP answers that the client saves as files.

use actix_web::http::header::ContentDisposition;
use actix_web::web::Bytes;
use actix_web::{HttpResponse, HttpResponseBuilder};
use futures_util::TryStreamExt;

use crate::register::audit::export::Export;

pub fn attachment(name: &str) -> HttpResponseBuilder {
    let mut response = HttpResponse::Ok();
    response.insert_header(ContentDisposition::attachment(name));
    response
}

/// An error breaks the connection off, so a cut-off file cannot pass for a whole one.
pub fn stream(content_type: &str, name: &str, export: Export) -> HttpResponse {
    attachment(name).content_type(content_type).streaming(export.map_ok(Bytes::from))
}

pub fn csv(name: &str, export: Export) -> HttpResponse {
    stream("text/csv; charset=utf-8", name, export)
}
