//! A map in parts that its copies share, so that a changed name copies little while checks go on reading.
//!
//! The persistent maps and sets of `imbl` and `rpds` could do this job and that of `by_key`. On the words of 100,000
//! claims they were 3 and 11 times as slow to read, and took 1.6 and 3 times the memory.

use std::sync::Arc;

use foldhash::HashMap;

use crate::reading::text::words::Word;

#[derive(Clone)]
pub struct Shards<V>(Vec<Arc<HashMap<Word, V>>>);

impl<V> Default for Shards<V> {
    fn default() -> Self {
        Self((0..=u8::MAX).map(|_| Arc::default()).collect())
    }
}

impl<V: Clone> Shards<V> {
    /// Makes a map of a single part, which suits one that is likely to stay small.
    pub fn in_one_part() -> Self {
        Self(vec![Arc::default()])
    }

    /// The number of parts is a power of two.
    fn part_of(&self, word: Word) -> usize {
        usize::from(word.byte()) & (self.0.len() - 1)
    }

    pub fn get(&self, word: Word) -> Option<&V> {
        self.0[self.part_of(word)].get(&word)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.iter().flat_map(|shard| shard.values())
    }

    pub fn remove(&mut self, word: Word) -> Option<V> {
        self.get(word)?;
        self.edit(word).remove(&word)
    }

    /// Returns the part that holds this word, after copying it if it is shared.
    pub fn edit(&mut self, word: Word) -> &mut HashMap<Word, V> {
        let part = self.part_of(word);
        Arc::make_mut(&mut self.0[part])
    }
}
