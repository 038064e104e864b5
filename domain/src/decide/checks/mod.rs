//! Recording a check, and the escalations that it opens.

pub mod escalations;
pub mod outcomes;
pub mod second_look;

use std::sync::Arc;

use super::{Command, Context, Decided, Decision, Draft};
use crate::answers::explain;
use crate::answers::working::with_evaluator;
use crate::ledger::entry::{Change, EntryType, Personal};
use crate::ledger::needs::Needs;
use crate::ledger::partial::NotLoaded;
use crate::ledger::state::State;
use crate::limits;
use crate::records::check::{Check, CheckText, ParsedCheck};
use crate::records::ties::Origin;
use crate::records::verdict::{GapCode, Verdict};
use crate::rules::{CURRENT, Rules};
use crate::types::rejection::{Fault, Rejection};
use crate::types::time::Time;

#[derive(Clone, Debug)]
pub struct Checking {
    /// The request and its texts are shared with the entry, so that the writer neither copies nor frees them.
    pub asked: Arc<ParsedCheck>,
    pub texts: Arc<CheckText>,
    pub body_digest: String,
    /// This is a digest of the agent and its `Idempotency-Key`.
    pub retry_fingerprint: Option<String>,
    /// This is a digest of the agent, `action.id` and the buyer. With no `action.id`, it is `body_digest`.
    pub action_fingerprint: String,
    pub look: Look,
    pub origins: Vec<Origin>,
}

/// How closely a message has been read. The number is the ledger entry as of which that reading saw the claims.
#[derive(Clone, Copy, Debug)]
pub enum Look {
    /// The message was read by the claims' names alone.
    First(u64),
    Second(u64),
    /// The check is recorded with this reading, even if a claim has changed since.
    Last,
}

pub fn evaluate(
    rules: &Rules,
    state: &State,
    asked: &Arc<ParsedCheck>,
    texts: &CheckText,
    now: Time,
) -> Result<Check, NotLoaded> {
    let facts = state.facts(rules, asked, texts.action.grant.as_deref(), now)?;
    let findings = rules.findings(asked, texts, &facts);
    let verdict = rules.judge(asked, &findings, &facts, now);
    Ok(Check { rules: rules.version, asked: asked.clone(), findings, verdict, attempt_of: None, origins: Vec::new() })
}

impl Command for Checking {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(self.asked.keys());
        self.texts.action.grant.iter().for_each(|id| needs.grant(id));
        self.retry_fingerprint.iter().for_each(|fingerprint| needs.first_seen(fingerprint));
    }

    fn needs_if_refused(&self, needs: &mut Needs) {
        self.asked.keys().into_iter().for_each(|key| _ = needs.escalation_on(key));
    }

    fn needs_if_any_refused(&self, needs: &mut Needs) {
        needs.first_seen(&self.action_fingerprint);
    }

    fn is_on_check_path(&self) -> bool {
        true
    }

    fn decide(&self, cx: &Context) -> Decided {
        let mut check = evaluate(CURRENT, cx.state, &self.asked, &self.texts, cx.now)?;
        let needs_another = match self.look {
            Look::First(seen) => seen < cx.state.claims_seq || second_look::is_needed(&check),
            Look::Second(seen) => {
                let was_refused = self.asked.reading.figures.iter().any(|item| !item.rivals.is_empty());
                seen < cx.state.claims_seq && (was_refused || second_look::is_needed(&check))
            }
            Look::Last => false,
        };
        if needs_another {
            return Ok(Decision::LookAgain);
        }
        adjusts_in_its_currency(&check, cx.now)?;
        check.origins = self
            .origins
            .iter()
            .filter(|origin| check.verdict.unbacked().any(|index| index == origin.figure))
            .cloned()
            .collect();
        let mut first_seen = Vec::new();
        if let Some(fingerprint) = &self.retry_fingerprint {
            match cx
                .state
                .first_seen
                .get(fingerprint)?
                .as_ref()
                .filter(|first| cx.now < first.at + limits::RETRY_WINDOW)
            {
                Some(first) if first.body_digest.as_ref() == Some(&self.body_digest) => {
                    return Ok(Decision::Repeat { seq: first.seq, now: check.verdict.into() });
                }
                Some(_) => {
                    let detail = "This `Idempotency-Key` was used with another body. Use a new key for a new check.";
                    return Err(Rejection::new(Fault::Invalid, "idempotency_key_reused", detail));
                }
                None => first_seen.push((fingerprint.clone(), Some(self.body_digest.clone()))),
            }
        }
        let mut texts = self.texts.clone();
        if !check.verdict.allowed {
            check.attempt_of = cx.state.first_seen.get(&self.action_fingerprint)?.as_ref().map(|first| first.seq);
            first_seen.extend(check.attempt_of.is_none().then(|| (self.action_fingerprint.clone(), None)));
            let explained = |refusal| explain::refusal(refusal, &check, Some(&self.texts), cx.now);
            Arc::make_mut(&mut texts).details = check.verdict.refusals.iter().map(explained).collect();
        }
        let escalations = CURRENT.escalations(&check, cx.seq, cx.now, |key| cx.state.open_escalation(key))?;
        let change = Change { escalations, check: Some(check), ..Change::default() };
        let personal = Personal { check: Some(texts), ..Personal::default() };
        Ok(Decision::Record(Box::new(Draft { first_seen, ..Draft::new(EntryType::Check, change, Some(personal)) })))
    }
}

/// Rejects a check that takes a sum of money off a price in another currency, or adds it to such a price.
pub fn adjusts_in_its_currency(check: &Check, now: Time) -> Result<(), Rejection> {
    let lacks_a_total = check.verdict.not_evaluated.iter().any(|gap| gap.code == GapCode::Arithmetic);
    let foreign = || with_evaluator(check, now, |evaluator| evaluator.cited_orders().in_another_currency().cloned());
    let Some(key) = lacks_a_total.then(foreign).flatten() else { return Ok(()) };
    let field = match check.asked.citations.iter().find(|cited| cited.keys().any(|own| *own == key)) {
        Some(cited) if cited.less.contains(&key) => "claims.less",
        Some(cited) if cited.plus.contains(&key) => "claims.plus",
        _ => "claims",
    };
    Err(Rejection::invalid(
        field,
        format!("`{key}` is in another currency than the price that it would change. Leave it out."),
    ))
}

/// Returns whether a retry may get the first answer: no claim or grant that it used has changed or run out since.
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
