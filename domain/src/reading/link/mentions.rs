//! Finds the names of claims in a text: the longest runs of words that some claim has all of.

use std::sync::Arc;

use foldhash::HashMap;

use super::Budget;
use super::index::{IndexedClaim, NamePart, NameWord, Names, Shelf};
use super::spelling::Spelling;
use crate::limits;
use crate::reading::document::{Document, PieceKind, Span};
use crate::reading::lang::cues::Cue;
use crate::reading::text::words::{Word, WordMark};

/// No name is written with more pieces than this, and the bound keeps the search linear.
const LONGEST: usize = 40;
/// Up to this many small words and signs may stand between two words of a name.
const JOINERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// The words only help to choose a variant: `large`.
    Hint,
    Part,
    Whole,
}

#[derive(Clone)]
pub struct Mention<'n> {
    pub span: Span,
    pub strength: Strength,
    /// The words are enough to order by: `cone` is, and the `chocolate` of `Chocolate Dipped Waffle Cone` is not.
    pub is_core: bool,
    /// The mention has even the common words of a name: `Standard delivery`, and not `delivery`.
    pub is_exact: bool,
    /// The mention names these claims best. The list is empty if too many claims have its words to tell them apart.
    pub best: Arc<[&'n IndexedClaim]>,
    /// These are all the claims that have the mention's words.
    pub all: Arc<[&'n IndexedClaim]>,
}

impl Mention<'_> {
    pub fn could_mean(&self, entry: &IndexedClaim) -> bool {
        self.all.iter().any(|own| std::ptr::eq(*own, entry))
    }
}

/// How well some words name one claim. A greater rank is a better one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    strength: Strength,
    is_core: bool,
    /// This is the most telling part of the claim's statement that the words are in.
    zone: Option<NamePart>,
}

impl Rank {
    /// `rivals` is how many claims have all these words.
    fn of(entry: &IndexedClaim, said: &[Word], is_in_a_small_register: bool, rivals: usize) -> Self {
        let is_said = |name: &&NameWord| said.contains(&name.word);
        let telling = || entry.words.iter().filter(is_said).filter(|name| !name.is_weak);
        let lead =
            || entry.words.iter().filter(|name| name.phrase == 0 && name.zone == NamePart::Lead && !name.is_weak);
        let in_lead = lead().filter(is_said).count();
        let is_most_of_it = in_lead > 0 && in_lead * 3 >= lead().count() * 2;
        let is_its_kind = rivals <= limits::TIES && entry.kind().is_some_and(|kind| said.contains(&kind));
        let strength = if entry.is_called(|word| said.contains(&word)) {
            Strength::Whole
        } else if telling().next().is_some() && (is_in_a_small_register || is_most_of_it || is_its_kind) {
            Strength::Part
        } else {
            Strength::Hint
        };
        let is_core = strength == Strength::Whole || telling().any(|name| name.is_core) || telling().count() > 1;
        Self { strength, is_core, zone: entry.words.iter().filter(is_said).map(|name| name.zone).max() }
    }

    fn is_its_name(self) -> bool {
        self.is_core && self.zone == Some(NamePart::Lead)
    }
}

struct Finder<'a, 'n> {
    text: &'a Document,
    spellings: &'a [Spelling],
    end: usize,
    names: &'n Names,
    shelf: Shelf,
    budget: &'a Budget,
}

pub fn find<'n>(
    text: &Document,
    spellings: &[Spelling],
    within: Span,
    names: &'n Names,
    shelf: Shelf,
    budget: &Budget,
) -> Vec<Mention<'n>> {
    let finder = Finder { text, spellings, end: within.end, names, shelf, budget };
    let (mut mentions, mut at) = (Vec::new(), within.start);
    let mut ranked: HashMap<Word, Mention> = HashMap::default();
    let mut starting = |at: usize| {
        let (pieces, all) = finder.run(at)?;
        let span = at..pieces[pieces.len() - 1] + 1;
        let phrase = pieces.iter().flat_map(|at| finder.words(*at)).fold(Word::EMPTY, Word::then);
        let known = ranked.entry(phrase).or_insert_with(|| finder.rank(&pieces, all));
        Some(finder.in_place(Mention { span, ..known.clone() }))
    };
    while at < within.end && !budget.is_spent() {
        let Some(mention) = starting(at) else {
            at += 1;
            continue;
        };
        // In `a nice Park Lane Hotel`, another hotel's `Nice Park` must not take the `Park`.
        let is_outdone = mention.strength < Strength::Whole
            && !text.is_kind(at, PieceKind::Number)
            && (at + 1..mention.span.end)
                .take(JOINERS)
                .filter_map(&mut starting)
                .any(|later| later.strength > mention.strength);
        at = if is_outdone { at + 1 } else { mention.span.end };
        mentions.extend((!is_outdone).then_some(mention));
    }
    mentions
}

impl<'n> Finder<'_, 'n> {
    /// A name that is negated is still named.
    fn words(&self, at: usize) -> impl Iterator<Item = Word> + Clone + use<> {
        let piece = &self.text.pieces[at];
        let is_negated = self.spellings[at].main() == Some(piece.word.marked(WordMark::Negated));
        self.spellings[at].words().chain(is_negated.then_some(piece.word))
    }

    fn has(&self, entry: &IndexedClaim, at: usize) -> bool {
        self.words(at).any(|word| entry.has(word))
    }

    /// Returns the next piece that could be in the same name, and whether anything stands between the two.
    fn next(&self, last: usize) -> Option<(usize, bool)> {
        let text = self.text;
        let near = (last + 1..self.end.min(last + 2 + JOINERS)).take_while(|at| text.runs_on(*at));
        let mut near = near.take_while(|at| {
            text.pieces[*at].block == text.pieces[last].block
                && !matches!(text.pieces[*at].kind, PieceKind::Money | PieceKind::Percent)
        });
        let next = near.find(|at| self.spellings[*at].main().is_some())?;
        let is_joined = (last + 1..next).any(|at| text.is_kind(at, PieceKind::Sign) || text.has(at, Cue::FILLER));
        // The French and Spanish `de` leads to a price as a verb does, and also stands inside names.
        let has_a_verb = (last + 1..next).any(|at| text.has(at, Cue::COPULA) && !text.has(at, Cue::FOR));
        (!has_a_verb || text.text(last + 1) == "'s").then_some((next, is_joined || text.pieces[next].is_unspaced))
    }

    fn count(&self, at: usize) -> usize {
        self.words(at).map(|word| self.names.count(self.shelf, word)).sum()
    }

    /// A word such as `item` names no product, so its many claims are no variants to tell apart.
    fn most_claims(&self, at: usize) -> usize {
        if self.text.is_distinctive(at) { limits::VARIANTS } else { limits::VARIANTS / 10 }
    }

    /// Returns the claims that have one of this piece's words, in the order of their keys.
    fn claims_with(&self, at: usize) -> Vec<&'n IndexedClaim> {
        let mut claims: Vec<&IndexedClaim> =
            self.words(at).flat_map(|word| self.names.with(self.shelf, word)).collect();
        if self.words(at).filter(|word| self.names.count(self.shelf, *word) > 0).count() > 1 {
            claims.sort_by(|one, other| one.key.cmp(&other.key));
            claims.dedup_by(|one, other| std::ptr::eq(*one, *other));
        }
        self.budget.spend(claims.len());
        claims
    }

    /// Finds a run of words that stand side by side by starting from its rarest word.
    /// This short cut spares going through all the claims of the first word.
    fn by_its_rarest(&self, start: usize) -> Option<(Vec<usize>, Vec<&'n IndexedClaim>)> {
        let next = |last: &usize| {
            self.next(*last).filter(|(at, is_joined)| !is_joined && self.count(*at) > 0).map(|(at, _)| at)
        };
        let pieces: Vec<usize> = std::iter::successors(Some(start), next).take(LONGEST).collect();
        let rarest =
            pieces.iter().copied().min_by_key(|at| self.count(*at)).filter(|at| self.count(*at) <= limits::TIES)?;
        let mut claims = self.claims_with(rarest);
        claims.retain(|entry| pieces.iter().all(|at| self.has(entry, *at)));
        (!claims.is_empty()).then_some((pieces, claims))
    }

    /// Returns the pieces of the longest run from `start`, and the claims that have them all.
    /// The list of claims is `None` if there are too many.
    fn run(&self, start: usize) -> Option<(Vec<usize>, Option<Vec<&'n IndexedClaim>>)> {
        let count = |at: usize| self.count(at);
        let (mut pieces, mut all): (Vec<usize>, Option<Vec<&IndexedClaim>>) = (Vec::new(), None);
        let mut next = (count(start) > 0).then_some((start, false));
        if let Some((whole, claims)) =
            next.filter(|_| count(start) > limits::TIES).and_then(|_| self.by_its_rarest(start))
        {
            (next, pieces, all) = (self.next(whole[whole.len() - 1]), whole, Some(claims));
        }
        while let Some((at, is_joined)) = next.filter(|_| pieces.len() < LONGEST) {
            let follows = |entry: &&IndexedClaim| {
                let is_next = || entry.has_in_a_row(self.words(pieces[pieces.len() - 1]), self.words(at));
                let is_reversed = || self.spellings[at].is_reversed_in(|word| entry.has(word));
                self.has(entry, at) && (!is_joined || (is_next() && !is_reversed()))
            };
            let fewer: Option<Vec<&IndexedClaim>> = match (&all, count(at)) {
                (_, 0) => break,
                (Some(all), _) => Some(all.iter().copied().filter(follows).collect()),
                (None, many) if many > self.most_claims(at) => None,
                (None, _) => {
                    let mut with_it = self.claims_with(at);
                    with_it.retain(|entry| follows(entry) && pieces.iter().all(|earlier| self.has(entry, *earlier)));
                    Some(with_it)
                }
            };
            self.budget.spend(all.as_ref().map_or(1, Vec::len));
            if fewer.as_ref().is_some_and(Vec::is_empty) || (fewer.is_none() && is_joined) {
                break;
            }
            all = fewer;
            pieces.push(at);
            next = self.next(at);
        }
        (!pieces.is_empty()).then_some((pieces, all))
    }

    /// Ranks the claims by how well these words name each, and keeps the best. `all` is `None` if there are too many.
    fn rank(&self, pieces: &[usize], all: Option<Vec<&'n IndexedClaim>>) -> Mention<'n> {
        let Some(all) = all else {
            let is_telling = pieces.iter().any(|at| self.text.is_telling(*at));
            let strength = if is_telling { Strength::Part } else { Strength::Hint };
            return Mention {
                span: 0..0,
                strength,
                is_core: false,
                is_exact: false,
                best: Arc::default(),
                all: Arc::default(),
            };
        };
        let said: Vec<Word> = pieces.iter().flat_map(|at| self.words(*at)).collect();
        self.budget.spend(all.len() * said.len());
        let is_small = self.names.is_small() && !self.text.pieces[pieces[0]].is_unspaced;
        let ranks: Vec<Rank> = all.iter().map(|entry| Rank::of(entry, &said, is_small, all.len())).collect();
        let top = ranks.iter().copied().max().unwrap_or(Rank { strength: Strength::Hint, is_core: false, zone: None });
        let is_exact = |entry: &&IndexedClaim| entry.is_called_exactly(|word| said.contains(&word));
        let has_exact = all.iter().any(|entry| is_exact(entry) && entry.is_price());
        // `delivery` is `Standard delivery` without its common word, and may as well be `Express delivery`.
        let may_be_any_extra =
            is_small && pieces.len() == 1 && !all.iter().any(|entry| is_exact(entry) && !entry.is_extra);
        let is_best = |entry: &IndexedClaim, rank: Rank| match top.strength {
            Strength::Whole if rank.strength == Strength::Whole => true,
            Strength::Whole if has_exact => {
                may_be_any_extra && rank.is_its_name() && entry.is_price() && entry.is_extra
            }
            Strength::Whole => is_small && rank.is_its_name(),
            Strength::Part | Strength::Hint => rank == top,
        };
        let those = |is_one: &dyn Fn(&IndexedClaim, Rank) -> bool| {
            all.iter()
                .zip(&ranks)
                .filter(|(entry, rank)| is_one(entry, **rank))
                .map(|(entry, _)| *entry)
                .collect::<Vec<_>>()
        };
        let mut best = those(&is_best);
        // A note about a thing does not hide the thing's prices.
        if !best.iter().any(|entry| entry.is_for_sale() || entry.used_as.is_some()) {
            best = those(&|entry, rank| is_best(entry, rank) || (entry.is_for_sale() && rank.is_its_name()));
        }
        let is_exact =
            has_exact || (best.iter().any(is_exact) && !(is_small && all.iter().any(|entry| entry.is_price())));
        // Among many names, `Dixon` is as likely a town as `Dixon Apartments`.
        let strength = if is_small || is_exact { top.strength } else { top.strength.min(Strength::Part) };
        Mention { span: 0..0, strength, is_core: top.is_core, is_exact, best: best.into(), all: all.into() }
    }

    /// Weakens a mention whose neighbours show that it means something else.
    fn in_place(&self, mention: Mention<'n>) -> Mention<'n> {
        let (text, Span { start, end }) = (self.text, mention.span.clone());
        let before = |cue| text.before(start, 1).any(|at| text.has(at, cue));
        let is_one_word = end - start == 1;
        let is_a_part = mention.strength == Strength::Part;
        // A `normal cone` is no `waffle cone`, and `chocolate sauce` is not chocolate.
        let is_qualified = is_a_part && is_one_word && text.before(start, 1).any(|at| text.is_telling(at));
        let is_another = is_a_part
            && is_one_word
            && (before(Cue::USUAL)
                || text.after(end - 1, 1).any(|at| text.runs_on(at) && text.is_telling(at) && !mention.is_core));
        // `plus` and `your team` are ordinary words, unless they are written as names.
        let is_written_as_a_name = text.is_capitalised(start) && !text.is_kind(end, PieceKind::Money);
        let is_ordinary = is_one_word
            && !is_written_as_a_name
            && (text.has(start, Cue::BREAK) || (before(Cue::POSSESSIVE) && text.has(start, Cue::GROUP)));
        let mention = Mention { is_core: mention.is_core && !is_qualified, ..mention };
        if is_another || is_ordinary || (!self.names.is_small() && self.is_a_coincidence(&mention)) {
            return Mention { strength: Strength::Hint, is_core: false, ..mention };
        }
        mention
    }

    /// A large register has names that are also towns, streets and common words.
    fn is_a_coincidence(&self, mention: &Mention) -> bool {
        let (text, Span { start, end }) = (self.text, mention.span.clone());
        let is_an_address =
            text.is_in_an_address(start) && !(mention.is_exact && text.is_kind(start, PieceKind::Number));
        let lead = text.before(start, 2).rev().find(|at| !text.has(*at, Cue::LINK));
        let is_a_place = mention.strength == Strength::Part
            && (lead.is_some_and(|at| text.has(at, Cue::PLACE)) || text.any(start..end, Cue::PLACE));
        let is_common = (start..end)
            .all(|at| !text.is_capitalised(at) && !text.is_kind(at, PieceKind::Number) && !text.is_distinctive(at));
        let is_its_noun =
            |entry: &&IndexedClaim| entry.kind().is_some_and(|kind| self.words(end - 1).any(|word| word == kind));
        let is_a_name =
            text.is_capitalised(start) && (start > text.sentence(start).start || text.has(end, Cue::COPULA));
        let is_a_stray_word = mention.strength == Strength::Part
            && end - start == 1
            && !is_a_name
            && !mention.best.iter().any(is_its_noun);
        is_an_address || is_a_place || is_common || ((!mention.is_core || is_a_stray_word) && !mention.all.is_empty())
    }
}
