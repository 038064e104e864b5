//! The settings that an admin can give a source, and the test of whether they fit together.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use utoipa::ToSchema;

use super::fetch::{self, Headers};
use crate::import::{DateOrder, Mapping, Zone};
use crate::outbound::http::{self, Web};
use domain::decide::claims::invariants::overwrite;
use domain::decide::sources::intervals_fit;
use domain::limits;
use domain::records::source::{Source, SourceKind, SourceOptions, Trust};
use domain::types::amount::Amount;
use domain::types::currency::Currency;
use domain::types::interval::Interval;
use domain::types::names::{ClaimKey, Email, Label, Name, Statement, WebUrl};
use domain::types::numeral::DecimalMark;
use domain::types::rejection::Rejection;
use domain::types::serde_text::present;
use domain::types::time::{DAY, Time};

#[derive(Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({
    "name": "shop", "kind": "shopify", "url": "https://shop.example.com", "every": "6h", "trust": "authority",
    "owner": "dana@example.com", "review_interval": "1 day", "currency": "USD"
})))]
pub struct NewSource {
    pub name: Name,
    pub kind: SourceKind,
    pub trust: Trust,
    /// Answers for the claims that it makes.
    pub owner: Email,
    pub url: Option<WebUrl>,
    /// Left out, it is read only on demand.
    pub every: Option<Interval>,
    /// Of the claims that it makes. It defaults to one day, or twice `every` if that is longer.
    pub review_interval: Option<Interval>,
    pub commit_within: Option<Interval>,
    /// Of prices that name none. Required for `shopify`.
    pub currency: Option<Currency>,
    /// For `page`: the claim that its offer is about.
    pub key: Option<ClaimKey>,
    /// Lets an authority take over claims that were imported, typed or left by a removed source.
    #[serde(default)]
    pub adopt: bool,
    /// A read that moves a price by more than this percentage stores it and opens a dispute.
    pub dispute_over: Option<Amount>,
    /// For `page`: the SKU, name or URL of one offer among several.
    #[schema(value_type = Option<String>)]
    pub offer: Option<Statement>,
    /// For `shopify`: the market to read, such as GB.
    #[schema(value_type = Option<String>)]
    pub country: Option<Label>,
    /// For `file`: these five are the import's options.
    pub columns: Option<Mapping>,
    pub decimal: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    #[schema(value_type = Option<String>)]
    pub sheet: Option<Label>,
    pub time_zone: Option<Zone>,
    /// Sent to the source's own origin only, and never shown again.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
}

/// What is left out stays as it is, and null clears a setting. `name` and `kind` cannot be changed.
#[derive(Clone, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(examples(json!({"url": "https://shop.example.com/prices.csv", "adopt": true})))]
pub struct SourcePatch {
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub trust: Option<Trust>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub owner: Option<Email>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub review_interval: Option<Interval>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub adopt: Option<bool>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<WebUrl>)]
    pub url: Option<Option<WebUrl>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Interval>)]
    pub every: Option<Option<Interval>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Interval>)]
    pub commit_within: Option<Option<Interval>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Currency>)]
    pub currency: Option<Option<Currency>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<ClaimKey>)]
    pub key: Option<Option<ClaimKey>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Amount>)]
    pub dispute_over: Option<Option<Amount>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub offer: Option<Option<Statement>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub country: Option<Option<Label>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Mapping>)]
    pub columns: Option<Option<Mapping>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<DecimalMark>)]
    pub decimal: Option<Option<DecimalMark>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<DateOrder>)]
    pub date_order: Option<Option<DateOrder>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub sheet: Option<Option<Label>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Zone>)]
    pub time_zone: Option<Option<Zone>>,
    /// Replaces them all. Without it, they are forgotten when `url` moves to another origin.
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    pub headers: Option<Option<Headers>>,
}

impl NewSource {
    pub fn into_source(self, now: Time) -> (Source, Headers) {
        let Self {
            name,
            kind,
            trust,
            owner,
            url,
            every,
            review_interval,
            commit_within,
            currency,
            key,
            headers,
            adopt,
            dispute_over,
            offer,
            country,
            columns,
            decimal,
            date_order,
            sheet,
            time_zone,
        } = self;
        let twice_every = every.map_or(Duration::ZERO, |every| 2 * every.nominal());
        let review_interval =
            review_interval.unwrap_or(Interval::seconds(twice_every.clamp(DAY, 36_500 * DAY).as_secs()));
        let options = Box::new(SourceOptions {
            adopt,
            dispute_over,
            offer: text(&offer),
            country: text(&country).map(|code| code.to_uppercase()),
            columns: text(&columns),
            decimal: text(&decimal),
            date_order: text(&date_order),
            sheet: text(&sheet),
            time_zone: text(&time_zone),
        });
        let source = Source {
            name,
            kind,
            trust,
            owner,
            url,
            every,
            review_interval,
            commit_within,
            currency,
            key,
            options,
            revision: 0,
            created_at: now,
            last_read: None,
            last_good_read_at: None,
            failures: 0,
            lapse_announced: false,
            removed_at: None,
            was_corrected: false,
        };
        (source, headers)
    }
}

fn text(setting: &Option<impl ToString>) -> Option<String> {
    setting.as_ref().map(ToString::to_string)
}

impl SourcePatch {
    /// Returns the source as the patch would leave it, and its headers if they change.
    pub fn applied_to(&self, old: &Source) -> (Source, Option<Headers>) {
        let mut source = old.clone();
        overwrite(&mut source.trust, &self.trust);
        overwrite(&mut source.owner, &self.owner);
        overwrite(&mut source.review_interval, &self.review_interval);
        overwrite(&mut source.url, &self.url);
        overwrite(&mut source.every, &self.every);
        overwrite(&mut source.commit_within, &self.commit_within);
        overwrite(&mut source.currency, &self.currency);
        overwrite(&mut source.key, &self.key);
        let options = &mut *source.options;
        overwrite(&mut options.adopt, &self.adopt);
        overwrite(&mut options.dispute_over, &self.dispute_over);
        overwrite(&mut options.offer, &self.offer.as_ref().map(text));
        overwrite(&mut options.country, &self.country.as_ref().map(text));
        overwrite(&mut options.columns, &self.columns.as_ref().map(text));
        overwrite(&mut options.decimal, &self.decimal.as_ref().map(text));
        overwrite(&mut options.date_order, &self.date_order.as_ref().map(text));
        overwrite(&mut options.sheet, &self.sheet.as_ref().map(text));
        overwrite(&mut options.time_zone, &self.time_zone.as_ref().map(text));
        options.country.iter_mut().for_each(|code| code.make_ascii_uppercase());
        // The headers may hold a token, which must not go to another origin than the one that it was given for.
        let origin =
            |source: &Source| source.url.as_deref().and_then(|url| url::Url::parse(url).ok()).map(|url| url.origin());
        let headers = self
            .headers
            .clone()
            .map(Option::unwrap_or_default)
            .or_else(|| (origin(old) != origin(&source)).then(Headers::new));
        (source, headers)
    }
}

pub fn vet(web: &Web, source: &Source, headers: &Headers) -> Result<(), Rejection> {
    source
        .url
        .as_ref()
        .map(|url| web.vet(url))
        .transpose()
        .map_err(|failure| Rejection::invalid("url", failure.reason))?;
    if headers.len() > limits::SOURCE_HEADERS {
        return Err(Rejection::over_limit("headers", limits::SOURCE_HEADERS, "headers"));
    }
    http::headers(headers.iter().map(|(name, value)| (&**name, &**value)))
        .map_err(|detail| Rejection::invalid("headers", detail))?;
    fetch::settings_fit(source)?;
    intervals_fit(source)
}
