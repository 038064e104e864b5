//! The admin pages for API keys.

use actix_web::web;
use askama::Template;

use crate::register::admin::keys::{IssuedKey, KeyQuery, NewKey, Replacement};
use crate::register::paging::{Page, Paging};
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::question::ask;
use crate::ui::kit::visitor::Visitor;
use crate::ui::pages::claims::cursor;
use domain::answers::people::KeyView;
use domain::records::people::ApiKey;
use domain::types::names::Name;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/admin/keys").get(|visitor| list(visitor, None)).post(add))
        .service(web::resource("/admin/keys/{name}/replace").get(ask_to_replace).post(replace))
        .service(web::resource("/admin/keys/{name}/revoke").get(ask_to_revoke).post(revoke));
}

pub fn paging(form: &Form) -> Paging {
    Paging { cursor: cursor(form), ..Paging::default() }
}

#[derive(Template)]
#[template(path = "admin/keys.html")]
struct KeysPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    keys: Page<KeyView>,
    revoked: Vec<ApiKey>,
    issued: Option<IssuedKey>,
}

async fn list(visitor: Visitor, issued: Option<IssuedKey>) -> Shown {
    let keys = visitor
        .register
        .keys(&visitor.permit()?, KeyQuery { cursor: cursor(&visitor.form), ..KeyQuery::default() })
        .await?;
    let mut revoked = visitor.register.all_keys(&visitor.permit()?).await?;
    revoked.retain(|key| key.revoked_at.is_some());
    visitor.form.show(&KeysPage { frame: &visitor.frame, form: &visitor.form, keys, revoked, issued })
}

async fn add(mut visitor: Visitor) -> Shown {
    let mut issued = None;
    let form = &visitor.form;
    let names = form.text("sources").split(',').map(str::trim).filter(|name| !name.is_empty());
    let sources: Option<Vec<Name>> = form.noting("sources", names.map(str::parse).collect());
    let (sources, expires_at) = (sources.filter(|names| !names.is_empty()), visitor.frame.time_in(form, "expires_at"));
    if let (Some(name), Some(role), true) = (form.required("name"), form.required("role"), form.is_valid()) {
        issued = form
            .attempt(visitor.register.add_key(&visitor.permit()?, NewKey { name, role, expires_at, sources }).await);
    }
    if issued.is_some() {
        visitor.form = Form::default();
    }
    list(visitor, issued).await
}

async fn ask_to_replace(visitor: Visitor) -> Shown {
    let consequence = "You get a new key with the same name and role. The old one goes on working for 24 hours, so put the new one in its place by then. If the old one has leaked, revoke it instead.";
    ask(&visitor, "Replace", &format!("the key {}", visitor.segment::<Name>()?), consequence, "/ui/admin/keys")
}

async fn replace(visitor: Visitor) -> Shown {
    let issued =
        visitor.register.replace_key(&visitor.permit()?, visitor.segment()?, Replacement { expires_at: None }).await?;
    list(visitor, Some(issued)).await
}

async fn ask_to_revoke(visitor: Visitor) -> Shown {
    let consequence = "Whatever uses it stops working within two seconds. It cannot be brought back.";
    ask(&visitor, "Revoke", &format!("the key {}", visitor.segment::<Name>()?), consequence, "/ui/admin/keys")
}

async fn revoke(visitor: Visitor) -> Shown {
    // A name can be used again, so the link says which key it was made for.
    let (name, made) =
        (visitor.segment::<Name>()?, Form::from_query(visitor.request.query_string())?.optional::<Time>("made"));
    let keys = visitor.register.all_keys(&visitor.permit()?).await?;
    if keys.iter().any(|key| key.name == name && Some(key.created_at) == made && key.revoked_at.is_some()) {
        return Err(Rejection::conflict(
            "already_revoked",
            "That key was replaced or revoked already. Nothing more was done.",
        )
        .into());
    }
    visitor.register.revoke_key(&visitor.permit()?, name).await?;
    done("/ui/admin/keys", "removed")
}
