//! The decision: a pure function of the rules, the check, the facts and the time.

use super::tied::Tied;
use std::borrow::Cow;

use super::{Facts, Rules};
use crate::claim::state::{ClaimState, Purpose, ResolvedClaim};
use crate::claim::value::{Stock, Value};
use crate::records::check::{Findings, ParsedCheck};
use crate::records::quote::Quote;
use crate::records::snapshot::Snapshot;
use crate::records::verdict::{Finding, GapCode, JudgedFigure, JudgedTerm, RefusalCode, Remark, Verdict};
use crate::types::names::ClaimKey;
use crate::types::time::Time;

pub(super) fn remark<Code>(code: Code, key: Option<&ClaimKey>, index: Option<usize>) -> Remark<Code> {
    Remark { code, key: key.cloned(), index, term: None, promise: None, finding: None }
}

impl Rules {
    pub fn judge(&self, asked: &ParsedCheck, findings: &Findings, facts: &Facts, now: Time) -> Verdict {
        let mut judge = Judge {
            rules: self,
            asked,
            findings,
            facts,
            now,
            refusals: Vec::new(),
            gaps: Vec::new(),
            send_by: now + self.send_within,
        };
        let mut claims = judge.cited_claims();
        let every_claim_usable = judge.refusals.is_empty();
        // From here on only usable claims are looked at, so no answer can depend on a withheld value.
        let usable: Cow<[Snapshot]> = match every_claim_usable {
            true => claims[..].into(),
            false => claims.iter().filter(|claim| claim.is_usable()).cloned().collect(),
        };
        judge.grant();
        judge.quotes(&usable);
        judge.stock(&usable);
        judge.ages(&usable);
        let mut tied = Tied::new(self, asked, facts, now);
        let before_figures = judge.refusals.len();
        let Judged { figures, terms, promises, quote } = if self.formulas.is_some() {
            judge.items(&asked.reading, every_claim_usable, &mut tied)
        } else {
            let figures = judge.figures(&usable, every_claim_usable, &mut tied);
            Judged { figures, terms: judge.terms(&mut tied), ..Judged::default() }
        };
        let found = judge.found_claims(tied.into_used());
        judge.recommendation(usable.iter().chain(&found), before_figures);
        judge.coverage(!found.is_empty());
        drop(usable);
        claims.extend(found);
        let allowed = judge.refusals.is_empty();
        Verdict {
            allowed,
            send_by: allowed.then_some(judge.send_by),
            claims,
            figures,
            terms,
            promises,
            quote,
            refusals: judge.refusals,
            not_evaluated: judge.gaps,
        }
    }
}

#[derive(Default)]
pub(super) struct Judged {
    pub figures: Vec<JudgedFigure>,
    pub terms: Vec<JudgedTerm>,
    pub promises: Vec<JudgedTerm>,
    pub quote: Option<Quote>,
}

pub(super) struct Judge<'a> {
    pub asked: &'a ParsedCheck,
    pub findings: &'a Findings,
    pub rules: &'a Rules,
    pub facts: &'a Facts<'a>,
    pub now: Time,
    pub refusals: Vec<Remark<RefusalCode>>,
    pub gaps: Vec<Remark<GapCode>>,
    pub send_by: Time,
}

impl Judge<'_> {
    pub fn refuse(&mut self, code: RefusalCode, key: Option<&ClaimKey>, index: Option<usize>) {
        self.refusals.push(remark(code, key, index));
    }

    fn runs_out(&mut self, moment: Option<Time>) {
        self.send_by = self.send_by.min(moment.unwrap_or(Time::END));
    }

    fn cited_claims(&mut self) -> Vec<Snapshot> {
        let purpose = self.asked.purpose();
        let mut claims = Vec::new();
        for (key, resolved) in &self.facts.claims {
            let Some(resolved) = resolved else {
                self.refuse(RefusalCode::UnknownClaim, Some(key), None);
                self.gaps.push(remark(GapCode::UnknownClaim, Some(key), None));
                continue;
            };
            let mut claim = self.rules.snapshot(resolved, purpose, self.now);
            self.facts.add_tags(&mut claim, resolved);
            self.admit(resolved, &claim);
            match claim.state() {
                ClaimState::Retired => self.gaps.push(remark(GapCode::RetiredClaim, Some(key), None)),
                _ => claims.push(claim),
            }
        }
        claims
    }

    fn grant(&mut self) {
        if self.asked.uses.is_empty() && !self.asked.names_grant {
            return;
        }
        match self.facts.grant.filter(|grant| self.findings.grant.as_ref() == Some(&grant.id)) {
            None => self.refuse(RefusalCode::NoGrant, None, None),
            Some(grant) if !grant.is_live(self.now) => self.refuse(RefusalCode::GrantEnded, None, None),
            Some(grant) if !grant.permits(&self.asked.uses) => self.refuse(RefusalCode::PermissionMissing, None, None),
            Some(grant) => self.runs_out(grant.expires_at),
        }
    }

    /// A citation names its claim, so there is no doubt what was meant.
    fn mismatch(&mut self, key: &ClaimKey, citation: usize) {
        let finding = self.rules.formulas.map(|_| Finding::Wrong);
        self.refusals.push(Remark { finding, ..remark(RefusalCode::ValueMismatch, Some(key), Some(citation)) });
    }

    fn quotes(&mut self, usable: &[Snapshot]) {
        for (index, cited) in self.asked.citations.iter().enumerate() {
            let claim = |key: &ClaimKey| usable.iter().find(|claim| claim.key == *key);
            if let Some((quote, claim)) = cited.quoted.as_ref().zip(claim(&cited.key))
                && (!self.rules.quote_matches(quote, cited, claim) || self.findings.other_wording.contains(&index))
            {
                self.mismatch(&cited.key, index);
            }
            for (key, percent) in &cited.percents {
                if claim(key).is_some_and(|claim| !self.rules.covers_percent(claim.value_at(cited.at), *percent)) {
                    self.mismatch(key, index);
                }
            }
        }
    }

    fn stock(&mut self, usable: &[Snapshot]) {
        for claim in usable {
            let Stock { in_stock, quantity } = match claim.value {
                Value::Stock(ref stock) => *stock,
                Value::Money(_) | Value::Number(_) | Value::Text(_) => continue,
            };
            let citations = self.asked.citations.iter().filter(|cited| cited.key == claim.key);
            let wanted =
                citations.filter_map(|cited| cited.quantity).fold(0_u64, |sum, count| sum.saturating_add(count.get()));
            let covered = in_stock && quantity.is_none_or(|held| held >= wanted);
            if self.asked.purpose() != Purpose::Mention && wanted > 0 && !covered {
                self.refuse(RefusalCode::OutOfStock, Some(&claim.key), None);
            }
        }
    }

    fn ages(&mut self, usable: &[Snapshot]) {
        for claim in usable.iter().filter(|claim| claim.must_state_age && !self.asked.age_stated) {
            self.refuse(RefusalCode::AgeNotStated, Some(&claim.key), None);
        }
    }

    /// The refusal of a recommendation is listed at `place`, before the refusals of the figures.
    fn recommendation<'c>(&mut self, claims: impl Iterator<Item = &'c Snapshot>, place: usize) {
        let mut subjects = claims.filter(|claim| claim.is_usable()).filter_map(|claim| claim.subject.as_ref());
        if self.asked.recommends && !subjects.any(|subject| Some(subject) == self.findings.recommends.as_ref()) {
            self.refusals.insert(place, remark(RefusalCode::UnbackedRecommendation, None, None));
        }
    }

    /// A claim that was found and used counts as if it had been cited.
    fn found_claims(&mut self, used: Vec<(&ResolvedClaim, Snapshot)>) -> Vec<Snapshot> {
        used.iter().for_each(|(resolved, claim)| self.admit(resolved, claim));
        let claims: Vec<Snapshot> = used.into_iter().map(|(_, claim)| claim).collect();
        self.ages(&claims);
        claims
    }

    /// Refuses a claim that is not usable, and notes when a usable one runs out.
    fn admit(&mut self, resolved: &ResolvedClaim, claim: &Snapshot) {
        let (purpose, key) = (self.asked.purpose(), Some(&claim.key));
        match claim.state() {
            ClaimState::Retired => self.refuse(RefusalCode::RetiredClaim, key, None),
            ClaimState::Disputed => self.refuse(RefusalCode::Disputed, key, None),
            ClaimState::Unowned => self.refuse(RefusalCode::Unowned, key, None),
            ClaimState::Overdue => self.refuse(RefusalCode::Overdue, key, None),
            ClaimState::Usable => self.runs_out(claim.due_at),
        }
        // Even an unannounced change counts, since a message that is sent after it would have the wrong price.
        self.runs_out(resolved.claim.next.as_ref().map(|next| next.from));
        if purpose != Purpose::Mention || !self.asked.age_stated {
            self.runs_out(self.rules.commit_by(resolved, purpose));
        }
    }

    fn coverage(&mut self, found_any: bool) {
        if self.asked.citations.is_empty() && !found_any {
            self.gaps.insert(0, remark(GapCode::NoClaims, None, None));
        }
        self.gaps.extend(self.asked.refresh_failed.iter().map(|key| remark(GapCode::RefreshFailed, Some(key), None)));
        self.gaps.push(remark(if self.asked.has_message { GapCode::Wording } else { GapCode::NoMessage }, None, None));
    }
}
