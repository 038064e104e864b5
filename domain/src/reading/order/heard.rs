//! Notes in which turns each of the register's words was said, so that the latest choice of a variant can be found.

use foldhash::HashMap;

use crate::reading::link::narrowing::{Named, narrow};
use crate::reading::link::{Budget, Linked};
use crate::reading::text::words::Word;
use crate::request::Speaker;

/// This many turns are kept for each word and voice. An older one could matter only if all these left a choice open.
const KEPT: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Voice {
    /// The word was in a tool's result or a record.
    Shown,
    /// The word was in the agent's question, which offers and does not choose.
    Asked,
    Agent,
    Buyer,
}

#[derive(Default)]
pub struct Heard {
    words: HashMap<Word, Vec<(Voice, usize)>>,
}

/// The choice of whose words count first: those of whoever spoke last, or the buyer's.
#[derive(Clone, Copy, PartialEq)]
pub enum Precedence {
    Latest,
    Buyer,
}

impl Heard {
    pub fn add(&mut self, linked: &Linked, speaker: Speaker, turn: usize) {
        for block in &linked.text.layout.blocks {
            let voice = match speaker {
                Speaker::Buyer => Voice::Buyer,
                Speaker::Agent if !block.span.is_empty() && linked.text.is_in_a_question(block.span.start) => {
                    Voice::Asked
                }
                Speaker::Agent => Voice::Agent,
                Speaker::Record | Speaker::Tool => Voice::Shown,
            };
            linked.words_in(block.span.clone()).for_each(|word| self.note(word, voice, turn));
        }
    }

    pub fn add_shown(&mut self, words: impl Iterator<Item = Word>, turn: usize) {
        words.for_each(|word| self.note(word, Voice::Shown, turn));
    }

    fn note(&mut self, word: Word, voice: Voice, turn: usize) {
        let sayings = self.words.entry(word).or_default();
        if !sayings.contains(&(voice, turn)) {
            let mut alike = (0..sayings.len()).filter(|place| sayings[*place].0 == voice);
            if let Some(oldest) = alike.next().filter(|_| alike.count() + 1 >= KEPT) {
                sayings.remove(oldest);
            }
            sayings.push((voice, turn));
        }
    }

    /// Returns whether the buyer or the agent has said the word.
    pub fn has(&self, word: Word) -> bool {
        self.words.get(&word).is_some_and(|sayings| sayings.iter().any(|(voice, _)| *voice > Voice::Shown))
    }

    pub fn was_said_by_the_buyer(&self, word: Word) -> bool {
        self.words.get(&word).is_some_and(|sayings| sayings.iter().any(|(voice, _)| *voice == Voice::Buyer))
    }

    pub fn was_said_before(&self, word: Word, turn: usize) -> bool {
        self.words.get(&word).is_some_and(|sayings| sayings.iter().any(|(_, earlier)| *earlier < turn))
    }

    /// Narrows the candidates by one turn after another, the latest first.
    /// Statements come before the agent's questions, and those before results and records.
    pub fn narrow<T: Named>(&self, candidates: &mut Vec<T>, trust: Precedence, budget: &Budget) {
        self.narrow_since(0, candidates, trust, budget);
    }

    /// Narrows by the turns from `first` on.
    /// Unless `first` is 0, only what was stated counts: the agent's question or a result changes no choice.
    pub fn narrow_since<T: Named>(&self, first: usize, candidates: &mut Vec<T>, trust: Precedence, budget: &Budget) {
        if candidates.len() < 2 {
            return;
        }
        let sayings = |word: Word| self.words.get(&word).map_or(&[][..], Vec::as_slice);
        let mut words: Vec<Word> =
            candidates.iter().flat_map(|candidate| candidate.words()).map(|name| name.word).collect();
        budget.spend(words.len());
        words.sort_unstable();
        words.dedup();
        let mut turns: Vec<(Voice, usize)> = words.into_iter().flat_map(sayings).copied().collect();
        let rank = |voice: Voice| if trust == Precedence::Latest { voice.min(Voice::Agent) } else { voice };
        turns.sort_unstable_by_key(|(voice, turn)| std::cmp::Reverse((rank(*voice), *turn, *voice)));
        turns.dedup();
        turns.retain(|(voice, turn)| first == 0 || (*turn >= first && *voice >= Voice::Agent));
        for saying in turns {
            narrow(candidates, |word| sayings(word).contains(&saying), budget);
        }
    }
}
