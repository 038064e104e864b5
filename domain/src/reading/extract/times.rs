//! Finds the time that a value is given for: `from 1 April`, `until March`, `next month`.

use crate::reading::document::{Document, Span};
use crate::reading::lang::cues::Cue;
use crate::records::ties::{Holds, When};

/// Returns `None` if the words give no time, or give today.
pub fn when_in(text: &Document, spans: &[Span]) -> Option<When> {
    let pieces = || spans.iter().flat_map(Span::clone);
    let mut when = When::default();
    let mut first = None;
    for at in pieces() {
        let piece = &text.pieces[at];
        let date = text.date_at(at).unwrap_or_default();
        let is_a_year =
            text.text(at).len() == 4 && at > 0 && text.has(at - 1, Cue::PREPOSITION | Cue::UNTIL | Cue::SINCE);
        let year =
            text.number(at).and_then(|year| year.count()).filter(|year| is_a_year && (2000..2200).contains(year));
        let before = when;
        when.year = when.year.or(date.year).or(year.map(|year| year as i32));
        when.month = when.month.or(date.month).or(piece.month);
        when.day = when.day.or(date.day);
        when.within_days = when.within_days.or(piece.number.filter(|_| piece.cues.has(Cue::LATER)));
        first = first.or((when != before).then_some(at));
    }
    let begins = pieces().any(|at| text.has(at, Cue::BEGINS));
    let is_led_by = |cue| first.is_some_and(|first| text.any(text.before(first, 3), cue));
    when.holds = match first {
        _ if is_led_by(Cue::UNTIL) => Holds::Until,
        _ if begins => Holds::Begins,
        _ if is_led_by(Cue::SINCE) => Holds::From,
        Some(_) => Holds::Then,
        None => return None,
    };
    Some(when)
}
