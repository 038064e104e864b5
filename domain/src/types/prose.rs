//! Small pieces of the sentences that errors and messages are made of.

use std::collections::HashMap;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// Returns the start of a user's text, short enough to repeat in a message.
pub fn excerpt(text: &str) -> String {
    const SHOWN_CHARS: usize = 60;
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Replaces each run of spaces, line breaks and control characters with one space, and trims the ends.
pub fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Writes a count with its noun, such as `1 claim` or `2 claims`.
pub fn counted<N: std::fmt::Display>(count: N, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Returns the text in lower case and without accents, for searching.
pub fn bare(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.to_lowercase().nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc().collect()
}

/// Returns, for each letter of a word, the lower-case letters that a search takes for it: `eèéêë…` for `e`.
pub fn spellings(word: &str) -> Vec<String> {
    const MOST_LETTERS: usize = 200;
    static ACCENTED: LazyLock<HashMap<char, String>> = LazyLock::new(|| {
        let mut by_base: HashMap<char, String> = HashMap::new();
        for letter in ('\u{e0}'..='\u{4ff}').chain('\u{1e00}'..='\u{1fff}').filter(|letter| letter.is_lowercase()) {
            if let Some(base) = bare(&letter.to_string()).chars().next().filter(|base| *base != letter) {
                by_base.entry(base).or_insert_with(|| base.to_string()).push(letter);
            }
        }
        by_base
    });
    let letters = |letter| ACCENTED.get(&letter).cloned().unwrap_or_else(|| letter.to_string());
    bare(word).chars().take(MOST_LETTERS).map(letters).collect()
}
