//! A length of time that may count calendar months.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use chrono::Months;

use super::prose::{counted, excerpt};
use super::serde_text::serde_as_text;
use super::stored;
use super::time::Time;
use crate::limits;

const DAY: u64 = 86_400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    months: u32,
    seconds: u64,
}

impl Interval {
    pub const DAILY: Self = Self::seconds(DAY);

    pub const fn seconds(seconds: u64) -> Self {
        Self { months: 0, seconds }
    }

    const fn months(months: u32) -> Self {
        Self { months, seconds: 0 }
    }

    pub fn after(self, start: Time) -> Time {
        let start = match self.months {
            0 => start,
            months => start.utc().checked_add_months(Months::new(months)).map_or(Time::END, Time::from),
        };
        start + Duration::from_secs(self.seconds)
    }

    /// Counts a month as 30 days, so that two intervals can be compared.
    pub fn nominal(self) -> Duration {
        Duration::from_secs(u64::from(self.months) * 30 * DAY + self.seconds)
    }

    fn parts(self) -> impl Iterator<Item = (u64, char, &'static str)> {
        let (months, seconds) = (u64::from(self.months), self.seconds);
        [
            (months / 12, 'Y', "year"),
            (months % 12, 'M', "month"),
            (seconds / DAY, 'D', "day"),
            (seconds % DAY / 3600, 'H', "hour"),
            (seconds % 3600 / 60, 'M', "minute"),
            (seconds % 60, 'S', "second"),
        ]
        .into_iter()
        .filter(|(count, ..)| *count > 0)
    }

    /// Writes the interval as a person would type it, such as `3 months`.
    pub fn in_words(self) -> String {
        self.parts().map(|(count, _, unit)| counted(count, unit)).collect::<Vec<_>>().join(" ")
    }

    fn plus(self, count: u32, unit: Self) -> Option<Self> {
        Some(Self {
            months: self.months.checked_add(unit.months.checked_mul(count)?)?,
            seconds: self.seconds.checked_add(unit.seconds.checked_mul(count.into())?)?,
        })
    }
}

fn named(word: &str) -> Option<Interval> {
    Some(match word {
        "hourly" => Interval::seconds(3600),
        "daily" => Interval::DAILY,
        "weekly" => Interval::seconds(7 * DAY),
        "fortnightly" => Interval::seconds(14 * DAY),
        "monthly" => Interval::months(1),
        "quarterly" => Interval::months(3),
        "yearly" | "annually" | "annual" => Interval::months(12),
        _ => return None,
    })
}

fn unit(word: &str) -> Option<Interval> {
    Some(match word {
        "s" | "sec" | "secs" | "second" | "seconds" => Interval::seconds(1),
        "min" | "mins" | "minute" | "minutes" => Interval::seconds(60),
        "h" | "hr" | "hrs" | "hour" | "hours" => Interval::seconds(3600),
        "d" | "day" | "days" => Interval::DAILY,
        "w" | "wk" | "wks" | "week" | "weeks" => Interval::seconds(7 * DAY),
        "mo" | "mos" | "month" | "months" => Interval::months(1),
        "quarter" | "quarters" => Interval::months(3),
        "y" | "yr" | "yrs" | "year" | "years" => Interval::months(12),
        _ => return None,
    })
}

/// Adds up `COUNT UNIT` pairs. In ISO 8601 `m` is a month or a minute by its place, so the caller says which.
fn sum(mut text: &str, mut total: Interval, m: Option<Interval>) -> Option<Interval> {
    while !text.is_empty() {
        let (count, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        let (word, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let word = word.trim();
        total = total.plus(count.parse().ok()?, if word == "m" { m? } else { unit(word)? })?;
        text = rest;
    }
    Some(total)
}

impl FromStr for Interval {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let lowered = written.trim().to_lowercase();
        let text = lowered.strip_prefix("every ").unwrap_or(&lowered);
        let zero = Self::seconds(0);
        let read = match text.strip_prefix('p') {
            Some(iso) => {
                let (date, time) = iso.split_once('t').unwrap_or((iso, ""));
                sum(date, zero, unit("month")).and_then(|date| sum(time, date, unit("minute")))
            }
            None => named(text).or_else(|| sum(text, zero, None)),
        };
        let longest = Duration::from_secs(u64::from(limits::INTERVAL_YEARS) * 366 * DAY);
        let written = excerpt(written);
        match read {
            Some(interval) if stored::is_being_read() || (interval != zero && interval.nominal() <= longest) => {
                Ok(interval)
            }
            Some(_) => Err(format!("`{written}` must be more than zero and at most {} years.", limits::INTERVAL_YEARS)),
            None if sum(text, zero, unit("minute")).is_some() => {
                Err(format!("`{written}` is ambiguous. Write `min` for minutes or `months` for months."))
            }
            None => {
                Err(format!("`{written}` is not a duration. Write one like `90 days`, `3 months`, `12h` or `P90D`."))
            }
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("P")?;
        let mut in_time = false;
        for (count, letter, unit) in self.parts() {
            if !in_time && matches!(unit, "hour" | "minute" | "second") {
                in_time = true;
                f.write_str("T")?;
            }
            write!(f, "{count}{letter}")?;
        }
        Ok(())
    }
}

serde_as_text!(Interval, "ISO 8601. Input also takes `90d`, `90 days`, `3 months`, `12h`, `15 min`, `weekly`.", "P90D");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        for (written, iso) in [
            ("P90D", "P90D"),
            ("90d", "P90D"),
            ("90 Days", "P90D"),
            ("3 months", "P3M"),
            ("12h", "PT12H"),
            ("15 min", "PT15M"),
            ("PT15M", "PT15M"),
            ("2s", "PT2S"),
            ("weekly", "P7D"),
            ("quarterly", "P3M"),
        ] {
            assert_eq!(written.parse::<Interval>().unwrap().to_string(), iso);
        }
        assert!("3m".parse::<Interval>().unwrap_err().contains("ambiguous"));
        for wrong in ["", "P", "0d", "90", "-1d", "1.5d", "999 years"] {
            assert!(wrong.parse::<Interval>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn months_follow_the_calendar() {
        let end = Interval::months(1).after("2026-01-31".parse().unwrap());
        assert_eq!(end, "2026-02-28".parse().unwrap());
    }
}
