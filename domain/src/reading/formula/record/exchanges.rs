//! Reads what the buyer pays or gets back when a thing in their order is changed for another.

use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::Span;
use crate::reading::figure_mention::FigureMention;
use crate::reading::figure_mention::Swap;
use crate::reading::formula::{Reader, item_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::NameWord;
use crate::reading::link::index::{IndexedClaim, NamePart};
use crate::reading::link::narrowing::narrow;
use crate::reading::link::narrowing::{Named, prefer};
use crate::reading::order::heard::Precedence;
use crate::reading::order::records::{FieldKind, RecordField};
use crate::reading::order::things::siblings;
use crate::reading::order::things::things_in;
use crate::records::formula::{Formula, Line};
use crate::records::reading::Role;

/// The things that are changed are looked for within this many pieces before and after a figure.
const PIECES_BEFORE: usize = 400;
const PIECES_AFTER: usize = 100;

impl Named for &Swap<'_> {
    fn words(&self) -> &[NameWord] {
        &self.new.words
    }
}

impl RecordField {
    /// Returns whether the field is a line for this very variant: it has the variant's code, or all of its options.
    pub fn is_for(&self, claim: &IndexedClaim) -> bool {
        let has = |word| self.words.iter().any(|own| own.word == word);
        let mut described = claim.words.iter().filter(|name| {
            name.zone != NamePart::Spare && !name.is_alias() && (name.is_attribute || name.is_number || !name.is_weak)
        });
        self.kind == FieldKind::Line
            && (claim.words.iter().any(|name| name.is_alias() && name.is_number && has(name.word))
                || described.all(|name| has(name.word)))
    }
}

impl<'n> Reader<'_, 'n> {
    /// Returns whether a figure is worded as what is paid or given back on a change to an order.
    fn settles(&self, clause: &Clause, given: Given) -> bool {
        let is_compared = matches!(given, Given::More | Given::Less | Given::Difference | Given::Saving);
        let is_due = given.is_a_total()
            && self.said.iter().any(|said| !said.swaps.is_empty())
            && !clause.has(self.linked, Cue::ORDER_ITSELF);
        !self.past.records.fields.is_empty()
            && given != Given::Balance
            && (is_compared
                || is_due
                || (clause.has(self.linked, Cue::REFUND) && !self.linked.any(clause.near.clone(), Cue::MONEY_FIELD))
                || self.linked.text.has(clause.at, Cue::CHARGED))
    }

    /// Returns whether the buyer had this variant before any change.
    /// A record with further payments does not count, since it may show the change as made.
    fn is_owned(&self, claim: &IndexedClaim) -> bool {
        self.fields().any(|field| field.is_for(claim) && !self.past.records.amended.contains(&field.turn))
    }

    fn swap(&self, new: &'n IndexedClaim, scope: &Span, clause: &Clause) -> Option<Swap<'n>> {
        let name: Vec<_> = new
            .words
            .iter()
            .filter(|name| name.zone == NamePart::Lead && !name.is_alias())
            .map(|name| name.word)
            .collect();
        let is_its_kind = |field: &&RecordField| {
            field.kind == FieldKind::Line && name.iter().all(|word| field.words.iter().any(|own| own.word == *word))
        };
        let mut lines: Vec<&RecordField> = self.fields().filter(is_its_kind).collect();
        prefer(&mut lines, |field| !field.is_for(new));
        // The new thing's options would pick the line that is most like it, so codes come first.
        let codes = |span: Span| {
            self.linked.evidence(
                span.filter(|at| {
                    self.linked.text.text(*at).len() > 4
                        && self.linked.text.text(*at).contains(|c: char| c.is_ascii_digit())
                })
                .map(|at| at..at + 1),
            )
        };
        for evidence in [codes(scope.clone()), codes(clause.at.saturating_sub(PIECES_BEFORE)..clause.at)] {
            narrow(&mut lines, |word| evidence.contains(&word), &self.linked.budget);
        }
        let stated =
            self.said.iter().rev().take(limits::TIES).flat_map(|said| &said.basket.lines).find(|line| {
                line.recorded.is_some() && line.claims.first().is_some_and(|old| old.family == new.family)
            });
        prefer(&mut lines, |field| stated.is_some_and(|line| line.recorded == Some(Formula::Record(field.amount))));
        Some(Swap { new, old: self.one_of(lines, &(0..0), clause)? })
    }

    /// Makes a swap for each variant that the words name exactly and the buyer does not have.
    /// Of one product's variants, the last counts.
    fn swaps_in(&self, scope: &Span, clause: &Clause) -> Vec<Swap<'n>> {
        let priced = self
            .said
            .iter()
            .rev()
            .take(limits::TIES)
            .filter(|said| scope.contains(&said.clause.at) && said.is_a_price());
        let priced = priced
            .flat_map(|said| &said.basket.lines)
            .filter(|line| line.recorded.is_none())
            .map(|line| line.claims.clone());
        let coded = self.linked.names_in(scope.clone()).rev().take(limits::TIES).map(|name| name.best.to_vec());
        let described = things_in(self.linked, scope.clone()).into_iter().rev().take(limits::TIES).map(|thing| {
            let mut claims = thing.claims;
            self.narrow_by(&mut claims, [thing.phrase.start..self.linked.text.sentence(thing.span.start).end]);
            claims
        });
        let mut news: Vec<&IndexedClaim> = Vec::new();
        for claims in priced.chain(coded).chain(described) {
            if let [new] = claims[..]
                && new.is_price()
                && news.iter().all(|other| other.family != new.family)
                && !self.is_owned(new)
            {
                news.push(new);
            }
        }
        news.into_iter().filter_map(|new| self.swap(new, scope, clause)).collect()
    }

    /// Returns the swaps that the agent last worked out, less those that have not been chosen since.
    fn recalled(&self, scope: &Span, clause: &Clause) -> Vec<Swap<'n>> {
        let mut earlier: Vec<&Swap> = Vec::new();
        for swap in self.past.swaps.iter().rev() {
            earlier.extend((!earlier.contains(&swap)).then_some(swap));
        }
        let named: Vec<_> =
            self.linked.names_in(scope.clone()).flat_map(|name| name.best.first()).map(|claim| claim.family).collect();
        prefer(&mut earlier, |swap| named.contains(&swap.new.family));
        let mut chosen: Vec<Swap> = Vec::new();
        for swap in &earlier {
            let mut alike: Vec<&Swap> =
                earlier.iter().copied().filter(|other| other.new.family == swap.new.family).collect();
            self.narrow_by(&mut alike, [scope.clone()]);
            self.past.heard.narrow(&mut alike, Precedence::Buyer, &self.linked.budget);
            chosen.extend(alike.first().filter(|first| !chosen.contains(first)).map(|first| (*first).clone()));
        }
        if !chosen.is_empty() {
            return chosen;
        }
        let offered = self
            .past
            .said
            .iter()
            .rev()
            .filter(|said| said.is_a_price())
            .flat_map(|said| &said.basket.lines)
            .filter(|line| line.recorded.is_none());
        let mut claims: Vec<&IndexedClaim> = offered
            .flat_map(|line| line.claims.iter().copied())
            .filter(|claim| !self.is_owned(claim))
            .take(limits::TIES)
            .collect();
        if claims.is_empty() {
            claims = self.past.topic.first().map(|line| siblings(&line.claims, self.linked.names)).unwrap_or_default();
            claims.retain(|claim| !self.is_owned(claim));
        }
        self.narrow_by(&mut claims, [scope.clone()]);
        self.past.heard.narrow(&mut claims, Precedence::Buyer, &self.linked.budget);
        claims.dedup();
        if let [new] = claims[..] { Vec::from_iter(self.swap(new, scope, clause)) } else { Vec::new() }
    }

    /// Finds a difference, a refund or a further payment in the records.
    /// If the agent has already worked out a swap, only a record from since the buyer's last turn counts.
    fn settled_in_a_record(&self, clause: &Clause, is_a_refund: bool) -> Option<Formula> {
        let all: Vec<&RecordField> = self.fields().filter(|field| field.kind == FieldKind::Sum).collect();
        let is_a_later_payment = |place: usize| {
            place > 0 && all[place].is_an_entry && all[place - 1].is_an_entry && all[place - 1].turn == all[place].turn
        };
        let is_it = |place: &usize| {
            all[*place].cues.has(Cue::DIFFERENCE | Cue::REFUND) || (is_a_later_payment(*place) && !is_a_refund)
        };
        let mut fields: Vec<&RecordField> = (0..all.len()).filter(is_it).map(|place| all[place]).collect();
        fields.retain(|field| field.turn > self.past.last_buyers_turn || self.past.swaps.is_empty());
        prefer(&mut fields, |field| clause.has(self.linked, Cue::DIFFERENCE) && field.cues.has(Cue::DIFFERENCE));
        self.one_of(fields, &(0..0), clause)
    }

    /// Returns the words that say which change a figure settles: those since the last such figure, under its heading.
    fn scope_of(&self, clause: &Clause, last: Option<&FigureMention>) -> Span {
        let (linked, lines) = (self.linked, &self.linked.text.layout.lines);
        let items = std::iter::successors(Some(clause.line), |line| lines[*line].parent);
        let heading = items.take_while(|line| lines[*line].is_list_item()).last().and_then(|top| lines[top].parent);
        let is_of_one_order = clause.around.last().is_some_and(|span| linked.any(span.clone(), Cue::ORDER_ITSELF))
            && !clause.has(linked, Cue::TOTAL);
        let section = heading.filter(|_| is_of_one_order).map_or(0, |heading| lines[heading].span.start);
        let since = last.map_or(0, |last| lines[last.clause.line].span.end.min(last.clause.sentence.end));
        let end = if lines[clause.line].is_list_item() { lines[clause.line].span.end } else { clause.sentence.end };
        since.min(clause.sentence.start).max(clause.at.saturating_sub(PIECES_BEFORE)).max(section)
            ..end.min(clause.at + PIECES_AFTER)
    }

    /// Returns whether a refund is for things that are sent back or cancelled, and not for a change.
    fn is_for_returns(&self, scope: &Span) -> bool {
        let lists_what_they_have =
            self.open.lines.iter().any(|line| line.recorded.is_some()) && self.past.swaps.is_empty();
        lists_what_they_have
            || (self.linked.any(scope.clone(), Cue::CANCELLED) && !self.linked.any(scope.clone(), Cue::CHANGE))
    }

    pub fn exchange(&self, clause: &Clause, given: Given) -> Option<FigureMention<'n>> {
        self.settles(clause, given).then_some(())?;
        let (linked, text) = (self.linked, &self.linked.text);
        let last = self.said.iter().rfind(|said| said.is_a_settlement);
        let (scope, is_of_all) = (self.scope_of(clause, last), clause.has(linked, Cue::TOTAL));
        let is_a_refund =
            clause.has(linked, Cue::REFUND) && !matches!(given, Given::Difference | Given::More | Given::Less);
        let is_the_same_again = last.is_some_and(|last| {
            last.clause.line == clause.line && linked.names_in(last.clause.at..clause.at).next().is_none() && !is_of_all
        });
        let mut swaps = if is_the_same_again { Vec::new() } else { self.swaps_in(&scope, clause) };
        if is_of_all {
            let earlier = self.said.iter().rev().flat_map(|said| &said.swaps).take(limits::TIES);
            earlier.for_each(|swap| swaps.extend((!swaps.iter().any(|own| own.old == swap.old)).then(|| swap.clone())));
        }
        let settlement = |formula, swaps| FigureMention {
            swaps,
            is_a_settlement: true,
            ..FigureMention::new(clause, Given::Price, item_of(formula, Role::Other))
        };
        if swaps.is_empty() {
            let is_for_returns = is_a_refund && self.is_for_returns(&scope);
            let is_for_another =
                linked.names_in(scope.clone()).next().is_some() || scope.clone().any(|at| text.is_sign(at, "#"));
            let known = match last.filter(|_| is_the_same_again || !(is_for_another || is_for_returns)) {
                Some(last) => last.formula().cloned(),
                None => self.settled_in_a_record(clause, is_a_refund),
            };
            if known.is_some() || is_for_returns {
                return Some(settlement(known?, swaps));
            }
            swaps = Some(self.recalled(&scope, clause)).filter(|recalled| !recalled.is_empty())?;
        }
        let new = Formula::sum(swaps.iter().map(|swap| Line::of(swap.new.key.clone()).into()).collect());
        let old = Formula::sum(swaps.iter().map(|swap| swap.old.clone()).collect());
        let formula = match given {
            Given::More => new.less(old),
            _ if is_a_refund || matches!(given, Given::Less | Given::Saving) => old.less(new),
            _ => Formula::Gap(Box::new([new, old])),
        };
        Some(settlement(formula, swaps))
    }
}
