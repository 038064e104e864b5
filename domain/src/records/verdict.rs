//! What the rules made of a check.

use serde::{Deserialize, Serialize};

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
    }
}

string_enum! {
    /// What to do now. Of several refusals, the earliest here wins.
    Next { Escalate = "escalate", AskPermission = "ask_permission", Revise = "revise", Send = "send" }
}

impl RefusalCode {
    pub fn next(self) -> Next {
        match self {
            Self::Overdue | Self::Unowned | Self::Disputed | Self::UnknownClaim | Self::RetiredClaim => Next::Escalate,
            Self::NoGrant | Self::GrantEnded | Self::PermissionMissing => Next::AskPermission,
            Self::ValueMismatch
            | Self::UnbackedFigure
            | Self::OutOfStock
            | Self::AgeNotStated
            | Self::UnbackedRecommendation => Next::Revise,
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
    }
}

/// A refusal or a gap, and what it is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark<Code> {
    pub code: Code,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<ClaimKey>,
    /// Of the citation, figure or declaration in question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub term: Option<usize>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub working: Option<Working>,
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
    /// One for each that was asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<JudgedTerm>,
    pub refusals: Vec<Remark<RefusalCode>>,
    pub not_evaluated: Vec<Remark<GapCode>>,
}

impl Verdict {
    pub fn next(&self) -> Next {
        self.refusals.iter().map(|refusal| refusal.code.next()).min().unwrap_or(Next::Send)
    }

    /// The indexes of the figures that were refused as unbacked.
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
