//! Tells the numbers of a date from those that count.

use super::{Document, PieceKind, Span};
use crate::reading::lang::cues::Cue;
use crate::types::amount::Amount;

/// As much of a date as one number and its neighbours give.
#[derive(Clone, Copy, Debug, Default)]
pub struct Date {
    pub year: Option<i32>,
    pub month: Option<u32>,
    pub day: Option<u32>,
}

impl Document {
    fn whole_number(&self, at: usize) -> Option<u32> {
        self.number(at).and_then(Amount::count).and_then(|count| count.try_into().ok())
    }

    fn month_at(&self, at: usize) -> Option<u32> {
        self.pieces.get(at)?.month
    }

    /// Returns whether the numbers at `at` and two pieces further on are joined, as in `2027-01` or `19/01`.
    fn is_chained(&self, at: usize) -> bool {
        self.is_kind(at, PieceKind::Number)
            && self.is_sign(at + 1, "-/")
            && self.is_kind(at + 2, PieceKind::Number)
            && self.touches_previous(at + 1)
            && self.touches_previous(at + 2)
    }

    /// Returns the time of day that starts here, in minutes from midnight or noon, since `9 to 5` says neither.
    pub fn time_at(&self, at: usize) -> Option<(u32, Span)> {
        let has_a_half = self.has(at + 1, Cue::HALF_OF_DAY) && self.runs_on(at + 1);
        let (hours, minutes) = match self.text(at).split_once([':', '.']) {
            Some((hours, minutes)) if self.is_kind(at, PieceKind::Clock) || has_a_half => {
                (hours.parse().ok()?, minutes.parse().ok()?)
            }
            _ => (self.whole_number(at).filter(|_| has_a_half)?, 0_u32),
        };
        (hours <= 24 && minutes < 60).then(|| (hours % 12 * 60 + minutes, at..at + 1 + usize::from(has_a_half)))
    }

    /// Returns `None` unless the number at `at` is a part of a date.
    pub fn date_at(&self, at: usize) -> Option<Date> {
        let number = self.whole_number(at)?;
        let year = (1900..2200).contains(&number).then_some(number as i32).filter(|_| self.text(at).len() == 4);
        let starts_a_chain = |at: usize| self.is_chained(at) && self.is_chained(at + 2);
        if year.is_some() && starts_a_chain(at) {
            return Some(Date { year, month: self.whole_number(at + 2), day: self.whole_number(at + 4) });
        }
        // The day comes first in `03/04/2027`, unless the second number is too large for a month.
        if starts_a_chain(at) && self.text(at + 4).len() == 4 {
            let (second, year) = (self.whole_number(at + 2)?, self.whole_number(at + 4).map(|year| year as i32));
            let (day, month) = if second > 12 { (second, number) } else { (number, second) };
            return Some(Date { year, month: Some(month), day: Some(day) });
        }
        if [0, 2, 4].into_iter().any(|back| at.checked_sub(back).is_some_and(starts_a_chain)) {
            return Some(Date::default());
        }
        let month_before = |reach| self.before(at, reach).rev().find_map(|before| self.month_at(before));
        if year.is_some() {
            return month_before(4).map(|_| Date { year, ..Date::default() });
        }
        // The month may follow the day, as in `20 May`, `20th of May` and `20. Mai`.
        let is_between = |at: &usize| {
            self.has(*at, Cue::FILLER)
                || self.is_sign(*at, ".")
                || (self.text(*at).len() == 2 && self.touches_previous(*at))
        };
        let month_after =
            (at + 1..at + 4).find(|at| !is_between(at)).filter(|after| *after < at + 3 || self.has(at, Cue::ORDINAL));
        let is_counted = self.pieces.get(at + 1).is_some_and(|next| next.unit.is_some() || next.cues.has(Cue::HEAD));
        let month = month_before(1)
            .filter(|_| !is_counted)
            .or(month_after.filter(|after| self.runs_on(*after)).and_then(|after| self.month_at(after)));
        month.filter(|_| (1..=31).contains(&number)).map(|month| Date {
            year: None,
            month: Some(month),
            day: Some(number),
        })
    }
}
