//! The unit that a figure is counted in: a currency, a family of currencies, a percentage or none.

use std::fmt;
use std::str::FromStr;

use super::currency::Currency;
use super::serde_text::{serde_as_text, string_enum};

string_enum! {
    /// A sign or a word that several currencies share. The rules say which.
    Family {
        Dollar = "dollar",
        Cent = "cent",
        Yen = "yen",
        Krona = "krona",
        Rupee = "rupee",
        Franc = "franc",
        Peso = "peso",
        Dinar = "dinar",
        Dirham = "dirham",
        Rial = "rial",
        Shilling = "shilling",
        Leu = "leu",
        Lek = "lek",
        Kwacha = "kwacha",
        Som = "som",
        Rouble = "rouble",
        Bolivar = "bolivar",
        /// Money that has no current code, such as bitcoin or marks. It must be seen, though no price will back it.
        Other = "other",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Denomination {
    One(Currency),
    Shared(Family),
    Percent,
    /// The figure is a number alone, in a field that is known to hold a figure.
    Bare,
}

impl Denomination {
    pub fn currency(self) -> Option<Currency> {
        match self {
            Self::One(currency) => Some(currency),
            _ => None,
        }
    }
}

impl FromStr for Denomination {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, Family::ALL.iter().find(|family| family.as_str() == text)) {
            (_, Some(family)) => Ok(Self::Shared(*family)),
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
            Self::Shared(family) => family.as_str(),
            Self::Percent => "%",
            Self::Bare => "none",
        })
    }
}

serde_as_text!(Denomination, "A currency code, a family of currencies, `%` or `none`.", "dollar");
