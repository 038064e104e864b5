//! What a claim says in words: its figures, its times, and what it grants or denies.

use super::band::MeasureRange;
use super::shape::unit_word;
use crate::claim::Claim;
use crate::claim::value::Tax;
use crate::reading::document::{Document, PieceKind};
use crate::reading::lang::cues::Cue;
use crate::reading::text::words::Word;
use crate::types::figure::Figure;
use crate::types::measure::Unit;

#[derive(Debug, Default, PartialEq)]
pub struct Wording {
    pub version: u64,
    /// These are the cues of the claim's statement.
    pub called: Cue,
    /// These are the cues of the claim's text that no `not` stands before.
    pub grants: Cue,
    /// The claim's text starts by saying that there is no such thing.
    pub is_a_denial: bool,
    /// The text denies these words and nowhere affirms them: the `refund` of `No refunds`.
    pub denied: Vec<Word>,
    /// The text gives these words as free or included.
    pub granted: Vec<Word>,
    /// The text gives away a length of time.
    pub gives_a_period: bool,
    pub band: Option<MeasureRange>,
    /// The text has these times of day, in minutes from midnight or noon.
    pub times: Vec<u32>,
    /// This is what the text or the statement says of tax in prices.
    pub tax: Option<Tax>,
    pub figures: Vec<TextFigure>,
}

/// A figure in a claim's statement or text.
#[derive(Debug, PartialEq)]
pub struct TextFigure {
    pub figure: Figure,
    pub kind: PieceKind,
    pub unit: Option<Unit>,
    pub is_threshold: bool,
    /// The noun is what the figure counts, as `unit_word` gives it.
    pub noun: Option<Word>,
    pub cues: Cue,
    /// The words around the figure serve to choose among several figures.
    pub near: Vec<Word>,
}

impl Wording {
    pub(super) fn of(claim: &Claim, statement: &Document) -> Self {
        let text = statement.beside(claim.value.wording().unwrap_or(""));
        let words_in = |text: &Document, span: std::ops::Range<usize>| {
            span.filter(|at| text.is_content(*at)).map(|at| text.pieces[at].word).collect::<Vec<_>>()
        };
        let granted = granted_in(statement, &text);
        let figures = [statement, &text].into_iter().flat_map(|text| {
            (0..text.len()).filter_map(move |at| {
                Some(TextFigure {
                    figure: text.figure(at)?,
                    kind: text.pieces[at].kind,
                    unit: text.pieces.get(at + 1).and_then(|next| next.unit),
                    is_threshold: text.has(at, Cue::THRESHOLD),
                    noun: unit_word(text, at + 1),
                    cues: text.pieces[at].cues | text.cues(text.before(at, 2)).only(Cue::ALLOWS),
                    near: words_in(text, text.before(at, 4).start..text.after(at, 3).end),
                })
            })
        });
        Self {
            version: claim.version,
            called: statement.cues(0..statement.len()),
            grants: (0..text.len())
                .filter(|at| !text.any(text.before(*at, 2), Cue::NOT))
                .fold(Cue::NONE, |all, at| all | text.pieces[at].cues),
            is_a_denial: text.any(0..3, Cue::NOT)
                && text.layout.blocks.len() == 1
                && !text.any(0..3, Cue::FREE | Cue::UNLIMITED),
            tax: [&text, statement].into_iter().find_map(tax_basis),
            times: (0..text.len()).filter_map(|at| Some(text.time_at(at)?.0)).collect(),
            denied: denied_in(&text),
            granted: granted.iter().map(|at| text.pieces[*at].word).collect(),
            gives_a_period: granted.iter().any(|at| text.pieces[*at].unit.is_some_and(Unit::is_time)),
            band: MeasureRange::of(statement),
            figures: figures.collect(),
        }
    }
}

fn tax_basis(text: &Document) -> Option<Tax> {
    let has = |cue| text.any(0..text.len(), cue);
    let is_in = has(Cue::WITH_TAX | Cue::INCLUDED);
    if has(Cue::BEFORE_TAX | Cue::ADDING) && !is_in || (is_in && has(Cue::NOT)) {
        Some(Tax::Excluded)
    } else {
        is_in.then_some(Tax::Included)
    }
}

fn denied_in(text: &Document) -> Vec<Word> {
    let is_denied = |at: &usize| {
        text.before(*at, 4)
            .rev()
            .take_while(|at| {
                !text.is_kind(*at, PieceKind::Sign) && !text.has(*at, Cue::BREAK) || text.has(*at, Cue::OR)
            })
            .any(|at| text.has(at, Cue::NOT))
    };
    let (denied, affirmed): (Vec<usize>, Vec<usize>) =
        (0..text.len()).filter(|at| text.is_distinctive(*at) && !text.has(*at, Cue::NOT)).partition(is_denied);
    let word = |at: &usize| text.pieces[*at].word;
    denied.iter().map(word).filter(|own| !affirmed.iter().any(|at| word(at) == *own)).collect()
}

/// Returns the pieces of a text that stand in a clause with `free` or `included`.
/// Under a statement such as `What is included`, every sentence that denies nothing counts.
fn granted_in(statement: &Document, text: &Document) -> Vec<usize> {
    const GRANTS: Cue = Cue::FREE.or(Cue::INCLUDED).or(Cue::ALLOWS);
    let is_a_list = statement.any(0..statement.len(), GRANTS);
    let grants =
        |at: usize| text.has(at, GRANTS) && (text.has(at, Cue::NOT) || !text.any(text.before(at, 3), Cue::NOT));
    let is_granted = |at: &usize| {
        let sentence = text.sentence(*at);
        let is_near =
            text.before(*at, 2).any(grants) || (text.after(*at, 3).any(grants) && !text.has(at + 1, Cue::BREAK));
        is_near || ((is_a_list || sentence.clone().take(1).any(grants)) && !text.any(sentence, Cue::NOT))
    };
    (0..text.len()).filter(|at| text.is_content(*at)).filter(is_granted).collect()
}
