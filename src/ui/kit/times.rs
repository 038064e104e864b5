//! Times as a person types and reads them: always in their own zone.

use chrono::{NaiveDate, NaiveDateTime};

use super::form::Form;
use super::frame::Frame;
use crate::import::DateOrder;
use crate::import::cells::dates;
use domain::types::time::Time;

impl Frame {
    /// Reads a field as a time in the person's zone. The result is `None` if the field is empty or wrong.
    pub fn time_in(&self, form: &Form, name: &str) -> Option<Time> {
        let text: String = form.optional(name)?;
        // A number alone would be taken for a spreadsheet's count of days.
        let read = |order| dates::read(&text, order, self.zone).filter(|_| text.parse::<f64>().is_err());
        let time = match (read(DateOrder::DayFirst), read(DateOrder::MonthFirst)) {
            (Some(one), Some(other)) if one != other => {
                Err("The day or the month may be first. Write it like 2027-01-31.")
            }
            (one, other) => one.or(other).ok_or("This is not a time. Write it like 2027-01-31, or 2027-01-31 09:00."),
        };
        form.noting(name, time)
    }

    pub fn required_time_in(&self, form: &Form, name: &str) -> Option<Time> {
        form.required::<String>(name).and_then(|_| self.time_in(form, name))
    }

    /// Returns the shortest text that reads back as this time.
    pub fn as_typed(&self, time: Time) -> String {
        let local = time.utc().with_timezone(&self.zone);
        let mut texts = ["%Y-%m-%d", "%Y-%m-%d %H:%M"].into_iter().map(|form| local.format(form).to_string());
        texts
            .find(|text| dates::read(text, DateOrder::DayFirst, self.zone) == Some(time))
            .unwrap_or_else(|| local.to_rfc3339())
    }

    pub fn time_hint(&self) -> String {
        format!("2027-01-31, or 2027-01-31 09:00, in {}.", self.zone.name())
    }

    pub fn day(&self, time: &Time) -> String {
        time.utc().with_timezone(&self.zone).format("%-d %b %Y").to_string()
    }

    pub fn moment(&self, time: &Time) -> String {
        time.utc().with_timezone(&self.zone).format("%-d %b %Y, %H:%M %Z").to_string()
    }

    pub fn ago(&self, time: &Time) -> String {
        time.relative_to(self.now)
    }

    /// Formats a field's old or new value for the person. Times, which the API gives in UTC, are put in their zone.
    pub fn field_value(&self, field: &str, text: &str) -> String {
        let scheduled = || {
            let (value, rest) = text.rsplit_once(" from ").filter(|_| field == "next")?;
            let midnight = |_| NaiveDate::parse_and_remainder(rest, "%d %B %Y").map(|(day, rest)| (day.into(), rest));
            let (from, rest) =
                NaiveDateTime::parse_and_remainder(rest, "%d %B %Y, %H:%M UTC").or_else(midnight).ok()?;
            Some(format!("{} from {}{rest}", self.amounts(value), self.moment(&from.and_utc().into())))
        };
        let time = text.parse().ok().filter(|_| field.ends_with("_at"));
        time.map(|time| self.moment(&time)).or_else(scheduled).unwrap_or_else(|| self.amounts(text))
    }
}
