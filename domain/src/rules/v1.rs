//! Version 1 of the rules. It is released, so nothing here may change.

use std::time::Duration;

use super::Rules;
use crate::types::denomination::Family;
use crate::types::period::Period;

pub const V1: Rules = Rules {
    version: 1,
    send_within: Duration::from_secs(3600),
    cart_commit_within: Duration::from_secs(15 * 60),
    unbacked_listed: 50,
    period_words: &[
        (Period::Hour, "hour hr h", "hourly"),
        (Period::Day, "day d", "daily"),
        (Period::Week, "week wk", "weekly pw"),
        (Period::Month, "month mo mth mon m", "monthly pcm"),
        (Period::Quarter, "quarter qtr", "quarterly"),
        (Period::Year, "year yr annum y", "yearly annually annual pa"),
    ],
    percent_units: &["%", "percent", "per cent", "pct"],
    minor_units: &[
        (0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"),
        (3, "BHD IQD JOD KWD LYD OMR TND"),
        (4, "CLF UYW"),
    ],
    decimal_comma: "ALL AMD AOA ARS AZN BAM BGN BOB BRL BYN CLP COP CRC CZK DKK GEL HRK HUF IDR ISK KGS KZT MDL MKD \
        MZN NOK PLN PYG RON RSD RUB SEK TRY UAH UYU UZS VED VES VND XAF XOF",
    either_decimal_mark: "EUR ZAR",
    families: &[
        (
            Family::Dollar,
            "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP CUP BRL \
            BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD",
        ),
        (Family::Cent, "USD EUR CAD AUD NZD SGD HKD ZAR"),
        (Family::Yen, "JPY CNY"),
        (Family::Krona, "SEK NOK DKK ISK"),
        (Family::Rupee, "INR PKR LKR NPR MUR SCR"),
        (Family::Franc, "CHF XAF XOF XPF CDF BIF DJF GNF KMF RWF"),
        (Family::Peso, "MXN PHP ARS CLP COP UYU DOP CUP"),
        (Family::Dinar, "KWD BHD JOD IQD DZD LYD TND RSD"),
        (Family::Dirham, "AED MAD"),
        (Family::Rial, "SAR IRR QAR OMR YER"),
        (Family::Shilling, "KES TZS UGX SOS"),
        (Family::Leu, "RON MDL"),
        (Family::Lek, "ALL MDL HNL RON"),
        (Family::Kwacha, "ZMW MWK MMK PGK"),
        (Family::Som, "UZS KGS"),
        (Family::Rouble, "RUB BYN"),
        (Family::Bolivar, "BOB VES VED"),
        (Family::Other, "XXX"),
    ],
    unit_in_quote,
    reads_ties: false,
    claims_per_figure: 0,
    rough_percent: 0,
    refuses_repeated_keys: false,
    auditor_may_own: true,
    period_lengths: &[],
    formulas: None,
};

const GROUP_SEPARATORS: [char; 8] = ['.', ',', '\'', '’', ' ', '\u{a0}', '\u{202f}', '\u{2009}'];

fn unit_in_quote(quoted: &str) -> Option<&str> {
    let quoted = quoted.trim();
    let unit = quoted.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-' || GROUP_SEPARATORS.contains(&c));
    let numeral = quoted[..quoted.len() - unit.len()].trim_end();
    let unsigned = numeral.strip_prefix('-').unwrap_or(numeral);
    ['.', ','].into_iter().any(|mark| is_numeral(unsigned, mark)).then_some(unit)
}

fn is_numeral(text: &str, decimal_mark: char) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = text.split_once(decimal_mark).unwrap_or((text, ""));
    let is_grouped_by = |separator: char| match &whole.split(separator).collect::<Vec<_>>()[..] {
        groups @ [first, middle @ .., last] => {
            let in_groups_of = |size| first.len() <= size && middle.iter().all(|group| group.len() == size);
            groups.iter().all(|group| is_digits(group))
                && first.starts_with(|c| c != '0')
                && last.len() == 3
                && (in_groups_of(3) || (separator == ',' && in_groups_of(2)))
        }
        _ => false,
    };
    is_digits(fraction)
        && !(whole.is_empty() && fraction.is_empty())
        && (is_digits(whole) || GROUP_SEPARATORS.into_iter().any(is_grouped_by))
}
