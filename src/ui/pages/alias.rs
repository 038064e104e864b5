//! Giving a claim one more name, so that messages which use it are tied to it.

use actix_web::web;
use askama::Template;

use super::claim::address;
use crate::auth::permits::may;
use crate::register::claims::ClaimQuery;
use crate::register::paging::{Limit, Page};
use crate::ui::kit::form::{Field, Form};
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::decide::claims::ClaimPatch;
use domain::limits;
use domain::types::names::Label;
use domain::types::prose::excerpt;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/alias").get(page).post(add));
}

#[derive(Template)]
#[template(path = "alias.html")]
struct AliasPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    claims: Page<ClaimView>,
}

impl AliasPage<'_> {
    /// A list while the register is small enough for one.
    fn claim_field(&self) -> Field<'_> {
        let field = self.form.field("claim", "The claim that was meant").required();
        if self.claims.next_cursor.is_some() {
            return field.hint("Its key, such as pro.price.");
        }
        let claims = self.claims.items.iter();
        claims.fold(field.choice("", "Choose one"), |field, claim| {
            field.choice(&claim.key, format!("{} ({})", excerpt(&claim.statement), claim.key))
        })
    }
}

async fn page(visitor: Visitor) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    let claims = visitor
        .register
        .claims(&visitor.permit()?, &ClaimQuery { limit: Limit::of(limits::PAGE_MAX), ..ClaimQuery::default() })
        .await?;
    visitor.form.show(&AliasPage { frame: &visitor.frame, form: &visitor.form, claims })
}

async fn add(visitor: Visitor) -> Shown {
    let Visitor { register, form, .. } = &visitor;
    if let (Some(key), Some(alias)) = (form.required("claim"), form.required::<Label>("aliases"))
        && let Some(ClaimView { mut aliases, version, .. }) =
            form.attempt(register.claim(&visitor.permit()?, &key, &Default::default()).await)
    {
        aliases.extend(Some(alias).filter(|alias| !aliases.contains(alias)));
        let patch = ClaimPatch { version: Some(version), aliases: Some(Some(aliases)), ..ClaimPatch::default() };
        if form.attempt(register.patch_claim(&visitor.permit()?, &key, patch).await).is_some() {
            return done(&address(&key), "saved");
        }
    }
    page(visitor).await
}
