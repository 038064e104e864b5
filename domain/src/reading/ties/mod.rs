//! Ties a figure or a term to the claims that it is about, by words alone.

mod clause;
mod surroundings;

use std::sync::Arc;

pub use clause::Clause;

use self::surroundings::Relation;
use super::cues::Cue;
use super::layout::{Block, Layout};
use super::mentions::{Mention, Strength};
use super::names::{Entry, Names};
use super::narrowing::{narrow, prefer};
use super::options::options_in;
use super::text::{Place, Text, within};
use super::topic::Topic;
use crate::limits;

/// Of the names on each side, where nothing nearer has one.
const FAR_NAMES: usize = 30;

/// A message, and all that it is read by.
pub struct Scene<'a> {
    pub text: &'a Text<'a>,
    pub layout: &'a Layout,
    pub mentions: &'a [Mention],
    pub names: &'a Names,
    pub topic: &'a Topic,
}

pub type Wanted<'a> = &'a dyn Fn(&Entry) -> bool;

/// Where the name of what a figure is about was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Nearness {
    #[default]
    Nowhere,
    Conversation,
    Message,
    /// Its row, its item or its heading.
    Around,
    Clause,
    /// `Pro is £29`.
    Tight,
}

#[derive(Default)]
pub struct Subject {
    /// The likeliest first.
    pub claims: Vec<Arc<Entry>>,
    pub nearness: Nearness,
    /// Its own words chose among variants.
    pub is_narrowed: bool,
    /// It has a name that the register does not.
    pub is_unknown: bool,
}

/// The names that have been met on the way out from a figure.
struct Search<'a> {
    scene: &'a Scene<'a>,
    wanted: Wanted<'a>,
    sure: Vec<&'a Mention>,
    unsure: Vec<&'a Mention>,
    nearness: Nearness,
    /// The places whose options count, the nearest first.
    evidence: Vec<(Place, Relation)>,
}

impl<'a> Search<'a> {
    fn meet(&mut self, mentions: impl IntoIterator<Item = &'a Mention>, nearness: Nearness) {
        for mention in mentions.into_iter().filter(|mention| mention.strength > Strength::Hint).take(limits::TIES) {
            match mention.is_sure() {
                _ if !self.scene.has_claims(mention, self.wanted) => {}
                true => {
                    self.sure.push(mention);
                    self.nearness = if self.nearness < nearness { nearness } else { self.nearness };
                }
                false => self.unsure.push(mention),
            }
        }
    }

    fn in_clause(&mut self, anchors: &[Place], index: usize, clause: &Clause) {
        let scene = self.scene;
        let named = scene.named_in(clause);
        let is_candidate = |mention: &&&Mention| {
            mention.strength > Strength::Hint
                && mention.place.end <= clause.anchor.start
                && scene.has_claims(mention, self.wanted)
        };
        let nearest_sure = named.iter().filter(is_candidate).rfind(|mention| mention.is_sure());
        let nearest =
            nearest_sure.or_else(|| named.iter().filter(is_candidate).rfind(|mention| mention.could_be_sure()));
        let tight = nearest.filter(|mention| scene.is_tight(mention, &clause.anchor) && !scene.joins_several(clause));
        match scene.respective(anchors, index).or(tight.copied()) {
            Some(only) => {
                (self.sure, self.nearness) = (vec![only], Nearness::Tight);
                self.meet(
                    named.into_iter().filter(|other| other.place.start >= clause.anchor.end && other.is_sure()),
                    Nearness::Clause,
                );
            }
            None => self.meet(named, Nearness::Clause),
        }
    }

    fn around(&mut self, anchors: &[Place], clause: &Clause) {
        let (scene, text) = (self.scene, self.scene.text);
        let is_another = text.any(clause.place(), Cue::OTHER);
        let (mut is_found, mut has_heading) = (!self.sure.is_empty(), false);
        for around in scene.surroundings(anchors, clause) {
            let mentions = scene.mentions_in(&around.place);
            let names_its_own = mentions.iter().any(|mention| mention.strength == Strength::Full);
            let describes_it = match around.relation {
                Relation::Own => true,
                Relation::Neighbour => !(is_found && names_its_own),
                Relation::Heading => !std::mem::replace(&mut has_heading, true),
                Relation::Spent => false,
            };
            if describes_it
                && (around.relation == Relation::Own || !is_another || text.any(around.place.clone(), Cue::OTHER))
            {
                self.evidence.push((around.place.clone(), around.relation));
            }
            if !is_found {
                self.meet(mentions.iter().rev(), Nearness::Around);
                // A row and its column may each name something.
                is_found = !self.sure.is_empty() && around.relation != Relation::Own;
            }
            is_found |= !self.sure.is_empty() && around.relation != Relation::Own;
        }
    }

    fn in_message(&mut self, anchors: &[Place], clause: &Clause) {
        let scene = self.scene;
        let (before, after) =
            scene.mentions.split_at(scene.mentions.partition_point(|mention| mention.place.start < clause.lead.start));
        let is_of_use = |mention: &&Mention| mention.is_sure() && scene.has_claims(mention, self.wanted);
        let is_free = |mention: &&Mention| {
            within(anchors, &scene.block_at(mention.place.start).place, |anchor| anchor).is_empty()
        };
        let earlier: Vec<&Mention> = before
            .iter()
            .rev()
            .filter(|mention| mention.strength > Strength::Hint)
            .take(FAR_NAMES)
            .filter(is_of_use)
            .collect();
        let later = after.iter().take(FAR_NAMES).find(is_of_use).filter(|_| earlier.is_empty());
        // The last that has no figure of its own may be a heading.
        for mention in earlier.first().copied().into_iter().chain(earlier.iter().copied().find(is_free)).chain(later) {
            self.meet(scene.mentions_in(&scene.block_at(mention.place.start).place), Nearness::Message);
        }
        // `I found a flat for $900. Mill Court is…` brings up something new.
        let is_new = later.is_some()
            && scene.text.says(clause.lead.clone(), "a an another")
            && !scene.text.says(clause.lead.clone(), "it its their this that");
        self.nearness = if is_new { Nearness::Around } else { self.nearness };
        if earlier.is_empty() {
            self.meet(before.iter().rev().take(FAR_NAMES), Nearness::Message);
        }
    }
}

impl<'a> Scene<'a> {
    pub fn block_at(&self, at: usize) -> &Block {
        &self.layout.blocks[self.layout.block_at(at)]
    }

    pub fn mentions_in(&self, place: &Place) -> &'a [Mention] {
        within(self.mentions, place, |mention| &mention.place)
    }

    /// `Team and Business are $49 and $89 respectively`.
    fn respective(&self, anchors: &[Place], index: usize) -> Option<&'a Mention> {
        let block = &self.block_at(anchors[index].start).place;
        let theirs = within(anchors, block, |anchor| anchor);
        let last = theirs.last().filter(|_| (2..10).contains(&theirs.len()))?;
        self.text.says(self.text.after(last.end, 8), "respectively").then_some(())?;
        let named: Vec<&Mention> = self.mentions_in(block).iter().filter(|mention| mention.is_sure()).collect();
        named
            .get(theirs.iter().position(|anchor| *anchor == anchors[index])?)
            .copied()
            .filter(|_| named.len() == theirs.len())
    }

    fn has_claims(&self, mention: &Mention, wanted: Wanted) -> bool {
        let own = mention.names.iter().flat_map(|name| name.claims.iter().take(limits::TIES));
        own.clone().any(|claim| wanted(claim)) || !self.claims_of(mention, wanted).is_empty()
    }

    /// A code gives all the variants, and is then the strongest of their options.
    pub fn claims_of(&self, mention: &Mention, wanted: Wanted) -> Vec<Arc<Entry>> {
        let listed = |phrase| self.names.called(phrase);
        let of_use = |claims: &[Arc<Entry>]| -> Vec<Arc<Entry>> {
            claims
                .iter()
                .take(if claims.len() > limits::VARIANTS { 0 } else { usize::MAX })
                .filter(|claim| wanted(claim))
                .cloned()
                .collect()
        };
        let mut claims = Vec::new();
        for name in mention.names.iter().take(limits::TIES) {
            let (mut own, first) = (of_use(&name.claims), &name.claims[0]);
            if mention.strength == Strength::Code {
                own.extend(of_use(listed(first.family)));
            }
            // "Starter plan" is also what "Starter plan storage" is about.
            claims.extend(if own.is_empty() { of_use(first.subject.map_or(&[], listed)) } else { own });
        }
        claims.sort_by(|one, other| one.key.cmp(&other.key));
        claims.dedup_by(|one, other| one.key == other.key);
        claims
    }

    /// Narrows by the codes in a place, and then by its options unless `codes_only`.
    pub fn narrow_by(&self, claims: &mut Vec<Arc<Entry>>, place: &Place, anchors: &[Place], codes_only: bool) -> bool {
        if claims.len() < 2 {
            return false;
        }
        let codes = self
            .mentions_in(place)
            .iter()
            .filter(|mention| mention.strength == Strength::Code)
            .flat_map(|mention| &mention.names);
        let by_code = prefer(claims, |claim| codes.clone().any(|code| claim.name(code.phrase).is_some()));
        let figures = within(anchors, place, |anchor| anchor);
        let words = place.clone().filter(|at| !figures.iter().any(|figure| figure.contains(at)));
        (!codes_only && claims.len() > 1 && narrow(claims, &options_in(self.text, words, false))) || by_code
    }

    /// `fits` says which claims suit the figure's currency or period. No amount is looked at.
    pub fn tie(
        &'a self,
        anchors: &[Place],
        index: usize,
        clause: &Clause,
        wanted: Wanted<'a>,
        fits: &[Wanted],
    ) -> Subject {
        let mut search = Search {
            scene: self,
            wanted,
            sure: Vec::new(),
            unsure: Vec::new(),
            nearness: Nearness::Nowhere,
            evidence: Vec::new(),
        };
        search.in_clause(anchors, index, clause);
        let is_settled = matches!(search.sure[..], [only] if self.claims_of(only, wanted).len() == 1);
        if !is_settled {
            search.around(anchors, clause);
        }
        if search.sure.is_empty() {
            search.in_message(anchors, clause);
        }
        let mut last_named = None;
        if search.nearness < Nearness::Around {
            for naming in self.topic.latest_first() {
                let known = search.sure.len();
                search.meet(&naming.mentions, Nearness::Conversation);
                if naming.is_spoken && search.sure.len() > known {
                    last_named =
                        Some(naming).filter(|_| known == 0 && !self.text.any(0..self.text.len().min(200), Cue::OTHER));
                    break;
                }
            }
        }
        let Search { mut sure, unsure, nearness, evidence, .. } = search;
        sure.extend(unsure.into_iter().filter(|mention| {
            nearness == Nearness::Nowhere || (nearness < Nearness::Clause && mention.could_be_sure())
        }));
        if sure.is_empty() {
            let sentence = self.block_at(clause.anchor.start).place.start.max(clause.lead.start.saturating_sub(20));
            let own = self.mentions_in(&clause.place());
            sure.extend(if own.is_empty() { self.mentions_in(&(sentence..clause.lead.start)) } else { own });
        }

        // `from $49 to $39` and `instead of $890` give what the sentence's options are not about.
        let is_former = self.text.before(clause.anchor.start, 2).any(|at| self.text.has(at, Cue::CONTRAST));
        let (mut subject, mut seen) = (Subject { nearness, ..Subject::default() }, Vec::new());
        for mention in sure {
            let kin = (mention.strength == Strength::Code).then(|| mention.names[0].claims[0].family);
            if kin.is_some_and(|family| seen.contains(&family)) || subject.claims.len() >= limits::TIES {
                continue;
            }
            let mut claims = self.claims_of(mention, wanted);
            seen.extend(kin.filter(|family| (1..=limits::VARIANTS).contains(&self.names.called(*family).len())));
            fits.iter().take(1).for_each(|fits| _ = prefer(&mut claims, fits));
            let is_narrowed = self.narrow_by(&mut claims, &clause.place(), anchors, is_former);
            for (place, relation) in &evidence {
                let is_own = *relation == Relation::Own;
                subject.is_narrowed |=
                    self.narrow_by(&mut claims, place, anchors, is_narrowed && *relation == Relation::Neighbour)
                        && is_own;
            }
            last_named.filter(|_| !is_narrowed).into_iter().for_each(|naming| naming.narrow(&mut claims));
            fits.iter().skip(1).for_each(|fits| _ = prefer(&mut claims, fits));
            claims.retain(|claim| subject.claims.iter().all(|known| known.key != claim.key));
            subject.claims.extend(claims);
            subject.is_narrowed |= is_narrowed;
        }
        subject.claims.truncate(limits::TIES);
        subject
    }
}
