//! A map in parts that its copies share, so that a changed name copies little while checks go on reading.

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
    pub fn get(&self, word: Word) -> Option<&V> {
        self.0[usize::from(word.byte())].get(&word)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.iter().flat_map(|shard| shard.values())
    }

    pub fn remove(&mut self, word: Word) -> Option<V> {
        self.get(word)?;
        self.edit(word).remove(&word)
    }

    /// The part that holds this word.
    pub fn edit(&mut self, word: Word) -> &mut HashMap<Word, V> {
        Arc::make_mut(&mut self.0[usize::from(word.byte())])
    }
}
