//! Finds the numbers that say how many, how much or how long.

use crate::reading::document::{Document, PieceKind, Span};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::mentions::Strength;
use crate::reading::link::spelling::Spelling;
use crate::reading::text::words::Word;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

#[derive(Clone, Debug)]
pub struct Count {
    /// The span covers the number and its noun.
    pub span: Span,
    pub amount: Amount,
    pub of: Counted,
    /// The noun is the word for what is counted.
    pub noun: Option<Word>,
    /// A claim with this very number in its name would have one of these words: `box of 250`, `2-person`.
    pub spelling: Spelling,
    /// The number is written as a part of a name would be: `Rolls (4)`, `the 2-person`.
    pub is_a_label: bool,
    /// If the number stands before a name, as in `10 Team seats`, the name starts at this piece.
    pub name: Option<usize>,
    /// These cues, from the number and the words around it, say what the count is for: `FIRST`, `MINIMUM`.
    pub cues: Cue,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Counted {
    Unit(Unit),
    Heads,
    Noun(Word),
    /// No word says what is counted.
    Things,
}

impl Count {
    pub fn measure(&self) -> Option<Measure> {
        if let Counted::Unit(unit) = self.of { Some(Measure { amount: self.amount, unit }) } else { None }
    }

    pub fn time(&self) -> Option<Measure> {
        self.measure().filter(|measure| measure.unit.is_time())
    }

    /// Returns whether the count says how much is ordered. A minimum, a limit or the start of a tier does not.
    pub fn is_ordered(&self) -> bool {
        !self.cues.has(Cue::MINIMUM | Cue::TIER_FROM | Cue::TIER_ABOVE | Cue::LIMIT)
    }
}

/// The counts of a text, in the order in which they stand.
pub struct Counts(Vec<Count>);

impl Counts {
    pub fn of(linked: &Linked) -> Self {
        let mut counts: Vec<Count> = Vec::new();
        let mut rate_end = 0;
        for at in 0..linked.text.len() {
            if linked.text.is_kind(at, PieceKind::Money) {
                rate_end = linked.text.rate_of(at).end;
            } else if at >= rate_end && counts.last().is_none_or(|last| at >= last.span.end) {
                let mut count = count_at(linked, at);
                // In `includes 3 users and 50 GB` both counts are limits.
                if let Some((count, last)) = count.as_mut().zip(counts.last())
                    && goes_on_with_a_list(linked, last, at)
                {
                    count.cues = count.cues | last.cues.only(Cue::LIMIT);
                }
                counts.extend(count);
            }
        }
        Self(counts)
    }

    pub fn all(&self) -> &[Count] {
        &self.0
    }

    pub fn within(&self, span: &Span) -> &[Count] {
        let place = |at: usize| self.0.partition_point(|count| count.span.start < at);
        &self.0[place(span.start)..place(span.end.max(span.start))]
    }
}

fn goes_on_with_a_list(linked: &Linked, last: &Count, at: usize) -> bool {
    const NOUN_WORDS: usize = 4;
    let text = &linked.text;
    text.before(at, NOUN_WORDS + 1).contains(&(last.span.end - 1))
        && (text.has(at - 1, Cue::AND) || text.is_sign(at - 1, ","))
        && !(last.span.end..at).any(|at| text.is_kind(at, PieceKind::Money))
}

/// Returns whether a number counts nothing: it is in a name, a code, a date or an address, or a rule sets it aside.
pub fn is_set_aside(linked: &Linked, at: usize) -> bool {
    let text = &linked.text;
    let is_glued = |sign: usize, other: usize| {
        text.is_sign(sign, "-/#_") && text.touches_previous(sign.max(at)) && !text.is_kind(other, PieceKind::Sign)
    };
    let is_a_name = linked.mention_at(at).is_some_and(|mention| mention.strength > Strength::Hint);
    let is_in_a_code = (at > 1
        && is_glued(at - 1, at - 2)
        && text.touches_previous(at - 1)
        && !text.is_kind(at - 2, PieceKind::Number))
        || (at > 0 && text.is_sign(at - 1, "#"))
        || text.is_padded(at);
    // `Latte (2)` is a quantity, and `my dad (78)` is not.
    let is_an_aside =
        at > 1 && text.is_sign(at - 1, "(") && text.is_sign(at + 1, ")") && linked.mention_at(at - 2).is_none();
    is_a_name
        || is_an_aside
        || is_in_a_code
        || (text.has(at, Cue::ASIDE | Cue::ORDINAL) && !text.any(text.before(at, 3), Cue::OUT_OF))
        || text.is_a_list_number(at)
        || text.date_at(at).is_some()
        || text.is_in_an_address(at)
}

/// Returns the unit at `at`, if that piece is on the same line as the piece before.
fn unit_at(text: &Document, at: usize) -> Option<Unit> {
    text.pieces.get(at).filter(|_| text.runs_on(at) && !text.has(at, Cue::RECURRING))?.unit
}

/// Adds an `and a half` that follows to the amount, and moves the end past those words.
fn with_a_half(text: &Document, amount: Amount, end: usize) -> Option<(Amount, usize)> {
    let follows = text.has(end, Cue::AND) && text.has(end + 1, Cue::ARTICLE) && text.has(end + 2, Cue::HALF);
    Some(if follows { (amount.plus(Amount::ONE.over(2.into())?)?, end + 3) } else { (amount, end) })
}

/// Reads a number such as `3`, `both`, `half an hour` or `for the year`, and returns it with where its noun may start.
fn number_at(linked: &Linked, at: usize) -> Option<(Amount, usize)> {
    let text = &linked.text;
    let is_one =
        || linked.has(at, Cue::SPAN) || with_a_half(text, Amount::ONE, at + 1).is_some_and(|(_, end)| end > at + 1);
    let (amount, end) = match text.number(at) {
        Some(_) if is_set_aside(linked, at) => return None,
        Some(amount) => (amount, at + 1),
        None if linked.has(at, Cue::PAIR) => (2.into(), (at..at + 3).find(|at| !text.has(*at, Cue::PAIR))?),
        None if linked.has(at, Cue::HALF) && text.has(at + 1, Cue::ARTICLE) && unit_at(text, at + 2).is_some() => {
            (Amount::ONE.over(2.into())?, at + 2)
        }
        None if unit_at(text, at).is_some() && is_one() => (Amount::ONE, at),
        None => return None,
    };
    let (amount, end) = with_a_half(text, amount, end)?;
    // `two pairs of boots` is two of the boots.
    let is_packed = text.has(end, Cue::CONTAINER)
        && text.has(end + 1, Cue::CONTAINER)
        && linked.names_in(end + 2..end + 5).next().is_some();
    Some((amount, if is_packed { end + 2 } else { end }))
}

/// The places of the words that say what a number counts: `2 x large veggie`, `ten more seats`, `4 extra nights`.
struct Nouns {
    /// This piece is a unit, or a word for people.
    known: Option<usize>,
    /// A claim's name starts at this piece.
    name: Option<usize>,
    /// This piece is the first word that describes what is counted, whether or not the word is known.
    first: Option<usize>,
}

impl Nouns {
    fn starting(linked: &Linked, start: usize) -> Self {
        const REACH: usize = 4;
        let text = &linked.text;
        let is_passed = |at: usize| {
            let describes = text.has(at, Cue::TIMES | Cue::ATTRIBUTE | Cue::COMMON)
                && !text.has(at, Cue::INCLUDED | Cue::WITH | Cue::PREPOSITION | Cue::LINK);
            describes
                || text.has(at, Cue::EXTRA | Cue::USUAL)
                || text.is_telling(at)
                || text.is_kind(at, PieceKind::Number)
        };
        let ahead = (start..(start + REACH).min(text.len()))
            .take_while(|at| text.runs_on(*at) && text.pieces[*at].block == text.pieces[start - 1].block);
        let is_known = |at: usize| unit_at(text, at).is_some() || text.has(at, Cue::HEAD);
        let starts_a_name = |at: usize| linked.names_in(at..at + 1).next().is_some();
        // In `a 4-bed move` the number counts beds, and in `4 local moves` it counts moves.
        let is_hyphenated =
            text.is_hyphenated(start) && !starts_a_name(start) && !is_known(start) && !text.is_hyphenated(start + 1);
        let stop =
            ahead.clone().find(|at| is_known(*at) || starts_a_name(*at) || !is_passed(*at)).filter(|_| !is_hyphenated);
        let name = stop.filter(|at| starts_a_name(*at));
        let after_name = name.and_then(|name| linked.mention_at(name)).map(|mention| mention.span.end);
        let is_all_of_the_name = |at: usize| at == start && after_name == Some(start + 1);
        let known = stop.filter(|at| is_known(*at) && (name.is_none() || is_all_of_the_name(*at)));
        let known = known.or(after_name.filter(|at| text.runs_on(*at) && text.has(*at, Cue::HEAD)));
        let mut words = ahead.take_while(|at| is_passed(*at) || starts_a_name(*at)).filter(|at| text.is_content(*at));
        let first =
            words.clone().find(|at| !text.has(*at, Cue::ATTRIBUTE | Cue::EXTRA | Cue::ADD)).or_else(|| words.next());
        Self { known, name, first }
    }
}

/// Returns the cues that say what a count is for.
fn cues_of(linked: &Linked, Span { start, end }: Span) -> Cue {
    let text = &linked.text;
    let near = text.before(start, 2).start..text.after(end - 1, 1).end;
    let is_in_its_column =
        text.layout.column_head(text.block_at(start)).is_some_and(|head| text.any(head.span.clone(), Cue::HOW_MANY));
    let is_a_range = text.is_sign(end, "-+") && text.touches_previous(end);
    let is_an_allowance =
        linked.any(text.before(start, 3), Cue::ALLOWS) || linked.any(text.after(end - 1, 1), Cue::INCLUDED);
    let around = [Cue::MINIMUM, Cue::FIRST, Cue::NEXT].map(|cue| (cue, linked.any(near.clone(), cue)));
    let is_a_field =
        text.field_noun(start).is_some_and(|noun| text.has(noun, Cue::HEAD) || text.pieces[noun].unit.is_some());
    let implied = [(Cue::QUANTITY, is_a_field || (is_in_its_column && !is_a_range)), (Cue::LIMIT, is_an_allowance)];
    let own = text.pieces[start].cues.without(Cue::LIMIT) | text.cues(start + 1..end).only(Cue::PERSON);
    around.into_iter().chain(implied).filter(|(_, holds)| *holds).fold(own, |all, (cue, _)| all | cue)
}

fn count_at(linked: &Linked, at: usize) -> Option<Count> {
    let text = &linked.text;
    let (amount, end) = number_at(linked, at)?;
    let Nouns { known, name, first } = Nouns::starting(linked, end);
    let field = text.field_noun(at);
    let of = match (known, first) {
        (Some(noun), _) => unit_at(text, noun).map_or(Counted::Heads, Counted::Unit),
        (None, _) if text.has(at, Cue::HEAD) || field.is_some_and(|noun| text.has(noun, Cue::HEAD)) => Counted::Heads,
        (None, Some(word)) if name.is_none() => Counted::Noun(text.pieces[word].word),
        (None, _) => field.and_then(|noun| text.pieces[noun].unit).map_or(Counted::Things, Counted::Unit),
    };
    let (amount, end) = match known {
        Some(noun) => with_a_half(text, amount, noun + 1)?,
        None => (amount, first.filter(|_| name.is_none()).map_or(end, |word| word + 1)),
    };
    // `one` is often a pronoun and no count: `the large one`.
    let is_a_pronoun = text.pieces[at].is_in_words && amount == Amount::ONE && name.is_none() && known.is_none();
    (!is_a_pronoun && amount > Amount::ZERO).then(|| Count {
        span: at..end,
        amount,
        of,
        noun: known.or(first).map(|at| text.pieces[at].word),
        spelling: linked.spellings[at],
        is_a_label: (at > 0 && text.is_sign(at - 1, "(") && text.is_sign(at + 1, ")")) || text.is_hyphenated(at + 1),
        name: name.filter(|_| !matches!(of, Counted::Unit(_))),
        cues: cues_of(linked, at..end),
    })
}
