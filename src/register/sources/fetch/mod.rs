//! Fetches a source, either whole or for the few claims that a check wants refreshed.
//!
//! Each kind of source is one file, which implements `Fetcher`.

mod file;
mod page;
mod push;
mod redaction;
mod shopify;
mod stripe;
mod stripe_prices;

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::header::HeaderMap;
use url::Url;

use crate::blocking::blocking;
use crate::import::Options;
use crate::outbound::http::{self, Download, Failure, Web};
use domain::limits;
use domain::records::source::{Source, SourceKind, SourceOptions, SourceReading};
use domain::types::amount::Amount;
use domain::types::names::ClaimKey;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

pub type Headers = BTreeMap<String, String>;
pub type Fetched = Result<FetchedReadings, Failure>;

#[derive(Debug, Default)]
pub struct FetchedReadings {
    pub readings: Vec<SourceReading>,
    /// The remark says what puts the readings in doubt, or what is missing from them.
    pub remark: Option<String>,
    /// A refresh sets this when it has found its claims and has not read the rest.
    pub stopped_early: bool,
    /// This permit is held while a large file is in memory.
    #[expect(dead_code, reason = "held for its drop")]
    pub turn: Option<tokio::sync::SemaphorePermit<'static>>,
}

trait Fetcher: Sync {
    /// Returns the optional settings that this kind of source uses. Any other would be ignored, and so is refused.
    fn takes(&self) -> &'static [&'static str];

    /// Refuses a source that lacks a setting that its kind needs, or has one that does not fit.
    fn settings_fit(&self, source: &Source) -> Result<(), Rejection>;

    fn fetch<'a>(&self, visit: Visit<'a>) -> BoxFuture<'a, Fetched>;
}

fn reader(kind: SourceKind) -> &'static dyn Fetcher {
    match kind {
        SourceKind::File => &file::File,
        SourceKind::Page => &page::ProductPage,
        SourceKind::Push => &push::Feed,
        SourceKind::Shopify => &shopify::Shopify,
        SourceKind::Stripe => &stripe::Stripe,
    }
}

/// One fetch from one source.
struct Visit<'a> {
    web: &'a Web,
    source: &'a Source,
    headers: HeaderMap,
    /// A refresh names the claims that it wants here. The fetch may stop once it has seen them.
    wanted: Option<&'a [ClaimKey]>,
    now: Time,
}

impl Visit<'_> {
    fn url(&self) -> &str {
        self.source.url.as_deref().unwrap_or("")
    }

    fn import_options(&self) -> Options {
        fn read<T: FromStr>(text: &Option<String>) -> Option<T> {
            text.as_ref()?.parse().ok()
        }
        let SourceOptions { columns, decimal, date_order, sheet, time_zone, .. } = &*self.source.options;
        Options {
            currency: self.source.currency,
            columns: read(columns),
            decimal: read(decimal),
            date_order: read(date_order),
            sheet: sheet.clone(),
            time_zone: read(time_zone),
            ..Options::default()
        }
    }

    async fn get(&self, url: &str, most_bytes: usize) -> Result<Download, Failure> {
        self.web.get(url, &self.headers, most_bytes, self.now).await
    }

    /// Fetches one page of many. It waits and tries again after a 429, unless a check is waiting for the result.
    async fn get_page(&self, url: &Url) -> Result<Vec<u8>, Failure> {
        let (mut pauses, mut waited) = ([1, 2, 4, 8].into_iter().map(Duration::from_secs), Duration::ZERO);
        loop {
            let failure = match self.get(url.as_str(), limits::SOURCE_PAGE_BYTES).await {
                Ok(answer) => return Ok(answer.body),
                Err(failure) => failure,
            };
            let pause = pauses
                .next()
                .filter(|_| failure.status == Some(429) && self.wanted.is_none())
                .map(|pause| failure.retry_after.unwrap_or(pause));
            let Some(pause) = pause.filter(|pause| waited.saturating_add(*pause) <= limits::RATE_LIMIT_WAIT) else {
                return Err(failure);
            };
            waited += pause;
            tokio::time::sleep(pause).await;
        }
    }

    /// Returns whether this fetch is a refresh that has found all the claims that it wants.
    fn has_all_in(&self, readings: &[SourceReading]) -> bool {
        self.wanted.is_some_and(|wanted| wanted.iter().all(|key| readings.iter().any(|reading| reading.may_be_of(key))))
    }
}

pub fn settings_fit(source: &Source) -> Result<(), Rejection> {
    let SourceOptions { adopt, dispute_over, offer, country, columns, decimal, date_order, sheet, time_zone } =
        &*source.options;
    let (kind, reader) = (source.kind, reader(source.kind));
    let optional = [
        ("key", source.key.is_some()),
        ("offer", offer.is_some()),
        ("country", country.is_some()),
        ("columns", columns.is_some()),
        ("decimal", decimal.is_some()),
        ("date_order", date_order.is_some()),
        ("sheet", sheet.is_some()),
        ("time_zone", time_zone.is_some()),
    ];
    for (name, is_given) in optional {
        require(
            !is_given || reader.takes().contains(&name),
            name,
            &format!("a `{kind}` source has no use for it. Leave it out."),
        )?;
    }
    for (name, is_given) in [("adopt", *adopt), ("dispute_over", dispute_over.is_some())] {
        require(
            !is_given || source.is_an_authority(),
            name,
            "a witness changes no claim. Leave it out, or make it an authority.",
        )?;
    }
    require(
        dispute_over.is_none_or(|percent| percent >= Amount::ZERO),
        "dispute_over",
        "give a percentage of 0 or more, such as 50.",
    )?;
    reader.settings_fit(source)
}

pub async fn fetch(web: &Web, source: &Source, headers: &Headers, wanted: Option<&[ClaimKey]>, now: Time) -> Fetched {
    let sent = http::headers(headers.iter().map(|(name, value)| (&**name, &**value))).map_err(Failure::because)?;
    let fetching = reader(source.kind).fetch(Visit { web, source, headers: sent, wanted, now });
    let in_time = tokio::time::timeout(limits::SOURCE_READ_TIME, fetching).await;
    let fetched = in_time.unwrap_or_else(|_| Err(Failure::because("The read took too long.")));
    redaction::without_tokens(fetched, source, headers)
}

fn require(holds: bool, field: &str, advice: &str) -> Result<(), Rejection> {
    if holds { Ok(()) } else { Err(Rejection::invalid(field, advice)) }
}

fn needs_an_address(source: &Source) -> Result<(), Rejection> {
    require(source.url.is_some(), "url", "this kind of source needs the address to read.")
}

async fn parsing<T: Send + 'static>(work: impl FnOnce() -> Result<T, Failure> + Send + 'static) -> Result<T, Failure> {
    blocking(work).await.map_err(Failure::because)?
}
