//! Reads the ledger and its tree.

use crate::store::db::row::Row;
use crate::store::db::sql::{Sql, containing, ints, one_of, select, sql};
use crate::store::{Connection, Result, StoreError};
use domain::ledger::entry::{LedgerLine, Personal};
use domain::ledger::tree::{self, Hash, MerkleFrontier, Run, TreeQuery};
use domain::limits;

pub(crate) const LINE_COLUMNS: &[&str] = &["seq", "hash", "entry", "personal"];

fn line(row: &Row) -> Result<LedgerLine> {
    Ok(LedgerLine { seq: row.count(0)?, hash: row.get(1)?, entry: row.get(2)?, personal: row.personal(3)? })
}

/// Returns the next page of lines, which is shorter where they are large, and empty at the ledger's end.
pub async fn lines_after(db: &mut Connection, after: u64) -> Result<Vec<LedgerLine>> {
    let query = sql!("FROM ledger WHERE seq > ? AND seq <= ? ORDER BY seq", after, end_of_page(db, after).await?);
    db.all(select(LINE_COLUMNS).then(query), line).await
}

/// Returns the `seq` that ends the page after `after`. A page is as many entries as may be in memory at once.
pub async fn end_of_page(db: &mut Connection, after: u64) -> Result<u64> {
    let next = within_bytes(db, sql!("WHERE seq > ? ORDER BY seq LIMIT ?", after, limits::SCAN_PAGE)).await?.0;
    Ok(next.last().copied().unwrap_or(after))
}

/// Returns the newest of these entries that may be in memory at once, and their size in bytes. One always fits.
pub async fn newest_that_fit(db: &mut Connection, seqs: &[u64]) -> Result<(Vec<u64>, u64)> {
    within_bytes(db, sql!("WHERE").then(one_of("seq", ints(seqs.iter().copied()))).then(sql!("ORDER BY seq DESC")))
        .await
}

/// Splits these entries into pages that are each small enough to hold in memory.
pub async fn in_pages(db: &mut Connection, seqs: &[u64]) -> Result<Vec<Vec<u64>>> {
    let mut pages = Vec::new();
    for some in seqs.chunks(limits::SCAN_PAGE) {
        let mut rest = some.to_vec();
        while !rest.is_empty() {
            let (page, _) = newest_that_fit(db, &rest).await?;
            rest.retain(|seq| page.last().is_some_and(|oldest| seq < oldest));
            pages.push(page);
        }
    }
    Ok(pages)
}

async fn within_bytes(db: &mut Connection, which: Sql) -> Result<(Vec<u64>, u64)> {
    let sizes =
        sql!("SELECT seq, CAST(octet_length(entry) + COALESCE(octet_length(personal), 0) AS BIGINT) FROM ledger")
            .then(which);
    let (mut seqs, mut bytes) = (Vec::new(), 0);
    for (seq, size) in db.all(sizes, |row| Ok((row.count(0)?, row.count(1)?))).await? {
        if bytes > 0 && bytes + size > limits::SCAN_BYTES {
            break;
        }
        seqs.push(seq);
        bytes += size;
    }
    Ok((seqs, bytes))
}

/// Returns the lines with these `seq`s, newest first.
pub async fn lines_at(db: &mut Connection, seqs: impl IntoIterator<Item = u64>) -> Result<Vec<LedgerLine>> {
    db.all(
        select(LINE_COLUMNS)
            .then(sql!("FROM ledger WHERE"))
            .then(one_of("seq", ints(seqs)))
            .then(sql!("ORDER BY seq DESC")),
        line,
    )
    .await
}

async fn root_of(db: &mut Connection, Run { first, count }: Run) -> Result<Hash> {
    let (from, to) = (first.position, first.position + count);
    let query = match first.level {
        0 => sql!("SELECT string_agg(hash, ' ' ORDER BY seq) FROM ledger WHERE seq > ? AND seq <= ?", from, to),
        level => sql!(
            "SELECT string_agg(hash, ' ' ORDER BY place) FROM tree WHERE level = ? AND place >= ? AND place < ?",
            u64::from(level),
            from,
            to
        ),
    };
    let listed: Option<String> = db.one(query, |row| row.get(0)).await?;
    let hashes: Option<Vec<Hash>> = listed.and_then(|listed| listed.split(' ').map(tree::from_hex).collect());
    let whole = hashes.filter(|hashes| hashes.len() as u64 == count);
    whole.map(MerkleFrontier::root_of).ok_or_else(|| StoreError::Corrupt("the ledger's tree has a gap".into()))
}

async fn roots_for(db: &mut Connection, question: TreeQuery) -> Result<Vec<Hash>> {
    let mut roots = Vec::new();
    for run in question.needs() {
        roots.push(root_of(db, run).await?);
    }
    Ok(roots)
}

pub(crate) async fn tree_of_size(db: &mut Connection, size: u64) -> Result<MerkleFrontier> {
    Ok(MerkleFrontier::resume(size, roots_for(db, TreeQuery::Root { size }).await?))
}

pub async fn answer(db: &mut Connection, question: TreeQuery) -> Result<Vec<Hash>> {
    let roots = roots_for(db, question).await?;
    question.answer(&roots).ok_or_else(|| StoreError::Corrupt(format!("the tree cannot answer {question:?}")))
}

/// Returns the personal parts that contain `text`, from the entries after `after` up to `last`.
/// `text` must be in lower case.
pub async fn personal_with(db: &mut Connection, text: &str, after: u64, last: u64) -> Result<Vec<Personal>> {
    let query = "SELECT personal FROM ledger WHERE seq > ? AND seq <= ? AND LOWER(personal) LIKE ? ESCAPE '!'";
    db.all(sql!(query, after, last, containing(text)), |row| row.json(0)).await
}
