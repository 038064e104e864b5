//! The filters by which past checks can be searched.

use serde::Deserialize;
use utoipa::IntoParams;

use crate::register::paging::{Cursor, Limit};
use crate::store::tables::checks::{CheckFilter, IndexTerm, SeqRange};
use domain::records::outcome::Sending;
use domain::records::ties::Cause;
use domain::records::verdict::{RefusalCode, StoppedAs};
use domain::types::names::{ClaimKey, Email};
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
    pub(super) fn filter(&self, period: Option<SeqRange>) -> CheckFilter<'_> {
        let terms = [
            self.trace_id.as_deref().map(IndexTerm::Trace),
            self.conversation.as_deref().map(IndexTerm::Conversation),
            self.grant.as_deref().map(IndexTerm::Grant),
            self.recipient.as_deref().map(IndexTerm::Buyer),
            self.refused_claim.as_deref().map(IndexTerm::RefusedClaim),
            self.claim.as_deref().map(IndexTerm::Claim),
            self.refused_owner.as_deref().map(IndexTerm::RefusedOwner),
            self.untied.as_deref().map(IndexTerm::Untied),
            self.cause.map(IndexTerm::Cause),
            self.reason.map(IndexTerm::Reason),
        ];
        let outcome = self.outcome.map(|outcome| match outcome {
            OutcomeFilter::Sent => Some(Sending::Sent),
            OutcomeFilter::NotSent => Some(Sending::NotSent),
            OutcomeFilter::Unreported => None,
        });
        CheckFilter {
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
