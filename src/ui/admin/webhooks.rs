//! The admin pages for webhooks and their recent deliveries.

use actix_web::web;
use askama::Template;

use crate::error::Error;
use crate::register::admin::webhooks::{AddedWebhook, NewAddress, NewWebhook};
use crate::register::paging::{Limit, Paging};
use crate::store::tables::deliveries::Delivery;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::question::ask;
use crate::ui::kit::visitor::Visitor;
use domain::records::webhook::{EventType, Webhook};
use domain::types::rejection::Rejection;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/admin/webhooks").get(|visitor| list(visitor, None)).post(add));
    config.service(web::resource("/admin/webhooks/{id}/remove").get(ask_to_remove).post(remove));
    config
        .route("/admin/webhooks/{id}/test", web::post().to(test))
        .route("/admin/webhooks/{id}/retry", web::post().to(retry));
    config
        .route("/admin/webhooks/{id}/enable", web::post().to(enable))
        .route("/admin/webhooks/{id}/replace", web::post().to(replace));
}

const LIST: &str = "/ui/admin/webhooks";

#[derive(Template)]
#[template(path = "admin/webhooks.html")]
struct WebhooksPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    /// Each webhook comes with its deliveries, the undelivered ones first, and the number that are undelivered.
    webhooks: Vec<(Webhook, Vec<Delivery>, u64)>,
    added: Option<AddedWebhook>,
    locked: Vec<Webhook>,
}

async fn list(visitor: Visitor, added: Option<AddedWebhook>) -> Shown {
    let (admin, recent, mut webhooks) =
        (visitor.permit()?, Paging { limit: Limit::of(10), ..Paging::default() }, Vec::new());
    for webhook in visitor.register.webhooks(&admin, &Paging::default()).await?.items {
        let (mut deliveries, undelivered) =
            visitor.register.undelivered(&admin, &webhook.id, recent.limit.get()).await?;
        let mut others = visitor.register.deliveries(&admin, &webhook.id, &recent).await?.items;
        others.retain(|other| deliveries.iter().all(|listed| listed.event_id != other.event_id));
        deliveries.append(&mut others);
        webhooks.push((webhook, deliveries, undelivered));
    }
    let locked = visitor.register.locked_secrets().await?.webhooks;
    visitor.form.show(&WebhooksPage { frame: &visitor.frame, form: &visitor.form, webhooks, added, locked })
}

async fn add(mut visitor: Visitor) -> Shown {
    let form = &visitor.form;
    let types = Some(EventType::ALL.iter().copied().filter(|kind| form.has("types", kind)).collect::<Vec<_>>())
        .filter(|types| !types.is_empty());
    if let (Some(url), Some(format)) = (form.required("url"), form.required("format"))
        && let Some(added) =
            form.attempt(visitor.register.add_webhook(&visitor.permit()?, NewWebhook { url, types, format }).await)
    {
        visitor.form = Form::default();
        return list(visitor, Some(added)).await;
    }
    list(visitor, None).await
}

async fn replace(mut visitor: Visitor) -> Shown {
    let (admin, id) = (visitor.permit()?, visitor.segment::<String>()?);
    let replaced = match visitor.form.text("address").trim().parse() {
        Ok(url) => visitor.register.replace_endpoint(&admin, &id, NewAddress { url }).await,
        Err(advice) => Err(Rejection::invalid("url", advice).into()),
    };
    // The form for a new webhook has a field called `url`, and the error must not stand beside that.
    let replaced = match replaced {
        Err(Error::Rejected(rejection)) => {
            visitor.form.noting("", Err(format!("The address was not saved. {rejection}")))
        }
        other => {
            visitor.form = Form::default();
            Some(other?)
        }
    };
    list(visitor, replaced).await
}

async fn test(visitor: Visitor) -> Shown {
    match visitor.register.test_webhook(&visitor.permit()?, &visitor.segment::<String>()?).await? {
        Ok(_) => done(LIST, "tested"),
        Err(failure) => {
            visitor.form.noting::<()>("", Err(format!("The test did not arrive. {}", failure.reason)));
            list(visitor, None).await
        }
    }
}

async fn retry(visitor: Visitor) -> Shown {
    visitor.register.retry_deliveries(&visitor.permit()?, &visitor.segment::<String>()?).await?;
    done(LIST, "retrying")
}

async fn enable(visitor: Visitor) -> Shown {
    visitor.register.enable_webhook(&visitor.permit()?, &visitor.segment::<String>()?).await?;
    done(LIST, "saved")
}

async fn ask_to_remove(visitor: Visitor) -> Shown {
    let (id, all) =
        (visitor.segment::<String>()?, visitor.register.webhooks(&visitor.permit()?, &Paging::default()).await?);
    let webhook =
        all.items.iter().find(|webhook| webhook.id == id).ok_or_else(|| Rejection::missing("webhook", &id))?;
    let added = visitor.frame.moment(&webhook.created_at);
    let consequence = format!(
        "It was added {added}. Its address and its secret are forgotten, and what has not been delivered is dropped."
    );
    ask(&visitor, "Remove", &format!("the webhook to {}", webhook.host), &consequence, LIST)
}

async fn remove(visitor: Visitor) -> Shown {
    visitor.register.remove_webhook(&visitor.permit()?, &visitor.segment::<String>()?).await?;
    done(LIST, "removed")
}
