//! What people are told, by mail and in Slack. It is all plain text, and none of it names a buyer.

use std::fmt::Write;

use super::claims::queue::Queue;
use crate::domain::answers::claim::ClaimView;
use crate::domain::answers::event::Event;
use crate::domain::claim::state::ClaimState;
use crate::domain::records::people::Person;
use crate::domain::records::webhook::EventType;
use crate::domain::types::prose::{counted, excerpt};
use crate::outbound::mail::Mail;

fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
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
        body: format!("{lead}\n\nChoose your password here:\n{url}\n\nThe link works once, for seven days.\n"),
    }
}

pub fn escalation(kind: EventType, key: &str, claim: Option<&ClaimView>, base: &str) -> Mail {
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
        _ => "it has not been checked recently enough",
    };
    let (statement, value) = (one_line(&claim.statement), one_line(claim.display.as_deref().unwrap_or("")));
    Mail {
        subject: format!("{lead}: {} ({key})", excerpt(&statement)),
        body: format!(
            "An agent wants to quote this and cannot, because {why}.\n\n{statement}\n{value}\n\nIs it still correct? Confirm or change it:\n{base}/ui/claims/{key}\n"
        ),
    }
}

pub fn digest(queue: &Queue, base: &str) -> Mail {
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
        let value = excerpt(&one_line(claim.display.as_deref().unwrap_or("")));
        let _ = writeln!(body, "- {} ({}): {value}, {why}", one_line(&claim.statement), claim.key);
    }
    if total > LISTED as u64 {
        let _ = writeln!(body, "- and {} more", total - LISTED as u64);
    }
    Mail {
        subject: format!("Your daily digest: {} to look at", counted(total, "claim")),
        body: format!("{body}\nConfirm them here:\n{base}/ui\n"),
    }
}

/// With `mrkdwn` off and `&`, `<` and `>` escaped, a user's text can neither format, link nor mention.
pub fn slack(event: &Event, base: &str) -> serde_json::Value {
    let text = |field: &str| one_line(event.data[field].as_str().unwrap_or(""));
    let key = text("key");
    let which = match event.data["count"].as_u64() {
        Some(count @ 2..) => counted(count, "claim"),
        _ => Some(text("statement"))
            .filter(|statement| !statement.is_empty())
            .map_or(key.clone(), |statement| format!("{statement} ({key})")),
    };
    let sentence = match event.r#type {
        EventType::ClaimChanged => {
            format!("{which}: {} by {}.", text("change").replace("claim.", "").replace('.', " "), text("by"))
        }
        EventType::ClaimDueSoon => format!("Due for a check soon: {which}."),
        EventType::ClaimOverdue => format!("Overdue, so agents cannot quote it: {which}."),
        EventType::ClaimsImported => {
            format!("{} imported a file: {} new, {} changed.", text("by"), event.data["created"], event.data["updated"])
        }
        EventType::EscalationOpened => format!("A buyer is waiting on {which}."),
        EventType::EscalationUnanswered => format!("A buyer has waited a day on {which}."),
        EventType::EscalationResolved => format!("The escalation on {which} was {}.", text("status")),
        EventType::LedgerCheckpoint => {
            format!("Today's ledger checkpoint. Keep it.\n{}", event.data["checkpoint"].as_str().unwrap_or(""))
        }
        EventType::SourceFailed => format!("The source {} could not be read. {}", text("source"), text("reason")),
        EventType::WatchFired => format!("A watch on {which} fired at {}.", text("display")),
        EventType::WatchBlind => format!("A watch on {which} cannot see: {}.", text("reason")),
        EventType::RevisitWoke => format!("A revisit woke with the outcome {}.", text("outcome")),
    };
    let has_page = !key.is_empty()
        && event.data["count"].as_u64().is_none_or(|count| count == 1)
        && event.data.get("state").is_none_or(|state| !state.is_null());
    let link = if has_page { format!("{base}/ui/claims/{key}") } else { format!("{base}/ui") };
    serde_json::json!({"text": format!("{}\n{link}", html_escape::encode_text(&sentence)), "mrkdwn": false})
}
