//! The page that lists the register's claims, as they are today or as they stood on any date.

use actix_web::web;
use askama::Template;
use chrono::NaiveDate;
use futures_util::{StreamExt, stream};

use crate::http::download;
use crate::register::claims::ClaimQuery;
use crate::register::paging::{Cursor, Limit, Page};
use crate::ui::kit::chart::{BarSegment, shares};
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::Shown;
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::claim::state::ClaimState;
use domain::types::names::Email;
use domain::types::time::Time;

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/claims", web::get().to(page)).route("/claims.csv", web::get().to(export));
}

pub const ROWS: Limit = Limit::of(50);

pub fn cursor(form: &Form) -> Cursor {
    form.noting("", Cursor::try_from(form.text("cursor").to_owned())).unwrap_or_default()
}

pub fn date(form: &Form, name: &str) -> Option<NaiveDate> {
    form.optional::<Time>(name).map(Time::day)
}

/// Where daylight saving skips midnight, the day starts an hour later.
pub fn start_of(day: NaiveDate, frame: &Frame) -> Time {
    let first_hour = (0..24).find_map(|hour| day.and_hms_opt(hour, 0, 0)?.and_local_timezone(frame.zone).earliest());
    first_hour.map_or(Time::start_of(day), Time::from)
}

pub fn end_of(day: NaiveDate, frame: &Frame) -> Time {
    day.succ_opt().map_or(Time::END, |next| start_of(next, frame))
}

pub fn as_of(Visitor { form, frame, .. }: &Visitor) -> Option<Time> {
    date(form, "as_of").map(|day| Time(end_of(day, frame).0 - 1).min(frame.now))
}

pub fn query(visitor @ Visitor { form, .. }: &Visitor) -> ClaimQuery {
    ClaimQuery {
        q: form.optional("q"),
        state: form.optional("state"),
        owner: form.optional("owner"),
        subject: form.optional("subject"),
        tag: form.optional("tag"),
        is_scheduled: form.has("scheduled", true),
        as_of: as_of(visitor),
        limit: ROWS,
        cursor: cursor(form),
        ..ClaimQuery::default()
    }
}

#[derive(Template)]
#[template(path = "claims.html")]
struct ClaimsPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    claims: Page<ClaimView>,
    states: Vec<(ClaimState, u64, BarSegment)>,
    owners: Vec<Email>,
    as_of: Option<Time>,
}

async fn page(visitor: Visitor) -> Shown {
    let (register, query) = (&visitor.register, query(&visitor));
    let claims = register.claims(&visitor.permit()?, &query).await?;
    let counted = register.count_by_state(&visitor.permit()?, &query).await?;
    let live = ClaimState::ALL.iter().filter(|state| **state != ClaimState::Retired);
    let counts: Vec<(ClaimState, u64)> = live
        .map(|state| counted.iter().copied().find(|(counted, _)| counted == state).unwrap_or((*state, 0)))
        .collect();
    let widths = shares(counts.iter().map(|(_, count)| *count), counts.iter().map(|(_, count)| count).sum());
    let states = counts.into_iter().zip(widths).map(|((state, count), share)| (state, count, share)).collect();
    let everyone = register.colleagues(&visitor.permit()?).await?;
    let owners = everyone.into_iter().filter(|person| person.role.keeps_claims()).map(|person| person.email).collect();
    visitor.form.show(&ClaimsPage {
        frame: &visitor.frame,
        form: &visitor.form,
        claims,
        states,
        owners,
        as_of: query.as_of,
    })
}

async fn export(visitor: Visitor) -> Shown {
    let query = query(&visitor);
    visitor.form.insist_on_valid()?;
    let rows = visitor.register.clone().into_inner().export_claims(&visitor.permit()?, query).await?;
    // Excel needs the byte order mark to read the file as UTF-8.
    Ok(download::csv("claims.csv", stream::iter([Ok("\u{feff}".into())]).chain(rows).boxed_local()))
}
