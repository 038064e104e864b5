//! Turns a Stripe price into readings, one for each of its currencies.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::import::cells::{minor_units_in_one, periods};
use domain::claim::value::{Qualifiers, Tax, Tier, TierMode, Tiers, Value};
use domain::records::source::{Seen, SourceItem, SourceReading};
use domain::types::amount::Amount;
use domain::types::currency::Currency;
use domain::types::names::{ClaimKey, Label, slug};

#[derive(Deserialize)]
pub struct StripePrice {
    pub id: String,
    active: bool,
    currency: String,
    lookup_key: Option<String>,
    livemode: Option<bool>,
    product: Option<Expandable>,
    recurring: Option<Recurring>,
    billing_scheme: Option<String>,
    tiers_mode: Option<TierMode>,
    transform_quantity: Option<IgnoredAny>,
    currency_options: Option<BTreeMap<String, StripeAmounts>>,
    #[serde(flatten)]
    charge: StripeAmounts,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Expandable {
    Product(StripeProduct),
    Id(IgnoredAny),
}

#[derive(Deserialize)]
struct StripeProduct {
    name: String,
    active: Option<bool>,
    unit_label: Option<String>,
    /// This is the price's id, since the request does not expand it.
    default_price: Option<String>,
}

#[derive(Deserialize)]
struct Recurring {
    interval: String,
    interval_count: Option<u64>,
    usage_type: Option<String>,
}

/// An amount in minor units, in the form that Stripe uses for a price, for each of its currencies and for a tier.
#[derive(Deserialize)]
struct StripeAmounts {
    unit_amount: Option<u64>,
    unit_amount_decimal: Option<String>,
    flat_amount: Option<u64>,
    flat_amount_decimal: Option<String>,
    custom_unit_amount: Option<IgnoredAny>,
    tax_behavior: Option<String>,
    up_to: Option<u64>,
    tiers: Option<Vec<StripeAmounts>>,
}

fn minor_units(fine: &Option<String>, whole: Option<u64>) -> Option<Amount> {
    fine.as_ref().map_or(whole.map(Amount::from), |fine| fine.parse().ok())
}

impl StripeAmounts {
    fn for_each_unit(&self, currency: Currency) -> Result<Amount, String> {
        let flat_fee = minor_units(&self.flat_amount_decimal, self.flat_amount);
        if flat_fee.is_some_and(|fee| fee != Amount::ZERO) {
            return Err("a tier has a flat fee.".into());
        }
        let units = minor_units_in_one(currency);
        let minor = minor_units(&self.unit_amount_decimal, self.unit_amount).or(flat_fee);
        minor
            .and_then(|minor| minor.over(units.into()))
            .map(Amount::without_trailing_zeros)
            .ok_or_else(|| "it has no amount.".into())
    }
}

impl StripePrice {
    fn product(&self) -> Option<&StripeProduct> {
        if let Some(Expandable::Product(product)) = &self.product { Some(product) } else { None }
    }

    fn is_tiered(&self) -> bool {
        self.billing_scheme.as_deref() == Some("tiered")
    }

    fn other_currencies(&self) -> impl Iterator<Item = (&String, &StripeAmounts)> {
        self.currency_options.iter().flatten().filter(|(currency, _)| **currency != self.currency)
    }

    pub fn currencies_without_tiers(&self) -> impl Iterator<Item = String> {
        let lacking =
            self.other_currencies().filter(|(_, charge)| self.active && self.is_tiered() && charge.tiers.is_none());
        lacking.map(|(currency, _)| currency.clone())
    }

    fn key(&self, ending: &str) -> Option<ClaimKey> {
        let spelled =
            |name: &String| [name.clone(), slug(name)].into_iter().find(|name| name.parse::<ClaimKey>().is_ok());
        self.lookup_key
            .iter()
            .chain([&self.id])
            .filter_map(spelled)
            .find_map(|name| format!("{name}{ending}").parse().ok())
    }

    fn keys_by_id(&self) -> impl Iterator<Item = ClaimKey> {
        let others = self.other_currencies().map(|(currency, _)| format!("{}.{currency}", self.id));
        others.chain([self.id.clone()]).filter_map(|key| key.parse().ok())
    }

    fn per(&self) -> Result<Option<Label>, String> {
        let unit = self.product().and_then(|product| product.unit_label.clone());
        let Some(recurring) = &self.recurring else { return Ok(unit.and_then(|unit| unit.parse().ok())) };
        if recurring.usage_type.as_deref() == Some("metered") {
            return unit.as_deref().unwrap_or("unit").parse().map(Some);
        }
        let period = periods::period(&recurring.interval).ok_or("its interval is not known.")?;
        let period = periods::several(recurring.interval_count.unwrap_or(1), period);
        unit.map_or(period.clone(), |unit| format!("{unit} per {period}")).parse().map(Some)
    }

    fn value(&self, currency: &str, charge: &StripeAmounts) -> Result<Value, String> {
        let currency: Currency = currency.to_uppercase().parse()?;
        if charge.custom_unit_amount.is_some() {
            return Err("the customer chooses the amount.".into());
        }
        if self.transform_quantity.is_some() {
            return Err("it is sold in packages, and the quantity is rounded.".into());
        }
        let tax = match charge.tax_behavior.as_deref() {
            Some("inclusive") => Some(Tax::Included),
            Some("exclusive") => Some(Tax::Excluded),
            _ => None,
        };
        let priced = |first: &StripeAmounts, tiers| {
            let plain = Value::money(first.for_each_unit(currency)?, currency, self.per()?)?;
            plain.qualified(Qualifiers { tiers, tax, ..Qualifiers::default() }).map_err(|(_, detail)| detail)
        };
        if !self.is_tiered() {
            return priced(charge, None);
        }
        let (tiers, mode) = charge
            .tiers
            .as_deref()
            .filter(|tiers| !tiers.is_empty())
            .zip(self.tiers_mode)
            .ok_or("its tiers were not given.")?;
        let step = |pair: &[StripeAmounts]| {
            Ok(Tier {
                from: pair[0].up_to.ok_or("a tier has no end.")?.saturating_add(1),
                amount: pair[1].for_each_unit(currency)?,
            })
        };
        let steps = tiers.windows(2).map(step).collect::<Result<Vec<_>, String>>()?;
        let steps = (!steps.is_empty()).then(|| Tiers::new(mode, steps)).transpose()?;
        priced(&tiers[0], steps.map(Box::new))
    }

    /// An old price stays active after a rise, and so does one that was made for a single customer.
    /// Returns `None` if a list price cannot be told from those, because the API key may not read products.
    fn is_a_list_price(&self) -> Option<bool> {
        let is_the_default = || self.product().map(|product| product.default_price.as_ref() == Some(&self.id));
        if self.lookup_key.is_some() { Some(true) } else { is_the_default() }
    }

    fn seen(&self, currency: &str, charge: &StripeAmounts) -> Seen {
        let value = match self.value(currency, charge) {
            _ if !self.active => return Seen::Gone { source_time: None },
            _ if self.product().is_some_and(|product| product.active == Some(false)) => {
                return Seen::NotForSale { quiet: false };
            }
            _ if self.is_a_list_price() == Some(false) => {
                return Seen::Unsupported(
                    "it is not its product's default price, and has no lookup key. If it is a list price, give it one."
                        .into(),
                );
            }
            Err(cause) => return Seen::Unsupported(cause),
            Ok(value) => value,
        };
        // A price's nickname is hidden from customers, so it is no part of the statement.
        let name = self.product().map(|product| product.name.as_str());
        let mut item = SourceItem {
            statement: name.and_then(|name| name.parse().ok()),
            subject: name.and_then(|name| slug(name).parse().ok()),
            says_how_it_varies: true,
            ..SourceItem::of(value)
        };
        if self.livemode == Some(false) {
            item.put_in_doubt("It is from Stripe's test mode.");
        }
        if self.is_a_list_price().is_none() {
            item.put_in_doubt(
                "It has no lookup key, and the key may not read products, so it may be an old price or one customer's.",
            );
        }
        Seen::Item(item)
    }
}

/// If an archived price and a live one give the same claim key, the live one gets it.
pub fn readings(prices: &[StripePrice]) -> Vec<SourceReading> {
    let (mut ids, mut seen) = (HashSet::new(), BTreeMap::new());
    let in_order = prices.iter().filter(|price| price.active).chain(prices.iter().filter(|price| !price.active));
    for price in in_order.filter(|price| ids.insert(&price.id)) {
        let others = price.other_currencies().map(|(currency, charge)| (format!(".{currency}"), currency, charge));
        for (ending, currency, charge) in [(String::new(), &price.currency, &price.charge)].into_iter().chain(others) {
            let Some(key) = price.key(&ending) else { continue };
            let clash = |first: &mut Seen| {
                if price.active {
                    *first = Seen::Unsupported("two prices give this key.".into())
                }
            };
            seen.entry(key).and_modify(clash).or_insert_with(|| price.seen(currency, charge));
        }
    }
    // A price may have been read under its id before it had a lookup key.
    for key in prices.iter().filter(|price| price.lookup_key.is_some()).flat_map(StripePrice::keys_by_id) {
        seen.entry(key).or_insert(Seen::Gone { source_time: None });
    }
    seen.into_iter().map(|(key, seen)| SourceReading::new(key, seen)).collect()
}
