//! Merges what a model says of each sum of money with what the built-in reader said.

use super::answer::Meant;
use super::formulas::FormulaBuilder;
use crate::reading::formula::item_of;
use crate::records::formula::Formula;
use crate::records::reading::{Item, Meaning, ReadBy, Reading};

/// The model's formula takes the place of one that the built-in reader was not sure of. Otherwise both must hold.
pub fn settled(own: &Item, formula: Formula) -> Item {
    let (formula, is_sure) = match own.formula() {
        Some(same) if *same == formula => return own.clone(),
        Some(sure) if own.is_sure => (Formula::Agreed(vec![sure.clone(), formula]), true),
        _ => (formula, false),
    };
    let Item { about, meaning, .. } = item_of(formula, own.role);
    let read_by = if is_sure { ReadBy::BuiltIn } else { ReadBy::Model };
    Item { about, meaning, is_sure, read_by, rule: own.rule.clone().filter(|_| is_sure), ..own.clone() }
}

/// A model's objection can only refuse, so it is always taken.
pub fn objected_to(own: &Item) -> Item {
    Item { meaning: Meaning::NotInRegister, is_sure: false, read_by: ReadBy::Model, rule: None, ..own.clone() }
}

pub fn merge(formulas: &mut FormulaBuilder, reading: &mut Reading) {
    let (question, answer) = (formulas.question, formulas.answer);
    for (place, masked) in question.brief.figures.iter().enumerate() {
        let Some((index, meant)) = masked.place.zip(answer.figure(place)) else {
            continue;
        };
        let own = &mut reading.figures[index];
        // The agent has answered for a figure that it declares.
        if own.meaning == Meaning::Declared {
            continue;
        }
        match (formulas.of_figure(place), &meant.value) {
            (Some(formula), _) => {
                *own = settled(own, formula);
                own.is_from |= !own.is_sure && masked.leeway.may_be_from && meant.from == Some(true);
                own.tax = own.tax.or(meant.tax);
            }
            (None, Meant::Unsupported | Meant::Contradicts { .. }) => *own = objected_to(own),
            (None, _) => {
                if let Some((formula, other)) = own.formula().zip(formulas.of_figure_unchecked(place)) {
                    let Item { about, meaning, .. } = item_of(Formula::agreed(vec![formula.clone(), other]), own.role);
                    (own.about, own.meaning) = (about, meaning);
                }
            }
        }
    }
}
