//! Erases the personal text of a buyer, of a conversation or of chosen checks.

use crate::decide::{Command, Context, Decided, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::ledger::state::{Erasable, Whom};
use crate::records::grant::Grant;

pub struct Erase(pub Whom);

impl Command for Erase {
    fn needs(&self, needs: &mut Needs) {
        needs.erasable(&self.0);
    }

    /// Also revokes each grant whose holder is erased.
    fn decide(&self, cx: &Context) -> Decided {
        let Erasable { seqs, grants, .. } = cx.state.erasable.get(&self.0)?;
        let held = grants.iter().filter(|grant| seqs.binary_search(&grant.seq).is_ok() && grant.revoked_at.is_none());
        let grants = held.map(|grant| Grant { revoked_at: Some(cx.now), holder: None, ..grant.clone() }).collect();
        // A request to erase a buyer or a conversation is recorded even if it finds nothing.
        let is_news = !seqs.is_empty() || !matches!(self.0, Whom::Checks(_));
        record_if(is_news, EntryType::Erasure, Change { erased: seqs.clone(), grants, ..Change::default() })
    }
}
