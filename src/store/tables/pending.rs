//! The rows of entries that have been decided and not yet sent to the database.

use super::index::{self, CHECK_COLUMNS, NODE_COLUMNS, TERM_COLUMNS};
use super::ledger::{self, LINE_COLUMNS};
use super::reviews;
use crate::store::db::sql::{Insert, Param, params};
use crate::store::{Connection, Result, StoreError};
use domain::ledger::entry::{Entry, LedgerLine, Personal};
use domain::ledger::state::FirstSeen;
use domain::ledger::tree::{self, FAN_OUT, Hash, MerkleFrontier};
use domain::types::time::Time;

#[derive(Default)]
pub struct Pending {
    /// This is the `seq` and the time of the last entry that was sent to the database.
    pub after: (u64, Time),
    /// This is the tree up to the last entry sent. It is read when first needed, and kept while no one else writes.
    tree: Option<MerkleFrontier>,
    last_at: Time,
    leaves: Vec<Hash>,
    lines: Vec<Vec<Param>>,
    checks: Vec<Vec<Param>>,
    terms: Vec<Vec<Param>>,
    reviews: Vec<Vec<Param>>,
    first_seen: Vec<Vec<Param>>,
}

impl Pending {
    pub fn after(seq: u64, at: Time) -> Self {
        Self { after: (seq, at), last_at: at, ..Self::default() }
    }

    pub fn add_entry(&mut self, entry: &Entry, personal: Option<&Personal>, line: LedgerLine) -> Result<()> {
        self.last_at = entry.at;
        self.leaves.push(tree::from_hex(&line.hash).ok_or_else(|| StoreError::Corrupt("a hash is not hex".into()))?);
        self.lines.push(params![line.seq, line.hash, line.entry, line.personal]);
        self.checks.extend(index::check_row(entry, entry.at)?);
        self.terms.extend(index::term_rows(entry, personal));
        self.reviews.extend(reviews::row(entry));
        Ok(())
    }

    pub fn add_first_seen(&mut self, id: &str, first: &FirstSeen) {
        self.first_seen.push(params![id, first.seq, first.at, first.body_digest.as_deref()]);
    }

    /// Returns whether these entries complete a stored node of the tree. If so, `take` needs `know_tree` to come first.
    pub fn completes_a_node(&self) -> bool {
        self.after.0 % FAN_OUT + self.leaves.len() as u64 >= FAN_OUT
    }

    pub async fn know_tree(&mut self, db: &mut Connection) -> Result<()> {
        if self.tree.is_none() {
            self.tree = Some(ledger::tree_of_size(db, self.after.0).await?);
        }
        Ok(())
    }

    pub fn take(&mut self) -> Result<Vec<Insert>> {
        if self.tree.is_none() && self.completes_a_node() {
            return Err(StoreError::Unusable("entries were about to be stored without their tree".into()));
        }
        let next = Self::after(self.after.0 + self.leaves.len() as u64, self.last_at);
        let Self { tree, leaves, lines, checks, terms, reviews, first_seen, .. } = std::mem::replace(self, next);
        self.tree = tree;
        let nodes = leaves.into_iter().flat_map(|leaf| self.tree.as_mut().map(|tree| tree.push(leaf))).flatten();
        let nodes = nodes.map(|node| index::node_row(&node));
        Ok(vec![
            Insert::new("ledger", LINE_COLUMNS, lines),
            Insert::new("checks", CHECK_COLUMNS, checks),
            Insert::new("terms", TERM_COLUMNS, terms),
            Insert::new("reviews", reviews::COLUMNS, reviews),
            Insert::new("tree", NODE_COLUMNS, nodes.collect()),
            Insert::replacing("first_seen", &["id", "seq", "at", "body_digest"], first_seen),
        ])
    }
}
