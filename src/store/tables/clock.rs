//! The queries for a reset of the clock: what it reads, and the rows other than records that it corrects.

use super::checks::{self, IndexTerm};
use super::credentials::AccessKind;
use super::ledger;
use crate::store::db::sql::sql;
use crate::store::{Connection, Result};
use domain::limits;
use domain::types::time::Time;

/// Returns the ids of the open escalations, and of the revisits that have not ended.
pub async fn still_waiting(db: &mut Connection) -> Result<(Vec<String>, Vec<String>)> {
    let escalations = db.all(sql!("SELECT id FROM escalations WHERE open_key IS NOT NULL"), |row| row.get(0)).await?;
    Ok((escalations, db.all(sql!("SELECT id FROM revisits WHERE due_at IS NOT NULL"), |row| row.get(0)).await?))
}

/// Brings index rows and due times that are after `now` back to it, and ends every sign-in.
/// No link or lockout then lasts longer than one made at `now` would.
pub async fn bring_back(db: &mut Connection, now: Time) -> Result<()> {
    // Searches by date rely on these tables' times rising with `seq`. The entries keep the times that they were given.
    for table in ["checks", "claims_versions", "people_versions", "sources_versions"] {
        db.execute(sql!(format!("UPDATE {table} SET at = ? WHERE at > ?"), now, now)).await?;
    }
    let (link_ends, sign_in) = (now + limits::LINK_LIFE, AccessKind::SignIn.as_str());
    for statement in [
        // Otherwise a retry would be given the first answer, whose `send_by` came from the wrong clock.
        sql!("DELETE FROM first_seen WHERE body_digest IS NOT NULL AND at > ?", now),
        sql!("UPDATE leases SET due_at = ? WHERE due_at > ? AND due_at < ?", now, now, Time::END),
        sql!("UPDATE work SET stepped_at = ? WHERE stepped_at > ?", now, now),
        sql!("UPDATE deliveries SET due_at = ? WHERE due_at > ?", now, now),
        sql!("DELETE FROM sign_in_attempts WHERE expires_at > ?", now + limits::SIGN_IN_WINDOW),
        // A sign-in's expiry is signed into its token and cannot be moved, so all sign-ins end.
        sql!("DELETE FROM tokens WHERE kind = ?", sign_in),
        sql!(
            "UPDATE tokens SET expires_at = ? WHERE expires_at > ? AND expires_at < ?",
            link_ends,
            link_ends,
            Time::END
        ),
    ] {
        db.execute(statement).await?;
    }
    Ok(())
}

/// The place and time of every reset of the clock. They tell `verify` what `bring_back` has made of an entry's time.
#[derive(Default)]
pub struct Resets(Vec<(u64, Time)>);

impl Resets {
    pub async fn read(db: &mut Connection, last_seq: u64) -> Result<Self> {
        let mut resets = Vec::new();
        for seq in checks::with_term(db, IndexTerm::ClockReset, last_seq).await? {
            // A line that cannot be read is skipped here, because the replay will report it.
            let entry = ledger::lines_at(db, [seq]).await?.pop().and_then(|line| line.open().ok());
            resets.extend(entry.map(|(entry, _)| (seq, entry.at)));
        }
        Ok(Self(resets))
    }

    pub fn indexed_time(&self, seq: u64, at: Time) -> Time {
        self.0.iter().filter(|(reset, _)| *reset > seq).fold(at, |at, (_, reset_at)| at.min(*reset_at))
    }
}
