//! The writer's side of the store: one transaction at a time, and the part of the state kept between them.

use super::job::Recorded;
use crate::random;
use crate::store::db::sql::Insert;
use crate::store::tables::append::Append;
use crate::store::tables::head::Head;
use crate::store::tables::pending::Pending;
use crate::store::tables::{erasure, events, head, loading, records};
use crate::store::{Connection, Result};
use domain::answers::event::NewEvent;
use domain::decide::events::new_events;
use domain::decide::{Command, Draft};
use domain::ledger::apply::apply;
use domain::ledger::entry::{Entry, LedgerLine};
use domain::ledger::needs::Needs;
use domain::ledger::partial::PartialTable;
use domain::ledger::state::{FirstSeen, State};
use domain::limits;
use domain::types::actor::Actor;
use domain::types::time::Time;

#[derive(Default)]
pub struct WriterState {
    pub records: State,
    /// The head includes the entries of the current transaction.
    pub head: Head,
    /// `records` is known to match this revision. It is `None` during a transaction, so a failure drops the cache.
    cached_revision: Option<u64>,
    began_at_seq: u64,
    /// This counts the transactions in a row that found the ledger as this process left it.
    undisturbed: u32,
    pending: Pending,
    events: Vec<NewEvent>,
    pub job_events: Vec<NewEvent>,
}

impl WriterState {
    /// Takes the write lock. Returns the database's clock, if it has one.
    pub async fn begin(&mut self, db: &mut Connection) -> Result<Option<Time>> {
        let cached_revision = self.cached_revision.take();
        let (head, database_time) = head::lock(db).await?;
        if cached_revision != Some(head.revision) || head.seq < self.head.seq {
            *self = Self { records: loading::directory(db).await?, ..Self::default() };
        }
        if self.pending.after == (head.seq, head.at) {
            self.undisturbed = self.undisturbed.saturating_add(1);
        } else {
            (self.undisturbed, self.pending) = (0, Pending::after(head.seq, head.at));
        }
        // Records left from running ahead may have been changed since, by entries that raise no revision.
        self.trim();
        self.records.last_checkpoint_at = head.checkpoint_at;
        (self.began_at_seq, self.head) = (head.seq, head);
        Ok(database_time)
    }

    /// Loads what `ask` needs and memory lacks. It flushes nothing, so it suits a run of checks and outcomes.
    pub async fn load_missing(&mut self, db: &mut Connection, ask: impl Fn(&mut Needs)) -> Result<()> {
        while let Some(missing) = Needs::missing_from(&self.records, &ask) {
            loading::load(db, &mut self.records, missing, self.head.seq).await?;
        }
        Ok(())
    }

    pub async fn load_for(&mut self, db: &mut Connection, command: &dyn Command) -> Result<()> {
        self.flush(db).await?;
        self.trim();
        self.load_missing(db, |needs| command.needs(needs)).await
    }

    /// Gives a draft its place in the ledger, and applies it.
    pub fn append(&mut self, draft: Draft, actor: &Actor, at: Time) -> crate::error::Result<Recorded> {
        let Draft { kind, change, mut personal, event, first_seen, .. } = draft;
        if let Some(personal) = &mut personal {
            personal.salt = random::random_hex::<16>()?;
        }
        let seq = self.head.seq + 1;
        let mut entry = Entry {
            v: domain::ledger::entry::FORMAT,
            seq,
            at,
            r#type: kind,
            actor: actor.clone(),
            change,
            personal_sha256: None,
        };
        let line = LedgerLine::seal(&mut entry, personal.as_ref())?;
        let hash = line.hash.clone();
        for event in new_events(&self.records, &entry, event.map(|event| *event))? {
            self.add_event(event);
        }
        apply(&mut self.records, &entry, personal.as_ref())?;
        (self.head.seq, self.head.at, self.head.checkpoint_at) = (seq, at, self.records.last_checkpoint_at);
        self.pending.add_entry(&entry, personal.as_ref(), line)?;
        for (fingerprint, body_digest) in first_seen {
            let first = FirstSeen { seq, at, body_digest };
            self.pending.add_first_seen(&fingerprint, &first);
            self.records.first_seen.put(fingerprint, Some(first));
        }
        Ok(Recorded { entry, hash, personal })
    }

    /// Adds an event, and merges it with any earlier part of the same event from this job's entries.
    fn add_event(&mut self, event: NewEvent) {
        if !self.job_events.iter_mut().take(limits::EVENT_KEYS).any(|earlier| earlier.absorb(&event)) {
            self.job_events.push(event);
        }
    }

    pub fn end_job(&mut self) {
        self.events.append(&mut self.job_events);
    }

    pub async fn erase(&mut self, db: &mut Connection, seqs: &[u64]) -> Result<()> {
        self.flush(db).await?;
        erasure::erase(db, seqs).await?;
        self.trim();
        Ok(())
    }

    /// Takes all the rows that checks and outcomes write, except those of their events.
    fn take_check_rows(&mut self) -> Result<Vec<Insert>> {
        let escalations = self.records.escalations.edit().take_changed();
        self.head.revision += u64::from(!escalations.is_empty());
        let mut inserts = self.pending.take()?;
        inserts
            .extend([records::saving(&self.records.outcomes.edit().take_changed())?, records::saving(&escalations)?]);
        Ok(inserts)
    }

    fn take_event_rows(&mut self) -> Vec<Insert> {
        events::numbered(&mut self.head.event_id, &std::mem::take(&mut self.events), &self.records)
    }

    /// Sends what has been decided so far, so that queries see it.
    pub async fn flush(&mut self, db: &mut Connection) -> Result<()> {
        if self.pending.after.0 == self.head.seq {
            return Ok(());
        }
        if self.pending.completes_a_node() {
            self.know_tree(db).await?;
        }
        db.insert(self.take_check_rows()?).await?;
        let state = &mut self.records;
        let changed = [
            records::save(db, &mut state.people).await?,
            records::save(db, &mut state.keys).await?,
            records::save(db, &mut state.sources).await?,
            records::save(db, &mut state.webhooks).await?,
            records::save(db, state.claims.edit()).await?,
            records::save(db, state.grants.edit()).await?,
            records::save(db, state.watches.edit()).await?,
            records::save(db, state.revisits.edit()).await?,
        ];
        self.head.revision += u64::from(changed.contains(&true));
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.records.escalations.size() > limits::CACHED_ESCALATIONS
    }

    pub fn shed_claims(&mut self) {
        let claims = &mut self.records.claims;
        if claims.size() > limits::CACHED_CLAIMS && claims.changed().next().is_none() {
            *claims = PartialTable::default();
        }
    }

    /// Drops cached records. It must be called only under the lock, when nothing is waiting to be flushed.
    fn trim(&mut self) {
        if self.is_full() {
            self.records.escalations = PartialTable::default();
        }
        self.shed_claims();
        let state = &mut self.records;
        (state.outcomes, state.grants, state.watches, state.revisits) = Default::default();
        (state.first_seen, state.is_erased, state.erasable) = Default::default();
    }

    /// Writes everything but the head and the `COMMIT`. Returns whether there are new events.
    pub async fn prepare_commit(&mut self, db: &mut Connection) -> Result<bool> {
        self.flush(db).await?;
        let has_news = !self.events.is_empty();
        db.insert(self.take_event_rows()).await?;
        Ok(has_news)
    }

    pub async fn commit(&mut self, db: &mut Connection) -> Result<()> {
        head::commit(db, Some(&self.head).filter(|head| head.seq > self.began_at_seq)).await?;
        self.trim();
        self.cached_revision = Some(self.head.revision);
        Ok(())
    }

    /// Returns whether checks may be decided on this state without the lock. Only claims are dropped meanwhile,
    /// so the state keeps whatever those checks changed, even before the database has it.
    pub fn may_run_ahead(&self) -> bool {
        self.cached_revision.is_some() && self.undisturbed >= limits::UNDISTURBED_BATCHES && !self.is_full()
    }

    pub async fn know_tree(&mut self, db: &mut Connection) -> Result<()> {
        self.pending.know_tree(db).await
    }

    /// Takes the rows to store, and goes on as if they were stored. If they then are not, this state must be dropped.
    pub fn take_append(&mut self) -> Result<Append> {
        let (after, has_news) = (self.pending.after, !self.events.is_empty());
        let mut inserts = self.take_check_rows()?;
        inserts.extend(self.take_event_rows());
        self.cached_revision = Some(self.head.revision);
        Ok(Append { after, head: self.head.clone(), inserts, has_news })
    }
}
