//! Puts refusals and gaps into words that let a model mend its message in one try.
//!
//! Only usable claims' values may appear here.

use crate::claim::state::Reason;
use crate::limits;
use crate::records::check::{Check, CheckText, Whose};
use crate::records::snapshot::Snapshot;
use crate::records::ties::{Says, Tie, Unlike};
use crate::records::verdict::{GapCode, RefusalCode, Remark};
use crate::rules::earlier::sums::Arithmetic;
use crate::rules::{CURRENT, Rules, VERSIONS};
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::prose::excerpt;
use crate::types::time::Time;

/// An entry from a newer replica is put into words as well as today's rules can.
fn rules_of(check: &Check) -> &'static Rules {
    Rules::among(VERSIONS, check.rules).unwrap_or(CURRENT)
}

/// A usable claim's value, with the next if that is announced.
fn in_words(claim: &Snapshot) -> String {
    let value =
        if claim.value.wording().is_some() { excerpt(&claim.value.to_string()) } else { claim.value.to_string() };
    claim.next.as_ref().map_or(value.clone(), |next| format!("{value} today, and {next}"))
}

const WAIT: &str = "Do not quote it: give the buyer the `say` line and wait for the escalation.";

pub fn refusal(refusal: &Remark<RefusalCode>, check: &Check, texts: Option<&CheckText>, at: Time) -> String {
    let key = refusal.key.as_deref().unwrap_or("");
    let claim = refusal.key.as_ref().and_then(|key| check.verdict.claim(key));
    let age = claim.and_then(|claim| claim.last_checked_at).map(|checked| checked.relative_to(at));
    let value = claim
        .filter(|claim| claim.is_usable())
        .map_or(String::new(), |claim| if claim.next.is_some() { in_words(claim) } else { claim.value.to_string() });
    match refusal.code {
        RefusalCode::Overdue => match (claim.map(|claim| &claim.reasons[..]), age) {
            (Some([Reason::TooOldToCommit]), Some(age)) => {
                format!(
                    "`{key}` was last checked {age}, too long ago to commit to. Wait for the escalation, or only mention it with its age."
                )
            }
            (_, Some(age)) => format!("`{key}` was last checked {age} and is overdue. {WAIT}"),
            (_, None) => format!("Nobody has checked the current value of `{key}`. {WAIT}"),
        },
        RefusalCode::Unowned => format!("Nobody answers for `{key}`. {WAIT}"),
        RefusalCode::Disputed => format!("`{key}` is disputed. {WAIT}"),
        RefusalCode::UnknownClaim => format!(
            "There is no claim `{key}`. Search the register for the right key; if there is none, do not quote it."
        ),
        RefusalCode::RetiredClaim => format!(
            "`{key}` has been retired. Search the register for what replaces it; if nothing does, do not quote it."
        ),
        RefusalCode::ValueMismatch if refusal.term.is_some() => {
            let about =
                refusal.term.and_then(|index| check.asked.terms.get(index)).map_or(0, |term| term.tie.about.len());
            let others = if about > 1 { " If you meant another, name it." } else { "" };
            format!(
                "The message says {}, but `{key}` is {value}. Say that, or leave it out.{others}",
                term(refusal.term, texts)
            )
        }
        RefusalCode::UnbackedFigure if refusal.term.is_some() => {
            format!(
                "No claim backs a discount of {}, and none may be added to another. Do not offer it.",
                term(refusal.term, texts)
            )
        }
        RefusalCode::ValueMismatch
            if refusal
                .index
                .and_then(|index| check.asked.citations.get(index))
                .is_some_and(|cited| *cited.key != *key) =>
        {
            format!("The `percent` that you take of `{key}` is not covered: it is {value}. Offer what that allows.")
        }
        RefusalCode::ValueMismatch => {
            let quoted = texts.zip(refusal.index).and_then(|(texts, index)| texts.quoted.get(index)?.as_deref());
            let said = quoted.map_or("another value".into(), |quoted| format!("\"{}\"", excerpt(quoted)));
            format!("You quoted {said}, but `{key}` is {value}. Use that, in the message and in `quoted`.")
        }
        RefusalCode::UnbackedFigure => unbacked(refusal.index, check, texts) + &price_book_advice(refusal.index, check),
        RefusalCode::OutOfStock => {
            format!("`{key}` cannot cover that quantity: it shows {value}. Offer no more than there is.")
        }
        RefusalCode::AgeNotStated => {
            format!(
                "`{key}` was last checked {}. Say so in the message and set `action.age_stated` to true.",
                age.as_deref().unwrap_or("long ago")
            )
        }
        RefusalCode::UnbackedRecommendation => {
            "`action.recommends` must be the subject of a usable cited claim. Cite one, or recommend nothing.".into()
        }
        RefusalCode::NoGrant => {
            "This needs `action.grant`, a grant whose holder is `action.recipient`. Ask the shopper for permission."
                .into()
        }
        RefusalCode::GrantEnded => "The grant was revoked or has expired. Ask the shopper for permission again.".into(),
        RefusalCode::PermissionMissing => {
            let uses: Vec<&str> = check.asked.uses.iter().map(|permission| permission.as_str()).collect();
            format!("The grant does not cover all of: {}. Ask the shopper for that permission.", uses.join(", "))
        }
    }
}

fn term(index: Option<usize>, texts: Option<&CheckText>) -> String {
    texts
        .zip(index)
        .and_then(|(texts, index)| texts.term(index))
        .map_or("something else".into(), |written| format!("\"{}\"", excerpt(written)))
}

/// For a figure that its own words tie to claims, or that is in a plain message.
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
            super::reading::written(working, check, Some(currency))?,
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
        _ if tie.is_some_and(|tie| tie.unlike == Some(Unlike::Period)) => {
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

/// What a wrong figure may have missed, where its claims have more than one plain value.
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
    // As the message had it, or rebuilt from the entry once the message is erased.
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

pub fn gap(gap: &Remark<GapCode>, check: &Check, texts: Option<&CheckText>) -> String {
    let key = gap.key.as_deref().unwrap_or("");
    let written = || {
        let figure = texts.zip(gap.index).and_then(|(texts, index)| texts.figure(index));
        figure
            .or(texts.zip(gap.term).and_then(|(texts, index)| texts.term(index)))
            .map_or("A figure".into(), |written| format!("\"{}\"", excerpt(written)))
    };
    match gap.code {
        GapCode::NoClaims if check.asked.infers => {
            "The message uses no claim, so nothing was compared with the register.".into()
        }
        GapCode::RecordFigure => {
            format!("{} is from the buyer's records, and was not compared with the register.", written())
        }
        GapCode::BuyerFigure => format!("{} is the buyer's own figure, and was not checked.", written()),
        GapCode::Wording if check.asked.infers || !check.asked.terms.is_empty() => {
            "Only the message's figures and terms were compared, not the rest of its wording.".into()
        }
        GapCode::NoClaims => "No claim was cited, so nothing was compared with the register.".into(),
        GapCode::UnknownClaim => format!("`{key}` is not in the register."),
        GapCode::RetiredClaim => format!("`{key}` has been retired."),
        GapCode::RefreshFailed => {
            format!("`{key}` could not be read again from its source, so its stored reading was used.")
        }
        GapCode::Arithmetic if check.rules == 1 => format!(
            "No total was worked out for `{key}`. It must be money, `less` and `plus` must be percentages or money in its currency, and the total cannot be negative."
        ),
        GapCode::Arithmetic => {
            format!(
                "No total was worked out for `{key}`. It must be money, and recur if it has `periods`. `less` and `plus` must be percentages or money in its currency, each used as what it is for, no key may come twice, and the total cannot be negative."
            )
        }
        GapCode::DeclaredFigure => match texts.zip(gap.index).and_then(|(texts, index)| texts.other_figures.get(index))
        {
            Some(other) => format!(
                "\"{}\" was declared as {} figure and was not checked.",
                excerpt(&other.text),
                match other.whose {
                    Whose::Buyer => "the buyer's",
                    Whose::ThirdParty => "a third party's",
                    Whose::Record => "a record's",
                }
            ),
            None => "A figure was declared as someone else's and was not checked.".into(),
        },
        GapCode::Percentage => {
            "The text has a percentage, and no usable percentage claim was cited to compare it with.".into()
        }
        GapCode::NoMessage => "There was no `message`, so only the description was read.".into(),
        GapCode::Wording => "Only the message's figures were compared, not its wording.".into(),
    }
}
