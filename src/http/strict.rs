//! Parses JSON and query strings so that every mistake is an error that names its field.

use serde::de::DeserializeOwned;
use serde_json::Value;

use domain::types::prose::excerpt;
use domain::types::rejection::{Fault, Rejection};

pub fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Rejection> {
    // Tracking the path to each field is slow, so that is only done to explain a failure.
    let is_plain = body.trim_ascii_start().starts_with(b"{") && memchr::memmem::find(body, b"\\u0000").is_none();
    if is_plain && let Ok(parsed) = serde_json::from_slice(body) {
        return Ok(parsed);
    }
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    fit_to_read(&serde_json::from_slice(body).map_err(not_json)?)?;
    // The text is parsed again, since a field that is given twice does not show in the parsed document.
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(body)).map_err(explained)
}

/// Parses a body whose shape another program decides. The result may hold NUL, which the caller must not store.
pub fn foreign_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Rejection> {
    serde_json::from_slice::<serde::de::IgnoredAny>(body).map_err(not_json)?;
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(body)).map_err(explained)
}

fn not_json(error: serde_json::Error) -> Rejection {
    Rejection::new(Fault::Malformed, "not_json", format!("The body is not JSON: {error}."))
}

pub fn value<T: DeserializeOwned>(document: Value) -> Result<T, Rejection> {
    fit_to_read(&document)?;
    serde_path_to_error::deserialize(document).map_err(explained)
}

pub fn query<T: DeserializeOwned>(query: &str) -> Result<T, Rejection> {
    let pairs = url::form_urlencoded::parse(query.as_bytes());
    if let Some((name, _)) = pairs.clone().find(|(name, value)| name.contains('\0') || value.contains('\0')) {
        return Err(nul_in(&excerpt(&name)));
    }
    serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs)).map_err(explained)
}

/// Parses the one variable part of a route's path. A part that does not parse names nothing, so it is "not found".
pub fn segment<T: std::str::FromStr>(request: &actix_web::HttpRequest) -> Result<T, Rejection> {
    // actix has already decoded everything except `%2F`, `%25` and `%2B`.
    let (name, raw) = request.match_info().iter().next().unwrap_or(("path", ""));
    let text = percent_encoding::percent_decode_str(raw).decode_utf8_lossy();
    if text.contains('\0') {
        Err(nul_in(name))
    } else {
        text.parse().map_err(|_| Rejection::missing(name, excerpt(&text)))
    }
}

pub fn nul_in(field: &str) -> Rejection {
    Rejection::invalid(field, "remove the NUL character.")
}

fn fit_to_read(document: &Value) -> Result<(), Rejection> {
    if !document.is_object() {
        return Err(Rejection::invalid("body", "send a JSON object."));
    }
    path_to_nul(document).map_or(Ok(()), |path| Err(nul_in(path.trim_start_matches('.'))))
}

fn path_to_nul(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => text.contains('\0').then(String::new),
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(index, item)| Some(format!("[{index}]{}", path_to_nul(item)?)))
        }
        Value::Object(fields) => fields.iter().find_map(|(name, field)| {
            let rest = path_to_nul(field).or_else(|| name.contains('\0').then(String::new))?;
            Some(format!(".{}{rest}", excerpt(name)))
        }),
        _ => None,
    }
}

fn explained<E: std::fmt::Display>(error: serde_path_to_error::Error<E>) -> Rejection {
    const LONGEST: usize = 600;
    let path = excerpt(&error.path().to_string());
    let message = error.inner().to_string();
    let message: String =
        message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message).chars().take(LONGEST).collect();
    // Only serde's own last words are put plainly, since the rest may quote the caller.
    let plainly = [
        ("expected u64", "expected a whole number, 0 or more"),
        ("expected a nonzero u64", "expected a whole number, 1 or more"),
    ];
    let message = plainly
        .iter()
        .find_map(|(serdes, ours)| Some(format!("{}{ours}", message.strip_suffix(serdes)?)))
        .unwrap_or(message);
    let code = match &message {
        message if message.starts_with("unknown field") => "unknown_field",
        message if message.starts_with("missing field") => "missing_field",
        _ => "invalid_field",
    };
    // serde's path ends at the object that lacks the field.
    let missing = message.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
    let field = match (path.as_str(), missing) {
        (".", missing) => missing.unwrap_or("body").to_owned(),
        (path, Some(missing)) => format!("{path}.{missing}"),
        (path, None) => path.to_owned(),
    };
    let full_stop = if message.ends_with('.') { "" } else { "." };
    Rejection::new(Fault::Invalid, code, format!("{message}{full_stop}")).about(&field)
}
