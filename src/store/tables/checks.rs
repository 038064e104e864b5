//! Queries over past checks.

use std::collections::HashMap;

use super::index::{self, block_of};
use super::{ledger, records};
use crate::domain::ledger::entry::LedgerLine;
use crate::domain::limits;
use crate::domain::records::outcome::{Outcome, Sending};
use crate::domain::types::stored;
use crate::domain::types::time::Time;
use crate::store::db::sql::{Sql, ints, one_of, sql};
use crate::store::{Connection, Database, Result};

pub use super::index::{Objection, Term, Unbacked};

/// The `seq`s of the first and the last check in a period.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub first: u64,
    pub last: u64,
}

/// Times never fall as `seq` rises, so a period is a range of `seq`. `None` if it has no checks.
pub async fn span(db: &mut Connection, from: Option<Time>, to: Option<Time>) -> Result<Option<Span>> {
    let query = sql!(
        "SELECT (SELECT MIN(seq) FROM checks WHERE at = (SELECT MIN(at) FROM checks WHERE at >= ?)), \
                (SELECT MAX(seq) FROM checks WHERE at = (SELECT MAX(at) FROM checks WHERE at < ?))",
        from.unwrap_or(Time(i64::MIN)),
        to.unwrap_or(Time(i64::MAX)),
    );
    let ends = db.one(query, |row| Ok(row.get::<Option<i64>>(0)?.zip(row.get::<Option<i64>>(1)?))).await?;
    Ok(ends
        .filter(|(first, last)| first <= last)
        .map(|(first, last)| Span { first: first.unsigned_abs(), last: last.unsigned_abs() }))
}

#[derive(Clone, Debug, Default)]
pub struct Filter<'a> {
    /// The first one drives the search, so the rarest goes first.
    pub terms: Vec<Term<'a>>,
    pub agent: Option<&'a str>,
    pub allowed: Option<bool>,
    pub declared: Option<bool>,
    pub altered: Option<bool>,
    /// `Some(None)` is "unreported".
    pub outcome: Option<Option<Sending>>,
}

impl Filter<'_> {
    /// Conditions on `checks c`.
    fn conditions(&self) -> Sql {
        let outcome = |column: &str| format!("(SELECT {column} FROM outcomes o WHERE o.check_seq = c.seq)");
        Sql::default()
            .and("c.agent = ?", self.agent)
            .and("c.allowed = ?", self.allowed)
            .and("c.declared = ?", self.declared)
            .and(&format!("COALESCE({}, 0) = ?", outcome("altered")), self.altered)
            .and(
                &format!("COALESCE({}, '') = ?", outcome("outcome")),
                self.outcome.map(|sending| sending.map_or("", Sending::as_str)),
            )
    }
}

/// The `seq`s of the matching checks, newest first.
pub async fn find(db: &mut Connection, filter: &Filter<'_>, span: Span, limit: usize) -> Result<Vec<u64>> {
    let Some((driver, others)) = filter.terms.split_first() else {
        let query = sql!("SELECT c.seq FROM checks c WHERE c.seq BETWEEN ? AND ?", span.first, span.last)
            .then(filter.conditions());
        return db.all(query.then(sql!("ORDER BY c.seq DESC LIMIT ?", limit)), |row| row.count(0)).await;
    };
    // A common term fills the page from the newest blocks. A rare one needs them all, so each round takes more.
    let (mut found, mut blocks, mut round) =
        (Vec::new(), (block_of(span.first)..=block_of(span.last)).rev().peekable(), 1);
    while found.len() < limit && blocks.peek().is_some() {
        let mut query = sql!("SELECT t.seq, t.block FROM terms t WHERE t.term = ? AND", driver.code())
            .then(one_of("t.block", ints(blocks.by_ref().take(round))))
            .then(sql!(
                "AND t.seq BETWEEN ? AND ? AND (SELECT c.seq FROM checks c WHERE c.seq = t.seq",
                span.first,
                span.last
            ))
            .then(filter.conditions())
            .then(sql!(") IS NOT NULL"));
        for term in others {
            query = query.and(
                "(SELECT u.seq FROM terms u WHERE u.block = t.block AND u.term = ? AND u.seq = t.seq) IS NOT NULL",
                Some(term.code()),
            );
        }
        found.extend(
            db.all(query.then(sql!("ORDER BY t.block DESC, t.seq DESC LIMIT ?", limit - found.len())), |row| {
                row.count(0)
            })
            .await?,
        );
        round = if found.is_empty() { round * 1024 } else { round * 4 }.min(1 << 16);
    }
    Ok(found)
}

/// Every entry that has the term, check or not.
pub(crate) async fn with_term(db: &mut Connection, term: Term<'_>, last_seq: u64) -> Result<Vec<u64>> {
    db.all(
        sql!("SELECT seq FROM terms WHERE term = ? AND", term.code())
            .then(one_of("block", ints(0..=block_of(last_seq)))),
        |row| row.count(0),
    )
    .await
}

pub struct StoredCheck {
    pub line: LedgerLine,
    pub outcome: Option<Outcome>,
    /// The entry that holds the last message that differed from the checked one.
    pub sent: Option<LedgerLine>,
}

/// Newest first. It does not look at whether the entries are checks.
pub async fn load(db: &mut Connection, seqs: &[u64]) -> Result<Vec<StoredCheck>> {
    if seqs.is_empty() {
        return Ok(Vec::new());
    }
    let outcomes: Vec<Outcome> =
        records::select(db, sql!("WHERE").then(one_of("check_seq", ints(seqs.iter().copied())))).await?;
    let messages = outcomes.iter().filter_map(|outcome| outcome.messages.last().copied());
    let lines = ledger::lines_at(db, seqs.iter().copied().chain(messages)).await?;
    let mut lines: HashMap<u64, LedgerLine> = lines.into_iter().map(|line| (line.seq, line)).collect();
    let mut outcomes: HashMap<u64, Outcome> =
        outcomes.into_iter().map(|outcome| (outcome.check_seq, outcome)).collect();
    let stored = |seq: &u64| {
        let outcome = outcomes.remove(seq);
        let sent = outcome.as_ref().and_then(|outcome| lines.remove(outcome.messages.last()?));
        Some(StoredCheck { line: lines.remove(seq)?, outcome, sent })
    };
    Ok(seqs.iter().filter_map(stored).collect())
}

/// Checks that are alike in everything that the report tells apart.
#[derive(Default)]
pub struct Group {
    /// Every time zone's days are made of whole quarters of an hour.
    pub quarter_hour: Time,
    pub agent: String,
    pub declared: bool,
    pub outcome: Option<Sending>,
    pub altered: bool,
    /// Empty for allowed checks.
    pub objections: Vec<Objection>,
    pub checks: u64,
}

/// Hands over the groups a stretch at a time, so that no query is long and no sort is large.
pub async fn tally(database: &Database, span: Span, mut take: impl FnMut(Group)) -> Result<()> {
    const STRETCH: usize = 20_000;
    for first in (span.first..=span.last).step_by(STRETCH) {
        let query = sql!(
            "SELECT c.at / 900000000 * 900000000, c.agent, c.declared, o.outcome, COALESCE(o.altered, 0), c.objections, COUNT(*) \
             FROM checks c LEFT JOIN outcomes o ON o.check_seq = c.seq WHERE c.seq BETWEEN ? AND ? GROUP BY 1, 2, 3, 4, 5, 6",
            first,
            span.last.min(first + STRETCH as u64 - 1),
        );
        for row in database.read().await?.fetch(query).await? {
            take(Group {
                quarter_hour: Time(row.get(0)?),
                agent: row.get(1)?,
                declared: row.count(2)? == 1,
                outcome: row.get::<Option<&str>>(3)?.map(|_| row.parsed(3)).transpose()?,
                altered: row.count(4)? == 1,
                objections: stored::from_json::<Vec<index::Objection>>(row.get::<Option<&str>>(5)?.unwrap_or("[]"))?,
                checks: row.count(6)?,
            });
        }
    }
    Ok(())
}

/// The refused actions, and those of them that were sent all the same.
pub async fn refused_actions(db: &mut Connection, span: Span) -> Result<(u64, u64)> {
    let query = "SELECT COUNT(DISTINCT c.action_seq), COUNT(DISTINCT CASE WHEN o.outcome = 'sent' THEN c.action_seq END) \
                 FROM checks c LEFT JOIN outcomes o ON o.check_seq = c.seq WHERE c.seq BETWEEN ? AND ? AND c.allowed = 0";
    db.one(sql!(query, span.first, span.last), |row| Ok((row.count(0)?, row.count(1)?))).await
}

pub async fn forget_old_retries(database: &Database, now: Time) -> Result<()> {
    let expired = sql!("DELETE FROM first_seen WHERE body_digest IS NOT NULL AND at < ?", now - limits::RETRY_WINDOW);
    database.write_aside(async |db| db.execute(expired).await.map(drop)).await
}
