//! Reads the part of the state that a command needs in order to be decided.

use std::fmt::Display;

use super::index::Term;
use super::records::{self, StoredRecord};
use super::{checks, ledger};
use crate::domain::claim::Claim;
use crate::domain::decide::Command;
use crate::domain::decide::erasure::Whom;
use crate::domain::ledger::entry::{Entry, EntryType};
use crate::domain::ledger::state::{FirstSeen, State};
use crate::domain::ledger::table::Table;
use crate::domain::limits;
use crate::domain::records::outcome::Outcome;
use crate::domain::types::ids::{CHECK_PREFIX, numbered_id};
use crate::domain::types::lookup::Lookup;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::stored;
use crate::domain::types::time::Time;
use crate::store::db::sql::{Sql, ints, sql, texts};
use crate::store::{Connection, Result};
use crate::writer::claim_cache::ClaimCache;

async fn load<R: StoredRecord>(db: &mut Connection, table: &mut Table<R>, rest: Sql) -> Result<()> {
    records::select(db, rest).await?.into_iter().for_each(|record| table.load(record));
    Ok(())
}

async fn load_by<R: StoredRecord>(
    db: &mut Connection,
    table: &mut Table<R>,
    column: &str,
    values: Vec<impl Display>,
) -> Result<()> {
    if values.is_empty() { Ok(()) } else { load(db, table, sql!(format!("WHERE {column} IN ?"), texts(values))).await }
}

/// People, keys, sources and webhooks are few, so the state always has them all.
pub async fn directory(db: &mut Connection) -> Result<State> {
    let mut state = State::default();
    load(db, &mut state.people, Sql::default()).await?;
    load(db, &mut state.keys, Sql::default()).await?;
    load(db, &mut state.sources, Sql::default()).await?;
    load(db, &mut state.webhooks, Sql::default()).await?;
    Ok(state)
}

pub async fn claims(db: &mut Connection, state: &mut State, keys: Vec<&ClaimKey>) -> Result<()> {
    load_by(db, &mut state.claims, "id", keys).await
}

/// Brings the cited claims into the state. A key's open escalation comes when it is first shelved, and stays.
pub async fn cited(
    db: &mut Connection,
    state: &mut State,
    claim_cache: &mut ClaimCache,
    commands: &[&Command],
) -> Result<()> {
    let mut unseen = Vec::new();
    for key in commands.iter().filter_map(|command| command.checking()).flat_map(|checking| checking.asked.keys()) {
        if !claim_cache.knows(key) {
            claim_cache.put(key, None);
            unseen.push(key);
        } else if state.claims.get(key).is_none()
            && let Some(claim) = claim_cache.claim(key)?
        {
            state.claims.load(claim);
        }
    }
    if unseen.is_empty() {
        return Ok(());
    }
    // As one row, since the driver hands rows over one by one. No record's JSON has a line break.
    let query = "SELECT (SELECT COALESCE(string_agg(doc, '\n'), '') FROM claims WHERE id IN ?), \
                 (SELECT COALESCE(string_agg(doc, '\n'), '') FROM escalations WHERE open_key IN ?)";
    let (claims, open): (String, String) =
        db.one(sql!(query, texts(&unseen), texts(&unseen)), |row| Ok((row.get(0)?, row.get(1)?))).await?;
    for json in claims.lines() {
        let claim: Claim = stored::from_json(json)?;
        claim_cache.put(&claim.key, Some(json));
        state.claims.load(claim);
    }
    for json in open.lines() {
        state.escalations.load(stored::from_json(json)?);
    }
    Ok(())
}

/// What checks and outcomes need besides their claims.
pub async fn for_checks(db: &mut Connection, state: &mut State, commands: &[&Command]) -> Result<()> {
    let checkings = || commands.iter().filter_map(|command| command.checking());
    load_by(
        db,
        &mut state.grants,
        "id",
        checkings().filter_map(|checking| checking.texts.action.grant.as_ref()).collect(),
    )
    .await?;
    first_seen(db, state, checkings().filter_map(|checking| checking.retry_fingerprint.as_ref()).collect()).await?;

    let (mut reported, mut with_message) = (Vec::new(), Vec::new());
    for command in commands {
        if let Command::ReportOutcome { check_seq, message, .. } = command {
            reported.push(numbered_id(CHECK_PREFIX, *check_seq));
            with_message.extend(message.as_ref().map(|_| *check_seq));
        }
    }
    // One that is in the state may be newer than the database's.
    reported.retain(|id| state.outcomes.get(id).is_none());
    load_by(db, &mut state.outcomes, "id", reported).await?;
    if !with_message.is_empty() {
        let lines = ledger::lines_at(db, with_message).await?;
        state.erased_checks.extend(lines.iter().filter(|line| line.personal.is_none()).map(|line| line.seq));
    }
    Ok(())
}

pub async fn first_seen(db: &mut Connection, state: &mut State, fingerprints: Vec<&String>) -> Result<()> {
    if fingerprints.is_empty() {
        return Ok(());
    }
    for row in
        db.fetch(sql!("SELECT id, seq, at, body_digest FROM first_seen WHERE id IN ?", texts(fingerprints))).await?
    {
        state.first_seen.entry(row.get(0)?).or_insert(FirstSeen {
            seq: row.count(1)?,
            at: Time(row.get(2)?),
            body_digest: row.get(3)?,
        });
    }
    Ok(())
}

pub async fn for_command(db: &mut Connection, state: &mut State, command: &Command, last_seq: u64) -> Result<()> {
    use Command::*;
    let mut keys: Vec<ClaimKey> = Vec::new();
    let mut grants: Vec<String> = Vec::new();
    match command {
        CreateClaim(new) => keys.push(new.key.clone()),
        PatchClaim(key, _) | Dispute(key, _) | Resolve(key, _) | Retire(key) => keys.push(key.clone()),
        Confirm(confirmation) => keys.extend(confirmation.claims.iter().map(|seen| seen.key.clone())),
        Import(rows) => keys.extend(rows.iter().map(|row| row.key.clone())),
        HandOver { keys: listed, .. } | Age(listed) => keys.clone_from(listed),
        Settle(listed) => {
            keys.clone_from(listed);
            load_by(db, &mut state.escalations, "open_key", keys.iter().collect()).await?;
            load_by(db, &mut state.watches, "live_key", keys.iter().collect()).await?;
        }
        Dismiss { id, .. } => keys = escalations(db, state, std::slice::from_ref(id)).await?,
        Widen(ids) => keys = escalations(db, state, ids).await?,
        RevokeGrant(id) => grants.push(id.clone()),
        AddWatch { grant, key, .. } => (keys, grants) = (vec![key.clone()], vec![grant.clone()]),
        ChangeWatch(id, _) | EndWatch(id) => {
            load_by(db, &mut state.watches, "id", vec![id]).await?;
            keys.extend(state.watches.get(id).map(|watch| watch.key.clone()));
        }
        AddRevisit { revisit, .. } => grants.push(revisit.grant.clone()),
        RunRevisit { id, .. } | EndRevisit(id) => load_by(db, &mut state.revisits, "id", vec![id]).await?,
        RemoveSource(name) | Lapse(name) => load_by(db, &mut state.claims, "follows", vec![name]).await?,
        Read(read) => {
            if let Lookup::Result(readings) = &read.readings {
                load_by(
                    db,
                    &mut state.claims,
                    "follows",
                    (!read.partial).then_some(&read.source).into_iter().collect(),
                )
                .await?;
                keys.extend(
                    readings.iter().map(|reading| &reading.key).filter(|key| state.claims.get(key).is_none()).cloned(),
                );
            }
        }
        Erase(whom) => erasable(db, state, whom, last_seq).await?,
        Check(_) | ReportOutcome { .. } => for_checks(db, state, &[command]).await?,
        AddPerson(_) | ChangePerson(..) | Deactivate(_) | IssueLink(_) | SetPassword(_) | AddKey(..) | RevokeKey(_) => {
        }
        AddWebhook(_) | DisableWebhook(_) | RemoveWebhook(_) | AddGrant { .. } | AddSource(_) | Checkpoint { .. } => {}
    }
    grants.extend(
        state
            .watches
            .all()
            .map(|watch| watch.grant.clone())
            .chain(state.revisits.all().map(|revisit| revisit.grant.clone())),
    );
    load_by(db, &mut state.grants, "id", grants).await?;
    claims(db, state, keys.iter().collect()).await
}

/// Returns the keys that they are about.
async fn escalations(db: &mut Connection, state: &mut State, ids: &[String]) -> Result<Vec<ClaimKey>> {
    load_by(db, &mut state.escalations, "id", ids.iter().collect()).await?;
    Ok(ids.iter().filter_map(|id| state.escalations.get(id)).map(|escalation| escalation.key.clone()).collect())
}

/// The checks and grants that name them, with the sent messages and revisits that hang on those.
async fn erasable(db: &mut Connection, state: &mut State, whom: &Whom, last_seq: u64) -> Result<()> {
    let term = match whom {
        Whom::Buyer(name) => Term::Buyer(name),
        Whom::Conversation(id) => Term::Conversation(id),
    };
    let mut seqs = checks::with_term(db, term, last_seq).await?;
    let outcomes: Vec<Outcome> = records::select(db, sql!("WHERE check_seq IN ?", ints(seqs.iter().copied()))).await?;
    load(db, &mut state.grants, sql!("WHERE seq IN ?", ints(seqs.iter().copied()))).await?;
    load_by(db, &mut state.revisits, "grant_id", state.grants.all().map(|grant| &grant.id).collect()).await?;
    seqs.extend(
        outcomes
            .into_iter()
            .flat_map(|outcome| outcome.messages)
            .chain(state.revisits.all().map(|revisit| revisit.seq)),
    );
    // A sent message may have gone already, with its conversation.
    for chunk in seqs.chunks(limits::SCAN_PAGE) {
        let lines = ledger::lines_at(db, chunk.iter().copied()).await?;
        state.erasable.extend(lines.iter().filter(|line| line.personal.is_some()).map(|line| line.seq));
    }
    state.erasable.sort_unstable();
    Ok(())
}

pub async fn unsettled_by(db: &mut Connection, entry: &Entry) -> Result<Vec<ClaimKey>> {
    let change = &entry.change;
    let changed: Vec<&ClaimKey> = change.claims.iter().map(|claim| &claim.key).chain(&change.aged).collect();
    let mut queries = Vec::new();
    let mut through_claims = |table: &str, key: &str, column: &str, values: Vec<String>| {
        if !values.is_empty() {
            let query = format!(
                "SELECT {key} FROM {table} WHERE {key} IS NOT NULL AND (SELECT {column} FROM claims c WHERE c.id = {key}) IN ?"
            );
            queries.push(sql!(query, texts(values)));
        }
    };
    let owners = || change.people.iter().map(|person| person.email.to_string()).collect();
    let sources = || change.sources.iter().map(|source| source.name.to_string()).collect();
    // A read that leaves a claim as it was can only give sight back, so only blind watches need another look.
    let source_watches = if entry.r#type == EntryType::SourceLapsed { "live_key" } else { "blind_key" };
    through_claims("escalations", "open_key", "owner", owners());
    through_claims("watches", "live_key", "owner", owners());
    through_claims("escalations", "open_key", "follows", sources());
    through_claims("watches", source_watches, "follows", sources());
    if !changed.is_empty() {
        queries.push(sql!("SELECT open_key FROM escalations WHERE open_key IN ?", texts(&changed)));
        queries.push(sql!("SELECT DISTINCT live_key FROM watches WHERE live_key IN ?", texts(&changed)));
    }
    let mut keys: Vec<ClaimKey> = Vec::new();
    for query in queries {
        keys.extend(db.all(query, |row| row.parsed::<ClaimKey>(0)).await?);
    }
    keys.sort_unstable();
    keys.dedup();
    Ok(keys)
}
