//! Holds each percentage of a message to its claim.

use crate::claim::Use;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::PieceKind;
use crate::reading::formula::adjustment::AdjustmentMention;
use crate::reading::formula::{AssertionMention, Reader, item_of, keys_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{IndexedClaim, Shape};
use crate::reading::order::choice::Adjusting;
use crate::reading::order::things::things_in;
use crate::records::formula::{Adjustment, Formula, Line, Order, OrderPart};
use crate::records::reading::{Asserted, Assertion, Item, Meaning, Role};
use crate::types::names::ClaimKey;

fn is_a_plain_order(formula: &&Formula) -> bool {
    let is_a_line = |formula: &Formula| matches!(formula, Formula::Line(_));
    matches!(formula, Formula::Order(order) if order.adjustments.is_empty() && order.lines.iter().all(is_a_line))
        || is_a_line(formula)
}

impl<'n> Reader<'_, 'n> {
    /// Returns the rate that a discount with conditions has on the thing that the sentence takes it off.
    fn where_it_is_given(&self, mark: &AdjustmentMention<'n>) -> Option<Formula> {
        let (linked, sentence) = (self.linked, self.linked.text.sentence(mark.at));
        let [discount] = mark.adjusting.claims[..] else { return None };
        let has_conditions = discount.has_scope || discount.has_min_order;
        let gives_them = linked.any(sentence.clone(), Cue::THRESHOLD | Cue::HEDGE | Cue::NOT | Cue::MINIMUM);
        (discount.used_as == Some(Use::Discount) && has_conditions && !gives_them).then_some(())?;
        let things = things_in(linked, mark.span.end..self.phrase_at(mark.at).end);
        let named = things.into_iter().find(|thing| thing.is_core && thing.is_for_sale());
        let priced = || {
            self.said
                .iter()
                .rfind(|said| said.clause.sentence == sentence && said.clause.at < mark.at && said.is_a_price())
        };
        let is_cited = |key: &ClaimKey| self.cited.is_empty() || self.cited.iter().any(|cited| cited.key == *key);
        let lines: Vec<Formula> = match named {
            // The quantity is not known here, so a named thing can show only that it is out of the discount's scope.
            Some(thing) if !discount.has_min_order => thing
                .claims
                .iter()
                .filter(|claim| claim.is_for_sale())
                .take(limits::TIES)
                .map(|claim| Line::of(claim.key.clone()).into())
                .collect(),
            _ => vec![priced()?.formula().filter(is_a_plain_order)?.clone()],
        };
        let rate = |line: Formula| {
            let lines = if let Formula::Order(order) = line { order.lines } else { vec![line] };
            let adjustments = vec![Adjustment::of(discount.key.clone(), Use::Discount)];
            Formula::Part(Order { lines, adjustments, is_cited: false }, OrderPart::Percent(0))
        };
        let rates: Vec<Formula> =
            lines.into_iter().filter(|line| line.keys().into_iter().all(is_cited)).map(rate).collect();
        (!rates.is_empty()).then_some(Formula::Highest(rates))
    }

    pub fn percentages(&self) -> impl Iterator<Item = AssertionMention> {
        self.marks.iter().filter(|mark| mark.is_a_percentage && !mark.is_denied).filter_map(|mark| {
            let Adjusting { claims, used_as, percent, .. } = &mark.adjusting;
            let clause = Clause::of(self.linked, mark.at, 0, None);
            let of_claim = |claim: &&IndexedClaim| match claim.shape {
                Shape::Text => self.text_figure(claim, &clause, |figure| figure.kind == PieceKind::Percent),
                _ => Some(Formula::Number {
                    key: claim.key.clone(),
                    when: self.basis(&clause).when.filter(|_| claim.has_next),
                }),
            };
            let formula = claims
                .iter()
                .take(limits::TIES)
                .map(of_claim)
                .collect::<Option<Vec<_>>>()
                .filter(|all| !all.is_empty())
                .map(Formula::agreed)
                .map(|rate| Formula::agreed([rate].into_iter().chain(self.where_it_is_given(mark)).collect()));
            let cited = || keys_of(self.cited.iter().copied().filter(|claim| claim.shape == Shape::Percent));
            let recorded =
                || self.recorded_percentage(&clause).filter(|_| *used_as != Use::Discount || self.is_own(&clause));
            let item = match recorded()
                .or(formula)
                .or_else(|| self.percent_below(mark.at).filter(|_| *used_as == Use::Discount))
            {
                Some(formula) => Item { is_sure: mark.is_sure, ..item_of(formula, Role::Other) },
                None if *used_as == Use::Discount || !cited().is_empty() => Item { about: cited(), ..Item::default() },
                None => Item { meaning: Meaning::NotCovered, ..Item::default() },
            };
            let says = Asserted::Percent { amount: (*percent)?, off: *used_as == Use::Discount };
            let item = Item { is_rough: self.linked.text.has(mark.at, Cue::ROUGH), ..item };
            Some(AssertionMention { assertion: Assertion { says, item }, span: mark.span.clone() })
        })
    }
}
