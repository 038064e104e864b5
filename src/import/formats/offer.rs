//! The schema.org offer on a page, from JSON-LD or microdata. Several different offers are ambiguous, never a guess.

use scraper::{ElementRef, Html};
use serde_json::{Map, Value as Json};

use crate::domain::claim::value::Value;
use crate::domain::records::source::Item;
use crate::domain::types::currency::Currency;
use crate::domain::types::numeral::DecimalMark;
use crate::domain::types::prose::excerpt;
use crate::import::cells::Written;

/// Real pages nest a few dozen elements deep.
const DEEPEST: usize = 200;

/// `currency` is for a page that names none.
pub fn read(page: &[u8], currency: Option<Currency>) -> Result<Item, String> {
    let page =
        Html::parse_document(&crate::import::formats::text::decode(page).map_err(|_| "The answer is not a web page.")?);
    let mut documents: Vec<Json> = Vec::new();
    for element in page.root_element().descendent_elements() {
        if element.value().name() == "script"
            && element.attr("type").is_some_and(|kind| kind.to_lowercase().contains("ld+json"))
        {
            documents.extend(serde_json::from_str(&element.text().collect::<String>().replace(['\n', '\t'], " ")));
        }
    }
    let mut microdata = Map::new();
    gather(page.root_element(), &mut microdata, 0);
    documents.push(Json::Object(microdata));

    let mut found = Offers { currency, prices: Vec::new(), name: None, has_range: false };
    documents.iter().try_for_each(|document| found.search(document))?;
    match &found.prices[..] {
        [value] if !found.has_range => Ok(Item {
            r#use: None,
            customer: None,
            next: None,
            value: value.clone(),
            statement: found.name.and_then(|name| name.parse().ok()),
            subject: None,
            expires_at: None,
            source_time: None,
        }),
        [] | [_] if found.has_range => {
            Err("The page gives a range of prices (an AggregateOffer), not one price.".into())
        }
        [] => Err("The page has no schema.org offer with a price. It may be asking to sign in.".into()),
        several => {
            let shown: Vec<String> = several.iter().take(5).map(Value::to_string).collect();
            Err(format!("The page has several different offers ({}), so its price is ambiguous.", shown.join(", ")))
        }
    }
}

/// Turns microdata into the shape of JSON-LD, with every property a list.
fn gather(element: ElementRef, item: &mut Map<String, Json>, depth: usize) {
    for child in element.child_elements().filter(|_| depth < DEEPEST) {
        let value = if child.attr("itemscope").is_some() {
            let mut inner = Map::from_iter([("@type".to_owned(), child.attr("itemtype").unwrap_or("").into())]);
            gather(child, &mut inner, depth + 1);
            Json::Object(inner)
        } else {
            gather(child, item, depth + 1);
            let Some("price" | "priceCurrency" | "priceType" | "lowPrice" | "highPrice" | "name") =
                child.attr("itemprop")
            else {
                continue;
            };
            let stated =
                ["content", "href", "value"].iter().find_map(|attribute| child.attr(attribute)).map(str::to_owned);
            stated.unwrap_or_else(|| child.text().collect()).trim().into()
        };
        if let Json::Array(values) =
            item.entry(child.attr("itemprop").unwrap_or("@graph")).or_insert(Json::Array(Vec::new()))
        {
            values.push(value);
        }
    }
}

fn each(value: &Json) -> &[Json] {
    match value {
        Json::Array(values) => values,
        Json::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn first_text(value: &Json) -> Option<String> {
    each(value)
        .first()
        .map(|first| first.as_str().map_or_else(|| first.to_string(), str::to_owned))
        .filter(|text| !text.is_empty())
}

struct Offers {
    currency: Option<Currency>,
    prices: Vec<Value>,
    name: Option<String>,
    has_range: bool,
}

impl Offers {
    fn search(&mut self, node: &Json) -> Result<(), String> {
        const OTHER_PRODUCTS: [&str; 6] =
            ["isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor", "addOn", "shippingDetails"];
        let Json::Object(properties) = node else {
            return node.as_array().into_iter().flatten().try_for_each(|inner| self.search(inner));
        };
        let is = |kind: &str| {
            each(&node["@type"])
                .iter()
                .filter_map(Json::as_str)
                .any(|name| name.trim().rsplit(['/', ':']).next() == Some(kind))
        };
        if is("Product") || is("ProductGroup") {
            self.name = self.name.take().or_else(|| first_text(&node["name"]));
        }
        if is("AggregateOffer") {
            let bounds = ["lowPrice", "highPrice"]
                .map(|bound| first_text(&node[bound]).and_then(|text| self.price(&text, node, node).ok()));
            match bounds {
                [Some(low), Some(high)] if low == high => self.note(low),
                _ => self.has_range = true,
            }
        } else if is("Offer") {
            self.offer(node)?;
        }
        properties
            .iter()
            .filter(|(name, _)| !OTHER_PRODUCTS.contains(&name.as_str()))
            .try_for_each(|(_, inner)| self.search(inner))
    }

    /// The price paid is the one with no `priceType`: the others are list or member prices.
    fn offer(&mut self, offer: &Json) -> Result<(), String> {
        let is_paid = |specification: &&Json| {
            let is_delivery = first_text(&specification["@type"]).is_some_and(|kind| kind.contains("Charge"));
            specification["priceType"].is_null() && specification["validForMemberTier"].is_null() && !is_delivery
        };
        let stated_on =
            if offer["price"].is_null() { each(&offer["priceSpecification"]) } else { std::slice::from_ref(offer) };
        for holder in stated_on.iter().filter(is_paid) {
            for text in each(&holder["price"]).iter().filter_map(first_text) {
                let price = self.price(&text, holder, offer)?;
                self.note(price);
            }
        }
        Ok(())
    }

    fn note(&mut self, price: Value) {
        const ENOUGH_TO_BE_AMBIGUOUS: usize = 10;
        if self.prices.len() < ENOUGH_TO_BE_AMBIGUOUS && !self.prices.contains(&price) {
            self.prices.push(price);
        }
    }

    fn price(&self, text: &str, holder: &Json, offer: &Json) -> Result<Value, String> {
        let unreadable = |detail: String| format!("The offer's price `{}` cannot be read: {detail}", excerpt(text));
        let written = Written::parse(text).ok_or_else(|| unreadable("it is not an amount.".into()))?;
        let stated = first_text(&holder["priceCurrency"]).or_else(|| first_text(&offer["priceCurrency"]));
        let currency = written
            .currency(stated.map(|code| code.parse()).transpose().map_err(unreadable)?.or(self.currency))
            .map_err(unreadable)?;
        // schema.org asks for a decimal point and no grouping. Where a page plainly does otherwise, it is read as it is.
        let amount = written
            .amount(currency.custom())
            .or_else(|ambiguous| DecimalMark::Point.read(text).filter(|_| !text.contains(',')).ok_or(ambiguous));
        Value::money(amount.map_err(unreadable)?, currency, None).map_err(unreadable)
    }
}
