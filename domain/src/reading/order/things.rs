//! Groups names into things, and says how each stands to the one before.

use std::sync::Arc;

use crate::limits;
use crate::reading::document::{PieceKind, Span};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::index::{Group, IndexedClaim, NamePart, NameWord, Names};
use crate::reading::link::mentions::{Mention, Strength};
use crate::reading::link::narrowing::narrow;
use crate::reading::text::words::Word;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    /// The thing is the first of a clause.
    Starts,
    And,
    With,
    Or,
    /// The thing says which one is meant, or what for: `packing for a 2-bed move`.
    Qualifies,
    /// The thing is the object of a verb or a comparison: `includes SSO`, `than Solo`.
    Object,
}

#[derive(Clone)]
pub struct Thing<'n> {
    /// The span runs from the thing's first name to its last.
    pub span: Span,
    /// The phrase is the span with the words around it that describe the thing.
    pub phrase: Span,
    pub claims: Vec<&'n IndexedClaim>,
    /// This list holds every claim that has the words of the thing's names.
    pub all: Arc<[&'n IndexedClaim]>,
    pub strength: Strength,
    pub is_core: bool,
    pub is_exact: bool,
    pub join: Join,
    /// The thing follows a word such as `no` or `without`.
    pub is_refused: bool,
}

pub fn overlap(one: &[&IndexedClaim], other: &[&IndexedClaim]) -> bool {
    one.iter().any(|entry| holds(other, entry))
}

/// `claims` must be in the order of their keys.
pub fn holds(claims: &[&IndexedClaim], entry: &IndexedClaim) -> bool {
    claims.binary_search_by(|other| other.key.cmp(&entry.key)).is_ok()
}

pub fn common<'n>(one: &[&'n IndexedClaim], other: &[&IndexedClaim]) -> Vec<&'n IndexedClaim> {
    one.iter().copied().filter(|entry| holds(other, entry)).collect()
}

fn join(linked: &Linked, gap: Span) -> Join {
    let text = &linked.text;
    let has = |cue| linked.any(gap.clone(), cue);
    let has_a_comma =
        gap.clone().any(|at| text.is_sign(at, ",;、") || (at > 0 && !text.runs_on(at))) || !text.runs_on(gap.end);
    let last_and = gap.clone().rfind(|at| linked.has(*at, Cue::AND | Cue::BREAK) || text.is_sign(*at, ",;.!?"));
    let tail = last_and.unwrap_or(gap.start)..gap.end;
    let is_an_object = linked.any(tail.clone(), Cue::ALLOWS | Cue::INCLUDED | Cue::THAN);
    match () {
        () if is_an_object => Join::Object,
        () if has(Cue::OR) => Join::Or,
        () if has(Cue::COPULA | Cue::ALLOWS | Cue::CONTRAST | Cue::CAN) && last_and.is_some() => Join::Starts,
        () if gap.clone().any(|at| text.is_sign(at, ".!?。")) => Join::Starts,
        () if linked.any(tail.clone(), Cue::AND) => Join::And,
        () if linked.any(tail.clone(), Cue::WITH) => Join::With,
        () if linked.any(tail, Cue::PREPOSITION) || gap.clone().any(|at| text.is_sign(at, "(:")) => Join::Qualifies,
        () if has(Cue::COPULA) => Join::Object,
        () if has_a_comma
            || gap.clone().any(|at| text.is_kind(at, PieceKind::Number) || text.has(at, Cue::ARTICLE)) =>
        {
            Join::And
        }
        () => Join::Qualifies,
    }
}

impl<'n> Thing<'n> {
    fn of(linked: &Linked, mention: &Mention<'n>, join: Join, from: usize) -> Self {
        let text = &linked.text;
        let lead = text
            .before(mention.span.start, 4)
            .rev()
            .take_while(|at| *at >= from && !linked.has(*at, Cue::BREAK) && !text.is_kind(*at, PieceKind::Sign));
        let is_refused = lead
            .take_while(|at| !text.has(*at, Cue::FOR | Cue::DESTINATION | Cue::ADD) || text.has(*at, Cue::REMOVE))
            .any(|at| linked.has(at, Cue::NOT | Cue::REMOVE));
        let span = mention.span.clone();
        Self {
            phrase: span.clone(),
            span,
            claims: mention.best.to_vec(),
            all: mention.all.clone(),
            strength: mention.strength,
            is_core: mention.is_core,
            is_exact: mention.is_exact,
            join,
            is_refused,
        }
    }

    /// Makes a thing of a mention that is no more than a hint.
    pub fn hinted(linked: &Linked, mention: &Mention<'n>) -> Self {
        let phrase = phrase(linked, &mention.span, linked.text.sentence(mention.span.start));
        Self { phrase, ..Self::of(linked, mention, Join::Starts, mention.span.start) }
    }

    /// Takes in a further name of the same thing: the `highlights` of `half a head of highlights`.
    fn absorb(&mut self, linked: &Linked, mention: &Mention<'n>, join: Join) -> bool {
        let gap = self.span.end..mention.span.start;
        let is_apart = matches!(join, Join::Or | Join::Object)
            || linked.any(gap.clone(), Cue::AND) && mention.is_core && self.is_core;
        let are_both_whole = self.strength == Strength::Whole && mention.strength == Strength::Whole;
        if is_apart
            || (are_both_whole
                && join != Join::Qualifies
                && gap
                    .clone()
                    .any(|at| linked.text.is_kind(at, PieceKind::Number) || linked.text.has(at, Cue::ARTICLE)))
        {
            return false;
        }
        linked.budget.spend(self.all.len());
        // Words that too many claims have give way to any that tell them apart.
        let (mine, theirs) = (common(&self.claims, &mention.all), common(&mention.best, &self.all));
        let shared = if self.all.is_empty() {
            mention.best.to_vec()
        } else if mention.all.is_empty() {
            self.claims.clone()
        } else if mention.strength > self.strength && !theirs.is_empty() || mine.is_empty() {
            theirs
        } else {
            mine
        };
        if shared.is_empty() {
            return false;
        }
        self.all = if self.all.is_empty() { mention.all.clone() } else { self.all.clone() };
        (self.claims, self.span.end, self.is_exact) = (shared, mention.span.end, self.is_exact || mention.is_exact);
        (self.strength, self.is_core) = (self.strength.max(mention.strength), self.is_core || mention.is_core);
        true
    }

    /// Returns the words of the thing's name that only its claims' aliases have. A code such as `KT-300` gives none,
    /// since it is sure to mean its own variant.
    pub fn alias_words(&self, linked: &Linked) -> Vec<Word> {
        if self.span.clone().any(|at| linked.text.text(at).contains(|c: char| c.is_ascii_digit())) {
            return Vec::new();
        }
        let names = || self.claims.iter().take(limits::TIES).flat_map(|claim| &claim.words);
        let is_only_an_alias = |word: &Word| {
            let mut same = names().filter(|name| name.word == *word && name.zone != NamePart::Spare).peekable();
            same.peek().is_some() && same.all(NameWord::is_alias)
        };
        self.span.clone().flat_map(|at| linked.spellings[at].words()).filter(is_only_an_alias).collect()
    }

    /// One variant's alias gives way to a word that picks another: `small tee`, where only the large is called `tee`.
    fn heed_the_variant_named(&mut self, linked: &Linked<'n>) {
        let aliases = self.alias_words(linked);
        if aliases.is_empty() {
            return;
        }
        let (mut variants, said) = (siblings(&self.claims, linked.names), linked.evidence([self.phrase.clone()]));
        let picks = |word| said.contains(&word) && !aliases.contains(&word);
        if narrow(&mut variants, picks, &linked.budget) && !overlap(&variants, &self.claims) {
            (self.all, self.claims) = (variants[..].into(), variants);
        }
    }

    /// Returns whether the thing could be bought. An empty list of claims means too many to tell, and counts as a yes.
    pub fn is_for_sale(&self) -> bool {
        self.claims.is_empty() || self.claims.iter().any(|claim| claim.is_for_sale())
    }
}

pub fn things_in<'n>(linked: &Linked<'n>, span: Span) -> Vec<Thing<'n>> {
    let mut things: Vec<Thing> = Vec::new();
    for mention in linked.names_in(span.clone()) {
        let from = things.last().map_or(span.start, |last| last.span.end);
        let mut join = join(linked, from..mention.span.start);
        if things.last_mut().is_some_and(|last| last.absorb(linked, mention, join)) {
            continue;
        }
        match things.last_mut() {
            None if !linked.any(linked.text.before(mention.span.start, 3), Cue::ALLOWS | Cue::INCLUDED | Cue::THAN) => {
                join = Join::Starts
            }
            // In `storage deposit` the last name is the thing, and the first says which.
            Some(last) if from == mention.span.start && linked.text.runs_on(from) && mention.is_core => {
                join = std::mem::replace(&mut last.join, Join::Qualifies)
            }
            // In `we move pianos` the first name is a verb.
            Some(last)
                if last.span.len() == 1
                    && linked.text.has(last.span.start, Cue::VERB)
                    && join == Join::Qualifies
                    && !linked.any(from..mention.span.start, Cue::PREPOSITION) =>
            {
                join = std::mem::replace(&mut last.join, Join::Qualifies)
            }
            Some(last) if matches!(last.join, Join::Object) && join == Join::And && !linked.text.is_sign(from, ",") => {
                join = Join::Object
            }
            _ => {}
        }
        things.push(Thing::of(linked, mention, join, from));
    }
    let bounds: Vec<Span> = things.iter().map(|thing| thing.span.clone()).collect();
    for (place, thing) in things.iter_mut().enumerate() {
        let start = place.checked_sub(1).map_or(span.start, |before| bounds[before].end);
        thing.phrase = phrase(linked, &thing.span, start..bounds.get(place + 1).map_or(span.end, |next| next.start));
        thing.heed_the_variant_named(linked);
    }
    things
}

/// Widens a name to the words on either side as far as the next `and` or comma, and to a bracket that follows.
fn phrase(linked: &Linked, name: &Span, room: Span) -> Span {
    let text = &linked.text;
    let divides = |at: usize| {
        linked.has(at, Cue::BREAK | Cue::CONTRAST) || text.is_sign(at, ",;.!?|)") || text.is_kind(at, PieceKind::Money)
    };
    let start = (room.start..name.start)
        .rev()
        .take_while(|at| !divides(*at) && text.runs_on(at + 1))
        .last()
        .unwrap_or(name.start);
    let mut depth = 0;
    let is_inside = |at: &usize| {
        depth += i32::from(text.is_sign(*at, "("));
        let is_inside = text.runs_on(*at) && (depth > 0 || !divides(*at));
        depth -= i32::from(text.is_sign(*at, ")"));
        is_inside
    };
    start..(name.end..room.end).take_while(is_inside).last().map_or(name.end, |last| last + 1)
}

/// Returns the claims with the other variants of their products, or the claims alone if there are too many.
pub fn siblings<'n>(claims: &[&'n IndexedClaim], names: &'n Names) -> Vec<&'n IndexedClaim> {
    let mut families: Vec<_> = claims.iter().filter(|claim| claim.is_price()).map(|claim| claim.family).collect();
    families.sort_unstable();
    families.dedup();
    let others = families.into_iter().flat_map(|family| names.group(Group::Family(family)));
    let mut all: Vec<&IndexedClaim> =
        others.chain(claims.iter().copied()).take(limits::VARIANTS + claims.len() + 1).collect();
    if all.len() > limits::VARIANTS + claims.len() {
        return claims.to_vec();
    }
    all.sort_by(|one, other| one.key.cmp(&other.key));
    all.dedup_by(|one, other| one.key == other.key);
    all
}
