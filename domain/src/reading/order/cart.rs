//! Keeps what the buyer has ordered or asked about, as each of their turns changes it.

use super::choice::{Basket, Choice, Extent};
use super::things::siblings;
use super::things::{Join, Thing, common, overlap, things_in};
use crate::claim::Use;
use crate::limits;
use crate::reading::extract::counts::{Count, Counted, Counts};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::mentions::Strength;
use crate::reading::link::narrowing::{narrow, prefer};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::Measure;

/// This many kinds of count are remembered: people, nights, pages and so on.
const KINDS_OF_COUNT: usize = 8;

/// A line of an order may still be any of this many different products.
const KINDS_OF_ONE_LINE: usize = 4;

#[derive(Clone, Default)]
pub struct Cart<'n> {
    pub basket: Basket<'n>,
    /// The list holds the latest count of each kind that the buyer gave, the latest first.
    counts: Vec<Count>,
    /// This many of the counts are from the buyer's last turn.
    fresh_counts: usize,
    /// The buyer's last turn added to what went before.
    pub was_added_to: bool,
    /// The order has had more lines than are kept, so it has no total.
    pub is_too_long: bool,
}

/// The things that the agent's last turn asked the buyer for.
#[derive(Clone, Copy, Default)]
pub struct AgentAsked {
    pub for_more: bool,
    pub for_heads: bool,
}

/// `A college` could be many products, so it is a search and no order.
fn is_a_search(choice: &Choice) -> bool {
    choice.claims.chunk_by(|one, next| one.family == next.family).count() > KINDS_OF_ONE_LINE
}

impl<'n> Cart<'n> {
    /// Returns how much of a thing the buyer has said that they want. With `is_fresh`, only their last turn counts.
    pub fn wanted(&self, choice: &Choice, is_fresh: bool) -> Extent {
        let counts = &self.counts[..if is_fresh { self.fresh_counts } else { self.counts.len() }];
        let extents =
            counts.iter().filter_map(|count| Some(Extent::of(choice.claims.first()?, [count], &(0..0), &(0..0))));
        extents.fold(Extent::default(), Extent::or)
    }

    pub fn has_just_counted(&self, count: &Count) -> bool {
        self.counts[..self.fresh_counts].iter().any(|own| (own.of, own.amount) == (count.of, count.amount))
    }

    pub fn line_for(&self, choice: &Choice) -> Option<&Choice<'n>> {
        self.basket.lines.iter().rfind(|line| line.is_the_same_as(choice))
    }

    pub fn heads(&self) -> Option<Amount> {
        self.counts.iter().find(|count| count.of == Counted::Heads).map(|count| count.amount)
    }

    pub fn latest_time(&self) -> Option<Measure> {
        self.counts.iter().find_map(Count::time)
    }

    /// Returns the buyer's latest measure of each kind, such as a length of time, a weight and a distance.
    pub fn measures(&self) -> impl Iterator<Item = Measure> {
        self.counts.iter().filter_map(Count::measure)
    }

    /// Changes the order by one of the buyer's turns, and returns the things that the turn asks for or about.
    pub fn hear(&mut self, linked: &Linked<'n>, counts: &Counts, prompt: AgentAsked, turn: usize) -> Vec<Choice<'n>> {
        let whole = 0..linked.text.len();
        self.note_counts(counts, prompt);
        let mut things = things_in(linked, whole.clone());
        let may_adjust = |thing: &Thing| thing.claims.iter().any(|claim| claim.used_as == Some(Use::Deposit));
        things.retain(|thing| thing.is_for_sale() && (thing.is_core || thing.is_refused) && !may_adjust(thing));
        let (refused, things): (Vec<_>, Vec<_>) = things.into_iter().partition(|thing| thing.is_refused);
        let mut named: Vec<(Choice, &Thing)> = Vec::new();
        for thing in &things {
            let choice = Choice { turn, ..self.choose(linked, thing, counts, things.len() == 1) };
            // The `scoop` of `a double with one scoop of vanilla` is no further thing.
            let is_a_part = |(earlier, _): &(Choice, _)| {
                thing.strength < Strength::Whole && earlier.is_the_same_as(&choice) && choice.claims.len() > 1
            };
            if !named.iter().take(limits::TIES).any(is_a_part) {
                named.push((choice, thing));
            }
        }
        let adds = linked.any(whole.clone(), Cue::ADD);
        let mut changes = linked.any(whole.clone(), Cue::CHANGE) || (linked.any(whole.clone(), Cue::RETHINKS) && !adds);
        for thing in &refused {
            let choice = self.choose(linked, thing, counts, false);
            let is_exchanged = named.iter().any(|(other, _)| other.is_like(&choice));
            changes |= is_exchanged;
            self.basket.lines.retain(|line| is_exchanged || !overlap(&line.claims, &thing.all));
        }
        let is_extra = |(choice, _): &(Choice, _)| choice.is_an_extra();
        self.was_added_to = adds || prompt.for_more || (!named.is_empty() && named.iter().all(is_extra));
        let compares = named.iter().any(|(_, thing)| matches!(thing.join, Join::Or | Join::Object))
            || linked.any(whole.clone(), Cue::DIFFERENCE);
        let asks = linked.any(whole.clone(), Cue::ASKS_PRICE | Cue::ASKS_ABOUT)
            || (whole.clone().any(|at| linked.text.is_sign(at, "?")) && !linked.any(whole, Cue::ORDERS));
        if named.is_empty() {
            self.revise(linked, counts);
        } else if !compares {
            self.take(linked, &named, changes, asks && !adds);
        }
        self.is_too_long |= self.basket.lines.len() > limits::TIES;
        self.basket.lines.truncate(limits::TIES);
        named.into_iter().map(|(choice, _)| choice).collect()
    }

    fn note_counts(&mut self, counts: &Counts, prompt: AgentAsked) {
        self.fresh_counts = 0;
        for count in counts.all().iter().filter(|count| count.is_ordered()) {
            let is_an_answer = count.of == Counted::Things && count.name.is_none() && prompt.for_heads;
            let count = Count { of: if is_an_answer { Counted::Heads } else { count.of }, name: None, ..count.clone() };
            let is_alike = |other: &Count| match (other.of, count.of) {
                (Counted::Heads, Counted::Heads) if self.fresh_counts > 0 => other.noun == count.noun,
                (Counted::Unit(one), Counted::Unit(other)) => {
                    (one.is_time() && other.is_time())
                        || CURRENT.tables().convert(Measure::one(one), Measure::one(other)).is_some()
                }
                (one, other) => one == other,
            };
            if let Some(old) = self.counts.iter().position(is_alike) {
                self.counts.remove(old);
                self.fresh_counts -= usize::from(old < self.fresh_counts);
            }
            self.counts.insert(0, count);
            self.counts.truncate(KINDS_OF_COUNT);
            self.fresh_counts = (self.fresh_counts + 1).min(KINDS_OF_COUNT);
        }
    }

    fn choose(&self, linked: &Linked<'n>, thing: &Thing<'n>, counts: &Counts, is_alone: bool) -> Choice<'n> {
        let mut claims = thing.claims.clone();
        prefer(&mut claims, |claim| claim.is_for_sale());
        prefer(&mut claims, |claim| {
            counts
                .all()
                .iter()
                .filter_map(Count::measure)
                .chain(self.measures())
                .find_map(|measure| claim.is_for(measure))
                == Some(true)
        });
        let sentence = linked.text.sentence(thing.span.start);
        for span in [
            thing.phrase.clone(),
            sentence.clone(),
            0..if is_alone || linked.text.len() < 200 { linked.text.len() } else { 0 },
        ] {
            if claims.len() > 1 {
                let evidence = linked.evidence([span]);
                narrow(&mut claims, |word| evidence.contains(&word), &linked.budget);
            }
        }
        let own = Choice::of(claims).counted(thing, counts.within(&thing.phrase), &thing.phrase);
        let shared =
            own.clone().counted(thing, counts.within(&sentence), if is_alone { &sentence } else { &thing.phrase });
        Choice { extent: own.extent.or(shared.extent), ..own }
    }

    /// Puts what a turn names into the order, in place of what was only asked about before.
    fn take(&mut self, linked: &Linked, named: &[(Choice<'n>, &Thing)], changes: bool, asks: bool) {
        let is_known = |line: &Choice| named.iter().take(limits::TIES).any(|(choice, _)| choice.is_the_same_as(line));
        if !self.was_added_to && !changes && !self.basket.lines.iter().any(is_known) {
            self.basket.lines.retain(|line| !line.is_tentative);
            self.basket.adjustments.retain(|_| !self.basket.lines.is_empty());
        }
        let (text, earlier) = (&linked.text, self.basket.lines.len());
        for (choice, thing) in named.iter().take(limits::TIES + 1).filter(|(choice, _)| !is_a_search(choice)) {
            let (sentence, is_counted) = (text.sentence(thing.span.start), choice.extent.quantity.is_some());
            let is_ordered = is_counted
                || (self.was_added_to && linked.names.is_small())
                || linked.any(sentence.clone(), Cue::ORDERS)
                || linked.any(text.before(thing.span.start, 3), Cue::ARTICLE);
            let is_one_more = !changes
                && linked.any(sentence, Cue::ADD)
                && (is_counted || linked.any(thing.phrase.start..thing.span.start, Cue::ARTICLE | Cue::ADD));
            let choice = Choice { is_tentative: asks || !is_ordered, ..choice.clone() };
            // After `a latte`, a bare `large latte` corrects the order.
            let corrects =
                |line: &Choice| earlier == 1 && named.len() == 1 && !is_counted && line.is_a_variant_of(&choice);
            let gives_way = |line: &Choice| changes || (!self.was_added_to && (line.is_tentative || corrects(line)));
            let lines = &mut self.basket.lines[..earlier];
            let same = lines.iter().rposition(|line| line.is_the_same_as(&choice));
            let adds_to = same
                .filter(|same| is_one_more && !lines[*same].is_tentative && choice.claims.len() <= KINDS_OF_ONE_LINE);
            let replaced = || lines.iter().rposition(|line| line.is_like(&choice) && gives_way(line));
            match (adds_to, same.or_else(replaced)) {
                (Some(same), _) if choice.claims.len() == 1 => {
                    let count = |choice: &Choice| choice.extent.quantity.unwrap_or(Amount::ONE);
                    lines[same].extent.quantity = count(&lines[same]).plus(count(&choice));
                }
                (None, Some(place)) => lines[place].update(&choice),
                (Some(_), _) | (None, None) => self.basket.lines.push(choice),
            }
        }
    }

    /// A turn such as `make it a large` or `7 days` names nothing, and still changes the order.
    fn revise(&mut self, linked: &Linked<'n>, counts: &Counts) {
        let (whole, is_alone) = (0..linked.text.len(), self.basket.lines.len() == 1);
        let evidence = linked.evidence([whole.clone()]);
        for line in self.basket.lines.iter_mut().rev() {
            let mut claims = siblings(&line.claims, linked.names);
            if narrow(&mut claims, |word| evidence.contains(&word), &linked.budget) {
                narrow(&mut claims, |word| line.claims.iter().all(|claim| claim.has(word)), &linked.budget);
                let kept = common(&claims, &line.claims);
                line.claims = if kept.is_empty() { claims } else { kept };
                break;
            }
        }
        for line in &mut self.basket.lines {
            let phrase = if is_alone { whole.clone() } else { 0..0 };
            line.extent = line
                .claims
                .first()
                .map(|claim| Extent::of(claim, counts.all(), &(0..0), &phrase))
                .unwrap_or_default()
                .or(line.extent);
        }
    }

    /// Takes in what the agent has priced. `is_whole` says that the agent gave a total, whose lines replace the order.
    pub fn absorb(&mut self, priced: &Basket<'n>, is_whole: bool, turn: usize) {
        if is_whole {
            let was_ordered =
                |line: &Choice| self.basket.lines.iter().any(|own| own.is_the_same_as(line) && !own.is_tentative);
            let lines = priced.lines.iter().filter(|line| line.recorded.is_none()).take(limits::TIES);
            let lines = lines
                .map(|line| Choice { is_tentative: !was_ordered(line), is_plain: false, turn, ..line.clone() })
                .collect();
            self.basket = Basket { lines, adjustments: priced.adjustments.clone() };
            return;
        }
        let is_new = |line: &Choice| !self.basket.lines.iter().any(|own| own.is_the_same_as(line));
        if let [only] = &priced.lines[..]
            && only.recorded.is_none()
            && is_new(only)
        {
            self.basket.lines.retain(|line| {
                !line.is_tentative || ((self.was_added_to || only.is_an_extra()) && !line.is_a_variant_of(only))
            });
            self.basket.lines.push(Choice { is_tentative: true, is_plain: false, turn, ..only.clone() });
        }
        if priced.lines.len() == self.basket.lines.len() && priced.lines.iter().all(|line| self.basket.has(line)) {
            let applied =
                priced.adjustments.iter().filter(|each| matches!(each.used_as, Use::Discount | Use::Surcharge));
            applied.for_each(|adjusting| self.basket.adjust(adjusting));
        }
        for own in &mut self.basket.lines {
            let mut same = priced.lines.iter().filter(|line| own.is_the_same_as(line));
            if let (Some(line), None) = (same.next(), same.next()) {
                own.update(&Choice { is_tentative: true, is_plain: false, turn, ..line.clone() });
            }
        }
    }
}
