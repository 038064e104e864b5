//! Importing a price list: read it, work out the difference, and write only that, all or nothing.

use serde::Serialize;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use utoipa::ToSchema;

use super::history::{FieldChange, differences};
use crate::auth::permits::{Permit, may};
use crate::blocking::blocking;
use crate::error::{Error, Result};
use crate::import::{self, Notice, Notices, Options, Parsed};
use crate::register::Register;
use crate::store::tables::{head, history, loading};
use domain::claim::value::Value;
use domain::claim::{Claim, slips};
use domain::decide::Context;
use domain::decide::import::{ImportRow, Slice, SmallImport, Withdrawn, plan, would_unconfirm};
use domain::decide::work::{Lane, Task, Totals};
use domain::limits;
use domain::records::people::Caller;
use domain::types::interval::Interval;
use domain::types::names::{ClaimKey, Email};
use domain::types::prose::counted;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Imported {
    /// These three count claims, not rows.
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// Of those created or updated, how many have no check that counts, and so are overdue.
    pub unconfirmed: usize,
    /// Of the same, how many have no owner who can confirm them.
    pub unowned: usize,
    /// Of the same, how many were last checked too long ago, or have expired.
    pub overdue: usize,
    /// Of those updated, how many change each field other than the value, such as `owner`.
    pub fields_changed: BTreeMap<&'static str, usize>,
    /// Of the claims that it changes, as they are now.
    #[serde(skip)]
    pub fingerprint: [u8; 32],
    /// The ledger's last entry before it was written, and after.
    #[serde(skip)]
    pub entries: (u64, u64),
    /// Claims that lose their confirmation, because the file shows that they are not for sale.
    pub withdrawn: usize,
    /// Of those updated, how many have a price that falls under half or rises over double. Each has a warning.
    pub far: usize,
    pub warnings: Vec<Notice>,
    pub dry_run: bool,
    /// The first hundred claims that change.
    pub changes: Vec<ImportedChange>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportedChange {
    pub row: usize,
    pub key: ClaimKey,
    /// The value until now. Null for a new claim.
    pub from: Option<String>,
    pub to: String,
    pub confirmed: bool,
    /// The price falls under half or rises over double.
    pub far: bool,
    /// What else changes in an existing claim.
    pub also: Vec<FieldChange>,
}

/// What the import page asks for beyond the API's options.
#[derive(Clone, Debug, Default)]
pub struct Care {
    /// The `fingerprint` of the preview. If it has changed, this is a dry run too.
    pub previewed: Option<[u8; 32]>,
    /// For the rows that name none, and whose claim has none yet.
    pub owner: Option<Email>,
    pub review_interval: Option<Interval>,
}

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Comparing { done: usize, of: usize },
    Writing { claims: usize },
}

/// The right to hold a file in memory. One import runs at a time.
pub struct ImportTurn<'a>(#[expect(dead_code, reason = "held for its drop")] tokio::sync::SemaphorePermit<'a>);

/// Its value, with what else decides who is quoted what.
fn described(claim: &Claim) -> String {
    let next = claim.next.as_ref().map_or(String::new(), |next| format!("; {next}"));
    let customer = claim.customer.as_ref().map_or(String::new(), |customer| format!("; only for {customer}"));
    format!("{}{next}{customer}", claim.value)
}

fn slip(old: Option<&Claim>, new: &Claim) -> Option<String> {
    fn values(claim: &Claim) -> (&Value, Option<&Value>) {
        (&claim.value, claim.next.as_ref().map(|next| &next.value))
    }
    slips::between(old.map(values), values(new))
}

impl Imported {
    /// What was written takes the place of what was planned.
    fn take_in(&mut self, written: Totals) {
        (self.created, self.updated) = (written.claims_created, written.claims_changed.saturating_sub(self.withdrawn));
        let notice = |row, detail| Notice { row, column: None, detail };
        self.warnings.extend(written.left_out.into_iter().map(|(row, detail)| notice(Some(row), detail)));
        if written.left_out_unlisted > 0 {
            let detail = format!("The same holds for {}.", counted(written.left_out_unlisted, "more row"));
            self.warnings.push(notice(None, detail));
        }
    }

    fn note(&mut self, key: &ClaimKey, version: u64) {
        let hasher = Sha256::new_with_prefix(self.fingerprint).chain_update(version.to_be_bytes());
        self.fingerprint = hasher.chain_update(&**key).finalize().into();
    }
}

impl Register {
    /// Taken before the file is read.
    pub async fn import_turn(&self) -> Result<ImportTurn<'_>> {
        let turn = tokio::time::timeout(limits::WRITE_LOCK_WAIT, self.importing.acquire()).await;
        turn.ok().and_then(Result::ok).map(ImportTurn).ok_or(Error::Overloaded)
    }

    pub async fn import(
        &self,
        permit: &Permit<may::KeepClaims>,
        _: &ImportTurn<'_>,
        file: Vec<u8>,
        (options, care): (Options, Care),
        progress: impl Fn(Progress),
    ) -> Result<Imported> {
        self.finish_earlier_work(Lane::Claims).await?;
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
        let Parsed { mut rows, withdrawn, superseded, mut errors, mut warnings, doubts } =
            blocking(move || import::read(&file, &options, now)).await??;
        let (total, mut imported) = (rows.len(), Imported { dry_run, ..Imported::default() });
        let compared_after = history::last_change(&mut self.db().await?).await?;
        let mut differences = Slice::default();
        for (place, some) in rows.chunks_mut(limits::ENTRY_CLAIMS).enumerate() {
            let changing = self.compare((permit, now), &care, some, &mut imported, &mut errors, &mut warnings).await?;
            if differences.claims() <= limits::ENTRY_CLAIMS {
                differences.rows.extend(changing.into_iter().cloned());
            }
            progress(Progress::Comparing { done: total.min((place + 1) * limits::ENTRY_CLAIMS), of: total });
        }
        for some in [&withdrawn, &superseded].into_iter().flat_map(|rows| rows.chunks(limits::ENTRY_CLAIMS / 4)) {
            let keys = self.to_unconfirm(permit, some, &mut errors, &mut warnings).await?;
            imported.withdrawn += keys.len();
            keys.iter().for_each(|key| imported.note(key, 0));
            differences.withdrawn.extend(keys);
        }
        imported.warnings = [doubts.into_list(), warnings.into_list()].concat();
        if total == 0 && withdrawn.is_empty() && errors.is_empty() {
            errors.push(Notice {
                row: None,
                column: None,
                detail: "The file has no row with a price or a value.".into(),
            });
        }
        if !errors.is_empty() {
            return Err(Error::BadFile { errors: errors.into_list(), warnings: imported.warnings });
        }
        imported.dry_run |= care.previewed.is_some_and(|previewed| previewed != imported.fingerprint);
        if !imported.dry_run {
            let before = head::get(&mut self.db().await?).await?.seq;
            progress(Progress::Writing { claims: imported.created + imported.updated });
            let small = SmallImport { slice: differences, asked_at: now, compared_after };
            let withdrawn = withdrawn.into_iter().chain(superseded).flat_map(|row| row.keys).collect();
            imported.take_in(self.write_import(permit, small, Slice { rows, withdrawn }).await?);
            imported.entries = (before, head::get(&mut self.db().await?).await?.seq);
        }
        imported.unchanged = total.saturating_sub(imported.created + imported.updated);
        Ok(imported)
    }

    /// As large work it takes the whole file, since a row that is unchanged now may not be so when its turn comes.
    async fn write_import(&self, caller: &Caller, differences: SmallImport, whole: Slice) -> Result<Totals> {
        let asked_at = differences.asked_at;
        if differences.slice.claims() <= limits::ENTRY_CLAIMS
            && let Some(receipt) = self.write_alone(caller, differences).await?
        {
            return Ok(receipt.totals);
        }
        let (mut rows, mut keys) = (whole.rows.into_iter(), whole.withdrawn.into_iter());
        let slices = std::iter::from_fn(move || {
            let rows: Vec<_> = rows.by_ref().take(limits::ENTRY_CLAIMS).collect();
            let withdrawn = keys.by_ref().take(if rows.is_empty() { limits::ENTRY_CLAIMS } else { 0 }).collect();
            Some(Slice { rows, withdrawn }).filter(|slice| slice.claims() > 0)
        });
        Ok(self.work_through(caller, asked_at, Task::Import, slices).await?.progress.totals)
    }

    /// Returns the claims that have a confirmation to lose.
    async fn to_unconfirm(
        &self,
        caller: &Caller,
        rows: &[Withdrawn],
        errors: &mut Notices,
        warnings: &mut Notices,
    ) -> Result<Vec<ClaimKey>> {
        let all = || rows.iter().flat_map(|row| row.keys.iter().map(|key| (row.number, key)));
        let state = loading::with_claims(&mut self.db().await?, all().map(|(_, key)| key).collect()).await?;
        let (cx, mut keys) = (Context { state: &state, caller, now: self.now(), seq: 0 }, Vec::new());
        for (row, key) in all() {
            match would_unconfirm(&cx, key) {
                Ok(false) => {}
                Ok(true) => {
                    warnings.add(row, "", format!("`{key}` loses its confirmation, so agents cannot quote it."));
                    keys.push(key.clone());
                }
                Err(fault) => errors.add(row, fault.column, fault.rejection.reason),
            }
        }
        Ok(keys)
    }

    /// Returns the rows that would change something. The writer decides those again under its lock.
    async fn compare<'a>(
        &self,
        (caller, now): (&Caller, Time),
        care: &Care,
        rows: &'a mut [ImportRow],
        imported: &mut Imported,
        errors: &mut Notices,
        warnings: &mut Notices,
    ) -> Result<Vec<&'a ImportRow>> {
        let state = loading::with_claims(&mut self.db().await?, rows.iter().map(|row| &row.key).collect()).await?;
        let cx = Context { state: &state, caller, now, seq: 0 };

        for row in &mut *rows {
            let old = state.live_claim(&row.key)?;
            row.review_interval = row.review_interval.or(care.review_interval.filter(|_| old.is_none()));
            row.owner = row.owner.take().or(care.owner.clone().filter(|_| old.is_none_or(|old| !old.owner_is_active)));
        }
        let mut rows: Vec<&mut ImportRow> = rows.iter_mut().collect();
        rows.retain_mut(|row| match plan(&cx, row) {
            Ok(None) => false,
            Ok(Some((claim, _))) => {
                let old = state.live_claim(&row.key).ok().flatten().map(|old| old.detached(cx.now));
                let from = old.as_ref().map(described);
                let slip = slip(old.as_ref(), &claim);
                imported.far += usize::from(slip.is_some());
                slip.iter().for_each(|slip| warnings.add(row.number, "", format!("Is `{}` right? {slip}", row.key)));
                old.iter().for_each(|old| warn_of_losses(row, old, &claim, warnings));
                *if from.is_some() { &mut imported.updated } else { &mut imported.created } += 1;
                imported.unconfirmed += usize::from(claim.last_checked_at.is_none());
                imported.unowned += usize::from(state.keeper(claim.owner.as_ref()).is_none());
                imported.overdue +=
                    usize::from(claim.own_due_at().is_some_and(|due| due <= cx.now) && claim.last_checked_at.is_some());
                // Whoever finishes the import, a new claim gets the owner that it has here.
                row.owner = row.owner.take().or(claim.owner.clone().filter(|_| old.is_none()));
                imported.note(&row.key, old.as_ref().map_or(0, |old| old.version));
                let mut also = old.as_ref().map(|old| differences(Some(old), &claim)).unwrap_or_default();
                also.retain(|change| !["value", "next", "customer", "last_checked_at"].contains(&change.field));
                also.iter().for_each(|change| *imported.fields_changed.entry(change.field).or_default() += 1);
                if imported.changes.len() < limits::PAGE_DEFAULT {
                    let (to, confirmed) = (described(&claim), claim.last_checked_at.is_some());
                    imported.changes.push(ImportedChange {
                        row: row.number,
                        key: claim.key,
                        from,
                        to,
                        confirmed,
                        far: slip.is_some(),
                        also,
                    });
                }
                true
            }
            Err(fault) => {
                errors.add(row.number, fault.column, fault.rejection.reason);
                false
            }
        });
        Ok(rows.into_iter().map(|row| &*row).collect())
    }
}

/// What a claim has that the row would take from it.
fn warn_of_losses(row: &ImportRow, old: &Claim, new: &Claim, warnings: &mut Notices) {
    let mut warn = |column, loss: &str| warnings.add(row.number, column, format!("`{}` {loss}", row.key));
    if old.customer != new.customer {
        warn("customer", "will exist for this customer only.");
    }
    let per = |claim: &Claim| claim.value.price().map(|price| price.per.clone());
    if let (Some(Some(period)), Some(None)) = (per(old), per(new)) {
        warn("per", &format!("is per {period}, and this row would drop that period. Write it in a `per` column."));
    }
    let (was, is) = (old.value.cells().qualifiers, new.value.cells().qualifiers);
    if !row.says_how_it_varies && ((was.tiers.is_some() && is.tiers.is_none()) || (was.at_most && !is.at_most)) {
        warn("", "loses its tiers or its ceiling, since its value changes and the file has no column for them.");
    }
}
