//! The events that an entry is news of.

use serde_json::json;

use crate::domain::answers::event::NewEvent;
use crate::domain::claim::state::Purpose;
use crate::domain::claim::{Claim, Stage};
use crate::domain::ledger::entry::{Entry, EntryType};
use crate::domain::ledger::state::State;
use crate::domain::records::escalation::Escalation;
use crate::domain::records::source::Source;
use crate::domain::records::watch::Watch;
use crate::domain::records::webhook::EventType;
use crate::domain::rules::CURRENT;
use crate::domain::types::names::ClaimKey;

/// What an entry is news of, judged against the state before it.
pub fn new_events(before: &State, entry: &Entry) -> Vec<NewEvent> {
    let change = &entry.change;
    let aged =
        [(Stage::DueSoon, EventType::ClaimDueSoon), (Stage::Overdue, EventType::ClaimOverdue)].map(|(stage, kind)| {
            let reached =
                |key: &&ClaimKey| before.claims.get(key).is_some_and(|claim| claim.stage_at(entry.at) == stage);
            NewEvent::about_claims(kind, entry.at, &change.aged.iter().filter(reached).collect::<Vec<_>>(), json!({}))
        });
    let news = change.news.clone().map(|data| {
        let kind =
            if entry.r#type == EntryType::Checkpoint { EventType::LedgerCheckpoint } else { EventType::RevisitWoke };
        NewEvent::new(kind, entry.at, data)
    });
    (aged.into_iter().flatten())
        .chain(of_claims(before, entry))
        .chain(change.escalations.iter().filter_map(|escalation| of_escalation(before, entry, escalation)))
        .chain(change.sources.iter().filter_map(|source| of_source(before, entry, source)))
        .chain(change.watches.iter().filter_map(|watch| of_watch(before, entry, watch)))
        .chain(news)
        .collect()
}

fn of_claims(before: &State, entry: &Entry) -> Option<NewEvent> {
    // A source that finds a claim as it was has no news.
    let by_source = matches!(entry.r#type, EntryType::SourceRead | EntryType::SourceRemoved);
    let is_news =
        |claim: &&Claim| !by_source || before.claims.get(&claim.key).is_none_or(|old| old.version != claim.version);
    let keys: Vec<&ClaimKey> = entry.change.claims.iter().filter(is_news).map(|claim| &claim.key).collect();
    if keys.is_empty() {
        return None;
    }
    if entry.r#type == EntryType::ClaimsImported {
        let created = keys.iter().filter(|key| before.live_claim(key).is_none()).count();
        let data = json!({"created": created, "updated": keys.len() - created, "by": entry.actor});
        return NewEvent::about_claims(EventType::ClaimsImported, entry.at, &keys, data);
    }
    NewEvent::about_claims(EventType::ClaimChanged, entry.at, &keys, json!({"change": entry.r#type, "by": entry.actor}))
}

fn of_escalation(before: &State, entry: &Entry, escalation: &Escalation) -> Option<NewEvent> {
    let key = &escalation.key;
    let (kind, mail_to) = match before.escalations.get(&escalation.id) {
        None => (EventType::EscalationOpened, before.addressees(key)),
        Some(_) if !escalation.is_open() => (EventType::EscalationResolved, Default::default()),
        Some(old) if escalation.widened && !old.widened => {
            (EventType::EscalationUnanswered, &before.admins() - &before.addressees(key))
        }
        Some(_) => return None,
    };
    let resolved = before.resolved(key);
    let data = json!({
        "id": escalation.id,
        "key": key,
        "status": escalation.status,
        "checks": escalation.checks,
        "state": resolved.as_ref().map(|resolved| CURRENT.snapshot(resolved, escalation.purpose, entry.at).state()),
        "statement": resolved.as_ref().map(|resolved| &resolved.claim.statement),
        "owner": resolved.as_ref().map(|resolved| &resolved.claim.owner),
    });
    Some(NewEvent { mail_to: mail_to.into_iter().collect(), ..NewEvent::new(kind, entry.at, data) })
}

fn of_source(before: &State, entry: &Entry, source: &Source) -> Option<NewEvent> {
    if entry.r#type == EntryType::SourceLapsed {
        let keys: Vec<&ClaimKey> = before.claims.in_group(&source.name).map(|claim| &claim.key).collect();
        return NewEvent::about_claims(EventType::ClaimOverdue, entry.at, &keys, json!({"source": source.name}));
    }
    let outage_begins = source.failures > 0 && before.sources.get(&source.name)?.failures == 0;
    let data = json!({"source": source.name, "reason": source.last_read.as_ref()?.reason});
    outage_begins.then(|| NewEvent::new(EventType::SourceFailed, entry.at, data))
}

fn of_watch(before: &State, entry: &Entry, watch: &Watch) -> Option<NewEvent> {
    let (alerts_before, was_blind) = before.watches.get(&watch.id).map_or((0, false), |old| (old.alerts, old.blind));
    let resolved = before.resolved(&watch.key);
    let mut data = json!({"watch_id": watch.id, "grant": watch.grant, "key": watch.key});
    if watch.alerts > alerts_before {
        let seen = CURRENT.snapshot(&resolved?, Purpose::Mention, entry.at);
        data["alert_id"] = json!(format!("{}_{}", watch.id.replacen("wat", "alr", 1), watch.alerts));
        data["statement"] = json!(seen.statement);
        data["value"] = json!(seen.value);
        data["display"] = json!(seen.value.to_string());
        data["was"] = json!(watch.was);
        data["last_checked_at"] = json!(seen.last_checked_at);
        data["age"] = json!(seen.last_checked_at.map(|at| at.relative_to(entry.at)));
        return Some(NewEvent::new(EventType::WatchFired, entry.at, data));
    }
    data["reason"] = json!(watch.sight(resolved.as_ref(), entry.at).err()?);
    (watch.blind && !was_blind).then(|| NewEvent::new(EventType::WatchBlind, entry.at, data))
}
