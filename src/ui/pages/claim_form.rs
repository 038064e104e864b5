//! Adding, changing and resolving a claim. Values are taken as people type them.

use actix_web::web;
use askama::Template;

use super::account::keepers;
use super::claim::{address, changes_since};
use crate::auth::permits::may;
use crate::domain::answers::claim::ClaimView;
use crate::domain::claim::value::{Money, Number, Value, ValueType};
use crate::domain::decide::claims::{ClaimPatch, NewClaim, Resolution};
use crate::domain::rules::CURRENT;
use crate::domain::types::names::{ClaimKey, Email, Label};
use crate::domain::types::numeral::DecimalMark;
use crate::domain::types::time::Time;
use crate::import::cells::{self, Written, not_an_amount};
use crate::register::claims::history::ClaimChange;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::visitor::Visitor;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/new-claim").get(|visitor| page(visitor, Task::Add)).post(add));
    config.service(web::resource("/claims/{key}/edit").get(|visitor| page(visitor, Task::Edit)).post(edit));
    config.service(web::resource("/claims/{key}/resolve").get(|visitor| page(visitor, Task::Resolve)).post(resolve));
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Add,
    Edit,
    Resolve,
}

/// `old` lends its currency to an amount that is typed without one.
fn value(form: &Form, old: Option<&Value>) -> Option<Value> {
    let (kind, text, unit): (_, String, Option<Label>) =
        (form.required("type")?, form.required("value")?, form.optional("unit"));
    let written = || Written::parse(&text).ok_or_else(|| not_an_amount(&text));
    let read = match kind {
        ValueType::Money => written().and_then(|written| {
            let kept = old.and_then(|old| old.price()).map(|price| price.currency);
            let currency = written.currency(
                form.optional("currency")
                    .or(kept.filter(|kept| written.sign.is_none_or(|sign| CURRENT.admits(sign, *kept)))),
            )?;
            // Where customs differ, as for the euro, `1.299` stays ambiguous.
            Value::money(written.amount(currency.custom())?, currency, written.per()?.or(unit))
        }),
        ValueType::Number => written().and_then(|written| {
            Value::number(written.amount(Some(DecimalMark::Point))?, written.rest.parse().ok().or(unit))
        }),
        ValueType::Text => text.parse().map(Value::text),
        ValueType::Stock => {
            let count = text.to_lowercase().trim_end_matches("in stock").trim().parse::<u64>().ok();
            let in_stock = count.map(|count| count > 0).or_else(|| cells::availability(&text));
            in_stock
                .map(|in_stock| Value::stock(in_stock, count))
                .ok_or_else(|| "Write a count, `in stock` or `out of stock`.".to_owned())
        }
    };
    // What was left as it was shown is the same value, also where the words would not read back as it.
    let untouched = old.filter(|old| {
        old.value_type() == kind
            && typed(old) == (text.clone(), form.text("unit").trim().to_owned())
            && form.text("currency").is_empty()
    });
    untouched.cloned().or_else(|| form.noting("value", read))
}

/// The value and the unit, as the form shows them.
fn typed(value: &Value) -> (String, String) {
    let unit = |unit: &Option<Label>| unit.as_deref().unwrap_or("").to_owned();
    match value {
        Value::Money(Money { amount, currency, per }) => (currency.display(*amount), unit(per)),
        Value::Number(Number { amount, unit: name }) => (amount.to_string(), unit(name)),
        Value::Text(_) | Value::Stock(_) => (value.to_string(), String::new()),
    }
}

fn prefill(form: &mut Form, claim: &ClaimView) {
    if let Some(value) = claim.value.get() {
        let (text, unit) = typed(value);
        form.set("type", value.value_type());
        form.set("value", text);
        form.set("unit", unit);
    }
    form.set("statement", &claim.statement);
    form.set("review_interval", claim.review_interval.in_words());
    form.set("tags", cells::tags_as_text(&claim.tags));
    form.set("aliases", cells::tags_as_text(&claim.aliases));
    form.set_if("owner", claim.owner.as_ref());
    form.set_if("commit_within", claim.commit_within.map(|limit| limit.in_words()));
    form.set_if(
        "expires_at",
        claim
            .expires_at
            .map(|end| if Time::start_of(end.day()) == end { end.day().to_string() } else { end.to_string() }),
    );
    form.set_if("subject", claim.subject.as_ref());
    form.set_if("evidence_url", claim.evidence_url.as_ref());
}

#[derive(Template)]
#[template(path = "claim_form.html")]
struct FormPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    task: Task,
    claim: Option<ClaimView>,
    owners: Vec<Email>,
    unseen: Vec<ClaimChange>,
}

async fn page(mut visitor: Visitor, task: Task) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    let mut owners = keepers(&visitor.register.colleagues(&visitor.permit()?).await?);
    let is_first_showing = visitor.form.text("csrf").is_empty();
    let (mut claim, mut unseen) = (None, Vec::new());
    if task != Task::Add {
        let current = visitor.register.claim(&visitor.permit()?, &visitor.segment()?, None).await?;
        unseen =
            changes_since(&visitor, &current.key, visitor.form.optional("version").unwrap_or(current.version)).await?;
        if is_first_showing {
            prefill(&mut visitor.form, &current);
        }
        owners.extend(current.owner.clone().filter(|owner| !owners.contains(owner)));
        claim = Some(current);
    } else if is_first_showing {
        visitor.form.set("review_interval", "3 months");
        visitor.form.set("owner", visitor.caller.actor.name());
    }
    visitor.form.show(&FormPage { frame: &visitor.frame, form: &visitor.form, task, claim, owners, unseen })
}

/// An admin who has looked at someone else's value may say so.
fn checked_now(visitor: &Visitor) -> Option<Option<Time>> {
    visitor.form.has("checked", "yes").then_some(Some(visitor.frame.now))
}

async fn add(visitor: Visitor) -> Shown {
    let form = &visitor.form;
    let required =
        (form.required("key"), form.required("statement"), value(form, None), form.required("review_interval"));
    let (owner, commit_within, expires_at) =
        (form.optional("owner"), form.optional("commit_within"), form.optional("expires_at"));
    let (subject, tags, evidence_url) =
        (form.optional("subject"), form.noting("tags", cells::tags(form.text("tags"))), form.optional("evidence_url"));
    let aliases = form.noting("aliases", cells::tags(form.text("aliases")));
    if let ((Some(key), Some(statement), Some(value), Some(review_interval)), Some((tags, aliases)), true) =
        (required, tags.zip(aliases), form.is_valid())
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
        };
        if let Some(claim) = form.attempt(visitor.register.create_claim(&visitor.permit()?, new).await) {
            return done(&address(&claim.key), "saved");
        }
    }
    page(visitor, Task::Add).await
}

async fn edit(visitor: Visitor) -> Shown {
    let (form, key) = (&visitor.form, visitor.segment::<ClaimKey>()?);
    let old = visitor.register.claim(&visitor.permit()?, &key, None).await?;
    let patch = ClaimPatch {
        version: form.required("version"),
        key: None,
        statement: form.required("statement"),
        value: value(form, old.value.get()),
        review_interval: form.required("review_interval"),
        owner: Some(form.optional("owner")),
        last_checked_at: checked_now(&visitor),
        commit_within: Some(form.optional("commit_within")),
        expires_at: Some(form.optional("expires_at")),
        subject: Some(form.optional("subject")),
        tags: Some(form.noting("tags", cells::tags(form.text("tags")))),
        aliases: Some(form.noting("aliases", cells::tags(form.text("aliases")))),
        evidence_url: Some(form.optional("evidence_url")),
    };
    if form.is_valid() && form.attempt(visitor.register.patch_claim(&visitor.permit()?, &key, patch).await).is_some() {
        return done(&address(&key), "saved");
    }
    page(visitor, Task::Edit).await
}

async fn resolve(visitor: Visitor) -> Shown {
    let (form, key) = (&visitor.form, visitor.segment::<ClaimKey>()?);
    let old = visitor.register.claim(&visitor.permit()?, &key, None).await?;
    if let (Some(version), Some(note), value, true) =
        (form.required("version"), form.required("note"), value(form, old.value.get()), form.is_valid())
        && form
            .attempt(visitor.register.resolve(&visitor.permit()?, &key, Resolution { version, note, value }).await)
            .is_some()
    {
        return done(&address(&key), "resolved");
    }
    page(visitor, Task::Resolve).await
}
