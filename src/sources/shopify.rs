//! A Shopify shop's public catalogue.

use futures_util::future::BoxFuture;

use super::file::readings;
use super::{Fetched, Reader, Visit, needs_an_address, parsing, require, takes_no_key};
use crate::domain::limits;
use crate::domain::records::source::Source;
use crate::domain::types::rejection::Rejection;
use crate::import::formats::json::ShopifyPages;
use crate::outbound::http::Failure;

pub struct Shopify;

impl Reader for Shopify {
    fn settings_fit(&self, source: &Source) -> Result<(), Rejection> {
        needs_an_address(source)?;
        require(source.currency.is_some(), "currency", "a Shopify catalogue does not name its currency. Give it.")?;
        takes_no_key(source)
    }

    fn fetch<'a>(&self, visit: Visit<'a>) -> BoxFuture<'a, Fetched> {
        Box::pin(catalogue(visit))
    }
}

/// Every page until an empty one, or for a refresh until the wanted claims have been seen.
async fn catalogue(visit: Visit<'_>) -> Fetched {
    let base =
        visit.url().split(['?', '#']).next().unwrap_or("").trim_end_matches('/').trim_end_matches("/products.json");
    let (now, options, mut pages, mut previous) =
        (visit.now, visit.import_options(), ShopifyPages::default(), Vec::new());
    for number in 1..=limits::SHOPIFY_PAGES {
        let on_page = |failure: Failure| Failure { reason: format!("Page {number}: {}", failure.reason), ..failure };
        let url = format!("{base}/products.json?limit=250&page={number}");
        let page = visit.get(&url, limits::SOURCE_PAGE_BYTES).await.map_err(on_page)?;
        // A server that ignores `page` has only the one.
        if page == previous {
            break;
        }
        let products;
        (products, pages, previous) =
            parsing(move || Ok((pages.add(&page).map_err(Failure::because)?, pages, page))).await.map_err(on_page)?;
        if products == 0 {
            break;
        }
        if let Some(wanted) = visit.wanted {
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
