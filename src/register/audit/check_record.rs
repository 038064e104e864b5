//! A past check, with the message that was really sent and a person's review of the verdict.

use std::sync::Arc;

use serde::Serialize;
use utoipa::openapi::{ObjectBuilder, OneOfBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::error::Result;
use crate::store::Connection;
use crate::store::tables::checks::StoredCheck;
use crate::store::tables::{ledger, reviews};
use domain::answers::check::Answer;
use domain::answers::claim::Audience;
use domain::ledger::entry::{Entry, Personal};
use domain::records::check::Cited;
use domain::records::outcome::Sending;
use domain::records::review::{Review, ReviewVerdict};
use domain::request::{Action, Citation, OrShorthand, OtherFigure, Reduction};
use domain::types::actor::Actor;
use domain::types::ids::{CHECK_PREFIX, numbered_id};
use domain::types::names::Note;
use domain::types::time::Time;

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

    /// Returns the message, or the action's description if there was no message.
    pub fn text(&self) -> Option<&str> {
        self.action.as_ref().map(|action| action.message.as_deref().unwrap_or(&action.description))
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Review)]
pub struct ReviewView {
    pub check_id: String,
    pub verdict: ReviewVerdict,
    /// Null once erased.
    pub note: Option<Note>,
    pub by: Actor,
    pub at: Time,
}

impl ReviewView {
    pub(super) fn of(entry: Entry, personal: Option<Personal>) -> Option<Self> {
        let (Review { check_seq, verdict }, note) = (entry.change.review?, personal.and_then(|personal| personal.note));
        Some(Self { check_id: numbered_id(CHECK_PREFIX, check_seq), verdict, note, by: entry.actor, at: entry.at })
    }
}

/// Gives each check its latest review.
pub(super) async fn attach_reviews(db: &mut Connection, checks: &mut [CheckRecord]) -> Result<()> {
    let latest = reviews::latest_of(db, checks.iter().map(|check| check.answer.ledger.seq)).await?;
    for line in ledger::lines_at(db, latest).await? {
        let (entry, personal) = line.open()?;
        if let Some(review) = ReviewView::of(entry, personal)
            && let Some(check) = checks.iter_mut().find(|check| check.answer.check_id == review.check_id)
        {
            check.review = Some(review);
        }
    }
    Ok(())
}
