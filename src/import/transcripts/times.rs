//! When a message was sent, as logs write that.

use chrono_tz::Tz;

use super::{TranscriptHints, wrong};
use crate::import::cells::dates;
use crate::import::cells::poll::Poll;
use crate::import::{DateOrder, Unreadable, Zone};
use domain::types::prose::excerpt;
use domain::types::time::Time;

/// A log may give a time under these squeezed names, the best first. `at` is our own name for it.
pub const TIME_NAMES: &str = "at timestamp createdat sentat datetime created ts date time";

#[derive(Clone)]
pub struct WrittenTime {
    pub line: usize,
    pub name: String,
    pub text: String,
}

pub struct Times {
    order: DateOrder,
    zone: Tz,
}

/// Reads a time as the import reads a date, or as a count of seconds, milliseconds or finer units since 1970.
pub fn time_of(text: &str, order: DateOrder, zone: Tz) -> Option<Time> {
    let whole = text.split('.').next().unwrap_or("");
    let microseconds_in_one = match whole.len() {
        10 => 1e6,
        13 => 1e3,
        16 => 1.0,
        19 => 1e-3,
        _ => return dates::read(text, order, zone),
    };
    let count = text.parse::<f64>().ok().filter(|_| whole.bytes().all(|byte| byte.is_ascii_digit()));
    count.map(|count| Time((count * microseconds_in_one) as i64)).or_else(|| dates::read(text, order, zone))
}

pub fn is_a_time(text: &str) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().any(|order| time_of(text, order, Tz::UTC).is_some())
}

impl Times {
    pub fn settled_by<'a>(
        all: impl Iterator<Item = &'a WrittenTime>,
        hints: TranscriptHints,
    ) -> Result<Self, Unreadable> {
        let mut poll = Poll::new([DateOrder::DayFirst, DateOrder::MonthFirst]);
        for WrittenTime { line, text, .. } in all.filter(|_| hints.date_order.is_none()) {
            poll.hear(*line, text, |order| time_of(text, order, Tz::UTC));
        }
        let polled = poll.result().map_err(|(line, text)| {
            let text = excerpt(text);
            wrong(line, format!("`{text}` is ambiguous: it may have the day or the month first, and no other date shows which. Give the `date_order` option: dmy or mdy."))
        })?;
        Ok(Self { order: hints.date_order.unwrap_or(polled), zone: hints.time_zone.map_or(Tz::UTC, |Zone(zone)| zone) })
    }

    pub fn read(&self, written: Option<&WrittenTime>) -> Result<Option<Time>, Unreadable> {
        let read = |WrittenTime { line, name, text }: &WrittenTime| {
            let detail = || {
                format!(
                    "`{name}`: `{}` is not a date as this file writes them. Write it like 2026-08-20 14:30.",
                    excerpt(text)
                )
            };
            time_of(text, self.order, self.zone).ok_or_else(|| wrong(*line, detail()))
        };
        written.map(read).transpose()
    }
}
