use serde_json::json;

use super::*;

const WORDS: [&str; 4] = ["desk", "lamp", "chair", "oak"];

fn claim(key: &str, statement: &str, currency: &str, customer: Option<&str>) -> Claim {
    let value = json!({"type": "money", "amount": "5", "currency": currency});
    let value = serde_json::from_value(value).unwrap();
    let claim = Claim::new(key.parse().unwrap(), statement.parse().unwrap(), value, "1d".parse().unwrap());
    Claim { customer: customer.map(|customer| customer.parse().unwrap()), ..claim }
}

fn names_for(index: &Index, customer: Option<&str>) -> Names {
    index.for_customer(customer.map(|customer| customer.parse().unwrap()).as_ref())
}

/// Returns all that the reader can learn from these names.
fn contents(names: &Names) -> impl PartialEq + std::fmt::Debug {
    let by_word = WORDS.map(Word::stem_of).map(|word| {
        let keys: Vec<&ClaimKey> = names.with(Shelf::Prices, word).map(|entry| &entry.key).collect();
        (names.count(Shelf::Prices, word), keys)
    });
    let by_key: Vec<bool> = (0..40).map(|number| names.entry(&format!("k{number}")).is_some()).collect();
    (by_word, by_key, names.prices().collect::<Vec<_>>(), names.currencies(), names.len())
}

#[test]
fn a_customer_reads_by_the_common_claims_and_their_own_as_if_there_were_no_others() {
    const CUSTOMERS: [Option<&str>; 4] = [None, Some("acme"), Some("Acme"), Some("bolt")];
    let (mut index, mut claims, mut random) = (Index::default(), BTreeMap::new(), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        let statement = [WORDS[random.usize(..4)], WORDS[random.usize(..4)]].join(" ");
        let currency = ["GBP", "GBP", "GBP", "GBP", "EUR", "USD"][random.usize(..6)];
        let changed = claim(&format!("k{}", random.u8(..40)), &statement, currency, CUSTOMERS[random.usize(..4)]);
        index.update(&changed);
        claims.insert(changed.key.clone(), changed);
        for customer in CUSTOMERS {
            let seen =
                claims.values().filter(|claim| claim.customer.is_none() || claim.customer.as_deref() == customer);
            let as_common: Vec<Claim> = seen.map(|claim| Claim { customer: None, ..claim.clone() }).collect();
            let alone = Index::from_iter(&as_common).for_customer(None);
            assert_eq!(contents(&names_for(&index, customer)), contents(&alone), "{customer:?}");
        }
    }
}

#[test]
fn a_thousand_customers_share_the_common_claims_and_hold_only_their_own() {
    let mut index = Index::from_iter([&claim("desk", "Desk", "GBP", None)]);
    let common = index.for_customer(None);
    let customers: Vec<String> = (0..1000).map(|number| format!("c{number}")).collect();
    customers.iter().for_each(|customer| index.update(&claim(customer, "Desk", "GBP", Some(customer))));
    for customer in &customers {
        let names = names_for(&index, Some(customer));
        assert!(Arc::ptr_eq(&names.common, &common.common));
        assert_eq!(names.prices().map(|key| &**key).collect::<Vec<_>>(), [customer, "desk"]);
    }
}

#[test]
fn names_are_the_same_until_one_that_they_hold_changes() {
    let mut index = Index::from_iter([&claim("a", "Desk", "GBP", Some("acme"))]);
    for (changed, stays) in [
        (claim("a", "Desk", "GBP", Some("acme")), true),
        (claim("b", "Lamp", "GBP", Some("bolt")), true),
        (claim("a", "Oak desk", "GBP", Some("acme")), false),
        (claim("c", "Chair", "GBP", None), false),
        (claim("a", "Oak desk", "GBP", Some("bolt")), false),
    ] {
        let before = names_for(&index, Some("acme"));
        index.update(&changed);
        assert_eq!(before.are_the_same_as(&names_for(&index, Some("acme"))), stays, "{changed:?}");
    }
}
