//! Seeded property tests of the promise that one figure passes: change its digits, and the message is refused.

use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use serde_json::{Value, json};

use crate::answers::check::{Answer, LedgerPlace};
use crate::answers::claim::Audience;
use crate::claim::state::ResolvedClaim;
use crate::decide::second_look;
use crate::reading::{Names, check};
use crate::samples::seeded;
use crate::types::amount::Amount;
use crate::types::time::Time;

const NOW: Time = Time(1_772_445_600_000_000);

struct Shop {
    claims: Vec<ResolvedClaim>,
    names: Names,
}

impl Shop {
    /// Its prices are these numbers of pence. Its names have numbers and signs, which a quote's text repeats.
    fn priced(pence: &[u32]) -> Self {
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
        ];
        let claims = all.map(|(key, statement, value, more)| {
            let usual = json!({
                "key": key, "statement": statement, "value": value, "owner": "dana@example.com",
                "review_interval": "90d", "version": 1, "changed_at": NOW, "last_checked_at": NOW,
            });
            let claim = serde_json::from_value(merged(usual, more)).unwrap();
            ResolvedClaim { claim, owner_is_active: true, source_read_at: None }
        });
        let mut names = Names::default();
        claims.iter().for_each(|resolved| names.update(&resolved.claim));
        Self { claims: claims.into(), names }
    }

    fn check(&self, request: Value) -> Answer {
        let read = check::read(&serde_json::from_value(request).unwrap(), &self.names);
        let (check, texts) = second_look::look(read, &self.claims, NOW);
        Answer::build(&check, &[], Some(&texts), Audience::Agent, NOW, LedgerPlace::default())
    }
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn prices() -> impl Strategy<Value = Vec<u32>> {
    proptest::collection::vec(500..40_000_u32, 7)
}

fn citations() -> impl Strategy<Value = Vec<Value>> {
    let lines = subsequence(vec!["tent.2", "tent.4", "stove", "pitch", "club", "guide", "trek"], 1..5).prop_shuffle();
    let adjustments = subsequence(vec!["sale", "code", "peak", "vat", "deposit"], 0..=5).prop_shuffle();
    (lines, proptest::collection::vec(1..9_u32, 4), adjustments).prop_map(|(lines, quantities, adjustments)| {
        let lines = lines.into_iter().zip(quantities).map(|(key, quantity)| json!({"key": key, "quantity": quantity}));
        lines.chain(adjustments.into_iter().map(Value::from)).collect()
    })
}

/// The amounts that an agent might put in a figure's place: another figure or price, a sum, a part or a multiple.
fn slips(right: Amount, others: impl Iterator<Item = Amount>) -> Vec<Amount> {
    let mixed = others.flat_map(|other| [Some(other), right.plus(other), right.minus(other)]);
    let scaled = [right.times(2), right.times(12), right.over(2.into()), right.plus(Amount::ONE)];
    let all = mixed.chain(scaled).flatten().map(|amount| amount.rounded(2));
    all.filter(|amount| *amount > Amount::ZERO && *amount != right).collect()
}

/// Each question, and a reply whose figures are left as `#`.
const TALKS: [(&str, &str); 12] = [
    ("How much is the 2 person tent?", "It is #."),
    ("Two stoves and a 4 person tent, please.", "That comes to #."),
    ("A pitch for 3 nights?", "A pitch is # a night, so # in total."),
    ("A pitch for 6 nights?", "That is # for the six nights."),
    ("What do tents cost?", "The 2 person tent is #, and the 4 person tent is #."),
    ("What do tents cost?", "Tents start from #."),
    ("Hello.", "- 3 × stove: #\n- Tent, 2 person: #\n\nTotal: #"),
    ("Is the 4 person tent in the sale?", "With the spring sale it is #, so you save #."),
    ("We need 8 club seats.", "8 club seats are # a month, or # a year."),
    ("One hour with a guide?", "That comes to #."),
    ("A 2 person tent, with VAT?", "It is # plus 20% VAT, so #."),
    ("Two stoves.", "Two stoves are #. The 25% deposit is #, which leaves #."),
];

/// The reply with these figures.
fn filled(reply: &str, amounts: &[Amount]) -> String {
    amounts.iter().fold(reply.to_owned(), |text, amount| text.replacen('#', &format!("£{}", amount.grouped(2)), 1))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, ..seeded() })]

    #[test]
    fn a_quotes_text_is_allowed_and_no_other_total_is(pence in prices(), claims in citations()) {
        let shop = Shop::priced(&pence);
        let check = |message: &str| shop.check(json!({"action": {"message": message}, "claims": claims}));
        let quote = shop.check(json!({"action": "Quote", "claims": claims})).quote.unwrap();
        let sent = check(&quote.text);
        prop_assert!(sent.allowed, "{}\n{:?}", quote.text, sent.refusals);

        let parts = quote.lines.iter().map(|line| line.amount).chain(quote.adjustments.iter().map(|each| each.amount));
        prop_assert_eq!(parts.clone().try_fold(Amount::ZERO, Amount::plus), Some(quote.total));
        let label = if quote.at_least { "Total: from £" } else { "Total: £" };
        let total = |amount: Amount| format!("{label}{}", amount.grouped(2));
        for slip in slips(quote.total, parts.chain(quote.deposits.iter().map(|each| each.amount))) {
            for message in [quote.text.replace(&total(quote.total), &total(slip)), total(slip)] {
                prop_assert!(!check(&message).allowed, "{message}");
            }
        }
    }

    #[test]
    fn a_changed_figure_is_refused(pence in prices(), (question, reply) in select(&TALKS), which: Index) {
        let shop = Shop::priced(&pence);
        let request = |amounts: &[Amount]| {
            json!({"action": {"message": filled(reply, amounts)}, "context": [{"role": "buyer", "text": question}]})
        };
        // The reader never looks at an amount, so a reading of any figures gives the right ones.
        let blank = check::read(&serde_json::from_value(request(&[Amount::ONE; 3])).unwrap(), &shop.names);
        let (check, _) = second_look::look(blank, &shop.claims, NOW);
        let right: Vec<Amount> = crate::answers::working::with_evaluator(&check, NOW, |evaluator| {
            let formulas = check.asked.reading.figures.iter().map(|item| item.formula().unwrap());
            formulas.map(|formula| evaluator.value(formula).unwrap().amount).collect()
        });
        prop_assert!(shop.check(request(&right)).allowed, "{}", filled(reply, &right));

        let place = which.index(right.len());
        let prices = pence.iter().map(|pence| Amount::from(u64::from(*pence)).hundredth());
        for slip in slips(right[place], right.iter().copied().chain(prices)) {
            let mut changed = right.clone();
            changed[place] = slip;
            prop_assert!(!shop.check(request(&changed)).allowed, "{}", filled(reply, &changed));
        }
    }
}
