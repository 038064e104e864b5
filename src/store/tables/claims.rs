//! Queries over claims, as they are or as they stood at an earlier time.

use std::sync::Arc;

use super::{head, index};
use crate::store::db::row::Row;
use crate::store::db::sql::{Param, Sql, containing, one_of, sql, texts};
use crate::store::{Connection, Result};
use domain::claim::state::{ClaimState, ResolvedClaim};
use domain::ledger::entry::EntryType;
use domain::limits;
use domain::types::names::{ClaimKey, Email, Label, Name};
use domain::types::prose;
use domain::types::time::Time;

pub(super) const SELECT_RESOLVED: &str = "SELECT c.doc, COALESCE(p.active, 0), s.read_at";

/// This SQL gives a claim's state, for filtering and counting. A test holds it to the claim's own `reasons`.
const STATE: &str = "CASE WHEN c.retired = 1 THEN 'retired' WHEN c.disputed = 1 THEN 'disputed' \
    WHEN COALESCE(p.active, 0) = 0 THEN 'unowned' WHEN c.due_at <= ? OR s.due_at <= ? THEN 'overdue' ELSE 'usable' END";

/// An auditor cannot confirm, and so counts as no owner. JSON escapes the quotes in a name, so only the role can match.
const NO_AUDITOR: &str = r#"p.doc NOT LIKE '%"role":"auditor"%'"#;

pub(super) fn resolved(row: &Row) -> Result<ResolvedClaim> {
    Ok(ResolvedClaim {
        claim: Arc::new(row.json(0)?),
        owner_is_active: row.count(1)? == 1,
        source_read_at: row.time(2)?,
    })
}

/// Returns a `FROM` of claims `c` with their owners `p` and sources `s`. It ends in a `WHERE` that `AND` can extend.
pub(super) fn from(as_of: Option<Time>) -> Sql {
    let Some(moment) = as_of else {
        return sql!(format!(
            "FROM claims c LEFT JOIN people p ON p.id = c.owner AND {NO_AUDITOR} LEFT JOIN sources s ON s.id = c.follows WHERE TRUE"
        ));
    };
    let then =
        |table: &str, id: &str| format!("(SELECT MAX(seq) FROM {table}_versions v WHERE v.id = {id} AND v.at <= ?)");
    let text = format!(
        "FROM claims_versions c LEFT JOIN people_versions p ON p.id = c.owner AND p.seq = {} AND {NO_AUDITOR} \
         LEFT JOIN sources_versions s ON s.id = c.follows AND s.seq = {} WHERE c.seq = {}",
        then("people", "c.owner"),
        then("sources", "c.follows"),
        then("claims", "c.id"),
    );
    sql!(text, moment, moment, moment)
}

/// The set of claims that a caller may see.
#[derive(Clone, Copy, Debug, Default)]
pub enum Scope<'a> {
    #[default]
    Everyone,
    /// The caller sees the claims that are for anyone and, if a customer is named, that customer's own.
    Customer(Option<&'a Label>),
}

impl Scope<'_> {
    /// Returns the scope as a condition on claims `c`. It mirrors a claim's own `exists_for`.
    pub(super) fn condition(self) -> Sql {
        match self {
            Self::Everyone => sql!("TRUE"),
            Self::Customer(None) => sql!("c.customer IS NULL"),
            Self::Customer(Some(customer)) => sql!("(c.customer IS NULL OR c.customer = ?)", &**customer),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ClaimFilter<'a> {
    pub scope: Scope<'a>,
    /// `None` selects every state but `retired`.
    pub state: Option<ClaimState>,
    pub owner: Option<&'a str>,
    pub subject: Option<&'a str>,
    pub tag: Option<&'a str>,
    pub words: Option<&'a str>,
    pub as_of: Option<Time>,
    pub imported: Option<(u64, u64)>,
    pub kept_by: Option<&'a [Email]>,
    pub is_scheduled: bool,
    pub keys: Option<&'a [ClaimKey]>,
}

impl ClaimFilter<'_> {
    fn without_state(&self) -> Sql {
        let query = from(self.as_of)
            .then(sql!("AND"))
            .then(self.scope.condition())
            .and("c.owner = ?", self.owner)
            .and("c.subject = ?", self.subject);
        let mut query = query.and("c.tags LIKE ? ESCAPE '!'", self.tag.map(|tag| containing(&index::tag_token(tag))));
        if let Some((after, last)) = self.imported {
            let written = "AND c.id IN (SELECT id FROM claims_versions WHERE seq > ? AND seq <= ? AND type = ?)";
            query = query.then(sql!(written, after, last, EntryType::ClaimsImported.as_str()));
        }
        if let Some(owners) = self.kept_by {
            query = query
                .then(sql!("AND (COALESCE(p.active, 0) = 0 OR"))
                .then(one_of("c.owner", texts(owners)))
                .then(sql!(")"));
        }
        if self.is_scheduled {
            query = query.then(sql!("AND c.next_at IS NOT NULL"));
        }
        if let Some(keys) = self.keys {
            query = query.then(sql!("AND")).then(one_of("c.id", texts(keys)));
        }
        let words = self.words.unwrap_or("").split_whitespace().take(limits::SEARCH_WORDS);
        words.fold(query, |query, word| {
            query.then(sql!("AND (c.words || c.tags) ?", Param::Spelling(prose::spellings(word))))
        })
    }
}

/// Lists the matching claims in order of key. Their states are judged at `now`.
pub async fn list(
    db: &mut Connection,
    filter: &ClaimFilter<'_>,
    now: Time,
    after: Option<&str>,
    limit: usize,
) -> Result<Vec<ResolvedClaim>> {
    let state = filter
        .state
        .map_or(sql!("AND c.retired = 0"), |state| sql!(format!("AND {STATE} = ?"), now, now, state.as_str()));
    let query = sql!(SELECT_RESOLVED).then(filter.without_state()).then(state).and("c.id > ?", after);
    db.all(query.then(sql!("ORDER BY c.id LIMIT ?", limit)), resolved).await
}

pub async fn count_by_state(
    db: &mut Connection,
    filter: &ClaimFilter<'_>,
    now: Time,
) -> Result<Vec<(ClaimState, u64)>> {
    let query =
        sql!(format!("SELECT {STATE}, COUNT(*)"), now, now).then(filter.without_state()).then(sql!("GROUP BY 1"));
    db.all(query, |row| Ok((row.parsed(0)?, row.count(1)?))).await
}

/// Returns the claims with these keys, including retired ones.
pub async fn get(db: &mut Connection, keys: &[&ClaimKey], as_of: Option<Time>) -> Result<Vec<ResolvedClaim>> {
    db.all(
        sql!(SELECT_RESOLVED)
            .then(from(as_of))
            .then(sql!("AND"))
            .then(one_of("c.id", texts(keys)))
            .then(sql!("ORDER BY c.id")),
        resolved,
    )
    .await
}

pub async fn keys_tagged(db: &mut Connection, tag: &Label) -> Result<Vec<ClaimKey>> {
    let query = "SELECT id FROM claims WHERE retired = 0 AND tags LIKE ? ESCAPE '!'";
    db.all(sql!(query, containing(&index::tag_token(tag))), |row| row.parsed(0)).await
}

pub async fn keys_owned_by(db: &mut Connection, owner: &Email) -> Result<Vec<ClaimKey>> {
    db.all(sql!("SELECT id FROM claims WHERE owner = ? AND retired = 0 ORDER BY id", &**owner), |row| row.parsed(0))
        .await
}

/// Returns the sorted keys of the claims that were in a source's last good read.
pub async fn follower_keys(db: &mut Connection, source: &Name) -> Result<Vec<ClaimKey>> {
    let mut keys: Vec<ClaimKey> =
        db.all(sql!("SELECT id FROM claims WHERE follows = ?", &**source), |row| row.parsed(0)).await?;
    keys.sort_unstable();
    Ok(keys)
}

pub async fn count_followers(db: &mut Connection, source: &Name) -> Result<u64> {
    db.one(sql!("SELECT COUNT(*) FROM claims WHERE follows = ?", &**source), |row| row.count(0)).await
}

/// Returns a page of all claims in order of key, including retired ones.
pub async fn page_of_all(db: &mut Connection, after: &str, limit: usize) -> Result<Vec<ResolvedClaim>> {
    db.all(
        sql!(SELECT_RESOLVED).then(from(None)).then(sql!("AND c.id > ? ORDER BY c.id LIMIT ?", after, limit)),
        resolved,
    )
    .await
}

pub async fn keys_to_announce(db: &mut Connection, now: Time) -> Result<Vec<ClaimKey>> {
    db.all(
        sql!("SELECT id FROM claims WHERE announce_at <= ? ORDER BY announce_at LIMIT ?", now, 2 * limits::IMPORT_ROWS),
        |row| row.parsed(0),
    )
    .await
}

pub async fn lapsed_sources(db: &mut Connection, now: Time) -> Result<Vec<Name>> {
    db.all(sql!("SELECT id FROM sources WHERE announce_at <= ?", now), |row| row.parsed(0)).await
}

pub struct Attention {
    /// Each claim comes with the number of recent checks that cited it.
    /// Disputed claims come first, then overdue ones, then those due soon, and within each group the most cited.
    pub claims: Vec<(ResolvedClaim, u64)>,
    pub total: u64,
    /// This is the latest time at which one of these claims changed or came to need a look.
    pub newest_at: Option<Time>,
    /// This is the time at which the first of the owners' other claims falls due.
    pub next_due_at: Option<Time>,
}

/// Finds these owners' claims that are disputed, overdue or due soon.
pub async fn needing_attention(db: &mut Connection, owners: &[Email], now: Time, limit: usize) -> Result<Attention> {
    /// Citations are counted in the newest block and this many before it, which is the last 16,000 entries or more.
    const RECENT_BLOCKS: u64 = 1;
    const NEEDS: &str = "(c.disputed = 1 OR c.due_soon_at <= ? OR COALESCE(s.due_at <= ?, FALSE))";
    let theirs = || from(None).then(sql!("AND c.retired = 0 AND")).then(one_of("c.owner", texts(owners)));
    let newest_block = index::block_of(head::get(db).await?.seq);
    let recent = crate::store::db::sql::ints(newest_block.saturating_sub(RECENT_BLOCKS)..=newest_block);
    let ranked = sql!(format!("{SELECT_RESOLVED}, (SELECT COUNT(*) FROM terms t WHERE t.term = c.term AND"))
        .then(one_of("t.block", recent))
        .then(sql!(") AS citations"))
        .then(theirs())
        .then(sql!(format!("AND {NEEDS}"), now, now))
        .then(sql!("ORDER BY c.disputed DESC, (c.due_at <= ? OR COALESCE(s.due_at <= ?, FALSE)) DESC,", now, now))
        .then(sql!("citations DESC, c.due_at, c.id LIMIT ?", limit));
    let claims = db.all(ranked, |row| Ok((resolved(row)?, row.count(3)?))).await?;

    let due = "CASE WHEN s.due_at < c.due_at THEN s.due_at ELSE c.due_at END";
    let changed = "(SELECT MAX(at) FROM claims_versions v WHERE v.id = c.id)";
    let totals = sql!(
        format!(
            "SELECT COUNT(*), MAX({changed}), MAX(CASE WHEN {due} <= ? THEN {due} WHEN c.due_soon_at <= ? THEN c.due_soon_at END)"
        ),
        now,
        now
    );
    let totals = totals.then(theirs()).then(sql!(format!("AND {NEEDS}"), now, now));
    let (total, newest_at) = db.one(totals, |row| Ok((row.count(0)?, row.time(1)?.max(row.time(2)?)))).await?;
    let next = sql!(format!("SELECT MIN({due})")).then(theirs()).then(sql!(format!("AND NOT {NEEDS}"), now, now));
    Ok(Attention { claims, total, newest_at, next_due_at: db.one(next, |row| row.time(0)).await? })
}

/// Returns the keys of a source's live claims that were not in its last read.
/// Other claims may be among them, since the query searches the text of their JSON.
pub async fn keys_left_behind_by(db: &mut Connection, source: &Name) -> Result<Vec<ClaimKey>> {
    let named = containing(&format!("\"source\":\"{source}\""));
    db.all(
        sql!("SELECT id FROM claims WHERE follows IS NULL AND retired = 0 AND doc LIKE ? ESCAPE '!'", named),
        |row| row.parsed(0),
    )
    .await
}
