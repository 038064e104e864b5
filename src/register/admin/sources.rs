//! Adding sources, reading them, and taking what they push.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::auth::permits::{Permit, may};
use crate::domain::claim::value::{ClaimValue, Value};
use crate::domain::decide::Command;
use crate::domain::decide::sources::{Read, settings_fit};
use crate::domain::limits;
use crate::domain::records::people::{Actor, Caller, Role};
use crate::domain::records::source::{Item, ReadReport, Reading, Seen, Source, SourceKind, Trust};
use crate::domain::types::currency::Currency;
use crate::domain::types::interval::Interval;
use crate::domain::types::lookup::Lookup;
use crate::domain::types::names::{ClaimKey, Email, Label, Name, Note, Statement, WebUrl};
use crate::domain::types::rejection::Rejection;
use crate::domain::types::serde_text::string_enum;
use crate::domain::types::time::{DAY, Time};
use crate::jobs::schedule::{After, due_again};
use crate::outbound::http;
use crate::register::paging::{Page, Paging};
use crate::register::{Error, Register, Result};
use crate::store::tables::credentials::{Credential, SecretOf};
use crate::store::tables::{leases, records};
use crate::writer::job::Job;

pub(crate) type Headers = BTreeMap<String, String>;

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

string_enum! {
    /// `gone` means that the item no longer exists, and retires its claim.
    ReadingOutcome { Result = "result", Gone = "gone", Failed = "failed" }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PushedReading {
    pub key: ClaimKey,
    pub outcome: ReadingOutcome,
    /// Required for a `result`.
    #[schema(value_type = Option<ClaimValue>)]
    pub value: Option<Value>,
    pub statement: Option<Statement>,
    pub subject: Option<Label>,
    /// The source's own timestamp. A reading older than the stored one is skipped.
    pub source_time: Option<Time>,
    /// Why it failed.
    pub reason: Option<Note>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Push {
    pub readings: Vec<PushedReading>,
}

impl PushedReading {
    fn into_reading(self, index: usize, now: Time) -> Result<Reading, Rejection> {
        let Self { key, outcome, value, statement, subject, source_time, reason } = self;
        let wrong = |field: &str, detail| Rejection::invalid(&format!("readings[{index}].{field}"), detail);
        // One timestamp far ahead would make every later reading count as older.
        if source_time.is_some_and(|time| time > now + DAY) {
            return Err(wrong("source_time", "it is in the future."));
        }
        let seen = match outcome {
            ReadingOutcome::Result => Seen::Item(Item {
                value: value.ok_or_else(|| wrong("value", "a `result` needs one."))?,
                statement,
                subject,
                expires_at: None,
                source_time,
            }),
            ReadingOutcome::Gone => Seen::Gone { source_time },
            ReadingOutcome::Failed => {
                Seen::Failed(reason.map_or("no reason was given".into(), |reason| reason.to_string()))
            }
        };
        Ok(Reading { key, seen })
    }
}

/// A source that is removed and added again starts a schedule of its own.
fn lease_of(source: &Source) -> String {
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
        settings_fit(&source)?;
        Ok((source, headers))
    }

    pub async fn add_source(&self, permit: &Permit<may::Administer>, new: NewSource) -> Result<Source> {
        let (source, headers) = self.vetted(new)?;
        let kept = vec![Credential::Set(SecretOf::Source(source.name.clone()), serde_json::to_string(&headers)?)];
        let receipt = self.writer.submit(Job::with(permit, Command::AddSource(Box::new(source.clone())), kept)).await?;
        Ok(Source { created_at: receipt.at, ..source })
    }

    /// What its first read would find. Nothing is stored.
    pub async fn preview_source(&self, _: &Permit<may::Administer>, new: NewSource) -> Result<Lookup<Vec<Reading>>> {
        let (source, headers) = self.vetted(new)?;
        Ok(Lookup::of(self.fetch(&source, &headers, None).await.map_err(|failure| failure.reason)))
    }

    pub async fn remove_source(&self, permit: &Permit<may::Administer>, name: Name) -> Result<()> {
        let forgotten = vec![Credential::Forget(SecretOf::Source(name.clone()))];
        self.writer.submit(Job::with(permit, Command::RemoveSource(name), forgotten)).await.map(drop)
    }

    pub(crate) async fn find_source(&self, name: &Name) -> Result<Source> {
        let source =
            records::get::<Source>(&mut self.db().await?, name).await?.filter(|source| source.removed_at.is_none());
        Ok(source.ok_or_else(|| Rejection::missing("source", name))?)
    }

    async fn live_sources(&self) -> Result<impl Iterator<Item = Source> + use<>> {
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
        if source.kind == SourceKind::Push {
            return Err(Rejection::conflict(
                "source_is_pushed",
                format!("`{name}` reads nothing. Send it readings instead."),
            )
            .into());
        }
        self.read(&source).await
    }

    pub async fn push_readings(
        &self,
        permit: &Permit<may::PushReadings>,
        name: &Name,
        push: Push,
    ) -> Result<ReadReport> {
        if self.find_source(name).await?.kind != SourceKind::Push {
            return Err(Rejection::conflict(
                "source_is_read",
                format!("`{name}` is read by the register. Only a `push` source takes readings."),
            )
            .into());
        }
        let mut keys = HashSet::new();
        if let Some(twice) = push.readings.iter().find(|reading| !keys.insert(&reading.key)) {
            return Err(Rejection::invalid(
                "readings",
                format!("`{}` is listed twice. Send its latest reading only.", twice.key),
            )
            .into());
        }
        let readings = push
            .readings
            .into_iter()
            .enumerate()
            .map(|(index, reading)| reading.into_reading(index, self.now()))
            .collect::<Result<_, _>>()?;
        let read = Read { source: name.clone(), began_at: None, readings: Lookup::of(Ok(readings)), partial: false };
        Ok(self.record_read(permit, read).await?.1)
    }

    async fn record_read(&self, caller: &Caller, read: Read) -> Result<(Source, ReadReport)> {
        let source = self.writer.write(caller, Command::Read(read)).await?.into_recorded()?.entry.change.sources.pop();
        source
            .and_then(|source| Some((source.clone(), source.last_read?)))
            .ok_or_else(|| Error::Unavailable("the read left no report".into()))
    }

    async fn read(&self, source: &Source) -> Result<ReadReport> {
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

    pub async fn sources_due(&self) -> Result<Vec<Name>> {
        let mut due = Vec::new();
        for source in self.live_sources().await?.filter(|source| source.kind != SourceKind::Push) {
            let Some(every) = source.every else { continue };
            let due_at = leases::due_at(&mut self.db().await?, &lease_of(&source)).await?;
            if due_at.unwrap_or_else(|| due_again(After::SourceAdded { every }, source.created_at)) <= self.now() {
                due.push(source.name);
            }
        }
        Ok(due)
    }

    /// Does nothing if another replica has taken it.
    pub async fn read_when_due(&self, name: &Name) -> Result<()> {
        let (source, now) = (self.find_source(name).await?, self.now());
        if leases::take(&self.database, &lease_of(&source), now, due_again(After::ReadBegan, now)).await? {
            self.read(&source).await?;
        }
        Ok(())
    }
}

pub(crate) fn as_caller(source: &Source) -> Caller {
    Caller { actor: Actor::Source(source.name.clone()), role: Role::Admin }
}
