//! A message's figures and terms, as an answer shows them.

use super::claim::Audience;
use crate::claim::price::Band;
use crate::claim::value::{Tier, Value};
use crate::limits;
use crate::records::check::{Check, CheckText};
use crate::records::ties::{Basis, Cause, Says, Term};
use crate::records::verdict::{JudgedFigure, JudgedTerm};
use crate::records::working::{Operand, Operator, Working};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::ClaimKey;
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

/// Something that a message states and that is not money: `30 days`, `20%`, `sold out`.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Term)]
pub struct TermAnswer {
    /// In `unit`. Null for the likes of `unlimited` and `in stock`.
    pub amount: Option<Amount>,
    pub unit: Option<String>,
    /// Always null, as a term is not money.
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
}

/// Counts characters up to places that come in order, so that the text is gone through once.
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
        }
    }
}

pub fn figures(check: &Check, texts: Option<&CheckText>, audience: Audience) -> Vec<FigureAnswer> {
    let mut places = Places { text: texts.map(CheckText::text), byte: 0, chars: 0 };
    let figure = |judged: &JudgedFigure| {
        let backing = Backing {
            basis: judged.basis.or_else(|| basis_under_first_rules(check, judged)),
            backed_by: judged.backed_by.clone(),
            working: judged.working.as_ref().and_then(|working| written(working, check, judged.currency)),
            ..places.backing(texts.and_then(|texts| texts.spans.get(judged.index)), check.asked.about(judged.index))
        };
        let origin = (audience == Audience::Staff).then(|| check.origin(judged.index)).flatten();
        let (cause, cause_key, until) =
            origin.map_or((None, None, None), |origin| (Some(origin.cause), origin.key, origin.until));
        FigureAnswer { amount: judged.amount, currency: judged.currency, backing, cause, cause_key, until }
    };
    check.verdict.figures.iter().map(figure).collect()
}

/// Those rules recorded only the claims that backed a figure.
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

pub fn terms(check: &Check, texts: Option<&CheckText>) -> Vec<TermAnswer> {
    let mut places = Places { text: texts.map(CheckText::text), byte: 0, chars: 0 };
    let term = |(index, (term, judged)): (usize, (&Term, &JudgedTerm))| {
        let working = term.tie.working.as_ref().filter(|_| judged.basis == Some(Basis::Arithmetic));
        let backing = Backing {
            basis: judged.basis,
            backed_by: judged.backed_by.clone(),
            working: working.and_then(|working| written(working, check, None)),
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

/// `(8 × $49.00) less 20%`.
pub(super) fn written(working: &Working, check: &Check, currency: Option<Currency>) -> Option<String> {
    /// The text, and the last operator in it.
    type Part = (String, Option<Operator>);
    let usable = |key: &ClaimKey| check.verdict.claim(key).filter(|claim| claim.is_usable());
    let operand = |operand: &Operand| {
        let text = match operand {
            Operand::Count(count) => count.grouped(0),
            Operand::Given(amount) => currency.map_or_else(|| amount.grouped(2), |currency| currency.display(*amount)),
            Operand::UpTo(_, percent) => format!("{percent}%"),
            Operand::Claim(key) => match &usable(key)?.value {
                Value::Money(price) => price.currency.display(price.amount),
                Value::Number(number) if CURRENT.percentage(&usable(key)?.value).is_some() => {
                    format!("{}%", number.amount)
                }
                Value::Number(number) => number.amount.grouped(0),
                Value::Text(_) | Value::Stock(_) => return None,
            },
            Operand::Price(of) => {
                let price = of.price(usable(&of.key)?)?;
                let each = |tier: Tier| price.money.currency.display(tier.amount);
                if !of.is_total {
                    return Some((each(price.tier_for(of.quantity)), None));
                }
                let line = |band: Band| format!("{} × {}", Amount::from(band.units).grouped(0), each(band.tier));
                let lines: Vec<String> = price.bands(of.quantity).into_iter().map(line).collect();
                return Some((lines.join(" + "), Some(if lines.len() > 1 { Operator::Plus } else { Operator::Times })));
            }
        };
        Some((text, None))
    };
    let combine = |operator, first: Part, second: Part| {
        let adds = |operator| matches!(operator, Operator::Plus | Operator::Minus | Operator::Less | Operator::Beyond);
        let scales = |operator| matches!(operator, Operator::Times | Operator::Over);
        let is_count = second.1.is_none() && second.0.bytes().all(|byte| byte.is_ascii_digit() || byte == b',');
        let enclosed = |(text, inner): &Part, is_first: bool| match inner {
            Some(inner)
                if !((scales(*inner) && adds(operator))
                    || (is_first && (adds(*inner), scales(*inner)) == (adds(operator), scales(operator)))) =>
            {
                format!("({text})")
            }
            _ => text.clone(),
        };
        let (one, other) = (enclosed(&first, true), enclosed(&second, false));
        let text = match operator {
            Operator::Rounded => return Some(first),
            Operator::Plus => format!("{one} + {other}"),
            Operator::Minus | Operator::Less | Operator::Beyond => format!("{one} − {other}"),
            Operator::Times if is_count && first.1.is_none() => format!("{other} × {one}"),
            Operator::Times => format!("{one} × {other}"),
            Operator::Over => format!("{one} ÷ {other}"),
            Operator::PercentOf => format!("{other} of {one}"),
            Operator::PercentOff => format!("{one} less {other}"),
            Operator::PercentOn => format!("{one} plus {other}"),
            Operator::PercentLess => format!("{other} against {one}"),
        };
        Some((text, Some(operator)))
    };
    working.fold(operand, combine).map(|(text, _)| text)
}
