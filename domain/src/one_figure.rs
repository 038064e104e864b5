//! Seeded property tests of the promise that one figure passes: change its digits, and the message is refused.

use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use serde_json::{Value, json};

use crate::decide::checks::second_look;
use crate::reading::Readers;
use crate::sample_shop::{NOW, Shop};
use crate::samples::seeded;
use crate::types::amount::Amount;

fn citations() -> impl Strategy<Value = Vec<Value>> {
    let lines = subsequence(vec!["tent.2", "tent.4", "stove", "pitch", "club", "guide", "trek"], 1..5).prop_shuffle();
    let adjustments = subsequence(vec!["sale", "code", "peak", "vat", "deposit"], 0..=5).prop_shuffle();
    (lines, proptest::collection::vec(1..9_u32, 4), adjustments).prop_map(|(lines, quantities, adjustments)| {
        let lines = lines.into_iter().zip(quantities).map(|(key, quantity)| json!({"key": key, "quantity": quantity}));
        lines.chain(adjustments.into_iter().map(Value::from)).collect()
    })
}

/// Returns amounts that an agent might put in a figure's place: another figure or price, a sum, a part or a multiple.
fn slips(right: Amount, others: impl Iterator<Item = Amount>) -> Vec<Amount> {
    let mixed = others.flat_map(|other| [Some(other), right.plus(other), right.minus(other)]);
    let scaled = [right.times(2), right.times(12), right.over(2.into()), right.plus(Amount::ONE)];
    let all = mixed.chain(scaled).flatten().map(|amount| amount.rounded(2));
    all.filter(|amount| *amount > Amount::ZERO && *amount != right).collect()
}

/// Each pair is a question, and a reply whose figures are left as `#`.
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

/// Returns the reply with these amounts in place of its `#` signs.
fn filled(reply: &str, amounts: &[Amount]) -> String {
    amounts.iter().fold(reply.to_owned(), |text, amount| text.replacen('#', &format!("£{}", amount.grouped(2)), 1))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, ..seeded() })]

    #[test]
    fn a_quotes_text_is_allowed_and_no_other_total_is(pence in Shop::prices(), claims in citations()) {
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
    fn a_changed_figure_is_refused(pence in Shop::prices(), (question, reply) in select(&TALKS), which: Index) {
        let shop = Shop::priced(&pence);
        let request = |amounts: &[Amount]| {
            json!({"action": {"message": filled(reply, amounts)}, "context": [{"role": "buyer", "text": question}]})
        };
        // The reader never looks at an amount, so a reading of any figures gives the right ones.
        let blank = shop.read(request(&[Amount::ONE; 3]), Readers::BuiltIn);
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
