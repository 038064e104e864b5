//! Making, changing and ending watches.

use super::grants::may_follow_up;
use crate::claim::state::ClaimState;
use crate::claim::value::Value;
use crate::decide::{Command, Context, Decided, Decision, record};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::records::watch::{Condition, Watch};
use crate::types::names::{ClaimKey, Label};
use crate::types::rejection::Rejection;

/// Records a watch and evaluates it at once, so a condition that already holds fires an alert.
fn record_watch(cx: &Context, kind: EntryType, watch: &Watch) -> Decided {
    let resolved =
        cx.state.live_claim(&watch.key)?.filter(|resolved| resolved.claim.exists_for(watch.customer.as_ref()));
    let resolved = resolved.ok_or_else(|| Rejection::missing("claim", &watch.key))?;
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

pub struct AddWatch {
    pub id: String,
    pub grant: String,
    pub key: ClaimKey,
    pub condition: Condition,
    pub customer: Option<Label>,
}

impl Command for AddWatch {
    fn needs(&self, needs: &mut Needs) {
        needs.grant(&self.grant);
        needs.claim(&self.key);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let Self { id, grant, key, condition, customer } = self;
        may_follow_up(cx.state.grants.get(grant)?, cx.now)?;
        let usable = cx.state.resolved(key)?.filter(|resolved| resolved.state(cx.now) == ClaimState::Usable);
        let watch = Watch {
            id: id.into(),
            grant: grant.into(),
            key: key.clone(),
            condition: *condition,
            customer: customer.clone(),
            was: usable.map(|resolved| resolved.at(cx.now).claim.value.clone()),
            created_at: cx.now,
            alerts: 0,
            spent: false,
            blind: false,
            ended_at: None,
        };
        record_watch(cx, EntryType::WatchAdded, &watch)
    }
}

fn watch<'a>(cx: &Context<'a>, id: &str) -> Result<&'a Watch, Rejection> {
    cx.state.watches.get(id)?.ok_or_else(|| Rejection::missing("watch", id))
}

pub struct ChangeWatch {
    pub id: String,
    pub condition: Condition,
}

impl Command for ChangeWatch {
    fn needs(&self, needs: &mut Needs) {
        if let Some(watch) = needs.watch(&self.id) {
            needs.grant(&watch.grant);
            needs.claim(&watch.key);
        }
    }

    fn decide(&self, cx: &Context) -> Decided {
        let (id, condition) = (&self.id, self.condition);
        let watch = watch(cx, id)?;
        may_follow_up(cx.state.grants.get(&watch.grant)?, cx.now)?;
        match watch.ended_at {
            Some(_) => Err(Rejection::conflict("watch_ended", "This watch has ended. Make a new one.")),
            None if watch.condition == condition => Ok(Decision::Nothing),
            None => record_watch(cx, EntryType::WatchChanged, &Watch { condition, spent: false, ..watch.clone() }),
        }
    }
}

pub struct EndWatch(pub String);

impl Command for EndWatch {
    fn needs(&self, needs: &mut Needs) {
        needs.watch(&self.0);
    }

    fn decide(&self, cx: &Context) -> Decided {
        match watch(cx, &self.0)? {
            watch if watch.ended_at.is_some() => Ok(Decision::Nothing),
            watch => record(
                EntryType::WatchEnded,
                Change { watches: vec![Watch { ended_at: Some(cx.now), ..watch.clone() }], ..Change::default() },
            ),
        }
    }
}
