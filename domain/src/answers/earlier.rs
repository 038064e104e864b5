//! The wording of checks that rules 1 and 2 judged. An auditor must see them as their agents did.

use super::working::{in_words, rules_of};
use crate::claim::price::Band;
use crate::claim::value::{Tier, Value};
use crate::limits;
use crate::records::check::{Check, CheckText};
use crate::records::snapshot::Snapshot;
use crate::records::ties::{Mismatch, Says, Tie};
use crate::records::verdict::{RefusalCode, Remark};
use crate::records::working::{Operand, Operator, Working};
use crate::rules::CURRENT;
use crate::rules::earlier::sums::Arithmetic;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::prose::excerpt;

/// Explains why a figure or a term was refused. `value` is the value of the claim that the refusal names.
pub fn refusal(refusal: &Remark<RefusalCode>, check: &Check, texts: Option<&CheckText>, value: &str) -> String {
    let Some(index) = refusal.term else {
        return unbacked(refusal.index, check, texts) + &price_book_advice(refusal.index, check);
    };
    let said = texts
        .and_then(|texts| texts.term(index))
        .map_or("something else".into(), |written| format!("\"{}\"", excerpt(written)));
    if refusal.code == RefusalCode::UnbackedFigure {
        return format!("No claim backs a discount of {said}, and none may be added to another. Do not offer it.");
    }
    let has_others = check.asked.terms.get(index).is_some_and(|term| term.tie.about.len() > 1);
    let (key, others) =
        (refusal.key.as_deref().unwrap_or(""), if has_others { " If you meant another, name it." } else { "" });
    format!("The message says {said}, but `{key}` is {value}. Say that, or leave it out.{others}")
}

/// Explains a refused figure that its own words tie to claims, or whose message left the register to infer the claims.
fn unbacked_by_ties(written: &str, figure: &Figure, tie: Option<&Tie>, check: &Check) -> String {
    let about = tie.map_or(&[][..], |tie| &tie.about);
    let meant = if about.is_empty() { check.asked.cited_keys() } else { about.iter().collect() };
    let usable = meant.into_iter().filter_map(|key| check.verdict.claim(key)).filter(|claim| claim.is_usable());
    let usable: Vec<&Snapshot> = usable.take(limits::TIES).collect();
    let is_for_another_period = |claim: &&&Snapshot| {
        claim.value.price().is_some_and(|price| rules_of(check).states(figure, price.amount, price.currency))
    };
    if let Some((claim, said)) = usable
        .iter()
        .find(is_for_another_period)
        .zip(figure.per)
        .filter(|_| tie.is_none_or(|tie| tie.unlike.is_none() && !tie.of_each))
    {
        return format!(
            "\"{written}\" is given per {said}, but `{}` is {}. Correct the period.",
            claim.key, claim.value
        );
    }
    let expected = tie.and_then(|tie| tie.expected.as_ref()).and_then(|working| {
        let worked =
            rules_of(check).work_out(working, |key| check.verdict.claim(key).filter(|claim| claim.is_usable()))?;
        let currency = worked.currency?;
        Some((
            self::written(working, check, Some(currency))?,
            currency.display(worked.amount.rounded(currency.decimals())),
        ))
    });
    if let Some((working, total)) = expected {
        return format!(
            "\"{written}\" does not add up: {working} is {total}. Use that, or give all its quantities and parts in the message."
        );
    }
    let values =
        usable.iter().map(|claim| format!("{} (`{}`) is {}", excerpt(&claim.statement), claim.key, in_words(claim)));
    let values = values.collect::<Vec<_>>().join("; ");
    let sums = "If it is a total or a difference, say so, and give its quantities and parts in the message.";
    match about.len() {
        0 if !values.is_empty() => format!("\"{written}\" is not what the cited claims say: {values}. {sums}"),
        0 => format!(
            "\"{written}\" is tied to no claim and follows from no other figure. Name the product beside it, as the register does, or leave it out. {sums} If it is from the buyer's own order or account, send that in `context` as a `record`."
        ),
        count if usable.len() < count => {
            let keys: Vec<String> = about.iter().take(3).map(|key| format!("`{key}`")).collect();
            format!(
                "\"{written}\" is the value of none of the {count} claims that it could be about, such as {}. Look the price up again, and name the variant by its options or SKU. {sums}",
                keys.join(", ")
            )
        }
        _ if tie.is_some_and(|tie| tie.unlike == Some(Mismatch::Period)) => {
            format!("\"{written}\" is not charged as the message says: {values}. Say whether it recurs as that does.")
        }
        _ if tie.is_some_and(|tie| tie.as_price) => {
            format!(
                "\"{written}\" is not the price: {values}. Use that, and mend any total that follows from it. If it is itself a total, say of how many."
            )
        }
        _ => format!(
            "\"{written}\" does not follow from the register, where {values}. Work it out again from that, and give its quantities and parts in the message."
        ),
    }
}

/// Names what a wrong figure may have missed: a tier's quantity, a scheduled price's date or an unmarked discount.
fn price_book_advice(figure: Option<usize>, check: &Check) -> String {
    let about = figure.map_or(&[][..], |figure| check.asked.about(figure));
    let usable = || check.verdict.claims.iter().filter(|claim| claim.is_usable());
    let meant = || usable().filter(|claim| about.contains(&claim.key) || !check.asked.infers);
    let mut advice = String::new();
    if meant().any(|claim| claim.value.price().is_some_and(|price| price.tiers.is_some())) {
        advice += " Give a tier's price only with a quantity that reaches it.";
    }
    if meant().any(|claim| claim.next.is_some()) {
        advice += " Give the next price only with its date.";
    }
    let offers = check.asked.terms.iter().filter(|term| matches!(term.says, Says::Percent { off: true, .. }));
    let offered: Vec<&ClaimKey> = offers.flat_map(|term| &term.tie.about).collect();
    if let Some(unmarked) =
        usable().find(|claim| check.asked.infers && claim.r#use.is_none() && offered.contains(&&claim.key))
    {
        advice += &format!(
            " `{}` has no `use` of `discount`, so it is only taken off a price where a citation has it in `less`.",
            unmarked.key
        );
    }
    advice
}

fn unbacked(index: Option<usize>, check: &Check, texts: Option<&CheckText>) -> String {
    const OPTIONS_SHOWN: usize = 8;
    let Some((index, figure)) = index.and_then(|index| Some((index, check.asked.figures.get(index)?))) else {
        return "A figure has no backing.".into();
    };
    let rules = rules_of(check);
    // The figure is shown as the message had it, or is rebuilt from the entry once the message is erased.
    let written = texts
        .and_then(|texts| texts.figure(index))
        .map_or_else(|| format!("{} {}", rules.likely_amount(figure), figure.unit), excerpt);
    let tie = check.asked.ties.get(index);
    if check.asked.infers || tie.is_some_and(|tie| tie.clear) {
        return unbacked_by_ties(&written, figure, tie, check);
    }
    let arithmetic = Arithmetic::of(rules, &check.asked, &check.verdict.claims);
    let for_another_period = arithmetic.sums.iter().find(|sum| rules.states(figure, sum.amount, sum.currency));
    if let Some((sum, said)) = for_another_period.zip(figure.per)
        && let Some(period) = sum.periods.iter().find(|period| **period != said)
    {
        if check.asked.citations.iter().any(|cited| cited.periods.is_some() && cited.key == *sum.keys[0])
            && sum.working.is_some()
        {
            return format!(
                "\"{written}\" is given per {said}, but it is the total for the `periods` that you cite. Say how long that is."
            );
        }
        return format!(
            "\"{written}\" is given per {said}, but `{}` is per {period}. Correct the period, or leave it out.",
            sum.keys[0]
        );
    }
    let usable = check.verdict.claims.iter().filter(|claim| claim.is_usable());
    let own = usable.map(|claim: &Snapshot| format!("`{}` is {}", claim.key, in_words(claim)));
    let is_own = |amount, keys: &[&ClaimKey]| matches!(keys, [key] if check.verdict.claim(key).is_some_and(|claim| claim.value.magnitude() == Some(amount)));
    let worked = (arithmetic.sums.iter().filter(|sum| !is_own(sum.amount, &sum.keys)))
        .map(|sum| sum.currency.display(sum.amount));
    let mut detail = format!("\"{written}\" is not backed by any cited claim.");
    for (lead, options) in [
        (" Cited: ", own.take(OPTIONS_SHOWN).collect::<Vec<_>>()),
        (" Your citations work out to: ", worked.take(OPTIONS_SHOWN).collect()),
    ] {
        if !options.is_empty() {
            detail += &format!("{lead}{}.", options.join("; "));
        }
    }
    detail
        + " Correct it, cite the claim it comes from (with `quantity`, `less` or `plus` for a total), or list it in `other_figures` if it is the buyer's or a third party's."
}

/// Writes a working out with its amounts, as in `(8 × $49.00) less 20%`.
pub fn written(working: &Working, check: &Check, currency: Option<Currency>) -> Option<String> {
    /// The text of a part of the working, and the operator that was applied last in it.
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
