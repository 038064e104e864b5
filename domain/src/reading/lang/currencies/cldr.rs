//! The signs and names of currencies that Unicode CLDR gives. `scripts/currency-words` makes the table.

use super::{Unit, UnitSpelling};
use crate::rules::CURRENT;
use crate::types::currency::Currency;
use crate::types::denomination::{Denomination, Family};

/// The names of these currencies mean nothing but money. A crown, a pound or a `sol` may mean something else.
const ONLY_MONEY: &[Family] =
    &[Family::Dollar, Family::Rupee, Family::Peso, Family::Dinar, Family::Dirham, Family::Rouble, Family::Shilling];

/// Returns each spelling with what it means. Signs count only as they are written, and names in any letter case.
pub fn entries(signs: bool) -> impl Iterator<Item = (String, Unit)> {
    let rows = include_str!("currencies.txt").lines().filter(|line| !line.starts_with('#'));
    rows.filter(move |row| row.starts_with("sign") == signs).flat_map(|row| {
        let mut fields = row.split(' ');
        let (kind, codes) = (fields.next().unwrap_or(""), fields.next().unwrap_or(""));
        let denomination = denomination_of(codes);
        fields.filter_map(move |spelling| {
            let (denomination, form) = (denomination?, form_of(kind, spelling, denomination?));
            Some((spelling.to_owned(), Unit { codes, ..Unit::new(denomination, form) }))
        })
    })
}

/// Returns the family that has most of these currencies, or else the likeliest of the currencies.
fn denomination_of(codes: &str) -> Option<Denomination> {
    let currencies: Vec<Currency> = codes.split(',').filter_map(Currency::from_code).collect();
    let members = |family| currencies.iter().filter(|currency| CURRENT.admits(family, **currency)).count();
    let families =
        Family::ALL.iter().filter(|family| **family != Family::Cent).map(|family| Denomination::Shared(*family));
    let family = families.max_by_key(|family| members(*family)).filter(|family| members(*family) > 1);
    let pound = currencies.iter().find(|currency| currency.code() == "GBP");
    family.or(pound.or(currencies.first()).copied().map(Denomination::One))
}

fn form_of(kind: &str, spelling: &str, denomination: Denomination) -> UnitSpelling {
    let letters = spelling.chars().filter(|c| c.is_alphabetic()).count();
    let is_only_money = match denomination {
        Denomination::Shared(family) => ONLY_MONEY.contains(&family),
        other => other.currency().is_some_and(|currency| currency.code() == "EUR"),
    };
    // One character says as much in Chinese, Japanese or Korean as several letters do.
    let is_long = if spelling.is_ascii() { letters >= 5 } else { spelling.len() >= 6 };
    match kind {
        "sign" if spelling.contains(|c: char| !c.is_alphabetic() && !"./'".contains(c)) => UnitSpelling::Sign,
        "sign" if !spelling.is_ascii() && letters > 1 => UnitSpelling::Word,
        "sign" => UnitSpelling::Doubtful,
        "name" => UnitSpelling::Word,
        _ if is_long && (is_only_money || spelling.starts_with(|c| c >= '\u{3040}')) => UnitSpelling::Word,
        _ => UnitSpelling::DoubtfulWord,
    }
}
