//! The admin form for adding or editing a source, with a preview of what its next read would change.

use actix_web::web;
use askama::Template;

use super::sources::{LIST, after_reading};
use crate::auth::permits::{Permit, may};
use crate::register::sources::fetch::Headers;
use crate::register::sources::settings::{NewSource, SourcePatch};
use crate::register::sources::{Difference, Preview};
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::visitor::Visitor;
use crate::ui::pages::account::keepers;
use domain::answers::source::ReadReportView;
use domain::records::source::Source;
use domain::types::names::{Email, Name};

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/admin/sources/new").get(|visitor| page(visitor, None, None)).post(add));
    config.service(web::resource("/admin/sources/{name}/edit").get(edit_page).post(edit));
}

const EDITABLE: [&str; 17] = [
    "trust",
    "owner",
    "review_interval",
    "adopt",
    "url",
    "every",
    "commit_within",
    "currency",
    "key",
    "dispute_over",
    "offer",
    "country",
    "columns",
    "decimal",
    "date_order",
    "sheet",
    "time_zone",
];

#[derive(Template)]
#[template(path = "admin/source_form.html")]
struct SourcePage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    owners: Vec<Email>,
    editing: Option<Source>,
    is_locked: bool,
    preview: Option<(ReadReportView, Vec<Difference>, usize)>,
}

impl SourcePage<'_> {
    /// A source that is still being added may be of any kind.
    fn may_be(&self, kind: &str) -> bool {
        self.editing.as_ref().is_none_or(|source| source.kind.as_str() == kind)
    }

    fn has_options(&self) -> bool {
        EDITABLE[9..].iter().any(|field| !self.form.text(field).is_empty())
    }

    fn change(&self, (old, new): &Difference) -> String {
        match old {
            None => format!("new, {}", new.value),
            Some(_) if !new.is_live() => "retired".into(),
            Some(old) if old.value != new.value => format!("from {} to {}", old.value, new.value),
            Some(old) if old.disputes != new.disputes => "disputed".into(),
            Some(_) if new.last_checked_at.is_none() => "loses its confirmation".into(),
            Some(_) => format!("stays {}, with other details changed", new.value),
        }
    }
}

async fn page(mut visitor: Visitor, editing: Option<Source>, preview: Option<Preview>) -> Shown {
    visitor.permit::<may::Administer>()?;
    if visitor.form.text("owner").is_empty() {
        visitor.form.set("owner", visitor.caller.actor.name());
    }
    let owners = keepers(&visitor.register.colleagues(&visitor.permit()?).await?);
    let preview = preview.map(|preview| (preview.report.into(), preview.changes, preview.more));
    let is_locked = match &editing {
        Some(source) => visitor.register.locked_secrets().await?.sources.contains(&source.name),
        None => false,
    };
    visitor.form.show(&SourcePage { frame: &visitor.frame, form: &visitor.form, owners, editing, is_locked, preview })
}

fn headers(form: &Form) -> Option<Headers> {
    let header = |line: &str| {
        line.split_once(':')
            .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
            .ok_or("Write each as Name: value.")
    };
    form.noting("headers", form.text("headers").lines().filter(|line| !line.trim().is_empty()).map(header).collect())
}

fn new_source(form: &Form) -> Option<NewSource> {
    let (name, kind, trust, owner) =
        (form.required("name"), form.required("kind"), form.required("trust"), form.required("owner"));
    let source = NewSource {
        review_interval: form.optional("review_interval"),
        adopt: form.has("adopt", "yes"),
        url: form.optional("url"),
        every: form.optional("every"),
        commit_within: form.optional("commit_within"),
        currency: form.optional("currency"),
        key: form.optional("key"),
        dispute_over: form.optional("dispute_over"),
        offer: form.optional("offer"),
        country: form.optional("country"),
        columns: form.optional("columns"),
        decimal: form.optional("decimal"),
        date_order: form.optional("date_order"),
        sheet: form.optional("sheet"),
        time_zone: form.optional("time_zone"),
        headers: headers(form)?,
        name: name?,
        kind: kind?,
        trust: trust?,
        owner: owner?,
    };
    form.is_valid().then_some(source)
}

/// Builds a patch of only the fields that the person changed, so that it does not undo someone else's edit.
fn patch(form: &Form) -> Option<SourcePatch> {
    let changed = |field: &str| !form.is_as_shown(field);
    let patch = SourcePatch {
        trust: changed("trust").then(|| form.required("trust")).flatten(),
        owner: changed("owner").then(|| form.required("owner")).flatten(),
        review_interval: changed("review_interval").then(|| form.required("review_interval")).flatten(),
        adopt: changed("adopt").then(|| form.has("adopt", "yes")),
        url: changed("url").then(|| form.optional("url")),
        every: changed("every").then(|| form.optional("every")),
        commit_within: changed("commit_within").then(|| form.optional("commit_within")),
        currency: changed("currency").then(|| form.optional("currency")),
        key: changed("key").then(|| form.optional("key")),
        dispute_over: changed("dispute_over").then(|| form.optional("dispute_over")),
        offer: changed("offer").then(|| form.optional("offer")),
        country: changed("country").then(|| form.optional("country")),
        columns: changed("columns").then(|| form.optional("columns")),
        decimal: changed("decimal").then(|| form.optional("decimal")),
        date_order: changed("date_order").then(|| form.optional("date_order")),
        sheet: changed("sheet").then(|| form.optional("sheet")),
        time_zone: changed("time_zone").then(|| form.optional("time_zone")),
        headers: Some(headers(form)?)
            .filter(|headers| !headers.is_empty() || form.has("forget_headers", "yes"))
            .map(Some),
    };
    form.is_valid().then_some(patch)
}

fn as_a_form(source: &Source) -> Form {
    let (mut form, options) = (Form::default(), &source.options);
    form.set("trust", source.trust);
    form.set("owner", &source.owner);
    form.set("review_interval", source.review_interval.in_words());
    form.set_if("adopt", options.adopt.then_some("yes"));
    form.set_if("url", source.url.as_ref());
    form.set_if("every", source.every.map(|every| every.in_words()));
    form.set_if("commit_within", source.commit_within.map(|limit| limit.in_words()));
    form.set_if("currency", source.currency.as_ref());
    form.set_if("key", source.key.as_ref());
    form.set_if("dispute_over", options.dispute_over.as_ref());
    form.set_if("offer", options.offer.as_ref());
    form.set_if("country", options.country.as_ref());
    form.set_if("columns", options.columns.as_ref());
    form.set_if("decimal", options.decimal.as_ref());
    form.set_if("date_order", options.date_order.as_ref());
    form.set_if("sheet", options.sheet.as_ref());
    form.set_if("time_zone", options.time_zone.as_ref());
    form
}

async fn saved(visitor: &Visitor, admin: &Permit<may::Administer>, source: &Source) -> Shown {
    if source.kind.is_pushed() {
        return done(LIST, "saved");
    }
    after_reading(&visitor.register.read_source(admin, &source.name).await?, "saved")
}

async fn add(visitor: Visitor) -> Shown {
    let (Visitor { register, form, .. }, admin) = (&visitor, visitor.permit()?);
    let mut preview = None;
    match new_source(form) {
        Some(source) if form.has("add", "yes") => {
            if let Some(added) = form.attempt(register.add_source(&admin, source).await) {
                return saved(&visitor, &admin, &added).await;
            }
        }
        Some(source) => preview = form.attempt(register.preview_source(&admin, source).await),
        None => {}
    }
    page(visitor, None, preview).await
}

async fn edit_page(visitor: Visitor) -> Shown {
    filled_in(visitor, None).await
}

async fn filled_in(mut visitor: Visitor, preview: Option<Preview>) -> Shown {
    let source = visitor.register.source(&visitor.permit()?, &visitor.segment()?).await?;
    visitor.form.fill_from(&as_a_form(&source), &EDITABLE);
    page(visitor, Some(source), preview).await
}

async fn edit(visitor: Visitor) -> Shown {
    let (Visitor { register, form, .. }, admin, name): (_, _, Name) = (&visitor, visitor.permit()?, visitor.segment()?);
    let mut preview = None;
    match patch(form) {
        Some(patch) if form.has("add", "yes") => {
            if let Some(changed) = form.attempt(register.change_source(&admin, &name, &patch).await) {
                return saved(&visitor, &admin, &changed).await;
            }
        }
        Some(patch) => preview = form.attempt(register.preview_change(&admin, &name, &patch).await),
        None => {}
    }
    filled_in(visitor, preview).await
}
