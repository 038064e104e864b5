//! The shape of a text: its lines, lists, tables and sentences.

use super::{Document, PieceKind, Span};
use crate::reading::text::plain::{CELL, CLOSE, LIST_ITEM, NEXT, OPEN, ROW_END};

/// A line of ordinary prose has this depth. A heading has a smaller one, and a list's item a greater one.
const PROSE: usize = 8;
/// Nesting beyond this depth counts for nothing, which bounds the walk from a line to its headings.
const DEEPEST: usize = 16;

#[derive(Default)]
pub struct Layout {
    pub lines: Vec<LayoutLine>,
    pub blocks: Vec<Block>,
}

pub struct LayoutLine {
    pub span: Span,
    /// The line's sentences or cells have these places in the layout's `blocks`.
    pub blocks: std::ops::Range<usize>,
    depth: usize,
    pub follows_blank: bool,
    /// The parent is the line of the heading or the item that this line stands under.
    pub parent: Option<usize>,
    /// If the line is a row of a table, the header is the line of that table's first row.
    pub header: Option<usize>,
}

/// A sentence, or a cell of a table.
pub struct Block {
    pub span: Span,
    pub line: usize,
    column: usize,
}

impl LayoutLine {
    pub fn is_list_item(&self) -> bool {
        self.depth > PROSE
    }
}

impl Layout {
    pub fn of(text: &Document) -> Self {
        let (mut layout, mut start, mut in_html_row, mut nesting) = (Self::default(), 0, false, 0);
        for at in (0..=text.len()).filter(|at| !text.runs_on(*at)) {
            let space = if at < text.len() { text.space_before(at) } else { "\u{c}" };
            let ends_line = space.contains([ROW_END, OPEN, CLOSE, NEXT])
                || (!in_html_row && space.contains(['\n', LIST_ITEM, CELL]));
            if ends_line && at > start {
                layout.add_line(text, start..at, in_html_row, nesting);
                start = at;
            }
            for mark in space.chars().filter(|mark| text.is_json() && [OPEN, CLOSE].contains(mark)) {
                // An object has a line of its own with no words, so that its fields are told from the next one's.
                if mark == OPEN {
                    layout.push(at..at, layout.blocks.len(), PROSE + 2 * nesting.min(DEEPEST) + 2, false, None);
                }
                nesting = if mark == OPEN { nesting + 1 } else { nesting.saturating_sub(1) };
            }
            in_html_row = space.rfind(CELL) > space.rfind(ROW_END) || (in_html_row && !ends_line);
        }
        layout
    }

    fn add_line(&mut self, text: &Document, span: Span, is_html_row: bool, nesting: usize) {
        let (line, first_block, space) = (self.lines.len(), self.blocks.len(), text.space_before(span.start));
        let has_tabs =
            || (span.start + 1..span.end).any(|at| !text.runs_on(at) && text.space_before(at).contains('\t'));
        let is_row = is_html_row || span.clone().any(|at| text.is_sign(at, "|")) || has_tabs();
        let follows_blank = !is_html_row && space.matches('\n').count() > 1 && !space.contains(LIST_ITEM);
        let mut depth = if is_row { PROSE + 1 } else { depth_of(text, span.start, space) };
        if text.is_json() {
            depth = PROSE + 2 * nesting.min(DEEPEST) + 1;
        }
        if is_row {
            self.add_cells(text, span.clone(), line)
        } else {
            self.add_sentences(text, span.clone(), line)
        }
        // `</tr></table><table><tr>` starts another table.
        let goes_on = !follows_blank && space.matches(ROW_END).count() < 3;
        let header =
            is_row.then(|| self.lines.last().and_then(|previous| previous.header).filter(|_| goes_on).unwrap_or(line));
        self.push(span, first_block, depth, follows_blank, header);
    }

    fn push(&mut self, span: Span, first_block: usize, depth: usize, follows_blank: bool, header: Option<usize>) {
        let mut above = std::iter::successors(self.lines.len().checked_sub(1), |above| self.lines[*above].parent);
        let parent = above.find(|above| self.lines[*above].depth < depth);
        self.lines.push(LayoutLine {
            span,
            blocks: first_block..self.blocks.len(),
            depth,
            follows_blank,
            parent,
            header,
        });
    }

    fn add_cells(&mut self, text: &Document, span: Span, line: usize) {
        let cells_in = |space: &str| space.rsplit(ROW_END).next().unwrap_or("").matches(CELL).count();
        let (mut start, mut column) = (span.start, cells_in(text.space_before(span.start)));
        for at in span.clone() {
            let space = if at > span.start && !text.runs_on(at) { text.space_before(at) } else { "" };
            let steps = cells_in(space) + if space.contains('\n') { 0 } else { space.matches('\t').count() };
            let is_bar = text.is_sign(at, "|");
            if is_bar || steps > 0 {
                // The bar ends its cell, so that every piece is in some block.
                self.blocks.push(Block { span: start..at + usize::from(is_bar), line, column });
                (start, column) = (at + usize::from(is_bar), column + usize::from(is_bar) + steps);
            }
        }
        self.blocks.push(Block { span: start..span.end, line, column });
    }

    fn add_sentences(&mut self, text: &Document, span: Span, line: usize) {
        let mut start = span.start;
        for at in span.start..span.end - 1 {
            let numbers_an_item = at == span.start + 1 && is_numbered(text, span.start);
            let ends = match text.text(at) {
                "." => {
                    !numbers_an_item
                        && (text.is_capitalised(at + 1) && text.text(at + 1).len() > 1
                            || !text.touches_previous(at + 1))
                }
                "!" | "?" | "。" => !text.is_kind(at + 1, PieceKind::Sign) || !text.touches_previous(at + 1),
                _ => false,
            };
            if ends {
                self.blocks.push(Block { span: start..at + 1, line, column: 0 });
                start = at + 1;
            }
        }
        self.blocks.push(Block { span: start..span.end, line, column: 0 });
    }

    /// Returns the cell at the top of this block's column.
    pub fn column_head(&self, block: &Block) -> Option<&Block> {
        let header = self.lines[block.line].header.filter(|header| *header != block.line)?;
        let cells = &self.blocks[self.lines[header].blocks.clone()];
        cells.binary_search_by_key(&block.column, |cell| cell.column).ok().map(|at| &cells[at])
    }
}

impl Document {
    /// Returns whether this piece is the `1` of `1.` or `1)` at the start of a list's item.
    pub fn is_a_list_number(&self, at: usize) -> bool {
        !self.runs_on(at) && is_numbered(self, at)
    }

    /// A whole number with a zero in front, such as `007`, is a code.
    pub fn is_padded(&self, at: usize) -> bool {
        let text = self.text(at);
        text.len() > 1 && text.starts_with('0') && !text.contains(['.', ','])
    }
}

fn is_numbered(text: &Document, first: usize) -> bool {
    text.is_kind(first, PieceKind::Number)
        && text.text(first).len() <= 2
        && text.is_sign(first + 1, ".)")
        && text.runs_on(first + 2)
        && !text.touches_previous(first + 2)
}

fn depth_of(text: &Document, first: usize, space: &str) -> usize {
    let is_spaced = |at: usize| text.runs_on(at) && !text.touches_previous(at);
    let hashes = (first..first + 6).take_while(|at| text.is_sign(*at, "#")).count();
    if hashes > 0 && is_spaced(first + hashes) {
        return hashes;
    }
    let indent = space
        .rsplit('\n')
        .next()
        .unwrap_or("")
        .chars()
        .map(|c| if c == '\t' { 4 } else { 1 })
        .sum::<usize>()
        .min(DEEPEST);
    let is_a_bullet = (text.is_sign(first, "-•+·◦▪") && is_spaced(first + 1)) || space.contains(LIST_ITEM);
    PROSE + 4 * indent + if is_a_bullet { 2 } else { usize::from(is_numbered(text, first)) }
}
