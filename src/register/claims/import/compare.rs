//! Compares a file with the claims, outside the writer. The writer decides the differing rows again under its lock.

use chrono_tz::Tz;

use super::Care;
use super::answer::{Imported, ImportedChange};
use crate::error::Result;
use crate::import::Notices;
use crate::register::Register;
use crate::register::claims::history::differences;
use crate::store::tables::history::{self, HistoryOrder};
use crate::store::tables::loading;
use domain::claim::value::Value;
use domain::claim::{Claim, slips};
use domain::decide::Context;
use domain::decide::claims::import::{ImportRow, Withdrawn, plan, pruned, stays_retired, would_unconfirm};
use domain::ledger::state::State;
use domain::limits;
use domain::records::people::Caller;
use domain::types::names::ClaimKey;
use domain::types::time::Time;

pub struct ImportComparison<'a> {
    pub register: &'a Register,
    pub caller: &'a Caller,
    pub care: &'a Care,
    pub now: Time,
    pub imported: Imported,
    pub errors: Notices,
    pub warnings: Notices,
}

/// Describes the claim's value, with its next value and its customer, since those also decide who is quoted what.
fn described(claim: &Claim, zone: Option<Tz>) -> String {
    let next = claim.next.as_ref().map_or(String::new(), |next| match zone {
        Some(zone) => {
            format!("; {} from {}", next.value, next.from.utc().with_timezone(&zone).format("%-d %b %Y, %H:%M %Z"))
        }
        None => format!("; {next}"),
    });
    let customer = claim.customer.as_ref().map_or(String::new(), |customer| format!("; only for {customer}"));
    format!("{}{next}{customer}", claim.value)
}

fn slip(old: Option<&Claim>, new: &Claim) -> Option<String> {
    fn values(claim: &Claim) -> (&Value, Option<&Value>) {
        (&claim.value, claim.next.as_ref().map(|next| &next.value))
    }
    slips::between(old.map(values), values(new))
}

impl<'a> ImportComparison<'a> {
    async fn state_with(&self, keys: Vec<&ClaimKey>) -> Result<State> {
        Ok(loading::with_claims(&mut self.register.db().await?, keys).await?)
    }

    fn context<'s>(&self, state: &'s State) -> Context<'s>
    where
        'a: 's,
    {
        Context { state, caller: self.caller, now: self.now, seq: 0 }
    }

    fn has_room_to_list(&self, listed: usize) -> bool {
        self.care.lists_all || listed < limits::PAGE_DEFAULT
    }

    /// Returns the rows that change something, and the numbers of those that must be left out.
    pub async fn rows<'r>(&mut self, rows: &'r mut [ImportRow]) -> Result<(Vec<&'r ImportRow>, Vec<usize>)> {
        let state = self.state_with(rows.iter().map(|row| &row.key).collect()).await?;
        let (cx, mut changing, mut outdated) = (self.context(&state), Vec::new(), Vec::new());
        for row in rows {
            let old = state.live_claim(&row.key)?;
            row.review_interval = row.review_interval.or(self.care.review_interval.filter(|_| old.is_none()));
            let needs_an_owner = old.as_ref().is_none_or(|old| !old.owner_is_active);
            row.owner = row.owner.take().or(self.care.owner.clone().filter(|_| needs_an_owner));
            match plan(&cx, row) {
                Ok(Some((claim, _))) => {
                    // Whoever finishes the import, a new claim gets the owner that it has here.
                    row.owner = row.owner.take().or(claim.owner.clone().filter(|_| old.is_none()));
                    self.count(&state, row, old.map(|old| old.detached(self.now)).as_ref(), claim);
                    changing.push(&*row);
                }
                Ok(None) if state.claims.get(&row.key)?.is_some_and(|claim| stays_retired(claim, row)) => {
                    let detail =
                        format!("Skipped: `{}` was retired. To sell it again, bring it back on its page.", row.key);
                    self.warnings.add(row.number, "", detail);
                }
                Ok(None) => {
                    if let Some(doubt) =
                        old.filter(|old| old.last_checked_at().is_none()).and_then(|old| old.claim.doubts.in_words())
                    {
                        self.warnings.add(row.number, "", format!("`{}` still waits for its owner. {doubt}", row.key));
                    }
                }
                Err(fault) if fault.column == "version" && self.is_as_exported(row).await? => {
                    let detail =
                        format!("Skipped: `{}` has changed since this export, and keeps that change.", row.key);
                    self.warnings.add(row.number, "version", detail);
                    outdated.push(row.number);
                }
                Err(fault) => self.errors.add(row.number, fault.column, fault.rejection.reason),
            }
        }
        Ok((changing, outdated))
    }

    /// Returns whether the row matches its claim as of the row's version, which shows that nobody has edited the row.
    async fn is_as_exported(&self, row: &ImportRow) -> Result<bool> {
        let mut db = self.register.db().await?;
        let versions = history::of_claim(&mut db, &row.key, HistoryOrder::NewestFirst, limits::EARLIER_VALUES).await?;
        let Some(then) = versions.into_iter().find(|then| Some(then.claim.version) == row.version) else {
            return Ok(false);
        };
        let mut state = loading::directory(&mut db).await?;
        state.claims.load(&[&row.key], vec![then.claim.clone()]);
        let cx = Context { state: &state, caller: &Caller::SYSTEM, now: then.stamp.at, seq: 0 };
        let row = ImportRow { last_checked: None, list: None, ..row.clone() };
        Ok(plan(&cx, &row).is_ok_and(|planned| planned.is_none_or(|(claim, _)| !claim.differs_from(&then.claim))))
    }

    fn count(&mut self, state: &State, row: &ImportRow, old: Option<&Claim>, claim: Claim) {
        let (slip, to) = (slip(old, &claim), described(&claim, self.care.zone));
        let mut warn = |column, detail| self.warnings.add(row.number, column, detail);
        slip.iter().for_each(|slip| warn("", format!("Is `{}` right? {slip}", row.key)));
        if old.is_some_and(|old| old.customer != claim.customer) {
            warn("customer", format!("`{}` will exist for this customer only.", row.key));
        }
        claim.doubts.of_change.iter().for_each(|loss| warn("", format!("`{}`: {loss}", row.key)));
        let has_room = self.care.lists_largest.is_some() || self.has_room_to_list(self.imported.changes.len());
        let scheduled = claim.next.iter().filter(|_| old.is_none_or(|old| old.next != claim.next));
        let sizes = scheduled.map(|next| slips::size_of_change(&claim.value, &next.value));
        let size = sizes.fold(old.map_or(1.0, |old| slips::size_of_change(&old.value, &claim.value)), f64::max);
        if let Some(most) = self.care.lists_largest.filter(|most| self.imported.changes.len() >= 2 * most) {
            self.imported.keep_the_largest(most);
        }
        let (imported, confirmed) = (&mut self.imported, claim.last_checked_at.is_some());
        *if old.is_some() { &mut imported.updated } else { &mut imported.created } += 1;
        imported.far += usize::from(slip.is_some());
        imported.unconfirmed += usize::from(!confirmed);
        imported.in_doubt += usize::from(claim.awaits_a_person());
        imported.unowned += usize::from(state.keeper(claim.owner.as_ref()).is_none());
        imported.overdue += usize::from(confirmed && claim.own_due_at().is_some_and(|due| due <= self.now));
        imported.note(&row.key, old.map_or(0, |old| old.version), &to);
        let mut also = old.map(|old| differences(Some(old), &claim)).unwrap_or_default();
        also.retain(|change| !["value", "next", "customer", "last_checked_at"].contains(&change.field));
        also.iter().for_each(|change| *imported.fields_changed.entry(change.field).or_default() += 1);
        imported.changes.extend(has_room.then(|| ImportedChange {
            row: row.number,
            from: old.map(|old| described(old, self.care.zone)),
            size,
            to,
            confirmed,
            doubt: claim.doubts.in_words().filter(|_| !confirmed),
            key: claim.key,
            far: slip.is_some(),
            also,
        }));
    }

    /// Returns the claims that have a confirmation to lose.
    pub async fn withdrawn(&mut self, rows: &[Withdrawn]) -> Result<Vec<ClaimKey>> {
        let all = || rows.iter().flat_map(|row| row.keys.iter().map(|key| (row.number, key)));
        let (state, mut keys) = (self.state_with(all().map(|(_, key)| key).collect()).await?, Vec::new());
        for (row, key) in all() {
            match would_unconfirm(&self.context(&state), key) {
                Ok(false) => {}
                Ok(true) => {
                    self.warnings.add(row, "", format!("`{key}` loses its confirmation, so agents cannot quote it."));
                    self.imported.withdrawn += 1;
                    self.imported.note(key, 0, "unconfirmed");
                    keys.push(key.clone());
                }
                Err(fault) => self.errors.add(row, fault.column, fault.rejection.reason),
            }
        }
        Ok(keys)
    }

    /// Counts the claims that are to be retired because the list has dropped them.
    pub async fn pruned(&mut self, keys: &[ClaimKey]) -> Result<()> {
        let state = self.state_with(keys.iter().collect()).await?;
        for key in keys {
            match pruned(&self.context(&state), key) {
                Ok(_) => {
                    let has_room = self.has_room_to_list(self.imported.retired);
                    self.imported.retired_keys.extend(has_room.then(|| key.clone()));
                    self.imported.retired += 1;
                    self.imported.note(key, 0, "retired");
                }
                Err(fault) => self.errors.about_the_file(fault.rejection.reason),
            }
        }
        Ok(())
    }
}
