//! Reads numbers in words, as they are written and as they are said: `two hundred and five`, `twenty-four ninety-nine`.

use crate::reading::lang::numbers::{NumberWord, NumberWords};
use crate::reading::lang::{Language, en};
use crate::reading::text::tokens::{Gap, Token, is_at};
use crate::types::amount::Amount;
use crate::types::numeral::NumeralValues;

pub struct Spoken {
    /// The two readings differ for the short form, which leaves out either `point` or `hundred`.
    pub readings: NumeralValues,
    pub length: usize,
}

pub fn number(tokens: &[Token], language: Language) -> Option<Spoken> {
    let words = language.numbers();
    let (whole, length) = fraction_of_a_multiplier(tokens, words).or_else(|| whole(tokens, words))?;
    let rest = &tokens[length..];
    let exactly = |amount, length| Spoken { readings: NumeralValues::exactly(amount), length };
    if let Some((digits, more)) = after_the_point(rest, words) {
        return Some(exactly(format!("{whole}.{digits}").parse().ok()?, length + more));
    }
    let Some((cents, more)) = cents(rest, words).filter(|_| (1..1_000).contains(&whole)) else {
        return Some(exactly(whole.into(), length));
    };
    let hundreds = Amount::from(whole * 100 + cents);
    let readings = if whole < 100 {
        NumeralValues { point: hundreds.hundredth(), comma: hundreds }
    } else {
        NumeralValues::exactly(hundreds.hundredth())
    };
    Some(Spoken { readings, length: length + more })
}

fn word_at(tokens: &[Token], at: usize, words: &NumberWords) -> Option<NumberWord> {
    words.get(tokens.get(at).filter(|token| token.gap != Gap::Line)?.form)
}

/// Reads `half a million`, `quarter million` or `half dozen`.
fn fraction_of_a_multiplier(tokens: &[Token], words: &NumberWords) -> Option<(u64, usize)> {
    let (_, parts) = en::FRACTIONS.iter().find(|(word, _)| word.eq_ignore_ascii_case(tokens[0].text))?;
    let at = 1 + tokens[1..]
        .iter()
        .take(2)
        .take_while(|token| token.is(en::BEFORE_A_MULTIPLIER) || token.text == "-")
        .count();
    if let NumberWord::Scale(scale) = word_at(tokens, at, words)? { Some((scale / parts, at + 1)) } else { None }
}

/// Reads the digits of `point nine nine` or of `point ninety-nine`.
fn after_the_point(tokens: &[Token], words: &NumberWords) -> Option<(String, usize)> {
    (word_at(tokens, 0, words)? == NumberWord::Point).then_some(())?;
    let digit = |at| match word_at(tokens, at, words)? {
        NumberWord::Small(digit @ ..10) => char::from_digit(u32::try_from(digit).ok()?, 10),
        NumberWord::Oh => Some('0'),
        _ => None,
    };
    let digits: String = (1..tokens.len()).map_while(digit).collect();
    match digits.len() {
        0 => cents(&tokens[1..], words).map(|(cents, length)| (cents.to_string(), length + 1)),
        count => Some((digits, count + 1)),
    }
}

/// Reads the `ninety-nine` or the `oh four` that follows a whole number.
fn cents(tokens: &[Token], words: &NumberWords) -> Option<(u64, usize)> {
    let start = usize::from(is_at(tokens, 0, "-") && tokens[0].touches_previous());
    match (word_at(tokens, start, words)?, word_at(tokens, start + 1, words)) {
        (NumberWord::Oh, Some(NumberWord::Small(digit @ 1..10))) => Some((digit, start + 2)),
        (NumberWord::Small(10..100), _) => {
            let (cents, length) = whole(&tokens[start..], words).filter(|(cents, _)| *cents < 100)?;
            // In `two ten-pieces` the second number belongs to the noun.
            let is_part_of_a_noun = is_at(tokens, start + length, "-") && tokens[start + length].touches_previous();
            (!is_part_of_a_noun).then_some((cents, start + length))
        }
        _ => None,
    }
}

#[derive(Clone, Copy, Default)]
struct SpokenNumber {
    thousands: u64,
    current: u64,
    last: Option<NumberWord>,
}

impl SpokenNumber {
    /// Returns `None` if the word cannot continue this number.
    fn then(self, word: NumberWord, words: &NumberWords) -> Option<Self> {
        let (tens, is_joined) = (self.current % 100, self.last == Some(NumberWord::And));
        let current = match word {
            NumberWord::Small(20) if words.counts_in_scores && tens == 4 => self.current + 76,
            NumberWord::Small(small) => {
                let has_room = (self.current == 0 && self.last != Some(NumberWord::Small(0)))
                    || (tens == 0 && small < 100 && self.current > 0)
                    || (small < 10 && tens % 10 == 0 && (tens >= 20 || words.counts_in_scores))
                    || (words.counts_in_scores && small < 20 && matches!(tens, 60 | 80))
                    || (words.has_compounds && is_joined && tens < 10 && small >= 20);
                has_room.then_some(self.current + small)?
            }
            NumberWord::Article if self.last.is_none() || (is_joined && tens >= 20) || words.has_compounds => {
                self.current + 1
            }
            NumberWord::Scale(scale @ ..=100) if self.current < 100 => self.current.max(1) * scale,
            NumberWord::Scale(scale) if scale > 100 && (self.current > 0 || self.thousands == 0) => {
                let thousands = self.thousands.saturating_add(self.current.max(1).saturating_mul(scale));
                return Some(Self { thousands, current: 0, last: Some(word) });
            }
            NumberWord::And if self.last.is_some() && !is_joined => self.current,
            _ => return None,
        };
        Some(Self { current, last: Some(word), ..self })
    }
}

fn whole(tokens: &[Token], words: &NumberWords) -> Option<(u64, usize)> {
    let (mut sum, mut read) = (SpokenNumber::default(), None);
    for (at, token) in tokens.iter().enumerate().take_while(|(at, token)| *at == 0 || token.gap != Gap::Line) {
        if token.text == "-" && token.touches_previous() && at > 0 {
            continue;
        }
        let parts = words.parts(token);
        // In German the parts of one number are one word, so `zwei und zwanzig` stays two numbers.
        let may_go_on =
            !parts.is_empty() && (at == 0 || !words.has_compounds || matches!(parts[0], NumberWord::Scale(_)));
        let Some(longer) = parts.iter().try_fold(sum, |sum, part| sum.then(*part, words)).filter(|_| may_go_on) else {
            break;
        };
        // An English `and` joins only after a multiplier, so `twenty and five` is two numbers.
        if sum.last == Some(NumberWord::And) && tokens[at - 1].is(en::AND) && sum.current % 100 != 0 {
            break;
        }
        sum = longer;
        let is_complete = sum.last != Some(NumberWord::And) && (sum.last != Some(NumberWord::Article) || at > 0);
        if is_complete {
            read = Some((sum.thousands.saturating_add(sum.current), at + 1));
        }
    }
    read
}
