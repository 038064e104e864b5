//! What a conversation has named so far.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashSet;

use super::mentions::{Mention, Strength};
use super::names::Entry;
use super::narrowing::{narrow, prefer};
use super::options::options_in;
use super::text::Text;
use super::words::Word;
use crate::limits;

/// Of the turns that name something.
const TURNS_KEPT: usize = 16;
/// A turn longer than this many tokens says too much to describe one variant.
const DESCRIPTION: usize = 60;

#[derive(Default)]
pub struct Topic {
    pub families: HashSet<Word>,
    /// Every word of the buyer and the agent.
    pub spoken: HashSet<Word>,
    namings: VecDeque<Naming>,
    /// Whether the last that the buyer or the agent said names something.
    pub is_fresh: bool,
}

/// What one turn names, the last first.
pub struct Naming {
    pub mentions: Vec<Mention>,
    /// By the buyer or the agent. A tool's result names much that nobody is talking about.
    pub is_spoken: bool,
    /// Those of the variant that it describes, while that is still what is being talked about.
    options: Option<Vec<Word>>,
}

impl Naming {
    /// To the variant that the turn asked about.
    pub fn narrow(&self, claims: &mut Vec<Arc<Entry>>) {
        let Some(options) = &self.options else { return };
        let codes = || {
            self.mentions.iter().filter(|mention| mention.strength == Strength::Code).flat_map(|mention| &mention.names)
        };
        prefer(claims, |claim| codes().any(|code| claim.name(code.phrase).is_some()));
        narrow(claims, options);
    }
}

impl Topic {
    pub fn add(&mut self, text: &Text, mentions: &[Mention], is_spoken: bool) {
        self.families.extend(mentions.iter().filter(|mention| mention.is_sure()).flat_map(Mention::families));
        let mut seen = HashSet::default();
        let is_new = |mention: &&Mention| {
            mention.strength > Strength::Hint && seen.insert((mention.names[0].phrase, mention.strength))
        };
        let mentions: Vec<Mention> = mentions.iter().rev().filter(is_new).take(limits::TIES).cloned().collect();
        if is_spoken {
            self.spoken.extend(&text.words);
            self.is_fresh = !mentions.is_empty();
        }
        // Whatever is said later may be about another variant.
        self.namings.iter_mut().filter(|_| is_spoken && text.len() > 8).for_each(|naming| naming.options = None);
        if !mentions.is_empty() {
            let is_short = is_spoken && text.len() <= DESCRIPTION;
            let options = is_short.then(|| options_in(text, 0..text.len(), false));
            self.namings.push_front(Naming { mentions, is_spoken, options });
            self.namings.truncate(TURNS_KEPT);
        }
    }

    pub fn latest_first(&self) -> impl Iterator<Item = &Naming> {
        self.namings.iter()
    }
}
