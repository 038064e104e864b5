//! The writer's side of the store: one transaction at a time, and the part of the state kept between them.

use super::claim_cache::ClaimCache;
use crate::domain::answers::event::NewEvent;
use crate::domain::decide::Command;
use crate::domain::decide::checks::Checking;
use crate::domain::ledger::entry::{Entry, LedgerLine, Personal};
use crate::domain::ledger::state::{FirstSeen, State};
use crate::domain::ledger::table::Table;
use crate::domain::limits;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::time::Time;
use crate::store::db::sql::{Insert, Param, ints, sql};
use crate::store::tables::append::Append;
use crate::store::tables::ledger::{self, HEAD_COLUMNS, Head};
use crate::store::tables::pending::Pending;
use crate::store::tables::{events, index, loading, records};
use crate::store::{Connection, Result, StoreError};

#[derive(Default)]
pub struct WriterState {
    pub records: State,
    /// Where the ledger stands, the entries of this transaction included.
    pub head: Head,
    /// The revision that `records` is known to be of. `None` during a transaction, so a failure drops the cache.
    cached_revision: Option<u64>,
    /// `records` has the open escalation of each key that this knows.
    claim_cache: ClaimCache,
    began_at_seq: u64,
    /// Transactions in a row that found the ledger as this process left it.
    undisturbed: u32,
    pending: Pending,
    events: Vec<NewEvent>,
}

impl WriterState {
    /// Takes the write lock. Returns the database's clock, if it has one.
    pub async fn begin(&mut self, db: &mut Connection) -> Result<Option<Time>> {
        let cached_revision = self.cached_revision.take();
        let row =
            db.lock_head(HEAD_COLUMNS).await?.ok_or_else(|| StoreError::Corrupt("the head row is missing".into()))?;
        let head = Head::read(&row)?;
        if cached_revision != Some(head.revision) || head.seq < self.head.seq {
            *self = Self { records: loading::directory(db).await?, ..Self::default() };
        }
        if self.pending.after == (head.seq, head.at) {
            self.undisturbed = self.undisturbed.saturating_add(1);
        } else {
            (self.undisturbed, self.pending) = (0, Pending::after(head.seq, head.at));
        }
        // What is left from running ahead may have been changed since, by entries that raise no revision.
        self.trim();
        self.records.last_checkpoint_at = head.checkpoint_at;
        (self.began_at_seq, self.head) = (head.seq, head);
        row.time(HEAD_COLUMNS.split(',').count())
    }

    /// Reads what a run of checks and outcomes needs, with one query for each kind of thing.
    pub async fn load_for_checks(&mut self, db: &mut Connection, commands: &[&Command]) -> Result<()> {
        self.shed_parsed_claims();
        loading::cited(db, &mut self.records, &mut self.claim_cache, commands).await?;
        loading::for_checks(db, &mut self.records, commands).await
    }

    /// Only a refused check needs these, so they are not read until there is one.
    pub async fn load_attempts(&mut self, db: &mut Connection, commands: &[&Command]) -> Result<()> {
        let fingerprints =
            commands.iter().filter_map(|command| command.checking()).map(|checking| &checking.action_fingerprint);
        loading::first_seen(db, &mut self.records, fingerprints.collect()).await
    }

    pub async fn load_for(&mut self, db: &mut Connection, command: &Command) -> Result<()> {
        self.flush(db).await?;
        self.trim();
        loading::for_command(db, &mut self.records, command, self.head.seq).await
    }

    /// The claims whose escalations or watches this entry may have moved.
    pub async fn unsettled_by(&mut self, db: &mut Connection, entry: &Entry) -> Result<Vec<ClaimKey>> {
        self.flush(db).await?;
        loading::unsettled_by(db, entry).await
    }

    pub fn append(&mut self, entry: &Entry, personal: Option<&Personal>, line: LedgerLine) -> Result<()> {
        (self.head.seq, self.head.at) = (entry.seq, entry.at);
        self.pending.add_entry(entry, personal, line)
    }

    /// Notes a check as the first with its idempotency key, and as the first refused attempt at its action.
    pub fn remember(&mut self, checking: &Checking, entry: &Entry) {
        let is_first_refusal =
            entry.change.check.as_ref().is_some_and(|check| !check.verdict.allowed && check.attempt_of.is_none());
        let retry = checking.retry_fingerprint.as_ref().map(|id| (id, Some(checking.body_digest.clone())));
        for (id, body_digest) in
            retry.into_iter().chain(is_first_refusal.then_some((&checking.action_fingerprint, None)))
        {
            let first = FirstSeen { seq: entry.seq, at: entry.at, body_digest };
            self.pending.add_first_seen(id, &first);
            self.records.first_seen.insert(id.clone(), first);
        }
    }

    /// Closes one job's happenings. Those that are parts of one become one event.
    pub fn end_job(&mut self) {
        let first = self.events.len();
        for event in self.records.new_events.drain(..) {
            if !self.events[first..].iter_mut().take(limits::EVENT_KEYS).any(|earlier| earlier.absorb(&event)) {
                self.events.push(event);
            }
        }
    }

    /// Removes these entries' personal parts, and everything derived from them.
    pub async fn erase(&mut self, db: &mut Connection, seqs: &[u64]) -> Result<()> {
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
        self.records.first_seen.clear();
        self.records.erased_checks.extend(seqs);
        (self.records.grants, self.records.revisits) = Default::default();
        Ok(())
    }

    /// All that checks and outcomes write, but for their events.
    fn take_check_rows(&mut self) -> Result<Vec<Insert>> {
        let escalations = self.records.escalations.take_changed();
        self.head.revision += u64::from(!escalations.is_empty());
        let mut inserts = self.pending.take();
        inserts.extend([records::saving(&self.records.outcomes.take_changed())?, records::saving(&escalations)?]);
        Ok(inserts)
    }

    fn take_event_rows(&mut self) -> Vec<Insert> {
        events::numbered(&mut self.head.event_id, &std::mem::take(&mut self.events), &self.records)
    }

    async fn flush(&mut self, db: &mut Connection) -> Result<()> {
        if self.pending.after.0 == self.head.seq {
            return Ok(());
        }
        if self.pending.completes_a_node() {
            self.know_tree(db).await?;
        }
        db.insert(self.take_check_rows()?).await?;
        let state = &mut self.records;
        state.claims.changed().for_each(|key| self.claim_cache.forget(key));
        let changed = [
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

    fn is_full(&self) -> bool {
        self.claim_cache.is_full() || self.records.escalations.len() > limits::CACHED_ESCALATIONS
    }

    fn shed_parsed_claims(&mut self) {
        let claims = &mut self.records.claims;
        if claims.len() > limits::PARSED_CLAIMS && claims.changed().next().is_none() {
            *claims = Table::default();
        }
    }

    /// Only called under the lock, when nothing is waiting to be flushed.
    fn trim(&mut self) {
        if self.is_full() {
            (self.records.escalations, self.claim_cache) = Default::default();
        }
        self.shed_parsed_claims();
        let state = &mut self.records;
        (state.outcomes, state.grants, state.watches, state.revisits) = Default::default();
        (state.first_seen, state.erased_checks, state.erasable) = Default::default();
    }

    /// Writes everything but the head and the `COMMIT`. Returns whether there are new events.
    pub async fn prepare_commit(&mut self, db: &mut Connection) -> Result<bool> {
        self.flush(db).await?;
        let has_news = !self.events.is_empty();
        db.insert(self.take_event_rows()).await?;
        Ok(has_news)
    }

    /// Moves the head in the same round trip. A script takes no values, so these numbers are written into it.
    pub async fn commit(&mut self, db: &mut Connection) -> Result<()> {
        let Head { seq, at: Time(at), revision, event_id, .. } = self.head;
        let checkpoint_at = self.records.last_checkpoint_at.map_or("NULL".into(), |Time(at)| at.to_string());
        let script = format!(
            "UPDATE head SET seq = {seq}, at = {at}, revision = {revision}, event_id = {event_id}, checkpoint_at = {checkpoint_at}; COMMIT"
        );
        db.script(if seq > self.began_at_seq { script } else { "COMMIT".into() }).await?;
        self.trim();
        self.cached_revision = Some(self.head.revision);
        Ok(())
    }

    pub async fn roll_back(&mut self, db: &mut Connection) -> Result<()> {
        db.script("ROLLBACK").await.map(drop)
    }

    /// Whether checks may be decided on this state without the lock. Only parsed claims are shed meanwhile,
    /// so the state has whatever those checks changed, also before the database does.
    pub fn may_run_ahead(&self) -> bool {
        self.cached_revision.is_some() && self.undisturbed >= limits::UNDISTURBED_BATCHES && !self.is_full()
    }

    pub async fn know_tree(&mut self, db: &mut Connection) -> Result<()> {
        self.pending.know_tree(db).await
    }

    /// Goes on as if it were stored. If it then is not, this workspace must be dropped.
    pub fn take_append(&mut self) -> Result<Append> {
        let (after, has_news) = (self.pending.after, !self.events.is_empty());
        let mut inserts = self.take_check_rows()?;
        inserts.extend(self.take_event_rows());
        self.cached_revision = Some(self.head.revision);
        Ok(Append { after, head: self.head.clone(), inserts, has_news })
    }
}
