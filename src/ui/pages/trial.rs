//! The "Try a check" page, which makes the real decision but keeps it out of the ledger.

use actix_web::web;
use askama::Template;

use crate::register::claims::ClaimQuery;
use crate::register::paging::Limit;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::Shown;
use crate::ui::kit::visitor::Visitor;
use domain::answers::check::Answer;
use domain::answers::claim::ClaimView;
use domain::reading;
use domain::records::check::Whose;
use domain::request::{Action, CheckRequest, Citation, OrShorthand, OtherFigure, Speaker, Turn};

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/try").get(|visitor| show(visitor, None)).post(submit));
}

#[derive(Template)]
#[template(path = "trial.html")]
struct TrialPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    /// The ticked claims come first, and then the claims that the search finds.
    claims: Vec<ClaimView>,
    has_more: bool,
    answer: Option<Answer>,
}

impl TrialPage<'_> {
    fn uses_more(&self) -> bool {
        ["record", "customer", "others", "claim", "q"].iter().any(|name| !self.form.text(name).is_empty())
            || self.form.has("intent", "mention")
    }
}

async fn show(visitor: Visitor, answer: Option<Answer>) -> Shown {
    let (form, reader) = (&visitor.form, visitor.permit()?);
    let mut claims = Vec::new();
    for key in form.all("claim").take(domain::limits::CITATIONS).filter_map(|key| key.parse().ok()) {
        claims.extend(form.attempt(visitor.register.claim(&reader, &key, &Default::default()).await));
    }
    let found = visitor
        .register
        .claims(&reader, &ClaimQuery { q: form.optional("q"), limit: Limit::of(15), ..ClaimQuery::default() })
        .await?;
    claims.extend(found.items.into_iter().filter(|claim| !form.has("claim", &claim.key)));
    form.show(&TrialPage { frame: &visitor.frame, form, claims, has_more: found.next_cursor.is_some(), answer })
}

async fn submit(visitor: Visitor) -> Shown {
    let form = &visitor.form;
    if form.has("only", "search") || (form.has("only", "enter") && form.text("q") != form.text("searched")) {
        return show(visitor, None).await;
    }
    let cite = |key: &str| {
        let quantity = form.optional(&format!("quantity {key}"));
        Some(OrShorthand(Citation { quantity, ..Citation::of(form.noting("", key.parse())?) }))
    };
    let others = form.text("others");
    let request = CheckRequest {
        action: OrShorthand(Action {
            description: "A trial".into(),
            message: form.required("message"),
            customer: form.optional("customer"),
            intent: form.optional("intent").unwrap_or_default(),
            ..Action::default()
        }),
        claims: Some(form.all("claim").filter_map(cite).collect::<Vec<_>>()).filter(|cited| !cited.is_empty()),
        context: [("record", Speaker::Record), ("buyer", Speaker::Buyer)]
            .into_iter()
            .filter_map(|(field, role)| Some(Turn { role, text: form.optional(field)? }))
            .collect(),
        other_figures: reading::scan(others)
            .into_iter()
            .map(|found| OtherFigure { text: others[found.span].to_owned(), whose: Whose::Buyer })
            .collect(),
        ..CheckRequest::default()
    };
    let answer = if form.is_valid() {
        form.attempt(visitor.register.try_check(&visitor.permit()?, request).await)
    } else {
        None
    };
    show(visitor, answer).await
}
