//! The prices of a Stripe account, page by page.

use std::collections::BTreeSet;

use futures_util::future::BoxFuture;
use serde::Deserialize;

use super::stripe_prices::{StripePrice, readings};
use super::{Fetched, FetchedReadings, Fetcher, Visit, parsing};
use crate::outbound::http::Failure;
use domain::limits;
use domain::records::source::Source;
use domain::types::rejection::Rejection;

const STRIPES_OWN: &str = "https://api.stripe.com";

pub struct Stripe;

impl Fetcher for Stripe {
    fn takes(&self) -> &'static [&'static str] {
        &[]
    }

    fn settings_fit(&self, _: &Source) -> Result<(), Rejection> {
        Ok(())
    }

    fn fetch<'a>(&self, visit: Visit<'a>) -> BoxFuture<'a, Fetched> {
        Box::pin(async move {
            let mut list = List { visit: &visit, may_read_products: true, prices: Vec::new() };
            // Stripe lists archived prices only when asked for them alone.
            for active in ["true", "false"] {
                list.read(active).await.map_err(|failure| match failure.status {
                    Some(401 | 403) => Failure { reason: format!("{} Give a restricted key that may read prices, in `headers`, as Authorization: Bearer KEY.", failure.reason), ..failure },
                    _ => failure,
                })?;
            }
            let remark = (!list.may_read_products)
                .then(|| "The key may not read products, so the claims lack their names.".to_owned());
            let prices = list.prices;
            parsing(move || Ok(FetchedReadings { readings: readings(&prices), remark, ..FetchedReadings::default() }))
                .await
        })
    }
}

#[derive(Deserialize)]
struct StripePage {
    data: Vec<StripePrice>,
    has_more: bool,
}

struct List<'a> {
    visit: &'a Visit<'a>,
    may_read_products: bool,
    prices: Vec<StripePrice>,
}

impl List<'_> {
    async fn read(&mut self, active: &str) -> Result<(), Failure> {
        let mut after: Option<String> = None;
        for _ in 0..limits::STRIPE_PAGES {
            let mut page = self.page(active, after.as_deref(), &BTreeSet::new()).await;
            if self.may_read_products && matches!(page, Err(Failure { status: Some(403), .. })) {
                self.may_read_products = false;
                page = self.page(active, after.as_deref(), &BTreeSet::new()).await;
            }
            let mut page = page?;
            // Stripe sends the tiers of another currency only when the request names that currency.
            let untiered: BTreeSet<String> = page.data.iter().flat_map(StripePrice::currencies_without_tiers).collect();
            if !untiered.is_empty() {
                page = self.page(active, after.as_deref(), &untiered).await?;
            }
            let last = page.data.last().map(|price| price.id.clone());
            self.prices.extend(page.data);
            if !page.has_more {
                return Ok(());
            }
            if last.is_none() || last == after {
                return Err(Failure::because("The list of prices says that it has more, and does not go on."));
            }
            after = last;
        }
        Err(Failure::because(format!("The account has more than {} pages of prices.", limits::STRIPE_PAGES)))
    }

    async fn page(
        &self,
        active: &str,
        after: Option<&str>,
        tiers_in: &BTreeSet<String>,
    ) -> Result<StripePage, Failure> {
        let mut url = self.visit.web.vet(self.visit.source.url.as_deref().unwrap_or(STRIPES_OWN))?;
        url.set_path(&format!(
            "{}/v1/prices",
            url.path().trim_end_matches('/').trim_end_matches("/v1/prices").trim_end_matches("/v1")
        ));
        let parts = ["tiers", "currency_options"]
            .into_iter()
            .chain(self.may_read_products.then_some("product"))
            .map(str::to_owned);
        let parts = parts.chain(tiers_in.iter().map(|currency| format!("currency_options.{currency}.tiers")));
        url.query_pairs_mut()
            .extend_pairs([("limit", "100"), ("active", active)])
            .extend_pairs(after.map(|id| ("starting_after", id)))
            .extend_pairs(parts.map(|part| ("expand[]", format!("data.{part}"))));
        let body = self.visit.get_page(&url).await?;
        parsing(move || {
            serde_json::from_slice(&body)
                .map_err(|error| Failure::because(format!("The answer is not Stripe's list of prices: {error}.")))
        })
        .await
    }
}
