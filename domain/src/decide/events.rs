//! Works out which events a ledger entry sends.

use std::collections::BTreeSet;

use crate::answers::event::{
    AgeingNews, AlertNews, BlindWatchNews, ChangeNews, ClaimsConcerned, EscalationNews, EventData, HeldNews,
    ImportNews, KeyNews, NewEvent, OutageNews,
};
use crate::claim::state::Purpose;
use crate::claim::{Claim, Stage};
use crate::ledger::entry::{Entry, EntryType};
use crate::ledger::partial::NotLoaded;
use crate::ledger::state::State;
use crate::limits;
use crate::records::escalation::Escalation;
use crate::records::snapshot::Snapshot;
use crate::records::source::Source;
use crate::records::watch::Watch;
use crate::rules::CURRENT;
use crate::types::names::{ClaimKey, Email};

/// Returns an entry's events, judged against the state before it. `told` is the event that its command supplied.
pub fn new_events(before: &State, entry: &Entry, told: Option<EventData>) -> Result<Vec<NewEvent>, NotLoaded> {
    let change = &entry.change;
    let event = |data| NewEvent { at: entry.at, data, mail_to: Vec::new() };
    let mut events: Vec<NewEvent> = of_ageing(before, entry)?.map(event).collect();
    if let Some(data) = of_claims(before, entry)? {
        events.push(NewEvent { mail_to: heirs(before, entry)?, ..event(data) });
    }
    for escalation in &change.escalations {
        events.extend(of_escalation(before, entry, escalation)?);
    }
    sum_up_unknown_keys(&mut events);
    for source in &change.sources {
        let told =
            || before.keeper(Some(&source.owner)).map_or_else(|| before.admins(), |owner| [owner.email.clone()].into());
        events.extend(
            of_source(before, source).map(|data| NewEvent { mail_to: told().into_iter().collect(), ..event(data) }),
        );
    }
    for watch in &change.watches {
        events.extend(of_watch(before, entry, watch)?.map(event));
    }
    for key in change.keys.iter().filter(|_| entry.r#type == EntryType::KeyExpiring) {
        let news =
            key.expires_at.map(|expires_at| EventData::KeyExpiring(KeyNews { name: key.name.clone(), expires_at }));
        events.extend(news.map(|data| NewEvent { mail_to: before.admins().into_iter().collect(), ..event(data) }));
    }
    if let Some(told) = told {
        events.push(NewEvent { mail_to: told_of_a_held_reply(before, &told)?, ..event(told) });
    }
    Ok(events)
}

/// Lists whom to mail about a held reply. Owners can mend their claims, and admins can find the buyer.
fn told_of_a_held_reply(before: &State, told: &EventData) -> Result<Vec<Email>, NotLoaded> {
    let EventData::CheckHeld(HeldNews { keys, escalated: false, .. }) = told else { return Ok(Vec::new()) };
    let mut people = before.admins();
    for key in keys {
        people.extend(before.addressees(key)?);
    }
    Ok(people.into_iter().collect())
}

fn of_ageing(before: &State, entry: &Entry) -> Result<impl Iterator<Item = EventData> + use<>, NotLoaded> {
    let (mut due_soon, mut overdue) = (Vec::new(), Vec::new());
    for key in &entry.change.aged {
        match before.claims.get(key)?.map(|claim| claim.stage_at(entry.at)) {
            Some(Stage::DueSoon) => due_soon.push(key),
            Some(Stage::Overdue) => overdue.push(key),
            Some(Stage::Fresh) | None => {}
        }
    }
    let news = |keys: &[&ClaimKey]| ClaimsConcerned::of(keys).map(|claims| AgeingNews { source: None, claims });
    Ok(news(&due_soon).map(EventData::ClaimDueSoon).into_iter().chain(news(&overdue).map(EventData::ClaimOverdue)))
}

fn of_claims(before: &State, entry: &Entry) -> Result<Option<EventData>, NotLoaded> {
    let (mut keys, mut created) = (Vec::new(), 0);
    for claim in &entry.change.claims {
        let old = before.claims.get(&claim.key)?;
        // A read that finds a claim unchanged sends no event, nor does a reset that leaves the claim its last check.
        let is_news = match (entry.r#type, old) {
            (EntryType::SourceRead | EntryType::SourceChanged | EntryType::SourceRemoved, Some(old)) => {
                old.version != claim.version
            }
            (EntryType::ClockReset, Some(old)) => old.own_due_at() != claim.own_due_at(),
            _ => true,
        };
        keys.extend(is_news.then_some(&claim.key));
        created += usize::from(!old.is_some_and(Claim::is_live));
    }
    Ok(ClaimsConcerned::of(&keys).map(|claims| match (entry.r#type, entry.actor.clone()) {
        (EntryType::ClaimsImported, by) => EventData::ClaimsImported(ImportNews {
            seq: Some(entry.seq),
            created,
            updated: claims.count - created,
            by,
            claims,
        }),
        (change, by) => EventData::ClaimChanged(ChangeNews { seq: Some(entry.seq), change, by, claims }),
    }))
}

/// Merges a flood of escalation events on unknown keys into one, since an agent invents keys faster than anyone reads.
fn sum_up_unknown_keys(events: &mut Vec<NewEvent>) {
    let of_unknown_key = |event: &NewEvent| matches!(&event.data, EventData::EscalationOpened(news) | EventData::EscalationResolved(news) if news.state.is_none());
    let count = events.iter().filter(|event| of_unknown_key(event)).count() as u64;
    if count <= limits::UNKNOWN_KEY_MESSAGES {
        return;
    }
    let mut first = events.extract_if(.., |event| of_unknown_key(event)).reduce(|first, _| first);
    if let Some(EventData::EscalationOpened(news) | EventData::EscalationResolved(news)) =
        first.as_mut().map(|event| &mut event.data)
    {
        news.others = count - 1;
    }
    events.extend(first);
}

/// Returns the people to whom someone else has handed claims in this entry.
fn heirs(before: &State, entry: &Entry) -> Result<Vec<Email>, NotLoaded> {
    let mut heirs = BTreeSet::new();
    for claim in entry
        .change
        .claims
        .iter()
        .filter(|_| matches!(entry.r#type, EntryType::ClaimChanged | EntryType::SourceChanged))
    {
        let is_handed_over = before.claims.get(&claim.key)?.is_some_and(|old| old.owner != claim.owner);
        heirs.extend(claim.owner.as_ref().filter(|heir| is_handed_over && entry.actor.email() != Some(heir)));
    }
    Ok(heirs.into_iter().cloned().collect())
}

fn of_escalation(before: &State, entry: &Entry, escalation: &Escalation) -> Result<Option<NewEvent>, NotLoaded> {
    let key = &escalation.key;
    let (data, mail_to): (fn(EscalationNews) -> EventData, _) = match entry.r#type {
        EntryType::Check if escalation.checks == 1 => (EventData::EscalationOpened, before.addressees(key)?),
        EntryType::EscalationsWidened if !escalation.is_open() => (EventData::EscalationResolved, BTreeSet::new()),
        EntryType::EscalationsWidened => (EventData::EscalationUnanswered, &before.admins() - &before.addressees(key)?),
        EntryType::Settled | EntryType::EscalationDismissed => (EventData::EscalationResolved, BTreeSet::new()),
        _ => return Ok(None),
    };
    let claim = before.resolved(key)?.map(|resolved| CURRENT.snapshot(&resolved, escalation.purpose, entry.at));
    let news = EscalationNews {
        id: escalation.id.clone(),
        key: key.clone(),
        status: escalation.status,
        checks: escalation.checks,
        state: claim.as_ref().map(Snapshot::state),
        statement: claim.as_ref().map(|claim| claim.statement.clone()),
        owner: claim.and_then(|claim| claim.owner),
        others: 0,
    };
    Ok(Some(NewEvent { at: entry.at, data: data(news), mail_to: mail_to.into_iter().collect() }))
}

fn of_source(before: &State, source: &Source) -> Option<EventData> {
    let name = source.name.clone();
    let outage_begins = source.failures > 0 && before.sources.get(&name).is_some_and(|old| old.failures == 0);
    let read = source.last_read.as_ref().filter(|_| outage_begins);
    read.map(|read| EventData::SourceFailed(OutageNews { source: name, reason: read.reason.clone() }))
}

fn of_watch(before: &State, entry: &Entry, watch: &Watch) -> Result<Option<EventData>, NotLoaded> {
    let old = if entry.r#type == EntryType::WatchAdded { None } else { before.watches.get(&watch.id)? };
    let (watch_id, grant, key) = (watch.id.clone(), watch.grant.clone(), watch.key.clone());
    if watch.blind && !old.is_some_and(|old| old.blind) {
        let reason = watch.sight(before.resolved(&key)?.as_ref(), entry.at).err().map(str::to_owned);
        return Ok(reason.map(|reason| EventData::WatchBlind(BlindWatchNews { watch_id, grant, key, reason })));
    }
    if watch.alerts == old.map_or(0, |old| old.alerts) {
        return Ok(None);
    }
    let seen = before.resolved(&key)?.map(|resolved| CURRENT.snapshot(&resolved, Purpose::Mention, entry.at));
    Ok(seen.map(|seen| {
        EventData::WatchFired(AlertNews {
            alert_id: format!("{}_{}", watch.id.replacen("wat", "alr", 1), watch.alerts),
            watch_id,
            grant,
            key,
            customer: watch.customer.clone(),
            statement: seen.statement,
            display: seen.value.to_string(),
            value: seen.value,
            was: watch.was.clone(),
            last_checked_at: seen.last_checked_at,
            age: seen.last_checked_at.map(|at| at.relative_to(entry.at)),
        })
    }))
}
