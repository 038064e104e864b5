//! The page that confirms claims: one claim, the ticked ones, a whole import, or all that match a search.

use actix_web::web;
use askama::Template;

use super::account::owners_for_new_claims;
use super::{claim, claims};
use crate::auth::permits::may;
use crate::register::claims::ClaimQuery;
use crate::register::claims::value_changes::Formers;
use crate::register::paging::Limit;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done, on_this_site};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::claim::state::ClaimState;
use domain::decide::claims::confirm_list::ConfirmList;
use domain::decide::claims::{BulkConfirmation, SeenClaim};
use domain::limits;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/confirm").get(page).post(confirm));
}

#[derive(Template)]
#[template(path = "confirm.html")]
struct ConfirmPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    claims: Vec<ClaimView>,
    formers: Formers,
    next_cursor: Option<String>,
    /// The person is sent to this address after confirming.
    next: &'a str,
    /// If `claims` are the ones that a confirmation left out, this is the number of claims that it did confirm.
    confirmed: Option<usize>,
}

impl ConfirmPage<'_> {
    fn can_be_ticked(&self, claim: &ClaimView) -> bool {
        !matches!(claim.state, ClaimState::Disputed | ClaimState::Retired)
            && claim.expires_at.is_none_or(|end| self.frame.now < end)
    }

    fn unowned(&self) -> usize {
        self.claims.iter().filter(|claim| claim.state == ClaimState::Unowned).count()
    }
}

async fn page(visitor: Visitor) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    let Visitor { frame, form, register, .. } = &visitor;
    let query = ClaimQuery {
        imported: form.optional("after").zip(form.optional("last")),
        kept_by: Some(owners_for_new_claims(&visitor).await?).filter(|_| !frame.is_admin()),
        as_of: None,
        limit: Limit::of(limits::BULK_CONFIRM),
        ..claims::query(&visitor)
    };
    let found = register.claims(&visitor.permit()?, &query).await?;
    let next =
        found.next_cursor.as_ref().map_or("/ui".into(), |cursor| form.link("/ui/confirm", &[("cursor", cursor)]));
    form.show(&ConfirmPage {
        frame,
        form,
        formers: register.former_values(&visitor.permit()?, &found.items).await?,
        claims: found.items,
        next_cursor: found.next_cursor,
        next: &next,
        confirmed: None,
    })
}

pub fn ticked_claims(form: &Form) -> Vec<SeenClaim> {
    let seen = |ticked: &str| {
        let (key, version) = ticked.rsplit_once(' ')?;
        Some(SeenClaim { key: key.parse().ok()?, version: version.parse().ok()? })
    };
    form.all("claim").filter_map(seen).collect()
}

async fn confirm(visitor: Visitor) -> Shown {
    let (Visitor { frame, form, register, .. }, keeper) = (&visitor, visitor.permit()?);
    let (claims, next) = (ticked_claims(form), on_this_site(form.text("next")));
    let (ticked, takes_unowned) = (claims.len(), form.has("take", "yes"));
    match claims.first().cloned() {
        None => {
            form.noting::<()>("", Err("Nothing was ticked, so nothing was confirmed."));
            return super::queue::page(visitor).await;
        }
        Some(only) if ticked == 1 && !takes_unowned => {
            return match form.attempt(register.confirm_all(&keeper, BulkConfirmation { claims, note: None }).await) {
                Some(_) => done(next, "confirmed"),
                None => claim::show_claim(&visitor, &only.key, Some(only.version)).await,
            };
        }
        Some(_) => {}
    }
    let mut left_out = Vec::new();
    for seen in register.confirm_list(&keeper, ConfirmList { claims, takes_unowned }).await? {
        left_out.push(register.claim(&visitor.permit()?, &seen.key, &Default::default()).await?);
    }
    if left_out.is_empty() {
        return done(next, "confirmed");
    }
    let confirmed = Some(ticked - left_out.len());
    let formers = register.former_values(&visitor.permit()?, &left_out).await?;
    form.show(&ConfirmPage { frame, form, formers, claims: left_out, next_cursor: None, next, confirmed })
}
