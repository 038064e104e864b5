//! The words around an amount that are part of its value: `from £995`, `£39.99 + VAT`, `up to 15%`, `10% off`.

use std::borrow::Cow;
use std::ops::Range;

use super::Written;
use domain::claim::value::Tax;

const FROM: &[&str] = &[
    "starting from",
    "starting at",
    "starts from",
    "starts at",
    "from",
    "ab",
    "à partir de",
    "a partir de",
    "dès",
    "desde",
    "vanaf",
];
const AND_UP: &[&str] = &["+", "and up", "& up", "and upwards", "onwards"];
const UP_TO: &[&str] = &["up to", "upto", "maximum", "max.", "max", "bis zu", "jusqu'à", "hasta"];
const OFF: &[&str] = &["off", "discount"];
const FREE: &[&str] = &["free", "free of charge", "no charge", "gratis", "gratuit", "kostenlos"];

const TAXES: &str = "vat tax taxes gst hst mwst ust tva iva btw moms";
const WITHOUT: &str = "+ ex exc excl exclude excludes excluding excluded exclusive before plus without extra pre \
    zzgl exkl ohne hors sin más mas esclusa exclusief";
const WITH: &str = "inc incl include includes including included inclusive with inkl mit con incluido incluida incluse inclusa inclusief";
/// These words may stand between the tax's name and the word that says whether it is in the price.
const BETWEEN: &str = "of is are sales any all local applicable gesetzl der de";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Returns what a cell, a header or a note says of tax, and where in the text it says so.
pub fn tax_in(text: &str) -> Option<(Tax, Range<usize>)> {
    let mut words: Vec<(String, Range<usize>)> = Vec::new();
    for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric() || *c == '+') {
        match words.last_mut().filter(|(word, span)| span.end == at && c != '+' && word != "+") {
            Some((word, span)) => {
                word.extend(c.to_lowercase());
                span.end += c.len_utf8();
            }
            None => words.push((c.to_lowercase().collect(), at..at + c.len_utf8())),
        }
    }
    let says = |place: usize| {
        let (word, is_denied) = (&words[place].0, place > 0 && ["not", "no"].contains(&&*words[place - 1].0));
        let is_in = if is_among(WITH, word) { true } else { is_among(WITHOUT, word).then_some(false)? };
        Some((if is_in != is_denied { Tax::Included } else { Tax::Excluded }, place))
    };
    let is_filler = |place: &usize| is_among(BETWEEN, &words[*place].0) || words[*place].0.parse::<u8>().is_ok();
    (0..words.len()).find_map(|place| match &*words[place].0 {
        "ht" | "netto" => Some((Tax::Excluded, words[place].1.clone())),
        "ttc" | "brutto" => Some((Tax::Included, words[place].1.clone())),
        word if is_among(TAXES, word) => {
            let before = (0..place).rev().take(4).find(|place| !is_filler(place)).and_then(says);
            let after = || (place + 1..words.len()).find(|place| !is_filler(place) && words[*place].0 != "not");
            let (tax, other) = before.or_else(|| says(after()?))?;
            Some((tax, words[other.min(place)].1.start..words[other.max(place)].1.end))
        }
        _ => None,
    })
}

/// Returns the text without its note on tax, and what that note says.
pub fn without_tax(text: &str) -> (Cow<'_, str>, Option<Tax>) {
    let Some((tax, span)) = tax_in(text) else { return (text.into(), None) };
    let (before, after) = (
        text[..span.start].trim_end_matches([' ', '(', '[', ',', ';']),
        text[span.end..].trim_start_matches([')', ']', '.']),
    );
    (format!("{before}{after}").into(), Some(tax))
}

#[derive(Debug, Default)]
pub struct Qualified<'a> {
    /// The amount keeps its sign and its period. If the cell holds no amount, this is the whole cell.
    pub amount: Cow<'a, str>,
    pub tax: Option<Tax>,
    pub at_least: bool,
    pub at_most: bool,
    /// The amount is taken off a price, as in `10% off`.
    pub is_off: bool,
    /// The cell has a word such as `free`, so its amount of 0 is meant.
    pub is_free: bool,
}

impl<'a> Qualified<'a> {
    pub fn of(cell: &'a str) -> Self {
        let whole = Self { amount: cell.into(), ..Self::default() };
        if !cell.contains(|c: char| c.is_alphabetic() || c == '+') {
            return whole;
        }
        if FREE.iter().any(|word| cell.eq_ignore_ascii_case(word)) {
            return Self { amount: "0".into(), is_free: true, ..whole };
        }
        if let Some(pence @ ..100) = cell.strip_suffix('p').and_then(|pence| pence.parse::<u8>().ok()) {
            return Self { amount: format!("£0.{pence:02}").into(), ..whole };
        }
        let (amount, tax) = without_tax(cell);
        let mut rest = amount.trim();
        let mut strip = |words: &[&str], is_before: bool| {
            let found = words.iter().find_map(|word| {
                let (first, last) =
                    rest.split_at_checked(if is_before { word.len() } else { rest.len().checked_sub(word.len())? })?;
                let (own, other) = if is_before { (first, last) } else { (last, first) };
                let touches_a_word = if is_before {
                    other.starts_with(char::is_alphabetic)
                } else {
                    other.ends_with(char::is_alphabetic)
                };
                (own.to_lowercase() == *word && (!touches_a_word || *word == "+"))
                    .then(|| other.trim_matches([' ', ':', ',']))
            });
            found.map(|shorter| rest = shorter).is_some()
        };
        let (at_most, is_off) = (strip(UP_TO, true), strip(OFF, false));
        let at_least = strip(FROM, true) | strip(AND_UP, false);
        match Written::parse(rest) {
            Some(_) => Self { amount: rest.to_owned().into(), tax, at_least, at_most, is_off, is_free: false },
            None => whole,
        }
    }
}
