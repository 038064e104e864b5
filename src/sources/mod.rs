//! Going out to a source: whole, or for the few claims that a check wants refreshed.
//!
//! Each kind of source is one file, which implements `Reader`.

mod file;
mod page;
mod push;
mod shopify;

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use reqwest::header::HeaderMap;

use crate::blocking::blocking;
use crate::domain::limits;
use crate::domain::records::source::{Reading, Source, SourceKind};
use crate::domain::types::names::ClaimKey;
use crate::domain::types::rejection::Rejection;
use crate::domain::types::time::Time;
use crate::import::Options;
use crate::outbound::http::{self, Failure, Web};

pub type Headers = BTreeMap<String, String>;
pub type Fetched = Result<Vec<Reading>, Failure>;

trait Reader: Sync {
    /// Whether a new source has the settings that this kind needs, and none that it would ignore.
    fn settings_fit(&self, source: &Source) -> Result<(), Rejection>;

    fn fetch<'a>(&self, visit: Visit<'a>) -> BoxFuture<'a, Fetched>;
}

fn reader(kind: SourceKind) -> &'static dyn Reader {
    match kind {
        SourceKind::File => &file::File,
        SourceKind::Page => &page::Page,
        SourceKind::Push => &push::Push,
        SourceKind::Shopify => &shopify::Shopify,
    }
}

/// One going out to one source.
struct Visit<'a> {
    web: &'a Web,
    source: &'a Source,
    headers: HeaderMap,
    /// For a refresh. A reader may stop once it has seen these.
    wanted: Option<&'a [ClaimKey]>,
    now: Time,
}

impl Visit<'_> {
    fn url(&self) -> &str {
        self.source.url.as_deref().unwrap_or("")
    }

    fn import_options(&self) -> Options {
        Options { currency: self.source.currency, ..Options::default() }
    }

    async fn get(&self, url: &str, most_bytes: usize) -> Result<Vec<u8>, Failure> {
        self.web.get(url, &self.headers, most_bytes, self.now).await
    }
}

pub fn settings_fit(source: &Source) -> Result<(), Rejection> {
    reader(source.kind).settings_fit(source)
}

pub async fn fetch(web: &Web, source: &Source, headers: &Headers, wanted: Option<&[ClaimKey]>, now: Time) -> Fetched {
    let headers = http::headers(headers.iter().map(|(name, value)| (&**name, &**value))).map_err(Failure::because)?;
    let fetching = reader(source.kind).fetch(Visit { web, source, headers, wanted, now });
    let in_time = tokio::time::timeout(limits::SOURCE_READ_TIME, fetching).await;
    in_time.unwrap_or_else(|_| Err(Failure::because("The read took too long.")))
}

fn require(holds: bool, field: &str, advice: &str) -> Result<(), Rejection> {
    if holds { Ok(()) } else { Err(Rejection::invalid(field, advice)) }
}

fn needs_an_address(source: &Source) -> Result<(), Rejection> {
    require(source.url.is_some(), "url", "this kind of source needs the address to read.")
}

fn takes_no_key(source: &Source) -> Result<(), Rejection> {
    require(source.key.is_none(), "key", "only a `page` source takes one. Leave it out.")
}

async fn parsing<T: Send + 'static>(work: impl FnOnce() -> Result<T, Failure> + Send + 'static) -> Result<T, Failure> {
    blocking(work).await.map_err(Failure::because)?
}
