//! The page of one claim, and the actions that take, dispute and retire the claim.

use actix_web::web;
use askama::Template;

use super::account::acts_for;
use super::claims::as_of;
use super::history;
use crate::register::checks::escalations::EscalationView;
use crate::register::claims::aliases::Clashes;
use crate::register::claims::changes::NewDispute;
use crate::register::claims::history::ClaimChange;
use crate::register::claims::value_changes::Formers;
use crate::register::paging::Limit;
use crate::ui::kit::chart::ValueChart;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, Stop, done};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::claim::Use;
use domain::claim::state::ClaimState;
use domain::decide::claims::ClaimPatch;
use domain::ledger::entry::EntryType;
use domain::types::names::ClaimKey;
use domain::types::rejection::Rejection;

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/claims/{key}", web::get().to(page)).route("/claims/{key}/take", web::post().to(take));
    config.route("/claims/{key}/cancel-next", web::post().to(cancel_next));
    config.service(web::resource("/claims/{key}/dispute").get(dispute_page).post(dispute));
    config.service(web::resource("/claims/{key}/retire").get(retire_page).post(retire));
}

const TIMELINE: Limit = Limit::of(100);

/// Returns whether the claim is live and at the version that the form showed, and otherwise notes a conflict.
/// A conflict is reported before any other fault, since the form that is shown next carries the new version.
pub fn is_as_seen(form: &Form, claim: &ClaimView) -> bool {
    let conflict = match claim.retired_at {
        Some(_) => Rejection::conflict("retired", "This claim has been retired. Its page can bring it back."),
        None if form.has("version", claim.version) => return true,
        None => Rejection::conflict("stale_version", "It has changed."),
    };
    form.attempt::<()>(Err(conflict.into())).is_some()
}

pub fn address(key: &ClaimKey) -> String {
    format!("/ui/claims/{key}")
}

/// Returns whether confirming the claim would be enough to make it usable.
pub fn can_be_confirmed(claim: &ClaimView, frame: &Frame) -> bool {
    matches!(claim.state, ClaimState::Usable | ClaimState::Overdue)
        && claim.expires_at.is_none_or(|end| frame.now < end)
}

/// Returns the claim's changes after this version, newest first. Only the latest `TIMELINE` changes are looked at.
pub async fn changes_since(visitor: &Visitor, key: &ClaimKey, version: u64) -> Result<Vec<ClaimChange>, Stop> {
    let mut changes = visitor.register.latest_changes(&visitor.permit()?, key, TIMELINE).await?;
    changes.retain(|change| change.version > version);
    Ok(changes)
}

#[derive(Template)]
#[template(path = "parts/timeline.html")]
pub struct Timeline<'a> {
    frame: &'a Frame,
    changes: &'a [ClaimChange],
}

impl askama::filters::HtmlSafe for Timeline<'_> {}

impl Frame {
    /// Returns whether `changes_since` may have left out earlier changes.
    pub fn is_cut_off(&self, changes: &[ClaimChange]) -> bool {
        changes.len() >= TIMELINE.get()
    }

    pub fn timeline<'a>(&'a self, changes: &'a [ClaimChange]) -> Timeline<'a> {
        Timeline { frame: self, changes }
    }
}

impl Timeline<'_> {
    fn verb(change: &ClaimChange) -> &'static str {
        match change.r#type {
            EntryType::ClaimCreated => "Created",
            EntryType::ClaimConfirmed => "Confirmed",
            EntryType::ClaimDisputed => "Disputed",
            EntryType::ClaimResolved => "Resolved",
            EntryType::ClaimRetired => "Retired",
            EntryType::ClaimsImported => "Imported",
            EntryType::SourceRead => "Read",
            EntryType::ClaimsTookEffect => "Changed as scheduled,",
            EntryType::ClockReset => "Set right after a wrong clock",
            _ => "Changed",
        }
    }
}

#[derive(Template)]
#[template(path = "claim.html")]
struct ClaimPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    claim: ClaimView,
    is_mine: bool,
    for_agents: Option<ClaimView>,
    escalation: Option<EscalationView>,
    changes: Vec<ClaimChange>,
    /// These changes came after the version that the person last saw.
    unseen: Vec<ClaimChange>,
    chart: Option<ValueChart>,
    clashes: Clashes,
    formers: Formers,
    /// This is true if the claim's source is still an authority, so that its next read sets the value again.
    is_kept: bool,
}

impl ClaimPage<'_> {
    fn used_as(&self) -> Option<&'static str> {
        self.claim.r#use.map(|used_as| match used_as {
            Use::Discount => "A discount",
            Use::Tax => "A tax",
            Use::Surcharge => "A surcharge",
            Use::Deposit => "A deposit",
            Use::Other => "Never added to a price or taken off one",
        })
    }
}

pub async fn show_claim(visitor: &Visitor, key: &ClaimKey, seen_version: Option<u64>) -> Shown {
    let (Visitor { register, frame, form, caller, .. }, reader) = (visitor, visitor.permit()?);
    let claim = register.claim(&reader, key, &Default::default()).await?;
    let acts_for_owner = acts_for(visitor, claim.owner.as_ref()).await?;
    let changes = changes_since(visitor, key, 0).await?;
    let chart_next = claim.next.clone();
    let values: Vec<_> = changes.iter().rev().map(|change| (change.at, &change.value)).collect();
    form.show(&ClaimPage {
        frame,
        form,
        is_mine: claim.retired_at.is_none() && frame.keeps_claims() && (caller.is_admin() || acts_for_owner),
        formers: register.former_values(&visitor.permit()?, [&claim]).await?,
        is_kept: register
            .live_sources()
            .await?
            .any(|source| source.is_an_authority() && claim.source.as_ref() == Some(&source.name)),
        clashes: register.clashes(&visitor.permit()?, &claim, &claim.aliases).await?,
        claim,
        for_agents: register.claim_as_agents_see_it(&reader, key).await?,
        escalation: register.open_escalation(&reader, key).await?,
        chart: ValueChart::of(&values, chart_next.as_ref().map(|next| (next.from, &next.value)), frame.now),
        unseen: changes
            .iter()
            .filter(|change| seen_version.is_some_and(|seen| change.version > seen))
            .cloned()
            .collect(),
        changes: changes.clone(),
    })
}

async fn page(visitor: Visitor) -> Shown {
    match as_of(&visitor) {
        Some(moment) => history::as_it_stood(&visitor, moment).await,
        None => show_claim(&visitor, &visitor.segment()?, None).await,
    }
}

async fn take(visitor: Visitor) -> Shown {
    let patch = ClaimPatch { owner: Some(visitor.caller.actor.email().cloned()), ..ClaimPatch::default() };
    change(visitor, patch, "taken").await
}

async fn cancel_next(visitor: Visitor) -> Shown {
    change(visitor, ClaimPatch { next: Some(None), ..ClaimPatch::default() }, "cancelled").await
}

/// Handles a button that changes one thing about the claim, in the version that the page showed.
async fn change(visitor: Visitor, patch: ClaimPatch, notice: &str) -> Shown {
    let (key, version) = (visitor.segment()?, visitor.form.optional("version"));
    match visitor
        .form
        .attempt(visitor.register.patch_claim(&visitor.permit()?, &key, ClaimPatch { version, ..patch }).await)
    {
        Some(_) => done(&address(&key), notice),
        None => show_claim(&visitor, &key, version).await,
    }
}

/// The page that asks before a claim is disputed or retired.
#[derive(Template)]
#[template(path = "claim_question.html")]
struct DisputeOrRetirePage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    claim: ClaimView,
    retiring: bool,
}

async fn ask(visitor: Visitor, retiring: bool) -> Shown {
    let claim = visitor.register.claim(&visitor.permit()?, &visitor.segment()?, &Default::default()).await?;
    visitor.form.show(&DisputeOrRetirePage { frame: &visitor.frame, form: &visitor.form, claim, retiring })
}

async fn dispute_page(visitor: Visitor) -> Shown {
    ask(visitor, false).await
}

async fn retire_page(visitor: Visitor) -> Shown {
    ask(visitor, true).await
}

async fn dispute(visitor: Visitor) -> Shown {
    let key = visitor.segment()?;
    let open = visitor.register.claim(&visitor.permit()?, &key, &Default::default()).await?.disputes;
    let reason = Some(visitor.form.text("reason").trim());
    if open.iter().any(|dispute| dispute.by == visitor.caller.actor && dispute.reason.as_deref() == reason) {
        return done(&address(&key), "disputed");
    }
    if let Some(reason) = visitor.form.required("reason")
        && visitor
            .form
            .attempt(visitor.register.dispute(&visitor.permit()?, &key, NewDispute { reason }).await)
            .is_some()
    {
        return done(&address(&key), "disputed");
    }
    dispute_page(visitor).await
}

async fn retire(visitor: Visitor) -> Shown {
    let key = visitor.segment()?;
    let claim = visitor.register.claim(&visitor.permit()?, &key, &Default::default()).await?;
    if !visitor.form.text("version").is_empty() && !is_as_seen(&visitor.form, &claim) {
        return retire_page(visitor).await;
    }
    match visitor.form.attempt(visitor.register.retire(&visitor.permit()?, &key).await) {
        Some(()) => done(&address(&key), "retired"),
        None => retire_page(visitor).await,
    }
}
