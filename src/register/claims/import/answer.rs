//! The answer that says what an import did, or would do.

use std::collections::BTreeMap;

use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::import::Notice;
use crate::register::claims::history::FieldChange;
use domain::decide::work::Totals;
use domain::types::names::ClaimKey;
use domain::types::prose::counted;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Imported {
    /// These three count claims, not rows.
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// Of those created or updated, how many have no check that counts, and so are overdue.
    pub unconfirmed: usize,
    /// Of those unconfirmed, how many only a person can confirm, because something puts them in doubt.
    pub in_doubt: usize,
    /// Of those created or updated, how many have no owner who can confirm them.
    pub unowned: usize,
    /// Of the same, how many were last checked too long ago, or have expired.
    pub overdue: usize,
    /// Of those updated, how many change each field other than the value, such as `owner`.
    pub fields_changed: BTreeMap<&'static str, usize>,
    /// Of the claims that it changes, as they are now and as they are to be.
    #[serde(skip)]
    pub fingerprint: [u8; 32],
    /// The ledger's last entry before it was written, and after.
    #[serde(skip)]
    pub entries: (u64, u64),
    /// Claims that lose their confirmation, because the file shows that they are not for sale.
    pub withdrawn: usize,
    /// Claims that `prune` retires, because the file no longer lists them, and the first hundred of their keys.
    pub retired: usize,
    pub retired_keys: Vec<ClaimKey>,
    /// Of those updated, how many have a price that falls under half or rises over double. Each has a warning.
    pub far: usize,
    pub warnings: Vec<Notice>,
    pub dry_run: bool,
    /// The first hundred claims that change.
    pub changes: Vec<ImportedChange>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportedChange {
    pub row: usize,
    pub key: ClaimKey,
    /// The value until now. Null for a new claim.
    pub from: Option<String>,
    pub to: String,
    pub confirmed: bool,
    /// Why only a person can confirm it. For prose, this has the sentence that it was read from.
    pub doubt: Option<String>,
    /// The price falls under half or rises over double.
    pub far: bool,
    /// What else changes in an existing claim.
    pub also: Vec<FieldChange>,
    #[serde(skip)]
    pub size: f64,
}

impl Imported {
    /// Keeps only the largest changes, largest first. Changes of equal size stay in the order of their rows.
    pub(super) fn keep_the_largest(&mut self, changes: usize) {
        self.changes.sort_by(|one, other| other.size.total_cmp(&one.size));
        self.changes.truncate(changes);
    }

    /// Replaces the planned counts with what was really written, and warns of the rows that were left out.
    pub(super) fn take_in(&mut self, written: Totals) {
        (self.created, self.updated) =
            (written.claims_created, written.claims_changed.saturating_sub(self.withdrawn + self.retired));
        let notice = |row, detail| Notice { row, column: None, detail };
        self.warnings.extend(written.left_out.into_iter().map(|(row, detail)| notice(Some(row), detail)));
        if written.left_out_unlisted > 0 {
            let detail = format!("The same holds for {}.", counted(written.left_out_unlisted, "more row"));
            self.warnings.push(notice(None, detail));
        }
    }

    pub(super) fn note(&mut self, key: &ClaimKey, version: u64, becomes: &str) {
        let hasher = Sha256::new_with_prefix(self.fingerprint).chain_update(version.to_be_bytes());
        self.fingerprint = hasher.chain_update(&**key).chain_update(becomes).finalize().into();
    }
}
