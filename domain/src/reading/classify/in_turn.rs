//! Pairs a run of figures with a run of names: `£8, £11 and £14 for small, medium and large`.

use super::clause::Clause;
use crate::reading::document::Span;
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;

fn divides(linked: &Linked, at: usize) -> bool {
    linked.text.is_sign(at, ",/") || linked.has(at, Cue::AND | Cue::OR)
}

/// Splits a list into its parts, if there are exactly `count` and each names something.
fn parts(linked: &Linked, list: Span, count: usize) -> Option<Vec<Span>> {
    let pieces: Vec<usize> = list.collect();
    let parts: Vec<Span> =
        pieces.split(|at| divides(linked, *at)).filter_map(|part| Some(*part.first()?..part.last()? + 1)).collect();
    let is_a_name = |part: &Span| !linked.mentions_in(part.clone()).is_empty();
    (parts.len() == count && parts.iter().all(is_a_name)).then_some(parts)
}

/// Gives each figure of a run its own name as a label, as if the figure stood in a table.
pub fn pair_with_names(linked: &Linked, clauses: &mut [Clause]) {
    let text = &linked.text;
    let is_next_to = |one: &Clause, next: &Clause| {
        one.sentence.contains(&next.at)
            && one.rate.end < next.at
            && (one.rate.end..next.at).all(|at| divides(linked, at))
    };
    for run in clauses.chunk_by_mut(is_next_to).filter(|run| run.len() > 1) {
        let (lead, last) = (run[0].near.clone(), &run[run.len() - 1]);
        let rest = last.rate.end..last.sentence.end;
        let is_plain = !text.has_money(rest.clone());
        let after = parts(linked, rest.clone(), run.len()).filter(|_| is_plain && text.has(rest.start, Cue::FOR));
        let is_in_turn = linked.any(rest, Cue::IN_TURN) || text.is_sign(run[0].rate.end, "/");
        let before = || parts(linked, lead.clone(), run.len()).filter(|_| is_in_turn);
        let (names, shared) = match after {
            Some(names) => (names, Some(lead.clone())),
            None => (before().unwrap_or_default(), None),
        };
        for (clause, name) in run.iter_mut().zip(names) {
            clause.labels = shared.clone().into_iter().chain([name]).collect();
            (clause.near, clause.trail) = (clause.at..clause.at, clause.at + 1..clause.rate.end);
        }
    }
}
