//! The fields of a claim's form that hold today's value and the next value, taken as people type them.

use crate::import::cells::kinds::{self, Beside};
use crate::import::cells::qualifiers::Qualified;
use crate::import::cells::{self, Written, not_an_amount, tiers};
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use domain::answers::claim::ClaimView;
use domain::claim::Use;
use domain::claim::conditions::Conditions;
use domain::claim::slips;
use domain::claim::value::{Money, Number, Qualifiers, TierMode, Value, ValueType};
use domain::decide::claims::schedule::NextValue;
use domain::rules::CURRENT;
use domain::types::names::Label;
use domain::types::numeral::DecimalMark;
use domain::types::prose::excerpt;

/// The names of one value's fields.
#[derive(Clone, Copy)]
struct FieldNames {
    value: &'static str,
    tiers: &'static str,
}

const TODAY: FieldNames = FieldNames { value: "value", tiers: "tiers" };
const NEXT: FieldNames = FieldNames { value: "next.value", tiers: "next.tiers" };

/// Reads today's value, as the kind that the person has chosen.
/// If they chose none, the claim keeps its own kind for as long as the text fits that kind.
pub fn value(form: &Form, old: Option<&Value>) -> Option<Value> {
    let (text, says_money) = (form.text("value").trim(), !form.text("currency").trim().is_empty());
    let shown = form.optional("type").or(old.map(|old| old.value_type()));
    let is_chosen = old.is_none_or(|old| shown != Some(old.value_type()));
    let is_untouched = old.is_some_and(|old| typed(old).0 == text);
    let has_unit = old.is_none() && !form.text("unit").trim().is_empty();
    let kind = shown.filter(|kind| is_chosen || is_untouched || kinds::fits(text, *kind));
    let its_own = kinds::kind_of(text, Beside { says_money, has_unit });
    // A mistyped count or number is not a price that lacks its currency.
    let has_a_sign = Written::parse(&Qualified::of(text).amount).is_some_and(|written| written.sign.is_some());
    let is_mistyped = its_own == ValueType::Money && !says_money && !has_a_sign;
    read(form, TODAY, kind.or(shown.filter(|_| is_mistyped)).unwrap_or(its_own), old, old)
}

/// Reads the next value, which takes its kind, currency and period from today's value.
/// The result is `None` if the fields are left empty or are wrong.
pub fn next(form: &Form, frame: &Frame, today: Option<&Value>, old: Option<&ClaimView>) -> Option<NextValue> {
    // Someone who cancels a scheduled change leaves its tiers in their field, so only changed tiers count.
    let has_new_tiers = !form.text(NEXT.tiers).trim().is_empty() && !form.is_as_shown(NEXT.tiers);
    if form.text(NEXT.value).trim().is_empty() && form.text("next.from").trim().is_empty() && !has_new_tiers {
        return None;
    }
    let old = old.and_then(|old| old.next.as_ref()).map(|next| &next.value);
    let from = frame.required_time_in(form, "next.from");
    let value = read(form, NEXT, today?.value_type(), today, old);
    Some(NextValue { from: from?, value: value?, announced: form.has("next.announced", "yes") })
}

/// `10% off` is a discount, unless the person has said otherwise.
pub fn used_as(form: &Form, value: Option<&Value>) -> Option<Use> {
    let is_off =
        value.is_some_and(|value| value.wording().is_none()) && Qualified::of(form.text("value").trim()).is_off;
    form.optional("use").or(is_off.then_some(Use::Discount))
}

pub fn kind_in_words(value: &Value) -> &'static str {
    match value.value_type() {
        ValueType::Money => "a price",
        ValueType::Number => "a number",
        ValueType::Text => "wording",
        ValueType::Stock => "a stock level",
    }
}

fn of_another_kind(old: &Value, new: &Value) -> Option<String> {
    match (old.price(), new.price()) {
        (Some(old), Some(new)) if old.currency != new.currency => {
            Some(format!("It was in {}, and will be in {}.", old.currency, new.currency))
        }
        _ if old.value_type() == new.value_type() => {
            let (was, is) = (typed(old).1, typed(new).1);
            (!was.is_empty() && was != is).then(|| format!("Its period or unit changes: {old} becomes {new}."))
        }
        _ => Some(format!(
            "It was {}, and will be {}: {}.",
            kind_in_words(old),
            kind_in_words(new),
            excerpt(&new.to_string())
        )),
    }
}

/// Reads the claim's conditions. A field that is wrong is noted on the form, and left empty in the result.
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

/// Returns whether to go on and save. If a change may be a slip, the form is shown once more with a question.
/// `also` is a further question that the caller wants asked.
pub fn is_sure(
    form: &Form,
    old: Option<&ClaimView>,
    value: Option<&Value>,
    next: Option<&NextValue>,
    also: Option<String>,
) -> bool {
    let values = old.and_then(|old| Some((old.value.get()?, old.next.as_ref().map(|next| &next.value))));
    let slip = value.and_then(|value| slips::between(values, (value, next.map(|next| &next.value))));
    let published = old.and_then(|old| old.customer.as_ref()).filter(|_| form.has("customer", ""));
    let other_kind = values.zip(value).and_then(|((old, _), new)| of_another_kind(old, new));
    let new_next = next.map(|next| &next.value).filter(|next| values.is_none_or(|(_, old)| old != Some(next)));
    let next_of_another_kind = value.zip(new_next).and_then(|(today, next)| of_another_kind(today, next));
    let rises_in_bulk = |value: &Value| {
        value.price().is_some_and(|price| {
            price.tiers.iter().flat_map(|tiers| &tiers.steps).any(|step| step.amount > price.amount)
        })
    };
    let dearer_tier = (value.is_some_and(rises_in_bulk) && !values.is_some_and(|(old, _)| rises_in_bulk(old)))
        .then(|| "A tier costs more than the price from 1.".to_owned());
    let questions: Vec<String> = [other_kind, next_of_another_kind, slip, dearer_tier, also]
        .into_iter()
        .flatten()
        .chain(published.map(|customer| format!("It was only for {customer}, and will be for everyone.")))
        .collect();
    questions.is_empty() || form.confirms(questions.join(" "))
}

/// `like` lends its currency to an amount that is typed without one.
fn read(form: &Form, names: FieldNames, kind: ValueType, like: Option<&Value>, old: Option<&Value>) -> Option<Value> {
    let text: String = form.required(names.value)?;
    // The `%` of a percentage must not become the period of the price that replaces it.
    let is_left_over = like.is_some_and(|like| like.value_type() != kind && typed(like).1 == form.text("unit").trim())
        || (names.value == NEXT.value && form.is_as_shown("unit") && like.is_some_and(|like| typed(like).1.is_empty()));
    let unit: Option<Label> = form.optional("unit").filter(|_| !is_left_over);
    let said =
        if matches!(kind, ValueType::Money | ValueType::Number) { Qualified::of(&text) } else { Qualified::default() };
    let like_price = like.and_then(|like| like.price());
    let written = || Written::parse(&said.amount).ok_or_else(|| not_an_amount(&text));
    let read = match kind {
        ValueType::Money => written().and_then(|written| {
            let per = written.per()?;
            let kept = like_price
                .map(|price| price.currency)
                .filter(|kept| written.sign.is_none_or(|sign| CURRENT.admits(sign, *kept)));
            let currency = written.currency(form.optional("currency").or(kept))?;
            let todays_period = like_price.and_then(|price| price.per.clone()).filter(|_| names.value == NEXT.value);
            // Where a currency's decimal mark differs by country, as the euro's does, `1.299` stays ambiguous.
            Value::money(written.amount(currency.custom())?, currency, per.or(todays_period).or(unit))
        }),
        ValueType::Number => written().and_then(|written| {
            if like.is_none() && form.text("type").is_empty() && ["p", "c", "¢"].contains(&&*written.rest) {
                return Err("If it is a price, write it like £0.50. If not, choose the kind Number.".into());
            }
            let todays_unit = like.and_then(|like| like.cells().unit).filter(|_| names.value == NEXT.value);
            Value::number(written.amount(Some(DecimalMark::Point))?, kinds::unit_of(&written)?.or(todays_unit).or(unit))
        }),
        ValueType::Text => text.parse().map(Value::text),
        ValueType::Stock => kinds::stock(&text, None),
    };
    // A value that was left as it was shown stays the same, even if its text would read back as another value.
    let untouched = old.filter(|old| {
        let has_its_unit =
            typed(old).1 == form.text("unit").trim() || (names.value == NEXT.value && form.is_as_shown("unit"));
        old.value_type() == kind && typed(old).0 == text && has_its_unit && form.text("currency").is_empty()
    });
    let plain = untouched.cloned().or_else(|| form.noting(names.value, read))?;
    with_qualifiers(form, names, plain, &said)
}

fn with_qualifiers(form: &Form, names: FieldNames, value: Value, said: &Qualified) -> Option<Value> {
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
    let (at_most, at_least) =
        (form.has("at_most", "yes") || said.at_most, form.has("at_least", "yes") || said.at_least);
    let typed = Qualifiers { tiers: tiers.map(Box::new), at_most, at_least, tax: said.tax.or(form.optional("tax")) };
    // The form shows today's qualifiers only, so a next value that was left alone keeps its own.
    let is_left_alone = names.value == NEXT.value
        && ["next.value", "at_most", "at_least", "tax"].iter().all(|field| form.is_as_shown(field));
    let qualifiers = if is_left_alone { Qualifiers { tiers: typed.tiers, ..value.cells().qualifiers } } else { typed };
    value
        .qualified(qualifiers)
        .map_err(|(field, detail)| form.noting::<()>(if field == "tiers" { names.tiers } else { field }, Err(detail)))
        .ok()
}

/// Returns the texts of the value and of its unit, as the form shows them.
fn typed(value: &Value) -> (String, String) {
    let unit = |unit: &Option<Label>| unit.as_deref().unwrap_or("").to_owned();
    match value {
        Value::Money(Money { amount, currency, per, .. }) => (currency.display(*amount), unit(per)),
        Value::Number(Number { amount, unit: name, .. }) => (amount.to_string(), unit(name)),
        Value::Text(_) | Value::Stock(_) => (value.to_string(), String::new()),
    }
}

pub fn prefill(form: &mut Form, frame: &Frame, claim: &ClaimView) {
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
    form.set_if("next.from", next.map(|next| frame.as_typed(next.from)));
    form.set_if("next.announced", next.filter(|next| next.announced).map(|_| "yes"));
}
