//! What a price column's header says beside "price": `Price (GBP)`, `Monthly USD`, `Day rate £/hr`.

use sha2::{Digest, Sha256};

use super::fields::{Field, is_among, named, squeezed};
use crate::import::cells::periods;
use crate::import::cells::qualifiers::without_tax;
use domain::claim::value::Tax;
use domain::reading::denomination_named;
use domain::types::amount::Amount;
use domain::types::currency::Currency;
use domain::types::denomination::Denomination;
use domain::types::names::{Label, slug};
use domain::types::period::Period;

/// Only a period or one of these words is a unit after a slash. `Price / International` is for a market.
const UNITS: &str = "seat user person head license licence kg g lb oz l litre liter ml m m2 m² sqm sqft ft km mile box pack case gb kwh";
const CHARGES: [&str; 4] = ["fee", "charge", "cost", "subscription"];
/// These are the squeezed headers of a column that says which price list a row is on.
pub const PRICE_LISTS: &str = "pricelist pricelistname pricetype pricebook pricelevel";
/// These words mark a column that is not the price which the buyer pays today.
const NOT_PAID: &str = "compare cost old was previous original rrp msrp map shipping date pricing measure type view id";
const FOR_BUYING: [&str; 4] = ["purchase", "buy", "supplier", "vendor"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PriceHeader {
    pub currency: Option<Denomination>,
    pub per: Option<Label>,
    /// This is the billing period, such as the `annually` of `per month, billed annually`.
    pub billed: Option<Period>,
    /// The column's numbers are multiplied by this, as under `Price (pence)` or `£000`.
    pub scale: Option<Amount>,
    /// The column counts the smallest unit of whichever currency the row has.
    pub in_minor_units: bool,
    pub tax: Option<Tax>,
    /// The column holds starting prices.
    pub at_least: bool,
    /// The header's remaining words are joined here, squeezed.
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
        let (name, tax) = without_tax(name);
        let mut words = words(&name).into_iter().peekable();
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
            } else if ["from", "starting", "starts", "min", "minimum", "ab", "desde", "vanaf"].contains(&&*lowered) {
                header.at_least = true;
            } else if lowered == "minor" {
                header.in_minor_units = true;
                words.next_if(|next| next.to_lowercase().starts_with("unit"));
            } else if let Some((scale, sign)) = scale(&word) {
                header.scale = Some(scale);
                header.currency = header.currency.or(sign);
            } else if let Some(currency) = denomination_named(&word).or_else(|| code_after(&header.other_words, &word))
            {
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
        Self { per: periods::per(&units.join(" per ")), tax, ..header }
    }

    /// Returns the field for the price or the sale price, and its rank, if the header's other words name one.
    pub fn field(&self) -> Option<(Field, usize)> {
        named(&self.other_words).filter(|(field, _)| matches!(field, Field::Value | Field::SalePrice))
    }

    /// Returns whether a header such as `Monthly`, `EUR` or `Annual fee` may be the price, if no other column is.
    pub fn may_be_a_price(&self) -> bool {
        (self.currency.is_some() || self.per.is_some() || self.billed.is_some())
            && (self.other_words.is_empty() || CHARGES.contains(&&*self.other_words))
    }

    /// Returns what tells this column's claims from the other columns': an ending for keys, and words for statements.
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
        let words: Vec<String> = if is_twinned {
            vec![name.trim_start_matches("Variant Price ").into()]
        } else {
            period.into_iter().chain(billed).collect()
        };
        // A header in another script has no letter that a key may have.
        let spelled = |part: &String| match slug(part) {
            plain if plain.is_empty() && !part.is_empty() => hex::encode(&Sha256::digest(part)[..4]),
            plain => plain,
        };
        let parts = words.iter().chain(&currency).map(spelled).filter(|part| !part.is_empty());
        (parts.flat_map(|part| [".".into(), part]).collect(), Some(words.join(", ")).filter(|words| !words.is_empty()))
    }
}

/// Reads a currency's code such as the `cop` of `precio_cop`. Only the word for price before it shows that it is one.
fn code_after(other_words: &str, word: &str) -> Option<Denomination> {
    let is_a_word = "all top try cup pen bob gel mop sos".contains(&word.to_lowercase());
    let follows_price = named(other_words).is_some_and(|(field, _)| field == Field::Value);
    Currency::from_code(&word.to_uppercase()).filter(|_| follows_price && !is_a_word).map(Denomination::One)
}

/// Reads a scale such as `pence`, `cents`, `£k` or `$000s`, with the currency that it implies.
fn scale(word: &str) -> Option<(Amount, Option<Denomination>)> {
    let hundredth = Amount::from(1).hundredth();
    match &*word.to_lowercase() {
        "pence" => return Some((hundredth, denomination_named("GBP"))),
        "p" if word == "p" => return Some((hundredth, denomination_named("GBP"))),
        "cent" | "cents" | "ct" | "¢" => return Some((hundredth, None)),
        "thousands" | "thousand" | "k" | "rb" | "ribu" => return Some((1000.into(), None)),
        "lakh" | "lakhs" => return Some((100_000.into(), None)),
        "million" | "millions" | "juta" => return Some((1_000_000.into(), None)),
        "crore" | "crores" => return Some((10_000_000.into(), None)),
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

/// Returns whether the header names some price that a buyer may pay.
pub fn is_another_price(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    name.contains("price")
        && !FOR_BUYING.iter().any(|start| name.starts_with(start))
        && !is_among(PRICE_LISTS, &name)
        && !words.any(|word| NOT_PAID.split(' ').any(|known| known == word))
}
