//! The rules for every change to a claim: who may make it, which values fit, and which version it gets.

use crate::claim::state::ResolvedClaim;
use crate::claim::value::Value;
use crate::claim::{Claim, Use};
use crate::decide::Context;
use crate::ledger::partial::NotLoaded;
use crate::limits;
use crate::reading::{figures_in, repeats_its_amount};
use crate::records::people::Person;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::interval::Interval;
use crate::types::names::{ClaimKey, Email, Label};
use crate::types::rejection::{Fault, Rejection};
use crate::types::time::Time;

/// Gives a changed claim its figures, version and times. Every claim passes through here on its way into an entry.
pub fn finished(cx: &Context, mut claim: Claim) -> Result<Claim, NotLoaded> {
    if claim.figures.is_empty() {
        claim.figures = figures_in(&claim.value);
    }
    if let Some(next) = claim.next.as_mut().filter(|next| next.figures.is_empty()) {
        next.figures = figures_in(&next.value);
    }
    let stored = cx.state.claims.get(&claim.key)?;
    let changed_since = stored.and_then(|stored| stored.at(cx.now));
    let old = changed_since.as_ref().or(stored);
    if old.is_none_or(|old| old.differs_from(&claim)) {
        claim.version = old.map_or(0, |old| old.version) + 1;
        claim.changed_at = cx.now;
    }
    // If a change itself makes the claim due, the change's event reports that, and no ageing event repeats it.
    if old.is_none_or(|old| old.own_due_at() != claim.own_due_at()) {
        claim.announced = claim.stage_at(cx.now);
    }
    Ok(claim)
}

/// Brings a claim that was finished as of an earlier time up to the present. A value that was scheduled for the time
/// between takes effect, as it would have if the claim had been written then.
pub fn brought_up_to_date(cx: &Context, claim: Claim) -> Result<Claim, NotLoaded> {
    let stored = cx.state.claims.get(&claim.key)?;
    match (stored.and_then(|stored| stored.at(cx.now)), claim.at(cx.now)) {
        (None, None) if stored.is_some_and(|stored| stored.version == claim.version) => Ok(claim),
        (old, new) => {
            let (version, changed_at) =
                old.as_ref().or(stored).map_or((0, cx.now), |old| (old.version, old.changed_at));
            finished(cx, Claim { version, changed_at, ..new.unwrap_or(claim) })
        }
    }
}

pub fn overwrite<T: Clone>(field: &mut T, new: &Option<T>) {
    if let Some(new) = new {
        field.clone_from(new);
    }
}

pub fn live(cx: &Context, key: &ClaimKey) -> Result<ResolvedClaim, Rejection> {
    cx.state.live_claim(key)?.ok_or_else(|| Rejection::missing("claim", key))
}

/// Returns the live claim with this key, if the caller may change it.
pub fn kept(cx: &Context, key: &ClaimKey) -> Result<Claim, Rejection> {
    let claim = live(cx, key)?.detached(cx.now);
    may_keep(cx, claim.owner.as_ref(), key)?;
    Ok(claim)
}

pub fn may_keep(cx: &Context, owner: Option<&Email>, key: &ClaimKey) -> Result<(), Rejection> {
    if cx.caller.is_admin() || cx.state.acts_for(&cx.caller.actor, owner) {
        return Ok(());
    }
    Err(Rejection::forbidden(match owner {
        Some(owner) => format!("`{key}` is for {owner}. Only they, their delegate or an admin can do this."),
        None => format!("`{key}` has no owner. Take it first, by setting `owner` to yourself."),
    }))
}

/// Returns the person to invite, if an admin names an owner whom the register does not know.
pub fn welcome(cx: &Context, owner: Option<&Email>) -> Result<Option<Person>, Rejection> {
    let Some(email) = owner else { return Ok(None) };
    match cx.state.people.get(email) {
        Some(person) if person.role.keeps_claims() => Ok(None),
        Some(_) => Err(Rejection::invalid(
            "owner",
            format!("{email} is an auditor and could not confirm it. Name an owner or an admin."),
        )),
        None if cx.caller.is_admin() => Ok(Some(Person::invited_owner(email.clone()))),
        None => Err(Rejection::invalid("owner", format!("{email} is not known here. Ask an admin to invite them."))),
    }
}

pub fn is_current(claim: &Claim, seen: u64) -> Result<(), Rejection> {
    if claim.version == seen {
        return Ok(());
    }
    let detail = format!(
        "`{}` is at version {}, not {seen}. Look at it again, then send the current `version`.",
        claim.key, claim.version
    );
    Err(Rejection::conflict("stale_version", detail))
}

pub fn backdate(cx: &Context, claim: &mut Claim, checked: Time) -> Result<(), Rejection> {
    if checked > cx.now {
        return Err(Rejection::invalid(
            "last_checked_at",
            "it is in the future. Give the time when someone last looked.",
        ));
    }
    if !cx.caller.is_admin() {
        return Err(Rejection::forbidden(
            "Only an admin sets `last_checked_at`. Leave it out, and confirm the claim instead.",
        ));
    }
    claim.confirm(&cx.caller.actor, checked);
    Ok(())
}

pub fn statement_fits(claim: &Claim) -> Result<(), Rejection> {
    let mut labels =
        [("statement", &*claim.statement)].into_iter().chain(claim.aliases.iter().map(|alias| ("aliases", &**alias)));
    let values = || [&claim.value].into_iter().chain(claim.next.iter().map(|next| &next.value));
    let Some((field, _)) = labels.find(|(_, label)| values().any(|value| repeats_its_amount(label, value))) else {
        return Ok(());
    };
    let detail = "leave the amount out. It is a label, and would go on telling the price after the value changed.";
    Err(Rejection::new(Fault::Invalid, "statement_repeats_value", detail).about(field))
}

pub fn fields_fit(claim: &Claim, now: Time) -> Result<(), Rejection> {
    next_fits(claim, now)?;
    for value in [&claim.value]
        .into_iter()
        .chain(claim.next.iter().map(|next| &next.value))
        .filter(|value| value.price().is_none())
    {
        match (claim.r#use, CURRENT.percentage(value)) {
            (Some(_), None) => {
                return Err(Rejection::invalid("use", "only a percentage or a sum of money has one. Leave it out."));
            }
            (Some(part @ (Use::Discount | Use::Deposit)), Some(percent))
                if !(Amount::ZERO..=100.into()).contains(&percent) =>
            {
                return Err(Rejection::invalid("use", format!("a {part} is from 0% to 100%.")));
            }
            (Some(Use::Surcharge), Some(percent)) if percent < Amount::ZERO => {
                return Err(Rejection::invalid("use", "a surcharge cannot be negative. Record it as a discount."));
            }
            _ => {}
        }
    }
    conditions_fit(claim)?;
    commit_limit_fits(claim.commit_within, claim.review_interval)
}

pub fn conditions_fit(claim: &Claim) -> Result<(), Rejection> {
    if claim.conditions.applies_to.len() > limits::TAGS {
        return Err(Rejection::over_limit("applies_to", limits::TAGS, "subjects or tags"));
    }
    claim.conditions.fit(&claim.value, claim.r#use).map_err(|(field, detail)| Rejection::invalid(field, detail))
}

pub(in crate::decide) fn commit_limit_fits(
    commit_within: Option<Interval>,
    review_interval: Interval,
) -> Result<(), Rejection> {
    if commit_within.is_some_and(|limit| limit.nominal() > review_interval.nominal()) {
        return Err(Rejection::invalid("commit_within", "make it no longer than `review_interval`."));
    }
    Ok(())
}

pub fn tags(given: &[Label]) -> Result<Vec<Label>, Rejection> {
    distinct("tags", given, limits::TAGS)
}

pub fn aliases(given: &[Label]) -> Result<Vec<Label>, Rejection> {
    distinct("aliases", given, limits::ALIASES)
}

fn distinct(field: &str, given: &[Label], most: usize) -> Result<Vec<Label>, Rejection> {
    if given.len() > most {
        return Err(Rejection::over_limit(field, most, field));
    }
    let firsts = given.iter().enumerate().filter(|(index, label)| !given[..*index].contains(label));
    Ok(firsts.map(|(_, label)| label.clone()).collect())
}

/// Returns whether the current value and the scheduled value have the same type and currency.
pub fn next_is_alike(claim: &Claim) -> bool {
    let kind = |value: &Value| (value.value_type(), value.price().map(|price| price.currency));
    claim.next.as_ref().is_none_or(|next| kind(&next.value) == kind(&claim.value))
}

pub fn next_fits(claim: &Claim, now: Time) -> Result<(), Rejection> {
    if claim.next.as_ref().is_some_and(|next| next.from <= now) {
        return Err(Rejection::invalid(
            "next.from",
            "that time has passed. Give a later one, or change the value itself.",
        ));
    }
    let currency = claim.value.price().map_or(String::new(), |price| format!(" in {}", price.currency));
    let detail =
        || format!("make it {}{currency}, as the value is, or cancel the scheduled change.", claim.value.value_type());
    if next_is_alike(claim) { Ok(()) } else { Err(Rejection::invalid("next.value", detail())) }
}
