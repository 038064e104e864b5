//! Reads the numbers that state a term: `30 days`, `500 GB`, `unlimited users`, `a 2-hour minimum`.

use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::{PieceKind, Span};
use crate::reading::extract::counts::{Count, Counted};
use crate::reading::formula::topics::{Distance, Topic};
use crate::reading::formula::{AssertionMention, Reader, item_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::index::{IndexedClaim, Shape, Shelf, TextFigure, unit_word};
use crate::reading::link::mentions::Strength;
use crate::reading::text::words::{Word, WordMark};
use crate::records::formula::Formula;
use crate::records::reading::{Asserted, Assertion, Item, Role};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

/// Converts the count to a claim's unit. If either has no unit, the amount is returned as it is.
pub(super) fn converted(count: &Count, to: Option<Unit>) -> Option<Amount> {
    let (Counted::Unit(unit), Some(to)) = (count.of, to) else { return Some(count.amount) };
    CURRENT.tables().convert(Measure { amount: count.amount, unit }, Measure::one(to))?.of(Amount::ONE)
}

impl<'n> Reader<'_, 'n> {
    pub fn terms(&self) -> impl Iterator<Item = AssertionMention> {
        let text = &self.linked.text;
        let is_stated = |count: &&Count| {
            !self.used_counts.borrow().contains(&count.span.start)
                && !self.is_denied(count.span.start)
                && (text.figure(count.span.start).is_some()
                    || !count.cues.has(Cue::FIRST | Cue::PAIR)
                        && !text.any(self.phrase_at(count.span.start), Cue::PAID | Cue::DEPOSIT))
        };
        let counted = self
            .counts
            .all()
            .iter()
            .filter(is_stated)
            .filter_map(|count| self.minimum(count).or_else(|| self.own_count(count)).or_else(|| self.term(count)));
        let unlimited = (0..text.len())
            .filter(|at| self.linked.has(*at, Cue::UNLIMITED) && !self.is_denied(*at))
            .filter_map(|at| self.unlimited(at));
        let times = (0..text.len())
            .filter(|at| text.figure(*at).is_some() || text.is_kind(*at, PieceKind::Clock))
            .filter_map(|at| self.time_of_day(at).filter(|_| !self.is_denied(at)));
        counted
            .chain(
                self.counts.all().iter().filter(|count| count.is_ordered()).filter_map(|count| self.headcount(count)),
            )
            .chain(unlimited)
            .chain(times)
    }

    /// Returns the words under which the index lists claims in the units of these pieces.
    fn unit_words(&self, span: Span) -> Vec<Word> {
        span.filter_map(|at| unit_word(&self.linked.text, at)).collect()
    }

    /// Finds the number claims that the words around a term name, and that are in the unit of `nouns`.
    pub(super) fn term_topic(&self, clause: &Clause, nouns: Span, count: Option<&Count>) -> Option<Topic<'n>> {
        let (linked, text) = (self.linked, &self.linked.text);
        let column = clause
            .labels
            .last()
            .filter(|_| count.is_some_and(|count| count.of == Counted::Things && count.name.is_none()));
        let mut units = self.unit_words(column.map_or(nouns.clone(), |head| head.start..head.end.min(head.start + 2)));
        units.retain(|unit| linked.names.count(Shelf::Terms, *unit) > 0);
        units.first()?;
        let is_a_limit = count.is_none_or(|count| count.cues.has(Cue::LIMIT))
            || clause.has(linked, Cue::LIMIT)
            || !clause.labels.is_empty();
        let is_a_minimum = count.is_some_and(|count| count.cues.has(Cue::MINIMUM)) || clause.has(linked, Cue::MINIMUM);
        let is_a_delay = clause.has(linked, Cue::DELAY);
        let is_of_time = matches!(count.map(|count| count.of), Some(Counted::Unit(unit)) if unit.is_time());
        // An hour's lesson says nothing of a term of ten weeks.
        let is_under_a_day =
            count.and_then(Count::time).is_some_and(|time| time.unit < Unit::Day && time.amount < 24.into());
        let fits = |claim: &IndexedClaim, distance| {
            let is_in_the_unit = units.iter().any(|unit| claim.has(*unit))
                && count.is_none_or(|count| converted(count, claim.measures()).is_some())
                && !(is_under_a_day && claim.measures() >= Some(Unit::Week));
            is_in_the_unit
                && (distance <= Distance::Sentence
                    || count.is_none_or(|count| {
                        claim.measures().is_none_or(|unit| {
                            count.of == Counted::Unit(unit)
                                || unit >= Unit::Day && !matches!(count.of, Counted::Unit(own) if own < Unit::Day)
                        })
                    }))
                && (is_a_minimum || !claim.is_called_with(Cue::MINIMUM))
                && (!is_a_delay || !is_of_time || claim.is_called_with(Cue::DELAY | Cue::TIME))
                && (is_of_time || is_a_limit || distance == Distance::Clause || distance == Distance::Question)
        };
        // A product's name makes a count its limit only with a word such as `includes`: `10 Team seats` is an order.
        let is_telling = |source: &Linked, at: usize| {
            let is_a_product = source
                .mention_at(at)
                .is_some_and(|name| name.strength == Strength::Whole && name.best.iter().any(|claim| claim.is_price()));
            let is_the_unit = std::ptr::eq(source, linked) && nouns.contains(&at) && !is_a_limit;
            !is_the_unit && (!is_a_product || is_a_limit || is_a_minimum || text.has(clause.at, Cue::NOTICE))
        };
        self.topic(clause, Shelf::Terms, is_telling, fits)
    }

    pub(super) fn stated(
        &self,
        says: Asserted,
        formula: Option<Formula>,
        is_sure: bool,
        span: Span,
    ) -> AssertionMention {
        let item = formula.map_or_else(Item::default, |formula| item_of(formula, Role::Other));
        let is_rough = self.linked.any(self.linked.text.before(span.start, 1), Cue::ABOUT);
        AssertionMention { assertion: Assertion { says, item: Item { is_sure, is_rough, ..item } }, span }
    }

    fn term(&self, count: &Count) -> Option<AssertionMention> {
        let (text, clause) = (&self.linked.text, self.clause_at(&count.span));
        // `an hour is £88` and `hour-long lessons` say what is bought.
        let is_priced = text.has(count.span.end, Cue::COPULA) && text.is_kind(count.span.end + 1, PieceKind::Money);
        (!is_priced && !text.is_hyphenated(count.span.end)).then_some(())?;
        let end = count
            .name
            .and_then(|name| self.linked.mention_at(name))
            .map_or(count.span.end, |name| name.span.end.max(count.span.end));
        let topic = self.term_topic(&clause, count.span.start..end, Some(count));
        let Some(Topic { claims, distance }) = topic.or_else(|| self.lead_time(count)) else {
            return self.in_words(count, &clause).or_else(|| self.invented(count));
        };
        // `a 30-minute call during your trial` says how long the call is.
        let noun = count.span.end;
        let is_named_by = |claim: &&IndexedClaim| self.linked.spellings[noun].words().any(|word| claim.has(word));
        if text.is_hyphenated(noun - 1)
            && text.is_telling(noun)
            && distance < Distance::Question
            && !claims.iter().any(is_named_by)
        {
            return None;
        }
        let first = claims.first().copied();
        let unit =
            first.and_then(
                |claim| if let Shape::Number { unit, .. } = &claim.shape { unit.as_deref().cloned() } else { None },
            );
        let says = Asserted::Number { amount: converted(count, first.and_then(IndexedClaim::measures))?, unit };
        let when = self.basis(&clause).when;
        let number =
            |claim: &&IndexedClaim| Formula::Number { key: claim.key.clone(), when: when.filter(|_| claim.has_next) };
        let is_alike = claims.iter().all(|claim| claim.measures() == first.and_then(IndexedClaim::measures));
        let formula = (is_alike && (1..=limits::TIES).contains(&claims.len()))
            .then(|| Formula::agreed(claims.iter().map(number).collect()));
        let is_called = |claim: &IndexedClaim| {
            let evidence = self.linked.evidence([clause.sentence.clone()]);
            claim.is_called(|word| evidence.contains(&word))
        };
        let has_others =
            self.counts.within(&clause.sentence).iter().any(|other| other.span != count.span && other.of == count.of);
        let is_sure = distance == Distance::Clause
            && claims.len() == 1
            && is_called(claims[0])
            && !has_others
            && says.amount().is_some_and(Amount::is_whole) == count.amount.is_whole()
            && !text.any(clause.sentence.clone(), Cue::HEDGE | Cue::OWN);
        Some(self.stated(says, formula, is_sure, count.span.start..end))
    }

    /// Ties an answer such as `within 3 working days` to the only claim that says how many such days something takes.
    fn lead_time(&self, count: &Count) -> Option<Topic<'n>> {
        let text = &self.linked.text;
        let was_asked = self.question().is_some_and(|(asked, span)| asked.text.any(span, Cue::HOW_LONG));
        let unit = count.time().filter(|_| count.cues.has(Cue::NOTICE) && was_asked)?.unit;
        let takes_time =
            |claim: &&IndexedClaim| claim.measures() == Some(unit) && claim.is_called_with(Cue::TIME | Cue::DELAY);
        let in_the_unit = self.linked.names.with(Shelf::Terms, unit_word(text, count.span.end - 1)?);
        let claims: Vec<&IndexedClaim> = in_the_unit.take(limits::VARIANTS).filter(takes_time).collect();
        (claims.len() == 1).then_some(Topic { claims, distance: Distance::Question })
    }

    /// Reads a term such as `a 100-night trial`.
    /// It gives something away, so it needs a claim even where the register has no trial.
    fn invented(&self, count: &Count) -> Option<AssertionMention> {
        let text = &self.linked.text;
        let noun = text.after(count.span.end - 1, 3).find(|at| text.has(*at, Cue::ASSURANCE))?;
        let is_unknown = self.linked.spellings[noun].words().all(|word| {
            [word, word.marked(WordMark::InText)]
                .into_iter()
                .all(|word| self.linked.names.count(Shelf::Terms, word) == 0)
        });
        let unit = count
            .time()
            .filter(|_| is_unknown && text.is_hyphenated(count.span.end - 1) && self.past.records.fields.is_empty())?
            .unit;
        let says = Asserted::Number { amount: count.amount, unit: unit.as_str().parse().ok() };
        Some(self.stated(says, None, false, count.span.clone()))
    }

    /// Reads a number that a claim gives in words:
    /// `Interest-free over 12 months`, `Late fee (less than 24 hours' notice)`.
    fn in_words(&self, count: &Count, clause: &Clause) -> Option<AssertionMention> {
        const ROLES: Cue = Cue::NOTICE.or(Cue::ALLOWS);
        let text = &self.linked.text;
        let noun = unit_word(text, count.span.end - 1).filter(|_| count.span.len() > 1)?;
        let role = count.cues | if count.cues.has(Cue::LIMIT) { Cue::ALLOWS } else { Cue::NONE };
        let is_like = |figure: &TextFigure| {
            figure.kind == PieceKind::Number
                && figure.noun == Some(noun)
                && figure.unit == count.measure().map(|measure| measure.unit)
        };
        let plays_its_part = |figure: &TextFigure| is_like(figure) && figure.cues.has(role.only(ROLES));
        let of_claim = |claim: &IndexedClaim| match claim.shape {
            Shape::Text => self.text_figure(claim, clause, is_like).filter(|_| count.measure().is_some()),
            _ => self
                .text_figure(claim, clause, plays_its_part)
                .filter(|_| count.measure().is_none_or(|measure| claim.is_for(measure).is_none())),
        };
        let fits = |claim: &IndexedClaim, distance| {
            (distance <= Distance::Sentence || claim.is_price()) && of_claim(claim).is_some()
        };
        let is_an_allowance = count.measure().is_some_and(|measure| !measure.unit.is_time());
        let is_telling = |source: &Linked, at: usize| {
            role.has(ROLES)
                || is_an_allowance
                || !source.mention_at(at).is_some_and(|name| name.best.iter().any(|claim| claim.is_price()))
        };
        let claims = self.topic(clause, Shelf::Prices, is_telling, fits)?.claims;
        let formula = Formula::agreed(claims.iter().take(limits::TIES).filter_map(|claim| of_claim(claim)).collect());
        let unit = count.measure().and_then(|measure| measure.unit.as_str().parse().ok());
        Some(self.stated(Asserted::Number { amount: count.amount, unit }, Some(formula), false, count.span.clone()))
    }

    fn own_count(&self, count: &Count) -> Option<AssertionMention> {
        self.past.records.fields.first()?;
        let formula = self.recorded_count(&count.span, &self.clause_at(&count.span))?;
        Some(self.stated(
            Asserted::Number { amount: count.amount, unit: None },
            Some(formula),
            false,
            count.span.clone(),
        ))
    }
}
