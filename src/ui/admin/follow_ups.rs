//! The admin pages for grants, their receipts, and watches.

use actix_web::web;
use askama::Template;

use super::keys::paging;
use crate::register::audit::check_record::CheckRecord;
use crate::register::follow_ups::grants::{GrantStatus, GrantView};
use crate::register::follow_ups::watches::WatchView;
use crate::register::paging::Page;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done, show};
use crate::ui::kit::question::ask;
use crate::ui::kit::visitor::Visitor;

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/admin/grants", web::get().to(grants)).route("/admin/grants/{id}", web::get().to(grant));
    config
        .service(web::resource("/admin/grants/{id}/revoke").get(ask_to_revoke).post(revoke))
        .route("/admin/watches", web::get().to(watches));
}

#[derive(Template)]
#[template(path = "admin/grants.html")]
struct GrantsPage<'a> {
    frame: &'a Frame,
    grants: Page<GrantView>,
}

async fn grants(visitor: Visitor) -> Shown {
    show(&GrantsPage {
        frame: &visitor.frame,
        grants: visitor.register.grants(&visitor.permit()?, &paging(&visitor.form)).await?,
    })
}

#[derive(Template)]
#[template(path = "admin/grant.html")]
struct GrantPage<'a> {
    frame: &'a Frame,
    grant: GrantView,
    receipts: Page<CheckRecord>,
}

async fn grant(visitor: Visitor) -> Shown {
    let (permit, id) = (visitor.permit()?, visitor.segment::<String>()?);
    let receipts = visitor.register.receipts(&permit, &id, &paging(&visitor.form)).await?;
    show(&GrantPage { frame: &visitor.frame, grant: visitor.register.grant(&permit, &id).await?, receipts })
}

async fn ask_to_revoke(visitor: Visitor) -> Shown {
    let grant = visitor.register.grant(&visitor.permit()?, &visitor.segment::<String>()?).await?;
    let what = format!("the grant of {}", grant.holder.as_deref().unwrap_or("an erased holder"));
    ask(&visitor, "Revoke", &what, "Its watches and revisits end with it. Its receipts stay.", "/ui/admin/grants")
}

async fn revoke(visitor: Visitor) -> Shown {
    visitor.register.revoke_grant(&visitor.permit()?, &visitor.segment::<String>()?).await?;
    done("/ui/admin/grants", "saved")
}

#[derive(Template)]
#[template(path = "admin/watches.html")]
struct WatchesPage<'a> {
    frame: &'a Frame,
    watches: Page<WatchView>,
}

async fn watches(visitor: Visitor) -> Shown {
    show(&WatchesPage {
        frame: &visitor.frame,
        watches: visitor.register.live_watches(&visitor.permit()?, &paging(&visitor.form)).await?,
    })
}
