//! Uses a model as a second reader. The model says what each figure means, and never sees an amount.
//!
//! | File | Does |
//! |---|---|
//! | `masking` | Puts a marker in place of each amount in a text |
//! | `transcript` | Keeps the masked conversation, with the numbers that it states |
//! | `brief` | Gathers what the built-in reader knows of one message, and picks the claims to show |
//! | `question` | Writes what the model is asked, after `instructions.txt` |
//! | `answer` | Gives the form of the model's answer, as types and as a JSON schema |
//! | `formulas`, `quantities` | Turn an answer into formulas, and drop what goes beyond its limits |
//! | `figures`, `statements` | Merge those formulas with the built-in reader's reading |
//!
//! The answer is untrusted, since a buyer's words are in the question. Calling the model is the server's part.

mod answer;
pub mod brief;
mod figures;
mod formulas;
#[cfg(test)]
mod lies;
mod masking;
mod quantities;
mod question;
mod statements;
#[cfg(test)]
mod tests;
pub(super) mod transcript;

pub use answer::ModelAnswer;
pub use question::{INSTRUCTIONS, Question};

use super::check::ReadCheck;
use crate::types::names::Label;
use formulas::FormulaBuilder;

impl Question {
    /// An answer that speaks of none of the message's figures is of no use.
    pub fn is_answered_by(&self, answer: &ModelAnswer) -> bool {
        self.brief.figures.is_empty() || (0..self.brief.figures.len()).any(|place| answer.figure(place).is_some())
    }

    /// Puts the model's answer together with the built-in reader's reading, which `read` holds.
    pub fn merge(&self, answer: &ModelAnswer, model: Label, read: &mut ReadCheck) {
        let mut formulas = FormulaBuilder::new(self, answer);
        let ReadCheck { asked, texts, .. } = read;
        figures::merge(&mut formulas, &mut asked.reading);
        statements::merge(&mut formulas, &mut asked.reading, texts);
        asked.reading.model = Some(model);
        super::check::keep_within_limits(&mut asked.reading);
    }
}
