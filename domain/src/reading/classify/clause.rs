//! The words that belong to a figure: before it, after it, and above it in a list or a table.

use crate::reading::document::{PieceKind, Rate, Span};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::mentions::Mention;

/// Up to this many lines on either side of a figure's line may describe the same item.
const ATTRIBUTE_LINES: usize = 12;

#[derive(Clone, Debug)]
pub struct Clause {
    pub at: usize,
    pub rate: Rate,
    /// The lead runs up to the figure, from the end of the last figure's words or from the start of the sentence.
    pub lead: Span,
    /// This span is the last clause of the lead.
    pub near: Span,
    pub trail: Span,
    /// In a table, the labels are the row's cells that hold no money, and then the head of the figure's column.
    pub labels: Vec<Span>,
    /// In a list, these spans cover the lines of the figure's item, and then each heading above it.
    pub around: Vec<Span>,
    pub sentence: Span,
    pub line: usize,
    /// The figure comes straight after an opening bracket: `10 seats ($890)`.
    pub is_enclosed: bool,
    /// The clause is built around a name, and has no figure.
    pub is_of_a_name: bool,
}

impl Clause {
    /// Returns the clause of each figure, in order.
    pub fn all(linked: &Linked, figures: &[usize]) -> Vec<Self> {
        let mut from = 0;
        let clause = |(place, at): (usize, &usize)| {
            let clause = Self::of(linked, *at, from, figures.get(place + 1).copied());
            from = clause.trail.end;
            clause
        };
        figures.iter().enumerate().map(clause).collect()
    }

    pub fn of(linked: &Linked, at: usize, from: usize, next: Option<usize>) -> Self {
        let text = &linked.text;
        let (sentence, block) = (text.sentence(at), text.block_at(at));
        let mut rate =
            if text.is_kind(at, PieceKind::Money) { text.rate_of(at) } else { Rate { end: at + 1, ..Rate::default() } };
        let lead = from.max(sentence.start).min(at)..at;
        let is_enclosed = at > 0 && text.is_sign(at - 1, "(");
        let next = next.filter(|next| *next < sentence.end);
        let trail = at + 1..trail_end(linked, at, rate.end.min(next.unwrap_or(usize::MAX)), next, sentence.end);
        // The period may come a few words after the figure: `£96 for a room per night`.
        let later = text.rate_in(rate.end.min(trail.end)..trail.end.min(rate.end + 5));
        rate.time =
            rate.time.or(later.time.filter(|_| text.has(rate.end, Cue::FOR) && text.is_kind(at, PieceKind::Money)));
        let mut labels = Vec::new();
        let line = &text.layout.lines[block.line];
        if line.header.is_some() {
            let cells =
                text.layout.blocks[line.blocks.clone()].iter().take(ATTRIBUTE_LINES * 2).map(|cell| cell.span.clone());
            labels.extend(cells.filter(|cell| !text.has_money(cell.clone())));
            if let Some(head) = text.layout.column_head(block) {
                let of_column = text.rate_in(head.span.clone());
                (rate.time, rate.is_each) = (rate.time.or(of_column.time), rate.is_each || of_column.is_each);
                labels.push(head.span.clone());
            }
        }
        Self {
            at,
            rate,
            near: near_start(linked, &lead)..at,
            lead,
            trail,
            labels,
            around: around(linked, block.line),
            sentence,
            line: block.line,
            is_of_a_name: false,
            is_enclosed,
        }
    }

    /// Builds a clause for a thing that is named with no figure.
    pub fn around_a_name(linked: &Linked, phrase: &Span) -> Self {
        let (at, line) = (phrase.end - 1, linked.text.block_at(phrase.start).line);
        let rate = Rate { end: phrase.end, ..Rate::default() };
        let (lead, sentence) = (phrase.start..at, linked.text.sentence(at));
        Self {
            at,
            rate,
            near: lead.clone(),
            lead,
            trail: at + 1..at + 1,
            labels: Vec::new(),
            around: around(linked, line),
            sentence,
            line,
            is_enclosed: false,
            is_of_a_name: true,
        }
    }

    /// Returns the figure's own words: the clause that it stands in, and its labels.
    pub fn own(&self) -> Vec<Span> {
        [self.near.start..self.trail.end].into_iter().chain(self.labels.iter().cloned()).collect()
    }

    /// Returns whether the figure or one of its own words has the cue. Another figure's cues do not count.
    pub fn has(&self, linked: &Linked, cue: Cue) -> bool {
        let is_a_word = |at: &usize| !matches!(linked.text.pieces[*at].kind, PieceKind::Money | PieceKind::Number);
        let mut pieces = (self.near.start..self.trail.end).chain(self.labels.iter().flat_map(Span::clone));
        linked.text.has(self.at, cue) || pieces.any(|at| is_a_word(&at) && linked.has(at, cue))
    }
}

/// Finds where the last clause of `lead` starts.
/// An `and` may join two things or two clauses, so only the other breaks end a clause for certain.
fn near_start(linked: &Linked, lead: &Span) -> usize {
    let text = &linked.text;
    let mut depth = 0;
    let mut has_a_verb = false;
    for at in lead.clone().rev() {
        depth += i32::from(text.is_sign(at, ")")) - i32::from(text.is_sign(at, "(") && depth > 0);
        let is_soft = linked.has(at, Cue::AND | Cue::OR) || text.is_sign(at, ",");
        let is_hard = text.is_sign(at, ";") || (linked.has(at, Cue::BREAK) && !is_soft);
        let is_after_a_clause = is_soft
            && linked.any(lead.start.max(at.saturating_sub(12))..at, Cue::COPULA | Cue::NOT)
            && !has_a_relative(linked, lead.start..at);
        if depth == 0 && (is_hard && !has_a_verb_of_its_own(linked, at, lead.end) || is_after_a_clause && has_a_verb) {
            return at;
        }
        has_a_verb |= linked.has(at, Cue::COPULA) || text.has(lead.end, Cue::RESULT);
    }
    lead.start
}

fn has_a_relative(linked: &Linked, span: Span) -> bool {
    span.into_iter().any(|at| linked.has(at, Cue::BREAK) && linked.has(at, Cue::PRONOUN))
}

/// In `SSO, which includes SAML, is £9` the `which` starts an aside, and the figure is not in it.
fn has_a_verb_of_its_own(linked: &Linked, at: usize, end: usize) -> bool {
    linked.has(at, Cue::PRONOUN) && (at..end).any(|at| linked.text.is_sign(at, ","))
}

fn trail_end(linked: &Linked, at: usize, from: usize, next: Option<usize>, sentence_end: usize) -> usize {
    let text = &linked.text;
    let limit = next.unwrap_or(sentence_end).max(from);
    let (mut end, mut depth) = (from, 0);
    while end < limit {
        let is_about_tax =
            text.has(end, Cue::TAX_BASIS) || (text.is_sign(end, ",") && text.has(end + 1, Cue::TAX_BASIS));
        let is_a_stop = linked.has(end, Cue::BREAK)
            || text.is_sign(end, ",;:=)")
            || (text.is_sign(end, "-/|·•") && !text.touches_previous(end));
        if depth == 0 && is_a_stop && !is_about_tax && !(next.is_none() && lists_more(linked, at, end, limit)) {
            return end;
        }
        if text.is_sign(end, "(") && next.is_some_and(|next| !(end..next).any(|at| text.is_sign(at, ")"))) {
            return end;
        }
        depth += i32::from(text.is_sign(end, "(")) - i32::from(text.is_sign(end, ")"));
        end += 1;
    }
    if next.is_none() {
        return end;
    }
    // With no break between two figures, a name belongs to the first only if it follows a word such as `for`.
    let has_no_name = linked.names_in(text.before(at, 4)).next().is_none() || text.has(at - 1, Cue::AND);
    let is_led_to = text.has(from, Cue::FOR | Cue::PREPOSITION)
        || (has_no_name && linked.names_in(from..from + 1).next().is_some())
        || (at > 0 && text.has(at - 1, Cue::FILLER) && !text.has(at - 1, Cue::COPULA | Cue::PREPOSITION));
    let name = linked.mentions_in(from..limit).first();
    // In `frames at £49 with lenses at £79` the name has a figure of its own.
    let is_the_nexts =
        |name: &Mention| text.has(limit, Cue::RATE) && name.span.end + 1 == limit && linked.has(from, Cue::WITH);
    let name = name.filter(|name| {
        is_led_to && !is_the_nexts(name) && !(from..name.span.start).any(|at| text.has(at, Cue::IDIOM | Cue::COPULA))
    });
    name.map_or_else(
        || (from..limit).find(|at| !text.has(*at, Cue::TAX_BASIS)).unwrap_or(limit),
        |name| name.span.end.min(limit),
    )
}

/// Returns whether the `and` or comma at `at` continues what the figure is for: `£9 for a latte and a muffin`.
fn lists_more(linked: &Linked, figure: usize, at: usize, end: usize) -> bool {
    let text = &linked.text;
    let goes_on = text.is_sign(at, ",") || linked.has(at, Cue::AND);
    goes_on
        && linked.names_in(figure..at).next().is_some()
        && linked.names_in(at..end.min(at + 5)).next().is_some()
        && !linked.any(at..end, Cue::COPULA | Cue::FREE | Cue::INCLUDED | Cue::NOT | Cue::HEDGE)
}

fn around(linked: &Linked, line: usize) -> Vec<Span> {
    const LONGEST: usize = 120;
    let (text, lines) = (&linked.text, &linked.text.layout.lines);
    let own = &lines[line];
    let mut spans = Vec::new();
    let is_an_attribute = |other: &usize| {
        let other = &lines[*other];
        other.parent == own.parent
            && other.header.is_none()
            && !other.span.is_empty()
            && other.span.len() <= LONGEST
            && (text.is_json() || !text.has_money(other.span.clone()))
    };
    let is_labelled = |place: &usize| lines[*place].span.clone().take(6).any(|at| text.is_sign(at, ":"));
    if own.header.is_none() && (own.is_list_item() || is_labelled(&line)) {
        let belongs = |other: &usize| is_an_attribute(other) && (lines[*other].is_list_item() || is_labelled(other));
        let before = (line.saturating_sub(ATTRIBUTE_LINES)..line)
            .rev()
            .take_while(|other| belongs(other) && !lines[other + 1].follows_blank);
        let after = (line + 1..lines.len().min(line + ATTRIBUTE_LINES))
            .take_while(|other| belongs(other) && !lines[*other].follows_blank);
        let (first, last) = (before.last().unwrap_or(line), after.last().unwrap_or(line));
        spans.extend(
            (first < last)
                .then(|| lines[first].span.start..lines[last].span.end.min(lines[first].span.start + 4 * LONGEST)),
        );
    }
    let ancestors = std::iter::successors(own.parent, |above| lines[*above].parent);
    spans.extend(ancestors.map(|above| {
        lines[above].span.end.saturating_sub(LONGEST).max(lines[above].span.start)..lines[above].span.end
    }));
    spans
}
