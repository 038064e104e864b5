//! The messages that people get by mail and in Slack. They are all plain text, and none names a buyer.

use std::collections::HashMap;
use std::fmt::Write;

use serde::Deserialize;

use super::claims::queue::Queue;
use super::claims::value_changes::ValueChange;
use crate::outbound::mail::Mail;
use domain::answers::claim::ClaimView;
use domain::answers::event::{
    AlertNews, BlindWatchNews, ChangeNews, CheckpointNews, ClaimsConcerned, EscalationNews, Event, HeldNews,
    ImportNews, KeyNews, OutageNews,
};
use domain::answers::evidence::EvidenceOutcome;
use domain::claim::state::ClaimState;
use domain::claim::value::Value;
use domain::ledger::entry::EntryType;
use domain::records::escalation::EscalationStatus;
use domain::records::people::Person;
use domain::records::webhook::EventType;
use domain::types::names::ClaimKey;
use domain::types::prose::{counted, excerpt, one_line};

fn short(value: &Value) -> String {
    let whole = one_line(&value.to_string());
    if value.wording().is_some() { excerpt(&whole) } else { whole }
}

/// Describes the claim's current value, with its former and its next value if it has them.
fn values_of(claim: &ClaimView, former: Option<&Value>) -> String {
    let now = claim.value.get().map_or(String::new(), short);
    let was = former.map_or(String::new(), |former| format!(" (was {})", short(former)));
    let then = claim
        .next
        .as_ref()
        .map_or(String::new(), |next| format!(", changing to {} on {}", short(&next.value), next.from.in_words()));
    format!("{now}{was}{then}")
}

fn change_in_words(ValueChange { before, after }: &ValueChange) -> String {
    let (old, new) = (short(&before.value), short(&after.value));
    let value = if before.value == after.value { new } else { format!("from {old} to {new}") };
    let next = match (&before.next, &after.next) {
        (_, Some(next)) => format!(", changing to {} on {}", short(&next.value), next.from.in_words()),
        (Some(next), None) if next.value != after.value => {
            format!(", and no longer changing to {}", short(&next.value))
        }
        _ => String::new(),
    };
    format!("\n{} ({}): {value}{next}.", one_line(&after.statement), after.key)
}

pub fn password_link(person: &Person, url: &str) -> Mail {
    let (subject, lead) = if person.is_active() {
        (
            "Set a new password for the claims register",
            "An admin has made you a link that sets a new password.".to_owned(),
        )
    } else {
        (
            "You are invited to the claims register",
            format!("You have been invited as {}. The register holds the prices that agents may quote.", person.role),
        )
    };
    Mail {
        subject: subject.into(),
        body: format!("{lead}\n\nOpen this link:\n{url}\n\nThe link works once, for seven days.\n"),
    }
}

pub fn escalation(kind: EventType, key: &str, claim: Option<&ClaimView>, former: Option<&Value>, base: &str) -> Mail {
    let lead = if kind == EventType::EscalationUnanswered { "A buyer has waited a day" } else { "A buyer is waiting" };
    let Some(claim) = claim else {
        let body = format!(
            "An agent wants to quote {key}, which is not in the register.\n\nAdd it, or dismiss the request:\n{base}/ui\n"
        );
        return Mail { subject: format!("{lead}: {key}"), body };
    };
    let why = match claim.state {
        ClaimState::Disputed => "it is disputed",
        ClaimState::Unowned => "it has no owner",
        ClaimState::Usable if claim.customer.is_some() => {
            "it is only for another customer, or was not checked recently enough"
        }
        _ => "it has not been checked recently enough",
    };
    let (statement, value) = (one_line(&claim.statement), values_of(claim, former));
    Mail {
        subject: format!("{lead}: {} ({key})", excerpt(&statement)),
        body: format!(
            "An agent wants to quote this and cannot, because {why}.\n\n{statement}\n{value}\n\nIs it still correct? Confirm or change it:\n{base}/ui/claims/{key}\n"
        ),
    }
}

pub fn unknown_keys(first: &str, others: u64, base: &str) -> Mail {
    let subject = format!("Agents have cited {} that are not in the register", counted(others + 1, "key"));
    let advice = "An agent may be inventing them. Add any that are real; the rest lapse after a day.";
    Mail { body: format!("{subject}, such as {first}.\n\n{advice}\n{base}/ui\n"), subject }
}

fn held_in_words(HeldNews { agent, keys, .. }: &HeldNews) -> String {
    let keys: Vec<&str> = keys.iter().map(|key| &**key).collect();
    let about = if keys.is_empty() { String::new() } else { format!(" about {}", keys.join(", ")) };
    format!("The agent {agent} gave up on a reply{about}, so a buyer has only a holding line.")
}

/// Only an admin's mail links to the check's receipt, because the receipt names the buyer.
pub fn held_reply(news: &HeldNews, is_admin: bool, base: &str) -> Mail {
    let advice = match is_admin {
        false => {
            format!("The admins have been told too. See what was refused:\n{base}/ui/review?only={}", news.check_id)
        }
        true => format!("See who asked, and what was refused:\n{base}/ui/checks/{}", news.check_id),
    };
    let others = format!("Any more in the next quarter of an hour are only listed here:\n{base}/ui");
    Mail { subject: "A buyer got no answer".into(), body: format!("{}\n\n{advice}\n\n{others}\n", held_in_words(news)) }
}

pub fn key_expiring(KeyNews { name, expires_at }: &KeyNews, base: &str) -> Mail {
    let subject = format!("The key {name} expires on {}", expires_at.in_words());
    Mail {
        body: format!("{subject}. Whatever uses it will stop then.\n\nReplace it here:\n{base}/ui/admin/keys\n"),
        subject,
    }
}

pub fn source_failed(OutageNews { source, reason }: &OutageNews, base: &str) -> Mail {
    let (subject, reason) =
        (format!("The source {source} could not be read"), one_line(reason.as_deref().unwrap_or("")));
    let advice = "Until it is mended, its claims will grow overdue unless you confirm them. An admin can edit it.";
    Mail { body: format!("{subject}. {}\n\n{advice}\n{base}/ui\n", reason.replace('`', "")), subject }
}

pub fn hand_over(ChangeNews { by, claims, change, .. }: &ChangeNews, base: &str) -> Mail {
    let which = if claims.count == 1 { claims.key.to_string() } else { counted(claims.count, "claim") };
    let task = match change {
        EntryType::SourceChanged => "A source keeps them fresh. You will be asked if it fails.",
        _ => "Agents cannot quote a claim until its new owner has confirmed it.",
    };
    Mail {
        subject: format!("You now own {which}"),
        body: format!("{by} has made you the owner of {which}.\n{task}\n\n{base}/ui\n"),
    }
}

/// `former` has the old values of the claims that have changed.
pub fn digest(queue: &Queue, former: &HashMap<ClaimKey, Value>, base: &str) -> Mail {
    const LISTED: usize = 20;
    let waiting = queue.waiting.iter().filter_map(|(_, claim)| Some((claim.as_ref()?, "a buyer is waiting")));
    let others = queue
        .claims
        .iter()
        .map(|(claim, _)| (claim, if claim.state == ClaimState::Usable { "due soon" } else { claim.state.as_str() }));
    let claims: Vec<_> = waiting.chain(others).collect();
    let total = claims.len() as u64 + queue.unlisted;
    let mut body = "Agents can quote only what has been confirmed in time. These need a look:\n\n".to_owned();
    for (claim, why) in claims.iter().take(LISTED) {
        let value = values_of(claim, former.get(&claim.key));
        let _ = writeln!(body, "- {} ({}): {value}, {why}", one_line(&claim.statement), claim.key);
    }
    if total > LISTED as u64 {
        let _ = writeln!(body, "- and {} more", total - LISTED as u64);
    }
    if !queue.scheduled.is_empty() {
        body += "\nThese will change by themselves:\n\n";
    }
    for claim in queue.scheduled.iter().take(LISTED) {
        let _ = writeln!(body, "- {} ({}): {}", one_line(&claim.statement), claim.key, values_of(claim, None));
    }
    Mail {
        subject: format!("Your daily digest: {} to look at", counted(total, "claim")),
        body: format!("{body}\nConfirm them here:\n{base}/ui\n"),
    }
}

/// With `mrkdwn` off and `&`, `<` and `>` escaped, a user's text can neither format, link nor mention.
pub fn slack(event: &Event, changes: &[ValueChange], base: &str) -> serde_json::Result<serde_json::Value> {
    let (mut sentence, claim) = sentence(event)?;
    sentence.extend(changes.iter().map(change_in_words));
    let link = match (claim, event.data["check_id"].as_str()) {
        (Some(key), _) => format!("{base}/ui/claims/{key}"),
        (None, Some(check_id)) => format!("{base}/ui/checks/{check_id}"),
        (None, None) => format!("{base}/ui"),
    };
    Ok(serde_json::json!({"text": format!("{}\n{link}", html_escape::encode_text(&sentence)), "mrkdwn": false}))
}

/// Returns the event in words, and the claim whose page tells more.
fn sentence(event: &Event) -> serde_json::Result<(String, Option<ClaimKey>)> {
    let about_claims = |ClaimsConcerned { key, count, .. }, words: &dyn Fn(&str) -> String| match count {
        1 => (words(&key), Some(key)),
        _ => (words(&counted(count, "claim")), None),
    };
    let about_escalation = |words: &dyn Fn(&str, EscalationStatus) -> String| {
        let EscalationNews { key, status, statement, others, .. } = event.payload()?;
        let which = statement.as_ref().map_or(key.to_string(), |statement| format!("{} ({key})", one_line(statement)));
        let which =
            if others > 0 { format!("{which} and {} not in the register", counted(others, "more key")) } else { which };
        serde_json::Result::Ok((words(&which, status), statement.map(|_| key)))
    };
    Ok(match event.r#type {
        EventType::ClaimChanged => {
            let ChangeNews { change, by, claims, .. } = event.payload()?;
            if change == EntryType::ClaimsTookEffect {
                return Ok(about_claims(claims, &|which| format!("{which}: a scheduled value took effect.")));
            }
            let change = change.as_str().replace("claim.", "").replace('.', " ");
            about_claims(claims, &|which| format!("{which}: {change} by {by}."))
        }
        EventType::ClaimDueSoon => about_claims(event.payload()?, &|which| format!("Due for a check soon: {which}.")),
        EventType::ClaimOverdue => {
            about_claims(event.payload()?, &|which| format!("Overdue, so agents cannot quote it: {which}."))
        }
        EventType::ClaimsImported => {
            let ImportNews { created, updated, by, claims, .. } = event.payload()?;
            about_claims(claims, &|_| format!("{by} imported a file: {created} new, {updated} changed."))
        }
        EventType::EscalationOpened => about_escalation(&|which, _| format!("A buyer is waiting on {which}."))?,
        EventType::EscalationUnanswered => {
            about_escalation(&|which, _| format!("A buyer has waited a day on {which}."))?
        }
        EventType::EscalationResolved => {
            about_escalation(&|which, status| format!("The escalation on {which} was {status}."))?
        }
        EventType::LedgerCheckpoint => {
            (format!("Today's ledger checkpoint. Keep it.\n{}", event.payload::<CheckpointNews>()?.checkpoint), None)
        }
        EventType::SourceFailed => {
            let OutageNews { source, reason } = event.payload()?;
            (format!("The source {source} could not be read. {}", one_line(&reason.unwrap_or_default())), None)
        }
        EventType::KeyExpiring => (key_expiring(&event.payload()?, "").subject, None),
        EventType::CheckHeld => (held_in_words(&event.payload()?), None),
        EventType::WatchFired => {
            let AlertNews { statement, key, display, .. } = event.payload()?;
            (one_line(&format!("A watch on {statement} ({key}) fired at {display}.")), Some(key))
        }
        EventType::WatchBlind => {
            let BlindWatchNews { key, reason, .. } = event.payload()?;
            (format!("A watch on {key} cannot see: {reason}."), Some(key))
        }
        EventType::RevisitWoke => {
            #[derive(Deserialize)]
            struct Woken {
                outcome: EvidenceOutcome,
            }
            (format!("A revisit woke with the outcome {}.", event.payload::<Woken>()?.outcome), None)
        }
    })
}
