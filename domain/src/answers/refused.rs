//! Says why a figure, a term or a promise was refused. The agent is told what to say only if the finding is `wrong`.

use super::working::in_words;
use super::working::{self, with_evaluator};
use crate::claim::value::{Money, Value};
use crate::records::check::{Check, CheckText};
use crate::records::formula::{Charge, Formula};
use crate::records::reading::{Asserted, Item, Meaning, Role};
use crate::records::snapshot::Snapshot;
use crate::records::verdict::{Finding, RefusalCode, Remark};
use crate::rules::formulas::citations::Omission;
use crate::rules::formulas::evaluate::{Bound, Unworkable};
use crate::rules::formulas::order::NotApplied;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::prose::excerpt;
use crate::types::time::Time;

const CANDIDATES: usize = 5;

pub struct Refused<'a> {
    check: &'a Check,
    at: Time,
    finding: Finding,
    item: &'a Item,
    /// The item was compared with this formula.
    formula: Option<&'a Formula>,
    figure: Option<&'a Figure>,
    says: Option<&'a Asserted>,
    /// This is the item as the message has it, in quotes, or a stand-in if the message is not at hand.
    written: String,
}

/// Returns the right figure for a refusal whose finding is `wrong`.
pub fn expected(refusal: &Remark<RefusalCode>, check: &Check, at: Time) -> Option<String> {
    (refusal.finding == Some(Finding::Wrong)).then_some(())?;
    let cited = || {
        let when = check.asked.citations.get(refusal.index?)?.at;
        Some(check.verdict.claim(refusal.key.as_ref()?).filter(|claim| claim.is_usable())?.value_at(when).to_string())
    };
    Refused::of(refusal, check, None, at).map_or_else(cited, |refused| refused.expected())
}

impl<'a> Refused<'a> {
    /// Returns `None` if the refusal is of a citation's own `quoted`, or was made under rules that had no findings.
    pub fn of(refusal: &Remark<RefusalCode>, check: &'a Check, texts: Option<&CheckText>, at: Time) -> Option<Self> {
        let (finding, reading) = (refusal.finding?, &check.asked.reading);
        let quoted = |written: &str| format!("\"{}\"", excerpt(written));
        let asserted = match (refusal.term, refusal.promise) {
            (Some(index), _) => Some((reading.terms.get(index)?, texts.and_then(|texts| texts.term(index)), "A term")),
            (_, Some(index)) => {
                Some((reading.promises.get(index)?, texts.and_then(|texts| texts.promise(index)), "A promise"))
            }
            (None, None) => None,
        };
        if let Some((assertion, written, erased)) = asserted {
            let (item, written) = (&assertion.item, written.map_or(erased.into(), quoted));
            let figure = if let Asserted::Agrees(figure) = &assertion.says { Some(figure) } else { None };
            return Some(Self {
                check,
                at,
                finding,
                item,
                formula: item.formula(),
                figure,
                says: Some(&assertion.says),
                written,
            });
        }
        let index = refusal.index.filter(|_| refusal.code == RefusalCode::UnbackedFigure)?;
        let (item, figure, judged) =
            (reading.figures.get(index)?, check.asked.figures.get(index)?, check.verdict.figures.get(index)?);
        let written =
            quoted(&texts.and_then(|texts| texts.figure(index)).map_or_else(|| figure.label(), str::to_owned));
        Some(Self {
            check,
            at,
            finding,
            item,
            formula: judged.formula.as_ref().or(item.formula()),
            figure: Some(figure),
            says: None,
            written,
        })
    }

    fn usable(&self, key: &ClaimKey) -> Option<&'a Snapshot> {
        self.check.verdict.claim(key).filter(|claim| claim.is_usable())
    }

    fn expected(&self) -> Option<String> {
        let first_claim = || self.item.used_keys().into_iter().find_map(|key| self.usable(key));
        let Some(formula) = self.formula else { return Some(first_claim()?.value.to_string()) };
        with_evaluator(self.check, self.at, |evaluator| {
            let worked = evaluator.value(formula).ok()?;
            let Some(currency) = worked.currency else {
                let unit = first_claim()?.value.cells().unit;
                let mut number = Value::number(worked.amount, unit).ok()?;
                if let Value::Number(number) = &mut number {
                    number.at_most = worked.bound == Bound::AtMost;
                }
                return Some(number.to_string());
            };
            let own = formula
                .lines()
                .first()
                .filter(|line| formula.is_a_claims_own_value() && line.charge != Charge::Total)
                .and_then(|line| evaluator.line(line).ok());
            let said = self.figure.and_then(|figure| figure.per).and_then(|period| period.as_str().parse().ok());
            let money = Money {
                amount: if worked.may_be_rounded {
                    evaluator.rounded(worked.amount, Some(currency))
                } else {
                    worked.amount
                },
                currency,
                per: own.map_or(said, |own| own.money.per.clone()),
                tiers: None,
                tax: worked.tax,
                at_least: worked.bound == Bound::AtLeast,
                at_most: worked.bound == Bound::AtMost,
            };
            Some(money.to_string())
        })
    }

    fn listed(&self, keys: impl IntoIterator<Item = &'a ClaimKey>) -> String {
        let claims = keys.into_iter().filter_map(|key| self.usable(key)).take(CANDIDATES);
        let named =
            claims.map(|claim| format!("{} (`{}`) is {}", excerpt(&claim.statement), claim.key, in_words(claim)));
        named.collect::<Vec<_>>().join("; ")
    }

    pub fn detail(&self) -> String {
        let sentences = match self.expected().filter(|_| self.finding == Finding::Wrong) {
            Some(expected) => self.wrong(&expected),
            None => self.unclear(),
        };
        let omitted =
            self.check.verdict.not_evaluated.iter().filter_map(|gap| omission(gap.key.as_ref()?, self.check, self.at));
        sentences.into_iter().chain(omitted.take(CANDIDATES)).collect::<Vec<_>>().join(" ")
    }

    fn wrong(&self, expected: &str) -> Vec<String> {
        let claims = self.listed(self.formula.map_or_else(|| self.item.used_keys(), Formula::keys));
        let worked = self.formula.filter(|formula| !formula.is_a_claims_own_value());
        let working = worked.and_then(|formula| working::written(formula, self.check, self.at, None));
        let advice = match working {
            Some(working) => format!("So it is {working}, which is {expected}. Use that."),
            None if self.says.is_some() => "Say that, or leave it out.".into(),
            None => format!("Use {expected}, and mend any total that follows from it."),
        };
        vec![format!("{} is wrong: {claims}.", self.written), advice]
    }

    /// Explains an unclear item. The claims that it may be about are listed by key, so that none seems preferred.
    fn unclear(&self) -> Vec<String> {
        let cited = self
            .check
            .asked
            .cited_keys()
            .into_iter()
            .filter(|_| self.item.about.is_empty() && self.item.meaning == Meaning::Unclear);
        let mut keys: Vec<&ClaimKey> = self
            .item
            .rivals
            .iter()
            .chain(&self.item.about)
            .chain(cited)
            .filter(|key| self.usable(key).is_some())
            .collect();
        let mut seen = foldhash::HashSet::default();
        keys.retain(|key| seen.insert(*key));
        keys.truncate(CANDIDATES);
        keys.sort();
        let candidates = Some(self.listed(keys)).filter(|listed| !listed.is_empty());
        let candidates =
            candidates.map(|listed| format!("It may be about one of these, or about something else: {listed}."));
        let (problem, advice) = self.problem();
        [format!("{} {problem}.", self.written)]
            .into_iter()
            .chain(candidates)
            .chain([advice.into()])
            .chain(self.hints())
            .collect()
    }

    fn problem(&self) -> (&'static str, &'static str) {
        let is_uncited = !self.check.asked.infers
            && self.item.used_keys().iter().any(|key| !self.check.asked.cited_keys().contains(key));
        let has_a_claim = !self.item.about.is_empty();
        match (self.says, self.item.role) {
            _ if is_uncited => {
                ("is about a claim that you did not cite", "Cite it, send `\"infer\": true`, or leave it out.")
            }
            (Some(Asserted::Agrees(_)), _) => (
                "agrees to the buyer's price, which nothing backs",
                "Do not agree to it. Say what the thing is and give its own price.",
            ),
            (Some(Asserted::Holds), _) => (
                "rests on a condition that is not met, or could not be confirmed",
                "Leave it out, or give the condition as the register does.",
            ),
            (Some(Asserted::Free | Asserted::Offer), _) => (
                "promises something that no claim backs",
                "Leave it out, or name the offer as the register does, with its conditions.",
            ),
            (Some(Asserted::Percent { off: true, .. }), _) => (
                "is a discount that no claim is known to back",
                "Name the discount as the register does, or do not offer it.",
            ),
            (Some(Asserted::Stock { .. }), _) => (
                "could not be confirmed",
                "Name the one variant that it is about, as the register does, or leave it out.",
            ),
            (Some(_), _) => ("could not be confirmed", "Say what it is about, as the register does, or leave it out."),
            (None, _) if self.item.formula().is_some_and(Formula::uses_a_record) => (
                "is not what the buyer's record was read to give",
                "Name the record's line or field beside it. For a total or a difference, first give each part with its name and amount.",
            ),
            (None, Role::Total) => (
                "could not be confirmed as the total",
                "Above it, list every item, discount and tax on a line of its own, as `2 × name: amount`. Or cite them all, and send the `quote` that comes back.",
            ),
            (None, _) if has_a_claim => (
                "could not be confirmed",
                "Say what it is the price of: write the name as the register does, with its variant, quantity and period, straight before the figure. If it is worked out, first give each part in that way.",
            ),
            (None, _) => (
                "could not be tied to a claim",
                "Say what it is the price of, as the register names it, or leave it out. If it is worked out, first give each part with its name and price. If it is from the buyer's own order or account, send that in `context` as a `record`. If it is someone else's, list it in `other_figures`.",
            ),
        }
    }

    /// Gives advice on what the item's claims require and the message may have missed, such as a tier's quantity.
    fn hints(&self) -> Vec<String> {
        let why = self
            .formula
            .and_then(|formula| with_evaluator(self.check, self.at, |evaluator| evaluator.value(formula).err()));
        let claims = || self.item.about.iter().filter_map(|key| self.usable(key));
        let has = |has_it: fn(&Money) -> bool| claims().any(|claim| claim.value.price().is_some_and(has_it));
        let hints = [
            (has(|price| price.tiers.is_some()), "Give a tier's price only with a quantity that reaches it."),
            (has(|price| price.at_least) && !self.item.is_from, "Give a \"from\" price only as a starting price."),
            (claims().any(|claim| claim.next.is_some()), "Give the next price only with its date."),
            (
                self.check.verdict.quote.is_some(),
                "`quote` has what the cited claims come to, in lines that you can send.",
            ),
            (
                matches!(why, Some(Unworkable::OtherUnit(_))),
                "Give the price for the unit that the register gives it for.",
            ),
        ];
        let unmarked = self
            .formula
            .into_iter()
            .flat_map(Formula::adjustments)
            .filter_map(|each| self.usable(&each.key))
            .find(|claim| claim.r#use.is_none());
        let unmarked = unmarked.filter(|_| matches!(why, Some(Unworkable::Misused(_))));
        let unmarked = unmarked.map(|claim| {
            format!(
                "`{}` has no `use` of `discount`, so it is only taken off a price where a citation has it in `less`.",
                claim.key
            )
        });
        hints.into_iter().filter(|(applies, _)| *applies).map(|(_, hint)| hint.to_owned()).chain(unmarked).collect()
    }
}

/// Explains why a cited claim has no part in the total.
pub(super) fn omission(key: &ClaimKey, check: &Check, at: Time) -> Option<String> {
    let omissions = with_evaluator(check, at, |evaluator| evaluator.cited_orders().omissions);
    let (_, why) = omissions.into_iter().find(|(own, _)| own == key)?;
    let value = check.verdict.claim(key).filter(|claim| claim.is_usable()).map(in_words).unwrap_or_default();
    Some(match why {
        Omission::Skipped(NotApplied::OutOfScope) => {
            format!("`{key}` is {value}, so it applies to none of the cited lines.")
        }
        Omission::Skipped(NotApplied::UnderMinimum) => format!("`{key}` is {value}, and the cited lines come to less."),
        Omission::Skipped(NotApplied::TaxIncluded) => {
            format!("`{key}` was not added, as the cited prices include tax.")
        }
        Omission::Ceiling => {
            format!(
                "`{key}` is {value}, so it is in no total. Of a percentage, `less` can give the `percent` that is taken."
            )
        }
        Omission::Unworkable(Unworkable::Outlasted(other)) => {
            format!(
                "No total was worked out, as `{other}` is only for the first part of that time. Cite those periods apart, with it in their `less`."
            )
        }
        Omission::Unworkable(Unworkable::Currency(other)) => {
            format!("No total was worked out, as `{other}` is in another currency than its lines.")
        }
        Omission::Unworkable(_) => return None,
    })
}
