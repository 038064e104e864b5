//! Gives a message that is JSON the shape of a nested list, so that it is read by its fields.

use std::ops::Range;

use serde::de::IgnoredAny;

/// These three count as white space.
/// They stand for the start of an object or an array, for its end, and for a comma between its parts.
pub const OPEN: char = '\u{1c}';
pub const CLOSE: char = '\u{1d}';
pub const NEXT: char = '\u{1e}';

/// Returns the bytes of the JSON, if the whole text is JSON, with or without a code fence.
fn whole(text: &str) -> Option<Range<usize>> {
    let unfenced = text
        .trim()
        .strip_prefix("```")
        .map_or(text, |rest| rest.trim_start_matches(char::is_alphabetic).trim_end_matches('`'));
    let body = Some(unfenced.trim()).filter(|body| body.starts_with(['{', '[']))?;
    serde_json::from_str::<IgnoredAny>(body).ok()?;
    text.find(['{', '[']).map(|start| start..start + body.len())
}

/// Returns whether a text starts as `{"price":` does.
fn opens_an_object(text: &str) -> bool {
    const LONGEST_START: usize = 120;
    let start = &text[1..text.floor_char_boundary(LONGEST_START)];
    let after_a_name = start.trim_start().strip_prefix('"').and_then(|name| name.split_once('"'));
    after_a_name.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// Turns JSON's own punctuation into white space, byte for byte. Returns `None` if the text has no JSON.
/// An object counts even among other words or when malformed, since a program may still take its fields.
pub fn outlined(text: &str) -> Option<String> {
    let whole = whole(text);
    if whole.is_none() && !memchr::memchr_iter(b'{', text.as_bytes()).any(|at| opens_an_object(&text[at..])) {
        return None;
    }
    let mut outline = String::with_capacity(text.len());
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    for (at, c) in text.char_indices() {
        let is_in_json = whole.as_ref().map(|whole| whole.contains(&at));
        if !is_in_json.unwrap_or_else(|| depth > 0 || (c == '{' && opens_an_object(&text[at..]))) {
            if whole.is_some() {
                outline.extend(std::iter::repeat_n(' ', c.len_utf8()))
            } else {
                outline.push(c)
            }
            continue;
        }
        outline.push(match c {
            '"' if !is_escaped => ' ',
            _ if in_string => c,
            '{' | '[' => OPEN,
            '}' | ']' => CLOSE,
            ',' => NEXT,
            '\n' | '\t' | '\r' => ' ',
            _ => c,
        });
        depth =
            depth.saturating_add_signed(isize::from(outline.ends_with(OPEN)) - isize::from(outline.ends_with(CLOSE)));
        in_string ^= c == '"' && !is_escaped;
        is_escaped = in_string && c == '\\' && !is_escaped;
    }
    Some(outline)
}

/// Returns each byte at which a word begins inside the name of a field, as the `P` of `"totalPrice":` does.
pub fn word_breaks(json: &str) -> Vec<usize> {
    let (bytes, mut breaks) = (json.as_bytes(), Vec::new());
    for end in memchr::memchr_iter(b'"', bytes).filter(|end| bytes[end + 1..].trim_ascii_start().starts_with(b":")) {
        let length = bytes[..end].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let begins = |at: &usize| bytes[at - 1].is_ascii_lowercase() && bytes[*at].is_ascii_uppercase();
        breaks.extend((end - length + 1..end).filter(begins));
    }
    breaks
}
