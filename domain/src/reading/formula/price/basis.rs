//! Reads what a figure's own words say it is given for: one unit, a period, a date, with tax or without.

use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::{self};
use crate::reading::extract::times::when_in;
use crate::reading::figure_mention::FigureMention;
use crate::reading::figure_mention::{Pick, PriceBasis};
use crate::reading::formula::Reader;
use crate::reading::lang::cues::Cue;
use crate::records::ties::{Holds, When};

impl<'n> Reader<'_, 'n> {
    pub fn basis(&self, clause: &Clause) -> PriceBasis {
        let (linked, text) = (self.linked, &self.linked.text);
        let starts_a_range = |said: &FigureMention| {
            said.item.is_from && !said.basis.is_list_price && said.clause.sentence == clause.sentence
        };
        let ends_a_range =
            self.said.last().is_some_and(starts_a_range) && text.has(clause.at.saturating_sub(1), Cue::DESTINATION);
        let asked_when = || {
            self.question()
                .and_then(|(asked, span)| when_in(&asked.text, &[span]))
                .filter(|_| !clause.has(linked, Cue::TODAY))
        };
        // In `£13 until April, then £17` the £17 holds from April. In `goes from £13 to £17` the £13 is today's.
        let ended =
            self.said.last().filter(|said| said.clause.sentence == clause.sentence).and_then(|said| said.basis.when);
        let when = match ended.filter(|when| when.holds == Holds::Until) {
            Some(ended) if text.has(clause.at, Cue::WAS) => Some(When { holds: Holds::From, ..ended }),
            _ if text.has(clause.at, Cue::WAS) && text.has(clause.rate.end, Cue::DESTINATION) => None,
            _ => when_in(text, &[clause.near.start..clause.trail.end])
                .or_else(|| when_in(text, &clause.labels))
                .or_else(asked_when),
        };
        PriceBasis {
            period: clause.rate.time,
            size: clause.rate.size,
            tax: given::tax(linked, clause),
            when,
            pick: if text.has(clause.at, Cue::WAS) {
                Pick::Any
            } else if text.has(clause.at, Cue::FROM) || clause.has(linked, Cue::LOWEST) {
                Pick::Lowest
            } else if text.has(clause.at, Cue::UP_TO) || ends_a_range {
                Pick::Highest
            } else {
                Pick::Any
            },
            is_list_price: text.has(clause.at, Cue::WAS),
            is_one_off: clause.has(linked, Cue::ONE_OFF),
            is_for_everyone: clause.has(linked, Cue::EVERYONE),
            is_unit: clause.rate.is_each
                || self.is_a_rate(clause)
                || (clause.has(linked, Cue::EACH) && clause.labels.len() > 1),
            is_of_each: false,
            is_per_term: text.has(clause.at, Cue::OWN_PERIOD),
            is_per_piece: clause.rate.is_each
                && clause.rate.end == clause.at + 3
                && text.is_distinctive(clause.at + 2)
                && !linked.has(clause.at + 2, Cue::CONTAINER | Cue::HEAD),
        }
    }
}
