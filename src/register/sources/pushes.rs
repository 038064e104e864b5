//! Takes the readings that a feed pushes.

use std::collections::HashSet;

use serde::Deserialize;
use utoipa::ToSchema;

use super::fetch::FetchedReadings;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::records;
use domain::claim::value::{ClaimValue, Value};
use domain::records::people::ApiKey;
use domain::records::source::{ReadReport, Seen, SourceItem, SourceReading};
use domain::types::actor::Actor;
use domain::types::names::{ClaimKey, Label, Name, Note, Statement};
use domain::types::rejection::Rejection;
use domain::types::serde_text::string_enum;
use domain::types::time::{DAY, Time};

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
    fn into_reading(self, index: usize, now: Time) -> Result<SourceReading, Rejection> {
        let Self { key, outcome, value, statement, subject, source_time, reason } = self;
        let wrong = |field: &str, detail| Rejection::invalid(&format!("readings[{index}].{field}"), detail);
        // One timestamp far ahead would make every later reading count as older.
        if source_time.is_some_and(|time| time > now + DAY) {
            return Err(wrong("source_time", "it is in the future."));
        }
        let seen = match outcome {
            ReadingOutcome::Result => Seen::Item(SourceItem {
                statement,
                subject,
                source_time,
                says_how_it_varies: true,
                ..SourceItem::of(value.ok_or_else(|| wrong("value", "a `result` needs one."))?)
            }),
            ReadingOutcome::Gone => Seen::Gone { source_time },
            ReadingOutcome::Failed => {
                Seen::Failed(reason.map_or("no reason was given".into(), |reason| reason.to_string()))
            }
        };
        Ok(SourceReading::new(key, seen))
    }
}

impl Register {
    pub async fn push_readings(
        &self,
        permit: &Permit<may::PushReadings>,
        name: &Name,
        push: Push,
    ) -> Result<ReadReport> {
        if let Actor::Key(key) = &permit.actor
            && let Some(ApiKey { sources: Some(allowed), .. }) = records::get(&mut self.db().await?, key).await?
            && !allowed.contains(name)
        {
            return Err(Rejection::forbidden("This key may not push to that source.").into());
        }
        let source = self.find_source(name).await?;
        if !source.kind.is_pushed() {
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
        self.apply_read(permit, &source, self.now(), FetchedReadings { readings, ..FetchedReadings::default() }).await
    }
}
