//! The verdict on a check, by version.
//!
//! An entry names the rules that judged it, and is judged by those for ever. So every table and limit that a verdict
//! depends on is a field of `Rules`, and nothing here may read `limits`, the reader or a crate's own tables.

pub mod earlier;
mod escalations;
mod figures;
mod findings;
pub mod formulas;
mod judge;
mod quoted;
mod state;
mod tied;
mod v1;
mod v2;
mod v3;

use std::time::Duration;

use super::claim::state::ResolvedClaim;
use super::records::grant::Grant;
use super::records::snapshot::Snapshot;
use super::types::denomination::Family;
use super::types::measure::Unit;
use super::types::names::ClaimKey;
use super::types::period::Period;
use crate::records::check::ParsedCheck;
use crate::types::time::Time;

/// Every version that an entry may name, oldest first. A released one is never edited: add another.
pub const VERSIONS: &[&Rules] = &[&v1::V1, &v2::V2, &v3::V3];

/// The rules for new checks.
pub const CURRENT: &Rules = VERSIONS[VERSIONS.len() - 1];

/// Lists of words and of currency codes have spaces between them.
#[derive(Clone, Debug)]
pub struct Rules {
    pub version: u32,
    /// How long an allowed check is good for, at most.
    pub send_within: Duration,
    /// How old a claim may be for a change to a cart, where it sets no limit of its own.
    pub cart_commit_within: Duration,
    /// A message of nothing but wrong figures must not draw an answer many times its size.
    pub unbacked_listed: usize,
    /// Each period's nouns, and its adverbs.
    pub period_words: &'static [(Period, &'static str, &'static str)],
    pub percent_units: &'static [&'static str],
    /// The currencies whose minor unit is not a hundredth, by their decimals.
    pub minor_units: &'static [(u32, &'static str)],
    /// The currencies in which `1.299` is a thousand and more.
    pub decimal_comma: &'static str,
    /// Those in which it may be read either way.
    pub either_decimal_mark: &'static str,
    /// The currencies that share a sign or a word, the most common first.
    pub families: &'static [(Family, &'static str)],
    /// The `days` of a quoted `14 days`. `None` unless the text starts with a number.
    pub unit_in_quote: fn(&str) -> Option<&str>,
    /// Whether a figure is held to what it is about. Without this, any cited claim backs any figure.
    pub reads_ties: bool,
    /// How many unusable claims one figure may escalate, or be corrected with.
    pub claims_per_figure: usize,
    /// How far off a figure may be after `about` or `roughly`.
    pub rough_percent: u64,
    /// Whether a citation that has one key twice backs no total.
    pub refuses_repeated_keys: bool,
    /// Whether a claim stays owned when its owner has become an auditor, who cannot confirm it.
    pub auditor_may_own: bool,
    /// How many of the first period make the second.
    pub period_lengths: &'static [(Period, Period, u64)],
    /// With these, each figure is held to one formula. Without them, `earlier` judges it.
    pub formulas: Option<Formulas>,
}

/// The tables by which a claim's `per` is read and converted. Their words are in lower case.
#[derive(Clone, Copy, Debug)]
pub struct Formulas {
    pub unit_words: &'static [(Unit, &'static str)],
    pub count_words: &'static [(u64, &'static str)],
    /// The words that divide `seat per month`.
    pub per_words: &'static str,
    /// Each row gives units that convert, by their sizes. The first row that has both of two units decides.
    pub sizes: &'static [&'static [(Unit, u64)]],
}

impl Rules {
    pub fn among<'a>(versions: &[&'a Self], version: u32) -> Option<&'a Self> {
        versions.iter().copied().find(|rules| rules.version == version)
    }
}

/// All that the rules may know of the register.
#[derive(Debug, Default)]
pub struct Facts<'a> {
    /// Each cited key once, in the order cited, with its claim if it has one.
    pub claims: Vec<(&'a ClaimKey, Option<ResolvedClaim>)>,
    /// Likewise, those that the reader found.
    pub found: Vec<(&'a ClaimKey, Option<ResolvedClaim>)>,
    /// The one that the action names.
    pub grant: Option<&'a Grant>,
    /// One of the claims has an `applies_to`, so the tags of all of them matter.
    has_a_scope: bool,
}

impl<'a> Facts<'a> {
    /// Another customer's claim is not among them.
    pub fn gather<E>(
        asked: &'a ParsedCheck,
        grant: Option<&'a Grant>,
        now: Time,
        resolve: impl Fn(&ClaimKey) -> Result<Option<ResolvedClaim>, E>,
    ) -> Result<Self, E> {
        let seen = |resolved: ResolvedClaim| {
            resolved.claim.exists_for(asked.customer.as_ref()).then(|| resolved.at(now).into_owned())
        };
        let resolved = |keys: Vec<&'a ClaimKey>| {
            keys.into_iter().map(|key| Ok((key, resolve(key)?.and_then(seen)))).collect::<Result<_, E>>()
        };
        let (claims, found): (Vec<_>, Vec<_>) = (resolved(asked.cited_keys())?, resolved(asked.found_keys())?);
        let mut all = claims.iter().chain(&found).filter_map(|(_, resolved)| resolved.as_ref());
        let has_a_scope = all.any(|resolved| !resolved.claim.conditions.applies_to.is_empty());
        Ok(Self { claims, found, grant, has_a_scope })
    }

    fn add_tags(&self, snapshot: &mut Snapshot, resolved: &ResolvedClaim) {
        if self.has_a_scope {
            snapshot.tags.clone_from(&resolved.claim.tags);
        }
    }

    fn claim(&self, key: &ClaimKey) -> Option<&ResolvedClaim> {
        self.claims.iter().find(|(cited, _)| *cited == key)?.1.as_ref()
    }
}
