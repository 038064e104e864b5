//! A batch of checks and outcomes that was decided without the lock, ready to be stored if nothing came between.

use super::head::Head;
use crate::store::db::sql::{Insert, sql};
use crate::store::{Database, Result};
use domain::types::time::Time;

pub struct Append {
    /// The decisions assumed that the ledger ended at this `seq` and time.
    /// Every change adds an entry, so if it still ends there, they saw the whole state.
    pub(crate) after: (u64, Time),
    pub(crate) head: Head,
    pub(crate) inserts: Vec<Insert>,
    pub has_news: bool,
}

pub enum Appended {
    Stored,
    /// The ledger has moved, or the database failed before it could commit.
    NotStored,
}

impl Append {
    pub fn at(&self) -> Time {
        self.head.at
    }

    /// After an error it is not known whether the batch was stored.
    pub async fn store(self, database: &Database) -> Result<Appended> {
        let (Head { seq, at, revision, event_id, .. }, (after_seq, after_at)) = (self.head, self.after);
        let move_head = "UPDATE head SET seq = ?, at = ?, revision = ?, event_id = ? WHERE seq = ? AND at = ?";
        let move_head = sql!(move_head, seq, at, revision, event_id, after_seq, after_at);
        let Ok(mut db) = database.write().await else { return Ok(Appended::NotStored) };
        let committed = db.commit_if(move_head, self.inserts).await?;
        db.finish();
        Ok(if committed { Appended::Stored } else { Appended::NotStored })
    }
}
