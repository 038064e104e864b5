//! The shape of a text: its lines, lists, tables and sentences.

use crate::reading::mentions::is_abbreviation;
use crate::reading::plain::{CELL, LIST_ITEM, ROW_END};
use crate::reading::text::{Place, Text};
use crate::reading::tokens::{Gap, Kind};

/// Headings stand above this, and each list's items below.
const PROSE: usize = 8;

#[derive(Default)]
pub struct Layout {
    pub lines: Vec<Line>,
    pub blocks: Vec<Block>,
}

pub struct Line {
    /// Indexes into `blocks`.
    pub blocks: std::ops::Range<usize>,
    pub depth: usize,
    pub follows_blank: bool,
    /// The heading or the item that it stands under.
    pub parent: Option<usize>,
    /// For a row of a table, that table's first row.
    pub header: Option<usize>,
}

/// A sentence, or a cell of a table.
pub struct Block {
    pub place: Place,
    pub line: usize,
    pub column: usize,
}

impl Line {
    pub fn is_list_item(&self) -> bool {
        self.depth > PROSE
    }
}

impl Layout {
    pub fn of(text: &Text) -> Self {
        let (mut layout, mut start, mut in_html_row) = (Self::default(), 0, false);
        for at in (0..text.len()).filter(|at| !text.runs_on(*at)) {
            let space = text.space_before(at);
            let ends_line = space.contains(ROW_END) || (!in_html_row && space.contains(['\n', LIST_ITEM, CELL]));
            if ends_line && at > 0 {
                layout.add_line(text, start..at, in_html_row);
                start = at;
            }
            in_html_row = space.rfind(CELL) > space.rfind(ROW_END) || (in_html_row && !ends_line);
        }
        if start < text.len() {
            layout.add_line(text, start..text.len(), in_html_row);
        }
        layout
    }

    fn add_line(&mut self, text: &Text, place: Place, is_html_row: bool) {
        let (line, first_block, space) = (self.lines.len(), self.blocks.len(), text.space_before(place.start));
        let has_tabs =
            || (place.start + 1..place.end).any(|at| !text.runs_on(at) && text.space_before(at).contains('\t'));
        let bars = place.clone().filter(|at| text.tokens[*at].text == "|").count();
        let previous_header = self.lines.last().and_then(|previous| previous.header);
        let is_row = is_html_row || bars > 0 || has_tabs();
        let (depth, marker) = if is_row { (PROSE + 1, 0) } else { depth_of(text, &place, space) };
        if is_row {
            self.add_cells(text, place, line);
        } else {
            self.add_sentences(text, (place.start + marker).min(place.end - 1)..place.end, line);
        }
        let follows_blank = !is_html_row && space.matches('\n').count() > 1 && !space.contains(LIST_ITEM);
        let parent = std::iter::successors(line.checked_sub(1), |above| self.lines[*above].parent)
            .find(|above| self.lines[*above].depth < depth);
        // `</tr></table><table><tr>` starts another table.
        let goes_on = !follows_blank && space.matches(ROW_END).count() < 3;
        let header = is_row.then(|| previous_header.filter(|_| goes_on).unwrap_or(line));
        self.lines.push(Line { blocks: first_block..self.blocks.len(), depth, follows_blank, parent, header });
    }

    fn add_cells(&mut self, text: &Text, place: Place, line: usize) {
        let cells_in = |space: &str| space.rsplit(ROW_END).next().unwrap_or("").matches(CELL).count();
        let (mut start, mut column) = (place.start, cells_in(text.space_before(place.start)));
        for at in place.clone() {
            let space = if at > place.start && !text.runs_on(at) { text.space_before(at) } else { "" };
            let in_html = cells_in(space);
            let tabs = if space.contains('\n') { 0 } else { space.matches('\t').count() };
            let is_bar = text.tokens[at].text == "|";
            if is_bar || in_html + tabs > 0 {
                self.blocks.push(Block { place: start..at, line, column });
                (start, column) = (at + usize::from(is_bar), column + usize::from(is_bar) + in_html + tabs);
            }
        }
        self.blocks.push(Block { place: start..place.end, line, column });
    }

    fn add_sentences(&mut self, text: &Text, place: Place, line: usize) {
        let mut start = place.start;
        for at in place.start..place.end - 1 {
            let next = &text.tokens[at + 1];
            let ends = match text.tokens[at].text {
                "." => {
                    !is_abbreviation(text, at)
                        && (text.is_capitalised(at + 1) || next.gap != Gap::None)
                        && !(at > 0 && text.is(at - 1, "rs kr"))
                }
                "!" | "?" | "。" => next.kind != Kind::Sign || next.gap != Gap::None,
                _ => false,
            };
            if ends {
                self.blocks.push(Block { place: start..at + 1, line, column: 0 });
                start = at + 1;
            }
        }
        self.blocks.push(Block { place: start..place.end, line, column: 0 });
    }

    /// The index of the block that a token is in.
    pub fn block_at(&self, at: usize) -> usize {
        self.blocks.partition_point(|block| block.place.end <= at).min(self.blocks.len() - 1)
    }

    pub fn place_of(&self, line: &Line) -> Place {
        self.blocks[line.blocks.start].place.start..self.blocks[line.blocks.end - 1].place.end
    }

    /// The cell at the top of this block's column.
    pub fn column_head(&self, block: &Block) -> Option<&Block> {
        let header = self.lines[block.line].header.filter(|header| *header != block.line)?;
        let cells = &self.blocks[self.lines[header].blocks.clone()];
        cells.binary_search_by_key(&block.column, |cell| cell.column).ok().map(|at| &cells[at])
    }
}

/// And the number of tokens in its `#`, bullet or number.
fn depth_of(text: &Text, place: &Place, space: &str) -> (usize, usize) {
    let first = place.start;
    let hashes = text.after(first + 1, 5).take_while(|at| text.is(*at, "#")).count() + 1;
    if text.is(first, "#") && text.tokens.get(first + hashes).is_some_and(|next| next.gap == Gap::Space) {
        return (hashes, hashes);
    }
    let indent =
        space.rsplit('\n').next().unwrap_or("").chars().map(|c| if c == '\t' { 4 } else { 1 }).sum::<usize>().min(64);
    let is_spaced = |at: usize| text.tokens.get(at).is_some_and(|next| next.gap == Gap::Space);
    let is_numbered = text.tokens[first].text.len() <= 2 && text.is(first + 1, ". )") && is_spaced(first + 2);
    let (rank, marker) = match text.tokens[first].kind {
        Kind::Sign if text.is(first, "- • + · ◦ ▪") && is_spaced(first + 1) => (2, 1),
        Kind::Numeral if is_numbered => (1, 2),
        _ => (2 * usize::from(space.contains(LIST_ITEM)), 0),
    };
    (PROSE + 4 * indent + rank, marker)
}
