//! Stores each kind of record as JSON in `doc`, with the columns that queries need beside it.

use std::sync::Arc;

use super::index::{self, IndexTerm};
use crate::store::db::row::Row;
use crate::store::db::sql::{Insert, Param, Sql, params, sql};
use crate::store::{Connection, Result};
use domain::claim::Claim;
use domain::ledger::table::{Record, RecordTable, Stamp};
use domain::limits;
use domain::records::escalation::Escalation;
use domain::records::grant::Grant;
use domain::records::outcome::Outcome;
use domain::records::people::{ApiKey, Person};
use domain::records::revisit::Revisit;
use domain::records::source::Source;
use domain::records::watch::Watch;
use domain::records::webhook::Webhook;
use domain::types::stored;
use domain::types::time::Time;

pub trait StoredRecord: Record {
    const TABLE: &str;
    const COLUMNS: &[&str] = &[];
    /// If this is true, the record has a `seq`, and takes its free text from that entry's personal part.
    const HAS_PERSONAL: bool = false;

    fn columns(&self) -> Vec<Param> {
        Vec::new()
    }
}

impl StoredRecord for ApiKey {
    const TABLE: &str = "api_keys";
}

impl StoredRecord for Webhook {
    const TABLE: &str = "webhooks";
}

impl StoredRecord for Person {
    const TABLE: &str = "people";
    const COLUMNS: &[&str] = &["active"];

    fn columns(&self) -> Vec<Param> {
        params![self.is_active()]
    }
}

impl StoredRecord for Source {
    const TABLE: &str = "sources";
    const COLUMNS: &[&str] = &["read_at", "due_at", "announce_at"];

    fn columns(&self) -> Vec<Param> {
        params![self.last_good_read_at, self.due_at(), self.next_announcement_at()]
    }
}

impl StoredRecord for Claim {
    const TABLE: &str = "claims";
    const COLUMNS: &[&str] = &[
        "owner",
        "subject",
        "retired",
        "disputed",
        "due_at",
        "due_soon_at",
        "follows",
        "tags",
        "words",
        "stems",
        "term",
        "announce_at",
        "customer",
        "next_at",
    ];

    /// No column is derived from the value: a search must not tell an agent what is withheld.
    fn columns(&self) -> Vec<Param> {
        let tags: String = self.tags.iter().map(|tag| index::tag_token(tag)).collect();
        let described = [&*self.statement]
            .into_iter()
            .chain(self.subject.as_deref())
            .chain(self.tags.iter().chain(&self.aliases).map(|label| &**label));
        let stems =
            if self.subject.is_some() { index::stems(&described.collect::<Vec<_>>().join(" ")) } else { Vec::new() };
        params![
            self.owner.as_deref(),
            self.subject.as_deref(),
            !self.is_live(),
            !self.disputes.is_empty(),
            self.own_due_at().unwrap_or(Time(i64::MIN)),
            self.due_soon_at().unwrap_or(Time(i64::MIN)),
            self.group(),
            tags,
            self.aliases
                .iter()
                .fold(format!("{} {}", self.key, self.statement), |words, alias| words + " " + alias)
                .to_lowercase(),
            format!(" {} ", stems.join(" ")),
            IndexTerm::Claim(&self.key).code(),
            self.next_announcement_at(),
            self.customer.as_deref(),
            self.next.as_ref().map(|next| next.from),
        ]
    }
}

impl StoredRecord for Escalation {
    const TABLE: &str = "escalations";
    const COLUMNS: &[&str] = &["status", "open_key", "opened_at", "ended_at", "widen_at"];

    fn columns(&self) -> Vec<Param> {
        let widen_at = (self.is_open() && !self.widened).then(|| self.opened_at + limits::ESCALATION_PATIENCE);
        params![self.status.as_str(), self.group(), self.opened_at, self.ended_at, widen_at]
    }
}

impl StoredRecord for Outcome {
    const TABLE: &str = "outcomes";
    const COLUMNS: &[&str] = &["check_seq", "outcome", "altered"];

    fn columns(&self) -> Vec<Param> {
        params![self.check_seq, self.outcome.as_str(), self.is_altered()]
    }
}

impl StoredRecord for Grant {
    const TABLE: &str = "grants";
    const COLUMNS: &[&str] = &["seq", "ends_at"];
    const HAS_PERSONAL: bool = true;

    fn columns(&self) -> Vec<Param> {
        params![self.seq, self.revoked_at.or(self.expires_at).unwrap_or(Time::END)]
    }
}

impl StoredRecord for Watch {
    const TABLE: &str = "watches";
    const COLUMNS: &[&str] = &["grant_id", "live_key", "blind_key"];

    fn columns(&self) -> Vec<Param> {
        params![self.grant.as_str(), self.group(), self.group().filter(|_| self.blind)]
    }
}

impl StoredRecord for Revisit {
    const TABLE: &str = "revisits";
    const COLUMNS: &[&str] = &["seq", "grant_id", "due_at"];
    const HAS_PERSONAL: bool = true;

    fn columns(&self) -> Vec<Param> {
        params![self.seq, self.grant.as_str(), self.ended_at.is_none().then_some(self.next_due_at)]
    }
}

pub(crate) fn column_names<R: StoredRecord>() -> Vec<&'static str> {
    [&["id", "doc"], R::COLUMNS].concat()
}

pub(crate) fn versions_table<R: StoredRecord>() -> String {
    format!("{}_versions", R::TABLE)
}

pub(crate) fn version_column_names<R: StoredRecord>() -> Vec<&'static str> {
    [&column_names::<R>()[..], &["seq", "at", "type", "actor", "note"]].concat()
}

pub(crate) fn row<R: StoredRecord>(record: &R) -> Result<Vec<Param>> {
    let mut row = params![record.id(), serde_json::to_string(record)?];
    row.extend(record.columns());
    Ok(row)
}

pub(crate) fn version_row<R: StoredRecord>(stamp: &Stamp, record: &R) -> Result<Vec<Param>> {
    let mut row = row(record)?;
    row.extend(params![stamp.seq, stamp.at, stamp.kind.as_str(), stamp.actor.to_string(), stamp.note.as_deref()]);
    Ok(row)
}

/// Writes the table's changed records and their versions, and returns whether there were any.
pub(crate) async fn save<R: StoredRecord>(db: &mut Connection, table: &mut RecordTable<R>) -> Result<bool> {
    let changed = table.take_changed();
    if changed.is_empty() {
        return Ok(false);
    }
    for chunk in changed.chunks(limits::ENTRY_CLAIMS) {
        db.insert(vec![saving(chunk)?]).await?;
    }
    for chunk in table.take_versions().chunks(limits::ENTRY_CLAIMS) {
        let rows = chunk.iter().map(|(stamp, record)| version_row(stamp, &**record)).collect::<Result<_>>()?;
        db.insert(vec![Insert::new(&versions_table::<R>(), &version_column_names::<R>(), rows)]).await?;
    }
    Ok(true)
}

pub(crate) fn saving<R: StoredRecord>(records: &[Arc<R>]) -> Result<Insert> {
    let rows = records.iter().map(|record| row(&**record)).collect::<Result<_>>()?;
    Ok(Insert::replacing(R::TABLE, &column_names::<R>(), rows))
}

/// `rest` is the SQL that follows `FROM table t`.
pub(crate) async fn select<R: StoredRecord>(db: &mut Connection, rest: Sql) -> Result<Vec<R>> {
    let personal = if R::HAS_PERSONAL { ", (SELECT personal FROM ledger l WHERE l.seq = t.seq)" } else { "" };
    let read = |row: &Row| {
        let mut record: R = row.json(0)?;
        if R::HAS_PERSONAL
            && let Some(personal) = row.personal(1)?
        {
            record.attach(&stored::from_json(&personal)?);
        }
        Ok(record)
    };
    db.all(sql!(format!("SELECT t.doc{personal} FROM {} t", R::TABLE)).then(rest), read).await
}

pub async fn get<R: StoredRecord>(db: &mut Connection, id: &str) -> Result<Option<R>> {
    Ok(select(db, sql!("WHERE id = ?", id)).await?.pop())
}

/// Reads a whole table, and so suits only the small ones: people, keys, sources and webhooks.
pub async fn all<R: StoredRecord>(db: &mut Connection) -> Result<Vec<R>> {
    select(db, sql!("ORDER BY id")).await
}
