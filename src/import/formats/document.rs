//! The tables of a Markdown or HTML document, each under its headings.

use super::grid::{Grid, Tables};
use crate::import::Unreadable;
use crate::import::cells::qualifiers::tax_in;
use crate::import::layouts::fields::squeezed;
use crate::import::layouts::words::{has_money, is_money, says_price};
use domain::limits;

/// These words name no product when they stand in a heading.
const GENERIC: &str = "our the full all current standard prices price pricing pricelist list rates rate fees tariffs menu table guide \
    products services items plans and preise preisliste precios tarifs prix prezzi prijzen";
/// A caption or a line in bold counts as a heading of this level, below `<h6>`.
const LOWEST: usize = 7;

/// A table's rows, each with its number.
pub type Rows = Vec<(usize, Vec<String>)>;

struct HeadedTable {
    /// These are the headings above the table, each with its level.
    headings: Vec<(usize, String)>,
    notes: Vec<String>,
    rows: Rows,
}

#[derive(Default)]
pub struct Outline {
    /// Each open heading has its level, its text and the notes under it. Level 0 stands for the whole document.
    sections: Vec<(usize, String, Vec<String>)>,
    tables: Vec<HeadedTable>,
    /// This many of the tables came before the latest heading.
    earlier_tables: usize,
    titles: usize,
    /// This short line becomes a heading if a table follows at once.
    label: Option<String>,
    unread: Vec<String>,
    pub text: String,
}

/// Returns the words of a heading that say what its rows are.
fn without_generic_words(heading: &str) -> String {
    let says_something = |word: &&str| {
        let word = squeezed(word);
        let is_a_year = word.len() == 4 && word.starts_with("20") && word.parse::<u16>().is_ok();
        !is_a_year && !GENERIC.split(' ').any(|generic| generic == word)
    };
    // `Standard rooms` names a kind of room, and `Standard prices` names nothing.
    let words: Vec<&str> =
        heading.split_whitespace().filter(|word| *word == "&" || !squeezed(word).is_empty()).collect();
    let is_kept = |word: &&str| says_something(word) || ["standard", "full", "and", ""].contains(&&*squeezed(word));
    let names_something = words.iter().any(|word| says_something(word) && *word != "&");
    let kept: Vec<&str> = words.into_iter().filter(|word| names_something && is_kept(word)).collect();
    kept.join(" ").trim_end_matches(':').to_owned()
}

/// Turns a table that has a column for each plan and a row for their prices, so that each plan is a row.
fn upright(rows: Rows) -> Rows {
    let is_prices = |(_, cells): &&(usize, Vec<String>)| {
        cells.first().is_some_and(|first| says_price(first)) && cells[1..].iter().any(|cell| is_money(cell))
    };
    let Some(((number, names), rest)) = rows.split_first() else { return rows };
    if !rest.iter().any(|row| is_prices(&row)) || names.iter().any(|name| says_price(name) || is_money(name)) {
        return rows;
    }
    // Rows that are turned have no lines of their own, so they are numbered by their columns, after the header's line.
    let column = |place: usize| {
        let cells = rest.iter().map(|(_, cells)| cells.get(place).cloned().unwrap_or_default());
        (
            number + place,
            [if place == 0 { "Name".into() } else { names[place].clone() }].into_iter().chain(cells).collect(),
        )
    };
    (0..names.len()).map(column).collect()
}

impl Outline {
    pub fn heading(&mut self, level: usize, text: &str) {
        self.label = None;
        self.sections.retain(|(open, ..)| *open < level);
        self.sections.push((level, text.to_owned(), Vec::new()));
        (self.earlier_tables, self.titles) = (self.tables.len(), self.titles + usize::from(level == 1));
        self.note(text, true);
    }

    pub fn paragraph(&mut self, text: &str, is_bold: bool) {
        const LABEL_WORDS: usize = 4;
        if text.is_empty() {
            return;
        }
        let is_a_label = (is_bold || text.ends_with(':')) && text.split_whitespace().count() <= LABEL_WORDS;
        self.label = Some(text.to_owned()).filter(|_| is_a_label && !has_money(text));
        self.note(text, false);
    }

    pub fn caption(&mut self, text: &str) {
        self.heading(LOWEST, text);
    }

    /// Keeps a text's sentences on prices or tax as notes. A note holds for the tables of its section, before it and
    /// after it. A note on "all prices" holds for every table.
    fn note(&mut self, text: &str, is_a_heading: bool) {
        self.text += &format!("{text}\n");
        self.unread.extend(has_money(text).then(|| text.to_owned()));
        for sentence in text.split_inclusive(". ").filter(|sentence| {
            says_price(sentence) || tax_in(sentence).is_some() || (is_a_heading && sentence.contains("per "))
        }) {
            let is_for_all = sentence.to_lowercase().contains("all prices");
            if self.sections.first().is_none_or(|(level, ..)| *level > 0) {
                self.sections.insert(0, Default::default());
            }
            let section = if is_for_all { self.sections.first_mut() } else { self.sections.last_mut() };
            let tables = self.tables[if is_for_all { 0 } else { self.earlier_tables }..].iter_mut();
            for notes in section.map(|(.., notes)| notes).into_iter().chain(tables.map(|table| &mut table.notes)) {
                notes.extend((notes.len() < limits::HEADER_SEARCH_ROWS).then(|| sentence.to_owned()));
            }
        }
    }

    pub fn table(&mut self, rows: Rows) -> Result<(), Unreadable> {
        if let Some(label) = self.label.take() {
            self.caption(&label);
        }
        if self.tables.len() == limits::IMPORT_TABLES {
            return Err(Unreadable::too_many_tables());
        }
        let headings = self.sections.iter().map(|(level, text, _)| (*level, text.clone())).collect();
        let notes = self.sections.iter().flat_map(|(.., notes)| notes.clone()).collect();
        self.tables.push(HeadedTable { headings, notes, rows: upright(rows) });
        self.sections.retain(|(level, ..)| *level < LOWEST);
        Ok(())
    }

    pub fn into_tables(self) -> Result<Tables, Unreadable> {
        let mut grids = Vec::new();
        for HeadedTable { headings, notes, rows } in self.tables {
            // A document's one title names the seller, unless it is the only heading and says nothing of prices.
            let is_the_title = |(level, text): &&(usize, String)| {
                let is_nearest = headings.last().is_some_and(|(last, _)| last == level);
                *level == 1 && self.titles == 1 && !(is_nearest && without_generic_words(text) == *text)
            };
            let named = headings.iter().filter(|heading| !is_the_title(heading));
            let above: Vec<String> = named.map(|(_, text)| without_generic_words(text)).collect();
            let (mut grid, mut within) = (Grid::default(), String::new());
            (grid.notes, grid.is_for_people) = (notes, true);
            for (number, cells) in rows {
                // A row with one cell of words heads the rows below it.
                let mut filled = cells.iter().filter(|cell| !cell.is_empty());
                if let (Some(only), None, true) = (filled.next(), filled.next(), cells.len() == 1)
                    && !has_money(only)
                {
                    within = without_generic_words(only);
                    continue;
                }
                let all: Vec<&str> =
                    above.iter().chain([&within]).map(|text| &**text).filter(|text| !text.is_empty()).collect();
                grid.headings.extend((!all.is_empty()).then(|| (number, all.join(", "))));
                cells.iter().enumerate().try_for_each(|(column, cell)| grid.push(number, column, cell, false))?;
            }
            grids.push(grid);
        }
        Ok(Tables { grids, unread: self.unread })
    }
}
