//! A form that carries a file.

use actix_web::http::header;
use actix_web::web;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::page::Stop;
use super::visitor::{Visitor, require_our_form};
use crate::http::body;
use domain::limits;
use domain::types::rejection::{Fault, Rejection};

/// Fills the visitor's form, and returns the file and whether it was just chosen.
/// If no file was chosen, the result is the one that the page carried.
pub async fn read_upload(visitor: &mut Visitor, payload: web::Payload) -> Result<(Vec<u8>, bool), Stop> {
    let malformed = |error: &dyn std::fmt::Display| {
        Rejection::new(Fault::Malformed, "malformed", format!("The upload cannot be read: {error}."))
    };
    let content_type = visitor.request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let boundary = multer::parse_boundary(content_type.unwrap_or("")).map_err(|error| malformed(&error))?;
    let body = body::read_file(&visitor.request, payload.into_inner(), 2 * limits::PREVIEW_CARRIES_BYTES).await?;
    let mut parts =
        multer::Multipart::new(futures_util::stream::iter([Ok::<_, std::convert::Infallible>(body)]), boundary);
    let (mut chosen, mut carried) = (Vec::new(), Vec::new());
    while let Some(part) = parts.next_field().await.map_err(|error| malformed(&error))? {
        let name = part.name().unwrap_or("").to_owned();
        if let Some(file_name) = part.file_name().filter(|file_name| !file_name.is_empty()) {
            visitor.form.set("file_name", file_name);
        }
        let bytes = part.bytes().await.map_err(|error| malformed(&error))?;
        match name.as_str() {
            "file" => chosen = bytes.into(),
            "carried" => carried = BASE64_STANDARD.decode(bytes).map_err(|error| malformed(&error))?,
            _ => visitor.form.add(&name, &String::from_utf8_lossy(&bytes))?,
        }
    }
    require_our_form(&visitor.request, &visitor.frame, &visitor.form)?;
    Ok(if chosen.is_empty() { (carried, false) } else { (chosen, true) })
}

/// Encodes a file for a page to carry, so that the server keeps nothing between requests.
/// The result is empty if the file is too large.
pub fn carried(file: &[u8]) -> String {
    if file.len() <= limits::PREVIEW_CARRIES_BYTES { BASE64_STANDARD.encode(file) } else { String::new() }
}
