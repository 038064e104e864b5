//! The LaTeX in which models write sums: `\(450 \text{ USD}\)`, `\$1{,}450`, `$3 \times 4$`.

/// A `$` that is not closed within this many bytes is taken as a dollar, which keeps the pass linear.
const LONGEST_FORMULA: usize = 300;

#[derive(Default)]
pub struct Latex {
    open_braces: usize,
    /// This many bytes of the text are left at the `$` that ends the open formula.
    formula_ends: Option<usize>,
}

impl Latex {
    /// Returns the length of the markup that this text starts with, and the character that stands for it.
    pub fn markup(&mut self, text: &str) -> Option<(usize, Option<char>)> {
        match text.as_bytes() {
            [b'{', mark @ (b',' | b'.'), b'}', ..] => Some((3, Some(char::from(*mark)))),
            [b'}', ..] if self.open_braces > 0 => {
                self.open_braces -= 1;
                Some((1, None))
            }
            [b'\\', b'$', ..] => Some((2, Some('$'))),
            [b'\\', b',' | b';' | b':', ..] => Some((2, Some(' '))),
            [b'\\', b'!', ..] => Some((2, None)),
            [b'\\', ..] => Some(self.command(&text[1..])),
            [b'$', ..] => self.delimiter(text),
            _ => None,
        }
    }

    /// Reads the command after a backslash. A backslash before anything unknown is Markdown's escape, and is dropped.
    fn command(&mut self, text: &str) -> (usize, Option<char>) {
        let name = &text[..text.bytes().take(16).take_while(u8::is_ascii_alphabetic).count()];
        let shown = match name {
            "pounds" | "textsterling" | "mathsterling" => '£',
            "euro" | "texteuro" => '€',
            "yen" | "textyen" => '¥',
            "textdollar" => '$',
            "times" | "cdot" => '×',
            "text" | "textbf" | "textrm" | "mathrm" | "mathbf" | "boxed" if text[name.len()..].starts_with('{') => {
                self.open_braces += 1;
                return (name.len() + 2, None);
            }
            _ => return (1, None),
        };
        (name.len() + 1 + 2 * usize::from(text[name.len()..].starts_with("{}")), Some(shown))
    }

    /// Two dollar signs enclose a formula only if a command stands between them and no number follows the second.
    fn delimiter(&mut self, text: &str) -> Option<(usize, Option<char>)> {
        let width = if text.starts_with("$$") { 2 } else { 1 };
        if self.formula_ends.take() == Some(text.len()) {
            return Some((width, None));
        }
        let inside = &text.as_bytes()[width..text.len().min(LONGEST_FORMULA)];
        let end = memchr::memchr_iter(b'$', inside).find(|at| *at == 0 || inside[at - 1] != b'\\')?;
        let has_command =
            inside[..end].windows(2).any(|pair| pair[0] == b'\\' && (pair[1].is_ascii_alphabetic() || pair[1] == b'$'));
        let leads_a_number = text[width + end + 1..].trim_start_matches(' ').starts_with(|c: char| c.is_ascii_digit());
        let is_formula = has_command && !leads_a_number && (width == 2 || !inside[..end].contains(&b'\n'));
        self.formula_ends = is_formula.then_some(text.len() - width - end);
        is_formula.then_some((width, None))
    }
}
