//! Reads one cell or form field, as people type it.

pub mod dates;
pub mod kinds;
pub mod periods;
pub mod poll;
pub mod qualifiers;
pub mod tiers;

use domain::reading::sign_named;
use domain::rules::CURRENT;
use domain::types::amount::Amount;
use domain::types::currency::Currency;
use domain::types::denomination::Denomination;
use domain::types::names::Label;
use domain::types::numeral::{DecimalMark, NumeralValues, separates_groups};
use domain::types::prose::excerpt;
use unicode_normalization::UnicodeNormalization;

/// Writes a number to the 15 digits that a spreadsheet keeps, so `122.00999999999999` becomes 122.01.
pub fn as_a_spreadsheet_shows(number: f64) -> String {
    format!("{number:.14e}").parse::<f64>().unwrap_or(number).to_string()
}

/// Reads a number such as `1.25E+04`, which is how a spreadsheet saves a column in scientific format.
pub fn scientific(text: &str) -> Option<f64> {
    let is_marked = text.contains("E+") || text.contains("E-") || text.contains("e+") || text.contains("e-");
    is_marked.then(|| text.replace(',', ".").parse().ok())?
}

/// A number and what stands around it: `£1,299`, `29,90 €`, `15.00 USD`, `$29/month`, `20%`, `14 days`.
#[derive(Clone, Debug, Default)]
pub struct Written {
    pub numeral: String,
    pub sign: Option<Denomination>,
    /// This is the text after the number, without any currency.
    pub rest: String,
    /// These are the codes of the other currencies that use the sign.
    /// The sign is doubtful if it is only a letter or two.
    also_for: &'static str,
    is_doubtful: bool,
}

impl Written {
    pub fn parse(text: &str) -> Option<Self> {
        let is_full_width = |c| ('\u{ff01}'..='\u{ffe6}').contains(&c);
        let narrowed: Option<String> = text.contains(is_full_width).then(|| text.nfkc().collect());
        let text = narrowed.as_deref().unwrap_or(text).trim();
        if let Some(number) = scientific(text) {
            return number.is_finite().then(|| Self { numeral: number.to_string(), ..Self::default() });
        }
        let mut start = text.find(|c: char| c.is_ascii_digit())?;
        // The point of `.75` is part of the number, and that of `Rs.75` is not.
        start -= usize::from(
            text[..start].strip_suffix(['.', ',']).is_some_and(|before| !before.ends_with(char::is_alphabetic)),
        );
        let run = text[start..]
            .find(|c: char| !c.is_ascii_digit() && !separates_groups(c))
            .map_or(text.len(), |length| start + length);
        let digits = text[start..run].trim_end_matches(separates_groups);
        let (before, after) = (text[..start].trim(), text[start + digits.len()..].trim());
        let is_negative = before.contains(['-', '−']);
        let before = before.trim_matches(['-', '−', '+', ' ']);
        let after = after.strip_prefix(",-").or_else(|| after.strip_prefix(".-")).unwrap_or(after).trim();
        let period_at = after
            .find('/')
            .or_else(|| after.find("per "))
            .or_else(|| ["a ", "an "].iter().find(|link| after.starts_with(**link)).map(|_| 0))
            .unwrap_or(after.len());
        let (trailing, rest) = match sign_named(after[..period_at].trim()) {
            Some(unit) => (Some(unit), after[period_at..].trim()),
            None => (None, after),
        };
        let leading = if before.is_empty() { None } else { Some(sign_named(before)?) };
        if leading.zip(trailing).is_some_and(|(one, other)| !CURRENT.overlap(one.denomination, other.denomination)) {
            return None;
        }
        let sign = [leading, trailing].into_iter().flatten().max_by_key(|unit| unit.denomination.currency().is_some());
        let numeral = format!("{}{digits}", if is_negative { "-" } else { "" });
        NumeralValues::of(&numeral).map(|_| Self {
            numeral,
            sign: sign.map(|sign| sign.denomination),
            rest: rest.to_owned(),
            also_for: sign.map_or("", |sign| sign.codes),
            is_doubtful: sign.is_some_and(|sign| sign.is_doubtful()) && before.len().max(after.len()) < 3,
        })
    }

    /// Returns whether there is a sign that surely is a currency's. `R100` may be a hundred rand, or a SKU.
    pub fn has_a_sure_sign(&self) -> bool {
        self.sign.is_some() && !self.is_doubtful
    }

    /// Returns what the price is for, such as the `month` of `£29/month`. Refuses any other words after the amount.
    pub fn per(&self) -> Result<Option<Label>, String> {
        match ["/", "per ", "a ", "an "].iter().find_map(|link| self.rest.strip_prefix(link)) {
            Some(unit) if !is_a_unit(unit) => Err("it holds more than one number. Keep one price to a cell.".into()),
            Some(unit) => Ok(periods::per(unit)),
            None if ["", "each", "ea"].contains(&&*self.rest) => Ok(None),
            None if self.rest == "pp" => Ok(periods::per("person")),
            None if periods::period(&self.rest).is_some()
                && (self.rest.ends_with("ly") || self.rest.starts_with('p')) =>
            {
                Ok(periods::per(&self.rest))
            }
            None => Err(format!(
                "`{}` after the amount is not understood. Write it like 29.00 or £29/month.",
                excerpt(&self.rest)
            )),
        }
    }

    /// Returns whether the sign settles the currency, whatever the file's usual one is. `P` may be pesos or pula.
    pub fn names_another_than(&self, usual: Currency) -> bool {
        self.sign.is_some_and(|sign| sign.currency().is_some())
            && !self.is_doubtful
            && !self.also_for.contains(usual.code())
    }

    /// Returns the given currency if the sign allows it, or the one that the sign names if none is given.
    pub fn currency(&self, given: Option<Currency>) -> Result<Currency, String> {
        match (self.sign, given) {
            (_, Some(given)) if self.also_for.contains(given.code()) => Ok(given),
            (Some(sign), Some(given)) if !CURRENT.admits(sign, given) => {
                Err(format!("its currency sign does not go with {given}. Correct one of them."))
            }
            (_, Some(given)) => Ok(given),
            (Some(Denomination::One(currency)), None) => Ok(currency),
            (Some(_), None) => Err("several currencies share this sign. Give the `currency`, such as USD.".into()),
            (None, None) => Err("it has no currency. Give the `currency`, such as GBP.".into()),
        }
    }

    fn is_by_measure(&self) -> bool {
        const MEASURES: &str = "litre liter l gallon gal kwh therm kg g lb oz km mile metre meter minute min gb";
        self.per()
            .ok()
            .flatten()
            .is_some_and(|unit| MEASURES.split(' ').any(|measure| unit.eq_ignore_ascii_case(measure)))
    }

    /// Reads the amount of a field that stands alone, with no column to settle its decimal mark.
    /// `custom` is the currency's usual mark, by which `£1,299` is whole pounds. `1.299` is ambiguous.
    pub fn amount(&self, custom: Option<DecimalMark>) -> Result<Amount, String> {
        match NumeralValues::of(&self.numeral) {
            Some(readings) if readings.point == readings.comma => Ok(readings.point),
            // Nobody means a thousand per cent, and a price by the litre often has three decimals.
            Some(readings) if self.rest.starts_with('%') => Ok(readings.point.min(readings.comma)),
            Some(readings) if custom == Some(DecimalMark::Point) && self.is_by_measure() => Ok(readings.point),
            Some(readings) => {
                custom.map(|mark| readings.by(mark)).filter(|amount| amount.is_whole()).ok_or_else(|| {
                    let (small, large) = (readings.point.min(readings.comma), readings.point.max(readings.comma));
                    format!("`{}` can be read in two ways. Write {large} or {small}0.", self.numeral)
                })
            }
            None => Err(not_an_amount(&self.numeral)),
        }
    }
}

/// Returns whether the text is a unit, as `month` and `100g` are. The `£40` of `£30/£40` is a second price.
fn is_a_unit(text: &str) -> bool {
    let counted = || {
        Written::parse(text).is_some_and(|count| {
            count.sign.is_none() && !count.rest.is_empty() && count.rest.chars().all(char::is_alphabetic)
        })
    };
    !text.contains(|c: char| c.is_ascii_digit()) || counted()
}

pub fn not_an_amount(text: &str) -> String {
    format!("`{}` is not an amount. Write it like 29.00.", excerpt(text))
}

/// Returns whether a price's cell says that there is no price.
pub fn is_not_offered(text: &str) -> bool {
    let text = text.to_lowercase();
    text.chars().all(|c| "-–—".contains(c))
        || ["n/a", "na", "n.a.", "none", "not offered", "not available", "discontinued"].contains(&&*text)
}

/// Returns whether the text, such as `TBC`, stands where a value is yet to come.
pub fn is_a_placeholder(text: &str) -> bool {
    const WORDS: &str =
        "tbc|tbd|tba|poa|loading|pending|todo|error|null|nan|undefined|unknown|xxx|coming soon|to be confirmed";
    let text = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    text.is_empty() || WORDS.split('|').any(|word| word == text)
}

/// Returns whether a letter O stands for a zero, as in `18.OO`.
pub fn has_a_letter_for_a_zero(text: &str) -> bool {
    let is_mistyped = |word: &str| {
        word.contains(|c: char| c.is_ascii_digit())
            && word.contains(['O', 'o'])
            && word.chars().all(|c| !c.is_alphabetic() || "Oo".contains(c))
    };
    text.split_whitespace().count() <= 2 && text.split_whitespace().any(is_mistyped)
}

/// Returns how many minor units make one whole unit, as Stripe counts them.
/// Stripe counts ISK and UGX in hundredths, and MGA whole.
pub fn minor_units_in_one(currency: Currency) -> u64 {
    match currency.code() {
        code if "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".contains(code) => 1,
        code if "BHD JOD KWD OMR TND".contains(code) => 1000,
        _ => 100,
    }
}

/// Returns whether a cell says that something can be ordered, or `None` if the cell says neither yes nor no.
pub fn availability(text: &str) -> Option<bool> {
    match text.to_lowercase().replace([' ', '_', '-'], "").as_str() {
        "instock" | "1" | "true" | "yes" | "y" | "available" | "limitedavailability" | "lowstock" => Some(true),
        "preorder" | "backorder" | "onbackorder" | "buildtoorder" | "madetoorder" => Some(true),
        "outofstock" | "0" | "false" | "no" | "n" | "soldout" | "unavailable" => Some(false),
        _ => None,
    }
}

/// A spreadsheet runs a cell that starts like a formula. An apostrophe before it keeps it text.
fn starts_like_a_formula(text: &str) -> bool {
    text.trim_start_matches('\'')
        .trim_start_matches([' ', '\n'])
        .starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'])
}

pub fn kept_as_text(text: &str) -> std::borrow::Cow<'_, str> {
    if starts_like_a_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes `kept_as_text`.
pub fn without_text_guard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| starts_like_a_formula(rest)).unwrap_or(text)
}

/// Reads tags that are written as `a, b`, or as a JSON list where a tag itself holds a comma.
pub fn tags(text: &str) -> Result<Vec<Label>, String> {
    serde_json::from_str(text).or_else(|_| {
        // WooCommerce writes a tag's own comma as `\,`.
        text.replace("\\,", "\0")
            .split(',')
            .filter(|tag| !tag.trim().is_empty())
            .map(|tag| tag.replace('\0', ",").parse())
            .collect()
    })
}

pub fn tags_as_text(tags: &[Label]) -> String {
    let plain: Vec<&str> = tags.iter().map(|tag| &**tag).collect();
    if plain.iter().any(|tag| tag.contains([',', '[', '\\'])) {
        serde_json::Value::from(plain).to_string()
    } else {
        plain.join(", ")
    }
}
