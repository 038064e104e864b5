//! Reads the number that starts at a token: `1 299,00`, `1.2k`, `twenty-nine`, `a quarter million`.

use crate::reading::tokens::{Gap, Kind, Token, is_at};
use crate::reading::units;
use crate::types::amount::Amount;
use crate::types::numeral::Readings;

/// No number needs more tokens, and the bound keeps the scan linear.
const LONGEST: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub readings: Readings,
    /// In tokens.
    pub length: usize,
    pub in_words: bool,
    /// The `k` or `million` that it ended with, or 1.
    pub scale: u64,
    /// Written with two decimals or with groups, as prices are.
    pub price_like: bool,
}

pub fn starting(tokens: &[Token], after_unit: bool) -> Option<Number> {
    let tokens = &tokens[..tokens.len().min(LONGEST)];
    match tokens.first()?.kind {
        Kind::Numeral => Some(scaled(in_digits(tokens, after_unit)?, tokens, after_unit)),
        Kind::Word => in_words(tokens),
        Kind::Sign => None,
    }
}

fn in_digits(tokens: &[Token], after_unit: bool) -> Option<Number> {
    let mut numeral = tokens[0].text.to_owned();
    let mut readings = Readings::of(&numeral).or_else(|| Readings::of(salvaged(&numeral, after_unit)))?;
    let mut length = 1;
    while let Some(group) = tokens.get(length).filter(|next| next.kind == Kind::Numeral && next.gap == Gap::Space) {
        // In `£29 100 seats` the second number counts something else.
        let counts_things = after_unit
            && tokens.get(length + 1).is_some_and(|next| next.kind == Kind::Word && next.text.ends_with('s'));
        let longer = format!("{numeral} {}", group.text);
        let Some(joined) = Readings::of(&longer).filter(|_| !counts_things) else { break };
        (numeral, readings, length) = (longer, joined, length + 1);
    }
    // `$119. 95`, where markup set the cents apart and nothing but a unit follows them.
    if let [mark, cents, rest @ ..] = &tokens[length..]
        && (mark.is(". ,")
            && mark.touches_previous()
            && cents.kind == Kind::Numeral
            && cents.text.len() == 2
            && cents.gap == Gap::Space)
        && (if after_unit {
            rest.is_empty()
        } else {
            units::starting(rest).is_some_and(|(_, unit)| unit == rest.len())
        })
        && let Some(joined) = Readings::of(&format!("{numeral}{}{}", mark.text, cents.text))
    {
        (readings, length) = (joined, length + 2);
    }
    let price_like = numeral.rsplit_once(['.', ',', ' ', '\'']).is_some_and(|(_, tail)| tail.len() >= 2);
    Some(Number { readings, length, in_words: false, scale: 1, price_like })
}

/// Of a run like `29,30,31`, the part next to the unit.
fn salvaged(numeral: &str, after_unit: bool) -> &str {
    let mut parts = numeral.split(['.', ',', '\'']).filter(|part| !part.is_empty());
    (if after_unit { parts.next() } else { parts.next_back() }).unwrap_or(numeral)
}

fn scaled(number: Number, tokens: &[Token], after_unit: bool) -> Number {
    let Some(next) = tokens.get(number.length).filter(|next| next.gap != Gap::Line) else { return number };
    let has_unit = || after_unit || units::starting(&tokens[number.length + 1..]).is_some();
    // `15 k€`.
    let is_part_of_unit = tokens.get(number.length + 1).is_some_and(|sign| sign.touches_previous() && sign.is("€ £ $"));
    let abbreviated = || match next.text {
        "k" | "K" if is_part_of_unit => Some(1_000),
        "m" | "M" if is_part_of_unit => Some(1_000_000),
        "k" | "K" if next.touches_previous() => Some(1_000),
        "m" | "M" | "MM" if next.touches_previous() => Some(1_000_000),
        "b" | "B" if next.touches_previous() => Some(1_000_000_000),
        _ => None,
    };
    match scale_word(next).or_else(abbreviated).filter(|_| has_unit()) {
        Some(scale) => {
            let readings = number.readings.map(|amount| amount.times(scale).map(Amount::without_trailing_zeros));
            Number { readings, length: number.length + 1, scale, ..number }
        }
        None => number,
    }
}

/// In ASCII lower case. `None` if it is longer than any word for a number.
fn lowered<'a>(token: &Token, buffer: &'a mut [u8; 12]) -> Option<&'a mut [u8]> {
    let word = buffer.get_mut(..token.text.len())?;
    word.copy_from_slice(token.text.as_bytes());
    word.make_ascii_lowercase();
    Some(word)
}

fn scale_word(token: &Token) -> Option<u64> {
    Some(match std::str::from_utf8(lowered(token, &mut [0; 12])?).ok()? {
        "hundred" => 100,
        "thousand" | "千" => 1_000,
        "万" | "萬" | "만" => 10_000,
        "lakh" | "lakhs" | "lac" => 100_000,
        "million" | "mn" | "mio" | "mln" => 1_000_000,
        "crore" | "crores" | "cr" => 10_000_000,
        "億" | "亿" | "억" => 100_000_000,
        "billion" | "bn" => 1_000_000_000,
        "trillion" | "tn" => 1_000_000_000_000,
        _ => return None,
    })
}

fn small_word(token: &Token) -> Option<u64> {
    // Every word of a message comes here, and its first letter rules out half of them.
    token
        .text
        .bytes()
        .next()
        .filter(|first| matches!(first.to_ascii_lowercase(), b'e' | b'f' | b'n' | b'o' | b's' | b't' | b'z'))?;
    Some(match &*lowered(token, &mut [0; 12])? {
        b"zero" => 0,
        b"one" => 1,
        b"two" => 2,
        b"three" => 3,
        b"four" => 4,
        b"five" => 5,
        b"six" => 6,
        b"seven" => 7,
        b"eight" => 8,
        b"nine" => 9,
        b"ten" => 10,
        b"eleven" => 11,
        b"twelve" => 12,
        b"thirteen" => 13,
        b"fourteen" => 14,
        b"fifteen" => 15,
        b"sixteen" => 16,
        b"seventeen" => 17,
        b"eighteen" => 18,
        b"nineteen" => 19,
        b"twenty" => 20,
        b"thirty" => 30,
        b"forty" => 40,
        b"fifty" => 50,
        b"sixty" => 60,
        b"seventy" => 70,
        b"eighty" => 80,
        b"ninety" => 90,
        _ => return None,
    })
}

fn in_words(tokens: &[Token]) -> Option<Number> {
    let (amount, length) = fraction_of_scale(tokens).or_else(|| whole_in_words(tokens))?;
    Some(Number { readings: Readings::exactly(amount), length, in_words: true, scale: 1, price_like: false })
}

/// `half a million`, `quarter million`.
fn fraction_of_scale(tokens: &[Token]) -> Option<(Amount, usize)> {
    let parts = match tokens[0].text {
        "half" | "Half" => 2,
        "quarter" | "Quarter" => 4,
        _ => return None,
    };
    let at = 1 + tokens[1..].iter().take(2).take_while(|token| token.is("of a")).count();
    Some(((scale_word(tokens.get(at)?)? / parts).into(), at + 1))
}

fn whole_in_words(tokens: &[Token]) -> Option<(Amount, usize)> {
    let a_scale = tokens[0].text.eq_ignore_ascii_case("a") && tokens.get(1).and_then(scale_word).is_some();
    let mut current = if a_scale { 1 } else { small_word(&tokens[0])? };
    let (mut total, mut length) = (0_u64, 1);
    loop {
        let after_scale = scale_word(&tokens[length - 1]).is_some();
        let at = length + usize::from(is_at(tokens, length, if after_scale { "and" } else { "-" }));
        let Some(next) = tokens.get(at).filter(|next| next.gap != Gap::Line) else { break };
        match (small_word(next), scale_word(next)) {
            (Some(small), _) if after_scale || (small < 10 && current % 100 >= 20 && current % 10 == 0) => {
                current += small
            }
            (_, Some(100)) if current > 0 && current < 100 => current *= 100,
            (_, Some(scale)) if current > 0 => {
                (total, current) = (total.saturating_add(current.saturating_mul(scale)), 0)
            }
            _ => break,
        }
        length = at + 1;
    }
    Some((total.saturating_add(current).into(), length))
}
