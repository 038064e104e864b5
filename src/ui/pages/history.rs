//! A claim's past: all its changes, and how it stood on a date.

use actix_web::web;
use askama::Template;

use crate::register::claims::OneClaimQuery;
use crate::register::claims::history::ClaimChange;
use crate::register::paging::{Page, Paging};
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, show};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::types::time::Time;

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/claims/{key}/history", web::get().to(page));
}

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    frame: &'a Frame,
    claim: ClaimView,
    changes: Page<ClaimChange>,
}

async fn page(visitor: Visitor) -> Shown {
    let (key, paging) =
        (visitor.segment()?, Paging { cursor: super::claims::cursor(&visitor.form), ..Paging::default() });
    let claim = visitor.register.claim(&visitor.permit()?, &key, &Default::default()).await?;
    let changes = visitor.register.history(&visitor.permit()?, &key, &paging).await?;
    show(&HistoryPage { frame: &visitor.frame, claim, changes })
}

#[derive(Template)]
#[template(path = "claim_then.html")]
struct ThenPage<'a> {
    frame: &'a Frame,
    claim: ClaimView,
    moment: Time,
}

pub async fn as_it_stood(visitor: &Visitor, moment: Time) -> Shown {
    let query = OneClaimQuery { as_of: Some(moment), customer: None };
    let claim = visitor.register.claim(&visitor.permit()?, &visitor.segment()?, &query).await?;
    show(&ThenPage { frame: &visitor.frame, claim, moment })
}
