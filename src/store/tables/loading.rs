//! Reads the part of the state that commands have said they need.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::index::IndexTerm;
use super::records::{self, StoredRecord};
use super::{checks, ledger};
use crate::store::db::sql::{ints, one_of, sql, texts};
use crate::store::tables::history;
use crate::store::{Connection, Result};
use domain::claim::Claim;
use domain::ledger::needs::{Missing, Needs};
use domain::ledger::state::{Erasable, FirstSeen, State, Whom};
use domain::ledger::table::RecordTable;
use domain::records::check::ActionText;
use domain::records::grant::Grant;
use domain::records::outcome::Outcome;
use domain::records::revisit::Revisit;
use domain::types::names::ClaimKey;
use domain::types::time::Time;

/// Loads the directory: all people, keys, sources and webhooks. They are few, so the state always has them all.
pub async fn directory(db: &mut Connection) -> Result<State> {
    async fn whole<R: StoredRecord>(db: &mut Connection) -> Result<RecordTable<R>> {
        let mut table = RecordTable::default();
        records::all(db).await?.into_iter().for_each(|record| table.load(record));
        Ok(table)
    }
    let (people, keys) = (whole(db).await?, whole(db).await?);
    Ok(State {
        people,
        keys,
        sources: whole(db).await?,
        webhooks: whole(db).await?,
        claims_seq: history::last_change(db).await?,
        ..State::default()
    })
}

/// Loads the directory and these claims, for deciding something without the writer.
pub async fn with_claims(db: &mut Connection, keys: Vec<&ClaimKey>) -> Result<State> {
    let mut state = directory(db).await?;
    state.claims.load(&keys, having(db, "id", &keys).await?);
    Ok(state)
}

async fn having<R: StoredRecord>(db: &mut Connection, column: &str, values: &[impl Display]) -> Result<Vec<R>> {
    if values.is_empty() {
        return Ok(Vec::new());
    }
    records::select(db, sql!("WHERE").then(one_of(column, texts(values)))).await
}

/// Loads what is missing into the state. Records of one kind are read together, in one query.
pub async fn load(db: &mut Connection, state: &mut State, missing: Missing, last_seq: u64) -> Result<()> {
    let Missing {
        claims,
        followers_of,
        escalations,
        escalations_on,
        outcomes,
        grants,
        watches,
        revisits,
        first_seen,
        is_erased,
        erasable,
    } = missing;
    state.claims.load(&claims, claims_with_keys(db, &claims).await?);
    state.claims.load_groups(&followers_of, having(db, "follows", &followers_of).await?);
    state.escalations.load(&escalations, having(db, "id", &escalations).await?);
    state.escalations.load_groups(&escalations_on, having(db, "open_key", &escalations_on).await?);
    state.outcomes.load(&outcomes, having(db, "id", &outcomes).await?);
    state.grants.load(&grants, having(db, "id", &grants).await?);
    state.watches.load(&watches, having(db, "id", &watches).await?);
    state.revisits.load(&revisits, having(db, "id", &revisits).await?);
    if !first_seen.is_empty() {
        let query =
            sql!("SELECT id, seq, at, body_digest FROM first_seen WHERE").then(one_of("id", texts(&first_seen)));
        first_seen.into_iter().for_each(|fingerprint| state.first_seen.put(fingerprint, None));
        for row in db.fetch(query).await? {
            let first = FirstSeen { seq: row.count(1)?, at: Time(row.get(2)?), body_digest: row.get(3)? };
            state.first_seen.put(row.get(0)?, Some(first));
        }
    }
    if !is_erased.is_empty() {
        let with_personal = still_personal(db, &is_erased).await?;
        is_erased.into_iter().for_each(|seq| state.is_erased.put(seq, !with_personal.contains(&seq)));
    }
    for whom in erasable {
        let found = erasable_for(db, &whom, last_seq).await?;
        state.erasable.put(whom, found);
    }
    Ok(())
}

/// The claims come as one row, since the driver hands rows over one by one and checks wait for this query.
async fn claims_with_keys(db: &mut Connection, keys: &[ClaimKey]) -> Result<Vec<Claim>> {
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let query = sql!("SELECT '[' || COALESCE(string_agg(doc, ','), '') || ']' FROM claims WHERE");
    db.one(query.then(one_of("id", texts(keys))), |row| row.json(0)).await
}

async fn still_personal(db: &mut Connection, seqs: &[u64]) -> Result<Vec<u64>> {
    let mut found = Vec::new();
    for page in ledger::in_pages(db, seqs).await? {
        let lines = ledger::lines_at(db, page).await?;
        found.extend(lines.iter().filter(|line| line.personal.is_some()).map(|line| line.seq));
    }
    found.sort_unstable();
    Ok(found)
}

/// Finds the checks that name no recipient but share a conversation with one of `seqs`.
async fn unnamed_beside(db: &mut Connection, seqs: &[u64], last_seq: u64) -> Result<BTreeSet<u64>> {
    async fn actions(db: &mut Connection, seqs: &[u64], mut take: impl FnMut(u64, &ActionText)) -> Result<()> {
        for page in ledger::in_pages(db, seqs).await? {
            for line in ledger::lines_at(db, page).await? {
                line.open()?.1.and_then(|personal| personal.check).inspect(|texts| take(line.seq, &texts.action));
            }
        }
        Ok(())
    }
    let (mut conversations, mut unnamed) = (BTreeSet::new(), BTreeSet::new());
    actions(db, seqs, |_, action| conversations.extend(action.conversation.clone())).await?;
    for id in conversations {
        let others = checks::with_term(db, IndexTerm::Conversation(&id), last_seq).await?;
        actions(db, &others, |seq, action| unnamed.extend(action.recipient.is_none().then_some(seq))).await?;
    }
    Ok(unnamed)
}

/// Finds the checks and grants that `whom` covers, with the reviews, sent messages and revisits that belong to them.
pub async fn erasable_for(db: &mut Connection, whom: &Whom, last_seq: u64) -> Result<Erasable> {
    let mut seqs = match whom {
        Whom::Buyer(name) | Whom::BuyerAndConversations(name) => {
            checks::with_term(db, IndexTerm::Buyer(name), last_seq).await?
        }
        Whom::Conversation(id) => checks::with_term(db, IndexTerm::Conversation(id), last_seq).await?,
        Whom::Checks(among) => {
            let query = sql!("SELECT seq FROM checks WHERE").then(one_of("seq", ints(among.iter().copied())));
            db.all(query, |row| row.count(0)).await?
        }
    };
    let mut unnamed = Vec::new();
    if let Whom::BuyerAndConversations(_) = whom {
        unnamed.extend(unnamed_beside(db, &seqs, last_seq).await?);
        seqs.extend(&unnamed);
    }
    let named_in = |column| sql!("WHERE").then(one_of(column, ints(seqs.iter().copied())));
    let outcomes: Vec<Outcome> = records::select(db, named_in("check_seq")).await?;
    let grants: Vec<Grant> = records::select(db, named_in("seq").then(sql!("ORDER BY seq"))).await?;
    let revisits: Vec<Revisit> =
        having(db, "grant_id", &grants.iter().map(|grant| &grant.id).collect::<Vec<_>>()).await?;
    seqs.extend(super::reviews::all_of(db, &seqs).await?);
    seqs.extend(outcomes.into_iter().flat_map(|outcome| outcome.messages));
    seqs.extend(revisits.iter().map(|revisit| revisit.seq));
    // A sent message may have been erased already, with its conversation.
    Ok(Erasable { seqs: still_personal(db, &seqs).await?, grants, unnamed })
}

/// Loads the directory and whatever a command needs, for deciding the command without the writer.
pub async fn with_needs(db: &mut Connection, ask: impl Fn(&mut Needs)) -> Result<State> {
    let mut state = directory(db).await?;
    while let Some(missing) = Needs::missing_from(&state, &ask) {
        load(db, &mut state, missing, 0).await?;
    }
    Ok(state)
}
