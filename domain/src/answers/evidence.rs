//! Compares what a revisit's search finds with what it found the first time.

use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::card::Card;
use super::claim::{Audience, CitedClaim};
use crate::records::revisit::Sighting;
use crate::records::snapshot::Snapshot;
use crate::types::lookup::Lookup;
use crate::types::prose::counted;
use crate::types::serde_text::string_enum;
use crate::types::time::Time;

pub fn sightings(search: &Lookup<Vec<Snapshot>>, now: Time) -> Option<Vec<Sighting>> {
    let sighting = |card: Card| Sighting {
        values: card.claims.iter().map(|claim| (claim.key.clone(), claim.value.get().cloned())).collect(),
        subject: card.subject,
        title: card.title,
    };
    match search {
        Lookup::Result(claims) => Some(Card::group(claims, Audience::Agent, now).into_iter().map(sighting).collect()),
        Lookup::Empty => Some(Vec::new()),
        Lookup::Failed(_) => None,
    }
}

string_enum! {
    EvidenceOutcome { Result = "result", Empty = "empty", Incomplete = "incomplete", Failed = "failed" }
}

/// What a search finds now, against the snapshot. `empty` is only said when everything could be read.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Evidence {
    pub outcome: EvidenceOutcome,
    pub reason: Option<String>,
    pub appeared: Vec<Card>,
    /// These cards have no claims.
    pub gone: Vec<Card>,
    pub moved: Vec<Card>,
}

impl Evidence {
    fn none(outcome: EvidenceOutcome, reason: Option<String>) -> Self {
        Self { outcome, reason, appeared: Vec::new(), gone: Vec::new(), moved: Vec::new() }
    }

    pub fn against(snapshot: Option<&[Sighting]>, search: &Lookup<Vec<Snapshot>>, now: Time) -> Self {
        let cards = match search {
            Lookup::Result(claims) => Card::group(claims, Audience::Agent, now),
            Lookup::Empty => Vec::new(),
            Lookup::Failed(reason) => return Self::none(EvidenceOutcome::Failed, Some(reason.clone())),
        };
        let Some(snapshot) = snapshot else {
            return Self::none(EvidenceOutcome::Incomplete, Some("There is no snapshot to compare with yet.".into()));
        };
        let mut evidence = Self::none(EvidenceOutcome::Empty, None);
        for then in snapshot.iter().filter(|then| cards.iter().all(|card| card.subject != then.subject)) {
            let (subject, title) = (then.subject.clone(), then.title.clone());
            evidence.gone.push(Card { subject, title, claims: Vec::new(), focus: None, recommended: None });
        }
        let unread = cards.iter().flat_map(|card| &card.claims).filter(|claim| claim.value.get().is_none()).count();
        for card in cards {
            match snapshot.iter().find(|then| then.subject == card.subject) {
                None if card.claims.iter().any(|claim| claim.value.get().is_some()) => evidence.appeared.push(card),
                Some(then) if has_moved(then, &card) => evidence.moved.push(card),
                _ => {}
            }
        }
        evidence.reason =
            (unread > 0).then(|| format!("{} could not be read: not usable now.", counted(unread, "matching claim")));
        let differences = evidence.cards().count();
        evidence.outcome = match (differences, unread) {
            (0, 0) => EvidenceOutcome::Empty,
            (0, _) => EvidenceOutcome::Incomplete,
            _ => EvidenceOutcome::Result,
        };
        evidence
    }

    fn cards(&self) -> impl Iterator<Item = &Card> {
        self.appeared.iter().chain(&self.gone).chain(&self.moved)
    }

    /// Returns a digest that stays the same for the same findings, however much their claims have aged.
    pub fn digest(&self) -> String {
        let mut hasher = Sha256::new_with_prefix(self.outcome.as_str());
        for card in self.cards() {
            hasher.update(format!("\0{}", card.subject));
            for claim in &card.claims {
                hasher.update(format!("\0{}\0{}", claim.key, claim.display.as_deref().unwrap_or("")));
            }
        }
        hex::encode(hasher.finalize())
    }
}

fn has_moved(then: &Sighting, card: &Card) -> bool {
    let differs = |claim: &CitedClaim| {
        let was = then.values.iter().find(|(key, _)| *key == claim.key).and_then(|(_, value)| value.as_ref());
        claim.value.get().is_some_and(|value| was != Some(value))
    };
    card.claims.iter().any(differs)
        || then.values.iter().any(|(key, _)| card.claims.iter().all(|claim| claim.key != *key))
}
