//! Reads a figure that is given as a price, as what follows from one, or as a total.

mod basis;
mod breakdown;
mod certainty;
mod following;
mod shares;
mod steps;
mod totals;

use super::basket::PricedBasket;
use super::{Reader, item_of, keys_of};
use crate::claim::Use;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::Span;
use crate::reading::extract::counts::Count;
use crate::reading::figure_mention::FigureMention;
use crate::reading::figure_mention::Pick;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::lang::cues::Cue;
use crate::reading::order::choice::Adjusting;
use crate::reading::order::choice::{Basket, Choice, Extent};
use crate::reading::order::things::Thing;
use crate::records::formula::Formula;
use crate::records::reading::{Item, Meaning, Role};
use crate::types::measure::Measure;

impl<'n> Reader<'_, 'n> {
    /// Returns whether the words give the figure as the price of a thing in the register, whatever the agent declares.
    pub fn is_plainly_a_price(&self, clause: &Clause, given: Given) -> bool {
        let is_theirs = self.linked.text.has(clause.at, Cue::THEIRS | Cue::DECLINED)
            || clause.has(self.linked, Cue::OWN | Cue::PLACE | Cue::ELSEWHERE);
        let is_linked = |thing: &Thing| {
            thing.span.end <= clause.at && (thing.span.end..clause.at).all(|at| self.linked.has(at, Cue::LINK))
        };
        let is_a_bare_answer = || {
            self.answers_what_it_would_cost(clause)
                && !clause.sentence.clone().any(|at| self.linked.text.is_telling(at))
        };
        given == Given::Price
            && !is_theirs
            && (self.own_things(clause).iter().any(|thing| thing.is_core && is_linked(thing)) || is_a_bare_answer())
    }

    pub fn priced(&mut self, clause: &Clause, given: Given) -> FigureMention<'n> {
        let subject = self.subject(clause);
        if let Some(said) =
            self.own_figure(clause, given, &subject).or_else(|| self.adjustment(clause, given, &subject))
        {
            return said;
        }
        let is_an_addition = given == Given::More && self.is_an_addition(&subject, clause);
        if given.is_a_comparison() && !is_an_addition {
            let named = if subject.source == SubjectOrigin::Own { subject.lines } else { Vec::new() };
            return FigureMention {
                basket: Basket::of(named),
                is_a_part: true,
                ..FigureMention::unclear(clause, given)
            };
        }
        let given = if is_an_addition { Given::Price } else { given };
        if let Some(said) = self.in_a_text(clause, &subject) {
            return said;
        }
        if subject.source == SubjectOrigin::Unknown && !given.is_a_total() {
            return FigureMention::new(clause, given, Item { meaning: Meaning::NotInRegister, ..Item::default() });
        }
        let (priced, is_whole) = self.step(clause, given, &subject);
        let said = self.said_of(clause, given, priced, &subject);
        if is_whole || (said.basket.lines.len() > 1 && !said.basis.is_of_each) {
            self.total = Some(said.basket.clone());
        }
        self.note(&said, &subject);
        said
    }

    /// Returns whether `£3 extra` is the price of what is added. It is not if variants or a record's line are compared.
    fn is_an_addition(&self, subject: &Subject, clause: &Clause) -> bool {
        let earlier =
            || self.said.iter().rev().take(4).filter(|said| said.is_a_price()).flat_map(|said| &said.basket.lines);
        let is_an_upgrade = |line: &Choice| {
            earlier().any(|other| other.is_like(line) && (!other.is_the_same_as(line) || other.recorded.is_some()))
        };
        let is_compared = |line: &Choice| line.recorded.is_some() || (is_an_upgrade(line) && !line.is_an_extra());
        let is_on_top = self.linked.text.has(clause.at, Cue::ON_TOP)
            || subject.lines.iter().all(Choice::is_an_extra) && subject.source == SubjectOrigin::Own;
        is_on_top
            && !clause.has(self.linked, Cue::THAN | Cue::CHANGE)
            && !subject.lines.is_empty()
            && !subject.lines.iter().any(is_compared)
    }

    fn said_of(
        &self,
        clause: &Clause,
        given: Given,
        mut priced: PricedBasket<'n>,
        subject: &Subject<'n>,
    ) -> FigureMention<'n> {
        self.apply_tax(&mut priced, clause);
        let PricedBasket { basket, basis } = &priced;
        let is_the_last_sum = self.linked.text.has(clause.at, Cue::SUM)
            && (subject.source != SubjectOrigin::Own || subject.lines.is_empty())
            && clause.at == self.last_figure
            && !clause.rate.is_each;
        let is_the_total = given.is_a_total() && given != Given::Subtotal && !basis.is_unit;
        let role = if is_the_total || (is_the_last_sum && !self.cited.is_empty()) {
            Role::Total
        } else if basis.size.is_some_and(|size| size != Measure::one(size.unit)) {
            Role::Converted
        } else if clause.rate.is_each {
            Role::Each
        } else {
            Role::Price
        };
        let is_prorated = clause.has(self.linked, Cue::PRORATED);
        let formula = match is_prorated {
            true => self.prorated(&priced, clause),
            false => self
                .per_head(clause)
                .or_else(|| self.divided(&priced, clause, subject))
                .or_else(|| priced.formula(self.linked.names)),
        };
        let mut item = match formula.filter(|_| !self.denies_the_tax_basis(&priced)) {
            Some(formula) => item_of(formula, role),
            None => {
                let is_contradicted =
                    !is_prorated && !basket.lines.is_empty() && basket.lines.iter().all(|line| line.claims.len() == 1);
                Item {
                    about: keys_of(basket.claims()),
                    meaning: if is_contradicted { Meaning::NotInRegister } else { Meaning::Unclear },
                    role,
                    ..Item::default()
                }
            }
        };
        let is_used =
            |count: &&Count| count.is_ordered() && basket.lines.iter().any(|line| line.extent.has(count.amount));
        let counts = self.counts.within(&clause.sentence).iter().chain(self.own_counts(clause)).filter(is_used);
        self.used_counts.borrow_mut().extend(counts.map(|count| count.span.start));
        item.tax = basis.tax.or(self.tax_of_all.filter(|_| item.formula().is_some_and(Formula::is_a_claims_own_value)));
        item.is_from = basis.pick == Pick::Lowest
            || (subject.source == SubjectOrigin::Previous && self.previous().is_some_and(|said| said.item.is_from));
        item.is_sure = self.is_sure(clause, given, &priced, subject);
        let (is_a_rate, is_added) = (self.is_a_rate(clause), subject.is_added && !given.is_a_total());
        FigureMention {
            basket: priced.basket,
            basis: priced.basis,
            is_a_rate,
            is_added,
            ..FigureMention::new(clause, given, item)
        }
    }

    /// Returns whether a line of a list has added up its own parts, and no line after it adds up the lines.
    fn is_an_option(&self, sum: &FigureMention) -> bool {
        self.last_total <= sum.clause.at
            && self.said.iter().rev().take(3).filter(|said| said.clause.line == sum.clause.line).count() == 3
    }

    /// Keeps what was priced in `open`, for a later total.
    fn note(&mut self, said: &FigureMention<'n>, subject: &Subject) {
        let is_an_alternative = subject.source != SubjectOrigin::Previous
            && self.linked.any(said.clause.lead.clone(), Cue::OR | Cue::ALTERNATIVE);
        let since = self.previous().map_or(usize::MAX, |previous| previous.clause.at);
        let is_a_heading =
            |span: &Span| span.end <= said.clause.at && self.linked.any(span.start.max(since)..span.end, Cue::ORDER);
        let starts_a_bill = self.past.records.fields.is_empty() && said.clause.around.iter().any(is_a_heading);
        let lines = &self.linked.text.layout.lines;
        let follows_a_total = self.said.last().is_some_and(|total| {
            let (own, its) = (&lines[said.clause.line], &lines[total.clause.line]);
            let is_of_its_line = total.basket.lines.len() > 1 && total.clause.line != said.clause.line;
            said.given == Given::Price
                && own.is_list_item()
                && its.is_list_item()
                && ((total.given == Given::Total && own.parent != its.parent)
                    || (is_of_its_line && self.is_an_option(total)))
        });
        if is_an_alternative || starts_a_bill || follows_a_total {
            self.open = Basket::default();
        }
        let repeats_a_tier = |line: &Choice| {
            line.tier.is_some() && self.open.lines.iter().any(|own| own.is_the_same_as(line) && own.tier == line.tier)
        };
        if (!said.basis.is_list_price || self.open.lines.is_empty()) && !said.basket.lines.iter().any(repeats_a_tier) {
            for line in said.basket.lines.iter().take((limits::TIES + 1).saturating_sub(self.open.lines.len())) {
                let extent = if line.is_a_bound { Extent::default() } else { line.extent };
                self.open.put(&Choice { is_tentative: false, is_a_bound: false, extent, ..line.clone() });
            }
        }
        for adjusting in said.basket.adjustments.iter().filter(|each| each.used_as != Use::Tax) {
            let reach =
                adjusting.reach.or((said.basket.lines.len() >= self.open.lines.len()).then_some(self.open.lines.len()));
            self.open.adjust(&Adjusting { reach, ..adjusting.clone() });
        }
    }
}
