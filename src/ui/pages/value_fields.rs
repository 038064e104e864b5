//! The fields of a claim's form that hold its value and its next, taken as people type them.

use crate::import::cells::{self, Written, not_an_amount, tiers};
use crate::ui::kit::form::Form;
use domain::answers::claim::ClaimView;
use domain::claim::conditions::Conditions;
use domain::claim::slips;
use domain::claim::value::{Money, Number, Qualifiers, TierMode, Value, ValueType};
use domain::decide::schedule::NextValue;
use domain::rules::CURRENT;
use domain::types::names::Label;
use domain::types::numeral::DecimalMark;
use domain::types::time::Time;

/// The names of one value's fields.
#[derive(Clone, Copy)]
struct Names {
    value: &'static str,
    tiers: &'static str,
}

const TODAY: Names = Names { value: "value", tiers: "tiers" };
const NEXT: Names = Names { value: "next.value", tiers: "next.tiers" };

pub fn value(form: &Form, old: Option<&Value>) -> Option<Value> {
    read(form, TODAY, old, old)
}

/// `None` if it is left empty, or is wrong. It takes its currency and its period from today's value.
pub fn next(form: &Form, today: Option<&Value>, old: Option<&ClaimView>) -> Option<NextValue> {
    if form.text(NEXT.value).trim().is_empty() && form.text("next.from").trim().is_empty() {
        return None;
    }
    let old = old.and_then(|old| old.next.as_ref()).map(|next| &next.value);
    let (from, value) = (form.required("next.from"), read(form, NEXT, today, old));
    Some(NextValue { from: from?, value: value?, announced: form.has("next.announced", "yes") })
}

/// A field that is wrong is noted on the form, and left empty here.
pub fn conditions(form: &Form, value: Option<&Value>) -> Conditions {
    let text = form.text("min_order").trim();
    let min_order = || {
        let written = Written::parse(text).ok_or_else(|| not_an_amount(text))?;
        let own = value.and_then(|value| value.price()).map(|price| price.currency);
        if let Some(own) = own.filter(|own| written.names_another_than(*own)) {
            return Err(format!("Write it in {own}, as the value is."));
        }
        written.amount(own.or(written.sign.and_then(|sign| sign.currency())).and_then(|currency| currency.custom()))
    };
    let least = Some(form.text("min_quantity").trim()).filter(|least| !least.is_empty());
    Conditions {
        min_quantity: least.and_then(|least| {
            form.noting("min_quantity", least.parse().map_err(|_| "Write a whole number from 1, in digits."))
        }),
        applies_to: form.noting("applies_to", cells::tags(form.text("applies_to"))).unwrap_or_default(),
        min_order: if text.is_empty() { None } else { form.noting("min_order", min_order()) },
    }
}

/// Whether to go on. If a change may be a slip, the form is shown once more with a question.
pub fn is_sure(form: &Form, old: Option<&ClaimView>, value: Option<&Value>, next: Option<&NextValue>) -> bool {
    let values = old.and_then(|old| Some((old.value.get()?, old.next.as_ref().map(|next| &next.value))));
    let slip = value.and_then(|value| slips::between(values, (value, next.map(|next| &next.value))));
    let published = old.and_then(|old| old.customer.as_ref()).filter(|_| form.has("customer", ""));
    let questions: Vec<String> = slip
        .into_iter()
        .chain(published.map(|customer| format!("It was only for {customer}, and will be for everyone.")))
        .collect();
    questions.is_empty() || form.confirms(questions.join(" "))
}

/// `like` lends its currency to an amount that is typed without one.
fn read(form: &Form, names: Names, like: Option<&Value>, old: Option<&Value>) -> Option<Value> {
    let (text, unit): (String, Option<Label>) = (form.required(names.value)?, form.optional("unit"));
    let kind = form.optional("type").or(like.map(|like| like.value_type())).unwrap_or_else(|| kind_of(&text, form));
    let like_price = like.and_then(|like| like.price());
    let written = || Written::parse(&text).ok_or_else(|| not_an_amount(&text));
    let read = match kind {
        ValueType::Money => written().and_then(|written| {
            let kept = like_price
                .map(|price| price.currency)
                .filter(|kept| written.sign.is_none_or(|sign| CURRENT.admits(sign, *kept)));
            let currency = written.currency(form.optional("currency").or(kept))?;
            let todays_period = like_price.and_then(|price| price.per.clone()).filter(|_| names.value == NEXT.value);
            // Where customs differ, as for the euro, `1.299` stays ambiguous.
            Value::money(written.amount(currency.custom())?, currency, written.per()?.or(todays_period).or(unit))
        }),
        ValueType::Number => written().and_then(|written| {
            if like.is_none() && form.text("type").is_empty() && ["p", "c", "¢"].contains(&&*written.rest) {
                return Err("If it is a price, write it like £0.50. If not, choose the kind Number.".into());
            }
            let todays_unit = like.and_then(|like| like.cells().unit).filter(|_| names.value == NEXT.value);
            Value::number(written.amount(Some(DecimalMark::Point))?, written.rest.parse().ok().or(todays_unit).or(unit))
        }),
        ValueType::Text => text.parse().map(Value::text),
        ValueType::Stock => {
            let count = text.to_lowercase().trim_end_matches("in stock").trim().parse::<u64>().ok();
            let in_stock = count.map(|count| count > 0).or_else(|| cells::availability(&text));
            in_stock
                .map(|in_stock| Value::stock(in_stock, count))
                .ok_or_else(|| "Write a count, `in stock` or `out of stock`.".to_owned())
        }
    };
    // What was left as it was shown is the same value, also where the words would not read back as it.
    let untouched = old.filter(|old| {
        let has_its_unit =
            typed(old).1 == form.text("unit").trim() || (names.value == NEXT.value && form.is_as_shown("unit"));
        old.value_type() == kind && typed(old).0 == text && has_its_unit && form.text("currency").is_empty()
    });
    let plain = untouched.cloned().or_else(|| form.noting(names.value, read))?;
    with_qualifiers(form, names, plain)
}

/// An amount that says nothing more is taken for a price, so that its currency is asked for.
fn kind_of(text: &str, form: &Form) -> ValueType {
    let lowered = text.to_lowercase();
    let is_a_unit = |rest: &str| rest.split(' ').count() <= 2 && !rest.starts_with('-');
    match Written::parse(text) {
        _ if ["in stock", "out of stock", "sold out"]
            .contains(&lowered.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ')) =>
        {
            ValueType::Stock
        }
        Some(written) if written.sign.is_some() || !form.text("currency").trim().is_empty() => ValueType::Money,
        Some(written) if written.per().is_ok_and(|per| per.is_some() || form.text("unit").trim().is_empty()) => {
            ValueType::Money
        }
        Some(written) if is_a_unit(&written.rest) => ValueType::Number,
        _ => ValueType::Text,
    }
}

fn with_qualifiers(form: &Form, names: Names, value: Value) -> Option<Value> {
    let (text, mode) = (form.text(names.tiers).trim(), form.optional("tier_mode").unwrap_or(TierMode::Volume));
    let (currency, held) = (value.price().map(|price| price.currency), value.cells().qualifiers.tiers);
    let tiers = match held {
        _ if text.is_empty() => None,
        Some(held)
            if tiers::as_text(&held, "\n") == text
                && (held.mode == mode || names.value == NEXT.value && form.is_as_shown("tier_mode")) =>
        {
            Some(*held)
        }
        _ => Some(form.noting(
            names.tiers,
            tiers::read(text, mode, currency, |written| {
                written.amount(currency.and_then(|currency| currency.custom()))
            }),
        )?),
    };
    let (at_most, at_least) = (form.has("at_most", "yes"), form.has("at_least", "yes"));
    let typed = Qualifiers { tiers: tiers.map(Box::new), at_most, at_least, tax: form.optional("tax") };
    // The form shows today's qualifiers only, so a next value that was left alone keeps its own.
    let is_left_alone = names.value == NEXT.value
        && ["next.value", "at_most", "at_least", "tax"].iter().all(|field| form.is_as_shown(field));
    let qualifiers = if is_left_alone { Qualifiers { tiers: typed.tiers, ..value.cells().qualifiers } } else { typed };
    value
        .qualified(qualifiers)
        .map_err(|(field, detail)| form.noting::<()>(if field == "tiers" { names.tiers } else { field }, Err(detail)))
        .ok()
}

/// The value and the unit, as the form shows them.
fn typed(value: &Value) -> (String, String) {
    let unit = |unit: &Option<Label>| unit.as_deref().unwrap_or("").to_owned();
    match value {
        Value::Money(Money { amount, currency, per, .. }) => (currency.display(*amount), unit(per)),
        Value::Number(Number { amount, unit: name, .. }) => (amount.to_string(), unit(name)),
        Value::Text(_) | Value::Stock(_) => (value.to_string(), String::new()),
    }
}

/// A date alone, where that says all.
pub fn time_as_typed(time: Time) -> String {
    if Time::start_of(time.day()) == time { time.day().to_string() } else { time.to_string() }
}

pub fn prefill(form: &mut Form, claim: &ClaimView) {
    form.set("tier_mode", TierMode::Volume);
    let next = claim.next.as_ref();
    for (names, value) in [(NEXT, next.map(|next| &next.value)), (TODAY, claim.value.get())] {
        let Some(value) = value else { continue };
        let ((text, unit), cells) = (typed(value), value.cells());
        form.set(names.value, text);
        form.set("type", value.value_type());
        form.set("unit", unit);
        let Qualifiers { tiers, at_most, at_least, tax } = cells.qualifiers;
        form.set("at_most", if at_most { "yes" } else { "" });
        form.set("at_least", if at_least { "yes" } else { "" });
        form.set("tax", tax.map_or("", |tax| tax.as_str()));
        if let Some(tiers) = tiers {
            form.set(names.tiers, tiers::as_text(&tiers, "\n"));
            form.set("tier_mode", tiers.mode);
        }
    }
    form.set_if("next.from", next.map(|next| time_as_typed(next.from)));
    form.set_if("next.announced", next.filter(|next| next.announced).map(|_| "yes"));
}
