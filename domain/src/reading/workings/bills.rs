//! A total under a list of different things is of all of them. No other sum of them will do.

use super::Said;
use super::operand::{Known, Source};
use crate::reading::roles::Role;
use crate::reading::ties::Nearness;
use crate::records::ties::Unlike;
use crate::records::working::Operator;

/// Of the figures in one bill, and of the ways to add it up.
const MOST: usize = 32;

/// Finds the totals that have a bill above them.
pub fn mark_totals(figures: &mut [Said]) {
    for index in 0..figures.len() {
        let total = &figures[index];
        let is_alone = index > 0 && figures[index - 1].line < total.line && total.nearness < Nearness::Clause;
        if total.role != Role::Total || !is_alone {
            continue;
        }
        // Back to a line with no figure, to the introduction, or to an earlier total.
        let mut start = index;
        while start > index.saturating_sub(MOST)
            && figures[start - 1].line + 1 >= figures[start].line
            && !figures[start - 1].introduces
            && (start == index || figures[start].bill == 0)
        {
            start -= 1;
        }
        let items =
            figures[start..index].iter().filter(|said| said.nearness >= Nearness::Around && said.role != Role::Theirs);
        let mut things = items.filter_map(|said| Some((said.line, said.claims.first()?.family)));
        let has_several = things
            .next()
            .is_some_and(|(line, family)| things.any(|(other_line, other)| other_line != line && other != family));
        if has_several || figures[start].bill > 0 {
            (figures[index].bill, figures[index].tie.unlike) = (index - start, Some(Unlike::Total));
        }
    }
}

/// The ways to add up the bill above a figure, the likeliest first.
pub(super) fn totals(figures: &[Said], backed: &[Option<(Known, bool)>], index: usize) -> Vec<Known> {
    let start = index - figures[index].bill;
    let rows: Vec<(&Said, Option<&Known>)> = figures[start..index]
        .iter()
        .zip(&backed[start..index])
        .map(|(said, known)| (said, known.as_ref().map(|(known, _)| known)))
        .collect();
    let mut totals: Vec<Option<Known>> = vec![None];
    for line in rows.chunk_by(|(one, _), (other, _)| one.line == other.line) {
        let Some(worth) = line.iter().map(|(said, known)| Some((*said, (*known)?))).collect::<Option<Vec<_>>>() else {
            return Vec::new();
        };
        let mut amounts: Vec<Known> = Vec::new();
        for (said, known) in worth.iter().rev().filter(|(_, known)| known.source != Source::Buyer) {
            let count = said
                .around
                .near
                .iter()
                .find(|count| count.is_ordered)
                .filter(|_| known.source != Source::Worked && worth.len() == 1);
            amounts.extend(
                count
                    .filter(|count| count.amount.count().is_none_or(|units| known.counts.contains(&units)))
                    .map(|count| known.for_units(count.amount)),
            );
            // A unit price beside its line's total is not added by itself.
            let is_a_part =
                worth.iter().any(|(_, other)| other.source == Source::Worked && other.amount > known.amount);
            amounts.extend((!is_a_part && count.is_none()).then(|| (*known).clone()));
        }
        let (role, names_a_thing) = (line[line.len() - 1].0.role, line[0].0.nearness >= Nearness::Clause);
        let longer = |total: &Option<Known>| -> Vec<Option<Known>> {
            let Some(total) = total else { return amounts.iter().cloned().map(Some).collect() };
            let with = |operator| amounts.iter().map(move |amount| Some(total.then(operator, amount)));
            match role {
                Role::Difference => with(Operator::Plus).chain(with(Operator::Minus)).collect(),
                // A subtotal takes the place of what stands above it.
                Role::Total if !names_a_thing => {
                    amounts.iter().cloned().map(Some).chain(with(Operator::Plus)).collect()
                }
                _ => with(Operator::Plus).collect(),
            }
        };
        if !amounts.is_empty() {
            totals = totals.iter().flat_map(longer).take(MOST).collect();
        }
    }
    totals.into_iter().flatten().map(|total| Known { per: None, ..total }).collect()
}
