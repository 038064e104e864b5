//! Reads each earlier turn into the conversation: what it names, orders, shows and prices.

use super::conversation::Conversation;
use super::document::PieceKind;
use super::extract::counts::{Count, Counted, Counts};
use super::extract::unsigned;
use super::figure_mention::FigureMention;
use super::formula::Reader;
use super::lang::cues::Cue;
use super::link::Linked;
use super::link::mentions::Strength;
use super::order::cart::AgentAsked;
use super::order::choice::Choice;
use super::order::things::siblings;
use super::order::things::{common, overlap, things_in};
use crate::limits;
use crate::request::{Speaker, Turn};
use crate::rules::CURRENT;

/// This many of the agent's latest figures are kept, since a later figure may repeat or compare them.
const FIGURES_KEPT: usize = 24;

impl<'n> Conversation<'n> {
    pub fn add(&mut self, turn: &Turn) {
        self.turns += 1;
        if turn.role == Speaker::Record {
            self.transcript.iter_mut().for_each(|transcript| transcript.add(turn, None));
            let first = self.records.fields.len();
            self.records.add(&turn.text, self.turns);
            let words = self.records.fields[first..].iter().flat_map(|field| &field.words).map(|name| name.word);
            return self.heard.add_shown(words, self.turns);
        }
        let linked = self.link(&turn.text);
        self.transcript.iter_mut().for_each(|transcript| transcript.add(turn, Some(&linked)));
        self.heard.add(&linked, turn.role, self.turns);
        match turn.role {
            Speaker::Buyer => self.add_buyers(&linked),
            Speaker::Agent => self.add_agents(&linked),
            Speaker::Tool | Speaker::Record => self.add_result(&linked),
        }
        if turn.role != Speaker::Tool {
            self.is_too_long |= linked.budget.is_spent();
            self.language = linked.text.language;
        }
        if turn.role == Speaker::Buyer {
            (self.question, self.last_buyers_turn) = (Some(linked), self.turns);
        }
    }

    fn add_buyers(&mut self, linked: &Linked<'n>) {
        let text = &linked.text;
        let could_be_money = |at: &usize| {
            text.is_kind(*at, PieceKind::Money)
                || (text.is_kind(*at, PieceKind::Number)
                    && !unsigned::counts_something(linked, *at)
                    && !text.has(*at, Cue::ASIDE))
        };
        self.buyers_amounts.extend(
            (0..text.len()).filter(could_be_money).filter_map(|at| text.figure(at)).flat_map(|figure| figure.amounts()),
        );
        let sums = text.money().filter_map(|at| text.figure(at)).last();
        self.budget = sums.map(|figure| (CURRENT.likely_amount(&figure), self.turns)).or(self.budget);
        self.is_about_their_own |=
            linked.any(0..text.len(), Cue::OWN | Cue::PAST | Cue::CHANGE | Cue::REFUND | Cue::ORDER_ITSELF);
        let counts = Counts::of(linked);
        let named = self.cart.hear(linked, &counts, self.prompt, self.turns);
        let changes = |count: &Count| {
            count.of != Counted::Things && !matches!(count.of, Counted::Noun(_)) || count.cues.has(Cue::QUANTITY)
        };
        self.is_as_last_priced &= named.is_empty()
            && !counts.all().iter().any(changes)
            && (!text.any(0..text.len(), Cue::CHANGE | Cue::ASKS_ABOUT | Cue::PER | Cue::EACH)
                || text.any(0..text.len(), Cue::TAX | Cue::DISCOUNT));
        let asks_about_a_stranger = (0..text.len())
            .filter(|at| text.has(*at, Cue::ASKS_ABOUT) && !text.has(at + 1, Cue::ASKS_ABOUT))
            .any(|at| {
                let subject = text.after(at, 3).find(|at| !text.has(*at, Cue::FILLER));
                subject.is_some_and(|at| {
                    text.is_telling(at) && !self.names.has_word(text.pieces[at].word) && !self.heard_before(linked, at)
                })
            });
        if !named.is_empty() {
            self.move_to(named);
        } else if !self.name_loosely(linked) && asks_about_a_stranger {
            self.topic.clear();
        }
    }

    /// Returns whether an earlier turn has used the word at `at`, which is then no new name.
    fn heard_before(&self, linked: &Linked, at: usize) -> bool {
        self.heard.was_said_before(linked.text.pieces[at].word, self.turns)
    }

    fn add_agents(&mut self, linked: &Linked<'n>) {
        let text = &linked.text;
        let counts = Counts::of(linked);
        let reader = Reader::read(linked, &counts, self, &[], &|_| false);
        let offered = reader.discounts();
        let Reader { said, mut open, total, .. } = reader;
        open.lines.retain(|line| !line.claims.is_empty() && !line.is_tentative);
        self.cart.absorb(total.as_ref().unwrap_or(&open), total.is_some(), self.turns);
        let priced = open.lines;
        if !offered.is_empty() {
            self.offered = offered;
        }
        if priced.is_empty() {
            self.is_as_last_priced &= !self.name_loosely(linked);
        } else {
            self.move_to(priced);
        }
        if said.iter().any(|said| !said.swaps.is_empty()) {
            self.swaps = said.iter().flat_map(|said| said.swaps.clone()).take(limits::TIES).collect();
        }
        self.is_as_last_priced |= said.iter().any(FigureMention::is_a_price);
        self.said.extend(said);
        self.said.drain(..self.said.len().saturating_sub(FIGURES_KEPT));
        let asked = text
            .layout
            .blocks
            .last()
            .map(|last| last.span.clone())
            .filter(|last| !last.is_empty() && text.is_in_a_question(last.start));
        let asks = |cue| asked.clone().is_some_and(|asked| text.any(asked, cue));
        self.prompt =
            AgentAsked { for_more: asks(Cue::ANYTHING_ELSE), for_heads: asks(Cue::HOW_MANY) && asks(Cue::HEAD) };
        self.question = None;
    }

    /// Takes in a tool's result.
    /// It sets the topic only if it is about one product, as a look-up is and a search is not.
    fn add_result(&mut self, linked: &Linked<'n>) {
        let mut named = linked
            .mentions
            .iter()
            .filter(|mention| mention.strength == Strength::Whole)
            .flat_map(|mention| mention.best.iter())
            .filter(|claim| claim.is_price());
        if let Some(first) = named.next().filter(|first| named.all(|other| other.family == first.family))
            && !self.topic.iter().any(|line| line.claims.iter().any(|claim| claim.family == first.family))
        {
            self.topic = vec![Choice::of(siblings(&[first], self.names))];
        }
    }

    /// Makes the things that a turn names most fully the topic. Returns whether it names any.
    fn name_loosely(&mut self, linked: &Linked<'n>) -> bool {
        let mut things = things_in(linked, 0..linked.text.len());
        things.retain(|thing| !thing.is_refused && thing.claims.iter().any(|claim| claim.is_for_sale()));
        let fullest = things.iter().map(|thing| (thing.is_core, thing.strength)).max();
        things.retain(|thing| Some((thing.is_core, thing.strength)) == fullest);
        // A part of the topic's own name, such as its city, is no new topic.
        let is_the_topic = |all: &[_]| self.topic.iter().any(|line| overlap(&line.claims, all));
        let stays = things.iter().all(|thing| {
            thing.strength < Strength::Whole && (is_the_topic(&thing.all) || (!thing.is_core && !self.topic.is_empty()))
        });
        if !stays {
            self.move_to(things.into_iter().take(limits::TIES).map(|thing| Choice::of(thing.claims)).collect());
        }
        fullest.is_some()
    }

    fn move_to(&mut self, named: Vec<Choice<'n>>) {
        let mut topic: Vec<Choice> = Vec::new();
        for choice in named.into_iter().take(limits::TIES) {
            match topic.iter_mut().find(|line| line.is_the_same_as(&choice)) {
                Some(line) => line.claims = common(&line.claims, &choice.claims),
                None => topic.push(Choice { is_plain: false, turn: self.turns, ..choice }),
            }
        }
        self.topic = topic;
    }
}
