//! Finds the claim whose words give something away, and holds the promise to that claim's conditions.

use super::promises::{named_and_worded, worded};
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::figure_mention::PriceBasis;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::formula::{Reader, item_of, keys_of};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::reading::link::index::{IndexedClaim, NamePart, Shape, Shelf};
use crate::reading::link::narrowing::SaidWords;
use crate::reading::order::things::{Thing, holds};
use crate::reading::text::words::{Word, WordMark};
use crate::records::formula::Formula;
use crate::records::reading::{Item, Role};

impl<'n> Reader<'_, 'n> {
    /// Returns the text claims whose statements have one of these words, whatever their texts say.
    pub(super) fn texts_named(&self, words: &[Word]) -> Vec<&'n IndexedClaim> {
        let claims = words.iter().flat_map(|word| self.linked.names.with(Shelf::Terms, *word).take(limits::TIES));
        let mut claims: Vec<&IndexedClaim> =
            claims.filter(|claim| claim.shape == Shape::Text).take(limits::TIES).collect();
        claims.sort_by(|one, other| one.key.cmp(&other.key));
        claims.dedup_by(|one, other| one.key == other.key);
        claims
    }

    /// Finds the claim that gives away what these words name.
    /// If the thing has a price, the claim must have every telling word of the thing's name.
    pub(super) fn grant(
        &self,
        words: &[Word],
        priced: Option<&Thing<'n>>,
        is_a_period: bool,
        clause: &Clause,
    ) -> Option<Item> {
        let names = self.linked.names;
        let of_the_price: SaidWords =
            priced.map(|thing| self.telling_words(thing.span.clone())).into_iter().flatten().collect();
        let says = |claim: &IndexedClaim, word: Word| claim.has(word) || claim.has(word.marked(WordMark::InText));
        let is_a_name_of = |claim: &IndexedClaim, word: &Word| {
            claim.words.iter().any(|name| {
                name.word == *word && (name.zone == NamePart::Lead || claim.is_a_threshold || priced.is_none())
            })
        };
        let is_granted_in = |claim: &IndexedClaim, word: &Word| {
            claim.wording.as_ref().is_some_and(|wording| wording.granted.contains(word))
        };
        // `No loaner cars` backs `no loaner fee`, and not `a free loaner`.
        let denies_it = |claim: &IndexedClaim| {
            let denied = claim.wording.as_ref().map_or(&[][..], |wording| &wording.denied);
            !self.linked.text.has(clause.at, Cue::NOT)
                && self.linked.text.pieces.get(clause.at + 1).is_some_and(|next| denied.contains(&next.word))
        };
        let fits = |claim: &&IndexedClaim| {
            let is_named = claim.says(Cue::GRANTS) && words.iter().any(|word| is_a_name_of(claim, word));
            let is_of_a_period = matches!(claim.shape, Shape::Number { .. })
                || claim.wording.as_ref().is_some_and(|wording| wording.gives_a_period);
            let is_in_its_text = words.iter().any(|word| is_granted_in(claim, word));
            (is_named || (is_in_its_text && (priced.is_none() || self.is_spoken_of(claim))))
                && of_the_price.iter().all(|word| says(claim, *word))
                && !denies_it(claim)
                && (!is_a_period || is_of_a_period)
                && !priced.is_some_and(|thing| {
                    claim.is_for_sale() && holds(&thing.claims, claim) && !claim.is_called_with(Cue::NOTICE)
                })
        };
        let places = words.iter().flat_map(|word| {
            [(Shelf::Terms, *word), (Shelf::Prices, *word), (Shelf::Terms, word.marked(WordMark::InText))]
        });
        let candidates = places
            .flat_map(|(shelf, word)| names.with(shelf, word).take(limits::VARIANTS))
            .take_while(|_| self.linked.budget.spend(8));
        let claim =
            candidates.filter(fits).max_by_key(|claim| words.iter().filter(|word| says(claim, **word)).count())?;
        let about = if claim.shape == Shape::Text { keys_of(self.texts_named(words)) } else { vec![claim.key.clone()] };
        Some(self.beyond_its_threshold(claim, clause).unwrap_or_else(|| Item { about, ..worded(claim, true) }))
    }

    /// Returns whether the claim's plan or policy has come up, since what it gives away holds only then.
    fn is_spoken_of(&self, claim: &IndexedClaim) -> bool {
        let here = self.linked.evidence([0..self.linked.text.len().min(limits::READ_ITEMS)]);
        let mut telling = claim.words.iter().filter(|name| name.zone != NamePart::Spare && !name.is_generic).peekable();
        telling.peek().is_none()
            || claim.is_called_with(Cue::GRANTS) && claim.words.iter().all(|name| name.is_weak)
            || telling
                .enumerate()
                .filter(|(place, name)| *place == 0 || name.word != en::includes())
                .map(|(_, name)| name)
                .any(|name| here.contains(&name.word) || self.past.heard.has(name.word))
    }

    /// Holds a promise to the claim's threshold, which the order must have reached.
    /// Returns `None` if there is no threshold, or if the sentence gives the condition too.
    fn beyond_its_threshold(&self, claim: &IndexedClaim, clause: &Clause) -> Option<Item> {
        let text = &self.linked.text;
        let threshold = self
            .threshold_of(claim, clause)
            .filter(|_| !text.any(clause.sentence.clone(), Cue::THRESHOLD | Cue::ONLY))?;
        let last = self.said.iter().filter(|said| said.is_a_price());
        let mut order = last.rev().find(|said| said.basket.lines.len() >= self.open.lines.len()).map_or_else(
            || PricedBasket {
                basket: if self.open.lines.is_empty() { self.past.cart.basket.clone() } else { self.open.clone() },
                basis: PriceBasis::default(),
            },
            |said| PricedBasket { basket: said.basket.clone(), basis: PriceBasis::default() },
        );
        order.basket.lines.retain(|line| !line.is_an_extra());
        order.basket.lines.iter_mut().for_each(|line| *line = self.filled(line, clause));
        let formula = order.formula(self.linked.names).map(|order| Formula::FreeFrom(Box::new([order, threshold])));
        Some(formula.map_or_else(|| named_and_worded(claim, false), |formula| item_of(formula, Role::Other)))
    }
}
