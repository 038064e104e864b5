//! The numbers in a text that may say which tier is meant: `60 seats`, `50+`, `11–25`, `over 200`.

use super::cues::Cue;
use super::mentions::Mention;
use super::text::{Text, within};
use super::tokens::Kind;
use super::when::month_at;
use super::words::Word;
use super::{Found, number};
use crate::rules::CURRENT;
use crate::types::period::Period;

const MOST: usize = 200;
const MEASURES: &str =
    "gb mb tb mbps kg g gsm oz lb lbs mm cm m km ft sq ml l w v mah mp dpi star stars am pm minute minutes inch inches";
const BEFORE_A_SIZE: &str = "but and from at of for to first next last remaining other need want take buy get add adding are re be have has reach hit \
    about around roughly just only it all with your unit seat user quantity qty × x - | ( ,";

#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// 201 for `over 200`.
    pub count: u64,
    /// Its first token.
    pub at: usize,
    /// Set where it is a time or a measure, which only a price for that can have tiers of.
    pub measure: Option<(Word, Option<Period>)>,
    /// The family of the product that it counts, where that is named.
    pub of: Option<Word>,
}

impl Size {
    pub fn counts_things(&self) -> bool {
        self.measure.is_none()
    }
}

/// In order.
pub fn sizes(text: &Text, figures: &[Found], mentions: &[Mention]) -> Vec<Size> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() && found.len() < MOST {
        let Some(number) = number::starting(&text.tokens[at..], true) else {
            at += 1;
            continue;
        };
        let place = at..at + number.length;
        let is_in_a_word = text.tokens[at].touches_previous()
            && at > 0
            && (text.is_kind(at - 1, Kind::Word) || text.is(at - 1, "#"))
            && !text.is(at - 1, "x");
        let is_in_a_date = text.before(at, 3).chain(text.after(place.end, 2)).any(|at| month_at(text, at).is_some())
            && !text.is_plural(place.end);
        let is_taken = within(figures, &place, |found| &found.tokens).iter().any(|found| !found.figure.doubtful)
            || within(mentions, &place, |mention| &mention.place).iter().any(Mention::is_sure);
        let bound = text.before(at, 3).rev().find(|at| !text.is(*at, "the first than"));
        let shift = match bound {
            Some(bound) if text.is(bound, "over above beyond after past exceed exceeds exceeding more >") => 1,
            Some(bound) if text.is(bound, "under below fewer less <") => -1,
            _ => 0,
        };
        let noun = text.after(place.end, 4).find(|at| !text.is(*at, "- + or more")).filter(|at| {
            text.is_kind(*at, Kind::Word) && !text.has(*at, Cue::FILLER) && !text.is(*at, "can could gets")
        });
        let measure = noun.and_then(|noun| {
            let period = CURRENT.period_in(text.tokens[noun].text.trim_end_matches('s'));
            (period.is_some() || text.is(noun, MEASURES)).then_some((text.words[noun], period))
        });
        let is_a_product = |mention: &&Mention| {
            (mention.is_sure() || mention.could_be_sure())
                && mention.names[0].claims.iter().any(|claim| claim.is_price())
        };
        let counted = text
            .after(place.end, 4)
            .take_while(|at| !text.has(*at, Cue::BREAK | Cue::PREPOSITION) && !text.is(*at, ", . ; : ( is are"));
        let product = counted
            .clone()
            .find_map(|at| within(mentions, &(at..at + 1), |mention| &mention.place).iter().find(is_a_product));
        // Not `order 4471` or `221 Baker Street`.
        let says_of_what = match noun {
            Some(noun) if !text.has_any_cue(noun) || text.is_plural(noun) => {
                measure.is_some()
                    || product.is_some()
                    || text.is(noun, "x people staff person seat user unit licence license")
                    || counted.clone().chain([noun]).any(|at| text.is_plural(at))
            }
            _ => {
                product.is_some()
                    || shift != 0
                    || !text.runs_on(at)
                    || text.is(place.end, "+ - or to × |")
                    || text.says(text.before(at, 1), BEFORE_A_SIZE)
            }
        };
        let count = number
            .readings
            .point
            .count()
            .filter(|_| says_of_what && !is_in_a_word && !is_in_a_date && !is_taken && !text.is(at, "one"));
        found.extend(count.map(|count| Size {
            count: count.saturating_add_signed(shift),
            at,
            measure,
            of: product.map(|product| product.names[0].claims[0].family),
        }));
        at = place.end;
    }
    found
}
