//! Finds stock wording: `in stock`, `sold out`, `3 left`.

use super::cues::Cue;
use super::names::Shape;
use super::terms::{FoundTerm, found};
use super::text::Place;
use super::ties::{Nearness, Scene};
use super::{number, tokens};
use crate::limits;
use crate::records::ties::Says;

impl Scene<'_> {
    /// `2 leather bags left`.
    fn is_after_a_count(&self, at: usize) -> bool {
        let name = self.mentions_in(&self.text.before(at, 1)).first().filter(|name| name.is_sure());
        !self.text.is(at + 1, "in")
            && name.is_some_and(|name| {
                number::starting(&self.text.tokens[self.text.before(name.place.start, 1)], false).is_some()
            })
    }

    pub fn stock(&self) -> Vec<FoundTerm> {
        let text = self.text;
        let wording = |at: usize| {
            let follows =
                |words| text.before(at, 2).rev().find(|at| !text.is(*at, "-")).filter(|at| text.is(*at, words));
            let count = |end: usize| {
                let numeral =
                    text.before(end, 3).rev().find(|at| !text.is(*at, "units unit items pieces pairs left are"))?;
                let is_a_label = text.before(numeral, 1).any(|at| {
                    text.is_kind(at, tokens::Kind::Word)
                        && !text.is(at, "only just have has got are is still with and but currently")
                });
                let number = number::starting(&text.tokens[numeral..], false).filter(|number| {
                    number.length == 1 && !is_a_label && !text.tokens[numeral].touches_previous()
                        || text.is(numeral.wrapping_sub(1), "(")
                })?;
                Some((numeral, number.readings.point.count()?))
            };
            match text.tokens[at].text.len() {
                5 if text.is(at, "stock") => match follows("of") {
                    Some(of) => text.before(of, 2).find(|at| text.is(*at, "out")).map(|out| (out..at + 1, false, None)),
                    None => follows("in").map(|start| {
                        count(start).map_or((start..at + 1, true, None), |(start, count)| {
                            (start..at + 1, count > 0, Some(count).filter(|count| *count > 0))
                        })
                    }),
                },
                3 if text.is(at, "out") => follows("sold").map(|start| (start..at + 1, false, None)),
                4 if text.is(at, "left") && self.is_after_a_count(at) => Some((at..at + 1, true, None)),
                4 if text.is(at, "left") && !text.is(at + 1, "in") => {
                    count(at).map(|(start, count)| (start..at + 1, count > 0, Some(count).filter(|count| *count > 0)))
                }
                _ => None,
            }
        };
        let said: Vec<(Place, bool, Option<u64>)> =
            (1..text.len()).filter_map(wording).take(limits::TIED_FIGURES).collect();
        let anchors: Vec<Place> = said.iter().map(|(place, ..)| place.clone()).collect();
        let term = |(index, (place, in_stock, quantity)): (usize, &(Place, bool, Option<u64>))| {
            let clause = self.clause(&anchors, index);
            let describes_a_noun = text.is(place.end - 2, "-")
                && text.runs_on(place.end)
                && text.is_kind(place.end, tokens::Kind::Word)
                && !text.has(place.end, Cue::FILLER);
            let near = clause.lead.start.max(place.start.saturating_sub(12))..clause.trail.end;
            let is_asked = text.is(self.block_at(place.start).place.end - 1, "?");
            if describes_a_noun
                || is_asked
                || text.any(near.start..place.start, Cue::UNSURE)
                || text.says(text.after(place.end, 2), "soon next again by tomorrow")
            {
                return None;
            }
            let is_denied = text
                .before(place.start, 5)
                .rev()
                .take_while(|at| !text.is(*at, ", : ( ) - but and"))
                .any(|at| text.has(at, Cue::NEGATION) && !text.is(at, "unfortunately non"));
            let subject = self.tie(&anchors, index, &clause, &|claim| claim.shape == Shape::Stock, &[]);
            // `3 wool jumpers in stock`. Of several variants it could be how many of those there are.
            let name = self
                .mentions_in(&text.before(place.start, 1))
                .first()
                .filter(|name| name.is_sure() && subject.claims.len() == 1);
            let of_name = name.and_then(|name| {
                number::starting(&text.tokens[text.before(name.place.start, 1)], false)?.readings.point.count()
            });
            let says =
                Says::Stock { in_stock: *in_stock != is_denied, quantity: quantity.or(of_name).filter(|_| !is_denied) };
            (subject.nearness > Nearness::Nowhere)
                .then(|| found(says, place, subject.claims, subject.nearness == Nearness::Tight))
        };
        said.iter().enumerate().filter_map(term).collect()
    }
}
