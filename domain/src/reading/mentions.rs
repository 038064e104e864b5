//! Finds where a text names something that the register has.

use foldhash::HashSet;

use super::Found;
use super::cues::Cue;
use super::names::{Form, NAME_WORDS, Name, Names};
use super::text::{Place, Text};
use super::tokens::Kind;
use super::words::Word;

/// A word in more names than this points to none of them.
const COMMON: usize = 64;
/// A part of a name that fits no more than these may be all that is said.
const RARE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    /// Any word of a name. It counts where nothing else does.
    Hint,
    /// A telling part of a name, or a short one in lower case. It counts beside what else is named.
    Partial,
    Full,
    /// It picks a variant.
    Code,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub place: Place,
    pub strength: Strength,
    pub names: Vec<Name>,
    /// All of a name, and not a part.
    pub is_whole: bool,
}

impl Mention {
    pub fn is_sure(&self) -> bool {
        self.strength >= Strength::Full
    }

    /// Whether it is sure once it is given a price, as in `helmet: $40`.
    pub fn could_be_sure(&self) -> bool {
        self.strength == Strength::Partial && self.names.len() <= RARE
    }

    pub fn families(&self) -> impl Iterator<Item = Word> {
        self.names.iter().flat_map(|name| name.claims.iter().take(RARE)).map(|claim| claim.family)
    }
}

struct Finder<'a> {
    text: &'a Text<'a>,
    names: &'a Names,
    /// The families that the conversation has named in full.
    named: &'a HashSet<Word>,
    with_hints: bool,
    addresses: Vec<Place>,
    found: Vec<Mention>,
}

/// In order.
pub fn find(text: &Text, figures: &[Found], names: &Names, named: &HashSet<Word>, with_hints: bool) -> Vec<Mention> {
    let mut finder = Finder { text, names, named, with_hints, addresses: addresses(text), found: Vec::new() };
    let mut figures = figures.iter().filter(|found| !found.figure.doubtful).peekable();
    // Words of names that follow each other.
    let mut run: Vec<usize> = Vec::new();
    for at in 0..text.len() {
        while figures.next_if(|found| found.tokens.end <= at).is_some() {}
        let is_figure = figures.peek().is_some_and(|found| found.tokens.contains(&at));
        let is_known = !is_figure && text.is_in_names(at) && names.has_word(text.words[at]);
        let joins = || {
            text.has(at, Cue::SILENT)
                || text.is(at, "- & ' /")
                || (text.is(at, ".")
                    && (is_abbreviation(text, at)
                        || text.tokens.get(at + 1).is_some_and(|next| next.touches_previous())))
        };
        if !run.is_empty() && (!text.runs_on(at) || !(is_known || joins()) || run.len() >= 2 * NAME_WORDS) {
            finder.read(&run);
            run.clear();
        }
        run.extend(is_known.then_some(at));
    }
    finder.read(&run);
    finder.found
}

/// Whether this full stop ends no sentence.
pub fn is_abbreviation(text: &Text, stop: usize) -> bool {
    stop > 0 && text.is(stop - 1, "st mt dr mr mrs ms no nr vs incl excl inc approx ca e g i p u mwst zzgl inkl est")
}

/// `624 Avalon Avenue` does not name "Avalon Apartments".
fn addresses(text: &Text) -> Vec<Place> {
    let address = |street: usize| {
        let mut before = text.before(street, 4).rev();
        let is_in_name = |at: usize| {
            text.is_kind(at, Kind::Word)
                && !text.has(at, Cue::FILLER)
                && (text.is_capitalised(at) || !text.is_capitalised(street) || text.tokens[at].touches_previous())
        };
        let number = before.find(|at| !is_in_name(*at))?;
        let town = text.is(street + 1, ",") && text.is_kind(street + 2, Kind::Word);
        (text.is_kind(number, Kind::Numeral) && number + 1 < street)
            .then_some(number + 1..street + if town { 3 } else { 1 })
    };
    (0..text.len()).filter(|at| text.has(*at, Cue::STREET)).filter_map(address).collect()
}

impl Finder<'_> {
    fn is_in_address(&self, at: usize) -> bool {
        let next = self.addresses.partition_point(|address| address.end <= at);
        self.addresses.get(next).is_some_and(|address| address.contains(&at))
    }

    fn read(&mut self, run: &[usize]) {
        let (mut whole, mut left_from, mut at) = (Vec::new(), 0, 0);
        let mut parts = Vec::new();
        while at < run.len() {
            match self.whole_name(&run[at..]) {
                Some((length, mention)) => {
                    parts.push(left_from..at);
                    whole.push((length, mention));
                    at += length;
                    left_from = at;
                }
                None => at += 1,
            }
        }
        parts.push(left_from..run.len());
        // `Marriott Beverly Hills` is most of one long name, though it holds all of a short one.
        let longest =
            whole.iter().map(|(length, _)| *length).max().filter(|_| parts.iter().any(|part| !part.is_empty()));
        if let Some(longest) = longest
            && let Some((length, mut longer)) = self.part_of_a_name(run)
            && length > longest + 1
        {
            longer.names.extend(whole.into_iter().flat_map(|(_, mention)| mention.names));
            self.found.push(Mention { strength: Strength::Full, is_whole: true, ..longer });
            return;
        }
        let mut whole = whole.into_iter();
        for part in parts {
            let partial = self.part_of_a_name(&run[part]);
            self.found.extend(partial.into_iter().chain(whole.next()).map(|(_, mention)| mention));
        }
    }

    /// The longest that the run starts with, and its length in words.
    fn whole_name(&self, run: &[usize]) -> Option<(usize, Mention)> {
        let (text, first) = (self.text, run[0]);
        let phrases = run.iter().take(NAME_WORDS).scan(Word::EMPTY, |phrase, at| {
            *phrase = phrase.then(text.words[*at]);
            Some(*phrase)
        });
        let (last, name) =
            phrases.enumerate().filter_map(|(last, phrase)| Some((last, self.names.name(phrase)?))).last()?;
        let place = first..run[last] + 1;
        let is_everyday = last == 0
            && (text.is(place.end, "day days hours")
                || (text.is_kind(first, Kind::Numeral) && text.is_plural(place.end)));
        if is_everyday || self.is_in_address(first) {
            return None;
        }
        let strength = match name.form {
            Form::Code => Strength::Code,
            _ if place.clone().all(|at| text.has(at, Cue::FILLER | Cue::GENERIC)) => Strength::Hint,
            Form::Short if !text.is_capitalised(first) => Strength::Partial,
            Form::Short | Form::Whole => Strength::Full,
        };
        Some((last + 1, Mention { place, strength, names: vec![name], is_whole: true }))
    }

    /// The names that these words are the weightiest part of, and how many of the words they have.
    fn part_of_a_name(&self, run: &[usize]) -> Option<(usize, Mention)> {
        let (text, names) = (self.text, self.names);
        let is_a_rating = |at: usize| {
            text.is(at, "star")
                && text.before(at, 2).any(|at| super::number::starting(&text.tokens[at..], true).is_some())
        };
        let is_loose = |at: &usize| text.has(*at, Cue::FILLER) || self.is_in_address(*at) || is_a_rating(*at);
        let run: Vec<usize> = run.iter().copied().filter(|at| !is_loose(at)).collect();
        let lists = run.iter().filter(|at| text.is_kind(**at, Kind::Word) && text.tokens[**at].text.len() > 2);
        let mut lists: Vec<&[Word]> = lists.filter_map(|at| Some(&names.word(text.words[*at])?.part_of[..])).collect();
        lists.retain(|list| {
            (1..=if run.len() > 1 || self.with_hints { COMMON } else { 2 * RARE }).contains(&list.len())
        });
        lists.sort_by_key(|list| list.len());

        let weights: Vec<f64> = run.iter().map(|at| names.weight(text.words[*at])).collect();
        let weight_in = |name: &Name| -> f64 {
            run.iter()
                .zip(&weights)
                .filter(|(at, _)| name.words().contains(&text.words[**at]))
                .map(|(_, weight)| weight)
                .sum()
        };
        let candidates = lists.iter().take(2).copied().flatten().filter_map(|phrase| names.name(*phrase));
        let weighed: Vec<(f64, Name)> = candidates.map(|name| (weight_in(&name), name)).collect();
        let heaviest = weighed.iter().map(|(weight, _)| *weight).reduce(f64::max)?;
        let mut best: Vec<Name> =
            weighed.into_iter().filter(|(weight, _)| *weight >= heaviest).map(|(_, name)| name).collect();
        best.sort_by_key(|name| name.phrase);
        best.dedup_by_key(|name| name.phrase);

        let said: Vec<usize> = run.into_iter().filter(|at| best[0].words().contains(&text.words[*at])).collect();
        let (first, last) = (*said.first()?, *said.last()?);
        let is_specific = said.iter().any(|at| !text.has(*at, Cue::GENERIC | Cue::CATEGORY));
        let share_of = |name: &Name| heaviest / name.words().iter().map(|word| names.weight(*word)).sum::<f64>();
        // `Water Resistance` is no "Water Bottle".
        let starts_another_name = first == last
            && text.runs_on(last + 1)
            && text.is_capitalised(last + 1)
            && !text.has_any_cue(last + 1)
            && text.is(last + 2, ":");
        let is_told = |name: &Name| {
            name.words().last() == Some(&text.words[last])
                || (text.is_capitalised(first) && name.words()[0] == text.words[first] && !starts_another_name)
                || (said.len() > 1 && share_of(name) >= 0.5)
        };
        let is_telling = is_specific && (said.len() > 1 || best.len() <= 2 * RARE) && best.iter().any(is_told);
        let was_named = |name: &Name| name.claims.first().is_some_and(|claim| self.named.contains(&claim.family));
        let names_a_place = text.before(first, 1).any(|at| text.is(at, "in near"));
        let is_telling = is_telling && !(names_a_place && best.len() > 1);
        let strength = if !is_telling {
            Strength::Hint
        } else if best.len() <= RARE && best.iter().any(was_named) && !names_a_place {
            best.retain(was_named);
            Strength::Full
        } else if said.len() > 2 && best.iter().any(|name| share_of(name) >= 0.8) && !names_a_place {
            Strength::Full
        } else {
            Strength::Partial
        };
        (is_telling || self.with_hints)
            .then_some((said.len(), Mention { place: first..last + 1, strength, names: best, is_whole: false }))
    }
}
