//! A verdict is what the rules made of a check.

use serde::{Deserialize, Serialize};

use super::formula::Formula;
use super::quote::Quote;
use super::snapshot::Snapshot;
use super::ties::Basis;
use super::working::Working;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::ClaimKey;
use crate::types::serde_text::string_enum;
use crate::types::time::Time;

string_enum! {
    RefusalCode {
        Overdue = "overdue",
        Unowned = "unowned",
        Disputed = "disputed",
        UnknownClaim = "unknown_claim",
        RetiredClaim = "retired_claim",
        ValueMismatch = "value_mismatch",
        UnbackedFigure = "unbacked_figure",
        OutOfStock = "out_of_stock",
        AgeNotStated = "age_not_stated",
        UnbackedRecommendation = "unbacked_recommendation",
        NoGrant = "no_grant",
        GrantEnded = "grant_ended",
        PermissionMissing = "permission_missing",
        UnbackedPromise = "unbacked_promise",
        TooLong = "too_long",
    }
}

string_enum! {
    /// `wrong`: it is certain what was meant, and usable claims contradict it. `unclear`: anything else that is not backed.
    Finding { Wrong = "wrong", Unclear = "unclear" }
}

string_enum! {
    /// Why a whole check was refused: the first of these that holds. `unusable` is overdue, unowned or disputed.
    StoppedAs { Wrong = "wrong", Unusable = "unusable", Unclear = "unclear", Other = "other" }
}

string_enum! {
    /// What to do now. Of several refusals, the earliest here wins.
    Next { Escalate = "escalate", AskPermission = "ask_permission", Revise = "revise", Send = "send" }
}

impl RefusalCode {
    pub const UNUSABLE: [Self; 3] = [Self::Overdue, Self::Unowned, Self::Disputed];

    pub fn next(self) -> Next {
        match self {
            Self::Overdue | Self::Unowned | Self::Disputed | Self::UnknownClaim | Self::RetiredClaim => Next::Escalate,
            Self::NoGrant | Self::GrantEnded | Self::PermissionMissing => Next::AskPermission,
            Self::ValueMismatch
            | Self::UnbackedFigure
            | Self::OutOfStock
            | Self::AgeNotStated
            | Self::UnbackedRecommendation
            | Self::UnbackedPromise
            | Self::TooLong => Next::Revise,
        }
    }
}

string_enum! {
    GapCode {
        NoClaims = "no_claims",
        UnknownClaim = "unknown_claim",
        RetiredClaim = "retired_claim",
        RefreshFailed = "refresh_failed",
        Arithmetic = "arithmetic",
        DeclaredFigure = "declared_figure",
        Percentage = "percentage",
        NoMessage = "no_message",
        Wording = "wording",
        RecordFigure = "record_figure",
        BuyerFigure = "buyer_figure",
        ReaderFailed = "reader_failed",
    }
}

/// A refusal or a gap, and what it is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark<Code> {
    pub code: Code,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<ClaimKey>,
    /// This is the index of the citation, figure or declaration that the remark is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub term: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub promise: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<Finding>,
}

/// A money figure of the text, as the claims settle it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgedFigure {
    pub index: usize,
    pub amount: Amount,
    pub currency: Option<Currency>,
    pub backed_by: Vec<ClaimKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// Only rules 2 give a working.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub working: Option<Working>,
    /// This step of the citations backs the figure, or is what the figure should have been.
    /// It is set only where the reader's own formula does not serve.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<Formula>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JudgedTerm {
    pub backed_by: Vec<ClaimKey>,
    pub basis: Option<Basis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub allowed: bool,
    pub send_by: Option<Time>,
    pub claims: Vec<Snapshot>,
    pub figures: Vec<JudgedFigure>,
    /// There is one result for each of the check's terms.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<JudgedTerm>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub promises: Vec<JudgedTerm>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
    pub refusals: Vec<Remark<RefusalCode>>,
    pub not_evaluated: Vec<Remark<GapCode>>,
}

impl Verdict {
    pub fn next(&self) -> Next {
        self.refusals.iter().map(|refusal| refusal.code.next()).min().unwrap_or(Next::Send)
    }

    /// Returns `None` if the check was allowed.
    pub fn stopped_as(&self) -> Option<StoppedAs> {
        let each = self.refusals.iter().map(|refusal| match refusal.finding {
            Some(Finding::Wrong) => StoppedAs::Wrong,
            Some(Finding::Unclear) => StoppedAs::Unclear,
            None if RefusalCode::UNUSABLE.contains(&refusal.code) => StoppedAs::Unusable,
            None => StoppedAs::Other,
        });
        each.min()
    }

    /// Returns the indexes of the figures that were refused as unbacked.
    pub fn unbacked(&self) -> impl Iterator<Item = usize> {
        self.refusals
            .iter()
            .filter(|refusal| refusal.code == RefusalCode::UnbackedFigure)
            .filter_map(|refusal| refusal.index)
    }

    pub fn claim(&self, key: &ClaimKey) -> Option<&Snapshot> {
        self.claims.iter().find(|claim| claim.key == *key)
    }
}
