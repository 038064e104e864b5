//! The page where a person sets their own name, delegate, password and time zone.

use actix_web::web;
use askama::Template;

use super::sign_in::{enter, password};
use crate::http::request::client_address;
use crate::register::audit::report::time_zone;
use crate::register::claims::queue::acted_for;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, Stop, done, on_this_site, redirect};
use crate::ui::kit::visitor::Visitor;
use domain::decide::admin::people::PersonPatch;
use domain::records::people::{Person, PersonStatus};
use domain::types::names::Email;
use domain::types::rejection::Rejection;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/account").get(page).post(save));
    config
        .route("/account/password", web::post().to(change_password))
        .route("/account/zone", web::post().to(choose_zone));
}

/// Returns the people who could own a claim or stand in for an owner.
pub fn keepers(everyone: &[Person]) -> Vec<Email> {
    everyone
        .iter()
        .filter(|person| person.role.keeps_claims() && person.status != PersonStatus::Deactivated)
        .map(|person| person.email.clone())
        .collect()
}

/// Returns the people in whose name the visitor may add a claim.
pub async fn owners_for_new_claims(visitor: &Visitor) -> Result<Vec<Email>, Stop> {
    let everyone = visitor.register.colleagues(&visitor.permit()?).await?;
    let me = visitor.caller.actor.email().filter(|_| !visitor.caller.is_admin());
    Ok(me.map_or_else(|| keepers(&everyone), |me| acted_for(me, &everyone)))
}

/// Returns whether the visitor is the given owner, or that owner's delegate.
pub async fn acts_for(visitor: &Visitor, owner: Option<&Email>) -> Result<bool, Stop> {
    let everyone = visitor.register.colleagues(&visitor.permit()?).await?;
    Ok(visitor.caller.actor.email().zip(owner).is_some_and(|(me, owner)| acted_for(me, &everyone).contains(owner)))
}

/// Returns the person with this email address, and everyone who could be their delegate.
pub async fn with_colleagues(visitor: &Visitor, email: &str) -> Result<(Person, Vec<Email>), Stop> {
    let mut everyone = visitor.register.colleagues(&visitor.permit()?).await?;
    let place = everyone
        .iter()
        .position(|person| &*person.email == email)
        .ok_or_else(|| Rejection::missing("person", email))?;
    Ok((everyone.remove(place), keepers(&everyone)))
}

/// Fills in a person's form with their stored details, except where something has been typed into it.
pub fn prefill(form: &mut Form, person: &Person) {
    let mut stored = Form::default();
    stored.set_if("name", person.name.as_ref());
    stored.set_if("delegate", person.delegate.as_ref());
    stored.set("role", person.role);
    let is_another_form = form.all("name").next().is_none();
    form.fill_from(&stored, &["name", "delegate", "role"]);
    ["name", "delegate", "role"]
        .into_iter()
        .filter(|_| is_another_form)
        .for_each(|field| form.set(field, stored.text(field)));
}

/// Returns whether the changes were saved. If they were not, the form holds the errors.
pub async fn save_person(visitor: &Visitor, email: &Email) -> Result<bool, Stop> {
    let form = &visitor.form;
    let changed = |field| form.all(field).next().is_some() && !form.is_as_shown(field);
    let patch = PersonPatch {
        role: form.optional("role").filter(|_| changed("role")),
        name: changed("name").then(|| form.optional("name")),
        delegate: changed("delegate").then(|| form.optional("delegate")),
        hand_over_to: form.optional("hand_over_to"),
        time_zone: None,
    };
    Ok(form.is_valid()
        && form.attempt(visitor.register.change_person(&visitor.permit()?, email, patch).await).is_some())
}

#[derive(Template)]
#[template(path = "account.html")]
struct AccountPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    person: Person,
    delegates: Vec<Email>,
}

async fn page(mut visitor: Visitor) -> Shown {
    let (person, delegates) = with_colleagues(&visitor, visitor.caller.actor.name()).await?;
    prefill(&mut visitor.form, &person);
    visitor.form.show(&AccountPage { frame: &visitor.frame, form: &visitor.form, person, delegates })
}

async fn save(visitor: Visitor) -> Shown {
    let (me, _) = with_colleagues(&visitor, visitor.caller.actor.name()).await?;
    if save_person(&visitor, &me.email).await? { done("/ui/account", "saved") } else { page(visitor).await }
}

async fn change_password(visitor: Visitor) -> Shown {
    let Visitor { register, caller, form, request, .. } = &visitor;
    match form.attempt(
        register
            .change_password(caller, password(form, "current"), password(form, "password"), client_address(request))
            .await,
    ) {
        Some(signed_in) => enter(register, &signed_in, "/ui/account?done=password"),
        None => page(visitor).await,
    }
}

async fn choose_zone(visitor: Visitor) -> Shown {
    let zone = time_zone(Some(visitor.form.text("zone")))?;
    let (me, _) = with_colleagues(&visitor, visitor.caller.actor.name()).await?;
    let patch = PersonPatch { time_zone: Some(zone.name().parse().ok()), ..PersonPatch::default() };
    visitor.register.change_person(&visitor.permit()?, &me.email, patch).await?;
    Ok(redirect(on_this_site(visitor.form.text("next"))))
}
