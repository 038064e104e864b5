//! Tells candidates apart by the words of some part of the conversation.

use super::Budget;
use super::index::{IndexedClaim, NamePart, NameWord};
use crate::reading::text::words::Word;

pub type SaidWords = foldhash::HashSet<Word>;

/// A thing that has words for a name: a claim, or a field of a record.
pub trait Named: Copy {
    fn words(&self) -> &[NameWord];
}

impl Named for &IndexedClaim {
    fn words(&self) -> &[NameWord] {
        &self.words
    }
}

/// How well one candidate fits what was said. `matched` has a bit for each said word that the candidate has.
#[derive(Clone, Copy, PartialEq)]
struct Fit {
    matched: u128,
    /// This many phrases of the candidate's name are only partly said.
    missing: u32,
}

/// Keeps the candidates that no other fits better. If each of two has a said word that the other lacks, both stay.
///
/// Returns whether any candidate was dropped.
pub fn narrow<T: Named>(candidates: &mut Vec<T>, is_said: impl Fn(Word) -> bool, budget: &Budget) -> bool {
    let before = candidates.len();
    if before < 2 || !budget.spend(candidates.iter().map(|candidate| candidate.words().len()).sum()) {
        return false;
    }
    let mut said: Vec<Word> = Vec::new();
    let mut fit_of = |candidate: &T| {
        let words = candidate.words();
        let (mut matched, mut touched) = (0_u128, 0_u64);
        for name in words.iter().filter(|name| is_said(name.word)) {
            let place = said.iter().position(|word| *word == name.word).unwrap_or_else(|| {
                said.push(name.word);
                said.len() - 1
            });
            matched |= 1 << place.min(127);
            touched |= u64::from(name.zone != NamePart::Spare) << name.phrase.min(63);
        }
        let is_missing = |name: &NameWord| {
            touched >> name.phrase.min(63) & 1 == 1
                && name.zone != NamePart::Spare
                && !name.is_weak
                && !is_said(name.word)
        };
        Fit {
            matched,
            missing: words
                .iter()
                .filter(|name| is_missing(name))
                .map(|name| 1_u64 << name.phrase.min(63))
                .fold(0, |all, phrase| all | phrase)
                .count_ones(),
        }
    };
    let fits: Vec<Fit> = candidates.iter().map(&mut fit_of).collect();
    let mut distinct = fits.clone();
    distinct.sort_unstable_by_key(|fit| (fit.matched, fit.missing));
    distinct.dedup();
    budget.spend(distinct.len() * distinct.len());
    // `economy` fits `economy` better than it fits `basic economy`.
    let beats = |one: &Fit, other: &Fit| {
        one.matched & other.matched == other.matched && (one.matched != other.matched || one.missing < other.missing)
    };
    let beaten: Vec<Fit> =
        distinct.iter().filter(|fit| distinct.iter().any(|other| beats(other, fit))).copied().collect();
    let mut fits = fits.iter();
    candidates.retain(|_| fits.next().is_some_and(|fit| !beaten.contains(fit)));
    candidates.len() < before
}

/// Keeps only the candidates that pass `has_it`, unless none does. Returns whether any was dropped.
pub fn prefer<T>(candidates: &mut Vec<T>, has_it: impl Fn(&T) -> bool) -> bool {
    let count = candidates.iter().filter(|candidate| has_it(candidate)).count();
    let drops = count > 0 && count < candidates.len();
    if drops {
        candidates.retain(has_it);
    }
    drops
}
