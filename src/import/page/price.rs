//! The price paid under one schema.org offer, with its period or unit.

use chrono_tz::Tz;
use serde_json::Value as Json;

use super::products::{Links, each, is_one_of, text};
use crate::import::DateOrder;
use crate::import::cells::{Written, dates, periods};
use domain::claim::value::Value;
use domain::records::source::SourceItem;
use domain::types::amount::Amount;
use domain::types::currency::Currency;
use domain::types::names::Label;
use domain::types::numeral::{DecimalMark, NumeralValues};
use domain::types::period::Period;
use domain::types::prose::excerpt;
use domain::types::time::Time;

/// schema.org names units by these UN/CEFACT codes.
const UNITS: &str = "HUR=hour DAY=day WEE=week MON=month QAN=quarter ANN=year MIN=minute KGM=kg GRM=g LBR=lb ONZ=oz LTR=litre MLT=ml \
    MTR=metre FOT=ft MTK=m² FTK=ft² MTQ=m³ KWH=kWh E34=GB IE=person C62=each EA=each H87=each";

pub struct OfferPrice {
    pub value: Value,
    pub until: Option<Time>,
    /// This is the price as the page writes it, if its point may be a decimal point or may group thousands.
    ambiguous: Option<String>,
}

impl OfferPrice {
    pub fn item(&self) -> SourceItem {
        let mut item = SourceItem::of(self.value.clone());
        if let Some(written) = &self.ambiguous {
            item.put_in_doubt(&format!(
                "The page's `{written}` is ambiguous: its point may be decimal or may group thousands."
            ));
        }
        item
    }
}

/// Returns whether a point before three digits may group thousands, as it does where the currency is written so.
fn is_ambiguous(numeral: &str, currency: Currency) -> bool {
    let has_two_readings = NumeralValues::of(numeral).is_some_and(|readings| readings.point != readings.comma);
    let may_group = currency.decimals() == 0 || currency.custom() != Some(DecimalMark::Point);
    has_two_readings && numeral.contains('.') && currency.decimals() < 3 && may_group
}

pub struct OfferReader<'a> {
    pub links: &'a Links<'a>,
    pub currency: Option<Currency>,
    pub now: Time,
}

impl<'a> OfferReader<'a> {
    /// Returns the prices that anyone can pay today under an offer. There are several if the offer itself is ambiguous.
    pub fn of(&self, offer: &'a Json) -> Result<Vec<OfferPrice>, String> {
        let linked = |node: &'a Json, name: &str| {
            each(&node[name]).iter().map(|inner| self.links.follow(inner)).collect::<Vec<_>>()
        };
        let specifications: Vec<&Json> =
            linked(offer, "priceSpecification").into_iter().filter(|one| is_for_anyone(one)).collect();
        let has_price = |node: &&Json| text(&node["price"]).is_some();
        let is_plain = |node: &&Json| node["priceType"].is_null() || is_one_of(&node["priceType"], &["RegularPrice"]);
        let priced = || specifications.iter().copied().filter(has_price);
        let choices: [Vec<&Json>; 3] = [
            priced()
                .chain([offer])
                .filter(|node| {
                    has_price(node) && is_one_of(&node["priceType"], &["SalePrice"]) && self.is_in_force(node)
                })
                .collect(),
            [offer].into_iter().filter(has_price).filter(is_plain).collect(),
            priced().filter(is_plain).collect(),
        ];
        if !is_for_anyone(offer) || moment(&offer["validFrom"]).is_some_and(|from| from > self.now) {
            return Ok(Vec::new());
        }
        let mut stated: Vec<(&Json, &Json)> = Vec::new();
        if is_one_of(&offer["@type"], &["AggregateOffer"]) && choices.iter().all(Vec::is_empty) {
            let [low, high] = ["lowPrice", "highPrice"].map(|bound| self.amount(&offer[bound], offer, offer).ok());
            if low.is_none() || low != high {
                return Err("The page gives a range of prices (an AggregateOffer), not one price. If it lists its offers too, give `offer`.".into());
            }
            stated.push((offer, &offer["lowPrice"]));
        }
        for holder in choices.into_iter().find(|holders| !holders.is_empty()).unwrap_or_default() {
            stated.extend(
                each(&holder["price"]).iter().filter(|price| text(price).is_some()).map(|price| (holder, price)),
            );
        }
        let is_off_sale = is_one_of(&offer["availability"], &["OutOfStock", "SoldOut", "Discontinued"]);
        let mut prices = Vec::new();
        for (holder, price) in stated.into_iter().take(super::LISTED + 1) {
            let (amount, currency, written_per) = self.amount(price, holder, offer)?;
            // A specification with another amount is only there for comparison, as the price of a kilo is.
            let is_the_same = |one: &&Json| {
                !has_price(one) || self.amount(&one["price"], one, offer).is_ok_and(|(other, ..)| other == amount)
            };
            let alike = || [holder].into_iter().chain(specifications.iter().copied().filter(is_the_same));
            let per =
                alike().find_map(|node| per(node, linked(node, "referenceQuantity").first().copied())).or(written_per);
            let ends = alike().map(|node| &node["validThrough"]).chain([&offer["priceValidUntil"]]).filter_map(end);
            if amount != Amount::ZERO || !is_off_sale {
                // Many shops leave a past date on a live price.
                prices.push(OfferPrice {
                    value: Value::money(amount, currency, per)?,
                    until: ends.filter(|end| *end > self.now).min(),
                    ambiguous: text(price).filter(|numeral| currency.decimals() > 0 && is_ambiguous(numeral, currency)),
                });
            }
        }
        Ok(prices)
    }

    fn is_in_force(&self, node: &Json) -> bool {
        moment(&node["validFrom"]).is_none_or(|from| from <= self.now)
            && end(&node["validThrough"]).is_none_or(|end| end > self.now)
    }

    fn amount(&self, price: &Json, holder: &Json, offer: &Json) -> Result<(Amount, Currency, Option<Label>), String> {
        let shown = text(price).unwrap_or_default();
        let unreadable = |detail: String| format!("The offer's price `{}` cannot be read: {detail}", excerpt(&shown));
        let written = Written::parse(&shown).ok_or_else(|| unreadable("it is not an amount.".into()))?;
        let stated = text(&holder["priceCurrency"]).or_else(|| text(&offer["priceCurrency"]));
        let stated = stated.map(|code| code.to_uppercase().parse()).transpose().map_err(unreadable)?;
        let currency = written.currency(stated.or(self.currency)).map_err(unreadable)?;
        // schema.org asks for a decimal point and no sign. Text with a sign was written for people, in their way.
        let is_as_asked =
            !written.numeral.contains(',') && (written.sign.is_none() || currency.custom() == Some(DecimalMark::Point));
        // Shops do pad a price to three decimals, but nobody prices in the cents of these currencies.
        let has_no_cents = currency.decimals() == 0 || ["ARS", "COP", "HUF", "IDR"].contains(&currency.code());
        let groups_thousands =
            has_no_cents || (currency.custom() == Some(DecimalMark::Comma) && !written.numeral.ends_with("000"));
        let mark = if groups_thousands && is_ambiguous(&written.numeral, currency) {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        };
        let amount = match mark.read(&written.numeral).filter(|_| is_as_asked) {
            Some(amount) => amount,
            None => written.amount(currency.custom()).map_err(unreadable)?,
        };
        Ok((amount, currency, written.per().map_err(unreadable)?))
    }
}

/// Returns false for a member's or a bulk price, a charge for delivery, or a part of the price.
fn is_for_anyone(specification: &Json) -> bool {
    let least = each(&specification["eligibleQuantity"])
        .first()
        .and_then(|quantity| text(&quantity["minValue"])?.parse::<f64>().ok());
    specification["validForMemberTier"].is_null()
        && least.is_none_or(|least| least <= 1.0)
        && !text(&specification["@type"]).is_some_and(|kind| kind.contains("Charge"))
        && (specification["priceComponentType"].is_null()
            || is_one_of(&specification["priceComponentType"], &["Subscription"]))
}

fn moment(value: &Json) -> Option<Time> {
    dates::read(&text(value)?, DateOrder::DayFirst, Tz::UTC)
}

/// Reads when something ends. A date with no time runs through that day.
fn end(value: &Json) -> Option<Time> {
    let at = moment(value)?;
    Some(if dates::has_time(&text(value)?) { at } else { dates::end_of_day(at, Tz::UTC) })
}

/// Writes a schema.org quantity in words, such as `month`, `3 months` or `100 g`.
fn quantity(node: &Json) -> Option<String> {
    let code = text(&node["unitCode"]);
    let known = code
        .as_ref()
        .and_then(|code| UNITS.split(' ').find_map(|pair| pair.strip_prefix(&code.to_uppercase())?.strip_prefix('=')));
    let (known, in_words) = (known.map(str::to_owned), text(&node["unitText"]));
    let unit = match (known, in_words) {
        (Some(known), Some(words))
            if periods::period(&known).is_some()
                && periods::per(&words).is_some_and(|per| !per.contains(&known))
                && periods::period(&words).is_none() =>
        {
            format!("{words} per {known}")
        }
        (known, words) => words.or(known).or(code)?,
    };
    let count = text(&node["value"]).and_then(|count| count.parse::<Amount>().ok()).filter(|count| *count != 1.into());
    match (count, count.and_then(Amount::count).zip(periods::period(&unit))) {
        (_, Some((count, period))) => Some(periods::several(count, period)),
        (Some(count), None) => Some(format!("{} {unit}", count.without_trailing_zeros())),
        (None, None) => periods::per(&unit).map(|per| per.to_string()),
    }
}

/// Writes a duration in words. The page may give it as `P1M`, or as a quantity.
fn duration(value: &Json) -> Option<String> {
    let Some(written) = text(value) else { return quantity(each(value).first()?) };
    let letters = [('D', Period::Day), ('W', Period::Week), ('M', Period::Month), ('Y', Period::Year)];
    letters.into_iter().find_map(|(letter, period)| {
        Some(periods::several(written.strip_prefix('P')?.strip_suffix(letter)?.parse().ok()?, period))
    })
}

/// Returns what a price is for. If a period is given too, `billingDuration` only says how long the price is paid for.
fn per(specification: &Json, reference: Option<&Json>) -> Option<Label> {
    let mut parts: Vec<String> = Vec::new();
    for part in [reference.and_then(quantity), quantity(specification), duration(&specification["billingDuration"])]
        .into_iter()
        .flatten()
    {
        let has_period = |text: &String| text.split(' ').any(|word| periods::period(word).is_some());
        if parts.is_empty() || (has_period(&part) && !parts.iter().any(has_period)) {
            parts.push(part);
        }
    }
    parts.join(" per ").parse().ok()
}
