//! Under the lock: decides and applies each command in order.

use crate::store::tables::unsettled::Place;
use crate::writer::Tuning;
use domain::decide::schedule::TakeEffect;
use futures_util::FutureExt;

use super::job::{Job, Part, Receipt, spent_link};
use super::queue::QueuedJob;
use super::state::WriterState;
use crate::error::{Error, Result};
use crate::store::Connection;
use crate::store::tables::{credentials, held_events, imports, unsettled};
use domain::decide::upkeep::Settle;
use domain::decide::{Command, Context, Decision, Draft, decide};
use domain::ledger::entry::{Entry, EntryType};
use domain::ledger::needs::Needs;
use domain::limits;
use domain::records::people::Caller;
use domain::types::actor::Actor;
use domain::types::rejection::{Fault, Rejection};
use domain::types::time::Time;

/// Turns a hung database or a bug into an error, which costs one batch and not the writer.
pub async fn guarded<T, E: Into<Error>>(step: impl Future<Output = Result<T, E>>) -> Result<T> {
    match tokio::time::timeout(limits::WRITE_STATEMENT_TIME, std::panic::AssertUnwindSafe(step).catch_unwind()).await {
        Ok(Ok(done)) => done.map_err(Into::into),
        Ok(Err(_)) => Err(Error::Unavailable("a command panicked".into())),
        Err(_) => Err(Error::Unavailable("the database did not answer in time".into())),
    }
}

/// In these methods an outer error ends the transaction, and an inner one is a job's own answer.
pub struct Transaction<'a> {
    pub db: &'a mut Connection,
    pub state: &'a mut WriterState,
    pub now: Time,
    pub tuning: Tuning,
}

impl Transaction<'_> {
    fn decide(&self, caller: &Caller, command: &dyn Command) -> Result<Decision, Rejection> {
        decide(&Context { state: &self.state.records, caller, now: self.now, seq: self.state.head.seq + 1 }, command)
    }

    /// Takes jobs of one command each.
    pub async fn checks(&mut self, jobs: &[QueuedJob], results: &mut Vec<Result<Receipt>>) -> Result<()> {
        let commands = || jobs.iter().flat_map(|job| &job.commands);
        self.state.shed_parsed_claims();
        self.state
            .load_for_checks(self.db, self.tuning, |needs| commands().for_each(|command| command.needs(needs)))
            .await?;
        for (job, command) in jobs.iter().zip(commands()) {
            let mut decision = self.decide(&job.caller, &**command);
            if decision.as_ref().is_err_and(|rejection| rejection.fault == Fault::NotLoaded) {
                let if_refused = |needs: &mut Needs| {
                    command.needs_if_refused(needs);
                    commands().for_each(|each| each.needs_if_any_refused(needs));
                };
                self.state.load_for_checks(self.db, self.tuning, if_refused).await?;
                decision = self.decide(&job.caller, &**command);
            }
            let receipt = Receipt { at: self.now, ..Receipt::default() };
            results.push(match decision {
                Ok(Decision::Record(draft)) => {
                    Ok(Receipt { recorded: Some(self.state.append(*draft, &job.caller.actor, self.now)?), ..receipt })
                }
                Ok(Decision::Repeat { seq, now }) => Ok(Receipt { repeat: Some((seq, *now)), ..receipt }),
                Ok(Decision::Nothing | Decision::LookAgain) => Ok(receipt),
                Err(rejection) => Err(rejection.into()),
            });
            self.state.end_job();
        }
        Ok(())
    }

    pub async fn job(&mut self, job: &Job) -> Result<Result<Receipt>> {
        if let Some((kind, digest)) = &job.link
            && guarded(credentials::holder_of(self.db, *kind, digest, self.now)).await?.is_none()
        {
            return Ok(Err(spent_link().into()));
        }
        let mut receipt = Receipt { at: self.now, ..Receipt::default() };
        if !guarded(self.begin_part(&job.part)).await? {
            return Ok(Ok(receipt));
        }
        for command in &job.commands {
            if let Err(rejection) = guarded(self.command(&job.caller, &**command, &mut receipt)).await? {
                return Ok(Err(rejection.into()));
            }
        }
        for credential in &job.credentials {
            guarded(credential.store(self.db)).await?;
        }
        if let Part::Slice(series) | Part::StoredSlice(series, _) = &job.part {
            guarded(held_events::hold(self.db, series, &mut self.state.job_events, self.now)).await?;
        }
        self.state.end_job();
        Ok(Ok(receipt))
    }

    /// Returns false if there is nothing left for the job to do.
    async fn begin_part(&mut self, part: &Part) -> Result<bool> {
        match part {
            Part::Whole => {}
            Part::StoredSlice(id, place) if !imports::use_slice(self.db, id, *place, self.now).await? => {
                return Ok(false);
            }
            Part::Slice(series) | Part::StoredSlice(series, _) => {
                self.state.job_events = held_events::take(self.db, series, self.now).await?
            }
            Part::End(series) => {
                self.state.job_events = held_events::take(self.db, series, self.now).await?;
                return Ok(!self.state.job_events.is_empty());
            }
            Part::Settling => {
                let places = unsettled::take_some(self.db).await?;
                self.settle_from(places).await?;
            }
        }
        Ok(true)
    }

    async fn command(
        &mut self,
        caller: &Caller,
        command: &dyn Command,
        receipt: &mut Receipt,
    ) -> Result<Result<(), Rejection>> {
        self.state.load_for(self.db, command).await?;
        let mut decision = self.decide(caller, command);
        if let Ok(Decision::Record(draft)) = &decision
            && self.record_what_took_effect(draft).await?
        {
            self.state.load_for(self.db, command).await?;
            decision = self.decide(caller, command);
        }
        let draft = match decision {
            Ok(Decision::Record(draft)) => *draft,
            Ok(Decision::Nothing | Decision::LookAgain | Decision::Repeat { .. }) => return Ok(Ok(())),
            Err(rejection) => return Ok(Err(rejection)),
        };
        for claim in &draft.change.claims {
            let is_new = self.state.records.live_claim(&claim.key)?.is_none();
            *if is_new { &mut receipt.claims_created } else { &mut receipt.claims_changed } += 1;
        }
        let recorded = self.state.append(draft, &caller.actor, self.now)?;
        let change = &recorded.entry.change;
        receipt.resolved_claims.clear();
        for claim in change.claims.iter().take(limits::BULK_CONFIRM) {
            receipt.resolved_claims.extend(self.state.records.resolved(&claim.key)?);
        }
        if !change.erased.is_empty() {
            self.state.erase(self.db, &change.erased).await?;
        }
        self.settle(&recorded.entry).await?;
        receipt.recorded = Some(recorded);
        Ok(Ok(()))
    }

    /// A change may come before the job that records a scheduled value, which the history and the watches must not miss.
    async fn record_what_took_effect(&mut self, draft: &Draft) -> Result<bool> {
        let keys = draft
            .change
            .claims
            .iter()
            .filter(|_| draft.kind != EntryType::ClaimsTookEffect)
            .map(|claim| claim.key.clone());
        let Decision::Record(earlier) = self.decide(&Caller::SYSTEM, &TakeEffect(keys.collect()))? else {
            return Ok(false);
        };
        let recorded = self.state.append(*earlier, &Actor::System, self.now)?;
        self.settle(&recorded.entry).await?;
        Ok(true)
    }

    /// Resolves escalations and fires watches in the same transaction as the change that calls for it.
    async fn settle(&mut self, entry: &Entry) -> Result<()> {
        self.state.flush(self.db).await?;
        let keys = unsettled::keys_after(self.db, entry).await?;
        self.settle_from(keys.into_iter().map(|key| (key, String::new())).collect()).await
    }

    /// Does one slice of that, and stores the rest for a job to carry on.
    async fn settle_from(&mut self, mut places: Vec<Place>) -> Result<()> {
        if places.is_empty() {
            return Ok(());
        }
        let mut rest = places.split_off(places.len().min(limits::SETTLED_KEYS));
        let mut command = Settle { keys: places.iter().map(|(key, _)| key.clone()).collect(), watches: Vec::new() };
        for place in places {
            let room = limits::ENTRY_CLAIMS - command.watches.len();
            let watches = if room > 0 { unsettled::watches_after(self.db, &place, room).await? } else { Vec::new() };
            if watches.len() == room {
                rest.push((place.0, watches.last().cloned().unwrap_or(place.1)));
            }
            command.watches.extend(watches);
        }
        unsettled::keep(self.db, rest).await?;
        self.state.load_for(self.db, &command).await?;
        if let Decision::Record(draft) = self.decide(&Caller::SYSTEM, &command)? {
            self.state.append(*draft, &Actor::System, self.now)?;
        }
        Ok(())
    }
}
