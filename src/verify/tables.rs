//! Holds the tables that people query against what the replay of the ledger says they should be.
//!
//! Tables that grow with the checks are compared by a sum of row digests, which needs no memory for the rows.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::domain::ledger::replay::{Flaw, Replayed};
use crate::domain::ledger::state::State;
use crate::domain::ledger::table::Table;
use crate::domain::limits;
use crate::domain::records::escalation::Escalation;
use crate::domain::records::outcome::Outcome;
use crate::store::db::connection::Row;
use crate::store::db::sql::{Param, sql};
use crate::store::tables::index::{self, CHECK_COLUMNS, NODE_COLUMNS, TERM_COLUMNS};
use crate::store::tables::ledger;
use crate::store::tables::records::{self, StoredRecord};
use crate::store::{Connection, Result};

const PAGE: usize = 4 * limits::SCAN_PAGE;

/// What a table should add up to.
struct Expected {
    columns: Vec<String>,
    /// The columns that order it.
    key: &'static str,
    /// A row to take the columns' types from.
    sample: Option<Vec<Param>>,
    sum: u64,
}

pub struct Comparison {
    /// Drawn for each run, so that nobody can prepare rows whose digests cancel out.
    seed: u64,
    tables: BTreeMap<String, Expected>,
    checks_ahead: VecDeque<Vec<Param>>,
    last_check: u64,
}

fn digest(seed: u64, row: &[Param]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (seed, row).hash(&mut hasher);
    hasher.finish()
}

fn cells(row: &Row, like: &[Param]) -> Result<Vec<Param>> {
    let cell = |(column, like): (usize, &Param)| {
        Ok(if matches!(like, Param::Int(_)) { Param::Int(row.get(column)?) } else { Param::Text(row.get(column)?) })
    };
    like.iter().enumerate().map(cell).collect()
}

impl Comparison {
    pub fn new(seed: u64) -> Self {
        Self { seed, tables: BTreeMap::new(), checks_ahead: VecDeque::new(), last_check: 0 }
    }

    fn expect(
        &mut self,
        table: &str,
        key: &'static str,
        columns: impl FnOnce() -> Vec<&'static str>,
        rows: Vec<Vec<Param>>,
    ) -> &mut Expected {
        let new =
            || Expected { columns: columns().into_iter().map(str::to_owned).collect(), key, sample: None, sum: 0 };
        let expected = self.tables.entry(table.to_owned()).or_insert_with(new);
        for row in rows {
            expected.sum = expected.sum.wrapping_add(digest(self.seed, &row));
            expected.sample.get_or_insert(row);
        }
        expected
    }

    fn expect_records<'a, R: StoredRecord + 'a>(
        &mut self,
        all: impl IntoIterator<Item = &'a R>,
    ) -> Result<&mut Expected> {
        let rows = all.into_iter().map(records::row).collect::<Result<_>>()?;
        Ok(self.expect(R::TABLE, "id", records::column_names::<R>, rows))
    }

    fn expect_versions<R: StoredRecord>(&mut self, table: &mut Table<R>) -> Result<()> {
        table.take_changed();
        let rows = table
            .take_versions()
            .iter()
            .map(|(stamp, record)| records::version_row(stamp, &**record))
            .collect::<Result<_>>()?;
        self.expect(&format!("{}_versions", R::TABLE), "id, seq", records::version_column_names::<R>, rows);
        Ok(())
    }

    /// Call after each replayed line.
    pub async fn follow(
        &mut self,
        db: &mut Connection,
        replayed: &Replayed,
        state: &mut State,
    ) -> Result<Option<Flaw>> {
        let Replayed { entry, personal, nodes } = replayed;
        self.expect(
            "terms",
            TERM_COLUMNS,
            || TERM_COLUMNS.split(", ").collect(),
            index::term_rows(entry, personal.as_ref()).collect(),
        );
        let nodes = nodes.iter().map(index::node_row);
        self.expect("tree", "level, place", || NODE_COLUMNS.split(", ").collect(), nodes.collect());
        self.expect_records::<Escalation>(entry.change.escalations.iter().filter(|escalation| !escalation.is_open()))?;
        let replaced = entry
            .change
            .earlier_outcome
            .as_ref()
            .map(records::row)
            .transpose()?
            .map_or(0, |row| digest(self.seed, &row));
        let outcomes = self.expect_records::<Outcome>(&entry.change.outcome)?;
        outcomes.sum = outcomes.sum.wrapping_sub(replaced);
        state.escalations.take_changed();
        let Some(expected) = index::check_row(entry)? else {
            self.expect_versions(&mut state.claims)?;
            self.expect_versions(&mut state.people)?;
            self.expect_versions(&mut state.sources)?;
            return Ok(None);
        };
        if self.checks_ahead.is_empty() {
            let next = sql!(
                format!("SELECT {CHECK_COLUMNS} FROM checks WHERE seq > ? ORDER BY seq LIMIT ?"),
                self.last_check,
                PAGE
            );
            self.checks_ahead = db.all(next, |row| cells(row, &expected)).await?.into();
        }
        self.last_check = entry.seq;
        let differs = self.checks_ahead.pop_front() != Some(expected);
        Ok(differs.then(|| {
            Flaw::at(entry.seq, "the `checks` table, which `/checks` reads, lacks this check or has it changed")
        }))
    }

    pub async fn finish(mut self, db: &mut Connection, state: &State, entries: u64) -> Result<Option<Flaw>> {
        let head = ledger::head(db).await?;
        if head.seq != entries {
            return Ok(Some(Flaw::at(
                entries.min(head.seq) + 1,
                format!("the ledger has {entries} entries, but the register's head counts {}", head.seq),
            )));
        }
        if let Some(extra) = db
            .first(sql!("SELECT seq FROM checks WHERE seq > ? OR seq < 1 LIMIT 1", self.last_check), |row| {
                row.get::<i64>(0)
            })
            .await?
        {
            return Ok(Some(Flaw::overall(format!("the `checks` table has a check {extra} that the ledger does not"))));
        }
        if let Some(key) = edited_claim(db, state).await? {
            return Ok(Some(Flaw::overall(format!("the `claims` table has `{key}` otherwise than the ledger does"))));
        }
        self.expect_records(state.claims.all())?;
        self.expect_records(state.people.all())?;
        self.expect_records(state.keys.all())?;
        self.expect_records(state.sources.all())?;
        self.expect_records(state.webhooks.all())?;
        self.expect_records(state.escalations.all())?;
        self.expect_records(state.grants.all())?;
        self.expect_records(state.watches.all())?;
        self.expect_records(state.revisits.all())?;
        for (table, expected) in &self.tables {
            if !adds_up(db, table, expected, self.seed).await? {
                return Ok(Some(Flaw::overall(format!(
                    "the `{table}` table is not what the ledger gives: a row was changed, added or removed"
                ))));
            }
        }
        Ok(None)
    }
}

/// Names the claim, which a sum could not.
async fn edited_claim(db: &mut Connection, state: &State) -> Result<Option<String>> {
    let mut after = String::new();
    loop {
        let page = sql!("SELECT id, doc FROM claims WHERE id > ? ORDER BY id LIMIT ?", after.as_str(), PAGE);
        let rows: Vec<(String, String)> = db.all(page, |row| Ok((row.get(0)?, row.get(1)?))).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        for (id, doc) in rows {
            if state.claims.get(&id).map(serde_json::to_string).transpose()? != Some(doc) {
                return Ok(Some(id));
            }
            after = id;
        }
    }
}

async fn adds_up(db: &mut Connection, table: &str, expected: &Expected, seed: u64) -> Result<bool> {
    let Expected { columns, key, sample, .. } = expected;
    let Some(sample) = sample else {
        return Ok(db.fetch(sql!(format!("SELECT 1 FROM {table} LIMIT 1"))).await?.is_empty());
    };
    let key_places: Vec<usize> =
        key.split(", ").filter_map(|name| columns.iter().position(|column| column == name)).collect();
    let (mut sum, mut rest) = (0_u64, sql!(""));
    loop {
        let page = sql!(format!("SELECT {} FROM {table}", columns.join(", ")))
            .then(rest)
            .then(sql!(format!("ORDER BY {key} LIMIT ?"), PAGE));
        let rows = db.all(page, |row| cells(row, sample)).await?;
        sum = rows.iter().fold(sum, |sum, row| sum.wrapping_add(digest(seed, row)));
        let Some(last) = rows.last() else { return Ok(sum == expected.sum) };
        rest = sql!(format!("WHERE ({key}) > ({})", vec!["?"; key_places.len()].join(", ")));
        rest.params = key_places.iter().map(|place| last[*place].clone()).collect();
    }
}
