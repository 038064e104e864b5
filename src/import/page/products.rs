//! Which product each offer on a page belongs to, and which product is the page's own.

use std::collections::{HashMap, HashSet};

use serde_json::Value as Json;
use url::Url;

use super::markup::{ASIDE, Markup};

const PRODUCTS: [&str; 9] = [
    "Product",
    "ProductGroup",
    "ProductModel",
    "IndividualProduct",
    "SoftwareApplication",
    "WebApplication",
    "Service",
    "Course",
    "Book",
];
/// What stands under these properties is never read.
const OTHER_THINGS: [&str; 9] = [
    "isRelatedTo",
    "isSimilarTo",
    "isAccessoryOrSparePartFor",
    "isConsumableFor",
    "addOn",
    "shippingDetails",
    "isVariantOf",
    "review",
    "breadcrumb",
];
/// What these properties link to is read where the link stands, and not where it is defined.
const PARTS: [&str; 4] = ["offers", "hasVariant", "itemListElement", "item"];
const LISTS: [&str; 3] = [ASIDE, "itemListElement", "relatedLink"];
/// Links can chain further than JSON can nest.
const DEEPEST: usize = 64;

pub fn each(value: &Json) -> &[Json] {
    match value {
        Json::Array(values) => values,
        Json::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub fn text(value: &Json) -> Option<String> {
    match each(value).first()? {
        Json::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Json::Number(number) => Some(number.to_string()),
        Json::Object(parts) => text(parts.get("@value").or_else(|| parts.get("@id"))?),
        _ => None,
    }
}

/// Returns whether the value is one of these schema.org terms, with or without schema.org's address before it.
pub fn is_one_of(value: &Json, terms: &[&str]) -> bool {
    each(value).iter().filter_map(text).any(|name| {
        terms.iter().any(|term| name.rsplit(['/', ':']).next().is_some_and(|name| name.eq_ignore_ascii_case(term)))
    })
}

fn plain(text: &str) -> String {
    let text = html_escape::decode_html_entities(text).to_lowercase();
    text.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('/').to_owned()
}

/// The nodes that have an `@id`.
#[derive(Default)]
pub struct Links<'a> {
    defined: HashMap<&'a str, &'a Json>,
    placed: HashSet<&'a str>,
}

fn link(node: &Json) -> Option<&str> {
    let is_bare = node.as_object().is_some_and(|parts| parts.keys().all(|name| name.starts_with('@')));
    node.as_str().or_else(|| node["@id"].as_str().filter(|_| is_bare))
}

impl<'a> Links<'a> {
    fn gather(&mut self, node: &'a Json) {
        if is_one_of(&node["@type"], &["BreadcrumbList"]) {
            return;
        }
        if let Some(id) = node["@id"].as_str().filter(|_| link(node).is_none()) {
            self.defined.entry(id).or_insert(node);
        }
        for (name, inner) in node.as_object().into_iter().flatten() {
            if PARTS.contains(&&**name) || OTHER_THINGS[..5].contains(&&**name) {
                self.placed.extend(each(inner).iter().filter_map(link));
            }
            self.gather(inner);
        }
        node.as_array().into_iter().flatten().for_each(|inner| self.gather(inner));
    }

    pub fn follow(&self, node: &'a Json) -> &'a Json {
        link(node).and_then(|id| self.defined.get(id)).copied().unwrap_or(node)
    }
}

#[derive(Clone, Copy)]
struct PageProduct<'a> {
    node: &'a Json,
    is_aside: bool,
}

#[derive(Clone, Copy, Default)]
struct PagePlace<'a> {
    product: Option<PageProduct<'a>>,
    variant: Option<&'a Json>,
    is_aside: bool,
}

pub struct Offer<'a> {
    pub node: &'a Json,
    place: PagePlace<'a>,
}

impl Offer<'_> {
    /// Returns the nodes of the offer, its variant and its product, in that order.
    fn holders(&self) -> [Option<&Json>; 3] {
        [Some(self.node), self.place.variant, self.place.product.map(|product| product.node)]
    }

    /// Returns a name, SKU or address by which a source's `offer` setting can pick this offer.
    pub fn label(&self) -> Option<String> {
        self.holders()
            .into_iter()
            .flatten()
            .find_map(|node| ["name", "sku", "url"].iter().find_map(|name| text(&node[name])))
    }

    /// Returns the product's name, with the offer's own name if the offer was picked from several.
    pub fn title(&self, was_picked: bool) -> Option<String> {
        let [offer, variant, product] = self.holders().map(|node| text(&node?["name"]));
        let title = match (product, offer.or(variant)) {
            (Some(product), Some(own)) if was_picked => {
                if own.contains(&product) {
                    own
                } else {
                    format!("{product}, {own}")
                }
            }
            (product, own) => product.or(own)?,
        };
        Some(html_escape::decode_html_entities(&title).into_owned())
    }
}

pub struct Offers<'a> {
    markup: &'a Markup,
    pub links: Links<'a>,
    pub all: Vec<Offer<'a>>,
    products: Vec<PageProduct<'a>>,
    visited: HashSet<*const Json>,
}

impl<'a> Offers<'a> {
    pub fn in_markup(markup: &'a Markup) -> Self {
        let mut offers =
            Self { markup, links: Links::default(), all: Vec::new(), products: Vec::new(), visited: HashSet::new() };
        markup.documents.iter().for_each(|document| offers.links.gather(document));
        markup.documents.iter().flat_map(each).for_each(|node| offers.visit("", node, PagePlace::default(), 0));
        offers
    }

    fn visit(&mut self, property: &str, node: &'a Json, mut place: PagePlace<'a>, depth: usize) {
        let is_part = PARTS.contains(&property);
        let node = if is_part { self.links.follow(node) } else { node };
        let is_read_elsewhere = !is_part && node["@id"].as_str().is_some_and(|id| self.links.placed.contains(id));
        let Some(properties) = node
            .as_object()
            .filter(|_| depth < DEEPEST && !is_read_elsewhere && link(node).is_none_or(|_| node["@graph"].is_array()))
        else {
            return;
        };
        if !self.visited.insert(node) {
            return;
        }
        let is_offer = is_one_of(&node["@type"], &["Offer", "AggregateOffer"])
            || (property == "offers" && node["@type"].is_null());
        let sold =
            if is_offer { each(&node["itemOffered"]).first().map(|item| self.links.follow(item)) } else { Some(node) };
        match sold.filter(|sold| is_offer || is_one_of(&sold["@type"], &PRODUCTS) || !sold["offers"].is_null()) {
            Some(sold) if place.product.is_some() && (is_offer || property == "hasVariant") => {
                place.variant = Some(sold)
            }
            Some(sold) => {
                // One product inside another is something that goes with it.
                let is_aside = place.is_aside
                    || place.product.is_some_and(|outer| {
                        text(&outer.node["name"]).is_some_and(|name| Some(name) != text(&sold["name"]))
                    });
                place = PagePlace { product: Some(PageProduct { node: sold, is_aside }), variant: None, is_aside };
                self.products.extend(place.product);
            }
            None => {}
        }
        if is_offer {
            self.all.push(Offer { node, place });
        }
        for (name, inner) in
            properties.iter().filter(|(name, _)| !OTHER_THINGS.contains(&name.as_str()) && *name != "itemOffered")
        {
            let place = PagePlace { is_aside: place.is_aside || LISTS.contains(&name.as_str()), ..place };
            each(inner).iter().for_each(|inner| self.visit(name, inner, place, depth + 1));
        }
    }

    /// Returns the offers that have this SKU, name or address.
    /// A match on the offer itself wins over one on its variant, and that wins over one on its product.
    pub fn called(&self, wanted: &str) -> Vec<&Offer<'a>> {
        let wanted = plain(wanted);
        let is_it = |node: &Json| {
            ["sku", "name", "url", "@id"]
                .iter()
                .filter_map(|name| text(&node[name]))
                .any(|label| plain(&label) == wanted)
        };
        let at = |level: usize| {
            self.all.iter().filter(|offer| offer.holders()[level].is_some_and(is_it)).collect::<Vec<_>>()
        };
        (0..3).map(at).find(|offers| !offers.is_empty()).unwrap_or_default()
    }

    fn is_named_by_the_page(&self, product: &PageProduct) -> bool {
        let name = text(&product.node["name"]).map(|name| plain(&name));
        let names_it = |heading: &String| {
            let rest = name.as_ref().and_then(|name| Some(plain(heading).strip_prefix(name)?.to_owned()));
            rest.is_some_and(|rest| {
                rest.is_empty()
                    || (!product.is_aside && [" |", " –", " —", " - ", " ·"].iter().any(|mark| rest.starts_with(mark)))
            })
        };
        let is_here = |url: String| self.markup.canonical_url.as_deref().is_some_and(|here| plain(here) == plain(&url));
        self.markup.headings.iter().any(names_it)
            || (!product.is_aside && text(&product.node["url"]).is_some_and(is_here))
    }

    /// Returns whether the product has its own page elsewhere, and this page's headings have no word of its name.
    fn is_a_stranger(&self, product: &PageProduct, here: Option<&Url>) -> bool {
        let own = here.zip(text(&product.node["url"])).and_then(|(here, own)| here.join(&own).ok());
        let lives_elsewhere =
            own.zip(here).is_some_and(|(own, here)| own.path() != "/" && plain(own.path()) != plain(here.path()));
        let is_mentioned = |name: String| {
            plain(&name).split(' ').any(|word| self.markup.headings.iter().any(|heading| plain(heading).contains(word)))
        };
        lives_elsewhere
            && self.markup.headings.len() > 1
            && is_one_of(&product.node["@type"], &["Product"])
            && !text(&product.node["name"]).is_none_or(is_mentioned)
    }

    /// Returns the offers of the product that the page names, or else the offers outside its lists and asides.
    pub fn of_the_pages_own_product(&self, url: Option<&Url>) -> Vec<&Offer<'a>> {
        let named: HashSet<*const Json> = self
            .products
            .iter()
            .filter(|product| self.is_named_by_the_page(product))
            .map(|product| product.node as _)
            .collect();
        let is_own = |offer: &&Offer| match offer.place.product {
            Some(product) if !named.is_empty() => {
                named.contains(&(product.node as _)) && product.is_aside == offer.place.is_aside
            }
            // Markup that could not be read may have held the page's own product, so then no other offer is taken.
            product => {
                !offer.place.is_aside
                    && self.markup.fault.is_none()
                    && !product.is_some_and(|product| self.is_a_stranger(&product, url))
            }
        };
        let mut own: Vec<&Offer> = self.all.iter().filter(is_own).collect();
        // `?variant=2` picks the offer that has that address.
        let is_here = |offer: &&Offer| {
            url.filter(|here| here.query().is_some()).zip(text(&offer.node["url"])).is_some_and(|(here, own)| {
                here.join(&own).is_ok_and(|own| (own.path(), own.query()) == (here.path(), here.query()))
            })
        };
        if own.iter().any(is_here) {
            own.retain(is_here);
        }
        let offered: HashSet<_> = own.iter().filter_map(|offer| text(&offer.place.product?.node["name"])).collect();
        let has_no_offer = |product: &PageProduct| {
            !product.is_aside
                && is_one_of(&product.node["@type"], &PRODUCTS[..2])
                && text(&product.node["name"]).is_some_and(|name| !offered.contains(&name))
        };
        let may_be_anothers = named.is_empty() && !offered.is_empty() && self.products.iter().any(has_no_offer);
        if may_be_anothers { Vec::new() } else { own }
    }
}
