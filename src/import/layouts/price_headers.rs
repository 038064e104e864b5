//! What a price column's header says beside "price": `Price (GBP)`, `Monthly USD`, `Day rate £/hr`.

use super::fields::{Field, named, squeezed};
use crate::import::cells::periods;
use domain::reading::denomination_named;
use domain::types::amount::Amount;
use domain::types::denomination::Denomination;
use domain::types::names::{Label, slug};
use domain::types::period::Period;

/// What may follow a slash. `Price / International` is for a market.
const UNITS: &str = "seat user person head license licence kg g lb oz l litre liter ml m m2 m² sqm sqft ft km mile box pack case gb kwh";
const CHARGES: [&str; 4] = ["fee", "charge", "cost", "subscription"];
/// Words that mark a price which the buyer does not pay today.
const NOT_PAID: &str = "compare cost old was previous original rrp msrp map shipping date pricing measure type view id";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PriceHeader {
    pub currency: Option<Denomination>,
    pub per: Option<Label>,
    /// The `annually` of `per month, billed annually`.
    pub billed: Option<Period>,
    /// What a number with no sign counts, as in `Price (pence)` or `£000`.
    pub scale: Option<Amount>,
    /// Squeezed.
    pub other_words: String,
}

fn words(name: &str) -> Vec<String> {
    let short = [("p.a.", "pa"), ("p/a", "pa"), ("p/m", "pcm"), ("p/w", "pw"), ("p/h", "hourly")];
    let spelled =
        |word| short.iter().find(|(short, _)| str::eq_ignore_ascii_case(word, short)).map_or(word, |(_, long)| *long);
    let name = name
        .trim_start_matches("g:")
        .split([' ', '(', ')'])
        .map(spelled)
        .collect::<Vec<_>>()
        .join(" ")
        .replace("kWh", "kwh");
    let mut spaced = String::new();
    for c in name.chars() {
        let starts_a_word = c.is_uppercase() && spaced.ends_with(char::is_lowercase);
        spaced
            .extend((starts_a_word || c == '/').then_some(' ').into_iter().chain([c]).chain((c == '/').then_some(' ')));
    }
    spaced
        .split([' ', '\n', '(', ')', '[', ']', '_', ',', '-', ':'])
        .filter(|word| !word.is_empty() && *word != "in")
        .map(str::to_owned)
        .collect()
}

impl PriceHeader {
    pub fn of(name: &str) -> Self {
        let (mut header, mut units, mut implied) = (Self::default(), Vec::new(), None);
        let mut words = words(name).into_iter().peekable();
        while let Some(word) = words.next() {
            let lowered = word.to_lowercase();
            let is_a_unit = |next: &String| {
                periods::period(next).is_some() || UNITS.split(' ').any(|unit| unit.eq_ignore_ascii_case(next))
            };
            let unit = match &*lowered {
                "per" => words.next(),
                "/" | "a" | "pro" | "par" => words.next_if(is_a_unit),
                _ => None,
            };
            // `Year` alone may be the year that it was made in.
            let is_an_adverb = lowered.ends_with("ly") || ["annual", "pcm", "pw", "pa"].contains(&&*lowered);
            let qualifies_next =
                words.peek().is_some_and(|next| ["rate", "price", "fee"].contains(&&*next.to_lowercase()));
            if let Some(unit) = unit {
                let counted = words.next_if(|_| {
                    unit.ends_with(|c: char| c.is_ascii_digit()) && unit.starts_with(|c: char| c.is_ascii_digit())
                });
                units.push(counted.map_or(unit.to_lowercase(), |counted| format!("{unit} {}", counted.to_lowercase())));
            } else if let Some(billing) =
                words.next_if(|next| ["billed", "paid"].contains(&&*lowered) && periods::period(next).is_some())
            {
                header.billed = periods::period(&billing);
            } else if periods::period(&word).is_some() && (is_an_adverb || qualifies_next) {
                implied = Some(lowered);
            } else if let Some((scale, sign)) = scale(&word) {
                header.scale = Some(scale);
                header.currency = header.currency.or(sign);
            } else if let Some(currency) = denomination_named(&word) {
                header.currency = [header.currency, Some(currency)]
                    .into_iter()
                    .flatten()
                    .max_by_key(|sign| sign.currency().is_some());
            } else {
                header.other_words += &squeezed(&word);
            }
        }
        match units.iter().find_map(|unit| periods::period(unit)) {
            Some(_) => {
                header.billed = header
                    .billed
                    .or(implied.as_deref().and_then(periods::period).filter(|period| *period > Period::Week))
            }
            None => units.extend(implied),
        }
        Self { per: periods::per(&units.join(" per ")), ..header }
    }

    /// The price or the sale price, if its other words name one.
    pub fn field(&self) -> Option<(Field, usize)> {
        named(&self.other_words).filter(|(field, _)| matches!(field, Field::Value | Field::SalePrice))
    }

    /// `Monthly`, `EUR`, `Annual fee`: a price, where no other column is.
    pub fn may_be_a_price(&self) -> bool {
        (self.currency.is_some() || self.per.is_some() || self.billed.is_some())
            && (self.other_words.is_empty() || CHARGES.contains(&&*self.other_words))
    }

    /// What tells its claims from those of the other columns: for their keys, and for their statements.
    pub fn apart_from(&self, all: &[Self], name: &str) -> (String, Option<String>) {
        let differs = |part: fn(&Self) -> String| all.iter().any(|other| part(other) != part(self)).then(|| part(self));
        let per = differs(|header| header.per.as_deref().unwrap_or("").into()).filter(|per| !per.is_empty());
        let billed = self.billed.map(|period| format!("billed {}", adverb(period))).filter(|_| all.len() > 1);
        let currency = differs(|header| {
            header.currency.and_then(|sign| sign.currency()).map_or(String::new(), |currency| currency.to_string())
        });
        let is_twinned = all
            .iter()
            .filter(|other| (other.currency, &other.per, other.billed) == (self.currency, &self.per, self.billed))
            .count()
            > 1;
        let period = per.map(|per| periods::period(&per).map_or(format!("per {per}"), |period| adverb(period).into()));
        let words: Vec<String> =
            if is_twinned { vec![name.into()] } else { period.into_iter().chain(billed).collect() };
        let parts = words.iter().chain(&currency).map(|part| slug(part)).filter(|part| !part.is_empty());
        (parts.flat_map(|part| [".".into(), part]).collect(), Some(words.join(", ")).filter(|words| !words.is_empty()))
    }
}

/// `pence`, `cents`, `£k` or `$000s`, with the currency that it implies.
fn scale(word: &str) -> Option<(Amount, Option<Denomination>)> {
    let hundredth = Amount::from(1).hundredth();
    match &*word.to_lowercase() {
        "pence" => return Some((hundredth, denomination_named("GBP"))),
        "p" if word == "p" => return Some((hundredth, denomination_named("GBP"))),
        "cent" | "cents" | "ct" | "¢" => return Some((hundredth, None)),
        "thousands" => return Some((1000.into(), None)),
        _ => {}
    }
    let sign = ["000s", "000", "k"].iter().find_map(|ending| word.strip_suffix(ending))?.trim_end_matches(['\'', '’']);
    let named = denomination_named(sign).filter(|_| !sign.contains(char::is_alphabetic));
    (sign.is_empty() || named.is_some()).then(|| (1000.into(), named))
}

pub fn adverb(period: Period) -> &'static str {
    match period {
        Period::Hour => "hourly",
        Period::Day => "daily",
        Period::Week => "weekly",
        Period::Month => "monthly",
        Period::Quarter => "quarterly",
        Period::Year => "annually",
    }
}

/// Whether it is some price that a buyer may pay.
pub fn is_another_price(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    name.contains("price") && !words.any(|word| NOT_PAID.split(' ').any(|known| known == word))
}
