//! A page as a stream of tags. No tree is built: mending unclosed tags can take memory that grows as their square.

use std::borrow::Cow;
use std::convert::Infallible;

use encoding_rs::Encoding;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use crate::import::formats::text::likely_encoding;

const ATTRIBUTES: [&str; 17] = [
    "itemscope",
    "itemtype",
    "itemprop",
    "itemid",
    "content",
    "href",
    "value",
    "datetime",
    "type",
    "class",
    "id",
    "rel",
    "charset",
    "colspan",
    "rowspan",
    "hidden",
    "style",
];
/// A page's charset is looked for in this many bytes from its start.
const HEAD_BYTES: usize = 1 << 16;

#[derive(Default)]
pub struct Tag {
    pub name: String,
    /// The values are in the order of `ATTRIBUTES`.
    values: [Option<String>; ATTRIBUTES.len()],
}

impl Tag {
    /// Returns whether the element never has an end tag.
    pub fn is_void(&self) -> bool {
        ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"]
            .contains(&&*self.name)
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.values[ATTRIBUTES.iter().position(|known| *known == attribute)?].as_deref()
    }
}

pub enum HtmlToken<'a> {
    Start(&'a Tag),
    End(&'a str),
    Text(&'a str),
}

/// The visitor is no type parameter, since the tokenizer is large and would be compiled again for each.
pub fn each_part(page: &[u8], visit: &mut dyn FnMut(HtmlToken)) {
    let (mut tag, mut attribute) = (Tag::default(), None);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| -> Option<Infallible> {
        match event {
            CallbackEvent::OpenStartTag { name } => tag = Tag { name: text(name), ..Tag::default() },
            CallbackEvent::AttributeName { name } => {
                attribute = ATTRIBUTES
                    .iter()
                    .position(|known| known.as_bytes() == name)
                    .filter(|index| tag.values[*index].is_none());
                tag.values[attribute?] = Some(String::new());
            }
            CallbackEvent::AttributeValue { value } => tag.values[attribute?] = Some(text(value)),
            CallbackEvent::CloseStartTag { .. } => visit(HtmlToken::Start(&tag)),
            CallbackEvent::EndTag { name } => visit(HtmlToken::End(&String::from_utf8_lossy(name))),
            CallbackEvent::String { value } => visit(HtmlToken::Text(&String::from_utf8_lossy(value))),
            _ => {}
        }
        None
    });
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(page, emitter).finish();
}

/// Decodes a page as a browser does: by its byte order mark, or else by the charset that the server or the page names.
pub fn decode<'a>(page: &'a [u8], served_as: Option<&str>) -> Cow<'a, str> {
    let mut named = served_as.and_then(|label| Encoding::for_label(label.as_bytes()));
    each_part(&page[..page.len().min(HEAD_BYTES)], &mut |part| {
        if let (None, HtmlToken::Start(tag)) = (named, part)
            && tag.name == "meta"
        {
            let label = tag.get("charset").or_else(|| Some(tag.get("content")?.split_once("charset=")?.1));
            // A page whose tags could be read as bytes is not UTF-16, even if it says so.
            named = label.and_then(|label| Encoding::for_label(label.as_bytes())).map(Encoding::output_encoding);
        }
    });
    named.unwrap_or_else(|| likely_encoding(page)).decode(page).0
}
