//! A check as the ledger keeps it: what was asked with the words taken out, and the words apart.

use std::num::NonZeroU64;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::grant::Permission;
use crate::domain::claim::Purpose;
use crate::domain::ledger::state::State;
use crate::domain::reading::{self, Figure};
use crate::domain::request::{Action, CheckRequest, Intent, OrShorthand, OtherFigure};
use crate::domain::rules::judge::Verdict;
use crate::domain::rules::quote::{self, Quote};
use crate::domain::types::names::{ClaimKey, Label};
use crate::domain::types::serde_text::is_default;

/// The version of the rules in `verdict`. A change to any verdict needs a new one, with the old kept for replay.
pub const RULES: u32 = 1;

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
    pub action: Action,
    /// One for each citation.
    pub quoted: Vec<Option<String>>,
    /// Where each of `Asked::figures` stands in the text, in bytes.
    pub spans: Vec<(usize, usize)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_figures: Vec<OtherFigure>,
    /// One for each refusal, as it was worded at the time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
}

impl CheckText {
    pub fn text(&self) -> &str {
        self.action.message.as_deref().unwrap_or(&self.action.description)
    }

    pub fn figure(&self, index: usize) -> Option<&str> {
        self.spans.get(index).and_then(|(start, end)| self.text().get(*start..*end))
    }
}

/// Scans the text and parts the request from its words. This is the costly step, so it runs before the writer.
pub fn parse(request: CheckRequest) -> (ParsedCheck, CheckText) {
    let OrShorthand(action) = request.action;
    let found = reading::scan(action.message.as_deref().unwrap_or(&action.description));
    let others: Vec<Figure> =
        request.other_figures.iter().flat_map(|other| Quote::parse(&other.text).figures).collect();
    let is_declared = |figure: &Figure| others.iter().any(|other| figure.agrees_with(other));
    let (citations, quoted) = (request.claims.into_iter())
        .map(|OrShorthand(citation)| {
            let (key, quantity, less, plus) = (citation.key, citation.quantity, citation.less, citation.plus);
            (Cited { key, quoted: citation.quoted.as_deref().map(Quote::parse), quantity, less, plus }, citation.quoted)
        })
        .unzip();
    let asked = ParsedCheck {
        intent: action.intent,
        has_message: action.message.is_some(),
        citations,
        figures: found.iter().map(|found| found.figure).collect(),
        declared: (0..found.len()).filter(|index| is_declared(&found[*index].figure)).collect(),
        declarations: request.other_figures.len(),
        age_stated: action.age_stated,
        uses: Permission::ALL.iter().copied().filter(|permission| action.uses.contains(permission)).collect(),
        names_grant: action.grant.is_some(),
        focuses: action.focus.is_some(),
        recommends: action.recommends.is_some(),
        refresh_failed: Vec::new(),
    };
    let spans = found.iter().map(|found| (found.span.start, found.span.end)).collect();
    (asked, CheckText { action, quoted, spans, other_figures: request.other_figures, details: Vec::new() })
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

impl Findings {
    pub fn establish(asked: &ParsedCheck, texts: &CheckText, state: &State) -> Self {
        let action = &texts.action;
        let worded_otherwise = |(index, (cited, quoted)): (usize, (&Cited, &Option<String>))| {
            let differs = !quote::wording_matches(quoted.as_deref()?, &state.claims.get(&cited.key)?.value);
            differs.then_some(index)
        };
        let cited_subject = |named: &Option<String>| {
            let named = named.as_deref()?.trim();
            let subjects = asked.keys().into_iter().filter_map(|key| state.claims.get(key)?.subject.as_ref());
            subjects
                .filter(|subject| subject.eq_ignore_ascii_case(named))
                .max_by_key(|subject| ***subject == *named)
                .cloned()
        };
        let grant = action.grant.as_ref().and_then(|id| state.grants.get(id));
        let held = grant.filter(|grant| action.recipient.as_ref().is_some_and(|recipient| grant.is_held_by(recipient)));
        Self {
            other_wording: asked.citations.iter().zip(&texts.quoted).enumerate().filter_map(worded_otherwise).collect(),
            grant: held.map(|grant| grant.id.clone()),
            focus: cited_subject(&action.focus),
            recommends: cited_subject(&action.recommends),
        }
    }
}
