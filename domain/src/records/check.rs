//! A check as the ledger keeps it: what was asked with the words taken out, and the words apart.

use super::working::Working;
use crate::records::ties::{Cause, Origin, Term, Tie};
use crate::types::amount::Amount;
use crate::types::time::Time;
use foldhash::HashSet;
use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::grant::Permission;
use super::reading::Reading;
use super::verdict::Verdict;
use crate::claim::state::Purpose;
use crate::types::figure::Figure;
use crate::types::names::{ClaimKey, Label};
use crate::types::serde_text::{is_default, string_enum};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub rules: u32,
    pub asked: Arc<ParsedCheck>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: Findings,
    pub verdict: Verdict,
    /// The first refused attempt at the same action, if this is a later one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt_of: Option<u64>,
    /// For the figures that were refused as unbacked, where more is known than that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<Origin>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ParsedCheck {
    pub intent: Intent,
    pub has_message: bool,
    pub citations: Vec<Cited>,
    pub figures: Vec<Figure>,
    /// Indexes into `figures` of those that `other_figures` accounts for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declared: Vec<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub declarations: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub age_stated: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<Permission>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub names_grant: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub focuses: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub recommends: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refresh_failed: Vec<ClaimKey>,
    /// The register looked for claims beyond the cited ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub infers: bool,
    /// Rules 3 and later judge this, where rules 2 judged `ties` and `terms`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: Reading,
    /// One for each of `figures`, until no more could be tied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ties: Vec<Tie>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<Term>,
    /// The action's, if the register has a claim for them. Any other label stays in the personal part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customer: Option<Label>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cited {
    pub key: ClaimKey,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quoted: Option<Quoted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quantity: Option<NonZeroU64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub less: Vec<ClaimKey>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plus: Vec<ClaimKey>,
    /// How much to take of a ceiling in `less`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub percents: Vec<(ClaimKey, Amount)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub periods: Option<Amount>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Time>,
}

impl Cited {
    pub fn percent_of(&self, key: &ClaimKey) -> Option<Amount> {
        self.percents.iter().find(|(ceiling, _)| ceiling == key).map(|(_, percent)| *percent)
    }

    pub fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        [&self.key].into_iter().chain(&self.less).chain(&self.plus)
    }
}

/// The personal part of a check.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckText {
    pub action: ActionText,
    /// One for each citation.
    pub quoted: Vec<Option<String>>,
    /// Where each of `ParsedCheck::figures` stands in the text, in bytes.
    pub spans: Vec<(usize, usize)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_figures: Vec<Declaration>,
    /// One for each refusal, as it was worded at the time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// As `spans`, for `ParsedCheck::terms`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub term_spans: Vec<(usize, usize)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub promise_spans: Vec<(usize, usize)>,
    /// Of the `context` as compact JSON. The conversation itself is not kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_sha256: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActionText {
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(default)]
    pub intent: Intent,
    #[serde(default)]
    pub age_stated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipient: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<Permission>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommends: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<Label>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metadata: BTreeMap<String, String>,
}

/// A figure that the agent said was not the seller's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub text: String,
    pub whose: Whose,
}

impl Check {
    /// `None` unless this figure was refused as unbacked.
    pub fn origin(&self, figure: usize) -> Option<Origin> {
        let unknown = || Origin { figure, cause: Cause::Unknown, key: None, until: None, owner: None };
        let known = || self.origins.iter().find(|origin| origin.figure == figure).cloned();
        self.verdict.unbacked().any(|index| index == figure).then(|| known().unwrap_or_else(unknown))
    }
}

impl CheckText {
    pub fn text(&self) -> &str {
        self.action.message.as_deref().unwrap_or(&self.action.description)
    }

    pub fn figure(&self, index: usize) -> Option<&str> {
        self.spans.get(index).and_then(|(start, end)| self.text().get(*start..*end))
    }

    pub fn promise(&self, index: usize) -> Option<&str> {
        self.promise_spans.get(index).and_then(|(start, end)| self.text().get(*start..*end))
    }

    pub fn term(&self, index: usize) -> Option<&str> {
        self.term_spans.get(index).and_then(|(start, end)| self.text().get(*start..*end))
    }
}

impl ParsedCheck {
    pub fn purpose(&self) -> Purpose {
        match self.intent {
            _ if self.uses.contains(&Permission::Mutate) => Purpose::ChangeCart,
            Intent::Commit => Purpose::Commit,
            Intent::Mention => Purpose::Mention,
        }
    }

    /// Each key once, in the order cited.
    pub fn cited_keys(&self) -> Vec<&ClaimKey> {
        let mut keys = Vec::with_capacity(self.citations.len());
        for key in self.citations.iter().flat_map(Cited::keys) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    /// The others that its figures and terms are tied to or worked out from, each once.
    pub fn found_keys(&self) -> Vec<&ClaimKey> {
        if !self.infers {
            return Vec::new();
        }
        let mut seen: HashSet<&ClaimKey> = self.cited_keys().into_iter().collect();
        let ties = self.ties.iter().chain(self.terms.iter().map(|term| &term.tie));
        ties.flat_map(|tie| tie.about.iter().chain(tie.working.iter().flat_map(Working::keys)))
            .chain(self.reading.keys())
            .filter(|key| seen.insert(key))
            .collect()
    }

    pub fn keys(&self) -> Vec<&ClaimKey> {
        [self.cited_keys(), self.found_keys()].concat()
    }

    /// The claims that this figure is tied to.
    pub fn about(&self, figure: usize) -> &[ClaimKey] {
        let read = self.reading.figures.get(figure).map(|item| &item.about);
        read.or(self.ties.get(figure).map(|tie| &tie.about)).map_or(&[], Vec::as_slice)
    }
}

/// What comparing the agent's words with the register showed. Replay needs it once the words are erased.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    /// Indexes of the citations whose quoted wording is not the claim's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_wording: Vec<usize>,
    /// The named grant, if it exists and the recipient holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<String>,
    /// These two are subjects of cited claims.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommends: Option<Label>,
}

/// A `quoted` text, parsed without knowing the claim.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quoted {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_stock: Option<bool>,
}

string_enum! {
    /// `commit` offers or acts on a value. `mention` only talks about it.
    #[derive(Default)]
    Intent { #[default] Commit = "commit", Mention = "mention" }
}

string_enum! {
    Whose { Buyer = "buyer", ThirdParty = "third_party", Record = "record" }
}
