//! A Shopify shop's public catalogue.

use futures_util::future::BoxFuture;
use serde::Deserialize;
use url::Url;

use super::file::readings;
use super::{Fetched, FetchedReadings, Fetcher, Visit, needs_an_address, parsing, require};
use crate::import::formats::json::ShopifyPages;
use crate::outbound::http::Failure;
use domain::limits;
use domain::records::source::{Seen, Source};
use domain::types::currency::Currency;
use domain::types::prose::counted;
use domain::types::rejection::Rejection;

const UNCHECKED_CURRENCY: &str = "The store did not show its cart, so the currency of this price could not be checked.";

pub struct Shopify;

impl Fetcher for Shopify {
    fn takes(&self) -> &'static [&'static str] {
        &["country"]
    }

    fn settings_fit(&self, source: &Source) -> Result<(), Rejection> {
        needs_an_address(source)?;
        let is_a_code =
            |country: &String| country.len() == 2 && country.bytes().all(|letter| letter.is_ascii_uppercase());
        require(
            source.options.country.as_ref().is_none_or(is_a_code),
            "country",
            "write its two letters, such as GB.",
        )?;
        require(source.currency.is_some(), "currency", "a Shopify catalogue does not name its currency. Give it.")
    }

    fn fetch<'a>(&self, visit: Visit<'a>) -> BoxFuture<'a, Fetched> {
        Box::pin(async move {
            let mut found = catalogue(&visit).await?;
            if !is_in_its_currency(&visit).await? {
                for reading in &mut found.readings {
                    match &mut reading.seen {
                        Seen::Item(item) if item.value.price().is_some() => item.put_in_doubt(UNCHECKED_CURRENCY),
                        _ => {}
                    }
                }
            }
            Ok(found)
        })
    }
}

/// Builds an address at the store that keeps the source's own query and names one market.
/// A store otherwise prices by where the caller seems to be.
fn address(visit: &Visit, path: impl Fn(&str) -> String, more: &[(&str, &str)]) -> Result<Url, Failure> {
    let given = visit.web.vet(visit.url())?;
    let (currency, country) = (visit.source.currency, visit.source.options.country.as_deref());
    let market = [("currency", currency.as_ref().map(Currency::code)), ("country", country)];
    let ours: Vec<(&str, &str)> =
        market.into_iter().filter_map(|(name, value)| Some((name, value?))).chain(more.iter().copied()).collect();
    let mut url = given.clone();
    url.set_path(&path(given.path().trim_end_matches('/').trim_end_matches("/products.json")));
    let theirs = given.query_pairs().filter(|(name, _)| ours.iter().all(|(own, _)| own != name));
    url.query_pairs_mut().clear().extend_pairs(theirs).extend_pairs(&ours);
    Ok(url)
}

/// Checks the source's currency against the cart's, since the catalogue names none.
/// Returns false if the store hides its cart, and fails if the currencies differ.
async fn is_in_its_currency(visit: &Visit<'_>) -> Result<bool, Failure> {
    #[derive(Deserialize)]
    struct Cart {
        currency: Currency,
    }
    let url = address(visit, |base| format!("{}/cart.js", base.split("/collections/").next().unwrap_or("")), &[])?;
    let cart = match visit.get_page(&url).await {
        Ok(cart) => serde_json::from_slice::<Cart>(&cart).ok(),
        Err(Failure { status: Some(400..=428 | 430..=499), .. }) => None,
        Err(failure) => return Err(Failure { reason: format!("/cart.js: {}", failure.reason), ..failure }),
    };
    match cart.zip(visit.source.currency) {
        Some((Cart { currency }, wanted)) if currency != wanted => Err(Failure::because(format!(
            "The store answered in {currency}, not {wanted}. Give the `country` of a market that sells in {wanted}, or change the `currency`."
        ))),
        checked => Ok(checked.is_some()),
    }
}

/// Reads every page up to an empty one. A refresh stops once it has seen the claims that it wants.
async fn catalogue(visit: &Visit<'_>) -> Fetched {
    let (now, options, mut pages, mut previous) =
        (visit.now, visit.import_options(), ShopifyPages::default(), Vec::new());
    let mut is_whole = false;
    for number in 1..=limits::SHOPIFY_PAGES {
        let on_page = |failure: Failure| Failure { reason: format!("Page {number}: {}", failure.reason), ..failure };
        let url =
            address(visit, |base| format!("{base}/products.json"), &[("limit", "250"), ("page", &number.to_string())])?;
        let page = match visit.get_page(&url).await {
            // A 400 is how a store says that it will list no more.
            Err(Failure { status: Some(400), .. }) if number > 1 => break,
            page => page.map_err(on_page)?,
        };
        let products;
        (products, pages, previous) = parsing(move || {
            // A server that ignores `page` repeats its only page.
            let products = if page == previous { 0 } else { pages.add(&page).map_err(Failure::because)? };
            Ok((products, pages, page))
        })
        .await
        .map_err(on_page)?;
        is_whole = products == 0;
        if is_whole {
            break;
        }
        if visit.wanted.is_some() {
            let (options, so_far) = (options.clone(), pages);
            let found;
            (found, pages) = parsing(move || Ok((readings(so_far.read(&options, now))?, so_far))).await?;
            if visit.has_all_in(&found.readings) {
                return Ok(FetchedReadings { stopped_early: true, ..found });
            }
        }
    }
    let cut_off = (!is_whole).then(|| {
        format!(
            "The catalogue was cut off after {}: Shopify lists no more. Read the rest by collection, or from a feed.",
            counted(pages.products(), "product")
        )
    });
    let found = parsing(move || readings(pages.read(&options, now))).await?;
    Ok(FetchedReadings { remark: cut_off, ..found })
}
