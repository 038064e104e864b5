//! Finding past checks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, OneOfBuilder, RefOr, Schema, Type};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use super::reviews::{self, ReviewView};
use super::text_search::TextSearch;
use super::viewer::Viewer;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::paging::{Cursor, Limit, Page};
use crate::store::tables::checks::{self, Filter, Span, StoredCheck, Term};
use crate::store::tables::ledger;
use domain::answers::check::Answer;
use domain::answers::claim::Audience;
use domain::limits;
use domain::records::check::Cited;
use domain::records::outcome::Sending;
use domain::records::ties::Cause;
use domain::records::verdict::{RefusalCode, StoppedAs};
use domain::request::{Action, Citation, OrShorthand, OtherFigure, Reduction};
use domain::types::ids::{CHECK_PREFIX, id_number};
use domain::types::names::{ClaimKey, Email};
use domain::types::rejection::Rejection;
use domain::types::serde_text::string_enum;
use domain::types::time::Time;

string_enum! {
    OutcomeFilter { Sent = "sent", NotSent = "not_sent", Unreported = "unreported" }
}

string_enum! {
    /// Whether it has a review, or which verdict its latest has.
    ReviewFilter { Yes = "true", No = "false", Right = "right", FalseAlarm = "false_alarm", Missed = "missed" }
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct CheckQuery {
    /// Inclusive. With `q`, `search` or `recipient_has` it defaults to 30 days before `to`.
    #[param(inline)]
    pub from: Option<Time>,
    /// Exclusive.
    #[param(inline)]
    pub to: Option<Time>,
    /// A key that the check cited or used, or that a refused figure was tied to.
    #[param(inline)]
    pub claim: Option<ClaimKey>,
    pub agent: Option<String>,
    /// In any letter case.
    pub recipient: Option<String>,
    pub conversation: Option<String>,
    /// From the `traceparent` header of the check.
    pub trace_id: Option<String>,
    pub allowed: Option<bool>,
    pub altered: Option<bool>,
    #[param(inline)]
    pub outcome: Option<OutcomeFilter>,
    /// Text in the message, in any letter case. Or a whole text of `metadata`, or the trace id.
    pub q: Option<String>,
    /// Words in the message, the buyer, the conversation, `metadata`, the trace id or a claim's statement, with or without accents. All must occur.
    pub search: Option<String>,
    /// Part of the recipient.
    pub recipient_has: Option<String>,
    /// With `true`, exactly the checks that the report of this period counts in `would_have_stopped`.
    pub counted: Option<bool>,
    /// Refused for this reason.
    #[param(inline)]
    pub reason: Option<RefusalCode>,
    /// Refused with this finding, as the report's `by_finding` sorts them.
    #[param(inline)]
    pub finding: Option<StoppedAs>,
    /// Refused for a figure with this cause.
    #[param(inline)]
    pub cause: Option<Cause>,
    /// Refused for this figure, which was tied to nothing. It is a `name` from the report's `untied`.
    pub untied: Option<String>,
    /// Refused over this claim.
    #[param(inline)]
    pub refused_claim: Option<ClaimKey>,
    /// Refused over a claim of this owner.
    #[param(inline)]
    pub refused_owner: Option<Email>,
    /// Whether it declared `other_figures`.
    pub declared: Option<bool>,
    /// Made under this grant.
    pub grant: Option<String>,
    #[param(inline)]
    pub reviewed: Option<ReviewFilter>,
    /// Only the checks among these entries.
    #[serde(skip)]
    pub among: Option<Vec<u64>>,
    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

impl CheckQuery {
    fn filter(&self, period: Option<Span>) -> Filter<'_> {
        let terms = [
            self.trace_id.as_deref().map(Term::Trace),
            self.conversation.as_deref().map(Term::Conversation),
            self.grant.as_deref().map(Term::Grant),
            self.recipient.as_deref().map(Term::Buyer),
            self.refused_claim.as_deref().map(Term::RefusedClaim),
            self.claim.as_deref().map(Term::Claim),
            self.refused_owner.as_deref().map(Term::RefusedOwner),
            self.untied.as_deref().map(Term::Untied),
            self.cause.map(Term::Cause),
            self.reason.map(Term::Reason),
        ];
        let outcome = self.outcome.map(|outcome| match outcome {
            OutcomeFilter::Sent => Some(Sending::Sent),
            OutcomeFilter::NotSent => Some(Sending::NotSent),
            OutcomeFilter::Unreported => None,
        });
        Filter {
            terms: terms.into_iter().flatten().collect(),
            agent: self.agent.as_deref(),
            allowed: self.allowed,
            declared: self.declared,
            altered: self.altered,
            outcome,
            finding: self.finding,
            is_reviewed: self.reviewed.map(|reviewed| reviewed != ReviewFilter::No),
            reviewed_as: self.reviewed.and_then(|reviewed| reviewed.as_str().parse().ok()),
            among: self.among.as_deref(),
            counted_in: period.filter(|_| self.counted == Some(true)),
        }
    }
}

/// The answer as it was given, with what was asked, what went out, and the values that were withheld.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CheckRecord {
    #[serde(flatten)]
    pub answer: Answer,
    pub agent: String,
    #[schema(schema_with = recorded_action)]
    pub action: Option<Action>,
    pub citations: Vec<Citation>,
    pub other_figures: Vec<OtherFigure>,
    /// The grant that the recipient held, if the action named one.
    pub grant: Option<String>,
    /// Null until the agent reports it.
    pub outcome: Option<Sending>,
    pub outcome_at: Option<Time>,
    /// The buyer was given a holding line, and the agent gave up.
    pub held: bool,
    /// The last of `sent_messages`.
    pub sent_message: Option<String>,
    /// Each text that was reported as sent and differs from the checked one, oldest first.
    pub sent_messages: Vec<String>,
    pub altered: bool,
    pub erased: bool,
    /// The SHA-256 of the `context`, as compact JSON. Null if there was none, or once erased.
    pub context_sha256: Option<String>,
    /// From the `traceparent` header. Null if there was none, or once erased.
    pub trace_id: Option<String>,
    /// The latest.
    pub review: Option<ReviewView>,
}

/// A request may leave the description out. A record always has one, though it may be empty.
fn recorded_action() -> RefOr<Schema> {
    let mut action = Action::schema();
    if let RefOr::T(Schema::Object(fields)) = &mut action {
        fields.required.push("description".into());
    }
    OneOfBuilder::new()
        .item(ObjectBuilder::new().schema_type(Type::Null))
        .item(action)
        .description(Some("Null once erased."))
        .into()
}

impl CheckRecord {
    pub(super) fn of(stored: StoredCheck, audience: Audience) -> Result<Option<Self>> {
        let (sent_messages, StoredCheck { line, outcome, .. }) = (stored.sent_messages()?, stored);
        let (entry, personal) = line.open()?;
        let texts = personal.and_then(|personal| personal.check).map(Arc::unwrap_or_clone);
        let Some((answer, check)) = Answer::of(&entry, &line.hash, texts.as_ref(), audience).zip(entry.change.check)
        else {
            return Ok(None);
        };
        let citations = Arc::unwrap_or_clone(check.asked).citations.into_iter().enumerate().map(|(index, cited)| {
            let quoted = texts.as_ref().and_then(|texts| texts.quoted.get(index)?.clone());
            let less = cited
                .less
                .iter()
                .map(|key| OrShorthand(Reduction { key: key.clone(), percent: cited.percent_of(key) }))
                .collect();
            let Cited { key, quantity, plus, periods, at, .. } = cited;
            Citation { key, quoted, quantity, less, plus, periods, at }
        });
        Ok(Some(Self {
            answer,
            review: None,
            agent: entry.actor.name().to_owned(),
            citations: citations.collect(),
            grant: check.findings.grant,
            context_sha256: texts.as_ref().and_then(|texts| texts.context_sha256.clone()),
            trace_id: texts.as_ref().and_then(|texts| texts.trace_id.clone()),
            outcome: outcome.as_ref().map(|outcome| outcome.outcome),
            outcome_at: outcome.as_ref().map(|outcome| outcome.at),
            held: outcome.as_ref().is_some_and(|outcome| outcome.held),
            altered: outcome.is_some_and(|outcome| outcome.is_altered()),
            sent_message: sent_messages.last().cloned(),
            sent_messages,
            erased: texts.is_none(),
            other_figures: texts.iter().flat_map(|texts| texts.other_figures.clone()).map(Into::into).collect(),
            action: texts.map(|texts| texts.action.into()),
        }))
    }

    /// The message, or the description where there was none.
    pub fn text(&self) -> Option<&str> {
        self.action.as_ref().map(|action| action.message.as_deref().unwrap_or(&action.description))
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FoundChecks {
    pub items: Vec<CheckRecord>,
    /// After a text search, or where checks are very large, a page may be short and still have a next one.
    pub next_cursor: Option<String>,
    /// The period that was covered. Null where it is open.
    pub from: Option<Time>,
    pub to: Option<Time>,
}

impl Register {
    /// Newest first.
    pub async fn checks(&self, permit: &Permit<may::ReadChecks>, query: &CheckQuery) -> Result<FoundChecks> {
        self.find_checks(query, &self.viewer(permit).await?).await
    }

    pub(crate) async fn find_checks(&self, query: &CheckQuery, viewer: &Viewer) -> Result<FoundChecks> {
        viewer.may_ask(query)?;
        let needle = TextSearch::of(query);
        let to = query.to.or_else(|| needle.as_ref().map(|_| self.end_of_now()));
        let from = query.from.or(to.filter(|_| needle.is_some()).map(|to| to - limits::DEFAULT_PERIOD));
        period_fits(from, to)?;
        let before = query.cursor.number()?.unwrap_or(u64::MAX);
        let period = checks::span(&mut self.db().await?, from, query.to).await?;
        let mut span = period.map(|span| Span { last: span.last.min(before.saturating_sub(1)), ..span });
        let (mut filter, mut found, mut looked_at) = (query.filter(period), Vec::new(), 0);
        if viewer.is_an_owner() {
            span = span.filter(|_| query.allowed != Some(true));
            filter.allowed = Some(false);
        }
        let mut bytes_found = 0;
        while let Some(left) = span.filter(|left| left.first <= left.last && found.len() < query.limit.probe()) {
            if looked_at >= limits::SEARCH_CHECKS || bytes_found >= limits::PAGE_BYTES {
                return Ok(FoundChecks {
                    items: found,
                    next_cursor: Some(Cursor::at(&(left.last + 1).to_string())),
                    from,
                    to,
                });
            }
            let wanted = if needle.is_some() || viewer.is_an_owner() {
                limits::SCAN_PAGE
            } else {
                limits::SCAN_PAGE.min(query.limit.probe() - found.len())
            };
            let mut db = self.db().await?;
            let matching = checks::find(&mut db, &filter, left, wanted).await?;
            let ((seqs, bytes), found_before) = (ledger::newest_that_fit(&mut db, &matching).await?, found.len());
            let stored = checks::load(&mut db, &seqs).await?.into_iter();
            let stored = stored.filter(|stored| needle.as_ref().is_none_or(|needle| needle.may_find(stored)));
            let records = stored.filter_map(|stored| CheckRecord::of(stored, viewer.audience()).transpose());
            let mut records = records.collect::<Result<Vec<_>>>()?;
            // Before the search, which must not find what the viewer may not see.
            viewer.narrow(&mut db, &mut records).await?;
            records.retain(|record| needle.as_ref().is_none_or(|needle| needle.finds(record)));
            if viewer.audience() == Audience::Staff {
                reviews::attach(&mut db, &mut records).await?;
            }
            found.append(&mut records);
            looked_at += seqs.len();
            bytes_found += bytes * (found.len() - found_before) as u64 / seqs.len().max(1) as u64;
            span = seqs
                .last()
                .filter(|_| matching.len() == wanted || seqs.len() < matching.len())
                .map(|oldest| Span { last: oldest - 1, ..left });
        }
        let Page { items, next_cursor } = Page::cut(found, query.limit, |record| record.answer.ledger.seq.to_string());
        Ok(FoundChecks { items, next_cursor, from, to })
    }

    /// On all pages together. `None` for a text search, which would have to read every check.
    pub async fn count_checks(&self, _: &Permit<may::Audit>, query: &CheckQuery) -> Result<Option<u64>> {
        let mut db = self.db().await?;
        Ok(match checks::span(&mut db, query.from, query.to).await? {
            _ if TextSearch::of(query).is_some() => None,
            Some(span) => Some(checks::count(&mut db, &query.filter(Some(span)), span).await?),
            None => Some(0),
        })
    }

    /// `to` is exclusive, and a period that ends now must hold what was recorded this microsecond.
    pub(crate) fn end_of_now(&self) -> Time {
        Time(self.now().0 + 1)
    }

    pub async fn check_record(&self, permit: &Permit<may::ReadChecks>, id: &str) -> Result<CheckRecord> {
        let viewer = self.viewer(permit).await?;
        let check = self.find_check(&viewer, id).await?;
        if viewer.is_an_owner() && check.answer.allowed {
            return Err(Rejection::forbidden("An owner may read only the checks that were refused.").into());
        }
        Ok(check)
    }

    pub(super) async fn find_check(&self, viewer: &Viewer, id: &str) -> Result<CheckRecord> {
        let (missing, mut db) = (|| Rejection::missing("check", id), self.db().await?);
        let stored = checks::load(&mut db, &[id_number(CHECK_PREFIX, id).ok_or_else(missing)?]).await?.pop();
        let mut found = vec![CheckRecord::of(stored.ok_or_else(missing)?, Audience::Staff)?.ok_or_else(missing)?];
        viewer.narrow(&mut db, &mut found).await?;
        reviews::attach(&mut db, &mut found).await?;
        Ok(found.pop().ok_or_else(|| Rejection::forbidden("This check concerns none of your claims."))?)
    }
}

pub(crate) fn period_fits(from: Option<Time>, to: Option<Time>) -> Result<(), Rejection> {
    if from.zip(to).is_some_and(|(from, to)| from > to) {
        Err(Rejection::invalid("from", "it is later than `to`, the end of the period. Swap them."))
    } else {
        Ok(())
    }
}
