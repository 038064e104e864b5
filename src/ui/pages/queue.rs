//! The home page, which lists what the person should look at.

use actix_web::web;
use askama::Template;

use super::claim;
use crate::register::checks::escalations::{Dismissal, EscalationView};
use crate::register::claims::first_steps::FirstSteps;
use crate::register::claims::queue::Queue;
use crate::register::claims::value_changes::Formers;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done, link, redirect};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::claim::state::ClaimState;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource(["", "/"]).get(page));
    config.route("/escalations/{id}/dismiss", web::post().to(dismiss));
}

#[derive(Template)]
#[template(path = "queue.html")]
struct QueuePage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    queue: Queue,
    steps: FirstSteps,
    formers: Formers,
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

    fn confirmable(&self) -> impl Iterator<Item = &ClaimView> {
        self.queue.listed().filter(|claim| claim::can_be_confirmed(claim, self.frame))
    }

    /// "Confirm all" covers only these claims. A claim that is in doubt needs a tap or a tick of its own.
    fn free_of_doubt(&self) -> impl Iterator<Item = &ClaimView> {
        self.confirmable().filter(|claim| claim.doubt.is_none())
    }

    fn has_several(&self) -> bool {
        self.confirmable().nth(1).is_some()
    }

    /// Returns the first of the four set-up steps that is still to do.
    /// The result is `None` once an agent has checked a message, unless the register has no claims.
    fn step(&self) -> Option<usize> {
        let FirstSteps { claims, usable, has_agent_key, has_check, .. } = self.steps;
        [claims > 0, usable > 0, has_agent_key, false]
            .iter()
            .position(|is_done| !is_done)
            .filter(|_| !has_check || claims == 0)
    }

    /// Returns the link for confirming overdue claims.
    /// An admin could confirm anyone's, so their link names them as the owner.
    fn all_overdue(&self) -> String {
        let me = self.frame.caller.as_ref().filter(|caller| caller.is_admin()).map_or("", |caller| caller.actor.name());
        link("/ui/confirm", [("state", "overdue"), ("owner", me)])
    }
}

pub async fn page(visitor: Visitor) -> Shown {
    if !visitor.frame.keeps_claims() {
        return Ok(redirect("/ui/report"));
    }
    let queue = visitor.register.queue(&visitor.permit()?).await?;
    let steps = visitor.register.first_steps(&visitor.permit()?).await?;
    let formers = visitor.register.former_values(&visitor.permit()?, queue.listed()).await?;
    visitor.form.show(&QueuePage { frame: &visitor.frame, form: &visitor.form, queue, steps, formers })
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
