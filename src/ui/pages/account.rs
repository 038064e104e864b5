//! A person's own name, delegate, password and time zone.

use actix_web::web;
use askama::Template;

use super::sign_in::{enter, password};
use crate::domain::decide::people::PersonPatch;
use crate::domain::records::people::{Person, PersonStatus};
use crate::domain::types::names::Email;
use crate::domain::types::rejection::Rejection;
use crate::domain::types::time::DAY;
use crate::http::request::client_address;
use crate::register::audit::report::time_zone;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, Stop, done, on_this_site, redirect};
use crate::ui::kit::visitor::{Visitor, ZONE_COOKIE, set_cookie};

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/account").get(page).post(save));
    config
        .route("/account/password", web::post().to(change_password))
        .route("/account/zone", web::post().to(choose_zone));
}

/// Those who could own a claim or stand in for an owner.
pub fn keepers(everyone: &[Person]) -> Vec<Email> {
    everyone
        .iter()
        .filter(|person| person.role.keeps_claims() && person.status != PersonStatus::Deactivated)
        .map(|person| person.email.clone())
        .collect()
}

/// A person, and everyone who could be their delegate.
pub async fn with_colleagues(visitor: &Visitor, email: &str) -> Result<(Person, Vec<Email>), Stop> {
    let mut everyone = visitor.register.colleagues(&visitor.permit()?).await?;
    let place = everyone
        .iter()
        .position(|person| &*person.email == email)
        .ok_or_else(|| Rejection::missing("person", email))?;
    Ok((everyone.remove(place), keepers(&everyone)))
}

/// Fills in a person's form, unless it is being shown again.
pub fn prefill(form: &mut Form, person: &Person) {
    if form.all("name").next().is_none() {
        form.set_if("name", person.name.as_ref());
        form.set_if("delegate", person.delegate.as_ref());
        form.set("role", person.role);
    }
}

/// Returns whether it was saved.
pub async fn save_person(visitor: &Visitor, email: &Email) -> Result<bool, Stop> {
    let form = &visitor.form;
    let patch = PersonPatch {
        role: form.optional("role"),
        name: Some(form.optional("name")),
        delegate: Some(form.optional("delegate")),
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
    let mut response = redirect(on_this_site(visitor.form.text("next")));
    set_cookie(&mut response, &visitor.register, ZONE_COOKIE, zone.name(), 365 * DAY)?;
    Ok(response)
}
