//! A small register in memory, for the property tests that read and judge whole messages.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::answers::check::{Answer, LedgerPlace};
use crate::answers::claim::Audience;
use crate::claim::state::ResolvedClaim;
use crate::decide::checks::second_look;
use crate::reading::check::{self, ReadCheck};
use crate::reading::second::{ModelAnswer, Question};
use crate::reading::{Index, Names, Readers};
use crate::types::time::Time;

pub const NOW: Time = Time(1_772_445_600_000_000);

pub struct Shop {
    pub claims: Vec<ResolvedClaim>,
    pub names: Names,
}

impl Shop {
    pub fn prices() -> impl Strategy<Value = Vec<u32>> {
        proptest::collection::vec(500..40_000_u32, 7)
    }

    /// Returns a shop with these prices in pence. Its names have numbers and signs, which a quote's text repeats.
    pub fn priced(pence: &[u32]) -> Self {
        let money = |place: usize, more: Value| {
            let amount = format!("{}.{:02}", pence[place] / 100, pence[place] % 100);
            merged(json!({"type": "money", "amount": amount, "currency": "GBP"}), more)
        };
        let percent = |amount| json!({"type": "number", "amount": amount, "unit": "%"});
        let tiers = |mode| json!({"mode": mode, "steps": [{"from": 5, "amount": "4.25"}]});
        let all = [
            ("tent.2", "Tent, 2 person", money(0, json!({})), json!({"tags": ["gear"]})),
            ("tent.4", "Tent, 4 person", money(1, json!({})), json!({"tags": ["gear"]})),
            ("stove", "Stove (free gas, 10% lighter)", money(2, json!({"tax": "included"})), json!({})),
            ("pitch", "Pitch", money(3, json!({"per": "night", "tiers": tiers("volume")})), json!({})),
            ("club", "Club, per seat", money(4, json!({"per": "month", "tiers": tiers("graduated")})), json!({})),
            ("guide", "Guide", money(5, json!({"per": "hour"})), json!({"conditions": {"min_quantity": 3}})),
            ("trek", "Trek, with £5 cover", money(6, json!({"at_least": true})), json!({})),
            ("sale", "Spring sale", percent("15"), json!({"use": "discount", "conditions": {"applies_to": ["gear"]}})),
            ("code", "CAMP code", percent("10"), json!({"use": "discount", "conditions": {"min_order": "90"}})),
            ("peak", "Peak surcharge", percent("12.5"), json!({"use": "surcharge"})),
            ("vat", "VAT", percent("20"), json!({"use": "tax"})),
            ("deposit", "Deposit", percent("25"), json!({"use": "deposit"})),
            (
                "goodwill",
                "Goodwill credit",
                json!({"type": "money", "amount": "50", "currency": "GBP", "at_most": true}),
                json!({}),
            ),
            ("trial", "Trial", json!({"type": "number", "amount": "14", "unit": "days"}), json!({})),
            ("fewest", "Smallest trade order", json!({"type": "number", "amount": "4"}), json!({})),
            ("parking", "Parking", json!({"type": "text", "text": "Free for 90 minutes"}), json!({})),
        ];
        let claims = all.map(|(key, statement, value, more)| {
            let usual = json!({
                "key": key, "statement": statement, "value": value, "owner": "dana@example.com",
                "review_interval": "90d", "version": 1, "changed_at": NOW, "last_checked_at": NOW,
            });
            let claim = serde_json::from_value(merged(usual, more)).unwrap();
            ResolvedClaim { claim, owner_is_active: true, source_read_at: None }
        });
        let names = Index::from_iter(claims.iter().map(|resolved| &*resolved.claim)).for_customer(None);
        Self { claims: claims.into(), names }
    }

    pub fn read(&self, request: Value, readers: Readers) -> ReadCheck {
        check::read(&serde_json::from_value(request).unwrap(), &self.names, readers)
    }

    fn judge(&self, read: ReadCheck) -> Answer {
        let (check, texts) = second_look::look(read, &self.claims, NOW);
        Answer::build(&check, &[], Some(&texts), Audience::Agent, NOW, LedgerPlace::default())
    }

    pub fn check(&self, request: Value) -> Answer {
        self.judge(self.read(request, Readers::BuiltIn))
    }

    pub fn check_with_a_model(&self, request: Value, answer: &Value) -> Answer {
        let mut read = self.read(request, Readers::WithAModel);
        let question = Question::new(read.brief.take().unwrap(), &read, &self.claims, NOW);
        question.merge(&ModelAnswer::parse(&answer.to_string()).unwrap(), "liar".parse().unwrap(), &mut read);
        self.judge(read)
    }
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}
