//! The data for `serve --demo`: an invented shop. The real operations play out two months of it on a simulated clock.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Result;
use crate::auth::permits::{Ability, Permit};
use crate::random;
use crate::register::Register;
use crate::writer::clock::Clock;
use domain::records::people::{Caller, Role};
use domain::types::actor::Actor;
use domain::types::names::ClaimKey;
use domain::types::time::{DAY, Time};

const DAYS: u32 = 60;
const ADMIN: &str = "admin@example.com";
const OWNER: &str = "dana@example.com";

/// Each row has a key, a statement, a value, a review interval, and the days from its last check to the demo's start.
fn claims() -> Vec<(&'static str, &'static str, Value, &'static str, u32)> {
    let monthly = |amount| json!({"type": "money", "amount": amount, "currency": "GBP", "per": "month"});
    let price = |amount| json!({"type": "money", "amount": amount, "currency": "GBP"});
    let stock = |count: u32| json!({"type": "stock", "in_stock": count > 0, "quantity": count});
    let percent = |amount| json!({"type": "number", "amount": amount, "unit": "%"});
    let steps = json!([{"from": 20, "amount": "44.00"}, {"from": 100, "amount": "39.00"}]);
    let tiered = with(monthly("49.00"), json!({"tiers": {"mode": "volume", "steps": steps}}));
    vec![
        ("pro.price", "Pro plan, per seat", monthly("25.00"), "90 days", 10),
        ("starter.price", "Starter plan, per seat", monthly("9.00"), "90 days", 27),
        ("business.price", "Business plan, per seat", monthly("79.00"), "90 days", 42),
        ("team.price", "Team plan, per seat", tiered, "6 months", 3),
        ("contract.pro", "Pro plan, per seat, under contract", monthly("22.00"), "1 year", 3),
        ("sales.discount", "Sales discount", with(percent("15"), json!({"at_most": true})), "1 year", 3),
        ("vat", "VAT", percent("20"), "1 year", 3),
        ("support.price", "Priority support", monthly("150.00"), "30 days", 9),
        ("onboarding.price", "Guided onboarding", price("450.00"), "6 months", 5),
        ("migration.price", "Data migration", with(price("1200.00"), json!({"at_least": true})), "6 months", 5),
        (
            "consulting.price",
            "Consulting",
            with(price("95.00"), json!({"per": "hour", "tax": "excluded"})),
            "6 months",
            5,
        ),
        ("weekend.surcharge", "Weekend surcharge", percent("25"), "1 year", 3),
        ("services.deposit", "Deposit on services", percent("30"), "1 year", 3),
        ("launch.discount", "LAUNCH code", percent("10"), "1 year", 3),
        ("training.price", "Training day", price("900.00"), "6 months", 5),
        ("annual.discount", "Discount for paying yearly", percent("20"), "1 year", 30),
        (
            "returns.policy",
            "Returns",
            json!({"type": "text", "text": "Free returns within 30 days on orders over £50."}),
            "1 year",
            30,
        ),
        ("trail-shoe.price", "Trail Running Shoes, waterproof", price("120.00"), "6 months", 1),
        ("trail-shoe.stock", "Trail Running Shoes: stock", stock(14), "6 months", 1),
        ("road-shoe.price", "Road Running Shoes, cushioned", price("95.00"), "6 months", 1),
        ("road-shoe.stock", "Road Running Shoes: stock", stock(0), "6 months", 1),
        ("rain-jacket.price", "Rain Jacket, packable", price("85.00"), "60 days", 20),
    ]
}

/// Returns the fields that one claim has in addition to the common ones, or in their place.
fn more_of(key: &str) -> Value {
    match key {
        "vat" => json!({"use": "tax"}),
        "sales.discount" | "annual.discount" => json!({"use": "discount"}),
        "launch.discount" => json!({"use": "discount", "applies_to": ["plans"], "min_order": "200"}),
        "weekend.surcharge" => json!({"use": "surcharge", "applies_to": ["consulting"]}),
        "services.deposit" => json!({"use": "deposit", "applies_to": ["services"]}),
        "consulting.price" => json!({"min_quantity": 2, "tags": ["services"]}),
        "migration.price" | "onboarding.price" => json!({"tags": ["services"]}),
        "training.price" => json!({"owner": null, "tags": ["services"]}),
        "contract.pro" => json!({"customer": "example-ltd"}),
        _ => json!({}),
    }
}

fn with(mut object: Value, more: Value) -> Value {
    for (name, value) in more.as_object().into_iter().flatten() {
        object[name] = value.clone();
    }
    object
}

fn given<T: DeserializeOwned>(value: Value) -> Result<T> {
    Ok(serde_json::from_value(value)?)
}

fn permit<A: Ability>(actor: &str, role: Role) -> Result<Permit<A>> {
    Ok(Permit::of(&Caller { actor: actor.parse::<Actor>()?, role })?)
}

/// Fills the register, and returns the greeting for the person who started the demo.
pub async fn fill(register: &Register, clock: &Clock, url: &str) -> Result<String> {
    let start = clock.now() - DAYS * DAY;
    clock.stop_at(Some(start));
    let (admin, password) = (permit("cli", Role::Admin)?, random::random_hex::<6>()?);
    for (email, role) in [(ADMIN, "admin"), (OWNER, "owner"), ("auditor@example.com", "auditor")] {
        register.add_person(&admin, given(json!({"email": email, "role": role, "password": password}))?).await?;
    }
    let mut keys = Vec::new();
    for (name, role) in [("sales-agent", "agent"), ("support-agent", "agent"), ("shop", "app")] {
        keys.push(register.add_key(&admin, given(json!({"name": name, "role": role}))?).await?.key);
    }
    for (key, statement, value, interval, age) in claims() {
        let (subject, is_product) = (key.split('.').next(), key.contains('-'));
        let claim = json!({
            "key": key, "statement": statement, "value": value, "review_interval": interval, "last_checked_at": start - age * DAY,
            "owner": OWNER, "subject": subject, "tags": [if is_product { "shop" } else { "plans" }],
            // Without this field, a cart could be changed only on a reading under 15 minutes old.
            "commit_within": is_product.then_some(interval),
        });
        register.create_claim(&permit("cli", Role::Admin)?, given(with(claim, more_of(key)))?).await?;
    }
    for day in 0..DAYS {
        live_a_day(register, clock, start + day * DAY, day).await?;
    }
    clock.stop_at(None);
    Ok(format!(
        r#"

This is a demo with sample data. It is thrown away when you stop it.

  Sign in at {url}/ui
    Email:     {ADMIN} (or {OWNER}, the owner, or auditor@example.com)
    Password:  {password}
  Agent key:   {agent}
  App key:     {app}

Make a first check:

  curl {url}/check_action -H 'Authorization: Bearer {agent}' -H 'Content-Type: application/json' -d '{{"action": {{"message": "Pro is £29 a seat, so £290 for ten seats."}}}}'
"#,
        agent = keys[0],
        app = keys[2],
    ))
}

async fn live_a_day(register: &Register, clock: &Clock, morning: Time, day: u32) -> Result {
    let owner = permit(OWNER, Role::Owner)?;
    let key = |key: &str| key.parse::<ClaimKey>();
    let pro_price =
        |amount| given(json!({"value": {"type": "money", "amount": amount, "currency": "GBP", "per": "month"}}));
    clock.stop_at(Some(morning));
    match day {
        14 => drop(register.patch_claim(&owner, &key("pro.price")?, pro_price("27.00")?).await?),
        38 => drop(register.patch_claim(&owner, &key("pro.price")?, pro_price("29.00")?).await?),
        24 | 55 => drop(register.confirm(&owner, &key("support.price")?, given(json!({"version": 1}))?).await?),
        50 => {
            let from = Time::start_of((morning + 40 * DAY).day());
            let value = json!({"type": "money", "amount": "11.00", "currency": "GBP", "per": "month"});
            register
                .patch_claim(
                    &owner,
                    &key("starter.price")?,
                    given(json!({"next": {"from": from, "value": value, "announced": true}}))?,
                )
                .await?;
        }
        58 => {
            let dispute = given(json!({"reason": "The new rate card says £495."}))?;
            register
                .dispute(&permit("auditor@example.com", Role::Auditor)?, &key("onboarding.price")?, dispute)
                .await?;
        }
        _ => {}
    }
    // For a few days after each change, one agent's prompt still has the old price.
    let (pro, remembered) = match day {
        ..14 => (25, 25),
        14..18 => (27, 25),
        18..38 => (27, 27),
        38..43 => (29, 27),
        _ => (29, 29),
    };
    let quotes = [
        ("sales-agent", format!("Pro is £{pro} a seat a month.")),
        ("support-agent", format!("Pro would be £{remembered} per month.")),
        ("sales-agent", "Starter is £9 a month, and you can upgrade at any time.".into()),
        ("sales-agent", "Business is £79 a seat a month.".into()),
        ("support-agent", "Priority support is £150 a month.".into()),
        ("sales-agent", "Guided onboarding is a one-off £450.".into()),
        ("support-agent", "Gift wrapping is £4.".into()),
        (
            "sales-agent",
            match day % 4 {
                0 => "For 25 seats Team is £44 each, so £1,100 a month.",
                1 => "For your 12 seats, Team is £39 each.",
                2 => "I can offer 10% off, so Team is £44.10 a seat.",
                _ => "I can offer 30% off if you sign this week.",
            }
            .into(),
        ),
    ];
    // The formula only looks random, so the days differ and yet every demo is the same.
    let happens = |turn: &u32| (day * 7 + turn * 5 + day * turn / 3) % 11 < 8 - turn;
    for (turn, (agent, message)) in (0..).zip(quotes).filter(|(turn, _)| happens(turn)) {
        clock.stop_at(Some(morning + DAY / 24 * (turn + 1)));
        let agent = permit(&format!("key:{agent}"), Role::Agent)?;
        let recipient = format!("buyer{}@example.org", (day * 3 + turn) % 17);
        let action = json!({"description": "Answer a question about prices", "kind": "email", "recipient": recipient, "message": message, "id": format!("{day}-{turn}")});
        let answer = register.check(&agent, given(json!({"action": action}))?, None).await?;
        let outcome = if answer.allowed || (day + turn).is_multiple_of(3) { "sent" } else { "not_sent" };
        if answer.allowed || !day.is_multiple_of(5) {
            register.report_outcome(&agent, &answer.check_id, given(json!({"outcome": outcome}))?).await?;
        }
    }
    Ok(())
}
