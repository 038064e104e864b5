//! The headings and tables of Markdown.
//!
//! A prompt's table may be indented, fenced or inside a tag, where CommonMark would see none. So tables are found by
//! their rule of dashes, and only the text of a cell or a line goes through the Markdown parser.

use pulldown_cmark::{Options, Parser, html::push_html};

use super::document::{Outline, Rows};
use super::html::words_of;
use crate::import::{Notice, Unreadable};

fn unquoted(line: &str) -> &str {
    line.trim_start_matches(|c: char| c == '>' || c.is_whitespace()).trim_end()
}

fn cells(line: &str) -> Vec<String> {
    let line = line.replace("\\|", "\0");
    let inside = line.strip_prefix('|').unwrap_or(&line);
    inside.strip_suffix('|').unwrap_or(inside).split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

fn is_a_rule(line: &str) -> bool {
    let is_dashes = |cell: &String| cell.contains(['-', '–', '—']) && cell.chars().all(|c| "-–—:+ ".contains(c));
    line.contains('|') && cells(line).iter().all(is_dashes)
}

pub fn has_a_table(text: &str) -> bool {
    text.lines().zip(text.lines().skip(1)).any(|(header, rule)| header.contains('|') && is_a_rule(unquoted(rule)))
}

/// Returns the text without its Markdown marks, and whether all of it is bold.
fn inline(markdown: &str) -> (String, bool) {
    let mut html = String::new();
    // The invisible sign keeps `- 5` and `1. Tea` from being taken for lists.
    push_html(&mut html, Parser::new_ext(&format!("\u{200b} {markdown}"), Options::ENABLE_STRIKETHROUGH));
    let (text, is_bold) = words_of(&html);
    (text.trim_start_matches(['\u{200b}', ' ', ';']).to_owned(), is_bold)
}

/// Removes HTML comments but keeps their line breaks, so that the other lines keep their numbers.
fn without_comments(text: &str) -> String {
    let mut parts = text.split("<!--");
    let first = parts.next().unwrap_or("").to_owned();
    parts.fold(first, |kept, part| {
        let (comment, rest) = part.split_once("-->").unwrap_or(("", part));
        kept + &"\n".repeat(comment.matches('\n').count()) + rest
    })
}

pub fn read(text: &str) -> Result<Outline, Unreadable> {
    let (text, mut document) = (without_comments(text), Outline::default());
    let lines: Vec<(usize, &str)> =
        (1..).zip(text.lines().map(unquoted)).filter(|(_, line)| !line.is_empty()).collect();
    let mut rest = &lines[..];
    while let [(number, line), after @ ..] = rest {
        rest = after;
        let next = after.first().map_or("", |(_, next)| *next);
        let underline = ['=', '-'].iter().position(|mark| next.len() > 1 && next.chars().all(|c| c == *mark));
        let level = line.bytes().take_while(|byte| *byte == b'#').count();
        if line.contains('|') && is_a_rule(next) {
            let heads_a_table = |place: usize| after.get(place + 1).is_some_and(|(_, next)| is_a_rule(next));
            let is_a_row = |place: &usize| {
                after[*place].1.contains('|') && !heads_a_table(*place) && !after[*place].1.starts_with("# ")
            };
            let end = (1..after.len()).find(|place| !is_a_row(place)).unwrap_or(after.len());
            document.table(table((*number, line), &after[1..end])?)?;
            rest = &after[end..];
        } else if level > 0 {
            document.heading(level.min(6), &inline(line.trim_matches(['#', ' '])).0);
        } else if let Some(place) = underline.filter(|_| after[0].0 == number + 1) {
            document.heading(place + 1, &inline(line).0);
            rest = &after[1..];
        } else if !line.starts_with("```") && !line.starts_with("~~~") {
            let (words, is_bold) = inline(line);
            document.paragraph(&words, is_bold);
        }
    }
    Ok(document)
}

fn table(header: (usize, &str), body: &[(usize, &str)]) -> Result<Rows, Unreadable> {
    let width = cells(header.1).len();
    let row = |(number, line): &(usize, &str)| {
        let (mut read, bold): (Vec<String>, Vec<bool>) = cells(line).iter().map(|cell| inline(cell)).unzip();
        if read.iter().skip(width).any(|cell| !cell.is_empty()) {
            let detail = "The row has more cells than the header. Write a `|` inside a cell as `\\|`.".into();
            return Err(Unreadable::Wrong(Notice { row: Some(*number), column: None, detail }));
        }
        // Markdown has no cell that spans a row, so a heading in a table is one bold cell.
        let is_a_heading = bold[0] && read[1..].iter().all(String::is_empty);
        read.truncate(if is_a_heading { 1 } else { width });
        Ok((*number, read))
    };
    [header].iter().chain(body).map(row).collect()
}
