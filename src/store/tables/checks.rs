//! Queries over past checks.

use std::collections::HashMap;

use super::index::{self, BLOCK_BITS, block_of};
use super::{ledger, records};
use crate::store::db::sql::{Sql, ints, one_of, sql};
use crate::store::{Connection, Database, Result};
use domain::ledger::entry::LedgerLine;
use domain::limits;
use domain::records::outcome::{Outcome, Sending};
use domain::records::review::ReviewVerdict;
use domain::records::verdict::{Finding, RefusalCode, StoppedAs};
use domain::types::stored;
use domain::types::time::Time;

pub use super::index::{IndexTerm, Objection, Unbacked};

/// This SQL gives the verdict of the latest review of a check `c`, which is the one that counts, or null.
const REVIEW_VERDICT: &str = "(SELECT r.verdict FROM reviews r WHERE r.check_seq = c.seq ORDER BY r.seq DESC LIMIT 1)";

/// The `seq`s of the first and the last check in a period.
#[derive(Clone, Copy, Debug)]
pub struct SeqRange {
    pub first: u64,
    pub last: u64,
}

/// Times never fall as `seq` rises, so a period is a range of `seq`. The result is `None` if it has no checks.
pub async fn span(db: &mut Connection, from: Option<Time>, to: Option<Time>) -> Result<Option<SeqRange>> {
    let query = sql!(
        "SELECT (SELECT MIN(seq) FROM checks WHERE at = (SELECT MIN(at) FROM checks WHERE at >= ?)), \
                (SELECT MAX(seq) FROM checks WHERE at = (SELECT MAX(at) FROM checks WHERE at < ?))",
        from.unwrap_or(Time(i64::MIN)),
        to.unwrap_or(Time(i64::MAX)),
    );
    let ends = db.one(query, |row| Ok(row.get::<Option<i64>>(0)?.zip(row.get::<Option<i64>>(1)?))).await?;
    Ok(ends
        .filter(|(first, last)| first <= last)
        .map(|(first, last)| SeqRange { first: first.unsigned_abs(), last: last.unsigned_abs() }))
}

#[derive(Clone, Debug, Default)]
pub struct CheckFilter<'a> {
    /// The first term drives the search, so the rarest should go first.
    pub terms: Vec<IndexTerm<'a>>,
    pub agent: Option<&'a str>,
    pub allowed: Option<bool>,
    pub declared: Option<bool>,
    pub altered: Option<bool>,
    /// `Some(None)` selects the checks whose outcome has not been reported.
    pub outcome: Option<Option<Sending>>,
    pub finding: Option<StoppedAs>,
    pub is_reviewed: Option<bool>,
    pub reviewed_as: Option<ReviewVerdict>,
    pub among: Option<&'a [u64]>,
    /// This selects only the checks that the report for this period counts as stopped.
    pub counted_in: Option<SeqRange>,
}

/// Returns SQL that works out what a refused check `c` was stopped as, from its terms.
/// It mirrors the verdict's own `stopped_as`.
fn stopped_as() -> String {
    let when = |terms: &[IndexTerm], then: StoppedAs| {
        let codes = terms.iter().map(|term| term.code().to_string()).collect::<Vec<_>>().join(", ");
        let in_its_block = format!("f.block = c.seq >> {BLOCK_BITS} AND f.term IN ({codes}) AND f.seq = c.seq");
        format!("WHEN (SELECT MIN(f.seq) FROM terms f WHERE {in_its_block}) IS NOT NULL THEN '{then}'")
    };
    format!(
        "CASE {} {} {} ELSE '{}' END",
        when(&[IndexTerm::Finding(Finding::Wrong)], StoppedAs::Wrong),
        when(&RefusalCode::UNUSABLE.map(IndexTerm::Reason), StoppedAs::Unusable),
        when(&[IndexTerm::Finding(Finding::Unclear)], StoppedAs::Unclear),
        StoppedAs::Other
    )
}

impl CheckFilter<'_> {
    /// Returns the filter's conditions on `checks c`, apart from its terms.
    fn conditions(&self) -> Sql {
        let outcome = |column: &str| format!("(SELECT {column} FROM outcomes o WHERE o.check_seq = c.seq)");
        let first_of_unsent_actions = "SELECT MIN(a.seq) FROM checks a LEFT JOIN outcomes o ON o.check_seq = a.seq AND o.outcome = 'sent' \
            WHERE a.seq BETWEEN ? AND ? AND a.allowed = 0 GROUP BY a.action_seq HAVING COUNT(o.check_seq) = 0";
        let counted =
            format!("AND c.allowed = 0 AND (c.seq IN ({first_of_unsent_actions}) OR {} = 'sent')", outcome("outcome"));
        self.counted_in
            .map_or(Sql::default(), |span| sql!(counted, span.first, span.last))
            .then(
                self.among.map_or(Sql::default(), |seqs| sql!("AND").then(one_of("c.seq", ints(seqs.iter().copied())))),
            )
            .and(&format!("CASE WHEN {} IS NULL THEN 0 ELSE 1 END = ?", REVIEW_VERDICT), self.is_reviewed)
            .and(&format!("{} = ?", REVIEW_VERDICT), self.reviewed_as.map(ReviewVerdict::as_str))
            .and("c.agent = ?", self.agent)
            .and("c.allowed = ?", self.allowed)
            .and("c.declared = ?", self.declared)
            .and(&format!("c.allowed = 0 AND {} = ?", stopped_as()), self.finding.map(StoppedAs::as_str))
            .and(&format!("COALESCE({}, 0) = ?", outcome("altered")), self.altered)
            .and(
                &format!("COALESCE({}, '') = ?", outcome("outcome")),
                self.outcome.map(|sending| sending.map_or("", Sending::as_str)),
            )
    }
}

/// Returns the `seq`s of the matching checks, newest first.
pub async fn find(db: &mut Connection, filter: &CheckFilter<'_>, span: SeqRange, limit: usize) -> Result<Vec<u64>> {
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

pub async fn count(db: &mut Connection, filter: &CheckFilter<'_>, span: SeqRange) -> Result<u64> {
    let all = sql!("SELECT COUNT(*) FROM checks c WHERE c.seq BETWEEN ? AND ?", span.first, span.last);
    let with_term = |query: Sql, term: &IndexTerm| {
        let blocks = one_of("block", ints(block_of(span.first)..=block_of(span.last)));
        query
            .then(sql!("AND c.seq IN (SELECT seq FROM terms WHERE term = ? AND", term.code()))
            .then(blocks)
            .then(sql!(")"))
    };
    db.one(filter.terms.iter().fold(all, with_term).then(filter.conditions()), |row| row.count(0)).await
}

/// Counts the checks that the report treats as stopped, by their finding and by whether they were sent anyway.
pub async fn count_stopped(db: &mut Connection, span: SeqRange) -> Result<Vec<(StoppedAs, u64, bool)>> {
    let was_sent = "(SELECT COUNT(*) FROM outcomes o WHERE o.check_seq = c.seq AND o.outcome = 'sent')";
    let all = format!("SELECT {}, COUNT(*), {was_sent} FROM checks c WHERE c.seq BETWEEN ? AND ?", stopped_as());
    let counted = CheckFilter { counted_in: Some(span), ..CheckFilter::default() };
    let query = sql!(all, span.first, span.last).then(counted.conditions()).then(sql!("GROUP BY 1, 3"));
    db.all(query, |row| Ok((row.parsed(0)?, row.count(1)?, row.count(2)? > 0))).await
}

/// Returns the `seq` of every entry that has the term, whether or not it is a check.
pub(crate) async fn with_term(db: &mut Connection, term: IndexTerm<'_>, last_seq: u64) -> Result<Vec<u64>> {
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
    /// These entries hold the sent messages that differed from the checked one, oldest first.
    pub sent: Vec<LedgerLine>,
}

impl StoredCheck {
    pub fn sent_messages(&self) -> Result<Vec<String>> {
        let message = |line: &LedgerLine| Ok(line.open()?.1.and_then(|personal| personal.sent_message));
        self.sent.iter().filter_map(|line| message(line).transpose()).collect()
    }
}

pub async fn outcomes(db: &mut Connection, seqs: impl IntoIterator<Item = u64>) -> Result<Vec<Outcome>> {
    records::select(db, sql!("WHERE").then(one_of("check_seq", ints(seqs)))).await
}

/// Returns the entries in the order of `seqs`, each with its outcome. It does not test that they are checks.
pub async fn load(db: &mut Connection, seqs: &[u64]) -> Result<Vec<StoredCheck>> {
    if seqs.is_empty() {
        return Ok(Vec::new());
    }
    let outcomes = outcomes(db, seqs.iter().copied()).await?;
    let messages = outcomes.iter().flat_map(|outcome| outcome.messages.iter().copied());
    let lines = ledger::lines_at(db, seqs.iter().copied().chain(messages)).await?;
    let mut lines: HashMap<u64, LedgerLine> = lines.into_iter().map(|line| (line.seq, line)).collect();
    let mut outcomes: HashMap<u64, Outcome> =
        outcomes.into_iter().map(|outcome| (outcome.check_seq, outcome)).collect();
    let stored = |seq: &u64| {
        let outcome = outcomes.remove(seq);
        let sent = outcome.iter().flat_map(|outcome| &outcome.messages).filter_map(|seq| lines.remove(seq)).collect();
        Some(StoredCheck { line: lines.remove(seq)?, outcome, sent })
    };
    Ok(seqs.iter().filter_map(stored).collect())
}

/// Checks that are alike in everything that the report tells apart.
#[derive(Default)]
pub struct CheckGroup {
    /// Checks are grouped by quarter of an hour, because every time zone's days are made of whole quarters.
    pub quarter_hour: Time,
    pub agent: String,
    pub declared: bool,
    pub outcome: Option<Sending>,
    pub altered: bool,
    /// The list is empty for allowed checks.
    pub objections: Vec<Objection>,
    pub checks: u64,
}

/// Passes the groups to `take` for one stretch of the ledger at a time, so that no query is long and no sort is large.
pub async fn tally(database: &Database, span: SeqRange, mut take: impl FnMut(CheckGroup)) -> Result<()> {
    const STRETCH: usize = 20_000;
    for first in (span.first..=span.last).step_by(STRETCH) {
        let query = sql!(
            "SELECT c.at / 900000000 * 900000000, c.agent, c.declared, o.outcome, COALESCE(o.altered, 0), c.objections, COUNT(*) \
             FROM checks c LEFT JOIN outcomes o ON o.check_seq = c.seq WHERE c.seq BETWEEN ? AND ? GROUP BY 1, 2, 3, 4, 5, 6",
            first,
            span.last.min(first + STRETCH as u64 - 1),
        );
        for row in database.read().await?.fetch(query).await? {
            take(CheckGroup {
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

pub async fn forget_old_retries(database: &Database, now: Time) -> Result<()> {
    let expired = sql!("DELETE FROM first_seen WHERE body_digest IS NOT NULL AND at < ?", now - limits::RETRY_WINDOW);
    database.write_aside(async |db| db.execute(expired).await.map(drop)).await
}
