//! A moment, to the microsecond.

use std::str::FromStr;
use std::time::Duration;
use std::{fmt, ops};

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Timelike, Utc};

use super::prose::{counted, excerpt};
use super::serde_text::serde_as_text;

pub const DAY: Duration = Duration::from_secs(24 * 3600);

/// A time is a count of microseconds since 1970, which both databases store and order alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    /// This is the last moment that RFC 3339 can write.
    pub const END: Self = Self(253_402_300_799_999_999);

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    pub fn start_of(day: NaiveDate) -> Self {
        day.and_time(NaiveTime::MIN).and_utc().into()
    }

    pub fn day(self) -> NaiveDate {
        self.utc().date_naive()
    }

    /// Writes the date like `1 January 2027`, and adds the time in UTC unless that is midnight.
    pub fn in_words(self) -> String {
        self.utc()
            .format(if Self::start_of(self.day()) == self { "%-d %B %Y" } else { "%-d %B %Y, %H:%M UTC" })
            .to_string()
    }

    /// Writes the distance from `now`, such as `4 months ago` or `in 3 days`.
    pub fn relative_to(self, now: Self) -> String {
        const UNITS: [(u64, &str); 5] =
            [(365 * 86_400, "year"), (30 * 86_400, "month"), (86_400, "day"), (3_600, "hour"), (60, "minute")];
        let seconds = self.0.abs_diff(now.0) / 1_000_000;
        // A future time gets some leeway. Three calendar months can be 89 days, and a moment of them has always passed.
        let count = |length: u64| (seconds + if self > now { length / 12 } else { 0 }) / length;
        let span =
            UNITS.iter().find(|(length, _)| count(*length) > 0).map(|(length, unit)| counted(count(*length), unit));
        match (span, self <= now) {
            (Some(span), true) => format!("{span} ago"),
            (Some(span), false) => format!("in {span}"),
            (None, true) => "just now".into(),
            (None, false) => "in under a minute".into(),
        }
    }
}

impl<Zone: chrono::TimeZone> From<DateTime<Zone>> for Time {
    fn from(moment: DateTime<Zone>) -> Self {
        Self(moment.timestamp_micros())
    }
}

fn micros(span: Duration) -> i64 {
    i64::try_from(span.as_micros()).unwrap_or(i64::MAX)
}

impl ops::Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(micros(span))).min(Self::END)
    }
}

impl ops::Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(micros(span)))
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let date = || NaiveDate::parse_from_str(text, "%Y-%m-%d").ok().filter(|_| text.len() == "2026-08-20".len());
        // An unescaped `+` in a query string arrives as a space.
        let with_plus =
            || text.rsplit_once(' ').and_then(|(at, zone)| DateTime::parse_from_rfc3339(&format!("{at}+{zone}")).ok());
        let moment = DateTime::parse_from_rfc3339(text).ok().or_else(with_plus).map(Self::from);
        moment
            .or_else(|| date().map(Self::start_of))
            .filter(|time| (1..=9999).contains(&time.utc().year()))
            .ok_or_else(|| format!("`{}` is not a time. Write 2026-08-20 or 2026-08-20T09:00:00Z.", excerpt(text)))
    }
}

impl Time {
    /// Writes RFC 3339 without allocating. A check writes sixteen timestamps, and chrono would make a string for each.
    fn spelled(self) -> [u8; 27] {
        let (moment, mut text) = (self.utc().naive_utc(), *b"0000-00-00T00:00:00.000000Z");
        let mut fill = |place: ops::Range<usize>, mut number: u32| {
            for digit in text[place].iter_mut().rev() {
                (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
            }
        };
        fill(0..4, moment.year().unsigned_abs());
        fill(5..7, moment.month());
        fill(8..10, moment.day());
        fill(11..13, moment.hour());
        fill(14..16, moment.minute());
        fill(17..19, moment.second());
        fill(20..26, moment.nanosecond() / 1000);
        text
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::str::from_utf8(&self.spelled()).map_err(|_| fmt::Error)?)
    }
}

serde_as_text!(
    Time,
    "RFC 3339 in UTC with microseconds. Input takes any offset, or a date for 00:00 UTC.",
    "2026-08-20T09:00:00.000000Z",
    |time, serializer| serializer
        .serialize_str(std::str::from_utf8(&time.spelled()).map_err(serde::ser::Error::custom)?)
);
