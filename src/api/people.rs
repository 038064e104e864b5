use actix_web::web::Data;
use actix_web::{HttpRequest, delete, get, patch, post};
use domain::answers::people::KeyView;
use domain::answers::people::PersonView;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;

use super::extract::Admin;
use super::extract::{Answered, Body, Parameters, Segment, created, no_content, ok};
use crate::auth::permits::{Permit, may};
use crate::auth::sessions::SignedIn;
use crate::auth::sign_in::Login;
use crate::http::request::client_address;
use crate::register::Register;
use crate::register::admin::keys::{IssuedKey, KeyQuery, NewKey, Replacement};
use crate::register::admin::people::{AddedPerson, NewPerson, PasswordLink};
use crate::register::paging::{Page, Paging};
use domain::decide::admin::people::PersonPatch;
use domain::limits;
use domain::types::names::{Email, Name};

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(login)
        .service(list_users)
        .service(create_user)
        .service(change_user)
        .service(deactivate_user)
        .service(reset_password);
    config.service(list_keys).service(create_key).service(replace_key).service(revoke_key);
}

/// Sign in
#[utoipa::path(tag = "people", security(()), request_body = Login, responses((status = 200, description = "A token for 12 hours.", body = SignedIn)))]
#[post("/login")]
async fn login(register: Data<Register>, request: HttpRequest, body: Body<Login>) -> Answered {
    ok(register.auth.sign_in(body.0, client_address(&request), limits::SIGN_IN_LIFE).await?)
}

/// List people
#[utoipa::path(tag = "people", params(Paging), responses((status = 200, description = "A page of people.", body = Page<PersonView>)))]
#[get("/users")]
async fn list_users(permit: Admin, register: Data<Register>, paging: Parameters<Paging>) -> Answered {
    ok(register.people(&permit, &paging.0).await?.map(PersonView::from))
}

/// Add or invite a person
///
/// It also invites again someone who has not accepted, and brings back someone who was deactivated.
#[utoipa::path(tag = "people", request_body = NewPerson, responses((status = 201, description = "The person.", body = AddedPerson)))]
#[post("/users")]
async fn create_user(permit: Admin, register: Data<Register>, body: Body<NewPerson>) -> Answered {
    created(register.add_person(&permit, body.0).await?)
}

/// Change a person
///
/// Anyone may change their own name and delegate.
#[utoipa::path(tag = "people", request_body = PersonPatch, responses((status = 200, description = "The person.", body = PersonView)))]
#[patch("/users/{email}")]
async fn change_user(
    permit: Permit<may::EditProfile>,
    register: Data<Register>,
    email: Segment<Email>,
    body: Body<PersonPatch>,
) -> Answered {
    ok(PersonView::from(register.change_person(&permit, &email.0, body.0).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Succession {
    /// Who takes their claims. Without it the claims become unowned.
    #[param(inline)]
    hand_over_to: Option<Email>,
}

/// Deactivate a person
#[utoipa::path(tag = "people", params(Succession), responses((status = 204, description = "Deactivated.")))]
#[delete("/users/{email}")]
async fn deactivate_user(
    permit: Admin,
    register: Data<Register>,
    email: Segment<Email>,
    query: Parameters<Succession>,
) -> Answered {
    no_content(register.deactivate(&permit, &email.0, query.0.hand_over_to).await?)
}

/// Make a link that sets a new password
#[utoipa::path(tag = "people", responses((status = 201, description = "The link.", body = PasswordLink)))]
#[post("/users/{email}/reset")]
async fn reset_password(permit: Admin, register: Data<Register>, email: Segment<Email>) -> Answered {
    created(register.issue_password_link(&permit, &email.0).await?)
}

/// List the keys that have not been revoked
#[utoipa::path(tag = "people", params(KeyQuery), responses((status = 200, description = "Without the keys themselves.", body = Page<KeyView>)))]
#[get("/keys")]
async fn list_keys(permit: Admin, register: Data<Register>, query: Parameters<KeyQuery>) -> Answered {
    ok(register.keys(&permit, query.0).await?)
}

/// Make a key
#[utoipa::path(tag = "people", request_body = NewKey, responses((status = 201, description = "The key, this once.", body = IssuedKey)))]
#[post("/keys")]
async fn create_key(permit: Admin, register: Data<Register>, body: Body<NewKey>) -> Answered {
    created(register.add_key(&permit, body.0).await?)
}

/// Replace a key under its name
///
/// The old one goes on working for 24 hours, unless it expires sooner. Revoking the name ends both.
#[utoipa::path(tag = "people", request_body = Replacement, responses((status = 201, description = "The new key, this once.", body = IssuedKey)))]
#[post("/keys/{name}/replace")]
async fn replace_key(
    permit: Admin,
    register: Data<Register>,
    name: Segment<Name>,
    body: Body<Replacement>,
) -> Answered {
    created(register.replace_key(&permit, name.0, body.0).await?)
}

/// Revoke a key
#[utoipa::path(tag = "people", responses((status = 204, description = "Revoked, on every replica within 2 s.")))]
#[delete("/keys/{name}")]
async fn revoke_key(permit: Admin, register: Data<Register>, name: Segment<Name>) -> Answered {
    no_content(register.revoke_key(&permit, name.0).await?)
}
