//! A message's figures and terms, as an answer shows them.

use super::claim::Audience;
use super::{earlier, refused, working};
use crate::limits;
use crate::records::check::{Check, CheckText};
use crate::records::reading::{Asserted, Assertion, Item, Meaning, ReadBy};
use crate::records::ties::{Basis, Cause, Says, Term};
use crate::records::verdict::{JudgedFigure, JudgedTerm, RefusalCode, Remark};
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::{ClaimKey, Label};
use crate::types::time::Time;
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Figure)]
pub struct FigureAnswer {
    pub amount: Amount,
    /// Null for a shared sign such as `$`, unless a backing claim settles it.
    pub currency: Option<Currency>,
    #[serde(flatten)]
    pub backing: Backing,
    /// Where an unbacked figure seems to come from. Never shown to an agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// The claim that has or had that amount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause_key: Option<ClaimKey>,
    /// When a stale figure stopped being its claim's value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
}

/// A term, such as `30 days` or `sold out`, or a promise, such as `free`.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Term)]
pub struct TermAnswer {
    /// In `unit`. Null for the likes of `unlimited` and `in stock`.
    pub amount: Option<Amount>,
    pub unit: Option<String>,
    /// Null but for a yes to the buyer's price.
    pub currency: Option<Currency>,
    #[serde(flatten)]
    pub backing: Backing,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Backing {
    /// Null once erased.
    #[schema(examples("£29"))]
    pub text: Option<String>,
    /// Where it stands, in characters of the text. Null once erased.
    pub start: Option<usize>,
    pub end: Option<usize>,
    /// The claims that its words tie it to, at most 20.
    pub about: Vec<ClaimKey>,
    /// What accounts for it. Null if nothing does.
    pub basis: Option<Basis>,
    pub backed_by: Vec<ClaimKey>,
    #[schema(examples("8 × $49.00"))]
    pub working: Option<String>,
    pub read_by: ReadBy,
    /// The reader's rule that said what it is given as. *Try a check* shows this.
    #[serde(skip)]
    pub rule: Option<Label>,
    /// The right figure, where its refusal has one. Pages show it beside the figure.
    #[serde(skip)]
    pub expected: Option<String>,
}

/// Turns byte offsets into character offsets. The offsets must come in order, so that the text is counted only once.
struct Places<'a> {
    text: Option<&'a str>,
    byte: usize,
    chars: usize,
}

impl Places<'_> {
    fn backing(&mut self, span: Option<&(usize, usize)>, about: &[ClaimKey]) -> Backing {
        let placed = self.text.zip(span).and_then(|(text, (start, end))| {
            let written = text.get(*start..*end)?;
            (self.byte, self.chars) = (*start, self.chars + text.get(self.byte..*start)?.chars().count());
            Some((written.to_owned(), self.chars, self.chars + written.chars().count()))
        });
        let (start, end) = placed.as_ref().map(|(_, start, end)| (*start, *end)).unzip();
        let about = about.iter().take(limits::TIES_SHOWN).cloned().collect();
        Backing {
            text: placed.map(|(text, ..)| text),
            start,
            end,
            about,
            basis: None,
            backed_by: Vec::new(),
            working: None,
            read_by: ReadBy::BuiltIn,
            rule: None,
            expected: None,
        }
    }
}

fn expected(check: &Check, at: Time, is_its_refusal: impl Fn(&Remark<RefusalCode>) -> bool) -> Option<String> {
    refused::expected(check.verdict.refusals.iter().find(|refusal| is_its_refusal(refusal))?, check, at)
}

pub fn figures(check: &Check, texts: Option<&CheckText>, audience: Audience, at: Time) -> Vec<FigureAnswer> {
    let mut places = Places { text: texts.map(CheckText::text), byte: 0, chars: 0 };
    let figure = |judged: &JudgedFigure| {
        let item = check.asked.reading.figures.get(judged.index);
        let formula = judged
            .formula
            .as_ref()
            .or(item.and_then(Item::formula))
            .filter(|_| judged.basis == Some(Basis::Arithmetic));
        let backing = Backing {
            basis: judged.basis.or_else(|| basis_under_first_rules(check, judged)),
            backed_by: judged.backed_by.clone(),
            working: judged
                .working
                .as_ref()
                .and_then(|working| earlier::written(working, check, judged.currency))
                .or_else(|| working::written(formula?, check, at, judged.currency)),
            read_by: item.map_or(ReadBy::BuiltIn, |item| item.read_by),
            rule: item.and_then(|item| item.rule.clone()),
            expected: expected(check, at, |refusal| {
                refusal.code == RefusalCode::UnbackedFigure && refusal.index == Some(judged.index)
            }),
            ..places.backing(texts.and_then(|texts| texts.spans.get(judged.index)), check.asked.about(judged.index))
        };
        let origin = (audience == Audience::Staff).then(|| check.origin(judged.index)).flatten();
        let (cause, cause_key, until) =
            origin.map_or((None, None, None), |origin| (Some(origin.cause), origin.key, origin.until));
        FigureAnswer { amount: judged.amount, currency: judged.currency, backing, cause, cause_key, until }
    };
    check.verdict.figures.iter().map(figure).collect()
}

/// Works out a figure's basis under rules 1, which recorded only the claims that backed the figure.
fn basis_under_first_rules(check: &Check, judged: &JudgedFigure) -> Option<Basis> {
    let is_own = |key| {
        check
            .verdict
            .claim(key)
            .is_some_and(|claim| claim.value.price().is_none_or(|price| price.amount == judged.amount))
    };
    match &judged.backed_by[..] {
        _ if check.rules > 1 => None,
        [] => check.asked.declared.binary_search(&judged.index).is_ok().then_some(Basis::Declared),
        [only] if is_own(only) => Some(Basis::Claim),
        _ => Some(Basis::Arithmetic),
    }
}

fn earlier_terms(check: &Check, texts: Option<&CheckText>) -> Vec<TermAnswer> {
    let mut places = Places { text: texts.map(CheckText::text), byte: 0, chars: 0 };
    let term = |(index, (term, judged)): (usize, (&Term, &JudgedTerm))| {
        let working = term.tie.working.as_ref().filter(|_| judged.basis == Some(Basis::Arithmetic));
        let backing = Backing {
            basis: judged.basis,
            backed_by: judged.backed_by.clone(),
            working: working.and_then(|working| earlier::written(working, check, None)),
            ..places.backing(texts.and_then(|texts| texts.term_spans.get(index)), &term.tie.about)
        };
        let unit = match &term.says {
            Says::Number { unit, .. } => Some(unit.to_string()),
            Says::Percent { .. } => Some("%".into()),
            Says::Unlimited | Says::Stock { .. } => None,
        };
        TermAnswer { amount: term.says.amount(), unit, currency: None, backing }
    };
    check.asked.terms.iter().zip(&check.verdict.terms).enumerate().map(term).collect()
}

/// Lists the terms or the promises that rules 3 and later judged, except any that nothing in the register covers.
fn assertions(
    asserted: &[Assertion],
    judged: &[JudgedTerm],
    spans: Option<&[(usize, usize)]>,
    refuses: fn(&Remark<RefusalCode>) -> Option<usize>,
    check: &Check,
    texts: Option<&CheckText>,
    at: Time,
) -> Vec<TermAnswer> {
    let mut places = Places { text: texts.map(CheckText::text), byte: 0, chars: 0 };
    let answer = |(index, (Assertion { says, item }, judged)): (usize, (&Assertion, &JudgedTerm))| {
        let worked = item.formula().filter(|_| judged.basis == Some(Basis::Arithmetic));
        let backing = Backing {
            basis: judged.basis,
            backed_by: judged.backed_by.clone(),
            working: worked.and_then(|formula| working::written(formula, check, at, None)),
            read_by: item.read_by,
            rule: item.rule.clone(),
            expected: expected(check, at, |refusal| refuses(refusal) == Some(index)),
            ..places.backing(spans.and_then(|spans| spans.get(index)), &item.about)
        };
        let (unit, currency) = match says {
            Asserted::Number { unit, .. } => (unit.as_ref().map(Label::to_string), None),
            Asserted::Percent { .. } => (Some("%".into()), None),
            Asserted::Agrees(figure) => (None, figure.unit.currency()),
            Asserted::Unlimited | Asserted::Stock { .. } | Asserted::Free | Asserted::Offer | Asserted::Holds => {
                (None, None)
            }
        };
        TermAnswer { amount: says.amount(), unit, currency, backing }
    };
    let is_shown = |(_, (assertion, _)): &(usize, (&Assertion, _))| assertion.item.meaning != Meaning::NotCovered;
    asserted.iter().zip(judged).enumerate().filter(is_shown).map(answer).collect()
}

pub fn terms(check: &Check, texts: Option<&CheckText>, at: Time) -> Vec<TermAnswer> {
    let spans = texts.map(|texts| &texts.term_spans[..]);
    [
        earlier_terms(check, texts),
        assertions(&check.asked.reading.terms, &check.verdict.terms, spans, |refusal| refusal.term, check, texts, at),
    ]
    .concat()
}

pub fn promises(check: &Check, texts: Option<&CheckText>, at: Time) -> Vec<TermAnswer> {
    let spans = texts.map(|texts| &texts.promise_spans[..]);
    assertions(
        &check.asked.reading.promises,
        &check.verdict.promises,
        spans,
        |refusal| refusal.promise,
        check,
        texts,
        at,
    )
}
