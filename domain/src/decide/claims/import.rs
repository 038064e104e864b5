//! What a row of a price list does to its claim. Importing is not confirming.

use super::invariants::{aliases, brought_up_to_date, fields_fit, finished, may_keep, overwrite, tags, welcome};
use crate::claim::conditions::ConditionsPatch;
use crate::claim::next::Scheduled;
use crate::claim::value::{Qualifiers, StatedQualifiers, Value};
use crate::claim::{Claim, Use, doubts};
use crate::decide::{Command, Context, Decided, Decision, Draft, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::ledger::partial::NotLoaded;
use crate::records::people::Person;
use crate::records::source::Identity;
use crate::types::interval::Interval;
use crate::types::names::{ClaimKey, Email, Label, Note, Statement, WebUrl};
use crate::types::prose::excerpt;
use crate::types::rejection::Rejection;
use crate::types::serde_text::{is_default, present};
use crate::types::time::Time;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// One claim as a file gives it. What the file does not say (`None`) stays as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportRow {
    /// This is the row's number as the spreadsheet shows it.
    pub number: usize,
    pub key: ClaimKey,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statement: Option<Statement>,
    pub value: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<Email>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_checked: Option<Checked>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review_interval: Option<Interval>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit_within: Option<Interval>,
    /// `Some(None)` clears the expiry, as when a sale is over.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub expires_at: Option<Option<Time>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Label>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<Label>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aliases: Option<Vec<Label>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence_url: Option<WebUrl>,
    /// This is the shop's own timestamp. A source's read uses it, and an import does not.
    #[serde(skip)]
    pub source_time: Option<Time>,
    /// A source's read uses the item's identity, and an import does not.
    #[serde(skip)]
    pub identity: Option<Box<Identity>>,
    /// The file has a column for tiers or for ceilings, so a row that gives none removes the claim's.
    pub says_how_it_varies: bool,
    #[serde(default)]
    pub stated: StatedQualifiers,
    pub r#use: Option<Use>,
    #[serde(default)]
    pub conditions: ConditionsPatch,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customer: Option<Label>,
    /// `Some(None)` cancels the scheduled value.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub next: Option<Option<Box<Scheduled>>>,
    /// This says why the value may be wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Note>,
    /// The file names the value's type. Otherwise the type was inferred from how the cell is written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub states_its_type: bool,
    /// The row has no title, so its statement is only its SKU and does not replace an existing statement.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_nameless: bool,
    /// This is the version that the claim had when the file was exported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<u64>,
    /// This tag marks the claims of the row's list, if the import retires the claims that the list has dropped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub list: Option<Label>,
}

/// A day begins at most this far ahead of UTC.
pub const FURTHEST_EAST: Duration = Duration::from_secs(14 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub at: Time,
    /// `at` is the start of a day that is not over, so the check may have been at any time until now.
    pub is_today: bool,
}

impl Checked {
    /// Returns the time to record as the claim's last check, or `None` if the date adds nothing or is too old to count.
    fn counts_from(self, claim: &Claim, has_new_owner: bool, now: Time) -> Option<Time> {
        let earliest = if self.at > now { self.at - FURTHEST_EAST } else { self.at };
        let is_news = has_new_owner || Some(earliest) > claim.last_checked_at;
        let as_given = Some(self.at).filter(|at| *at <= now && Some(*at) > claim.voided_check);
        as_given.or(self.is_today.then_some(now)).filter(|_| is_news)
    }
}

/// A row for something that is not for sale.
#[derive(Clone, Debug, PartialEq)]
pub struct Withdrawn {
    pub number: usize,
    /// These are the keys of the claims that the row would give, with the price first.
    pub keys: Vec<ClaimKey>,
}

#[derive(Debug)]
pub struct RowFault {
    pub column: &'static str,
    pub rejection: Rejection,
}

impl From<NotLoaded> for RowFault {
    fn from(not_loaded: NotLoaded) -> Self {
        at("key")(not_loaded.into())
    }
}

fn at(column: &'static str) -> impl Fn(Rejection) -> RowFault {
    move |rejection| RowFault { column, rejection }
}

/// Returns the claim as the row would leave it and any owner to invite, or `None` if nothing would change.
pub fn plan(cx: &Context, row: &ImportRow) -> Result<Option<(Claim, Option<Person>)>, RowFault> {
    let resolved = cx.state.live_claim(&row.key)?;
    let old = resolved.as_ref().map(|resolved| resolved.detached(cx.now));
    let mut claim = match (&old, cx.state.claims.get(&row.key)?) {
        (Some(old), _) => old.clone(),
        (None, None) => blank(cx, row)?,
        (None, Some(retired)) if stays_retired(retired, row) => return Ok(None),
        (None, Some(pruned)) => Claim { retired_at: None, is_pruned: false, ..pruned.clone() },
    };
    let (held, read) = (claim.value.value_type(), row.value.value_type());
    if held != read && !row.states_its_type {
        let detail = format!(
            "`{}` is {held}, and `{}` was read as {read}. Correct the cell or, if the kind is to change, give a `type` column.",
            row.key,
            excerpt(&row.value.to_string())
        );
        return Err(at("value")(Rejection::invalid("value", detail)));
    }
    if row.last_checked.is_some_and(|checked| checked.at > cx.now && !checked.is_today) {
        return Err(at("last_checked")(Rejection::invalid(
            "last_checked",
            "it is in the future. Give the date when someone last looked.",
        )));
    }
    overwrite(&mut claim.statement, &row.statement.clone().filter(|_| !row.is_nameless));
    overwrite(&mut claim.review_interval, &row.review_interval);
    overwrite(&mut claim.expires_at, &row.expires_at);
    claim.commit_within = row.commit_within.or(claim.commit_within);
    claim.subject = row.subject.clone().or(claim.subject);
    claim.evidence_url = row.evidence_url.clone().or(claim.evidence_url);
    claim.owner = row.owner.clone().or(claim.owner);
    let given = row.tags.as_ref().unwrap_or(&claim.tags).iter().chain(&row.list);
    claim.tags = tags(&Vec::from_iter(given.cloned())).map_err(at("tags"))?;
    if let Some(given) = &row.aliases {
        claim.aliases = aliases(given).map_err(at("aliases"))?;
    }
    claim.r#use = row.r#use.or(claim.r#use);
    claim.customer = row.customer.clone().or(claim.customer);
    // An export from before a scheduled change must not undo it.
    let has_happened =
        row.next.iter().flatten().any(|next| old.is_some() && next.from <= cx.now && next.value == claim.value);
    if !has_happened {
        let value = row.value.inheriting(&claim.value, row.stated);
        let unvaried = claim.value.clone().qualified(Qualifiers {
            tiers: None,
            at_most: value.cells().qualifiers.at_most,
            ..claim.value.cells().qualifiers
        });
        if row.says_how_it_varies || unvaried.as_ref() != Ok(&value) {
            claim.set_value(&value);
        }
        if let Some(next) = &row.next {
            let inheriting = |next: Box<Scheduled>| {
                Box::new(Scheduled { value: next.value.inheriting(&value, row.stated), ..*next })
            };
            claim.schedule(next.clone().map(inheriting));
        }
    }
    claim.set_conditions(claim.conditions.patched(&row.conditions));
    claim.weigh_doubts(old.as_ref(), doubt_of(row, old.as_ref(), &claim.value), row.says_how_it_varies);

    let new_owner = old.as_ref().is_none_or(|old| old.owner != claim.owner);
    let dated = row.last_checked.filter(|_| !claim.awaits_a_person());
    let dated = dated.and_then(|checked| checked.counts_from(&claim, new_owner, cx.now));
    match dated {
        Some(date) => claim.confirm(&cx.caller.actor, date),
        None if new_owner => claim.void_check(),
        None => {}
    }
    if old.as_ref() == Some(&claim) {
        return Ok(None);
    }
    if let Some((old, exported)) = old.as_ref().zip(row.version)
        && exported < old.version
        && old.differs_from(&claim)
    {
        let detail = format!(
            "`{}` has changed since this export, from version {exported} to {}, and the row would undo that. Export it again, or empty its `version`.",
            row.key, old.version
        );
        return Err(at("version")(Rejection::conflict("stale_version", detail)));
    }
    let keeper = resolved
        .as_ref()
        .filter(|resolved| resolved.owner_is_active)
        .map_or(&claim.owner, |resolved| &resolved.claim.owner);
    may_keep(cx, keeper.as_ref(), &row.key).map_err(at("owner"))?;
    // An owner may hand a claim on, but cannot vouch for it in the next owner's name.
    if dated.is_some() {
        may_keep(cx, claim.owner.as_ref(), &row.key).map_err(at("last_checked"))?;
    }
    fields_fit(&claim, cx.now).map_err(|rejection| {
        let column = match rejection.field.as_deref() {
            Some("use") => "use",
            Some("min_quantity") => "min_quantity",
            Some("applies_to") => "applies_to",
            Some("min_order") => "min_order",
            Some("next.from") => "next_from",
            Some("next.value") => "next_value",
            _ => "commit_within",
        };
        RowFault { column, rejection }
    })?;
    let invited = welcome(cx, claim.owner.as_ref().filter(|_| new_owner)).map_err(at("owner"))?;
    Ok(Some((finished(cx, claim)?, invited)))
}

/// Returns whether the claim is retired and the row leaves it so. Only the list that dropped a claim brings it back.
pub fn stays_retired(claim: &Claim, row: &ImportRow) -> bool {
    let is_its_list = |list: &Label| claim.tags.iter().any(|tag| tag.to_lowercase() == list.to_lowercase());
    !(claim.is_live() || (claim.is_pruned && row.list.as_ref().is_some_and(is_its_list)))
}

/// Returns the doubt that the claim should carry after this row. An export does not hold doubts,
/// so an exported row that leaves the value as it was neither raises nor settles one.
fn doubt_of<'a>(row: &'a ImportRow, old: Option<&'a Claim>, value: &Value) -> Option<&'a Note> {
    let is_as_exported = row.version.is_some() && old.is_none_or(|old| old.value == *value);
    match is_as_exported && row.doubt.as_deref().is_none_or(|doubt| doubt == doubts::ZERO) {
        true => old?.doubts.stated.as_ref(),
        false => row.doubt.as_ref(),
    }
}

fn blank(cx: &Context, row: &ImportRow) -> Result<Claim, RowFault> {
    let needs = |column, detail| at(column)(Rejection::invalid(column, detail));
    let interval = row.review_interval.ok_or_else(|| {
        needs(
            "review_interval",
            "a new claim needs one. Add the column, or give the `review_interval` option, such as `90 days`.",
        )
    })?;
    let statement =
        row.statement.clone().ok_or_else(|| needs("statement", "a new claim needs a statement or a name."))?;
    let owner = cx.caller.actor.email().filter(|_| !cx.caller.is_admin()).cloned();
    Ok(Claim { owner, ..Claim::new(row.key.clone(), statement, row.value.clone(), interval) })
}

/// Returns the claim without its confirmation, or `None` if it has none to lose.
fn without_its_check(cx: &Context, key: &ClaimKey) -> Result<Option<Claim>, NotLoaded> {
    let Some(resolved) = cx.state.live_claim(key)?.filter(|resolved| resolved.last_checked_at().is_some()) else {
        return Ok(None);
    };
    let mut claim = resolved.detached(cx.now);
    claim.void_check();
    finished(cx, claim).map(Some)
}

/// Returns whether the claim has a confirmation to lose. Fails if the caller may not take that confirmation away.
pub fn would_unconfirm(cx: &Context, key: &ClaimKey) -> Result<bool, RowFault> {
    let claim = without_its_check(cx, key)?;
    claim.iter().try_for_each(|claim| may_keep(cx, claim.owner.as_ref(), key)).map_err(at("owner"))?;
    Ok(claim.is_some())
}

/// Returns the claim as retired because its list has dropped it, or `None` if the claim is not live.
pub fn pruned(cx: &Context, key: &ClaimKey) -> Result<Option<Claim>, RowFault> {
    let Some(claim) = cx.state.live_claim(key)?.map(|resolved| resolved.detached(cx.now)) else { return Ok(None) };
    may_keep(cx, claim.owner.as_ref(), key).map_err(at("prune"))?;
    Ok(Some(finished(cx, Claim { retired_at: Some(cx.now), is_pruned: true, source: None, next: None, ..claim })?))
}

/// The part of an import that one entry holds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Slice {
    pub rows: Vec<ImportRow>,
    /// The file shows that these claims' items are not for sale, so the claims lose their confirmation.
    pub withdrawn: Vec<ClaimKey>,
    /// The list has dropped these claims, so they are retired.
    #[serde(default)]
    pub pruned: Vec<ClaimKey>,
}

type Misfit<'a> = (&'a ImportRow, Rejection);

impl Slice {
    pub fn claims(&self) -> usize {
        self.rows.len() + self.withdrawn.len() + self.pruned.len()
    }

    fn needs(&self, needs: &mut Needs) {
        needs.claims(self.rows.iter().map(|row| &row.key).chain(&self.withdrawn).chain(&self.pruned));
    }

    /// Returns what the slice changes, and the rows that cannot be applied.
    fn change(&self, cx: &Context, asked_at: Time) -> Result<(Change, Vec<Misfit<'_>>), NotLoaded> {
        let (then, mut change, mut faults) = (cx.as_of(asked_at), Change::default(), Vec::new());
        for row in &self.rows {
            match plan(&then, row) {
                Ok(Some((claim, invited))) => {
                    change.claims.push(brought_up_to_date(cx, claim)?);
                    change.people.extend(invited.filter(|person| !change.people.contains(person)));
                }
                Ok(None) => {}
                Err(fault) => faults.push((row, fault.rejection)),
            }
        }
        for key in self.withdrawn.iter().filter(|key| would_unconfirm(cx, key).is_ok()) {
            change.claims.extend(without_its_check(cx, key)?);
        }
        change.claims.extend(self.pruned.iter().filter_map(|key| pruned(cx, key).ok()?));
        Ok((change, faults))
    }
}

/// An import that fits into one entry. It is all or nothing.
pub struct SmallImport {
    pub slice: Slice,
    pub asked_at: Time,
    /// This is the last entry that changed any claim before the file was compared with the claims.
    pub compared_after: u64,
}

impl Command for SmallImport {
    fn needs(&self, needs: &mut Needs) {
        self.slice.needs(needs);
    }

    fn decide(&self, cx: &Context) -> Decided {
        // The rows that were found unchanged are not in the slice, and their claims may have changed since.
        if cx.state.claims_seq != self.compared_after {
            return Ok(Decision::LookAgain);
        }
        let (change, faults) = self.slice.change(cx, self.asked_at)?;
        if let Some((row, fault)) = faults.first() {
            return Err(Rejection::new(fault.fault, fault.code, format!("Row {}: {fault}", row.number)));
        }
        record_if(!change.claims.is_empty(), EntryType::ClaimsImported, change)
    }
}

/// A slice of an import that has been accepted, and cannot be refused any more.
pub struct ApplySlice {
    pub slice: Slice,
    pub asked_at: Time,
}

impl Command for ApplySlice {
    fn needs(&self, needs: &mut Needs) {
        self.slice.needs(needs);
    }

    /// A row may have stopped fitting its claim since the import was accepted.
    /// That claim loses its confirmation, so that the value which was to be replaced cannot be quoted.
    fn decide(&self, cx: &Context) -> Decided {
        let (mut change, faults) = self.slice.change(cx, self.asked_at)?;
        let mut left_out = Vec::new();
        for (row, fault) in faults {
            change.claims.extend(without_its_check(cx, &row.key)?);
            let key = &row.key;
            left_out
                .push((row.number, format!("`{key}` was not imported, and cannot be quoted until confirmed. {fault}")));
        }
        if change.claims.is_empty() && left_out.is_empty() {
            return Ok(Decision::Nothing);
        }
        Ok(Decision::Record(Box::new(Draft { left_out, ..Draft::new(EntryType::ClaimsImported, change, None) })))
    }
}
