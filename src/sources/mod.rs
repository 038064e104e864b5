//! Going out to a source: whole, or for the few claims that a check wants refreshed.

use reqwest::header::HeaderMap;

use crate::blocking::blocking;
use crate::domain::limits;
use crate::domain::records::source::{Item, Reading, Seen, Source, SourceKind};
use crate::domain::types::names::ClaimKey;
use crate::import::{self, Options, Parsed, ShopifyPages, Unreadable};
use crate::outbound::http::{self, Failure};
use crate::register::admin::sources::Headers;
use crate::register::{Register, Result};

pub type Fetched = Result<Vec<Reading>, Failure>;

/// One wrong row fails the whole read: a file that cannot be trusted confirms nothing.
pub fn readings(parsed: Result<Parsed, Unreadable>) -> Fetched {
    let Parsed { rows, errors, .. } = parsed.map_err(Failure::because)?;
    if let Some(first) = errors.into_list().first() {
        return Err(Failure::because(first));
    }
    let reading = |row: crate::domain::decide::import::ImportRow| {
        let item = Item {
            value: row.value,
            statement: row.statement,
            subject: row.subject,
            expires_at: row.expires_at.flatten(),
            source_time: row.source_time,
        };
        Reading { key: row.key, seen: Seen::Item(item) }
    };
    Ok(rows.into_iter().map(reading).collect())
}

async fn parsing<T: Send + 'static>(work: impl FnOnce() -> Result<T, Failure> + Send + 'static) -> Result<T, Failure> {
    blocking(work).await.map_err(Failure::because)?
}

impl Register {
    pub(crate) async fn fetch(&self, source: &Source, headers: &Headers, wanted: Option<&[ClaimKey]>) -> Fetched {
        let Some(url) = &source.url else { return Ok(Vec::new()) };
        let headers =
            http::headers(headers.iter().map(|(name, value)| (&**name, &**value))).map_err(Failure::because)?;
        let (now, options) = (self.now(), Options { currency: source.currency, ..Options::default() });
        let fetch = async {
            match (source.kind, source.key.clone()) {
                (SourceKind::Shopify, _) => self.fetch_catalogue(url, &headers, options, wanted).await,
                (SourceKind::Page, Some(key)) => {
                    match self.web.get(url, &headers, limits::SOURCE_PAGE_BYTES, now).await {
                        Ok(page) => {
                            let item = parsing(move || {
                                crate::import::formats::offer::read(&page, options.currency).map_err(Failure::because)
                            })
                            .await?;
                            Ok(vec![Reading { key, seen: Seen::Item(item) }])
                        }
                        // 410 says that it no longer exists. A 404 may be a broken deployment.
                        Err(Failure { status: Some(410), .. }) => {
                            Ok(vec![Reading { key, seen: Seen::Gone { source_time: None } }])
                        }
                        Err(failure) => Err(failure),
                    }
                }
                _ => {
                    let file = self.web.get(url, &headers, limits::IMPORT_BYTES, now).await?;
                    parsing(move || readings(import::read(&file, &options, now))).await
                }
            }
        };
        tokio::time::timeout(limits::SOURCE_READ_TIME, fetch)
            .await
            .unwrap_or_else(|_| Err(Failure::because("The read took too long.")))
    }

    /// Every page until an empty one, or for a refresh until the wanted claims have been seen.
    async fn fetch_catalogue(
        &self,
        base: &str,
        headers: &HeaderMap,
        options: Options,
        wanted: Option<&[ClaimKey]>,
    ) -> Fetched {
        let base =
            base.split(['?', '#']).next().unwrap_or(base).trim_end_matches('/').trim_end_matches("/products.json");
        let (now, mut pages, mut previous) = (self.now(), ShopifyPages::default(), Vec::new());
        for number in 1..=limits::SHOPIFY_PAGES {
            let on_page =
                |failure: Failure| Failure { reason: format!("Page {number}: {}", failure.reason), ..failure };
            let page = self
                .web
                .get(&format!("{base}/products.json?limit=250&page={number}"), headers, limits::SOURCE_PAGE_BYTES, now)
                .await
                .map_err(on_page)?;
            // A server that ignores `page` has only the one.
            if page == previous {
                break;
            }
            let products;
            (products, pages, previous) =
                parsing(move || Ok((pages.add(&page).map_err(Failure::because)?, pages, page)))
                    .await
                    .map_err(on_page)?;
            if products == 0 {
                break;
            }
            if let Some(wanted) = wanted {
                let (options, so_far) = (options.clone(), pages);
                let found;
                (found, pages) = parsing(move || Ok((readings(so_far.read(&options, now))?, so_far))).await?;
                if wanted.iter().all(|key| found.iter().any(|reading| reading.key == *key)) {
                    return Ok(found);
                }
            }
        }
        parsing(move || readings(pages.read(&options, now))).await
    }
}
