//! What a figure is counted in.

use std::fmt;
use std::str::FromStr;

use super::currency::Currency;
use super::numeral::DecimalMark;
use super::serde_text::serde_as_text;

/// The currencies that share a sign or a word, the most common first.
///
/// Ledger entries name these and replay reads them, so a change needs a new version of the rules.
const FAMILIES: &[(&str, &str)] = &[
    (
        "dollar",
        "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP CUP BRL BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD",
    ),
    ("cent", "USD EUR CAD AUD NZD SGD HKD ZAR"),
    ("yen", "JPY CNY"),
    ("krona", "SEK NOK DKK ISK"),
    ("rupee", "INR PKR LKR NPR MUR SCR"),
    ("franc", "CHF XAF XOF XPF CDF BIF DJF GNF KMF RWF"),
    ("peso", "MXN PHP ARS CLP COP UYU DOP CUP"),
    ("dinar", "KWD BHD JOD IQD DZD LYD TND RSD"),
    ("dirham", "AED MAD"),
    ("rial", "SAR IRR QAR OMR YER"),
    ("shilling", "KES TZS UGX SOS"),
    ("leu", "RON MDL"),
    ("lek", "ALL MDL HNL RON"),
    ("kwacha", "ZMW MWK MMK PGK"),
    ("som", "UZS KGS"),
    ("rouble", "RUB BYN"),
    ("bolivar", "BOB VES VED"),
    // Money that has no current code, such as bitcoin or marks. It must be seen, though no price will back it.
    ("other", "XXX"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denomination {
    One(Currency),
    /// One of `FAMILIES`: its name, then its codes.
    Shared(&'static (&'static str, &'static str)),
    Percent,
    /// A number alone, in a field that is known to hold a figure.
    Bare,
}

impl Denomination {
    pub fn currency(self) -> Option<Currency> {
        match self {
            Self::One(currency) => Some(currency),
            _ => None,
        }
    }

    pub fn admits(self, currency: Currency) -> bool {
        match self {
            Self::One(own) => own == currency,
            Self::Shared((_, codes)) => codes.contains(currency.code()),
            Self::Percent => false,
            Self::Bare => true,
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        match (self, other) {
            (Self::Bare, _) | (_, Self::Bare) => true,
            (Self::One(currency), other) | (other, Self::One(currency)) => other.admits(currency),
            (Self::Shared((_, ours)), Self::Shared((_, theirs))) => ours.split(' ').any(|code| theirs.contains(code)),
            (one, other) => one == other,
        }
    }

    pub fn custom(self) -> Option<DecimalMark> {
        match self {
            Self::One(currency) => currency.custom(),
            Self::Shared((_, codes)) => Currency::from_code(codes.get(..3)?)?.custom(),
            Self::Percent | Self::Bare => None,
        }
    }
}

impl FromStr for Denomination {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, FAMILIES.iter().find(|(name, _)| *name == text)) {
            (_, Some(family)) => Ok(Self::Shared(family)),
            ("%", _) => Ok(Self::Percent),
            ("none", _) => Ok(Self::Bare),
            _ => text.parse().map(Self::One),
        }
    }
}

impl fmt::Display for Denomination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::One(currency) => currency.code(),
            Self::Shared((name, _)) => name,
            Self::Percent => "%",
            Self::Bare => "none",
        })
    }
}

serde_as_text!(Denomination, "A currency code, a family of currencies, `%` or `none`.", "dollar");
