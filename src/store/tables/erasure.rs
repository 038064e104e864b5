//! Removes personal parts, and everything that was derived from them.

use super::{index, ledger};
use crate::store::db::sql::{Param, ints, one_of, sql};
use crate::store::{Connection, Result};
use domain::limits;

pub async fn erase(db: &mut Connection, seqs: &[u64]) -> Result<()> {
    for chunk in seqs.chunks(limits::SCAN_PAGE) {
        let mut codes = Vec::new();
        for line in ledger::lines_at(db, chunk.iter().copied()).await? {
            codes.extend(line.open()?.1.iter().flat_map(index::personal_terms).map(index::IndexTerm::code));
        }
        codes.sort_unstable();
        codes.dedup();
        let (blocks, seqs) = (ints(chunk.iter().copied().map(index::block_of)), ints(chunk.iter().copied()));
        let terms = sql!("DELETE FROM terms WHERE")
            .then(one_of("block", blocks))
            .then(sql!("AND"))
            .then(one_of("term", Param::Ints(codes)));
        // `+ 0` keeps the planner from probing each pair of a term and an entry.
        db.execute(terms.then(sql!("AND")).then(one_of("seq + 0", seqs.clone()))).await?;
        db.erase_personal(seqs).await?;
    }
    db.execute(sql!("DELETE FROM first_seen WHERE").then(one_of("seq", ints(seqs.iter().copied())))).await.map(drop)
}
