//! The pages that search the checks and show one check as a receipt.

use actix_web::web;
use askama::Template;

use super::claim::changes_since;
use super::claims::{ROWS, cursor, date, end_of, start_of};
use crate::http::download;
use crate::register::audit::check_query::CheckQuery;
use crate::register::audit::check_record::CheckRecord;
use crate::register::audit::checks::FoundChecks;
use crate::register::claims::history::ClaimChange;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, Stop, done};
use crate::ui::kit::visitor::Visitor;
use domain::answers::check::Answer;
use domain::answers::claim::CitedClaim;
use domain::records::outcome::Sending;
use domain::records::people::ApiKey;
use domain::records::verdict::RefusalCode;
use domain::types::prose::excerpt;

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/checks", web::get().to(page)).route("/checks.csv", web::get().to(export));
    config
        .service(web::resource("/checks/{id}").get(receipt).post(review))
        .route("/checks/{id}/proof", web::get().to(proof));
}

async fn query(visitor @ Visitor { form, frame, .. }: &Visitor) -> Result<CheckQuery, Stop> {
    let mut query = CheckQuery {
        from: date(form, "from").map(|day| start_of(day, frame)),
        to: date(form, "to").map(|day| end_of(day, frame)),
        claim: form.optional("claim"),
        agent: form.optional("agent"),
        recipient: form.optional("recipient"),
        conversation: form.optional("conversation"),
        trace_id: form.optional("trace_id"),
        allowed: form.optional("allowed"),
        altered: form.optional("altered"),
        outcome: form.optional("outcome"),
        q: None,
        search: form.optional("q"),
        recipient_has: None,
        counted: form.optional("counted"),
        reason: form.optional("reason"),
        finding: form.optional("finding"),
        cause: form.optional("cause"),
        untied: form.optional("untied"),
        refused_claim: form.optional("refused_claim"),
        refused_owner: form.optional("refused_owner"),
        declared: form.optional("declared"),
        grant: form.optional("grant"),
        reviewed: form.optional("reviewed"),
        among: None,
        limit: ROWS,
        cursor: cursor(form),
    };
    if let Some(buyer) = query.recipient.take() {
        let theirs = visitor.register.entries_of_buyer(&visitor.permit()?, &buyer).await?;
        // Text that is no buyer's whole name is searched for as a part of a name.
        (query.recipient_has, query.among) = if theirs.is_empty() { (Some(buyer), None) } else { (None, Some(theirs)) };
    }
    Ok(query)
}

impl CheckRecord {
    pub(crate) fn verdict(&self) -> &'static str {
        if self.answer.allowed { "allowed" } else { "refused" }
    }

    pub(crate) fn what_went_out(&self) -> &'static str {
        match self.outcome {
            Some(Sending::Sent) if self.answer.allowed => "sent",
            Some(Sending::Sent) => "sent anyway",
            Some(Sending::NotSent) => "not sent",
            None => "unreported",
        }
    }

    pub(crate) fn opening(&self) -> String {
        self.sent_message.as_deref().or(self.text()).map_or("(erased)".into(), excerpt)
    }

    pub(crate) fn recipient(&self) -> &str {
        self.action.as_ref().and_then(|action| action.recipient.as_deref()).unwrap_or("")
    }
}

#[derive(Template)]
#[template(path = "checks.html")]
struct ChecksPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    found: Option<FoundChecks>,
    total: Option<u64>,
}

impl ChecksPage<'_> {
    fn uses_rarer_filters(&self) -> bool {
        [
            "conversation",
            "trace_id",
            "outcome",
            "altered",
            "reason",
            "finding",
            "cause",
            "untied",
            "refused_claim",
            "refused_owner",
            "declared",
            "grant",
            "reviewed",
        ]
        .iter()
        .any(|name| !self.form.text(name).is_empty())
    }
}

async fn page(visitor: Visitor) -> Shown {
    let (permit, query, form) = (visitor.permit()?, query(&visitor).await?, &visitor.form);
    let found =
        if form.is_valid() { form.attempt(visitor.register.checks(&visitor.permit()?, &query).await) } else { None };
    let total = match &found {
        Some(found) if found.next_cursor.is_none() && query.cursor.text().is_none() => Some(found.items.len() as u64),
        Some(_) => visitor.register.count_checks(&permit, &query).await?,
        None => None,
    };
    form.show(&ChecksPage { frame: &visitor.frame, form, found, total })
}

async fn export(visitor: Visitor) -> Shown {
    let query = query(&visitor).await?;
    visitor.form.insist_on_valid()?;
    Ok(download::csv(
        "checks.csv",
        visitor
            .register
            .clone()
            .into_inner()
            .export_checks(
                &visitor.permit()?,
                query,
                visitor.form.has("for", "spreadsheet").then_some(visitor.frame.zone),
            )
            .await?,
    ))
}

#[derive(Template)]
#[template(path = "receipt.html")]
struct ReceiptPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    check: &'a CheckRecord,
    /// This is the verdict on the words that were sent, if they differ from the words that were checked.
    as_sent: Option<Answer>,
    /// Each claim is as it stood at the check, and comes with its changes since then.
    claims: Vec<(&'a CitedClaim, Vec<ClaimChange>)>,
    /// This is the API key that made the check. It is set only if other keys have had the same name.
    key: Option<ApiKey>,
    verifier_key: String,
}

async fn receipt(visitor: Visitor) -> Shown {
    let permit = visitor.permit()?;
    let check = visitor.register.check_record(&visitor.permit()?, &visitor.segment::<String>()?).await?;
    let mut claims = Vec::new();
    for claim in &check.answer.claims {
        let mut since = changes_since(&visitor, &claim.key, 0).await?;
        since.retain(|change| change.seq > check.answer.ledger.seq);
        claims.push((claim, since));
    }
    let mut keys = visitor.register.all_keys(&permit).await?;
    keys.retain(|key| *key.name == check.agent);
    let key = keys.iter().rfind(|key| key.created_at <= check.answer.checked_at).filter(|_| keys.len() > 1).cloned();
    visitor.form.show(&ReceiptPage {
        frame: &visitor.frame,
        form: &visitor.form,
        as_sent: visitor.register.judge_what_was_sent(&permit, &check).await?,
        check: &check,
        key,
        claims,
        verifier_key: visitor.register.verifier_key(&permit)?,
    })
}

async fn review(visitor: Visitor) -> Shown {
    match super::review::review(&visitor).await? {
        Some(notice) => done(&visitor.frame.address, notice),
        None => receipt(visitor).await,
    }
}

async fn proof(visitor: Visitor) -> Shown {
    let proof = visitor.register.proof(&visitor.permit()?, &visitor.segment::<String>()?).await?;
    Ok(download::attachment(&format!("proof-{}.json", proof.seq)).json(proof))
}
