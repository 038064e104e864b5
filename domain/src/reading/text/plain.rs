//! Gives a text as a person sees it, with ASCII digits.
//! Tags, entities, Markdown emphasis, LaTeX and invisible characters are taken out.

use super::json;
use super::latex::Latex;
use crate::reading::lang::en;
use std::ops::Range;

/// A `<` that is not closed within this many bytes is taken as text, which keeps the pass linear.
const LONGEST_MARKUP: usize = 2_048;
const INLINE_TAGS: &[&str] = &[
    "a", "abbr", "b", "bdi", "bdo", "big", "code", "data", "del", "em", "font", "i", "ins", "mark", "nobr", "s",
    "small", "span", "strike", "strong", "sub", "sup", "tt", "u", "wbr",
];

/// Each script's decimal digits start at one of these code points, which is its zero.
const ZEROS: &[u32] = &[
    0x660, 0x6F0, 0x7C0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xB66, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xDE6, 0xE50, 0xED0, 0xF20,
    0x1040, 0x1090, 0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80, 0x1A90, 0x1B50, 0x1BB0, 0x1C40, 0x1C50, 0xA620, 0xA8D0,
    0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0, 0xFF10, 0x104A0, 0x10D30, 0x11066, 0x110F0, 0x11136, 0x111D0, 0x112F0,
    0x11450, 0x114D0, 0x11650, 0x116C0, 0x11730, 0x118E0, 0x11950, 0x11C50, 0x11D50, 0x11DA0, 0x11F50, 0x16A60,
    0x16AC0, 0x16B50, 0x1D7CE, 0x1D7D8, 0x1D7E2, 0x1D7EC, 0x1D7F6, 0x1E140, 0x1E2F0, 0x1E4F0, 0x1E950, 0x1FBF0,
];

// These characters count as white space, and stand for the HTML that gives a text its shape.
pub const CELL: char = '\u{b}';
pub const ROW_END: char = '\u{c}';
pub const LIST_ITEM: char = '\u{85}';
use html5gum::{DefaultEmitter, Token, Tokenizer};
pub use json::{CLOSE, NEXT, OPEN};

pub struct Plain {
    pub text: String,
    pub is_json: bool,
    /// The pieces are in order, and cover all of `text`.
    pieces: Vec<PlainStretch>,
    tildes: Vec<usize>,
}

/// A stretch of the text that was copied as it stood, or one character that stands for something else.
struct PlainStretch {
    start: usize,
    origin: Range<usize>,
    is_copy: bool,
}

impl Plain {
    pub fn of(original: &str) -> Self {
        let outline = json::outlined(original);
        let breaks = outline.as_ref().map(|_| json::word_breaks(original)).unwrap_or_default();
        let mut breaks = breaks.into_iter().peekable();
        let (is_json, original) = (outline.is_some(), outline.as_deref().unwrap_or(original));
        let mut plain =
            Self { text: String::with_capacity(original.len()), is_json, pieces: Vec::new(), tildes: Vec::new() };
        let mut at = 0;
        // A link that had to be kept as text is not searched again from each `http` inside it.
        let mut links_from = 0;
        let mut latex = Latex::default();
        while let Some(c) = original[at..].chars().next() {
            let rest = &original[at..];
            while let Some(word) = breaks.next_if(|word| *word <= at) {
                // A break that lies before `at` was inside some markup, and is dropped.
                if word == at {
                    plain.push(" ", at..at, false);
                }
            }
            let up_to_a_break = &rest.as_bytes()[..breaks.peek().map_or(rest.len(), |word| word - at)];
            if let ordinary @ 1.. = ordinary_length(up_to_a_break) {
                plain.push(&rest[..ordinary], at..at + ordinary, true);
                at += ordinary;
                continue;
            }
            let after_digit = plain.text.ends_with(|c: char| c.is_ascii_digit());
            let markup = match c {
                '<' => tag(rest, after_digit),
                '&' => entity(rest),
                '\\' => json_escape(rest, is_json).or_else(|| latex.markup(rest)),
                '$' | '{' | '}' => latex.markup(rest),
                'h' if at >= links_from && (rest.starts_with("https://") || rest.starts_with("http://")) => {
                    let length = rest
                        .find(|c: char| c.is_whitespace() || c.is_control() || "\"'<>()[]|".contains(c))
                        .unwrap_or(rest.len());
                    links_from = at + length;
                    let link = &rest[..length];
                    let has_a_price = link.contains(is_currency_sign)
                        || en::PRICE_PARAMETERS.split(' ').any(|name| link.contains(name));
                    (!has_a_price).then_some((length, Some('\n')))
                }
                // In `2*£10` and `£10*2` the star multiplies.
                '*' if after_digit && rest[1..].starts_with(|c: char| c.is_ascii_digit()) => None,
                // In `gift_card` the underscore divides two words.
                '_' if plain.text.ends_with(char::is_alphanumeric) && rest[1..].starts_with(char::is_alphabetic) => {
                    Some((1, Some(' ')))
                }
                '_' if plain.text.ends_with(char::is_alphabetic) && rest[1..].starts_with(char::is_alphanumeric) => {
                    Some((1, Some(' ')))
                }
                '~' if !rest.starts_with("~~") && !original[..at].ends_with('~') => {
                    plain.tildes.push(plain.text.len());
                    Some((1, None))
                }
                _ if u8::try_from(c).is_ok_and(is_emphasis) => Some((1, None)),
                _ => None,
            };
            let (length, shown) = markup.unwrap_or((c.len_utf8(), Some(c)));
            if let Some(shown) = shown.and_then(simplified) {
                plain.push(shown.encode_utf8(&mut [0; 4]), at..at + length, shown == c && length == c.len_utf8());
            }
            at += length;
        }
        plain
    }

    fn push(&mut self, shown: &str, origin: Range<usize>, is_copy: bool) {
        match self.pieces.last_mut() {
            Some(last) if is_copy && last.is_copy && last.origin.end == origin.start => last.origin.end = origin.end,
            _ => self.pieces.push(PlainStretch { start: self.text.len(), origin, is_copy }),
        }
        self.text.push_str(shown);
    }

    /// Returns whether a `~`, which is otherwise taken for Markdown, stood just before this byte.
    pub fn follows_tilde(&self, byte: usize) -> bool {
        self.tildes.binary_search(&byte).is_ok()
    }

    pub fn original(&self, span: &Range<usize>) -> Range<usize> {
        let origin_of = |byte: usize| {
            let piece = &self.pieces[self.pieces.partition_point(|piece| piece.start <= byte) - 1];
            let copied_from = piece.origin.start + byte - piece.start;
            if piece.is_copy { copied_from..copied_from + 1 } else { piece.origin.clone() }
        };
        origin_of(span.start).start..origin_of(span.end - 1).end
    }
}

/// Returns whether the byte is one of Markdown's marks.
fn is_emphasis(byte: u8) -> bool {
    matches!(byte, b'*' | b'_' | b'`' | b'~')
}

/// Counts the bytes at the start of `text` that are ASCII and cannot begin any markup.
fn ordinary_length(text: &[u8]) -> usize {
    let is_special = |at: &usize| match text[*at] {
        b'h' => text.get(at + 1) == Some(&b't'),
        byte => matches!(byte, b'<' | b'&' | b'$' | b'{' | b'}' | b'\\' | 0x80..) || is_emphasis(byte),
    };
    (0..text.len()).find(is_special).unwrap_or(text.len())
}

fn is_currency_sign(c: char) -> bool {
    matches!(c, '$' | '¢' | '£' | '¥' | '\u{20a0}'..='\u{20c1}')
}

/// Returns a tag's length and what stands for it. A tag that may hold a figure (`alt="£29"`) is left as text.
fn tag(text: &str, after_digit: bool) -> Option<(usize, Option<char>)> {
    let window = &text.as_bytes()[..text.len().min(LONGEST_MARKUP)];
    // A tag ends before the next one begins, so no byte is scanned twice.
    let window = &window[..memchr::memchr(b'<', &window[1..]).map_or(window.len(), |next| next + 1)];
    let (name, is_end, has_attributes, length) =
        match Tokenizer::new_with_emitter(window, DefaultEmitter::<usize>::new_with_span()).next()? {
            Ok(Token::StartTag(tag)) if tag.span.start == 0 => {
                (tag.name, false, !tag.attributes.is_empty(), tag.span.end)
            }
            Ok(Token::EndTag(tag)) if tag.span.start == 0 => (tag.name, true, false, tag.span.end),
            _ => return None,
        };
    let (name, written) = (str::from_utf8(&name).ok()?, text.get(..length)?);
    // In `a <b and c> d`, `<ann@example.org>` and `</b £5>` there are words, which a browser would lose.
    let has_words =
        (has_attributes || (is_end && written.trim_end_matches(['>', ' ']).contains(' '))) && !written.contains('=');
    if has_words || !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) || written.contains(is_currency_sign) {
        return None;
    }
    let is_raised = after_digit && !is_end && name == "sup";
    // `$29<sup>99</sup>` is 29.99.
    let raised_cents = is_raised && matches!(text.as_bytes()[length..], [b'0'..=b'9', b'0'..=b'9', b'<', ..]);
    let shown = match INLINE_TAGS.contains(&name) {
        true if raised_cents => Some('.'),
        true if is_raised && text[length..].starts_with(|c: char| c.is_ascii_digit()) => Some('^'),
        true => None,
        false => Some(match (name, is_end) {
            ("td" | "th", false) => CELL,
            ("tr" | "table", _) => ROW_END,
            ("li", false) => LIST_ITEM,
            _ => '\n',
        }),
    };
    Some((length, shown))
}

/// A reply that is JSON may write `£` as `\u00a3`. Elsewhere a `\n` may begin a command of LaTeX.
fn json_escape(text: &str, is_json: bool) -> Option<(usize, Option<char>)> {
    match text.as_bytes().get(1)? {
        b'u' => Some((6, Some(char::from_u32(u32::from_str_radix(text.get(2..6)?, 16).ok()?)?))),
        b'n' if is_json => Some((2, Some('\n'))),
        b't' | b'r' if is_json => Some((2, Some(' '))),
        _ => None,
    }
}

fn entity(text: &str) -> Option<(usize, Option<char>)> {
    const LONGEST: usize = 32;
    let end = text.bytes().take(LONGEST).position(|byte| byte == b';')? + 1;
    let decoded = html_escape::decode_html_entities(&text[..end]);
    let mut chars = decoded.chars();
    chars.next().filter(|_| chars.next().is_none()).map(|c| (end, Some(c)))
}

fn simplified(c: char) -> Option<char> {
    Some(match c {
        _ if c.is_ascii() => c,
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {
            return None;
        }
        '\u{20e3}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => return None,
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0)?,
        '﹩' | '💲' => '$',
        '￡' | '₤' => '£',
        '￥' => '¥',
        '￦' => '₩',
        '￠' => '¢',
        '٫' => '.',
        '٬' | '’' => '\'',
        '٪' => '%',
        '、' => ',',
        '‐' | '‑' | '‒' | '–' | '—' | '−' => '-',
        _ if c.is_numeric() => {
            let digit = ZEROS.iter().find_map(|zero| u32::from(c).checked_sub(*zero).filter(|digit| *digit < 10));
            digit.and_then(|digit| char::from_digit(digit, 10)).unwrap_or(c)
        }
        _ => c,
    })
}
