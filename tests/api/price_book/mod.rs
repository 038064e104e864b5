//! Tiers, ceilings, uses, scheduled values and one customer's prices.

mod checks;
mod customers;
mod keeping;
mod quotes;
mod safe_defaults;
mod schedule;

use crate::rig::*;

const CHANGE: &str = "2026-04-01T00:00:00.000000Z";

fn monthly(amount: &str) -> Value {
    merged(pounds(amount), json!({"per": "month"}))
}

fn tiered(value: Value, mode: &str, steps: &[(u64, &str)]) -> Value {
    let steps: Vec<Value> = steps.iter().map(|(from, amount)| json!({"from": from, "amount": amount})).collect();
    merged(value, json!({"tiers": {"mode": mode, "steps": steps}}))
}

fn percent(amount: &str) -> Value {
    json!({"type": "number", "amount": amount, "unit": "%"})
}

async fn with_price_book(app: &App) {
    let ceiling = merged(percent("12"), json!({"at_most": true}));
    let rise = |amount, announced| json!({"from": CHANGE, "value": monthly(amount), "announced": announced});
    let number = |amount, unit| json!({"type": "number", "amount": amount, "unit": unit});
    for (key, statement, value, more) in [
        ("desk.price", "Desk plan, per seat", tiered(monthly("30"), "volume", &[(20, "26"), (100, "21")]), json!({})),
        (
            "field.price",
            "Field plan, per seat",
            tiered(monthly("50"), "graduated", &[(6, "42"), (16, "37")]),
            json!({}),
        ),
        ("solo.price", "Solo plan", monthly("13"), json!({"next": rise("17", true)})),
        ("archive.price", "Archive add-on", monthly("70"), json!({"next": rise("83", false)})),
        (
            "sms.price",
            "Text messages",
            merged(pounds("4.5"), json!({"per": "100 messages"})),
            json!({"subject": "sms"}),
        ),
        ("sms.included", "Text messages included", number("500", "messages"), json!({"subject": "sms"})),
        ("calls.price", "Calls beyond those included", pounds("0.02"), json!({})),
        ("trial", "Free trial", number("14", "days"), json!({"aliases": ["try it free"]})),
        ("acme.desk", "Desk plan, contract price", monthly("19.40"), json!({"customer": "acme", "subject": "desk"})),
        ("ceiling", "Sales discount", ceiling, json!({"use": "discount"})),
        ("spring", "SPRING promotion", percent("20"), json!({"use": "discount"})),
        ("charity", "Charity discount", percent("40"), json!({})),
        ("voucher", "Welcome voucher", pounds("5"), json!({"use": "discount"})),
        ("vat", "VAT", percent("20"), json!({"use": "tax"})),
        ("uptime", "Uptime", percent("99.9"), json!({"use": "other"})),
    ] {
        let subject = key.strip_suffix(".price");
        app.claim(key, value, merged(json!({"statement": statement, "subject": subject}), more)).await;
    }
}

/// The buyer's words, if any, stand before a `>`.
fn plain(text: &str) -> Value {
    let (buyer, message) = text.split_once(" > ").unwrap_or(("Hello.", text));
    json!({"action": {"message": message}, "context": [{"role": "buyer", "text": buyer}]})
}
