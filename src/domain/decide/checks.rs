//! Recording a check, its outcome, and the escalations that it opens.

use std::sync::Arc;

use super::{Context, Decided, Decision, record_with};
use crate::domain::answers::explain;
use crate::domain::ledger::entry::{Change, EntryType, Personal};
use crate::domain::ledger::state::State;
use crate::domain::limits;
use crate::domain::records::check::{Check, CheckText, ParsedCheck};
use crate::domain::records::verdict::Verdict;
use crate::domain::rules::{CURRENT, Rules};
use crate::domain::types::rejection::{Fault, Rejection};
use crate::domain::types::time::Time;

#[derive(Clone, Debug)]
pub struct Checking {
    /// Shared with the entry, so that the writer neither copies nor frees them.
    pub asked: Arc<ParsedCheck>,
    pub texts: Arc<CheckText>,
    pub body_digest: String,
    /// Of the agent and its `Idempotency-Key`.
    pub retry_fingerprint: Option<String>,
    /// Of the agent and `action.id`, or of the agent and the whole request.
    pub action_fingerprint: String,
}

pub fn evaluate(rules: &Rules, state: &State, asked: &Arc<ParsedCheck>, texts: &CheckText, now: Time) -> Check {
    let facts = state.facts(asked, texts.action.grant.as_deref());
    let findings = rules.findings(asked, texts, &facts);
    let verdict = rules.judge(asked, &findings, &facts, now);
    Check { rules: rules.version, asked: asked.clone(), findings, verdict, attempt_of: None }
}

pub(super) fn check(cx: &Context, checking: &Checking) -> Decided {
    let mut check = evaluate(CURRENT, cx.state, &checking.asked, &checking.texts, cx.now);
    let earlier = checking.retry_fingerprint.as_ref().and_then(|fingerprint| cx.state.first_seen.get(fingerprint));
    if let Some(first) = earlier.filter(|first| cx.now < first.at + limits::RETRY_WINDOW) {
        if first.body_digest.as_ref() != Some(&checking.body_digest) {
            let detail = "This `Idempotency-Key` was used with another body. Use a new key for a new check.";
            return Err(Rejection::new(Fault::Invalid, "idempotency_key_reused", detail));
        }
        return Ok(Decision::Repeat { seq: first.seq, now: check.verdict });
    }
    let mut texts = checking.texts.clone();
    if !check.verdict.allowed {
        check.attempt_of = cx.state.first_seen.get(&checking.action_fingerprint).map(|first| first.seq);
        Arc::make_mut(&mut texts).details = check
            .verdict
            .refusals
            .iter()
            .map(|refusal| explain::refusal(refusal, &check, Some(&checking.texts), cx.now))
            .collect();
    }
    let change = Change {
        escalations: CURRENT
            .escalations(&check, cx.seq, cx.now, |key| Ok::<_, Rejection>(cx.state.escalations.in_group(key).next()))?,
        check: Some(check),
        ..Change::default()
    };
    record_with(EntryType::Check, change, Some(Personal { check: Some(texts), ..Personal::default() }))
}

/// Whether a retry may be given the first answer: no cited claim or grant has changed or run out since.
pub fn still_holds(first: &Verdict, now: &Verdict) -> bool {
    let standing = |verdict: &Verdict| {
        verdict
            .claims
            .iter()
            .map(|claim| (claim.key.clone(), claim.version, claim.reasons.clone(), claim.must_state_age))
            .collect::<Vec<_>>()
    };
    first.refusals == now.refusals && standing(first) == standing(now)
}
