//! Forgetting a buyer.

use super::{Context, Decided, record};
use crate::domain::ledger::entry::{Change, EntryType};
use crate::domain::records::grant::Grant;

/// A grant whose holder is forgotten ends too.
pub(super) fn erase(cx: &Context) -> Decided {
    let erased = cx.state.erasable.clone();
    let held =
        cx.state.grants.all().filter(|grant| erased.binary_search(&grant.seq).is_ok() && grant.revoked_at.is_none());
    let mut grants: Vec<Grant> =
        held.map(|grant| Grant { revoked_at: Some(cx.now), holder: None, ..grant.clone() }).collect();
    grants.sort_by_key(|grant| grant.seq);
    record(EntryType::Erasure, Change { erased, grants, ..Change::default() })
}

/// Whose personal text an erasure removes.
#[derive(Clone, Debug)]
pub enum Whom {
    /// As a recipient and as a holder: they are the same person.
    Buyer(String),
    Conversation(String),
}
