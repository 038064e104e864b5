//! The page where people say whether each refusal was right, and mend the register where it was not.

use actix_web::web;
use askama::Template;

use super::claims::cursor;
use super::{alias, value_fields};
use crate::register::audit::check_query::{CheckQuery, ReviewFilter};
use crate::register::audit::check_record::CheckRecord;
use crate::register::audit::reviews::NewReview;
use crate::register::claims::ClaimQuery;
use crate::register::paging::Limit;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, Stop, done};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::decide::claims::NewClaim;
use domain::limits;
use domain::types::names::{Statement, slug};

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/review").get(page).post(submit));
}

const CHECKS: Limit = Limit::of(20);

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    /// The address's query is kept apart from the form, so that it still applies when a posted form is shown again.
    query: Form,
    checks: Vec<CheckRecord>,
    next_cursor: Option<String>,
    /// These claims are offered as choices when an alias is added.
    claims: Vec<ClaimView>,
}

impl ReviewPage<'_> {
    fn shows(&self, reviewed: &str) -> bool {
        self.query.text("only").is_empty() && self.query.text("reviewed") == reviewed
    }

    /// Returns whether the form that was sent belongs to this check and is of the kind that `mend` names.
    fn was_sent(&self, check: &CheckRecord, mend: &str) -> bool {
        self.form.has("check", &check.answer.check_id) && self.form.has("mend", mend)
    }

    /// Returns what was typed into this field of the check's form, or else the value that the check suggests.
    fn text<'s>(&'s self, check: &'s CheckRecord, mend: &str, field: &str) -> &'s str {
        let refused = check.answer.figures.iter().find(|figure| figure.backing.basis.is_none());
        let suggested = match field {
            _ if self.was_sent(check, mend) => Some(self.form.text(field)),
            "value" => refused.and_then(|figure| figure.backing.text.as_deref()),
            "claim" => refused.and_then(|figure| figure.cause_key.as_deref()),
            _ => None,
        };
        suggested.unwrap_or("")
    }

    /// Only a refusal of a figure, a term or a promise is mended here.
    /// A claim that is overdue or disputed is mended on its own page.
    fn can_be_mended(&self, check: &CheckRecord) -> bool {
        self.frame.keeps_claims()
            && !check.erased
            && check.answer.refusals.iter().any(|refusal| refusal.finding.is_some())
    }
}

async fn page(visitor: Visitor) -> Shown {
    let (Visitor { register, frame, form, .. }, reader) = (&visitor, visitor.permit()?);
    let query = Form::from_query(visitor.request.query_string())?;
    let (checks, next_cursor) = match query.text("only") {
        "" => {
            let (reviewed, cursor) = (query.optional("reviewed").or(Some(ReviewFilter::No)), cursor(&query));
            let refused = CheckQuery { allowed: Some(false), reviewed, cursor, limit: CHECKS, ..CheckQuery::default() };
            let found = register.checks(&reader, &refused).await?;
            (found.items, found.next_cursor)
        }
        id => (vec![register.check_record(&reader, id).await?], None),
    };
    let all = ClaimQuery { limit: Limit::of(limits::PAGE_MAX), ..ClaimQuery::default() };
    let claims = register.claims(&visitor.permit()?, &all).await?.items;
    form.show(&ReviewPage { frame, form, query, checks, next_cursor, claims })
}

pub async fn review(visitor @ Visitor { register, form, .. }: &Visitor) -> Result<Option<&'static str>, Stop> {
    let (Some(verdict), note, true) = (form.required("verdict"), form.optional("note"), form.is_valid()) else {
        return Ok(None);
    };
    let latest =
        register.check_record(&visitor.permit()?, form.text("check")).await.ok().and_then(|check| check.review);
    if let Some(other) = latest.filter(|other| other.verdict != verdict && !form.has("seen", other.at)) {
        let said = other.verdict.as_str().replace('_', " ");
        return Ok(form.noting(
            "",
            Err(format!(
                "Meanwhile {} marked it “{said}”, so yours was not saved. Open it again to change that.",
                other.by
            )),
        ));
    }
    let review = register.review_check(&visitor.permit()?, form.text("check"), NewReview { verdict, note }).await;
    Ok(form.attempt(review).map(|_| "reviewed"))
}

/// The person who adds the claim owns it, and so confirms it.
async fn add_claim(visitor @ Visitor { register, form, caller, .. }: &Visitor) -> Result<Option<&'static str>, Stop> {
    let (Some(statement), Some(value), Some(review_interval)) =
        (form.required::<Statement>("statement"), value_fields::value(form, None), form.required("review_interval"))
    else {
        return Ok(None);
    };
    let key = slug(&statement).parse().map_err(|_| "No key can be made of this name. Add it under Register.");
    let Some(key) = form.noting("statement", key) else { return Ok(None) };
    if register.claim(&visitor.permit()?, &key, &Default::default()).await.is_ok() {
        return Ok(form.noting("statement", Err("There is a claim of this name. Change it under Register.")));
    }
    let new =
        NewClaim { owner: caller.actor.email().cloned(), ..NewClaim::plain(key, statement, value, review_interval) };
    Ok(form.attempt(register.create_claim(&visitor.permit()?, new).await).map(|_| "claim-added"))
}

async fn submit(visitor: Visitor) -> Shown {
    let notice = match visitor.form.text("mend") {
        "alias" => alias::save(&visitor).await?.map(|(_, notice)| notice),
        "claim" => add_claim(&visitor).await?,
        _ => review(&visitor).await?,
    };
    match notice {
        Some(notice) => done(&visitor.frame.address, notice),
        None => page(visitor).await,
    }
}
