//! What each reading of a source does to its claim.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::claim::state::ResolvedClaim;
use crate::claim::value::{Money, Stock, Value, ValueKind};
use crate::claim::{Claim, Dispute, slips};
use crate::decide::Context;
use crate::decide::claims::invariants::{conditions_fit, finished, next_is_alike, overwrite};
use crate::ledger::partial::NotLoaded;
use crate::reading::repeats_its_amount;
use crate::records::source::{ReadReport, Seen, SkipReason, Source, SourceItem, SourceKind, SourceReading, Trust};
use crate::types::actor::Actor;
use crate::types::lookup::LookupOutcome;
use crate::types::names::{ClaimKey, Name, Statement};
use crate::types::prose::{counted, excerpt};
use crate::types::time::Time;

/// Returns the key of the reading's claim. An item keeps the key that it has had, even if another item has since
/// taken its SKU or given it up.
pub fn key_of<'r, 'c>(
    reading: &'r SourceReading,
    source: &Name,
    partial: bool,
    mut claim: impl FnMut(&ClaimKey) -> Option<&'c Claim>,
) -> &'r ClaimKey {
    let Some(identity) = &reading.identity else { return &reading.key };
    let mut own = |key| claim(key).filter(|claim| claim.is_live() && claim.source.as_ref() == Some(source));
    match own(&identity.by_sku).and_then(|claim| claim.source_item.as_ref()) {
        Some(holder) if *holder == identity.id => &identity.by_sku,
        // A refresh may have stopped before the page with the item that holds the SKU.
        Some(_) if partial || own(&identity.stand_in).is_some() => &identity.stand_in,
        _ => &reading.key,
    }
}

/// What the readings of one read have come to so far.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReadTally {
    report: ReadReport,
    /// The read has dealt with these claims. They may be very many, so large work stores them with its slices.
    #[serde(skip)]
    pub settled: HashSet<ClaimKey>,
    /// This holds the first claim that the read left in doubt, with the reason, and the count of all such claims.
    in_doubt: Option<(String, usize)>,
    /// This counts the claims that still differ from this witness, which has already disputed them.
    still_differ: usize,
    has_read_any: bool,
}

impl ReadTally {
    pub fn new(at: Time) -> Self {
        let report = ReadReport::new(at, LookupOutcome::Result, None);
        Self { report, settled: HashSet::new(), in_doubt: None, still_differ: 0, has_read_any: false }
    }

    /// Returns the claims that these readings change.
    pub fn take(
        &mut self,
        cx: &Context,
        source: &Source,
        readings: &[SourceReading],
        partial: bool,
    ) -> Result<Vec<Claim>, NotLoaded> {
        self.has_read_any |= readings.iter().any(|reading| !matches!(reading.seen, Seen::Failed(_)));
        let Self { report, settled, in_doubt, still_differ, .. } = self;
        let mut reader =
            ReadingEffects { cx, source, partial, report, claims: Vec::new(), settled, in_doubt, still_differ };
        readings.iter().try_for_each(|reading| reader.take(reading))?;
        Ok(reader.claims)
    }

    pub fn at(&self) -> Time {
        self.report.at
    }

    pub fn has_read_any(&self) -> bool {
        self.has_read_any
    }

    pub fn into_report(self, remark: Option<&str>) -> ReadReport {
        let Self { mut report, in_doubt, still_differ, has_read_any, .. } = self;
        if still_differ > 0 {
            report.remark(&format!("It still differs from {}, already disputed.", counted(still_differ, "claim")));
        }
        if let Some((first, count)) = in_doubt {
            report.remark(&format!("It left {} for the owner to confirm, first {first}", counted(count, "claim")));
        }
        if !has_read_any {
            report.outcome = LookupOutcome::Failed;
        }
        if report.took_nothing() && report.reason.is_none() {
            report.remark("Everything that it listed was skipped.");
        }
        remark.into_iter().for_each(|remark| report.remark(remark));
        report
    }
}

/// Returns whether a redirect led to an item with another name. Shops redirect a discontinued product to another one.
fn is_another_thing(item: &SourceItem, claim: &Claim) -> bool {
    let name = item.statement.as_ref().filter(|name| item.was_redirected && !repeats_its_amount(name, &item.value));
    claim.is_live() && claim.source.is_some() && name.is_some_and(|name| *name != claim.statement)
}

/// Returns whether the item would change its claim's type unasked. A cell of `Loading...` must not make a price text.
fn is_of_another_kind(item: &SourceItem, claim: &Claim) -> bool {
    claim.is_live() && !item.states_its_type && item.value.value_type() != claim.value.value_type()
}

struct ReadingEffects<'a> {
    cx: &'a Context<'a>,
    source: &'a Source,
    partial: bool,
    claims: Vec<Claim>,
    report: &'a mut ReadReport,
    settled: &'a mut HashSet<ClaimKey>,
    in_doubt: &'a mut Option<(String, usize)>,
    still_differ: &'a mut usize,
}

impl<'a> ReadingEffects<'a> {
    fn actor(&self) -> Actor {
        Actor::Source(self.source.name.clone())
    }

    fn take(&mut self, reading: &'a SourceReading) -> Result<(), NotLoaded> {
        let (state, seen) = (self.cx.state, &reading.seen);
        let key = key_of(reading, &self.source.name, self.partial, |key| state.claims.get(key).ok()?);
        let resolved = state.resolved(key)?.map(|resolved| resolved.at(self.cx.now).into_owned());
        let is_live = resolved.as_ref().is_some_and(|resolved| resolved.claim.is_live());
        let is_archive = self.source.kind == SourceKind::Stripe && matches!(seen, Seen::Gone { .. });
        if self.settled.contains(key)
            || (!is_live && (self.partial || is_archive || matches!(seen, Seen::NotForSale { quiet: true })))
        {
            return Ok(());
        }
        let bar = resolved
            .as_ref()
            .filter(|_| self.source.trust == Trust::Authority)
            .and_then(|resolved| self.bar(resolved, seen));
        let (why, cause) = match (seen, self.source.trust, bar) {
            (Seen::Failed(reason), ..) => {
                self.report.reason.get_or_insert_with(|| format!("`{key}` could not be read: {reason}"));
                (Some(SkipReason::Failed), Some(&**reason))
            }
            (Seen::Unsupported(cause), Trust::Witness, _) => (Some(SkipReason::Unsupported), Some(&**cause)),
            (_, Trust::Witness, _) => (self.compare(resolved, seen)?, None),
            (.., Some(why)) => (Some(why), None),
            (Seen::Item(item), ..)
                if resolved.as_ref().is_some_and(|resolved| is_another_thing(item, &resolved.claim)) =>
            {
                (
                    Some(self.unconfirm(key, resolved, SkipReason::Unsupported)?),
                    Some("the address now leads to another product. Correct `url`."),
                )
            }
            (Seen::Item(item), ..) if resolved.as_ref().is_some_and(|held| is_of_another_kind(item, &held.claim)) => (
                Some(self.unconfirm(key, resolved, SkipReason::Unsupported)?),
                Some("its cell holds another kind of value than its claim does. Correct it, or give a `type` column."),
            ),
            (Seen::Item(item), ..) => (self.set(key, reading, resolved, item)?, None),
            (Seen::Gone { source_time }, ..) => (self.retire(key, resolved, *source_time)?, None),
            (Seen::NotForSale { .. }, ..) => (Some(self.unconfirm(key, resolved, SkipReason::NotForSale)?), None),
            (Seen::Unsupported(cause), ..) => {
                (Some(self.unconfirm(key, resolved, SkipReason::Unsupported)?), Some(&**cause))
            }
        };
        match why {
            Some(why) => self.report.skip(key, why, cause),
            None => _ = self.settled.insert(key.clone()),
        }
        Ok(())
    }

    /// Returns why the source may not write the claim, if it may not.
    /// An authority writes only claims that are its own or that it may adopt, and never with an older reading.
    fn bar(&self, resolved: &ResolvedClaim, seen: &Seen) -> Option<SkipReason> {
        let claim = &resolved.claim;
        let is_its_own = claim.source.as_ref() == Some(&self.source.name);
        let keeper = claim.source.as_ref().and_then(|name| self.cx.state.sources.get(name));
        let stamped_earlier = is_its_own && seen.source_time().is_some_and(|time| Some(time) < claim.source_time);
        let customer = if let Seen::Item(item) = seen { item.customer.as_ref() } else { None };
        // A source is read again, but a feed may send a price only once.
        let checked_since = !self.source.kind.is_pushed() && resolved.last_checked_at() > Some(self.report.at);
        let is_older = checked_since || stamped_earlier;
        match keeper {
            _ if is_its_own => None,
            None if !claim.is_live() => Some(SkipReason::Retired),
            Some(keeper) if keeper.is_an_authority() => Some(SkipReason::OtherSource),
            _ if !self.source.options.adopt => Some(SkipReason::NotAdopted),
            _ => (claim.customer.as_ref() != customer).then_some(SkipReason::OtherCustomer),
        }
        .or(is_older.then_some(SkipReason::Older))
    }

    fn set(
        &mut self,
        key: &ClaimKey,
        reading: &SourceReading,
        resolved: Option<ResolvedClaim>,
        item: &SourceItem,
    ) -> Result<Option<SkipReason>, NotLoaded> {
        let (source, now) = (self.source, self.cx.now);
        // One customer's price that comes back must not come back as everyone's.
        let customer = resolved.as_ref().and_then(|resolved| resolved.claim.customer.clone());
        let disputes = resolved.as_ref().map(|resolved| resolved.claim.disputes.clone()).unwrap_or_default();
        let old = resolved.filter(|resolved| resolved.claim.is_live());
        let statement = item.statement.clone().filter(|statement| !repeats_its_amount(statement, &item.value));
        let mut claim = match (&old, statement.clone().or_else(|| key.parse::<Statement>().ok())) {
            (Some(old), _) => old.detached(now),
            (None, Some(statement)) => {
                Claim { disputes, ..Claim::new(key.clone(), statement, item.value.clone(), source.review_interval) }
            }
            (None, None) => return Ok(Some(SkipReason::Unsupported)),
        };
        let was_a_namesakes = old.is_some() && !claim.follows_source && claim.changed_at < source.created_at;
        if claim.source.as_ref() != Some(&source.name) || was_a_namesakes {
            (claim.source, claim.source_time) = (Some(source.name.clone()), None);
            (claim.owner, claim.commit_within) = (Some(source.owner.clone()), source.commit_within);
        }
        let before = old.as_ref().map(|_| claim.clone());
        let new_value = self.set_value(&mut claim, item);
        if let Some(next) = &item.next {
            let mut next = next.clone().filter(|next| next.from > now);
            next.iter_mut().for_each(|next| next.value = next.value.inheriting(&claim.value, item.stated));
            claim.schedule(next);
        }
        if !next_is_alike(&claim) {
            claim.next = None;
        }
        (claim.r#use, claim.customer) = (item.r#use.or(claim.r#use), item.customer.clone().or(customer));
        claim.set_conditions(claim.conditions.patched(&item.conditions));
        // Without its conditions a price would be quoted too freely, so conditions that do not fit open a dispute.
        if let Err(misfit) = conditions_fit(&claim) {
            let reason = format!("{} gave it conditions that do not fit. {misfit}", source.name);
            self.dispute(&mut claim, &reason);
        }
        claim.weigh_doubts(before.as_ref(), item.doubt.as_ref(), item.says_how_it_varies);
        overwrite(&mut claim.statement, &statement);
        claim.subject = item.subject.clone().filter(|_| *key == reading.key).or(claim.subject);
        claim.source_item =
            reading.identity.as_ref().filter(|identity| identity.by_sku == *key).map(|identity| identity.id.clone());
        claim.review_interval = source.review_interval;
        // Many pages move their `priceValidUntil` on every day, so that date limits the claim but counts as no change.
        if source.kind != SourceKind::Page {
            claim.expires_at = item.expires_at;
        }
        let differs = old.as_ref().is_none_or(|old| old.claim.differs_from(&claim));
        let doubt = claim.doubts.in_words().filter(|_| claim.awaits_a_person());
        if let Some(doubt) = &doubt {
            self.in_doubt.get_or_insert_with(|| (format!("`{key}`: {doubt}"), 0)).1 += 1;
        }
        // Shops touch their timestamps for many reasons. A feed's timestamp orders its pushes, so that one is kept.
        let restamped = source.kind.is_pushed() && item.source_time > claim.source_time;
        let follows = !self.partial && doubt.is_none();
        let is_as_stored = |old: &ResolvedClaim| {
            (old.claim.follows_source, old.claim.expires_at) == (follows, item.expires_at)
                && (&old.claim.source, &old.claim.source_item) == (&claim.source, &claim.source_item)
        };
        let is_news =
            differs || restamped || (self.partial && doubt.is_none()) || !old.as_ref().is_some_and(is_as_stored);
        match &old {
            None => self.report.created += 1,
            Some(_) if differs => self.report.changed += 1,
            Some(_) if doubt.is_none() => self.report.confirmed += 1,
            Some(_) if is_news => self.report.skip(key, SkipReason::InDoubt, None),
            Some(_) => return Ok(Some(SkipReason::InDoubt)),
        }
        if is_news {
            claim.source_time = if new_value { item.source_time } else { item.source_time.or(claim.source_time) };
            if doubt.is_none() {
                claim.confirm(&self.actor(), self.report.at);
            }
            (claim.follows_source, claim.expires_at) = (follows, item.expires_at);
            let (version, changed_at, claim) = (claim.version, claim.changed_at, finished(self.cx, claim)?);
            self.claims.push(if differs { claim } else { Claim { version, changed_at, ..claim } });
        }
        Ok(None)
    }

    /// Gives the claim the item's value, and returns whether that value is new.
    fn set_value(&mut self, claim: &mut Claim, item: &SourceItem) -> bool {
        // A read that is late must not bring back the value from before a scheduled change.
        let read =
            item.next.iter().flatten().find(|next| next.from <= self.cx.now).map_or(&item.value, |next| &next.value);
        let read = &read.inheriting(&claim.value, item.stated);
        let (Some(old), Some(read)) = (claim.value.price(), read.price()) else { return claim.set_value(read) };
        let mut new: Money = read.clone();
        if read.per.as_ref().is_none_or(|_| read.agrees_with(&claim.value)) && !self.source.kind.states_periods() {
            new.per = old.per.clone().or(new.per);
        }
        if !item.says_how_it_varies && (old.amount, old.currency) == (new.amount, new.currency) {
            new.tiers.clone_from(&old.tiers);
        }
        if let Some(percent) =
            self.source.options.dispute_over.filter(|percent| slips::moves_by_more_than(*percent, old, &new))
        {
            let reason = format!(
                "{} moved it by more than {percent}%, from {} to {}.",
                self.source.name,
                excerpt(&old.to_string()),
                excerpt(&new.to_string())
            );
            self.dispute(claim, &reason);
        }
        claim.set_value(&Value::Money(new))
    }

    /// Disputes the claim, and returns whether the dispute is new. A source has one dispute at a time on a claim.
    fn dispute(&mut self, claim: &mut Claim, reason: &str) -> bool {
        let is_new = claim.disputes.iter().all(|dispute| dispute.by != self.actor());
        if is_new {
            claim.disputes.push(Dispute { reason: reason.parse().ok(), by: self.actor(), at: self.cx.now });
            self.report.disputed += 1;
        }
        is_new
    }

    /// The retired claim keeps the timestamp, so that an older reading which arrives late cannot bring it back.
    fn retire(
        &mut self,
        key: &ClaimKey,
        resolved: Option<ResolvedClaim>,
        source_time: Option<Time>,
    ) -> Result<Option<SkipReason>, NotLoaded> {
        let is_news = |resolved: &ResolvedClaim| resolved.claim.is_live() || source_time > resolved.claim.source_time;
        let claim = match resolved {
            Some(resolved) => is_news(&resolved).then(|| resolved.detached(self.cx.now)),
            // A `gone` may overtake the only reading of its item.
            None => source_time.and(key.parse().ok()).map(|statement| {
                let none_left = Value::Stock(Stock { in_stock: false, quantity: None });
                Claim::new(key.clone(), statement, none_left, self.source.review_interval)
            }),
        };
        let Some(mut claim) = claim else { return Ok(Some(SkipReason::NoClaim)) };
        self.report.gone += 1;
        claim.retired_at.get_or_insert(self.cx.now);
        (claim.next, claim.source) = (None, Some(self.source.name.clone()));
        claim.source_time = claim.source_time.max(source_time);
        self.claims.push(finished(self.cx, claim)?);
        Ok(None)
    }

    /// Takes away the claim's confirmation, because its value may not be what a buyer can have.
    fn unconfirm(
        &mut self,
        key: &'a ClaimKey,
        resolved: Option<ResolvedClaim>,
        why: SkipReason,
    ) -> Result<SkipReason, NotLoaded> {
        if let Some(resolved) =
            resolved.filter(|resolved| resolved.claim.is_live() && resolved.last_checked_at().is_some())
        {
            let mut claim = resolved.detached(self.cx.now);
            claim.void_check();
            self.claims.push(finished(self.cx, claim)?);
            self.settled.insert(key.clone());
        }
        Ok(why)
    }

    fn compare(&mut self, resolved: Option<ResolvedClaim>, seen: &Seen) -> Result<Option<SkipReason>, NotLoaded> {
        let Some(mut claim) = resolved.map(|resolved| resolved.detached(self.cx.now)).filter(Claim::is_live) else {
            return Ok(Some(SkipReason::NoClaim));
        };
        let shown = match seen {
            Seen::Item(item) if item.value.agrees_with(&claim.value) => {
                self.report.confirmed += 1;
                return Ok(None);
            }
            Seen::Item(item) => excerpt(&item.value.to_string()),
            Seen::NotForSale { .. } => "that it is not for sale".into(),
            Seen::Gone { .. } | Seen::Failed(_) | Seen::Unsupported(_) => "that it no longer exists".into(),
        };
        let reason =
            format!("{} shows {shown}, and the register has {}.", self.source.name, excerpt(&claim.value.to_string()));
        if self.dispute(&mut claim, &reason) {
            self.claims.push(finished(self.cx, claim)?);
        } else {
            *self.still_differ += 1;
        }
        Ok(None)
    }
}
