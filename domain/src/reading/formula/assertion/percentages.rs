//! Holds each percentage of a message to its claim.

use crate::claim::Use;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::Kind;
use crate::reading::formula::{Reader, Stated, item_of, keys_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{Entry, Shape};
use crate::reading::order::choice::Adjusting;
use crate::records::formula::Formula;
use crate::records::reading::{Asserted, Assertion, Item, Meaning, Role};

impl<'n> Reader<'_, 'n> {
    pub fn percentages(&self) -> impl Iterator<Item = Stated> {
        self.marks.iter().filter(|mark| mark.is_a_percentage && !mark.is_denied).filter_map(|mark| {
            let Adjusting { claims, used_as, percent, .. } = &mark.adjusting;
            let clause = Clause::of(self.linked, mark.at, 0, None);
            let of_claim = |claim: &&Entry| match claim.shape {
                Shape::Text => self.text_figure(claim, &clause, |figure| figure.kind == Kind::Percent),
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
                .map(Formula::agreed);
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
            Some(Stated { assertion: Assertion { says, item }, span: mark.span.clone() })
        })
    }
}
