//! Reads one message: its figures and terms, what each is about, and the quantities beside it.

use std::ops::Range;
use std::sync::Arc;

use super::Found;
use super::conversation::Conversation;
use super::cues::Cue;
use super::layout::Layout;
use super::mentions::{self, Mention};
use super::names::{Entry, Shape};
use super::narrowing::prefer;
use super::quantities::{Quantity, quantities};
use super::roles::Role;
use super::sizes::sizes;
use super::terms::FoundTerm;
use super::text::{Place, Text};
use super::ties::{Clause, Nearness, Scene, Subject};
use super::workings::around::Numbers;
use super::workings::{Said, bills};
use crate::limits;
use crate::records::ties::{Says, Tie, Unlike};
use crate::rules::CURRENT;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::numeral::Readings;
use crate::types::period::Period;

pub struct Message {
    pub figures: Vec<Said>,
    /// Where each stands in the text, in bytes.
    pub spans: Vec<Range<usize>>,
    pub terms: Vec<(FoundTerm, Range<usize>)>,
    pub mentions: Vec<Mention>,
}

/// How much to read.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub infers: bool,
    pub cited: &'a [Arc<Entry>],
    /// Also what only a search for workings needs.
    pub for_workings: bool,
    pub is_declared: &'a dyn Fn(&Figure) -> bool,
}

pub fn read(text: &Text, conversation: &Conversation, task: Task) -> Message {
    let mut found = super::figures(text.plain, &text.tokens);
    let mentions = mentions::find(text, &found, &conversation.names, &conversation.topic.families, true);
    let layout = Layout::of(text);
    let scene =
        Scene { text, layout: &layout, mentions: &mentions, names: &conversation.names, topic: &conversation.topic };
    scene.complete(&mut found, task.infers);
    let may_have_terms = task.infers || task.cited.iter().any(|claim| !claim.is_price());
    let mut terms = if may_have_terms {
        scene.terms(&found, task.cited, &|amount| conversation.buyer_said(amount))
    } else {
        Vec::new()
    };
    for found in &mut terms {
        if found.claims.iter().any(|claim| claim.has_next) {
            found.term.tie.when =
                scene.when_of(&scene.clause(std::slice::from_ref(&found.place), 0), conversation.asked_about);
        }
        let percent = |amount| Figure::new(Readings::exactly(amount), Denomination::Percent);
        found.term.tie.in_record =
            matches!(found.term.says, Says::Percent { amount, .. } if conversation.records.holds(&percent(amount)));
    }
    let counts = if task.infers || task.for_workings { quantities(text, &found, &mentions) } else { Vec::new() };
    let sizes = if task.for_workings { sizes(text, &found, &mentions) } else { Vec::new() };
    // With citations a percentage is held to them as a figure. Otherwise it is only a term.
    found.retain(|found| !task.infers || (found.figure.unit != Denomination::Percent && !found.figure.doubtful));

    let is_money = |found: &&Found| found.figure.unit != Denomination::Percent && !found.figure.doubtful;
    let anchors: Vec<Place> = found.iter().filter(is_money).map(|found| found.tokens.clone()).collect();
    let (mut next, mut previous): (usize, Option<&Found>) = (0, None);
    let said = |(index, found)| {
        let found: &Found = found;
        let mut said = Said::new(found.figure, conversation.records.holds(&found.figure));
        if is_money(&found) && index < limits::TIED_FIGURES {
            let clause = scene.clause(&anchors, next);
            let subject = scene.subject_of(&found.figure, &anchors, next, &clause);
            said.role = scene.role_of(&found.figure, &clause, &subject);
            // `£290 a year (£24.17 a month)` says one price twice.
            let is_restated = previous.is_some_and(|previous| {
                Period::contradicts(previous.figure.per, found.figure.per)
                    && layout.block_at(previous.tokens.start) == layout.block_at(found.tokens.start)
            });
            if is_restated && said.role == Role::Price && subject.nearness < Nearness::Clause {
                said.role = Role::Total;
            }
            said.line = scene.block_at(found.tokens.start).line;
            said.introduces = text.is(layout.place_of(&layout.lines[said.line]).end - 1, ":");
            said.tie = scene.tie_of(&said, &clause, &subject, conversation, task);
            if subject.claims.iter().any(|claim| claim.has_next) {
                said.tie.when = scene.when_of(&clause, conversation.asked_about);
            }
            if task.infers {
                said.tie.unlike = scene.unlike(&said, &clause, &subject, &counts);
            }
            if task.for_workings {
                said.around = scene.surroundings_of(
                    &clause,
                    &subject.claims,
                    &Numbers { counts: &counts, sizes: &sizes, terms: &terms, figures: &anchors },
                );
            }
            (said.nearness, previous) = (subject.nearness, Some(found));
            said.claims = subject.claims;
            next += 1;
        }
        said
    };
    let mut figures: Vec<Said> = found.iter().enumerate().map(said).collect();
    if task.infers {
        bills::mark_totals(&mut figures);
    }
    let terms =
        terms.into_iter().map(|term| (text.original(&term.place), term)).map(|(span, term)| (term, span)).collect();
    Message { figures, spans: found.into_iter().map(|found| found.span).collect(), terms, mentions }
}

impl Scene<'_> {
    fn subject_of(&self, figure: &Figure, anchors: &[Place], index: usize, clause: &Clause) -> Subject {
        let in_its_currency = |claim: &Entry| !matches!(claim.shape, Shape::Price { currency, .. } if !CURRENT.admits(figure.unit, currency));
        let for_its_period = |claim: &Entry| {
            figure.per.is_some() && matches!(claim.shape, Shape::Price { per, .. } if per == figure.per)
        };
        let wanted = |claim: &Entry| claim.is_price() || claim.shape == Shape::Wording;
        let mut subject = self.tie(anchors, index, clause, &wanted, &[&in_its_currency, &for_its_period]);
        // A thing's price is meant, unless the words are those of one of its policies.
        let priced: Vec<_> =
            subject.claims.iter().filter(|claim| claim.is_price()).filter_map(|claim| claim.subject).collect();
        prefer(&mut subject.claims, |claim| {
            claim.is_price() || claim.subject.is_none_or(|subject| !priced.contains(&subject))
        });

        let text = self.text;
        let is_foreign = |at: usize| {
            !text.has_any_cue(at)
                && !text.is(at, "current original old updated nightly daily weekly monthly annual yearly")
                && subject.claims.iter().all(|claim| claim.options.binary_search(&text.words[at]).is_err())
        };
        if self.unknown_name(clause, index > 0 && subject.nearness > Nearness::Conversation).any(is_foreign) {
            Subject { is_unknown: true, ..Subject::default() }
        } else {
            subject
        }
    }

    /// Why the figure cannot simply be one of its claims' values.
    fn unlike(&self, said: &Said, clause: &Clause, subject: &Subject, counts: &[Quantity]) -> Option<Unlike> {
        let (text, anchor) = (self.text, &clause.anchor);
        let says_once = text.says_one_off(
            text.before(anchor.start, 6).start.max(clause.lead.start)
                ..text.after(anchor.end, 3).end.min(clause.trail.end),
        );
        let differs = |claim: &Arc<Entry>| matches!(claim.shape, Shape::Price { per, is_one_off, .. } if if says_once { per.is_some() && said.figure.per.is_none() } else { is_one_off && said.figure.per.is_some() });
        if !subject.claims.is_empty() && subject.claims.iter().all(differs) {
            return Some(Unlike::Period);
        }

        let is_per_head = |claim: &Arc<Entry>| matches!(claim.shape, Shape::Price { is_per_head: true, .. });
        let after = anchor.end..text.after(anchor.end, 8).end.min(clause.trail.end);
        let is_for_all = text
            .says(text.before(anchor.start, 2).start..after.end, "whole entire everyone everybody flat")
            && !after.clone().any(|at| text.is(at, "whole entire") && text.is(at + 1, "year month stay term"));
        if is_for_all
            && !self.is_for_one(clause)
            && !subject.claims.is_empty()
            && subject.claims.iter().all(is_per_head)
        {
            return Some(Unlike::Total);
        }

        let block = self.block_at(anchor.start);
        let line = &self.layout.lines[block.line];
        let is_a_unit_price = self.is_for_one(clause)
            || said.figure.per == Some(Period::Day)
            || text.says(text.before(anchor.start, 1), "at @ × x from")
            || text.is(anchor.end, "× x");
        let is_for = |count: &Quantity| match said.role {
            Role::Total if line.header.is_some() => {
                self.layout.place_of(line).contains(&count.at)
                    && self.layout.column_head(self.block_at(count.at)).is_some_and(|head| {
                        count.is_ordered || text.says(head.place.clone(), "qty quantity seats units nights")
                    })
            }
            Role::Total => {
                count.is_ordered
                    && (clause.place().contains(&count.at)
                        || (block.place.contains(&count.at) && text.says(text.before(anchor.start, 1), "=")))
            }
            Role::Price if count.at == anchor.end + 2 => {
                count.is_ordered && text.is(anchor.end, "for") && text.is(anchor.end + 1, "all")
            }
            Role::Price if count.at == anchor.end + 1 => {
                count.is_ordered && text.is(anchor.end, "for") && count.period.is_some()
            }
            // `10 Pro seats cost £290`, but not `for 10 seats, Pro is £29`.
            Role::Price => {
                count.is_ordered
                    && clause.lead.contains(&count.at)
                    && !text.says(count.at..anchor.start, ", : - (")
                    && text.says(text.before(anchor.start, 2), "cost costs are for")
                    && anchor.start - count.at <= 8
            }
            _ => false,
        };
        (!is_a_unit_price && counts.iter().any(is_for)).then_some(Unlike::Total)
    }

    fn tie_of(&self, said: &Said, clause: &Clause, subject: &Subject, conversation: &Conversation, task: Task) -> Tie {
        let (text, lead) = (self.text, clause.lead.clone());
        // `Acme costs $30` is not about what the conversation last named, if the agent says so.
        let is_anothers = (task.is_declared)(&said.figure)
            && subject.nearness < Nearness::Around
            && !text.any(lead.clone(), Cue::OURS);
        let as_price = said.role == Role::Price && !is_anothers;
        let may_be_theirs = match said.role {
            Role::Theirs | Role::Difference => true,
            Role::Total | Role::Unknown => text.says(lead.clone(), "your paid") && subject.nearness < Nearness::Clause,
            Role::Price => false,
        };
        let names_another = |mention: &Mention| {
            let is_another =
                |claim: &Arc<Entry>| claim.is_price() && subject.claims.iter().all(|own| own.family != claim.family);
            mention.strength > mentions::Strength::Hint && mention.names.iter().all(|name| is_another(&name.claims[0]))
        };
        let is_unmistakable =
            subject.nearness == Nearness::Tight || (subject.is_narrowed && subject.nearness >= Nearness::Around);
        let is_its_subject = subject.nearness < Nearness::Tight
            || self
                .mentions_in(&lead)
                .iter()
                .rfind(|mention| mention.strength > mentions::Strength::Hint)
                .is_none_or(|name| self.leads_its_clause(name));
        // A record says what the buyer paid for a thing. It gives no other thing's price, and no list price.
        let is_paid = || {
            conversation.records.holds_as_price(&said.figure, subject.claims.iter().map(|claim| claim.family))
                && !text.says(clause.place(), "list customers")
        };
        let named = self.mentions_in(&lead).iter().filter(|mention| mention.is_sure()).count();
        Tie {
            in_record: said.tie.in_record
                && (!as_price || subject.nearness < Nearness::Clause || subject.claims.is_empty() || is_paid()),
            of_each: as_price
                && self.joins_several(clause)
                && self.is_said_of_each(clause)
                && subject.claims.len() == named,
            about: subject.claims.iter().map(|claim| claim.key.clone()).collect(),
            as_price,
            clear: as_price
                && is_unmistakable
                && is_its_subject
                && subject.claims.iter().all(|claim| claim.is_price())
                && !self.mentions_in(&clause.place()).iter().any(names_another),
            rough: (text.any(text.before(clause.anchor.start, 2), Cue::ROUGH)
                && !text.says(text.before(clause.anchor.start, 3), "how what"))
                || text.plain.follows_tilde(text.tokens[clause.anchor.start].span.start),
            by_buyer: may_be_theirs && said.figure.amounts().any(|amount| conversation.buyer_said(amount)),
            ..Tie::default()
        }
    }
}
