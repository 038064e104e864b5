//! Decides which of a claim's values a message means: today's, or the announced next one.

use chrono::{Datelike, Months, NaiveDate};

use crate::records::check::ParsedCheck;
use crate::records::snapshot::Snapshot;
use crate::records::ties::{Holds, When};
use crate::types::time::{DAY, Time};

impl When {
    /// Returns the first moment of the stated time, and the first after it.
    /// A month with no year is the month of the change if that matches, and otherwise the next to come.
    fn span(self, now: Time, change: Time) -> Option<(Time, Time)> {
        let (today, change) = (now.day(), change.day());
        let coming = |month| {
            if month == change.month() { change.year() } else { today.year() + i32::from(month < today.month()) }
        };
        let first = NaiveDate::from_ymd_opt(self.year.or(self.month.map(coming))?, self.month.unwrap_or(1), 1)?;
        let after = first.checked_add_months(Months::new(if self.month.is_some() { 1 } else { 12 }))?;
        Some((Time::start_of(first), Time::start_of(after)))
    }
}

/// Returns the times at which to look the claim up. `None` stands for the present.
pub fn times_meant(when: Option<When>, claim: &Snapshot, now: Time) -> impl Iterator<Item = Option<Time>> + use<> {
    let Some((when, from)) = when.zip(claim.next.as_ref().map(|next| next.from)) else {
        return [Some(None), None].into_iter().flatten();
    };
    let span = when.span(now, from);
    // The change may come a day early, since a message has its own time zone.
    let (has_begun, begins_later) =
        (span.is_none_or(|(_, end)| from < end), span.is_none_or(|(start, _)| start - DAY <= from));
    let is_soon_enough = when.within_days.is_none_or(|days| from <= now + days * DAY);
    let (means_today, means_next) = match when.holds {
        Holds::Then => (span.is_none_or(|(start, _)| start < from), has_begun && is_soon_enough),
        Holds::From => (!has_begun, has_begun),
        Holds::Begins => (!has_begun, has_begun && begins_later),
        Holds::Until => (begins_later, false),
    };
    [means_today.then_some(None), means_next.then_some(Some(from))].into_iter().flatten()
}

impl ParsedCheck {
    /// Returns the times for which the check's citations give this claim. The list is empty if the claim is not cited.
    pub(super) fn cited_times(&self, claim: &Snapshot) -> Vec<Option<Time>> {
        let from = claim.next.as_ref().map(|next| next.from);
        let own = self.citations.iter().filter(|cited| cited.keys().any(|key| *key == claim.key));
        let mut times: Vec<_> = own.map(|cited| from.filter(|from| Some(*from) <= cited.at)).collect();
        times.sort_unstable();
        times.dedup();
        times
    }

    /// A citation's `at` decides the time, unless the message words the figure as a later value.
    pub(super) fn times_of(&self, when: Option<When>, claim: &Snapshot, now: Time) -> Vec<Option<Time>> {
        let cited = if claim.next.is_some() && when.is_none() { self.cited_times(claim) } else { Vec::new() };
        if cited.is_empty() { times_meant(when, claim, now).collect() } else { cited }
    }
}
