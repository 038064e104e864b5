//! Reads what a figure is given for: `a month`, `per seat`, `per 1,000 calls`, `each`.

use super::Span;
use super::{Document, PieceKind};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::currencies;
use crate::reading::text::tokens;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::measure::{Measure, Unit};
use crate::types::period::Period;

#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    pub time: Option<Measure>,
    pub size: Option<Measure>,
    /// The figure is for one of several things.
    pub is_each: bool,
    /// This is the first piece after the figure and the words of its rate.
    pub end: usize,
}

impl Rate {
    pub fn period(&self) -> Option<Period> {
        let time = self.time.filter(|time| time.amount == Amount::ONE)?;
        time.unit.period()
    }
}

impl Document {
    pub fn rate_of(&self, figure: usize) -> Rate {
        const MOST_PARTS: usize = 4;
        // A field of JSON has its rate in its name, as `price_per_night` does, or in a field beside it.
        let noun = self.field_noun(figure);
        let named = noun.map(|_| self.rate_in(self.before(figure, 5))).unwrap_or_default();
        let is_each = named.is_each || (self.is_json() && self.has(figure, Cue::EACH));
        let beside = noun.and_then(|noun| {
            let recurs = self.pieces[noun].unit.filter(|_| self.has(noun, Cue::RECURRING));
            recurs.or(self.figure(figure)?.per.map(Unit::from)).map(Measure::one)
        });
        let mut rate = Rate { end: figure + 1, is_each, time: named.time.or(beside), ..named };
        for _ in 0..MOST_PARTS {
            // One word or sign may stand before the rate, as in `£8 more a night` and `£29, per seat`.
            let skips = self.has(rate.end, Cue::MORE | Cue::LESS) || self.is_sign(rate.end, ",(");
            let is_set_off = self.is_sign(rate.end, ",(");
            let at = rate.end + usize::from(skips);
            // A new line is about something else, unless a mail program has wrapped the sentence there.
            let is_wrapped = self.has(at, Cue::PER) && !self.is_capitalised(at) && self.is_kind(at, PieceKind::Word);
            let may_follow = !is_set_off || (self.has(at, Cue::PER) && !self.has(at, Cue::ARTICLE));
            if !(self.runs_on(at) || is_wrapped) || !may_follow || self.add_part(at, &mut rate).is_none() {
                break;
            }
        }
        rate.time = rate.time.or_else(|| self.period_before(figure));
        rate
    }

    /// Reads the rate in the words of a heading, such as `Price per night`.
    pub fn rate_in(&self, span: Span) -> Rate {
        let mut rate = Rate::default();
        for at in span.filter(|at| !self.has(*at, Cue::ARTICLE)) {
            if !self.has(at, Cue::RECURRING) || self.has(at + 1, Cue::PRICE | Cue::TOTAL) {
                self.add_part(at, &mut rate);
            }
        }
        rate
    }

    fn add_part(&self, at: usize, rate: &mut Rate) -> Option<()> {
        let piece = self.pieces.get(at)?;
        if let Some(unit) = piece.unit.filter(|_| self.has(at, Cue::RECURRING)) {
            (rate.time, rate.end) = (rate.time.or(Some(Measure::one(unit))), at + 1);
            return Some(());
        }
        self.has(at, Cue::PER | Cue::EACH).then_some(())?;
        let count = self.number(at + 1).filter(|_| self.runs_on(at + 1));
        let noun = at + 1 + usize::from(count.is_some());
        let (amount, is_loose) =
            (count.unwrap_or(Amount::ONE), self.has(at, Cue::ARTICLE | Cue::FILLER) && !self.has(at, Cue::EACH));
        let unit = self
            .pieces
            .get(noun)
            .filter(|_| self.runs_on(noun) && !self.has(noun, Cue::RECURRING))
            .and_then(|noun| noun.unit);
        match unit {
            Some(unit) if unit.is_time() => {
                (rate.time, rate.end) = (rate.time.or(Some(Measure { amount, unit })), noun + 1)
            }
            Some(unit) => (rate.size, rate.is_each, rate.end) = (Some(Measure { amount, unit }), true, noun + 1),
            None if self.has(at, Cue::EACH) && !self.has(noun, Cue::HEAD) => (rate.is_each, rate.end) = (true, at + 1),
            None if count.is_some() && self.has(at, Cue::PER) && !self.has(at, Cue::ARTICLE) => {
                (rate.size, rate.is_each) = (Some(Measure { amount, unit: Unit::Piece }), true);
                rate.end = noun + usize::from(self.is_content(noun) && self.runs_on(noun));
            }
            // In `£5 a bottle` the noun ends the phrase, and in `£5, a real bargain` it does not.
            None if self.is_content(noun) && self.runs_on(noun) && (!is_loose || !self.is_telling(noun + 1)) => {
                (rate.is_each, rate.end) = (true, noun + 1)
            }
            None => return None,
        }
        Some(())
    }

    /// Returns the period that leads up to a figure, as in `the monthly charge for Archive is £80`.
    fn period_before(&self, figure: usize) -> Option<Measure> {
        const REACH: usize = 10;
        let lead = self.before(figure, REACH).rev().take_while(|at| {
            !self.is_kind(*at, PieceKind::Money) && !self.has(*at, Cue::BREAK) && !self.is_sign(*at, ",;")
        });
        let mut periods = lead.filter(|at| self.has(*at, Cue::RECURRING) && self.has(at + 1, Cue::PRICE | Cue::TOTAL));
        periods.find_map(|at| self.pieces[at].unit).map(Measure::one)
    }

    /// Returns the currency that is named after a figure, as in `$49 a month in Canadian dollars`.
    pub(super) fn currency_named_after(&self, figure: usize) -> Option<Denomination> {
        const REACH: usize = 10;
        let trail = self.after(figure, REACH).take_while(|at| {
            !self.is_kind(*at, PieceKind::Money) && !self.has(*at, Cue::BREAK | Cue::NOT) && !self.is_sign(*at, "(")
        });
        trail.filter(|at| self.has(*at, Cue::PREPOSITION) && self.is_capitalised(at + 1)).find_map(|at| {
            let words = self.after(at, 3);
            let text = &self.plain.text
                [self.pieces.get(words.start)?.bytes.start..self.pieces[words.end.max(words.start + 1) - 1].bytes.end];
            let (unit, _) =
                currencies::starting(&tokens::split(text)).filter(|(unit, _)| !unit.is_doubtful() && !unit.minor)?;
            unit.denomination.currency().map(Denomination::One)
        })
    }
}
