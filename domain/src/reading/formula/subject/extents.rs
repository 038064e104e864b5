//! Says how much of a thing a figure is for: from its own counts, and failing those from what was said before.

use crate::claim::value::TierMode;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::{PieceKind, Span};
use crate::reading::extract::counts::{Count, Counted};
use crate::reading::formula::Reader;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{IndexedClaim, Shelf, kind_of_unit};
use crate::reading::order::choice::{Choice, Extent};
use crate::reading::order::heard::Precedence;
use crate::reading::order::things::Thing;
use crate::reading::text::words::WordMark;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

const ANYWHERE: Span = 0..usize::MAX;
const NOWHERE: Span = 0..0;

impl<'n> Reader<'_, 'n> {
    /// Returns the counts in a figure's own words, and a quantity on another line of its item.
    pub fn own_counts(&self, clause: &Clause) -> Vec<&Count> {
        let text = &self.linked.text;
        let item = clause.around.first().filter(|span| span.contains(&clause.at));
        let is_a_quantity = |count: &&Count| {
            count.cues.has(Cue::QUANTITY)
                && !text.has(count.span.start + 1, Cue::TIMES)
                && text.is_sign(count.span.start.saturating_sub(1), ":")
        };
        let own = clause.own().into_iter().flat_map(|span| self.counts.within(&span));
        own.chain(item.into_iter().flat_map(|span| self.counts.within(span)).filter(is_a_quantity)).collect()
    }

    /// Returns whether something is multiplied by the figure: `3 nights at £72`, `£72 × 3`.
    pub fn is_a_rate(&self, clause: &Clause) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        let is_apart = |at| linked.has(at, Cue::COPULA | Cue::BREAK) || text.is_sign(at, ",:");
        let is_before_it =
            |count: &Count| count.span.end <= clause.at && !(count.span.end..clause.at - 1).any(is_apart);
        let is_last = !(clause.at + 1..text.layout.lines[clause.line].span.end.min(clause.at + 24))
            .any(|at| text.is_kind(at, PieceKind::Money));
        let is_summed_later = !is_last || self.last_total > clause.at || self.previous().is_some();
        let is_multiplied = text.has(clause.at + 1, Cue::TIMES)
            || (is_summed_later && self.own_counts(clause).into_iter().any(is_before_it));
        text.has(clause.at, Cue::RATE) && !text.has(clause.at, Cue::WAS) && is_multiplied
    }

    /// Reads how much of the line's thing the figure's own words speak of.
    pub fn with_extent(
        &self,
        mut line: Choice<'n>,
        thing: Option<&Thing>,
        clause: &Clause,
        is_alone: bool,
    ) -> Choice<'n> {
        let Some(claim) = line.claims.first().copied() else { return line };
        let (name, phrase) = thing.map_or((NOWHERE, NOWHERE), |thing| (thing.span.clone(), thing.phrase.clone()));
        let mode = claim.price().and_then(|price| price.tiers);
        // `the first 8 weeks` says when an offer holds, and `the first 10 seats` which tier is meant.
        let is_paid_for = |count: &Count| self.linked.any(self.linked.text.before(count.span.start, 4), Cue::PAID);
        let says_how_much = |count: &&Count| {
            !count.cues.has(Cue::FIRST)
                || mode == Some(TierMode::Graduated)
                || count.amount == Amount::ONE
                || is_paid_for(count)
        };
        let own: Vec<&Count> = self.own_counts(clause).into_iter().filter(says_how_much).collect();
        let beside: Vec<&Count> = self.counts.within(&phrase).iter().filter(says_how_much).collect();
        let room = if is_alone { ANYWHERE } else { phrase.clone() };
        let [own_extent, beside_it] =
            [&own, &beside].map(|counts| Extent::of(claim, counts.iter().copied(), &name, &room));
        let is_of_a_tier =
            mode == Some(TierMode::Graduated) && own.iter().any(|count| count.cues.has(Cue::FIRST | Cue::NEXT));
        let is_named_here = (clause.near.start <= name.start || !is_alone) && !is_of_a_tier;
        line.extent = if is_named_here { beside_it.or(own_extent) } else { own_extent.or(beside_it) };
        // `£33 each, so £132 for the four of you` counts people, although the price is not for a person.
        let was_each = self.previous().is_some_and(|said| {
            said.clause.rate.is_each && said.basket.lines.iter().any(|own| own.is_the_same_as(&line))
        });
        // `2 seats are £58` gives a quantity too, and `for 2 users it is £29` does not.
        let text = &self.linked.text;
        let is_its_subject = |count: &Count| {
            thing.is_none()
                && text.has(count.span.end, Cue::COPULA)
                && !text.any(text.before(count.span.start, 1), Cue::FOR)
        };
        // A price for each radiator is paid twice `for the pair`.
        let is_of_what_it_counts =
            |count: &Count| count.cues.has(Cue::PAIR) && claim.price().is_some_and(|price| price.counts.is_some());
        let counts_them = |count: &&&Count| {
            count.is_ordered()
                && (count.of == Counted::Heads
                    || count.cues.has(Cue::PERSON)
                    || (count.cues.has(Cue::PAIR) && self.open.lines.len() <= 1))
        };
        line.extent.quantity = line.extent.quantity.or(own
            .iter()
            .find(counts_them)
            .filter(|count| is_alone && (was_each || is_its_subject(count) || is_of_what_it_counts(count)))
            .map(|count| count.amount));
        // In `three boards for two hours is £180` the noun is the buyer's own word for it.
        let is_what_was_asked = |count: &&&Count| {
            matches!(count.of, Counted::Noun(_))
                && count.span.start == clause.sentence.start
                && self.past.cart.has_just_counted(count)
        };
        let asked = own.iter().find(is_what_was_asked).filter(|_| thing.is_none() && is_alone);
        line.extent.quantity = line.extent.quantity.or(asked.map(|count| count.amount));
        // `3 × Cleaning` is three hours if cleaning is priced by the hour.
        let is_hourly = claim
            .price()
            .is_some_and(|price| price.period == Some(Unit::Hour) && price.is_for_one_period && !price.is_per_head);
        if is_hourly
            && line.extent.time.is_none()
            && name.start > 0
            && text.pieces.get(name.start - 1).is_some_and(|piece| piece.cues.has(Cue::TIMES))
        {
            line.extent.time =
                line.extent.quantity.replace(Amount::ONE).map(|amount| Measure { amount, unit: Unit::Hour });
        }
        line.beyond = self.allowance(claim, clause);
        match mode {
            Some(TierMode::Volume) => self.at_its_volume(line, claim, &own),
            Some(TierMode::Graduated) => Choice { tier: self.graduated_tier(&line, &own, clause), ..line },
            None => line,
        }
    }

    /// For a figure that is given as an overage, finds the one claim that says how much of the thing is included.
    fn allowance(&self, priced: &IndexedClaim, clause: &Clause) -> Option<&'n IndexedClaim> {
        let price = priced.price().filter(|_| clause.has(self.linked, Cue::BEYOND) && !clause.rate.is_each)?;
        let unit = price
            .size
            .filter(|unit| *unit != Unit::Piece)
            .map(kind_of_unit)
            .or(price.counts.map(|noun| noun.marked(WordMark::Unit)))?;
        let mut claims: Vec<&IndexedClaim> = self.linked.names.with(Shelf::Terms, unit).take(limits::TIES).collect();
        self.narrow_by_surroundings(&mut claims, clause);
        self.settle(&mut claims, Precedence::Latest, clause);
        claims.pop().filter(|_| claims.is_empty())
    }

    /// Takes the start of a volume tier as the quantity: `£26 from 20 seats` is the price when 20 are bought.
    fn at_its_volume(&self, line: Choice<'n>, claim: &IndexedClaim, counts: &[&Count]) -> Choice<'n> {
        let Some(start) = counts
            .iter()
            .find(|count| count.cues.has(Cue::TIER_FROM | Cue::TIER_ABOVE))
            .filter(|_| line.extent.is_empty())
        else {
            return line;
        };
        let amount = if start.cues.has(Cue::TIER_ABOVE) {
            start.amount.plus(Amount::ONE).unwrap_or(start.amount)
        } else {
            start.amount
        };
        let reached =
            Extent::of(claim, [&Count { amount, cues: Cue::QUANTITY, ..(*start).clone() }], &NOWHERE, &ANYWHERE);
        Choice { extent: reached.or(Extent { quantity: Some(amount), ..Extent::default() }), is_a_bound: true, ..line }
    }

    /// Finds the tier that is meant.
    /// `the first 10` are in the first tier, and `the next 10` in the one after the last that was priced.
    fn graduated_tier(&self, line: &Choice, counts: &[&Count], clause: &Clause) -> Option<usize> {
        let earlier = self
            .previous()
            .and_then(|said| Some((said, said.basket.lines.iter().find(|own| own.is_the_same_as(line))?)));
        let is_beyond = counts.iter().any(|count| count.cues.has(Cue::TIER_FROM | Cue::TIER_ABOVE));
        let is_next = clause.has(self.linked, Cue::NEXT)
            && earlier
                .is_some_and(|(said, own)| said.clause.rate.is_each || said.clause.is_enclosed || own.tier.is_some());
        let goes_on = earlier.is_some_and(|(said, _)| {
            said.is_a_rate && self.is_a_rate(clause) && said.clause.sentence == clause.sentence
        });
        if is_beyond || is_next || goes_on {
            Some(earlier.and_then(|(_, own)| own.tier).unwrap_or(0) + 1)
        } else {
            counts.iter().any(|count| count.cues.has(Cue::FIRST)).then_some(0)
        }
    }

    /// Returns how much of a thing is wanted, by the sentence before the figure or else by the buyer's last turn.
    pub fn just_asked_for(&self, line: &Choice, clause: &Clause) -> Extent {
        let stated = self.counts.within(&(clause.sentence.start..clause.at)).iter().filter(|count| {
            !count.cues.has(Cue::FIRST | Cue::NEXT | Cue::QUANTITY) || count.span.start <= clause.sentence.start + 1
        });
        let in_sentence = line
            .claims
            .first()
            .map(|claim| Extent::of(claim, stated, &NOWHERE, &(clause.sentence.start..clause.sentence.start + 2)));
        let ordered =
            self.past.cart.line_for(line).filter(|own| own.turn == self.past.last_buyers_turn).map(|own| own.extent);
        in_sentence.unwrap_or_default().or(ordered.unwrap_or_default()).or(self.past.cart.wanted(line, true))
    }

    /// Fills in all that is known of how much is wanted. A line whose rate was multiplied out is already complete.
    pub fn filled(&self, line: &Choice<'n>, clause: &Clause) -> Choice<'n> {
        if line.is_complete || line.recorded.is_some() {
            return line.clone();
        }
        let cart = &self.past.cart;
        let ordered = cart.line_for(line).map(|own| own.extent).unwrap_or_default();
        let own = if line.is_a_bound { Extent::default() } else { line.extent };
        let extent = own.or(self.just_asked_for(line, clause)).or(ordered).or(cart.wanted(line, false));
        Choice { extent, is_a_bound: false, ..line.clone() }
    }
}
