//! Gives a message that is JSON the shape of a nested list, so that it is read by its fields.

use serde::de::IgnoredAny;

/// White space that stands for the start of an object or an array, for its end, and for a comma between its parts.
pub const OPEN: char = '\u{1c}';
pub const CLOSE: char = '\u{1d}';
pub const NEXT: char = '\u{1e}';

/// The same bytes, with JSON's own punctuation as white space. `None` unless the text is JSON, perhaps in a code fence.
pub fn outlined(text: &str) -> Option<String> {
    let unfenced = text
        .trim()
        .strip_prefix("```")
        .map_or(text, |rest| rest.trim_start_matches(char::is_alphabetic).trim_end_matches('`'));
    let body = Some(unfenced.trim()).filter(|body| body.starts_with(['{', '[']))?;
    serde_json::from_str::<IgnoredAny>(body).ok()?;
    let start = text.find(['{', '['])?;
    let mut outline = " ".repeat(start);
    let (mut in_string, mut is_escaped) = (false, false);
    for c in body.chars() {
        outline.push(match c {
            '"' if !is_escaped => ' ',
            _ if in_string => c,
            '{' | '[' => OPEN,
            '}' | ']' => CLOSE,
            ',' => NEXT,
            '\n' | '\t' | '\r' => ' ',
            _ => c,
        });
        in_string ^= c == '"' && !is_escaped;
        is_escaped = in_string && c == '\\' && !is_escaped;
    }
    Some(outline)
}

/// Where a word begins inside the name of a field, as the `P` of `"totalPrice":` does. The text must be JSON.
pub fn word_breaks(json: &str) -> Vec<usize> {
    let (bytes, mut breaks) = (json.as_bytes(), Vec::new());
    for end in memchr::memchr_iter(b'"', bytes).filter(|end| bytes[end + 1..].trim_ascii_start().starts_with(b":")) {
        let length = bytes[..end].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let begins = |at: &usize| bytes[at - 1].is_ascii_lowercase() && bytes[*at].is_ascii_uppercase();
        breaks.extend((end - length + 1..end).filter(begins));
    }
    breaks
}
