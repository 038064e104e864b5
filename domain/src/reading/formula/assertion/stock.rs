//! Reads what a message says is in stock or sold out.

use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::{PieceKind, Span};
use crate::reading::formula::{AssertionMention, Reader, keys_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::index::{IndexedClaim, Shelf};
use crate::reading::link::mentions::{self, Mention, Strength};
use crate::reading::link::narrowing::{narrow, prefer};
use crate::reading::order::heard::Precedence;
use crate::reading::order::things::overlap;
use crate::records::reading::{Asserted, Assertion, Item, Meaning};

impl<'n> Reader<'_, 'n> {
    pub fn stock(&self) -> impl Iterator<Item = AssertionMention> {
        self.linked
            .text
            .runs_of(Cue::IN_STOCK | Cue::OUT_OF_STOCK | Cue::HAS_IT)
            .filter_map(|span| self.stock_term(span))
    }

    fn stocked_in(&self, source: &Linked<'n>, span: Span) -> Vec<Mention<'n>> {
        let mut named =
            mentions::find(&source.text, &source.spellings, span, source.names, Shelf::Stock, &self.linked.budget);
        named.retain(|mention| mention.strength > Strength::Hint);
        named
    }

    fn stock_term(&self, span: Span) -> Option<AssertionMention> {
        let (linked, text) = (self.linked, &self.linked.text);
        let clause = self.clause_at(&span);
        let lead = clause.near.clone();
        if text.is_in_a_question(span.start) || linked.any(lead.clone(), Cue::HEDGE) {
            return None;
        }
        let is_negated = lead
            .clone()
            .rev()
            .take(4)
            .take_while(|at| {
                !text.is_content(*at)
                    || text.has(*at, Cue::NOT | Cue::LINK | Cue::HAS_IT)
                    || !text.is_telling(*at) && text.has(at.saturating_sub(1), Cue::NOT) && !text.is_hyphenated(*at)
            })
            .any(|at| linked.has(at, Cue::NOT))
            || (text.is_sign(span.end, ":") && text.has(span.end + 1, Cue::NOT));
        let in_stock = text.any(span.clone(), Cue::OUT_OF_STOCK) == is_negated;
        let quantity = text.number(span.start).and_then(|count| count.count());
        let (mut claims, is_named) =
            self.stock_of_a_price(&clause).map(|claims| (claims, false)).or_else(|| self.stocked(&clause))?;
        // In `the pink one is sold out, but the white one is in stock` each term's own words choose its variant.
        let family = claims.first().and_then(|claim| Some((claim.family, claim.kind()?))).filter(|_| !is_named);
        let mut others: Vec<&IndexedClaim> = family
            .into_iter()
            .flat_map(|(family, kind)| {
                linked.names.with(Shelf::Stock, kind).take(limits::VARIANTS).filter(move |claim| claim.family == family)
            })
            .collect();
        if self.narrow_by(&mut others, clause.own()) && !overlap(&others, &claims) {
            narrow(&mut others, |word| claims.iter().all(|claim| claim.has(word)), &linked.budget);
            claims = others;
        }
        self.narrow_by(&mut claims, clause.own());
        self.narrow_by_surroundings(&mut claims, &clause);
        let is_loose = !text.any(span.clone(), Cue::IN_STOCK | Cue::OUT_OF_STOCK);
        if is_loose && !(is_named && claims.len() == 1) {
            return None;
        }
        let is_sure = is_named && claims.len() == 1 && !is_loose;
        prefer(&mut claims, |claim| self.cited.iter().any(|cited| cited.key == claim.key));
        self.past.heard.narrow(&mut claims, Precedence::Latest, &linked.budget);
        let meaning = if (1..=limits::TIES).contains(&claims.len()) { Meaning::Stock } else { Meaning::Unclear };
        let rule =
            text.pieces[span.start].rule_for(Cue::IN_STOCK | Cue::OUT_OF_STOCK).and_then(|rule| rule.parse().ok());
        let item = Item { about: keys_of(claims), meaning, is_sure, rule, ..Item::default() };
        Some(AssertionMention { assertion: Assertion { says: Asserted::Stock { in_stock, quantity }, item }, span })
    }

    /// Finds the stock claim for `It is in stock`, which is about the thing that was just priced.
    /// The stock claim may have no telling word that the price's claim lacks.
    fn stock_of_a_price(&self, clause: &Clause) -> Option<Vec<&'n IndexedClaim>> {
        let (linked, text) = (self.linked, &self.linked.text);
        linked.any(clause.near.start..clause.trail.end, Cue::PRONOUN).then_some(())?;
        let since = clause.sentence.start.checked_sub(1).map_or(0, |last| text.sentence(last).start);
        let mut near =
            self.said.iter().filter(|said| said.is_a_price() && (since..clause.at).contains(&said.clause.at));
        let last = near.next_back().filter(|said| said.basket.lines.len() == 1 && said.clause.line == clause.line)?;
        let names_another = |name: &Mention| !last.basket.claims().any(|claim| name.could_mean(claim));
        (!linked.names_in(last.clause.trail.end..clause.trail.end).any(names_another)).then_some(())?;
        let [priced] = last.basket.lines[0].claims[..] else { return None };
        let is_its_own = |stock: &&IndexedClaim| {
            stock.words.iter().all(|name| name.is_weak || name.is_alias() || priced.has(name.word))
        };
        let first = priced.words.iter().find(|name| !name.is_weak)?.word;
        let mut claims: Vec<&IndexedClaim> =
            linked.names.with(Shelf::Stock, first).take(limits::VARIANTS).filter(is_its_own).collect();
        narrow(&mut claims, |word| priced.has(word), &linked.budget);
        (claims.len() == 1).then_some(claims)
    }

    /// Returns the stock claims that could be meant, and whether the term's own words name them.
    /// The result is `None` if the thing has no stock claim.
    fn stocked(&self, clause: &Clause) -> Option<(Vec<&'n IndexedClaim>, bool)> {
        let (linked, text) = (self.linked, &self.linked.text);
        let before = clause.sentence.start.checked_sub(1).map(|last| text.sentence(last));
        let own = clause.own();
        let near = [clause.sentence.start..clause.at].into_iter().chain(clause.around.iter().cloned()).chain(before);
        for (place, span) in own.iter().cloned().chain(near).enumerate() {
            let named = self.stocked_in(linked, span.clone());
            let nearest = named.iter().rfind(|name| name.span.start < clause.at).or(named.first());
            let priced = linked.names_in(span).rfind(|name| {
                name.is_core && name.span.start < clause.at && name.best.iter().any(|claim| claim.is_for_sale())
            });
            match (nearest, priced) {
                (Some(name), priced) if priced.is_none_or(|priced| priced.span.start < name.span.end) => {
                    let shared = named
                        .iter()
                        .filter(|other| other.best.iter().any(|claim| name.could_mean(claim)))
                        .min_by_key(|other| other.best.len());
                    return Some((
                        shared.unwrap_or(name).best.to_vec(),
                        place < own.len() && name.strength == Strength::Whole,
                    ));
                }
                (_, Some(_)) => return None,
                _ => {}
            }
        }
        let has_a_subject = clause.near.clone().any(|at| text.is_telling(at) || text.is_kind(at, PieceKind::Clock));
        let (asked, span) = self.question().filter(|_| !has_a_subject)?;
        let claims = self.stocked_in(asked, span).pop().map(|name| name.best.to_vec()).or_else(|| {
            let priced = *self.past.topic.last()?.claims.first()?;
            let word = priced.words.iter().find(|name| name.is_core)?.word;
            Some(
                linked
                    .names
                    .with(Shelf::Stock, word)
                    .take(limits::VARIANTS)
                    .filter(|claim| claim.family == priced.family)
                    .collect(),
            )
            .filter(|claims: &Vec<_>| !claims.is_empty())
        })?;

        Some((claims, false))
    }
}
