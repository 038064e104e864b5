//! Admin: webhooks and their recent deliveries.

use actix_web::web;
use askama::Template;

use crate::domain::records::webhook::{EventType, Webhook};
use crate::register::admin::webhooks::{AddedWebhook, NewWebhook};
use crate::register::paging::{Limit, Paging};
use crate::store::tables::deliveries::Delivery;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::visitor::Visitor;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/admin/webhooks").get(|visitor| list(visitor, None)).post(add));
    config.route("/admin/webhooks/{id}/remove", web::post().to(remove));
}

#[derive(Template)]
#[template(path = "admin/webhooks.html")]
struct WebhooksPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    webhooks: Vec<(Webhook, Vec<Delivery>)>,
    added: Option<AddedWebhook>,
}

async fn list(visitor: Visitor, added: Option<AddedWebhook>) -> Shown {
    let (admin, recent, mut webhooks) =
        (visitor.permit()?, Paging { limit: Limit::of(10), ..Paging::default() }, Vec::new());
    for webhook in visitor.register.webhooks(&admin, &Paging::default()).await?.items {
        let deliveries = visitor.register.deliveries(&admin, &webhook.id, &recent).await?.items;
        webhooks.push((webhook, deliveries));
    }
    visitor.form.show(&WebhooksPage { frame: &visitor.frame, form: &visitor.form, webhooks, added })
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

async fn remove(visitor: Visitor) -> Shown {
    visitor.register.remove_webhook(&visitor.permit()?, &visitor.segment::<String>()?).await?;
    done("/ui/admin/webhooks", "removed")
}
