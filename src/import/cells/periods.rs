//! What a price is for, as files and pages spell it: `monthly`, `/mo`, `per user per month`, `kg`.

use domain::rules::CURRENT;
use domain::types::names::Label;
use domain::types::period::Period;

/// Returns the one period that a word names. `m` names none, since it may be a metre.
pub fn period(word: &str) -> Option<Period> {
    let word = word.trim().to_lowercase();
    let abroad = [
        ("monat monatlich mois mensuel mes mensual mese maand", Period::Month),
        ("jahr jährlich annuel año anual anno jaar", Period::Year),
    ];
    let is_one_word = word.chars().all(char::is_alphabetic);
    let abroad =
        abroad.into_iter().find(|(words, _)| words.split(' ').any(|known| known == word)).map(|(_, period)| period);
    CURRENT.period_in(&word).filter(|_| is_one_word).or(abroad).or((word == "h").then_some(Period::Hour))
}

/// Returns whether the text says that the price is paid once, for one item.
pub fn is_once(text: &str) -> bool {
    let text = text.to_lowercase().replace(['-', '_', ' '], "");
    ["", "each", "ea", "item", "unit", "piece", "pc", "pcs", "once", "oneoff", "onetime", "none", "n/a"]
        .contains(&&*text)
}

/// Rewrites a unit or a period as a claim's `per` has it, so that `/mo` becomes `month`.
pub fn per(text: &str) -> Option<Label> {
    let spaced = format!(" {} ", text.replace('/', " per "));
    let one = |part: &str| match period(part) {
        Some(Period::Day) if part.to_lowercase().starts_with("night") => "night".to_owned(),
        Some(period) => period.to_string(),
        None => part.to_owned(),
    };
    let parts = spaced.split(" per ").flat_map(|part| part.split(" Per ")).map(str::trim).filter(|part| !is_once(part));
    parts.map(one).collect::<Vec<_>>().join(" per ").parse().ok().filter(|_| !is_once(text))
}

/// Names a number of periods: 3 months are `quarter`, and 6 are `6 months`.
pub fn several(count: u64, period: Period) -> String {
    match (count, period) {
        (1, _) => period.to_string(),
        (3, Period::Month) => Period::Quarter.to_string(),
        (12, Period::Month) => Period::Year.to_string(),
        _ => format!("{count} {period}s"),
    }
}
