//! ISO 4217 currencies, and how their amounts are written.

use std::fmt;
use std::str::FromStr;

use super::amount::Amount;
use super::numeral::DecimalMark;
use super::prose::excerpt;
use super::serde_text::serde_as_text;
use super::stored;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Currency([u8; 3]);

impl Currency {
    pub fn from_code(code: &str) -> Option<Self> {
        iso_currency::Currency::from_code(code).and_then(|_| Self::unchecked(code))
    }

    fn unchecked(code: &str) -> Option<Self> {
        code.as_bytes().try_into().ok().map(Self)
    }

    pub fn code(&self) -> &str {
        std::str::from_utf8(&self.0).unwrap_or("XXX")
    }

    /// Returns the decimals for showing and importing. A verdict uses its rules' tables, and never this or `custom`.
    pub fn decimals(self) -> u32 {
        iso_currency::Currency::from_code(self.code()).and_then(|known| known.exponent()).map_or(2, u32::from)
    }

    /// Returns the decimal mark that is usual where this currency is at home, or `None` if customs differ.
    pub fn custom(self) -> Option<DecimalMark> {
        use iso_currency::Currency::*;
        match iso_currency::Currency::from_code(self.code())? {
            EUR | ZAR => None,
            ALL | AMD | AOA | ARS | AZN | BAM | BGN | BOB | BRL | BYN | CLP | COP | CRC | CZK | DKK | GEL | HRK
            | HUF | IDR | ISK | KGS | KZT | MDL | MKD | MZN | NOK | PLN | PYG | RON | RSD | RUB | SEK | TRY | UAH
            | UYU | UZS | VED | VES | VND | XAF | XOF => Some(DecimalMark::Comma),
            _ => Some(DecimalMark::Point),
        }
    }

    /// Writes the amount like `£1,299.00` or `SEK 1299.00`. The figure scan reads the text back as the same amount.
    pub fn display(self, amount: Amount) -> String {
        let mut digits = amount.grouped(self.decimals());
        if self.custom() != Some(DecimalMark::Point) {
            // In this currency `1,299` and `1.299` could each be misread, so neither is written.
            digits.retain(|c| c != ',');
            if digits.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 3) {
                digits.push('0');
            }
        }
        match self.code() {
            "GBP" => ["£", &digits].concat(),
            "USD" => ["$", &digits].concat(),
            "EUR" => ["€", &digits].concat(),
            "JPY" => ["¥", &digits].concat(),
            "INR" => ["₹", &digits].concat(),
            code => [code, " ", &digits].concat(),
        }
    }
}

impl FromStr for Currency {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A currency may have been withdrawn since its code was stored.
        let known = if stored::is_being_read() { Self::unchecked(text) } else { Self::from_code(text) };
        known.or_else(|| Self::from_code(&text.trim().to_ascii_uppercase())).ok_or_else(|| {
            format!("`{}` is not a currency. Write an ISO 4217 code such as GBP, USD or EUR.", excerpt(text))
        })
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

serde_as_text!(Currency, "An ISO 4217 code.", "GBP", |currency, serializer| serializer.serialize_str(currency.code()));
