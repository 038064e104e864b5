//! Decides which of a claim's values a message means: today's, or the announced next one.

use std::time::Duration;

use chrono::{Datelike, Months, NaiveDate};

use super::evaluate::{Evaluator, Unworkable};
use crate::claim::value::Value;
use crate::records::snapshot::Snapshot;
use crate::records::ties::{Holds, When};
use crate::types::time::{DAY, Time};

/// A change that is set for a local midnight may fall on the day before in UTC.
const FURTHEST_EAST: Duration = Duration::from_secs(14 * 3600);

/// Returns the first and last days of the stated time.
/// A month with no year is the month of the change if that matches, and otherwise the next to come.
fn days(when: When, today: NaiveDate, change: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
    let coming =
        |month| if month == change.month() { change.year() } else { today.year() + i32::from(month < today.month()) };
    let first =
        NaiveDate::from_ymd_opt(when.year.or(when.month.map(coming))?, when.month.unwrap_or(1), when.day.unwrap_or(1))?;
    let months = Months::new(if when.month.is_some() { 1 } else { 12 });
    Some((first, if when.day.is_some() { first } else { first.checked_add_months(months)?.pred_opt()? }))
}

impl Evaluator<'_> {
    /// Returns the claim's value at the time that the words give. Where they give none, a citation's `at` decides.
    pub fn value_at<'c>(&self, claim: &'c Snapshot, when: Option<When>) -> Result<&'c Value, Unworkable> {
        let Some(next) = &claim.next else { return Ok(&claim.value) };
        let is_next = match when {
            Some(When { at: Some(at), .. }) => at >= next.from,
            Some(when) => self.means_next(when, next.from).ok_or_else(|| Unworkable::OtherDay(claim.key.clone()))?,
            None => {
                let mut citing =
                    self.citations.iter().filter(|cited| cited.keys().any(|key| *key == claim.key)).peekable();
                citing.peek().is_some() && citing.all(|cited| cited.at >= Some(next.from))
            }
        };
        Ok(if is_next { &next.value } else { &claim.value })
    }

    /// Returns `None` if the words put the change on another day, or span both values.
    fn means_next(&self, when: When, from: Time) -> Option<bool> {
        let earliest = from.day();
        let latest = if Time::start_of(earliest) == from { earliest } else { (from + FURTHEST_EAST).day() };
        let Some((first, last)) = days(when, self.now.day(), latest) else {
            let is_soon_enough = when.within_days.is_none_or(|days| from <= self.now + days * DAY);
            return match when.holds {
                _ if when.month.is_some() => None,
                Holds::Until => Some(false),
                Holds::Then | Holds::From => Some(is_soon_enough),
                Holds::Begins => is_soon_enough.then_some(true),
            };
        };
        let (ends_before, starts_after) = (last < earliest, first > latest);
        match when.holds {
            Holds::Until => (!starts_after).then_some(false),
            Holds::Begins => (!ends_before && !starts_after).then_some(true),
            Holds::From if starts_after && when.day.is_some() => None,
            Holds::From => Some(!ends_before),
            Holds::Then if ends_before => Some(false),
            Holds::Then => (first >= earliest).then_some(true),
        }
    }
}
