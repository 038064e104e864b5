//! A check as the ledger keeps it. The request is stored without its words, which are kept apart and can be erased.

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
    /// On a later attempt at an action, this is the ledger place of the first attempt that was refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt_of: Option<u64>,
    /// A figure that was refused as unbacked is listed here if something is known of where it came from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<Origin>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ParsedCheck {
    pub intent: Intent,
    pub has_message: bool,
    pub citations: Vec<Cited>,
    pub figures: Vec<Figure>,
    /// These indexes into `figures` mark the figures that the request's `other_figures` accounts for.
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
    /// Rules 3 and later judge the reading, whereas rules 2 judge `ties` and `terms`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: Reading,
    /// The ties are in the order of `figures`. The list ends early if no more figures could be tied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ties: Vec<Tie>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<Term>,
    /// The action's customer is kept here if the register has a claim for them. Any other stays in the personal part.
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
    /// Each pair says how many percent to take of a ceiling in `less`.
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
    /// The list has one item for each citation.
    pub quoted: Vec<Option<String>>,
    /// Each span says where one of the check's figures stands in the text, in bytes.
    pub spans: Vec<(usize, usize)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_figures: Vec<Declaration>,
    /// Each refusal has one explanation here, as it was worded at the time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// Each span says where one of the check's terms stands in the text, in bytes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub term_spans: Vec<(usize, usize)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub promise_spans: Vec<(usize, usize)>,
    /// This is the digest of the request's `context` as compact JSON. The conversation itself is not kept.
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
    /// Returns `None` unless this figure was refused as unbacked.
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

    /// Returns each cited key once, in the order cited.
    pub fn cited_keys(&self) -> Vec<&ClaimKey> {
        let mut keys = Vec::with_capacity(self.citations.len());
        for key in self.citations.iter().flat_map(Cited::keys) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    /// Returns each uncited key that the check's figures, terms and promises are tied to or worked out from, once.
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

    /// Returns the claims that this figure is tied to.
    pub fn about(&self, figure: usize) -> &[ClaimKey] {
        let read = self.reading.figures.get(figure).map(|item| &item.about);
        read.or(self.ties.get(figure).map(|tie| &tie.about)).map_or(&[], Vec::as_slice)
    }
}

/// The results of comparing the agent's words with the register. Replay needs them once the words are erased.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    /// These indexes mark the citations whose quoted wording is not the claim's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_wording: Vec<usize>,
    /// The grant that the action names is kept here if it exists and the recipient holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<String>,
    /// `focus` and `recommends` are set only if the action names the subject of a claim that was cited or found.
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
