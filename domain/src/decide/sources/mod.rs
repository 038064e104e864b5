//! Adding, changing and removing sources, and telling that one has lapsed.

pub mod large_read;
pub mod read;
pub mod reading_effects;

use std::collections::HashSet;

use super::claims::invariants::{commit_limit_fits, finished, welcome};
use super::{Command, Context, Decided, Decision, record, record_and_tell, record_if};
use crate::answers::event::{AgeingNews, ClaimsConcerned, EventData};
use crate::claim::Claim;
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::ledger::partial::NotLoaded;
use crate::records::source::Source;
use crate::types::actor::Actor;
use crate::types::names::{ClaimKey, Name};
use crate::types::rejection::Rejection;

pub fn live<'a>(cx: &Context<'a>, name: &Name) -> Result<&'a Source, Rejection> {
    cx.state
        .sources
        .get(name)
        .filter(|source| source.removed_at.is_none())
        .ok_or_else(|| Rejection::missing("source", name))
}

pub fn intervals_fit(source: &Source) -> Result<(), Rejection> {
    if source.every.is_some_and(|every| source.review_interval.nominal() <= every.nominal()) {
        let advice = "make it longer than `every`, or the claims would be overdue before each read.";
        return Err(Rejection::invalid("review_interval", advice));
    }
    commit_limit_fits(source.commit_within, source.review_interval)
}

pub fn name_is_taken(name: &Name) -> Rejection {
    Rejection::conflict("source_exists", format!("A source named `{name}` exists. Edit it, or choose another name."))
}

pub struct AddSource(pub Source);

impl Command for AddSource {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let Self(source) = self;
        intervals_fit(source)?;
        if live(cx, &source.name).is_ok() {
            return Err(name_is_taken(&source.name));
        }
        let people = welcome(cx, Some(&source.owner))?.into_iter().collect();
        record(
            EntryType::SourceAdded,
            Change { people, sources: vec![Source { created_at: cx.now, ..source.clone() }], ..Change::default() },
        )
    }
}

/// Stores an edited source, which carries the revision that it was edited from. A separate command updates its claims.
pub struct ChangeSource(pub Source);

impl Command for ChangeSource {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let Self(new) = self;
        let old = live(cx, &new.name)?;
        if (old.revision, old.created_at) != (new.revision, new.created_at) {
            let detail = format!("`{}` was changed meanwhile. Try again.", new.name);
            return Err(Rejection::conflict("stale_version", detail));
        }
        let mut source = Source {
            revision: old.revision + 1,
            last_read: old.last_read.clone(),
            last_good_read_at: old.last_good_read_at,
            failures: old.failures,
            ..new.clone()
        };
        source.lapse_announced = old.lapse_announced && source.due_at().is_some_and(|due| due <= cx.now);
        let people = welcome(cx, Some(&new.owner).filter(|owner| **owner != old.owner))?.into_iter().collect();
        record(EntryType::SourceChanged, Change { people, sources: vec![source], ..Change::default() })
    }
}

/// Brings an edit of a source to some of its claims.
pub struct PassOnEdit {
    pub old: Source,
    pub new: Source,
    pub keys: Vec<ClaimKey>,
}

impl Command for PassOnEdit {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(&self.keys);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let claims = passed_on(cx, &self.old, &self.new, claims_of(cx, &self.old, &self.keys)?)?;
        record_if(!claims.is_empty(), EntryType::SourceChanged, Change { claims, ..Change::default() })
    }
}

/// Returns the claims among `keys` that are live and belong to the source.
fn claims_of<'a>(
    cx: &Context<'a>,
    source: &'a Source,
    keys: &[ClaimKey],
) -> Result<impl Iterator<Item = &'a Claim> + use<'a>, NotLoaded> {
    let claims = keys.iter().map(|key| cx.state.claims.get(key)).collect::<Result<Vec<_>, _>>()?;
    Ok(claims.into_iter().flatten().filter(|claim| claim.is_live() && claim.source.as_ref() == Some(&source.name)))
}

/// Applies a source's edit, such as a new owner or interval, to its claims. Applying it twice changes nothing more.
fn passed_on<'a>(
    cx: &Context,
    old: &Source,
    new: &Source,
    its_claims: impl Iterator<Item = &'a Claim>,
) -> Result<Vec<Claim>, NotLoaded> {
    let mut claims = Vec::new();
    for stored in its_claims {
        let before = stored.at(cx.now).unwrap_or_else(|| stored.clone());
        let is_given_up = new.key != old.key && old.key.as_ref() == Some(&before.key);
        let mut claim = if new.is_an_authority() && !is_given_up {
            before.clone()
        } else {
            cx.state.resolve(before.clone().into()).detached(cx.now)
        };
        claim.source.take_if(|_| is_given_up);
        // The source's next read judges the claims that follow it. Its other claims may never be read again.
        let was_read_in_error = new.was_corrected && !claim.follows_source;
        if was_read_in_error && claim.checked_by == Some(Actor::Source(new.name.clone())) {
            claim.void_check();
        }
        if new.owner != old.owner {
            claim.owner = Some(new.owner.clone());
        }
        if new.review_interval != old.review_interval {
            claim.review_interval = new.review_interval;
        }
        if new.commit_within != old.commit_within
            || commit_limit_fits(claim.commit_within, claim.review_interval).is_err()
        {
            claim.commit_within = new.commit_within;
        }
        if claim != before {
            claims.push(finished(cx, claim)?);
        }
    }
    Ok(claims)
}

/// Removes a source. Its claims stay as they were last read, and become overdue in time.
pub struct RemoveSource(pub Name);

impl Command for RemoveSource {
    fn needs(&self, needs: &mut Needs) {
        needs.followers_of(&self.0);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let removed = Source { removed_at: Some(cx.now), ..live(cx, &self.0)?.clone() };
        record(
            EntryType::SourceRemoved,
            Change { claims: left_behind(cx, &self.0, &HashSet::new())?, sources: vec![removed], ..Change::default() },
        )
    }
}

/// Announces that a source's claims have gone overdue.
pub struct Lapse {
    pub source: Name,
    /// These claims follow the source. They are found beforehand, since there may be very many.
    pub claims: Option<ClaimsConcerned>,
}

impl Command for Lapse {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        match cx
            .state
            .sources
            .get(&self.source)
            .filter(|source| source.next_announcement_at().is_some_and(|due| due <= cx.now))
        {
            Some(source) => record_and_tell(
                EntryType::SourceLapsed,
                Change { sources: vec![Source { lapse_announced: true, ..source.clone() }], ..Change::default() },
                self.claims
                    .clone()
                    .map(|claims| EventData::ClaimOverdue(AgeingNews { source: Some(self.source.clone()), claims })),
            ),
            None => Ok(Decision::Nothing),
        }
    }
}

/// Detaches the source's followers that this read did not see. Each keeps the time of the last read that saw it.
pub fn left_behind(cx: &Context, source: &Name, seen: &HashSet<ClaimKey>) -> Result<Vec<Claim>, NotLoaded> {
    let unseen = cx.state.claims.in_group(source)?.filter(|claim| !seen.contains(&claim.key));
    unseen.map(|claim| no_longer_following(cx, claim)).collect()
}

pub(super) fn no_longer_following(cx: &Context, follower: &Claim) -> Result<Claim, NotLoaded> {
    let mut claim = cx.state.resolve(follower.clone().into()).detached(cx.now);
    if claim.source.as_ref().and_then(|name| cx.state.sources.get(name)).is_some_and(|source| source.was_corrected) {
        claim.void_check();
    }
    finished(cx, claim)
}
