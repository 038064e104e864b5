//! Doubts say why a value from a file or a source may be wrong. Only a person can confirm a value that is in doubt.

use serde::{Deserialize, Serialize};

use super::Claim;
use super::value::Value;
use crate::types::amount::Amount;
use crate::types::names::Note;
use crate::types::prose::excerpt;

/// A decimal mark that slips by one place moves a price by this factor.
const SLIP: u64 = 10;
pub const ZERO: &str = "The price is 0. If that is a placeholder, agents would call it free.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Doubts {
    /// This doubt came with the value from its file or source. It outlasts a confirmation, so it is raised only once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stated: Option<Note>,
    /// This doubt says what looked wrong when the value changed, such as lost tiers. A confirmation ends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of_change: Option<Note>,
}

impl Doubts {
    pub fn in_words(&self) -> Option<String> {
        let all: Vec<&str> = [&self.of_change, &self.stated].into_iter().flatten().map(|reason| &**reason).collect();
        (!all.is_empty()).then(|| all.join(" "))
    }
}

/// Returns the doubt that a price raises by itself, wherever it comes from.
pub fn of_value(value: &Value) -> Option<String> {
    // The first units of a tiered price may well be free.
    let price = value.price().filter(|price| price.tiers.is_none())?;
    let has_a_fraction = price.currency.decimals() == 0 && price.per.is_none() && !price.amount.is_whole();
    let fraction =
        || format!("{} has no decimals, so the mark in {} may group thousands.", price.currency, price.amount);
    (price.amount == Amount::ZERO).then(|| ZERO.to_owned()).or_else(|| has_a_fraction.then(fraction))
}

fn of_change(old: &Value, new: &Value, says_how_it_varies: bool) -> Option<Note> {
    let (was, is) = (old.cells(), new.cells());
    let loses_tiers = was.qualifiers.tiers.is_some() && is.qualifiers.tiers.is_none();
    let loses_ceiling = was.qualifiers.at_most && !is.qualifiers.at_most && !is.qualifiers.at_least;
    let prices = old.price().zip(new.price());
    let is_far_above =
        |one: Amount, other: Amount| other > Amount::ZERO && other.times(SLIP).is_some_and(|far| one >= far);
    let what = match prices {
        Some((old, new)) if old.currency != new.currency => "Its currency has changed.".into(),
        Some((old, new)) if !old.is_for_the_same_as(new) => "Its period or unit has changed.".into(),
        Some((old, new)) if is_far_above(old.amount, new.amount) || is_far_above(new.amount, old.amount) => {
            format!("It has moved by a factor of {SLIP} or more, as if cents or a decimal mark were misread.")
        }
        _ if was.per.is_some() && is.per.is_none() && new.price().is_some() => {
            "The period or unit was dropped, since none was given.".into()
        }
        _ if (loses_tiers || loses_ceiling) && !says_how_it_varies => {
            "It loses its tiers or its ceiling, since its new amount came without them.".into()
        }
        _ => return None,
    };
    format!("{what} {}", it_was(old)).parse().ok()
}

fn it_was(value: &Value) -> String {
    format!("It was {}.", excerpt(&value.to_string()))
}

impl Claim {
    /// Returns whether only a person may confirm the claim, and neither a date in a file nor a source's read.
    pub fn awaits_a_person(&self) -> bool {
        self.last_checked_at.is_none() && self.doubts != Doubts::default()
    }

    /// Updates the doubts of a claim that a file or a source has just set.
    /// A newly stated doubt takes the claim's confirmation away.
    pub fn weigh_doubts(&mut self, old: Option<&Self>, stated: Option<&Note>, says_how_it_varies: bool) {
        if let Some(old) = old.filter(|old| old.value != self.value) {
            let open = old.doubts.of_change.clone();
            let new = of_change(&old.value, &self.value, says_how_it_varies);
            let gives_back_what_was_lost = new.is_none() && of_change(&self.value, &old.value, false).is_some();
            let is_undone = |open: &Note| gives_back_what_was_lost || open.ends_with(&it_was(&self.value));
            self.doubts.of_change = if open.as_ref().is_some_and(is_undone) { None } else { open.or(new) };
        }
        if stated.is_some() && stated != self.doubts.stated.as_ref() {
            self.void_check();
        }
        self.doubts.stated = stated.cloned();
    }
}
