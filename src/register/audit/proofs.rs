//! Signs checkpoints of the ledger, and gives proofs of inclusion and consistency.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::auth::permits::{Permit, may};
use crate::auth::secret::checkpoint_signer;
use crate::error::Result;
use crate::register::Register;
use crate::store::Connection;
use crate::store::tables::{checks, head, ledger};
use crate::verify::proof::Proof;
use domain::ledger::entry::LedgerLine;
use domain::ledger::tree::{self, TreeQuery};
use domain::types::ids::{CHECK_PREFIX, id_number};
use domain::types::rejection::Rejection;

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Sizes {
    /// The size of the earlier checkpoint.
    pub old: u64,
    /// The size of the later one.
    pub new: u64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Consistency {
    /// The RFC 6962 consistency proof, in base64.
    pub hashes: Vec<String>,
}

impl Register {
    pub(crate) async fn sign_checkpoint(&self, db: &mut Connection, size: u64) -> Result<String> {
        let root = ledger::answer(db, TreeQuery::Root { size }).await?;
        Ok(checkpoint_signer(&self.id, self.auth.secret()?).sign(size, &root[0]))
    }

    pub async fn checkpoint(&self, _: &Permit<may::Audit>) -> Result<String> {
        let mut db = self.db().await?;
        let size = head::get(&mut db).await?.seq;
        self.sign_checkpoint(&mut db, size).await
    }

    pub fn verifier_key(&self, _: &Permit<may::Audit>) -> Result<String> {
        Ok(checkpoint_signer(&self.id, self.auth.secret()?).public_key().to_string())
    }

    pub async fn proof(&self, _: &Permit<may::Audit>, check_id: &str) -> Result<Proof> {
        let missing = || Rejection::missing("check", check_id);
        let seq = id_number(CHECK_PREFIX, check_id).ok_or_else(missing)?;
        let mut db = self.db().await?;
        let stored = checks::load(&mut db, &[seq]).await?.pop().ok_or_else(missing)?;
        stored.line.open()?.0.change.check.ok_or_else(missing)?;
        let size = head::get(&mut db).await?.seq;
        let mut proof = self.inclusion(&mut db, stored.line, size).await?;
        for line in stored.sent {
            proof.alterations.push(self.inclusion(&mut db, line, size).await?);
        }
        Ok(proof)
    }

    async fn inclusion(&self, db: &mut Connection, line: LedgerLine, size: u64) -> Result<Proof> {
        let LedgerLine { seq, entry, personal, .. } = line;
        let hashes =
            ledger::answer(db, TreeQuery::Inclusion { size, seq }).await?.iter().map(tree::to_base64).collect();
        Ok(Proof {
            seq,
            entry,
            personal,
            hashes,
            checkpoint: self.sign_checkpoint(db, size).await?,
            alterations: Vec::new(),
        })
    }

    pub async fn consistency(&self, _: &Permit<may::Audit>, Sizes { old, new }: Sizes) -> Result<Consistency> {
        let mut db = self.db().await?;
        let size = head::get(&mut db).await?.seq;
        if new > size {
            return Err(Rejection::invalid("new", format!("the ledger has only {size} entries.")).into());
        }
        if old > new {
            return Err(Rejection::invalid("old", "it is larger than `new`. Swap them.").into());
        }
        Ok(Consistency {
            hashes: ledger::answer(&mut db, TreeQuery::Consistency { old, new })
                .await?
                .iter()
                .map(tree::to_base64)
                .collect(),
        })
    }
}
