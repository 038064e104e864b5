//! Replies that an agent gave up on, which left a buyer with a holding line.

use std::collections::HashSet;

use crate::error::Result;
use crate::store::Connection;
use crate::store::tables::{checks, claims, events};
use domain::answers::event::HeldNews;
use domain::limits;
use domain::records::check::Check;
use domain::records::verdict::{Next, RefusalCode, Remark};
use domain::records::webhook::EventType;
use domain::types::ids::{CHECK_PREFIX, id_number};
use domain::types::names::{ClaimKey, Email};
use domain::types::time::Time;

const KEYS: usize = 5;
const LISTED: usize = 20;

#[derive(Debug)]
pub struct HeldReply {
    pub at: Time,
    pub news: HeldNews,
}

pub(super) fn news_of(check: &Check, check_id: String, agent: &str) -> HeldNews {
    let (reading, refusals) = (&check.asked.reading, &check.verdict.refusals);
    let about = |refusal: &Remark<RefusalCode>| {
        let stated = refusal.term.and_then(|at| reading.terms.get(at));
        let stated = stated.or(refusal.promise.and_then(|at| reading.promises.get(at))).map(|stated| &stated.item);
        let figure = refusal.index.filter(|_| refusal.code == RefusalCode::UnbackedFigure);
        let item = stated.or(figure.and_then(|at| reading.figures.get(at)));
        refusal.key.iter().chain(item.into_iter().flat_map(|item| &item.about)).cloned().collect::<Vec<_>>()
    };
    let mut keys: Vec<ClaimKey> = refusals.iter().take(KEYS).flat_map(about).collect();
    keys.sort();
    keys.dedup();
    keys.truncate(KEYS);
    let reasons = RefusalCode::ALL.iter().copied().filter(|code| refusals.iter().any(|refusal| refusal.code == *code));
    let escalated = !refusals.is_empty() && refusals.iter().all(|refusal| refusal.code.next() == Next::Escalate);
    HeldNews { check_id, agent: agent.to_owned(), reasons: reasons.collect(), keys, escalated }
}

/// Returns the latest held replies that no escalation covers.
/// With `owners`, it returns only the replies about those people's claims.
pub(crate) async fn recent(db: &mut Connection, owners: Option<&[Email]>, now: Time) -> Result<Vec<HeldReply>> {
    let all = events::latest::<HeldNews>(db, EventType::CheckHeld, now - limits::HELD_LISTED_TIME).await?;
    let mut held: Vec<_> =
        all.into_iter().filter(|(_, news)| !news.escalated).map(|(at, news)| HeldReply { at, news }).collect();
    if let Some(owners) = owners {
        let mut theirs = claims::get(db, &Vec::from_iter(held.iter().flat_map(|each| &each.news.keys)), None).await?;
        theirs.retain(|resolved| resolved.claim.owner.as_ref().is_some_and(|owner| owners.contains(owner)));
        held.retain(|each| theirs.iter().any(|resolved| each.news.keys.contains(&resolved.claim.key)));
    }
    let seqs = held.iter().filter_map(|each| id_number(CHECK_PREFIX, &each.news.check_id));
    let outcomes = checks::outcomes(db, seqs).await?;
    let still_held: HashSet<&String> = outcomes.iter().filter(|each| each.held).map(|each| &each.check_id).collect();
    held.retain(|each| still_held.contains(&each.news.check_id));
    held.truncate(LISTED);
    Ok(held)
}
