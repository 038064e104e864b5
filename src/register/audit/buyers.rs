//! Finds everything that is stored about one buyer. An agent may send their address alone, or as `Name <address>`.

use std::collections::BTreeSet;

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{head, ledger, loading};
use domain::ledger::state::Whom;
use domain::records::grant::folded;

/// One query covers this many entries, so that no query takes long.
const STRETCH: u64 = 5_000;

fn address_in(name: &str) -> Option<String> {
    let inner = name.rsplit_once('<').and_then(|(_, rest)| rest.split_once('>')).map_or(name, |(inner, _)| inner);
    Some(folded(inner).trim_start_matches("mailto:").to_owned()).filter(|address| address.contains('@'))
}

impl Register {
    /// Returns this name, and every other stored name that has the same address.
    /// No index holds those names, so the search goes through the text of every entry.
    pub(super) async fn spellings_of(&self, name: &str) -> Result<BTreeSet<String>> {
        let mut spellings = BTreeSet::from([folded(name)]);
        let Some(address) = address_in(name) else { return Ok(spellings) };
        let (last, wrapped) = (head::get(&mut self.db().await?).await?.seq, format!("{address}>"));
        for after in (0..last).step_by(STRETCH as usize) {
            for personal in ledger::personal_with(&mut self.db().await?, &wrapped, after, after + STRETCH).await? {
                let buyer = personal.check.and_then(|texts| texts.action.recipient.clone()).or(personal.holder);
                spellings
                    .extend(buyer.filter(|buyer| address_in(buyer).as_ref() == Some(&address)).as_deref().map(folded));
            }
        }
        spellings.insert(address);
        Ok(spellings)
    }

    /// Returns the entries that an erasure of this buyer and their conversations would reach.
    pub async fn entries_of_buyer(&self, _: &Permit<may::Audit>, name: &str) -> Result<Vec<u64>> {
        let (spellings, mut entries) = (self.spellings_of(name).await?, Vec::new());
        let mut db = self.db().await?;
        let last_seq = head::get(&mut db).await?.seq;
        for whom in spellings.into_iter().map(Whom::BuyerAndConversations) {
            entries.extend(loading::erasable_for(&mut db, &whom, last_seq).await?.seqs);
        }
        Ok(entries)
    }
}
