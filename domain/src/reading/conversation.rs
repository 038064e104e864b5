//! What the turns so far have named, held and said.

use std::sync::Arc;

use foldhash::HashSet;

use super::message::{self, Task};
use super::names::Names;
use super::plain::Plain;
use super::quantities::{Quantity, quantities};
use super::records::Records;
use super::sizes::{Size, sizes};
use super::text::Text;
use super::tokens::Kind;
use super::topic::Topic;
use super::workings::Said;
use super::{mentions, when};
use crate::records::ties::When;
use crate::request::{Speaker, Turn};
use crate::types::amount::Amount;
use crate::types::numeral::Readings;

/// Of the agent's latest figures, which may lend an operand.
const FIGURES_KEPT: usize = 40;
const QUANTITIES_KEPT: usize = 4;

pub struct Conversation {
    pub(super) names: Arc<Names>,
    pub(super) topic: Topic,
    pub(super) records: Records,
    buyers_amounts: HashSet<Amount>,
    /// These three are only kept for a search for workings. The latest are last.
    pub(super) buyers_quantities: Vec<Quantity>,
    /// Of the last turn that gave any.
    pub(super) buyers_sizes: Vec<Size>,
    /// The time that the buyer has just asked about.
    pub(super) asked_about: Option<When>,
    pub(super) replies: Vec<Arc<[Said]>>,
    pub(super) for_workings: bool,
    pub(super) turns: usize,
}

impl Conversation {
    pub fn new(names: Arc<Names>, for_workings: bool) -> Self {
        let (topic, records, buyers_amounts, buyers_quantities, replies) = Default::default();
        Self {
            names,
            topic,
            records,
            buyers_amounts,
            buyers_quantities,
            buyers_sizes: Vec::new(),
            asked_about: None,
            replies,
            for_workings,
            turns: 0,
        }
    }

    pub(super) fn buyer_said(&self, amount: Amount) -> bool {
        self.buyers_amounts.contains(&amount)
    }

    pub fn add(&mut self, turn: &Turn) {
        self.turns += 1;
        let plain = Plain::of(&turn.text);
        let text = Text::of(&plain);
        let figures = if turn.role == Speaker::Tool { Vec::new() } else { super::figures(&plain, &text.tokens) };
        let mentions = mentions::find(&text, &figures, &self.names, &self.topic.families, false);
        match turn.role {
            Speaker::Buyer => {
                self.buyers_amounts.extend(figures.iter().flat_map(|found| found.figure.amounts()));
                let numerals = text.tokens.iter().filter(|token| token.kind == Kind::Numeral);
                self.buyers_amounts
                    .extend(numerals.filter_map(|token| Readings::of(token.text)).map(|readings| readings.point));
                self.asked_about = when::in_question(&text);
                if self.for_workings {
                    let sizes = sizes(&text, &figures, &mentions);
                    if sizes.iter().any(Size::counts_things) {
                        self.buyers_sizes = sizes.into_iter().take(QUANTITIES_KEPT).collect();
                    }
                    self.buyers_quantities.extend(quantities(&text, &figures, &mentions));
                    self.buyers_quantities.drain(..self.buyers_quantities.len().saturating_sub(QUANTITIES_KEPT));
                }
            }
            Speaker::Agent if self.for_workings && !figures.is_empty() => {
                let mut said = message::read(
                    &text,
                    self,
                    Task { infers: true, cited: &[], for_workings: true, is_declared: &|_| false },
                )
                .figures;
                said.truncate(FIGURES_KEPT);
                self.replies.push(said.into());
                while self.replies[1..].iter().map(|reply| reply.len()).sum::<usize>() >= FIGURES_KEPT {
                    self.replies.remove(0);
                }
            }
            Speaker::Record => self.records.add(&text, &figures, &mentions),
            Speaker::Agent | Speaker::Tool => {}
        }
        self.topic.add(&text, &mentions, matches!(turn.role, Speaker::Buyer | Speaker::Agent));
    }
}
