//! Holds each term of a message to the claims that it is about.

use super::bases::distinct;
use crate::claim::value::Value;
use crate::records::ties::{Basis, Says, Term};
use crate::records::verdict::{GapCode, JudgedTerm, RefusalCode, Remark};
use crate::rules::judge::{Judge, remark};
use crate::rules::tied::Tied;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::numeral::NumeralValues;

impl Judge<'_> {
    pub(in crate::rules) fn terms(&mut self, tied: &mut Tied) -> Vec<JudgedTerm> {
        let (asked, mut refused) = (self.asked, 0);
        let judge = |(index, term): (usize, &Term)| {
            let (judged, about) = (self.basis_of(term, tied), &term.tie.about);
            tied.rely_on(&judged.backed_by);
            let contradicted: Vec<&ClaimKey> =
                about.iter().filter(|key| self.agrees(term, key, tied) == Some(false)).collect();
            let is_an_offer = asked.infers && matches!(term.says, Says::Percent { off: true, .. });
            let code = match judged.basis {
                Some(Basis::Record) => {
                    self.gaps.push(Remark { term: Some(index), ..remark(GapCode::RecordFigure, None, None) });
                    None
                }
                Some(_) => None,
                None if !asked.infers && !term.tie.clear => None,
                None if tied.blame(about, self.rules.claims_per_figure) => None,
                None if !about.is_empty() && contradicted.len() == about.len() => Some(RefusalCode::ValueMismatch),
                None => is_an_offer.then_some(RefusalCode::UnbackedFigure),
            };
            if let Some(code) = code.filter(|_| refused < self.rules.unbacked_listed) {
                tied.rely_on(contradicted.first().copied());
                self.refusals.push(Remark { term: Some(index), ..remark(code, contradicted.first().copied(), None) });
                refused += 1;
            }
            judged
        };
        asked.terms.iter().enumerate().map(judge).collect()
    }

    fn basis_of(&self, term: &Term, tied: &Tied) -> JudgedTerm {
        let Term { says, tie } = term;
        if let Some(key) = tie.about.iter().find(|key| self.agrees(term, key, tied) == Some(true)) {
            return JudgedTerm { backed_by: vec![key.clone()], basis: Some(Basis::Claim) };
        }
        // A percentage that is worked out is given to the nearest whole number.
        let worked = tie.working.as_ref().filter(|working| {
            let worked = self.rules.work_out(working, |key| tied.usable(key));
            worked.zip(says.amount()).is_some_and(|(worked, said)| worked.amount.rounded(0) == said.rounded(0))
        });
        match worked {
            _ if tie.in_record => JudgedTerm { backed_by: Vec::new(), basis: Some(Basis::Record) },
            Some(working) => JudgedTerm { backed_by: distinct(working.keys()), basis: Some(Basis::Arithmetic) },
            None => JudgedTerm { backed_by: Vec::new(), basis: tie.by_buyer.then_some(Basis::Buyer) },
        }
    }

    /// Returns `None` if the claim is not usable, or says nothing either way.
    fn agrees(&self, term: &Term, key: &ClaimKey, tied: &Tied) -> Option<bool> {
        let claim = tied.usable(key)?;
        let times = self.asked.times_of(term.tie.when, claim, self.now).into_iter();
        times.map(|time| self.agrees_with(&term.says, claim.value_at(time), tied.figures_in(key, time))).max()?
    }

    fn agrees_with(&self, says: &Says, value: &Value, in_its_text: &[Figure]) -> Option<bool> {
        match value {
            Value::Number(number) => match says {
                Says::Number { amount, unit } => (number.unit.as_ref()? == unit).then_some(number.covers(*amount)),
                Says::Percent { amount, .. } => self.rules.percentage(value).map(|_| number.covers(*amount)),
                Says::Unlimited => Some(false),
                Says::Stock { .. } => None,
            },
            Value::Stock(held) => match says {
                Says::Stock { in_stock, .. } if *in_stock != held.in_stock => Some(false),
                Says::Stock { quantity: Some(said), .. } => Some(held.quantity? == *said),
                Says::Stock { .. } => Some(true),
                Says::Number { .. } | Says::Percent { .. } | Says::Unlimited => None,
            },
            Value::Text(_) => {
                let Says::Percent { amount, .. } = says else { return None };
                let said = Figure::new(NumeralValues::exactly(*amount), Denomination::Percent);
                in_its_text.iter().any(|own| self.rules.agree(&said, own)).then_some(true)
            }
            Value::Money(_) => None,
        }
    }
}
