//! The headings and tables of a saved web page.

use super::document::{Outline, Rows};
use crate::import::Unreadable;
use crate::import::page::tags::{HtmlToken, Tag, each_part};
use domain::limits;

/// The content of these elements is not shown, or is struck out as untrue.
const UNSEEN: [&str; 8] = ["script", "style", "template", "title", "del", "s", "strike", "nav"];
const BLOCKS: [&str; 9] = ["p", "div", "li", "section", "article", "header", "footer", "body", "blockquote"];

/// The words of one cell, heading or paragraph, as a reader of the page sees them.
#[derive(Default)]
struct VisibleText {
    text: String,
    /// This is the name of the element that hides the coming parts, and how many elements of that name are open.
    hidden_by: Option<(String, usize)>,
    bold: usize,
    has_plain_words: bool,
}

impl VisibleText {
    /// Takes the page's next part, and returns false if that part is hidden.
    fn take(&mut self, part: &HtmlToken) -> bool {
        match (part, &mut self.hidden_by) {
            (HtmlToken::Start(tag), Some((name, open))) => *open += usize::from(tag.name == *name),
            (HtmlToken::End(ended), Some((name, 1))) if ended == name => self.hidden_by = None,
            (HtmlToken::End(ended), Some((name, open))) => *open -= usize::from(ended == name),
            (HtmlToken::Text(_), Some(_)) => {}
            (HtmlToken::Start(tag), None) if is_unseen(tag) => self.hidden_by = Some((tag.name.clone(), 1)),
            (shown, None) => {
                self.show(shown);
                return true;
            }
        }
        false
    }

    fn show(&mut self, part: &HtmlToken) {
        match part {
            HtmlToken::Start(tag) => match &*tag.name {
                // Without a mark between them, `£35` and a footnote's `1` would be £351.
                "sup" => self.text.push('^'),
                "br" | "p" | "div" | "li" if !self.text.trim().is_empty() => self.text.push('\n'),
                "b" | "strong" => self.bold += 1,
                _ => {}
            },
            HtmlToken::End("b" | "strong") => self.bold = self.bold.saturating_sub(1),
            HtmlToken::End(_) => {}
            HtmlToken::Text(text) => {
                self.has_plain_words |= self.bold == 0 && text.contains(char::is_alphanumeric);
                self.text += &text.replace('\n', " ");
            }
        }
    }

    /// Returns the words gathered so far and whether all of them are bold, and starts afresh.
    fn finish(&mut self) -> (String, bool) {
        let lines = self.text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ");
        self.text.clear();
        (text, !std::mem::take(&mut self.has_plain_words))
    }
}

fn is_unseen(tag: &Tag) -> bool {
    let style = tag.get("style").unwrap_or("").replace(' ', "");
    let is_styled_away =
        tag.get("hidden").is_some() || style.contains("display:none") || style.contains("line-through");
    // An element that has no end tag would hide the rest of the page.
    UNSEEN.contains(&&*tag.name) || (is_styled_away && !tag.is_void())
}

/// Returns the text of a piece of HTML, and whether all of it is bold.
pub fn words_of(html: &str) -> (String, bool) {
    let mut words = VisibleText::default();
    each_part(html.as_bytes(), &mut |part| _ = words.take(&part));
    words.finish()
}

#[derive(Default)]
struct OpenTable {
    rows: Rows,
    /// The open cell spans this many columns and rows.
    cell: Option<(usize, usize)>,
    /// For each column, this holds the text of a cell from above and how many more rows that cell spans.
    reaching: Vec<(String, usize)>,
}

impl OpenTable {
    fn fill_from_above(&mut self) {
        let Some((_, cells)) = self.rows.last_mut() else { return };
        while let Some((text, left @ 1..)) = self.reaching.get_mut(cells.len()) {
            *left -= 1;
            cells.push(text.clone());
        }
    }

    fn end_cell(&mut self, words: &mut VisibleText) {
        let (Some((columns, rows)), Some((_, cells))) = (self.cell.take(), self.rows.last_mut()) else { return };
        let text = words.finish().0;
        // A cell that is a row by itself is a heading, however many columns it spans.
        let columns = if cells.is_empty() && columns > 1 && rows == 1 { 1 } else { columns };
        for _ in 0..columns.min(limits::IMPORT_COLUMNS.saturating_sub(cells.len())) {
            self.reaching.resize(self.reaching.len().max(cells.len() + 1), Default::default());
            self.reaching[cells.len()] = (text.clone(), rows - 1);
            cells.push(text.clone());
        }
        self.fill_from_above();
    }
}

pub fn read(page: &str) -> Result<Outline, Unreadable> {
    const WIDEST_SPAN: usize = 50;
    let (mut document, mut words, mut open) = (Outline::default(), VisibleText::default(), Vec::<OpenTable>::new());
    let (mut rows, mut outcome) = (0, Ok(()));
    each_part(page.as_bytes(), &mut |part| {
        if !words.take(&part) {
            return;
        }
        let (name, tag) = match part {
            HtmlToken::Start(tag) => (&*tag.name, Some(tag)),
            HtmlToken::End(name) => (name, None),
            HtmlToken::Text(_) => return,
        };
        let level = name.strip_prefix('h').and_then(|level| level.parse().ok()).filter(|level| (1..=6).contains(level));
        let in_a_cell = open.last().is_some_and(|table| table.cell.is_some());
        match (name, tag, open.last_mut()) {
            ("td" | "th" | "tr", _, Some(table)) => {
                table.end_cell(&mut words);
                words.finish();
                let span = |name| tag?.get(name)?.trim().parse::<usize>().ok().map(|span| span.clamp(1, WIDEST_SPAN));
                if tag.is_some() && (name == "tr" || table.rows.is_empty()) {
                    rows += 1;
                    table.rows.push((rows, Vec::new()));
                    table.fill_from_above();
                }
                table.cell =
                    tag.filter(|_| name != "tr").map(|_| (span("colspan").unwrap_or(1), span("rowspan").unwrap_or(1)));
            }
            ("table", None, Some(table)) => {
                table.end_cell(&mut words);
                // A table that is turned has its columns numbered as rows, so those numbers are kept free.
                rows += table.reaching.len();
                if let Some(Err(too_many)) = open.pop().map(|table| document.table(table.rows)) {
                    outcome = Err(too_many);
                }
            }
            ("caption", None, _) => document.caption(&words.finish().0),
            (_, None, _) if level.is_some() && !in_a_cell => document.heading(level.unwrap_or(1), &words.finish().0),
            _ if name == "table" || (!in_a_cell && (level.is_some() || BLOCKS.contains(&name))) => {
                let (text, is_bold) = words.finish();
                document.paragraph(&text, is_bold);
                open.extend((name == "table" && tag.is_some()).then(OpenTable::default));
            }
            _ => {}
        }
    });
    if !open.is_empty() {
        return Err(Unreadable::because("A table of the page is never closed. It may be cut off: save it again."));
    }
    document.paragraph(&words.finish().0, false);
    outcome.map(|()| document)
}
