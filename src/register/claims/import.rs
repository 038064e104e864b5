//! Importing a price list: read it, work out the difference, and write only that, all or nothing.

use serde::Serialize;
use utoipa::ToSchema;

use crate::auth::permits::{Permit, may};
use crate::blocking::blocking;
use crate::domain::decide::Context;
use crate::domain::decide::import::{ImportRow, ImportRows, plan};
use crate::domain::limits;
use crate::domain::records::people::Caller;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::rejection::{Fault, Rejection};
use crate::error::{Error, Result};
use crate::import::{self, Notice, Notices, Options, Parsed, Unreadable};
use crate::register::Register;
use crate::store::tables::loading;
use crate::writer::job::Job;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Imported {
    /// These three count claims, not rows.
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// Of those created or updated, how many have no check that counts, and so are overdue.
    pub unconfirmed: usize,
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
}

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Comparing { done: usize, of: usize },
    Writing { claims: usize },
}

/// The right to hold a file in memory. One import runs at a time.
pub struct ImportTurn<'a>(#[expect(dead_code, reason = "held for its drop")] tokio::sync::SemaphorePermit<'a>);

impl Register {
    /// Taken before the file is read.
    pub async fn import_turn(&self) -> Result<ImportTurn<'_>> {
        let turn = tokio::time::timeout(limits::WRITE_LOCK_WAIT, self.importing.acquire()).await;
        turn.ok().and_then(Result::ok).map(ImportTurn).ok_or(Error::Overloaded)
    }

    pub async fn import(
        &self,
        permit: &Permit<may::KeepClaims>,
        _: ImportTurn<'_>,
        file: Vec<u8>,
        options: Options,
        progress: impl Fn(Progress),
    ) -> Result<Imported> {
        let (now, dry_run) = (self.now(), options.dry_run);
        if options.last_checked.is_some_and(|checked| checked > now) {
            return Err(Rejection::invalid(
                "last_checked",
                "it is in the future. Give the date when someone last looked.",
            )
            .into());
        }
        let Parsed { rows, mut errors, warnings } =
            blocking(move || import::read(&file, &options, now)).await?.map_err(|unreadable| match unreadable {
                Unreadable::TooLarge(detail) => Rejection::new(Fault::TooLarge, "too_large", detail).into(),
                Unreadable::Wrong(notice) => Error::BadFile { errors: vec![notice], warnings: Vec::new() },
            })?;
        let (total, mut rows) = (rows.len(), rows.into_iter());
        let mut imported = Imported { warnings: warnings.into_list(), dry_run, ..Imported::default() };
        let mut commands = Vec::new();
        while rows.len() > 0 {
            let changing = self
                .compare(permit, rows.by_ref().take(limits::ENTRY_CLAIMS).collect(), &mut imported, &mut errors)
                .await?;
            commands.extend(Some(changing).filter(|rows| !rows.is_empty() && !dry_run).map(ImportRows));
            progress(Progress::Comparing { done: total - rows.len(), of: total });
        }
        drop(rows);
        if total == 0 && errors.is_empty() {
            errors.push(Notice {
                row: None,
                column: None,
                detail: "The file has no row with a price or a value.".into(),
            });
        }
        if !errors.is_empty() {
            return Err(Error::BadFile { errors: errors.into_list(), warnings: imported.warnings });
        }
        if !commands.is_empty() {
            progress(Progress::Writing { claims: imported.created + imported.updated });
            let receipt = self.writer.submit(Job::new(permit, commands)).await?;
            (imported.created, imported.updated) = (receipt.claims_created, receipt.claims_changed);
        }
        imported.unchanged = total - imported.created - imported.updated;
        Ok(imported)
    }

    /// Returns the rows that would change something. The writer decides those again under its lock.
    async fn compare(
        &self,
        caller: &Caller,
        mut rows: Vec<ImportRow>,
        imported: &mut Imported,
        errors: &mut Notices,
    ) -> Result<Vec<ImportRow>> {
        let state = loading::with_claims(&mut self.db().await?, rows.iter().map(|row| &row.key).collect()).await?;
        let cx = Context { state: &state, caller, now: self.now(), seq: 0 };

        rows.retain(|row| match plan(&cx, row) {
            Ok(None) => false,
            Ok(Some((claim, _))) => {
                let from = state.live_claim(&row.key).ok().flatten().map(|old| old.claim.value.to_string());
                *if from.is_some() { &mut imported.updated } else { &mut imported.created } += 1;
                imported.unconfirmed += usize::from(claim.last_checked_at.is_none());
                if imported.changes.len() < limits::PAGE_DEFAULT {
                    let (to, confirmed) = (claim.value.to_string(), claim.last_checked_at.is_some());
                    imported.changes.push(ImportedChange { row: row.number, key: claim.key, from, to, confirmed });
                }
                true
            }
            Err(fault) => {
                errors.add(row.number, fault.column, fault.rejection.reason);
                false
            }
        });
        rows.shrink_to_fit();
        Ok(rows)
    }
}
