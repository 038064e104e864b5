//! Adding, reading and removing sources.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::auth::permits::{Permit, may};
use crate::domain::decide::reads::Read;
use crate::domain::decide::sources::{AddSource, RemoveSource, intervals_fit};
use crate::domain::limits;
use crate::domain::records::people::{Caller, Role};
use crate::domain::records::source::{ReadReport, Reading, Source, SourceKind, Trust};
use crate::domain::types::actor::Actor;
use crate::domain::types::currency::Currency;
use crate::domain::types::interval::Interval;
use crate::domain::types::lookup::Lookup;
use crate::domain::types::names::{ClaimKey, Email, Name, WebUrl};
use crate::domain::types::rejection::Rejection;
use crate::domain::types::stored;
use crate::domain::types::time::DAY;
use crate::error::{Error, Result};
use crate::outbound::http::{self, Failure};
use crate::register::Register;
use crate::register::paging::{Page, Paging};
use crate::schedule::{After, due_again};
use crate::sources::{self, Fetched, Headers};
use crate::store::tables::credentials::{self, Credential, SecretOf};
use crate::store::tables::{leases, records};
use crate::writer::job::Job;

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
    /// Sent to the source's own origin only, and never shown again.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
}

/// A source that is removed and added again starts a schedule of its own.
pub fn lease_of(source: &Source) -> String {
    format!("source:{}:{}", source.name, source.created_at.0)
}

impl Register {
    fn vetted(&self, new: NewSource) -> Result<(Source, Headers)> {
        let NewSource { name, kind, trust, owner, url, every, review_interval, commit_within, currency, key, headers } =
            new;
        let twice_every = every.map_or(Duration::ZERO, |every| 2 * every.nominal());
        let review_interval =
            review_interval.unwrap_or(Interval::seconds(twice_every.clamp(DAY, 36_500 * DAY).as_secs()));
        url.as_ref()
            .map(|url| self.web.vet(url))
            .transpose()
            .map_err(|failure| Rejection::invalid("url", failure.reason))?;
        if headers.len() > limits::SOURCE_HEADERS {
            return Err(Rejection::over_limit("headers", limits::SOURCE_HEADERS, "headers").into());
        }
        http::headers(headers.iter().map(|(name, value)| (&**name, &**value)))
            .map_err(|detail| Rejection::invalid("headers", detail))?;
        let (created_at, last_read, last_good_read_at, removed_at) = (self.now(), None, None, None);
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
            created_at,
            last_read,
            last_good_read_at,
            failures: 0,
            lapse_announced: false,
            removed_at,
        };
        sources::settings_fit(&source)?;
        intervals_fit(&source)?;
        Ok((source, headers))
    }

    pub async fn add_source(&self, permit: &Permit<may::Administer>, new: NewSource) -> Result<Source> {
        let (source, headers) = self.vetted(new)?;
        let kept = vec![Credential::Set(SecretOf::Source(source.name.clone()), serde_json::to_string(&headers)?)];
        let receipt = self.writer.submit(Job::with(permit, AddSource(source.clone()), kept)).await?;
        Ok(Source { created_at: receipt.at, ..source })
    }

    /// What its first read would find. Nothing is stored.
    pub async fn preview_source(&self, _: &Permit<may::Administer>, new: NewSource) -> Result<Lookup<Vec<Reading>>> {
        let (source, headers) = self.vetted(new)?;
        Ok(Lookup::of(
            sources::fetch(&self.web, &source, &headers, None, self.now()).await.map_err(|failure| failure.reason),
        ))
    }

    pub async fn remove_source(&self, permit: &Permit<may::Administer>, name: Name) -> Result<()> {
        let forgotten = vec![Credential::Forget(SecretOf::Source(name.clone()))];
        self.writer.submit(Job::with(permit, RemoveSource(name), forgotten)).await.map(drop)
    }

    pub(crate) async fn find_source(&self, name: &Name) -> Result<Source> {
        let source =
            records::get::<Source>(&mut self.db().await?, name).await?.filter(|source| source.removed_at.is_none());
        Ok(source.ok_or_else(|| Rejection::missing("source", name))?)
    }

    pub(crate) async fn live_sources(&self) -> Result<impl Iterator<Item = Source> + use<>> {
        Ok(records::all::<Source>(&mut self.db().await?)
            .await?
            .into_iter()
            .filter(|source| source.removed_at.is_none()))
    }

    pub async fn source(&self, _: &Permit<may::Administer>, name: &Name) -> Result<Source> {
        self.find_source(name).await
    }

    pub async fn sources(&self, _: &Permit<may::Administer>, paging: &Paging) -> Result<Page<Source>> {
        Ok(paging.of(self.live_sources().await?))
    }

    pub async fn read_source(&self, _: &Permit<may::Administer>, name: &Name) -> Result<ReadReport> {
        let source = self.find_source(name).await?;
        if source.kind.is_pushed() {
            return Err(Rejection::conflict(
                "source_is_pushed",
                format!("`{name}` reads nothing. Send it readings instead."),
            )
            .into());
        }
        self.read(&source).await
    }

    pub(crate) async fn record_read(&self, caller: &Caller, read: Read) -> Result<(Source, ReadReport)> {
        let source = self.writer.write(caller, read).await?.into_recorded()?.entry.change.sources.pop();
        source
            .and_then(|source| Some((source.clone(), source.last_read?)))
            .ok_or_else(|| Error::Unavailable("the read left no report".into()))
    }

    pub(crate) async fn read(&self, source: &Source) -> Result<ReadReport> {
        let began_at = self.now();
        let fetched = self.fetch_stored(source, None).await?;
        let retry_after = fetched.as_ref().err().and_then(|failure| failure.retry_after);
        let read = Read {
            source: source.name.clone(),
            began_at: Some(began_at),
            readings: Lookup::of(fetched.map_err(|failure| failure.reason)),
            partial: false,
        };
        let (source, report) = self.record_read(&as_caller(source), read).await?;
        if let Some(every) = source.every {
            let next = due_again(After::Read { every, failures: source.failures, retry_after }, self.now());
            leases::reschedule(&self.database, &lease_of(&source), next).await?;
        }
        Ok(report)
    }
}

pub(crate) fn as_caller(source: &Source) -> Caller {
    Caller { actor: Actor::Source(source.name.clone()), role: Role::Admin }
}

pub fn pause_of(source: &Source) -> String {
    format!("pause:{}", source.name)
}

impl Register {
    /// With its stored headers. A `Retry-After` pauses its refreshes too.
    pub(crate) async fn fetch_stored(&self, source: &Source, wanted: Option<&[ClaimKey]>) -> Result<Fetched> {
        let headers = credentials::secret(&mut self.db().await?, &SecretOf::Source(source.name.clone())).await?;
        let headers = stored::from_json(headers.as_deref().unwrap_or("{}"))?;
        let fetched = sources::fetch(&self.web, source, &headers, wanted, self.now()).await;
        if let Err(Failure { retry_after: Some(wait), .. }) = &fetched {
            leases::reschedule(&self.database, &pause_of(source), self.now() + DAY.min(*wait)).await?;
        }
        Ok(fetched)
    }
}
