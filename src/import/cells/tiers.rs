//! Tiers and a next value, as a cell or a form field holds them.

use super::{Written, not_an_amount};
use domain::claim::value::{Cells, Tier, TierMode, Tiers, Value};
use domain::types::amount::Amount;
use domain::types::currency::Currency;
use domain::types::prose::excerpt;

/// Reads tiers that are written as `50: 79; 200: 69`, or one to a line. `amount` applies the decimal mark.
pub fn read(
    text: &str,
    mode: TierMode,
    currency: Option<Currency>,
    amount: impl Fn(&Written) -> Result<Amount, String>,
) -> Result<Tiers, String> {
    let step = |step: &str| {
        let wrong = || format!("`{}` is not a quantity and a price. Write it like 50: 79.00.", excerpt(step.trim()));
        let (from, price) = step.split_once([':', '=']).ok_or_else(wrong)?;
        let from = from.trim().trim_start_matches("from ").trim_start_matches("From ").trim_end_matches('+');
        let in_thousands = from.split([',', '.', ' ']).skip(1).all(|group| group.len() == 3);
        let from = from.replace([',', '.', ' '], "").parse().ok().filter(|_| in_thousands).ok_or_else(wrong)?;
        let written = Written::parse(price)
            .filter(|written| written.rest.is_empty())
            .ok_or_else(|| not_an_amount(price.trim()))?;
        currency.map_or(Ok(()), |currency| written.currency(Some(currency)).map(drop))?;
        Ok(Tier { from, amount: amount(&written)? })
    };
    Tiers::new(
        mode,
        text.split([';', '\n']).filter(|step| !step.trim().is_empty()).map(step).collect::<Result<_, String>>()?,
    )
}

pub fn as_text(tiers: &Tiers, between: &str) -> String {
    tiers.steps.iter().map(|step| format!("{}: {}", step.from, step.amount)).collect::<Vec<_>>().join(between)
}

/// Writes a next value as two cells: its value and its tiers.
/// An import takes all else from today's value, so the next value is written as JSON where that would change it.
pub fn next_as_text(today: &Value, next: &Value) -> (String, String) {
    let (ours, Cells { value, per, unit, quantity, mut qualifiers, .. }) = (today.cells(), next.cells());
    let tiers = std::mem::replace(&mut qualifiers.tiers, ours.qualifiers.tiers.clone());
    let modes_agree =
        qualifiers.tiers.as_ref().zip(tiers.as_ref()).is_none_or(|(ours, theirs)| ours.mode == theirs.mode);
    if modes_agree
        && (per, unit, quantity, qualifiers) == (ours.per, ours.unit, None, ours.qualifiers)
        && !value.starts_with('{')
    {
        (value, tiers.map_or(String::new(), |tiers| as_text(&tiers, "; ")))
    } else {
        (serde_json::json!(next).to_string(), String::new())
    }
}
