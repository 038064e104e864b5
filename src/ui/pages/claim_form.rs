//! The form that adds, changes or resolves a claim. Values are taken as people type them.

use actix_web::web;
use askama::Template;

use super::account::{acts_for, keepers, owners_for_new_claims};
use super::claim::{address, changes_since, is_as_seen};
use super::value_fields::{self, is_sure, value};
use crate::auth::permits::may;
use crate::import::cells::{self};
use crate::register::claims::history::ClaimChange;
use crate::ui::kit::form::{Form, FormField};
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, Stop, done};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::{ClaimView, DisputeView};
use domain::claim::conditions::Conditions;
use domain::claim::state::{ClaimState, Reason};
use domain::claim::value::Value;
use domain::decide::claims::schedule::NextValue;
use domain::decide::claims::{ClaimPatch, NewClaim, Resolution};
use domain::types::names::{ClaimKey, Email};
use domain::types::prose::excerpt;
use domain::types::time::Time;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/new-claim").get(|visitor| page(visitor, FormPurpose::Add)).post(add));
    config.service(web::resource("/claims/{key}/edit").get(|visitor| page(visitor, FormPurpose::Edit)).post(edit));
    config.service(
        web::resource("/claims/{key}/resolve").get(|visitor| page(visitor, FormPurpose::Resolve)).post(resolve),
    );
}

#[derive(Clone, Copy, PartialEq)]
enum FormPurpose {
    Add,
    Edit,
    Resolve,
}

const FIELDS: &str = "statement aliases value type unit tiers tier_mode at_most at_least tax use min_quantity applies_to min_order \
    customer next.value next.from next.tiers next.announced review_interval owner evidence_url tags subject commit_within expires_at";

fn as_stored(claim: &ClaimView, frame: &Frame) -> Form {
    let mut form = Form::default();
    value_fields::prefill(&mut form, frame, claim);
    form.set_if("use", claim.r#use);
    form.set_if("min_quantity", claim.conditions.min_quantity);
    form.set("applies_to", cells::tags_as_text(&claim.conditions.applies_to));
    form.set_if("min_order", claim.conditions.min_order);
    form.set_if("customer", claim.customer.as_ref());
    form.set("statement", &claim.statement);
    form.set("review_interval", claim.review_interval.in_words());
    form.set("tags", cells::tags_as_text(&claim.tags));
    form.set("aliases", cells::tags_as_text(&claim.aliases));
    form.set_if("owner", claim.owner.as_ref());
    form.set_if("commit_within", claim.commit_within.map(|limit| limit.in_words()));
    form.set_if("expires_at", claim.expires_at.map(|end| frame.as_typed(end)));
    form.set_if("subject", claim.subject.as_ref());
    form.set_if("evidence_url", claim.evidence_url.as_ref());
    form
}

#[derive(Template)]
#[template(path = "claim_form.html")]
struct FormPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    task: FormPurpose,
    claim: Option<ClaimView>,
    owners: Vec<Email>,
    unseen: Vec<ClaimChange>,
    /// When a retired claim is being brought back, these are the disputes that were open at its retirement.
    disputes: Vec<DisputeView>,
}

impl FormPage<'_> {
    fn owner_field(&self) -> FormField<'_> {
        let field = self.form.field("owner", "Owner");
        if self.task == FormPurpose::Add && !self.frame.is_admin() { field } else { field.choice("", "Nobody") }
            .choices(&self.owners)
    }

    fn input_for_value(&self) -> &'static str {
        if self.form.has("type", "text") { "textarea" } else { "text" }
    }

    /// A folded section starts open if one of these fields has a value or an error. A simple price opens none.
    fn opens(&self, fields: &[&str]) -> bool {
        fields.iter().any(|field| !self.form.text(field).is_empty() || self.form.error_on(field).is_some())
    }
}

async fn page(mut visitor: Visitor, task: FormPurpose) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    let mut owners = keepers(&visitor.register.colleagues(&visitor.permit()?).await?);
    let is_first_showing = visitor.form.text("csrf").is_empty();
    let (mut claim, mut unseen, mut disputes) = (None, Vec::new(), Vec::new());
    if task != FormPurpose::Add {
        let current = visitor.register.claim(&visitor.permit()?, &visitor.segment()?, &Default::default()).await?;
        unseen =
            changes_since(&visitor, &current.key, visitor.form.optional("version").unwrap_or(current.version)).await?;
        // The form is refilled after a conflict too, or the next Save would undo the other person's change.
        visitor.form.fill_from(&as_stored(&current, &visitor.frame), &FIELDS.split(' ').collect::<Vec<_>>());
        owners.extend(current.owner.clone().filter(|owner| !owners.contains(owner)));
        visitor.form.set("version", current.version);
        claim = Some(current);
    } else {
        owners = owners_for_new_claims(&visitor).await?;
        if is_first_showing {
            visitor.form.set("review_interval", "3 months");
        }
        if let Some(retired) = retired(&visitor).await? {
            visitor.form.fill_from(&as_stored(&retired, &visitor.frame), &FIELDS.split(' ').collect::<Vec<_>>());
            visitor.form.set("version", retired.version);
            disputes = retired.disputes;
        }
        if is_first_showing && owners.iter().all(|owner| !visitor.form.has("owner", owner)) {
            visitor.form.set("owner", visitor.caller.actor.name());
        }
    }
    visitor.form.show(&FormPage { frame: &visitor.frame, form: &visitor.form, task, claim, owners, unseen, disputes })
}

/// Returns the retired claim that has the form's key, if any. Adding that key again brings the claim back.
async fn retired(visitor: &Visitor) -> Result<Option<ClaimView>, Stop> {
    let Ok(key) = visitor.form.text("key").trim().parse() else { return Ok(None) };
    let found = visitor.register.claim(&visitor.permit()?, &key, &Default::default()).await;
    Ok(found.ok().filter(|claim| claim.retired_at.is_some()))
}

/// An admin who has looked at someone else's value may mark it as checked.
fn checked_now(visitor: &Visitor) -> Option<Option<Time>> {
    visitor.form.has("checked", "yes").then_some(Some(visitor.frame.now))
}

async fn add(visitor: Visitor) -> Shown {
    let form = &visitor.form;
    let retired = retired(&visitor).await?;
    if let Some(unseen) = retired.as_ref().filter(|retired| !form.has("version", retired.version)) {
        let (statement, value) = (&unseen.statement, unseen.display.as_deref().unwrap_or(""));
        let advice = "Nothing was saved. Save again to bring it back as it is below, or choose another key.";
        form.noting::<()>("key", Err(format!("This is a retired claim: {statement}, last at {value}. {advice}")));
        return page(visitor, FormPurpose::Add).await;
    }
    let retired = retired.filter(|_| form.is_as_shown("value"));
    let value = value(form, retired.as_ref().and_then(|retired| retired.value.get()));
    let required = (form.required("key"), form.required("statement"), value, form.required("review_interval"));
    if form.has("owner", "") && !visitor.caller.is_admin() {
        form.noting::<()>("owner", Err("Only an admin can add a claim that nobody owns."));
    }
    let (owner, commit_within, expires_at) =
        (form.optional("owner"), form.optional("commit_within"), visitor.frame.time_in(form, "expires_at"));
    let (subject, tags, evidence_url) =
        (form.optional("subject"), form.noting("tags", cells::tags(form.text("tags"))), form.optional("evidence_url"));
    let aliases = form.noting("aliases", cells::tags(form.text("aliases")));
    let (r#use, customer, next) = (
        value_fields::used_as(form, required.2.as_ref()),
        form.optional("customer"),
        value_fields::next(form, &visitor.frame, required.2.as_ref(), None),
    );
    let Conditions { min_quantity, applies_to, min_order } = value_fields::conditions(form, required.2.as_ref());
    if let ((Some(key), Some(statement), Some(value), Some(review_interval)), Some((tags, aliases)), true) =
        (required, tags.zip(aliases), form.is_valid())
        && is_sure(form, None, Some(&value), next.as_ref(), None)
    {
        let last_checked_at = checked_now(&visitor);
        let new = NewClaim {
            key,
            statement,
            value,
            review_interval,
            owner,
            last_checked_at,
            commit_within,
            expires_at,
            subject,
            tags,
            aliases,
            evidence_url,
            r#use,
            min_quantity,
            applies_to: Some(applies_to),
            min_order,
            next,
            customer,
        };
        if let Some(claim) = form.attempt(visitor.register.create_claim(&visitor.permit()?, new).await) {
            return done(&address(&claim.key), "saved");
        }
    }
    page(visitor, FormPurpose::Add).await
}

/// Returns a warning if saving would confirm an overdue amount that the owner may not have looked at.
/// That happens because an owner's new schedule, tiers or conditions confirm the whole claim.
async fn would_confirm_unasked(visitor: &Visitor, old: &ClaimView, patch: &ClaimPatch) -> Result<Option<String>, Stop> {
    let is_theirs = acts_for(visitor, old.owner.as_ref()).await?;
    let was_scheduled =
        |next: &NextValue| old.next.as_ref().is_some_and(|old| (old.from, &old.value) == (next.from, &next.value));
    let is_new = patch.value.as_ref() != old.value.get()
        || patch.next.iter().flatten().any(|next| !was_scheduled(next))
        || (!visitor.form.text("shown").is_empty()
            && ["min_quantity", "applies_to", "min_order"].iter().any(|field| !visitor.form.is_as_shown(field)));
    let amount = |value: &Value| (value.value_type(), value.cells().value);
    let is_unasked = is_theirs
        && is_new
        && old.reasons.contains(&Reason::Overdue)
        && patch.value.as_ref().map(amount) == old.value.get().map(amount);
    Ok(old
        .display
        .as_ref()
        .filter(|_| is_unasked)
        .map(|value| format!("It is overdue, and saving also confirms today's value, {}.", excerpt(value))))
}

async fn edit(visitor: Visitor) -> Shown {
    let (form, key) = (&visitor.form, visitor.segment::<ClaimKey>()?);
    let old = visitor.register.claim(&visitor.permit()?, &key, &Default::default()).await?;
    if !is_as_seen(form, &old) {
        return page(visitor, FormPurpose::Edit).await;
    }
    let value = value(form, old.value.get());
    let next = value_fields::next(form, &visitor.frame, value.as_ref(), Some(&old));
    let Conditions { min_quantity, applies_to, min_order } = value_fields::conditions(form, value.as_ref());
    let patch = ClaimPatch {
        min_quantity: Some(min_quantity),
        applies_to: Some(Some(applies_to)),
        min_order: Some(min_order),
        r#use: Some(value_fields::used_as(form, value.as_ref())),
        customer: Some(form.optional("customer")),
        next: Some(next.clone()),
        version: form.required("version"),
        key: None,
        statement: form.required("statement"),
        value: value.clone(),
        review_interval: form.required("review_interval"),
        owner: Some(form.optional("owner")),
        last_checked_at: checked_now(&visitor),
        commit_within: Some(form.optional("commit_within")),
        expires_at: Some(visitor.frame.time_in(form, "expires_at")),
        subject: Some(form.optional("subject")),
        tags: Some(form.noting("tags", cells::tags(form.text("tags")))),
        aliases: Some(form.noting("aliases", cells::tags(form.text("aliases")))),
        evidence_url: Some(form.optional("evidence_url")),
    };
    let unasked = would_confirm_unasked(&visitor, &old, &patch).await?;
    if form.is_valid()
        && is_sure(form, Some(&old), value.as_ref(), next.as_ref(), unasked)
        && form.attempt(visitor.register.patch_claim(&visitor.permit()?, &key, patch).await).is_some()
    {
        return done(&address(&key), "saved");
    }
    page(visitor, FormPurpose::Edit).await
}

async fn resolve(visitor: Visitor) -> Shown {
    let (form, key) = (&visitor.form, visitor.segment::<ClaimKey>()?);
    let old = visitor.register.claim(&visitor.permit()?, &key, &Default::default()).await?;
    if is_as_seen(form, &old)
        && let (Some(version), Some(note), value, true) =
            (form.required("version"), form.required("note"), value(form, old.value.get()), form.is_valid())
        && is_sure(form, Some(&old), value.as_ref(), None, None)
        && let Some(claim) =
            form.attempt(visitor.register.resolve(&visitor.permit()?, &key, Resolution { version, note, value }).await)
    {
        return done(&address(&key), if claim.state == ClaimState::Usable { "resolved" } else { "resolved-unusable" });
    }
    page(visitor, FormPurpose::Resolve).await
}
