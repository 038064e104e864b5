//! The admin page that lists the sources, with how the last read of each went.

use actix_web::web;
use askama::Template;

use super::keys::paging;
use crate::register::paging::Page;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done, redirect, show};
use crate::ui::kit::question::ask;
use crate::ui::kit::visitor::Visitor;
use domain::answers::source::SourceView;
use domain::records::source::ReadReport;
use domain::types::lookup::LookupOutcome;

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/admin/sources", web::get().to(list));
    config
        .route("/admin/sources/{name}/read", web::post().to(read))
        .service(web::resource("/admin/sources/{name}/remove").get(ask_to_remove).post(remove));
}

pub const LIST: &str = "/ui/admin/sources";

#[derive(Template)]
#[template(path = "admin/sources.html")]
struct SourcesPage<'a> {
    frame: &'a Frame,
    sources: Page<SourceView>,
}

async fn list(visitor: Visitor) -> Shown {
    show(&SourcesPage {
        frame: &visitor.frame,
        sources: visitor.register.sources(&visitor.permit()?, &paging(&visitor.form)).await?.map(SourceView::from),
    })
}

async fn read(visitor: Visitor) -> Shown {
    after_reading(&visitor.register.read_source(&visitor.permit()?, &visitor.segment()?).await?, "read")
}

async fn ask_to_remove(visitor: Visitor) -> Shown {
    let source = visitor.register.source(&visitor.permit()?, &visitor.segment()?).await?;
    let consequence = "It is no longer read, and its headers are forgotten. Its claims stay, and their owner must confirm them from now on.";
    ask(&visitor, "Remove", &format!("the source {}", source.name), consequence, LIST)
}

async fn remove(visitor: Visitor) -> Shown {
    visitor.register.remove_source(&visitor.permit()?, visitor.segment()?).await?;
    done(LIST, "removed")
}

/// A read that went wrong gets no banner of success. The list of sources shows the reason.
pub fn after_reading(report: &ReadReport, banner: &'static str) -> Shown {
    if report.outcome == LookupOutcome::Result && !report.took_nothing() {
        done(LIST, banner)
    } else {
        Ok(redirect(LIST))
    }
}
