//! A workbook's number as its cell shows it: its percent, its currency and its decimals. ECMA-376, part 1, 18.8.31.

use crate::import::cells::as_a_spreadsheet_shows;
use domain::types::amount::Amount;

/// A format such as `[$$-409]` says which dollar it means by one of these Windows locales.
const DOLLARS: [(u32, &str); 6] =
    [(0x409, "USD"), (0x1009, "CAD"), (0xC0C, "CAD"), (0xC09, "AUD"), (0x1409, "NZD"), (0x80A, "MXN")];

#[derive(Default)]
struct FormatSection {
    before: String,
    after: String,
    has_digits: bool,
    /// This is `None` if the number is not rounded.
    decimals: Option<u32>,
    is_percent: bool,
    /// This counts the commas after the last digit, each of which divides by a thousand.
    thousands: u32,
    /// This counts the digits after a point that is only drawn, as in `0\.00`, which shows 1999 as 19.99.
    shifted: Option<u32>,
}

fn sections(format: &str) -> Vec<FormatSection> {
    let (mut all, mut section, mut signs) = (Vec::new(), FormatSection::default(), format.chars().peekable());
    let mut is_fraction = false;
    while let Some(sign) = signs.next() {
        let literal: String = match sign {
            ';' => {
                all.push(std::mem::take(&mut section));
                is_fraction = false;
                continue;
            }
            '"' => signs.by_ref().take_while(|sign| *sign != '"').collect(),
            '\\' => signs.next().into_iter().collect(),
            '_' | '*' => {
                signs.next();
                continue;
            }
            '[' => currency_in(&signs.by_ref().take_while(|sign| *sign != ']').collect::<String>()),
            '0' | '#' | '?' => {
                // `"-"??` only pads a dash.
                section.has_digits |= sign != '?';
                (section.decimals, section.thousands) =
                    (Some(section.decimals.unwrap_or(0) + u32::from(is_fraction)), 0);
                let follows_a_point = [".", ","].contains(&&*section.after);
                section.shifted = section.shifted.or(follows_a_point.then_some(0)).map(|digits| digits + 1);
                section.after.clear();
                continue;
            }
            '.' | ',' => {
                is_fraction |= sign == '.';
                section.thousands += u32::from(sign == ',');
                continue;
            }
            // In the general, text, scientific and fraction formats, the number is taken as it is.
            'G' | 'g' | '@' | 'E' | 'e' | '/'
                if sign != '/' || signs.peek().is_some_and(|next| "?#0123456789".contains(*next)) =>
            {
                while signs.next_if(|sign| sign.is_ascii_alphanumeric() || "+-?#".contains(*sign)).is_some() {}
                (section.has_digits, section.decimals) = (true, None);
                continue;
            }
            other => other.into(),
        };
        section.is_percent |= sign == '%';
        *if section.has_digits { &mut section.after } else { &mut section.before } += &literal;
    }
    all.push(section);
    all
}

/// Returns the currency in a bracket such as `[$€-407]`. A bracket with a colour or a condition has none.
fn currency_in(bracket: &str) -> String {
    let Some(named) = bracket.strip_prefix('$') else { return String::new() };
    let (sign, locale) = named.split_once('-').unwrap_or((named, ""));
    let dollar = DOLLARS.iter().find(|(id, _)| sign == "$" && u32::from_str_radix(locale, 16) == Ok(*id));
    dollar.map_or(sign, |(_, code)| code).to_owned()
}

/// Returns whether the cell shows thousands or millions as ones, so that a person may take it for either amount.
pub fn scales(format: &str) -> bool {
    format.contains(',') && sections(format)[0].thousands > 0
}

/// Writes the number as its cell shows it, but with a decimal point and no grouping, whatever the locale.
pub fn shown(number: f64, format: &str) -> String {
    let (plain, all) = (as_a_spreadsheet_shows(number), sections(format));
    // With conditions, the sections are not those for positive, negative and zero.
    let has_conditions = format.contains("[<") || format.contains("[>") || format.contains("[=");
    let section = all.get(2).filter(|_| number == 0.0).unwrap_or(&all[0]);
    let Some(amount) = plain.parse::<Amount>().ok().filter(|_| !has_conditions) else { return plain };
    if !section.has_digits {
        return if number == 0.0 && section.before.trim().ends_with(['-', '–']) { "-".into() } else { plain };
    }
    let scaled = match section.shifted {
        // `0\,000` only groups thousands.
        Some(digits @ 1..=2) => amount.rounded(0).over(10_u64.pow(digits).into()),
        _ if section.is_percent => amount.times(100),
        _ => Some(amount),
    };
    // `1,500` shown as `2K` is still 1,500.
    let decimals = section.decimals.filter(|_| section.thousands == 0 && section.shifted.is_none());
    let rounded = scaled.map(|amount| decimals.map_or(amount, |decimals| amount.rounded(decimals)));
    let after = if section.thousands > 0 { "" } else { &section.after };
    rounded.map_or(plain, |amount| format!("{}{}{after}", section.before, amount.without_trailing_zeros()))
}
