//! Adds, previews, reads and removes sources.

mod applying;
mod edits;
pub mod fetch;
pub mod pushes;
pub(super) mod refresh;
pub mod settings;

use crate::auth::permits::{Permit, may};
use crate::error::{Error, Result};
use crate::outbound::http::Failure;
use crate::register::Register;
use crate::register::paging::{Page, Paging};
use crate::schedule::{After, due_again};
use crate::store::tables::credentials::{Credential, SecretOf};
use crate::store::tables::{leases, records};
use crate::writer::job::Job;
use applying::report_of;
use domain::claim::Claim;
use domain::decide::Context;
use domain::decide::sources::read::Read;
use domain::decide::sources::reading_effects::ReadTally;
use domain::decide::sources::{AddSource, name_is_taken};
use domain::decide::work::{Lane, Task};
use domain::ledger::state::State;
use domain::limits;
use domain::records::people::{Caller, Role};
use domain::records::source::{ReadReport, Source};
use domain::types::actor::Actor;
use domain::types::lookup::Lookup;
use domain::types::names::{ClaimKey, Name};
use domain::types::rejection::Rejection;
use domain::types::stored;
use domain::types::time::{DAY, Time};
use fetch::{Fetched, Headers};
use settings::{NewSource, SourcePatch, vet};

/// The lease's name holds the creation time, so a source that is removed and added again starts a new schedule.
pub fn lease_of(source: &Source) -> String {
    format!("source:{}:{}", source.name, source.created_at.0)
}

/// A preview of what a read of a source would do.
pub struct Preview {
    pub report: ReadReport,
    /// Only the first changes are listed, and `more` counts the rest.
    pub changes: Vec<Difference>,
    pub more: usize,
}

/// A claim as it is, and as it would be.
pub type Difference = (Option<Claim>, Claim);

/// A source with its whole address in place of the origin that its record has.
struct WholeSource {
    source: Source,
    headers: Headers,
    /// These fields are sealed by a key that this server does not have, and are left empty.
    locked: Vec<&'static str>,
}

struct Patched {
    old: Source,
    new: Source,
    headers: Headers,
    has_new_headers: bool,
}

impl Register {
    pub async fn add_source(&self, permit: &Permit<may::Administer>, new: NewSource) -> Result<Source> {
        let (source, headers) = new.into_source(self.now());
        vet(&self.web, &source, &headers)?;
        let kept = self.secrets_of(&source, &headers)?;
        self.finish_earlier_work(Lane::Claims).await?;
        let receipt = self.writer.submit(Job::with(permit, AddSource(source.clone()), kept)).await?;
        Ok(Source { created_at: receipt.at, ..source })
    }

    /// Returns what the first read of a new source would do. Nothing is stored.
    pub async fn preview_source(&self, permit: &Permit<may::Administer>, new: NewSource) -> Result<Preview> {
        let (source, headers) = new.into_source(self.now());
        if self.find_source(&source.name).await.is_ok() {
            return Err(name_is_taken(&source.name).into());
        }
        self.preview(permit, &source, &headers).await
    }

    pub async fn preview_change(
        &self,
        permit: &Permit<may::Administer>,
        name: &Name,
        patch: &SourcePatch,
    ) -> Result<Preview> {
        let Patched { new, headers, .. } = self.patched(name, patch).await?;
        self.preview(permit, &new, &headers).await
    }

    async fn preview(&self, caller: &Caller, source: &Source, headers: &Headers) -> Result<Preview> {
        vet(&self.web, source, headers)?;
        let now = self.now();
        let found = match fetch::fetch(&self.web, source, headers, None, now).await {
            Ok(found) if !found.readings.is_empty() => found,
            nothing => {
                let cx = Context { state: &State::default(), caller, now, seq: 0 };
                return Ok(Preview {
                    report: read_of(source, now, nothing).effects(&cx, source)?.0,
                    changes: Vec::new(),
                    more: 0,
                });
            }
        };
        let is_news = |(old, new): &Difference| {
            old.as_ref().is_none_or(|old| {
                old.version != new.version || (old.last_checked_at.is_some() && new.last_checked_at.is_none())
            })
        };
        let (mut tally, mut changes, mut more) = (ReadTally::new(self.now()), Vec::new(), 0);
        for readings in found.readings.chunks(limits::ENTRY_CLAIMS) {
            let (claims, state) = self.compare_readings(source, &mut tally, readings).await?;
            let as_it_is = |claim: &Claim| Some(state.live_claim(&claim.key).ok()??.detached(now));
            changes.extend(claims.into_iter().map(|claim| (as_it_is(&claim), claim)).filter(is_news));
            more += changes.drain(limits::PREVIEW_CHANGES.min(changes.len())..).count();
        }
        Ok(Preview { report: tally.into_report(found.remark.as_deref()), changes, more })
    }

    pub async fn remove_source(&self, permit: &Permit<may::Administer>, name: Name) -> Result<()> {
        self.finish_earlier_work(Lane::Claims).await?;
        self.find_source(&name).await?;
        self.work_on(permit, Task::SourceRemoval(name)).await.map(drop)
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
        Ok(self.with_secrets(self.find_source(name).await?).await?.source)
    }

    pub async fn sources(&self, _: &Permit<may::Administer>, paging: &Paging) -> Result<Page<Source>> {
        let mut page = paging.of(self.live_sources().await?);
        for source in &mut page.items {
            *source = self.with_secrets(source.clone()).await?.source;
        }
        Ok(page)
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

    pub(crate) async fn read(&self, source: &Source) -> Result<ReadReport> {
        let began_at = self.now();
        let fetched = self.fetch_stored(source, None).await?;
        let retry_after = fetched.as_ref().err().and_then(|failure| failure.retry_after);
        let report = match fetched {
            Ok(found) => self.apply_read(&as_caller(source), source, began_at, found).await?,
            failed => report_of(self.writer.write(&as_caller(source), read_of(source, began_at, failed)).await?)?,
        };
        let (revision, source) = (source.revision, self.find_source(&source.name).await?);
        if let Some(every) = source.every.filter(|_| source.revision == revision) {
            let next = due_again(After::Read { every, failures: source.failures, retry_after }, self.now());
            leases::reschedule(&self.database, &lease_of(&source), next).await?;
        }
        Ok(report)
    }
}

/// Builds the command that records a read of the whole source.
pub(crate) fn read_of(source: &Source, began_at: Time, fetched: Fetched) -> Read {
    let remark = fetched.as_ref().ok().and_then(|found| found.remark.clone());
    let readings = Lookup::of(fetched.map(|found| found.readings).map_err(|failure| failure.reason));
    Read {
        source: source.name.clone(),
        began_at: Some(began_at),
        readings,
        partial: false,
        revision: Some(source.revision),
        remark,
    }
}

pub(crate) fn as_caller(source: &Source) -> Caller {
    Caller { actor: Actor::Source(source.name.clone()), role: Role::Admin }
}

pub fn pause_of(source: &Source) -> String {
    format!("pause:{}", source.name)
}

impl Register {
    fn secrets_of(&self, source: &Source, headers: &Headers) -> Result<Vec<Credential>> {
        let address = SecretOf::Address(source.name.clone());
        let address = match &source.url {
            Some(url) => self.keep_secret(address, url)?,
            None => Credential::Forget(address),
        };
        Ok(vec![address, self.keep_secret(SecretOf::Source(source.name.clone()), &serde_json::to_string(headers)?)?])
    }

    async fn with_secrets(&self, source: Source) -> Result<WholeSource> {
        let [address, headers] =
            self.secrets([SecretOf::Address, SecretOf::Source].map(|of| of(source.name.clone()))).await?;
        let locked = [("url", &address), ("headers", &headers)].into_iter().filter(|(_, secret)| secret.is_locked());
        let locked = locked.map(|(field, _)| field).collect();
        let url =
            address.opened().map(|address| stored::from_text(&address)).transpose().map_err(Error::Unavailable)?;
        let headers = stored::from_json(headers.opened().as_deref().unwrap_or("{}"))?;
        Ok(WholeSource { source: Source { url, ..source }, headers, locked })
    }

    /// A source whose secrets are locked takes only a patch that gives them again.
    async fn patched(&self, name: &Name, patch: &SourcePatch) -> Result<Patched> {
        let WholeSource { source: old, headers, locked } = self.with_secrets(self.find_source(name).await?).await?;
        let is_given = |field: &str| if field == "url" { patch.url.is_some() } else { patch.headers.is_some() };
        if let Some(field) = locked.into_iter().find(|field| !is_given(field)) {
            return Err(Rejection::invalid(
                field,
                "give this again, since it is sealed by a key that this server does not have.",
            )
            .into());
        }
        let (new, new_headers) = patch.applied_to(&old);
        let (has_new_headers, headers) = (new_headers.is_some(), new_headers.unwrap_or(headers));
        Ok(Patched { old, new, headers, has_new_headers })
    }

    /// Fetches the source with its stored address and headers. A `Retry-After` pauses the source's refreshes too.
    pub(crate) async fn fetch_stored(&self, source: &Source, wanted: Option<&[ClaimKey]>) -> Result<Fetched> {
        let WholeSource { source: whole, headers, locked } = self.with_secrets(source.clone()).await?;
        if !locked.is_empty() || (whole.url.is_none() && source.url.is_some()) {
            return Ok(Err(Failure::because(
                "Its address and headers are sealed by a key that this server does not have. Edit the source, and give them again.",
            )));
        }
        let fetched = fetch::fetch(&self.web, &whole, &headers, wanted, self.now()).await;
        if let Err(Failure { retry_after: Some(wait), .. }) = &fetched {
            leases::reschedule(&self.database, &pause_of(source), self.now() + DAY.min(*wait)).await?;
        }
        Ok(fetched)
    }
}
