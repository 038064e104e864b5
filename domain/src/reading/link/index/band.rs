//! The range of weights, distances or the like that a variant is for: `10kg to 25kg`, `up to 20 miles`.

use crate::reading::document::Document;
use crate::reading::lang::cues::Cue;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeasureRange {
    unit: Unit,
    from: Amount,
    to: Option<Amount>,
}

impl MeasureRange {
    pub fn of(statement: &Document) -> Option<Self> {
        let unit_after = |at: usize| statement.pieces.get(at + 1)?.unit.filter(|unit| !unit.is_time());
        let last = (0..statement.len()).rfind(|at| statement.number(*at).is_some() && unit_after(*at).is_some())?;
        let (unit, amount) = (unit_after(last)?, statement.number(last)?);
        let is_joined = |at: usize| statement.has(at, Cue::DESTINATION) || statement.is_sign(at, "-");
        let first = statement.before(last, 4).rev().find_map(|at| statement.number(at)).filter(|_| is_joined(last - 1));
        match first {
            Some(from) => Some(Self { unit, from, to: Some(amount) }),
            None if statement.any(statement.before(last, 1), Cue::BELOW) => {
                Some(Self { unit, from: Amount::ZERO, to: Some(amount) })
            }
            None => {
                statement.any(statement.before(last, 1), Cue::BOUND).then_some(Self { unit, from: amount, to: None })
            }
        }
    }

    /// Returns whether the measure is in the band, or `None` for another kind of measure.
    /// A measure on the border of two bands is in both, so the words must say which is meant.
    pub fn holds(self, measure: Measure) -> Option<bool> {
        let amount = CURRENT.tables().convert(measure, Measure::one(self.unit))?.of(Amount::ONE)?;
        Some(self.from <= amount && self.to.is_none_or(|to| amount <= to))
    }
}
