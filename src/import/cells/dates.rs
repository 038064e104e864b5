//! Dates as spreadsheets spell them.

use chrono::{DateTime, Days, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use chrono_tz::Tz;

use domain::types::serde_text::string_enum;
use domain::types::time::Time;

string_enum! {
    DateOrder { DayFirst = "dmy", MonthFirst = "mdy" }
}

/// Returns the moment that the text names, if it is a date when read in this order of day and month.
/// Most spellings are the same in both orders. `zone` applies to a time that names no zone.
pub fn read(text: &str, order: DateOrder, zone: Tz) -> Option<Time> {
    let text = text.trim();
    let zoned = || {
        ["%Y-%m-%dT%H:%M%#z", "%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f %#z"]
            .iter()
            .find_map(|form| DateTime::parse_from_str(text, form).ok())
    };
    let exact = text
        .parse()
        .ok()
        .filter(|_| has_time(text))
        .or_else(|| zoned().or_else(|| DateTime::parse_from_rfc2822(text).ok()).map(Time::from));
    let without_zone = text.trim_end_matches("UTC").trim_end_matches('Z').trim_end();
    let local = || {
        let (day, time) = split_time(without_zone)?;
        Some(calendar(day, order)?.and_time(time))
    };
    let zone = if without_zone == text { zone } else { Tz::UTC };
    let moment = exact.or_else(|| Some(in_zone(serial(text).map(|time| time.utc().naive_utc()).or_else(local)?, zone)));
    moment.filter(|moment| (Time(0)..=Time::END).contains(moment))
}

/// Returns the moment of a local time. A time that a change of the clocks skips is taken as an hour later.
pub fn in_zone(local: NaiveDateTime, zone: Tz) -> Time {
    let at = |local: NaiveDateTime| local.and_local_timezone(zone).earliest();
    at(local)
        .or_else(|| at(local.checked_add_signed(TimeDelta::hours(1))?))
        .map_or_else(|| local.and_utc().into(), Time::from)
}

pub fn end_of_day(time: Time, zone: Tz) -> Time {
    time.utc()
        .with_timezone(&zone)
        .date_naive()
        .succ_opt()
        .map_or(Time::END, |next| in_zone(next.into(), zone).min(Time::END))
}

pub fn has_time(text: &str) -> bool {
    text.contains(':')
}

/// Reads a spreadsheet's count of days since the end of 1899. The range keeps a year or a price from passing for one.
fn serial(text: &str) -> Option<Time> {
    let days: f64 = text.replace(',', ".").parse().ok().filter(|days| (30_000.0..80_000.0).contains(days))?;
    let day = NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(Days::new(days as u64))?;
    Some(Time::start_of(day) + std::time::Duration::from_secs((days.fract() * 86_400.0).round() as u64))
}

fn split_time(text: &str) -> Option<(&str, NaiveTime)> {
    let Some(colon) = text.find(':') else { return Some((text, NaiveTime::MIN)) };
    let day = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let clock = text[day.len()..].to_uppercase();
    let time = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"]
        .iter()
        .find_map(|form| NaiveTime::parse_from_str(&clock, form).ok())?;
    Some((day.trim_end_matches(['T', ' ', ',']), time))
}

fn calendar(text: &str, order: DateOrder) -> Option<NaiveDate> {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let lowered = text.to_lowercase();
    let numbers: Vec<&str> = lowered.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let is_filler =
        |word: &str| ["st", "nd", "rd", "th", "of"].contains(&word) || word.parse::<chrono::Weekday>().is_ok();
    let words: Vec<&str> =
        lowered.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty() && !is_filler(word)).collect();
    let month_named = |word: &str| {
        (1..).zip(MONTHS).find(|(_, name)| word.len() >= 3 && name.starts_with(word)).map(|(month, _)| month)
    };
    let (year, month, day): (&str, u32, &str) = match (&numbers[..], &words[..]) {
        ([packed], []) if packed.len() == 8 => (&packed[..4], packed[4..6].parse().ok()?, &packed[6..]),
        ([year, month, day], []) if year.len() == 4 => (year, month.parse().ok()?, day),
        // Nobody puts the month first with points between.
        ([day, month, year], []) if order == DateOrder::DayFirst || text.contains('.') => {
            (year, month.parse().ok()?, day)
        }
        ([month, day, year], []) => (year, month.parse().ok()?, day),
        ([year, day], [month]) if year.len() == 4 => (year, month_named(month)?, day),
        ([day, year], [month]) => (year, month_named(month)?, day),
        _ => return None,
    };
    let century = match year.len() {
        2 => 2000,
        4 => 0,
        _ => return None,
    };
    NaiveDate::from_ymd_opt(century + year.parse::<i32>().ok()?, month, day.parse().ok()?)
}
