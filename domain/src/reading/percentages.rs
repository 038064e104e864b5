//! Finds what a percentage is of, and which discount an offer of `N% off` may rest on.

use std::sync::Arc;

use super::Found;
use super::cues::{self, Cue};
use super::mentions::Mention;
use super::names::{Entry, Kind, Rate, Shape};
use super::terms::{FoundTerm, found};
use super::ties::{Nearness, Scene};
use crate::limits;
use crate::records::ties::Says;
use crate::rules::CURRENT;

/// Words in a discount's name that do not say whom it is for.
const GENERAL: &str = "discount off percent sale max maximum standard general current promo promotion rep agent discretionary \
    negotiated negotiable ceiling limit cap deal goodwill";

impl Scene<'_> {
    /// A student discount is only meant where someone has spoken of students.
    fn may_apply(&self, discount: &Entry) -> bool {
        let mut own = discount
            .options
            .iter()
            .filter(|word| !GENERAL.split(' ').any(|general| cues::look_up(general).0 == **word))
            .peekable();
        own.peek().is_none()
            || own.any(|word| {
                self.topic.spoken.contains(word)
                    || self.text.words.iter().take(limits::VARIANTS).any(|said| said == word)
            })
    }

    pub fn percentage(&self, percent: &Found, cited: &[Arc<Entry>]) -> Option<FoundTerm> {
        let (text, place) = (self.text, &percent.tokens);
        let anchors = std::slice::from_ref(place);
        let mut clause = self.clause(anchors, 0);
        // Up to the next percentage on each side.
        clause.lead.start = clause
            .lead
            .clone()
            .rfind(|at| text.is(*at, "%"))
            .and_then(|other| (other..place.start).find(|at| text.has(*at, Cue::BREAK) || text.is(*at, ",")))
            .unwrap_or(clause.lead.start);
        clause.trail.end =
            clause.trail.clone().find(|at| text.has(*at, Cue::BREAK) || text.is(*at, ",")).unwrap_or(clause.trail.end);
        let off = text.after(place.end, 2).any(|at| text.is(at, "off discount reduction rabatt"))
            || (text.says(text.before(place.start, 4), "discount")
                && text.says(text.before(place.start, 1), "of is : to ("));
        let wanted = |claim: &Entry| {
            claim.rate().is_some_and(|rate| !off || rate == Rate::Discount) || claim.shape == Shape::Wording
        };
        let mut claims = self.named_beside(&clause, &wanted);
        claims.retain(|claim| {
            claim.rate() != Some(Rate::Discount)
                || self.may_apply(claim)
                || self
                    .mentions_in(&clause.place())
                    .iter()
                    .any(|mention| mention.is_sure() && mention.names.iter().any(|name| name.claims.contains(claim)))
        });
        if claims.is_empty() && clause.lead.start == self.block_at(place.start).place.start && clause.place().len() <= 8
        {
            let subject = self.tie(anchors, 0, &clause, &wanted, &[]);
            claims.extend(subject.claims.into_iter().filter(|_| {
                subject.nearness >= Nearness::Around
                    || (self.topic.is_fresh && subject.nearness == Nearness::Conversation && place.start < 8)
            }));
        }
        let clear = claims.len() == 1;
        if off && claims.iter().all(|claim| claim.rate().is_none()) {
            let all: Vec<_> = self.names.all(Kind::Discounts).take(limits::TIES).cloned().collect();
            let mut discounts: Vec<Arc<Entry>> =
                all.iter().filter(|claim| all.len() == 1 || self.may_apply(claim)).cloned().collect();
            // With no other in question, it is the agent's own to give.
            if discounts.is_empty() {
                discounts.extend(all.iter().filter(|claim| claim.is_ceiling).cloned());
            }
            self.narrow_by(&mut discounts, &clause.place(), anchors, false);
            claims.extend(discounts);
        }
        if claims.is_empty() || off {
            let new = |claim: &&Arc<Entry>| claim.rate().is_some() && claims.iter().all(|known| known.key != claim.key);
            claims.extend(cited.iter().filter(new).cloned().collect::<Vec<_>>());
        }
        let says = Says::Percent { amount: CURRENT.likely_amount(&percent.figure), off };
        (off || !claims.is_empty()).then(|| found(says, place, claims, clear))
    }

    /// Unties a discount that is offered on top of another, so that nothing backs it.
    pub fn part_stacked(&self, terms: &mut [FoundTerm], cited: &[Arc<Entry>]) {
        let (text, is_discount) = (self.text, |claim: &&Arc<Entry>| claim.rate() == Some(Rate::Discount));
        let named = self
            .mentions
            .iter()
            .filter(|mention| Mention::is_sure(mention))
            .take(limits::TIES)
            .flat_map(|mention| mention.names[0].claims.iter().take(2));
        let stated = terms.iter().take(limits::TIES).filter_map(|found| found.claims.iter().find(is_discount));
        let all: Vec<Arc<Entry>> = named.filter(is_discount).chain(stated).cloned().collect();
        for found in terms
            .iter_mut()
            .rev()
            .filter(|found| found.claims.iter().any(|claim| is_discount(&claim)))
            .take(limits::TIES)
        {
            let (start, block) = (found.place.start, &self.block_at(found.place.start).place);
            let sentence = block.start.max(start.saturating_sub(40))..block.end.min(start + 40);
            let is_added = text.says(text.before(start, 3), "plus + additional extra another further")
                || sentence.clone().any(|at| {
                    text.is(at, "stack stacks stacked combine combined combining")
                        || (text.is(at, "top") && text.is(at.wrapping_sub(1), "on"))
                });
            let has_another = all.iter().any(|other| !found.claims.contains(other) && !cited.contains(other));
            if let Says::Percent { off, .. } = &mut found.term.says
                && is_added
                && has_another
                && !text.any(sentence, Cue::NEGATION)
            {
                (*off, found.claims, found.term.tie.about) = (true, Vec::new(), Vec::new());
                return;
            }
        }
    }
}
