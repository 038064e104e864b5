//! Serves lists a page at a time.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use domain::ledger::table::Record;
use domain::limits;
use domain::types::rejection::Rejection;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Send it as `cursor` for the next page. Null on the last.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// `found` was read with `Limit::probe`: one item over the limit shows that there is another page.
    pub fn cut(mut found: Vec<T>, limit: Limit, place: impl Fn(&T) -> String) -> Self {
        let has_more = found.len() > limit.get();
        found.truncate(limit.get());
        Self { next_cursor: found.last().filter(|_| has_more).map(|last| Cursor::at(&place(last))), items: found }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}

/// Items on a page.
#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(try_from = "usize")]
#[schema(minimum = 1, maximum = 1000)]
pub struct Limit(usize);

impl Limit {
    pub const fn of(items: usize) -> Self {
        Self(items)
    }

    pub fn get(self) -> usize {
        self.0
    }

    pub fn probe(self) -> usize {
        self.0 + 1
    }
}

impl Default for Limit {
    fn default() -> Self {
        Self(limits::PAGE_DEFAULT)
    }
}

impl TryFrom<usize> for Limit {
    type Error = String;

    fn try_from(items: usize) -> Result<Self, String> {
        if (1..=limits::PAGE_MAX).contains(&items) {
            Ok(Self(items))
        } else {
            Err(format!("ask for 1 to {} items.", limits::PAGE_MAX))
        }
    }
}

/// The `next_cursor` of the page before.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String)]
pub struct Cursor(Option<String>);

const NOT_A_CURSOR: &str = "send the `next_cursor` of this list's last page, unchanged.";

impl Cursor {
    pub fn at(place: &str) -> String {
        hex::encode(place)
    }

    pub fn text(&self) -> Option<&str> {
        self.0.as_deref()
    }

    /// Returns the number of items already seen, which is what the cursor of a ranked list holds.
    pub fn offset(&self) -> Result<usize, Rejection> {
        Ok(self.number()?.map_or(0, |seen| usize::try_from(seen).unwrap_or(usize::MAX)))
    }

    pub fn number(&self) -> Result<Option<u64>, Rejection> {
        self.text().map(|text| text.parse().map_err(|_| Rejection::invalid("cursor", NOT_A_CURSOR))).transpose()
    }
}

impl TryFrom<String> for Cursor {
    type Error = &'static str;

    fn try_from(cursor: String) -> Result<Self, Self::Error> {
        let place = hex::decode(cursor)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok())
            .filter(|place| !place.contains('\0'));
        place.map(|place| Self(Some(place).filter(|place| !place.is_empty()))).ok_or(NOT_A_CURSOR)
    }
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

impl Paging {
    /// Returns a page of a short list that was read whole. The records must be in the order of their ids.
    pub fn of<R: Record>(&self, all: impl Iterator<Item = R>) -> Page<R> {
        let rest = all.filter(|record| Some(record.id()) > self.cursor.text());
        Page::cut(rest.take(self.limit.probe()).collect(), self.limit, |record| record.id().to_owned())
    }
}
