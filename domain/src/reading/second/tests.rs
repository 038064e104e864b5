//! Tests each form of a model's answer, with a message that it backs and one that it does not.

use serde_json::{Value, json};

use crate::sample_shop::Shop;

/// The tents are £100 and £180, the stove £24.60, a pitch £12 a night, the club £9 a month and the guide £30 an hour.
fn shop() -> Shop {
    Shop::priced(&[10_000, 18_000, 2460, 1200, 900, 3000, 25_000])
}

fn is_allowed(question: &str, message: &str, answer: &Value) -> bool {
    let request = json!({"action": {"message": message}, "context": [{"role": "buyer", "text": question}]});
    shop().check_with_a_model(request, answer).allowed
}

fn price(claim: &str) -> Value {
    json!({"op": "price", "claim": claim})
}

fn value(claim: &str) -> Value {
    json!({"op": "value", "claim": claim})
}

#[test]
fn each_form_has_one_value() {
    let carriage = |order| json!({"op": "unless_reached", "of": [price("stove"), price(order), {"op": "min_order", "claim": "code"}]});
    let with_a_stove = |order| json!({"op": "sum", "of": [price(order), carriage(order)]});
    let hours = |amount: u32| json!({"op": "price", "claim": "guide", "time": {"amount": amount, "unit": "hour"}});
    let few = json!({"op": "price", "claim": "stove", "quantity": 3, "minimum": "fewest"});
    for (question, wording, meant, right, wrong) in [
        ("Someone to walk with us from 9 to 5?", "£#.", hours(8), "240", "150"),
        (
            "Five burners, and two come with it?",
            "£#.",
            json!({"op": "price", "claim": "stove", "quantity": 5, "included": 2}),
            "73.80",
            "123",
        ),
        ("Three burners?", "£#.", few, "98.40", "73.80"),
        (
            "And the burner?",
            "£# before VAT.",
            json!({"op": "without_tax", "of": [price("stove"), value("vat")]}),
            "20.50",
            "24.60",
        ),
        ("A place for the night, and the burner?", "£#.", with_a_stove("pitch"), "36.60", "12"),
        ("The big one, and the burner?", "£#.", with_a_stove("tent.4"), "180", "204.60"),
        ("Would you do 80 cash?", "I can't go to £#.", json!({"op": "theirs"}), "80", "70"),
    ] {
        let answer = json!({"figures": [{"id": "m1", "value": meant}]});
        let allows = |amount| is_allowed(question, &wording.replace('#', amount), &answer);
        assert!(allows(right) && !allows(wrong), "{question} by {meant}");
    }
}

#[test]
fn a_condition_is_held_to_a_number_that_the_model_never_saw() {
    let allows = |days: u32| {
        let condition = json!({"op": "at_least", "of": [value("trial"), {"op": "number", "amount": days}]});
        let answer = json!({"figures": [], "statements": [{"words": "still in time", "value": condition}]});
        is_allowed("Can I still send it back?", "You are still in time.", &answer)
    };
    assert!(allows(14) && !allows(15));
}

#[test]
fn a_formula_that_goes_beyond_its_wording_can_still_refuse() {
    let answer =
        json!({"figures": [{"id": "m1", "value": {"op": "difference", "of": [price("tent.4"), price("stove")]}}]});
    for message in ["It is £24.60.", "It is £155.40."] {
        assert!(!is_allowed("How much is the stove?", message, &answer), "{message}");
    }
    assert!(is_allowed("How much is the stove?", "It is £24.60.", &json!({"figures": []})));
}

#[test]
fn the_wording_limits_what_a_model_may_make_of_a_figure() {
    let less_theirs = json!({"op": "difference", "of": [price("stove"), {"op": "figure", "id": "b1"}]});
    for (question, message, meant) in [
        ("Take £20 off the stove.", "That leaves £4.60 to pay.", less_theirs),
        ("Hello.", "£9 a year gets you in.", price("club")),
        ("Hello.", "That walk is exactly £250.", price("trek")),
        ("Hello.", "Guide kosztuje 12 £.", price("pitch")),
    ] {
        let answer = json!({"figures": [{"id": "m1", "value": meant, "from": true}]});
        assert!(!is_allowed(question, message, &answer), "{message}");
    }
}
