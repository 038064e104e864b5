//! Explains how each figure, term and promise was read, in words for a claim's owner.

use chrono_tz::Tz;

use super::claim::CitedClaim;
use super::reading::{Backing, FigureAnswer, TermAnswer};
use crate::records::reading::ReadBy;
use crate::records::ties::{Basis, Cause};
use crate::types::names::{ClaimKey, Label};
use crate::types::prose::excerpt;
use crate::types::time::Time;

const CLAIMS_NAMED: usize = 3;

pub struct Explained {
    pub written: String,
    /// The start and the end are counted in characters of the message.
    pub place: Option<(usize, usize)>,
    pub is_backed: bool,
    /// The register contradicts the item. This is false if the register only could not tell what the item is about.
    pub is_wrong: bool,
    /// This names the reader's rule that decided what the item is given as.
    pub rule: Option<Label>,
    pub is_read_by_a_model: bool,
    /// These words follow `written` to make a sentence.
    pub meaning: String,
    /// These are the claims that `meaning` speaks of.
    pub keys: Vec<ClaimKey>,
    /// This is set for a figure that was tied to no claim. It holds the claim with that amount, if one is known.
    pub untied: Option<Option<ClaimKey>>,
}

impl Explained {
    pub fn sentence(&self) -> String {
        format!("“{}” {}", self.written, self.meaning)
    }
}

/// Explains a message's figures, terms and promises, in the order in which they appear.
pub fn for_people(
    figures: &[FigureAnswer],
    [terms, promises]: [&[TermAnswer]; 2],
    claims: &[CitedClaim],
    zone: Tz,
) -> Vec<Explained> {
    let wording = PlainWording { claims, zone };
    let mut all: Vec<Explained> = figures
        .iter()
        .map(|figure| wording.figure(figure))
        .chain(terms.iter().map(|term| wording.term(term, "is a discount that the register does not have.")))
        .chain(promises.iter().map(|promise| wording.term(promise, "is a promise that no claim backs.")))
        .collect();
    all.sort_by_key(|explained| explained.place);
    all
}

fn why_not(claim: &CitedClaim) -> String {
    if claim.is_only_too_old() {
        return "which was checked too long ago to be offered.".into();
    }
    format!("which is {} and so cannot be quoted.", claim.state)
}

struct PlainWording<'a> {
    claims: &'a [CitedClaim],
    zone: Tz,
}

impl PlainWording<'_> {
    fn claim(&self, key: &ClaimKey) -> Option<&CitedClaim> {
        self.claims.iter().find(|claim| claim.key == *key)
    }

    fn name(&self, key: &ClaimKey) -> String {
        self.claim(key).map_or(key.to_string(), |claim| excerpt(&claim.statement))
    }

    fn day(&self, time: Time) -> String {
        time.utc().with_timezone(&self.zone).format("%-d %B %Y").to_string()
    }

    fn with_values(&self, keys: &[ClaimKey]) -> String {
        let with_value = |key| match self.claim(key).and_then(|claim| claim.display.as_deref()) {
            Some(value) => {
                let claim = self.claim(key);
                let is_wording =
                    claim.and_then(|claim| claim.value.get()).is_some_and(|value| value.wording().is_some());
                let next = claim.and_then(|claim| claim.next.as_ref()).filter(|_| !is_wording);
                let then =
                    next.map_or(String::new(), |next| format!("; {} from {}", next.display, self.day(next.from)));
                format!("{} ({}{then})", self.name(key), if is_wording { excerpt(value) } else { value.to_owned() })
            }
            None => self.name(key),
        };
        let named = keys.iter().take(CLAIMS_NAMED).map(with_value).collect::<Vec<_>>().join("; ");
        if keys.len() > CLAIMS_NAMED { format!("{named}; and others") } else { named }
    }

    /// `otherwise` is the explanation to give if nothing backs the item and none of its claims is unusable.
    fn explained(&self, backing: &Backing, erased: String, otherwise: String) -> Explained {
        let unusable = backing.about.iter().filter_map(|key| self.claim(key)).find(|claim| !claim.reasons.is_empty());
        let meaning = match (backing.basis, unusable) {
            (Some(Basis::Claim), _) => format!("agrees with {}.", self.with_values(&backing.backed_by)),
            (Some(Basis::Record), _) => "is from the buyer's own order or account.".into(),
            (Some(Basis::Arithmetic), _) => match &backing.working {
                Some(working) => format!("is worked out: {working}."),
                None => format!("is worked out from {}.", self.with_values(&backing.backed_by)),
            },
            (Some(Basis::Buyer), _) => "is the buyer's own figure.".into(),
            (Some(Basis::Declared), _) => "is someone else's figure, according to the agent.".into(),
            (None, Some(claim)) => {
                format!("is about {}, {}", self.name(&claim.key), why_not(claim))
            }
            (None, None) => otherwise,
        };
        let keys = if backing.basis.is_some() { &backing.backed_by } else { &backing.about };
        Explained {
            written: backing.text.as_deref().map_or(erased, excerpt),
            place: backing.start.zip(backing.end),
            is_backed: backing.basis.is_some(),
            is_wrong: backing.expected.is_some(),
            rule: backing.rule.clone(),
            is_read_by_a_model: backing.read_by == ReadBy::Model,
            meaning,
            keys: keys.iter().take(CLAIMS_NAMED).cloned().collect(),
            untied: None,
        }
    }

    fn figure(&self, figure: &FigureAnswer) -> Explained {
        let about = &figure.backing.about;
        let wrong = match (&about[..], &figure.backing.expected) {
            ([], None) => "is not tied to anything in the register.".to_owned(),
            ([], Some(expected)) => format!("should be {expected}."),
            (about, None) => format!("could not be confirmed by {}.", self.with_values(about)),
            (about, Some(expected)) => {
                format!("does not agree with {}. It should be {expected}.", self.with_values(about))
            }
        };
        let otherwise = match (figure.cause, &figure.cause_key, figure.until) {
            (Some(Cause::Stale), Some(key), Some(until)) => {
                let now = self
                    .claim(key)
                    .and_then(|claim| claim.display.as_ref())
                    .map_or(String::new(), |value| format!(" It had changed to {value}."));
                format!("was the price of {} until {}.{now}", self.name(key), self.day(until))
            }
            (Some(Cause::OtherSubject), Some(key), _) => format!("{wrong} That is the price of {}.", self.name(key)),
            _ => wrong,
        };
        let erased = figure.currency.map_or(figure.amount.to_string(), |currency| currency.display(figure.amount));
        let mut explained = self.explained(&figure.backing, erased, otherwise);
        let has_it = |claim: &&CitedClaim| {
            let price = claim.value.get().and_then(|value| value.price());
            let is_alike = price.is_some_and(|price| {
                price.amount == figure.amount && figure.currency.is_none_or(|currency| currency == price.currency)
            });
            is_alike && !claim.reasons.is_empty() && (about.contains(&claim.key) || (about.is_empty() && claim.cited))
        };
        if let Some(claim) = self.claims.iter().find(has_it).filter(|_| !explained.is_backed) {
            let which = self.with_values(std::slice::from_ref(&claim.key));
            explained.meaning = format!("agrees with {which}, {}", why_not(claim));
            explained.keys = vec![claim.key.clone()];
            return explained;
        }
        explained.untied =
            (about.is_empty() && !explained.is_backed && !explained.is_wrong).then(|| figure.cause_key.clone());
        explained.keys.extend(figure.cause_key.clone().filter(|key| !explained.keys.contains(key)));
        explained
    }

    fn term(&self, term: &TermAnswer, if_untied: &str) -> Explained {
        let otherwise = match &term.backing.about[..] {
            [] => if_untied.to_owned(),
            about if term.backing.expected.is_some() => format!("does not agree with {}.", self.with_values(about)),
            about => format!("is not confirmed by {}.", self.with_values(about)),
        };
        let erased = term
            .amount
            .map_or("a term".into(), |amount| format!("{amount} {}", term.unit.as_deref().unwrap_or("in stock")));
        self.explained(&term.backing, erased, otherwise)
    }
}
