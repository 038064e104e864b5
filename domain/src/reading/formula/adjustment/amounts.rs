//! Reads a figure that is an adjustment's own amount: `VAT (20%): £138`.

use super::AdjustmentMention;
use crate::claim::Use;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::figure_mention::FigureMention;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::formula::{Reader, item_of, keys_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::mentions::Mention;
use crate::reading::order::choice::Adjusting;
use crate::reading::order::things::overlap;
use crate::records::formula::{Formula, Line};
use crate::records::reading::{Item, Role};

impl<'n> Reader<'_, 'n> {
    /// Finds the adjustment whose amount the figure is given as: `VAT (20%): £138`, `a 25% deposit, so £95`.
    fn mark_of(&self, clause: &Clause, given: Given, subject: &Subject) -> Option<&AdjustmentMention<'n>> {
        let since = self.said.last().map_or(0, |said| said.clause.trail.end).min(clause.near.start);
        let row = clause.labels.first().map_or(since, |label| label.start.min(since));
        let near = self.marks_in(&(row..clause.trail.end)).iter().rev().take(limits::TIES);
        near.filter(|mark| self.could_be_its_amount(mark, clause, given, subject)).find(|mark| {
            if mark.at > clause.at {
                self.names_it_after(mark, clause, given)
            } else {
                self.leads_to_it(mark, clause, given)
            }
        })
    }

    fn could_be_its_amount(&self, mark: &AdjustmentMention, clause: &Clause, given: Given, subject: &Subject) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        let between = if mark.at < clause.at { mark.span.end..clause.at } else { clause.rate.end..mark.at };
        let is_another_price = |name: &Mention| {
            name.is_core
                && !text.any(mark.span.end..name.span.start, Cue::PREPOSITION)
                && name.best.iter().any(|claim| claim.is_price() && !claim.adjusts())
        };
        let names_a_price = subject.source == SubjectOrigin::Own && linked.names_in(between).any(is_another_price);
        let is_tax_wording = !clause.is_enclosed && text.any(mark.at..mark.span.end, Cue::TAX_BASIS);
        let is_the_total = given.is_a_total() && mark.adjusting.used_as != Use::Tax;
        !(mark.is_denied || mark.adjusting.claims.is_empty() || names_a_price || is_tax_wording || is_the_total)
    }

    /// Returns whether the figure is the amount of an adjustment that is named after it:
    /// `£40 VAT`, `you save £12 with the code`.
    fn names_it_after(&self, mark: &AdjustmentMention, clause: &Clause, given: Given) -> bool {
        let (text, between) = (&self.linked.text, clause.rate.end..mark.at);
        let is_its_noun = between.len() <= 2
            && !self.linked.any(between.clone(), Cue::AFTER | Cue::ADDING)
            && between.into_iter().all(|at| text.is_content(at) || text.has(at, Cue::PLACE))
            && !text.has(mark.at, Cue::TAX_BASIS);
        is_its_noun || (given == Given::Saving && mark.adjusting.used_as == Use::Discount)
    }

    /// Returns whether the figure is the amount of an adjustment that is named before it.
    /// It is in `the deposit is £95`, and not in `after the discount it is £95`.
    fn leads_to_it(&self, mark: &AdjustmentMention, clause: &Clause, given: Given) -> bool {
        let (linked, text, between) = (self.linked, &self.linked.text, mark.span.end..clause.at);
        let is_applied =
            linked.any(text.before(mark.at, 4), Cue::ADDING | Cue::AFTER) || text.has(mark.at, Cue::TAX_BASIS);
        let is_a_result = text.has(clause.at, Cue::RESULT);
        match mark.adjusting.used_as {
            Use::Discount if given == Given::Saving => true,
            Use::Deposit => given != Given::Balance && !(is_applied && is_a_result),
            Use::Other => given != Given::Balance,
            Use::Discount | Use::Tax | Use::Surcharge => {
                let is_set_apart =
                    between.clone().any(|at| text.is_sign(at, ",.;") || linked.has(at, Cue::BREAK | Cue::PRONOUN));
                let is_worked_on = is_a_result && !text.is_sign(clause.at - 1, "=");
                let is_its_label = !(is_applied || is_set_apart || given.is_a_total() || is_worked_on);
                is_its_label
                    || (clause.is_enclosed && between.len() <= 3)
                    || (given == Given::More && between.len() <= 6)
            }
        }
    }

    /// Reads a figure that is the amount of an adjustment.
    pub fn adjustment(&mut self, clause: &Clause, given: Given, subject: &Subject<'n>) -> Option<FigureMention<'n>> {
        let mark = self.mark_of(clause, given, subject)?;
        let mut adjusting = mark.adjusting.clone();
        let same = self
            .marks
            .iter()
            .rev()
            .take(limits::TIES)
            .filter(|other| other.is_a_percentage && overlap(&other.adjusting.claims, &adjusting.claims));
        if let Some(stated) = same.min_by_key(|other| other.at.abs_diff(clause.at)) {
            adjusting = stated.adjusting.clone();
        }
        let mut base = self.base(clause, subject);
        let formula = match adjusting.claims[..] {
            [claim] if claim.is_price() => Some(Line::of(claim.key.clone()).into()),
            [claim] if adjusting.used_as == Use::Other => {
                let percent = Formula::Number { key: claim.key.clone(), when: None };
                base.formula(self.linked.names).map(|whole| Formula::Share(Box::new([whole, percent])))
            }
            _ => {
                base.basket.adjust(&adjusting);
                let place = base.basket.adjustments.iter().position(|own| own.claims == adjusting.claims);
                place.and_then(|place| base.part(place, self.linked.names))
            }
        };
        if adjusting.used_as != Use::Other {
            let reach = matches!(adjusting.used_as, Use::Discount | Use::Surcharge)
                .then_some(self.open.lines.len())
                .filter(|reach| *reach > 0);
            self.open.adjust(&Adjusting { reach, ..adjusting.clone() });
        }
        let item = formula.map_or_else(
            || Item { about: keys_of(adjusting.claims), role: Role::Adjustment, ..Item::default() },
            |formula| item_of(formula, Role::Adjustment),
        );
        Some(FigureMention {
            basket: base.basket,
            basis: base.basis,
            is_a_part: true,
            ..FigureMention::new(clause, Given::Price, item)
        })
    }
}
