//! Compares the tables that people query with what the replay of the ledger says they should be.
//!
//! Tables that grow with the checks are compared by a sum of row digests, which needs no memory for the rows.
//! JSON is compared by what it means, so a record that an earlier release wrote need not have today's bytes.

use crate::store::tables::clock::Resets;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::db::sql::Param;
use crate::store::tables::index::{self, CHECK_COLUMNS, NODE_COLUMNS, Objection, TERM_COLUMNS};
use crate::store::tables::records::{self, StoredRecord};
use crate::store::tables::scanning::Scan;
use crate::store::tables::{head, reviews};
use crate::store::{Connection, Result};
use domain::claim::Claim;
use domain::ledger::replay::{Flaw, Replayed};
use domain::ledger::state::State;
use domain::ledger::table::RecordTable;
use domain::records::outcome::Outcome;
use domain::types::stored;

/// A record's row has its JSON in this column.
const DOC: usize = 1;

/// Rewrites a cell's JSON as this release would write a `T`. JSON that cannot be read stays as it is, and so differs.
fn respell<T: Serialize + DeserializeOwned>(cell: &mut Param) {
    if let Some(today) = cell.text().and_then(|json| serde_json::to_string(&stored::from_json::<T>(json).ok()?).ok()) {
        *cell = today.into();
    }
}

/// The sum that the digests of a table's rows should add up to, with the means to read that table.
struct Expected {
    scan: Scan,
    respell: fn(&mut [Param]),
    /// The columns' types are taken from this row.
    sample: Option<Vec<Param>>,
    sum: u64,
}

pub struct TableComparison {
    /// The seed is drawn for each run, so that nobody can prepare rows whose digests cancel out.
    seed: u64,
    tables: BTreeMap<String, Expected>,
    checks: Scan,
    checks_ahead: VecDeque<Vec<Param>>,
    resets: Resets,
}

fn digest(seed: u64, row: &[Param]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (seed, row).hash(&mut hasher);
    hasher.finish()
}

impl Expected {
    fn new(scan: Scan, respell: fn(&mut [Param])) -> Self {
        Self { scan, respell, sample: None, sum: 0 }
    }

    fn of_records<R: StoredRecord>(table: &str, columns: &[&'static str], key: &[&str]) -> Self {
        Self::new(Scan::new(table, columns, key), |row| respell::<R>(&mut row[DOC]))
    }

    fn add(&mut self, seed: u64, row: Vec<Param>) {
        self.sum = self.sum.wrapping_add(digest(seed, &row));
        self.sample.get_or_insert(row);
    }

    async fn adds_up(mut self, db: &mut Connection, seed: u64) -> Result<bool> {
        let Some(sample) = &self.sample else { return Ok(!self.scan.has_more(db).await?) };
        loop {
            let rows = self.scan.next(db, sample).await?;
            if rows.is_empty() {
                return Ok(self.sum == 0);
            }
            for mut row in rows {
                (self.respell)(&mut row);
                self.sum = self.sum.wrapping_sub(digest(seed, &row));
            }
        }
    }
}

impl TableComparison {
    pub fn new(seed: u64, resets: Resets) -> Self {
        let plain =
            |table: &str, columns, key| (table.to_owned(), Expected::new(Scan::new(table, columns, key), |_| ()));
        let tables = [
            plain("terms", TERM_COLUMNS, TERM_COLUMNS),
            plain("tree", NODE_COLUMNS, &["level", "place"]),
            plain("reviews", reviews::COLUMNS, &["seq"]),
        ];
        Self {
            seed,
            tables: tables.into(),
            checks: Scan::new("checks", CHECK_COLUMNS, &["seq"]),
            checks_ahead: VecDeque::new(),
            resets,
        }
    }

    fn expect_rows(&mut self, table: &str, rows: impl Iterator<Item = Vec<Param>>) {
        if let Some(expected) = self.tables.get_mut(table) {
            rows.for_each(|row| expected.add(self.seed, row));
        }
    }

    fn records<R: StoredRecord>(&mut self) -> &mut Expected {
        let new = || Expected::of_records::<R>(R::TABLE, &records::column_names::<R>(), &["id"]);
        self.tables.entry(R::TABLE.to_owned()).or_insert_with(new)
    }

    fn expect_records<'a, R: StoredRecord + 'a>(&mut self, all: impl IntoIterator<Item = &'a R>) -> Result<()> {
        let (seed, expected) = (self.seed, self.records::<R>());
        all.into_iter().try_for_each(|record| records::row(record).map(|row| expected.add(seed, row)))
    }

    fn expect_versions<R: StoredRecord>(&mut self, table: &mut RecordTable<R>) -> Result<()> {
        let name = records::versions_table::<R>();
        let new = Expected::of_records::<R>(&name, &records::version_column_names::<R>(), &["id", "seq"]);
        let expected = self.tables.entry(name).or_insert(new);
        table.take_changed();
        for (mut stamp, record) in table.take_versions() {
            stamp.at = self.resets.indexed_time(stamp.seq, stamp.at);
            expected.add(self.seed, records::version_row(&stamp, &*record)?);
        }
        Ok(())
    }

    /// Notes the rows that an entry should have left, and compares a check's row at once.
    /// Call it after each replayed line.
    pub async fn follow(
        &mut self,
        db: &mut Connection,
        replayed: &Replayed,
        state: &mut State,
    ) -> Result<Option<Flaw>> {
        let Replayed { entry, personal, nodes } = replayed;
        self.expect_rows("terms", index::term_rows(entry, personal.as_ref()));
        self.expect_rows("reviews", reviews::row(entry).into_iter());
        self.expect_rows("tree", nodes.iter().map(index::node_row));
        self.expect_records(entry.change.escalations.iter().filter(|escalation| !escalation.is_open()))?;
        self.expect_records(&entry.change.outcome)?;
        if let Some(earlier) = &entry.change.earlier_outcome {
            let (replaced, outcomes) = (digest(self.seed, &records::row(earlier)?), self.records::<Outcome>());
            outcomes.sum = outcomes.sum.wrapping_sub(replaced);
        }
        state.escalations.edit().take_changed();
        let Some(expected) = index::check_row(entry, self.resets.indexed_time(entry.seq, entry.at))? else {
            self.expect_versions(state.claims.edit())?;
            self.expect_versions(&mut state.people)?;
            self.expect_versions(&mut state.sources)?;
            return Ok(None);
        };
        if self.checks_ahead.is_empty() {
            self.checks_ahead = self.checks.next(db, &expected).await?.into();
        }
        let mut stored = self.checks_ahead.pop_front().unwrap_or_default();
        stored.last_mut().into_iter().for_each(respell::<Vec<Objection>>);
        Ok((stored != expected).then(|| {
            Flaw::at(entry.seq, "the `checks` table, which `/checks` reads, lacks this check or has it changed")
        }))
    }

    pub async fn finish(mut self, db: &mut Connection, state: &State, entries: u64) -> Result<(), Flaw> {
        let head = head::get(db).await?;
        if head.seq != entries {
            let cause = format!("the ledger has {entries} entries, but the register's head counts {}", head.seq);
            return Err(Flaw::at(entries.min(head.seq) + 1, cause));
        }
        if !self.checks_ahead.is_empty() || self.checks.has_more(db).await? {
            return Err(Flaw::overall("the `checks` table has a check that the ledger does not"));
        }
        compare_claims(db, state).await?;
        self.expect_records(state.claims.all()?)?;
        self.expect_records(state.people.all())?;
        self.expect_records(state.keys.all())?;
        self.expect_records(state.sources.all())?;
        self.expect_records(state.webhooks.all())?;
        self.expect_records(state.escalations.all()?)?;
        self.expect_records(state.grants.all()?)?;
        self.expect_records(state.watches.all()?)?;
        self.expect_records(state.revisits.all()?)?;
        for (table, expected) in self.tables {
            if !expected.adds_up(db, self.seed).await? {
                return Err(Flaw::overall(format!(
                    "the `{table}` table is not what the ledger gives: a row was changed, added or removed"
                )));
            }
        }
        Ok(())
    }
}

/// Compares the claims one by one, so that a flaw can name the claim, which a sum could not.
async fn compare_claims(db: &mut Connection, state: &State) -> Result<(), Flaw> {
    let mut scan = Scan::new(Claim::TABLE, &["id", "doc"], &["id"]);
    loop {
        let rows = scan.next(db, &[Param::Text(None), Param::Text(None)]).await?;
        if rows.is_empty() {
            return Ok(());
        }
        for row in rows {
            let (key, stored) =
                (row[0].text().unwrap_or(""), row[DOC].text().and_then(|json| stored::from_json::<Claim>(json).ok()));
            if state.claims.get(key)? != stored.as_ref() {
                return Err(Flaw::overall(format!("the `claims` table has `{key}` otherwise than the ledger does")));
            }
        }
    }
}
