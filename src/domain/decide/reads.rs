//! What a source's read does. Its entry holds only what changed, so an unchanged catalogue costs one short line.

use std::collections::HashSet;

use super::keeping::{finished, next_is_alike, overwrite};
use super::sources::{left_behind, live};
use super::{Command, Context, Decided, Decision, record};
use crate::domain::claim::state::ResolvedClaim;
use crate::domain::claim::{Claim, Dispute};
use crate::domain::ledger::entry::{Change, EntryType};
use crate::domain::ledger::needs::Needs;
use crate::domain::ledger::partial::NotLoaded;
use crate::domain::reading::repeats_its_amount;
use crate::domain::records::source::{Item, ReadReport, Reading, Seen, Source, Trust};
use crate::domain::types::actor::Actor;
use crate::domain::types::lookup::{Lookup, LookupOutcome};
use crate::domain::types::names::{ClaimKey, Name, Statement};
use crate::domain::types::prose::excerpt;
use crate::domain::types::time::Time;

#[derive(Clone, Debug)]
pub struct Read {
    pub source: Name,
    /// When a fetch began: nothing in it is known to be newer.
    /// A push has none. It counts from its place in the ledger, so no other push or confirmation can overtake it.
    pub began_at: Option<Time>,
    pub readings: Lookup<Vec<Reading>>,
    /// A refresh of a few claims, which says nothing about the others.
    pub partial: bool,
}

impl Command for Read {
    fn needs(&self, needs: &mut Needs) {
        if let Lookup::Result(readings) = &self.readings {
            // Most of what it read are followers, so those are loaded first.
            if self.partial || needs.followers_of(&self.source) {
                needs.claims(readings.iter().map(|reading| &reading.key));
            }
        }
    }

    fn decide(&self, cx: &Context) -> Decided {
        let mut source = live(cx, &self.source)?.clone();
        let at = self.began_at.map_or(cx.now, |began| began.min(cx.now));
        let mut reader = Reader {
            cx,
            source: &source,
            at,
            partial: self.partial,
            report: ReadReport::new(at, LookupOutcome::Result, None),
            claims: Vec::new(),
        };
        match &self.readings {
            Lookup::Empty => {
                reader.report = ReadReport::new(
                    at,
                    LookupOutcome::Empty,
                    Some("The source listed nothing, so nothing was changed.".into()),
                )
            }
            Lookup::Failed(reason) => reader.report = ReadReport::new(at, LookupOutcome::Failed, Some(reason.clone())),
            Lookup::Result(readings) if Some(at) < source.last_good_read_at => {
                reader.report.skipped = readings.len() as u64;
                reader.report.reason = Some("A later read had already been recorded, so this one was skipped.".into());
            }
            Lookup::Result(readings) => reader.take(readings)?,
        }
        let (report, claims) = (reader.report, reader.claims);
        if self.partial {
            return if claims.is_empty() {
                Ok(Decision::Nothing)
            } else {
                record(EntryType::SourceRead, Change { claims, ..Change::default() })
            };
        }
        source.failures = if report.outcome == LookupOutcome::Failed { source.failures.saturating_add(1) } else { 0 };
        if report.outcome == LookupOutcome::Result && Some(at) >= source.last_good_read_at {
            (source.last_good_read_at, source.lapse_announced) = (Some(at), false);
        }
        source.last_read = Some(report);
        record(EntryType::SourceRead, Change { claims, sources: vec![source], ..Change::default() })
    }
}

struct Reader<'a> {
    cx: &'a Context<'a>,
    source: &'a Source,
    at: Time,
    partial: bool,
    report: ReadReport,
    claims: Vec<Claim>,
}

impl Reader<'_> {
    fn actor(&self) -> Actor {
        Actor::Source(self.source.name.clone())
    }

    fn take(&mut self, readings: &[Reading]) -> Result<(), NotLoaded> {
        let mut seen = HashSet::new();
        for Reading { key, seen: sight } in readings {
            let resolved = self.cx.state.resolved(key)?.map(|resolved| resolved.at(self.cx.now).into_owned());
            let taken = match (sight, self.source.trust) {
                (Seen::Failed(reason), _) => {
                    self.report.reason.get_or_insert_with(|| format!("`{key}` could not be read: {reason}"));
                    false
                }
                (_, Trust::Witness) => self.compare(resolved, sight)?,
                (_, Trust::Authority)
                    if resolved.as_ref().is_some_and(|resolved| !self.may_overwrite(resolved, sight)) =>
                {
                    false
                }
                (Seen::Item(item), Trust::Authority) => self.set(key, resolved, item)?,
                (Seen::Gone { source_time }, Trust::Authority) => self.retire(resolved, *source_time)?,
            };
            if taken {
                seen.insert(key);
            } else {
                self.report.skipped += 1;
            }
        }
        if readings.iter().all(|reading| matches!(reading.seen, Seen::Failed(_))) {
            self.report.outcome = LookupOutcome::Failed;
        } else if !self.partial {
            self.claims.extend(left_behind(self.cx, &self.source.name, &seen)?);
        }
        Ok(())
    }

    /// Only its own claims, and never with a reading older than the stored one.
    fn may_overwrite(&self, resolved: &ResolvedClaim, sight: &Seen) -> bool {
        let stamped_earlier = sight.source_time().is_some_and(|time| Some(time) < resolved.claim.source_time);
        resolved.claim.source.as_ref() == Some(&self.source.name)
            && resolved.last_checked_at() <= Some(self.at)
            && !stamped_earlier
    }

    fn set(&mut self, key: &ClaimKey, resolved: Option<ResolvedClaim>, item: &Item) -> Result<bool, NotLoaded> {
        let source = self.source;
        let old = resolved.filter(|resolved| resolved.claim.is_live());
        let statement = item.statement.clone().filter(|statement| !repeats_its_amount(statement, &item.value));
        let mut claim = match (&old, statement.clone().or_else(|| key.parse::<Statement>().ok())) {
            (Some(old), _) => old.detached(self.cx.now),
            (None, Some(statement)) => Claim {
                owner: Some(source.owner.clone()),
                commit_within: source.commit_within,
                source: Some(source.name.clone()),
                ..Claim::new(key.clone(), statement, item.value.clone(), source.review_interval)
            },
            (None, None) => return Ok(false),
        };
        // A read that is late must not bring back the value from before a scheduled change.
        let value =
            item.next.iter().flatten().find(|next| next.from <= self.cx.now).map_or(&item.value, |next| &next.value);
        let new_value = claim.set_value(value);
        item.next.iter().for_each(|next| _ = claim.schedule(next.clone().filter(|next| next.from > self.cx.now)));
        if !next_is_alike(&claim) {
            claim.next = None;
        }
        (claim.r#use, claim.customer) = (item.r#use.or(claim.r#use), item.customer.clone().or(claim.customer));
        overwrite(&mut claim.statement, &statement);
        claim.subject = item.subject.clone().or(claim.subject);
        (claim.expires_at, claim.review_interval) = (item.expires_at, source.review_interval);
        let differs = old.as_ref().is_none_or(|old| old.claim.differs_from(&claim));
        match &old {
            None => self.report.created += 1,
            Some(_) if differs => self.report.changed += 1,
            Some(_) => self.report.confirmed += 1,
        }
        // Shops touch their timestamps for many reasons. A feed's timestamp orders its pushes, so that one is kept.
        let restamped = source.kind.is_pushed() && item.source_time > claim.source_time;
        if differs || restamped || self.partial || old.is_some_and(|old| !old.claim.follows_source) {
            claim.source_time = if new_value { item.source_time } else { item.source_time.or(claim.source_time) };
            claim.confirm(&self.actor(), self.at);
            claim.follows_source = !self.partial;
            self.claims.push(finished(self.cx, claim)?);
        }
        Ok(true)
    }

    /// The retired claim keeps the timestamp, so that an older reading which arrives late cannot bring it back.
    fn retire(&mut self, resolved: Option<ResolvedClaim>, source_time: Option<Time>) -> Result<bool, NotLoaded> {
        let is_news = |resolved: &ResolvedClaim| resolved.claim.is_live() || source_time > resolved.claim.source_time;
        let Some(mut claim) = resolved.filter(is_news).map(|resolved| resolved.detached(self.cx.now)) else {
            return Ok(false);
        };
        self.report.gone += 1;
        claim.retired_at.get_or_insert(self.cx.now);
        claim.next = None;
        claim.source_time = claim.source_time.max(source_time);
        self.claims.push(finished(self.cx, claim)?);
        Ok(true)
    }

    fn compare(&mut self, resolved: Option<ResolvedClaim>, sight: &Seen) -> Result<bool, NotLoaded> {
        let Some(mut claim) = resolved.map(|resolved| resolved.detached(self.cx.now)).filter(Claim::is_live) else {
            return Ok(false);
        };
        let shown = match sight {
            Seen::Item(item) if item.value.agrees_with(&claim.value) => {
                self.report.confirmed += 1;
                return Ok(true);
            }
            Seen::Item(item) => excerpt(&item.value.to_string()),
            Seen::Gone { .. } | Seen::Failed(_) => "that it no longer exists".into(),
        };
        if claim.disputes.iter().all(|dispute| dispute.by != self.actor()) {
            let reason = format!(
                "{} shows {shown}, and the register has {}.",
                self.source.name,
                excerpt(&claim.value.to_string())
            );
            claim.disputes.push(Dispute { reason: reason.parse().ok(), by: self.actor(), at: self.cx.now });
            self.report.disputed += 1;
            self.claims.push(finished(self.cx, claim)?);
        }
        Ok(true)
    }
}
