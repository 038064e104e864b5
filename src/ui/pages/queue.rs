//! The home page: what this person should look at, and confirming it.

use actix_web::web;
use askama::Template;

use super::claim;
use crate::domain::answers::claim::ClaimView;
use crate::domain::claim::state::ClaimState;
use crate::domain::decide::claims::{BulkConfirmation, SeenClaim};
use crate::register::checks::escalations::{Dismissal, EscalationView};
use crate::register::claims::queue::Queue;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done, on_this_site, redirect};
use crate::ui::kit::visitor::Visitor;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource(["", "/"]).get(page)).route("/confirm", web::post().to(confirm));
    config.route("/escalations/{id}/dismiss", web::post().to(dismiss));
}

#[derive(Template)]
#[template(path = "queue.html")]
struct QueuePage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    queue: Queue,
    register_is_empty: bool,
}

impl QueuePage<'_> {
    fn groups(&self) -> Vec<(&'static str, Vec<&(ClaimView, u64)>)> {
        let headings =
            [(ClaimState::Disputed, "Disputed"), (ClaimState::Overdue, "Overdue"), (ClaimState::Usable, "Due soon")];
        let group = |(state, heading)| {
            (heading, self.queue.claims.iter().filter(|(claim, _)| claim.state == state).collect::<Vec<_>>())
        };
        headings.into_iter().map(group).filter(|(_, claims)| !claims.is_empty()).collect()
    }

    fn asked(&self, escalation: &EscalationView) -> String {
        format!(
            "Asked for {}, first {}.",
            self.frame.count(escalation.checks, "time"),
            self.frame.ago(&escalation.opened_at)
        )
    }

    fn cited(&self, citations: &u64) -> String {
        if *citations == 0 {
            String::new()
        } else {
            format!("Cited in {}.", self.frame.count(citations, "recent check"))
        }
    }

    fn confirmable(&self) -> usize {
        let waited_on = self.queue.waiting.iter().filter_map(|(_, claim)| claim.as_ref());
        waited_on
            .chain(self.queue.claims.iter().map(|(claim, _)| claim))
            .filter(|claim| claim::can_be_confirmed(claim, self.frame))
            .count()
    }
}

async fn page(visitor: Visitor) -> Shown {
    if !visitor.frame.keeps_claims() {
        return Ok(redirect("/ui/report"));
    }
    let queue = visitor.register.queue(&visitor.permit()?).await?;
    let register_is_empty =
        queue.is_empty() && visitor.register.claims(&visitor.permit()?, &Default::default()).await?.items.is_empty();
    visitor.form.show(&QueuePage { frame: &visitor.frame, form: &visitor.form, queue, register_is_empty })
}

async fn confirm(visitor: Visitor) -> Shown {
    let form = &visitor.form;
    let seen = |ticked: &str| {
        ticked
            .rsplit_once(' ')
            .and_then(|(key, version)| Some(SeenClaim { key: key.parse().ok()?, version: version.parse().ok()? }))
    };
    let claims: Vec<SeenClaim> = form.all("claim").filter_map(seen).collect();
    let only = claims.first().filter(|_| claims.len() == 1).cloned();
    if claims.is_empty() {
        form.noting::<()>("", Err("Tick the claims that are still correct first."));
    } else if form
        .attempt(visitor.register.confirm_all(&visitor.permit()?, BulkConfirmation { claims, note: None }).await)
        .is_some()
    {
        return done(on_this_site(form.text("next")), "confirmed");
    }
    match only {
        Some(seen) => claim::show_claim(&visitor, &seen.key, Some(seen.version)).await,
        None => page(visitor).await,
    }
}

async fn dismiss(visitor: Visitor) -> Shown {
    if let Some(note) = visitor.form.required("note")
        && visitor
            .form
            .attempt(
                visitor.register.dismiss(&visitor.permit()?, &visitor.segment::<String>()?, Dismissal { note }).await,
            )
            .is_some()
    {
        return done("/ui", "dismissed");
    }
    page(visitor).await
}
