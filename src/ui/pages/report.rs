//! The auditor's report. Every number links to the checks behind it.

use actix_web::web;
use askama::Template;
use chrono::{Days, NaiveDate};

use super::claims::{date, end_of, start_of};
use crate::register::audit::check_query::CheckQuery;
use crate::register::audit::report::{Report, ReportQuery};
use crate::register::audit::tallies::Tally;
use crate::register::paging::Limit;
use crate::ui::kit::chart::{BarSegment, shares};
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, Stop, link};
use crate::ui::kit::visitor::Visitor;
use domain::records::review::ReviewVerdict;
use domain::records::verdict::StoppedAs;
use domain::types::interval::Interval;
use domain::types::names::ClaimKey;

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/report", web::get().to(page));
}

struct Bar {
    day: String,
    tally: Tally,
    across: BarSegment,
    /// The bar's parts are, from the top, the empty space, the allowed checks and the refused checks.
    down: Vec<BarSegment>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    report: Report,
    first: NaiveDate,
    last: NaiveDate,
    is_last_30_days: bool,
    untied: Vec<Untied>,
}

/// A figure that was tied to no claim, as it was written in the latest message that had it.
struct Untied {
    tally: Tally,
    written: String,
    context: String,
    claim: Option<ClaimKey>,
}

async fn untied(visitor: &Visitor, report: &Report) -> Result<Vec<Untied>, Stop> {
    const AROUND: usize = 50;
    let mut found = Vec::new();
    for tally in &report.refusals.untied {
        let query = CheckQuery {
            untied: Some(tally.name.clone()),
            from: Some(report.from),
            to: Some(report.to),
            limit: Limit::of(1),
            ..CheckQuery::default()
        };
        let latest = visitor.register.checks(&visitor.permit()?, &query).await?.items.pop();
        let amount = tally.name.split(' ').next().and_then(|amount| amount.parse().ok());
        let mut figures = latest
            .iter()
            .flat_map(|check| &check.answer.figures)
            .filter(|figure| figure.cause.is_some() && figure.backing.about.is_empty());
        let figure = figures.clone().find(|figure| Some(figure.amount) == amount).or_else(|| figures.next());
        let text = latest.as_ref().and_then(|check| check.text()).unwrap_or("");
        let start = figure.and_then(|figure| figure.backing.start).unwrap_or(0).saturating_sub(AROUND);
        found.push(Untied {
            tally: tally.clone(),
            written: figure.and_then(|figure| figure.backing.text.clone()).unwrap_or_else(|| tally.name.clone()),
            context: text.chars().skip(start).take(2 * AROUND).collect(),
            claim: figure.and_then(|figure| figure.cause_key.clone()),
        });
    }
    Ok(found)
}

fn named(tallies: &[Tally], name: &str) -> Tally {
    tallies.iter().find(|tally| tally.name == name).cloned().unwrap_or_default()
}

impl ReportPage<'_> {
    fn period(&self) -> String {
        if self.is_last_30_days {
            "in the last 30 days".into()
        } else {
            format!("from {} to {}", self.day(self.first), self.day(self.last))
        }
    }

    fn day(&self, day: impl std::borrow::Borrow<NaiveDate>) -> String {
        day.borrow().format("%-d %b %Y").to_string()
    }

    /// Returns a link to the period's checks, narrowed by a ready-made query and by one more filter.
    fn checks(&self, query: &str, filter: &str, value: &str) -> String {
        let (first, last) = if filter == "day" {
            (value.to_owned(), value.to_owned())
        } else {
            (self.first.to_string(), self.last.to_string())
        };
        let narrowed =
            link("/ui/checks", [("from", &*first), ("to", &last), (filter, if filter == "day" { "" } else { value })]);
        // The table of findings counts the actions that were stopped, while the other tables count checks.
        let narrowed = if filter == "finding" { narrowed + "&counted=true" } else { narrowed };
        if query.is_empty() { narrowed } else { format!("{narrowed}&{query}") }
    }

    fn tables(&self) -> [(&'static str, &'static str, &[Tally]); 6] {
        let report = &self.report;
        [
            ("Finding", "finding", &report.by_finding),
            ("Reason", "reason", &report.refusals.by_reason),
            ("Wrong figures", "cause", &report.refusals.by_cause),
            ("Claim", "refused_claim", &report.refusals.by_claim),
            ("Owner", "refused_owner", &report.refusals.by_owner),
            ("Agent", "agent", &report.by_agent),
        ]
    }

    fn found_wrong(&self) -> u64 {
        named(&self.report.by_finding, StoppedAs::Wrong.as_str()).checks
    }

    fn missed(&self) -> u64 {
        named(&self.report.by_review, ReviewVerdict::Missed.as_str()).checks
    }

    /// Returns the numbers of false alarms and of reviewed refusals, or `None` if no refusal has been reviewed.
    fn false_alarms(&self) -> Option<(u64, u64)> {
        let reviewed = self.report.by_review.iter().map(|tally| tally.refused).sum();
        (reviewed > 0).then(|| (named(&self.report.by_review, ReviewVerdict::FalseAlarm.as_str()).refused, reviewed))
    }

    fn days(&self) -> (&'static str, &'static str, &[Tally]) {
        ("Day", "day", &self.report.by_day)
    }

    /// Returns each tile's number, its label, and the query that finds its checks.
    fn tiles(&self) -> [(u64, &'static str, &'static str); 6] {
        let report = &self.report;
        [
            (report.checks, "checks", ""),
            (report.allowed, "allowed", "allowed=true"),
            (report.refused, "refused", "allowed=false"),
            (report.sent_anyway, "refused, sent anyway", "allowed=false&outcome=sent"),
            (report.not_sent, "refused, not sent", "allowed=false&outcome=not_sent"),
            (report.unreported, "refused, unreported", "allowed=false&outcome=unreported"),
        ]
    }

    fn busiest(&self) -> u64 {
        self.report.by_day.iter().map(|tally| tally.checks).max().unwrap_or(0)
    }

    fn bars(&self) -> Vec<Bar> {
        let offset = |day: NaiveDate| (day - self.first).num_days().unsigned_abs();
        let bar = |tally: &Tally| {
            let day: NaiveDate = tally.name.parse().ok()?;
            let down =
                shares([self.busiest() - tally.checks, tally.checks - tally.refused, tally.refused], self.busiest());
            Some(Bar {
                day: self.day(day),
                tally: tally.clone(),
                across: shares([offset(day), 1], offset(self.last) + 1).pop()?,
                down,
            })
        };
        self.report.by_day.iter().filter_map(bar).collect()
    }

    fn span(seconds: &i64) -> String {
        Interval::seconds(seconds.unsigned_abs().max(1)).in_words().split(' ').take(4).collect::<Vec<_>>().join(" ")
    }
}

async fn page(mut visitor: Visitor) -> Shown {
    let today = visitor.frame.now.utc().with_timezone(&visitor.frame.zone).date_naive();
    let a_month_before = |last: NaiveDate| last.checked_sub_days(Days::new(29)).unwrap_or(last);
    let one = date(&visitor.form, "to").unwrap_or(today);
    let other = date(&visitor.form, "from").unwrap_or(a_month_before(one));
    let (first, last) = (one.min(other), one.max(other));
    visitor.form.set("from", first);
    visitor.form.set("to", last);
    let Visitor { frame, form, register, .. } = &visitor;
    let query = ReportQuery {
        from: Some(start_of(first, frame)),
        to: Some(end_of(last, frame)),
        time_zone: Some(frame.zone.name().to_owned()),
    };
    let report = register.report(&visitor.permit()?, &query).await?;
    form.show(&ReportPage {
        frame,
        form,
        untied: untied(&visitor, &report).await?,
        report,
        first,
        last,
        is_last_30_days: (first, last) == (a_month_before(today), today),
    })
}
