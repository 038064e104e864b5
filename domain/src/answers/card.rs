//! A subject with its claims, as a search or a check shows it.

use serde::Serialize;
use utoipa::ToSchema;

use super::claim::{Audience, CitedClaim};
use crate::records::snapshot::Snapshot;
use crate::types::names::{Label, Statement};
use crate::types::time::Time;

/// One subject and its claims, built from the register and never from an agent's text.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Card {
    pub subject: Label,
    pub title: Statement,
    pub claims: Vec<CitedClaim>,
    /// Only in the answer to a check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<bool>,
    /// Only in the answer to a check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommended: Option<bool>,
}

impl Card {
    /// Makes one card for each subject, in the order in which the subjects first appear.
    pub fn group(claims: &[Snapshot], audience: Audience, now: Time) -> Vec<Self> {
        let mut cards: Vec<Self> = Vec::new();
        for claim in claims {
            let Some(subject) = &claim.subject else { continue };
            let known = cards.iter().rposition(|card| card.subject == *subject);
            let at = known.unwrap_or_else(|| {
                let priced =
                    claims.iter().find(|other| other.subject == claim.subject && other.value.price().is_some());
                let title = priced.unwrap_or(claim).statement.clone();
                cards.push(Self {
                    subject: subject.clone(),
                    title,
                    claims: Vec::new(),
                    focus: None,
                    recommended: None,
                });
                cards.len() - 1
            });
            cards[at].claims.push(claim.shown_to(audience, now));
        }
        cards
    }
}
