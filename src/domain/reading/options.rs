//! The words that tell one variant of a thing from another: `blue`, `size 8`, `30MP`, `no backlight`, `billed annually`.

use std::sync::Arc;

use super::cues::Cue;
use super::names::Entry;
use super::text::Text;
use super::tokens::Kind;
use super::words::Word;

/// Those that stand here, sorted. A number goes with its neighbours, since `8` may be a size, gigabytes or a count.
pub fn options_in(text: &Text, place: impl Iterator<Item = usize>, is_statement: bool) -> Vec<Word> {
    let mut options = Vec::new();
    for at in place {
        let word = text.words[at];
        match text.tokens[at].kind {
            Kind::Numeral => {
                let known = options.len();
                let label = text.before(at, 2).rev().find(|at| !text.is(*at, ": -"));
                let unit = text.after(at + 1, 2).find(|at| !text.is(*at, "-"));
                let is_word = |at: &usize| text.is_kind(*at, Kind::Word);
                options.extend(label.filter(is_word).map(|label| text.words[label].then(word)));
                options.extend(
                    unit.filter(|at| is_word(at) || text.is(*at, "% \"")).map(|unit| word.then(text.words[unit])),
                );
                let stands_alone = if is_statement { options.len() == known } else { !text.is_plural(at + 1) };
                options.extend(stands_alone.then_some(word));
            }
            Kind::Word if !text.has(at, Cue::FILLER | Cue::GENERIC | Cue::NEGATION) && !text.is(at, "yes") => {
                options.push(if is_denied(text, at) { word.negated() } else { word });
            }
            Kind::Word | Kind::Sign => {}
        }
    }
    options.sort_unstable();
    options.dedup();
    options
}

/// `non-waterproof`, `no water resistance`, `waterproof: no`.
fn is_denied(text: &Text, at: usize) -> bool {
    let mut before = text.before(at, 2).rev().take_while(|at| text.is_kind(*at, Kind::Word) || text.is(*at, "-"));
    let answer = text.after(at + 1, 2).find(|at| !text.is(*at, ": =")).filter(|at| text.has(*at, Cue::NEGATION));
    let ends_there = |answer: usize| {
        text.is(answer, "no none")
            && !(text.runs_on(answer + 1) && text.is_kind(answer + 1, Kind::Word) && !text.has(answer + 1, Cue::FILLER))
    };
    before.any(|at| text.has(at, Cue::NEGATION) && text.is(at, "no non not without")) || answer.is_some_and(ends_there)
}

/// Drops each claim that another fits better in every respect. Returns whether any was dropped.
///
/// So `from size 10 to size 8` keeps both sizes, and words that no claim has change nothing.
pub fn narrow(claims: &mut Vec<Arc<Entry>>, said: &[Word]) -> bool {
    let fit = |claim: &Arc<Entry>| {
        let places = claim.options.iter().filter_map(|option| said.binary_search(option).ok());
        let (bits, count) = places.fold((0_u128, 0), |(bits, count), place| (bits | 1 << (place % 128), count + 1));
        (bits, count == claim.options.len())
    };
    let fits: Vec<(u128, bool)> = claims.iter().map(fit).collect();
    let mut distinct = fits.clone();
    distinct.sort_unstable();
    distinct.dedup();
    // `Pro is £29 a seat` says all of "Pro", and so is not taken for "Pro, extra seat".
    let is_beaten = |(ours, is_whole): (u128, bool)| {
        distinct.iter().any(|(theirs, theirs_is_whole)| {
            theirs & ours == ours && *theirs != ours && (*theirs_is_whole || !is_whole)
        })
    };
    let mut beaten = fits.iter().copied().map(is_beaten);
    claims.retain(|_| beaten.next() == Some(false));
    claims.len() < fits.len()
}

/// Keeps those that pass, unless none does.
pub fn prefer(claims: &mut Vec<Arc<Entry>>, test: impl Fn(&Entry) -> bool) -> bool {
    let (before, any) = (claims.len(), claims.iter().any(|claim| test(claim)));
    claims.retain(|claim| !any || test(claim));
    claims.len() < before
}
