//! The answer to a check. It is built from the ledger entry alone, so a retry and an audit get the same answer.

use serde::Serialize;
use utoipa::ToSchema;

use super::card::Card;
use super::claim::{Audience, CitedClaim};
use super::quote::QuoteAnswer;
use super::reading::{self, FigureAnswer, TermAnswer};
use super::{explain, refused};
use crate::ledger::entry::Entry;
use crate::records::check::{Check, CheckText};
use crate::records::escalation::Escalation;
use crate::records::snapshot::Snapshot;
use crate::records::verdict::{Finding, GapCode, Next, RefusalCode};
use crate::types::ids::{CHECK_PREFIX, numbered_id};
use crate::types::names::{ClaimKey, Label};
use crate::types::time::Time;

const HOLDING_LINE: &str = "Let me confirm that figure and get back to you.";

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = CheckAnswer)]
pub struct Answer {
    #[schema(examples("chk_000000000041"))]
    pub check_id: String,
    pub checked_at: Time,
    /// The verdict. False means "do not send".
    pub allowed: bool,
    /// Always true: the register records, and does not stand in the send path.
    pub observation_only: bool,
    /// When allowed, the moment after which to check again.
    pub send_by: Option<Time>,
    pub next: Next,
    /// A line for the buyer when `next` is `escalate`.
    pub say: Option<&'static str>,
    pub claims: Vec<CitedClaim>,
    pub figures: Vec<FigureAnswer>,
    pub terms: Vec<TermAnswer>,
    /// What the message gives away or agrees to with no figure.
    pub promises: Vec<TermAnswer>,
    /// What the citations come to. Null unless they are usable, and are money in one currency.
    pub quote: Option<QuoteAnswer>,
    /// The model that read the message too. Null if none did.
    pub reader_model: Option<Label>,
    pub refusals: Vec<Refusal>,
    pub not_evaluated: Vec<NotEvaluated>,
    /// Present when the action has a `focus` or `recommends`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cards: Option<Vec<Card>>,
    pub ledger: LedgerPlace,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Refusal {
    pub code: RefusalCode,
    pub key: Option<ClaimKey>,
    /// For a figure, a term or a promise: whether the register contradicts it, or could not tell.
    pub finding: Option<Finding>,
    /// The right figure. It is given only where `finding` is `wrong`.
    #[schema(examples("£29.00 per month"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// What to change.
    pub detail: String,
    pub escalation_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NotEvaluated {
    pub code: GapCode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<ClaimKey>,
    pub detail: String,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct LedgerPlace {
    pub seq: u64,
    pub hash: String,
}

impl Answer {
    /// Returns `None` if the entry is not a check.
    pub fn of(entry: &Entry, hash: &str, texts: Option<&CheckText>, audience: Audience) -> Option<Self> {
        let place = LedgerPlace { seq: entry.seq, hash: hash.to_owned() };
        Some(Self::build(entry.change.check.as_ref()?, &entry.change.escalations, texts, audience, entry.at, place))
    }

    pub fn build(
        check: &Check,
        escalations: &[Escalation],
        texts: Option<&CheckText>,
        audience: Audience,
        at: Time,
        ledger: LedgerPlace,
    ) -> Self {
        let verdict = &check.verdict;
        let cited = if check.asked.infers { check.asked.cited_keys() } else { Vec::new() };
        let claim = |claim: &Snapshot| CitedClaim {
            cited: !check.asked.infers || cited.contains(&&claim.key),
            ..claim.shown_to(audience, at)
        };
        let refusals = verdict.refusals.iter().enumerate().map(|(index, refusal)| Refusal {
            code: refusal.code,
            key: refusal.key.clone(),
            finding: refusal.finding,
            expected: refused::expected(refusal, check, at),
            detail: texts
                .and_then(|texts| texts.details.get(index).cloned())
                .unwrap_or_else(|| explain::refusal(refusal, check, texts, at)),
            escalation_id: escalations
                .iter()
                .find(|open| Some(&open.key) == refusal.key.as_ref())
                .map(|open| open.id.clone()),
        });
        let gaps = verdict.not_evaluated.iter().map(|gap| NotEvaluated {
            code: gap.code,
            key: gap.key.clone(),
            detail: explain::gap(gap, check, texts, at),
        });
        Self {
            check_id: numbered_id(CHECK_PREFIX, ledger.seq),
            checked_at: at,
            allowed: verdict.allowed,
            observation_only: true,
            send_by: verdict.send_by,
            next: verdict.next(),
            say: (verdict.next() == Next::Escalate).then_some(HOLDING_LINE),
            claims: verdict.claims.iter().map(claim).collect(),
            figures: reading::figures(check, texts, audience, at),
            terms: reading::terms(check, texts, at),
            promises: reading::promises(check, texts, at),
            quote: QuoteAnswer::of(check, at),
            reader_model: check.asked.reading.model.clone(),
            refusals: refusals.collect(),
            not_evaluated: gaps.collect(),
            cards: (check.asked.focuses || check.asked.recommends).then(|| cards(check, at)),
            ledger,
        }
    }
}

fn cards(check: &Check, at: Time) -> Vec<Card> {
    let mut cards = Card::group(&check.verdict.claims, Audience::Agent, at);
    for card in &mut cards {
        let has_usable_claim = card.claims.iter().any(|claim| claim.reasons.is_empty());
        card.focus = Some(check.findings.focus.as_ref() == Some(&card.subject));
        card.recommended = Some(has_usable_claim && check.findings.recommends.as_ref() == Some(&card.subject));
    }
    cards
}
