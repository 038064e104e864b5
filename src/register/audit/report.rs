//! The report that counts a period's checks, and what they would have stopped.

use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::checks::period_fits;
use super::tallies::{Objections, Refusals, StoppedCounts, Tallies, Tally};
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::checks::{self, CheckGroup};
use crate::store::tables::escalations;
use domain::limits;
use domain::records::escalation::EscalationStatus;
use domain::records::outcome::Sending;
use domain::types::prose::excerpt;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ReportQuery {
    /// Inclusive. It defaults to 30 days before `to`.
    #[param(inline)]
    pub from: Option<Time>,
    /// Exclusive. It defaults to now.
    #[param(inline)]
    pub to: Option<Time>,
    /// The IANA time zone whose days `by_day` counts. It defaults to UTC.
    #[param(example = "Europe/London")]
    pub time_zone: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Report {
    /// The period that was covered.
    pub from: Time,
    pub to: Time,
    pub checks: u64,
    pub allowed: u64,
    pub refused: u64,
    /// This, `not_sent` and `unreported` split `refused`.
    pub sent_anyway: u64,
    pub not_sent: u64,
    pub unreported: u64,
    /// Each refused message that was sent, and each refused action of which none was. `/checks?counted=true` lists them.
    pub would_have_stopped: u64,
    /// It splits `would_have_stopped` into `wrong`, `unusable`, `unclear` and `other`. `/checks?finding=` lists each.
    pub by_finding: Vec<Tally>,
    /// The checks whose latest review is `right`, `false_alarm` or `missed`. `/checks?reviewed=` lists each.
    pub by_review: Vec<Tally>,
    /// Those of `would_have_stopped` that were sent.
    pub actions_sent_anyway: u64,
    pub altered: u64,
    pub allowed_with_declared: u64,
    #[serde(flatten)]
    pub refusals: Refusals,
    pub by_agent: Vec<Tally>,
    /// In order. A day with no checks is left out.
    pub by_day: Vec<Tally>,
    pub escalations: EscalationTimes,
}

/// Of the escalations that were opened in the period.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct EscalationTimes {
    pub opened: usize,
    pub resolved: usize,
    pub dismissed: usize,
    pub median_seconds_to_resolve: Option<i64>,
    pub longest_seconds_to_resolve: Option<i64>,
}

pub fn time_zone(name: Option<&str>) -> Result<Tz, Rejection> {
    let unknown = |name| {
        Rejection::invalid(
            "time_zone",
            format!("`{}` is not a time zone. Write one like Europe/London.", excerpt(name)),
        )
    };
    name.map_or(Ok(Tz::UTC), |name| name.trim().parse().map_err(|_| unknown(name)))
}

impl Report {
    fn count(&mut self, group: &CheckGroup) {
        self.checks += group.checks;
        self.altered += if group.altered { group.checks } else { 0 };
        if group.objections.is_empty() {
            self.allowed += group.checks;
            self.allowed_with_declared += if group.declared { group.checks } else { 0 };
            return;
        }
        self.refused += group.checks;
        *match group.outcome {
            Some(Sending::Sent) => &mut self.sent_anyway,
            Some(Sending::NotSent) => &mut self.not_sent,
            None => &mut self.unreported,
        } += group.checks;
    }
}

impl Register {
    pub async fn report(&self, _: &Permit<may::Audit>, query: &ReportQuery) -> Result<Report> {
        let zone = time_zone(query.time_zone.as_deref())?;
        let to = query.to.unwrap_or_else(|| self.end_of_now().max(query.from.unwrap_or(Time(0))));
        let from = query.from.unwrap_or(to - limits::DEFAULT_PERIOD);
        period_fits(Some(from), Some(to))?;
        let mut report = Report { from, to, escalations: self.escalation_times(from, to).await?, ..Report::default() };
        let mut findings = StoppedCounts::default();
        let span = checks::span(&mut self.db().await?, Some(from), Some(to)).await?;
        report.by_review = super::reviews::tally(&mut self.db().await?, span).await?;
        let Some(span) = span else {
            return Ok(Report { by_finding: findings.into(), ..report });
        };
        let (mut why, [mut agents, mut days]) = (Objections::default(), <[Tallies; 2]>::default());
        checks::tally(&self.database, span, |group| {
            report.count(&group);
            why.add(&group);
            agents.add([group.agent.clone()], &group);
            days.add([group.quarter_hour.utc().with_timezone(&zone).date_naive().to_string()], &group);
        })
        .await?;
        for (finding, checks, were_sent) in checks::count_stopped(&mut self.db().await?, span).await? {
            findings.add(finding, checks, were_sent);
            report.would_have_stopped += checks;
        }
        report.by_finding = findings.into();
        report.actions_sent_anyway = report.sent_anyway;
        (report.refusals, report.by_agent) = (why.into(), agents.most_refused_first());
        report.by_day = days.by_name();
        Ok(report)
    }

    async fn escalation_times(&self, from: Time, to: Time) -> Result<EscalationTimes> {
        let opened = escalations::durations(&mut self.db().await?, from, to).await?;
        let with = |wanted| opened.iter().filter(move |(status, _)| *status == wanted);
        let mut seconds: Vec<i64> =
            with(EscalationStatus::Resolved).filter_map(|(_, micros)| Some((*micros)?.max(0) / 1_000_000)).collect();
        seconds.sort_unstable();
        Ok(EscalationTimes {
            opened: opened.len(),
            resolved: seconds.len(),
            dismissed: with(EscalationStatus::Dismissed).count(),
            median_seconds_to_resolve: seconds
                .get(seconds.len() / 2)
                .map(|upper| i64::midpoint(seconds[(seconds.len() - 1) / 2], *upper)),
            longest_seconds_to_resolve: seconds.last().copied(),
        })
    }
}
