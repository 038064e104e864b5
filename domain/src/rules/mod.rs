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

/// This lists every version that an entry may name, oldest first. A released version is never edited: add another.
pub const VERSIONS: &[&Rules] = &[&v1::V1, &v2::V2, &v3::V3];

/// New checks are judged by these rules.
pub const CURRENT: &Rules = VERSIONS[VERSIONS.len() - 1];

/// One version of the rules. A string that lists words or currency codes has spaces between them.
#[derive(Clone, Debug)]
pub struct Rules {
    pub version: u32,
    /// An allowed check is good for at most this long.
    pub send_within: Duration,
    /// A claim that sets no limit of its own may be this old for a change to a cart.
    pub cart_commit_within: Duration,
    /// Only this many unbacked items are listed, so a message of wrong figures draws no answer many times its size.
    pub unbacked_listed: usize,
    /// Each row gives a period, its nouns and its adverbs.
    pub period_words: &'static [(Period, &'static str, &'static str)],
    pub percent_units: &'static [&'static str],
    /// Each row gives a number of decimals and the currencies that have it. All other currencies have two.
    pub minor_units: &'static [(u32, &'static str)],
    /// In these currencies, `1.299` is more than a thousand.
    pub decimal_comma: &'static str,
    /// In these currencies, `1.299` may be read either way.
    pub either_decimal_mark: &'static str,
    /// Each row lists the currencies that share a sign or a word, the most common first.
    pub families: &'static [(Family, &'static str)],
    /// Returns the `days` of a quoted `14 days`, or `None` unless the text starts with a number.
    pub unit_in_quote: fn(&str) -> Option<&str>,
    /// If this is true, a figure is held to the claims that it is about. Otherwise any cited claim backs any figure.
    pub reads_ties: bool,
    /// One figure may escalate this many unusable claims, or be corrected with this many usable ones.
    pub claims_per_figure: usize,
    /// A figure after `about` or `roughly` may be off by this many percent.
    pub rough_percent: u64,
    /// If this is true, a citation that has one key twice backs no total.
    pub refuses_repeated_keys: bool,
    /// If this is true, a claim stays owned when its owner has become an auditor, who cannot confirm it.
    pub auditor_may_own: bool,
    /// Each row says how many of the first period make the second.
    pub period_lengths: &'static [(Period, Period, u64)],
    /// With these tables, each figure is held to one formula. Without them, the `earlier` module judges it.
    pub formulas: Option<UnitTables>,
}

/// The tables by which a claim's `per` is read and converted. Their words are in lower case.
#[derive(Clone, Copy, Debug)]
pub struct UnitTables {
    pub unit_words: &'static [(Unit, &'static str)],
    pub count_words: &'static [(u64, &'static str)],
    /// These words divide the parts of a text such as `seat per month`.
    pub per_words: &'static str,
    /// These words limit a discount to the length of time that follows, as in `first 8 weeks`.
    pub first_words: &'static str,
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
    /// Each cited key is listed once, in the order cited, with its claim if it has one.
    pub claims: Vec<(&'a ClaimKey, Option<ResolvedClaim>)>,
    /// The uncited keys that the reader found are listed in the same way.
    pub found: Vec<(&'a ClaimKey, Option<ResolvedClaim>)>,
    /// This is the grant that the action names.
    pub grant: Option<&'a Grant>,
    /// One of the claims has an `applies_to`, so the tags of all of them matter.
    has_a_scope: bool,
}

impl<'a> Facts<'a> {
    /// Gathers the claims that the check cites or found. Another customer's claim is treated as missing.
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
