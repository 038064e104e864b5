//! Puts refusals and gaps into words that let a model mend its message in one try.
//!
//! Only usable claims' values may appear here.

use super::earlier;
use super::refused::Refused;
use super::refused::omission;
use super::working::in_words;
use crate::claim::state::Reason;
use crate::limits;
use crate::records::check::{Check, CheckText, Whose};
use crate::records::verdict::{GapCode, RefusalCode, Remark};
use crate::types::amount::Amount;
use crate::types::prose::excerpt;
use crate::types::time::Time;

const WAIT: &str = "Do not quote it: give the buyer the `say` line and wait for the escalation.";

pub fn refusal(refusal: &Remark<RefusalCode>, check: &Check, texts: Option<&CheckText>, at: Time) -> String {
    let key = refusal.key.as_deref().unwrap_or("");
    let claim = refusal.key.as_ref().and_then(|key| check.verdict.claim(key));
    let age = claim.and_then(|claim| claim.last_checked_at).map(|checked| checked.relative_to(at));
    let value = claim
        .filter(|claim| claim.is_usable())
        .map_or(String::new(), |claim| if claim.next.is_some() { in_words(claim) } else { claim.value.to_string() });
    let of_an_item = || {
        Refused::of(refusal, check, texts, at)
            .map_or_else(|| earlier::refusal(refusal, check, texts, &value), |refused| refused.detail())
    };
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
        RefusalCode::UnbackedFigure | RefusalCode::UnbackedPromise => of_an_item(),
        RefusalCode::ValueMismatch if refusal.term.is_some() => of_an_item(),
        RefusalCode::TooLong => format!(
            "The message or its conversation could not be read whole. Send at most {} figures or terms at a time, about at most {} claims.",
            Amount::from(limits::READ_ITEMS as u64).grouped(0),
            Amount::from(limits::TIES_IN_A_CHECK as u64).grouped(0)
        ),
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

pub fn gap(gap: &Remark<GapCode>, check: &Check, texts: Option<&CheckText>, at: Time) -> String {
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
        GapCode::Wording if check.rules > 2 => "Only the message's figures, terms and promises were compared, not the rest of its wording.".into(),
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
        GapCode::Arithmetic if gap.key.is_none() => "`claims` has prices in several currencies, so there is no quote. Cite one currency at a time.".into(),
        GapCode::Arithmetic => gap.key.as_ref().filter(|_| check.rules > 2).and_then(|key| omission(key, check, at)).unwrap_or_else(|| {
            format!(
                "No total was worked out for `{key}`. It must be money, and recur if it has `periods`. `less` and `plus` must be percentages or money in its currency, each used as what it is for, no key may come twice, and the total cannot be negative."
            )
        }),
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
        GapCode::Percentage if check.rules > 2 => "The text has a percentage that no claim speaks to.".into(),
        GapCode::Percentage => {
            "The text has a percentage, and no usable percentage claim was cited to compare it with.".into()
        }
        GapCode::ReaderFailed => "The model gave no reading of the message, so the built-in reader's verdict stands.".into(),
        GapCode::NoMessage => "There was no `message`, so only the description was read.".into(),
        GapCode::Wording => "Only the message's figures were compared, not its wording.".into(),
    }
}
