//! Admin: sources, with a preview of the first read before one is added.

use actix_web::web;
use askama::Template;

use super::keys::paging;
use crate::auth::permits::may;
use crate::domain::records::source::{Reading, Seen, Source};
use crate::domain::types::lookup::Lookup;
use crate::domain::types::names::Email;
use crate::register::admin::sources::NewSource;
use crate::register::paging::Page;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done, show};
use crate::ui::kit::visitor::Visitor;
use crate::ui::pages::account::keepers;

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .route("/admin/sources", web::get().to(list))
        .service(web::resource("/admin/sources/new").get(|visitor| new(visitor, None)).post(submit));
    config
        .route("/admin/sources/{name}/read", web::post().to(read))
        .route("/admin/sources/{name}/remove", web::post().to(remove));
}

const LIST: &str = "/ui/admin/sources";

#[derive(Template)]
#[template(path = "admin/sources.html")]
struct SourcesPage<'a> {
    frame: &'a Frame,
    sources: Page<Source>,
}

async fn list(visitor: Visitor) -> Shown {
    show(&SourcesPage {
        frame: &visitor.frame,
        sources: visitor.register.sources(&visitor.permit()?, &paging(&visitor.form)).await?,
    })
}

#[derive(Template)]
#[template(path = "admin/new_source.html")]
struct NewSourcePage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    owners: Vec<Email>,
    preview: Option<Lookup<Vec<Reading>>>,
}

async fn new(visitor: Visitor, preview: Option<Lookup<Vec<Reading>>>) -> Shown {
    visitor.permit::<may::Administer>()?;
    let owners = keepers(&visitor.register.colleagues(&visitor.permit()?).await?);
    visitor.form.show(&NewSourcePage { frame: &visitor.frame, form: &visitor.form, owners, preview })
}

fn source(form: &Form) -> Option<NewSource> {
    let header = |line: &str| {
        line.split_once(':')
            .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
            .ok_or("Write each as Name: value.")
    };
    let headers = form
        .noting("headers", form.text("headers").lines().filter(|line| !line.trim().is_empty()).map(header).collect());
    let (name, kind, trust, owner) =
        (form.required("name"), form.required("kind"), form.required("trust"), form.required("owner"));
    let (url, every, review_interval) =
        (form.optional("url"), form.optional("every"), form.optional("review_interval"));
    let (commit_within, currency, key) =
        (form.optional("commit_within"), form.optional("currency"), form.optional("key"));
    let source = NewSource {
        name: name?,
        kind: kind?,
        trust: trust?,
        owner: owner?,
        url,
        every,
        review_interval,
        commit_within,
        currency,
        key,
        headers: headers?,
    };
    form.is_valid().then_some(source)
}

async fn submit(visitor: Visitor) -> Shown {
    let (Visitor { register, form, .. }, admin) = (&visitor, visitor.permit()?);
    let mut preview = None;
    match source(form) {
        Some(source) if form.has("add", "yes") => {
            if let Some(added) = form.attempt(register.add_source(&admin, source).await) {
                if !added.kind.is_pushed() {
                    register.read_source(&admin, &added.name).await?;
                }
                return done(LIST, "saved");
            }
        }
        Some(source) => preview = form.attempt(register.preview_source(&admin, source).await),
        None => {}
    }
    new(visitor, preview).await
}

async fn read(visitor: Visitor) -> Shown {
    visitor.register.read_source(&visitor.permit()?, &visitor.segment()?).await?;
    done(LIST, "read")
}

async fn remove(visitor: Visitor) -> Shown {
    visitor.register.remove_source(&visitor.permit()?, visitor.segment()?).await?;
    done(LIST, "removed")
}
