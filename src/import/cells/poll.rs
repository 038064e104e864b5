//! Settles how a column is written from all of its cells, since one cell alone may be ambiguous.

/// What the cells of a column say about which of two conventions it follows.
pub struct Poll<'a, C> {
    choices: [C; 2],
    /// Each convention has a count of the cells that only it can read, and the first such cell.
    only: [(usize, Option<(usize, &'a str)>); 2],
    /// This is the first cell that both conventions can read, with different results.
    ambiguous: Option<(usize, &'a str)>,
}

impl<'a, C: Copy> Poll<'a, C> {
    pub fn new(choices: [C; 2]) -> Self {
        Self { choices, only: [(0, None); 2], ambiguous: None }
    }

    pub fn hear<T: PartialEq>(&mut self, row: usize, text: &'a str, read: impl Fn(C) -> Option<T>) {
        let mut count =
            |index: usize| self.only[index] = (self.only[index].0 + 1, self.only[index].1.or(Some((row, text))));
        match self.choices.map(read) {
            [Some(_), None] => count(0),
            [None, Some(_)] => count(1),
            [Some(one), Some(other)] if one != other => self.ambiguous = self.ambiguous.or(Some((row, text))),
            _ => {}
        }
    }

    /// Returns the convention that most cells follow, so that the other cells fail, each in its own row.
    /// If no cell decides and one is ambiguous, that cell is the error.
    pub fn result(&self) -> Result<C, (usize, &'a str)> {
        match (self.only[0].0, self.only[1].0, self.ambiguous) {
            (0, 0, Some(cell)) => Err(cell),
            (first, second, _) => Ok(self.choices[usize::from(second > first)]),
        }
    }
}
