//! Keeps what the turns of a conversation have named, ordered, shown and priced so far.

use foldhash::HashSet;

use super::document::Document;
use super::extract::unsigned;
use super::figure_mention::{FigureMention, Swap};
use super::lang::Language;
use super::lang::cues::Cue;
use super::link::Linked;
use super::link::index::Names;
use super::link::narrowing::prefer;
use super::order::cart::{AgentAsked, Cart};
use super::order::choice::{Adjusting, Choice};
use super::order::heard::{Heard, Precedence};
use super::order::records::Records;
use super::order::things::holds;
use super::order::things::siblings;
use super::second::transcript::MaskedTranscript;
use crate::types::amount::Amount;
use crate::types::currency::Currency;

#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    BuiltIn,
    WithAModel,
}

pub struct Conversation<'n> {
    pub(super) names: &'n Names,
    currencies: Vec<Currency>,
    pub(super) language: Language,
    pub(super) turns: usize,
    pub(super) heard: Heard,
    /// The topic is what was last spoken of. It is empty after a question about a thing that the register lacks.
    pub(super) topic: Vec<Choice<'n>>,
    pub(super) cart: Cart<'n>,
    pub(super) records: Records,
    pub(super) buyers_amounts: HashSet<Amount>,
    /// The buyer's last turn is kept here until the agent has answered it.
    pub(super) question: Option<Linked<'n>>,
    /// The agent's figures are in order, with the latest last.
    pub(super) said: Vec<FigureMention<'n>>,
    /// These are the discounts that the agent last spoke of.
    pub(super) offered: Vec<Adjusting<'n>>,
    /// These are the changes to the buyer's order that the agent last worked out.
    pub(super) swaps: Vec<Swap<'n>>,
    pub(super) last_buyers_turn: usize,
    /// The buyer has spoken of something that they have already, or of a change to it.
    pub(super) is_about_their_own: bool,
    /// This is the last sum of money that the buyer gave, with the number of its turn.
    pub(super) budget: Option<(Amount, usize)>,
    /// The buyer has named and counted nothing since the agent last gave a price.
    pub(super) is_as_last_priced: bool,
    pub(super) prompt: AgentAsked,
    /// A turn could not be read whole, so what it chose is not known.
    pub(super) is_too_long: bool,
    /// Some turns are missing, so a figure that names no subject may have had one in those turns.
    pub(super) is_partial: bool,
    /// The transcript is kept only if a model is to read the message too.
    pub(super) transcript: Option<MaskedTranscript<'n>>,
}

impl<'n> Conversation<'n> {
    pub fn new(names: &'n Names, readers: Readers) -> Self {
        let (language, heard, topic, cart, records, buyers_amounts, said, prompt) = Default::default();
        let currencies = names.currencies();
        Self {
            names,
            currencies,
            language,
            turns: 0,
            heard,
            topic,
            cart,
            records,
            buyers_amounts,
            question: None,
            said,
            offered: Vec::new(),
            swaps: Vec::new(),
            last_buyers_turn: 0,
            is_about_their_own: false,
            budget: None,
            is_as_last_priced: false,
            prompt,
            is_too_long: false,
            is_partial: false,
            transcript: (readers == Readers::WithAModel).then(MaskedTranscript::default),
        }
    }

    /// Finds the names and marks the prices in one text of this conversation.
    pub(super) fn link(&self, text: &str) -> Linked<'n> {
        let mut text = Document::of(text, self.language, &self.currencies);
        text.take_fields_as_figures();
        let mut linked = Linked::of(text, self.names);
        let was_asked = match &self.question {
            Some(asked) => asked.text.any(0..asked.text.len(), Cue::ASKS_PRICE),
            None => self.is_partial && self.turns == 0,
        };
        let prices = unsigned::prices(&linked, was_asked);
        linked.text.take_as_money(&prices);
        linked
    }

    /// Narrows each line to the variants that were chosen. A lone line follows whatever has since been said of its
    /// variants, while each of several lines stays as it was chosen.
    pub(super) fn as_chosen(&self, lines: &[Choice<'n>], trust: Precedence, linked: &Linked) -> Vec<Choice<'n>> {
        let chosen = |line: &Choice<'n>| {
            let may_change = lines.len() == 1 && line.recorded.is_none();
            let mut claims = if may_change { siblings(&line.claims, self.names) } else { line.claims.clone() };
            self.heard.narrow_since(line.turn + 1, &mut claims, trust, &linked.budget);
            prefer(&mut claims, |claim| holds(&line.claims, claim));
            self.heard.narrow(&mut claims, trust, &linked.budget);
            Choice { claims, ..line.clone() }
        };
        lines.iter().map(chosen).collect()
    }
}
