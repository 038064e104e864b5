//! The writer's side of the store: one transaction at a time, and the part of the state kept between them.

use std::collections::HashSet;

use super::index::{self, CHECK_COLUMNS, TERM_COLUMNS};
use super::ledger::{self, HEAD_COLUMNS, Head, LINE_COLUMNS};
use super::sql::{Insert, Param, ints, params, sql};
use super::{Connection, StoreError, Stored, events, loading, records};
use crate::domain::decide::Command;
use crate::domain::decide::checks::Checking;
use crate::domain::entry::{Entry, Line, Personal};
use crate::domain::event::Happening;
use crate::domain::limits;
use crate::domain::names::ClaimKey;
use crate::domain::state::{FirstSeen, State};
use crate::domain::time::Time;
use crate::domain::tree::{FAN_OUT, FAN_OUT_BITS, Node, Run};

#[derive(Default)]
pub struct Workspace {
    pub state: State,
    /// Where the ledger stands, the entries of this transaction included.
    pub head: Head,
    /// The revision that `state` is known to be of. `None` during a transaction, so a failure drops the cache.
    cached_revision: Option<u64>,
    /// Keys whose claim and open escalation are in `state`, or are known not to exist.
    looked_up: HashSet<ClaimKey>,
    began_at_seq: u64,
    pending: Pending,
    events: Vec<Happening>,
}

#[derive(Default)]
struct Pending {
    lines: Vec<Vec<Param>>,
    checks: Vec<Vec<Param>>,
    terms: Vec<Vec<Param>>,
    first_seen: Vec<Vec<Param>>,
}

impl Workspace {
    /// Takes the write lock. Returns the database's clock, if it has one.
    pub async fn begin(&mut self, db: &mut Connection) -> Stored<Option<Time>> {
        let cached_revision = self.cached_revision.take();
        let row =
            db.lock_head(HEAD_COLUMNS).await?.ok_or_else(|| StoreError::Corrupt("the head row is missing".into()))?;
        let head = Head::read(&row)?;
        if cached_revision != Some(head.revision) || head.seq < self.head.seq {
            *self = Self { state: loading::directory(db).await?, ..Self::default() };
        }
        self.state.last_checkpoint_at = head.checkpoint_at;
        (self.began_at_seq, self.head) = (head.seq, head);
        row.time(HEAD_COLUMNS.split(',').count())
    }

    /// Reads what a run of checks and outcomes needs, with one query for each kind of thing.
    pub async fn load_for_checks(&mut self, db: &mut Connection, commands: &[&Command]) -> Stored<()> {
        let mut unseen = Vec::new();
        for key in commands.iter().filter_map(|command| command.checking()).flat_map(|checking| checking.asked.keys()) {
            if !self.looked_up.contains(key) {
                self.looked_up.insert(key.clone());
                unseen.push(key);
            }
        }
        loading::for_checks(db, &mut self.state, &unseen, commands).await
    }

    /// Only a refused check needs these, so they are not read until there is one.
    pub async fn load_attempts(&mut self, db: &mut Connection, commands: &[&Command]) -> Stored<()> {
        let fingerprints =
            commands.iter().filter_map(|command| command.checking()).map(|checking| &checking.action_fingerprint);
        loading::first_seen(db, &mut self.state, fingerprints.collect()).await
    }

    pub async fn load_for(&mut self, db: &mut Connection, command: &Command) -> Stored<()> {
        self.flush(db).await?;
        self.trim();
        loading::for_command(db, &mut self.state, command, self.head.seq).await
    }

    /// The claims whose escalations or watches this entry may have moved.
    pub async fn unsettled_by(&mut self, db: &mut Connection, entry: &Entry) -> Stored<Vec<ClaimKey>> {
        self.flush(db).await?;
        loading::unsettled_by(db, entry).await
    }

    pub fn append(&mut self, entry: &Entry, personal: Option<&Personal>, line: Line) -> Stored<()> {
        (self.head.seq, self.head.at) = (entry.seq, entry.at);
        self.pending.lines.push(params![line.seq, line.hash, line.entry, line.personal]);
        self.pending.checks.extend(index::check_row(entry)?);
        self.pending.terms.extend(index::term_rows(entry, personal));
        Ok(())
    }

    /// Notes a check as the first with its idempotency key, and as the first refused attempt at its action.
    pub fn remember(&mut self, checking: &Checking, entry: &Entry) {
        let is_first_refusal =
            entry.change.check.as_ref().is_some_and(|check| !check.verdict.allowed && check.attempt_of.is_none());
        let retry = checking.retry_fingerprint.as_ref().map(|id| (id, Some(checking.body_digest.clone())));
        for (id, body_digest) in
            retry.into_iter().chain(is_first_refusal.then_some((&checking.action_fingerprint, None)))
        {
            self.pending.first_seen.push(params![id.as_str(), entry.seq, entry.at, body_digest.clone()]);
            self.state.first_seen.insert(id.clone(), FirstSeen { seq: entry.seq, at: entry.at, body_digest });
        }
    }

    /// Closes one job's happenings. Those that are parts of one become one event.
    pub fn end_job(&mut self) {
        let first = self.events.len();
        for happening in self.state.happenings.drain(..) {
            if !self.events[first..].iter_mut().take(limits::EVENT_KEYS).any(|earlier| earlier.absorb(&happening)) {
                self.events.push(happening);
            }
        }
    }

    /// Removes these entries' personal parts, and everything derived from them.
    pub async fn erase(&mut self, db: &mut Connection, seqs: &[u64]) -> Stored<()> {
        self.flush(db).await?;
        for chunk in seqs.chunks(limits::SCAN_PAGE) {
            let mut codes = Vec::new();
            for line in ledger::lines_at(db, chunk.iter().copied()).await? {
                codes.extend(line.open()?.1.iter().flat_map(index::personal_terms).map(index::Term::code));
            }
            codes.sort_unstable();
            codes.dedup();
            let (blocks, seqs) = (ints(chunk.iter().copied().map(index::block_of)), ints(chunk.iter().copied()));
            db.execute(sql!(
                "DELETE FROM terms WHERE block IN ? AND term IN ? AND seq + 0 IN ?",
                blocks,
                Param::Ints(codes),
                seqs.clone()
            ))
            .await?;
            db.erase_personal(seqs).await?;
        }
        db.execute(sql!("DELETE FROM first_seen WHERE seq IN ?", ints(seqs.iter().copied()))).await?;
        self.state.first_seen.clear();
        self.state.erased_checks.extend(seqs);
        (self.state.grants, self.state.revisits) = Default::default();
        Ok(())
    }

    async fn flush(&mut self, db: &mut Connection) -> Stored<()> {
        let Pending { lines, checks, terms, first_seen } = std::mem::take(&mut self.pending);
        let appended = lines.len() as u64;
        let escalations = self.state.escalations.take_changed();
        // All that a batch of checks and outcomes writes, so that it takes one round trip.
        if appended > 0 {
            db.insert(vec![
                Insert::new("ledger", LINE_COLUMNS, lines),
                Insert::new("checks", CHECK_COLUMNS, checks),
                Insert::new("terms", TERM_COLUMNS, terms),
                Insert::replacing("first_seen", "id, seq, at, body_digest", first_seen),
                records::saving(&self.state.outcomes.take_changed())?,
                records::saving(&escalations)?,
            ])
            .await?;
        }
        for size in (self.head.seq - appended + 1..=self.head.seq).filter(|size| size.is_multiple_of(FAN_OUT)) {
            store_nodes(db, size).await?;
        }
        let state = &mut self.state;
        let changed = [
            !escalations.is_empty(),
            records::save(db, &mut state.people).await?,
            records::save(db, &mut state.keys).await?,
            records::save(db, &mut state.sources).await?,
            records::save(db, &mut state.webhooks).await?,
            records::save(db, &mut state.claims).await?,
            records::save(db, &mut state.grants).await?,
            records::save(db, &mut state.watches).await?,
            records::save(db, &mut state.revisits).await?,
        ];
        self.head.revision += u64::from(changed.contains(&true));
        Ok(())
    }

    /// Only called when nothing is waiting to be flushed.
    fn trim(&mut self) {
        let state = &mut self.state;
        if self.looked_up.len().max(state.claims.len()).max(state.escalations.len()) > limits::CACHED_CLAIMS {
            (state.claims, state.escalations, self.looked_up) = Default::default();
        }
        (state.outcomes, state.grants, state.watches, state.revisits) = Default::default();
        (state.first_seen, state.erased_checks, state.erasable) = Default::default();
    }

    /// Writes everything but the head and the `COMMIT`. Returns whether there are new events.
    pub async fn prepare_commit(&mut self, db: &mut Connection) -> Stored<bool> {
        self.flush(db).await?;
        let happenings = std::mem::take(&mut self.events);
        events::append(db, &mut self.head.event_id, &happenings, &self.state).await?;
        Ok(!happenings.is_empty())
    }

    /// Moves the head in the same round trip. A script takes no values, so these numbers are written into it.
    pub async fn commit(&mut self, db: &mut Connection) -> Stored<()> {
        let Head { seq, at: Time(at), revision, event_id, .. } = self.head;
        let checkpoint_at = self.state.last_checkpoint_at.map_or("NULL".into(), |Time(at)| at.to_string());
        let script = format!(
            "UPDATE head SET seq = {seq}, at = {at}, revision = {revision}, event_id = {event_id}, checkpoint_at = {checkpoint_at}; COMMIT"
        );
        db.script(if seq > self.began_at_seq { script } else { "COMMIT".into() }).await?;
        self.trim();
        self.cached_revision = Some(self.head.revision);
        Ok(())
    }

    pub async fn roll_back(&mut self, db: &mut Connection) -> Stored<()> {
        db.script("ROLLBACK").await.map(drop)
    }
}

/// Stores the root of each group of 256 that the tree completes at this size.
async fn store_nodes(db: &mut Connection, size: u64) -> Stored<()> {
    for level in 1..=size.trailing_zeros() / FAN_OUT_BITS {
        let place = (size >> (level * FAN_OUT_BITS)) - 1;
        let root =
            ledger::root_of(db, Run { first: Node { level: level - 1, position: place * FAN_OUT }, count: FAN_OUT })
                .await?;
        db.execute(sql!(
            "INSERT INTO tree (level, place, hash) VALUES (?, ?, ?)",
            u64::from(level),
            place,
            hex::encode(root.0)
        ))
        .await?;
    }
    Ok(())
}
