//! One row of either database.

use std::str::FromStr;

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Postgres, Row as _, Sqlite};

use crate::store::{Result, StoreError};
use domain::types::stored;
use domain::types::time::Time;

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Row {
    pub(crate) fn get<'r, T: sqlx::Decode<'r, Sqlite> + sqlx::Decode<'r, Postgres>>(
        &'r self,
        column: usize,
    ) -> Result<T> {
        Ok(match self {
            Self::Sqlite(row) => row.try_get_unchecked(column)?,
            Self::Postgres(row) => row.try_get_unchecked(column)?,
        })
    }

    pub(crate) fn count(&self, column: usize) -> Result<u64> {
        u64::try_from(self.get::<i64>(column)?).map_err(|_| StoreError::Corrupt("a count is negative".into()))
    }

    pub(crate) fn time(&self, column: usize) -> Result<Option<Time>> {
        Ok(self.get::<Option<i64>>(column)?.map(Time))
    }

    pub(crate) fn json<T: serde::de::DeserializeOwned>(&self, column: usize) -> Result<T> {
        Ok(stored::from_json(self.get(column)?)?)
    }

    pub(crate) fn parsed<T: FromStr<Err = String>>(&self, column: usize) -> Result<T> {
        stored::from_text(self.get(column)?).map_err(StoreError::Corrupt)
    }

    /// An erased personal part is null on PostgreSQL and blank on SQLite: see `erase_personal`.
    pub(crate) fn personal(&self, column: usize) -> Result<Option<String>> {
        Ok(self.get::<Option<&str>>(column)?.filter(|text| !text.bytes().all(|byte| byte == b' ')).map(str::to_owned))
    }
}
