//! Finds what a figure is about where its own words name nothing.

use super::{BLOCKS_BEFORE, Subject, SubjectOrigin};
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::{PieceKind, Span};
use crate::reading::figure_mention::FigureMention;
use crate::reading::formula::Reader;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{Group, IndexedClaim, NamePart};
use crate::reading::link::narrowing::prefer;
use crate::reading::order::choice::Choice;
use crate::reading::order::heard::Precedence;
use crate::rules::CURRENT;

const PIECES_AROUND: usize = 200;

impl<'n> Reader<'_, 'n> {
    pub(super) fn inherited(&self, clause: &Clause) -> Option<Subject<'n>> {
        let (text, previous) = (&self.linked.text, self.previous());
        let in_message = |span: Span| {
            let things = self.heads_in(span);
            let is_named = things.iter().any(|thing| thing.is_core || !self.recent(thing).is_empty());
            is_named.then(|| self.named(SubjectOrigin::Message, &things, clause))
        };
        let goes_on = || previous.map(|said| self.going_on(SubjectOrigin::Previous, &said.basket.lines, clause));
        let since = previous.map_or(0, |said| said.clause.trail.end);
        let is_in_its_sentence = |said: &&FigureMention| {
            said.clause.line == clause.line && (since >= clause.sentence.start || !clause.labels.is_empty())
        };
        let is_listed = text.layout.lines[clause.line].is_list_item();
        let mut around =
            clause.around.iter().filter(|span| previous.is_none() || span.end > since || is_listed).cloned();
        let (own, blocks) = (text.pieces[clause.at].block, &text.layout.blocks);
        let earlier = (own.saturating_sub(BLOCKS_BEFORE)..own).rev().map(|block| blocks[block].span.clone());
        let earlier = earlier.take_while(|span| span.end > since).filter(|span| !span.is_empty());
        let mut earlier =
            earlier.map(|span| span.start.max(since).max(span.end.saturating_sub(PIECES_AROUND))..span.end);
        let later = |end: usize| in_message(self.name_after(clause, end).filter(|_| previous.is_none())?);
        let topic = || {
            Some(self.past.as_chosen(&self.past.topic, Precedence::Latest, self.linked))
                .filter(|topic| !topic.is_empty())
        };
        let cited = || {
            Some(self.cited.iter().copied().filter(|claim| claim.is_for_sale()).collect::<Vec<_>>())
                .filter(|cited| cited.len() == 1)
        };
        (in_message(clause.lead.start..clause.near.start))
            .or_else(|| self.line_below(clause).and_then(&in_message))
            .or_else(|| previous.filter(is_in_its_sentence).and_then(|_| goes_on()))
            .or_else(|| around.find_map(&in_message))
            .or_else(|| later(clause.sentence.end))
            .or_else(|| earlier.find_map(&in_message))
            .or_else(goes_on)
            .or_else(|| later(text.len()))
            .or_else(|| topic().map(|topic| self.going_on(SubjectOrigin::Conversation, &topic, clause)))
            .or_else(|| cited().map(|cited| self.going_on(SubjectOrigin::Conversation, &[Choice::of(cited)], clause)))
            .or_else(|| self.whole_range(clause))
    }

    /// Returns the line under a price that stands alone at the top of its paragraph, since that line may name it.
    fn line_below(&self, clause: &Clause) -> Option<Span> {
        let (text, lines) = (&self.linked.text, &self.linked.text.layout.lines);
        let (own, below) = (&lines[clause.line], lines.get(clause.line + 1)?);
        let is_alone =
            own.span.end == clause.rate.end && (own.span.start..clause.at).all(|at| text.is_kind(at, PieceKind::Sign));
        let is_a_caption = !below.follows_blank && below.span.len() <= 8 && !text.has_money(below.span.clone());
        let ends_the_paragraph = lines.get(clause.line + 2).is_none_or(|next| next.follows_blank);
        (is_alone && (clause.line == 0 || own.follows_blank) && is_a_caption && ends_the_paragraph)
            .then(|| below.span.clone())
    }

    /// `Plans start from £10` is about every plan, and `prices start from £10` about all that is sold.
    fn whole_range(&self, clause: &Clause) -> Option<Subject<'n>> {
        let (linked, text) = (self.linked, &self.linked.text);
        text.has(clause.at, Cue::FROM).then_some(())?;
        let mut claims: Vec<&IndexedClaim> = linked.names.group(Group::Prices).take(limits::VARIANTS).collect();
        let figure = text.figure(clause.at)?;
        claims.retain(|claim| {
            claim.is_for_sale() && claim.currency().is_some_and(|currency| CURRENT.admits(figure.unit, currency))
        });
        let nouns = linked.evidence(clause.near.clone().filter(|at| !text.has(*at, Cue::PRICE)).map(|at| at..at + 1));
        prefer(&mut claims, |claim| {
            claim.words.iter().any(|name| name.zone == NamePart::Lead && nouns.contains(&name.word))
        });
        prefer(&mut claims, |claim| !claim.is_extra);
        prefer(&mut claims, |claim| clause.rate.time.is_some() && claim.period().is_some());
        (1..=limits::TIES)
            .contains(&claims.len())
            .then(|| Subject::of(SubjectOrigin::Message, vec![Choice::of(claims)]))
    }

    /// Finds a name that follows the figure. The name counts only if it is exact, and no other figure comes after.
    fn name_after(&self, clause: &Clause, end: usize) -> Option<Span> {
        let (linked, text) = (self.linked, &self.linked.text);
        let rest = clause.rate.end..end.min(clause.at + PIECES_AROUND);
        let name = linked
            .names_in(rest.clone())
            .find(|name| name.is_exact && name.best.iter().any(|claim| claim.is_for_sale()))?;
        let (start, mut between) = (name.span.start, rest.start..name.span.start);
        let is_apart = linked
            .any(between.clone(), Cue::BREAK | Cue::CONTRAST | Cue::INCLUDED | Cue::ADDING | Cue::NOT | Cue::HEDGE)
            || (text.pieces[start].is_unspaced && between.any(|at| text.is_kind(at, PieceKind::Sign)));
        let is_suggested =
            start >= clause.sentence.end && text.is_in_a_question(start) && start > text.sentence(start).start;
        let has_a_figure = text.has_money(rest.clone());
        (!is_apart && !is_suggested && !has_a_figure && !text.has(clause.at, Cue::RESULT)).then(|| name.span.clone())
    }
}
