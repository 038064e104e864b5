//! Exports the ledger, the checks and the claims as streams.
//! Each chunk is one short query, so no export holds a transaction open.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono_tz::Tz;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::check_query::CheckQuery;
use super::check_record::CheckRecord;
use super::viewer::Viewer;
use crate::auth::permits::{Permit, may};
use crate::error::{Error, Result};
use crate::import::cells;
use crate::import::cells::tiers;
use crate::register::Register;
use crate::register::claims::ClaimQuery;
use crate::register::paging::{Cursor, Limit};
use crate::store::tables::{claims, ledger};
use domain::answers::claim::{Audience, CitedClaim, ClaimView};
use domain::claim::value::{Cells, Qualifiers};
use domain::limits;
use domain::request::Citation;
use domain::types::names::ClaimKey;

const CLAIM_COLUMNS: &str = "key,statement,value,currency,per,owner,last_checked,review_interval,\
    type,unit,quantity,commit_within,expires_at,subject,tags,evidence_url,state,due_at,checked_by,version,aliases,\
    tier_mode,tiers,at_most,use,customer,next_from,next_value,next_tiers,next_announced,\
    tax,at_least,min_quantity,applies_to,min_order\r\n";
const CHECK_COLUMNS: &str = "check_id,checked_at,agent,recipient,conversation,allowed,refusals,outcome,altered,erased,\
    claim,state,value,quoted,owner,version,last_checked_at,checked_by,description,message,sent_message,seq,customer\r\n";

/// The first page is read before the stream is returned, so an early failure is an error and not a cut-off file.
/// A page's pieces are made only as they are sent, since one check can give 200 rows that each hold its message.
async fn chunks<Place: 'static, Pieces, Next>(
    heading: &str,
    start: Place,
    next: impl Fn(Place) -> Next + 'static,
) -> Result<Export>
where
    Pieces: IntoIterator<Item = Result<Vec<u8>>> + 'static,
    Next: Future<Output = Result<(Pieces, Option<Place>)>> + 'static,
{
    let (first, place) = next(start).await?;
    let rest = stream::try_unfold(place, move |place| {
        let page = place.map(&next);
        async move {
            match page {
                Some(page) => page.await.map(|(pieces, place)| Some((stream::iter(pieces), place))),
                None => Ok(None),
            }
        }
    });
    let all = stream::iter([Ok(heading.as_bytes().to_vec())]).chain(stream::iter(first)).chain(rest.try_flatten());
    Ok(all.try_filter(|piece| std::future::ready(!piece.is_empty())).boxed_local())
}

pub(crate) fn csv(rows: impl Iterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let failed = |error: &dyn std::error::Error| Error::Unavailable(format!("CSV could not be written: {error}"));
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    for row in rows {
        writer
            .write_record(row.iter().map(|cell| cells::kept_as_text(cell).into_owned()))
            .map_err(|error| failed(&error))?;
    }
    writer.into_inner().map_err(|error| failed(&error))
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

fn claim_row(claim: &ClaimView) -> Vec<String> {
    let Cells { value, currency, per, unit, quantity, qualifiers: Qualifiers { tiers, at_most, at_least, tax } } =
        claim.value.get().map(|value| value.cells()).unwrap_or_default();
    let next = claim.next.as_ref();
    let (next_value, next_tiers) =
        claim.value.get().zip(next).map(|(now, next)| tiers::next_as_text(now, &next.value)).unwrap_or_default();
    vec![
        claim.key.to_string(),
        claim.statement.to_string(),
        value,
        cell(currency),
        cell(per),
        cell(claim.owner.as_ref()),
        cell(claim.last_checked_at),
        claim.review_interval.to_string(),
        cell(claim.value.get().map(|value| value.value_type())),
        cell(unit),
        cell(quantity),
        cell(claim.commit_within),
        cell(claim.expires_at),
        cell(claim.subject.as_ref()),
        cells::tags_as_text(&claim.tags),
        cell(claim.evidence_url.as_ref()),
        claim.state.to_string(),
        cell(claim.due_at),
        cell(claim.checked_by.as_ref()),
        claim.version.to_string(),
        cells::tags_as_text(&claim.aliases),
        cell(tiers.as_ref().or(next.and_then(|next| next.value.price()?.tiers.as_ref())).map(|tiers| tiers.mode)),
        cell(tiers.map(|tiers| tiers::as_text(&tiers, "; "))),
        cell(at_most.then_some(true)),
        cell(claim.r#use),
        cell(claim.customer.as_ref()),
        cell(next.map(|next| next.from)),
        next_value,
        next_tiers,
        cell(next.map(|next| next.announced)),
        cell(tax),
        cell(at_least.then_some(true)),
        cell(claim.conditions.min_quantity),
        cells::tags_as_text(&claim.conditions.applies_to),
        cell(claim.conditions.min_order),
    ]
}

/// Gives a row for each key that the check cited, known or not, and for each that the reader found.
/// A check with no key still has one row.
fn check_rows(record: CheckRecord) -> impl Iterator<Item = Vec<String>> {
    let (answer, mut keys) = (&record.answer, Vec::new());
    for key in record.citations.iter().flat_map(Citation::keys) {
        keys.extend(Some(Some(key)).filter(|key| !keys.contains(key)));
    }
    keys.extend(answer.claims.iter().filter(|claim| !claim.cited).map(|claim| Some(&claim.key)));
    keys.extend(keys.is_empty().then_some(None));
    let keys: Vec<Option<ClaimKey>> = keys.into_iter().map(Option::<&ClaimKey>::cloned).collect();
    keys.into_iter().map(move |key| check_row(&record, key.as_ref()))
}

fn check_row(record: &CheckRecord, key: Option<&ClaimKey>) -> Vec<String> {
    let (answer, action) = (&record.answer, record.action.as_ref());
    let refusals: Vec<&str> = answer.refusals.iter().map(|refusal| refusal.code.as_str()).collect();
    let claim = answer.claims.iter().find(|claim| Some(&claim.key) == key);
    vec![
        answer.check_id.clone(),
        answer.checked_at.to_string(),
        record.agent.clone(),
        cell(action.and_then(|action| action.recipient.as_ref())),
        cell(action.and_then(|action| action.conversation.as_ref())),
        answer.allowed.to_string(),
        refusals.join(" "),
        record.outcome.map_or("unreported", |outcome| outcome.as_str()).to_owned(),
        record.altered.to_string(),
        record.erased.to_string(),
        cell(key),
        cell(claim.map(|claim| claim.state)),
        cell(claim.and_then(|claim| claim.display.as_ref())),
        cell(record.citations.iter().filter(|cited| Some(&cited.key) == key).find_map(|cited| cited.quoted.as_ref())),
        cell(claim.and_then(|claim| claim.owner.as_ref())),
        cell(claim.map(|claim| claim.version)),
        cell(claim.and_then(|claim| claim.last_checked_at)),
        cell(claim.and_then(|claim| claim.checked_by.as_ref())),
        cell(action.map(|action| &action.description)),
        cell(action.and_then(|action| action.message.as_ref())),
        cell(record.sent_message.as_ref()),
        answer.ledger.seq.to_string(),
        cell(action.and_then(|action| action.customer.as_ref())),
    ]
}

const SPREADSHEET_COLUMNS: &str = "Check,Time,Time zone,Agent,Buyer,Conversation,Customer,Verdict,Refused for,What went out,\
    Message,Sent instead,Claims as they stood\r\n";

/// Returns the check's one row in the layout for people, with a time that a spreadsheet recognises.
fn spreadsheet_row(record: &CheckRecord, zone: Tz) -> Vec<String> {
    let (answer, action) = (&record.answer, record.action.as_ref());
    let refusals: BTreeSet<String> =
        answer.refusals.iter().map(|refusal| refusal.code.as_str().replace('_', " ")).collect();
    let stood = |claim: &CitedClaim| {
        format!("{} ({}): {}, {}", claim.statement, claim.key, cell(claim.display.as_ref()), claim.state)
    };
    vec![
        answer.check_id.clone(),
        answer.checked_at.utc().with_timezone(&zone).format("%Y-%m-%d %H:%M:%S").to_string(),
        zone.name().to_owned(),
        record.agent.clone(),
        cell(action.and_then(|action| action.recipient.as_ref())),
        cell(action.and_then(|action| action.conversation.as_ref())),
        cell(action.and_then(|action| action.customer.as_ref())),
        if answer.allowed { "allowed" } else { "refused" }.to_owned(),
        Vec::from_iter(refusals).join(", "),
        record.outcome.map_or("unreported", |outcome| outcome.as_str()).replace('_', " "),
        record.text().unwrap_or("(erased)").to_owned(),
        record.sent_messages.join("\n\n"),
        answer.claims.iter().map(stood).collect::<Vec<_>>().join("\n"),
    ]
}

pub type Export = stream::LocalBoxStream<'static, Result<Vec<u8>>>;

impl Register {
    /// The export runs to the live end of the ledger, so that it holds every erasure that emptied one of its lines.
    pub async fn export_ledger(self: Arc<Self>, _: &Permit<may::Audit>, after: u64) -> Result<Export> {
        let next = move |after| {
            let register = self.clone();
            async move {
                let lines = ledger::lines_after(&mut register.db().await?, after).await?;
                let mut chunk = Vec::new();
                for line in &lines {
                    serde_json::to_writer(&mut chunk, line)?;
                    chunk.push(b'\n');
                }
                Ok(([Ok(chunk)], lines.last().map(|last| last.seq)))
            }
        };
        chunks("", after, next).await
    }

    /// With a zone, the file is laid out for a spreadsheet, and starts with the mark by which Excel knows UTF-8.
    pub async fn export_checks(
        self: Arc<Self>,
        _: &Permit<may::Audit>,
        query: CheckQuery,
        zone: Option<Tz>,
    ) -> Result<Export> {
        let rows = move |record: CheckRecord| -> Box<dyn Iterator<Item = Vec<String>>> {
            match zone {
                Some(zone) => Box::new(std::iter::once(spreadsheet_row(&record, zone))),
                None => Box::new(check_rows(record)),
            }
        };
        let heading = zone.map_or(CHECK_COLUMNS.to_owned(), |_| format!("\u{feff}{SPREADSHEET_COLUMNS}"));
        let next = move |query: CheckQuery| {
            let register = self.clone();
            async move {
                let found = register.find_checks(&query, &Viewer::Everything(Audience::Staff)).await?;
                let cursor = found.next_cursor.and_then(|cursor| Cursor::try_from(cursor).ok());
                Ok((
                    found.items.into_iter().flat_map(rows).map(|row| csv(std::iter::once(row))),
                    cursor.map(|cursor| CheckQuery { cursor, from: found.from, to: found.to, ..query }),
                ))
            }
        };
        chunks(&heading, CheckQuery { limit: Limit::of(limits::SCAN_PAGE), ..query }, next).await
    }

    pub async fn export_claims(
        self: Arc<Self>,
        permit: &Permit<may::ReadThePast>,
        query: ClaimQuery,
    ) -> Result<Export> {
        let (now, start) = (self.moment(permit, query.as_of)?, query.cursor.text().unwrap_or("").to_owned());
        let next = move |after: String| {
            let (register, query) = (self.clone(), query.clone());
            async move {
                let found = claims::list(
                    &mut register.db().await?,
                    &query.filter(Audience::Staff),
                    now,
                    Some(&after),
                    limits::PAGE_MAX,
                )
                .await?;
                let rows = found.iter().map(|resolved| claim_row(&ClaimView::of(resolved, Audience::Staff, now)));
                Ok(([csv(rows)], found.last().map(|last| last.claim.key.to_string())))
            }
        };
        chunks(CLAIM_COLUMNS, start, next).await
    }
}
