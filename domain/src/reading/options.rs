//! The words that tell one variant of a thing from another: `blue`, `size 8`, `30MP`, `no backlight`, `billed annually`.

use super::cues::Cue;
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
