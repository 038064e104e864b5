//! The decision: a pure function of the rules, the check, the facts and the time.

use std::borrow::Cow;

use super::backing::Arithmetic;
use super::{Facts, Rules};
use crate::domain::claim::state::{ClaimState, Purpose};
use crate::domain::claim::value::{Stock, Value};
use crate::domain::records::check::{Findings, ParsedCheck};
use crate::domain::records::snapshot::Snapshot;
use crate::domain::records::verdict::{GapCode, JudgedFigure, RefusalCode, Remark, Verdict};
use crate::domain::types::denomination::Denomination;
use crate::domain::types::figure::Figure;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::period::Period;
use crate::domain::types::time::Time;

fn remark<Code>(code: Code, key: Option<&ClaimKey>, index: Option<usize>) -> Remark<Code> {
    Remark { code, key: key.cloned(), index }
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
        let claims = judge.cited_claims();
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
        judge.recommendation(&usable);
        let figures = judge.figures(&usable, every_claim_usable);
        judge.coverage();
        drop(usable);
        let allowed = judge.refusals.is_empty();
        Verdict {
            allowed,
            send_by: allowed.then_some(judge.send_by),
            claims,
            figures,
            refusals: judge.refusals,
            not_evaluated: judge.gaps,
        }
    }
}

struct Judge<'a> {
    asked: &'a ParsedCheck,
    findings: &'a Findings,
    rules: &'a Rules,
    facts: &'a Facts<'a>,
    now: Time,
    refusals: Vec<Remark<RefusalCode>>,
    gaps: Vec<Remark<GapCode>>,
    send_by: Time,
}

impl Judge<'_> {
    fn refuse(&mut self, code: RefusalCode, key: Option<&ClaimKey>, index: Option<usize>) {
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
            let claim = self.rules.snapshot(resolved, purpose, self.now);
            match claim.state() {
                ClaimState::Retired => {
                    self.refuse(RefusalCode::RetiredClaim, Some(key), None);
                    self.gaps.push(remark(GapCode::RetiredClaim, Some(key), None));
                    continue;
                }
                ClaimState::Disputed => self.refuse(RefusalCode::Disputed, Some(key), None),
                ClaimState::Unowned => self.refuse(RefusalCode::Unowned, Some(key), None),
                ClaimState::Overdue => self.refuse(RefusalCode::Overdue, Some(key), None),
                ClaimState::Usable => self.runs_out(claim.due_at),
            }
            if purpose != Purpose::Mention || !self.asked.age_stated {
                self.runs_out(self.rules.commit_by(resolved, purpose));
            }
            claims.push(claim);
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

    fn quotes(&mut self, usable: &[Snapshot]) {
        for (index, cited) in self.asked.citations.iter().enumerate() {
            if let Some((quote, claim)) = cited.quoted.as_ref().zip(usable.iter().find(|claim| claim.key == cited.key))
                && (!self.rules.quote_matches(quote, &claim.value) || self.findings.other_wording.contains(&index))
            {
                self.refuse(RefusalCode::ValueMismatch, Some(&cited.key), Some(index));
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

    fn recommendation(&mut self, usable: &[Snapshot]) {
        let backed = usable.iter().any(|claim| claim.subject.is_some() && claim.subject == self.findings.recommends);
        if self.asked.recommends && !backed {
            self.refuse(RefusalCode::UnbackedRecommendation, None, None);
        }
    }

    fn figures(&mut self, usable: &[Snapshot], every_claim_usable: bool) -> Vec<JudgedFigure> {
        let arithmetic = Arithmetic::of(self.rules, self.asked, usable);
        self.gaps.extend(arithmetic.unworkable.iter().map(|key| remark(GapCode::Arithmetic, Some(key), None)));
        let percentage_cited = usable.iter().any(|claim| self.rules.percentage(&claim.value).is_some());
        let (mut weighed, mut unbacked, mut unweighed_percentage) = (Vec::new(), Vec::new(), None);
        for (index, figure) in self.asked.figures.iter().enumerate() {
            if figure.doubtful && !arithmetic.sums.iter().any(|sum| self.rules.admits(figure.unit, sum.currency)) {
                continue;
            }
            let found = self.weigh(index, figure, usable, &arithmetic);
            if found.backed_by.is_empty() && self.asked.declared.binary_search(&index).is_err() {
                if figure.is_money() || percentage_cited {
                    unbacked.push(index);
                } else {
                    unweighed_percentage.get_or_insert(index);
                }
            }
            if figure.is_money() {
                weighed.push(found);
            }
        }
        // With a claim missing, a figure may well be right. Calling it unbacked would send the agent the wrong way.
        for index in unbacked.into_iter().filter(|_| every_claim_usable).take(self.rules.unbacked_listed) {
            self.refuse(RefusalCode::UnbackedFigure, None, Some(index));
        }
        self.gaps.extend((0..self.asked.declarations).map(|index| remark(GapCode::DeclaredFigure, None, Some(index))));
        self.gaps.extend(unweighed_percentage.map(|index| remark(GapCode::Percentage, None, Some(index))));
        weighed
    }

    /// The first backing found settles the figure: a claim's own amount, then arithmetic, then a text value.
    fn weigh(&self, index: usize, figure: &Figure, usable: &[Snapshot], arithmetic: &Arithmetic) -> JudgedFigure {
        let mut weighed = JudgedFigure {
            index,
            amount: self.rules.likely_amount(figure),
            currency: figure.unit.currency(),
            backed_by: Vec::new(),
        };
        if let Some(sum) = arithmetic.sums.iter().find(|sum| sum.backs(figure)) {
            let readings = figure.readings();
            weighed.amount = if readings.point == sum.amount { readings.point } else { readings.comma };
            weighed.currency = Some(sum.currency);
            weighed.backed_by = sum.keys.iter().map(|key| (*key).clone()).collect();
            return weighed;
        }
        let states_it = |claim: &&Snapshot| {
            let as_percentage = figure.unit == Denomination::Percent
                && self.rules.percentage(&claim.value).is_some_and(|percent| figure.reads_as(percent, None));
            let mut in_its_text = self.facts.claim(&claim.key).into_iter().flat_map(|stored| &stored.claim.figures);
            as_percentage
                || in_its_text.any(|own| self.rules.agree(figure, own) && !Period::contradicts(figure.per, own.per))
        };
        weighed.backed_by.extend(usable.iter().find(states_it).map(|claim| claim.key.clone()));
        weighed
    }

    fn coverage(&mut self) {
        if self.asked.citations.is_empty() {
            self.gaps.insert(0, remark(GapCode::NoClaims, None, None));
        }
        self.gaps.extend(self.asked.refresh_failed.iter().map(|key| remark(GapCode::RefreshFailed, Some(key), None)));
        self.gaps.push(remark(if self.asked.has_message { GapCode::Wording } else { GapCode::NoMessage }, None, None));
    }
}
