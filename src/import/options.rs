//! What the person importing can say about the file. The command, the route and the UI take the same options.

use std::fmt;
use std::str::FromStr;

use chrono::NaiveDate;
use chrono_tz::Tz;
use serde::Deserialize;
use utoipa::IntoParams;

use super::cells::dates::DateOrder;
use super::cells::dates::{has_time, in_zone};
use super::formats::grid::Grid;
use super::layouts::fields::{Field, squeezed};
use domain::decide::claims::import::{Checked, FURTHEST_EAST};
use domain::types::currency::Currency;
use domain::types::interval::Interval;
use domain::types::names::{Email, Label};
use domain::types::numeral::DecimalMark;
use domain::types::serde_text::serde_as_text;
use domain::types::time::Time;

#[derive(Clone, Debug, Default, Deserialize, IntoParams, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Options {
    /// Say what would change, and change nothing.
    #[arg(long, env = "CLAIMS_DRY_RUN", value_parser = clap::builder::BoolishValueParser::new())]
    #[param(required = false)]
    pub dry_run: bool,
    /// The owner of rows that name none.
    #[arg(long, env = "CLAIMS_OWNER", value_name = "EMAIL")]
    #[param(inline)]
    pub owner: Option<Email>,
    /// The review interval of rows that have none, such as "90 days".
    #[arg(long, env = "CLAIMS_REVIEW_INTERVAL", value_name = "DURATION")]
    #[param(inline)]
    pub review_interval: Option<Interval>,
    /// The currency of prices that name none.
    #[arg(long, env = "CLAIMS_CURRENCY", value_name = "CODE")]
    #[param(inline)]
    pub currency: Option<Currency>,
    /// When the rows that have no date were last checked: a date, a time or "today".
    #[arg(long, env = "CLAIMS_LAST_CHECKED", value_name = "DATE")]
    #[param(inline)]
    pub last_checked: Option<LastChecked>,
    /// Settles 1.299: "point" or "comma" is the decimal mark.
    #[arg(long, env = "CLAIMS_DECIMAL", value_name = "MARK")]
    #[param(inline)]
    pub decimal: Option<DecimalMark>,
    /// Settles 03/04/2026: "dmy" or "mdy".
    #[arg(long, env = "CLAIMS_DATE_ORDER", value_name = "ORDER")]
    #[param(inline)]
    pub date_order: Option<DateOrder>,
    /// Which column holds what, such as "sku=Item no;value=Retail price".
    #[arg(long, env = "CLAIMS_COLUMNS", value_name = "MAPPING")]
    #[param(inline)]
    pub columns: Option<Mapping>,
    /// The sheet of a workbook to read.
    #[arg(long, env = "CLAIMS_SHEET", value_name = "NAME")]
    pub sheet: Option<String>,
    /// Rows to leave out, such as "5,12".
    #[arg(long, env = "CLAIMS_SKIP_ROWS", value_name = "ROWS")]
    #[param(inline)]
    pub skip_rows: Option<RowNumbers>,
    /// The zone of dates and times that name none, such as "Australia/Sydney". It defaults to UTC.
    #[arg(long, env = "CLAIMS_TIME_ZONE", value_name = "ZONE")]
    #[param(inline)]
    pub time_zone: Option<Zone>,
    /// Give this tag to what the file lists, and retire the claims with this tag that it no longer lists.
    #[arg(long, env = "CLAIMS_PRUNE", value_name = "TAG")]
    #[param(inline)]
    pub prune: Option<Label>,
}

impl Options {
    /// Returns a copy of the options without the pairs of `columns` that name no column of this table.
    pub fn for_columns_of(&self, grid: &Grid) -> Self {
        let first_row =
            grid.rows().take(usize::from(grid.names.is_none())).flat_map(|row| row.cells()).map(|(_, cell)| cell.text);
        let names: Vec<String> =
            grid.names.iter().flatten().map(|name| &**name).chain(first_row).map(squeezed).collect();
        let mut options = self.clone();
        options.columns.iter_mut().for_each(|Mapping(pairs)| pairs.retain(|(_, name)| names.contains(&squeezed(name))));
        options
    }

    pub fn zone(&self) -> Tz {
        self.time_zone.map_or(Tz::UTC, |Zone(zone)| zone)
    }

    /// Turns a given day or time into a last check, and marks whether the day is today.
    /// If no zone is given, a day counts as today if it is today anywhere from UTC eastwards.
    pub fn checked(&self, given: LastChecked, now: Time) -> Checked {
        let day_at = |time: Time| time.utc().with_timezone(&self.zone()).date_naive();
        let day = match given {
            LastChecked::At(at) => return Checked { at, is_today: false },
            LastChecked::Day(day) => day,
            LastChecked::Today => day_at(now),
        };
        let latest = if self.time_zone.is_some() { now } else { now + FURTHEST_EAST };
        Checked { at: in_zone(day.into(), self.zone()), is_today: (day_at(now)..=day_at(latest)).contains(&day) }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum LastChecked {
    Today,
    Day(NaiveDate),
    At(Time),
}

impl FromStr for LastChecked {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            text if text.eq_ignore_ascii_case("today") => Ok(Self::Today),
            text => text.parse().map(|at: Time| if has_time(text) { Self::At(at) } else { Self::Day(at.day()) }),
        }
    }
}

impl fmt::Display for LastChecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Today => f.write_str("today"),
            Self::Day(day) => day.fmt(f),
            Self::At(at) => at.fmt(f),
        }
    }
}

serde_as_text!(LastChecked, "A date, an RFC 3339 time or `today`.", "2026-08-20");

#[derive(Clone, Copy, Debug)]
pub struct Zone(pub Tz);

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().map(Self).map_err(|_| "write a time zone's name, such as Europe/London.".into())
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

serde_as_text!(Zone, "An IANA time zone.", "Australia/Sydney");

#[derive(Clone, Debug, Default)]
pub struct Mapping(pub Vec<(Field, String)>);

impl FromStr for Mapping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pair = |pair: &str| {
            let (field, header) = pair
                .split_once('=')
                .ok_or("write FIELD=HEADER pairs with `;` between them, such as sku=Item no;value=Retail price.")?;
            let field = field
                .trim()
                .to_lowercase()
                .replace("price", "value")
                .replace("name", "statement")
                .replace("sale_value", "sale_price");
            Ok((field.parse().map_err(|known| format!("before `=`, {known}"))?, header.trim().to_owned()))
        };
        text.split(';').filter(|pair| !pair.trim().is_empty()).map(pair).collect::<Result<_, String>>().map(Self)
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|(field, header)| format!("{field}={header}")).collect::<Vec<_>>().join(";"))
    }
}

serde_as_text!(Mapping, "FIELD=HEADER pairs with `;` between them.", "sku=Item no;value=Retail price");

#[derive(Clone, Debug, Default)]
pub struct RowNumbers(pub std::collections::BTreeSet<usize>);

impl FromStr for RowNumbers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split(',').map(|number| number.trim().parse()).collect::<Result<_, _>>();
        numbers.map(Self).map_err(|_| "write row numbers with commas between them, such as 5,12.".into())
    }
}

impl fmt::Display for RowNumbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
    }
}

serde_as_text!(RowNumbers, "Row numbers with commas between them.", "5,12");
