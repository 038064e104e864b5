//! Gathers a page's JSON-LD, and its microdata in the same shape.

use serde_json::{Map, Value as Json};

use super::tags::{HtmlToken, Tag, each_part};

/// Whatever the page shows beside its own product is put under this property.
pub const ASIDE: &str = "@aside";

/// Parsed JSON takes many times the room of its text. No product's markup comes near these limits.
const JSON_BYTES: usize = 2 << 20;
const PROPERTIES: usize = 50_000;
const DEEPEST: usize = 64;
const TEXT_BYTES: usize = 500;

/// These elements may leave out their end tags, so the start of the next one ends the last.
const END_IS_OPTIONAL: [&str; 7] = ["p", "li", "td", "th", "tr", "dd", "dt"];
const STRUCK_OUT: [&str; 3] = ["del", "s", "strike"];
const BESIDE_THE_PRODUCT: [&str; 9] =
    ["related", "recommend", "upsell", "up-sell", "crosssell", "cross-sell", "also-", "similar", "recently-viewed"];

#[derive(Default)]
pub struct Markup {
    pub documents: Vec<Json>,
    /// The headings are the page's title and its first `<h1>`.
    pub headings: Vec<String>,
    pub canonical_url: Option<String>,
    /// This says why some of the page's markup about products could not be read.
    pub fault: Option<String>,
}

enum ElementRole {
    Item(Map<String, Json>),
    Text(String),
    Heading(String),
    Script(String),
    Aside,
}

/// An element that has begun and not yet ended. Only the elements that matter are tracked.
struct Open {
    name: String,
    property: Option<String>,
    role: ElementRole,
    /// This counts the untracked elements of the same name that are open inside this one.
    namesakes: usize,
}

#[derive(Default)]
struct MarkupReader {
    markup: Markup,
    open: Vec<Open>,
    loose: Map<String, Json>,
    has_heading: bool,
    json_bytes: usize,
    properties: usize,
}

impl Markup {
    pub fn of(page: &str) -> Self {
        let mut reader = MarkupReader::default();
        each_part(page.as_bytes(), &mut |part| match part {
            HtmlToken::Start(tag) => reader.start(tag),
            HtmlToken::End(name) => reader.end(name),
            HtmlToken::Text(text) => reader.text(text),
        });
        reader.close_down_to(0);
        reader.markup.documents.push(Json::Object(reader.loose));
        reader.markup
    }
}

impl MarkupReader {
    fn start(&mut self, tag: &Tag) {
        let name = tag.name.as_str();
        let is_unended =
            |open: &Open| matches!(open.role, ElementRole::Text(_)) && END_IS_OPTIONAL.contains(&&*open.name);
        if (END_IS_OPTIONAL.contains(&name) || name == "div") && self.open.last().is_some_and(is_unended) {
            self.close_down_to(self.open.len() - 1);
        }
        // 12<sup>99</sup> must not pass for 1299.
        if name == "sup" {
            self.text("^");
        }
        if name == "link" && tag.get("rel") == Some("canonical") {
            self.markup.canonical_url = tag.get("href").map(str::to_owned);
        }
        let (property, is_item) = (tag.get("itemprop"), tag.get("itemscope").is_some());
        let stated = ["content", "href", "value", "datetime"].iter().find_map(|attribute| tag.get(attribute));
        if let Some((property, value)) = property.zip(stated).filter(|_| !is_item) {
            self.put(property, value.trim().into());
        }
        if tag.is_void() {
            return;
        }
        let property = property.filter(|_| is_item || stated.is_none()).map(str::to_owned);
        match self.role_of(tag, property.is_some()).filter(|_| self.open.len() < DEEPEST) {
            Some(role) => self.open.push(Open { name: name.to_owned(), property, role, namesakes: 0 }),
            None => {
                self.open.iter_mut().rfind(|open| open.name == name).into_iter().for_each(|open| open.namesakes += 1)
            }
        }
    }

    fn role_of(&mut self, tag: &Tag, gives_text: bool) -> Option<ElementRole> {
        let names_an_aside = |attribute| {
            tag.get(attribute)
                .map(str::to_lowercase)
                .is_some_and(|names| BESIDE_THE_PRODUCT.iter().any(|word| names.contains(word)))
        };
        let is_aside = || {
            !["html", "body", "main"].contains(&&*tag.name)
                && (tag.name == "aside" || names_an_aside("class") || names_an_aside("id"))
        };
        Some(match tag.name.as_str() {
            "script" => {
                tag.get("type")?.to_lowercase().contains("ld+json").then(|| ElementRole::Script(String::new()))?
            }
            _ if tag.get("itemscope").is_some() => {
                let given = [("@type", tag.get("itemtype")), ("@id", tag.get("itemid"))];
                ElementRole::Item(
                    given.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?.into()))).collect(),
                )
            }
            "h1" if !std::mem::replace(&mut self.has_heading, true) => ElementRole::Heading(String::new()),
            "title" if self.markup.headings.is_empty() => ElementRole::Heading(String::new()),
            name if STRUCK_OUT.contains(&name) => ElementRole::Aside,
            _ if gives_text => ElementRole::Text(String::new()),
            _ => is_aside().then_some(ElementRole::Aside)?,
        })
    }

    fn end(&mut self, name: &str) {
        match self.open.iter().rposition(|open| open.name == name) {
            Some(index) if self.open[index].namesakes > 0 => self.open[index].namesakes -= 1,
            Some(index) => self.close_down_to(index),
            None => {}
        }
    }

    fn text(&mut self, more: &str) {
        for open in &mut self.open {
            match &mut open.role {
                ElementRole::Script(text) => text.push_str(more),
                ElementRole::Text(text) | ElementRole::Heading(text) => {
                    let more = if text.is_empty() { more.trim_start() } else { more };
                    text.extend(more.chars().take(TEXT_BYTES.saturating_sub(text.len())));
                }
                ElementRole::Item(_) | ElementRole::Aside => {}
            }
        }
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(Open { property, role, .. }) = self.open.pop()
        {
            let is_aside = self.open.iter().any(|open| matches!(open.role, ElementRole::Aside));
            if let ElementRole::Heading(text) = &role {
                self.markup.headings.push(text.clone());
            }
            match (role, property) {
                (ElementRole::Item(item), Some(property)) => self.put(&property, Json::Object(item)),
                (ElementRole::Item(item), None) => {
                    self.put(if is_aside { ASIDE } else { "@graph" }, Json::Object(item))
                }
                (ElementRole::Text(text) | ElementRole::Heading(text), Some(property)) => {
                    self.put(&property, text.trim().into())
                }
                (ElementRole::Script(text), _) => self.script(&text, is_aside),
                _ => {}
            }
        }
    }

    fn put(&mut self, properties: &str, value: Json) {
        if properties == "price" && self.open.iter().any(|open| STRUCK_OUT.contains(&&*open.name)) {
            return;
        }
        self.properties += 1;
        if self.properties > PROPERTIES {
            self.markup.fault = Some(format!("The page has more than {PROPERTIES} microdata properties."));
            return;
        }
        let innermost = self
            .open
            .iter_mut()
            .rev()
            .find_map(|open| if let ElementRole::Item(item) = &mut open.role { Some(item) } else { None });
        let names = || properties.split_whitespace();
        let name = names()
            .find(|name| ["price", "offers", "name"].contains(name))
            .or_else(|| names().next())
            .unwrap_or("@graph");
        if let Json::Array(values) = innermost.unwrap_or(&mut self.loose).entry(name).or_insert(Json::Array(Vec::new()))
        {
            values.push(value);
        }
    }

    fn script(&mut self, text: &str, is_aside: bool) {
        let is_of_products = text.contains("Product") || text.contains("ffer");
        self.json_bytes += text.len();
        if self.json_bytes > JSON_BYTES {
            self.json_bytes -= text.len();
            self.markup.fault = self
                .markup
                .fault
                .take()
                .or(is_of_products.then(|| format!("The page has over {} MiB of JSON-LD.", JSON_BYTES >> 20)));
            return;
        }
        // Shops wrap JSON-LD in comments, end it with a semicolon, and break lines inside its strings.
        let text = text.replace("<![CDATA[", "").replace("]]>", "").replace(['\n', '\r', '\t'], " ");
        let json = text.trim_start_matches(|c| c != '{' && c != '[').trim_end_matches(|c| c != '}' && c != ']');
        match serde_json::Deserializer::from_str(json).into_iter().collect::<Result<Vec<Json>, _>>() {
            Ok(documents) if is_aside => self.markup.documents.push(Json::from_iter([(ASIDE, documents)])),
            Ok(documents) => self.markup.documents.extend(documents),
            Err(error) if is_of_products => {
                self.markup.fault =
                    Some(format!("The page's JSON-LD is not valid JSON ({error}). Mend it on the page."))
            }
            Err(_) => {}
        }
    }
}
