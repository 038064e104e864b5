//! An alias that only one variant has may be that variant's nickname, or a name of the whole product.
//! It means that variant, unless other words pick another.

use crate::reading::classify::clause::Clause;
use crate::reading::extract::counts::Count;
use crate::reading::formula::Reader;
use crate::reading::link::index::{IndexedClaim, NamePart, NameWord};
use crate::reading::link::narrowing::Named;
use crate::reading::order::heard::Precedence;
use crate::reading::order::things::{Thing, holds, overlap, siblings};

/// A claim as its statement alone names it.
#[derive(Clone, Copy)]
struct ByStatement<'n>(&'n IndexedClaim);

impl Named for ByStatement<'_> {
    fn words(&self) -> &[NameWord] {
        let words = &self.0.words;
        &words[..words
            .iter()
            .rposition(|name| name.zone != NamePart::Spare && !name.is_alias())
            .map_or(0, |last| last + 1)]
    }
}

pub enum OtherVariant<'n> {
    Meant(Vec<&'n IndexedClaim>),
    /// The alias's own variant is among these, and nothing says which of them is meant.
    MayBeMeant(Vec<&'n IndexedClaim>),
}

impl<'n> Reader<'_, 'n> {
    /// Returns `None` if the thing is not named by an alias, or nothing speaks against the variants that have it.
    pub fn variant_against_alias(
        &self,
        thing: &Thing<'n>,
        claims: &[&'n IndexedClaim],
        clause: &Clause,
    ) -> Option<OtherVariant<'n>> {
        let aliases = Some(thing.alias_words(self.linked)).filter(|aliases| !aliases.is_empty())?;
        let all = Some(siblings(claims, self.linked.names)).filter(|all| all.len() > claims.len())?;
        let mut left: Vec<ByStatement> = all.iter().copied().map(ByStatement).collect();
        let others = |left: &[ByStatement<'n>]| {
            Some(left.iter().map(|variant| variant.0).collect::<Vec<_>>()).filter(|left| !overlap(left, claims))
        };
        if self.narrow_by(&mut left, clause.own()) || self.narrow_by(&mut left, clause.around.first().cloned()) {
            return others(&left).map(OtherVariant::Meant);
        }
        // `Half a litre` may be the `500 ml` of a name, which no word shows.
        let is_a_size = |count: &Count| count.measure().is_some_and(|measure| !measure.unit.is_time());
        let has_sizes = all.iter().any(|claim| ByStatement(claim).words().iter().any(|name| name.is_number));
        if has_sizes && self.counts.within(&(clause.near.start..clause.trail.end)).iter().any(is_a_size) {
            return Some(OtherVariant::MayBeMeant(all));
        }
        self.past.heard.narrow(&mut left, Precedence::Buyer, &self.linked.budget);
        let chosen = others(&left)?;
        // In `the small is £3, and the Jumbo is £4` the buyer's choice has had its price already.
        if self.said.iter().any(|said| said.is_a_price() && said.basket.claims().any(|claim| holds(&chosen, claim))) {
            return None;
        }
        let is_the_buyers_word = aliases.iter().any(|word| self.past.heard.was_said_by_the_buyer(*word));
        Some(match is_the_buyers_word {
            true => OtherVariant::Meant(chosen),
            false => OtherVariant::MayBeMeant(
                all.into_iter().filter(|claim| holds(&chosen, claim) || holds(claims, claim)).collect(),
            ),
        })
    }
}
