//! A check as the ledger keeps it: what was asked with the words taken out, and the words apart.

use std::num::NonZeroU64;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::grant::Permission;
use super::verdict::Verdict;
use crate::domain::claim::state::Purpose;
use crate::domain::types::figure::Figure;
use crate::domain::types::names::{ClaimKey, Label};
use crate::domain::types::serde_text::{is_default, string_enum};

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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cited {
    pub key: ClaimKey,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quoted: Option<Quote>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quantity: Option<NonZeroU64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub less: Vec<ClaimKey>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plus: Vec<ClaimKey>,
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActionText {
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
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
}

/// A figure that the agent said was not the seller's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub text: String,
    pub whose: Whose,
}

impl CheckText {
    pub fn text(&self) -> &str {
        self.action.message.as_deref().unwrap_or(&self.action.description)
    }

    pub fn figure(&self, index: usize) -> Option<&str> {
        self.spans.get(index).and_then(|(start, end)| self.text().get(*start..*end))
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
    pub fn keys(&self) -> Vec<&ClaimKey> {
        let mut keys = Vec::with_capacity(self.citations.len());
        for key in
            self.citations.iter().flat_map(|cited| [&cited.key].into_iter().chain(&cited.less).chain(&cited.plus))
        {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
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
pub struct Quote {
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
    Whose { Buyer = "buyer", ThirdParty = "third_party" }
}
