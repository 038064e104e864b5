//! A product page with one schema.org offer.

use futures_util::future::BoxFuture;

use super::{Fetched, FetchedReadings, Fetcher, Visit, needs_an_address, parsing, require};
use crate::import::page::{self, PageHints};
use crate::outbound::http::{Download, Failure};
use domain::limits;
use domain::records::source::{Seen, Source, SourceItem, SourceReading};
use domain::types::rejection::Rejection;

pub struct ProductPage;

impl Fetcher for ProductPage {
    fn takes(&self) -> &'static [&'static str] {
        &["key", "offer"]
    }

    fn settings_fit(&self, source: &Source) -> Result<(), Rejection> {
        needs_an_address(source)?;
        require(source.key.is_some(), "key", "name the claim that the page's offer is about.")
    }

    fn fetch<'a>(&self, visit: Visit<'a>) -> BoxFuture<'a, Fetched> {
        Box::pin(async move {
            let (source, now) = (visit.source, visit.now);
            let seen = match visit.get(visit.url(), limits::SOURCE_PAGE_BYTES).await {
                Ok(Download { body, charset, url }) => {
                    let was_redirected =
                        visit.web.vet(visit.url())?.path().trim_end_matches('/') != url.path().trim_end_matches('/');
                    let hints = PageHints {
                        charset,
                        currency: source.currency,
                        offer: source.options.offer.clone(),
                        url: Some(url),
                    };
                    let item = parsing(move || page::read(&body, &hints, now).map_err(Failure::because)).await?;
                    item.map_or(Seen::NotForSale { quiet: false }, |item| {
                        Seen::Item(SourceItem { was_redirected, ..item })
                    })
                }
                // A 410 says that the product is gone for good. A 404 may be only a broken deployment.
                Err(Failure { status: Some(410), .. }) => Seen::Gone { source_time: None },
                Err(failure) => return Err(failure),
            };
            Ok(FetchedReadings {
                readings: Vec::from_iter(source.key.clone().map(|key| SourceReading::new(key, seen))),
                ..FetchedReadings::default()
            })
        })
    }
}
