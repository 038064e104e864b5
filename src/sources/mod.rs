//! Going out to a source: whole, or for the few claims that a check wants refreshed.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::join_all;
use reqwest::header::HeaderMap;

use crate::domain::answers::claim::Snapshot;
use crate::domain::claim::{Purpose, Reason};
use crate::domain::decide::Command;
use crate::domain::decide::sources::Read;
use crate::domain::limits;
use crate::domain::records::check::ParsedCheck;
use crate::domain::records::source::{Item, Reading, Seen, Source, SourceKind};
use crate::domain::types::lookup::Lookup;
use crate::domain::types::names::{ClaimKey, Name};
use crate::domain::types::time::DAY;
use crate::import::{self, Options, Parsed, ShopifyPages, Unreadable};
use crate::outbound::http::{self, Failure};
use crate::register::admin::sources::{Headers, as_caller};
use crate::register::{Register, Result, blocking};
use crate::store::tables::credentials::{self, SecretOf};
use crate::store::tables::{claims, leases};

type Fetched = Result<Vec<Reading>, Failure>;

/// One refresh of a source at a time, so that a hundred checks of one stale price make one request.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<Name, Arc<tokio::sync::Mutex<()>>>>);

impl Turns {
    fn of(&self, source: &Name) -> Arc<tokio::sync::Mutex<()>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(source.clone()).or_default().clone()
    }
}

/// One wrong row fails the whole read: a file that cannot be trusted confirms nothing.
fn readings(parsed: Result<Parsed, Unreadable>) -> Fetched {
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

fn pause_of(source: &Source) -> String {
    format!("pause:{}", source.name)
}

impl Register {
    /// With its stored headers. A `Retry-After` pauses its refreshes too.
    pub(crate) async fn fetch_stored(&self, source: &Source, wanted: Option<&[ClaimKey]>) -> Result<Fetched> {
        let headers = credentials::secret(&mut self.db().await?, &SecretOf::Source(source.name.clone())).await?;
        let fetched = self.fetch(source, &serde_json::from_str(headers.as_deref().unwrap_or("{}"))?, wanted).await;
        if let Err(Failure { retry_after: Some(wait), .. }) = &fetched {
            leases::reschedule(&self.database, &pause_of(source), self.now() + DAY.min(*wait)).await?;
        }
        Ok(fetched)
    }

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

    /// Of these claims, those that have a source and are too old for the purpose, by source.
    async fn too_old(&self, keys: &[&ClaimKey], purpose: Purpose) -> Result<BTreeMap<Name, Vec<ClaimKey>>> {
        let mut by_source: BTreeMap<Name, Vec<ClaimKey>> = BTreeMap::new();
        for resolved in claims::get(&mut self.db().await?, keys, None).await? {
            let claim = Snapshot::of(&resolved, purpose, self.now());
            let is_too_old = claim.must_state_age
                || claim.reasons.iter().any(|reason| matches!(reason, Reason::Overdue | Reason::TooOldToCommit));
            if let Some(source) = resolved.claim.source.clone().filter(|_| is_too_old && resolved.claim.is_live()) {
                by_source.entry(source).or_default().push(claim.key);
            }
        }
        Ok(by_source)
    }

    /// Re-reads the cited claims that are too old for this check. Returns those that could not be read in time.
    pub(crate) async fn refresh(&self, asked: &ParsedCheck) -> Result<Vec<ClaimKey>> {
        let stale = self.too_old(&asked.keys(), asked.purpose()).await?;
        let refreshes = stale.iter().map(|(source, keys)| async move {
            match tokio::time::timeout(limits::REFRESH_TIME, self.refresh_from(source, keys, asked.purpose())).await {
                Ok(Ok(unread)) => unread,
                Ok(Err(_)) | Err(_) => keys.clone(),
            }
        });
        Ok(join_all(refreshes).await.concat())
    }

    async fn refresh_from(&self, name: &Name, keys: &[ClaimKey], purpose: Purpose) -> Result<Vec<ClaimKey>> {
        let turn = self.refreshing.of(name);
        let _turn = turn.lock().await;
        let Some(mut keys) = self.too_old(&keys.iter().collect::<Vec<_>>(), purpose).await?.remove(name) else {
            return Ok(Vec::new());
        };
        let (source, began_at) = (self.find_source(name).await?, self.now());
        let paused_until = leases::due_at(&mut self.db().await?, &pause_of(&source)).await?;
        if paused_until > Some(began_at) {
            return Ok(keys);
        }
        let Ok(mut readings) = self.fetch_stored(&source, Some(&keys)).await? else { return Ok(keys) };
        readings.retain(|reading| keys.contains(&reading.key));
        keys.retain(|key| readings.iter().all(|reading| reading.key != *key));
        self.writer
            .write(
                &as_caller(&source),
                Command::Read(Read {
                    source: name.clone(),
                    began_at: Some(began_at),
                    readings: Lookup::of(Ok(readings)),
                    partial: true,
                }),
            )
            .await?;
        Ok(keys)
    }
}
