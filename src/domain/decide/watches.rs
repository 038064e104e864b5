//! Making, changing and ending watches.

use super::grants::may_follow_up;
use super::{Context, Decided, Decision, record};
use crate::domain::claim::state::ClaimState;
use crate::domain::claim::value::Value;
use crate::domain::ledger::entry::{Change, EntryType};
use crate::domain::records::watch::{Condition, Watch};
use crate::domain::types::names::ClaimKey;
use crate::domain::types::rejection::Rejection;

/// Takes its first look at once: a condition that already holds is news.
fn record_watch(cx: &Context, kind: EntryType, watch: &Watch) -> Decided {
    let resolved = cx.state.live_claim(&watch.key).ok_or_else(|| Rejection::missing("claim", &watch.key))?;
    let (has_a_number, has_stock) = match resolved.claim.value {
        Value::Money(_) | Value::Number(_) => (true, false),
        Value::Stock(_) => (true, true),
        Value::Text(_) => (false, false),
    };
    let (field, fits) = match watch.condition {
        Condition::Below(_) => ("below", has_a_number),
        Condition::Above(_) => ("above", has_a_number),
        Condition::InStock(_) => ("in_stock", has_stock),
    };
    if !fits {
        return Err(Rejection::invalid(
            field,
            format!("it cannot be asked of `{}`, which is {}.", watch.key, resolved.claim.value.value_type()),
        ));
    }
    record(kind, Change { watches: vec![watch.after_looking(Some(&resolved), cx.now)], ..Change::default() })
}

pub(super) fn add_watch(cx: &Context, id: &str, grant: &str, key: &ClaimKey, condition: Condition) -> Decided {
    may_follow_up(cx, grant)?;
    let usable = cx.state.resolved(key).filter(|resolved| resolved.state(cx.now) == ClaimState::Usable);
    let watch = Watch {
        id: id.into(),
        grant: grant.into(),
        key: key.clone(),
        condition,
        was: usable.map(|resolved| resolved.claim.value.clone()),
        created_at: cx.now,
        alerts: 0,
        spent: false,
        blind: false,
        ended_at: None,
    };
    record_watch(cx, EntryType::WatchAdded, &watch)
}

fn watch<'a>(cx: &Context<'a>, id: &str) -> Result<&'a Watch, Rejection> {
    cx.state.watches.get(id).ok_or_else(|| Rejection::missing("watch", id))
}

pub(super) fn change_watch(cx: &Context, id: &str, condition: Condition) -> Decided {
    let watch = watch(cx, id)?;
    may_follow_up(cx, &watch.grant)?;
    match watch.ended_at {
        Some(_) => Err(Rejection::conflict("watch_ended", "This watch has ended. Make a new one.")),
        None if watch.condition == condition => Ok(Decision::Nothing),
        None => record_watch(cx, EntryType::WatchChanged, &Watch { condition, spent: false, ..watch.clone() }),
    }
}

pub(super) fn end_watch(cx: &Context, id: &str) -> Decided {
    match watch(cx, id)? {
        watch if watch.ended_at.is_some() => Ok(Decision::Nothing),
        watch => record(
            EntryType::WatchEnded,
            Change { watches: vec![Watch { ended_at: Some(cx.now), ..watch.clone() }], ..Change::default() },
        ),
    }
}
