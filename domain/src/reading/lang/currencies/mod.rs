//! The signs, codes and words that make a number money.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;

mod cldr;

use crate::reading::text::tokens::{Gap, Token, TokenKind};
use crate::types::currency::Currency;
use crate::types::denomination::{Denomination, Family};

/// No unit takes more tokens than this: `u.s. dollars` has five.
const LONGEST: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitSpelling {
    /// A sign stands before or after the number: `£`, `US$`, `kr`.
    Sign,
    /// A code stands before or after the number: `GBP`.
    Code,
    /// A word stands only after the number: `pounds`, `zł`.
    Word,
    /// The spelling also means something else, so it needs more evidence: `ALL`, `KM`, `won`.
    Doubtful,
    /// The word also means something else, and stands only after the number: `soles`, `libras`.
    DoubtfulWord,
}

#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub denomination: Denomination,
    pub form: UnitSpelling,
    /// The unit is a minor one, such as pence or cents.
    pub minor: bool,
    /// The unit multiplies its number by this much: `MUSD` is a million dollars.
    pub scale: u64,
    /// A doubtful unit may mean any of these currencies, whose codes have commas between them.
    pub codes: &'static str,
}

impl Unit {
    pub fn new(denomination: Denomination, form: UnitSpelling) -> Self {
        Self { denomination, form, minor: false, scale: 1, codes: "" }
    }

    pub fn is_doubtful(&self) -> bool {
        matches!(self.form, UnitSpelling::Doubtful | UnitSpelling::DoubtfulWord)
    }
}

// These tables have what CLDR lacks or leaves doubtful: slang, abbreviations, minor units and the likeliest meaning.
// Each reads `DENOMINATION spelling spelling …`, with `;` between denominations.
// Spellings hold no spaces: `us dollars` is looked up as `usdollars`.

/// These signs count in any letter case.
const SIGNS: &str = "dollar $; GBP £ gb£ uk£ stg; EUR €; yen ¥; INR ₹; rupee ₨ rs rs. ரூ රු रु; KRW ₩; RUB ₽; ILS ₪; VND ₫; UAH ₴; \
    TRY ₺; NGN ₦; PHP ₱; THB ฿; KZT ₸; GEL ₾; CRC ₡; LAK ₭; MNT ₮; PYG ₲; GHS ₵ gh₵; AZN ₼; AMD ֏; AFN ؋; KHR ៛; BDT ৳; \
    rial ﷼; franc ₣; RWF r₣ frw; CHF sfr sfr.; EGP e£; krona kr kr.; IDR rp rp.; KES ksh kshs; TZS tsh; PAB b/.; PEN s/.; XAF fcfa; \
    USD us$ u.s$ u.s.$ $us; CAD ca$ can$ $ca; AUD au$ aus$; NZD nz$; HKD hk$; SGD sg$; TWD nt$; MXN mx$ mex$; DOP rd$; \
    VND vnđ; TTD tt$; GYD gy$; FJD fj$; JPY jp¥; CNY cn¥; other ₿ ƀ";
/// These signs count only as written, and a letter must touch its sign.
/// In `a $5 fee` and `plan C $5` the letter is no part of the sign.
const EXACT_SIGNS: &str = "AUD A$; CAD C$; BRL R$; SGD S$; NAD N$; TOP T$; JMD J$; GYD G$; ZWG Z$; UYU $U; MYR RM; KWD KD; PEN S/; other BTC DEM FRF ITL NLG";
const ANY_CASE_CODES: &str = "USD usd; GBP gbp; EUR eur; CHF chf; CNY cny rmb; INR inr; AUD aud; NZD nzd; JPY jpy; SGD sgd; HKD hkd; \
    SEK sek; NOK nok; DKK dkk; PLN pln; CZK czk; HUF huf; MXN mxn; BRL brl; ZAR zar; AED aed";
/// These words count in any letter case. An ASCII word of four or more letters also takes an `s`.
const WORDS: &str = "dollar dollar buck; GBP pound quid sterling poundsterling poundssterling britishpound; EUR euro евро; JPY yen japaneseyen 円; \
    CNY yuan chineseyuan renminbi 元 块 塊; KRW 원 koreanwon; rupee rupee; INR indianrupee; franc franc; CHF swissfranc; peso peso; \
    MXN mexicanpeso; USD usdollar u.s.dollar americandollar 美元; AUD australiandollar; CAD canadiandollar; NZD newzealanddollar; \
    SGD singaporedollar; HKD hongkongdollar; krona krona kronor krone kroner; TRY lira turkishlira tl; rouble rouble ruble rbl; \
    RUB руб руб. рублей рубля рубль р р.; UAH грн грн. hrn hryvnia; PLN zł zl zloty złotych; CZK kč koruna; HUF forint; leu lei; \
    BGN лв лв. leva; MKD ден; RSD дин; VND đ; BRL reais; ZAR rand; THB baht บาท; MYR ringgit; IDR rupiah; NGN naira; \
    ILS shekel ש״ח ש\"ח ש'ח; dirham dirham درهم dh dhs; dinar dinar دينار د.; rial rial riyal ریال ريال; IRR تومان; EGP جنيه; \
    shilling shilling; som so'm сом сум; AED د.إ; SAR ر.س; QAR ر.ق; OMR ر.ع; KWD د.ك; BHD د.ب .د.ب; JOD د.أ دينارأردني; DZD دج د.ج; \
    MAD د.م; IQD ع.د د.ع; LYD ل.د; SYP ل.س; ERN ናቕፋ; BIF fbu; \
    other bitcoin peseta guilder deutschmark; % % percent pct prozent porciento pourcent";
const EXACT_WORDS: &str = "HUF Ft; CHF Fr.";
const MINOR_WORDS: &str = "GBP pence penny; cent cent cents ¢ céntimos centavos centimes; INR paise";
const DOUBTFUL: &str = "lek L; kwacha K; MWK MK; MMK Ks; BAM KM км; BWP P; GTQ Q; ZAR R; MZN MT; VUV VT; BHD BD; STN Db; MGA Ar; \
    rupee Re; MVR Rf; BTN Nu.; bolivar Bs Bs.; CVE Esc; som som; KRW won; BRL real; CAD cad; TWD NT; ETB Br; BDT Tk; \
    XOF CFA; ILS NIS; RSD din din.; AWG ƒ; CNY 圆 圓; INR र; other kn ATS BEF ESP FIM GRD IEP PTE";
/// These ISO codes are also words or well-known abbreviations.
const WORDLIKE_CODES: &str = "ALL AMD AOA BAM BOB BSD BTN CDF CHE CLP COP CRC CUP CVE DOP ERN GEL GIP KGS MAD MDL MNT MOP MRU NAD NPR \
    PEN PHP SCR SDG SOS SRD SSP STN SVC TMT TOP TRY USN WST XDR XXX YER";

/// These multipliers follow digits in Chinese, Japanese and Korean prices.
pub const MULTIPLIERS: [(&[&str], u64); 3] =
    [(&["千"], 1_000), (&["万", "萬", "만"], 10_000), (&["億", "亿", "억"], 100_000_000)];

struct UnitsByName {
    exact: HashMap<String, Unit>,
    any_case: HashMap<String, Unit>,
}

fn entries(table: &'static str, form: UnitSpelling, minor: bool) -> impl Iterator<Item = (String, Unit)> {
    table.split(';').flat_map(move |row| {
        let mut words = row.split_whitespace();
        let unit = words
            .next()
            .and_then(|name| name.parse().ok())
            .map(|denomination| Unit { minor, ..Unit::new(denomination, form) });
        words.filter_map(move |spelling| Some((spelling.to_owned(), unit?)))
    })
}

static TABLES: LazyLock<UnitsByName> = LazyLock::new(|| {
    let plurals = entries(WORDS, UnitSpelling::Word, false).filter(|(word, _)| word.is_ascii() && word.len() > 3);
    let any_case = (cldr::entries(false).chain(plurals.map(|(word, unit)| (word + "s", unit))))
        .chain(entries(SIGNS, UnitSpelling::Sign, false))
        .chain(entries(ANY_CASE_CODES, UnitSpelling::Code, false))
        .chain(entries(WORDS, UnitSpelling::Word, false))
        .chain(entries(MINOR_WORDS, UnitSpelling::Word, true));
    let any_case: HashMap<_, _> = any_case.collect();
    let is_firm_anyway =
        |spelling: &str| any_case.get(&spelling.to_lowercase()).is_some_and(|unit| !unit.is_doubtful());
    let exact = (cldr::entries(true).filter(|(spelling, _)| !is_firm_anyway(spelling) && coded(spelling).is_none()))
        .chain(entries(EXACT_SIGNS, UnitSpelling::Sign, false))
        .chain(entries(EXACT_WORDS, UnitSpelling::Word, false))
        .chain(entries("GBP p GBp", UnitSpelling::Word, true))
        .chain(entries(DOUBTFUL, UnitSpelling::Doubtful, false));

    let mut exact: HashMap<_, _> = exact.collect();
    // `P` may also mean the Philippine peso, whose own sign is on few keyboards.
    exact.entry("P".into()).and_modify(|unit| unit.codes = "BWP,PHP");
    UnitsByName { exact, any_case }
});

/// Reads a unit that is built on an ISO code: `GBP`, `CAD$` or `MUSD`.
fn coded(spelling: &str) -> Option<Unit> {
    let unit = |code: &str, form, scale| {
        Currency::from_code(code).map(|currency| Unit { scale, ..Unit::new(Denomination::One(currency), form) })
    };
    if let Some(code) = spelling.strip_suffix('$').or_else(|| spelling.strip_prefix('$')) {
        return unit(&code.to_ascii_uppercase(), UnitSpelling::Sign, 1);
    }
    match spelling.split_at_checked(1) {
        _ if !(3..=4).contains(&spelling.len()) => None,
        Some(("M", code)) if code.len() == 3 && ANY_CASE_CODES.contains(code) => {
            unit(code, UnitSpelling::Word, 1_000_000)
        }
        Some(("k" | "K", code)) if code.len() == 3 && ANY_CASE_CODES.contains(code) => {
            unit(code, UnitSpelling::Word, 1_000)
        }
        _ if spelling.len() == 3 && WORDLIKE_CODES.contains(spelling) => unit(spelling, UnitSpelling::Doubtful, 1),
        _ => unit(spelling, UnitSpelling::Code, 1),
    }
}

fn spelled(tokens: &[Token]) -> Option<Unit> {
    const LONGEST_BYTES: usize = 48;
    let broken = tokens.iter().any(|token| token.kind == TokenKind::Numeral)
        || tokens[1..].iter().any(|token| token.gap == Gap::Line);
    if broken || tokens.iter().map(|token| token.text.len()).sum::<usize>() > LONGEST_BYTES {
        return None;
    }
    // Every number has its neighbours tried up to ten ways, so the spelling is built on the stack.
    let (mut written, mut length) = ([0; LONGEST_BYTES], 0);
    for token in tokens {
        written[length..][..token.text.len()].copy_from_slice(token.text.as_bytes());
        length += token.text.len();
    }
    let spelling = std::str::from_utf8(&written[..length]).ok()?;
    let touching = tokens[1..].iter().all(Token::touches_previous);
    let exact = || touching.then(|| TABLES.exact.get(spelling).copied())?;
    let any_case = || {
        let lowered: Cow<str> =
            if spelling.contains(char::is_uppercase) { spelling.to_lowercase().into() } else { spelling.into() };
        let unit = TABLES.any_case.get(&*lowered).copied()?;
        // `US $5` names the dollar, but `save us $5` and `can $5 cover it` do not.
        let named_apart = tokens[0].text.chars().all(char::is_uppercase) && tokens[0].text.len() > 1;
        (touching || unit.form == UnitSpelling::Word || named_apart).then_some(unit)
    };
    let code = || {
        let unit = coded(spelling)?;
        let code_apart = tokens.len() == 2
            && tokens.iter().any(|token| coded(token.text).is_some_and(|code| code.form == UnitSpelling::Code));
        (touching || code_apart).then_some(unit)
    };
    let known = exact().or_else(|| match any_case() {
        Some(firm) if !firm.is_doubtful() => Some(firm),
        doubtful => code().or(doubtful),
    });
    known.or_else(|| unlisted_sign(spelling)).or_else(|| code_in_lower_case(spelling).filter(|_| touching))
}

/// `kes` is as likely a word of some language, so it needs more evidence than `KES`.
fn code_in_lower_case(spelling: &str) -> Option<Unit> {
    let letters: [u8; 3] = spelling.as_bytes().try_into().ok()?;
    let unit = coded(std::str::from_utf8(&letters.map(|letter| letter.to_ascii_uppercase())).ok()?)?;
    (unit.form == UnitSpelling::Code).then_some(Unit { form: UnitSpelling::DoubtfulWord, ..unit })
}

/// Unicode's block of currency signs also has those of withdrawn and of new currencies.
fn unlisted_sign(spelling: &str) -> Option<Unit> {
    let sign = spelling.parse::<char>().ok()?;
    ('\u{20a0}'..='\u{20cf}')
        .contains(&sign)
        .then(|| Unit::new(Denomination::Shared(Family::Other), UnitSpelling::Sign))
}

/// Returns the longest unit that these tokens start with, and its length.
pub fn starting(tokens: &[Token]) -> Option<(Unit, usize)> {
    let most =
        tokens.iter().take(LONGEST).take_while(|token| token.kind != TokenKind::Numeral && token.text != ",").count();
    (1..=most).rev().find_map(|length| Some((spelled(&tokens[..length])?, length)))
}

/// Returns the longest unit that these tokens end with and that may stand before a number, and its length.
pub fn ending(tokens: &[Token]) -> Option<(Unit, usize)> {
    // In a script that runs from right to left, a word that is shown after the number may be stored before it.
    let runs_leftwards = tokens.last()?.text.starts_with(|c| matches!(c, '\u{590}'..='\u{6ff}'));
    let leads =
        |unit: &Unit| unit.form != UnitSpelling::DoubtfulWord && (unit.form != UnitSpelling::Word || runs_leftwards);
    // Of the units that may lead a number, only the likes of `US $` and `$ CAD` have a space in them.
    let is_one_piece = |length: &usize| {
        let piece = &tokens[tokens.len() - length..];
        piece[1..].iter().all(Token::touches_previous)
            || !piece.iter().any(|token| token.text.contains(char::is_lowercase))
    };
    (1..=LONGEST.min(tokens.len()))
        .rev()
        .filter(is_one_piece)
        .find_map(|length| Some((spelled(&tokens[tokens.len() - length..]).filter(leads)?, length)))
}

#[cfg(test)]
#[test]
fn every_row_names_a_denomination() {
    for table in [SIGNS, EXACT_SIGNS, ANY_CASE_CODES, WORDS, EXACT_WORDS, MINOR_WORDS, DOUBTFUL] {
        for row in table.split(';') {
            assert!(row.split_whitespace().next().unwrap().parse::<Denomination>().is_ok(), "{row}");
        }
    }
}
