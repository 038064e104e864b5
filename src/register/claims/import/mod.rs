//! Imports a price list: reads it, works out the difference, and writes only that, all or nothing.

mod answer;
mod compare;

use std::collections::HashSet;

use chrono_tz::Tz;

use crate::auth::permits::{Permit, may};
use crate::blocking::blocking;
use crate::error::{Error, Result};
use crate::import::prose::{self, Prose};
use crate::import::{self, Options, Parsed, Unreadable};
use crate::register::Register;
use crate::store::tables::{claims, head, history};
pub use answer::Imported;
use compare::ImportComparison;
use domain::decide::claims::import::{Slice, SmallImport};
use domain::decide::work::{Lane, Task, Totals};
use domain::limits;
use domain::records::people::Caller;
use domain::types::interval::Interval;
use domain::types::names::{ClaimKey, Email, Label};
use domain::types::rejection::Rejection;
use domain::types::time::Time;

/// The options that the import page and the command have beyond those of the API.
#[derive(Clone, Debug, Default)]
pub struct Care {
    /// This is the preview's `fingerprint`. If the import would have another, it becomes a dry run too.
    pub previewed: Option<[u8; 32]>,
    /// This owner is given to the rows that name none, unless their claim has an active owner.
    pub owner: Option<Email>,
    pub review_interval: Option<Interval>,
    /// The answer lists every change, and not only the first ones.
    pub lists_all: bool,
    /// The answer lists this many of the largest changes, largest first, in place of the first ones.
    pub lists_largest: Option<usize>,
    /// The listed changes show their scheduled times in this zone.
    pub zone: Option<Tz>,
}

#[derive(Clone, Copy, Debug)]
pub enum ImportProgress {
    Comparing { done: usize, of: usize },
    Writing { claims: usize },
}

/// The right to hold a file in memory, which one import has at a time. It ends once the rows have been stored.
pub struct ImportTurn<'a>(Option<tokio::sync::SemaphorePermit<'a>>);

impl Register {
    /// Waits until no other import holds a file. Call this before the file is read into memory.
    pub async fn import_turn(&self) -> Result<ImportTurn<'_>> {
        let turn = tokio::time::timeout(limits::WRITE_LOCK_WAIT, self.importing.acquire()).await;
        turn.ok().and_then(Result::ok).map(|permit| ImportTurn(Some(permit))).ok_or(Error::Overloaded)
    }

    pub async fn import(
        &self,
        permit: &Permit<may::KeepClaims>,
        turn: &mut ImportTurn<'_>,
        file: Vec<u8>,
        (options, care): (Options, Care),
        progress: impl Fn(ImportProgress),
    ) -> Result<Imported> {
        // An import takes its place in the lane before it waits, so a later one on another replica cannot overtake it.
        // A preview, a pruning and a refusal depend on what the earlier work leaves, so those wait first.
        let looks_first = options.dry_run || options.prune.is_some() || care.previewed.is_some();
        if !looks_first && self.has_work_on_claims().await? {
            let settings = (options.clone(), care.clone());
            match Box::pin(self.import_now(permit, turn, file.clone(), settings, &progress)).await {
                Err(Error::BadFile { .. }) => {}
                outcome => return outcome,
            }
        }
        self.finish_earlier_work(Lane::Claims).await?;
        Box::pin(self.import_now(permit, turn, file, (options, care), &progress)).await
    }

    async fn import_now(
        &self,
        permit: &Permit<may::KeepClaims>,
        turn: &mut ImportTurn<'_>,
        file: Vec<u8>,
        (options, care): (Options, Care),
        progress: impl Fn(ImportProgress),
    ) -> Result<Imported> {
        let (now, dry_run) = (self.now(), options.dry_run);
        if options
            .last_checked
            .map(|given| options.checked(given, now))
            .is_some_and(|checked| checked.at > now && !checked.is_today)
        {
            return Err(Rejection::invalid(
                "last_checked",
                "it is in the future. Give the date when someone last looked.",
            )
            .into());
        }
        let list = options.prune.clone();
        let Parsed { mut rows, withdrawn, superseded, mut errors, warnings, doubts } =
            self.read_price_list(file, options, now).await?;
        if rows.is_empty() && withdrawn.is_empty() && errors.is_empty() {
            errors.about_the_file("The file has no row with a price or a value.");
        }
        let listed = rows.iter().map(|row| &row.key).chain(withdrawn.iter().flat_map(|row| &row.keys));
        let compared_after = history::last_change(&mut self.db().await?).await?;
        let pruned = self.dropped_from(list.as_ref(), listed).await?;
        // One entry must not hold a claim twice, and a claim that is being retired has no confirmation to lose.
        let mut withdrawn = [withdrawn, superseded].concat();
        withdrawn.iter_mut().for_each(|row| row.keys.retain(|key| pruned.binary_search(key).is_err()));
        let mut comparison = ImportComparison {
            register: self,
            caller: permit,
            care: &care,
            now,
            imported: Imported::default(),
            errors,
            warnings,
        };
        let (total, mut differences, mut outdated) = (rows.len(), Slice::default(), HashSet::new());
        for (place, some) in rows.chunks_mut(limits::ENTRY_CLAIMS).enumerate() {
            let (changing, left_out) = comparison.rows(some).await?;
            if differences.claims() <= limits::ENTRY_CLAIMS {
                differences.rows.extend(changing.into_iter().cloned());
            }
            outdated.extend(left_out);
            progress(ImportProgress::Comparing { done: total.min((place + 1) * limits::ENTRY_CLAIMS), of: total });
        }
        for some in withdrawn.chunks(limits::ENTRY_CLAIMS / 4) {
            differences.withdrawn.extend(comparison.withdrawn(some).await?);
        }
        for some in pruned.chunks(limits::ENTRY_CLAIMS) {
            comparison.pruned(some).await?;
        }
        let ImportComparison { mut imported, errors, warnings, .. } = comparison;
        care.lists_largest.into_iter().for_each(|most| imported.keep_the_largest(most));
        imported.warnings = [doubts.into_list(), warnings.into_list()].concat();
        if !errors.is_empty() {
            return Err(Error::BadFile { errors: errors.into_list(), warnings: imported.warnings });
        }
        imported.dry_run = dry_run || care.previewed.is_some_and(|previewed| previewed != imported.fingerprint);
        if !imported.dry_run {
            let before = head::get(&mut self.db().await?).await?.seq;
            progress(ImportProgress::Writing { claims: imported.created + imported.updated });
            rows.retain(|row| !outdated.contains(&row.number));
            let small =
                SmallImport { slice: Slice { pruned: pruned.clone(), ..differences }, asked_at: now, compared_after };
            let withdrawn = withdrawn.into_iter().flat_map(|row| row.keys).collect();
            imported.take_in(self.write_import(permit, turn, small, Slice { rows, withdrawn, pruned }).await?);
            imported.entries = (before, head::get(&mut self.db().await?).await?.seq);
        }
        imported.unchanged = total.saturating_sub(imported.created + imported.updated);
        Ok(imported)
    }

    /// Parses the file. A file of prose is given to the model, if there is one.
    async fn read_price_list(&self, file: Vec<u8>, options: Options, now: Time) -> Result<Parsed> {
        let (read, options) = blocking(move || (import::read(&file, &options, now), options)).await?;
        let (Err(Unreadable::Prose(text)), Some(reader)) = (&read, self.reader.get()) else { return Ok(read?) };
        if options.prune.is_some() {
            let detail = "the file is prose, and a price that the model missed would be retired. Prune by a table.";
            return Err(Rejection::invalid("prune", detail).into());
        }
        let text = Prose::new(text)?;
        let answer = reader.ask_once(prose::INSTRUCTIONS, &text.question(), &prose::schema(), now).await;
        let failed =
            |reason| Unreadable::because(format!("The file is prose, and the model did not read it. {reason}"));
        let answer = answer.map_err(|failure| failed(failure.reason))?;
        Ok(blocking(move || text.claims(&answer, &options, now)).await??)
    }

    /// Returns the sorted keys of the claims that have the list's tag and are not in `listed`.
    async fn dropped_from(
        &self,
        list: Option<&Label>,
        listed: impl Iterator<Item = &ClaimKey>,
    ) -> Result<Vec<ClaimKey>> {
        let Some(list) = list else { return Ok(Vec::new()) };
        let listed: HashSet<&ClaimKey> = listed.collect();
        let mut keys = claims::keys_tagged(&mut self.db().await?, list).await?;
        keys.retain(|key| !listed.contains(key));
        keys.sort_unstable();
        Ok(keys)
    }

    /// Writes the differences in one entry if it can, and otherwise the whole file as large work.
    /// Large work needs every row, since a row that changes nothing yet may do so when its turn comes.
    async fn write_import(
        &self,
        caller: &Caller,
        turn: &mut ImportTurn<'_>,
        differences: SmallImport,
        whole: Slice,
    ) -> Result<Totals> {
        let asked_at = differences.asked_at;
        if differences.slice.claims() <= limits::ENTRY_CLAIMS
            && let Some(receipt) = self.write_alone(caller, differences).await?
        {
            return Ok(receipt.totals);
        }
        let (mut rows, mut withdrawn, mut pruned) =
            (whole.rows.into_iter(), whole.withdrawn.into_iter(), whole.pruned.into_iter());
        let slices = std::iter::from_fn(move || {
            let mut slice = Slice { rows: rows.by_ref().take(limits::ENTRY_CLAIMS).collect(), ..Slice::default() };
            slice.withdrawn = withdrawn.by_ref().take(limits::ENTRY_CLAIMS - slice.claims()).collect();
            slice.pruned = pruned.by_ref().take(limits::ENTRY_CLAIMS - slice.claims()).collect();
            Some(slice).filter(|slice| slice.claims() > 0)
        });
        let work = self.sliced_work(caller, asked_at, Task::Import, slices).await?;
        turn.0 = None;
        Ok(self.work_through(work).await?.progress.totals)
    }
}
