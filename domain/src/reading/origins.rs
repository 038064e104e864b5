//! Tells a stale figure from another thing's price and from an invented one.
//! The result is for people to read, and is no part of a verdict.

use crate::claim::Claim;
use crate::claim::state::ResolvedClaim;
use crate::records::check::Check;
use crate::records::ties::{Cause, Origin};
use crate::rules::CURRENT;

/// `versions` holds the history of the claims that were meant, newest first.
/// `others` holds the claims whose price a figure may be, as they stand.
pub fn origins(check: &Check, versions: &[Claim], others: &[ResolvedClaim]) -> Vec<Origin> {
    let origin = |figure: usize| {
        let (said, about) = (check.asked.figures.get(figure)?, check.asked.about(figure));
        let has_it = |claim: &Claim| claim.value.price().is_some_and(|price| CURRENT.is_price(said, price));
        let is_meant = |claim: &Claim| {
            about.contains(&claim.key) || (about.is_empty() && check.verdict.claim(&claim.key).is_some())
        };
        let stale =
            versions.iter().enumerate().filter(|(_, old)| is_meant(old) && has_it(old)).find_map(|(place, old)| {
                let later = || versions[..place].iter().filter(|later| later.key == old.key);
                let (latest, next) = (later().next()?, later().next_back()?);
                (!has_it(next) && !has_it(latest)).then(|| Origin {
                    figure,
                    cause: Cause::Stale,
                    key: Some(old.key.clone()),
                    until: Some(next.changed_at),
                    owner: latest.owner.clone(),
                })
            });
        stale.or_else(|| {
            let other = others.iter().map(|other| &other.claim).find(|other| other.is_live() && has_it(other))?;
            Some(Origin { figure, cause: Cause::OtherSubject, key: Some(other.key.clone()), until: None, owner: None })
        })
    };
    check.verdict.unbacked().filter_map(origin).collect()
}
