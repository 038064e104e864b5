//! Finds where a message names a discount, a tax, a surcharge or a deposit, or gives a percentage.

use crate::claim::Use;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::{PieceKind, Span};
use crate::reading::formula::Reader;
use crate::reading::formula::topics::Distance;
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::reading::link::Linked;
use crate::reading::link::index::{Group, IndexedClaim, NamePart, Shape, Shelf};
use crate::reading::link::mentions::Strength;
use crate::reading::link::narrowing::prefer;
use crate::reading::order::choice::Adjusting;
use crate::reading::order::heard::Precedence;
use crate::reading::order::things::{Thing, things_in};

/// A place where the message names an adjustment, or gives a percentage.
pub struct AdjustmentMention<'n> {
    pub at: usize,
    pub span: Span,
    /// The claims are empty if none is found for a percentage. The use is `Other` if a percentage adjusts nothing.
    pub adjusting: Adjusting<'n>,
    pub is_a_percentage: bool,
    pub is_sure: bool,
    /// The message says that the adjustment does not apply, or only asks about it.
    pub is_denied: bool,
}

const USES: [(Cue, Use); 4] = [
    (Cue::DISCOUNT, Use::Discount),
    (Cue::TAX, Use::Tax),
    (Cue::DEPOSIT, Use::Deposit),
    (Cue::SURCHARGE, Use::Surcharge),
];

impl<'n> Reader<'_, 'n> {
    pub fn find_marks(&self) -> Vec<AdjustmentMention<'n>> {
        let (linked, text) = (self.linked, &self.linked.text);
        let is_a_percentage = |at: &usize| {
            text.is_kind(*at, PieceKind::Percent)
                || (text.has(*at, Cue::FRACTION_OFF) && text.pieces[*at].number.is_some())
        };
        let percents = (0..text.len()).filter(is_a_percentage).take(limits::READ_ITEMS + 1);
        let mut marks: Vec<AdjustmentMention> = percents.map(|at| self.percentage(at)).collect();
        marks.retain(|AdjustmentMention { adjusting, .. }| {
            !adjusting.claims.is_empty() || adjusting.used_as != Use::Other || !self.cited.is_empty()
        });
        if linked.mentions.iter().any(|mention| mention.best.iter().any(|claim| claim.adjusts())) {
            for thing in things_in(linked, 0..text.len()).into_iter().take(limits::READ_ITEMS) {
                marks.extend(self.named_mark(thing, &marks));
            }
        }
        let offers = (0..text.len()).filter(|at| text.has(*at, Cue::THE_OFFER)).take(limits::TIES);
        if marks.iter().all(|mark| mark.adjusting.used_as != Use::Discount) {
            marks.extend(offers.map(|at| self.the_offer(at)));
        }
        marks.sort_by_key(|mark| mark.at);
        marks
    }

    /// Marks a thing that names an adjustment. Of similar ones, the one already in the message or the order is meant.
    fn named_mark(&self, thing: Thing<'n>, earlier: &[AdjustmentMention<'n>]) -> Option<AdjustmentMention<'n>> {
        let (text, clause) = (&self.linked.text, Clause::around_a_name(self.linked, &thing.phrase));
        let mut claims = thing.claims;
        self.narrow_by(&mut claims, [thing.phrase.clone()]);
        self.narrow_by_surroundings(&mut claims, &clause);
        let known =
            earlier.iter().take(limits::TIES).map(|mark| &mark.adjusting).chain(&self.past.cart.basket.adjustments);
        prefer(&mut claims, |claim| known.clone().flat_map(|each| &each.claims).any(|own| own.key == claim.key));
        self.settle(&mut claims, Precedence::Latest, &clause);
        let used_as = claims.first()?.used_as.filter(|_| claims.iter().all(|claim| claim.adjusts()))?;

        let is_called_so = USES.iter().any(|(cue, own)| *own == used_as && text.any(thing.phrase.clone(), *cue));
        // One word such as `student` names a discount only before a word such as `rate`.
        let is_enough = match used_as {
            Use::Discount => thing.span.len() > 1 || text.has(thing.span.end, Cue::PRICE),
            Use::Deposit => thing.strength == Strength::Whole,
            Use::Tax | Use::Surcharge | Use::Other => true,
        };
        let is_named =
            is_called_so || thing.span.clone().any(|at| text.is_in_capitals(at)) || (thing.is_core && is_enough);
        is_named.then(|| AdjustmentMention {
            at: thing.span.start,
            is_denied: thing.is_refused || self.is_denied(thing.span.start),
            span: thing.span,
            adjusting: Adjusting { claims, used_as, percent: None, reach: None },
            is_a_percentage: false,
            is_sure: false,
        })
    }

    /// Marks words such as `with the offer`, which mean the discount that is cited or has been spoken of.
    fn the_offer(&self, at: usize) -> AdjustmentMention<'n> {
        let claims = self.unnamed(Use::Discount, &Clause::around_a_name(self.linked, &(at..at + 1)));
        let adjusting = Adjusting { claims, used_as: Use::Discount, percent: None, reach: None };
        AdjustmentMention {
            at,
            span: at..at + 1,
            adjusting,
            is_a_percentage: false,
            is_sure: false,
            is_denied: self.is_denied(at),
        }
    }

    /// Returns the use that the nearest words give a percentage: `20% off`, `20% VAT`.
    fn use_of(&self, at: usize, phrase: &Span) -> Option<Use> {
        let text = &self.linked.text;
        let said_as =
            [at..at + 1, text.after(at, 3), text.before(at, 3), phrase.clone()].into_iter().find_map(|span| {
                let span = span.start.max(phrase.start)..span.end.min(phrase.end);
                USES.into_iter().find(|(cue, _)| text.any(span.clone(), *cue))
            });
        // `plus 8%` is a surcharge only where no word after it says what it is.
        let is_a_tax = text.any(text.after(at, 2), Cue::TAX);
        said_as.map(|(_, used_as)| if used_as == Use::Surcharge && is_a_tax { Use::Tax } else { used_as })
    }

    pub fn marks_in(&self, span: &Span) -> &[AdjustmentMention<'n>] {
        let place = |at: usize| self.marks.partition_point(|mark| mark.at < at);
        &self.marks[place(span.start)..place(span.end.max(span.start))]
    }

    fn percentage(&self, at: usize) -> AdjustmentMention<'n> {
        let (linked, text) = (self.linked, &self.linked.text);
        let phrase = self.phrase_at(at);
        let clause = Clause { near: phrase.start..at, trail: at + 1..phrase.end, ..Clause::of(linked, at, 0, None) };
        let said_as = self.use_of(at, &phrase);
        let fits = |claim: &IndexedClaim, distance| {
            let is_in_its_words = || {
                claim
                    .wording
                    .as_ref()
                    .is_some_and(|wording| wording.figures.iter().any(|figure| figure.kind == PieceKind::Percent))
            };
            let is_of_that_use = said_as.is_none_or(|used_as| {
                claim.used_as == Some(used_as) || (used_as != Use::Discount && claim.used_as.is_none())
            });
            (claim.shape == Shape::Percent && is_of_that_use)
                || (claim.shape == Shape::Text && distance <= Distance::Sentence && is_in_its_words())
        };
        // The word `discount` does not say which discount, and so does not show that the buyer has earned it.
        let is_telling = |source: &Linked, at: usize| {
            let is_a_product = source
                .mention_at(at)
                .is_some_and(|name| name.best.iter().any(|claim| claim.is_price() && claim.used_as.is_none()));
            if said_as == Some(Use::Discount) {
                !source.text.has(at, Cue::DISCOUNT)
            } else {
                said_as.is_some() || !is_a_product
            }
        };
        let topic = self
            .topic(&clause, Shelf::Terms, is_telling, fits)
            .filter(|topic| said_as.is_some() || topic.distance != Distance::Message);
        let is_sure = topic.as_ref().is_some_and(|topic| topic.distance == Distance::Clause && topic.claims.len() == 1)
            && !text.has(at, Cue::ROUGH);
        let claims = topic.map_or_else(
            || said_as.map(|used_as| self.unnamed(used_as, &clause)).unwrap_or_default(),
            |topic| topic.claims,
        );
        let used_as = claims
            .first()
            .and_then(|claim| claim.used_as)
            .or(said_as.filter(|_| claims.is_empty()))
            .unwrap_or(Use::Other);
        let percent = text
            .figure(at)
            .map(|figure| figure.amount)
            .or(text.pieces[at].number.map(|number| u64::from(number).into()));
        let span = at..(at + 1..at + 4).take_while(|next| text.has(*next, Cue::FRACTION_OFF)).last().unwrap_or(at) + 1;
        AdjustmentMention {
            at,
            span,
            adjusting: Adjusting { claims, used_as, percent, reach: None },
            is_a_percentage: true,
            is_sure,
            is_denied: self.is_denied(at),
        }
    }

    /// Returns the claims that `20% off` or `plus tax` may mean where no word nearby names one.
    pub(super) fn unnamed(&self, used_as: Use, clause: &Clause) -> Vec<&'n IndexedClaim> {
        let of_that_use = self.linked.names.group(Group::UsedAs(used_as)).filter(|claim| !claim.is_price());
        let mut claims: Vec<&IndexedClaim> = of_that_use.take(limits::VARIANTS).collect();
        let evidence = self.linked.evidence([clause.sentence.clone()]);
        let is_earned = |claim: &&IndexedClaim| {
            let words =
                || claim.words.iter().filter(|name| name.zone != NamePart::Spare && name.word != en::discount());
            let is_described = words().filter(|name| evidence.contains(&name.word)).count() > 1;
            let is_for_anyone = claim.is_ceiling || words().all(|name| name.is_weak);
            let was_spoken_of = words().any(|name| {
                let is_sold = || {
                    self.linked.names.with(Shelf::Prices, name.word).take(limits::TIES).any(IndexedClaim::is_for_sale)
                };
                !name.is_weak && self.past.heard.has(name.word) && (name.zone == NamePart::Lead || !is_sold())
            });
            is_for_anyone || is_described || was_spoken_of || self.cited.iter().any(|cited| cited.key == claim.key)
        };
        claims.retain(|claim| used_as != Use::Discount || is_earned(claim));
        self.narrow_by_surroundings(&mut claims, clause);
        self.settle(&mut claims, Precedence::Latest, clause);
        prefer(&mut claims, |claim| claim.is_ceiling);
        claims
    }

    /// Returns the discounts that the message offers.
    pub fn discounts(&self) -> Vec<Adjusting<'n>> {
        let offers = self.marks.iter().filter(|mark| {
            !mark.is_denied && mark.adjusting.used_as == Use::Discount && mark.adjusting.claims.len() == 1
        });
        offers.take(limits::TIES).map(|mark| mark.adjusting.clone()).collect()
    }
}
