//! Reads whole tables a page at a time, for `verify`.

use crate::store::db::row::Row;
use crate::store::db::sql::{Param, Sql, select, sql};
use crate::store::{Connection, Result};
use domain::limits;

pub struct Scan {
    table: String,
    columns: Vec<&'static str>,
    /// These are the positions in `columns` of the columns that order the scan.
    key: Vec<usize>,
    /// This is the key of the last row that was read.
    after: Option<Vec<Param>>,
}

impl Scan {
    pub fn new(table: &str, columns: &[&'static str], key: &[&str]) -> Self {
        let key = key.iter().filter_map(|name| columns.iter().position(|column| column == name)).collect();
        Self { table: table.to_owned(), columns: columns.to_vec(), key, after: None }
    }

    fn rest(&self, columns: &[&str], limit: usize) -> Sql {
        let key = self.key.iter().map(|place| self.columns[*place]).collect::<Vec<_>>().join(", ");
        let after = self
            .after
            .clone()
            .map(|params| Sql { text: format!("WHERE ({key}) > ({})", vec!["?"; params.len()].join(", ")), params });
        select(columns)
            .then(sql!(format!("FROM {}", self.table)))
            .then(after.unwrap_or_default())
            .then(sql!(format!("ORDER BY {key} LIMIT ?"), limit))
    }

    /// Returns the next rows, with cells of the types that `like` has. The list is empty at the table's end.
    pub async fn next(&mut self, db: &mut Connection, like: &[Param]) -> Result<Vec<Vec<Param>>> {
        let cells = |row: &Row| {
            let cell = |(column, like): (usize, &Param)| {
                Ok(if matches!(like, Param::Int(_)) {
                    Param::Int(row.get(column)?)
                } else {
                    Param::Text(row.get(column)?)
                })
            };
            like.iter().enumerate().map(cell).collect::<Result<Vec<_>>>()
        };
        let rows = db.all(self.rest(&self.columns, 4 * limits::SCAN_PAGE), cells).await?;
        if let Some(last) = rows.last() {
            self.after = Some(self.key.iter().map(|place| last[*place].clone()).collect());
        }
        Ok(rows)
    }

    pub async fn has_more(&self, db: &mut Connection) -> Result<bool> {
        Ok(!db.fetch(self.rest(&["1"], 1)).await?.is_empty())
    }
}
